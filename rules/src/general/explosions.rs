//! Explosions: a capture takes the capturer too, and the pieces around its target.
//!
//! No move may blow up one of the mover's own royal pieces. So a royal piece next to one of the
//! opponent's cannot be captured, and is not in check.

use super::Board;
use crate::engine::Engine;
use crate::variant::Tables;
use crate::{Color, ColorRule, Move, Square, SquareSet, Variant};

impl Board {
    /// The squares that this capture empties.
    pub(super) fn blast(&self, variant: &Variant, mv: Move) -> SquareSet {
        let around = variant.tables().neighbours[mv.to.index()] & self.occupied();
        let survivors = self.of_roles(around, variant.layout().blast_proof);
        let victim = self.captured(variant, mv).unwrap_or(mv.to);
        around & !survivors | mv.from.into() | mv.to.into() | victim.into()
    }

    pub(super) fn explode(&mut self, variant: &Variant, blast: SquareSet) {
        for square in (blast & self.occupied()).iter() {
            self.capture(variant, square);
        }
    }

    /// The squares on which this side's royal pieces are safe, since a capture there would blow up
    /// one of the other side's.
    #[inline]
    pub(super) fn shelter(&self, variant: &Variant, color: Color) -> SquareSet {
        let mut shelter = SquareSet::EMPTY;
        if variant.options().explosions {
            let neighbours = &variant.tables().neighbours;
            self.royals(variant, !color).for_each(|royal| shelter |= neighbours[royal.index()]);
        }
        shelter
    }

    /// The enemy pieces whose capture might blow up the mover's king, or a piece that shields it
    /// from one of these attackers. It gives all of them where that is not simple to tell.
    pub(super) fn risky_blasts(
        &self,
        tables: &Tables,
        possible_attackers: SquareSet,
        exposed_king: Option<Square>,
    ) -> SquareSet {
        let enemies = self.colors[!self.clock.turn()];
        let Some(king) = exposed_king.filter(|_| self.clock.phase.rule == ColorRule::None) else {
            return enemies;
        };
        let mut shields = SquareSet::EMPTY;
        possible_attackers.for_each(|enemy| {
            tables.for_each_route(tables.reach(self.piece(enemy), enemy), king, |passed, _| {
                shields |= passed & self.occupied();
            });
        });
        let mut risky = shields | tables.neighbours[king.index()];
        shields.for_each(|shield| risky |= tables.neighbours[shield.index()]);
        risky & enemies
    }

    pub(super) fn explodes(&self, variant: &Variant, mv: Move) -> bool {
        variant.options().explosions && self.captured(variant, mv).is_some()
    }

    /// Whether this move blows up one of the mover's own royal pieces.
    pub(super) fn blows_up_royal(&self, variant: &Variant, mv: Move) -> bool {
        self.explodes(variant, mv)
            && !(self.blast(variant, mv) & self.royals(variant, self.clock.turn())).is_empty()
    }

    /// Whether the mover's royal pieces outlive this capture, and are then safe or have won.
    pub(super) fn is_safe_blast(&self, variant: &Variant, mv: Move) -> bool {
        let us = self.clock.turn();
        let blast = self.blast(variant, mv);
        let royals = self.royals(variant, us);
        if !(blast & royals).is_empty() {
            return false;
        }
        let theirs = self.royal_candidates & self.colors[!us];
        let changes_royals = !(blast & self.royal_candidates).is_empty()
            || royals != self.royal_candidates & !theirs;
        if changes_royals || variant.has_conditions() {
            return self.after(variant, mv).checkers(variant, us).is_empty();
        }
        let enemies = self.colors[!us] & !blast;
        let occupied = self.occupied() & !blast;
        let mut exposed = (royals & !self.shelter(variant, us)).iter();
        exposed.all(|royal| self.attackers(variant.tables(), royal, enemies, occupied).is_empty())
    }
}
