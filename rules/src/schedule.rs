//! Which colour-changing rule is in force, and the move counters that decide it.
//!
//! A variant's rules take turns in a fixed cycle of phases. The phase follows from the ply alone,
//! so a FEN need not state it. In play, a [`Clock`] counts it down move by move.

use crate::setup::Setup;
use crate::{ByColor, Color, ColorRule, Options, zobrist};

/// A point in the cycle of rules.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Phase {
    /// The rule for the side to move.
    pub rule: ColorRule,
    /// The rule of the next phase.
    pub next: ColorRule,
    /// The phase's index in [`Options::phases`].
    pub index: u8,
    /// The plies that remain in this phase, counting the one to be played.
    pub plies_left: u16,
}

impl Phase {
    fn start(options: &Options, index: usize) -> Phase {
        let phases = &options.phases;
        let index = index % phases.len();
        Phase {
            rule: phases[index],
            next: phases[(index + 1) % phases.len()],
            index: index as u8,
            plies_left: 2 * options.moves_in_phase(index),
        }
    }

    /// The phase once `ply` plies of a game have been played, counted from White's first move.
    pub fn at_ply(options: &Options, ply: u32) -> Phase {
        let plies = |index: usize| 2 * u32::from(options.moves_in_phase(index));
        let mut rest = ply % options.cycle_plies();
        let mut index = 0;
        while rest >= plies(index) {
            rest -= plies(index);
            index += 1;
        }
        let mut phase = Phase::start(options, index);
        phase.plies_left -= rest as u16;
        phase
    }
}

/// Everything about a position that follows from counting moves.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Clock {
    /// Plies since White's first move, so its parity is the side to move.
    pub ply: u32,
    /// Plies since a capture or pawn move.
    pub halfmoves: u32,
    /// How many of the positions before this one could occur again.
    pub reversible: u32,
    pub phase: Phase,
    /// The checks that each side has given, where they are counted.
    pub checks: ByColor<u8>,
}

impl Clock {
    pub fn new(options: &Options, setup: &Setup) -> Clock {
        let ply = 2 * (setup.fullmove - 1) + setup.turn as u32;
        let phase = Phase::at_ply(options, ply);
        Clock { ply, halfmoves: setup.halfmoves, reversible: 0, phase, checks: setup.checks }
    }

    /// The hash of the side to move and the counts of checks.
    pub fn key(&self) -> u64 {
        let checks = |color: Color| zobrist::checks(color, self.checks[color]);
        self.turn().pick(0, zobrist::BLACK_TO_MOVE) ^ checks(Color::White) ^ checks(Color::Black)
    }

    /// Counts a check by the side that has just moved, and returns the change to the hash.
    pub fn count_check(&mut self) -> u64 {
        let before = self.key();
        let mover = !self.turn();
        self.checks[mover] = self.checks[mover].saturating_add(1);
        before ^ self.key()
    }

    #[inline]
    pub fn turn(&self) -> Color {
        if self.ply.is_multiple_of(2) { Color::White } else { Color::Black }
    }

    /// Counts a move. `progress` resets the no-progress count, and `irreversible` says that no
    /// earlier position can occur again.
    #[inline]
    pub fn advance(&mut self, options: &Options, progress: bool, irreversible: bool) {
        self.ply += 1;
        self.halfmoves = if progress { 0 } else { self.halfmoves + 1 };
        self.reversible = if irreversible { 0 } else { self.reversible + 1 };
        self.phase.plies_left -= 1;
        if self.phase.plies_left == 0 {
            self.phase = Phase::start(options, usize::from(self.phase.index) + 1);
        }
    }
}
