//! Each first move, forced and played out by each net.
//!
//! The moves are ranked by score and cut into tiers (`race`). The best of many scores is partly the
//! luckiest, so the first two moves are then played again, on fresh games.

use std::collections::BTreeMap;

use andernach_rules::{Game, Move};
use andernach_search::Evaluator;
use anyhow::Result;
use serde::Serialize;

use super::listing::MoveFigures;
use super::race::{self, ByRun};
use crate::playouts::{Playouts, Series, Tally};
use crate::sources::StoredGame;
use crate::{Bot, Counts, Estimate, Job, LongFile, MoveSampling};

/// The stages' names are in the seeds of their games.
const FORCED: &str = "forced";
const CONFIRMED: &str = "confirmed";
const FAIREST_MOVES: usize = 3;

#[derive(Clone, Copy, Debug)]
pub struct Forcing {
    /// For each move and net; in a race, on average.
    pub games: u64,
    pub nodes: u64,
    pub sampling: MoveSampling,
    /// Whether moves that are clearly worse give up their games to the others.
    pub is_raced: bool,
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
    #[serde(rename = "raced")]
    pub is_raced: bool,
    /// The best first.
    pub moves: Vec<ForcedMove>,
    /// The first two again, on fresh games.
    pub confirmation: Vec<MoveFigures>,
    /// The few after which White's score is nearest to a half, the nearest first.
    pub fairest: Vec<MoveFigures>,
}

fn fairest(moves: &[ForcedMove]) -> Vec<MoveFigures> {
    let with_lead =
        |mv: &ForcedMove| Some(((mv.figures.white_score? - 0.5).abs(), mv.figures.clone()));
    let mut all: Vec<(f64, MoveFigures)> = moves.iter().filter_map(with_lead).collect();
    all.sort_by(|a, b| a.0.total_cmp(&b.0));
    all.into_iter().take(FAIREST_MOVES).map(|(_, figures)| figures).collect()
}

/// What some moves' games came to.
struct Results {
    by_move: Vec<ByRun>,
    distinct_after_opening: u64,
}

/// Plays the forced games from one position.
pub struct Forcer<'a> {
    pub root: &'a Game,
    pub bots: &'a [Bot],
    pub forcing: Forcing,
    pub job: &'a Job<'a>,
    pub seed: u64,
}

impl Forcer<'_> {
    /// A series for each net.
    fn series(&self, stage: &str, mv: Move, games: u64) -> Vec<Series<'_>> {
        let Forcing { nodes, sampling, .. } = self.forcing;
        let uci = self.root.variant().uci(mv);
        let start = self.after(mv);
        let series = |(number, bot)| {
            let key = format!("{stage}-{uci}-net{number}-nodes{nodes}");
            Series { key, start: start.clone(), bot, sampling, nodes, games }
        };
        self.bots.iter().enumerate().map(series).collect()
    }

    fn after(&self, mv: Move) -> Game {
        let mut game = self.root.clone();
        game.play_unchecked(mv);
        game
    }

    /// Has `play` play each net's series after each move, with that move's number of games.
    fn results(
        &self,
        stage: &str,
        moves: &[Move],
        sizes: &[u64],
        mut play: impl FnMut(&mut Playouts, &Series) -> Result<Tally>,
    ) -> Result<Results> {
        let all: Vec<Vec<Series>> =
            moves.iter().zip(sizes).map(|(&mv, &games)| self.series(stage, mv, games)).collect();
        let mut playouts = Playouts::new(self.job, self.seed, all.iter().flatten());
        let mut results = Results { by_move: Vec::new(), distinct_after_opening: 0 };
        for of_move in &all {
            let mut runs = ByRun::default();
            for series in of_move {
                let tally = play(&mut playouts, series)?;
                *runs.counts.entry(series.bot.unit()).or_default() += tally.counts;
                // A move that ends the game needs no variety to be sure of its result.
                runs.varies |= tally.distinct() > 1 || series.start.outcome().is_some();
                results.distinct_after_opening += tally.distinct_after_opening();
            }
            results.by_move.push(runs);
        }
        Ok(results)
    }

    /// The same, with each game written to `pgn` and given to `keep`.
    fn recorded_results(
        &self,
        stage: &str,
        moves: &[Move],
        sizes: &[u64],
        pgn: &mut LongFile,
        mut keep: impl FnMut(Game),
    ) -> Result<Results> {
        let writes_pgn = self.job.out.is_some();
        let event = format!("andernach {stage} moves");
        self.results(stage, moves, sizes, |playouts, series| {
            let digest = |game: &Game, _: &mut dyn Evaluator| {
                (game.clone(), writes_pgn.then(|| series.pgn(game, &event)))
            };
            playouts.play(series, digest, |(game, text)| {
                keep(game);
                pgn.write(&text.unwrap_or_default())
            })
        })
    }

    /// The games for each move and net. A race plays some of them to decide, and those are read
    /// back from the job's folder later.
    fn sizes(&self, moves: &[Move]) -> Result<Vec<u64>> {
        let Forcing { games, is_raced, .. } = self.forcing;
        if !is_raced {
            return Ok(vec![games; moves.len()]);
        }
        race::run(moves.len(), games, self.root.turn(), |sizes| {
            let results =
                self.results(FORCED, moves, sizes, |playouts, all| playouts.tally(all))?;
            Ok(results.by_move)
        })
    }

    fn figures(&self, mv: Move, runs: &ByRun, all_games: u64, is_raced: bool) -> MoveFigures {
        let figures =
            MoveFigures::new(self.root, mv, runs.total(), all_games, runs.score(is_raced));
        let interval = figures.interval.filter(|_| runs.varies);
        MoveFigures { interval, forced: figures.games, ..figures }
    }

    /// `keep` gets each game, apart from those that confirm the leaders.
    pub fn play(&self, mut keep: impl FnMut(StoredGame)) -> Result<Forced> {
        let Forcing { games, nodes, is_raced, .. } = self.forcing;
        let mut moves = self.root.legal_moves();
        moves.sort();
        let sizes = self.sizes(&moves)?;
        let all_games = sizes.iter().sum::<u64>() * self.bots.len() as u64;

        let mut pgn = self.job.create("games.pgn")?;
        let mut replies: BTreeMap<Move, BTreeMap<Move, Counts>> = BTreeMap::new();
        let results = self.recorded_results(FORCED, &moves, &sizes, &mut pgn, |game| {
            let root_plies = self.root.history().len();
            let stored = StoredGame::played(game, root_plies + 1);
            if let [first, reply, ..] = stored.game.history()[root_plies..] {
                replies.entry(first).or_default().entry(reply).or_default().add(stored.result);
            }
            keep(stored);
        })?;
        let ranking = race::ranking(&results.by_move, self.root.turn());
        let leaders: Vec<Move> = ranking.iter().take(2).map(|&index| moves[index]).collect();
        let again = self.recorded_results(CONFIRMED, &leaders, &[games; 2], &mut pgn, drop)?;
        pgn.finish()?;

        let ranked: Vec<&ByRun> = ranking.iter().map(|&index| &results.by_move[index]).collect();
        let forced_move = |(&index, tier): (&usize, usize)| {
            let mv = moves[index];
            let figures = self.figures(mv, &results.by_move[index], all_games, is_raced);
            let answers = replies.get(&mv).into_iter().flatten();
            let reply =
                answers.max_by_key(|(_, counts)| counts.games()).map(|(&reply, &counts)| {
                    let score = Estimate::of_games(&counts.scores());
                    MoveFigures::new(&self.after(mv), reply, counts, figures.games, score)
                });
            ForcedMove { tier, figures, reply }
        };
        let confirmed = |(&mv, runs)| self.figures(mv, runs, all_games, false);
        let ranked_moves: Vec<ForcedMove> =
            ranking.iter().zip(race::tiers(&ranked, is_raced)).map(forced_move).collect();
        Ok(Forced {
            nodes,
            runs: ranked.first().map_or(0, |runs| runs.counts.len()),
            games: all_games,
            distinct_after_opening: results.distinct_after_opening,
            is_raced,
            fairest: fairest(&ranked_moves),
            moves: ranked_moves,
            confirmation: leaders.iter().zip(&again.by_move).map(confirmed).collect(),
        })
    }
}
