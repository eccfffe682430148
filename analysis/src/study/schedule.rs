//! How a study's time is shared out, and what becomes of more time.
//!
//! Each net of each rule set has an equal share of the time, part for training and part for the
//! games that measure it. A share never shrinks. A little more time plays more games with the same
//! nets. Twice the time or more starts a new *round*: the nets train on, and are measured afresh,
//! since games of weaker nets cannot be pooled with theirs.

use serde::{Deserialize, Serialize};

/// The part of a round's new time that goes to training.
pub const TRAINING: f64 = 0.7;
/// Shares that differ by less than this part are the same but for rounding.
const TOLERANCE: f64 = 1e-6;

/// All times are in seconds for one net.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Round {
    /// All that the net has had when it is measured, in this round and those before.
    pub training: f64,
    /// What the numbers of games were first planned for.
    pub measuring: f64,
    /// What has been added to that since.
    pub extra: f64,
}

/// The rounds so far, of which there is at least one.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Schedule(Vec<Round>);

impl Schedule {
    pub fn new(share: f64) -> Schedule {
        let mut schedule = Schedule(Vec::new());
        schedule.add_round(share);
        schedule
    }

    fn add_round(&mut self, seconds: f64) {
        let trained = self.0.last().map_or(0.0, |round| round.training);
        let training = trained + TRAINING * seconds;
        self.0.push(Round { training, measuring: (1.0 - TRAINING) * seconds, extra: 0.0 });
    }

    /// Whether it can be a schedule that was once written.
    pub fn is_sound(&self) -> bool {
        let is_sound = |round: &Round| {
            let is_time = |seconds: &f64| (0.0..1e12).contains(seconds);
            round.measuring > 0.0
                && [round.training, round.measuring, round.extra].iter().all(is_time)
        };
        !self.0.is_empty() && self.0.iter().all(is_sound)
    }

    /// All the time of one net.
    pub fn share(&self) -> f64 {
        let measuring: f64 = self.0.iter().map(|round| round.measuring + round.extra).sum();
        self.current().training + measuring
    }

    /// Raises the share to this, unless it is there already.
    pub fn extend_to(&mut self, share: f64) {
        let spent = self.share();
        let more = share - spent;
        if more >= spent * (1.0 - TOLERANCE) {
            self.add_round(more);
        } else if more > spent * TOLERANCE {
            self.0.last_mut().expect("there is a round").extra += more;
        }
    }

    pub fn current(&self) -> Round {
        *self.0.last().expect("there is a round")
    }

    /// The current round's number, from 1.
    pub fn round(&self) -> usize {
        self.0.len()
    }
}

/// A round's own file or folder: `balance` in the first, and `balance-2` in the second.
pub fn in_round(name: &str, round: usize) -> String {
    if round == 1 { name.into() } else { format!("{name}-{round}") }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn more_time_is_spent_once_and_less_changes_nothing() {
        let mut schedule = Schedule::new(100.0);
        for (share, round, training, extra) in [
            (50.0, 1, 70.0, 0.0),
            (150.0, 1, 70.0, 50.0),
            (150.0, 1, 70.0, 50.0),
            (350.0, 2, 210.0, 0.0),
        ] {
            schedule.extend_to(share);
            let current = schedule.current();
            assert_eq!(schedule.round(), round);
            assert!((current.training - training).abs() + (current.extra - extra).abs() < 1e-9);
            assert!((schedule.share() - share.max(100.0)).abs() < 1e-9);
        }
    }
}
