//! Rules that bar moves which are otherwise legal, and the few that add moves of their own.
//!
//! These work on the list of what `movegen` finds. Most are a [`Bar`], which judges each move alone.
//! Forced drops, forced captures and a pass for want of a move depend on what else is legal, and
//! come last. A survey under forced captures alone needs no list: it counts captures and other
//! moves apart, and keeps the count that applies.

use super::Board;
use super::movegen::{Sink, SurveySink};
use crate::engine::Engine;
use crate::variant::Gates;
use crate::{Facing, IllegalMove, Move, Passing, Piece, Role, Square, SquareSet, Survey, Variant};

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

/// A rule that judges each move alone.
struct Bar {
    /// It can bar only the moves of this position that leave or enter these squares.
    suspects: fn(&Board, &Variant) -> SquareSet,
    bars: fn(&Board, &Variant, Move) -> bool,
    why: IllegalMove,
}

impl Bar {
    #[inline]
    fn bars_among(&self, board: &Board, variant: &Variant, suspects: SquareSet, mv: Move) -> bool {
        (suspects.contains(mv.from) || suspects.contains(mv.to)) && (self.bars)(board, variant, mv)
    }
}

fn all_if(applies: bool) -> SquareSet {
    if applies { SquareSet::ALL } else { SquareSet::EMPTY }
}

const BARS: [Bar; 7] = [
    Bar {
        suspects: Board::squares_of_barred_checks,
        bars: Board::gives_barred_check,
        why: IllegalMove::GivesCheck,
    },
    Bar {
        suspects: |board, variant| match variant.options().facing_kings {
            Facing::Allowed => SquareSet::EMPTY,
            Facing::Illegal => board.squares_keeping_kings_apart(variant),
            Facing::Bikjang => all_if(board.has_facing_kings(variant)),
        },
        bars: |board, variant, mv| !mv.is_pass() && board.lets_kings_face(variant, mv),
        why: IllegalMove::KingsFace,
    },
    Bar {
        suspects: |board, variant| {
            board.royal_candidates & all_if(!variant.options().king_may_flee)
        },
        bars: Board::flees_from_check,
        why: IllegalMove::KingFlees,
    },
    Bar {
        suspects: |_, variant| all_if(variant.layout().gates == Gates::FirstMoves),
        bars: Board::is_lost_first_move,
        why: IllegalMove::NoFirstMove,
    },
    Bar {
        suspects: |_, variant| all_if(variant.layout().promotions.has_standing),
        bars: Board::promotes_with_attack,
        why: IllegalMove::PromotionAttacks,
    },
    Bar {
        suspects: |board, variant| all_if(board.holds_pieces_for_both_colors(variant)),
        bars: Board::crowds_one_color,
        why: IllegalMove::SameColor,
    },
    Bar {
        suspects: |board, variant| all_if(board.holds_forced_drop(variant)),
        bars: |board, variant, mv| board.is_drop(mv) && !board.is_forced_drop(variant, mv),
        why: IllegalMove::DeclinesDrop,
    },
];

/// Removes the barred moves from `moves[start..]`, and keeps the order of the others.
#[inline]
fn remove_from(moves: &mut Vec<Move>, start: usize, is_barred: impl Fn(Move) -> bool) {
    for _removed in moves.extract_if(start.., |&mut mv| is_barred(mv)) {}
}

/// Keeps only the moves of one kind in `moves[start..]`, if there are any.
#[inline]
fn force(moves: &mut Vec<Move>, start: usize, is_forced: impl Fn(Move) -> bool) {
    if moves[start..].iter().any(|&mv| is_forced(mv)) {
        remove_from(moves, start, |mv| !is_forced(mv));
    }
}

impl Board {
    /// Where checks are barred, the squares from which a piece could attack the other king, and
    /// those on the routes to it.
    fn squares_of_barred_checks(&self, variant: &Variant) -> SquareSet {
        let bars_drops = variant.layout().drops.as_ref().is_some_and(|drops| !drops.may_check);
        if variant.options().may_check && !bars_drops {
            return SquareSet::EMPTY;
        }
        let is_simple = variant.has_one_king()
            && !variant.has_conditions()
            && !variant.has_side_effects()
            && self.en_passant.is_none();
        if !is_simple {
            return SquareSet::ALL;
        }
        let tables = variant.tables();
        let us = self.clock.turn();
        let king = self.king(!us);
        // A king that castles brings a rook.
        let mut squares = SquareSet::from(self.king(us)) & all_if(!self.castling.is_empty());
        for role in variant.roles() {
            squares |= tables.sources(Piece::new(us, role), king);
        }
        self.colors[us].for_each(|from| {
            let reach = tables.reach(self.piece(from), from);
            tables.for_each_route(reach, king, |passed, screen| squares |= passed | screen);
        });
        squares
    }

    fn gives_barred_check(&self, variant: &Variant, mv: Move) -> bool {
        (!variant.options().may_check || self.is_drop(mv))
            && !self.after(variant, mv).checkers(variant, !self.clock.turn()).is_empty()
    }

    /// Whether a king in check goes anywhere but to the square of its one checker.
    fn flees_from_check(&self, variant: &Variant, mv: Move) -> bool {
        if !self.royal_candidates.contains(mv.from) {
            return false;
        }
        let checkers = self.checkers(variant, self.clock.turn());
        !checkers.is_empty() && checkers != mv.to.into()
    }

    /// Appends the moves that `movegen` does not know: standing promotions, and the gatings that go
    /// with `moves[start..]`. They may be unsafe.
    pub(super) fn add_special_moves(&self, variant: &Variant, moves: &mut Vec<Move>, start: usize) {
        if variant.layout().gates == Gates::Entry {
            self.add_gatings(variant, moves, start);
        }
        if variant.layout().promotions.has_standing {
            self.add_standing_promotions(variant, moves);
        }
    }

    /// Appends the moves that are legal unless another is forced.
    #[inline(never)]
    fn unbarred_moves(&self, variant: &Variant, moves: &mut Vec<Move>) -> Survey {
        let start = moves.len();
        let survey = if variant.has_conditions() {
            self.generate_under_conditions(variant, moves)
        } else {
            self.generate(variant, moves)
        };
        if !self.is_married(variant) {
            let first_special = moves.len();
            self.add_special_moves(variant, moves, start);
            remove_from(moves, first_special, |mv| {
                !self.is_safe(variant, mv) || self.condition_on(variant, mv).is_some()
            });
            if variant.options().passing == Passing::Always {
                moves.extend(self.safe_pass(variant, survey.in_check));
            }
        }
        for bar in &BARS {
            let suspects = (bar.suspects)(self, variant);
            if !suspects.is_empty() {
                remove_from(moves, start, |mv| bar.bars_among(self, variant, suspects, mv));
            }
        }
        if self.holds_forced_drop(variant) {
            force(moves, start, |mv| self.is_drop(mv));
        }
        let is_stuck = moves.len() == start && !self.is_married(variant);
        if is_stuck && variant.options().passing == Passing::WhenStuck {
            moves.extend(self.safe_pass(variant, survey.in_check));
        }
        survey
    }

    /// Appends the legal moves, and returns what the survey says of attacks.
    pub(super) fn restricted_moves(&self, variant: &Variant, moves: &mut Vec<Move>) -> Survey {
        let start = moves.len();
        let survey = if variant.lists_moves() {
            self.unbarred_moves(variant, moves)
        } else {
            self.generate(variant, moves)
        };
        if variant.options().must_capture {
            force(moves, start, |mv| self.captured(variant, mv).is_some());
        }
        survey
    }

    #[inline(always)]
    pub(super) fn restricted_survey(&self, variant: &Variant) -> Survey {
        let mut survey_sink = SurveySink::new(self);
        if variant.lists_moves() {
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

    /// Which of these rules bars a pseudo-legal move. None if it leaves the mover's king attacked.
    pub(super) fn restriction_on(&self, variant: &Variant, mv: Move) -> Option<IllegalMove> {
        if !self.is_safe(variant, mv) {
            // Some moves must be safe even without the piece that they bring.
            let ends_safely =
                self.after(variant, mv).checkers(variant, self.clock.turn()).is_empty();
            return ends_safely.then_some(IllegalMove::SelfCheck);
        }
        let is_broken =
            |bar: &&Bar| bar.bars_among(self, variant, (bar.suspects)(self, variant), mv);
        if let Some(bar) = BARS.iter().find(is_broken) {
            return Some(bar.why);
        }
        let mut moves = Vec::new();
        self.restricted_moves(variant, &mut moves);
        let declines = |is_forced: &dyn Fn(Move) -> bool| {
            !is_forced(mv) && moves.iter().any(|&it| is_forced(it))
        };
        if self.holds_forced_drop(variant) && declines(&|mv| self.is_drop(mv)) {
            Some(IllegalMove::DeclinesDrop)
        } else if variant.options().must_capture
            && declines(&|mv| self.captured(variant, mv).is_some())
        {
            Some(IllegalMove::DeclinesCapture)
        } else {
            (mv.is_pass() && !moves.contains(&mv)).then_some(IllegalMove::NeedlessPass)
        }
    }
}
