//! The endings of games in which a repetition or a long game is more than a draw.
//!
//! These rules look back over the positions, and work out from them what each move was and
//! whether it checked or chased. That is slow, but is done only once a position has recurred, so
//! positions need carry nothing for it.

use super::{History, identity};
use crate::engine::{Engine, LastMove};
use crate::{Color, Loser, Move, Outcome, Reason, SquareSet, Variant, Verdict};

/// Where chasing is forbidden, so many checks by one side count towards the no-progress draw. Any
/// more put it off by a move each.
const COUNTED_CHECKS: usize = 10;
/// A piece may make so many moves back and forth in a row, after one that brought it there.
const SHUTTLE_MOVES: usize = 4;

impl<E: Engine> History<E> {
    /// How the game has ended although the mover has a move, if it has.
    #[inline(never)]
    pub(super) fn ruling(&self, variant: &Variant) -> Option<Outcome> {
        let current = self.current();
        let drawn = |reason| Some(Outcome { winner: None, reason });
        let lacks_progress = self.lacks_progress(variant);
        let outcome = if variant.dead_material().holds_in(variant, current) {
            drawn(Reason::InsufficientMaterial)
        } else if lacks_progress && variant.options().no_progress_first {
            drawn(Reason::NoProgress)
        } else if variant.options().shuttling_loses && self.has_shuttled(variant) {
            Some(Outcome { winner: Some(current.clock().turn()), reason: Reason::Repetition })
        } else if variant.options().repetition != Verdict::Loss && self.is_repeated(variant) {
            let times = usize::from(variant.options().repetition_count) - 1;
            Some(self.judge_repetition(variant, times))
        } else if lacks_progress {
            drawn(Reason::NoProgress)
        } else if current.count().has_run_out() {
            drawn(Reason::Counting)
        } else if can_only_promote(variant, current) {
            drawn(Reason::Stalemate)
        } else {
            None
        };
        outcome.map(|outcome| variant.break_tie(outcome, current))
    }

    /// Whether the moves since this position last occurred would draw, if they were played again
    /// and again.
    pub fn repeating_would_draw(&self, variant: &Variant) -> bool {
        let outcome = self.judge_repetition(variant, 1);
        variant.break_tie(outcome, self.current()).winner.is_none()
    }

    fn was_check(&self, variant: &Variant, plies_ago: usize) -> bool {
        let position = self.before(plies_ago);
        !position.checkers(variant, position.clock().turn()).is_empty()
    }

    /// The move that led to the position so many plies ago, if one piece went to another square.
    fn move_before(&self, plies_ago: usize) -> Option<Move> {
        if plies_ago + 1 >= self.positions.len() {
            return None;
        }
        self.before(plies_ago).move_since(self.before(plies_ago + 1))
    }

    fn lacks_progress(&self, variant: &Variant) -> bool {
        let limit = variant.options().no_progress_plies as usize;
        let plies = self.current().clock().halfmoves as usize;
        if limit == 0 || plies < limit {
            return false;
        }
        if variant.layout().chase.is_none() {
            return true;
        }
        let known = plies.next_multiple_of(2).min(self.positions.len());
        let checks = |latest: usize| {
            (latest..known).step_by(2).filter(|&ago| self.was_check(variant, ago)).count()
        };
        plies >= limit + 2 * checks(0).max(checks(1)).saturating_sub(COUNTED_CHECKS)
    }

    /// The result of a position that has occurred so many `times` before.
    fn judge_repetition(&self, variant: &Variant, times: usize) -> Outcome {
        let options = variant.options();
        let turn = self.current().clock().turn();
        let current = identity(variant, self.current());
        let earlier = (1..).zip(self.earlier()).skip(1).step_by(2);
        let mut occurrences = earlier.filter(|(_, other)| identity(variant, *other) == current);
        // A cycle that began among the archived positions is too long to be a perpetual attack.
        if let Some((plies, _)) = occurrences.nth(times - 1) {
            let always_checked = |latest: usize| {
                options.perpetual_check_loses
                    && (latest..=plies).step_by(2).all(|ago| self.was_check(variant, ago))
            };
            let always_chased = |latest: usize| self.was_chased(variant, latest, plies);
            let blame = |offends: &dyn Fn(usize) -> bool, reason| {
                let winner = match [offends(0), offends(1)] {
                    [false, false] => return None,
                    [true, true] => {
                        return Some(Outcome { winner: None, reason: Reason::Repetition });
                    }
                    [true, false] => turn,
                    [false, true] => !turn,
                };
                Some(Outcome { winner: Some(winner), reason })
            };
            let offence = blame(&always_checked, Reason::PerpetualCheck)
                .or_else(|| blame(&always_chased, Reason::PerpetualChase));
            if let Some(outcome) = offence {
                return outcome;
            }
        }
        let winner = match options.repetition_loser {
            Loser::Nobody => (options.repetition == Verdict::Win).then_some(!turn),
            Loser::Mover => Some(turn),
            Loser::White => Some(Color::Black),
            Loser::Black => Some(Color::White),
        };
        Outcome { winner, reason: Reason::Repetition }
    }

    /// Whether one and the same piece was chased in every second position from `latest` plies ago
    /// back to `earliest`, wherever it fled.
    fn was_chased(&self, variant: &Variant, latest: usize, earliest: usize) -> bool {
        if variant.layout().chase.is_none() {
            return false;
        }
        let mut pieces = SquareSet::ALL;
        // No move led to the game's first position.
        for ago in (latest..=earliest.min(self.positions.len() - 2)).step_by(2) {
            pieces = pieces & self.before(ago).chased(variant, self.before(ago + 1));
            if let Some(flight) = self.move_before(ago + 1).filter(|mv| pieces.contains(mv.to)) {
                pieces = pieces ^ flight.to.into() | flight.from.into();
            }
            if pieces.is_empty() {
                return false;
            }
        }
        true
    }

    /// Whether the side that has just moved has gone back and forth with one piece too often. Its
    /// last turn but one may have been a pass. Answers to check do not count, and nor do the moves
    /// of a piece that is confined to its own side.
    fn has_shuttled(&self, variant: &Variant) -> bool {
        let current = self.current();
        let quiet_plies = (current.clock().halfmoves as usize).min(self.positions.len() - 1);
        if quiet_plies <= 2 * SHUTTLE_MOVES {
            return false;
        }
        let Some(last) = self.move_before(0) else { return false };
        let has_passed = self.before(2).last_move() == LastMove::Pass;
        let first = 2 * (SHUTTLE_MOVES + usize::from(has_passed));
        if quiet_plies <= first {
            return false;
        }
        let mut later = last;
        for ago in (if has_passed { 4 } else { 2 }..=first).step_by(2) {
            let leads_on = |mv: &Move| mv.to == later.from && (mv.from == later.to || ago == first);
            let Some(earlier) = self.move_before(ago).filter(leads_on) else { return false };
            later = earlier;
        }
        let their_palace = variant.kind(variant.king()).region(current.clock().turn());
        let is_confined = current.board()[last.to.index()].is_some_and(|piece| {
            (variant.kind(piece.role()).region(piece.color()) & their_palace).is_empty()
        });
        !is_confined && !(1..=first + 1).step_by(2).any(|ago| self.was_check(variant, ago))
    }
}

/// Whether the mover has only a king and a pawn, and no move but a standing promotion. Nobody can
/// be made to promote like that, so it is stalemate.
fn can_only_promote(variant: &Variant, position: &impl Engine) -> bool {
    let us = position.clock().turn();
    if !variant.layout().promotions.has_standing
        || position.owned(us).len() != 2
        || position.holding(us, variant.pawns().roles[us]).len() != 1
        || !position.checkers(variant, us).is_empty()
    {
        return false;
    }
    let mut moves = Vec::new();
    position.moves(variant, &mut moves);
    moves.iter().all(|mv| mv.promotion.is_some() && position.occupied().contains(mv.from))
}
