//! Playing a move.
//!
//! An ordinary move goes in this order: the capture, any promotion and change of colour, any
//! explosion, the loss of castling rights, the counters, and last the chance to capture en passant,
//! which depends on whose turn it is. The side effects that few games have, such as rebirth, gating
//! and counting, are added around that.

use super::Board;
use crate::engine::{Engine, LastMove};
use crate::variant::Gates;
use crate::{Counting, Move, Piece, Rebirth, Square, SquareSet, Variant, zobrist};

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
        self.last_move = LastMove::Other;
        self.clock.advance(variant.options(), progress, irreversible);
    }

    #[inline(always)]
    pub(super) fn play_plainly(&mut self, variant: &Variant, mv: Move) {
        if let Some(role) = mv.dropped() {
            self.play_drop(variant, role, mv.to);
        } else if let Some(castle) = self.castle_of(variant, mv) {
            self.play_castle(variant, castle);
        } else {
            self.play_ordinary(variant, mv);
        }
    }

    #[inline(never)]
    pub(super) fn play_with_side_effects(&mut self, variant: &Variant, whole: Move) {
        let layout = variant.layout();
        let us = self.clock.turn();
        let ungated = self.without_gating(variant, whole);
        let mv = ungated.unwrap_or(whole);
        let is_drop = self.is_drop(mv);
        let castle = self.castle_of(variant, mv);
        let victim = self.captured(variant, mv).map(|square| self.piece(square));
        let mut gates = self.open_gates();
        if mv.is_pass() {
            self.play_pass(variant);
        } else {
            let rook = castle.map_or(mv.to, |castle| castle.rook.from);
            gates = gates & !SquareSet::from_iter([mv.from, mv.to, rook]);
            if self.is_standing_promotion(variant, mv) {
                let promotion = mv.promotion.map(|role| layout.landing_role(role));
                self.play_ordinary(variant, Move { promotion, ..mv });
            } else {
                self.play_plainly(variant, mv);
            }
        }

        if let Some(role) = whole.promotion.filter(|_| ungated.is_some()) {
            let piece = Piece::new(us, role);
            self.set_hand(piece, self.hands.count(piece) - 1);
            self.put(variant, piece, whole.from);
        }
        if let Some(victim) = victim.filter(|_| variant.options().rebirth != Rebirth::None) {
            gates |= self.rebirth(variant, victim, mv.to).into_iter().collect();
        }
        if is_drop && layout.drops.as_ref().is_some_and(|drops| drops.gives_castling) {
            self.grant_rights_by_drop(variant, mv.to);
        }
        if let Some(castle) = castle.filter(|_| variant.options().opposite_castling) {
            self.close_side_to_opponent(variant, castle);
        }
        if castle.is_some_and(|it| variant.options().castling_wins.contains(it.side_letter())) {
            self.last_move = LastMove::WinningCastle;
        }
        if layout.gates == Gates::FirstMoves {
            gates = gates & !self.kings_aimed_at(variant, mv.to);
        }
        if variant.has_gates() {
            self.set_gates(variant, gates);
        }
        if variant.options().counting != Counting::None {
            self.count_move(variant, mv, victim);
        }
    }

    /// Plays a move that is neither castling nor a drop.
    #[inline(always)]
    fn play_ordinary(&mut self, variant: &Variant, mv: Move) {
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
        let is_promoted_for_good = mv.promotion.is_some() && !layout.promotions.demotes;
        let progress = victim.is_some() || is_promoted_for_good || resets_clock;
        let is_pawn_advance = is_pawn && layout.pawns.only_advance && !variant.changes_color();
        let irreversible = (victim.is_some() || is_pawn_advance) && !variant.pieces_return();
        self.pass_turn(variant, progress, irreversible);
        if victim.is_none() && arriving == piece && variant.tables().is_double_step(piece, mv) {
            let skipped = Square::at((mv.from.index() + mv.to.index()) / 2);
            self.offer_en_passant(variant, skipped, mv.to);
        }
    }
}
