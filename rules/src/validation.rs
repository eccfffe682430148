//! The checks that make a [`Setup`] fit for an engine.
//!
//! The one check that needs an engine, that the waiting side is not in check, is made by `Game`.

use crate::setup::Setup;
use crate::variant::Castle;
use crate::{Color, Piece, Square, Variant};

impl Setup {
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
