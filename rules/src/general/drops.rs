//! Hands and drops.
//!
//! A drop vacates no square, so the squares on which it leaves the king safe are the same for every
//! piece in hand. Only the drop of a royal piece must be played to be judged.

use super::Board;
use super::movegen::Sink;
use super::royalty::Safety;
use crate::engine::{Engine, LastMove};
use crate::piece::RoleSet;
use crate::variant::{Droppable, Drops};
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
        let held = Piece::new(piece.color(), variant.role_in_hand(role));
        self.set_hand(held, self.hands.count(held) - 1);
        self.put(variant, piece, to);
        self.pass_turn(variant, true, !variant.layout().recycles_captures());
        self.last_move = LastMove::Drop;
    }

    #[inline]
    pub(super) fn is_drop(&self, mv: Move) -> bool {
        self.board[mv.from.index()].is_none()
    }

    /// Whether the mover holds a piece of one of the roles that the rules on drops name.
    fn holds_any(&self, variant: &Variant, roles: impl Fn(&Drops) -> RoleSet) -> bool {
        let mut roles = variant.layout().drops.as_ref().map_or(RoleSet::EMPTY, roles).iter();
        roles.any(|role| self.hands.count(Piece::new(self.clock.turn(), role)) > 0)
    }

    pub(super) fn holds_forced_drop(&self, variant: &Variant) -> bool {
        self.holds_any(variant, |drops| drops.forced[self.clock.turn()])
    }

    pub(super) fn is_forced_drop(&self, variant: &Variant, mv: Move) -> bool {
        let (Some(drops), Some(role)) = (&variant.layout().drops, mv.dropped()) else {
            return false;
        };
        drops.forced[self.clock.turn()].contains(variant.role_in_hand(role))
    }

    pub(super) fn holds_pieces_for_both_colors(&self, variant: &Variant) -> bool {
        self.holds_any(variant, |drops| drops.both_colors[self.clock.turn()])
    }

    /// Whether a drop puts more than half of a kind on one colour, or leaves too few squares of a
    /// colour for the other half.
    pub(super) fn crowds_one_color(&self, variant: &Variant, mv: Move) -> bool {
        let Some(drops) = variant.layout().drops.as_ref().filter(|_| self.is_drop(mv)) else {
            return false;
        };
        let us = self.clock.turn();
        let same_color = variant.tables().squares_of_color(mv.to);
        drops.both_colors[us].iter().any(|role| {
            let piece = Piece::new(us, role);
            let placed = self.holding(us, variant.layout().alike(role));
            let total = placed.len() + usize::from(self.hands.count(piece));
            if mv.promotion == Some(role) {
                return (placed & same_color).len() >= total.div_ceil(2);
            }
            let free = drops.squares[piece.index()] & !(self.occupied() | mv.to.into());
            self.hands.count(piece) > 0
                && [same_color, !same_color]
                    .iter()
                    .any(|&it| ((placed | free) & it).len() < total / 2)
        })
    }

    /// The files on which the mover already has at least `most` pieces of this kind.
    fn full_files(&self, variant: &Variant, role: Role, most: u8) -> SquareSet {
        let grid = variant.grid();
        let alike = self.holding(self.clock.turn(), variant.layout().alike(role));
        let mut counts = [0; Grid::MAX_FILES];
        alike.for_each(|square| counts[grid.file(square)] += 1);
        grid.select(|square| counts[grid.file(square)] >= most)
    }

    /// Each role that the mover can drop, and where it could do so but for checks.
    pub(super) fn drop_targets(&self, variant: &Variant, mut found: impl FnMut(Role, SquareSet)) {
        let Some(drops) = &variant.layout().drops else { return };
        let us = self.clock.turn();
        for &Droppable { role, held } in &drops.droppable {
            if self.hands.count(Piece::new(us, held)) > 0 {
                let full_files =
                    drops.per_file[held.index()].map(|most| self.full_files(variant, held, most));
                let taken = self.occupied() | full_files.unwrap_or_default();
                found(role, drops.squares[Piece::new(us, role).index()] & !taken);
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
