//! The `king_safety` group: who attacks the squares beside each king, which roles have a safe check,
//! and how exposed the king is. Games without a royal piece on each side have no such rows.

use andernach_rules::{Color, Game, Role, Square, Variant};

use super::rows::{Axis, RowAllocator, RowGroup, SIDE};
use super::scene::{Bits, Scene, push_if};
use super::worth::PAWN;

// How many cases each feature tells apart. Larger numbers fall into the last case.

/// The squares beside the enemy king that one piece attacks, from 1.
const PRESSURES: usize = 3;
/// The squares beside a king that the enemy attacks.
const ATTACKED: usize = 6;
/// Those of them that only the king defends.
const WEAK: usize = 4;
/// The king's own pawns beside it.
const SHELTER: usize = 4;
const EXPOSURES: usize = ATTACKED * WEAK * SHELTER;

#[derive(Debug)]
pub struct KingRows {
    /// Rule × side × role × the piece's pressure.
    attackers: usize,
    /// Rule × side × a role that has a safe check × (by a move, by a drop).
    checks: usize,
    /// Rule × side × its king's exposure.
    exposures: usize,
    has_hands: bool,
}

/// Whether both sides start with a royal piece.
pub fn has_kings(variant: &Variant) -> bool {
    let start = Game::new(variant);
    Color::ALL.iter().all(|&color| !start.royals(color).is_empty())
}

impl KingRows {
    pub fn new(variant: &Variant, rows: &mut RowAllocator) -> KingRows {
        let sides = variant.color_rules().len() * 2;
        let roles = variant.pieces().len();
        KingRows {
            attackers: rows.take(sides * roles * PRESSURES),
            checks: rows.take(sides * roles * 2),
            exposures: rows.take(sides * EXPOSURES),
            has_hands: variant.has_hands(),
        }
    }

    pub fn groups(&self) -> [RowGroup; 3] {
        use Axis::{Fixed, Role, Rule};
        [
            RowGroup::new("king attackers", self.attackers, &[Rule, SIDE, Role, Fixed(PRESSURES)]),
            RowGroup::new("safe checks", self.checks, &[Rule, SIDE, Role, Fixed(2)]),
            RowGroup::new("king exposures", self.exposures, &[Rule, SIDE, Fixed(EXPOSURES)]),
        ]
    }

    /// The row of a piece that attacks these squares beside the enemy king, if there are any.
    #[inline(always)]
    pub fn attacker(&self, piece: usize, attacked: impl Bits, rows: &mut Vec<u16>) {
        let count = attacked.count();
        let case = count.clamp(1, PRESSURES) - 1;
        push_if(rows, count > 0, self.attackers + piece * PRESSURES + case);
    }

    /// The rows for this side's safe checks with one role, which can safely move to `safe_targets`.
    #[inline(always)]
    pub fn checks<B: Bits, const ORTHODOX: bool>(
        &self,
        scene: &Scene<B, ORTHODOX>,
        (side, role): (usize, Role),
        enemy_king: Square,
        [safe_targets, attacked_by_lesser]: [B; 2],
        rows: &mut Vec<u16>,
    ) {
        let may_drop =
            !ORTHODOX && self.has_hands && scene.game.in_hand(scene.piece(side, role)) > 0;
        if safe_targets == B::EMPTY && !may_drop {
            return;
        }
        let first = self.checks + 2 * scene.piece_row(side, role);
        let posts = scene.posts(side, role, enemy_king);
        push_if(rows, posts.meets(safe_targets), first);
        if may_drop {
            let hanging = scene.attacked[1 - side] & !scene.attacked[side];
            push_if(rows, posts.meets(scene.empty & !(attacked_by_lesser | hanging)), first + 1);
        }
    }

    /// The row of this side's king, which has the squares of `zone` beside it.
    #[inline(always)]
    pub fn exposure<B: Bits, const ORTHODOX: bool>(
        &self,
        scene: &Scene<B, ORTHODOX>,
        side: usize,
        zone: B,
        rows: &mut Vec<u16>,
    ) {
        let attacked = zone & scene.attacked[1 - side];
        let weak = (attacked & !scene.attacked_twice[side]).count().min(WEAK - 1);
        let shelter = (zone & scene.pieces(PAWN) & scene.owned[side]).count().min(SHELTER - 1);
        let case = (attacked.count().min(ATTACKED - 1) * WEAK + weak) * SHELTER + shelter;
        rows.push((self.exposures + (2 * scene.rule + side) * EXPOSURES + case) as u16);
    }
}
