//! Legal move generation, with no move tried out but the rare ones.

use super::Board;
use crate::engine::Engine;
use crate::{ColorRule, Marriage, Move, Role, Square, SquareSet, Survey, Variant};

/// Takes moves as sets, so that counting them needs no loop.
pub trait Sink {
    /// Moves that neither promote, castle nor capture en passant.
    fn piece(&mut self, from: Square, targets: SquareSet);
    fn one(&mut self, mv: Move);
    fn drops(&mut self, role: Role, targets: SquareSet);
}

/// Notes what a survey says of the moves.
pub struct Surveyor<'a> {
    pub board: &'a Board,
    moves: u32,
    targets: [SquareSet; Survey::CLASSES],
}

impl<'a> Surveyor<'a> {
    #[inline]
    pub fn new(board: &'a Board) -> Surveyor<'a> {
        Surveyor { board, moves: 0, targets: Default::default() }
    }

    /// Adds what it has noted to a survey of the attacks.
    #[inline]
    pub fn complete(&self, survey: Survey) -> Survey {
        let enemy = self.board.colors[!self.board.clock.turn()];
        Survey { moves: self.moves, prey: self.targets.map(|targets| targets & enemy), ..survey }
    }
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
    pub(super) fn arrivals(
        &self,
        variant: &Variant,
        from: Square,
        to: Square,
        mut found: impl FnMut(Move),
    ) {
        let (layout, piece) = (variant.layout(), self.piece(from));
        let count = |role: Role| self.holding(piece.color(), layout.alike(role)).len();
        let (may_stay, roles) = layout.promotions.choices(piece, Move::new(from, to), count);
        if may_stay {
            found(Move::new(from, to));
        }
        roles.iter().for_each(|role| found(Move { from, to, promotion: Some(role) }));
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
        let (tables, layout, us) = (variant.tables(), variant.layout(), self.clock.turn());
        let (occupied, enemy) = (self.occupied(), self.colors[!us]);
        let mut survey = Survey::default();
        let safety = self.safety(variant, &mut survey);
        if self.is_married(variant) {
            self.annulments(variant, sink);
            return survey;
        }
        let may_flip = self.clock.phase.rule != ColorRule::None;
        let betrayable = safety.exposed.filter(|_| may_flip);
        // Otherwise what a piece becomes can matter to the king.
        let pins_suffice = variant.has_one_king() && !may_flip;

        let [mut once, mut twice] = [SquareSet::EMPTY; 2];
        self.colors[us].for_each(
            #[inline(always)]
            |from| {
                let piece = self.piece(from);
                let reached = tables.targets(tables.reach(piece, from), occupied);
                twice |= once & reached.captures;
                once |= reached.captures;
                let targets = reached.captures & enemy | reached.moves & !occupied;
                let safe = if safety.king.contains(from) {
                    !safety.threatened
                } else if safety.bound.contains(from) {
                    self.safe_squares(tables, &safety, from.into())
                } else {
                    SquareSet::ALL
                };
                let rare = targets & (layout.promotions.special(piece, from) | safety.tried);
                if !rare.is_empty() {
                    self.rare_moves(variant, from, rare, pins_suffice.then_some(safe), sink);
                }
                let mut targets = (targets ^ rare) & safe;
                if let Some(king) = betrayable {
                    targets = targets ^ self.treacherous(variant, from, targets, king);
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

    /// Promotions, and moves that must be tried. `safe` is the safe targets, if they are known.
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
            self.arrivals(variant, from, to, |mv| {
                if safe.is_some() || self.is_safe(variant, mv) {
                    sink.one(mv);
                }
            });
        });
    }
}
