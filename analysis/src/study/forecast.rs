//! What a study says before it spends its time: how many nets it will train, what that buys, and
//! whether it can end in a verdict.

use std::path::Path;

use andernach_rules::{Game, Variant};
use anyhow::Result;
use serde::Serialize;

use super::schedule::TRAINING;
use super::sizes::{Sizes, Trial};
use super::terms::{Scope, weight};
use super::{NEARLY_ENOUGH, Part, Request, TIME_TOLERANCE, Trainer};
use crate::balance::{Doubt, MIN_NODES, MIN_RUNS};
use crate::bot::MIN_STEPS;
use crate::report::{count, plural};
use crate::{Bot, ForcedWin, Method, WinSearch};

/// The most seconds of each trial, which get this part of the study's time.
const MAX_TRIAL_SECONDS: f64 = 1.0;
const TRIAL_PART: f64 = 0.002;
/// The first search for a forced win gets this part of the study's time, and two seconds at most.
const CHECK_PART: f64 = 0.002;
const MAX_CHECK_SECONDS: f64 = 2.0;
/// A fourth net narrows the interval by over a third, so it is trained as soon as all four can be
/// strong enough. Each further net gains less, and must wait until all can have `AMPLE_STEPS`.
const USUAL_NETS: u64 = 4;
const AMPLE_STEPS: f64 = 1.5 * MIN_STEPS as f64;
const MAX_CHOSEN_NETS: u64 = 8;

/// What a study would do.
#[derive(Debug, Serialize)]
pub struct Forecast {
    /// For each rule set.
    pub nets: u64,
    /// What the time buys for each rule set.
    pub forecasts: Vec<String>,
    /// What the user should know before the time is spent.
    pub notes: Vec<String>,
    /// Why the study cannot earn a verdict for every rule set, if that is clear already.
    pub doubt: Option<Doubt>,
    #[serde(skip)]
    pub(super) scope: Scope,
}

/// The nets to train, if the time buys so many steps for all of them together.
fn nets_for(steps: f64) -> u64 {
    if steps < (USUAL_NETS * MIN_STEPS) as f64 {
        return MIN_RUNS as u64;
    }
    ((steps / AMPLE_STEPS) as u64).clamp(USUAL_NETS, MAX_CHOSEN_NETS)
}

/// How the study in a folder goes beyond what this command asks for.
fn beyond_request(request: &Request, scope: &Scope) -> Option<String> {
    let is_larger = scope.sets.len() > request.sets.len()
        || request.nets.is_some_and(|nets| scope.nets > nets)
        || scope.seconds() > TIME_TOLERANCE * request.time.as_secs_f64();
    is_larger.then(|| {
        format!(
            "A study keeps all its work, and gives each net the same time. So this one comes to {} \
             with {} nets each, and {} s in all, of which earlier commands have spent some.",
            plural(scope.sets.len() as u64, "rule set"),
            scope.nets,
            count(scope.seconds().round() as u64)
        )
    })
}

/// What rules out a verdict however long the study is, with the way to avoid it.
fn doubt_of_flags(request: &Request, scope: &Scope) -> Option<(Doubt, String)> {
    let top = request.budgets[request.budgets.len() - 1];
    if request.sampling.method != Method::NearBest {
        Some((Doubt::Sampled, "Leave out --sample-plies and --temperature.".into()))
    } else if request.init.is_some() {
        Some((Doubt::SharedStart, "Leave out --init.".into()))
    } else if top < MIN_NODES {
        Some((Doubt::ShallowSearch, "Leave out --nodes.".into()))
    } else if scope.nets < MIN_RUNS as u64 {
        Some((Doubt::FewRuns, "Leave out --nets.".into()))
    } else {
        None
    }
}

/// The same for a time that buys nets of so many steps, if those are too few.
fn doubt_of_time(steps: f64, scope: &Scope) -> Option<(Doubt, String)> {
    (steps < NEARLY_ENOUGH * MIN_STEPS as f64).then(|| {
        let growth = (MIN_STEPS as f64 / steps.max(1.0)).max(2.0);
        let minutes = (growth * scope.seconds() / 60.0).ceil();
        let needed = count(MIN_STEPS);
        (Doubt::WeakNets, format!("Each needs {needed} steps, so give --time {minutes}m or more."))
    })
}

/// Says what the time buys for the study in this folder, and writes nothing.
pub fn forecast(
    request: &Request,
    trainer: &dyn Trainer,
    path: &Path,
    threads: usize,
) -> Result<Forecast> {
    let seconds = request.time.as_secs_f64();
    let mut slowest = f64::INFINITY;
    for variant in request.sets.iter().filter(|set| !request.tweaks.contains(set)) {
        let max_seconds = (TRIAL_PART * seconds).min(MAX_TRIAL_SECONDS);
        // It refuses what cannot be studied, before any time goes into trials.
        trainer.stand_in(variant)?;
        let bot = &Bot::new("", Some(&trainer.untrained(variant)), variant);
        let trial = Trial { bot, variant, threads, max_seconds };
        slowest = slowest.min(trial.training_speed() / trainer.simulations_per_step());
    }
    let set_seconds = seconds / weight(request.sets.len(), request.tweaks.len());
    let scope = Scope::of(request, path, nets_for(slowest * TRAINING * set_seconds))?;

    let mut forecasts = Vec::new();
    let mut notes = Vec::from_iter(beyond_request(request, &scope));
    let mut is_open = false;
    for part in Part::all(request, &scope, path) {
        let variant = part.variant;
        let win = forced_win(variant, &scope);
        let sizes = match part.stored_sizes()? {
            Some(sizes) => sizes,
            None => {
                let bot = &Bot::new("", Some(&trainer.stand_in(variant)?), variant);
                let trial = Trial { bot, variant, threads, max_seconds: MAX_TRIAL_SECONDS };
                Sizes::by_trial(request, &scope, &trial, win.is_none())
            }
        };
        forecasts.push(sizes.extended(&scope).forecast(&scope, part.index));
        is_open |= win.is_none();
        let note = |win: ForcedWin| {
            format!("{variant} needs no study of its balance. {}", win.verdict(None))
        };
        notes.extend(win.map(note));
    }

    let steps = slowest * scope.training_seconds(0);
    let doubt = doubt_of_flags(request, &scope).or_else(|| doubt_of_time(steps, &scope));
    let doubt = doubt.filter(|_| is_open);
    if is_open {
        let hundreds = (steps / 100.0).round() as u64;
        let strength = match hundreds {
            0 => "A net will get under 100 steps of training.".into(),
            _ => format!("A net will get about {} steps of training.", count(100 * hundreds)),
        };
        notes.push(match &doubt {
            Some((doubt, fix)) => {
                format!("{strength} This study cannot reach a verdict: {}. {fix}", doubt.reason())
            }
            None => format!(
                "{strength} That can reach a verdict, if the game is clearly unfair or clearly \
                 even."
            ),
        });
    }
    let doubt = doubt.map(|(doubt, _)| doubt);
    Ok(Forecast { nets: scope.nets, forecasts, notes, doubt, scope })
}

/// What a short search finds, before there is any net.
pub(super) fn forced_win(variant: &Variant, scope: &Scope) -> Option<ForcedWin> {
    let start = Game::new(variant);
    let seconds = (CHECK_PART * scope.seconds()).min(MAX_CHECK_SECONDS);
    let nodes = seconds * WinSearch::nodes_in_a_second(&start) as f64;
    WinSearch::run(&start, None, nodes as u64).forced_win
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nets_are_made_strong_enough_before_there_are_more_of_them() {
        assert_eq!(
            [100.0, 7_999.0, 8_000.0, 14_999.0, 15_000.0, 1e6].map(nets_for),
            [3, 3, 4, 4, 5, 8]
        );
    }
}
