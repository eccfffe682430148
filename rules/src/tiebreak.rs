//! Who wins a game that would be drawn, where the rules allow no draw.

use std::cmp::Ordering;

use crate::engine::Engine;
use crate::{Color, Game, Outcome, Piece, Tiebreak, Variant};

impl Variant {
    /// How many more pieces or points White has on the board, whichever break ties.
    fn white_lead(&self, board: &[Option<Piece>]) -> i32 {
        let worth = |piece: &Piece| match self.options().tiebreak {
            Tiebreak::Points => self.kind(piece.role()).points,
            _ => 1,
        };
        board.iter().flatten().map(|piece| piece.color().pick(1, -1) * worth(piece)).sum()
    }

    /// The outcome with a winner in place of a draw, if the rules give one.
    #[inline]
    pub(crate) fn break_tie(&self, outcome: Outcome, position: &impl Engine) -> Outcome {
        if self.options().tiebreak == Tiebreak::None || outcome.winner.is_some() {
            return outcome;
        }
        Outcome { winner: self.tiebreak_winner(position.board()), ..outcome }
    }

    fn tiebreak_winner(&self, board: &[Option<Piece>]) -> Option<Color> {
        let lead = self.white_lead(board);
        match self.options().tiebreak {
            Tiebreak::None => None,
            Tiebreak::White => Some(Color::White),
            Tiebreak::Black => Some(Color::Black),
            Tiebreak::Pieces => match lead.cmp(&0) {
                Ordering::Greater => Some(Color::White),
                Ordering::Equal => None,
                Ordering::Less => Some(Color::Black),
            },
            Tiebreak::Points if lead >= self.options().tiebreak_lead.into() => Some(Color::White),
            Tiebreak::Points => Some(Color::Black),
        }
    }
}

impl Game {
    /// Who would win if the game were drawn here, where the rules allow no draw.
    pub fn tiebreak_winner(&self) -> Option<Color> {
        self.variant.tiebreak_winner(self.board())
    }
}
