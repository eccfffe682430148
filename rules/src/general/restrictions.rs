//! Rules that bar moves which are otherwise legal: forced captures, and forbidden checks.
//!
//! These filter what `movegen` finds. A survey under forced captures needs no list of moves: it
//! counts captures and other moves apart, and keeps the count that applies.

use super::Board;
use super::movegen::{Sink, SurveySink};
use crate::engine::Engine;
use crate::{IllegalMove, Move, Role, Square, SquareSet, Survey, Variant};

/// Surveys the captures, and only counts the other moves.
struct CaptureSurveySink<'a> {
    variant: &'a Variant,
    captures: SurveySink<'a>,
    others: u32,
}

impl Sink for CaptureSurveySink<'_> {
    #[inline]
    fn piece(&mut self, from: Square, targets: SquareSet) {
        let captures = targets & self.captures.board.occupied();
        self.others += targets.len() as u32;
        if !captures.is_empty() {
            self.captures.piece(from, captures);
        }
    }

    fn one(&mut self, mv: Move) {
        match self.captures.board.captured(self.variant, mv) {
            Some(_) => self.captures.one(mv),
            None => self.others += 1,
        }
    }

    fn drops(&mut self, _: Role, targets: SquareSet) {
        self.others += targets.len() as u32;
    }
}

/// Whether some moves may not give check.
#[inline]
fn bars_checks(variant: &Variant) -> bool {
    !variant.options().may_check
        || variant.layout().drops.as_ref().is_some_and(|drops| !drops.may_check)
}

/// Removes the barred moves from `moves[start..]`, and keeps the order of the others.
#[inline]
fn remove_from(moves: &mut Vec<Move>, start: usize, is_barred: impl Fn(Move) -> bool) {
    for _removed in moves.extract_if(start.., |&mut mv| is_barred(mv)) {}
}

impl Board {
    fn gives_barred_check(&self, variant: &Variant, mv: Move) -> bool {
        let is_barred =
            !variant.options().may_check || bars_checks(variant) && mv.dropped().is_some();
        is_barred && !self.after(variant, mv).checkers(variant, !self.clock.turn()).is_empty()
    }

    /// Appends the legal moves, and returns what the survey says of attacks.
    pub(super) fn restricted_moves(&self, variant: &Variant, moves: &mut Vec<Move>) -> Survey {
        let start = moves.len();
        let survey = self.generate(variant, moves);
        if bars_checks(variant) {
            remove_from(moves, start, |mv| self.gives_barred_check(variant, mv));
        }
        let is_capture = |mv: Move| self.captured(variant, mv).is_some();
        if variant.options().must_capture && moves[start..].iter().any(|&mv| is_capture(mv)) {
            remove_from(moves, start, |mv| !is_capture(mv));
        }
        survey
    }

    #[inline(always)]
    pub(super) fn restricted_survey(&self, variant: &Variant) -> Survey {
        let mut survey_sink = SurveySink::new(self);
        if bars_checks(variant) {
            let mut moves = Vec::with_capacity(Move::LIST_CAPACITY);
            let survey = self.restricted_moves(variant, &mut moves);
            for mv in moves {
                survey_sink.one(mv);
            }
            survey_sink.complete(survey)
        } else if variant.options().must_capture {
            let mut sink = CaptureSurveySink { variant, captures: survey_sink, others: 0 };
            let survey = self.generate(variant, &mut sink);
            let survey = sink.captures.complete(survey);
            Survey { moves: if survey.moves == 0 { sink.others } else { survey.moves }, ..survey }
        } else {
            let survey = self.generate(variant, &mut survey_sink);
            survey_sink.complete(survey)
        }
    }

    /// Which of these rules bars a move that is safe for the mover's king.
    pub(super) fn restriction_on(&self, variant: &Variant, mv: Move) -> Option<IllegalMove> {
        if !self.is_safe(variant, mv) {
            return None;
        }
        if self.gives_barred_check(variant, mv) {
            return Some(IllegalMove::GivesCheck);
        }
        let mut moves = Vec::new();
        self.restricted_moves(variant, &mut moves);
        let is_capture = |mv: Move| self.captured(variant, mv).is_some();
        let declines = !is_capture(mv) && moves.into_iter().any(is_capture);
        (variant.options().must_capture && declines).then_some(IllegalMove::DeclinesCapture)
    }
}
