//! The rules that `KEY=VALUE` can change.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::fold_name;
use crate::ColorRule;
use crate::suggest::{quoted, unknown};

const MOST_PHASES: usize = 64;
const PHASE_LENGTHS: RangeInclusive<u32> = 1..=1000;
const NO_PROGRESS_PLIES: RangeInclusive<u32> = 0..=10_000;

/// What an ending means for the player whom it befalls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The game is drawn.
    Draw,
    /// The player loses.
    Loss,
}

/// Which material draws at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum InsufficientMaterial {
    /// None does.
    Never,
    /// The two kings alone.
    BareKings,
    /// Also a lone knight, or only bishops, all on one colour.
    Chess,
}

/// How a record that ends in self-check is read. No such move is ever generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SelfCheck {
    /// As an error.
    Illegal,
    /// As a loss for the mover.
    Loss,
}

/// Whether a king next to its own queen wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Marriage {
    /// It does not.
    None,
    /// At once.
    Immediate,
    /// Unless the opponent answers with a capture that leaves no such queen.
    MustSurvive,
}

/// The rules of a variant apart from its board and pieces.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Options {
    /// The colour-changing rules, which take turns in this order.
    pub phases: Vec<ColorRule>,
    /// The moves that each player makes in a phase.
    pub phase_length: u16,
    /// Whether castling counts as a quiet move of the rook, which may change its colour.
    pub castling_rook_flips: bool,
    /// The result for a player who is not in check and has no move.
    pub stalemate: Verdict,
    /// A draw at the third occurrence of a position, or a loss for whoever brings the second about.
    pub repetition: Verdict,
    /// Whether positions differ if the rules in force differ.
    pub repetition_includes_phase: bool,
    /// The plies without a capture or pawn move that draw, or 0 for no such draw.
    pub no_progress_plies: u32,
    /// Which material draws at once.
    pub insufficient_material: InsufficientMaterial,
    /// How a record that ends in self-check is read.
    pub self_check: SelfCheck,
    /// Whether a king next to its own queen wins.
    pub marriage: Marriage,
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
            insufficient_material: InsufficientMaterial::Chess,
            self_check: SelfCheck::Illegal,
            marriage: Marriage::None,
        }
    }
}

fn choice<T: Copy>(key: &str, value: &str, choices: &[(&str, T)]) -> Result<T, String> {
    let found = choices.iter().find(|(name, _)| fold_name(name) == fold_name(value));
    found.map(|&(_, chosen)| chosen).ok_or_else(|| {
        let names: Vec<&str> = choices.iter().map(|&(name, _)| name).collect();
        unknown(&format!("value of {key}"), value, &names)
    })
}

fn number(key: &str, value: &str, range: RangeInclusive<u32>) -> Result<u32, String> {
    value.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let (low, high) = range.into_inner();
        format!("{key} is {}; write a whole number from {low} to {high}", quoted(value))
    })
}

fn phases(value: &str) -> Result<Vec<ColorRule>, String> {
    let choices = ColorRule::ALL.map(|rule| (rule.name(), rule));
    let names = value.trim_matches(['[', ']']).split(',').map(unquote);
    let names: Vec<&str> = names.filter(|name| !name.is_empty()).collect();
    if !(1..=MOST_PHASES).contains(&names.len()) {
        return Err(format!("phases lists {} rules; list from 1 to {MOST_PHASES}", names.len()));
    }
    let rule = |name| match fold_name(name).as_str() {
        "chess" => Ok(ColorRule::None),
        _ => choice("phases", name, &choices),
    };
    names.into_iter().map(rule).collect()
}

fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

pub(super) fn text(value: &toml::Value) -> String {
    match value {
        toml::Value::String(name) => name.clone(),
        toml::Value::Array(items) => items.iter().map(text).collect::<Vec<_>>().join(","),
        other => other.to_string(),
    }
}

impl Options {
    /// Every option's key and value, as [`Variant::with_rule`](crate::Variant::with_rule) reads them.
    pub fn entries(&self) -> Vec<(String, String)> {
        let table = toml::Table::try_from(self).expect("options are plain values");
        table.iter().map(|(key, value)| (key.clone(), text(value))).collect()
    }

    /// The options in which these differ from `base`, each as `KEY=VALUE`.
    pub fn changes_from(&self, base: &Options) -> Vec<String> {
        let pairs = self.entries().into_iter().zip(base.entries());
        pairs.filter(|(a, b)| a != b).map(|((key, value), _)| format!("{key}={value}")).collect()
    }

    pub(super) fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let (key, value) = (&*key.trim().to_lowercase().replace('-', "_"), unquote(value));
        let flag = || choice(key, value, &[("true", true), ("false", false)]);
        let verdict = || choice(key, value, &[("draw", Verdict::Draw), ("loss", Verdict::Loss)]);
        match key {
            "phases" => self.phases = phases(value)?,
            "phase_length" => self.phase_length = number(key, value, PHASE_LENGTHS)? as u16,
            "castling_rook_flips" => self.castling_rook_flips = flag()?,
            "stalemate" => self.stalemate = verdict()?,
            "repetition" => self.repetition = verdict()?,
            "repetition_includes_phase" => self.repetition_includes_phase = flag()?,
            "no_progress_plies" => self.no_progress_plies = number(key, value, NO_PROGRESS_PLIES)?,
            "insufficient_material" => {
                use InsufficientMaterial::{BareKings, Chess, Never};
                let choices = [("never", Never), ("bare-kings", BareKings), ("chess", Chess)];
                self.insufficient_material = choice(key, value, &choices)?;
            }
            "self_check" => {
                let choices = [("illegal", SelfCheck::Illegal), ("loss", SelfCheck::Loss)];
                self.self_check = choice(key, value, &choices)?;
            }
            "marriage" => {
                use Marriage::{Immediate, MustSurvive};
                let choices = [
                    ("none", Marriage::None),
                    ("immediate", Immediate),
                    ("must-survive", MustSurvive),
                ];
                self.marriage = choice(key, value, &choices)?;
            }
            _ => {
                let keys: Vec<String> = self.entries().into_iter().map(|(key, _)| key).collect();
                return Err(unknown("rule", key, &keys));
            }
        }
        Ok(())
    }
}
