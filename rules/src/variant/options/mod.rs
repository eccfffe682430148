//! The rules that `KEY=VALUE` can change, which are also a variant file's `[rules]`.
//!
//! This file writes them as text, through serde. `choices` has their types, and `parse` reads them.

mod choices;
mod parse;

use serde::Serialize;

pub use self::choices::{
    Counting, Facing, InsufficientMaterial, Loser, Marriage, Passing, Rebirth, SelfCheck, Sides,
    Tiebreak, Verdict,
};
use super::choice::plain_text;
use crate::ColorRule;

/// The rules of a variant apart from its board and pieces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Options {
    /// The colour-changing rules, which take turns in this order.
    pub phases: Vec<ColorRule>,
    /// The moves that each player makes in a phase that has no length of its own.
    pub phase_length: u16,
    /// By phase, its own length or 0, as `phases=andernach:6,none` gives them. Empty if none has
    /// one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub phase_lengths: Vec<u16>,
    /// Whose pieces change colour.
    pub flipping_sides: Sides,
    /// Whether a piece that captures one of its own kind changes colour as other capturers do.
    pub like_captures_flip: bool,
    /// Whether castling counts as a quiet move of the rook, which may change its colour.
    pub castling_rook_flips: bool,
    /// The result for a player who is not in check and has no move.
    pub stalemate: Verdict,
    /// The result for a player who is in check and has no move.
    pub checkmate: Verdict,
    /// For whoever brings a position about again: a draw or a win at its `repetition_count`th
    /// occurrence, or a loss at the second.
    pub repetition: Verdict,
    /// The occurrence of a position that draws or wins, or 0 for none.
    pub repetition_count: u8,
    /// Whether positions differ if the rules in force differ.
    pub repetition_includes_phase: bool,
    /// The plies without a capture or pawn move that draw, or 0 for no such draw.
    pub no_progress_plies: u32,
    /// Whether that draw comes before a repetition that the same move brings about.
    pub no_progress_first: bool,
    /// Which material draws at once.
    pub insufficient_material: InsufficientMaterial,
    /// How a record that ends in self-check is read.
    pub self_check: SelfCheck,
    /// Whether a king next to its own queen wins.
    pub marriage: Marriage,
    /// The number of checks that wins, or 0 if they are not counted.
    pub checks_to_win: u8,
    /// Whether a player who can capture must.
    pub must_capture: bool,
    /// Whether a move may give check.
    pub may_check: bool,
    /// Whether a capture blows up the capturer and the pieces around its target.
    pub explosions: bool,
    /// Whether games start from a shuffled first rank, and castle as in Chess960.
    pub shuffle: bool,
    /// Who loses by a repetition that would draw.
    pub repetition_loser: Loser,
    /// Whether a player loses who has given check with every move of a repetition.
    pub perpetual_check_loses: bool,
    /// Whether a player loses who moves one piece five times running, back and forth.
    pub shuttling_loses: bool,
    /// What it means if the kings face each other.
    pub facing_kings: Facing,
    /// Whether a king in check may move other than to take the checking piece.
    pub king_may_flee: bool,
    /// When a player may pass.
    pub passing: Passing,
    /// Who wins a game that would be drawn.
    pub tiebreak: Tiebreak,
    /// The lead in points with which White wins such a game.
    pub tiebreak_lead: u16,
    /// Whose rules limit the moves in which an endgame must be won.
    pub counting: Counting,
    /// Whether castling ends the opponent's right to castle on the same side.
    pub opposite_castling: bool,
    /// The rights, of `KQkq`, by which a side wins if it castles, and loses if it has none left.
    pub castling_wins: String,
    /// Which piece goes back to its home square after a capture.
    pub rebirth: Rebirth,
    /// Whether a piece that an enemy of its own kind attacks can neither move nor give check.
    pub paralysis: bool,
}

/// Those of chess.
impl Default for Options {
    fn default() -> Options {
        Options {
            phases: vec![ColorRule::None],
            phase_length: 8,
            castling_rook_flips: true,
            stalemate: Verdict::Draw,
            repetition: Verdict::Draw,
            repetition_includes_phase: false,
            no_progress_plies: 100,
            no_progress_first: false,
            insufficient_material: InsufficientMaterial::Chess,
            self_check: SelfCheck::Illegal,
            marriage: Marriage::None,
            phase_lengths: Vec::new(),
            flipping_sides: Sides::Both,
            like_captures_flip: true,
            checkmate: Verdict::Loss,
            repetition_count: 3,
            checks_to_win: 0,
            must_capture: false,
            may_check: true,
            explosions: false,
            shuffle: false,
            repetition_loser: Loser::Nobody,
            perpetual_check_loses: false,
            shuttling_loses: false,
            facing_kings: Facing::Allowed,
            king_may_flee: true,
            passing: Passing::Never,
            tiebreak: Tiebreak::None,
            tiebreak_lead: 1,
            counting: Counting::None,
            opposite_castling: false,
            castling_wins: String::new(),
            rebirth: Rebirth::None,
            paralysis: false,
        }
    }
}

impl Options {
    /// The moves that each player makes in the phase of this index.
    #[inline]
    pub fn moves_in_phase(&self, index: usize) -> u16 {
        let own = self.phase_lengths.get(index).copied();
        own.filter(|&moves| moves != 0).unwrap_or(self.phase_length)
    }

    /// The plies after which the phases begin again.
    pub fn cycle_plies(&self) -> u32 {
        (0..self.phases.len()).map(|index| 2 * u32::from(self.moves_in_phase(index))).sum()
    }

    /// Every option's key and value, as [`Variant::with_rule`](crate::Variant::with_rule) reads
    /// them.
    pub fn entries(&self) -> Vec<(String, String)> {
        let mut table = toml::Table::try_from(self).expect("options are plain values");
        if table.remove("phase_lengths").is_some() {
            let phase = |(rule, &moves): (&ColorRule, &u16)| match moves {
                0 => rule.to_string(),
                _ => format!("{rule}:{moves}"),
            };
            let phases: Vec<String> =
                self.phases.iter().zip(&self.phase_lengths).map(phase).collect();
            table.insert("phases".into(), phases.into());
        }
        table.iter().map(|(key, value)| (key.clone(), plain_text(value))).collect()
    }

    /// The options in which these differ from `base`, each as `KEY=VALUE`.
    pub fn changes_from(&self, base: &Options) -> Vec<String> {
        let pairs = self.entries().into_iter().zip(base.entries());
        pairs.filter(|(a, b)| a != b).map(|((key, value), _)| format!("{key}={value}")).collect()
    }
}
