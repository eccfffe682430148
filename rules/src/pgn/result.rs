//! A game's result, in the spellings that PGN files use.

use crate::{Color, Outcome};

/// A game's result as PGN gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GameResult {
    /// `1-0` or `0-1`.
    Win(Color),
    /// `1/2-1/2`.
    Draw,
    /// `*`.
    Unfinished,
}

impl GameResult {
    /// The result of a game that has this outcome, or none yet.
    pub fn of(outcome: Option<Outcome>) -> GameResult {
        outcome.map_or(Self::Unfinished, |outcome| outcome.winner.map_or(Self::Draw, Self::Win))
    }

    /// The result as PGN writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Win(winner) => winner.pick("1-0", "0-1"),
            Self::Draw => "1/2-1/2",
            Self::Unfinished => "*",
        }
    }

    pub(super) fn parse(text: &str) -> Option<GameResult> {
        match text {
            "1-0" | "1–0" | "1:0" => Some(Self::Win(Color::White)),
            "0-1" | "0–1" | "0:1" => Some(Self::Win(Color::Black)),
            "1/2-1/2" | "1/2–1/2" | "½-½" | "½–½" | "1/2" | "0.5-0.5" => Some(Self::Draw),
            "*" => Some(Self::Unfinished),
            _ => None,
        }
    }
}
