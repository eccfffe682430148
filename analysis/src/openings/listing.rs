//! The tree's positions with their ranked moves, as people and files get them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use andernach_rules::{Color, Game, Move, position_id};
use serde::Serialize;

use super::tree::{MoveGames, Tree};
use crate::estimate::quantile;
use crate::report::line;
use crate::{Counts, Estimate};

/// A move's score is pulled towards its position's as if by so many games.
const PRIOR_GAMES: f64 = 20.0;

/// Where a position in a list comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Origin {
    /// The place in the same list of the position before it.
    pub parent: usize,
    pub mv: Move,
}

#[derive(Clone, Debug, Serialize)]
pub struct MoveFigures {
    pub uci: String,
    pub san: String,
    pub games: u64,
    /// Of the games that chose a move in its position, or of all if none did.
    pub share: f64,
    #[serde(flatten)]
    pub counts: Counts,
    pub white_score: Option<f64>,
    pub interval: Option<[f64; 2]>,
    /// In so many of its games it was forced.
    pub forced: u64,
    #[serde(skip)]
    pub mv: Move,
}

impl MoveFigures {
    pub(super) fn new(
        game: &Game,
        mv: Move,
        counts: Counts,
        total: u64,
        score: Option<Estimate>,
    ) -> MoveFigures {
        let games = counts.games();
        MoveFigures {
            uci: game.variant().uci(mv),
            san: game.san(mv),
            games,
            share: games as f64 / total as f64,
            counts,
            white_score: score.map(|score| score.mean),
            interval: score.map(|score| score.interval),
            forced: 0,
            mv,
        }
    }

    /// The games in which a player chose it.
    pub fn chosen(&self) -> u64 {
        self.games - self.forced
    }

    /// A key that sorts the most chosen moves first, and among equals those with the most games.
    pub(super) fn by_popularity(&self) -> Reverse<(u64, u64)> {
        Reverse((self.chosen(), self.games))
    }
}

/// A cautious score for the mover: pulled towards the position's, less so many standard errors.
/// So a few lucky games do not outrank many good ones.
fn merit(counts: Counts, all: Counts, mover: Color, errors: f64) -> f64 {
    let games = counts.finished() as f64;
    let prior_points = PRIOR_GAMES * all.white_score().unwrap_or(0.0);
    let score = (counts.white_points() + prior_points) / (games + PRIOR_GAMES);
    mover.pick(score, 1.0 - score) - errors * 0.5 / games.max(0.5).sqrt()
}

impl Tree {
    /// The moves that were played in this position, the best first.
    pub fn ranked(&self, game: &Game) -> Vec<MoveFigures> {
        // A move may repeat a position after this game's history, though not after others'.
        let playable = game.pseudo_legal_moves();
        let mut moves: Vec<MoveGames> =
            self.moves(game).filter(|played| playable.contains(&played.mv)).collect();
        let all: Counts = moves.iter().map(|played| played.counts).sum();
        let all_chosen: u64 = moves.iter().map(MoveGames::chosen).sum();
        // The best of more moves owes more to luck, so the 95% level is shared out (Bonferroni).
        let errors = quantile(f64::INFINITY, 1.0 - 0.025 / moves.len().max(1) as f64);
        let merit = |counts| merit(counts, all, game.turn(), errors);
        moves.sort_by(|a, b| merit(b.counts).total_cmp(&merit(a.counts)));
        let figures = |played: MoveGames| {
            let MoveGames { mv, counts, forced } = played;
            let score = Estimate::of_games(&counts.scores());
            let figures = MoveFigures::new(game, mv, counts, all.games(), score);
            let share = match all_chosen {
                0 => figures.share,
                _ => played.chosen() as f64 / all_chosen as f64,
            };
            MoveFigures { share, forced, ..figures }
        };
        moves.into_iter().map(figures).collect()
    }

    /// The game after the most chosen moves, as long as they have this many games.
    pub fn main_line(&self, start: &Game, least: u64) -> Game {
        let mut game = start.clone();
        while game.history().len() < self.depth {
            let common = self.moves(&game).filter(|played| played.chosen() >= least);
            let Some(favourite) = common.max_by_key(MoveGames::chosen) else { break };
            if game.play(favourite.mv).is_err() {
                break;
            }
        }
        game
    }

    /// Up to so many positions from the root on, the most played first.
    pub fn positions(&self, root: &Game, most: usize) -> Vec<TreePosition> {
        let mut listed: Vec<TreePosition> = Vec::new();
        let mut seen = HashSet::from([position_id(root)]);
        // By their games, and among equals the one with the earliest parent first.
        let mut queue = BinaryHeap::from([(0, Reverse(None::<Origin>))]);
        while listed.len() < most {
            let Some((_, Reverse(origin))) = queue.pop() else { break };
            let mut game = origin.map_or(root, |origin| &listed[origin.parent].game).clone();
            if let Some(origin) = origin {
                game.play_unchecked(origin.mv);
            }
            // Every legal move, since a random one leads to counted games too.
            for mv in game.legal_moves() {
                game.play_unchecked(mv);
                let games = self.games(&game);
                let is_within_depth = game.history().len() < root.history().len() + self.depth;
                if games > 0 && is_within_depth && seen.insert(position_id(&game)) {
                    queue.push((games, Reverse(Some(Origin { parent: listed.len(), mv }))));
                }
                game.undo();
            }
            listed.push(TreePosition {
                fen: game.fen(),
                line: line(&game, 0),
                games: self.games(&game),
                moves: self.ranked(&game),
                game,
                origin,
            });
        }
        listed
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct TreePosition {
    pub fen: String,
    /// One way to reach it.
    pub line: String,
    pub games: u64,
    pub moves: Vec<MoveFigures>,
    #[serde(skip)]
    pub game: Game,
    /// By that line. The root has none.
    #[serde(skip)]
    pub origin: Option<Origin>,
}

impl TreePosition {
    pub fn counts(&self) -> Counts {
        self.moves.iter().map(|figures| figures.counts).sum()
    }
}
