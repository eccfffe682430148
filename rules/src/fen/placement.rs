//! A FEN's first field: the pieces on the board and in hand.

use super::cells::{Cell, expand, split_hands};
use crate::hand::Hands;
use crate::setup::Setup;
use crate::suggest::quoted;
use crate::variant::Mark;
use crate::{Color, Piece, Square, Variant};

/// The piece that a cell names. `place` says where it is, for the error.
fn piece(variant: &Variant, Cell { letter, sign }: Cell, place: &str) -> Result<Piece, String> {
    let capital = letter.to_ascii_uppercase();
    let role = match sign {
        Some('+') => variant.role_where(|kind| kind.mark == Mark::Promoted(capital)),
        Some(_) => variant
            .role_where(|kind| kind.mark == Mark::FromPawn && kind.letter == capital)
            .map(|role| variant.layout().landing_role(role))
            .or(variant.role(letter)),
        None => variant.role(letter),
    };
    let role = role.ok_or_else(|| {
        let known: String = variant.pieces().iter().map(|kind| kind.symbol(Color::White)).collect();
        let sign = if sign == Some('+') { "+" } else { "" };
        format!("{sign}{letter:?} {place} is no piece of {}; use {known}", variant.name())
    })?;
    Ok(Piece::new(if letter == capital { Color::White } else { Color::Black }, role))
}

fn parse_hands(variant: &Variant, text: &str) -> Result<Hands, String> {
    let text = text.trim_matches('-');
    if variant.layout().drops.is_none() && !text.is_empty() {
        return Err(format!("{} has no pieces in hand; remove the brackets", variant.name()));
    }
    if text.len() > Hands::MAX {
        return Err(format!("over {} pieces are in hand; remove some", Hands::MAX));
    }
    let mut hands = Hands::EMPTY;
    for letter in text.chars() {
        let piece = piece(variant, Cell { letter, sign: None }, "in hand")?;
        if variant.layout().royalty.is_usual && piece.role() == variant.king() {
            return Err("a king is in hand; put it on the board".into());
        }
        hands.set(piece, hands.count(piece) + 1);
    }
    Ok(hands)
}

pub fn parse(variant: &Variant, text: &str, setup: &mut Setup) -> Result<(), String> {
    let grid = variant.grid();
    let name = variant.name();
    // Lichess writes the hands as one more rank.
    let has_extra_rank =
        variant.layout().drops.is_some() && text.matches('/').count() == grid.ranks();
    let (text, hands) = match text.rsplit_once('/') {
        Some((board, hands)) if has_extra_rank => (board, Some(hands)),
        _ => split_hands(text),
    };
    let ranks = text.split('/').count();
    if ranks != grid.ranks() {
        return Err(format!("it has {ranks} ranks, and {name} needs {}", grid.ranks()));
    }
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
        let place = format!("on rank {}", rank + 1);
        for (file, cell) in cells.into_iter().enumerate() {
            let square = Square::at(rank * grid.files() + file);
            let exists = grid.squares().contains(square);
            if exists == (cell.letter == '*') {
                let has = if exists { "a" } else { "no" };
                let fix = if exists { "remove the" } else { "write" };
                let square = grid.name(square);
                return Err(format!("{name} has {has} square {square}; {fix} \"*\" there"));
            }
            if !matches!(cell.letter, '1' | '*') {
                setup.board[square.index()] = Some(piece(variant, cell, &place)?);
            }
        }
    }
    setup.hands = parse_hands(variant, hands.unwrap_or_default())?;
    Ok(())
}

fn write_rank(variant: &Variant, setup: &Setup, rank: usize) -> String {
    let symbol = |piece: Piece| variant.kind(piece.role()).symbol(piece.color());
    let cells: Vec<Option<String>> = (0..variant.grid().files())
        .map(|file| match variant.grid().square(file, rank) {
            Some(square) => setup.board[square.index()].map(symbol),
            None => Some("*".into()),
        })
        .collect();
    let runs = cells.chunk_by(|a, b| a.is_none() && b.is_none());
    runs.map(|run| run[0].clone().unwrap_or_else(|| run.len().to_string())).collect()
}

pub fn write(variant: &Variant, setup: &Setup) -> String {
    let ranks = (0..variant.grid().ranks()).rev().map(|rank| write_rank(variant, setup, rank));
    let mut text = ranks.collect::<Vec<_>>().join("/");
    if variant.layout().drops.is_some() {
        text.push('[');
        for (piece, count) in Color::ALL.into_iter().flat_map(|color| setup.hands.of(color).rev()) {
            text.extend(std::iter::repeat_n(variant.letter(piece), count.into()));
        }
        text.push(']');
    }
    text
}
