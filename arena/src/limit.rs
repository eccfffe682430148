//! What a player in a match may spend on its moves, and the clock that holds it to that.
//!
//! A [`Limit`] is what the user asked for. During a game each player has a [`Budget`], which runs
//! its clock and turns the limit into the [`Limits`] of its next search.

use std::fmt;
use std::ops::RangeInclusive;
use std::str::FromStr;
use std::time::Duration;

use andernach_rules::{ByColor, Color};
use andernach_search::{Clock, Limits, Time};

/// The time that our own players leave unused on a clock, in case the system is slow to wake them.
const OVERHEAD: Duration = Duration::from_millis(5);
/// The largest number in a time control.
const MAX_SECONDS: f64 = 1e6;
/// The times that a move may be given.
const MOVE_MILLISECONDS: RangeInclusive<f64> = 0.01..=1e9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Limit {
    /// The nodes for each move.
    Nodes(u64),
    /// The time for each move. Nobody loses by taking longer.
    Time(Duration),
    Clock(TimeControl),
}

impl Limit {
    /// What a search is told at the start of a game.
    pub fn first_move(self) -> Limits {
        let budget = Budget::new(self);
        budget.limits(Color::White, &budget)
    }
}

impl fmt::Display for Limit {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Limit::Nodes(nodes) => write!(f, "{nodes} nodes"),
            Limit::Time(time) => write!(f, "{} ms", time.as_secs_f64() * 1e3),
            Limit::Clock(control) => control.fmt(f),
        }
    }
}

/// Reads a time for a move, as in `10` or `0.5`.
pub fn milliseconds(text: &str) -> Result<Duration, String> {
    match text.parse::<f64>() {
        Ok(number) if MOVE_MILLISECONDS.contains(&number) => {
            Ok(Duration::from_secs_f64(number / 1e3))
        }
        _ => Err("write a number of milliseconds, from 0.01".into()),
    }
}

/// Written as in PGN and Cute Chess: `60`, `10+0.1`, `2:30+1` or `40/60+0.6`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TimeControl {
    /// The moves in a period. After each period the base time is added again.
    pub moves: Option<u32>,
    pub base: Duration,
    /// Added after each move.
    pub increment: Duration,
}

impl TimeControl {
    fn parse(text: &str) -> Option<TimeControl> {
        let (moves, text) = match text.split_once('/') {
            Some((moves, rest)) => (Some(moves.trim().parse().ok().filter(|&n| n > 0)?), rest),
            None => (None, text),
        };
        let (base, increment) = text.split_once('+').unwrap_or((text, "0"));
        let (minutes, base) = base.split_once(':').unwrap_or(("0", base));
        let seconds = |text: &str| {
            let number = text.trim().parse().ok();
            number.filter(|n| (0.0..=MAX_SECONDS).contains(n)).map(Duration::from_secs_f64)
        };
        let base = 60 * seconds(minutes)? + seconds(base)?;
        (!base.is_zero()).then_some(TimeControl { moves, base, increment: seconds(increment)? })
    }
}

impl FromStr for TimeControl {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<TimeControl, Self::Err> {
        TimeControl::parse(text).ok_or(
            "write the seconds for the game and those added each move, as in 10+0.1, \
             or 40/60 for 40 moves in 60 seconds",
        )
    }
}

impl fmt::Display for TimeControl {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(moves) = self.moves {
            write!(f, "{moves}/")?;
        }
        write!(f, "{}", self.base.as_secs_f64())?;
        if !self.increment.is_zero() {
            write!(f, "+{}", self.increment.as_secs_f64())?;
        }
        Ok(())
    }
}

/// One player's limit during a game.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Budget {
    limit: Limit,
    /// The time on its clock, if it has one.
    left: Duration,
    moves_made: u32,
}

impl Budget {
    pub fn new(limit: Limit) -> Budget {
        let left = if let Limit::Clock(control) = limit { control.base } else { Duration::ZERO };
        Budget { limit, left, moves_made: 0 }
    }

    /// The limits of its next move. An opponent with no clock is shown as having the same.
    pub fn limits(&self, mover: Color, opponent: &Budget) -> Limits {
        let control = match self.limit {
            Limit::Nodes(nodes) => return Limits::nodes(nodes),
            Limit::Time(time) => return Limits::movetime(time),
            Limit::Clock(control) => control,
        };
        let mut clock = Clock {
            left: ByColor::new(self.left, self.left),
            increment: ByColor::new(control.increment, control.increment),
            moves_to_go: control.moves.map(|moves| moves - self.moves_made % moves),
            overhead: OVERHEAD,
        };
        if let Limit::Clock(other) = opponent.limit {
            clock.left[!mover] = opponent.left;
            clock.increment[!mover] = other.increment;
        }
        Limits { time: Some(Time::Clock(clock)), ..Limits::default() }
    }

    /// Takes a move's time off the clock. False if there was not so much on it.
    pub fn spend(&mut self, time: Duration) -> bool {
        let Limit::Clock(control) = self.limit else { return true };
        let Some(left) = self.left.checked_sub(time) else { return false };
        self.left = left + control.increment;
        self.moves_made += 1;
        if control.moves.is_some_and(|moves| self.moves_made.is_multiple_of(moves)) {
            self.left += control.base;
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn time_controls_read_as_cute_chess_writes_them() {
        for (text, shown) in [("10+0.1", "10+0.1"), ("2:30", "150"), ("40/60 + 1", "40/60+1")] {
            assert_eq!(text.parse::<TimeControl>().unwrap().to_string(), shown);
        }
        for text in ["", "0", "0/10", "10+", "-1", "nan", "1e300", "10+0.1+1", "fast"] {
            assert!(text.parse::<TimeControl>().is_err(), "{text}");
        }
    }

    #[test]
    fn a_clock_gains_its_increment_and_its_next_period_and_can_run_out() {
        let seconds = Duration::from_secs;
        let mut budget = Budget::new(Limit::Clock("2/10+1".parse().unwrap()));
        for (spent, left, moves_to_go) in [(4, 7, 1), (7, 11, 2)] {
            assert!(budget.spend(seconds(spent)));
            let limits = budget.limits(Color::Black, &Budget::new(Limit::Nodes(1)));
            let Some(Time::Clock(clock)) = limits.time else { panic!("{limits:?}") };
            assert_eq!(clock.left[Color::Black], seconds(left));
            assert_eq!(clock.moves_to_go, Some(moves_to_go));
        }
        assert!(!budget.spend(seconds(12)));
    }
}
