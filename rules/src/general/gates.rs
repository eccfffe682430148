//! Gates: the squares of the first and last ranks whose pieces have not yet moved.
//!
//! In Seirawan chess a piece from the hand may enter at a gate as its piece leaves, which is called
//! gating. In Cambodian chess a piece has its first moves only at its gate. Where pieces are reborn,
//! gates remember a king or a rook that has not moved, since its partner may come back to castle.
//!
//! A gating move has the entering piece in place of a promotion, and its gate as its origin. So
//! castling that gates on the rook's square is written from the rook to the king.

use super::Board;
use crate::engine::Engine;
use crate::variant::{Gates, Mark};
use crate::{Color, Move, Piece, Rebirth, Square, SquareSet, Variant, zobrist};

/// A board's first 16 squares and its last 16, which is all that gates need. It keeps a position
/// small.
#[derive(Clone, Copy, Debug, Default)]
pub struct PackedGates([u16; 2]);

impl Board {
    fn last_gates_shift(&self) -> u8 {
        self.area.saturating_sub(u16::BITS as u8)
    }

    #[inline]
    pub(super) fn open_gates(&self) -> SquareSet {
        let [first, last] = self.gates.0.map(u128::from);
        SquareSet(first | last << self.last_gates_shift())
    }

    fn store_gates(&mut self, gates: SquareSet) {
        for square in (gates ^ self.open_gates()).iter() {
            self.key ^= zobrist::gate(square);
        }
        self.gates = PackedGates([gates.0 as u16, (gates.0 >> self.last_gates_shift()) as u16]);
    }

    /// Opens those of these gates that can still matter, and closes all others.
    pub(super) fn set_gates(&mut self, variant: &Variant, gates: SquareSet) {
        let mut gates = gates & self.occupied();
        if variant.layout().gates == Gates::Entry && !variant.layout().recycles_captures() {
            for color in Color::ALL.into_iter().filter(|&it| self.hands.of(it).next().is_none()) {
                gates = gates & !self.colors[color];
            }
        }
        if variant.options().rebirth != Rebirth::None {
            gates = self.restore_castling(variant, gates);
        }
        self.store_gates(gates);
    }

    /// Gives the right to castle to each king and rook at these gates, and returns the gates that
    /// may give such a right, now or later.
    fn restore_castling(&mut self, variant: &Variant, gates: SquareSet) -> SquareSet {
        let mut useful = SquareSet::EMPTY;
        for castle in variant.castles() {
            let is_ready = |square: Square, role| {
                gates.contains(square) && self.piece(square) == Piece::new(castle.color, role)
            };
            let has_king = is_ready(castle.king.from, variant.king());
            let has_rook = is_ready(castle.rook.from, castle.rook_role);
            if has_king {
                useful |= castle.king.from.into();
            }
            // Only a king that captures can come back.
            if has_rook && (has_king || variant.options().rebirth.moves_capturer()) {
                useful |= castle.rook.from.into();
            }
            if has_king && has_rook {
                self.grant_right(castle);
            }
        }
        useful
    }

    /// The move without its gating, if it has one.
    pub(super) fn without_gating(&self, variant: &Variant, mv: Move) -> Option<Move> {
        let role = mv.promotion.filter(|_| variant.layout().gates == Gates::Entry)?;
        let us = self.clock.turn();
        let is_gating = mv.from != mv.to
            && self.open_gates().contains(mv.from)
            && variant.kind(role).mark == Mark::None
            && !variant.pawns().roles[us].contains(self.piece(mv.from).role());
        if !is_gating {
            return None;
        }
        let mut castles = self.open_castles(variant);
        let castle = castles.find(|it| Move::new(it.rook.from, it.king.from) == mv.unpromoted());
        Some(castle.map_or(mv.unpromoted(), |castle| castle.written))
    }

    /// Appends the gatings that go with `moves[start..]`.
    pub(super) fn add_gatings(&self, variant: &Variant, moves: &mut Vec<Move>, start: usize) {
        let us = self.clock.turn();
        let pawns = self.holding(us, variant.pawns().roles[us]);
        let gates = self.open_gates() & self.colors[us] & !pawns;
        let Some(drops) = variant.layout().drops.as_ref().filter(|_| !gates.is_empty()) else {
            return;
        };
        for index in start..moves.len() {
            let mv = moves[index];
            if mv.promotion.is_some() || mv.is_pass() {
                continue;
            }
            let castle = self.castle_of(variant, mv);
            let by_rook = castle.map(|castle| Move::new(castle.rook.from, castle.king.from));
            let refilled = |gate| castle.is_some_and(|it| [it.king.to, it.rook.to].contains(&gate));
            for Move { from, to, .. } in by_rook.into_iter().chain([mv]) {
                if !gates.contains(from) || refilled(from) {
                    continue;
                }
                let held = self.hands.of(us).map(|(piece, _)| piece);
                let entering = held.filter(|piece| drops.squares[piece.index()].contains(from));
                moves.extend(entering.map(|it| Move { from, to, promotion: Some(it.role()) }));
            }
        }
    }

    /// Whether this is a first move that its piece has lost, or that a king in check may not make.
    pub(super) fn is_lost_first_move(&self, variant: &Variant, mv: Move) -> bool {
        let Some(piece) = self.board[mv.from.index()] else { return false };
        let is_first = variant.tables().is_first_move(piece, mv)
            && !self.occupied().contains(mv.to)
            && variant.grid().relative_rank(piece.color(), mv.from) == 0
            && self.castle_of(variant, mv).is_none();
        let is_checked_king = || {
            self.royal_candidates.contains(mv.from)
                && !self.checkers(variant, piece.color()).is_empty()
        };
        is_first && (!self.open_gates().contains(mv.from) || is_checked_king())
    }

    /// The mover's kings that lose their first moves to the piece that has just gone to this square.
    /// A rook takes them away by coming to their rank or file, whatever stands between.
    pub(super) fn kings_aimed_at(&self, variant: &Variant, square: Square) -> SquareSet {
        let is_rook = self.board[square.index()]
            .is_some_and(|piece| variant.named_kinds().rooks.contains(piece.role()));
        let kings = self.royal_candidates & self.colors[self.clock.turn()];
        let is_in_line = |&king: &Square| super::facing::between(variant, king, square).is_some();
        kings.iter().filter(|king| is_rook && is_in_line(king)).collect()
    }
}
