//! The `resnet` net's view of a position.
//!
//! Each square has one number for each plane: the piece on it, the rule in force and the next one,
//! [`OTHER_PLANES`], and any extras. The squares come in the order of the mover's view.

use andernach_rules::{Game, Move, Survey};

use super::Features;
use super::position::progress;
use super::rows::{PLIES_LEFT, PROGRESS};

/// Beside those for pieces and rules: the square exists, each side attacks it, a rook there may
/// castle, en passant, and four numbers that are the same on every square.
const OTHER_PLANES: usize = 9;

impl Features {
    pub fn plane_count(&self) -> usize {
        let extras = self.input.extras.as_ref().map_or(0, |extras| extras.plane_count());
        2 * self.roles + 2 * self.rules.len() + OTHER_PLANES + extras
    }

    pub fn roles(&self) -> usize {
        self.roles
    }

    pub fn area(&self) -> usize {
        self.area
    }

    /// Appends the planes of each square.
    pub fn planes(&self, game: &Game, survey: &Survey, planes: &mut Vec<f32>) {
        let us = game.turn();
        let view = self.views.of(game);
        let count = self.plane_count();
        let start = planes.len();
        let rules = self.rules.len();
        let next_slot = self.slots[game.phase().next as usize];
        // Each is scaled to lie between 0 and 2.
        let counters = [
            (self.cycle(game) % PLIES_LEFT) as f32 / PLIES_LEFT as f32,
            progress(game) as f32 / PROGRESS as f32,
            survey.moves.min(64) as f32 / 32.0,
            survey.barred.min(2) as f32,
        ];
        planes.resize(start + self.area * count, 0.0);
        for square in game.variant().grid().squares().iter() {
            let cell = &mut planes[start + usize::from(view[square.index()]) * count..][..count];
            let (pieces, rest) = cell.split_at_mut(2 * self.roles);
            if let Some(piece) = game.piece_at(square) {
                pieces[piece.index() ^ us as usize] = 1.0;
            }
            rest[self.slot(game)] = 1.0;
            rest[rules + next_slot] = 1.0;
            let marks = [
                true,
                survey.attacked[us].contains(square),
                survey.attacked[!us].contains(square),
                game.castling().contains(square),
                game.en_passant() == Some(square),
            ];
            let extras = self.input.extras.iter().flat_map(|extras| extras.planes(game, square));
            let values = marks.map(f32::from).into_iter().chain(counters).chain(extras);
            for (plane, value) in rest[2 * rules..].iter_mut().zip(values) {
                *plane = value;
            }
        }
    }

    /// Each move's origin and target as the net sees them, and the role that arrives.
    pub fn places(&self, game: &Game, moves: &[Move]) -> impl Iterator<Item = [i64; 3]> {
        let view = self.views.of(game);
        moves.iter().map(move |mv| {
            let role = mv.promotion.or(game.piece_at(mv.from).map(|piece| piece.role()));
            [
                view[mv.from.index()].into(),
                view[mv.to.index()].into(),
                role.map_or(0, |role| role.index() as i64),
            ]
        })
    }
}
