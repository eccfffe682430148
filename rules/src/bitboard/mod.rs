//! The engine for orthodox pieces on the 8×8 board. Nothing outside it may assume either.
//!
//! A position is a `u64` of squares for each colour and each role, and also a piece for each
//! square. This file holds it and plays a move on it; `movegen` finds the legal moves and hands
//! them to a `sink`. Squares are plain indices here, and are taken modulo 64 wherever that spares a
//! bounds check.

mod attacks;
mod movegen;
mod sink;

use self::attacks::{BACK_RANKS, between, lines, squares};
use self::sink::{Count, SurveySink};
use crate::engine::Engine;
use crate::hand::Hands;
use crate::piece::RoleSet;
use crate::schedule::Clock;
use crate::setup::Setup;
use crate::{
    ByColor, Checks, Color, IllegalMove, Move, Piece, Role, Square, SquareSet, Survey, Targets,
    Variant, with_bit_instructions, zobrist,
};

const PAWN: usize = 0;
const KNIGHT: usize = 1;
const BISHOP: usize = 2;
const ROOK: usize = 3;
const QUEEN: usize = 4;
const KING: usize = 5;

const RANK_1: u64 = 0xff;
const RANK_8: u64 = RANK_1 << 56;

/// The sliders of one side that stand in line with the other's king.
struct SlidersOnKing {
    /// Those that attack it.
    attackers: u64,
    /// The pieces, of either colour, that alone stand between a slider and the king.
    blockers: u64,
}

/// The square of the pawn that has just skipped this one.
#[inline]
fn beyond_skipped(skipped: usize) -> usize {
    // It swaps the third rank with the fourth, and the sixth with the fifth.
    skipped ^ 8
}

#[derive(Clone, Debug)]
pub(crate) struct Board {
    colors: ByColor<u64>,
    /// Eight long, so that an index taken from a piece needs no bounds check.
    roles: [u64; 8],
    key: u64,
    /// The squares of the rooks that may still castle.
    castling: u64,
    clock: Clock,
    en_passant: Option<Square>,
    board: [Option<Piece>; 64],
}

#[inline]
fn square_set(bits: u64) -> SquareSet {
    SquareSet(bits.into())
}

impl Board {
    #[inline]
    fn all_pieces(&self) -> u64 {
        self.colors[Color::White] | self.colors[Color::Black]
    }

    #[inline]
    fn king_at(&self, color: Color) -> usize {
        (self.roles[KING] & self.colors[color]).trailing_zeros() as usize % 64
    }

    #[inline]
    fn toggle(&mut self, piece: Piece, square: usize) {
        self.colors[piece.color()] ^= 1 << square;
        self.roles[piece.role().index() % 8] ^= 1 << square;
        self.key ^= zobrist::piece(piece, Square::at(square));
    }

    #[inline]
    fn put(&mut self, piece: Piece, square: usize) {
        self.board[square % 64] = Some(piece);
        self.toggle(piece, square % 64);
    }

    #[inline]
    fn take(&mut self, square: usize) -> Option<Piece> {
        let piece = self.board[square % 64].take()?;
        self.toggle(piece, square % 64);
        Some(piece)
    }

    /// Where a piece of this role and colour attacks from `square`.
    #[inline(always)]
    fn attacks(role: usize, color: Color, square: usize, occupied: u64) -> u64 {
        match role {
            PAWN => attacks::pawn(color, square),
            KNIGHT => lines(square).knight,
            BISHOP => attacks::bishop(square, occupied),
            ROOK => attacks::rook(square, occupied),
            QUEEN => attacks::bishop(square, occupied) | attacks::rook(square, occupied),
            _ => lines(square).king,
        }
    }

    /// See [`Geometry::targets`](crate::Geometry::targets).
    #[inline(always)]
    pub(crate) fn targets(piece: Piece, from: Square, occupied: SquareSet) -> Targets {
        let role = piece.role().index();
        let from = from.index() % 64;
        let captures = Self::attacks(role, piece.color(), from, occupied.words()[0]);
        let step = piece.color().pick(1 << from << 8, 1 << from >> 8);
        let moves = if role == PAWN { step } else { captures };
        Targets { captures: square_set(captures), moves: square_set(moves) }
    }

    fn attackers(&self, square: usize, by: Color) -> u64 {
        let of = |role| Self::attacks(role, !by, square, self.all_pieces()) & self.roles[role];
        (PAWN..=KING).map(of).fold(0, |all, some| all | some) & self.colors[by]
    }

    #[inline]
    fn sliders_on(&self, king: usize, by: Color) -> SlidersOnKing {
        let lines = lines(king);
        let roles = &self.roles;
        let diagonal = (lines.diagonal | lines.antidiagonal) & (roles[BISHOP] | roles[QUEEN]);
        let straight = (lines.rank | lines.file) & (roles[ROOK] | roles[QUEEN]);
        let mut attackers = 0;
        let mut blockers = 0;
        for slider in squares((diagonal | straight) & self.colors[by]) {
            let screen = between(king, slider) & self.all_pieces();
            attackers |= u64::from(screen == 0) << slider;
            blockers |= if screen & screen.wrapping_sub(1) == 0 { screen } else { 0 };
        }
        SlidersOnKing { attackers, blockers }
    }

    /// The mover's pawns that can legally capture en passant on `target`.
    fn en_passant_capturers(&self, target: usize) -> u64 {
        let us = self.clock.turn();
        let pawns = attacks::pawn(!us, target) & self.roles[PAWN] & self.colors[us];
        let owner = if self.clock.phase.rule.flips(true) { !us } else { us };
        let is_safe = |&from: &usize| {
            let mut after = self.clone();
            after.take(from);
            after.take(beyond_skipped(target));
            after.put(Piece::new(owner, Role::at(PAWN)), target);
            after.attackers(after.king_at(us), !us) == 0
        };
        squares(pawns).filter(is_safe).fold(0, |all, from| all | 1 << from)
    }

    /// Records that a pawn has just skipped `target`, if it can be taken there.
    #[inline]
    fn offer_en_passant(&mut self, target: usize) {
        let us = self.clock.turn();
        let pawns = self.roles[PAWN];
        if pawns & self.colors[us] & attacks::pawn(!us, target) != 0
            && pawns & self.colors[!us] & 1 << beyond_skipped(target) != 0
            && self.en_passant_capturers(target) != 0
        {
            self.en_passant = Some(Square::at(target));
            self.key ^= zobrist::en_passant(Square::at(target));
        }
    }

    #[inline(always)]
    fn surveyed(&self, variant: &Variant) -> Survey {
        let us = self.clock.turn();
        let mut sink = SurveySink::default();
        let theirs = self.generate(variant, &mut sink);
        let white = us.pick(sink.coverage, theirs);
        let black = us.pick(theirs, sink.coverage);
        Survey {
            attacked: ByColor::new(square_set(white.once), square_set(black.once)),
            attacked_twice: ByColor::new(square_set(white.twice), square_set(black.twice)),
            capturable: sink.targets.map(|targets| square_set(targets & self.colors[!us])),
            moves: sink.moves,
            barred: 0,
            in_check: theirs.once >> self.king_at(us) & 1 != 0,
        }
    }

    /// The empty squares that the mover's pawn on `from` can step to.
    fn pawn_steps(&self, from: usize) -> u64 {
        let pushes = self.pawn_pushes(1 << from);
        pushes.single | pushes.double
    }

    /// Moves the rook of a king that has castled from `from` to `to`.
    fn castle_rook(&mut self, variant: &Variant, from: usize, to: usize) {
        let us = self.clock.turn();
        let flips = variant.options().castling_rook_flips && self.clock.phase.rule.flips(false);
        self.take(if to > from { from + 3 } else { from - 4 });
        self.put(Piece::new(if flips { !us } else { us }, Role::at(ROOK)), (from + to) / 2);
    }
}

impl Engine for Board {
    fn new(variant: &Variant, setup: &Setup) -> Board {
        let clock = Clock::new(variant.options(), setup);
        let mut board = Board {
            colors: ByColor::default(),
            roles: [0; 8],
            key: clock.key(),
            castling: setup.castling.words()[0],
            clock,
            en_passant: None,
            board: [None; 64],
        };
        for (square, piece) in setup.pieces() {
            board.put(piece, square.index());
        }
        for rook in setup.castling.iter() {
            board.key ^= zobrist::castling(rook);
        }
        if let Some(target) = setup.en_passant {
            board.offer_en_passant(target.index());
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
        &self.board
    }

    #[inline]
    fn occupied(&self) -> SquareSet {
        square_set(self.all_pieces())
    }

    #[inline]
    fn owned(&self, color: Color) -> SquareSet {
        square_set(self.colors[color])
    }

    #[inline]
    fn king(&self, color: Color) -> Square {
        Square::at(self.king_at(color))
    }

    #[inline]
    fn holding(&self, color: Color, roles: RoleSet) -> SquareSet {
        let roles = roles.iter().take_while(|role| role.index() <= KING);
        square_set(roles.fold(0, |all, role| all | self.roles[role.index()]) & self.colors[color])
    }

    #[inline(always)]
    fn for_each_role(&self, mut visit: impl FnMut(Role, SquareSet)) {
        for role in PAWN..KING + 1 {
            visit(Role::at(role), square_set(self.roles[role]));
        }
    }

    #[inline]
    fn hands(&self) -> &Hands {
        &Hands::EMPTY
    }

    #[inline]
    fn royals(&self, _: &Variant, color: Color) -> SquareSet {
        self.king(color).into()
    }

    #[inline]
    fn castling(&self) -> SquareSet {
        square_set(self.castling)
    }

    #[inline]
    fn en_passant(&self) -> Option<Square> {
        self.en_passant
    }

    fn double_stepper(&self) -> Option<Square> {
        self.en_passant.map(|skipped| Square::at(beyond_skipped(skipped.index())))
    }

    #[inline]
    fn takes_en_passant(&self, _: &Variant, mv: Move) -> bool {
        self.en_passant == Some(mv.to) && square_set(self.roles[PAWN]).contains(mv.from)
    }

    fn is_blown_up(&self, _: &Variant, _: Color) -> bool {
        false
    }

    fn is_attacked(&self, _: &Variant, square: Square, by: Color) -> bool {
        self.attackers(square.index(), by) != 0
    }

    fn forbids(&self, _: &Variant, _: Move) -> Option<IllegalMove> {
        None
    }

    fn count_check(&mut self) {
        self.key ^= self.clock.count_check();
    }

    #[inline]
    fn is_married(&self, _: &Variant) -> bool {
        false
    }

    fn checkers(&self, _: &Variant, color: Color) -> SquareSet {
        square_set(self.attackers(self.king_at(color), !color))
    }

    #[inline]
    fn survey(&self, variant: &Variant) -> Survey {
        with_bit_instructions(
            #[inline(always)]
            || self.surveyed(variant),
        )
    }

    fn checks(&self, _: &Variant, checks: &mut Checks) {
        let us = self.clock.turn();
        let king = self.king_at(!us);
        for role in PAWN..KING {
            checks.direct[role] = square_set(Self::attacks(role, !us, king, self.all_pieces()));
        }
        checks.direct[KING] = SquareSet::EMPTY;
        checks.uncovering = square_set(self.sliders_on(king, us).blockers & self.colors[us]);
    }

    #[inline]
    fn count_moves(&self, variant: &Variant) -> u32 {
        with_bit_instructions(
            #[inline(always)]
            || {
                let mut count = Count(0);
                self.generate(variant, &mut count);
                count.0
            },
        )
    }

    fn moves(&self, variant: &Variant, moves: &mut Vec<Move>) {
        with_bit_instructions(
            #[inline(always)]
            || self.generate(variant, moves),
        );
    }

    fn pseudo_moves(&self, variant: &Variant, moves: &mut Vec<Move>) {
        let us = self.clock.turn();
        let en_passant = self.en_passant.map_or(0, |square| 1 << square.index());
        for from in squares(self.colors[us]) {
            let role = self.board[from].map_or(KING, |piece| piece.role().index());
            let attacked = Self::attacks(role, us, from, self.all_pieces());
            let targets = match role {
                PAWN => attacked & (self.colors[!us] | en_passant) | self.pawn_steps(from),
                KING => attacked & !self.colors[us] | self.castles(self.threats().once),
                _ => attacked & !self.colors[us],
            };
            for to in squares(targets) {
                let mv = Move::new(Square::at(from), Square::at(to));
                if role == PAWN && BACK_RANKS >> to & 1 != 0 {
                    let choices = variant.layout().promotions.on_last_rank(us).iter();
                    moves.extend(choices.map(|role| Move { promotion: Some(role), ..mv }));
                } else {
                    moves.push(mv);
                }
            }
        }
    }

    #[inline]
    fn reaches(&self, _: &Variant, from: Square, to: Square) -> bool {
        let from = from.index() % 64;
        let targets = match self.board[from] {
            Some(piece) if piece.role().index() == PAWN => self.pawn_steps(from),
            Some(piece) => {
                Self::attacks(piece.role().index(), piece.color(), from, self.all_pieces())
            }
            None => 0,
        };
        square_set(targets).contains(to)
    }

    fn pass(&mut self, variant: &Variant) {
        if let Some(target) = self.en_passant.take() {
            self.key ^= zobrist::en_passant(target);
        }
        self.key ^= zobrist::BLACK_TO_MOVE;
        self.clock.advance(variant.options(), false, true);
    }

    #[inline(always)]
    fn play(&mut self, variant: &Variant, mv: Move) {
        let from = mv.from.index() % 64;
        let to = mv.to.index() % 64;
        let us = self.clock.turn();
        let role = self.take(from).expect("a move starts from a piece").role();
        let is_pawn = role.index() == PAWN;
        let is_king = role.index() == KING;
        let mut capture = self.take(to).is_some();
        if let Some(target) = self.en_passant.take() {
            self.key ^= zobrist::en_passant(target);
            if is_pawn && target == mv.to {
                capture = self.take(beyond_skipped(to)).is_some();
            }
        }
        let flips = self.clock.phase.rule.flips(capture) & !is_king;
        self.put(Piece::new(if flips { !us } else { us }, mv.promotion.unwrap_or(role)), to);

        let home = if is_king { us.pick(RANK_1, RANK_8) } else { 0 };
        let lost = self.castling & (1 << from | 1 << to | home);
        if lost != 0 {
            if is_king && from.abs_diff(to) == 2 {
                self.castle_rook(variant, from, to);
            }
            self.castling ^= lost;
            for rook in squares(lost) {
                self.key ^= zobrist::castling(Square::at(rook));
            }
        }

        self.key ^= zobrist::BLACK_TO_MOVE;
        // A pawn that can change colour can also move back the way it came.
        let irreversible = capture | (is_pawn & !variant.changes_color());
        self.clock.advance(variant.options(), capture | is_pawn, irreversible);
        let is_two_ranks = from ^ to == 16;
        if is_pawn & is_two_ranks {
            self.offer_en_passant((from + to) / 2);
        }
    }
}
