//! Trains many runs for equal CPU time. Each has a process of its own, so that its CPU time can be
//! measured apart from the others'.
//!
//! A run's folder is named after a hash of its settings and its seed. So a sweep that is started
//! again finds its runs, and trains each only for the time that it still lacks.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use andernach_rules::Variant;
use andernach_store::out::OutFolder;
use andernach_store::{Directory, Manifest, Run};
use andernach_support::{in_order, refuse};
use anyhow::{Context, Result, bail};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use crate::config::Config;

/// By each run's name, the CPU seconds that it was last to be trained to.
const TIMES: &str = "sweep-times.json";
/// A run that lacks less than this many seconds has had its time.
const NEGLIGIBLE: f64 = 0.01;
/// A run has had too much time if it is over this multiple of the sweep's, plus some seconds.
const OVERSHOOT_FACTOR: f64 = 1.05;
/// Those seconds for a run that was trained to this very time, and for any other.
const OWN_OVERSHOOT: f64 = 2.0;
const OTHER_OVERSHOOT: f64 = 0.1;
/// The user is warned if one run has had over this multiple of another's time.
const UNEQUAL_FACTOR: f64 = 1.1;
const POLL_EVERY: Duration = Duration::from_millis(20);

/// One run of a sweep, which need not exist yet. It does not rate itself.
#[derive(Debug)]
pub struct Trial {
    pub folder: PathBuf,
    name: String,
    manifest: Manifest,
    config: Config,
}

impl Trial {
    pub fn new(out: &Path, variant: &Variant, config: &Config, seed: u64) -> Result<Trial> {
        let mut config = config.clone();
        config.rating.share = 0.0;
        let name = format!("{:08x}-{seed}", xxh3_64(toml::to_string(&config)?.as_bytes()) as u32);
        let manifest = Manifest::new(variant.clone(), seed);
        Ok(Trial { folder: out.join(&name), name, manifest, config })
    }

    pub fn exists(&self) -> bool {
        self.folder.exists()
    }

    fn storage(&self) -> Arc<Directory> {
        Arc::new(Directory(self.folder.clone()))
    }

    /// The run, if it is there. One that has other rules or settings than this trial is refused.
    fn find(&self) -> Result<Option<Run>> {
        let Some(run) = Run::find(self.storage())? else { return Ok(None) };
        let is_retuned = Config::stored(&run)?.is_some_and(|stored| stored != self.config);
        if is_retuned || *run.variant() != self.manifest.variant {
            refuse!(
                "{} has other rules or settings than the sweep gives it; delete it, or choose \
                 another --out",
                self.folder.display()
            );
        }
        Ok(Some(run))
    }

    /// The CPU seconds that the run has had.
    pub fn spent(&self) -> Result<f64> {
        let Some(run) = self.find()? else { return Ok(0.0) };
        Ok(run.latest_progress()?.totals.cpu_seconds)
    }

    fn create(&self) -> Result<()> {
        let run = match self.find()? {
            Some(run) => run,
            None => Run::create(self.storage(), self.manifest.clone())?,
        };
        if Config::stored(&run)?.is_none() {
            self.config.store(&run)?;
        }
        Ok(())
    }
}

fn times_spent(trials: &[Trial]) -> Result<Vec<f64>> {
    trials.iter().map(Trial::spent).collect()
}

/// Refuses if a run has had more time than the others are to get. Then records the time.
fn check_and_record_time(out: &OutFolder, trials: &[Trial], time: f64) -> Result<()> {
    let mut times = out.read_state(TIMES)?.filter(|times| times.is_object()).unwrap_or(json!({}));
    let spent = times_spent(trials)?;
    let is_finished = spent.iter().all(|spent| time - spent < NEGLIGIBLE);
    for (trial, &spent) in trials.iter().zip(&spent) {
        // A trainer overshoots by its last step and save, which is long for a large net. That is
        // allowed for only if this time is what it was given. Version 0.1 kept no record of that.
        let was_given_it = times[&trial.name].as_f64().map_or(is_finished, |given| given == time);
        let overshoot = if was_given_it { OWN_OVERSHOOT } else { OTHER_OVERSHOOT };
        if spent > OVERSHOOT_FACTOR * time + overshoot {
            refuse!(
                "{} has had {spent:.1} s, which is more CPU time than that; raise --cpu-time, \
                 or choose another --out",
                trial.folder.display()
            );
        }
        times[&trial.name] = time.into();
    }
    Ok(out.write_state(TIMES, times)?)
}

/// Runs a trainer that saves and ends once its input closes. The input closes when `stop` is set,
/// and also when this process dies, however that happens.
fn supervise(command: &mut Command, stop: &AtomicBool) -> io::Result<Output> {
    command.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut trainer = command.spawn()?;
    let input = trainer.stdin.take();
    let waiting = std::thread::spawn(|| trainer.wait_with_output());
    while !waiting.is_finished() && !stop.load(Ordering::Relaxed) {
        std::thread::sleep(POLL_EVERY);
    }
    drop(input);
    waiting.join().unwrap_or_else(|_| Err(ErrorKind::Other.into()))
}

/// The training of a sweep's runs.
pub struct Sweep<'a> {
    pub out: &'a OutFolder,
    pub trials: &'a [Trial],
    /// The CPU time for each run.
    pub time: Duration,
    /// So many runs train at once.
    pub threads: usize,
    /// The arguments that make this program train a run for so many seconds more, or until
    /// its input closes.
    pub arguments: &'a (dyn Fn(&Trial, f64) -> Vec<OsString> + Sync),
    pub stop: &'a AtomicBool,
}

impl Sweep<'_> {
    /// Brings each run up to the CPU time. Returns what the user should know about the runs.
    pub fn train(&self, progress: impl Fn(f64)) -> Result<Vec<String>> {
        check_and_record_time(self.out, self.trials, self.time.as_secs_f64())?;
        let mut warnings = Vec::new();
        let mut done = 0.0;
        let train = |_: &mut (), index: u64| self.train_one(&self.trials[index as usize]);
        let indices = 0..self.trials.len() as u64;
        let flow = in_order(indices, &mut vec![(); self.threads], train, |trained| {
            done += 1.0;
            progress(done / self.trials.len() as f64);
            match trained {
                Ok(new) => warnings.extend(new),
                Err(error) => return ControlFlow::Break(error),
            }
            ControlFlow::Continue(())
        });
        if let ControlFlow::Break(error) = flow {
            return Err(error);
        }
        warnings.extend(self.unequal_times()?);
        Ok(warnings)
    }

    /// Returns the trainer's warnings.
    fn train_one(&self, trial: &Trial) -> Result<Vec<String>> {
        let left = self.time.as_secs_f64() - trial.spent()?;
        if left < NEGLIGIBLE || self.stop.load(Ordering::Relaxed) {
            return Ok(Vec::new());
        }
        trial.create()?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args((self.arguments)(trial, left));
        let output = supervise(&mut command, self.stop).context("cannot run a trainer")?;
        let stderr = String::from_utf8_lossy(&output.stderr);
        let place = trial.folder.display();
        if !output.status.success() && !self.stop.load(Ordering::Relaxed) {
            bail!("training {place} failed: {}", stderr.lines().last().unwrap_or("it was killed"));
        }
        // Only warnings about the run's files, which name it, are passed on. Those about how it
        // learns depend on timing, and the run's own status shows them.
        let warnings = stderr.lines().filter_map(|line| line.strip_prefix("warning: "));
        let about_files = warnings.filter(|warning| warning.contains(&trial.name));
        Ok(about_files.map(String::from).collect())
    }

    fn unequal_times(&self) -> Result<Option<String>> {
        let spent = times_spent(self.trials)?;
        let least = spent.iter().copied().fold(f64::INFINITY, f64::min);
        let most = spent.iter().copied().fold(0.0, f64::max);
        Ok((most > UNEQUAL_FACTOR * least).then(|| {
            format!(
                "the runs have had from {least:.1} to {most:.1} s of CPU time, so the ratings \
                 favour some; raise --cpu-time to even them out"
            )
        }))
    }
}
