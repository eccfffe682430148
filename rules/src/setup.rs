use crate::engine::Engine;
use crate::{Color, Piece, Square, SquareSet, Variant};

/// A position as a FEN gives it, which may be one that the rules do not allow.
#[derive(Clone, Debug)]
pub(crate) struct Setup {
    pub board: Vec<Option<Piece>>,
    pub turn: Color,
    /// The squares of the rooks that may castle.
    pub castling: SquareSet,
    pub en_passant: Option<Square>,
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
            en_passant: None,
            halfmoves: 0,
            fullmove: 1,
        }
    }

    pub fn of(position: &impl Engine) -> Setup {
        let clock = position.clock();
        Setup {
            board: position.board().to_vec(),
            turn: clock.turn(),
            castling: position.castling(),
            en_passant: position.en_passant(),
            halfmoves: clock.halfmoves,
            fullmove: clock.ply / 2 + 1,
        }
    }

    pub fn pieces(&self) -> impl Iterator<Item = (Square, Piece)> {
        self.board.iter().enumerate().filter_map(|(at, &piece)| Some((Square::at(at), piece?)))
    }

    /// Checks all that can be checked without an engine, and names the first fault.
    pub fn validate(&self, variant: &Variant) -> Result<(), String> {
        for color in Color::ALL {
            let king = Piece::new(color, variant.king());
            let kings = self.pieces().filter(|&(_, piece)| piece == king).count();
            if kings != 1 {
                let letter = variant.letter(king);
                return Err(format!("{color} has {kings} kings; give it exactly one \"{letter}\""));
            }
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
        self.validate_castling(variant)?;
        self.validate_en_passant(variant)
    }

    fn validate_castling(&self, variant: &Variant) -> Result<(), String> {
        for castle in variant.castles() {
            let needed = [(castle.king.from, variant.king()), (castle.rook.from, castle.rook_role)];
            for (square, role) in needed {
                let stands = self.board[square.index()] == Some(Piece::new(castle.color, role));
                if self.castling.contains(castle.rook.from) && !stands {
                    return Err(format!(
                        "the castling right \"{}\" needs {}'s {} on {}; remove the right",
                        castle.letter,
                        castle.color,
                        variant.kind(role).name,
                        variant.grid().name(square)
                    ));
                }
            }
        }
        Ok(())
    }

    fn validate_en_passant(&self, variant: &Variant) -> Result<(), String> {
        let Some(skipped) = self.en_passant else { return Ok(()) };
        let is_empty = |square: Square| self.board[square.index()].is_none();
        // The pawn may have changed colour on its way.
        let is_pawn = |square: Square| {
            self.board[square.index()].is_some_and(|piece| variant.is_pawn(piece.role()))
        };
        match variant.double_step_over(!self.turn, skipped) {
            Some(step) if is_empty(step.from) && is_empty(skipped) && is_pawn(step.to) => Ok(()),
            _ => Err(format!(
                "no pawn of {}'s can just have skipped the en passant square {}; write \"-\" there",
                !self.turn,
                variant.grid().name(skipped)
            )),
        }
    }
}
