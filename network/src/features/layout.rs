//! Where each group of rows lies in the sparse net's input table and its policy table.
//!
//! The groups follow one another in the order in which they are allocated here. That order, and
//! each group's size, are part of a checkpoint's meaning: see [`super::VERSION`]. In a comment such
//! as "rule × piece × square" the last factor changes fastest, and a piece is a role and a side.

use andernach_rules::{Survey, Variant};

use super::activity::ActivityRows;
use super::big_counts::BigCountRows;
use super::extras::Extras;
use super::pawns::PawnRows;
use super::rows::{
    ATTACKS, BARRED, FLIGHTS, MAX_ROWS, MOBILITY, MOVE_FLAGS, PLIES_LEFT, PROGRESS, RowAllocator,
    STAGES, SURPLUS,
};
use super::tactics::TacticsRows;
use super::{Inputs, views};

/// Where each group of input rows starts.
#[derive(Debug)]
pub struct InputRows {
    /// Rule × piece × square.
    pub placed: usize,
    /// Rule × piece × whether each side attacks it never, once or more often. Rows that also know
    /// the square are met too seldom, and learn mostly noise.
    pub attacked: usize,
    /// Rule × a role that the mover can take × the first class that can × whether it is defended.
    pub capturable: usize,
    /// Rule × the quarter of a phase that is left × role × how many more of it the mover has.
    pub material: usize,
    /// Rule × next rule × plies until it.
    pub cycle: usize,
    /// Plies until the no-progress draw.
    pub progress: usize,
    /// Rule × in check × legal moves.
    pub mobility: usize,
    /// Rule × moves that repetition bars.
    pub barred: usize,
    /// Rule × side × safe squares beside its king.
    pub flights: usize,
    /// Side × the file of a rook that may castle.
    pub castling: usize,
    pub en_passant: usize,
    /// Black is to move, where the board or the rules look different from the two sides.
    pub black: Option<usize>,
    pub extras: Option<Box<Extras>>,
    pub pawns: Option<PawnRows>,
    pub activity: Option<ActivityRows>,
    pub big_counts: Option<BigCountRows>,
    /// The rows of the whole table.
    pub count: usize,
}

impl InputRows {
    pub fn new(variant: &Variant, inputs: Inputs) -> InputRows {
        let grid = variant.grid();
        let rules = variant.color_rules().len();
        let roles = variant.pieces().len();
        let mut rows = RowAllocator::default();
        InputRows {
            placed: rows.take(rules * 2 * roles * grid.area()),
            attacked: rows.take(rules * 2 * roles * ATTACKS),
            capturable: rows.take(rules * roles * Survey::CLASSES * 2),
            material: rows.take(rules * STAGES * roles * SURPLUS),
            cycle: rows.take(rules * rules * PLIES_LEFT),
            progress: rows.take(PROGRESS),
            mobility: rows.take(rules * 2 * MOBILITY),
            barred: rows.take(rules * BARRED),
            flights: rows.take(rules * 2 * FLIGHTS),
            castling: rows.take(2 * grid.files()),
            en_passant: rows.take(1),
            black: views::sides_differ(variant).then(|| rows.take(1)),
            extras: Extras::new(variant, &mut rows).map(Box::new),
            pawns: inputs.pawns.then(|| PawnRows::new(variant, &mut rows)),
            activity: ActivityRows::new(variant, inputs, &mut rows),
            big_counts: inputs.big_counts.then(|| BigCountRows::new(variant, &mut rows)).flatten(),
            count: rows.used,
        }
    }
}

/// Where each group of policy rows starts.
#[derive(Debug)]
pub struct PolicyRows {
    /// Rule × the role after any promotion × target.
    pub to: usize,
    /// Role × origin.
    pub from: usize,
    /// Rule × role × victim × (target attacked, target defended, gives check, uncovers check).
    pub kind: usize,
    /// Role × target, which a drop has in place of an origin. A gating has the entering role × the gate.
    pub dropped: Option<usize>,
    pub has_gating: bool,
    /// A game with all four rules and over 22 roles has no room for these, and goes without.
    pub tactics: Option<TacticsRows>,
    /// The rows of the whole table.
    pub count: usize,
}

impl PolicyRows {
    pub fn new(variant: &Variant, inputs: Inputs) -> PolicyRows {
        let area = variant.grid().area();
        let rules = variant.color_rules().len();
        let roles = variant.pieces().len();
        let mut rows = RowAllocator::default();
        PolicyRows {
            to: rows.take(rules * roles * area),
            from: rows.take(roles * area),
            kind: rows.take(rules * roles * (roles + 1) * MOVE_FLAGS),
            dropped: variant.outline().has_hands.then(|| rows.take(roles * area)),
            has_gating: variant.outline().has_gating,
            tactics: (inputs.tactics && rows.used + TacticsRows::count(variant) <= MAX_ROWS)
                .then(|| TacticsRows::new(variant, &mut rows)),
            count: rows.used,
        }
    }
}
