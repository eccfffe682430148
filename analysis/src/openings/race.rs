//! Tells first moves apart: which differ, their tiers, and a race that stops playing the worse ones.
//!
//! A race looks at the results after a quarter and after half of its games. A move that is then
//! clearly worse than the best gets no more, and the others share what is left. To stop on a result
//! biases it a little, so a race's intervals are wider, and its tiers need more evidence. A test
//! holds both to their levels by simulation.

use std::collections::BTreeMap;

use andernach_rules::Color;
use anyhow::Result;

use crate::estimate::{mean_and_error, quantile};
use crate::{Counts, Estimate};

/// The chance of any false difference among all the moves.
const LEVEL: f64 = 0.05;
/// The parts of all games after which moves can be dropped.
const LOOKS: [f64; 2] = [0.25, 0.5];
/// No move is dropped on fewer games, since the test takes its score as normally distributed.
const MIN_GAMES: u64 = 40;
/// What a race's intervals are stretched by. Pocock's bound for three looks (1977) has 1.17.
const WIDENING: f64 = 1.15;

/// One move's results.
#[derive(Clone, Debug, Default)]
pub struct ByRun {
    pub counts: BTreeMap<Option<u64>, Counts>,
    /// If not, each net played one game over and over, and nothing is sure.
    pub varies: bool,
}

impl ByRun {
    pub fn total(&self) -> Counts {
        self.counts.values().copied().sum()
    }

    /// White's score.
    pub fn score(&self, is_raced: bool) -> Option<Estimate> {
        let score = Estimate::of_runs(self.counts.values().map(Counts::scores))?;
        Some(if is_raced { score.widened(WIDENING) } else { score })
    }

    /// Higher for a better move, and lowest for one with no finished game.
    fn merit(&self, mover: Color) -> f64 {
        self.score(false).map_or(-1.0, |score| mover.pick(score.mean, 1.0 - score.mean))
    }
}

/// The moves' places in `results`, the best first.
pub fn ranking(results: &[ByRun], mover: Color) -> Vec<usize> {
    let merits: Vec<f64> = results.iter().map(|runs| runs.merit(mover)).collect();
    let mut ranking: Vec<usize> = (0..results.len()).collect();
    ranking.sort_by(|&a, &b| merits[b].total_cmp(&merits[a]));
    ranking
}

/// By how many standard errors two scores differ. None if either has no finished game, or all games
/// ended alike.
///
/// This is the score test, which takes the variance from both sets of games together. Each set's own
/// variance would be far too small when a few games happen to end alike.
fn standard_errors_apart(a: Counts, b: Counts) -> Option<f64> {
    let gap = a.white_score()? - b.white_score()?;
    let both: Counts = [a, b].into_iter().sum();
    let mean = both.white_score()?;
    let draws = f64::from(both.draws) / both.finished() as f64;
    // Of one game's score. A draw adds a half to the mean, but only a quarter to the mean square.
    let variance = mean * (1.0 - mean) - draws / 4.0;
    let error = (variance / a.finished() as f64 + variance / b.finished() as f64).sqrt();
    (error > 0.0).then(|| gap.abs() / error)
}

/// Whether two moves' scores differ by more than the luck of the games, at this level, and the nets
/// agree that they do. Each net plays both moves, so its bias cancels in a paired t test.
fn differ(a: &ByRun, b: &ByRun, level: f64) -> bool {
    let luck = quantile(f64::INFINITY, 1.0 - level / 2.0);
    let is_beyond_luck = standard_errors_apart(a.total(), b.total()).is_some_and(|gap| gap > luck);
    if !(a.varies && b.varies && is_beyond_luck) {
        return false;
    }
    let mean = |counts: &Counts| counts.white_score().unwrap_or(0.0);
    let pairs = a.counts.values().zip(b.counts.values());
    let gaps: Vec<f64> = pairs.map(|(a, b)| mean(a) - mean(b)).collect();
    if gaps.len() < 2 {
        return true;
    }
    let (gap, error) = mean_and_error(&gaps);
    gap.abs() > quantile(gaps.len() as f64 - 1.0, 0.975) * error
}

/// For moves in order of score. The level is shared among all pairs of moves (Bonferroni), and in
/// a race among all looks at them.
pub fn tiers(ranked: &[&ByRun], is_raced: bool) -> Vec<usize> {
    let pairs = (ranked.len() * ranked.len().saturating_sub(1) / 2).max(1);
    let looks = if is_raced { LOOKS.len() + 1 } else { 1 };
    let level = LEVEL / (pairs * looks) as f64;
    let mut tiers = Vec::new();
    let mut tier = 1;
    let mut tier_best = 0;
    for (index, runs) in ranked.iter().enumerate() {
        if differ(ranked[tier_best], runs, level) {
            tier += 1;
            tier_best = index;
        }
        tiers.push(tier);
    }
    tiers
}

/// Shares out `games` for each of so many moves, and returns how many each is to have in the end.
/// `play` brings each move up to a number of games, and gives all the results.
pub fn run(
    moves: usize,
    games: u64,
    mover: Color,
    mut play: impl FnMut(&[u64]) -> Result<Vec<ByRun>>,
) -> Result<Vec<u64>> {
    let total = games * moves as u64;
    let mut sizes = vec![0; moves];
    let mut running: Vec<usize> = (0..moves).collect();
    let share_out = |sizes: &mut [u64], running: &[usize], part: f64| {
        let spare = ((part * total as f64) as u64).saturating_sub(sizes.iter().sum());
        for &mv in running {
            sizes[mv] = (sizes[mv] + spare / running.len() as u64).max(1);
        }
    };
    for part in LOOKS {
        share_out(&mut sizes, &running, part);
        let results = play(&sizes)?;
        let mut ranked = ranking(&results, mover);
        ranked.retain(|mv| running.contains(mv));
        let Some(&best) = ranked.first() else { break };
        let keeps_up = |mv: usize| {
            results[mv].total().finished() < MIN_GAMES
                || !differ(&results[best], &results[mv], LEVEL / moves as f64)
        };
        // The leader always keeps one rival, or its games would tell nothing.
        running.retain(|&mv| ranked.get(1) == Some(&mv) || keeps_up(mv));
    }
    share_out(&mut sizes, &running, 1.0);
    Ok(sizes)
}

#[cfg(test)]
mod tests {
    use andernach_search::{Random, seeded};
    use rand::Rng;

    use super::*;

    fn runs(wins: &[u32]) -> ByRun {
        let counts = wins.iter().map(|&wins| Counts {
            white_wins: wins,
            black_wins: 1000 - wins,
            ..Counts::default()
        });
        ByRun { counts: (0..).map(Some).zip(counts).collect(), varies: true }
    }

    #[test]
    fn tiers_part_only_what_the_games_can_tell_apart() {
        let of = |moves: &[&[u32]]| {
            let results: Vec<ByRun> = moves.iter().map(|wins| runs(wins)).collect();
            tiers(&results.iter().collect::<Vec<_>>(), false)
        };
        assert_eq!(of(&[&[600], &[580], &[500], &[480], &[300]]), [1, 1, 2, 2, 3]);
        // A large gap that the nets disagree about is none, and a steady one survives their biases.
        assert_eq!(of(&[&[800, 500, 520], &[500, 520, 500]]), [1, 1]);
        assert_eq!(of(&[&[800, 500, 600], &[740, 445, 535]]), [1, 2]);
    }

    /// A race of moves with these true scores, among nets that each stray by up to so much.
    fn simulate(truths: &[f64], nets: u64, stray: f64, random: &mut Random) -> Vec<ByRun> {
        let biases: Vec<f64> = (0..nets).map(|_| stray * random.random_range(-1.0..1.0)).collect();
        let mut results = vec![ByRun { varies: true, ..ByRun::default() }; truths.len()];
        let mut play = |sizes: &[u64]| {
            for (mv, &size) in sizes.iter().enumerate() {
                for (run, bias) in (0..).zip(&biases) {
                    let counts = results[mv].counts.entry(Some(run)).or_default();
                    for _ in counts.games()..size {
                        let wins = random.random_bool(truths[mv] + bias);
                        counts.white_wins += u32::from(wins);
                        counts.black_wins += u32::from(!wins);
                    }
                }
            }
            Ok(results.clone())
        };
        let sizes = run(truths.len(), 1200 / nets, Color::White, &mut play).unwrap();
        assert!(sizes.iter().sum::<u64>() * nets <= 1200 * truths.len() as u64);
        play(&sizes).unwrap()
    }

    #[test]
    fn a_race_gives_its_games_to_the_best_and_its_intervals_still_cover() {
        // Those in the middle are dropped about every other time, which biases them the most.
        let truths = [0.55, 0.54, 0.5, 0.47, 0.45, 0.42, 0.3, 0.2];
        let mut random = seeded(&[1]);
        for (nets, stray) in [(1, 0.0), (4, 0.0), (4, 0.04)] {
            let mut covered = [0; 8];
            let mut games = [0; 8];
            for _ in 0..400 {
                for (mv, result) in simulate(&truths, nets, stray, &mut random).iter().enumerate() {
                    let [low, high] = result.score(true).unwrap().interval;
                    covered[mv] += u32::from((low..=high).contains(&truths[mv]));
                    games[mv] += result.total().games();
                }
            }
            assert!(covered.iter().all(|&n| n >= 374), "{covered:?} of 400 with {nets} nets");
            assert!(games[0] > 400 * 1700 && games[7] < 400 * 400, "{games:?}");
        }
    }

    #[test]
    fn a_race_of_equal_moves_seldom_finds_a_second_tier() {
        let mut random = seeded(&[2]);
        let errs = |_: &u32| {
            let results = simulate(&[0.5; 8], 1, 0.0, &mut random);
            let ranked: Vec<_> =
                ranking(&results, Color::White).iter().map(|&i| &results[i]).collect();
            tiers(&ranked, true).contains(&2)
        };
        assert!((0..400).filter(errs).count() <= 20);
    }

    #[test]
    fn equal_moves_with_few_games_seldom_form_a_second_tier() {
        let mut random = seeded(&[3]);
        for games in [2, 4, 6, 10, 20] {
            let mut play_move = || {
                let white_wins = (0..games).filter(|_| random.random_bool(0.5)).count() as u32;
                let counts =
                    Counts { white_wins, black_wins: games - white_wins, ..Counts::default() };
                ByRun { counts: [(None, counts)].into(), varies: true }
            };
            let errs = |_: &u32| {
                let results: Vec<ByRun> = (0..20).map(|_| play_move()).collect();
                let ranked: Vec<_> =
                    ranking(&results, Color::White).iter().map(|&i| &results[i]).collect();
                tiers(&ranked, false).contains(&2)
            };
            let errors = (0..200).filter(errs).count();
            assert!(errors <= 10, "{errors} of 200 with {games} games");
        }
    }
}
