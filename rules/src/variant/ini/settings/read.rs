//! Applies a section to the settings that it inherits.
//!
//! Options are read in a fixed order, whatever their order in the file, and lists and regions come
//! last, since they name pieces and squares. Any entry that has not been asked for by the end is
//! either a rule that we lack or a mistake.

use super::names::{self, CUSTOM_PIECES, Form, SIDED_FLAGS, TYPES};
use super::reader::SectionReader;
use super::values::{self, BoardSize, expected};
use super::{Piece, Settings};
use crate::variant::ini::sections::{OptionLine, Refusal, Section};
use crate::{ByColor, Color, Grid};

/// The rank from which pawns double-step, unless `doubleStepRankMin` or `doubleStepRank` is given.
const PAWN_RANK: usize = 2;

impl Settings {
    /// The type that has this letter.
    fn type_of(&self, letter: char, entry: &OptionLine) -> Result<String, Refusal> {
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
    fn set_piece(
        &mut self,
        name: &str,
        usual: Option<&str>,
        entry: &OptionLine,
    ) -> Result<(), Refusal> {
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
        // What follows the letter of a king or a custom piece is read as its moves.
        if name == "king" && !entry.value.contains(':')
            || (name == "king" || usual.is_none()) && entry.has_comment()
        {
            values::check_ends_line(entry)?;
        }
        if let Ok(holder) = self.type_of(letter, entry) {
            self.remove_piece(&holder);
        }
        if usual.is_none() && moves.contains('e') {
            let en_passant_roles = self.types.entry("enPassantTypes").or_default();
            for color in Color::ALL {
                en_passant_roles[color].insert(name.into());
            }
        }
        let piece = Piece {
            letter: letter.to_ascii_uppercase(),
            moves: moves.trim().into(),
            synonym: None,
        };
        if name == "king" {
            self.numbers.remove("wazirKing");
        }
        self.pieces.insert(name.into(), piece);
        Ok(())
    }

    fn read_pieces(&mut self, section: &mut SectionReader, size: BoardSize) -> Result<(), Refusal> {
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
                    let region = values::region(entry, size)?;
                    self.regions.entry(name.clone()).or_default()[color] = region;
                }
            }
        }
        Ok(())
    }

    fn read_scalar(
        &mut self,
        form: Form,
        key: &'static str,
        entry: &OptionLine,
    ) -> Result<(), Refusal> {
        match form {
            Form::Text => {
                self.texts.insert(key, entry.value.clone());
            }
            Form::Result => {
                self.texts.insert(key, values::result(entry)?);
            }
            Form::Word => {
                self.texts.insert(key, values::word(key, entry)?);
            }
            _ => {
                let number = match form {
                    Form::Flag => values::flag(entry)?.into(),
                    Form::File => values::file(entry)?,
                    _ => values::number(entry)?,
                };
                self.numbers.insert(key, number);
            }
        }
        Ok(())
    }

    fn read_sided(
        &mut self,
        form: Form,
        key: &'static str,
        section: &mut SectionReader,
        size: BoardSize,
    ) -> Result<(), Refusal> {
        for color in Color::ALL {
            let Some(entry) = section.for_side(key, color) else { continue };
            if form == Form::Region {
                self.regions.entry(key.into()).or_default()[color] = values::region(entry, size)?;
                continue;
            }
            let letters = values::letters(key, entry)?.into_iter();
            let types =
                letters.map(|c| if c == '*' { Ok("*".into()) } else { self.type_of(c, entry) });
            let types = types.collect::<Result<_, _>>()?;
            self.types.entry(key).or_default()[color] = types;
        }
        Ok(())
    }

    /// Reads the older options that give a region by a rank.
    fn read_ranks(&mut self, section: &mut SectionReader, size: BoardSize) -> Result<(), Refusal> {
        let last = size.ranks.min(Grid::MAX_RANKS);
        let entries =
            ["promotionRank", "doubleStepRankMin", "doubleStepRank"].map(|key| section.get(key));
        let [promotion, low, high] =
            entries.map(|entry| entry.map(|entry| values::rank(entry, size)).transpose());
        let promotion = promotion?.map(|low| low..=last);
        let double_step = match (low?, high?) {
            (None, None) => None,
            (Some(low), None) => Some(low..=PAWN_RANK.min(last)),
            (None | Some(PAWN_RANK), Some(high)) => Some(PAWN_RANK..=high.min(last)),
            (Some(_), Some(_)) => {
                let fault = "Fairy-Stockfish passes over doubleStepRankMin beside doubleStepRank; \
                             write doubleStepRegionWhite and doubleStepRegionBlack instead";
                return Err(Refusal::new(entries[1].map_or(0, |entry| entry.line), fault));
            }
        };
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
    fn read_table(&mut self, key: &'static str, entry: &OptionLine) -> Result<(), Refusal> {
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

    fn read_sided_flags(&mut self, section: &mut SectionReader) -> Result<(), Refusal> {
        for (shared, keys) in SIDED_FLAGS {
            let for_both = section.get(shared);
            for key in keys {
                if let Some(entry) = section.get(key).or(for_both) {
                    self.read_scalar(Form::Flag, key, entry)?;
                }
            }
        }
        Ok(())
    }

    /// Reads what Fairy-Stockfish's built-in games have, and no option can say: that the king is a
    /// `wazir`, and pairs such as `n:h` of a piece's letter and the one that it has in SAN.
    fn read_builtin_only(&mut self, section: &mut SectionReader) -> Result<(), Refusal> {
        if let Some(entry) = section.get("wazirKing") {
            self.read_scalar(Form::Flag, "wazirKing", entry)?;
        }
        let synonyms = section.get("synonyms").map_or(String::new(), |it| it.value.to_uppercase());
        for piece in self.pieces.values_mut() {
            let mut pairs = synonyms.split_whitespace();
            let pair = pairs.find(|pair| pair.starts_with(piece.letter));
            piece.synonym = pair.and_then(|pair| pair.chars().last()).or(piece.synonym);
        }
        Ok(())
    }

    /// Notes whether an entry for a rule that we lack turns it on or off.
    fn read_lacking(&mut self, entry: &OptionLine) {
        if ["false", "none", "0", "-"].contains(&&*entry.value.to_lowercase()) {
            self.lacking.remove(&entry.key);
        } else {
            self.lacking.insert(entry.key.clone(), entry.line);
        }
    }

    /// Fairy-Stockfish turns `doubleStep` and its regions off together, so an heir that wants double
    /// steps back must set both.
    fn settle_double_step(&mut self) {
        let regions = self.regions.entry("doubleStepRegion".into()).or_default();
        if regions.iter().all(String::is_empty) || !self.flag("doubleStep") {
            self.regions.remove("doubleStepRegion");
            self.numbers.remove("doubleStep");
        }
    }

    /// Changes these settings as a user's section says.
    pub fn apply(&mut self, section: &Section) -> Result<(), Refusal> {
        self.read(section, None)
    }

    /// Changes them as a built-in game's section says. Its regions may go beyond its board, for an
    /// heir with a larger one.
    pub fn apply_builtin(&mut self, section: &Section) -> Result<(), Refusal> {
        self.read(section, Some(BoardSize { files: Grid::MAX_FILES, ranks: Grid::MAX_RANKS }))
    }

    /// Squares must be on a board of this size, or else of the section's own.
    fn read(&mut self, section: &Section, size: Option<BoardSize>) -> Result<(), Refusal> {
        if let Some(fault) = &section.fault {
            return Err(fault.clone());
        }
        let mut section = SectionReader::new(section);
        for (form, key) in names::options().filter(|(form, _)| !form.is_sided()) {
            if let Some(entry) = section.get(key) {
                self.read_scalar(form, key, entry)?;
            }
        }
        let own_size = BoardSize { files: self.number("maxFile"), ranks: self.number("maxRank") };
        let is_builtin = size.is_some();
        let size = size.unwrap_or(own_size);
        self.read_sided_flags(&mut section)?;
        self.read_pieces(&mut section, size)?;
        if is_builtin {
            self.read_builtin_only(&mut section)?;
        }
        self.read_ranks(&mut section, size)?;
        for (form, key) in names::options().filter(|(form, _)| form.is_sided()) {
            self.read_sided(form, key, &mut section, size)?;
        }
        for key in ["promotionLimit", "promotedPieceType", "pieceValueMg", "pieceValueEg"] {
            if let Some(entry) = section.get(key) {
                self.read_table(key, entry)?;
            }
        }
        for entry in section.lacking()? {
            self.read_lacking(entry);
        }
        self.settle_double_step();
        Ok(())
    }
}
