//! The board as the net sees it, so that positions which are alike by symmetry share their rows.
//!
//! The ranks are counted from the mover's side. Where board, pieces and regions are all the same in
//! a mirror, the files are mirrored so that the mover's king is on the left half. Pieces that are
//! not "even", which means that they move differently to the left and to the right, move for Black
//! as they do for White on a board that is turned round. So Black then always sees the mirror.

use andernach_rules::{ByColor, Color, Game, Square, Variant};

/// By square, the square that the net sees.
pub type View = [u8; Square::LIMIT];

#[derive(Debug)]
pub struct Views {
    /// White's, White's mirrored, Black's, and Black's mirrored.
    views: [View; 4],
    /// By mover and the square of the mover's king: which of `views` applies.
    by_king: ByColor<[u8; Square::LIMIT]>,
}

/// Whether the board keeps its shape, holes included, when its files or its ranks are reversed.
fn is_symmetric(variant: &Variant, reverse_files: bool, reverse_ranks: bool) -> bool {
    let grid = variant.grid();
    grid.squares().iter().all(|square| {
        let file = grid.file(square);
        let rank = grid.rank(square);
        let file = if reverse_files { grid.files() - 1 - file } else { file };
        let rank = if reverse_ranks { grid.ranks() - 1 - rank } else { rank };
        grid.square(file, rank).is_some()
    })
}

/// Whether the board or the rules look different from the two sides.
pub fn sides_differ(variant: &Variant) -> bool {
    let is_turned_round = !variant.has_even_pieces();
    variant.outline().sides_differ || !is_symmetric(variant, is_turned_round, true)
}

impl Views {
    pub fn new(variant: &Variant) -> Views {
        let grid = variant.grid();
        let files = grid.files();
        let outline = variant.outline();
        let is_even = variant.has_even_pieces();
        let follows_king =
            is_even && outline.has_even_regions && is_symmetric(variant, true, false);

        let mut views = [[0; Square::LIMIT]; 4];
        let mut by_king = ByColor::new([0; Square::LIMIT], [0; Square::LIMIT]);
        for square in grid.squares().iter() {
            let file = grid.file(square);
            let at = square.index();
            for color in Color::ALL {
                // In a race to one edge, both sides look the same way.
                let facing = if outline.is_race { Color::White } else { color };
                let rank = grid.relative_rank(facing, square);
                let plain = 2 * color as usize;
                views[plain][at] = (rank * files + file) as u8;
                views[plain + 1][at] = (rank * files + files - 1 - file) as u8;
                let is_mirrored = if follows_king {
                    2 * file >= files
                } else {
                    !is_even && color == Color::Black
                };
                by_king[color][at] = plain as u8 + u8::from(is_mirrored);
            }
        }
        Views { views, by_king }
    }

    #[inline]
    pub fn of(&self, game: &Game) -> &View {
        let us = game.turn();
        // The remainder only spares a bounds check.
        &self.views[usize::from(self.by_king[us][game.king(us).index()]) % 4]
    }
}
