//! Whether a run is live, finished or stalled, and how strong its net has become, in words.

use std::fmt;
use std::path::Path;
use std::time::{Duration, SystemTime};

use andernach_files::is_url;
use andernach_messages::RunState;
use andernach_store::{Object, Progress, Rating, Run, Series};
use anyhow::Result;

/// A trainer has stalled once it has been silent for so many of its usual gaps between saves.
const MISSED_SAVES: u32 = 3;
/// A shorter silence is never a stall.
const MIN_SILENCE: Duration = Duration::from_secs(60);
/// The saves from which the usual gap is taken.
const RECENT_SAVES: usize = 6;

pub enum Standing {
    Live {
        left: Option<Duration>,
    },
    /// No trainer has it. One that was interrupted had time left.
    Finished {
        ago: Duration,
        left: Option<Duration>,
    },
    Stalled {
        silence: Duration,
    },
}

/// When the trainer last showed that it has the run, saves aside. None if it has let go of it.
///
/// In a directory it holds a lock file, which it leaves behind only if it is killed. In a bucket it
/// writes beacons, the last of which says that it has ended.
fn claimed(run: &Run) -> Result<Option<SystemTime>> {
    let location = run.location();
    let location = Path::new(&location);
    if !is_url(location) {
        let lock = location.join(Run::TRAINER_LOCK).metadata();
        return Ok(lock.and_then(|lock| lock.modified()).ok());
    }
    let is_open = run.beacon()?.is_some_and(|(_, beacon)| !beacon.has_ended);
    let beacons = run.files_after(Series::Beacons, None)?;
    Ok(beacons.last().filter(|_| is_open).map(|(_, file)| file.modified))
}

/// The median, since a run that was resumed has one long gap.
fn usual_gap(saves: &[(u64, Object)]) -> Duration {
    let recent = &saves[saves.len().saturating_sub(RECENT_SAVES)..];
    let times: Vec<SystemTime> = recent.iter().map(|(_, file)| file.modified).collect();
    let gap = |pair: &[SystemTime]| pair[1].duration_since(pair[0]).ok();
    let mut gaps: Vec<Duration> = times.windows(2).filter_map(gap).collect();
    gaps.sort();
    gaps.get(gaps.len().saturating_sub(1) / 2).copied().unwrap_or_default()
}

fn age(time: SystemTime) -> Duration {
    time.elapsed().unwrap_or_default()
}

impl Standing {
    /// `saves` are the run's files of progress, of which `latest` is the last.
    pub fn of(run: &Run, saves: &[(u64, Object)], latest: &Progress) -> Result<Standing> {
        let saved = saves.last().map(|(_, file)| file.modified);
        let ago = saved.map(age).unwrap_or_default();
        let left = latest.seconds_left.and_then(|left| Duration::try_from_secs_f64(left).ok());
        let left = left.filter(|left| left.as_secs() > 0);
        let Some(claimed) = claimed(run)? else { return Ok(Standing::Finished { ago, left }) };
        let silence = age(saved.map_or(claimed, |saved| saved.max(claimed)));
        if silence > MIN_SILENCE.max(MISSED_SAVES * usual_gap(saves)) {
            return Ok(Standing::Stalled { silence });
        }
        // An estimate that has run out is an earlier trainer's, or was wrong.
        Ok(Standing::Live { left: left.and_then(|left| left.checked_sub(ago)) })
    }

    pub fn state(&self) -> RunState {
        match self {
            Standing::Live { .. } => RunState::Live,
            Standing::Finished { .. } => RunState::Finished,
            Standing::Stalled { .. } => RunState::Stalled,
        }
    }
}

/// A time in the one unit that suits it.
fn roughly(time: Duration) -> String {
    let seconds = time.as_secs_f64();
    match time.as_secs() {
        ..=1 => "a second".into(),
        2..90 => format!("{seconds:.0} seconds"),
        90..5400 => format!("{:.0} minutes", seconds / 60.0),
        5400..172_800 => format!("{:.1} hours", seconds / 3600.0),
        _ => format!("{:.0} days", seconds / 86_400.0),
    }
}

impl fmt::Display for Standing {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Standing::Live { left: None } => write!(f, "The run is live"),
            Standing::Live { left: Some(left) } => {
                write!(f, "The run is live, with about {} left", roughly(left))
            }
            Standing::Finished { ago, left: None } => {
                write!(f, "The run finished {} ago", roughly(ago))
            }
            Standing::Finished { ago, left: Some(left) } => {
                write!(f, "The run was stopped {} ago, with {} to go", roughly(ago), roughly(left))
            }
            Standing::Stalled { silence } => write!(
                f,
                "The run has stalled, with no save for {} (if its trainer has died, the same \
                 command resumes it)",
                roughly(silence)
            ),
        }
    }
}

/// The earliest and the newest net that are rated, if those are two.
fn rated_span(latest: &Progress) -> Option<(&Rating, &Rating)> {
    let mut nets = latest.ratings.iter().filter(|rating| rating.step.is_some());
    nets.next().zip(nets.next_back())
}

/// How much the run has learned, in one sentence for a reader who has never heard of Elo.
pub fn progress(latest: &Progress) -> String {
    let are_apart = |(first, last): &(&Rating, &Rating)| {
        last.interval[0] > first.interval[1] || last.interval[1] < first.interval[0]
    };
    let Some((first, last)) = rated_span(latest).filter(are_apart) else {
        return "Its games do not yet show whether the bot has improved.".into();
    };
    let score = 100.0 / (1.0 + 10_f64.powf((first.elo - last.elo) / 400.0));
    format!(
        "Against its early self the bot would now win about {:.0} games in 100, counting a draw \
         as half.",
        score.clamp(1.0, 99.0)
    )
}

/// The ratings behind [`progress`], if there are any.
pub fn ratings(latest: &Progress) -> String {
    let Some((first, last)) = rated_span(latest) else { return String::new() };
    let gain = last.elo - first.elo;
    let [low, high] = last.interval;
    format!(
        "The net of {} is about {:.0} Elo {} than that of {}, or {:+.0} against {} \
         ({low:+.0} to {high:+.0}, from {} games).",
        last.player,
        gain.abs(),
        if gain < 0.0 { "weaker" } else { "stronger" },
        first.player,
        last.elo,
        if last.anchor() == Rating::RANDOM { "random play" } else { last.anchor() },
        last.games
    )
}
