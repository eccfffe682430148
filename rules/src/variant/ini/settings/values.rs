//! Reads the value of one entry.
//!
//! Fairy-Stockfish makes something of any value: to it `True` is false, and `*` is no square. A value
//! that it would take otherwise than its author means is refused, since neither reading would be safe.

use super::names::{ANY_PIECE, ONE_PIECE, WORDS};
use crate::grid::{parse_file, parse_rank};
use crate::suggest::quoted;
use crate::variant::ini::sections::{OptionLine, Refusal};

pub fn expected(entry: &OptionLine, wanted: &str) -> Refusal {
    Refusal::new(entry.line, format!("{} is {}; write {wanted}", entry.key, quoted(&entry.value)))
}

/// For a value of which Fairy-Stockfish takes the whole rest of the line to be part.
pub fn check_ends_line(entry: &OptionLine) -> Result<(), Refusal> {
    if entry.rest.is_empty() {
        return Ok(());
    }
    let fault = format!(
        "Fairy-Stockfish takes {} for part of the value of {}; end the line after the value",
        quoted(&entry.rest),
        entry.key
    );
    Err(Refusal::new(entry.line, fault))
}

pub fn number(entry: &OptionLine) -> Result<usize, Refusal> {
    let number = entry.value.parse::<u16>().map(usize::from);
    number.map_err(|_| expected(entry, "a whole number"))
}

/// A file's number from 1, which may be given as its letter.
pub fn file(entry: &OptionLine) -> Result<usize, Refusal> {
    match entry.value.as_bytes() {
        &[letter @ b'a'..=b'z'] => Ok(usize::from(letter - b'a') + 1),
        _ => number(entry).map_err(|_| expected(entry, "a file's number, or its small letter")),
    }
}

pub fn flag(entry: &OptionLine) -> Result<bool, Refusal> {
    match &*entry.value {
        "true" => check_ends_line(entry).map(|()| true),
        other if other.eq_ignore_ascii_case("false") => Ok(false),
        _ => Err(expected(entry, "true or false, in lower case")),
    }
}

pub fn result(entry: &OptionLine) -> Result<String, Refusal> {
    match &*entry.value {
        "win" | "loss" | "draw" => check_ends_line(entry).map(|()| entry.value.clone()),
        other if other.eq_ignore_ascii_case("none") => Ok("none".into()),
        _ => Err(expected(entry, "win, loss, draw or none, in lower case")),
    }
}

pub fn word(key: &str, entry: &OptionLine) -> Result<String, Refusal> {
    let words = WORDS.iter().find(|(option, _)| *option == key).map_or(&[][..], |(_, words)| words);
    match &*entry.value {
        other if other.eq_ignore_ascii_case("none") => Ok("none".into()),
        word if words.contains(&word) => check_ends_line(entry).map(|()| word.into()),
        _ => Err(expected(entry, &format!("one of {}, in lower case", words.join(", ")))),
    }
}

/// The letters of the option `key`, with `*` for any piece.
pub fn letters(key: &str, entry: &OptionLine) -> Result<Vec<char>, Refusal> {
    let letters: Vec<char> = entry.value.chars().filter(|c| !c.is_whitespace()).collect();
    match (key, &letters[..]) {
        // That program has one code for "no piece" and "any piece".
        ("flagPiece" | "mustDropType", ['-']) => Ok(vec!['*']),
        ("castlingKingPiece", ['-']) => Err(expected(entry, "a letter, or castling = false")),
        (_, ['-']) => Ok(Vec::new()),
        (_, [_, _, ..]) if ONE_PIECE.contains(&key) => {
            Err(expected(entry, "one letter, since Fairy-Stockfish keeps only the last"))
        }
        _ if letters.contains(&'*') && !ANY_PIECE.contains(&key) => {
            Err(expected(entry, "letters, since Fairy-Stockfish does not read * here as all"))
        }
        _ => Ok(letters),
    }
}

/// One word of a region, with its file and rank counted from 0. None stands for a `*`.
struct Squares {
    file: Option<usize>,
    rank: Option<usize>,
}

impl Squares {
    fn parse(word: &str) -> Option<Squares> {
        let (file, rank) = word.split_at_checked(1)?;
        let file = if file == "*" { None } else { Some(parse_file(file.chars().next()?)?) };
        let rank = if rank == "*" { None } else { Some(parse_rank(rank)?) };
        (file.is_some() || rank.is_some()).then_some(Squares { file, rank })
    }
}

/// The numbers of a board's files and ranks.
#[derive(Clone, Copy)]
pub struct BoardSize {
    pub files: usize,
    pub ranks: usize,
}

/// A region's text, if each word of it is on the board.
pub fn region(
    entry: &OptionLine,
    BoardSize { files, ranks }: BoardSize,
) -> Result<String, Refusal> {
    if entry.value == "-" {
        return Ok(String::new());
    }
    for word in entry.value.split_whitespace() {
        let Squares { file, rank } = Squares::parse(word).ok_or_else(|| {
            expected(entry, "squares such as d4 e4, with *8 for a rank, or - alone for none")
        })?;
        if file.is_some_and(|file| file >= files) || rank.is_some_and(|rank| rank >= ranks) {
            let key = &entry.key;
            let fault =
                format!("{key} has {word}, which is off the {files}×{ranks} board; remove it");
            return Err(Refusal::new(entry.line, fault));
        }
    }
    Ok(entry.value.clone())
}

/// A rank of the board, counted from 1.
pub fn rank(entry: &OptionLine, size: BoardSize) -> Result<usize, Refusal> {
    let rank = number(entry).ok().filter(|rank| (1..=size.ranks).contains(rank));
    rank.ok_or_else(|| expected(entry, &format!("a rank from 1 to {}", size.ranks)))
}
