//! When a count starts, and how long it lasts.
//!
//! A side with several pieces counts for the "board's honour", from nought to 64 moves. A bare
//! king counts for the "pieces' honour", from the number of pieces on the board to a limit that
//! depends on what hunts it.

use super::Board;
use crate::count::Count;
use crate::engine::{Engine, LastMove};
use crate::piece::RoleSet;
use crate::{Color, Counting, Move, Piece, Variant};

/// The moves of the board's honour, which is also the longest count of a bare king.
const LONGEST: u8 = 64;
/// In Cambodian chess a side may count once it has no more pieces than this.
const CAMBODIAN_PIECES: usize = 3;

impl Board {
    fn has_pawns(&self, variant: &Variant) -> bool {
        let has_one = |color| !self.holding(color, variant.pawns().roles[color]).is_empty();
        Color::ALL.into_iter().any(has_one)
    }

    /// The moves to which this side may count, if it may.
    fn count_limit(&self, variant: &Variant, color: Color) -> Option<u8> {
        let own = self.colors[color].len();
        let has_hunters = self.colors[!color].len() > 1;
        let hunters = || {
            let kinds = variant.named_kinds();
            let count = |roles: RoleSet| self.holding(!color, roles).len();
            (count(kinds.rooks), count(kinds.khons), count(kinds.knights))
        };
        let thai_limit = || match hunters() {
            _ if own > 1 => LONGEST,
            (2.., _, _) => 8,
            (1, _, _) => 16,
            (0, 2.., _) => 22,
            (0, _, 2..) => 32,
            (0, 1, _) => 44,
            _ => LONGEST,
        };
        match variant.options().counting {
            Counting::None => None,
            Counting::Makruk => (has_hunters && !self.has_pawns(variant)).then(thai_limit),
            Counting::Cambodian => {
                let may_count = own <= CAMBODIAN_PIECES && (own > 1 || !self.has_pawns(variant));
                // There the game is drawn when the last number is called, and not after it.
                (has_hunters && may_count).then(|| thai_limit() - 1)
            }
            Counting::Asean if own > 1 || self.has_pawns(variant) => None,
            Counting::Asean => match hunters() {
                (1.., _, _) => Some(16),
                (0, 1.., _) => Some(44),
                (0, 0, 1..) => Some(LONGEST),
                (0, 0, 0) => None,
            },
        }
    }

    /// Counts the move that has just been played, or starts a count with it.
    pub(super) fn count_move(&mut self, variant: &Variant, mv: Move, victim: Option<Piece>) {
        let turn = self.clock.turn();
        let is_bare = |color: Color| self.colors[color].len() == 1;
        let counts_pieces = variant.options().counting != Counting::Asean;
        let pieces = self.occupied().len() as u16;
        let mut count = self.count;
        count.plies = count.plies.saturating_add(count.is_running().into());

        let took_pawn = victim.is_some_and(|it| variant.pawns().roles[turn].contains(it.role()));
        if counts_pieces
            && took_pawn
            && is_bare(!turn)
            && !self.has_pawns(variant)
            && let Some(moves) = self.count_limit(variant, !turn)
        {
            // The bare king that took the last pawn has called its first number with that move.
            count = Count { limit: 2 * moves, plies: 2 * pieces - 1 };
        }
        let changes_material = victim.is_some() || self.is_after_promotion(mv);
        if (!count.is_running() || changes_material && is_bare(turn))
            && let Some(moves) = self.count_limit(variant, turn)
        {
            let plies = if counts_pieces && is_bare(turn) { 2 * pieces } else { 0 };
            count = Count { limit: 2 * moves, plies };
        }
        self.count = count;
    }

    /// Whether this move, which has just been played, promoted a piece.
    fn is_after_promotion(&self, mv: Move) -> bool {
        mv.promotion.is_some() && self.last_move != LastMove::Drop
    }
}
