//! The `[chase]` of a definition: which attacks may not be kept up for ever.

use super::fields::{Fault, Field};
use super::region;
use super::scope::{self, Scope};
use crate::{Piece, Role, SquareSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Chase {
    /// By role, its place in the order of worth, from 1. A piece of rank 0 may chase freely.
    pub ranks: Vec<u8>,
    /// By piece, the squares on which it may be chased freely.
    pub spared: Vec<SquareSet>,
}

impl Chase {
    pub fn read(field: &Field, scope: &Scope) -> Result<Option<Chase>, Fault> {
        field.check_keys(&["order", "free"])?;
        if field.is_given() && !field.get("order").is_given() {
            let fault = "[chase] has no order; list the pieces that may not chase, from the least \
                         to the greatest, as in order = [\"AB\", \"NC\", \"R\"]";
            return Err(field.fault(fault));
        }
        let order = field.get("order").items(Role::LIMIT)?;
        let order = order.iter().map(|item| scope::letters(item, scope.known));
        let order = order.collect::<Result<Vec<_>, _>>()?;
        let rank = |letter: char| order.iter().position(|letters| letters.contains(letter));
        let free = scope::by_letter(&field.get("free"), scope.known, |field| {
            region::read(field, scope.grid, SquareSet::EMPTY)
        })?;
        let spared = |piece: Piece| {
            free.get(&scope.kind(piece.role()).letter)
                .map_or(SquareSet::EMPTY, |it| it[piece.color()])
        };
        let chase = Chase {
            ranks: (scope.pieces.iter().map(|kind| rank(kind.letter).map_or(0, |at| at as u8 + 1)))
                .collect(),
            spared: scope.all_pieces().map(spared).collect(),
        };
        // With an empty order, a file turns off the rule that it inherits.
        Ok((!order.is_empty()).then_some(chase))
    }
}
