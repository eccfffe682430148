//! Diagrams of how pieces move.
//!
//! They are drawn from the move tables, so they show what the engine really plays.

use super::{Tables, Targets};
use crate::diagram::draw;
use crate::{Color, Piece, Role, Square, SquareSet, Variant};

/// Where a white piece can go from near the middle of an empty board.
pub struct Sketch {
    /// The piece's own square.
    pub from: Square,
    /// Where another piece stands, if this one needs a screen.
    pub screen: SquareSet,
    /// Where it can move, and where it can capture.
    pub targets: Targets,
}

impl Variant {
    /// For each role, the diagram of its moves.
    #[doc(hidden)]
    pub fn move_diagrams(&self) -> Vec<Sketch> {
        let tables = Tables::new(self.layout()).unwrap_or_default();
        self.roles().map(|role| self.sketch_from(&tables, role)).collect()
    }

    /// For each role, a board with a white piece near its middle. `x` marks where it moves or
    /// captures, `m` where it only moves, and `c` where it only captures. A piece that needs a
    /// screen gets one, as `#`.
    pub fn sketches(&self) -> Vec<String> {
        let diagrams = self.roles().zip(self.move_diagrams());
        diagrams.map(|(role, sketch)| self.as_text(role, &sketch)).collect()
    }

    fn sketch_from(&self, tables: &Tables, role: Role) -> Sketch {
        let grid = self.grid();
        let off_centre = |&at: &Square| {
            (2 * grid.file(at) + 2).abs_diff(grid.files())
                + (2 * grid.rank(at) + 2).abs_diff(grid.ranks())
        };
        let from = grid.squares().iter().min_by_key(off_centre).expect("a board has a square");
        let reach = tables.reach(Piece::new(Color::White, role), from);
        // The clearest screen stands a little way off, with a long slide after it.
        let legs = tables.legs(reach).iter();
        let shown = legs.max_by_key(|leg| (leg.approach.len().min(2), leg.ray.len()));
        let screen = shown.map_or(SquareSet::EMPTY, |leg| leg.screen);
        Sketch { from, screen, targets: tables.targets(reach, screen) }
    }

    fn as_text(&self, role: Role, Sketch { from, screen, targets }: &Sketch) -> String {
        draw(self.grid(), |square| {
            match (targets.moves.contains(square), targets.captures.contains(square)) {
                _ if square == *from => self.letter(Piece::new(Color::White, role)),
                _ if screen.contains(square) => '#',
                (true, true) => 'x',
                (true, false) => 'm',
                (false, true) => 'c',
                (false, false) => '.',
            }
        })
    }
}
