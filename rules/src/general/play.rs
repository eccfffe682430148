//! Playing a move.
//!
//! An ordinary move goes in this order: the capture, any promotion and change of colour, any
//! explosion, the loss of castling rights, the counters, and last the chance to capture en passant,
//! which depends on whose turn it is.

use super::Board;
use crate::engine::Engine;
use crate::{Move, Piece, Square, SquareSet, Variant, zobrist};

impl Board {
    /// Where the piece that this move captures stands.
    #[inline]
    pub(super) fn captured(&self, variant: &Variant, mv: Move) -> Option<Square> {
        if self.colors[!self.clock.turn()].contains(mv.to) {
            Some(mv.to)
        } else {
            self.double_stepper().filter(|_| self.takes_en_passant(variant, mv))
        }
    }

    /// A copy of the position with this move played.
    pub(super) fn after(&self, variant: &Variant, mv: Move) -> Board {
        let mut after = self.clone();
        after.play(variant, mv);
        after
    }

    /// Ends a move. `progress` resets the no-progress count.
    #[inline]
    pub(super) fn pass_turn(&mut self, variant: &Variant, progress: bool, irreversible: bool) {
        self.key ^= zobrist::BLACK_TO_MOVE;
        self.clock.advance(variant.options(), progress, irreversible);
    }

    /// Plays a move that is neither castling nor a drop.
    #[inline]
    pub(super) fn play_ordinary(&mut self, variant: &Variant, mv: Move) {
        let layout = variant.layout();
        let us = self.clock.turn();
        let captured = self.captured(variant, mv);
        let blast =
            captured.filter(|_| variant.options().explosions).map(|_| self.blast(variant, mv));
        self.withdraw_en_passant();

        let piece = self.take(mv.from).expect("a move starts from a piece");
        let victim = captured.and_then(|square| self.capture(variant, square));
        let flips = variant.flips(self.clock.phase.rule, piece, mv.promotion, victim);
        let arriving =
            Piece::new(if flips { !us } else { us }, mv.promotion.unwrap_or(piece.role()));
        self.put(variant, arriving, mv.to);
        if let Some(blast) = blast {
            self.explode(variant, blast);
        }
        if !self.castling.is_empty() {
            let touched = SquareSet::from(mv.from) | mv.to.into() | blast.unwrap_or_default();
            self.lose_rights(variant, touched);
        }

        let is_pawn = layout.pawns.roles[us].contains(piece.role());
        let resets_clock = match &layout.pawns.clock_roles {
            None => is_pawn,
            Some(roles) => {
                roles[us].contains(piece.role()) && !variant.tables().can_return(piece, mv)
            }
        };
        let progress = victim.is_some() || mv.promotion.is_some() || resets_clock;
        let is_pawn_advance = is_pawn && layout.pawns.only_advance && !variant.changes_color();
        let irreversible = (victim.is_some() || is_pawn_advance) && !layout.recycles_captures();
        self.pass_turn(variant, progress, irreversible);
        if victim.is_none() && arriving == piece && variant.tables().is_double_step(piece, mv) {
            let skipped = Square::at((mv.from.index() + mv.to.index()) / 2);
            self.offer_en_passant(variant, skipped, mv.to);
        }
    }
}
