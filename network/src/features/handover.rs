//! The `handover` group, for games in which a move can hand its piece over to the other side: how
//! many moves each side has that hand over nothing, under this rule and the next, and which captures
//! are on offer as the rule is about to change.

use andernach_rules::{ColorRule, Variant};

use super::attacks::Attacks;
use super::rows::{Axis, RowAllocator, RowGroup, SIDE};
use super::scene::{Bits, Scene};
use super::worth::PAWN;

// How many cases each feature tells apart. Larger numbers fall into the last case.

/// A side's moves that hand over nothing.
const FREE_MOVES: usize = 6;
/// A side's pawn steps, which are the cheapest moves where every quiet one hands over a piece.
const PAWN_STEPS: usize = 6;
/// The moves that are left in the phase after this one.
const STAGES: usize = 4;
/// The last plies of a phase. Earlier ones have no rows for their captures.
const LAST_PLIES: usize = 4;

#[derive(Debug)]
pub struct HandoverRows {
    /// Rule × side × stage × free moves under this rule × those under the next.
    free_moves: usize,
    /// Rule × side × stage × pawn steps.
    pawn_steps: usize,
    /// Rule × side × the last plies × least attacker × victim.
    captures: usize,
}

impl HandoverRows {
    /// None if no piece ever changes colour.
    pub fn new(variant: &Variant, rows: &mut RowAllocator) -> Option<HandoverRows> {
        let rules = variant.color_rules();
        let sides = rules.len() * 2;
        let roles = variant.pieces().len();
        rules.iter().any(|&rule| rule != ColorRule::None).then(|| HandoverRows {
            free_moves: rows.take(sides * STAGES * FREE_MOVES * FREE_MOVES),
            pawn_steps: rows.take(sides * STAGES * PAWN_STEPS),
            captures: rows.take(sides * LAST_PLIES * roles * roles),
        })
    }

    pub fn groups(&self) -> [RowGroup; 3] {
        use Axis::{Fixed, Role, Rule};
        let free_cases = Fixed(STAGES * FREE_MOVES * FREE_MOVES);
        [
            RowGroup::new("free moves", self.free_moves, &[Rule, SIDE, free_cases]),
            RowGroup::new("pawn steps", self.pawn_steps, &[Rule, SIDE, Fixed(STAGES * PAWN_STEPS)]),
            RowGroup::new(
                "late captures",
                self.captures,
                &[Rule, SIDE, Fixed(LAST_PLIES), Role, Role],
            ),
        ]
    }

    /// The rows of one side, whose king has the squares of `zone` beside it.
    #[inline(always)]
    pub fn side<B: Bits, const ORTHODOX: bool>(
        &self,
        scene: &Scene<B, ORTHODOX>,
        attacks: &Attacks<B>,
        side: usize,
        zone: B,
        rows: &mut Vec<u16>,
    ) {
        let mut steps = B::EMPTY;
        let mut pawns = scene.pieces(PAWN) & scene.owned[side];
        while let Some(from) = pawns.pop() {
            steps |= scene.steps(side, PAWN, from);
        }
        let mut victims = attacks.victims(scene, side);
        // A king never changes colour. Moves are counted by their targets, which is near enough.
        let king_moves = zone & !scene.owned[side] & !scene.attacked[1 - side];
        let free_moves = |rule: ColorRule| {
            let captures = if rule.flips(true) { B::EMPTY } else { victims };
            let quiets = if rule.flips(false) { B::EMPTY } else { steps | scene.attacked[side] };
            (king_moves | captures | quiets & scene.empty).count().min(FREE_MOVES - 1)
        };

        let phase = scene.game.phase();
        let later_plies = usize::from(phase.plies_left) - 1;
        let side_index = 2 * scene.rule + side;
        let stage_index = side_index * STAGES + (later_plies / 2).min(STAGES - 1);
        let case = free_moves(phase.rule) * FREE_MOVES + free_moves(phase.next);
        rows.push((self.free_moves + stage_index * FREE_MOVES * FREE_MOVES + case) as u16);
        let case = steps.count().min(PAWN_STEPS - 1);
        rows.push((self.pawn_steps + stage_index * PAWN_STEPS + case) as u16);
        if later_plies < LAST_PLIES {
            let first = self.captures
                + (side_index * LAST_PLIES + later_plies) * scene.order().len().pow(2);
            while let Some(victim) = victims.pop() {
                rows.push((first + attacks.capture(scene, side, victim)) as u16);
            }
        }
    }
}
