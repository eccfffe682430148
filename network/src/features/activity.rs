//! The groups that follow from what each piece attacks. One pass over the pieces serves them all:
//! `mobility` and `threats`, which are here, and `king_safety` and `handover`.

use andernach_rules::{Role, Square, SquareSet, Variant};

use super::Inputs;
use super::attacks::Attacks;
use super::handover::HandoverRows;
use super::king_safety::{self, KingRows};
use super::rows::{Axis, RowAllocator, RowGroup, SIDE};
use super::scene::{Bits, Scene};
use super::worth::{PAWN, Ranked};

/// The cases of a piece's safe squares: exact up to 8, and then in pairs.
const SAFE_SQUARES: usize = 16;

#[derive(Debug)]
pub struct ActivityRows {
    has_kings: bool,
    /// Rule × side × role × the safe squares that the piece can go to. Pawns and kings have none.
    mobility: Option<usize>,
    /// Rule × least attacker × victim × whether it is defended, for the mover's pieces.
    threats: Option<usize>,
    king_safety: Option<KingRows>,
    handover: Option<HandoverRows>,
}

/// A side's king.
#[derive(Clone, Copy)]
struct King<B> {
    square: Square,
    /// The squares beside it.
    zone: B,
}

impl ActivityRows {
    /// None if the game has no use for any group that is asked for.
    pub fn new(variant: &Variant, inputs: Inputs, rows: &mut RowAllocator) -> Option<ActivityRows> {
        let rules = variant.color_rules().len();
        let roles = variant.pieces().len();
        let has_kings = king_safety::has_kings(variant);
        let first = rows.used;
        let activity = ActivityRows {
            has_kings,
            mobility: inputs.mobility.then(|| rows.take(rules * 2 * roles * SAFE_SQUARES)),
            threats: inputs.threats.then(|| rows.take(rules * roles * roles * 2)),
            king_safety: (inputs.king_safety && has_kings).then(|| KingRows::new(variant, rows)),
            handover: inputs.handover.then(|| HandoverRows::new(variant, rows)).flatten(),
        };
        (rows.used > first).then_some(activity)
    }

    pub fn groups(&self) -> Vec<RowGroup> {
        use Axis::{Fixed, Role, Rule};
        let mut groups = Vec::new();
        if let Some(first) = self.mobility {
            groups.push(RowGroup::new(
                "safe squares",
                first,
                &[Rule, SIDE, Role, Fixed(SAFE_SQUARES)],
            ));
        }
        if let Some(first) = self.threats {
            groups.push(RowGroup::new("threats", first, &[Rule, Role, Role, Fixed(2)]));
        }
        groups.extend(self.king_safety.iter().flat_map(KingRows::groups));
        groups.extend(self.handover.iter().flat_map(HandoverRows::groups));
        groups
    }

    /// Appends the position's rows. `neighbours` has, by square, those next to it.
    #[inline(always)]
    pub fn position<B: Bits, const ORTHODOX: bool>(
        &self,
        scene: &Scene<B, ORTHODOX>,
        neighbours: &[SquareSet; Square::LIMIT],
        rows: &mut Vec<u16>,
    ) {
        let king = |side: usize| {
            let square = scene.game.king(scene.colors[side]);
            King { square, zone: B::of(neighbours[square.index()]) }
        };
        let kings = [king(0), king(1)];
        let mut attacks = Attacks::new();
        let mut attacked = [B::EMPTY; 2];
        let mut by_lesser = attacked;
        scene.for_each_place(
            #[inline(always)]
            |place| {
                let Ranked { role, starts_tier } = scene.order()[place];
                if starts_tier {
                    by_lesser = attacked;
                }
                if (ORTHODOX || self.has_kings) && place + 1 == scene.order().len() {
                    attacked[0] |= scene.attacks_of(0, role);
                    attacked[1] |= scene.attacks_of(1, role);
                } else {
                    attacked[0] |= self.pieces(scene, (0, role), kings[1], by_lesser[1], rows);
                    attacked[1] |= self.pieces(scene, (1, role), kings[0], by_lesser[0], rows);
                }
                attacks.record(place, attacked);
            },
        );
        if let Some(first) = self.threats {
            let rule_index = scene.rule * scene.order().len().pow(2);
            let mut victims = attacks.victims(scene, 1);
            while let Some(victim) = victims.pop() {
                let capture = rule_index + attacks.capture(scene, 1, victim);
                rows.push((first + 2 * capture + scene.attacked[0].bit(victim)) as u16);
            }
        }
        for (side, King { zone, .. }) in kings.into_iter().enumerate() {
            if let Some(king_safety) = &self.king_safety {
                king_safety.exposure(scene, side, zone, rows);
            }
            if let Some(handover) = &self.handover {
                handover.side(scene, &attacks, side, zone, rows);
            }
        }
    }

    /// Appends the rows of one side's pieces of one role, and returns what they attack.
    #[inline(always)]
    fn pieces<B: Bits, const ORTHODOX: bool>(
        &self,
        scene: &Scene<B, ORTHODOX>,
        (side, role): (usize, Role),
        enemy_king: King<B>,
        attacked_by_lesser: B,
        rows: &mut Vec<u16>,
    ) -> B {
        let mut attacked = B::EMPTY;
        let mut safe_targets = B::EMPTY;
        if role == PAWN {
            attacked = scene.attacks_of(side, role);
        } else {
            let piece = scene.piece_row(side, role);
            // A piece attacks its own target, so that is defended only if it is attacked twice.
            let hanging = scene.attacked[1 - side] & !scene.attacked_twice[side];
            let mut pieces = scene.pieces(role) & scene.owned[side];
            while let Some(from) = pieces.pop() {
                let sight = scene.sight(side, role, from);
                let safe = sight.targets & !(attacked_by_lesser | hanging);
                attacked |= sight.attacks;
                safe_targets |= safe;
                if let Some(first) = self.mobility {
                    let case = safe.count().min(4 + safe.count() / 2).min(SAFE_SQUARES - 1);
                    rows.push((first + piece * SAFE_SQUARES + case) as u16);
                }
                if let Some(king_safety) = &self.king_safety {
                    king_safety.attacker(piece, sight.attacks & enemy_king.zone, rows);
                }
            }
        }
        if let Some(king_safety) = &self.king_safety {
            let squares = [safe_targets, attacked_by_lesser];
            king_safety.checks(scene, (side, role), enemy_king.square, squares, rows);
        }
        attacked
    }
}
