//! Opens or creates the run, and settles its config.

use std::path::Path;

use andernach_network::{Net, device};
use andernach_store::{Directory, Lock, Manifest, Run, Series, is_url};
use andernach_support::{Observer, refuse};
use anyhow::Result;

use super::memory::{self, Allowance};
use super::{TrainingPlan, set_aside};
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

fn lock(folder: &Path) -> Result<Lock> {
    let Some(lock) = Lock::take(&folder.join(Run::TRAINER_LOCK))? else {
        refuse!("another trainer is using {}; stop it, or choose another --run", folder.display());
    };
    Ok(lock)
}

fn check_fixed(plan: &TrainingPlan, run: &Run, old: &Config, new: &Config) -> Result<()> {
    let (place, variant) = (run.location(), plan.changes.variant(run.variant())?);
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
    if let Some(change) = new.changes_from(old).iter().find(|change| change.starts_with("network."))
    {
        refuse!("{place} cannot change {change}, since its net has that shape; start a new run");
    }
    Ok(())
}

/// Moves damaged configs and progress files away. In a bucket, where each file costs a request, it
/// looks no further back than the newest whole progress.
fn set_aside_damaged(run: &Run, observer: &dyn Observer, is_local: bool) -> Result<()> {
    for number in run.numbers(Series::Configs)? {
        set_aside(run, observer, (Series::Configs, number), Config::stored_at(run, number))?;
    }
    for save in run.numbers(Series::Progress)?.into_iter().rev() {
        let whole = set_aside(run, observer, (Series::Progress, save), run.progress_at(save))?;
        if whole.is_some() && !is_local {
            break;
        }
    }
    Ok(())
}

pub fn open(plan: &TrainingPlan, observer: &dyn Observer) -> Result<Setup> {
    let (storage, is_local) = (andernach_store::storage(&plan.run)?, !is_url(&plan.run));
    let found = Run::find(storage.clone())?;
    let stored = found.as_ref().map(Config::stored).transpose()?.flatten();
    let init = plan.init.as_ref().filter(|_| stored.is_none());

    let mut usual = stored.clone().unwrap_or_default();
    usual.network = init.map_or(usual.network, |net| usual.network.shaped_like(net.architecture));
    let newest =
        found.as_ref().and_then(|run| andernach_players::checkpoints::newest(run, &|_| {}).ok());
    if let (Some(net), None) = (&newest, &stored) {
        // Its config is lost, but its nets still have their shape.
        usual.network = usual.network.shaped_like(net.architecture);
    }
    let config = plan.changes.config(usual.clone())?;
    let manifest = match &found {
        Some(run) => {
            check_fixed(plan, run, stored.as_ref().unwrap_or(&config), &config)?;
            run.manifest.clone()
        }
        None => {
            let variant =
                plan.changes.variant(&init.map(|net| net.variant.clone()).unwrap_or_default())?;
            Manifest::new(
                variant,
                plan.changes.seed.unwrap_or_else(|| rand::random::<u32>().into()),
            )
        }
    };
    let first = match init {
        Some(_) if config.network != usual.network => {
            refuse!(
                "the --init net has another shape than [network] asks for; leave those settings out"
            )
        }
        Some(net) => net.continued(&manifest.variant).or_else(|why| -> Result<Net> {
            refuse!("the --init net does not fit: {why}; give a net of this variant")
        })?,
        None => Net::random(&manifest.variant, config.network.architecture(), manifest.seed),
    };
    if let Some(fault) = device::fault(first.architecture) {
        refuse!("{fault}");
    }
    let allowance = memory::allowance(&config, newest.as_ref().unwrap_or(&first), plan)?;

    // Nothing has been written until here, so a mistake leaves nothing behind.
    if found.is_none() {
        Run::check_empty(&*storage)?;
    }
    let _lock = is_local.then(|| lock(&plan.run)).transpose()?;
    let run = found.map_or_else(|| Run::create(storage, manifest), Ok)?;
    match is_local {
        true => Directory(plan.run.clone()).sweep(),
        false => super::fleet::check_alone(&run)?,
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
