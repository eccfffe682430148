//! The `big_counts` group: the hands and the numbers of moves that are too large for the basic rows.
//!
//! Those tell apart four of a piece in hand and 39 legal moves. A hand in shogi can hold 18 pawns,
//! and a position can have hundreds of moves. A game of 64 squares or fewer without hands seldom goes
//! beyond the basic rows, and has none of these.

use andernach_rules::{Game, Piece, Survey, Variant};

use super::extras::HELD;
use super::rows::{Axis, MOBILITY, RowAllocator, RowGroup, SIDE};

/// The counts in hand beyond [`HELD`] that have a row each. Larger ones share the last.
const MORE_HELD: usize = 16;
/// Ranges of legal moves from [`MOBILITY`] on, four to each doubling.
const MORE_MOVES: usize = 17;

#[derive(Debug)]
pub struct BigCountRows {
    /// Side × role × how many are in hand.
    hands: Option<usize>,
    moves: usize,
}

/// The range of a number of moves that is at least [`MOBILITY`].
fn range_of(moves: u32) -> usize {
    let ratio = u64::from(moves.min(u16::MAX.into())).pow(4) / (MOBILITY as u64).pow(4);
    (ratio.ilog2() as usize).min(MORE_MOVES - 1)
}

impl BigCountRows {
    pub fn new(variant: &Variant, rows: &mut RowAllocator) -> Option<BigCountRows> {
        let roles = variant.pieces().len();
        (variant.has_hands() || variant.grid().area() > 64).then(|| BigCountRows {
            hands: variant.has_hands().then(|| rows.take(2 * roles * MORE_HELD)),
            moves: rows.take(MORE_MOVES),
        })
    }

    pub fn groups(&self) -> impl Iterator<Item = RowGroup> {
        let hands =
            |first| RowGroup::new("big hands", first, &[SIDE, Axis::Role, Axis::Fixed(MORE_HELD)]);
        let moves = RowGroup::new("many moves", self.moves, &[Axis::Fixed(MORE_MOVES)]);
        self.hands.map(hands).into_iter().chain([moves])
    }

    pub fn position(&self, game: &Game, survey: &Survey, rows: &mut Vec<u16>) {
        if let Some(mut first) = self.hands {
            for color in [game.turn(), !game.turn()] {
                for role in game.variant().roles() {
                    if let Some(more) = game.in_hand(Piece::new(color, role)).checked_sub(HELD + 1)
                    {
                        rows.push((first + more.min(MORE_HELD - 1)) as u16);
                    }
                    first += MORE_HELD;
                }
            }
        }
        if survey.moves as usize >= MOBILITY {
            rows.push((self.moves + range_of(survey.moves)) as u16);
        }
    }
}
