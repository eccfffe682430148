//! Opens or creates the run, and settles its config.
//!
//! First all is worked out and checked without writing anything, so that a mistake leaves nothing
//! behind. Then the run is locked, its damaged files are set aside, and a changed config is stored.

use std::path::Path;

use andernach_files::{Lock, is_url};
use andernach_network::{Net, device};
use andernach_players::checkpoints;
use andernach_store::{Beacon, Directory, Manifest, Run, Series};
use andernach_support::{Observer, refuse};
use anyhow::Result;

use super::faults::{in_use, set_aside};
use super::memory::{self, Allowance};
use super::state::LearnerState;
use crate::TrainingPlan;
use crate::config::Config;

pub struct Setup {
    pub run: Run,
    pub config: Config,
    /// The net to start from if the run has none.
    pub first: Net,
    pub allowance: Allowance,
    /// Held until the process ends, however it ends.
    _lock: Option<Lock>,
}

fn lock_folder(folder: &Path) -> Result<Lock> {
    let lock = Lock::take(&folder.join(Run::TRAINER_LOCK))?;
    Ok(lock.ok_or_else(|| in_use(folder.display()))?)
}

/// Refuses if the run's beacons show another learner at work.
fn check_alone(run: &Run) -> Result<()> {
    if let Some((number, Beacon { has_ended: false, .. })) = run.beacon()? {
        std::thread::sleep(5 * Beacon::EVERY);
        if run.next_number(Series::Beacons)? > number + 1 {
            return Err(in_use(run.location()).into());
        }
    }
    Ok(())
}

/// Refuses to change what is fixed when a run starts: its variant, its seed, and its net's shape and
/// inputs.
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
    let within = |section: &str| changes.iter().find(|change| change.starts_with(section));
    if let Some(change) = within("network.") {
        refuse!("{place} cannot change {change}, since its net has that shape; start a new run");
    }
    if let Some(change) = within("inputs.") {
        refuse!(
            "{place} cannot change {change}; start a new run from its net, with --init {place}"
        );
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

fn new_manifest(plan: &TrainingPlan) -> Result<Manifest> {
    let usual = plan.init.as_ref().map(|init| init.net.variant.clone()).unwrap_or_default();
    let variant = plan.changes.variant(&usual)?;
    let seed = plan.changes.seed.unwrap_or_else(|| rand::random::<u32>().into());
    Ok(Manifest::new(variant, seed))
}

/// The settings that a run last trained with, if it has begun, and the number of their file if that
/// is lost. The learner's state has a copy of them. Without one, only a config file can say what they
/// were.
fn last_settings(
    plan: &TrainingPlan,
    run: &Run,
    newest: Option<&Net>,
) -> Result<(Option<Config>, Option<u64>)> {
    let stored = Config::stored_with_number(run)?;
    let saved = LearnerState::newest_bookmark(run)?;
    let in_force = saved.as_ref().map_or(0, |bookmark| bookmark.config);
    let is_whole = stored.as_ref().is_some_and(|&(number, _)| number >= in_force);
    let stored = stored.map(|(_, config)| config);
    let Some(newest) = newest.filter(|_| !is_whole) else { return Ok((stored, None)) };

    let place = run.place(Series::Configs, in_force);
    if let Some(text) = saved.and_then(|bookmark| bookmark.settings) {
        return Ok((Some(Config::from_stored(&place, &text)?), Some(in_force)));
    }
    if !plan.changes.has_file {
        refuse!(
            "{place} is missing or damaged, so the run's settings are not known; put it back, or \
             give them in a config file, as in \"train my.toml --run …\"; any that it leaves out \
             take today's defaults"
        );
    }
    let mut defaults = Config::starting_from(Some(newest));
    defaults.inputs = newest.architecture.inputs();
    Ok((stored.or(Some(defaults)), Some(in_force)))
}

/// A run that has begun takes `--init` only with the net that it began from, so that the same
/// command resumes it. Each of its nets has that one's seed, and credit for its steps.
fn check_same_start(
    plan: &TrainingPlan,
    run: &Run,
    newest: &Net,
    observer: &dyn Observer,
) -> Result<()> {
    let Some(init) = &plan.init else { return Ok(()) };
    let own = newest.origin;
    let start = init.net.origin_in(run.variant());
    if (own.seed, own.inherited) == (start.seed, start.inherited) {
        return Ok(());
    }
    let place = run.location();
    // An earlier version's builtin net cannot be told from any other trained net.
    let may_be_former_builtin = init.is_builtin && own.inherited > 0;
    if !may_be_former_builtin {
        refuse!(
            "{place} has already begun, and not from the --init net; leave --init out to go on \
             with it, or choose another --run"
        );
    }
    observer.warn(&format!(
        "{place} began from another net than this version's builtin one, and goes on where it \
         was; to start from the builtin net, choose another --run"
    ));
    Ok(())
}

pub fn open(plan: &TrainingPlan, observer: &dyn Observer) -> Result<Setup> {
    let storage = andernach_store::storage(&plan.run)?;
    let is_local = !is_url(&plan.run);
    let found = Run::find(storage.clone())?;
    let newest = found.as_ref().and_then(|run| checkpoints::newest(run, &|_| {}).ok());
    let (last, lost) = match &found {
        Some(run) => last_settings(plan, run, newest.as_ref())?,
        None => (None, None),
    };
    if let (Some(run), Some(newest)) = (&found, &newest) {
        check_same_start(plan, run, newest, observer)?;
    }
    let init = plan.init.as_ref().filter(|_| newest.is_none()).map(|init| &init.net);

    let config =
        plan.changes.config(last.clone().unwrap_or_else(|| Config::starting_from(init)))?;
    let manifest = match &found {
        Some(run) => {
            check_fixed(plan, run, last.as_ref().unwrap_or(&config), &config)?;
            run.manifest.clone()
        }
        None => new_manifest(plan)?,
    };
    let first = config.first_net(&manifest, init)?;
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
        check_alone(&run)?;
    }
    set_aside_damaged(&run, observer, is_local)?;
    if let Some(number) = lost {
        let place = run.place(Series::Configs, number);
        observer.warn(&format!("{place} was missing, so the run's settings are stored anew"));
    }
    if lost.is_some() || last.as_ref() != Some(&config) {
        config.store_from(&run, lost.unwrap_or(0))?;
        for change in last.iter().flat_map(|old| config.changes_from(old)) {
            observer.note(&format!("changed {change}"));
        }
    }
    if let Some(net) = init {
        if net.variant != *run.variant() {
            observer.note(&format!("carrying the net over from {}", net.variant));
        }
        run.put(Series::Nets, 0, &first.encode())?;
    }
    Ok(Setup { run, config, first, allowance, _lock })
}
