//! Hands and drops.
//!
//! A drop vacates no square, so the squares on which it leaves the king safe are the same for every
//! piece in hand. Only the drop of a royal piece must be played to be judged.

use super::Board;
use super::movegen::Sink;
use super::royalty::Safety;
use crate::engine::Engine;
use crate::{Grid, Move, Piece, Role, Square, SquareSet, Variant, zobrist};

impl Board {
    #[inline]
    pub(super) fn set_hand(&mut self, piece: Piece, count: u8) {
        self.key ^= zobrist::hand(piece, self.hands.count(piece)) ^ zobrist::hand(piece, count);
        self.hands.set(piece, count);
    }

    /// Takes a piece off the board, into its opponent's hand where captures go there.
    #[inline]
    pub(super) fn capture(&mut self, variant: &Variant, square: Square) -> Option<Role> {
        let piece = self.take(square)?;
        let layout = variant.layout();
        // A side's one king leaves the board only by an explosion, and no hand can hold it.
        if let Some(drops) = layout.drops.as_ref().filter(|drops| drops.captures)
            && !(layout.royalty.is_usual && layout.royalty.may_be_royal(piece))
        {
            let held = Piece::new(!piece.color(), drops.held_as[piece.index()]);
            self.set_hand(held, self.hands.count(held) + 1);
        }
        Some(piece.role())
    }

    pub(super) fn play_drop(&mut self, variant: &Variant, role: Role, to: Square) {
        let piece = Piece::new(self.clock.turn(), role);
        self.withdraw_en_passant();
        self.set_hand(piece, self.hands.count(piece) - 1);
        self.put(variant, piece, to);
        self.pass_turn(variant, true, !variant.layout().recycles_captures());
    }

    /// The files on which the mover already has at least `most` pieces of this kind.
    fn full_files(&self, variant: &Variant, role: Role, most: u8) -> SquareSet {
        let grid = variant.grid();
        let alike = self.holding(self.clock.turn(), variant.layout().alike(role));
        let mut counts = [0; Grid::MOST_FILES];
        alike.for_each(|square| counts[grid.file(square)] += 1);
        grid.select(|square| counts[grid.file(square)] >= most)
    }

    /// Each role in the mover's hand, and where it could be dropped but for checks.
    pub(super) fn drop_targets(&self, variant: &Variant, mut found: impl FnMut(Role, SquareSet)) {
        let Some(drops) = &variant.layout().drops else { return };
        for role in variant.roles() {
            let piece = Piece::new(self.clock.turn(), role);
            if self.hands.count(piece) > 0 {
                let full_files =
                    drops.per_file[role.index()].map(|most| self.full_files(variant, role, most));
                let taken = self.occupied() | full_files.unwrap_or_default();
                found(role, drops.squares[piece.index()] & !taken);
            }
        }
    }

    pub(super) fn generate_drops(&self, variant: &Variant, safety: &Safety, sink: &mut impl Sink) {
        let safe = self.safe_squares(variant.tables(), safety, SquareSet::EMPTY);
        self.drop_targets(variant, |role, targets| {
            let may_be_royal =
                variant.layout().royalty.may_be_royal(Piece::new(self.clock.turn(), role));
            let is_safe = |&to: &Square| self.is_safe(variant, Move::drop(role, to));
            let targets = if may_be_royal || safety.tries_all() {
                targets.iter().filter(is_safe).collect()
            } else {
                targets & safe
            };
            sink.drops(role, targets);
        });
    }
}
