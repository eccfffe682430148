//! A kind of piece: its letter, name, worth and ways of moving.
//!
//! A variant has one [`PieceKind`] for each role. `read` makes them from the `[pieces]` of a
//! definition.

mod read;

pub use self::read::{MAX_VALUE, read_all};
use super::betza;
use super::way::{self, Way};
use crate::{ByColor, Color, Grid, Square, SquareSet};

/// What a promoted piece remembers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Mark {
    None,
    /// It was a pawn, and is one again if it is captured: `Q~`.
    FromPawn,
    /// It was the piece of this letter, and is written as that with a plus: `+B`.
    Promoted(char),
}

/// A kind of piece.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PieceKind {
    /// Its capital letter in FEN and SAN.
    pub letter: char,
    /// Its name, in lower case.
    pub name: String,
    /// A rough worth in hundredths of a pawn, for players that have no net.
    pub value: i32,
    /// The letter that SAN has for it. A FEN may have that one too.
    pub(crate) san_letter: char,
    /// What it counts for where points break a tie.
    pub(crate) points: i32,
    /// Whether it neither captures its own kind nor uses it as a screen.
    pub(crate) shuns_own_kind: bool,
    pub(crate) ways: Vec<Way>,
    pub(crate) mark: Mark,
    /// The squares that it is confined to.
    pub(crate) regions: Option<ByColor<SquareSet>>,
    /// Whether the colour-changing rules apply to it.
    pub(crate) flips: bool,
    /// Whether it outlives an explosion beside it, if the file says. By default only pawns do.
    pub(crate) blast_proof: Option<bool>,
    /// Whether its Betza notation has an `e`.
    pub(crate) takes_en_passant: bool,
    /// Whether a game from the start can have it.
    pub(crate) appears: bool,
}

impl PieceKind {
    /// Whether it is a piece of its own in games from the start: neither a P or K that the game
    /// lacks, nor a pawn's promotion that differs only in what it is once captured.
    pub fn is_distinct(&self) -> bool {
        self.mark != Mark::FromPawn && (self.appears || !"PK".contains(self.letter))
    }

    /// The picture that stands for it on a page. `other` has room for its letter.
    #[doc(hidden)]
    pub fn art_name(&self) -> &'static str {
        let drawn = ["pawn", "knight", "bishop", "rook", "queen", "king"];
        drawn.into_iter().find(|&name| name == self.name).unwrap_or("other")
    }

    /// How a FEN writes it for this side, such as `n`, `Q~` or `+B`.
    pub fn symbol(&self, color: Color) -> String {
        let symbol = match self.mark {
            Mark::None => self.letter.into(),
            Mark::FromPawn => format!("{}~", self.letter),
            Mark::Promoted(origin) => format!("+{origin}"),
        };
        color.pick(symbol.clone(), symbol.to_lowercase())
    }

    pub(crate) fn region(&self, color: Color) -> SquareSet {
        self.regions.map_or(SquareSet::ALL, |regions| regions[color])
    }

    pub(crate) fn has_first_move(&self) -> bool {
        self.ways.iter().any(|way| way.is_first)
    }

    /// Where it moves on an empty board, first moves and regions aside.
    pub(crate) fn quiet_targets(&self, grid: &Grid, color: Color, from: Square) -> SquareSet {
        let ways = self.ways.iter().filter(|way| way.mode.moves && !way.is_first);
        ways.fold(SquareSet::EMPTY, |all, way| all | way.targets(grid, from, color))
    }

    /// Each way in which it moves, in words.
    pub fn describe(&self) -> Vec<String> {
        if self.ways.is_empty() {
            vec!["cannot move".into()]
        } else {
            self.ways.iter().map(Way::describe).collect()
        }
    }

    /// Whether it moves the same for both sides.
    pub(crate) fn is_same_for_both_sides(&self) -> bool {
        self.regions.is_none()
            && !self.has_bounded_way()
            && !self.has_first_move()
            && way::is_symmetric(&self.ways, |(x, y)| (-x, -y))
    }

    pub(crate) fn has_bounded_way(&self) -> bool {
        self.ways.iter().any(|way| way.bounds.is_some())
    }

    /// Whether these are its moves, in Betza's notation, wherever it stands.
    pub(crate) fn moves_as(&self, moves: &str) -> bool {
        let ways = if moves.is_empty() { Ok(Vec::new()) } else { betza::parse(moves) };
        !self.has_bounded_way() && ways.is_ok_and(|it| way::atoms(&it) == way::atoms(&self.ways))
    }

    /// Whether it moves as the piece of its letter does in chess.
    pub(crate) fn is_orthodox(&self) -> bool {
        let letter = self.letter.to_string();
        "PNBRQK".contains(self.letter)
            && self.regions.is_none()
            && !self.shuns_own_kind
            && self.moves_as(if self.letter == 'P' { betza::PAWN } else { &letter })
    }
}
