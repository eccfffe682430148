//! Extended Position Description: a position, and then operations such as `bm Qg6; id "WAC.001";`.
//!
//! The position may also be a whole FEN, as it is in many files that are called EPD.

use crate::fen::{Fields, is_number};
use crate::{FenError, Game, Record, Variant};

/// The board, the turn, castling and en passant.
const POSITION_FIELDS: usize = 4;
/// The operations that hold a FEN's two counters.
const HALFMOVES: &str = "hmvc";
const FULLMOVE: &str = "fmvn";
/// Word processors curl them.
const QUOTES: [char; 3] = ['"', '“', '”'];

#[derive(Clone, Debug)]
struct Operation {
    /// In lower case.
    opcode: String,
    operands: Vec<String>,
}

/// One line of EPD or FEN.
///
/// ```
/// # use andernach_rules::{Epd, Variant};
/// let line = "6k1/5ppp/8/8/8/8/8/R3K3 w - - bm Ra8#; id \"back rank; 1\"; fmvn 30;";
/// let epd = Epd::parse(&Variant::builtin("chess")?, line)?;
/// assert_eq!(epd.game.fullmove(), 30);
/// assert_eq!(epd.operands("id"), ["back rank; 1"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Epd {
    /// The position.
    pub game: Game,
    /// Whether the line gives the move number. If not, the position is at move 1.
    pub has_move_number: bool,
    /// What a reader should be told about how the position was understood.
    pub notes: Vec<String>,
    operations: Vec<Operation>,
}

/// Whether this is a count of checks, as `3+2` or Lichess's `+0+1`.
fn is_checks(word: &str) -> bool {
    let counts = word.strip_prefix('+').unwrap_or(word).split_once('+');
    counts.is_some_and(|(white, black)| is_number(white) && is_number(black))
}

/// The first word of a text, which a space or a semicolon ends, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let text = text.trim_start();
    text.split_at(text.find(|c: char| c.is_whitespace() || c == ';').unwrap_or(text.len()))
}

/// The fields of the position, and the text of the operations.
fn split_position(line: &str) -> (String, &str) {
    let mut fields = Vec::new();
    let mut counters = 0;
    let mut rest = line;
    loop {
        let (word, after) = first_word(rest);
        // After a counter, a word can only be another counter or the start of an operation.
        let is_needed = fields.len() < POSITION_FIELDS && counters == 0 && !word.is_empty();
        if is_number(word) && counters < 2 {
            counters += 1;
        } else if !is_needed && !is_checks(word) {
            return (fields.join(" "), rest);
        }
        fields.push(word);
        rest = after;
    }
}

/// The string that ends at the next quote, or else with the line, and what follows it.
fn rest_of_string(text: &str) -> (String, &str) {
    let mut string = String::new();
    let mut characters = text.chars();
    while let Some(character) = characters.next().filter(|next| !QUOTES.contains(next)) {
        let is_escape = character == '\\' && characters.as_str().starts_with(['"', '\\']);
        string.extend(if is_escape { characters.next() } else { Some(character) });
    }
    (string, characters.as_str())
}

fn parse_operations(mut text: &str) -> Vec<Operation> {
    let mut operations: Vec<Operation> = Vec::new();
    let mut is_ended = true;
    loop {
        text = text.trim_start();
        if text.is_empty() {
            return operations;
        }
        if let Some(rest) = text.strip_prefix(';') {
            is_ended = true;
            text = rest;
            continue;
        }
        let word;
        if let Some(string) = text.strip_prefix(QUOTES) {
            (word, text) = rest_of_string(string);
        } else {
            let (bare, rest) = first_word(text);
            // Some programs write the counters with no semicolon before them.
            is_ended |= [HALFMOVES, FULLMOVE].iter().any(|name| name.eq_ignore_ascii_case(bare));
            word = bare.into();
            text = rest;
        }
        match operations.last_mut() {
            Some(operation) if !is_ended => operation.operands.push(word),
            _ => operations.push(Operation { opcode: word.to_lowercase(), operands: Vec::new() }),
        }
        is_ended = false;
    }
}

fn operands<'a>(operations: &'a [Operation], opcode: &str) -> &'a [String] {
    let operation = operations.iter().find(|operation| operation.opcode == opcode);
    operation.map_or(&[], |operation| &operation.operands)
}

impl Epd {
    /// Reads one line. The operations `hmvc` and `fmvn` set the position's counters.
    pub fn parse(variant: &Variant, line: &str) -> Result<Epd, FenError> {
        let (position, rest) = split_position(line);
        let operations = parse_operations(rest);
        let counter = |opcode| operands(&operations, opcode).first().map(String::as_str);
        let fields = Fields::split(&position).map(|fields| Fields {
            halfmoves: counter(HALFMOVES).or(fields.halfmoves),
            fullmove: counter(FULLMOVE).or(fields.fullmove),
            ..fields
        });
        let has_move_number = fields.is_some_and(|fields| fields.fullmove.is_some());
        // If the fields cannot be told apart, the FEN's parser says what is wrong with them.
        let fen = fields.map_or(position.clone(), |fields| fields.to_string());
        let record = Record::from_fen(variant, &fen)?;
        let notes = record.notes().into();
        Ok(Epd { game: record.into_game(), has_move_number, notes, operations })
    }

    /// The operands of the operation with this opcode, which is given in lower case. There are none
    /// if the line lacks it.
    pub fn operands(&self, opcode: &str) -> &[String] {
        operands(&self.operations, opcode)
    }
}
