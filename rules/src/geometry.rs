//! Where a piece could go from any square, for the nets' features. Internal: it may change.
//!
//! It answers for any piece, on the board or not, and heeds no rule but how that piece moves.

use crate::engine::Engine;
use crate::game::with_position;
use crate::variant::{Tables, Targets};
use crate::{Game, Piece, Role, Square, SquareSet, Variant, bitboard};

/// How one variant's pieces move.
#[derive(Clone, Copy, Debug)]
pub struct Geometry<'a> {
    /// None for the pieces and the board of chess.
    tables: Option<&'a Tables>,
}

impl Geometry<'_> {
    /// That of a variant which [uses bitboards](Variant::uses_bitboards). Being a constant, it lets
    /// the compiler pick each role's code.
    pub const ORTHODOX: Geometry<'static> = Geometry { tables: None };

    /// The piece's targets if just these squares are occupied. A pawn's double step may be missing.
    #[inline(always)]
    pub fn targets(self, piece: Piece, from: Square, occupied: SquareSet) -> Targets {
        match self.tables {
            Some(tables) => tables.targets(tables.reach(piece, from), occupied),
            None => bitboard::Board::targets(piece, from, occupied),
        }
    }
}

impl Variant {
    #[doc(hidden)]
    #[inline]
    pub fn geometry(&self) -> Geometry<'_> {
        Geometry { tables: (!self.uses_bitboards()).then(|| self.tables()) }
    }
}

impl Game {
    /// Shows where the pieces of each role stand, whoever owns them. A role may come up many times,
    /// each time with some of its squares.
    #[doc(hidden)]
    #[inline(always)]
    pub fn for_each_role(&self, visit: impl FnMut(Role, SquareSet)) {
        with_position!(self, position => position.for_each_role(visit));
    }
}
