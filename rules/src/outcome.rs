//! How a game ended: who won, and by which rule.

use std::fmt;

use crate::Color;

/// Why a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Reason {
    /// In check, with no move.
    Checkmate,
    /// Not in check, with no move.
    Stalemate,
    /// A third occurrence; or, where repeating loses, a repeating move or no other.
    Repetition,
    /// Too long without a capture or a pawn move.
    NoProgress,
    /// Too few pieces to win with.
    InsufficientMaterial,
    /// A record ends in a move that leaves the mover's king attacked, where that loses.
    SelfCheck,
    /// A king stands next to its own queen, where that wins.
    Marriage,
    /// A piece has reached the squares that win.
    Goal,
    /// A player has given the number of checks that wins.
    Checks,
    /// A player has run out of a kind of piece, or of all.
    Extinction,
    /// A player has only one piece left.
    BareKing,
    /// A player's king has been blown up.
    Explosion,
    /// A player has repeated a position by giving check with every move.
    PerpetualCheck,
    /// A player has repeated a position by threatening one piece with every move.
    PerpetualChase,
    /// A player has mated by a drop, where that loses.
    DropMate,
    /// The moves allowed for a mate have been counted out.
    Counting,
    /// Both players have passed in turn.
    Passes,
    /// A player has left the kings facing each other, by passing.
    Bikjang,
}

impl Reason {
    /// The name that output uses, such as `no-progress`.
    pub fn name(self) -> &'static str {
        match self {
            Reason::Checkmate => "checkmate",
            Reason::Stalemate => "stalemate",
            Reason::Repetition => "repetition",
            Reason::NoProgress => "no-progress",
            Reason::InsufficientMaterial => "insufficient-material",
            Reason::SelfCheck => "self-check",
            Reason::Marriage => "marriage",
            Reason::Goal => "goal",
            Reason::Checks => "checks",
            Reason::Extinction => "extinction",
            Reason::BareKing => "bare-king",
            Reason::Explosion => "explosion",
            Reason::PerpetualCheck => "perpetual-check",
            Reason::PerpetualChase => "perpetual-chase",
            Reason::DropMate => "drop-mate",
            Reason::Counting => "counting",
            Reason::Passes => "passes",
            Reason::Bikjang => "bikjang",
        }
    }
}

impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How a game ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Outcome {
    /// Who won; `None` is a draw.
    pub winner: Option<Color>,
    /// Why it ended.
    pub reason: Reason,
}

impl Outcome {
    /// The result as PGN writes it.
    pub fn result(self) -> &'static str {
        self.winner.map_or("1/2-1/2", |winner| winner.pick("1-0", "0-1"))
    }
}

impl fmt::Display for Outcome {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.winner {
            Some(winner) => write!(f, "{winner} wins by {}", self.reason),
            None => write!(f, "drawn by {}", self.reason),
        }
    }
}
