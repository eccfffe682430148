//! Castling, from the usual squares or from shuffled ones.
//!
//! The variant lists its ways to castle by the king's square. A way is open while its rook has the
//! right, and only the king and that rook stand on the squares that they span.

use super::Board;
use crate::engine::Engine;
use crate::variant::Castle;
use crate::{Color, Move, Piece, Square, SquareSet, Variant, zobrist};

impl Board {
    /// The mover's ways to castle that no piece stands in the way of.
    pub(super) fn open_castles<'a>(
        &self,
        variant: &'a Variant,
    ) -> impl Iterator<Item = &'a Castle> {
        let us = self.clock.turn();
        let obstacles = self.occupied() | !variant.grid().squares();
        variant.castles_from(us, self.castling_kings[us]).iter().filter(move |castle| {
            self.castling.contains(castle.rook.from) && (castle.span() & obstacles).len() == 2
        })
    }

    /// The castlings in which a royal king starts from and crosses no threatened square.
    pub(super) fn castles(
        &self,
        variant: &Variant,
        threatened: SquareSet,
        mut found: impl FnMut(Move),
    ) {
        let us = self.clock.turn();
        // Two ways to castle can be written as the same move, which must be given only once.
        let mut last = None;
        for castle @ &Castle { king, written, .. } in self.open_castles(variant) {
            let is_royal = self.royals(variant, us).contains(king.from);
            let is_stopped = is_royal && !(castle.crossed() & threatened).is_empty();
            if !is_stopped && last.replace(written) != Some(written) {
                found(written);
            }
        }
    }

    /// The way to castle that this move stands for, if any.
    #[inline]
    pub(super) fn castle_of<'a>(&self, variant: &'a Variant, mv: Move) -> Option<&'a Castle> {
        if mv.from != self.castling_kings[self.clock.turn()] || self.castling.is_empty() {
            return None;
        }
        self.open_castles(variant).find(|castle| castle.written == mv)
    }

    pub(super) fn play_castle(&mut self, variant: &Variant, castle: &Castle) {
        let us = self.clock.turn();
        let rook = Piece::new(us, castle.rook_role);
        let flips = variant.options().castling_rook_flips
            && variant.flips(self.clock.phase.rule, rook, None, None);
        self.withdraw_en_passant();
        self.take(castle.king.from);
        self.take(castle.rook.from);
        self.put(variant, Piece::new(us, variant.king()), castle.king.to);
        self.put(variant, Piece::new(if flips { !us } else { us }, rook.role()), castle.rook.to);
        self.lose_rights(variant, castle.king.from.into());
        self.pass_turn(variant, false, false);
    }

    pub(super) fn grant_right(&mut self, castle: &Castle) {
        if !self.castling.contains(castle.rook.from) {
            self.castling |= castle.rook.from.into();
            self.key ^= zobrist::castling(castle.rook.from);
            self.castling_kings[castle.color] = castle.king.from;
        }
    }

    /// Gives the rights for which a drop on this square has put both king and rook in place.
    pub(super) fn grant_rights_by_drop(&mut self, variant: &Variant, square: Square) {
        for castle in variant.castles() {
            let pieces = [(castle.king.from, variant.king()), (castle.rook.from, castle.rook_role)];
            let stands = |&(at, role): &(Square, _)| {
                self.board[at.index()] == Some(Piece::new(castle.color, role))
            };
            if pieces.iter().any(|&(at, _)| at == square) && pieces.iter().all(stands) {
                self.grant_right(castle);
            }
        }
    }

    /// Ends the opponent's right to castle on the side where this castling took place.
    pub(super) fn close_side_to_opponent(&mut self, variant: &Variant, castle: &Castle) {
        let theirs = variant.castles_from(!castle.color, self.castling_kings[!castle.color]).iter();
        let on_side = theirs.filter(|other| other.is_kingside() == castle.is_kingside());
        self.lose_rights(variant, on_side.map(|other| other.rook.from).collect());
    }

    /// Ends the rights of the kings and rooks that stood on these squares.
    #[inline]
    pub(super) fn lose_rights(&mut self, variant: &Variant, touched: SquareSet) {
        let mut lost = self.castling & touched;
        for color in Color::ALL {
            if touched.contains(self.castling_kings[color]) {
                let castles = variant.castles_from(color, self.castling_kings[color]).iter();
                lost |= self.castling & castles.map(|castle| castle.rook.from).collect();
            }
        }
        self.castling = self.castling ^ lost;
        for rook in lost.iter() {
            self.key ^= zobrist::castling(rook);
        }
    }
}
