//! What every group of rows is made of: the sizes of features, the handing out of row numbers, and
//! the axes by which a group describes itself.

/// A row's number has 16 bits.
pub const MAX_ROWS: usize = 1 << 16;

// How many cases each feature tells apart. Larger numbers fall into the last case.

/// Attackers of a piece: none, one or more, for each of the two sides.
pub const ATTACKS: usize = 9;
/// Quarters of [`PLIES_LEFT`].
pub const STAGES: usize = 4;
/// How many more of a role the mover has, from −4 to 4.
pub const SURPLUS: usize = 9;
/// Plies until the next phase.
pub const PLIES_LEFT: usize = 16;
/// Ranges of plies until the no-progress draw.
pub const PROGRESS: usize = 21;
/// Legal moves.
pub const MOBILITY: usize = 40;
/// Moves that the repetition rule bars.
pub const BARRED: usize = 3;
/// Safe squares beside a king.
pub const FLIGHTS: usize = 9;
/// Combinations of a move's four flags.
pub const MOVE_FLAGS: usize = 16;

/// Hands out consecutive ranges of a table's rows.
#[derive(Default)]
pub struct RowAllocator {
    pub used: usize,
}

impl RowAllocator {
    /// Reserves `count` rows, and returns the first.
    pub fn take(&mut self, count: usize) -> usize {
        let first = self.used;
        self.used += count;
        first
    }
}

/// One dimension of a group of rows.
#[derive(Clone, Copy, Debug)]
pub enum Axis {
    Rule,
    Role,
    /// No piece, and then each role.
    Victim,
    File,
    Square,
    /// So many cases, which mean the same in every game.
    Fixed(usize),
}

/// The mover, and then the other player.
pub const SIDE: Axis = Axis::Fixed(2);

/// A row for each combination along some axes, with the last axis changing fastest.
#[derive(Debug)]
pub struct RowGroup {
    pub name: &'static str,
    pub first: usize,
    pub axes: Vec<Axis>,
}

impl RowGroup {
    pub fn new(name: &'static str, first: usize, axes: &[Axis]) -> RowGroup {
        RowGroup { name, first, axes: axes.to_vec() }
    }
}
