//! Tunes a search's constants by games: simultaneous perturbation (Spall, 1992).
//!
//! Each trial moves every constant one step up or down at random. That player meets its mirror
//! image in a pair of games, and the constants then move a little towards the winner's.

use andernach_search::{Parameter, Random};
use rand::Rng;

/// The part of a step that the constants move after a pair of wins, at the first trial and the
/// last.
const FIRST_RATE: f32 = 0.12;
const LAST_RATE: f32 = 0.025;

#[derive(Debug)]
pub struct Spsa<T: 'static> {
    /// The best guess so far.
    pub settings: T,
    pub parameters: Vec<&'static Parameter<T>>,
}

/// For each parameter, 1 if the trial's first player has it higher, and else −1.
#[derive(Debug)]
pub struct Direction(Vec<f32>);

impl<T: Copy> Spsa<T> {
    /// The settings of a trial's two players.
    pub fn trial(&self, random: &mut Random) -> (Direction, [T; 2]) {
        let sign = |_| if random.random() { 1.0 } else { -1.0 };
        let direction = Direction(self.parameters.iter().map(sign).collect());
        let players = [1.0, -1.0].map(|steps| self.moved(&direction, steps));
        (direction, players)
    }

    /// `score` is the first player's, and `done` the part of all trials, both from 0 to 1.
    pub fn learn(&mut self, direction: &Direction, score: f64, done: f64) {
        let rate = FIRST_RATE + (LAST_RATE - FIRST_RATE) * done as f32;
        self.settings = self.moved(direction, rate * (2.0 * score as f32 - 1.0));
    }

    fn moved(&self, direction: &Direction, steps: f32) -> T {
        let mut settings = self.settings;
        for (parameter, sign) in self.parameters.iter().zip(&direction.0) {
            let value = (parameter.field)(&mut settings);
            *value =
                (*value + steps * sign * parameter.step).clamp(parameter.least, parameter.most);
        }
        settings
    }
}

#[cfg(test)]
mod tests {
    use andernach_search::{MctsSettings, PvsSettings, Tunable, seeded};

    use super::*;
    use crate::elo;

    #[test]
    fn no_trial_moves_a_switch() {
        let parameters = PvsSettings::PARAMETERS.iter().collect();
        let spsa = Spsa { settings: PvsSettings::default(), parameters };
        let (_, players) = spsa.trial(&mut seeded(&[1]));
        assert_ne!(players[0], players[1]);
        assert_eq!(players.map(|player| player.widens_with_flips), [0.0; 2]);
    }

    #[test]
    fn noisy_games_lead_to_the_best_constants() {
        // Six steps from the defaults, where they lose 10 Elo for each step squared.
        let strength = |settings: &MctsSettings| {
            let steps = [(settings.exploration - 0.525) / 0.05, (settings.growth - 0.46) / 0.04];
            -10.0 * f64::from(steps[0].powi(2) + steps[1].powi(2))
        };
        let parameters = MctsSettings::PARAMETERS.iter().collect();
        let mut spsa = Spsa { settings: MctsSettings::default(), parameters };
        let mut random = seeded(&[1]);
        assert!(strength(&spsa.settings) < -700.0);
        for trial in 0..2000 {
            let (direction, [a, b]) = spsa.trial(&mut random);
            let chance = elo::to_score(strength(&a) - strength(&b));
            let wins = (0..2).filter(|_| random.random_bool(chance)).count();
            spsa.learn(&direction, wins as f64 / 2.0, f64::from(trial) / 2000.0);
        }
        assert!(strength(&spsa.settings) > -10.0, "{:?}", spsa.settings);
    }
}
