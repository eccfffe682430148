//! What a net's features need to know of the rules.
//!
//! Most of it is about symmetry: whether a net may mirror a position, and whether it may see
//! Black's side as White's. So each side's regions and roles are listed in the same order, and
//! compared.

use super::{Arrival, Counting, Gates, Loser, Passing, Rebirth, Sides, Tiebreak, Variant, way};
use crate::piece::RoleSet;
use crate::{ByColor, Color, Outline, Piece, SquareSet};

impl Variant {
    /// Every region that a rule gives this side, in one order for both sides.
    fn regions(&self, color: Color) -> Vec<SquareSet> {
        let layout = self.layout();
        let grid = self.grid();
        let mut regions = vec![layout.pawns.double_step[color], layout.pawns.en_passant[color]];
        regions.extend(layout.reach.iter().map(|reach| reach.squares[color]));
        for role in self.roles().filter(|&role| self.kind(role).appears) {
            let piece = Piece::new(color, role);
            let promotions = layout.promotions.of(piece);
            regions.push(self.kind(role).region(color) & grid.squares());
            regions.push(layout.pawns.first_squares[piece.index()]);
            regions.extend(promotions.zones.iter().map(|zone| zone.squares));
            regions.extend(promotions.standing.iter().map(|zone| zone.squares));
            let bounds = self.kind(role).ways.iter().filter_map(|way| way.bounds.as_ref());
            regions.extend(bounds.flat_map(|bounds| [bounds.from[color], bounds.to[color]]));
            regions.extend(promotions.upgrade.iter().map(|upgrade| upgrade.squares));
            regions.extend(layout.drops.iter().map(|drops| drops.squares[piece.index()]));
        }
        regions
    }

    /// Every set of roles that a rule gives this side, in one order for both sides.
    fn role_sets(&self, color: Color) -> Vec<RoleSet> {
        let layout = self.layout();
        let mut sets = vec![layout.royalty.always[color], layout.royalty.last[color]];
        sets.push(layout.pawns.roles[color]);
        sets.extend(layout.reach.iter().map(|reach| reach.roles[color]));
        sets.extend(layout.extinction.iter().flat_map(|goal| &goal.kinds[color]));
        let zones =
            self.roles().flat_map(|role| &layout.promotions.of(Piece::new(color, role)).zones);
        sets.extend(zones.map(|zone| zone.choices));
        sets
    }

    #[doc(hidden)]
    pub fn outline(&self) -> Outline {
        let layout = self.layout();
        let grid = self.grid();
        let options = self.options();
        let [white, black] = Color::ALL.map(|color| self.regions(color));
        // Only squares whose mirror image exists are compared: a net asks the grid itself whether
        // the board is symmetric.
        let is_even = |&squares: &SquareSet| {
            grid.mirrored(squares) == squares & grid.mirrored(grid.squares())
        };
        let turned = |squares: SquareSet| {
            if self.has_even_pieces() {
                grid.flipped(squares)
            } else {
                grid.mirrored(grid.flipped(squares))
            }
        };
        let faces = |(&white, &black): (&SquareSet, &SquareSet)| {
            turned(white) == black & turned(grid.squares())
        };
        let regions_face = white.len() == black.len() && white.iter().zip(&black).all(faces);
        let goals = layout.reach.as_ref().map(|reach| reach.squares).unwrap_or_default();
        let mut in_play = self.pieces().iter().filter(|kind| kind.appears);
        let has_no_forward = in_play.all(|kind| way::is_symmetric(&kind.ways, |(x, y)| (x, -y)));
        let counts_on_goal =
            |color: Color, role| layout.reach.iter().any(|reach| reach.roles[color].contains(role));
        Outline {
            has_even_regions: white.iter().chain(&black).all(is_even)
                && options.rebirth == Rebirth::None
                && options.castling_wins.is_empty(),
            sides_differ: !regions_face
                || self.role_sets(Color::White) != self.role_sets(Color::Black)
                || layout.royalty.at_start[Color::White] != layout.royalty.at_start[Color::Black]
                || layout.reach.as_ref().is_some_and(|reach| reach.arrival == Arrival::Race)
                || options.flipping_sides != Sides::Both
                || !options.castling_wins.is_empty()
                || matches!(options.repetition_loser, Loser::White | Loser::Black)
                || !matches!(options.tiebreak, Tiebreak::None | Tiebreak::Pieces),
            is_race: has_no_forward
                && goals[Color::White] == goals[Color::Black]
                && grid.flipped(goals[Color::White]) != goals[Color::White],
            counts_pieces: layout.extinction.is_some() || !layout.royalty.is_usual,
            counts_checks: options.checks_to_win != 0,
            has_hands: layout.drops.is_some(),
            has_drops: layout.drops.as_ref().is_some_and(|drops| !drops.droppable.is_empty()),
            has_gates: layout.gates != Gates::None,
            has_gating: layout.gates == Gates::Entry,
            has_count: options.counting != Counting::None,
            has_passes: options.passing != Passing::Never,
            weighs_ties: matches!(options.tiebreak, Tiebreak::Pieces | Tiebreak::Points),
            goals,
            runners: ByColor::from_fn(|color| {
                self.roles().filter(|&role| counts_on_goal(color, role)).collect()
            }),
        }
    }
}
