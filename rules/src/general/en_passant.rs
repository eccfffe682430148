//! Capturing en passant, for pawns of any movement.
//!
//! A double step is recorded only if some capture of it is legal, so that positions which allow the
//! same moves have the same hash.

use super::Board;
use crate::engine::Engine;
use crate::{Move, Piece, Square, Variant, zobrist};

/// A double step that has just been played.
#[derive(Clone, Copy, Debug)]
pub struct Passage {
    pub skipped: Square,
    /// Where the piece now stands.
    pub passer: Square,
    /// Whether it stayed on its file.
    is_straight: bool,
}

impl Passage {
    fn key(self) -> u64 {
        // Two pieces can skip one square diagonally, so the piece's own square tells them apart.
        let passer =
            if self.is_straight { 0 } else { zobrist::en_passant(self.passer).rotate_left(1) };
        zobrist::en_passant(self.skipped) ^ passer
    }
}

impl Board {
    /// Whether the mover's piece captures en passant by going to the skipped square `to`. If it can
    /// also go there without capturing, the move is a quiet one.
    pub(super) fn can_take_en_passant(&self, variant: &Variant, from: Square, to: Square) -> bool {
        let (tables, piece) = (variant.tables(), self.piece(from));
        if !variant.pawns().takers[piece.color()].contains(piece.role()) {
            return false;
        }
        let reached = tables.targets(tables.reach(piece, from), self.occupied());
        reached.captures.contains(to) && !reached.moves.contains(to)
    }

    /// The captures en passant, whether or not they are safe.
    #[inline]
    pub(super) fn en_passant_moves(&self, variant: &Variant, mut found: impl FnMut(Move)) {
        let Some(Passage { skipped, .. }) = self.en_passant else { return };
        let us = self.clock.turn();
        for role in variant.pawns().takers[us].iter() {
            let piece = Piece::new(us, role);
            for from in (variant.tables().sources(piece, skipped) & self.colors[us]).iter() {
                if self.piece(from) == piece && self.can_take_en_passant(variant, from, skipped) {
                    self.arrivals(variant, from, skipped, &mut found);
                }
            }
        }
    }

    /// Records that the piece on `passer` has just skipped a square, if it can be taken there.
    pub(super) fn offer_en_passant(&mut self, variant: &Variant, skipped: Square, passer: Square) {
        let us = self.clock.turn();
        let open = variant.pawns().en_passant[us] & !self.occupied();
        if !open.contains(skipped) || !(self.colors[!us] & !self.crowned).contains(passer) {
            return;
        }
        let is_straight = variant.grid().file(skipped) == variant.grid().file(passer);
        let passage = Passage { skipped, passer, is_straight };
        self.en_passant = Some(passage);
        self.key ^= passage.key();
        let mut is_possible = false;
        self.en_passant_moves(variant, |mv| is_possible |= self.is_safe(variant, mv));
        if !is_possible {
            self.withdraw_en_passant();
        }
    }

    #[inline]
    pub(super) fn withdraw_en_passant(&mut self) {
        if let Some(passage) = self.en_passant.take() {
            self.key ^= passage.key();
        }
    }
}
