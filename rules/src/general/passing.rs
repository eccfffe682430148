//! Passing, which is written as a move of the king to its own square.

use super::Board;
use crate::engine::{Engine, LastMove};
use crate::{Facing, Move, Variant};

impl Board {
    /// The mover's pass. A side without a king passes with its piece on the lowest square, and one
    /// without pieces cannot.
    pub(super) fn passing_move(&self, variant: &Variant) -> Option<Move> {
        let us = self.clock.turn();
        let kings = self.holding(us, variant.layout().royalty.always[us]);
        kings.first().or(self.colors[us].first()).map(|square| Move::new(square, square))
    }

    /// The pass, unless the mover is in check. Bikjang may be accepted even then.
    pub(super) fn safe_pass(&self, variant: &Variant, in_check: bool) -> Option<Move> {
        let accepts_bikjang =
            || variant.options().facing_kings == Facing::Bikjang && self.has_facing_kings(variant);
        self.passing_move(variant).filter(|_| !in_check || accepts_bikjang())
    }

    pub(super) fn play_pass(&mut self, variant: &Variant) {
        let follows_pass = self.last_move == LastMove::Pass;
        self.withdraw_en_passant();
        self.pass_turn(variant, false, false);
        self.last_move = if follows_pass { LastMove::SecondPass } else { LastMove::Pass };
    }
}
