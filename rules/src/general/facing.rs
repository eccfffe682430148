//! Kings that face each other along a file or a rank, with nothing between them.
//!
//! In xiangqi no move may bring that about. In janggi it is called bikjang, and must be ended at
//! once or accepted by a pass. Neither is a check.

use super::Board;
use crate::engine::Engine;
use crate::{Color, Move, Rebirth, Square, SquareSet, Variant};

/// The squares between two that share a file or a rank, missing ones included.
#[inline]
pub fn between(variant: &Variant, a: Square, b: Square) -> Option<SquareSet> {
    let file = variant.tables().files[a.index()];
    let inner = SquareSet::span(a.min(b), a.max(b)) & !(SquareSet::from(a) | b.into());
    if file.contains(b) {
        Some(inner & file)
    } else {
        (variant.grid().rank(a) == variant.grid().rank(b)).then_some(inner)
    }
}

impl Board {
    /// Whether one of this side's kings would face a king on this square.
    pub(super) fn faces(
        &self,
        variant: &Variant,
        color: Color,
        square: Square,
        occupied: SquareSet,
    ) -> bool {
        let obstacles = occupied | !variant.grid().squares();
        let is_open = |line: SquareSet| (line & obstacles).is_empty();
        let mut kings = self.royals(variant, color).iter();
        kings.any(|king| between(variant, king, square).is_some_and(is_open))
    }

    pub(super) fn has_facing_kings(&self, variant: &Variant) -> bool {
        let mut kings = self.royals(variant, Color::White).iter();
        kings.any(|king| self.faces(variant, Color::Black, king, self.occupied()))
    }

    /// The squares that a move must leave to let kings face each other that do not yet. It is all of
    /// them where that is not simple to tell.
    pub(super) fn squares_keeping_kings_apart(&self, variant: &Variant) -> SquareSet {
        let is_simple = variant.has_one_king()
            && variant.options().rebirth == Rebirth::None
            && self.en_passant.is_none();
        if !is_simple {
            return SquareSet::ALL;
        }
        let [white, black] = Color::ALL.map(|color| self.king(color));
        self.royal_candidates | between(variant, white, black).unwrap_or_default()
    }

    /// Whether the kings face each other after this move, or as the king castles.
    pub(super) fn lets_kings_face(&self, variant: &Variant, mv: Move) -> bool {
        let us = self.clock.turn();
        let mv = self.ungated(variant, mv).unwrap_or(mv);
        let changes_only_its_squares = mv.promotion.is_none()
            && self.en_passant() != Some(mv.to)
            && !variant.options().explosions
            && variant.options().rebirth == Rebirth::None;
        let king = self.royals(variant, us).single().filter(|_| changes_only_its_squares);
        let castle = self.castle_of(variant, mv);
        let occupied = self.occupied() & !SquareSet::from(mv.from) | mv.to.into();
        match (king, castle) {
            (Some(king), None) if !self.royal_candidates.contains(mv.to) => {
                self.faces(variant, !us, if king == mv.from { mv.to } else { king }, occupied)
            }
            _ => {
                let mut crossed = castle.map_or(SquareSet::EMPTY, |it| it.crossed()).iter();
                let others = self.occupied() & !SquareSet::from(mv.from);
                crossed.any(|square| self.faces(variant, !us, square, others))
                    || self.after(variant, mv).has_facing_kings(variant)
            }
        }
    }
}
