//! The pieces that the players hold off the board.

use crate::{Color, Piece, Role};

/// How many of each piece are in hand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Hands([u8; 2 * Role::LIMIT]);

impl Hands {
    pub const EMPTY: Hands = Hands([0; 2 * Role::LIMIT]);
    /// The most pieces that a FEN may put in hand. A count still fits in a byte after a
    /// whole board of pieces has been captured too.
    pub const MAX: usize = 127;

    #[inline]
    pub fn count(&self, piece: Piece) -> u8 {
        self.0[piece.index()]
    }

    #[inline]
    pub fn set(&mut self, piece: Piece, count: u8) {
        self.0[piece.index()] = count;
    }

    /// Each kind of piece that this side holds, and how many.
    pub fn of(&self, color: Color) -> impl DoubleEndedIterator<Item = (Piece, u8)> {
        let pieces = (0..Role::LIMIT).map(move |role| Piece::new(color, Role::at(role)));
        pieces.map(|piece| (piece, self.count(piece))).filter(|&(_, count)| count > 0)
    }
}
