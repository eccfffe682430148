//! Rules under which what a piece can do depends on more than which squares are occupied:
//! paralysis, rebirth, and the cannon of janggi.
//!
//! The move tables cannot know of these, so neither can the pins of `royalty`. Here a move is
//! played to see whether it is safe, unless it comes nowhere near any route to the king.

use super::Board;
use crate::engine::Engine;
use crate::variant::Targets;
use crate::{
    Color, ColorRule, IllegalMove, Move, Piece, Rebirth, Square, SquareSet, Survey, Variant,
};

impl Board {
    /// What the piece reaches if just these squares are occupied, were it not paralysed.
    #[inline]
    pub(super) fn targets_from(
        &self,
        variant: &Variant,
        from: Square,
        occupied: SquareSet,
    ) -> Targets {
        let tables = variant.tables();
        let piece = self.piece(from);
        let reach = tables.reach(piece, from);
        if !variant.layout().shunning.contains(piece.role()) {
            return tables.targets(reach, occupied);
        }
        let alike = self.of_roles(self.occupied(), variant.layout().alike(piece.role()));
        let targets = tables.targets_over(reach, occupied, occupied & !alike);
        Targets { captures: targets.captures & !alike, ..targets }
    }

    /// Whether an enemy of its own kind attacks this piece, where that paralyses. A paralysed piece
    /// still paralyses others, and a king is never paralysed.
    fn is_paralysed(&self, variant: &Variant, square: Square) -> bool {
        if !variant.options().paralysis || self.royal_candidates.contains(square) {
            return false;
        }
        let tables = variant.tables();
        let piece = self.piece(square);
        let alike = variant.layout().alike(piece.role());
        let skipped = self.en_passant().filter(|_| self.double_stepper() == Some(square));
        let is_attacked_on = |target: Square| {
            let sources = tables.sources(Piece::new(!piece.color(), piece.role()), target);
            let rivals = self.of_roles(sources & self.colors[!piece.color()], alike);
            let attacks = |from| self.targets_from(variant, from, self.occupied()).captures;
            rivals.iter().any(|from| attacks(from).contains(target))
        };
        is_attacked_on(square) || skipped.is_some_and(is_attacked_on)
    }

    /// Whether a capturer has room on its home square, or needs none. It promotes before it goes
    /// there, and changes colour afterwards. `victim` is where the captured piece stands.
    fn can_go_home(&self, variant: &Variant, mv: Move, victim: Square) -> bool {
        let rebirth = variant.options().rebirth;
        if !rebirth.moves_capturer() {
            return true;
        }
        let piece = self.piece(mv.from);
        let arriving = Piece::new(piece.color(), mv.promotion.unwrap_or(piece.role()));
        let home = variant.home(arriving, mv.to);
        let staying = self.occupied() & !(SquareSet::from(mv.from) | victim.into());
        !staying.contains(home) && (rebirth == Rebirth::AntiCirce || home != mv.to)
    }

    /// Those of these attackers, found by the tables, that could really capture on the target.
    #[inline(never)]
    pub(super) fn able_attackers(
        &self,
        variant: &Variant,
        target: Square,
        attackers: SquareSet,
    ) -> SquareSet {
        let is_able = |&from: &Square| {
            let mut has_room = !variant.options().rebirth.moves_capturer();
            if !has_room {
                self.moves_between(variant, from, target, |mv| {
                    has_room |= self.can_go_home(variant, mv, target);
                });
            }
            has_room
                && self.targets_from(variant, from, self.occupied()).captures.contains(target)
                && !self.is_paralysed(variant, from)
        };
        attackers.iter().filter(is_able).collect()
    }

    /// Which condition forbids one of the pseudo-legal moves.
    pub(super) fn condition_on(&self, variant: &Variant, mv: Move) -> Option<IllegalMove> {
        if self.is_drop(mv) || mv.is_pass() {
            return None;
        }
        if self.is_paralysed(variant, mv.from) {
            return Some(IllegalMove::Paralysed);
        }
        let victim = self.captured(variant, mv)?;
        (!self.can_go_home(variant, mv, victim)).then_some(IllegalMove::HomeOccupied)
    }

    /// The squares of the mover's ways to castle on which its king would be attacked.
    pub(super) fn closed_to_castling(&self, variant: &Variant) -> SquareSet {
        let us = self.clock.turn();
        let king = self.castling_kings[us];
        let is_attacked = |&square: &Square| {
            let mut passing = self.clone();
            passing.take(king);
            passing.take(square);
            passing.put(variant, self.piece(king), square);
            passing.is_attacked(variant, square, !us)
        };
        let crossed = self.open_castles(variant).flat_map(|castle| castle.crossed().iter());
        crossed.filter(is_attacked).collect()
    }

    /// The squares that a move must leave or enter to put the mover's king in danger. It is all of
    /// them where that is not simple to tell.
    fn sensitive_squares(&self, variant: &Variant) -> SquareSet {
        let tables = variant.tables();
        let us = self.clock.turn();
        let kings = self.royal_candidates & self.colors[us];
        let is_simple = variant.has_one_king() && self.clock.phase.rule == ColorRule::None;
        let Some(king) = kings.single().filter(|_| is_simple) else { return SquareSet::ALL };
        let mut squares = kings | self.en_passant().into_iter().collect();
        if variant.options().rebirth != Rebirth::None {
            squares |= self.colors[!us];
        }
        let occupied = self.occupied();
        self.colors[!us].for_each(|from| {
            tables.for_each_route(tables.reach(self.piece(from), from), king, |passed, screen| {
                let is_open = (passed | screen) & occupied == screen;
                squares |= if is_open { SquareSet::ALL } else { passed | screen };
            });
        });
        squares
    }

    /// What this side's pieces attack, once and twice. The waiting side's lines pass through the
    /// mover's king.
    fn attacks_of(&self, variant: &Variant, color: Color) -> [SquareSet; 2] {
        let seen_through = self.royal_candidates & self.colors[self.clock.turn()];
        let seen_through = if color == self.clock.turn() { SquareSet::EMPTY } else { seen_through };
        let mut once = SquareSet::EMPTY;
        let mut twice = SquareSet::EMPTY;
        for from in self.colors[color].iter().filter(|&from| !self.is_paralysed(variant, from)) {
            let attacked =
                self.targets_from(variant, from, self.occupied() ^ seen_through).captures;
            twice |= once & attacked;
            once |= attacked;
        }
        [once, twice]
    }

    /// Does what [`Board::generate`] does, under these conditions.
    #[inline(never)]
    pub(super) fn generate_under_conditions(
        &self,
        variant: &Variant,
        moves: &mut Vec<Move>,
    ) -> Survey {
        let mut survey = Survey::default();
        for color in Color::ALL {
            [survey.attacked[color], survey.attacked_twice[color]] =
                self.attacks_of(variant, color);
        }
        let sensitive = self.sensitive_squares(variant);
        survey.in_check =
            sensitive == SquareSet::ALL && !self.checkers(variant, self.clock.turn()).is_empty();

        let start = moves.len();
        if self.is_married(variant) {
            self.moves_ending_marriage(variant, moves);
        } else {
            self.unrestricted_moves(variant, moves);
        }
        let is_illegal = |mv: &mut Move| {
            let is_risky = sensitive.contains(mv.from) || sensitive.contains(mv.to);
            self.condition_on(variant, *mv).is_some() || is_risky && !self.is_safe(variant, *mv)
        };
        for _removed in moves.extract_if(start.., is_illegal) {}
        survey
    }

    /// Completes a capture that has just been played: the victim or the capturer goes to its home
    /// square, if that is empty. Returns that square.
    pub(super) fn rebirth(
        &mut self,
        variant: &Variant,
        victim: Piece,
        to: Square,
    ) -> Option<Square> {
        let moves_capturer = variant.options().rebirth.moves_capturer();
        let reborn = if moves_capturer { self.piece(to) } else { victim };
        let owner = if moves_capturer { !victim.color() } else { victim.color() };
        let home = variant.home(Piece::new(owner, reborn.role()), to);
        let stays_dead = !moves_capturer && variant.layout().royalty.may_be_royal(victim);
        if moves_capturer && (home == to || !self.occupied().contains(home)) {
            self.take(to);
        }
        if stays_dead || self.occupied().contains(home) {
            return None;
        }
        self.put(variant, reborn, home);
        Some(home)
    }
}
