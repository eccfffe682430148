//! A net's inputs: which rows of the sparse net's tables a position and its moves select, and the
//! planes of a ResNet.
//!
//! Each feature is a row of a table, and the net sums the rows that are selected. `layout` says
//! where each group of rows is, in the terms of `rows`. `position` selects those of the input table,
//! and `moves` those of the policy table. A net may also have named groups of [`Inputs`], which
//! `tactics`, `activity` and `pawns` select from a `scene`. `extras` adds rows that only some games
//! have, and `groups` describes every row so that a net can be carried to another game. All is seen
//! from the mover's side (`views`).
//!
//! "Rule" means a colour-changing rule, of which a variant's phases may have several.

mod activity;
mod attacks;
mod big_counts;
mod extras;
mod groups;
mod handover;
mod inputs;
mod king_safety;
mod layout;
mod moves;
mod pawns;
mod planes;
mod position;
mod rows;
mod scene;
mod tactics;
mod views;
mod worth;

use std::ops::Range;

use andernach_rules::{ColorRule, Game, Square, SquareSet, Variant};

pub use self::inputs::Inputs;
use self::layout::{InputRows, PolicyRows};
pub use self::moves::Scratch;
use self::rows::MAX_ROWS;
pub use self::rows::{Axis, RowGroup};
use self::views::Views;
use self::worth::Order;

/// Changes whenever a net's rows would mean something else to an earlier release. Version 2 brought
/// the named groups, and a net of version 1 is one that has none of them.
pub const VERSION: u32 = 2;

/// The encoder of one variant's positions and moves.
#[derive(Debug)]
pub struct Features {
    files: usize,
    area: usize,
    roles: usize,
    /// The rules that the variant knows. Each has rows and a value head of its own.
    rules: Vec<ColorRule>,
    /// By [`ColorRule`], its place in `rules`.
    slots: [usize; 4],
    views: Views,
    order: Order,
    /// By square, those next to it.
    neighbours: [SquareSet; Square::LIMIT],
    input: InputRows,
    policy: PolicyRows,
}

impl Features {
    pub fn new(variant: &Variant, inputs: Inputs) -> Features {
        let grid = variant.grid();
        let rules = variant.color_rules();
        let slots = ColorRule::ALL.map(|rule| rules.iter().position(|&r| r == rule).unwrap_or(0));
        let mut neighbours = [SquareSet::EMPTY; Square::LIMIT];
        for square in grid.squares().iter() {
            neighbours[square.index()] = grid.neighbours(square);
        }
        let input = InputRows::new(variant, inputs);
        let policy = PolicyRows::new(variant, inputs);
        assert!(input.count.max(policy.count) <= MAX_ROWS, "the limits on a variant see to this");
        Features {
            files: grid.files(),
            area: grid.area(),
            roles: variant.pieces().len(),
            rules,
            slots,
            views: Views::new(variant),
            order: Order::new(variant),
            neighbours,
            input,
            policy,
        }
    }

    pub fn input_rows(&self) -> usize {
        self.input.count
    }

    pub fn policy_rows(&self) -> usize {
        self.policy.count
    }

    /// The rows that add up to one move's policy vector.
    #[inline]
    pub fn rows_per_move(&self) -> usize {
        3 + usize::from(self.policy.tactics.is_some())
    }

    /// The rows for the schedule of phases. A position selects exactly one.
    pub fn cycle_rows(&self) -> Range<usize> {
        self.input.cycle..self.input.progress
    }

    /// Input rows that can serve as a bias for each rule: every rule has equally many, in the order
    /// of the rules, and a position selects exactly one of its own rule's.
    pub fn bias_rows(&self) -> Range<usize> {
        self.input.barred..self.input.flights
    }

    pub fn rules(&self) -> &[ColorRule] {
        &self.rules
    }

    /// The place in [`Features::rules`] of the rule in force.
    #[inline]
    pub fn slot(&self, game: &Game) -> usize {
        self.slots[game.phase().rule as usize]
    }
}

#[cfg(test)]
mod named_tests;
#[cfg(test)]
mod tests;
