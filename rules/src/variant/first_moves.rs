//! The first moves of any piece.
//!
//! A first move is open from certain squares, and not only once, so a position need not remember
//! who has moved. A pawn's double step is such a move, made by doubling its forward steps.

use super::layout::Layout;
use super::way::{Mode, Shape, Way};
use crate::{Piece, Square, SquareSet};

/// The way's quiet forward steps to a neighbouring square, each taken twice.
fn doubled(way: &Way) -> Option<Way> {
    let twice = way.courses.iter().filter_map(|course| match course[..] {
        [(x @ -1..=1, 1)] => Some(vec![(2 * x, 2)]),
        _ => None,
    });
    let mode = Mode { moves: true, captures: false };
    let double = Way {
        shape: Shape::Lame,
        mode,
        range: 1,
        courses: twice.collect(),
        is_first: true,
        bounds: way.bounds.clone(),
    };
    (way.shape == Shape::Ride && way.range == 1 && way.mode.moves).then_some(double)
}

impl Layout {
    /// The ways that are open to this piece on this square, with any first move or double step.
    pub fn ways_from(&self, piece: Piece, from: Square) -> Vec<Way> {
        let color = piece.color();
        let kind = &self.pieces[piece.role().index()];
        let is_first = self.pawns.first_squares[piece.index()].contains(from);
        let mut ways: Vec<Way> =
            kind.ways.iter().filter(|way| is_first || !way.is_first).cloned().collect();
        if self.pawns.roles[color].contains(piece.role())
            && self.pawns.double_step[color].contains(from)
            && !kind.has_first_move()
        {
            ways.extend(kind.ways.iter().filter_map(doubled));
        }
        ways
    }

    /// Where the piece can go only as a first move.
    pub fn first_targets(&self, piece: Piece, from: Square) -> SquareSet {
        let grid = &self.grid;
        let mut targets = SquareSet::EMPTY;
        for way in self.ways_from(piece, from).iter().filter(|way| way.is_first) {
            targets |= way.targets(grid, from, piece.color());
        }
        if targets.is_empty() {
            return targets;
        }
        targets & !self.pieces[piece.role().index()].quiet_targets(grid, piece.color(), from)
    }

    /// Those of its first targets to which the piece goes by skipping one square in line.
    pub fn double_steps(&self, piece: Piece, from: Square) -> SquareSet {
        let grid = &self.grid;
        let skips_one = |&to: &Square| {
            let distances =
                [grid.file(to).abs_diff(grid.file(from)), grid.rank(to).abs_diff(grid.rank(from))];
            distances.iter().all(|distance| matches!(distance, 0 | 2))
        };
        self.first_targets(piece, from).iter().filter(skips_one).collect()
    }
}
