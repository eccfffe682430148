//! Trains many runs for equal CPU time, or for equally many steps. Each has a process of its own, so
//! that its CPU time can be measured apart from the others'.
//!
//! A run is known by the settings and the seed that it has stored. So a sweep that is started again
//! finds its runs, and trains each only for what it still lacks.

use std::ffi::OsString;
use std::io::{self, ErrorKind};
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Output, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use andernach_files::out::OutFolder;
use andernach_network::Net;
use andernach_rules::Variant;
use andernach_store::{Directory, Manifest, Run, Series, Totals};
use andernach_support::{in_order, refuse};
use anyhow::{Context, Result, bail};
use serde_json::json;
use xxhash_rust::xxh3::xxh3_64;

use crate::config::{Changes, Config};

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

/// What each run gets in all.
#[derive(Clone, Copy, Debug)]
pub enum Length {
    CpuTime(Duration),
    Steps(u64),
}

/// One run of a sweep, which need not exist yet. It does not rate itself.
#[derive(Debug)]
pub struct Trial {
    pub folder: PathBuf,
    name: String,
    manifest: Manifest,
    config: Config,
}

/// The runs that are in a sweep's folder already.
pub fn stored_trials(out: &Path) -> Result<Vec<Trial>> {
    let mut trials = Vec::new();
    if !out.is_dir() {
        return Ok(trials);
    }
    for entry in out.read_dir().with_context(|| format!("cannot read {}", out.display()))? {
        let entry = entry?;
        let folder = entry.path();
        if folder.is_dir()
            && let Some(run) = Run::find(Arc::new(Directory(folder.clone())))?
            && let Some(config) = Config::stored(&run)?
        {
            let name = entry.file_name().to_string_lossy().into();
            trials.push(Trial { folder, name, manifest: run.manifest, config });
        }
    }
    trials.sort_by(|a, b| a.name.cmp(&b.name));
    Ok(trials)
}

/// The settings that a sweep's `changes` apply to. One that has begun goes on with those of its base,
/// whatever the defaults are now: that is the stored run which is most like what is asked for.
pub fn defaults(stored: &[Trial], changes: &Changes, usual: Config) -> Result<Config> {
    let asked = unrated(changes.config(usual.clone())?);
    let nearest = stored.iter().min_by_key(|trial| trial.config.changes_from(&asked).len());
    let Some(Trial { config: base, .. }) = nearest else { return Ok(usual) };
    if let Some(change) = unrated(changes.config(base.clone())?).changes_from(base).first() {
        refuse!(
            "--out holds a sweep with other settings, since this would change {change}; give that \
             as a --try, or choose another --out"
        );
    }
    Ok(base.clone())
}

fn unrated(mut config: Config) -> Config {
    config.rating.share = 0.0;
    config
}

impl Trial {
    /// The one of the `stored` trials that has these settings and this seed, or else a new one.
    pub fn new(
        out: &Path,
        stored: &[Trial],
        variant: &Variant,
        config: &Config,
        seed: u64,
    ) -> Result<Trial> {
        let config = unrated(config.clone());
        let is_same = |other: &&Trial| other.config == config && other.manifest.seed == seed;
        let name = match stored.iter().find(is_same) {
            Some(found) => found.name.clone(),
            None => format!("{:08x}-{seed}", xxh3_64(toml::to_string(&config)?.as_bytes()) as u32),
        };
        let manifest = Manifest::new(variant.clone(), seed);
        Ok(Trial { folder: out.join(&name), name, manifest, config })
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

    /// What the run has had so far.
    pub fn totals(&self) -> Result<Totals> {
        let Some(run) = self.find()? else { return Ok(Totals::default()) };
        Ok(run.latest_progress()?.totals)
    }

    /// The flag and the value that make `train` bring the run up to this length, unless it is there.
    fn budget(&self, length: Length) -> Result<Option<[String; 2]>> {
        let Totals { cpu_seconds, steps, .. } = self.totals()?;
        Ok(match length {
            Length::CpuTime(time) => {
                let left = time.as_secs_f64() - cpu_seconds;
                (left >= NEGLIGIBLE).then(|| ["--cpu-time".into(), format!("{left:.3}s")])
            }
            Length::Steps(all) => {
                (all > steps).then(|| ["--steps".into(), (all - steps).to_string()])
            }
        })
    }

    /// The config comes last, so a run that has one also has its first net.
    fn create(&self, init: Option<&Net>) -> Result<()> {
        let run = match self.find()? {
            Some(run) => run,
            None => Run::create(self.storage(), self.manifest.clone())?,
        };
        if Config::stored(&run)?.is_none() {
            if init.is_some() {
                run.put(Series::Nets, 0, &self.config.first_net(&self.manifest, init)?.encode())?;
            }
            self.config.store_from(&run, 0)?;
        }
        Ok(())
    }
}

fn times_spent(trials: &[Trial]) -> Result<Vec<f64>> {
    trials.iter().map(|trial| Ok(trial.totals()?.cpu_seconds)).collect()
}

/// Refuses if a run has had more steps than the others are to get.
fn check_steps(trials: &[Trial], steps: u64) -> Result<()> {
    for trial in trials {
        let taken = trial.totals()?.steps;
        if taken > steps {
            refuse!(
                "{} has had {taken} steps, which is more than that; raise --steps, or choose \
                 another --out",
                trial.folder.display()
            );
        }
    }
    Ok(())
}

/// Refuses if a run has had more time than the others are to get. Then records the time.
fn check_and_record_time(out: &OutFolder, trials: &[Trial], time: f64) -> Result<()> {
    let mut times = out.read_state(TIMES)?.filter(|times| times.is_object()).unwrap_or(json!({}));
    let spent = times_spent(trials)?;
    for (trial, &spent) in trials.iter().zip(&spent) {
        // A trainer overshoots by its last step and save, which is long for a large net. That is
        // allowed for only if this time is what it was given.
        let was_given_it = times[&trial.name].as_f64() == Some(time);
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
    pub length: Length,
    /// The net that each run starts from, if not a random one.
    pub init: Option<&'a Net>,
    /// So many runs train at once.
    pub threads: usize,
    /// The arguments that make this program train a run until its input closes. Its budget is
    /// added to them.
    pub arguments: &'a (dyn Fn(&Trial) -> Vec<OsString> + Sync),
    pub stop: &'a AtomicBool,
}

impl Sweep<'_> {
    /// Brings each run up to the length. Returns what the user should know about the runs.
    pub fn train(&self, progress: impl Fn(f64)) -> Result<Vec<String>> {
        for trial in self.trials {
            trial.config.first_net(&trial.manifest, self.init)?;
        }
        match self.length {
            Length::CpuTime(time) => {
                check_and_record_time(self.out, self.trials, time.as_secs_f64())?
            }
            Length::Steps(steps) => check_steps(self.trials, steps)?,
        }
        // The base comes first, so a folder that has any run has one of the base.
        self.trials[0].create(self.init)?;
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
        if let Length::CpuTime(_) = self.length {
            warnings.extend(self.unequal_times()?);
        }
        Ok(warnings)
    }

    /// Returns the trainer's warnings.
    fn train_one(&self, trial: &Trial) -> Result<Vec<String>> {
        let budget = trial.budget(self.length)?.filter(|_| !self.stop.load(Ordering::Relaxed));
        let Some(budget) = budget else { return Ok(Vec::new()) };
        trial.create(self.init)?;
        let mut command = Command::new(std::env::current_exe()?);
        command.args((self.arguments)(trial)).args(budget);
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
