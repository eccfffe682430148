//! The engine for any variant that a file can define.
//!
//! It knows no piece's moves: it looks them up in the variant's [`Tables`]. This file holds the
//! position and answers for it as an [`Engine`]. `play` makes a move and `movegen` finds the legal
//! ones, and each family of rules, such as castling or drops, has a file beside those.

mod castling;
mod chase;
mod conditions;
mod counting;
mod drops;
mod en_passant;
mod explosions;
mod facing;
mod gates;
mod movegen;
mod passing;
mod play;
mod restrictions;
mod royalty;
mod standing;

use crate::count::Count;
use crate::engine::{Engine, LastMove};
use crate::hand::Hands;
use crate::piece::RoleSet;
use crate::schedule::Clock;
use crate::setup::Setup;
use crate::variant::Tables;
use crate::{
    ByColor, Checks, Color, IllegalMove, Move, Passing, Piece, Role, Square, SquareSet, Survey,
    Variant, with_bit_instructions, zobrist,
};

#[derive(Clone, Debug)]
pub(crate) struct Board {
    colors: ByColor<SquareSet>,
    /// The pieces that are royal, or will be when few enough of their kind are left.
    royal_candidates: SquareSet,
    /// The squares of the rooks that may still castle.
    castling: SquareSet,
    key: u64,
    clock: Clock,
    /// Where each side's king stands for as long as it may castle.
    castling_kings: ByColor<Square>,
    /// What [`Engine::king`] gives for a side that has no royal piece.
    corners: ByColor<Square>,
    en_passant: Option<en_passant::DoubleStep>,
    gates: gates::PackedGates,
    count: Count,
    last_move: LastMove,
    /// How much of `board` the variant's grid uses.
    area: u8,
    hands: Hands,
    board: [Option<Piece>; Square::LIMIT],
}

impl Board {
    #[inline]
    fn toggle(&mut self, piece: Piece, square: Square) {
        self.colors[piece.color()] = self.colors[piece.color()] ^ square.into();
        self.key ^= zobrist::piece(piece, square);
    }

    #[inline]
    fn put(&mut self, variant: &Variant, piece: Piece, square: Square) {
        self.board[square.index()] = Some(piece);
        self.toggle(piece, square);
        if variant.layout().royalty.may_be_royal(piece) {
            self.royal_candidates |= square.into();
        }
    }

    #[inline]
    fn take(&mut self, square: Square) -> Option<Piece> {
        let piece = self.board[square.index()].take()?;
        self.toggle(piece, square);
        self.royal_candidates = self.royal_candidates & self.occupied();
        Some(piece)
    }

    /// Those of these pieces that have one of these roles.
    #[inline]
    fn of_roles(&self, pieces: SquareSet, roles: RoleSet) -> SquareSet {
        let mut found = SquareSet::EMPTY;
        pieces.for_each(|square| {
            if roles.contains(self.piece(square).role()) {
                found |= square.into();
            }
        });
        found
    }

    /// The piece on an occupied square. An empty one gives a white pawn, which spares a branch.
    #[inline]
    fn piece(&self, square: Square) -> Piece {
        self.board[square.index()].unwrap_or(Piece::new(Color::White, Role::at(0)))
    }

    /// Whether this piece, from this square, would attack the target.
    #[inline]
    fn attacks(
        tables: &Tables,
        piece: Piece,
        from: Square,
        target: Square,
        occupied: SquareSet,
    ) -> bool {
        let mut attacks = false;
        tables.for_each_route(tables.reach(piece, from), target, |passed, screen| {
            attacks |= (passed | screen) & occupied == screen;
        });
        attacks
    }

    /// Those of these pieces that attack the target, if just these squares are occupied.
    fn attackers(
        &self,
        tables: &Tables,
        target: Square,
        among: SquareSet,
        occupied: SquareSet,
    ) -> SquareSet {
        let mut attackers = SquareSet::EMPTY;
        among.for_each(|from| {
            if Board::attacks(tables, self.piece(from), from, target, occupied) {
                attackers |= from.into();
            }
        });
        attackers
    }

    /// This side's pieces that could capture on the target.
    #[inline]
    fn attackers_of(&self, variant: &Variant, target: Square, by: Color) -> SquareSet {
        let attackers = self.attackers(variant.tables(), target, self.colors[by], self.occupied());
        if variant.has_conditions() {
            self.able_attackers(variant, target, attackers)
        } else {
            attackers
        }
    }

    /// Appends the pseudo-legal moves that `movegen` knows.
    fn unrestricted_moves(&self, variant: &Variant, moves: &mut Vec<Move>) {
        let us = self.clock.turn();
        let occupied = self.occupied();
        for from in self.colors[us].iter() {
            let reached = self.targets_from(variant, from, occupied);
            let targets = reached.captures & self.colors[!us] | reached.moves & !occupied;
            let special = targets & variant.layout().promotions.special(self.piece(from), from);
            for to in targets.iter() {
                if special.contains(to) {
                    self.moves_between(variant, from, to, |mv| moves.push(mv));
                } else {
                    moves.push(Move::new(from, to));
                }
            }
        }
        self.en_passant_moves(variant, |mv| moves.push(mv));
        if !(self.castling & self.colors[us]).is_empty() {
            let threatened = if variant.has_conditions() {
                self.closed_to_castling(variant)
            } else {
                self.safety(variant, &mut Survey::default()).threatened
            };
            self.castles(variant, threatened, |mv| moves.push(mv));
        }
        self.drop_targets(variant, |role, targets| {
            moves.extend(targets.iter().map(|to| Move::drop(role, to)));
        });
    }
}

impl Engine for Board {
    fn new(variant: &Variant, setup: &Setup) -> Board {
        let clock = Clock::new(variant.options(), setup);
        let squares = variant.grid().squares();
        let corners = [squares.first(), squares.iter().last()];
        let corners = ByColor::from_fn(|color| corners[color as usize].unwrap_or(Square::at(0)));
        let mut board = Board {
            colors: ByColor::default(),
            royal_candidates: SquareSet::EMPTY,
            castling: setup.castling,
            key: clock.key(),
            clock,
            castling_kings: corners,
            corners,
            en_passant: None,
            gates: Default::default(),
            count: setup.count,
            last_move: LastMove::Other,
            area: variant.grid().area() as u8,
            hands: Hands::EMPTY,
            board: [None; Square::LIMIT],
        };
        for (square, piece) in setup.pieces() {
            board.put(variant, piece, square);
        }
        for (piece, count) in Color::ALL.into_iter().flat_map(|color| setup.hands.of(color)) {
            board.set_hand(piece, count);
        }
        let mut gates = setup.gates;
        for castle in setup.castles(variant) {
            board.castling_kings[castle.color] = castle.king.from;
            gates |= SquareSet::from(castle.king.from) | castle.rook.from.into();
        }
        for rook in setup.castling.iter() {
            board.key ^= zobrist::castling(rook);
        }
        if variant.has_gates() {
            board.set_gates(variant, gates);
        }
        if let Some((skipped, double_stepper)) = setup.en_passant.zip(setup.double_stepper) {
            board.offer_en_passant(variant, skipped, double_stepper);
        }
        board
    }

    #[inline]
    fn clock(&self) -> &Clock {
        &self.clock
    }

    #[inline]
    fn key(&self) -> u64 {
        self.key
    }

    #[inline]
    fn board(&self) -> &[Option<Piece>] {
        &self.board[..self.area.into()]
    }

    #[inline]
    fn occupied(&self) -> SquareSet {
        self.colors[Color::White] | self.colors[Color::Black]
    }

    #[inline]
    fn owned(&self, color: Color) -> SquareSet {
        self.colors[color]
    }

    #[inline]
    fn holding(&self, color: Color, roles: RoleSet) -> SquareSet {
        match roles {
            RoleSet::ALL => self.colors[color],
            _ => self.of_roles(self.colors[color], roles),
        }
    }

    #[inline(always)]
    fn for_each_role(&self, mut visit: impl FnMut(Role, SquareSet)) {
        self.occupied().for_each(|square| visit(self.piece(square).role(), square.into()));
    }

    #[inline]
    fn hands(&self) -> &Hands {
        &self.hands
    }

    #[inline]
    fn king(&self, color: Color) -> Square {
        (self.royal_candidates & self.colors[color]).first().unwrap_or(self.corners[color])
    }

    #[inline]
    fn royals(&self, variant: &Variant, color: Color) -> SquareSet {
        let royal_candidates = self.royal_candidates & self.colors[color];
        if variant.layout().royalty.last[color].is_empty() {
            royal_candidates
        } else {
            self.royal_among(variant, color, royal_candidates)
        }
    }

    #[inline]
    fn castling(&self) -> SquareSet {
        self.castling
    }

    #[inline]
    fn en_passant(&self) -> Option<Square> {
        self.en_passant.map(|double_step| double_step.skipped)
    }

    #[inline]
    fn double_stepper(&self) -> Option<Square> {
        self.en_passant.map(|double_step| double_step.double_stepper)
    }

    #[inline]
    fn takes_en_passant(&self, variant: &Variant, mv: Move) -> bool {
        self.en_passant() == Some(mv.to)
            && self.board[mv.from.index()].is_some()
            && self.can_take_en_passant(variant, mv.from, mv.to)
    }

    #[inline]
    fn is_married(&self, variant: &Variant) -> bool {
        if variant.marriage_queens().is_empty() {
            return false;
        }
        let them = !self.clock.turn();
        let beside = variant.tables().neighbours[self.king(them).index()] & self.colors[them];
        !self.of_roles(beside, variant.marriage_queens()).is_empty()
    }

    #[inline]
    fn is_blown_up(&self, variant: &Variant, color: Color) -> bool {
        variant.options().explosions
            && variant.layout().royalty.at_start[color]
            && (self.royal_candidates & self.colors[color]).is_empty()
    }

    fn is_attacked(&self, variant: &Variant, square: Square, by: Color) -> bool {
        !self.attackers_of(variant, square, by).is_empty()
    }

    fn checkers(&self, variant: &Variant, color: Color) -> SquareSet {
        self.checkers_of_royals(variant, color)
    }

    fn survey(&self, variant: &Variant) -> Survey {
        with_bit_instructions(
            #[inline(always)]
            || self.restricted_survey(variant),
        )
    }

    /// A piece gives check from the squares that the same piece of the other colour would attack
    /// from the king's square. That is exact for leaps and rides, and leaves out the checks that
    /// need a screen.
    fn checks(&self, variant: &Variant, checks: &mut Checks) {
        let tables = variant.tables();
        let us = self.clock.turn();
        let occupied = self.occupied();
        let Some(king) = (self.royal_candidates & self.colors[!us]).first() else {
            *checks = Checks::default();
            return;
        };
        for role in 0..variant.king().index() {
            let reach = tables.reach(Piece::new(!us, Role::at(role)), king);
            checks.direct[role] = tables.plain_targets(reach, occupied).captures;
        }
        checks.direct[variant.king().index()] = SquareSet::EMPTY;
        checks.uncovering = SquareSet::EMPTY;
        self.colors[us].for_each(|from| {
            let reach = tables.reach(self.piece(from), from);
            tables.for_each_route(reach, king, |passed, screen| {
                if (passed & occupied).len() == 1 && screen & occupied == screen {
                    checks.uncovering |= passed & self.colors[us];
                }
            });
        });
    }

    fn count_moves(&self, variant: &Variant) -> u32 {
        self.survey(variant).moves
    }

    fn moves(&self, variant: &Variant, moves: &mut Vec<Move>) {
        self.restricted_moves(variant, moves);
    }

    fn pseudo_moves(&self, variant: &Variant, moves: &mut Vec<Move>) {
        let start = moves.len();
        self.unrestricted_moves(variant, moves);
        self.add_special_moves(variant, moves, start);
        if variant.options().passing != Passing::Never {
            moves.extend(self.passing_move(variant));
        }
    }

    fn reaches(&self, variant: &Variant, from: Square, to: Square) -> bool {
        let tables = variant.tables();
        let piece = self.piece(from);
        let reached = tables.targets(tables.reach(piece, from), self.occupied());
        // A pawn that has changed sides on leaving its first rank cannot go back unpromoted. No
        // count of pieces is needed, since a promotion zone forces its choice whatever they are.
        let may_stay = || {
            variant.layout().promotions.choices(piece, Move::new(from, to), false, |_| 0).may_stay
        };
        !self.is_married(variant) && reached.moves.contains(to) && may_stay()
    }

    fn forbids(&self, variant: &Variant, mv: Move) -> Option<IllegalMove> {
        if self.blows_up_royal(variant, mv) {
            Some(IllegalMove::BlowsUpKing)
        } else {
            self.condition_on(variant, mv).or_else(|| self.restriction_on(variant, mv))
        }
    }

    fn count_check(&mut self) {
        self.key ^= self.clock.count_check();
    }

    fn pass(&mut self, variant: &Variant) {
        self.withdraw_en_passant();
        self.pass_turn(variant, false, true);
    }

    fn play(&mut self, variant: &Variant, mv: Move) {
        if variant.has_side_effects() {
            self.play_with_side_effects(variant, mv);
        } else {
            self.play_plainly(variant, mv);
        }
    }

    #[inline]
    fn gates(&self) -> SquareSet {
        self.open_gates()
    }

    #[inline]
    fn count(&self) -> Count {
        self.count
    }

    #[inline]
    fn last_move(&self) -> LastMove {
        self.last_move
    }

    fn kings_face(&self, variant: &Variant) -> bool {
        self.has_facing_kings(variant)
    }

    fn chased(&self, variant: &Variant, before: &Board) -> SquareSet {
        self.chased_since(variant, before)
    }

    #[inline]
    fn ungated(&self, variant: &Variant, mv: Move) -> Option<Move> {
        self.without_gating(variant, mv)
    }
}
