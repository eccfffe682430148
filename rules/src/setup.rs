//! A position as plain data, and the checks that make it fit for an engine.
//!
//! A FEN is parsed into a [`Setup`], which becomes a game only after [`Setup::validate`]. The one
//! check that needs an engine, that the waiting side is not in check, is made by `Game`.

use crate::count::Count;
use crate::hand::Hands;
use crate::variant::Castle;
use crate::{ByColor, Color, Piece, Square, SquareSet, Variant};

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
    pub fn empty(variant: &Variant, turn: Color) -> Setup {
        Setup {
            board: vec![None; variant.grid().area()],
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

    /// Whether the king and the rook of this way to castle stand ready.
    pub fn has_pieces_for(&self, variant: &Variant, castle: &Castle) -> bool {
        let stands =
            |at: Square, role| self.board[at.index()] == Some(Piece::new(castle.color, role));
        stands(castle.king.from, variant.king()) && stands(castle.rook.from, castle.rook_role)
    }

    /// The ways to castle to which there is still a right.
    pub fn castles<'a>(&self, variant: &'a Variant) -> impl Iterator<Item = &'a Castle> {
        variant.castles().iter().filter(move |castle| {
            self.castling.contains(castle.rook.from) && self.has_pieces_for(variant, castle)
        })
    }

    /// Checks all that can be checked without an engine, and names the first fault.
    pub fn validate(&self, variant: &Variant) -> Result<(), String> {
        if variant.layout().royalty.is_usual {
            self.validate_kings(variant)?;
        } else {
            self.validate_kingless_side(variant)?;
        }
        let grid = variant.grid();
        for (square, piece) in self.pieces() {
            let is_on_edge = [0, grid.ranks() - 1].contains(&grid.rank(square));
            if variant.is_pawn(piece.role()) && is_on_edge && !variant.pawns().go_anywhere {
                return Err(format!(
                    "a pawn stands on {}; move it off the first and last ranks",
                    grid.name(square)
                ));
            }
        }
        self.validate_en_passant(variant)
    }

    fn validate_kings(&self, variant: &Variant) -> Result<(), String> {
        for color in Color::ALL {
            let king = Piece::new(color, variant.king());
            let kings = self.pieces().filter(|&(_, piece)| piece == king).count();
            let was_blown_up = kings == 0 && variant.options().explosions && color == self.turn;
            if kings != 1 && !was_blown_up {
                let letter = variant.letter(king);
                return Err(format!("{color} has {kings} kings; give it exactly one \"{letter}\""));
            }
        }
        Ok(())
    }

    /// Refuses a king for a side that plays without one, as White does in horde. It would be an
    /// ordinary piece here, and to other programs a royal one.
    fn validate_kingless_side(&self, variant: &Variant) -> Result<(), String> {
        for color in Color::ALL {
            let king = Piece::new(color, variant.king());
            if self.board.contains(&Some(king)) && variant.is_kingless(color) {
                let letter = variant.letter(king);
                let name = variant.name();
                return Err(format!("{color} has no king in {name}; remove the \"{letter}\""));
            }
        }
        Ok(())
    }

    /// Whether the piece on `double_stepper` can just have come there by a double step over
    /// `skipped`.
    pub fn can_have_skipped(
        &self,
        variant: &Variant,
        skipped: Square,
        double_stepper: Square,
    ) -> bool {
        let is_empty = |square: Square| self.board[square.index()].is_none();
        let from = (2 * skipped.index()).checked_sub(double_stepper.index()).and_then(Square::new);
        let from = from.filter(|&from| variant.grid().squares().contains(from));
        let (Some(from), Some(piece)) = (from, self.board[double_stepper.index()]) else {
            return false;
        };
        // It may have changed colour on its way.
        let piece = Piece::new(!self.turn, piece.role());
        is_empty(from)
            && is_empty(skipped)
            && variant.layout().double_steps(piece, from).contains(double_stepper)
    }

    fn validate_en_passant(&self, variant: &Variant) -> Result<(), String> {
        let Some(skipped) = self.en_passant else { return Ok(()) };
        match self.double_stepper {
            Some(double_stepper) if self.can_have_skipped(variant, skipped, double_stepper) => {
                Ok(())
            }
            _ => Err(format!(
                "no pawn of {}'s can just have skipped the en passant square {}; write \"-\" there",
                !self.turn,
                variant.grid().name(skipped)
            )),
        }
    }
}
