//! UCI's two ways to write castling.
//!
//! The rules read and write the standard one. The other is translated here, on its way in and out.

use std::borrow::Cow;

use andernach_rules::{Game, Move};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// The king's own move: `e1g1`.
    Standard,
    /// The king takes its rook: `e1h1`. `UCI_Chess960` asks for this.
    Chess960,
}

impl Notation {
    fn name(self, game: &Game, mv: Move) -> String {
        // Castling that brings a piece to the rook's square starts there, in both notations.
        let is_from_rook = game.castling().contains(mv.from);
        if self == Notation::Standard || !game.is_castling(mv) || is_from_rook {
            return game.variant().uci(mv);
        }
        let grid = game.variant().grid();
        let is_its_rook = |&square: &_| {
            grid.rank(square) == grid.rank(mv.from) && (square > mv.from) == (mv.to > mv.from)
        };
        let rook = game.castling().iter().find(is_its_rook);
        game.variant().uci(rook.map_or(mv, |rook| Move { to: rook, ..mv }))
    }

    /// The names of moves that follow each other from this position.
    pub fn line(self, game: &Game, moves: &[Move]) -> String {
        let names: Vec<String> = match self {
            Notation::Standard => moves.iter().map(|&mv| game.variant().uci(mv)).collect(),
            Notation::Chess960 => {
                let mut game = game.clone();
                let mut names = Vec::with_capacity(moves.len());
                for &mv in moves {
                    names.push(self.name(&game, mv));
                    game.play_unchecked(mv);
                }
                names
            }
        };
        names.join(" ")
    }

    /// A move's text as the rules read it.
    pub fn to_standard<'a>(self, game: &Game, text: &'a str) -> Cow<'a, str> {
        if self == Notation::Standard {
            return text.into();
        }
        // A GUI may play on after a draw, where the game has no legal moves to list.
        let mut moves = Vec::new();
        game.moves_into(&mut moves);
        let mut castlings = moves.into_iter().filter(|&mv| game.is_castling(mv));
        match castlings.find(|&mv| self.name(game, mv) == text) {
            Some(mv) => game.variant().uci(mv).into(),
            None => text.into(),
        }
    }
}
