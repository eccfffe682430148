//! The variants on offer, and what the page shows of one whatever the position.

use serde::{Deserialize, Serialize};

use crate::{BySide, Ruleset};

/// How a request names its net.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum NetId {
    Learned,
    /// A place in the library's list.
    #[serde(untagged)]
    Listed(usize),
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct NetChoice {
    pub id: NetId,
    pub name: String,
}

/// A source of games for the explorer.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Choice {
    pub id: usize,
    pub name: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ListedVariant {
    pub name: String,
    pub ruleset: Ruleset,
    pub nets: Vec<NetChoice>,
    pub sources: Vec<Choice>,
}

/// What the server was started with.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Library {
    pub variants: Vec<ListedVariant>,
    pub catalogue: Vec<&'static str>,
    pub has_server: bool,
    pub runs: Vec<String>,
    pub levels: Vec<String>,
}

/// Files to the right of a piece, and ranks forward.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Offset(pub i32, pub i32);

/// A way of moving, in one direction.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Route {
    /// The squares that it passes before it may first stop.
    pub passes: Vec<Offset>,
    pub stops: Vec<Offset>,
    /// Where another piece must stand.
    pub screen: Option<Offset>,
}

/// One way in which a piece moves.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Pattern {
    pub words: String,
    pub moves: bool,
    pub captures: bool,
    pub routes: Vec<Route>,
}

/// A kind of piece.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Kind {
    pub letter: char,
    /// How a FEN writes White's.
    pub symbol: String,
    pub name: String,
    pub art: &'static str,
    /// In words. The page reads `patterns` instead.
    #[cfg_attr(test, ts(skip))]
    pub moves: Vec<String>,
    pub patterns: Vec<Pattern>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Square {
    pub name: String,
    pub file: usize,
    pub rank: usize,
}

/// Figures stand on chequered squares, wedges in a grid, and discs on the points of one.
#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Shape {
    Figure,
    Wedge,
    Disc,
}

/// How the board and the pieces are drawn.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Look {
    pub shape: Shape,
    /// The ends of each line that crosses a palace.
    pub diagonals: Vec<[String; 2]>,
    /// The number of ranks on White's side of the river.
    pub river: Option<usize>,
}

/// One phase of the cycle of colour-changing rules.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct CyclePhase {
    pub rule: &'static str,
    pub words: &'static str,
    /// The move on which it first begins.
    pub first_move: u32,
    pub length: u32,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Rules {
    /// With any changed rules.
    pub name: String,
    pub description: String,
    pub words: Vec<String>,
    /// As a variant file, without the changed rules.
    pub definition: String,
    /// The same with them.
    pub file: String,
    pub start_fen: String,
    pub files: usize,
    pub ranks: usize,
    pub squares: Vec<Square>,
    pub look: Look,
    pub pieces: Vec<Kind>,
    pub goals: BySide<Vec<String>>,
    pub changes_color: bool,
    pub phases: Vec<CyclePhase>,
    /// The letters of the pieces that a hand can hold.
    pub held: Vec<char>,
    /// Whether a promoted piece differs from one that began as such.
    pub marks_promoted: bool,
    pub forces_captures: bool,
    pub has_passes: bool,
    pub has_gating: bool,
    pub has_drops: bool,
    pub has_royals: bool,
    pub explosions: bool,
    /// The first is the one to use unless the user chooses.
    pub nets: Vec<NetChoice>,
    pub sources: Vec<Choice>,
}
