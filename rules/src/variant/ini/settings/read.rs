//! Applies a section to the settings that it inherits.
//!
//! Options are read in a fixed order, whatever their order in the file, and the pieces come first,
//! since other options name them by letter. Any entry that has not been asked for by the end is
//! either a rule that we lack or a mistake.

use std::collections::BTreeMap;

use super::names::{self, ALIASES, CUSTOM_PIECES, DISPLAY, Form, LACKING, TYPES};
use super::{Piece, Settings};
use crate::suggest::{quoted, unknown};
use crate::variant::ini::sections::{Entry, Refusal, Section};
use crate::variant::region;
use crate::{ByColor, Color, Grid, SquareSet};

/// A section, which notes the options that it has been asked for.
struct SectionReader<'a> {
    /// By key in lower case, the last entry.
    entries: BTreeMap<String, &'a Entry>,
    asked: Vec<String>,
}

impl<'a> SectionReader<'a> {
    /// An option with no value counts as not given.
    fn get(&mut self, key: &str) -> Option<&'a Entry> {
        self.asked.push(key.into());
        self.entries.get(&key.to_lowercase()).copied().filter(|entry| !entry.value.is_empty())
    }

    /// The entry that sets this option for this side, by any of its names.
    fn for_side(&mut self, key: &str, color: Color) -> Option<&'a Entry> {
        let sided = format!("{key}{color}");
        let aliases = ALIASES.iter().filter(|(_, meant)| [key, &sided].contains(meant));
        let names = aliases.map(|&(alias, _)| alias).chain([key, &sided]);
        // Every name is asked for, and the last that is given wins.
        let mut found = None;
        for name in names {
            found = self.get(name).or(found);
        }
        found
    }
}

fn expected(entry: &Entry, wanted: &str) -> Refusal {
    Refusal::new(entry.line, format!("{} is {}; write {wanted}", entry.key, quoted(&entry.value)))
}

fn number(entry: &Entry) -> Result<usize, Refusal> {
    let number = entry.value.parse::<u16>().map(usize::from);
    number.map_err(|_| expected(entry, "a whole number"))
}

/// A region's text, if it is well formed. Its squares are found later, once the board is known.
fn checked_region(entry: &Entry) -> Result<String, Refusal> {
    let any_board = Grid::new(1, 1, SquareSet::EMPTY);
    let mut words = entry.value.split_whitespace();
    if words.all(|word| word == "-" || region::named(&any_board, word).is_some()) {
        Ok(entry.value.clone())
    } else {
        Err(expected(entry, "squares such as d4 e4, with *8 for a rank, or - for none"))
    }
}

impl Settings {
    /// The type that has this letter.
    fn type_of(&self, letter: char, entry: &Entry) -> Result<String, Refusal> {
        let found =
            self.pieces.iter().find(|(_, piece)| piece.letter.eq_ignore_ascii_case(&letter));
        found.map(|(name, _)| name.clone()).ok_or_else(|| {
            let fault =
                format!("{} has {letter:?}, which is no piece's letter; define it", entry.key);
            Refusal::new(entry.line, fault)
        })
    }

    fn remove_piece(&mut self, name: &str) {
        self.pieces.remove(name);
        let choices = self.types.entry("promotionPieceTypes").or_default();
        for color in Color::ALL {
            choices[color].remove(name);
        }
    }

    /// Gives a type its letter. `usual` is its moves, unless it is a custom piece.
    ///
    /// The type that had the letter is removed, and a pawn can then no longer promote to it. As in
    /// Fairy-Stockfish, that holds even if it is the same type.
    fn set_piece(&mut self, name: &str, usual: Option<&str>, entry: &Entry) -> Result<(), Refusal> {
        if entry.value == "-" {
            self.remove_piece(name);
            return Ok(());
        }
        let (letter, moves) = match entry.value.split_once(':') {
            Some((letter, moves)) if usual.is_none() || name == "king" => (letter, Some(moves)),
            _ => (&*entry.value, usual),
        };
        let letter = letter.trim().parse().ok().filter(char::is_ascii_alphabetic);
        let (Some(letter), Some(moves)) = (letter, moves) else {
            let wanted =
                if usual.is_some() { "a letter, or -" } else { "a letter and moves, as in a:BN" };
            return Err(expected(entry, wanted));
        };
        if let Ok(holder) = self.type_of(letter, entry) {
            self.remove_piece(&holder);
        }
        if usual.is_none() && moves.contains('e') {
            let en_passant_roles = self.types.entry("enPassantTypes").or_default();
            for color in Color::ALL {
                en_passant_roles[color].insert(name.into());
            }
        }
        let piece = Piece { letter: letter.to_ascii_uppercase(), moves: moves.trim().into() };
        self.pieces.insert(name.into(), piece);
        Ok(())
    }

    fn read_pieces(&mut self, section: &mut SectionReader) -> Result<(), Refusal> {
        let named = TYPES.iter().map(|&(name, moves)| (name.to_owned(), Some(moves)));
        let custom = (1..=CUSTOM_PIECES).map(|number| (format!("customPiece{number}"), None));
        for (name, moves) in named.chain(custom).chain([("king".into(), Some("K"))]) {
            if let Some(entry) = section.get(&name) {
                self.set_piece(&name, moves, entry)?;
            }
            for color in Color::ALL {
                let key =
                    format!("mobilityRegion{color}{}{}", name[..1].to_uppercase(), &name[1..]);
                if let Some(entry) = section.get(&key) {
                    self.regions.entry(name.clone()).or_default()[color] = checked_region(entry)?;
                }
            }
        }
        Ok(())
    }

    fn read_scalar(&mut self, form: Form, key: &'static str, entry: &Entry) -> Result<(), Refusal> {
        let word = entry.value.to_lowercase();
        match (form, word.as_bytes()) {
            (Form::Text, _) => {
                self.texts.insert(key, entry.value.clone());
            }
            (Form::Result, b"win" | b"loss" | b"draw" | b"none") => {
                self.texts.insert(key, word);
            }
            (Form::Result, _) => return Err(expected(entry, "win, loss, draw or none")),
            (Form::Flag, b"true" | b"false") => {
                self.numbers.insert(key, (word == "true").into());
            }
            (Form::Flag, _) => return Err(expected(entry, "true or false")),
            (Form::File, &[letter @ b'a'..=b'z']) => {
                self.numbers.insert(key, usize::from(letter - b'a') + 1);
            }
            _ => {
                self.numbers.insert(key, number(entry)?);
            }
        }
        Ok(())
    }

    fn read_sided(
        &mut self,
        form: Form,
        key: &'static str,
        section: &mut SectionReader,
    ) -> Result<(), Refusal> {
        for color in Color::ALL {
            let Some(entry) = section.for_side(key, color) else { continue };
            if form == Form::Region {
                self.regions.entry(key.into()).or_default()[color] = checked_region(entry)?;
                continue;
            }
            let letters = entry.value.chars().filter(|&c| c != '-' && !c.is_whitespace());
            let types =
                letters.map(|c| if c == '*' { Ok("*".into()) } else { self.type_of(c, entry) });
            let types = types.collect::<Result<_, _>>()?;
            self.types.entry(key).or_default()[color] = types;
        }
        Ok(())
    }

    /// Reads the older options that give a region by a rank.
    fn read_ranks(&mut self, section: &mut SectionReader) -> Result<(), Refusal> {
        let last = self.number("maxRank").min(Grid::MOST_RANKS);
        let mut rank = |key: &str| section.get(key).map(number).transpose();
        let promotion = rank("promotionRank")?.map(|low| low..=last);
        let low = rank("doubleStepRankMin")?;
        let high = rank("doubleStepRank")?;
        let double_step = low.or(high).map(|_| low.unwrap_or(2)..=high.unwrap_or(2).min(last));
        for (key, ranks) in [("promotionRegion", promotion), ("doubleStepRegion", double_step)] {
            let Some(ranks) = ranks else { continue };
            let words = |color: Color| {
                let word = |rank: usize| format!("*{} ", color.pick(rank, last + 1 - rank));
                ranks.clone().map(word).collect()
            };
            self.regions.insert(key.into(), ByColor::from_fn(words));
        }
        Ok(())
    }

    /// Reads pairs such as `b:a n:c`, which are added to those of the parent.
    fn read_table(&mut self, key: &'static str, entry: &Entry) -> Result<(), Refusal> {
        let wanted = || expected(entry, "pairs of a letter and its value, such as q:1 r:2");
        for pair in entry.value.split_whitespace() {
            let (letter, value) = pair.split_once(':').ok_or_else(wanted)?;
            let name = self.type_of(letter.parse().map_err(|_| wanted())?, entry)?;
            let value = match key {
                "promotedPieceType" if value == "-" => String::new(),
                "promotedPieceType" => self.type_of(value.parse().map_err(|_| wanted())?, entry)?,
                _ => value.parse::<u16>().map_err(|_| wanted())?.to_string(),
            };
            self.tables.entry(key).or_default().insert(name, value);
        }
        Ok(())
    }

    /// Notes the options that we lack, and refuses those that the format lacks too.
    fn read_rest(&mut self, section: SectionReader) -> Result<(), Refusal> {
        let mut known: Vec<&str> =
            section.asked.iter().map(String::as_str).chain(DISPLAY).collect();
        for (key, entry) in &section.entries {
            if known.iter().any(|name| name.eq_ignore_ascii_case(key)) {
                continue;
            }
            let unsided = key.trim_end_matches("white").trim_end_matches("black");
            if !LACKING.split_whitespace().any(|name| name.eq_ignore_ascii_case(unsided)) {
                known.extend(LACKING.split_whitespace());
                return Err(Refusal::new(entry.line, unknown_option(&entry.key, &known)));
            }
            match &*entry.value.to_lowercase() {
                "" => {}
                "false" | "none" | "0" | "-" => {
                    self.lacking.retain(|name, _| !name.eq_ignore_ascii_case(key));
                }
                _ => {
                    self.lacking.insert(entry.key.clone(), entry.line);
                }
            }
        }
        Ok(())
    }

    /// Changes these settings as the section says.
    pub fn apply(&mut self, section: &Section) -> Result<(), Refusal> {
        if let Some(fault) = &section.fault {
            return Err(fault.clone());
        }
        let entries = section.entries.iter().map(|entry| (entry.key.to_lowercase(), entry));
        let mut section = SectionReader { entries: entries.collect(), asked: Vec::new() };
        self.read_pieces(&mut section)?;
        for (form, key) in names::options().filter(|(form, _)| !form.is_sided()) {
            if let Some(entry) = section.get(key) {
                self.read_scalar(form, key, entry)?;
            }
        }
        self.read_ranks(&mut section)?;
        for (form, key) in names::options().filter(|(form, _)| form.is_sided()) {
            self.read_sided(form, key, &mut section)?;
        }
        for key in ["promotionLimit", "promotedPieceType", "pieceValueMg", "pieceValueEg"] {
            if let Some(entry) = section.get(key) {
                self.read_table(key, entry)?;
            }
        }
        self.read_rest(section)
    }
}

/// The error for an unknown option. It may guess what was meant, but never lists all the hundreds.
fn unknown_option(key: &str, known: &[&str]) -> String {
    let message = unknown("option", key, known);
    match message.split_once("; use one of") {
        Some((fault, _)) => format!("{fault}; remove it"),
        None => message,
    }
}
