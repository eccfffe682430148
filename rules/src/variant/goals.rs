//! The `[reach]` and `[extinction]` of a definition.
//!
//! These are only the goals as they are written. The crate's `goals` module tests a position for
//! them.

use serde::Serialize;

use super::fields::{Fault, Field, MAX_PIECES};
use super::scope::{self, Scope};
use super::{Verdict, region};
use crate::piece::RoleSet;
use crate::{ByColor, SquareSet};

/// When pieces on their goal have won.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Arrival {
    AtOnce,
    /// Once no enemy attacks them.
    Unattacked,
    /// If they are still there after the reply.
    Survived,
    UnattackedOrSurvived,
    /// At once, but Black may draw by arriving on the very next move.
    Race,
}

/// A win by reaching squares.
#[derive(Clone, Debug, PartialEq)]
pub struct ReachGoal {
    pub squares: ByColor<SquareSet>,
    pub roles: ByColor<RoleSet>,
    /// How many pieces must be there together.
    pub count: usize,
    /// Whether one is enough if the goal has no empty square.
    pub or_full: bool,
    pub arrival: Arrival,
}

impl ReachGoal {
    pub fn read(field: &Field, scope: &Scope) -> Result<Option<ReachGoal>, Fault> {
        field.check_keys(&["squares", "pieces", "count", "or_full", "when"])?;
        if !field.is_given() {
            return Ok(None);
        }
        if !field.get("squares").is_given() {
            return Err(field.fault("[reach] has no squares; write some, as in squares = \"*8\""));
        }
        let reach = ReachGoal {
            squares: region::read(&field.get("squares"), scope.grid, SquareSet::EMPTY)?,
            roles: scope.roles(&field.get("pieces"), RoleSet::ALL)?,
            count: field.get("count").count(1..=MAX_PIECES, 1)?,
            or_full: field.get("or_full").flag(false)?,
            arrival: field.get("when").choice(&[
                Arrival::AtOnce,
                Arrival::Unattacked,
                Arrival::Survived,
                Arrival::UnattackedOrSurvived,
                Arrival::Race,
            ])?,
        };
        // With no squares, a file turns off the goal that it inherits.
        let has_squares = reach.squares.iter().any(|squares| !squares.is_empty());
        Ok(has_squares.then_some(reach))
    }
}

/// An ending by running out of pieces.
#[derive(Clone, Debug, PartialEq)]
pub struct Extinction {
    /// It is enough to run out of any one of these.
    pub kinds: ByColor<Vec<RoleSet>>,
    /// A side has run out of a kind when it has at most this many.
    pub left: usize,
    /// The least that the other side must have of that kind.
    pub opponent_needs: usize,
    /// Whether a side that has run out has one more move, to take the other below its need.
    pub reply: bool,
    /// The result for the side that has run out.
    pub result: Verdict,
}

impl Extinction {
    pub fn read(field: &Field, scope: &Scope) -> Result<Option<Extinction>, Fault> {
        field.check_keys(&["pieces", "left", "opponent_needs", "reply", "result"])?;
        if !field.is_given() {
            return Ok(None);
        }
        let read_kinds = |field: &Field| {
            let letters = scope::letters(field, &format!("*{}", scope.known))?;
            let kind = |letter: char| match letter {
                '*' => RoleSet::ALL,
                _ => scope.lettered(&letter.to_string()),
            };
            Ok(letters.chars().map(kind).collect())
        };
        let pieces = field.get("pieces");
        let default = if pieces.is_given() { Vec::new() } else { vec![RoleSet::ALL] };
        let kinds = ByColor::try_from_fn(|color| {
            Ok(pieces.side(color)?.optional(read_kinds)?.unwrap_or(default.clone()))
        })?;
        let results = [Verdict::Loss, Verdict::Win, Verdict::Draw];
        let extinction = Extinction {
            kinds,
            left: field.get("left").count(0..=MAX_PIECES - 1, 0)?,
            opponent_needs: field.get("opponent_needs").count(0..=MAX_PIECES, 0)?,
            reply: field.get("reply").flag(false)?,
            result: field.get("result").choice(&results)?,
        };
        // With no pieces, a file turns off the goal that it inherits.
        let has_kinds = extinction.kinds.iter().any(|kinds| !kinds.is_empty());
        Ok(has_kinds.then_some(extinction))
    }
}
