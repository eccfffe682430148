use std::fmt;

use crate::Game;
use crate::square::file_letter;

/// Draws the board in letters, with White at the bottom.
impl fmt::Display for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let grid = self.variant.grid();
        for rank in (0..grid.ranks()).rev() {
            write!(f, "{:>2} ", rank + 1)?;
            for file in 0..grid.files() {
                let cell = grid.square(file, rank).map_or(' ', |square| {
                    self.piece_at(square).map_or('.', |piece| self.variant.letter(piece))
                });
                write!(f, " {cell}")?;
            }
            writeln!(f)?;
        }
        write!(f, "   ")?;
        (0..grid.files()).try_for_each(|file| write!(f, " {}", file_letter(file)))
    }
}
