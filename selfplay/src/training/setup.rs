//! Opens or creates the run, and settles its config.
//!
//! First all is worked out and checked without writing anything, so that a mistake leaves nothing
//! behind. Then the run is locked, its damaged files are set aside, and a changed config is stored.

use std::path::Path;

use andernach_network::{Net, device};
use andernach_players::checkpoints;
use andernach_store::{Directory, Lock, Manifest, Run, Series, is_url};
use andernach_support::{Observer, refuse};
use anyhow::Result;

use super::memory::{self, Allowance};
use super::{in_use, remotes, set_aside};
use crate::TrainingPlan;
use crate::config::Config;

pub struct Setup {
    pub run: Run,
    pub config: Config,
    /// The net to start from if the run has none.
    pub first: Net,
    pub allowance: Allowance,
    /// The number of the last config that the run had before this command.
    found_config: Option<u64>,
    /// Held until the process ends, however it ends.
    _lock: Option<Lock>,
}

impl Setup {
    /// Warns if the config of the learner's last save is gone, since an earlier one then stands in
    /// for it. Returns the number of the one that is now in force.
    pub fn check_config(&self, saved: u64, observer: &dyn Observer) -> Result<u64> {
        if self.found_config.is_some_and(|found| found < saved) {
            observer.warn(&format!(
                "{} was missing, so the run goes on with earlier settings and those given now",
                self.run.place(Series::Configs, saved)
            ));
        }
        Ok(self.run.numbers(Series::Configs)?.pop().unwrap_or(0))
    }
}

fn lock_folder(folder: &Path) -> Result<Lock> {
    let lock = Lock::take(&folder.join(Run::TRAINER_LOCK))?;
    Ok(lock.ok_or_else(|| in_use(folder.display()))?)
}

/// Refuses to change what is fixed when a run starts: its variant, its seed and its net's shape.
fn check_fixed(plan: &TrainingPlan, run: &Run, old: &Config, new: &Config) -> Result<()> {
    let place = run.location();
    let variant = plan.changes.variant(run.variant())?;
    if variant != *run.variant() {
        let other = if variant.to_string() == run.variant().to_string() {
            "another definition of "
        } else {
            ""
        };
        refuse!(
            "{place} plays {}, and cannot change to {other}{variant}; start a new run",
            run.variant()
        );
    }
    if plan.changes.seed.is_some_and(|seed| seed != run.manifest.seed) {
        refuse!(
            "{place} has the seed {}, which cannot change; leave the seed out",
            run.manifest.seed
        );
    }
    let changes = new.changes_from(old);
    if let Some(change) = changes.iter().find(|change| change.starts_with("network.")) {
        refuse!("{place} cannot change {change}, since its net has that shape; start a new run");
    }
    Ok(())
}

/// Moves damaged configs and progress files away. In a bucket, where each file costs a request, it
/// looks no further back than the newest whole progress.
fn set_aside_damaged(run: &Run, observer: &dyn Observer, is_local: bool) -> Result<()> {
    for number in run.numbers(Series::Configs)? {
        set_aside(run, observer, Series::Configs, number, Config::stored_at(run, number))?;
    }
    for save in run.numbers(Series::Progress)?.into_iter().rev() {
        let whole = set_aside(run, observer, Series::Progress, save, run.progress_at(save))?;
        if whole.is_some() && !is_local {
            break;
        }
    }
    Ok(())
}

/// The settings that the user's changes apply to: the stored ones, or else the defaults with the
/// shape of the net that the run is to start from. If a run has nets but has lost its config, that
/// is its newest net.
fn base_config(stored: Option<&Config>, init: Option<&Net>, newest: Option<&Net>) -> Config {
    if let Some(stored) = stored {
        return stored.clone();
    }
    let mut config = Config::default();
    for net in init.into_iter().chain(newest) {
        config.network = config.network.shaped_like(net.architecture);
    }
    config
}

fn new_manifest(plan: &TrainingPlan, init: Option<&Net>) -> Result<Manifest> {
    let usual = init.map(|net| net.variant.clone()).unwrap_or_default();
    let variant = plan.changes.variant(&usual)?;
    let seed = plan.changes.seed.unwrap_or_else(|| rand::random::<u32>().into());
    Ok(Manifest::new(variant, seed))
}

fn first_net(manifest: &Manifest, config: &Config, init: Option<&Net>) -> Result<Net> {
    let Some(init) = init else {
        return Ok(Net::random(&manifest.variant, config.network.architecture(), manifest.seed));
    };
    match init.continued(&manifest.variant) {
        Ok(net) => Ok(net),
        Err(why) => refuse!("the --init net does not fit: {why}; give a net of this variant"),
    }
}

pub fn open(plan: &TrainingPlan, observer: &dyn Observer) -> Result<Setup> {
    let storage = andernach_store::storage(&plan.run)?;
    let is_local = !is_url(&plan.run);
    let found = Run::find(storage.clone())?;
    let stored = found.as_ref().map(Config::stored).transpose()?.flatten();
    let newest = found.as_ref().and_then(|run| checkpoints::newest(run, &|_| {}).ok());
    // A run that has begun ignores `--init`, so that the same command resumes it.
    let init = plan.init.as_ref().filter(|_| stored.is_none());

    let base = base_config(stored.as_ref(), init, newest.as_ref());
    let config = plan.changes.config(base.clone())?;
    let manifest = match &found {
        Some(run) => {
            check_fixed(plan, run, stored.as_ref().unwrap_or(&config), &config)?;
            run.manifest.clone()
        }
        None => new_manifest(plan, init)?,
    };
    if init.is_some() && config.network != base.network {
        refuse!(
            "the --init net has another shape than [network] asks for; leave those settings out"
        );
    }
    let first = first_net(&manifest, &config, init)?;
    if let Some(fault) = device::fault(first.architecture) {
        refuse!("{fault}");
    }
    let allowance = memory::allowance(&config, newest.as_ref().unwrap_or(&first), plan)?;

    // Nothing has been written until here, so a mistake leaves nothing behind.
    if found.is_none() {
        Run::check_empty(&*storage)?;
    }
    let _lock = if is_local { Some(lock_folder(&plan.run)?) } else { None };
    let run = match found {
        Some(run) => run,
        None => Run::create(storage, manifest)?,
    };
    if is_local {
        Directory(plan.run.clone()).remove_abandoned();
    } else {
        remotes::check_alone(&run)?;
    }
    let found_config = run.numbers(Series::Configs)?.pop();
    set_aside_damaged(&run, observer, is_local)?;
    if stored.is_none() && newest.is_some() {
        observer.warn(&format!(
            "{} has lost its settings, so it goes on with the defaults and those given now; \
             if it had others, give them again",
            run.location()
        ));
    }
    if let Some(net) = init {
        if net.variant != *run.variant() {
            observer.note(&format!("carrying the net over from {}", net.variant));
        }
        run.put(Series::Nets, 0, &first.encode())?;
    }
    if stored.as_ref() != Some(&config) {
        config.store(&run)?;
        for change in stored.iter().flat_map(|old| config.changes_from(old)) {
            observer.note(&format!("changed {change}"));
        }
    }
    Ok(Setup { run, config, first, allowance, found_config, _lock })
}
