//! What a drawing of the board needs so that players know their game. It follows from the rules.

use super::{Mark, Variant};
use crate::{Color, Square};

/// A palace is so many files wide, and so many ranks deep.
const PALACE_SIDE: usize = 3;

/// How a variant is drawn.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Look {
    /// Two opposite corners of each palace. With palaces, pieces are discs on a grid of lines.
    pub palaces: Vec<[Square; 2]>,
    /// The number of ranks on White's side of the river.
    pub river: Option<usize>,
    /// Whether pieces are wedges that point away from their owner, as in shogi.
    pub has_wedges: bool,
}

impl Variant {
    fn palace(&self, color: Color) -> Option<[Square; 2]> {
        let grid = self.grid();
        let squares = self.kind(self.king()).regions?[color];
        let [low, high] = [squares.first()?, squares.iter().last()?];
        let is_square = grid.file(high) + 1 == grid.file(low) + PALACE_SIDE
            && grid.rank(high) + 1 == grid.rank(low) + PALACE_SIDE
            && squares.len() == PALACE_SIDE * PALACE_SIDE;
        is_square.then_some([low, high])
    }

    #[doc(hidden)]
    pub fn look(&self) -> Look {
        let grid = self.grid();
        let palaces: Vec<_> = Color::ALL.into_iter().filter_map(|it| self.palace(it)).collect();
        let half = grid.ranks() / 2;
        let own_half = grid.select(|square| grid.rank(square) < half);
        let mut in_play = self.pieces().iter().filter(|kind| kind.appears);
        let has_river = !palaces.is_empty()
            && grid.ranks().is_multiple_of(2)
            && in_play.clone().any(|kind| kind.region(Color::White) == own_half);
        let mut pawns = self.pawns().roles.iter().flat_map(|roles| roles.iter());
        let has_wedges = palaces.is_empty()
            && self.layout().has_own_letters
            && in_play.any(|kind| matches!(kind.mark, Mark::Promoted(_)))
            && !pawns.any(|role| self.kind(role).appears);
        Look { palaces, river: has_river.then_some(half), has_wedges }
    }
}
