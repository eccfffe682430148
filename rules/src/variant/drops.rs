//! The `[hands]` of a definition.
//!
//! All its rules on where a piece may be dropped are combined here into one set of squares for each
//! piece, so that the engine has only occupied squares and full files left to remove.

use toml::Value;

use super::fields::{Fault, Field};
use super::pawns::Pawns;
use super::pieces::Mark;
use super::promotion::Promotions;
use super::region;
use super::scope::{self, Scope};
use crate::piece::RoleSet;
use crate::{ByColor, Piece, Role, SquareSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Drops {
    /// Whether what is captured goes to the capturer's hand.
    pub captures: bool,
    /// Whether a promoted piece goes there as what it was.
    pub demotes: bool,
    /// By piece, what it is in hand once captured.
    pub held_as: Vec<Role>,
    /// By piece, where it may be dropped.
    pub squares: Vec<SquareSet>,
    /// By role, the most that a drop may leave on one file.
    pub per_file: Vec<Option<u8>>,
    pub may_check: bool,
    /// What a move can drop. It is empty where pieces enter only at gates.
    pub droppable: Vec<Droppable>,
    /// By role, what its drop takes from the hand.
    pub taken_from: Vec<Role>,
    /// The roles whose drop loses if it mates.
    pub may_not_mate: ByColor<RoleSet>,
    /// The roles that must be dropped before any other move is made.
    pub forced: ByColor<RoleSet>,
    /// The roles that must be shared out between the light squares and the dark.
    pub both_colors: ByColor<RoleSet>,
    /// Whether a king and a rook that are dropped in place may castle.
    pub gives_castling: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Droppable {
    /// What lands on the board.
    pub role: Role,
    /// What leaves the hand.
    pub held: Role,
}

/// The most pieces that `per_file` may allow.
pub const MAX_PER_FILE: i32 = 64;

/// What becomes of captured pieces. It decides which roles there are, so it is read before them.
pub struct Recycling {
    /// Whether they go to the capturer's hand.
    pub captures: bool,
    /// Whether a promoted piece goes there as what it was.
    pub demotes: bool,
}

impl Recycling {
    pub fn read(field: &Field) -> Result<Recycling, Fault> {
        let captures = field.get("captures").flag(false)?;
        let demotes = field.get("demote").flag(true)? && captures;
        Ok(Recycling { captures, demotes })
    }
}

impl Drops {
    pub fn read(
        field: &Field,
        scope: &Scope,
        pawns: &Pawns,
        promotions: &Promotions,
    ) -> Result<Drops, Fault> {
        field.check_keys(&[
            "captures",
            "demote",
            "squares",
            "piece_squares",
            "per_file",
            "may_check",
            "drops",
            "promoted",
            "may_not_mate",
            "forced",
            "both_colors",
            "castling",
        ])?;
        let grid = scope.grid;
        let Recycling { captures, demotes } = Recycling::read(field)?;
        let held_as = |piece: Piece| {
            let kind = scope.kind(piece.role());
            let plain = match kind.mark {
                Mark::FromPawn => pawns.roles[piece.color()].iter().next(),
                Mark::Promoted(origin) if demotes => scope.marked(origin, Mark::None),
                _ => scope.marked(kind.letter, Mark::None),
            };
            plain.unwrap_or(piece.role())
        };

        let drops_promoted = field.get("promoted").flag(false)?;
        let taken_from = |role: Role| match scope.kind(role).mark {
            Mark::Promoted(origin) if drops_promoted => {
                scope.marked(origin, Mark::None).unwrap_or(role)
            }
            _ => role,
        };
        let roles = || scope.roles_where(|_| true).iter();
        let may_drop = field.get("drops").flag(true)?;
        let droppable = roles().map(|role| Droppable { role, held: taken_from(role) });
        let forced = match field.get("forced").value {
            Some(Value::Boolean(true)) => ByColor::from_fn(|_| roles().collect()),
            Some(Value::Boolean(false)) => ByColor::default(),
            _ => scope.roles(&field.get("forced"), RoleSet::EMPTY)?,
        };

        let everywhere = grid.squares();
        let shared = region::read(&field.get("squares"), grid, everywhere)?;
        let own = scope::by_letter(&field.get("piece_squares"), scope.known, |field| {
            region::read(field, grid, everywhere)
        })?;
        let squares = |piece: Piece| {
            let color = piece.color();
            let kind = scope.kind(piece.role());
            let held = taken_from(piece.role());
            let own = match own.get(&scope.kind(held).letter) {
                Some(squares) => squares[color],
                None if pawns.roles[color].contains(piece.role()) => {
                    !(grid.whole_rank(color, 0) | promotions.pawn_zone(piece))
                }
                None => everywhere,
            };
            shared[color] & own & kind.region(color) & !promotions.dead_ends(piece)
        };

        let limits = scope::by_letter(&field.get("per_file"), scope.known, |field| {
            field.number(0..=MAX_PER_FILE)
        })?;
        let per_file =
            scope.pieces.iter().map(|kind| limits.get(&kind.letter).map(|&most| most as u8));
        Ok(Drops {
            captures,
            demotes,
            held_as: scope.all_pieces().map(held_as).collect(),
            squares: scope.all_pieces().map(squares).collect(),
            per_file: per_file.collect(),
            may_check: field.get("may_check").flag(true)?,
            droppable: droppable.filter(|_| may_drop).collect(),
            taken_from: roles().map(taken_from).collect(),
            may_not_mate: scope.roles(&field.get("may_not_mate"), RoleSet::EMPTY)?,
            forced,
            both_colors: ByColor::try_from_fn(|color| {
                let listed = scope.roles(&field.get("both_colors"), RoleSet::EMPTY)?[color];
                Ok(roles()
                    .filter(|&it| listed.contains(it) && scope.kind(it).mark == Mark::None)
                    .collect())
            })?,
            gives_castling: field.get("castling").flag(false)?,
        })
    }

    /// Whether some rule on drops must look at each move.
    pub fn bars_some(&self) -> bool {
        !self.may_check || [self.forced, self.both_colors] != [ByColor::default(); 2]
    }
}
