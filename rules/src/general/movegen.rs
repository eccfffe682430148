//! Legal move generation, with no move tried out but the rare ones.
//!
//! An enemy's route to the king is some squares that must be empty, and perhaps one that must hold
//! a screen. One move can open only a route that at most one piece blocks, so those few routes say
//! exactly where each piece may go, in check or out of it.

use super::{Board, PAWN, Tables};
use crate::engine::Engine;
use crate::{Marriage, Move, Piece, Square, SquareSet, Survey, Variant};

/// Takes moves as sets, so that counting them needs no loop.
pub trait Sink {
    fn piece(&mut self, from: Square, targets: SquareSet);
    fn one(&mut self, mv: Move);
}

/// Notes what a survey says of the moves.
pub struct Surveyor<'a> {
    pub board: &'a Board,
    pub moves: u32,
    pub targets: [SquareSet; Survey::CLASSES],
}

impl Sink for Surveyor<'_> {
    #[inline]
    fn piece(&mut self, from: Square, targets: SquareSet) {
        self.moves += targets.len() as u32;
        self.targets[Survey::class(self.board.piece(from).role())] |= targets;
    }

    #[inline]
    fn one(&mut self, mv: Move) {
        self.piece(mv.from, mv.to.into());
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
}

impl Board {
    /// What the waiting side attacks, through the mover's king.
    pub(super) fn survey_threats(&self, tables: &Tables) -> SquareSet {
        let mut survey = Survey::default();
        self.threats(tables, &mut survey);
        survey.attacked[!self.clock.turn()]
    }

    /// Notes what the waiting side attacks, and returns those of its pieces that might reach the king.
    #[inline(always)]
    fn threats(&self, tables: &Tables, survey: &mut Survey) -> SquareSet {
        let them = !self.clock.turn();
        let king = SquareSet::from(self.kings[!them]);
        let (occupied, mut once, mut twice, mut suspects) =
            (self.occupied() ^ king, SquareSet::EMPTY, SquareSet::EMPTY, SquareSet::EMPTY);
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
                    suspects |= from.into();
                }
            },
        );
        (survey.attacked[them], survey.attacked_twice[them], survey.in_check) =
            (once, twice, !(once & king).is_empty());
        suspects
    }

    /// Keeps the suspects that one move can give an open route to the king, and returns them with
    /// the mover's pieces that must take care.
    fn dangers(&self, tables: &Tables, suspects: SquareSet) -> (SquareSet, SquareSet) {
        let (us, mut dangers, mut bound) = (self.clock.turn(), SquareSet::EMPTY, SquareSet::EMPTY);
        suspects.for_each(|enemy| {
            tables.for_each_route(
                tables.reach(self.piece(enemy), enemy),
                self.kings[us],
                |passed, _| {
                    let blockers = passed & self.occupied();
                    if blockers.len() <= 1 && (blockers & self.colors[!us]).is_empty() {
                        dangers |= enemy.into();
                        bound |= if blockers.is_empty() { self.colors[us] } else { blockers };
                    }
                },
            );
        });
        (dangers, bound)
    }

    /// Where the piece on `from` can go without leaving one of these enemies an open route.
    fn safe_squares(&self, tables: &Tables, dangers: SquareSet, from: Square) -> SquareSet {
        let (others, mut safe) = (self.occupied() ^ from.into(), !SquareSet::EMPTY);
        dangers.for_each(|enemy| {
            tables.for_each_route(
                tables.reach(self.piece(enemy), enemy),
                self.kings[self.clock.turn()],
                |passed, screen| {
                    if (passed & others).is_empty() {
                        safe = safe
                            & if screen & others == screen {
                                passed | enemy.into()
                            } else {
                                !screen
                            };
                    }
                },
            );
        });
        safe
    }

    /// Those of these targets from which the piece, once it has changed colour, attacks the king.
    fn treacherous(
        &self,
        tables: &Tables,
        (piece, from): (Piece, Square),
        targets: SquareSet,
    ) -> SquareSet {
        let (turned, king) = (Piece::new(!piece.color(), piece.role()), self.kings[piece.color()]);
        let attacks = |&to: &Square| {
            Board::attacks(tables, (turned, to), king, self.occupied() ^ from.into())
        };
        (targets & tables.sources(turned, king)).iter().filter(attacks).collect()
    }

    /// The castlings in which the king starts from and crosses no threatened square.
    pub(super) fn castles(
        &self,
        variant: &Variant,
        threatened: SquareSet,
        mut found: impl FnMut(Move),
    ) {
        let mut last = None;
        for &crate::variant::Castle { king, .. } in self.open_castles(variant) {
            let crossed =
                SquareSet::span(king.from.min(king.to), king.from.max(king.to)) ^ king.to.into();
            if (crossed & threatened).is_empty() && last.replace(king) != Some(king) {
                found(king);
            }
        }
    }

    /// After a marriage: nothing, or the captures that end it.
    #[cold]
    fn annulments(&self, variant: &Variant, sink: &mut impl Sink) {
        let mut moves = Vec::new();
        if variant.options().marriage == Marriage::MustSurvive {
            self.pseudo_moves(variant, &mut moves);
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

    /// Gives the sink every legal move, and returns what the survey says of attacks.
    #[inline(always)]
    pub(super) fn generate(&self, variant: &Variant, sink: &mut impl Sink) -> Survey {
        let (tables, us, rule, mut survey) =
            (variant.tables(), self.clock.turn(), self.clock.phase.rule, Survey::default());
        let (occupied, enemy, king) = (self.occupied(), self.colors[!us], self.kings[us]);
        let suspects = self.threats(tables, &mut survey);
        if self.is_married(variant) {
            self.annulments(variant, sink);
            return survey;
        }
        let (dangers, bound) = self.dangers(tables, suspects);
        let pick = |holds: bool, squares| if holds { squares } else { SquareSet::EMPTY };
        let (flipping, threatened) = (
            pick(rule.flips(true), enemy) | pick(rule.flips(false), !occupied),
            survey.attacked[!us],
        );

        let (mut once, mut twice) = (SquareSet::EMPTY, SquareSet::EMPTY);
        self.colors[us].for_each(
            #[inline(always)]
            |from| {
                let piece = self.piece(from);
                let reached = tables.targets(tables.reach(piece, from), occupied);
                twice |= once & reached.captures;
                once |= reached.captures;
                let mut targets = reached.captures & enemy | reached.moves & !occupied;
                if from == king {
                    return sink.piece(from, targets & !threatened);
                }
                if !bound.is_empty() && bound.contains(from) {
                    targets = targets & self.safe_squares(tables, dangers, from);
                }
                let promoting = targets & tables.promoting[us];
                if !promoting.is_empty() && piece.role() == PAWN {
                    targets = targets ^ promoting;
                    self.promotions(variant, from, (promoting, flipping), sink);
                }
                if !flipping.is_empty() {
                    targets = targets ^ self.treacherous(tables, (piece, from), targets & flipping);
                }
                sink.piece(from, targets);
            },
        );
        (survey.attacked[us], survey.attacked_twice[us]) = (once, twice);

        let mut if_safe = |mv| {
            if self.is_safe(variant, mv) {
                sink.one(mv);
            }
        };
        self.en_passant_moves(variant, &mut if_safe);
        if !(self.castling & self.colors[us]).is_empty() {
            self.castles(variant, threatened, if_safe);
        }
        survey
    }

    fn promotions(
        &self,
        variant: &Variant,
        from: Square,
        (targets, flipping): (SquareSet, SquareSet),
        sink: &mut impl Sink,
    ) {
        let us = self.clock.turn();
        for to in targets.iter() {
            for &promotion in variant.promotions(us, to) {
                let piece = Piece::new(us, promotion.unwrap_or(PAWN));
                if self
                    .treacherous(variant.tables(), (piece, from), flipping & to.into())
                    .is_empty()
                {
                    sink.one(Move { from, to, promotion });
                }
            }
        }
    }
}
