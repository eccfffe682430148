//! Rows and planes for goals, hands, gates and counters. A game that lacks those has none of them.
//!
//! They come after all other rows and planes, and the variant's [`Outline`] decides which there
//! are. A runner is a piece that wins by reaching a goal square.

use andernach_rules::{ByColor, Color, Game, Outline, Piece, Role, Square, Variant};

use super::rows::{Axis, RowAllocator, RowGroup, SIDE};
use super::views::View;

/// The pieces on the board: at `2 × role` the mover's, and after that the other side's.
pub type PieceCounts = [u8; 64];

/// A hand with more of a piece looks like one with this many.
pub const HELD: usize = 4;

// How many cases each feature tells apart. Larger numbers fall into the last case.

/// Checks that a side must still give.
const CHECKS: usize = 6;
/// A king's steps to the goal.
const DISTANCES: usize = 8;
/// A side's pieces of one role.
const COUNTS: usize = 9;
/// A side's pieces in all.
const TOTALS: usize = 17;
/// Plies until a count runs out: exact up to 8, and then in steps of 8.
const COUNTDOWN: usize = 24;

/// Where each group of rows starts, if the game has it. "Side" is the mover, and then the other.
#[derive(Debug)]
pub struct Extras {
    outline: Outline,
    roles: usize,
    /// By colour and square, a king's steps to the goal.
    distances: ByColor<[u8; Square::LIMIT]>,
    /// Side × role × one row for each of the first few in hand.
    hands: Option<usize>,
    /// The checks that the mover must still give × those that the other must.
    checks: Option<usize>,
    /// Side × role × a runner's distance; then the nearest runner's × the other side's.
    goals: Option<usize>,
    /// Role × side × how many there are; then side × how many pieces in all.
    counts: Option<usize>,
    /// Side × the file of a gate.
    gates: Option<usize>,
    /// The plies until a running count draws.
    countdown: Option<usize>,
    /// The last move was a pass.
    passed: Option<usize>,
    /// The side that would win a draw.
    tiebreak: Option<usize>,
}

/// The case of [`COUNTDOWN`], if a count is running.
fn countdown(game: &Game) -> Option<usize> {
    let left = usize::from(game.count_left()?);
    Some(left.min(7 + left / 8).min(COUNTDOWN - 1))
}

/// 0 if the mover would win a draw, and 1 if the other side would.
fn tiebreak_side(game: &Game) -> Option<usize> {
    game.tiebreak_winner().map(|winner| usize::from(winner != game.turn()))
}

/// By square, a king's steps from there to this side's nearest goal square.
fn goal_distances(variant: &Variant, outline: &Outline, color: Color) -> [u8; Square::LIMIT] {
    let grid = variant.grid();
    let mut distances = [0; Square::LIMIT];
    for from in grid.squares().iter() {
        let steps = |to: Square| {
            let files = grid.file(from).abs_diff(grid.file(to));
            files.max(grid.rank(from).abs_diff(grid.rank(to)))
        };
        let nearest = outline.goals[color].iter().map(steps).fold(DISTANCES - 1, usize::min);
        distances[from.index()] = nearest as u8;
    }
    distances
}

impl Extras {
    /// Allocates the variant's extra rows. None if it needs neither rows nor planes.
    pub fn new(variant: &Variant, rows: &mut RowAllocator) -> Option<Extras> {
        let outline = variant.outline();
        let roles = variant.pieces().len();
        let distances = ByColor::new(
            goal_distances(variant, &outline, Color::White),
            goal_distances(variant, &outline, Color::Black),
        );
        let first = rows.used;
        let has_goal = outline.goals != ByColor::default();
        let extras = Extras {
            hands: outline.has_hands.then(|| rows.take(2 * roles * HELD)),
            checks: outline.counts_checks.then(|| rows.take(CHECKS * CHECKS)),
            goals: has_goal.then(|| rows.take((2 * roles + DISTANCES) * DISTANCES)),
            counts: outline.counts_pieces.then(|| rows.take(2 * (roles * COUNTS + TOTALS))),
            gates: outline.has_gates.then(|| rows.take(2 * variant.grid().files())),
            countdown: outline.has_count.then(|| rows.take(COUNTDOWN)),
            passed: outline.has_passes.then(|| rows.take(1)),
            tiebreak: outline.weighs_ties.then(|| rows.take(2)),
            outline,
            roles,
            distances,
        };
        (rows.used > first || extras.outline.sides_differ).then_some(extras)
    }

    pub fn groups(&self) -> Vec<RowGroup> {
        use Axis::{File, Fixed, Role};
        let mut groups = Vec::new();
        if let Some(first) = self.hands {
            groups.push(RowGroup::new("hands", first, &[SIDE, Role, Fixed(HELD)]));
        }
        if let Some(first) = self.checks {
            groups.push(RowGroup::new("checks", first, &[Fixed(CHECKS * CHECKS)]));
        }
        if let Some(first) = self.goals {
            let nearest = first + 2 * self.roles * DISTANCES;
            groups.push(RowGroup::new("runners", first, &[SIDE, Role, Fixed(DISTANCES)]));
            groups.push(RowGroup::new("nearest runners", nearest, &[Fixed(DISTANCES * DISTANCES)]));
        }
        if let Some(first) = self.counts {
            let totals = first + 2 * self.roles * COUNTS;
            groups.push(RowGroup::new("counts", first, &[Role, SIDE, Fixed(COUNTS)]));
            groups.push(RowGroup::new("totals", totals, &[SIDE, Fixed(TOTALS)]));
        }
        groups.extend(self.gates.map(|first| RowGroup::new("gates", first, &[SIDE, File])));
        groups.extend(self.countdown.map(|it| RowGroup::new("countdown", it, &[Fixed(COUNTDOWN)])));
        groups.extend(self.passed.map(|first| RowGroup::new("passed", first, &[])));
        groups.extend(self.tiebreak.map(|first| RowGroup::new("tiebreak", first, &[SIDE])));
        groups
    }

    /// Each side's number of each role in hand, the mover's first.
    fn held(&self, game: &Game) -> impl Iterator<Item = usize> {
        let roles = (0..self.roles).filter_map(Role::new);
        let sides = [game.turn(), !game.turn()].into_iter();
        sides.flat_map(move |color| {
            roles.clone().map(move |role| game.in_hand(Piece::new(color, role)))
        })
    }

    fn checks_left(game: &Game) -> [usize; 2] {
        let left = |color| usize::from(game.checks_left(color).unwrap_or(0)).min(CHECKS - 1);
        [game.turn(), !game.turn()].map(left)
    }

    /// Appends the position's rows.
    pub fn position(&self, game: &Game, view: &View, counts: &PieceCounts, rows: &mut Vec<u16>) {
        let mut push = |row: usize| rows.push(row as u16);
        if let Some(first) = self.hands {
            for (place, count) in self.held(game).enumerate() {
                for nth in 0..count.min(HELD) {
                    push(first + place * HELD + nth);
                }
            }
        }
        if let Some(first) = self.checks {
            let [ours, theirs] = Extras::checks_left(game);
            push(first + ours * CHECKS + theirs);
        }
        if let Some(first) = self.goals {
            self.runners(game, first, &mut push);
        }
        if let Some(first) = self.counts {
            for (place, &count) in counts[..2 * self.roles].iter().enumerate() {
                push(first + place * COUNTS + usize::from(count).min(COUNTS - 1));
            }
            for (side, color) in [game.turn(), !game.turn()].into_iter().enumerate() {
                let total = game.owned(color).len().min(TOTALS - 1);
                push(first + 2 * self.roles * COUNTS + side * TOTALS + total);
            }
        }
        if let Some(first) = self.gates {
            let files = game.variant().grid().files();
            for gate in game.gates().iter() {
                let side = usize::from(!game.owned(game.turn()).contains(gate));
                push(first + side * files + usize::from(view[gate.index()]) % files);
            }
        }
        if let Some(first) = self.countdown
            && let Some(case) = countdown(game)
        {
            push(first + case);
        }
        if let Some(row) = self.passed
            && game.follows_pass()
        {
            push(row);
        }
        if let Some(first) = self.tiebreak
            && let Some(side) = tiebreak_side(game)
        {
            push(first + side);
        }
    }

    fn runners(&self, game: &Game, first: usize, push: &mut impl FnMut(usize)) {
        let mut nearest = [DISTANCES - 1; 2];
        for (side, color) in [game.turn(), !game.turn()].into_iter().enumerate() {
            for square in game.owned(color).iter() {
                let role = game.piece_at(square).map(Piece::role);
                if let Some(role) = role.filter(|role| self.outline.runners[color].contains(role)) {
                    let distance = usize::from(self.distances[color][square.index()]);
                    nearest[side] = nearest[side].min(distance);
                    push(first + (side * self.roles + role.index()) * DISTANCES + distance);
                }
            }
        }
        push(first + (2 * self.roles + nearest[0]) * DISTANCES + nearest[1]);
    }

    pub fn plane_count(&self) -> usize {
        let planes = |group: Option<usize>, count: usize| group.map_or(0, |_| count);
        let singles = [self.gates, self.countdown, self.passed, self.tiebreak];
        1 + singles.iter().flatten().count()
            + planes(self.hands, 2 * self.roles)
            + planes(self.checks, 2)
            + planes(self.goals, 2)
    }

    /// One square's planes: whether Black is to move, the hands, the checks, the goals, the gates,
    /// the count, a pass, and who would win a draw.
    pub fn planes(&self, game: &Game, square: Square) -> impl Iterator<Item = f32> {
        let us = game.turn();
        let hands = self.hands.map(|_| self.held(game).map(|count| count as f32 / 2.0));
        let checks = self.checks.map(|_| Extras::checks_left(game).map(|left| left as f32 / 2.0));
        let goals =
            self.goals.map(|_| [us, !us].map(|side| self.outline.goals[side].contains(square)));
        std::iter::once(f32::from(self.outline.sides_differ && us == Color::Black))
            .chain(hands.into_iter().flatten())
            .chain(checks.into_iter().flatten())
            .chain(goals.into_iter().flatten().map(f32::from))
            .chain(self.gates.map(|_| f32::from(game.gates().contains(square))))
            .chain(
                self.countdown
                    .map(|_| countdown(game).unwrap_or(COUNTDOWN) as f32 / COUNTDOWN as f32),
            )
            .chain(self.passed.map(|_| f32::from(game.follows_pass())))
            .chain(self.tiebreak.map(|_| tiebreak_side(game).map_or(1.0, |side| 2.0 * side as f32)))
    }
}
