//! The ways to castle that Fairy-Stockfish finds from its options and the start's rights.

use toml::{Table, Value};

use super::settings::Settings;
use crate::square::parse_file;
use crate::{Color, Grid, Move};

/// The king's move and the rook's for one right, as if White had it. None if the right is void.
fn castle(
    settings: &Settings,
    grid: &Grid,
    board: &[char],
    right: char,
) -> Result<Option<[Move; 2]>, String> {
    let color = if right.is_ascii_uppercase() { Color::White } else { Color::Black };
    let file_of = |key: &str| settings.number(key).saturating_sub(1);
    let rank = file_of("castlingRank");
    let home = grid.whole_rank(color, rank);
    let files_with = |key: &str| -> Vec<usize> {
        let letters = settings.letters(&settings.types(key, color));
        let letters = color.pick(letters.clone(), letters.to_lowercase());
        home.iter()
            .filter(|at| letters.contains(board[at.index()]))
            .map(|at| grid.file(at))
            .collect()
    };
    let (kings, rooks) = (files_with("castlingKingPiece"), files_with("castlingRookPieces"));
    let king = match kings[..] {
        [only] => Some(only),
        _ => kings.into_iter().find(|&file| file == file_of("castlingKingFile")),
    };
    let mut rooks = rooks.into_iter();
    let rook = match right.to_ascii_uppercase() {
        'K' => rooks.rfind(|&file| file <= file_of("castlingRookKingsideFile")),
        'Q' => rooks.find(|&file| file >= file_of("castlingRookQueensideFile")),
        letter => rooks.find(|&file| Some(file) == parse_file(letter)),
    };
    let Some((king, rook)) = king.zip(rook) else { return Ok(None) };
    if settings.letters(&settings.types("castlingKingPiece", color)) != "K" {
        return Err("the piece that castles must have the letter k; change its letter".into());
    }

    let key = if rook > king { "castlingKingsideFile" } else { "castlingQueensideFile" };
    let target = file_of(key);
    let beside = if rook > king { target.wrapping_sub(1) } else { target + 1 };
    let along = |from, to| Some(Move::new(grid.square(from, rank)?, grid.square(to, rank)?));
    let moves = along(king, target).zip(along(rook, beside));
    moves
        .map(|moves| Some(moves.into()))
        .ok_or(format!("{key} takes the king or rook off the board; mend it"))
}

/// The rights that hold, as a FEN's field, and our `castling` list.
pub fn translate(
    settings: &Settings,
    grid: &Grid,
    board: &[char],
    rights: &str,
) -> Result<(String, Vec<Value>), String> {
    let mut letters = String::new();
    let mut ways = Vec::new();
    for right in
        rights.chars().filter(|right| right.is_ascii_alphabetic() && settings.flag("castling"))
    {
        let Some([king, rook]) = castle(settings, grid, board, right)? else { continue };
        let letter = if rook.from > king.from { 'K' } else { 'Q' };
        letters.push(if right.is_ascii_uppercase() { letter } else { letter.to_ascii_lowercase() });
        let name = |mv: Move| Value::from(grid.name(mv.from) + &grid.name(mv.to));
        let way = Value::from(Table::from_iter([
            ("king".into(), name(king)),
            ("rook".into(), name(rook)),
        ]));
        if !ways.contains(&way) {
            ways.push(way);
        }
    }
    Ok((if letters.is_empty() { "-".into() } else { letters }, ways))
}
