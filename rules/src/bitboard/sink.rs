//! The three uses of generated moves: counting them, surveying them and listing them.
//!
//! The generator is generic over a [`Sink`], so each use is compiled apart and pays only for what
//! it needs.

use super::PAWN;
use crate::{Move, Role, Square};

/// Takes moves as sets, so that counting them needs no loop.
pub trait Sink {
    /// Whether the caller needs every square that the opponent attacks, and not only those beside
    /// the mover's king.
    const SURVEYS: bool = false;

    fn piece(&mut self, role: usize, from: usize, targets: u64);
    /// Each pawn comes from `step` squares before its target, modulo 64.
    fn pawns(&mut self, step: u32, targets: u64);
    fn promotion(&mut self, from: usize, to: usize, role: usize);
    /// What one of the mover's pieces attacks, or all its pawns in one direction.
    fn attacks(&mut self, _attacked: u64) {}
}

/// Only counts the moves.
pub struct Count(pub u32);

impl Sink for Count {
    #[inline]
    fn piece(&mut self, _: usize, _: usize, targets: u64) {
        self.0 += targets.count_ones();
    }

    #[inline]
    fn pawns(&mut self, _: u32, targets: u64) {
        self.0 += targets.count_ones();
    }

    #[inline]
    fn promotion(&mut self, _: usize, _: usize, _: usize) {
        self.0 += 1;
    }
}

/// The squares that one side attacks at least once, and at least twice.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub once: u64,
    pub twice: u64,
}

impl Coverage {
    #[inline]
    pub fn add(&mut self, attacked: u64) {
        self.twice |= self.once & attacked;
        self.once |= attacked;
    }
}

/// Gathers what a survey says of the mover: its moves, attacks and targets.
#[derive(Default)]
pub struct SurveySink {
    pub moves: u32,
    pub coverage: Coverage,
    /// By role, where it can go.
    pub targets: [u64; 6],
}

impl Sink for SurveySink {
    const SURVEYS: bool = true;

    #[inline]
    fn piece(&mut self, role: usize, _: usize, targets: u64) {
        self.moves += targets.count_ones();
        self.targets[role] |= targets;
    }

    #[inline]
    fn pawns(&mut self, _: u32, targets: u64) {
        self.piece(PAWN, 0, targets);
    }

    #[inline]
    fn promotion(&mut self, from: usize, to: usize, _: usize) {
        self.piece(PAWN, from, 1 << to);
    }

    #[inline]
    fn attacks(&mut self, attacked: u64) {
        self.coverage.add(attacked);
    }
}

/// Adds a move to each target. It writes four at a time and drops the surplus, since a loop of
/// the right length would end in a mispredicted branch for nearly every piece.
#[inline(always)]
fn append(moves: &mut Vec<Move>, mut targets: u64, from: impl Fn(usize) -> usize) {
    let end = moves.len() + targets.count_ones() as usize;
    loop {
        moves.extend((0..4).map(|_| {
            let to = targets.trailing_zeros() as usize;
            targets &= targets.wrapping_sub(1);
            Move::new(Square::at(from(to)), Square::at(to))
        }));
        if targets == 0 {
            return moves.truncate(end);
        }
    }
}

impl Sink for Vec<Move> {
    #[inline]
    fn piece(&mut self, _: usize, from: usize, targets: u64) {
        append(self, targets, |_| from);
    }

    #[inline]
    fn pawns(&mut self, step: u32, targets: u64) {
        append(self, targets, |to| origin(to, step));
    }

    #[inline]
    fn promotion(&mut self, from: usize, to: usize, role: usize) {
        self.push(Move { from: Square::at(from), to: Square::at(to), promotion: Role::new(role) });
    }
}

/// Where a pawn that came to `to` by this step stood.
#[inline]
pub fn origin(to: usize, step: u32) -> usize {
    to.wrapping_sub(step as usize) % 64
}
