//! The columns of the two tables, and the rows that a game gives each. docs/data.md explains them.

use andernach_rules::Color;

use super::{Cell, Column, Kind};
use crate::sources::{PlayedPosition, StoredGame};

const fn column(name: &'static str, kind: Kind) -> Column {
    Column { name, kind }
}

const GAMES: [Column; 9] = [
    column("game", Kind::Integer),
    column("generation", Kind::Integer),
    column("start_fen", Kind::Text),
    column("moves", Kind::Texts),
    column("plies", Kind::Integer),
    column("random_plies", Kind::Integer),
    column("result", Kind::Text),
    column("white_score", Kind::Number),
    column("reason", Kind::Text),
];

const POSITIONS: [Column; 12] = [
    column("game", Kind::Integer),
    column("generation", Kind::Integer),
    column("ply", Kind::Integer),
    column("fen", Kind::Text),
    column("phase", Kind::Text),
    column("move", Kind::Text),
    column("random", Kind::Flag),
    column("result", Kind::Text),
    column("white_score", Kind::Number),
    column("value", Kind::Number),
    column("policy_moves", Kind::Texts),
    column("policy", Kind::Numbers),
];

/// What a row stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Layout {
    Games,
    Positions,
}

impl Layout {
    pub fn columns(self) -> &'static [Column] {
        match self {
            Layout::Games => &GAMES,
            Layout::Positions => &POSITIONS,
        }
    }

    /// A game's rows. Their first cell is for its number, which only the caller knows.
    pub fn rows(self, stored: &StoredGame) -> Vec<Vec<Cell>> {
        match self {
            Layout::Games => vec![game_row(stored)],
            Layout::Positions => {
                let mut rows = Vec::new();
                stored.for_each_position(|position| rows.push(position_row(stored, position)));
                rows
            }
        }
    }
}

fn generation(stored: &StoredGame) -> Cell {
    stored.generation.map_or(Cell::Missing, |step| Cell::Integer(step as i64))
}

fn white_score(stored: &StoredGame) -> Cell {
    stored.score(Color::White).map_or(Cell::Missing, Cell::Number)
}

fn game_row(stored: &StoredGame) -> Vec<Cell> {
    let game = &stored.game;
    vec![
        Cell::Missing,
        generation(stored),
        Cell::Text(game.start_fen()),
        Cell::Texts(game.history().iter().map(|&mv| game.variant().uci(mv)).collect()),
        Cell::Integer(game.history().len() as i64),
        Cell::Integer(stored.random_plies as i64),
        Cell::Text(stored.result.name().into()),
        white_score(stored),
        game.outcome().map_or(Cell::Missing, |outcome| Cell::Text(outcome.reason.name().into())),
    ]
}

fn position_row(stored: &StoredGame, position: PlayedPosition) -> Vec<Cell> {
    let game = position.game;
    let variant = game.variant();
    let mut row = vec![
        Cell::Missing,
        generation(stored),
        Cell::Integer(game.ply().into()),
        Cell::Text(game.fen()),
        Cell::Text(game.phase().rule.name().into()),
        Cell::Text(variant.uci(position.played)),
        Cell::Flag(position.is_random),
        Cell::Text(stored.result.name().into()),
        white_score(stored),
    ];
    if let Some(searched) = position.searched {
        let (moves, policy) = searched.policy().map(|(mv, part)| (variant.uci(mv), part)).unzip();
        row.extend([Cell::Number(searched.value.0), Cell::Texts(moves), Cell::Numbers(policy)]);
    }
    row.resize(POSITIONS.len(), Cell::Missing);
    row
}
