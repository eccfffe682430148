//! Reads one option from text.
//!
//! A value may come from a command line, a PGN tag or a file, so all are read as text, in which `6`
//! and `"6"` are the same. That is why [`Options`] is not simply deserialised: serde would refuse
//! such values, and could not suggest the word that was meant.

use std::ops::RangeInclusive;

use serde::Serialize;

use super::{
    Counting, Facing, InsufficientMaterial, Loser, Marriage, Options, Passing, Rebirth, SelfCheck,
    Sides, Tiebreak, Verdict,
};
use crate::ColorRule;
use crate::suggest::{quoted, unknown};
use crate::variant::fields::{Fault, Field};
use crate::variant::{choice, fold_name};

const MAX_PHASES: usize = 64;
const PHASE_LENGTHS: RangeInclusive<u32> = 1..=1000;
const NO_PROGRESS_PLIES: RangeInclusive<u32> = 0..=10_000;
const LEADS: RangeInclusive<u32> = 0..=10_000;
/// For the counts of repetitions and of checks.
const SMALL_COUNTS: RangeInclusive<u32> = 0..=99;

fn one_of<T: Copy + Serialize>(key: &str, value: &str, choices: &[T]) -> Result<T, String> {
    choice::find(value, choices)
        .ok_or_else(|| unknown(&format!("value of {key}"), value, &choice::names(choices)))
}

fn number(key: &str, value: &str, range: RangeInclusive<u32>) -> Result<u32, String> {
    value.parse().ok().filter(|number| range.contains(number)).ok_or_else(|| {
        let (low, high) = range.into_inner();
        format!("{key} is {}; write a whole number from {low} to {high}", quoted(value))
    })
}

fn color_rule(name: &str) -> Result<ColorRule, String> {
    match fold_name(name).as_str() {
        "chess" => Ok(ColorRule::None),
        _ => one_of("phases", name, &ColorRule::ALL),
    }
}

/// Some of `KQkq`, in that order. A dash is none.
fn castling_rights(value: &str) -> Result<String, String> {
    const RIGHTS: &str = "KQkq";
    if value.contains(|letter| !RIGHTS.contains(letter) && letter != '-') {
        return Err(format!("castling_wins is {}; write some of {RIGHTS}, or -", quoted(value)));
    }
    Ok(RIGHTS.matches(|letter| value.contains(letter)).collect())
}

fn unquote(text: &str) -> &str {
    text.trim().trim_matches(['"', '\''])
}

impl Options {
    /// Reads a definition's `[rules]`, over the rules of chess.
    pub(in crate::variant) fn read(rules: &Field) -> Result<Options, Fault> {
        let mut options = Options::default();
        for (key, field) in rules.entries()? {
            let value = field.value.map(choice::plain_text).unwrap_or_default();
            options.set(key, &value).map_err(|fault| field.fault(fault))?;
        }
        Ok(options)
    }

    /// Reads a list such as `andernach:6,none`, in which a phase may have a length of its own.
    fn set_phases(&mut self, value: &str) -> Result<(), String> {
        let items = value.trim_matches(['[', ']']).split(',').map(unquote);
        let items: Vec<&str> = items.filter(|item| !item.is_empty()).collect();
        if !(1..=MAX_PHASES).contains(&items.len()) {
            return Err(format!("phases lists {} rules; list from 1 to {MAX_PHASES}", items.len()));
        }
        let mut rules = Vec::new();
        let mut lengths = Vec::new();
        for item in items {
            if let Some((name, moves)) = item.split_once(':') {
                rules.push(color_rule(name)?);
                lengths.push(number("a phase's length", moves.trim(), PHASE_LENGTHS)? as u16);
            } else {
                rules.push(color_rule(item)?);
                lengths.push(0);
            }
        }
        if lengths.iter().all(|&moves| moves == 0) {
            lengths.clear();
        }
        self.phases = rules;
        self.phase_lengths = lengths;
        Ok(())
    }

    /// Sets one option. Its key may be in any case, and have hyphens for underscores.
    pub(in crate::variant) fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let key = &*key.trim().to_lowercase().replace('-', "_");
        let value = unquote(value);
        let flag = || one_of(key, value, &[true, false]);
        let verdict = || one_of(key, value, &[Verdict::Draw, Verdict::Loss, Verdict::Win]);
        match key {
            "phases" => self.set_phases(value)?,
            "phase_length" => self.phase_length = number(key, value, PHASE_LENGTHS)? as u16,
            "flipping_sides" => {
                self.flipping_sides =
                    one_of(key, value, &[Sides::Both, Sides::White, Sides::Black])?;
            }
            "like_captures_flip" => self.like_captures_flip = flag()?,
            "castling_rook_flips" => self.castling_rook_flips = flag()?,
            "stalemate" => {
                use Verdict::{Draw, FewerPieces, Loss, Win};
                self.stalemate = one_of(key, value, &[Draw, Loss, Win, FewerPieces])?;
            }
            "checkmate" => self.checkmate = verdict()?,
            "repetition" => self.repetition = verdict()?,
            "repetition_count" => match number(key, value, SMALL_COUNTS)? {
                1 => return Err("repetition_count is 1; write 2 or more, or 0 for never".into()),
                count => self.repetition_count = count as u8,
            },
            "repetition_includes_phase" => self.repetition_includes_phase = flag()?,
            "no_progress_plies" => self.no_progress_plies = number(key, value, NO_PROGRESS_PLIES)?,
            "no_progress_first" => self.no_progress_first = flag()?,
            "insufficient_material" => {
                use InsufficientMaterial::{BareKings, Chess, Never};
                self.insufficient_material = one_of(key, value, &[Never, BareKings, Chess])?;
            }
            "self_check" => {
                self.self_check = one_of(key, value, &[SelfCheck::Illegal, SelfCheck::Loss])?;
            }
            "marriage" => {
                let choices = [Marriage::None, Marriage::Immediate, Marriage::MustSurvive];
                self.marriage = one_of(key, value, &choices)?;
            }
            "checks_to_win" => self.checks_to_win = number(key, value, SMALL_COUNTS)? as u8,
            "must_capture" => self.must_capture = flag()?,
            "may_check" => self.may_check = flag()?,
            "explosions" => self.explosions = flag()?,
            "shuffle" => self.shuffle = flag()?,
            "perpetual_check_loses" => self.perpetual_check_loses = flag()?,
            "shuttling_loses" => self.shuttling_loses = flag()?,
            "king_may_flee" => self.king_may_flee = flag()?,
            "opposite_castling" => self.opposite_castling = flag()?,
            "paralysis" => self.paralysis = flag()?,
            "castling_wins" => self.castling_wins = castling_rights(value)?,
            "tiebreak_lead" => self.tiebreak_lead = number(key, value, LEADS)? as u16,
            "repetition_loser" => {
                let choices = [Loser::Nobody, Loser::Mover, Loser::White, Loser::Black];
                self.repetition_loser = one_of(key, value, &choices)?;
            }
            "facing_kings" => {
                let choices = [Facing::Allowed, Facing::Illegal, Facing::Bikjang];
                self.facing_kings = one_of(key, value, &choices)?;
            }
            "passing" => {
                let choices = [Passing::Never, Passing::Always, Passing::WhenStuck];
                self.passing = one_of(key, value, &choices)?;
            }
            "tiebreak" => {
                let choices = [
                    Tiebreak::None,
                    Tiebreak::White,
                    Tiebreak::Black,
                    Tiebreak::Pieces,
                    Tiebreak::Points,
                ];
                self.tiebreak = one_of(key, value, &choices)?;
            }
            "counting" => {
                let choices =
                    [Counting::None, Counting::Makruk, Counting::Cambodian, Counting::Asean];
                self.counting = one_of(key, value, &choices)?;
            }
            "rebirth" => {
                let choices =
                    [Rebirth::None, Rebirth::Circe, Rebirth::AntiCirce, Rebirth::AntiCirceCheylan];
                self.rebirth = one_of(key, value, &choices)?;
            }
            _ => {
                let keys: Vec<String> = self.entries().into_iter().map(|(key, _)| key).collect();
                return Err(unknown("rule", key, &keys));
            }
        }
        Ok(())
    }
}
