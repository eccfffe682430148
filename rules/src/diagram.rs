//! Boards drawn as plain text, with one character for each square.

use std::fmt;

use crate::grid::file_letter;
use crate::{Color, Game, Grid, Piece, Square};

/// A board of one character for each square, with White at the bottom.
pub(crate) fn draw(grid: &Grid, cell: impl Fn(Square) -> char) -> String {
    let mut lines = Vec::new();
    for rank in (0..grid.ranks()).rev() {
        let cells = (0..grid.files()).map(|file| grid.square(file, rank).map_or(' ', &cell));
        lines.push(row(&(rank + 1).to_string(), cells));
    }
    lines.push(row("", (0..grid.files()).map(file_letter)));
    lines.join("\n")
}

fn row(label: &str, cells: impl Iterator<Item = char>) -> String {
    let cells: String = cells.flat_map(|cell| [' ', cell]).collect();
    format!("{label:>2} {cells}").trim_end().to_owned()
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
