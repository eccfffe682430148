//! What each row of the net's tables means, in a form that can be compared between games.
//!
//! A group of rows is a named array whose axes are rules, roles, squares and so on. `transfer`
//! matches two games' groups by name, and their rows axis by axis. So this must agree with
//! `layout`.

use andernach_rules::Survey;

use super::Features;
use super::rows::{
    ATTACKS, Axis, BARRED, FLIGHTS, MOBILITY, MOVE_FLAGS, PLIES_LEFT, PROGRESS, RowGroup, SIDE,
    STAGES, SURPLUS,
};

impl Features {
    pub(crate) fn input_groups(&self) -> Vec<RowGroup> {
        use Axis::{File, Fixed, Role, Rule, Square};
        let input = &self.input;
        let mut groups = vec![
            RowGroup::new("placed", input.placed, &[Rule, Role, SIDE, Square]),
            RowGroup::new("attacked", input.attacked, &[Rule, Role, SIDE, Fixed(ATTACKS)]),
            RowGroup::new(
                "capturable",
                input.capturable,
                &[Rule, Role, Fixed(2 * Survey::CLASSES)],
            ),
            RowGroup::new("material", input.material, &[Rule, Fixed(STAGES), Role, Fixed(SURPLUS)]),
            RowGroup::new("cycle", input.cycle, &[Rule, Rule, Fixed(PLIES_LEFT)]),
            RowGroup::new("progress", input.progress, &[Fixed(PROGRESS)]),
            RowGroup::new("mobility", input.mobility, &[Rule, Fixed(2 * MOBILITY)]),
            RowGroup::new("barred", input.barred, &[Rule, Fixed(BARRED)]),
            RowGroup::new("flights", input.flights, &[Rule, SIDE, Fixed(FLIGHTS)]),
            RowGroup::new("castling", input.castling, &[SIDE, File]),
            RowGroup::new("en passant", input.en_passant, &[]),
        ];
        groups.extend(input.black.map(|first| RowGroup::new("black", first, &[])));
        groups.extend(input.extras.iter().flat_map(|extras| extras.groups()));
        groups.extend(input.pawns.iter().flat_map(|pawns| pawns.groups()));
        groups.extend(input.activity.iter().flat_map(|activity| activity.groups()));
        groups.extend(input.big_counts.iter().flat_map(|counts| counts.groups()));
        groups
    }

    pub(crate) fn policy_groups(&self) -> Vec<RowGroup> {
        use Axis::{Fixed, Role, Rule, Square, Victim};
        let policy = &self.policy;
        let mut groups = vec![
            RowGroup::new("to", policy.to, &[Rule, Role, Square]),
            RowGroup::new("from", policy.from, &[Role, Square]),
            RowGroup::new("kind", policy.kind, &[Rule, Role, Victim, Fixed(MOVE_FLAGS)]),
        ];
        groups.extend(policy.dropped.map(|first| RowGroup::new("dropped", first, &[Role, Square])));
        groups.extend(policy.tactics.iter().map(|tactics| tactics.group()));
        groups
    }
}
