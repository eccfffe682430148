//! TensorBoard's event files.
//!
//! Each `train` command writes a file of its own, and adds the figures of each save to it as
//! scalars.

use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};

use andernach_store::{Progress, Rating, now};
use andernach_support::{Error, Result};
use protobuf::Message;
use tensorboard_proto::event::{Event, SessionLog, SessionLog_SessionStatus};
use tensorboard_rs::record_writer::RecordWriter;
use tensorboard_rs::summary;

/// TensorBoard's own name for the version of its format in which a restart purges later events.
const FILE_VERSION: &str = "brain.Event:2";

pub struct Events {
    path: PathBuf,
    writer: RecordWriter<File>,
}

impl Events {
    /// Starts a new file, which replaces whatever older ones say from this step on.
    pub fn open(folder: &Path, step: u64) -> Result<Events> {
        let path = folder.join(format!("events.out.tfevents.{:.6}.andernach", now()));
        let file = fs::create_dir_all(folder).and_then(|()| File::create(&path));
        let file = file.map_err(|cause| Error::io("write", path.display(), cause))?;
        let mut events = Events { path, writer: RecordWriter::new(file) };
        events.write(0, |event| event.set_file_version(FILE_VERSION.into()))?;
        let mut start = SessionLog::new();
        start.set_status(SessionLog_SessionStatus::START);
        events.write(step + 1, |event| event.set_session_log(start))?;
        Ok(events)
    }

    fn write(&mut self, step: u64, fill: impl FnOnce(&mut Event)) -> Result<()> {
        let mut event = Event::new();
        event.set_wall_time(now());
        event.set_step(step as i64);
        fill(&mut event);
        let written = event
            .write_to_bytes()
            .map_err(io::Error::other)
            .and_then(|bytes| self.writer.write(&bytes));
        written.map_err(|cause| Error::io("write", self.path.display(), cause))
    }

    /// Writes nothing for a value that is not known, or is infinite.
    fn scalar(&mut self, step: u64, tag: &str, value: Option<f64>) -> Result<()> {
        let Some(value) = value.filter(|value| value.is_finite()) else { return Ok(()) };
        self.write(step, |event| event.set_summary(summary::scalar(tag, value as f32)))
    }

    pub fn add(&mut self, progress: &Progress) -> Result<()> {
        let Progress { totals, recent, .. } = progress;
        let step = totals.steps;
        let games = recent.games();
        let share = |count: u64| (games > 0).then(|| count as f64 / games as f64);
        let scalars = [
            ("rating/elo", progress.elo_above(Rating::RANDOM)),
            ("rating/above_alphabeta", progress.elo_above("alphabeta")),
            ("rating/gain", progress.gain.map(|gain| gain.elo)),
            ("rating/gain_low", progress.gain.map(|gain| gain.interval[0])),
            ("rating/gain_high", progress.gain.map(|gain| gain.interval[1])),
            ("games/simulations_per_move", progress.simulations_per_move.map(f64::from)),
            ("loss/value", recent.value_loss),
            ("loss/policy", recent.policy_loss),
            ("games/white_wins", share(recent.white_wins)),
            ("games/draws", share(recent.draws)),
            ("games/black_wins", share(recent.black_wins)),
            ("games/unfinished", share(recent.unfinished)),
            ("games/plies", recent.mean_plies),
            ("totals/games", Some(totals.games as f64)),
            ("totals/positions", Some(totals.positions as f64)),
            ("totals/window", Some(progress.window as f64)),
            ("totals/simulations_per_second", Some(totals.simulations_per_second())),
        ];
        for (tag, value) in scalars {
            self.scalar(step, tag, value)?;
        }
        for phase in &recent.phases {
            let tag = |name: &str| format!("phase_{}/{name}", phase.rule);
            self.scalar(step, &tag("samples"), Some(phase.samples as f64))?;
            self.scalar(step, &tag("value_loss"), phase.value_loss)?;
            self.scalar(step, &tag("policy_loss"), phase.policy_loss)?;
            for (reason, &count) in &phase.endings {
                self.scalar(step, &tag(&format!("ended_{reason}")), share(count))?;
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_starts_with_the_version_that_tensorboard_knows() {
        let folder = tempfile::tempdir().unwrap();
        let path = Events::open(folder.path(), 0).unwrap().path;
        let file = fs::read(path).unwrap();
        assert!(String::from_utf8_lossy(&file).contains("brain.Event:2"));
    }
}
