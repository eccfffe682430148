//! Legal move generation.
//!
//! Each piece's targets come from the tables as a set, and are masked by what the king's safety
//! allows (see `royalty`). Only rare moves are played on a copy to see whether they are legal:
//! castling, en passant, explosions, some promotions, and the moves of a side with several royal
//! pieces.

use super::Board;
use crate::engine::Engine;
use crate::variant::Choices;
use crate::{ColorRule, Marriage, Move, Role, Square, SquareSet, Survey, Variant};

/// Takes moves as sets, so that counting them needs no loop.
pub trait Sink {
    /// Moves that neither promote, castle nor capture en passant.
    fn piece(&mut self, from: Square, targets: SquareSet);
    /// Any single move on the board.
    fn one(&mut self, mv: Move);
    fn drops(&mut self, role: Role, targets: SquareSet);
}

/// Counts the moves, and gathers their targets by the class of the moving piece.
pub struct SurveySink<'a> {
    pub board: &'a Board,
    moves: u32,
    targets: [SquareSet; Survey::CLASSES],
}

impl<'a> SurveySink<'a> {
    #[inline]
    pub fn new(board: &'a Board) -> SurveySink<'a> {
        SurveySink { board, moves: 0, targets: Default::default() }
    }

    /// Adds what it has noted to a survey of the attacks.
    #[inline]
    pub fn complete(&self, survey: Survey) -> Survey {
        let enemy = self.board.colors[!self.board.clock.turn()];
        Survey {
            moves: self.moves,
            capturable: self.targets.map(|targets| targets & enemy),
            ..survey
        }
    }
}

impl Sink for SurveySink<'_> {
    #[inline]
    fn piece(&mut self, from: Square, targets: SquareSet) {
        self.moves += targets.len() as u32;
        self.targets[Survey::class(self.board.piece(from).role())] |= targets;
    }

    #[inline]
    fn one(&mut self, mv: Move) {
        self.piece(mv.from, mv.to.into());
    }

    #[inline]
    fn drops(&mut self, _: Role, targets: SquareSet) {
        self.moves += targets.len() as u32;
    }
}

impl Sink for Vec<Move> {
    #[inline]
    fn piece(&mut self, from: Square, targets: SquareSet) {
        targets.for_each(|to| self.push(Move::new(from, to)));
    }

    #[inline]
    fn one(&mut self, mv: Move) {
        self.push(mv);
    }

    #[inline]
    fn drops(&mut self, role: Role, targets: SquareSet) {
        targets.for_each(|to| self.push(Move::drop(role, to)));
    }
}

impl Board {
    /// The moves between two squares: one for each thing that the piece can be when it arrives.
    pub(super) fn moves_between(
        &self,
        variant: &Variant,
        from: Square,
        to: Square,
        mut found: impl FnMut(Move),
    ) {
        let layout = variant.layout();
        let piece = self.piece(from);
        let count = |role: Role| self.holding(piece.color(), layout.alike(role)).len();
        let captures = self.occupied().contains(to);
        let Choices { may_stay, roles } =
            layout.promotions.choices(piece, Move::new(from, to), captures, count);
        if may_stay {
            found(Move::new(from, to));
        }
        for role in roles.iter() {
            found(Move { from, to, promotion: Some(role) });
        }
    }

    /// The moves of a side whose opponent is married: none if marriage wins at once, and else those
    /// that end it.
    #[cold]
    pub(super) fn moves_ending_marriage(&self, variant: &Variant, sink: &mut impl Sink) {
        let mut moves = Vec::new();
        if variant.options().marriage == Marriage::MustSurvive {
            self.unrestricted_moves(variant, &mut moves);
        }
        for mv in moves.into_iter().filter(|&mv| self.is_safe(variant, mv)) {
            let mut after = self.after(variant, mv);
            // Back to the same turn, to ask about the same side.
            after.clock = self.clock;
            if !after.is_married(variant) {
                sink.one(mv);
            }
        }
    }

    /// Gives the sink every move that is safe for the mover's king, and returns what the survey says
    /// of attacks. Restrictions and repetition are applied later.
    #[inline(always)]
    pub(super) fn generate(&self, variant: &Variant, sink: &mut impl Sink) -> Survey {
        let tables = variant.tables();
        let layout = variant.layout();
        let us = self.clock.turn();
        let occupied = self.occupied();
        let enemy = self.colors[!us];
        let mut survey = Survey::default();
        let safety = self.safety(variant, &mut survey);
        if self.is_married(variant) {
            self.moves_ending_marriage(variant, sink);
            return survey;
        }
        let may_flip = self.clock.phase.rule != ColorRule::None;
        let king_exposed_to_flips = safety.exposed.filter(|_| may_flip);
        // With one king a side and no change of colour, a promotion is safe whenever the plain move
        // is. Otherwise the new piece may be royal, or attack its former king.
        let pins_suffice = variant.has_one_king() && !may_flip;

        let mut once = SquareSet::EMPTY;
        let mut twice = SquareSet::EMPTY;
        self.colors[us].for_each(
            #[inline(always)]
            |from| {
                let piece = self.piece(from);
                let reached = tables.targets(tables.reach(piece, from), occupied);
                twice |= once & reached.captures;
                once |= reached.captures;
                let targets = reached.captures & enemy | reached.moves & !occupied;
                let (safe, tried) = if safety.king.contains(from) {
                    (!safety.threatened, safety.tried)
                } else if safety.restricted.contains(from) {
                    (self.safe_squares(tables, &safety, from.into()), safety.tried)
                } else {
                    (SquareSet::ALL, safety.tried_if_free)
                };
                let rare = targets & (layout.promotions.special(piece, from) | tried);
                if !rare.is_empty() {
                    self.rare_moves(variant, from, rare, pins_suffice.then_some(safe), sink);
                }
                let mut targets = (targets ^ rare) & safe;
                if let Some(king) = king_exposed_to_flips {
                    targets = targets ^ self.self_checking_flips(variant, from, targets, king);
                }
                sink.piece(from, targets);
            },
        );
        survey.attacked[us] = once;
        survey.attacked_twice[us] = twice;

        let mut if_safe = |mv: Move| {
            if self.is_safe(variant, mv) {
                sink.one(mv);
            }
        };
        self.en_passant_moves(variant, &mut if_safe);
        if !(self.castling & self.colors[us]).is_empty() {
            self.castles(variant, safety.threatened, if_safe);
        }
        if layout.drops.is_some() {
            self.generate_drops(variant, &safety, sink);
        }
        survey
    }

    /// Gives the sink the legal moves to targets that may promote or need a closer look. `safe` has
    /// the safe targets if they are known, and without it each move is played to find out.
    #[inline(never)]
    fn rare_moves(
        &self,
        variant: &Variant,
        from: Square,
        targets: SquareSet,
        safe: Option<SquareSet>,
        sink: &mut impl Sink,
    ) {
        (targets & safe.unwrap_or(SquareSet::ALL)).for_each(|to| {
            self.moves_between(variant, from, to, |mv| {
                if safe.is_some() || self.is_safe(variant, mv) {
                    sink.one(mv);
                }
            });
        });
    }
}
