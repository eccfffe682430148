//! The `[reach]` and `[extinction]` of a definition.

use super::fields::{Fault, Field};
use super::scope::{self, Scope};
use super::{Verdict, region};
use crate::piece::RoleSet;
use crate::{ByColor, SquareSet};

/// When pieces on their goal have won.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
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
pub struct Reach {
    pub squares: ByColor<SquareSet>,
    pub roles: ByColor<RoleSet>,
    /// How many pieces must be there together.
    pub count: usize,
    /// Whether one is enough if the goal has no empty square.
    pub or_full: bool,
    pub arrival: Arrival,
}

impl Reach {
    pub fn read(field: &Field, scope: &Scope) -> Result<Option<Reach>, Fault> {
        field.check_keys(&["squares", "pieces", "count", "or_full", "when"])?;
        if !field.is_given() {
            return Ok(None);
        }
        if !field.get("squares").is_given() {
            return Err(field.fault("[reach] has no squares; write some, as in squares = \"*8\""));
        }
        let reach = Reach {
            squares: region::read(&field.get("squares"), scope.grid, SquareSet::EMPTY)?,
            roles: scope.roles(&field.get("pieces"), RoleSet::ALL)?,
            count: field.get("count").count(1..=128, 1)?,
            or_full: field.get("or_full").flag(false)?,
            arrival: field.get("when").choice(&[
                ("at-once", Arrival::AtOnce),
                ("unattacked", Arrival::Unattacked),
                ("survived", Arrival::Survived),
                ("unattacked-or-survived", Arrival::UnattackedOrSurvived),
                ("race", Arrival::Race),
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
    /// So few count as having run out.
    pub left: usize,
    /// The other side must have so many of the kind.
    pub opponent_needs: usize,
    /// Whether a side that has run out has one more move, to take the other below its need.
    pub reply: bool,
    /// For the side that has run out.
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
        let usual = if pieces.is_given() { Vec::new() } else { vec![RoleSet::ALL] };
        let kinds = ByColor::try_from_fn(|color| {
            Ok(pieces.side(color)?.optional(read_kinds)?.unwrap_or(usual.clone()))
        })?;
        let results = [("loss", Verdict::Loss), ("win", Verdict::Win), ("draw", Verdict::Draw)];
        let extinction = Extinction {
            kinds,
            left: field.get("left").count(0..=127, 0)?,
            opponent_needs: field.get("opponent_needs").count(0..=128, 0)?,
            reply: field.get("reply").flag(false)?,
            result: field.get("result").choice(&results)?,
        };
        // With no pieces, a file turns off the goal that it inherits.
        let has_kinds = extinction.kinds.iter().any(|kinds| !kinds.is_empty());
        Ok(has_kinds.then_some(extinction))
    }
}
