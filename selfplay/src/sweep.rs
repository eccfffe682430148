//! Trains many runs for equal CPU time. Each has a process of its own, whose clock is its alone.

use std::ffi::OsString;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use andernach_arena::in_order;
use andernach_rules::Variant;
use andernach_store::{Directory, Manifest, Run, refuse};
use anyhow::{Context, Result, bail};
use xxhash_rust::xxh3::xxh3_64;

use crate::config::Config;

#[derive(Debug)]
pub struct Trial {
    pub folder: PathBuf,
    run: Run,
}

impl Trial {
    /// Makes the run for these settings and this seed, unless it is there. It does not rate itself.
    pub fn new(out: &Path, variant: &Variant, config: &Config, seed: u64) -> Result<Trial> {
        let mut config = config.clone();
        config.rating.share = 0.0;
        let folder = out
            .join(format!("{:08x}-{seed}", xxh3_64(toml::to_string(&config)?.as_bytes()) as u32));
        let storage = Arc::new(Directory(folder.clone()));
        let run = Run::find(storage.clone())?
            .map_or_else(|| Run::create(storage, Manifest::new(variant.clone(), seed)), Ok)?;
        if Config::stored(&run)?.is_none() {
            config.store(&run)?;
        }
        Ok(Trial { folder, run })
    }
}

/// Brings each run up to the CPU time, so many at once. `arguments` makes this program train one
/// for so many seconds more.
pub fn train_all(
    trials: &[Trial],
    (time, threads): (Duration, usize),
    arguments: impl Fn(&Trial, f64) -> Vec<OsString> + Sync,
    (progress, stop): (&dyn Fn(f64), &AtomicBool),
) -> Result<()> {
    let train = |_: &mut (), index: u64| -> Result<()> {
        let (trial, time) = (&trials[index as usize], time.as_secs_f64());
        let (left, place) =
            (time - trial.run.latest_progress()?.totals.cpu_seconds, trial.folder.display());
        if left < -0.05 * time - 2.0 {
            refuse!(
                "{place} has had more CPU time than that; raise --cpu-time, or choose another --out"
            );
        }
        if left < 0.01 || stop.load(Ordering::Relaxed) {
            return Ok(());
        }
        let mut command = Command::new(std::env::current_exe()?);
        let output = command
            .args(arguments(trial, left))
            .stdout(Stdio::null())
            .output()
            .context("cannot start a trainer")?;
        if !output.status.success() && !stop.load(Ordering::Relaxed) {
            bail!(
                "training {place} failed: {}",
                String::from_utf8_lossy(&output.stderr).lines().last().unwrap_or("it was killed")
            );
        }
        Ok(())
    };
    let mut done = 0.0;
    let flow = in_order(0..trials.len() as u64, &mut vec![(); threads], train, |trained| {
        done += 1.0;
        progress(done / trials.len() as f64);
        trained.map_or_else(ControlFlow::Break, ControlFlow::Continue)
    });
    flow.break_value().map_or(Ok(()), Err)
}
