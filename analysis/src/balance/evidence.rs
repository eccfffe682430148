//! The rule by which games earn a verdict.
//!
//! The unit is the training run. A run's *present* score is the mean of its scores under MCTS and
//! under PVS. Its *forecast* carries on from there, by half of what changed since it had a quarter of
//! the training and a quarter of the nodes. A verdict must hold over the 95% intervals of both. So it
//! errs at most one time in twenty, as long as that step in strength has removed two thirds of what
//! weak play does to the score. A test holds it to that by simulation.
//!
//! 90% intervals would hold a fair verdict to that too. But nets can share a bias that training does
//! not reveal, and the narrower intervals call king of the hill fair, in which another engine gives
//! White 61%.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::Doubt;
use super::curves::{Shift, Trend};
use crate::{Counts, Estimate};

/// In a fair game neither side leads by 50 Elo. Strong players of chess give White about 55%.
pub const FAIR_SCORES: RangeInclusive<f64> = 0.43..=0.57;
/// The drift that is still to come, as a part of the drift that was measured.
const DRIFT_TO_COME: f64 = 0.5;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Conclusion {
    White,
    Black,
    Fair,
    Unknown,
}

impl Conclusion {
    /// What holds for every score of White's in this range.
    fn of([low, high]: [f64; 2]) -> Conclusion {
        let all = [Conclusion::Fair, Conclusion::White, Conclusion::Black];
        let holds = |conclusion: &Conclusion| conclusion.admits(low) && conclusion.admits(high);
        all.into_iter().find(holds).unwrap_or(Conclusion::Unknown)
    }

    fn admits(self, score: f64) -> bool {
        match self {
            Conclusion::White => score > 0.5,
            Conclusion::Black => score < 0.5,
            Conclusion::Fair => FAIR_SCORES.contains(&score),
            Conclusion::Unknown => true,
        }
    }

    pub fn names_a_side(self) -> bool {
        matches!(self, Conclusion::White | Conclusion::Black)
    }
}

/// The results that a verdict rests on. Each list has one entry for each run, in the same order.
#[derive(Clone, Debug)]
pub struct Evidence {
    /// After a quarter of the training, at a quarter of the nodes.
    pub weakest: Vec<Counts>,
    /// After half of the training and after all of it, at a quarter of the nodes.
    pub last_stages: [Vec<Counts>; 2],
    /// Under MCTS and under PVS, at full strength.
    pub searches: [Vec<Counts>; 2],
}

/// What the evidence comes to.
#[derive(Clone, Copy, Debug)]
pub struct Weighed {
    pub present: Estimate,
    pub forecast: Estimate,
    /// Of White's score: both intervals, and all that the unfinished games could do to them.
    pub range: [f64; 2],
    pub outcome: Result<Conclusion, Doubt>,
}

/// A weighted sum of White's scores, taken run by run. None unless there are two runs, and each has
/// finished a game in each part.
pub fn blend(parts: &[(f64, &[Counts])]) -> Option<Estimate> {
    let mut values = vec![0.0; parts[0].1.len()];
    let mut luck_variance = 0.0;
    for &(weight, runs) in parts {
        for (value, counts) in values.iter_mut().zip(runs) {
            *value += weight * counts.white_score()?;
        }
        luck_variance += (weight * Estimate::of_games(&total(runs).scores())?.error).powi(2);
    }
    (values.len() > 1).then(|| Estimate::of_values(&values, luck_variance.sqrt()))
}

fn total(runs: &[Counts]) -> Counts {
    runs.iter().copied().sum()
}

impl Evidence {
    /// None if some run has finished no game at some point.
    pub fn weigh(&self) -> Option<Weighed> {
        let [mcts, pvs] = &self.searches;
        let present = blend(&[(0.5, mcts), (0.5, pvs)])?;
        let carried = 0.5 * (1.0 + DRIFT_TO_COME);
        let forecast = blend(&[(carried, mcts), (carried, pvs), (-DRIFT_TO_COME, &self.weakest)])?;
        let low = present.interval[0].min(forecast.interval[0]);
        let high = present.interval[1].max(forecast.interval[1]);

        let games = total(&[total(mcts), total(pvs)]);
        let score = games.white_score()?;
        let [least, most] = games.bounds();
        let range = [low + (least - score), high + (most - score)].map(|end| end.clamp(0.0, 1.0));

        let conclusion = Conclusion::of(range);
        let outcome = if disagree(&self.searches, conclusion)? {
            Err(Doubt::SearchesDisagree)
        } else if disagree(&self.last_stages, conclusion)? {
            Err(Doubt::TrainingDisagrees)
        } else if conclusion != Conclusion::Unknown {
            Ok(conclusion)
        } else if Conclusion::of([low, high]) != Conclusion::Unknown {
            Err(Doubt::Unfinished)
        } else {
            Err(Doubt::TooWide)
        };
        Some(Weighed { present, forecast, range, outcome })
    }
}

/// Whether either of two ways of playing speaks against the conclusion. If there is none, whether
/// the two surely differ.
fn disagree([first, second]: &[Vec<Counts>; 2], conclusion: Conclusion) -> Option<bool> {
    if conclusion == Conclusion::Unknown {
        return Some(Shift::between(first, second)?.trend == Trend::Moving);
    }
    let admits = |runs| Some(conclusion.admits(total(runs).white_score()?));
    Some(!admits(first)? || !admits(second)?)
}

#[cfg(test)]
mod tests {
    use andernach_search::{Random, seeded};
    use rand::Rng;

    use super::*;

    const STUDIES: usize = 1000;

    /// A game, and the study that is made of it.
    #[derive(Clone, Copy, Debug)]
    struct World {
        /// White's score with players of any strength to come.
        truth: f64,
        /// What the weakness of the last nets adds to that. With a quarter of their training and
        /// nodes it is three times as much, which is the most that the rule allows for.
        bias: f64,
        /// The standard deviation of a run's own bias, and as much again for each of its players.
        spread: f64,
        draws: f64,
        runs: usize,
    }

    fn normal(random: &mut Random) -> f64 {
        (0..12).map(|_| random.random_range(-0.5..0.5)).sum()
    }

    impl World {
        /// 1,000 games in all, as twenty core-minutes buy.
        fn games(&self, score: f64, random: &mut Random) -> Counts {
            let games = 1000.0 / self.runs as f64;
            // A one-sided score leaves no room for many draws.
            let draws = self.draws.min(1.5 * score.min(1.0 - score)).max(0.0);
            let decided = (games * (1.0 - draws)).round();
            let share = (0.5 + (score - 0.5) / (1.0 - draws)).clamp(0.0, 1.0);
            let wins = decided * share + (decided * share * (1.0 - share)).sqrt() * normal(random);
            let white_wins = wins.round().clamp(0.0, decided) as u32;
            let black_wins = decided as u32 - white_wins;
            Counts { white_wins, black_wins, draws: (games - decided) as u32, unfinished: 0 }
        }

        fn study(&self, random: &mut Random) -> Conclusion {
            let runs: Vec<f64> = (0..self.runs).map(|_| self.spread * normal(random)).collect();
            let mut point = |weakness: f64| -> Vec<Counts> {
                let of_run = |own: &f64| {
                    let stray = own + self.spread * normal(random);
                    self.games(self.truth + weakness * self.bias + stray, random)
                };
                runs.iter().map(of_run).collect()
            };
            let evidence = Evidence {
                weakest: point(3.0),
                last_stages: [point(2.3), point(1.7)],
                searches: [point(1.0), point(1.0)],
            };
            evidence.weigh().unwrap().outcome.unwrap_or(Conclusion::Unknown)
        }

        /// The share of studies whose conclusion passes the test.
        fn share(&self, test: impl Fn(Conclusion) -> bool) -> f64 {
            let mut random = seeded(&[1]);
            let studies = (0..STUDIES).filter(|_| test(self.study(&mut random)));
            studies.count() as f64 / STUDIES as f64
        }
    }

    #[test]
    fn a_verdict_is_wrong_in_under_one_study_in_twenty() {
        // The truths are the hardest ones: level, and only just unfair.
        let games = [(0.5, 0.0), (0.5, 0.04), (0.5, -0.1), (0.571, 0.0), (0.571, -0.04)];
        let studies = [(3, 0.05, 0.05), (4, 0.02, 0.15), (8, 0.02, 0.05), (6, 0.005, 0.6)];
        for (truth, bias) in games {
            for (runs, spread, draws) in studies {
                let world = World { truth, bias, spread, draws, runs };
                let wrong = world.share(|conclusion| !conclusion.admits(truth));
                println!("{wrong} wrong in {world:?}");
                assert!(wrong < 0.05, "{wrong} in {world:?}");
            }
        }
    }

    #[test]
    fn a_clearly_unfair_game_and_a_clearly_even_one_mostly_get_their_verdicts() {
        let unfair = World { truth: 0.7, bias: -0.04, spread: 0.03, draws: 0.0, runs: 5 };
        let even = World { truth: 0.51, bias: 0.0, spread: 0.015, draws: 0.3, runs: 5 };
        for (world, right) in [(unfair, Conclusion::White), (even, Conclusion::Fair)] {
            let found = world.share(|conclusion| conclusion == right);
            println!("{found} right in {world:?}");
            assert!(found > 0.5, "{found} in {world:?}");
        }
    }

    /// For four runs with these scores in percent, and so many more games that are unfinished.
    fn outcome(
        [weakest, half, all, mcts, pvs]: [u32; 5],
        unfinished: u32,
    ) -> Result<Conclusion, Doubt> {
        let runs = |score: u32| {
            let white_wins = 10 * score;
            vec![Counts { white_wins, draws: 0, black_wins: 1000 - white_wins, unfinished }; 4]
        };
        let evidence = Evidence {
            weakest: runs(weakest),
            last_stages: [half, all].map(runs),
            searches: [mcts, pvs].map(runs),
        };
        evidence.weigh().unwrap().outcome
    }

    #[test]
    fn drift_disagreement_and_unfinished_games_each_withhold_a_verdict() {
        assert_eq!(outcome([58, 60, 62, 65, 66], 0), Ok(Conclusion::White));
        assert_eq!(outcome([40, 40, 40, 40, 40], 0), Ok(Conclusion::Black));
        assert_eq!(outcome([52, 52, 53, 53, 53], 0), Ok(Conclusion::Fair));
        // Black leads by less with every step in strength.
        assert_eq!(outcome([20, 36, 37, 41, 41], 0), Err(Doubt::TooWide));
        assert_eq!(outcome([60, 60, 60, 75, 48], 0), Err(Doubt::SearchesDisagree));
        assert_eq!(outcome([45, 48, 62, 65, 65], 0), Err(Doubt::TrainingDisagrees));
        assert_eq!(outcome([60, 60, 60, 60, 60], 300), Err(Doubt::Unfinished));
    }
}
