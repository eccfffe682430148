//! What searches find, and what a review makes of it.

use serde::{Deserialize, Serialize};

use crate::{Color, Move};

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Line {
    pub white_score: f32,
    /// The moves to White's win, or negative to Black's.
    pub mate: Option<i32>,
    pub visits: u64,
    pub uci: String,
    pub san: Vec<String>,
}

/// The chances that White wins, that neither does, and that Black does.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Chances(pub f32, pub f32, pub f32);

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Analysis {
    pub nodes: u64,
    pub lines: Vec<Line>,
    /// Only from a net that tells draws apart.
    #[cfg_attr(test, ts(optional = nullable))]
    pub chances: Option<Chances>,
}

/// One position of a graph or a review.
#[derive(Clone, Debug, Deserialize, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Judgement {
    pub white_score: f32,
    pub best: Option<Move>,
}

/// A move that a review asks about, with the judgements of the positions before and after it.
#[derive(Clone, Debug, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct ReviewedMove {
    pub mover: Color,
    pub uci: String,
    /// Those that it has already.
    pub glyphs: Vec<u8>,
    pub before: Judgement,
    pub after: Judgement,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Grade {
    /// That of the mark which the move deserves, unless it is marked as at least that bad already.
    pub glyph: Option<u8>,
}
