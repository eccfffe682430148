//! A position: how the page names it, and all that its board shows.

use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum Color {
    White,
    Black,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct BySide<T> {
    pub white: T,
    pub black: T,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[serde(untagged)]
pub enum VariantChoice {
    /// A place in the library's list.
    Listed(usize),
    Builtin(String),
}

/// A variant, as any server understands it.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Ruleset {
    /// The page always gives a name.
    #[cfg_attr(test, ts(as = "String"))]
    pub variant: VariantChoice,
    /// `KEY=VALUE` changes to that variant.
    #[serde(default)]
    pub rules: Vec<String>,
    /// A variant file, or sections of a `variants.ini`. It takes the place of `variant`.
    pub definition: Option<String>,
}

/// A position, with the moves that led to it in UCI's notation.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Place {
    #[serde(flatten)]
    pub ruleset: Ruleset,
    pub fen: Option<String>,
    #[serde(default)]
    pub moves: Vec<String>,
}

#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Move {
    pub uci: String,
    pub san: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Piece {
    pub square: String,
    pub letter: char,
    pub symbol: String,
    pub color: Color,
    #[cfg_attr(test, ts(as = "Option<bool>", optional))]
    pub is_promoted: bool,
}

/// A move, which may be illegal. A drop starts on its target, and a pass on the king.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Step {
    pub uci: String,
    pub from: String,
    pub to: String,
    /// Of the piece as it arrives. A pass may have none.
    #[cfg_attr(test, ts(as = "String"))]
    pub letter: Option<char>,
    /// Whether the piece changes colour.
    pub flips: bool,
    /// The square of the rook, if it is castling.
    pub rook: Option<String>,
    pub is_drop: bool,
    pub is_pass: bool,
    /// Whether the piece arrives promoted.
    pub is_promoted: bool,
    /// The letter of what leaves the hand, by a drop or at a gate.
    pub held: Option<char>,
    /// The square on which that piece enters, if it is a gating.
    pub gate: Option<String>,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct LegalStep {
    #[serde(flatten)]
    pub step: Step,
    pub san: String,
}

/// A move that a rule forbids.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct BarredStep {
    #[serde(flatten)]
    pub step: Step,
    pub why: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct LastStep {
    #[serde(flatten)]
    pub step: Step,
    /// The squares that its explosion emptied.
    pub blast: Vec<String>,
}

/// Where a piece of the side that is not to move could go.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WaitingStep {
    pub from: String,
    pub to: String,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct HeldPieces {
    pub letter: char,
    pub count: usize,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Phase {
    /// Its place in the cycle.
    pub index: u8,
    pub rule: &'static str,
    pub words: &'static str,
    pub next: Option<&'static str>,
    pub moves_left: u16,
    pub length: u16,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Ending {
    pub winner: Option<Color>,
    pub reason: &'static str,
    /// Why it is over, and who has won.
    pub words: String,
}

/// All that the board shows of a position.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct State {
    pub fen: String,
    pub ply: u32,
    pub turn: Color,
    pub pieces: Vec<Piece>,
    pub hands: Option<BySide<Vec<HeldPieces>>>,
    /// The checks that each side must still give, where they win.
    pub checks_left: Option<BySide<u8>>,
    /// The plies until a count draws, if one is running.
    pub count_left: Option<u16>,
    /// The squares at which a piece from the hand can still enter.
    pub gates: Vec<String>,
    /// The square of a royal piece that is in check.
    pub check: Option<String>,
    pub last: Option<LastStep>,
    pub phase: Phase,
    /// Whether a capture is possible, and so forced.
    pub must_capture: bool,
    pub legal: Vec<LegalStep>,
    pub barred: Vec<BarredStep>,
    pub waiting: Vec<WaitingStep>,
    /// The result with its reason. The page reads `ending` instead.
    #[cfg_attr(test, ts(skip))]
    pub outcome: Option<String>,
    pub ending: Option<Ending>,
}
