//! What to run next, and for how long, when a measurement gives no verdict.

use serde::Serialize;

use super::{Doubt, FAIR_SCORES};
use crate::Bot;

/// What a first study of one rule set needs, in a game that is played as fast as chess.
const FIRST_CORE_MINUTES: f64 = 20.0;
/// The steps of training in one core-minute of such a study, with its measuring counted.
const STEPS_A_CORE_MINUTE: f64 = 800.0;
/// A study's nets train on only if it gets twice the time or more.
const MIN_GROWTH: f64 = 2.0;
/// No estimate is trusted beyond this.
const MAX_GROWTH: f64 = 8.0;
/// Where players disagree, only far stronger ones are likely to agree.
const GROWTH_FOR_AGREEMENT: f64 = 4.0;
/// Weak nets are to get this many times the steps that they need, since speeds vary.
const STEPS_MARGIN: f64 = 1.25;
const USUAL_RUNS: u64 = 4;

/// How the command line would ask for more evidence.
#[derive(Clone, Debug)]
pub struct Sequel {
    /// A `study` of the same rules with default settings, but for its `--time`.
    pub new_study: String,
    /// The rule sets of that study.
    pub sets: usize,
    /// The cores that it would use.
    pub cores: usize,
    /// If the measurement is part of a study.
    pub enlargement: Option<Enlargement>,
}

/// A study as it stands.
#[derive(Clone, Debug)]
pub struct Enlargement {
    /// The command that resumes it, but for its `--time` and `--nets`.
    pub command: String,
    pub seconds: f64,
    pub threads: usize,
    pub nets: u64,
    pub max_nets: u64,
}

#[derive(Clone, Debug, Serialize)]
pub struct NextStep {
    pub command: String,
    /// What it would add.
    pub core_minutes: u64,
}

/// How many times the present evidence might narrow this range enough for some verdict.
fn growth_to_narrow([low, high]: [f64; 2]) -> f64 {
    let lead = ((low + high) / 2.0 - 0.5).abs();
    let room = lead.max(FAIR_SCORES.end() - 0.5 - lead);
    ((high - low) / 2.0 / room).powi(2).clamp(MIN_GROWTH, MAX_GROWTH)
}

/// How many times their present training would make all these nets strong enough.
fn growth_to_strengthen(bots: &[&Bot]) -> f64 {
    let growth = |bot: &&Bot| {
        let lacking = bot.min_steps.saturating_sub(bot.all_steps.unwrap_or(0)) as f64;
        let steps = bot.step.unwrap_or(0).max(1) as f64;
        (STEPS_MARGIN * (1.0 + lacking / steps)).max(MIN_GROWTH)
    };
    bots.iter().filter(|bot| bot.is_weak()).map(growth).fold(1.0, f64::max)
}

impl Enlargement {
    /// With so many nets, each of which has so many times the time.
    fn grown(&self, nets: u64, growth: f64) -> NextStep {
        let nets = nets.min(self.max_nets);
        let minutes = (self.seconds / 60.0 * growth * nets as f64 / self.nets as f64).ceil();
        let added = (minutes - self.seconds / 60.0) * self.threads as f64;
        NextStep {
            command: format!("{} --nets {nets} --time {minutes}m", self.command),
            core_minutes: added.ceil() as u64,
        }
    }
}

impl Sequel {
    pub(super) fn next_step(
        &self,
        doubt: Doubt,
        range: Option<[f64; 2]>,
        bots: &[&Bot],
    ) -> NextStep {
        let growth = match doubt {
            Doubt::SearchesDisagree | Doubt::TrainingDisagrees => GROWTH_FOR_AGREEMENT,
            _ => range.map_or(growth_to_strengthen(bots), growth_to_narrow),
        };
        match (&self.enlargement, doubt) {
            (Some(study), Doubt::FewRuns) => study.grown(USUAL_RUNS, growth),
            // The luck of training shrinks only with more runs.
            (Some(study), Doubt::TooWide) if growth >= 2.0 * MIN_GROWTH => {
                study.grown(2 * study.nets, growth / 2.0)
            }
            (
                Some(study),
                Doubt::WeakNets
                | Doubt::TooWide
                | Doubt::SearchesDisagree
                | Doubt::TrainingDisagrees,
            ) => study.grown(study.nets, growth),
            _ => {
                // Runs that were fit for a verdict show how much was not enough.
                let steps: u64 = bots.iter().filter_map(|bot| bot.all_steps).sum();
                let needed = range.map_or(0.0, |_| growth * steps as f64 / STEPS_A_CORE_MINUTE);
                let longer_games =
                    if doubt == Doubt::Unfinished { " --max-plies 20000" } else { "" };
                let core_minutes = (needed.max(FIRST_CORE_MINUTES) * self.sets as f64).ceil();
                let minutes = (core_minutes / self.cores as f64).ceil();
                NextStep {
                    command: format!("{}{longer_games} --time {minutes}m", self.new_study),
                    core_minutes: core_minutes as u64,
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;

    use super::*;

    #[test]
    fn the_next_step_answers_the_doubt() {
        let study = Enlargement {
            command: "more".into(),
            seconds: 300.0,
            threads: 2,
            nets: 3,
            max_nets: 9,
        };
        let sequel =
            Sequel { new_study: "new".into(), sets: 2, cores: 8, enlargement: Some(study) };
        let next = |doubt, range, steps| {
            let steps = Some(steps);
            let bot =
                Bot { step: steps, all_steps: steps, ..Bot::new("", None, &Variant::default()) };
            let NextStep { command, core_minutes } = sequel.next_step(doubt, range, &[&bot]);
            format!("{command}, {core_minutes}")
        };
        assert_eq!(next(Doubt::WeakNets, None, 500), "more --nets 3 --time 25m, 40");
        assert_eq!(next(Doubt::TooWide, Some([0.49, 0.69]), 3000), "more --nets 3 --time 10m, 10");
        assert_eq!(next(Doubt::TooWide, Some([0.2, 0.8]), 3000), "more --nets 6 --time 40m, 70");
        assert_eq!(next(Doubt::Sampled, None, 3000), "new --time 5m, 40");
    }
}
