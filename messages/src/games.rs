//! Whole games, and the moves that a source of games has in a position.

use serde::{Deserialize, Serialize};

use crate::Ruleset;

/// A tag of PGN, as its name and its value.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Tag(pub String, pub String);

/// A move in a flat tree. The first node is the start, and each other follows its parent.
#[derive(Clone, Debug, Default, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
#[serde(default)]
pub struct FlatNode {
    /// Its place in the list.
    pub parent: usize,
    pub uci: String,
    pub san: String,
    /// The comment before the move, which only the first of a variation has.
    #[serde(skip_serializing_if = "String::is_empty")]
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub preface: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    #[cfg_attr(test, ts(as = "Option<String>", optional))]
    pub comment: String,
    /// PGN's numeric annotation glyphs.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    #[cfg_attr(test, ts(as = "Option<Vec<u8>>", optional))]
    pub glyphs: Vec<u8>,
}

#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct MainLineMove {
    pub uci: String,
    pub san: String,
    pub comment: String,
}

/// A game for simpler clients than the page: its variant by its place in the library, and no tree.
#[derive(Clone, Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct PlainGame {
    pub variant: Option<usize>,
    pub rules: Option<Vec<String>>,
    pub moves: Vec<MainLineMove>,
}

/// A whole game.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Loaded {
    pub ruleset: Ruleset,
    pub fen: String,
    /// The plies before its first position.
    pub ply: u32,
    pub nodes: Vec<FlatNode>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub tags: Option<Vec<Tag>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub result: Option<&'static str>,
    /// What the user should know about how it was read.
    #[serde(skip_serializing_if = "Option::is_none")]
    #[cfg_attr(test, ts(optional))]
    pub notes: Option<Vec<String>>,
    #[serde(flatten)]
    #[cfg_attr(test, ts(skip))]
    pub plain: PlainGame,
}

/// Its keys are those of `openings --json`.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PlayedMove {
    pub uci: String,
    pub san: String,
    pub games: u64,
    /// In so many of its games it was forced.
    pub forced: u64,
    /// Of the games that chose a move in its position, or of all if none did.
    pub share: f64,
    pub white_wins: u32,
    pub draws: u32,
    pub black_wins: u32,
    pub unfinished: u32,
    pub white_score: Option<f64>,
    pub interval: Option<[f64; 2]>,
}

/// A position in which games start.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Start {
    pub fen: String,
    pub games: u64,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Explored {
    /// The best for the mover first.
    pub moves: Vec<PlayedMove>,
    /// The plies of each game that were counted.
    pub depth: usize,
    /// In this position.
    pub games: u64,
    /// In the whole source.
    pub total: u64,
    /// The commonest first.
    pub starts: Vec<Start>,
    /// Of the count. Games that cannot change have none.
    pub age_seconds: Option<u64>,
    pub is_current: bool,
    pub warnings: Vec<String>,
}
