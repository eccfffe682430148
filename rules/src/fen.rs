//! Forsyth–Edwards notation. `*` is a missing square.

use std::fmt::Write;

use thiserror::Error;

use crate::setup::Setup;
use crate::suggest::quoted;
use crate::{Color, Piece, Square, SquareSet, Variant};

/// Far beyond any game, and small enough that counting on from it cannot overflow.
const MOST_MOVES: u32 = 1_000_000;

/// A FEN that cannot be read, or that gives a position which the rules do not allow.
#[derive(Clone, Debug, Error)]
#[error("bad FEN {fen}: {fault}")]
pub struct FenError {
    fen: String,
    fault: String,
}

impl FenError {
    pub(crate) fn new(fen: &str, fault: String) -> FenError {
        FenError { fen: quoted(fen.trim()), fault }
    }
}

pub(crate) fn parse(variant: &Variant, text: &str) -> Result<Setup, String> {
    let fields: Vec<&str> = text.trim_start_matches('\u{feff}').split_whitespace().collect();
    let (&[board, turn, castling, en_passant], counters @ ([] | [_] | [_, _])) =
        fields.split_first_chunk().unwrap_or((&[""; 4], &[""; 3]))
    else {
        return Err(format!(
            "it has {} field{}; write all six, as in \"{}\"",
            fields.len(),
            if fields.len() == 1 { "" } else { "s" },
            variant.start_fen()
        ));
    };
    let counter = |index: usize, name: &str| match counters.get(index) {
        None => Ok(0),
        Some(text) => text.parse().ok().filter(|&count| count <= MOST_MOVES).ok_or_else(|| {
            format!("the {name} is {}; write a whole number up to {MOST_MOVES}", quoted(text))
        }),
    };
    Ok(Setup {
        board: parse_board(variant, board)?,
        turn: match turn {
            "w" | "W" => Color::White,
            "b" | "B" => Color::Black,
            _ => return Err(format!("the side to move is {}; write w or b", quoted(turn))),
        },
        castling: parse_castling(variant, castling)?,
        en_passant: match en_passant {
            // Word processors make dashes of hyphens.
            "-" | "–" | "—" => None,
            name => Some(variant.grid().parse(name).ok_or_else(|| {
                format!("the en passant field is {}; write a square or \"-\"", quoted(name))
            })?),
        },
        halfmoves: counter(0, "halfmove clock")?,
        // Some programs number the first move 0.
        fullmove: counter(1, "move number")?.max(1),
    })
}

/// Spells out one rank: a letter for a piece, `*` for a missing square and `1` for an empty one.
pub(crate) fn expand(rank: &str) -> Result<Vec<char>, String> {
    let mut cells = Vec::new();
    let mut rest = rank;
    while let Some(first) = rest.chars().next() {
        let digits = rest.bytes().take_while(u8::is_ascii_digit).count();
        let (cell, count, length) = match digits {
            0 => (first, Some(1), first.len_utf8()),
            _ => ('1', rest[..digits].parse().ok(), digits),
        };
        match count {
            Some(count @ 1..=Square::LIMIT) if cells.len() + count <= Square::LIMIT => {
                cells.extend(std::iter::repeat_n(cell, count));
            }
            _ => return Err(format!("the rank {} has no possible length", quoted(rank))),
        }
        rest = &rest[length..];
    }
    Ok(cells)
}

fn parse_board(variant: &Variant, text: &str) -> Result<Vec<Option<Piece>>, String> {
    let (grid, name) = (variant.grid(), variant.name());
    let ranks = text.split('/').count();
    if ranks != grid.ranks() {
        return Err(format!("it has {ranks} ranks, and {name} needs {}", grid.ranks()));
    }
    let mut board = vec![None; grid.area()];
    for (rank, text) in text.rsplit('/').enumerate() {
        let cells = expand(text)?;
        if cells.len() != grid.files() {
            return Err(format!(
                "rank {} ({}) has {} squares; make it {}",
                rank + 1,
                quoted(text),
                cells.len(),
                grid.files()
            ));
        }
        for (file, cell) in cells.into_iter().enumerate() {
            let square = Square::at(rank * grid.files() + file);
            let exists = grid.squares().contains(square);
            if exists == (cell == '*') {
                let (has, mend) = if exists { ("a", "remove the") } else { ("no", "write") };
                let square = grid.name(square);
                return Err(format!("{name} has {has} square {square}; {mend} \"*\" there"));
            }
            if !matches!(cell, '1' | '*') {
                let role = variant.role(cell).ok_or_else(|| {
                    let letters: String = variant.pieces().iter().map(|kind| kind.letter).collect();
                    format!("{cell:?} on rank {} is no piece of {name}; use {letters}", rank + 1)
                })?;
                let color = if cell.is_ascii_uppercase() { Color::White } else { Color::Black };
                board[square.index()] = Some(Piece::new(color, role));
            }
        }
    }
    Ok(board)
}

fn parse_castling(variant: &Variant, text: &str) -> Result<SquareSet, String> {
    let castles = variant.castles();
    let rook = |letter: char| {
        let by_letter = castles.iter().find(|castle| castle.letter == letter);
        // Shredder's notation names the rook's file.
        let by_file = castles.iter().find(|castle| castle.file_letter(variant.grid()) == letter);
        by_letter.or(by_file).map(|castle| castle.rook.from).ok_or_else(|| {
            let letters: String = castles.iter().map(|castle| castle.letter).collect();
            let others = if letters.is_empty() {
                ", or give its file a castling list".into()
            } else {
                format!(" or some of \"{letters}\"")
            };
            format!("{letter:?} is no castling right of {}; write \"-\"{others}", variant.name())
        })
    };
    text.chars().filter(|&letter| !matches!(letter, '-' | '–' | '—')).map(rook).collect()
}

pub(crate) fn write(variant: &Variant, setup: &Setup) -> String {
    let grid = variant.grid();
    let mut text = String::new();
    for rank in (0..grid.ranks()).rev() {
        let cells: Vec<Option<char>> = (0..grid.files())
            .map(|file| match grid.square(file, rank) {
                Some(square) => setup.board[square.index()].map(|piece| variant.letter(piece)),
                None => Some('*'),
            })
            .collect();
        for run in cells.chunk_by(|a, b| a.is_none() && b.is_none()) {
            match run[0] {
                Some(letter) => text.push(letter),
                None => text += &run.len().to_string(),
            }
        }
        text.push(if rank == 0 { ' ' } else { '/' });
    }
    let rights = variant.castles().iter().filter(|right| setup.castling.contains(right.rook.from));
    let rights: String = rights.map(|castle| castle.letter).collect();
    let _ = write!(
        text,
        "{} {} {} {} {}",
        setup.turn.pick('w', 'b'),
        if rights.is_empty() { "-" } else { &rights },
        setup.en_passant.map_or("-".into(), |square| grid.name(square)),
        setup.halfmoves,
        setup.fullmove
    );
    text
}
