//! Fairy-Stockfish's options, as a section and its parents leave them.
//!
//! That program knows a piece by its type, such as `fers`, to which a section gives a letter. A
//! list of letters is turned into types at once, so it follows them if an heir changes the letters.

use std::collections::{BTreeMap, BTreeSet};

use super::Refusal;
use super::sections::{Entry, Section};
use crate::suggest::{quoted, unknown};
use crate::variant::region;
use crate::{ByColor, Color, Grid, SquareSet};

/// The types with moves of their own, in the order in which a section gives them their letters.
const TYPES: [(&str, &str); 35] = [
    ("pawn", "fmWfcF"),
    ("knight", "N"),
    ("bishop", "B"),
    ("rook", "R"),
    ("queen", "Q"),
    ("fers", "F"),
    ("alfil", "A"),
    ("fersAlfil", "FA"),
    ("silver", "FfW"),
    ("aiwok", "RNF"),
    ("bers", "RF"),
    ("archbishop", "BN"),
    ("chancellor", "RN"),
    ("amazon", "QN"),
    ("knibis", "mNcB"),
    ("biskni", "mBcN"),
    ("kniroo", "mNcR"),
    ("rookni", "mRcN"),
    ("shogiPawn", "fW"),
    ("lance", "fR"),
    ("shogiKnight", "fN"),
    ("gold", "WfF"),
    ("dragonHorse", "BW"),
    ("clobber", "cW"),
    ("breakthrough", "fmWfF"),
    ("immobile", ""),
    ("cannon", "mRcpR"),
    ("soldier", "fsW"),
    ("horse", "nN"),
    ("elephant", "nA"),
    ("janggiElephant", "nZ"),
    ("banner", "RcpRnN"),
    ("wazir", "W"),
    ("commoner", "K"),
    ("centaur", "KN"),
];
const CUSTOM_PIECES: usize = 25;

/// What an option's value is. Lists and regions may be set for one side, as in `flagPieceWhite`.
#[derive(Clone, Copy, PartialEq)]
enum Form {
    Flag,
    Number,
    File,
    Result,
    Text,
    Types,
    Region,
}

const OPTIONS: [(Form, &str); 7] = [
    (
        Form::Flag,
        "blastOnCapture capturesToHand castling checkCounting checking chess960 doubleStep \
         dropChecks dropLoop dupleCheck extinctionClaim extinctionPseudoRoyal firstRankPawnDrops \
         flagMove flagPieceBlockedWin flagPieceSafe immobilityIllegal mandatoryPawnPromotion \
         mandatoryPiecePromotion mustCapture pieceDrops promotionZonePawnDrops stalematePieceCount",
    ),
    (
        Form::Number,
        "castlingRank dropNoDoubledCount extinctionOpponentPieceCount extinctionPieceCount \
         flagPieceCount maxRank nFoldRule nMoveRule",
    ),
    (
        Form::File,
        "castlingKingFile castlingKingsideFile castlingQueensideFile castlingRookKingsideFile \
         castlingRookQueensideFile maxFile",
    ),
    (Form::Result, "checkmateValue extinctionValue nFoldValue stalemateValue"),
    (Form::Text, "startFen"),
    (
        Form::Types,
        "castlingKingPiece castlingRookPieces dropNoDoubled enPassantTypes extinctionPieceTypes \
         flagPiece nMoveRuleTypes promotionPawnTypes promotionPieceTypes",
    ),
    (Form::Region, "doubleStepRegion dropRegion enPassantRegion flagRegion promotionRegion"),
];

/// Other names for options. The option's own name wins over them.
const ALIASES: [(&str, &str); 8] = [
    ("whiteFlag", "flagRegionWhite"),
    ("blackFlag", "flagRegionBlack"),
    ("whiteDropRegion", "dropRegionWhite"),
    ("blackDropRegion", "dropRegionBlack"),
    ("castlingRookPiece", "castlingRookPieces"),
    ("pawnTypes", "promotionPawnTypes"),
    ("pawnTypes", "enPassantTypes"),
    ("pawnTypes", "nMoveRuleTypes"),
];

/// These concern only how a GUI draws the game.
const DISPLAY: [&str; 3] = ["pieceToCharTable", "pocketSize", "variantTemplate"];

/// The options for rules that we lack, without any side at their end.
const LACKING: &str = "adjudicateFullBoard bikjangRule blastImmuneTypes cambodianMoves \
    castlingDroppedPiece castlingWins chasingRule collinearN connectDiagonal connectHorizontal \
    connectN connectNxN connectPieceTypes connectRegion1 connectRegion2 connectValue connectVertical \
    countingRule diagonalLines dropOnTop dropOppositeColoredBishop dropPromoted enclosingDrop \
    enclosingDropStart flipEnclosedPieces flyingGeneral gating janggiCannon makpongRule \
    materialCounting moveRepetitionIllegal mustDrop mustDropType mutuallyImmuneTypes \
    nFoldValueAbsolute oppositeCastling pass passOnStalemate perpetualCheckIllegal \
    petrifyBlastPieces petrifyOnCaptureTypes pieceDemotion piecePromotionOnCapture seirawanGating \
    shatarMateRule shogiPawnDropMateIllegal sittuyinPromotion sittuyinRookDrop soldierPromotionRank \
    tripleStepRegion twoBoards wallOrMove wallingRegion wallingRule";

/// The names of types of piece, or `*` for all.
pub type Types = BTreeSet<String>;

#[derive(Clone, Debug)]
pub struct Piece {
    /// In upper case.
    pub letter: char,
    pub moves: String,
}

#[derive(Clone, Debug, Default)]
pub struct Settings {
    /// By type.
    pub pieces: BTreeMap<String, Piece>,
    numbers: BTreeMap<&'static str, usize>,
    texts: BTreeMap<&'static str, String>,
    types: BTreeMap<&'static str, ByColor<Types>>,
    /// By option, or for `mobilityRegion` by type.
    regions: BTreeMap<String, ByColor<String>>,
    /// By option and type, the values of `promotionLimit` and the like.
    tables: BTreeMap<&'static str, BTreeMap<String, String>>,
    /// The options that we lack and that are turned on, with their lines.
    lacking: BTreeMap<String, usize>,
}

/// A section, which notes the options that it has been asked for.
struct Reading<'a> {
    /// By key in lower case, the last entry.
    entries: BTreeMap<String, &'a Entry>,
    asked: Vec<String>,
}

impl<'a> Reading<'a> {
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
        names.fold(None, |found, name| self.get(name).or(found))
    }
}

fn expected(entry: &Entry, wanted: &str) -> Refusal {
    (entry.line, format!("{} is {}; write {wanted}", entry.key, quoted(&entry.value)))
}

fn number(entry: &Entry) -> Result<usize, Refusal> {
    let number = entry.value.parse::<u16>().map(usize::from);
    number.map_err(|_| expected(entry, "a whole number"))
}

fn checked_region(entry: &Entry) -> Result<String, Refusal> {
    let any_board = Grid::new(1, 1, SquareSet::EMPTY);
    let mut words = entry.value.split_whitespace();
    match words.all(|word| word == "-" || region::named(&any_board, word).is_some()) {
        true => Ok(entry.value.clone()),
        false => Err(expected(entry, "squares such as d4 e4, with *8 for a rank, or - for none")),
    }
}

impl Settings {
    pub fn flag(&self, key: &str) -> bool {
        self.number(key) != 0
    }

    /// A file is its number from 1.
    pub fn number(&self, key: &str) -> usize {
        self.numbers.get(key).copied().unwrap_or(0)
    }

    pub fn text(&self, key: &str) -> &str {
        self.texts.get(key).map_or("", String::as_str)
    }

    pub fn types(&self, key: &str, color: Color) -> Types {
        self.types.get(key).map(|types| types[color].clone()).unwrap_or_default()
    }

    /// The letters of those of these types that are in the game, or `*`.
    pub fn letters(&self, types: &Types) -> String {
        let letter = |name: &String| match name.as_str() {
            "*" => Some('*'),
            _ => Some(self.pieces.get(name)?.letter),
        };
        types.iter().filter_map(letter).collect::<BTreeSet<char>>().into_iter().collect()
    }

    /// The squares of a region that are on the board.
    pub fn region(&self, key: &str, grid: &Grid) -> ByColor<SquareSet> {
        ByColor::from_fn(|color| {
            let words =
                self.regions.get(key).map_or("", |regions| &regions[color]).split_whitespace();
            words
                .filter_map(|word| region::named(grid, word))
                .fold(SquareSet::EMPTY, |all, some| all | some)
        })
    }

    /// The entries of `promotionLimit` or the like that are about pieces in the game.
    pub fn table(&self, key: &str) -> impl Iterator<Item = (&Piece, &str)> {
        let entries = self.tables.get(key).into_iter().flatten();
        entries.filter_map(|(name, value)| Some((self.pieces.get(name)?, value.as_str())))
    }

    pub fn check_supported(&self) -> Result<(), Refusal> {
        let Some(&line) = self.lacking.values().min() else { return Ok(()) };
        let names: Vec<&str> = self.lacking.keys().map(String::as_str).collect();
        Err((line, format!("andernach lacks the rule of {}", names.join(", "))))
    }

    fn type_of(&self, letter: char, entry: &Entry) -> Result<String, Refusal> {
        let found =
            self.pieces.iter().find(|(_, piece)| piece.letter.eq_ignore_ascii_case(&letter));
        found.map(|(name, _)| name.clone()).ok_or_else(|| {
            (
                entry.line,
                format!("{} has {letter:?}, which is no piece's letter; define it", entry.key),
            )
        })
    }

    fn remove_piece(&mut self, name: &str) {
        self.pieces.remove(name);
        let choices = self.types.entry("promotionPieceTypes").or_default();
        for color in Color::ALL {
            choices[color].remove(name);
        }
    }

    /// A piece that loses its letter to another, or even to itself, is no longer a pawn's choice.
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
            let takers = self.types.entry("enPassantTypes").or_default();
            for color in Color::ALL {
                takers[color].insert(name.into());
            }
        }
        let piece = Piece { letter: letter.to_ascii_uppercase(), moves: moves.trim().into() };
        self.pieces.insert(name.into(), piece);
        Ok(())
    }

    fn read_pieces(&mut self, section: &mut Reading) -> Result<(), Refusal> {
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
        section: &mut Reading,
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
    fn read_ranks(&mut self, section: &mut Reading) -> Result<(), Refusal> {
        let last = self.number("maxRank").min(64);
        let mut rank = |key: &str| section.get(key).map(number).transpose();
        let promotion = rank("promotionRank")?.map(|low| low..=last);
        let (low, high) = (rank("doubleStepRankMin")?, rank("doubleStepRank")?);
        let double_step = low.or(high).map(|_| low.unwrap_or(2)..=high.unwrap_or(2).min(last));
        for (key, ranks) in [("promotionRegion", promotion), ("doubleStepRegion", double_step)] {
            let Some(ranks) = ranks else { continue };
            let words = |color: Color| {
                ranks
                    .clone()
                    .map(|rank| format!("*{} ", color.pick(rank, last + 1 - rank)))
                    .collect()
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
    fn read_rest(&mut self, section: Reading) -> Result<(), Refusal> {
        let mut known: Vec<&str> =
            section.asked.iter().map(String::as_str).chain(DISPLAY).collect();
        for (key, entry) in &section.entries {
            if known.iter().any(|name| name.eq_ignore_ascii_case(key)) {
                continue;
            }
            let unsided = key.trim_end_matches("white").trim_end_matches("black");
            if !LACKING.split_whitespace().any(|name| name.eq_ignore_ascii_case(unsided)) {
                known.extend(LACKING.split_whitespace());
                return Err((entry.line, unknown_option(&entry.key, &known)));
            }
            match &*entry.value.to_lowercase() {
                "" => {}
                "false" | "none" | "0" | "-" => {
                    self.lacking.retain(|name, _| !name.eq_ignore_ascii_case(key))
                }
                _ => drop(self.lacking.insert(entry.key.clone(), entry.line)),
            }
        }
        Ok(())
    }

    pub fn apply(&mut self, section: &Section) -> Result<(), Refusal> {
        section.fault.clone().map_or(Ok(()), Err)?;
        let entries = section.entries.iter().map(|entry| (entry.key.to_lowercase(), entry));
        let mut section = Reading { entries: entries.collect(), asked: Vec::new() };
        let options = || {
            OPTIONS
                .iter()
                .flat_map(|&(form, keys)| keys.split_whitespace().map(move |key| (form, key)))
        };
        let is_sided = |form: Form| matches!(form, Form::Types | Form::Region);
        self.read_pieces(&mut section)?;
        for (form, key) in options().filter(|&(form, _)| !is_sided(form)) {
            if let Some(entry) = section.get(key) {
                self.read_scalar(form, key, entry)?;
            }
        }
        self.read_ranks(&mut section)?;
        for (form, key) in options().filter(|&(form, _)| is_sided(form)) {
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

/// With a guess at what was meant, but without the hundreds of others.
fn unknown_option(key: &str, known: &[&str]) -> String {
    let message = unknown("option", key, known);
    match message.split_once("; use one of") {
        Some((fault, _)) => format!("{fault}; remove it"),
        None => message,
    }
}
