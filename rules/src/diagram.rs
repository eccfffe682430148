//! Boards drawn as text.

use std::fmt;

use crate::grid::file_letter;
use crate::{Color, Game, Grid, Piece, Square};

/// A board with its coordinates, and with this side at the bottom. `cell` gives the text of each
/// square, which must look `width` characters wide, with its letter second.
pub fn draw_board(
    grid: &Grid,
    bottom: Color,
    width: usize,
    cell: impl Fn(Square) -> String,
) -> String {
    let mut files: Vec<usize> = (0..grid.files()).collect();
    let mut ranks: Vec<usize> = (0..grid.ranks()).collect();
    match bottom {
        Color::White => ranks.reverse(),
        Color::Black => files.reverse(),
    }
    let row = |label: &str, cell_on: &dyn Fn(usize) -> String| {
        let cells: String = files.iter().map(|&file| cell_on(file)).collect();
        format!("{label:>2} {cells}").trim_end().to_owned()
    };
    let mut lines = Vec::new();
    for rank in ranks {
        let cell_on = |file| grid.square(file, rank).map_or(" ".repeat(width), &cell);
        lines.push(row(&(rank + 1).to_string(), &cell_on));
    }
    lines.push(row("", &|file| format!("{:width$}", format!(" {}", file_letter(file)))));
    lines.join("\n")
}

/// A board of one character for each square, with White at the bottom.
pub(crate) fn draw(grid: &Grid, cell: impl Fn(Square) -> char) -> String {
    draw_board(grid, Color::White, 2, |square| format!(" {}", cell(square)))
}

/// Draws the board in letters, with White at the bottom, and then any hands and counts.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let letter = |square| self.piece_at(square).map_or('.', |piece| self.variant.letter(piece));
        f.write_str(&draw(self.variant.grid(), letter))?;
        for color in Color::ALL {
            let pieces = self.variant.roles().map(|role| Piece::new(color, role));
            let letters =
                |piece| std::iter::repeat_n(self.variant.letter(piece), self.in_hand(piece));
            let held: String = pieces.flat_map(letters).collect();
            if !held.is_empty() {
                write!(f, "\n{color} holds {held}")?;
            }
            if let Some(left) = self.checks_left(color) {
                write!(f, "\n{color}'s checks to go: {left}")?;
            }
        }
        if let Some(left) = self.count_left() {
            write!(f, "\nPlies until the count draws: {left}")?;
        }
        Ok(())
    }
}
