//! How much search self-play gives each move, where the config leaves that open.
//!
//! A young net learns most from many quick games. Later it gains more from better targets, and in
//! a game that is often drawn a shallow search misses the wins that there are. So the search grows
//! with the net's steps and with the share of draws. Positions then come more slowly, and each is
//! trained on more often. docs/performance.md has the matches behind the constants.

use serde::{Deserialize, Serialize};

use super::{Config, SelfPlay};

/// The simulations of the least effort.
const BASE_SIMULATIONS: u32 = 24;
const MAX_SIMULATIONS: u32 = 96;
/// Simulations come in multiples of this.
const SIMULATION_STEP: u32 = 8;
/// From this step on the search grows with the fourth root of the steps, until it has doubled.
const GROWTH_STARTS: f64 = 1500.0;
/// The search is multiplied by 1 + this × the share of draws.
const DRAW_WEIGHT: f64 = 4.0;
/// The root's candidates and a position's uses grow with the simulations, by at most these factors.
const MAX_CANDIDATE_GROWTH: u32 = 3;
const MAX_USE_GROWTH: f64 = 2.0;

/// The simulations for each move that the learner asks of the workers. The default, 0, stands for
/// [`BASE_SIMULATIONS`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Effort(pub u32);

impl Effort {
    pub const MAX: Effort = Effort(MAX_SIMULATIONS);

    /// For a net of so many steps, with this share of draws in its recent games.
    pub fn choose(steps: u64, draws: f64) -> Effort {
        let for_age = (steps as f64 / GROWTH_STARTS).powf(0.25).clamp(1.0, 2.0);
        let wanted = f64::from(BASE_SIMULATIONS) * for_age * (1.0 + DRAW_WEIGHT * draws);
        Effort((wanted as u32 / SIMULATION_STEP * SIMULATION_STEP).min(MAX_SIMULATIONS))
    }

    fn simulations(self) -> u32 {
        self.0.clamp(BASE_SIMULATIONS, MAX_SIMULATIONS)
    }
}

impl SelfPlay {
    /// These settings as a worker uses them. If the config fixes the simulations, nothing changes.
    pub fn at(self, effort: Effort) -> SelfPlay {
        if self.simulations > 0 {
            return self;
        }
        let simulations = effort.simulations();
        let scaled = self.candidates * simulations / BASE_SIMULATIONS;
        SelfPlay {
            simulations,
            candidates: scaled.min(MAX_CANDIDATE_GROWTH * self.candidates),
            ..self
        }
    }
}

impl Config {
    /// How often a position is trained on.
    pub fn uses_at(&self, effort: Effort) -> f64 {
        let factor = f64::from(effort.simulations()) / f64::from(BASE_SIMULATIONS);
        self.learner.uses
            * if self.selfplay.simulations > 0 { 1.0 } else { factor.min(MAX_USE_GROWTH) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn recipe(config: &Config, steps: u64, draws: f64) -> (u32, u32, f64) {
        let effort = Effort::choose(steps, draws);
        let selfplay = config.selfplay.at(effort);
        (selfplay.simulations, selfplay.candidates, config.uses_at(effort))
    }

    #[test]
    fn the_search_grows_with_steps_and_draws_unless_it_is_given() {
        let mut config = Config::default();
        assert_eq!(recipe(&config, 0, 0.0), (24, 8, 1.0));
        assert_eq!(recipe(&config, 1_000_000, 0.0), (48, 16, 2.0));
        assert_eq!(recipe(&config, 0, 0.25), (48, 16, 2.0));
        assert_eq!(recipe(&config, 1_000_000, 0.9), (96, 24, 2.0));
        config.selfplay.simulations = 10;
        assert_eq!(recipe(&config, 1_000_000, 0.9), (10, 8, 1.0));
    }
}
