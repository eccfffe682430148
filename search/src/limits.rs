//! What a search is asked for, when it must end, and how a clock is shared among moves.
//!
//! On a clock, a move's share is an equal part of the time left plus most of the increment. No move
//! may take more than half of what is left, so the clock never runs out.

use std::time::Duration;

use andernach_rules::{ByColor, Color, Game, Move};

use crate::Instant;

/// A search reads the time only once in this many nodes or simulations, since that is slow.
pub(crate) const NODES_PER_CLOCK_CHECK: u64 = 16;
/// A clock's time is spread as if this many moves were left, unless fewer are.
const MOVES_AHEAD: u32 = 32;
/// A hard position may take this many times a move's share of the clock.
const MAX_SHARES: u32 = 4;

/// Whether there is a deadline, and it has come.
#[inline]
pub(crate) fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// A search ends at the first limit that it reaches. With none it runs until it is stopped.
#[derive(Clone, Debug, PartialEq)]
pub struct Limits {
    pub nodes: Option<u64>,
    /// As [`Report::depth`](crate::Report::depth) counts it.
    pub depth: Option<u32>,
    pub time: Option<Time>,
    /// How many of the best moves get a line: UCI's MultiPV.
    pub lines: usize,
    /// If not empty, the only moves that may be chosen. They must be legal.
    pub moves: Vec<Move>,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { nodes: None, depth: None, time: None, lines: 1, moves: Vec::new() }
    }
}

impl Limits {
    pub fn nodes(nodes: u64) -> Limits {
        Limits { nodes: Some(nodes), ..Limits::default() }
    }

    pub fn movetime(time: Duration) -> Limits {
        Limits { time: Some(Time::Fixed(time)), ..Limits::default() }
    }

    pub fn with_lines(self, lines: usize) -> Limits {
        Limits { lines, ..self }
    }

    /// The moves among which the search chooses. A GUI may play on after a draw, so there are none
    /// only if the mover has none.
    pub fn root_moves(&self, game: &Game) -> Vec<Move> {
        let mut moves = Vec::new();
        game.moves_into(&mut moves);
        if !self.moves.is_empty() {
            moves.retain(|mv| self.moves.contains(mv));
        }
        moves
    }

    /// The time for this move, if there is a limit on it.
    pub fn allowance(&self, game: &Game) -> Option<Allowance> {
        Some(match self.time? {
            Time::Fixed(time) => Allowance { usual: time, most: time },
            Time::Clock(_) if game.survey().moves == 1 => Allowance::default(),
            Time::Clock(clock) => clock.allowance(game.turn()),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Time {
    /// To be used in full, since none of it is kept for later.
    Fixed(Duration),
    Clock(Clock),
}

/// A chess clock, as UCI gives it.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Clock {
    pub left: ByColor<Duration>,
    pub increment: ByColor<Duration>,
    /// The moves until more time is added, this one included.
    pub moves_to_go: Option<u32>,
    /// The time that each move is charged beyond its search, as for reaching the GUI.
    pub overhead: Duration,
}

/// The time for one move. The two are equal unless time that is saved can be used later.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Allowance {
    /// What a position of average difficulty should take.
    pub usual: Duration,
    /// The search is cut off here.
    pub most: Duration,
}

impl Clock {
    fn allowance(&self, mover: Color) -> Allowance {
        let moves = self.moves_to_go.unwrap_or(MOVES_AHEAD).clamp(1, MOVES_AHEAD);
        let spare = self.left[mover].saturating_sub(self.overhead);
        let share = spare / moves + self.increment[mover] * 3 / 4;
        let usual = share.saturating_sub(self.overhead / 2).min(spare / 2);
        Allowance { usual, most: (usual * MAX_SHARES).min(spare / 2) }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_clock_is_never_used_up() {
        let millis = Duration::from_millis;
        for (increment, moves_to_go) in [(0, None), (100, None), (0, Some(1)), (5000, Some(40))] {
            let mut clock = Clock { moves_to_go, overhead: millis(10), ..Clock::default() };
            clock.left[Color::Black] = millis(1000);
            clock.increment[Color::Black] = millis(increment);
            assert!(clock.allowance(Color::Black).usual >= millis(20));
            for _ in 0..1000 {
                let Allowance { usual, most } = clock.allowance(Color::Black);
                assert!(usual <= most && most + millis(10) <= clock.left[Color::Black]);
                clock.left[Color::Black] += millis(increment);
                clock.left[Color::Black] -= most;
            }
        }
    }
}
