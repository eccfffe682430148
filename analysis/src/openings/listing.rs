//! The tree's positions with their ranked moves, as people and files get them.

use std::cmp::Reverse;
use std::collections::{BinaryHeap, HashSet};

use andernach_arena::openings::position_id;
use andernach_rules::{Color, Game, Move};
use serde::Serialize;

use super::tree::Tree;
use crate::estimate::quantile;
use crate::report::line;
use crate::{Counts, Estimate};

/// A move's score is pulled towards its position's as if by so many games.
const PRIOR_GAMES: f64 = 20.0;

#[derive(Clone, Debug, Serialize)]
pub struct MoveFigures {
    pub uci: String,
    pub san: String,
    pub games: u64,
    /// Of its position's games.
    pub share: f64,
    #[serde(flatten)]
    pub counts: Counts,
    pub white_score: Option<f64>,
    pub interval: Option<[f64; 2]>,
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
        let (uci, san, games) = (game.variant().uci(mv), game.san(mv), counts.games());
        let (white_score, interval) = score.map(|score| (score.mean, score.interval)).unzip();
        MoveFigures {
            uci,
            san,
            games,
            share: games as f64 / total as f64,
            counts,
            white_score,
            interval,
            mv,
        }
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
        let mut moves: Vec<(Move, Counts)> =
            self.moves(game).filter(|(mv, _)| playable.contains(mv)).collect();
        let all: Counts = moves.iter().map(|&(_, counts)| counts).sum();
        // The more moves there are, the luckier the luckiest is (Bonferroni).
        let errors = quantile(f64::INFINITY, 1.0 - 0.025 / moves.len().max(1) as f64);
        let merit = |counts| merit(counts, all, game.turn(), errors);
        moves.sort_by(|a, b| merit(b.1).total_cmp(&merit(a.1)));
        let figures = |(mv, counts): (Move, Counts)| {
            MoveFigures::new(game, mv, counts, all.games(), Estimate::of_games(&counts.scores()))
        };
        moves.into_iter().map(figures).collect()
    }

    /// The game after the most played moves, as long as they have this many games.
    pub fn main_line(&self, start: &Game, least: u64) -> Game {
        let mut game = start.clone();
        while let Some((mv, _)) = self
            .moves(&game)
            .filter(|(_, counts)| counts.games() >= least)
            .max_by_key(|(_, counts)| counts.games())
            && game.history().len() < self.depth
            && game.play(mv).is_ok()
        {}
        game
    }

    /// Up to so many positions from the root on, the most played first.
    pub fn positions(&self, root: &Game, most: usize) -> Vec<Position> {
        let (mut listed, mut seen) = (Vec::<Position>::new(), HashSet::from([position_id(root)]));
        let mut queue = BinaryHeap::from([(0, Reverse(None::<(usize, Move)>))]);
        while let Some((_, Reverse(origin))) = queue.pop().filter(|_| listed.len() < most) {
            let mut game = origin.map_or(root, |(parent, _)| &listed[parent].game).clone();
            origin.into_iter().for_each(|(_, mv)| game.play_unchecked(mv));
            // Every legal move, since a random one leads to counted games too.
            for mv in game.legal_moves() {
                game.play_unchecked(mv);
                let games = self.games(&game);
                if games > 0
                    && game.history().len() < root.history().len() + self.depth
                    && seen.insert(position_id(&game))
                {
                    queue.push((games, Reverse(Some((listed.len(), mv)))));
                }
                game.undo();
            }
            let (fen, line, games, moves) =
                (game.fen(), line(&game, 0), self.games(&game), self.ranked(&game));
            listed.push(Position { fen, line, games, moves, game, origin });
        }
        listed
    }
}

#[derive(Clone, Debug, Serialize)]
pub struct Position {
    pub fen: String,
    /// One way to reach it.
    pub line: String,
    pub games: u64,
    pub moves: Vec<MoveFigures>,
    #[serde(skip)]
    pub game: Game,
    /// The place in the list of the position before it in that line, and the move from there.
    #[serde(skip)]
    pub origin: Option<(usize, Move)>,
}

impl Position {
    pub fn counts(&self) -> Counts {
        self.moves.iter().map(|figures| figures.counts).sum()
    }
}
