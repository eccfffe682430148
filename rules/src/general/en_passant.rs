//! Capturing en passant, for pawns of any movement.
//!
//! A double step is recorded only if some capture of it is legal, so that positions which allow the
//! same moves have the same hash.

use super::Board;
use crate::engine::Engine;
use crate::{Move, Piece, Square, Variant, zobrist};

/// A double step that has just been played.
#[derive(Clone, Copy, Debug)]
pub struct DoubleStep {
    pub skipped: Square,
    /// Where the piece now stands.
    pub double_stepper: Square,
    /// Whether it stayed on its file.
    is_straight: bool,
}

impl DoubleStep {
    fn key(self) -> u64 {
        // Two pieces can skip one square diagonally, so the piece's own square tells them apart.
        let double_stepper = if self.is_straight {
            0
        } else {
            zobrist::en_passant(self.double_stepper).rotate_left(1)
        };
        zobrist::en_passant(self.skipped) ^ double_stepper
    }
}

impl Board {
    /// Whether the mover's piece captures en passant by going to the skipped square `to`. If it can
    /// also go there without capturing, the move is a quiet one.
    pub(super) fn can_take_en_passant(&self, variant: &Variant, from: Square, to: Square) -> bool {
        let tables = variant.tables();
        let piece = self.piece(from);
        if !variant.pawns().en_passant_roles[piece.color()].contains(piece.role()) {
            return false;
        }
        let reached = tables.targets(tables.reach(piece, from), self.occupied());
        reached.captures.contains(to) && !reached.moves.contains(to)
    }

    /// The captures en passant, whether or not they are safe.
    #[inline]
    pub(super) fn en_passant_moves(&self, variant: &Variant, mut found: impl FnMut(Move)) {
        let Some(DoubleStep { skipped, .. }) = self.en_passant else { return };
        let us = self.clock.turn();
        for role in variant.pawns().en_passant_roles[us].iter() {
            let piece = Piece::new(us, role);
            for from in (variant.tables().sources(piece, skipped) & self.colors[us]).iter() {
                if self.piece(from) == piece && self.can_take_en_passant(variant, from, skipped) {
                    self.moves_between(variant, from, skipped, &mut found);
                }
            }
        }
    }

    /// Records that the piece on `double_stepper` has just skipped a square, if it can be taken
    /// there.
    pub(super) fn offer_en_passant(
        &mut self,
        variant: &Variant,
        skipped: Square,
        double_stepper: Square,
    ) {
        let us = self.clock.turn();
        let open = variant.pawns().en_passant[us] & !self.occupied();
        if !open.contains(skipped)
            || !(self.colors[!us] & !self.royal_candidates).contains(double_stepper)
        {
            return;
        }
        let is_straight = variant.grid().file(skipped) == variant.grid().file(double_stepper);
        let double_step = DoubleStep { skipped, double_stepper, is_straight };
        self.en_passant = Some(double_step);
        self.key ^= double_step.key();
        let mut is_possible = false;
        self.en_passant_moves(variant, |mv| {
            is_possible |= self.is_safe(variant, mv) && self.condition_on(variant, mv).is_none();
        });
        if !is_possible {
            self.withdraw_en_passant();
        }
    }

    #[inline]
    pub(super) fn withdraw_en_passant(&mut self) {
        if let Some(double_step) = self.en_passant.take() {
            self.key ^= double_step.key();
        }
    }
}
