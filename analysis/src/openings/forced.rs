//! Each first move, forced equally often and played out.

use std::collections::{BTreeMap, HashSet};

use andernach_arena::Played;
use andernach_rules::Game;
use anyhow::Result;
use serde::Serialize;

use super::listing::MoveFigures;
use crate::estimate::{mean_and_error, quantile};
use crate::playouts::{Playouts, Series, hash_from};
use crate::sources::Sourced;
use crate::{Bot, Counts, Estimate, Job, Variety};

#[derive(Clone, Copy, Debug)]
pub struct Forcing {
    /// For each move and net.
    pub games: u64,
    pub nodes: u64,
    pub variety: Variety,
}

#[derive(Clone, Debug, Serialize)]
pub struct ForcedMove {
    /// From 1. A new tier starts at the first move that is surely worse than the last tier's best.
    pub tier: usize,
    #[serde(flatten)]
    pub figures: MoveFigures,
    /// The answer that the nets chose most often.
    pub reply: Option<MoveFigures>,
}

#[derive(Clone, Debug, Serialize)]
pub struct Forced {
    pub nodes: u64,
    pub runs: usize,
    pub games: u64,
    /// Games that transpose into each other during the sampled plies count as one here.
    pub distinct_after_opening: u64,
    /// The best first.
    pub moves: Vec<ForcedMove>,
    /// The first two again, on fresh games. The best of many scores is partly the luckiest.
    pub confirmation: Vec<MoveFigures>,
}

/// One move's results, by run.
#[derive(Clone, Debug, Default)]
struct ByRun {
    counts: BTreeMap<Option<u64>, Counts>,
    /// If not, each net played one game over and over, and nothing is sure.
    varies: bool,
}

fn score(runs: &ByRun) -> Option<Estimate> {
    Estimate::of_runs(runs.counts.values().map(Counts::scores))
}

/// Whether the two moves' scores differ, at this level. Each net plays both, so its bias cancels.
fn differ(a: &ByRun, b: &ByRun, level: f64) -> bool {
    let pooled =
        |runs: &ByRun| Estimate::of_games(&runs.counts.values().copied().sum::<Counts>().scores());
    let Some((first, second)) = pooled(a).zip(pooled(b)).filter(|_| a.varies && b.varies) else {
        return false;
    };
    let by_games = (first.mean - second.mean).abs()
        > quantile(f64::INFINITY, 1.0 - level / 2.0) * first.error.hypot(second.error);
    let mean = |counts: &Counts| counts.white_score().unwrap_or(0.0);
    let gaps: Vec<f64> =
        a.counts.values().zip(b.counts.values()).map(|(a, b)| mean(a) - mean(b)).collect();
    by_games
        && (gaps.len() < 2 || {
            let (gap, error) = mean_and_error(&gaps);
            gap.abs() > quantile(gaps.len() as f64 - 1.0, 0.975) * error
        })
}

/// For moves in order of score. The level is shared among all pairs of moves (Bonferroni).
fn tiers(ranked: &[&ByRun]) -> Vec<usize> {
    let level = 0.05 / (ranked.len() * ranked.len().saturating_sub(1) / 2).max(1) as f64;
    let (mut best, mut tier) = (0, 1);
    let place = |(index, runs): (usize, &&ByRun)| {
        if differ(ranked[best], runs, level) {
            (best, tier) = (index, tier + 1);
        }
        tier
    };
    ranked.iter().enumerate().map(place).collect()
}

pub fn play(
    root: &Game,
    bots: &[Bot],
    forcing: Forcing,
    (job, seed): (&Job, u64),
    mut keep: impl FnMut(Sourced),
) -> Result<Forced> {
    let Forcing { games, nodes, variety } = forcing;
    let mut distinct = 0;
    let mut pgn = job.create("games.pgn")?;
    let ply = root.history().len();
    let mut stage = |name: &str, moves: &[andernach_rules::Move], keep: &mut dyn FnMut(Played)| {
        let all = moves.iter().flat_map(|&mv| {
            bots.iter().enumerate().map(move |(number, bot)| {
                let (mut start, uci) = (root.clone(), root.variant().uci(mv));
                start.play_unchecked(mv);
                Series {
                    key: format!("{name}-{uci}-net{number}-nodes{nodes}"),
                    start,
                    bot,
                    nodes,
                    games,
                }
            })
        });
        let all: Vec<Series> = all.collect();
        let (mut playouts, mut results) =
            (Playouts::new(job, variety, seed, &all), vec![ByRun::default(); moves.len()]);
        let writes_pgn = job.out.is_some();
        for (index, series) in all.iter().enumerate() {
            let (counts, event) = (
                results[index / bots.len()].counts.entry(series.bot.run).or_default(),
                format!("andernach {name} moves"),
            );
            let (player, mut seen) = (&*series.bot.name, [HashSet::new(), HashSet::new()]);
            let digest = |game: &Game, _: &mut dyn andernach_search::Evaluator| {
                let played = Played::by_the_rules(game.clone());
                (
                    writes_pgn.then(|| {
                        played.pgn([player; 2]).tag("Event", &event).tag("Nodes", nodes).to_string()
                    }),
                    played,
                )
            };
            playouts.play(series, digest, |(text, played)| {
                counts.add(played.result);
                seen.iter_mut()
                    .zip([0, ply + 1 + variety.sample_plies])
                    .for_each(|(seen, ply)| seen.extend([hash_from(&played.game, ply)]));
                keep(played);
                pgn.write(&text.unwrap_or_default())
            })?;
            results[index / bots.len()].varies |= seen[0].len() > 1;
            distinct += if name == "forced" { seen[1].len() as u64 } else { 0 };
        }
        anyhow::Ok(results)
    };

    let (mut moves, mut replies) = (root.legal_moves(), BTreeMap::<_, BTreeMap<_, Counts>>::new());
    moves.sort();
    let results = stage("forced", &moves, &mut |Played { game, result, .. }| {
        if let [first, reply, ..] = game.history()[ply..] {
            replies.entry(first).or_default().entry(reply).or_default().add(result);
        }
        keep(Sourced { game, result, random_plies: 0, generation: None, targets: None });
    })?;
    let mut ranked: Vec<_> = moves.iter().copied().zip(&results).collect();
    let merit = |runs: &ByRun| {
        score(runs).map_or(-1.0, |score| root.turn().pick(score.mean, 1.0 - score.mean))
    };
    ranked.sort_by(|a, b| merit(b.1).total_cmp(&merit(a.1)));

    let total = games * (bots.len() * moves.len()) as u64;
    let figures = |mv, runs: &ByRun| {
        let figures =
            MoveFigures::new(root, mv, runs.counts.values().copied().sum(), total, score(runs));
        MoveFigures { interval: figures.interval.filter(|_| runs.varies), ..figures }
    };
    let leaders: Vec<_> = ranked.iter().take(2).map(|&(mv, _)| mv).collect();
    let again = stage("confirmed", &leaders, &mut drop)?;
    pgn.finish()?;

    let tiers = tiers(&ranked.iter().map(|&(_, runs)| runs).collect::<Vec<_>>());
    let forced = ranked.iter().zip(tiers).map(|(&(mv, runs), tier)| {
        let mut after = root.clone();
        after.play_unchecked(mv);
        let reply = replies.get(&mv).into_iter().flatten().max_by_key(|(_, counts)| counts.games());
        let total = games * bots.len() as u64;
        let reply = reply.map(|(&reply, &counts)| {
            MoveFigures::new(&after, reply, counts, total, Estimate::of_games(&counts.scores()))
        });
        ForcedMove { tier, figures: figures(mv, runs), reply }
    });
    let confirmation = leaders.iter().zip(&again).map(|(&mv, runs)| figures(mv, runs)).collect();
    Ok(Forced {
        nodes,
        runs: results.first().map_or(0, |runs| runs.counts.len()),
        games: total,
        distinct_after_opening: distinct,
        moves: forced.collect(),
        confirmation,
    })
}

#[cfg(test)]
mod tests {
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
        assert_eq!(
            tiers(&[&runs(&[600]), &runs(&[580]), &runs(&[500]), &runs(&[480]), &runs(&[300])]),
            [1, 1, 2, 2, 3]
        );
        // A large gap that the nets disagree about is none, and a steady one survives their biases.
        assert_eq!(tiers(&[&runs(&[800, 500, 520]), &runs(&[500, 520, 500])]), [1, 1]);
        assert_eq!(tiers(&[&runs(&[800, 500, 600]), &runs(&[740, 445, 535])]), [1, 2]);
    }
}
