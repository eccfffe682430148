//! Sittuyin's promotion, which is a move of its own.
//!
//! A pawn that stands on its zone, or a side's last pawn anywhere, becomes the new piece where it
//! stands or on an empty square that the new piece reaches from there.
//!
//! One that stays on its square looks like a drop. So these moves name a role of their own, which
//! is never in hand: see [`Layout::landing_role`](crate::variant::Layout::landing_role).

use super::Board;
use crate::engine::Engine;
use crate::variant::Mark;
use crate::{Move, Piece, Variant};

impl Board {
    /// Appends the standing promotions, whether or not they are safe and quiet.
    pub(super) fn add_standing_promotions(&self, variant: &Variant, moves: &mut Vec<Move>) {
        let layout = variant.layout();
        let tables = variant.tables();
        let us = self.clock.turn();
        let pawns = self.holding(us, layout.pawns.roles[us]);
        for from in pawns.iter() {
            for zone in &layout.promotions.of(self.piece(from)).standing {
                if pawns.len() > 1 && !zone.squares.contains(from) {
                    continue;
                }
                let count = |role| self.holding(us, layout.alike(role)).len();
                for role in zone.choices.iter().filter(|&it| layout.promotions.has_room(it, count))
                {
                    let reach = tables.reach(Piece::new(us, role), from);
                    let steps = tables.targets(reach, self.occupied()).moves & !self.occupied();
                    let targets = (steps | from.into()).iter();
                    moves.extend(targets.map(|to| Move { from, to, promotion: Some(role) }));
                }
            }
        }
    }

    pub(super) fn is_standing_promotion(&self, variant: &Variant, mv: Move) -> bool {
        variant.layout().promotions.has_standing
            && mv.promotion.is_some_and(|role| variant.kind(role).mark == Mark::FromPawn)
    }

    /// Whether this is a standing promotion that gives check, or whose new piece attacks an enemy.
    pub(super) fn promotes_with_attack(&self, variant: &Variant, mv: Move) -> bool {
        if !self.is_standing_promotion(variant, mv) {
            return false;
        }
        let them = !self.clock.turn();
        let after = self.after(variant, mv);
        let attacked = after.targets_from(variant, mv.to, after.occupied()).captures;
        !(attacked & after.colors[them]).is_empty() || !after.checkers(variant, them).is_empty()
    }
}
