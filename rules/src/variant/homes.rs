//! The squares on which pieces are reborn, by the conventions of Circe.
//!
//! A piece goes to a square on which its kind starts. A pawn takes the one on the file of the
//! capture, and another piece the nearest one of the capture square's colour, if there is any. A
//! kind that is not in the start is taken for a promoted pawn, and goes to the far end of the file.

use super::Layout;
use crate::{Color, Piece, Role, Square, SquareSet};

fn home(layout: &Layout, piece: Piece, capture: Square) -> Square {
    let grid = &layout.grid;
    let color = piece.color();
    let starts = layout.start_squares[piece.index()];
    let file = grid.select(|at| grid.file(at) == grid.file(capture));
    let rank = |at: &Square| grid.relative_rank(color, *at);
    let shade = |at: Square| (grid.file(at) + grid.rank(at)) % 2;
    let home = if layout.pawns.roles[color].contains(piece.role()) {
        let behind_last: SquareSet = file.iter().filter(|at| rank(at) > 0).collect();
        (starts & file).iter().min_by_key(rank).or(behind_last.iter().min_by_key(rank))
    } else if starts.is_empty() {
        file.iter().max_by_key(rank)
    } else {
        let distance = |at: Square| grid.file(at).abs_diff(grid.file(capture));
        starts.iter().min_by_key(|&at| (shade(at) != shade(capture), distance(at), rank(&at)))
    };
    home.unwrap_or(capture)
}

/// By piece and then by the square of the capture, the piece's home.
pub fn all(layout: &Layout) -> Vec<Square> {
    let roles = (0..layout.pieces.len()).map(Role::at);
    let pieces = roles.flat_map(|role| Color::ALL.map(|color| Piece::new(color, role)));
    let squares = || (0..layout.grid.area()).map(Square::at);
    pieces.flat_map(|piece| squares().map(move |at| home(layout, piece, at))).collect()
}
