//! Opens or creates the run, and settles its config.

use std::iter::successors;
use std::path::Path;

use andernach_network::{Architecture, Net};
use andernach_store::{Directory, Lock, Manifest, Run, Series, is_url, refuse};
use anyhow::Result;

use super::{Observer, Plan, set_aside};
use crate::Worker;
use crate::config::Config;

const MB: u64 = 1 << 20;
/// What the process takes before it has a net: mostly libtorch's code.
const BASE_MEMORY: u64 = 260 * MB;
const LEAST_REPLAY: u64 = 8 * MB;

pub struct Setup {
    pub run: Run,
    pub config: Config,
    /// The net to start from if the run has none.
    pub first: Net,
    pub replay_bytes: usize,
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
    let Some(lock) = Lock::take(&folder.join(".lock"))? else {
        refuse!("another trainer is using {}; stop it, or choose another --run", folder.display());
    };
    Ok(lock)
}

/// The bytes that the budgets leave for the replay buffer.
fn replay_bytes(config: &Config, net: &Net, workers: usize) -> Result<usize> {
    let doubled = |last: &Architecture| last.doubled(config.learner.widest as usize);
    let widest = successors(Some(net.architecture), doubled).last().unwrap_or(net.architecture);
    let weights = widest.parameters(&net.variant) as u64;
    // A sample's bytes in a training step, and those of a worker's games.
    let (sample, games) = match widest {
        Architecture::Sparse { width, .. } => (16 * width + 8192, 0),
        Architecture::Resnet { blocks, channels } => {
            let layer = 4 * net.variant.grid().area() * channels;
            (
                (4 * blocks + 12) * layer,
                config.selfplay.games as usize
                    * (4 * layer + (64 << 10) + 2048 * config.selfplay.simulations as usize),
            )
        }
    };
    let per_worker = 16 * MB + (games + Worker::tree_bytes(&config.selfplay)) as u64;
    let batch = u64::from(config.learner.batch) * sample as u64;
    let memory = BASE_MEMORY + 64 * weights + batch + workers as u64 * per_worker;
    // Three learner states while one replaces another, and the nets of a long run.
    let disk = (3 * 8 + 30 * 2) * weights;
    let budgets = [
        ("memory_mb", config.budget.memory_mb, memory, 1),
        ("disk_mb", config.budget.disk_mb, disk, 2),
    ];
    let smaller = if widest == net.architecture {
        "the sizes in [network] for a new run"
    } else {
        "learner.widest"
    };
    let mut replay = u64::MAX;
    for (key, budget, fixed, copies) in budgets {
        let least = (fixed + copies * LEAST_REPLAY).div_ceil(MB);
        if u64::from(budget) < least {
            refuse!(
                "budget.{key} is {budget}, and this run needs {least}; raise it, or lower {smaller}"
            );
        }
        replay = replay.min((u64::from(budget) * MB - fixed) / copies);
    }
    Ok(replay as usize)
}

fn check_fixed(plan: &Plan, run: &Run, old: &Config, new: &Config) -> Result<()> {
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

pub fn open(plan: &Plan, observer: &dyn Observer) -> Result<Setup> {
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
    if plan.wants_accelerator && first.architecture.is_sparse() {
        refuse!(
            "a sparse net runs on the CPU alone; leave out --device, or train configs/resnet.toml"
        );
    }
    let replay_bytes = replay_bytes(&config, newest.as_ref().unwrap_or(&first), plan.workers)?;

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
    if init.is_some() {
        run.put(Series::Nets, 0, &first.encode())?;
    }
    if stored.as_ref() != Some(&config) {
        config.store(&run)?;
        for change in stored.iter().flat_map(|old| config.changes_from(old)) {
            observer.note(&format!("changed {change}"));
        }
    }
    Ok(Setup { run, config, first, replay_bytes, found_config, _lock })
}
