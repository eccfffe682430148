//! The ways to castle that Fairy-Stockfish finds from its options and the start's rights.
//!
//! That program names the files on which the king lands, and finds the king and the rook in the
//! start. Our definitions list both moves, so they are worked out here for each right.

use toml::{Table, Value};

use super::settings::Settings;
use crate::grid::parse_file;
use crate::{Color, Grid, Move};

/// One way to castle, as if White had it.
struct CastlingMoves {
    king: Move,
    rook: Move,
}

impl CastlingMoves {
    fn to_value(&self, grid: &Grid) -> Value {
        let name = |mv: Move| Value::from(grid.name(mv.from) + &grid.name(mv.to));
        Table::from_iter([("king".into(), name(self.king)), ("rook".into(), name(self.rook))])
            .into()
    }
}

/// Castling as a definition has it.
pub struct Translated {
    /// The rights that hold, as a FEN's field.
    pub rights: String,
    /// The `castling` list.
    pub ways: Vec<Value>,
}

/// The moves for one right. None if the start lacks its king or its rook.
fn castle(
    settings: &Settings,
    grid: &Grid,
    board: &[char],
    right: char,
) -> Result<Option<CastlingMoves>, String> {
    let color = if right.is_ascii_uppercase() { Color::White } else { Color::Black };
    // The settings count files and ranks from 1.
    let index_of = |key: &str| settings.number(key).saturating_sub(1);
    let rank = index_of("castlingRank");
    let home = grid.whole_rank(color, rank);
    let files_with = |key: &str| -> Vec<usize> {
        let letters = settings.letters(&settings.types(key, color));
        let letters = color.pick(letters.clone(), letters.to_lowercase());
        let squares = home.iter().filter(|at| letters.contains(board[at.index()]));
        squares.map(|at| grid.file(at)).collect()
    };
    let kings = files_with("castlingKingPiece");
    let rooks = files_with("castlingRookPieces");
    let king = match kings[..] {
        [only] => Some(only),
        _ => kings.into_iter().find(|&file| file == index_of("castlingKingFile")),
    };
    let mut rooks = rooks.into_iter();
    let rook = match right.to_ascii_uppercase() {
        'K' => rooks.rfind(|&file| file <= index_of("castlingRookKingsideFile")),
        'Q' => rooks.find(|&file| file >= index_of("castlingRookQueensideFile")),
        letter => rooks.find(|&file| Some(file) == parse_file(letter)),
    };
    let Some((king, rook)) = king.zip(rook) else { return Ok(None) };
    moves_from(settings, grid, color, [king, rook]).map(Some)
}

/// The moves of a king and a rook that start on these files.
fn moves_from(
    settings: &Settings,
    grid: &Grid,
    color: Color,
    [king, rook]: [usize; 2],
) -> Result<CastlingMoves, String> {
    let index_of = |key: &str| settings.number(key).saturating_sub(1);
    let rank = index_of("castlingRank");
    if settings.letters(&settings.types("castlingKingPiece", color)) != "K" {
        return Err("the piece that castles must have the letter k; change its letter".into());
    }

    let key = if rook > king { "castlingKingsideFile" } else { "castlingQueensideFile" };
    let target = index_of(key);
    let beside = if rook > king { target.wrapping_sub(1) } else { target + 1 };
    let along = |from, to| Some(Move::new(grid.square(from, rank)?, grid.square(to, rank)?));
    match (along(king, target), along(rook, beside)) {
        (Some(king), Some(rook)) => Ok(CastlingMoves { king, rook }),
        _ => Err(format!("{key} takes the king or rook off the board; fix it")),
    }
}

/// `board` has the start's letters by square, and `rights` is its castling field. With `by_drops`,
/// a king and a rook that are dropped in place may castle too.
pub fn translate(
    settings: &Settings,
    grid: &Grid,
    board: &[char],
    rights: &str,
    by_drops: bool,
) -> Result<Translated, String> {
    let mut letters = String::new();
    let mut ways = Vec::new();
    let mut add = |moves: CastlingMoves| {
        let way = moves.to_value(grid);
        if !ways.contains(&way) {
            ways.push(way);
        }
    };
    for right in rights.chars().filter(char::is_ascii_alphabetic) {
        if settings.flag("gating") && !"KQkq".contains(right) {
            letters.push(right);
        } else if settings.flag("castling")
            && let Some(moves) = castle(settings, grid, board, right)?
        {
            let letter = if moves.rook.from > moves.king.from { 'K' } else { 'Q' };
            letters.push(if right.is_ascii_uppercase() {
                letter
            } else {
                letter.to_ascii_lowercase()
            });
            add(moves);
        }
    }
    if by_drops {
        let is_r = |color| settings.letters(&settings.types("castlingRookPieces", color)) == "R";
        if !Color::ALL.into_iter().all(is_r) {
            return Err(
                "castlingDroppedPiece needs one kind of rook, with the letter r; change it".into(),
            );
        }
        let king = settings.number("castlingKingFile").saturating_sub(1);
        for corner in [grid.files() - 1, 0] {
            add(moves_from(settings, grid, Color::White, [king, corner])?);
        }
    }
    let rights = if letters.is_empty() { "-".into() } else { letters };
    Ok(Translated { rights, ways })
}
