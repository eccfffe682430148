//! How much of a command's budget is spent, whether that is in time, CPU time or steps.
//!
//! A budget of time also has to pay for the closing match, so training ends a little before it
//! does.

use super::Session;
use crate::Budget;

/// The most CPU time that is kept back for the closing match, in seconds.
const LONGEST_CLOSING_MATCH: f64 = 8.0;

impl Session<'_> {
    /// The part of the budget that is spent, from 0 to 1.
    pub(super) fn spent(&self) -> f64 {
        let (spent, budget) = match self.plan.budget {
            Budget::Time(time) => (self.started.elapsed().as_secs_f64(), time.as_secs_f64()),
            Budget::CpuTime(time) => (self.shared.cpu.elapsed().as_secs_f64(), time.as_secs_f64()),
            Budget::Steps(steps) => {
                ((self.shared.learner.trainer.steps() - self.before.steps) as f64, steps as f64)
            }
        };
        if spent < budget { spent / budget } else { 1.0 }
    }

    /// The CPU seconds for the closing match of a command that has so many in all.
    pub(super) fn closing_seconds(&self, cpu_seconds: f64) -> f64 {
        let config = &self.setup.config;
        // A resnet would play too few games in that time to tell anything.
        let share =
            if config.architecture().is_sparse() { config.rating.closing_share() } else { 0.0 };
        (cpu_seconds * share).min(LONGEST_CLOSING_MATCH)
    }

    /// The part of the budget that is for training. The rest is for the closing match.
    pub(super) fn end_of_training(&self) -> f64 {
        let cpu_seconds = match self.plan.budget {
            Budget::Time(time) => time.as_secs_f64() * self.plan.threads as f64,
            Budget::CpuTime(time) => time.as_secs_f64(),
            Budget::Steps(_) => return 1.0,
        };
        1.0 - self.closing_seconds(cpu_seconds) / cpu_seconds.max(1e-9)
    }

    /// How long training will go on, at its pace so far.
    pub(super) fn seconds_left(&self) -> Option<f64> {
        let spent = self.spent();
        let rest = (self.end_of_training() - spent).max(0.0);
        (spent > 0.0).then(|| self.started.elapsed().as_secs_f64() * rest / spent)
    }
}
