//! Text diagrams of how pieces move.
//!
//! They are drawn from the move tables, so they show what the engine really plays.

use super::Tables;
use crate::diagram::draw;
use crate::{Color, Piece, Role, Square, SquareSet, Variant};

impl Variant {
    /// For each role, a board with a white piece near its middle. `x` marks where it moves or
    /// captures, `m` where it only moves, and `c` where it only captures. A piece that needs a
    /// screen gets one, as `#`.
    pub fn sketches(&self) -> Vec<String> {
        let grid = self.grid();
        let tables = Tables::new(self.layout()).unwrap_or_default();
        let off_centre = |&at: &Square| {
            (2 * grid.file(at) + 2).abs_diff(grid.files())
                + (2 * grid.rank(at) + 2).abs_diff(grid.ranks())
        };
        let from = grid.squares().iter().min_by_key(off_centre).expect("a board has a square");
        let piece = |role: Role| Piece::new(Color::White, role);
        self.roles().map(|role| self.sketch(&tables, piece(role), from)).collect()
    }

    fn sketch(&self, tables: &Tables, piece: Piece, from: Square) -> String {
        let reach = tables.reach(piece, from);
        // The clearest screen stands a little way off, with a long slide after it.
        let legs = tables.legs(reach).iter();
        let shown = legs.max_by_key(|leg| (leg.approach.len().min(2), leg.ray.len()));
        let screen = shown.map_or(SquareSet::EMPTY, |leg| leg.screen);
        let targets = tables.targets(reach, screen);
        draw(self.grid(), |square| {
            match (targets.moves.contains(square), targets.captures.contains(square)) {
                _ if square == from => self.letter(piece),
                _ if screen.contains(square) => '#',
                (true, true) => 'x',
                (true, false) => 'm',
                (false, true) => 'c',
                (false, false) => '.',
            }
        })
    }
}
