//! Check, and what the safety of the mover's royal pieces asks of a move.
//!
//! An enemy's route to a king is some squares that must be empty, and perhaps one that must hold a
//! screen. One move can open only a route that at most one piece blocks, so those few routes say
//! exactly where each piece may go, in check or out of it. A side with several royal pieces has its
//! moves played and looked at instead.

use super::Board;
use crate::engine::Engine;
use crate::variant::{Mark, Tables};
use crate::{Color, Move, Piece, Role, Square, SquareSet, Survey, Variant};

/// What is known of the threats to the mover's king before any move is generated.
#[derive(Default)]
pub struct Safety {
    /// The mover's royal piece, if it has exactly one.
    pub king: SquareSet,
    /// Its square, unless it cannot be attacked at all: see [`Board::shelter`].
    pub exposed: Option<Square>,
    /// Where a royal piece may not go.
    pub threatened: SquareSet,
    /// The enemies that one move can give an open route to the king.
    dangers: SquareSet,
    /// The mover's pieces whose moves those enemies restrict: the pinned ones, or all of them if
    /// nothing blocks a route.
    pub restricted: SquareSet,
    /// The targets of the moves that must be played to see whether they are safe.
    pub tried: SquareSet,
    /// The same, for a piece that is neither the king nor restricted.
    pub tried_if_free: SquareSet,
}

impl Safety {
    /// Whether every move must be played to see whether it is safe.
    pub fn tries_all(&self) -> bool {
        self.tried == SquareSet::ALL
    }
}

impl Board {
    /// Those of these candidates that are royal. Some kinds are so only once few enough are left.
    pub(super) fn royal_among(
        &self,
        variant: &Variant,
        color: Color,
        royal_candidates: SquareSet,
    ) -> SquareSet {
        let royalty = &variant.layout().royalty;
        let is_royal = |&square: &Square| {
            let role = self.piece(square).role();
            royalty.always[color].contains(role)
                || self.of_roles(royal_candidates, variant.layout().alike(role)).len()
                    <= royalty.last_count
        };
        royal_candidates.iter().filter(is_royal).collect()
    }

    /// The enemy pieces that attack a royal piece of this side.
    pub(super) fn checkers_of_royals(&self, variant: &Variant, color: Color) -> SquareSet {
        if self.is_blown_up(variant, !color) {
            return SquareSet::EMPTY;
        }
        let shelter = self.shelter(variant, color);
        let attackers = |square: Square| {
            if shelter.contains(square) {
                SquareSet::EMPTY
            } else {
                self.attackers_of(variant, square, !color)
            }
        };
        let mut checked = self.royals(variant, color);
        let royalty = &variant.layout().royalty;
        if royalty.duple_check {
            let last_kind =
                self.of_roles(self.royal_candidates & self.colors[color], royalty.last[color]);
            if last_kind.iter().all(|square| !attackers(square).is_empty()) {
                checked |= last_kind;
            }
        }
        checked.iter().fold(SquareSet::EMPTY, |all, square| all | attackers(square))
    }

    /// Whether a move leaves the mover's royal pieces safe. It is slow, as it plays the move.
    pub(super) fn is_safe(&self, variant: &Variant, mv: Move) -> bool {
        let us = self.clock.turn();
        if !variant.layout().royalty.applies_to(us) {
            true
        } else if self.explodes(variant, mv) {
            self.is_safe_blast(variant, mv)
        } else {
            self.after(variant, mv).checkers(variant, us).is_empty()
                && (mv.promotion.is_none() || self.is_safe_without_new_piece(variant, mv))
        }
    }

    /// A piece that enters at a gate cannot make the move that lets it in safe, and in some games
    /// nor can a promotion to one more royal piece.
    #[inline(never)]
    fn is_safe_without_new_piece(&self, variant: &Variant, mv: Move) -> bool {
        let is_upgrade = |role: Role| matches!(variant.kind(role).mark, Mark::Promoted(_));
        let is_discounted = !variant.layout().royalty.promotion_ends_check
            && mv.from != mv.to
            && mv.promotion.is_some_and(is_upgrade);
        let bare = if is_discounted { Some(mv.unpromoted()) } else { self.ungated(variant, mv) };
        bare.is_none_or(|mv| self.is_safe(variant, mv))
    }

    /// Finds the threats to the mover's king. It also notes in the survey what the waiting side
    /// attacks, and whether the mover is in check.
    #[inline(always)]
    pub(super) fn safety(&self, variant: &Variant, survey: &mut Survey) -> Safety {
        let tables = variant.tables();
        let us = self.clock.turn();
        let royal_candidates = self.royal_candidates & self.colors[us];
        let single = royal_candidates.single();
        let king = if single.is_some() { royal_candidates } else { SquareSet::EMPTY };
        let possible_attackers = self.threats(tables, king, survey);
        let shelter = self.shelter(variant, us);
        let mut safety = Safety {
            king,
            exposed: single.filter(|&square| !shelter.contains(square)),
            threatened: survey.attacked[!us] & !shelter,
            ..Safety::default()
        };
        survey.in_check = !(safety.threatened & king).is_empty();
        if royal_candidates != king {
            safety.tried = SquareSet::ALL;
            safety.tried_if_free = SquareSet::ALL;
            survey.in_check = !self.checkers(variant, us).is_empty();
        } else if variant.options().explosions {
            safety.tried = self.colors[!us];
            safety.tried_if_free = self.risky_blasts(tables, possible_attackers, safety.exposed);
        }
        self.find_dangers(tables, possible_attackers, &mut safety);
        safety
    }

    /// Notes what the waiting side attacks through the king, and returns its pieces that might
    /// reach the king.
    #[inline(always)]
    fn threats(&self, tables: &Tables, king: SquareSet, survey: &mut Survey) -> SquareSet {
        let them = !self.clock.turn();
        let occupied = self.occupied() ^ king;
        let mut once = SquareSet::EMPTY;
        let mut twice = SquareSet::EMPTY;
        let mut possible_attackers = SquareSet::EMPTY;
        self.colors[them].for_each(
            #[inline(always)]
            |from| {
                let reach = tables.reach(self.piece(from), from);
                let attacked = if reach.far.is_empty() {
                    reach.leaps.captures
                } else {
                    tables.targets(reach, occupied).captures
                };
                twice |= once & attacked;
                once |= attacked;
                if !((reach.far | attacked) & king).is_empty() {
                    possible_attackers |= from.into();
                }
            },
        );
        survey.attacked[them] = once;
        survey.attacked_twice[them] = twice;
        possible_attackers
    }

    /// Notes which of these enemies have a route to the king that is open, or that just one of the
    /// mover's pieces blocks.
    #[inline]
    fn find_dangers(&self, tables: &Tables, possible_attackers: SquareSet, safety: &mut Safety) {
        let Some(king) = safety.exposed else { return };
        let us = self.clock.turn();
        possible_attackers.for_each(|enemy| {
            tables.for_each_route(tables.reach(self.piece(enemy), enemy), king, |passed, _| {
                let blockers = passed & self.occupied();
                if blockers.len() <= 1 && (blockers & self.colors[!us]).is_empty() {
                    safety.dangers |= enemy.into();
                    safety.restricted |=
                        if blockers.is_empty() { self.colors[us] } else { blockers };
                }
            });
        });
    }

    /// Where a piece that leaves `vacated`, or the hand, can go without leaving a route open.
    pub(super) fn safe_squares(
        &self,
        tables: &Tables,
        safety: &Safety,
        vacated: SquareSet,
    ) -> SquareSet {
        let mut safe = SquareSet::ALL;
        let Some(king) = safety.exposed else { return safe };
        let others = self.occupied() ^ vacated;
        safety.dangers.for_each(|enemy| {
            let reach = tables.reach(self.piece(enemy), enemy);
            tables.for_each_route(reach, king, |passed, screen| {
                if (passed & others).is_empty() {
                    // An open route must be blocked or its piece captured. One that lacks only its
                    // screen must not be given one.
                    let is_open = screen & others == screen;
                    safe = safe & if is_open { passed | enemy.into() } else { !screen };
                }
            });
        });
        safe
    }

    /// Those of these targets on which the piece changes colour, and then attacks the king.
    pub(super) fn self_checking_flips(
        &self,
        variant: &Variant,
        from: Square,
        targets: SquareSet,
        king: Square,
    ) -> SquareSet {
        let tables = variant.tables();
        let piece = self.piece(from);
        let flipped = Piece::new(!piece.color(), piece.role());
        let gives_self_check = |&to: &Square| {
            let victim = self.board[to.index()].map(Piece::role);
            variant.flips(self.clock.phase.rule, piece, None, victim)
                && Board::attacks(tables, flipped, to, king, self.occupied() ^ from.into())
        };
        (targets & tables.sources(flipped, king)).iter().filter(gives_self_check).collect()
    }
}
