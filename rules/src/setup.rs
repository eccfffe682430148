//! A position as plain data.
//!
//! A FEN is parsed into a [`Setup`], which becomes a game only after the checks in `validation`.

use crate::count::Count;
use crate::hand::Hands;
use crate::{ByColor, Color, Grid, Piece, Square, SquareSet};

/// A position as a FEN gives it, which may be one that the rules do not allow.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Setup {
    pub board: Vec<Option<Piece>>,
    pub turn: Color,
    /// The squares of the rooks that may castle.
    pub castling: SquareSet,
    /// The pieces of the first and last ranks that have not moved, where that is remembered.
    pub gates: SquareSet,
    /// The square that a piece has just skipped.
    pub en_passant: Option<Square>,
    /// Where that piece stands.
    pub double_stepper: Option<Square>,
    pub hands: Hands,
    /// The checks that each side has given.
    pub checks: ByColor<u8>,
    pub count: Count,
    pub halfmoves: u32,
    pub fullmove: u32,
}

impl Setup {
    /// An empty board at the first move.
    pub fn empty(grid: &Grid, turn: Color) -> Setup {
        Setup {
            board: vec![None; grid.area()],
            turn,
            castling: SquareSet::EMPTY,
            gates: SquareSet::EMPTY,
            en_passant: None,
            double_stepper: None,
            hands: Hands::EMPTY,
            checks: ByColor::default(),
            count: Count::default(),
            halfmoves: 0,
            fullmove: 1,
        }
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Square, Piece)> {
        self.board.iter().enumerate().filter_map(|(at, &piece)| Some((Square::at(at), piece?)))
    }
}
