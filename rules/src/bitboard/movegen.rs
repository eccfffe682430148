//! Legal move generation.
//!
//! A piece blocks a line whatever its colour, so checks and pins work as in chess. A change of
//! colour adds one condition: the piece may not land where it attacks its former king.

use super::attacks::{self, BACK_RANKS, FILE_A, FILE_H, between, lines, squares, through};
use super::sink::{Coverage, Sink, origin};
use super::{BISHOP, Board, KING, KNIGHT, PAWN, QUEEN, RANK_1, ROOK, SlidersOnKing};
use crate::{Color, Role, Variant};

/// A pawn's step, modulo 64. No pawn stands on a back rank, so rotating by it never wraps.
#[inline]
fn forward(color: Color) -> u32 {
    color.pick(8, 56)
}

/// What some pawns attack.
struct PawnAttacks {
    /// Towards the h-file.
    east: u64,
    /// Towards the a-file.
    west: u64,
}

#[inline]
fn pawn_attacks(color: Color, pawns: u64) -> PawnAttacks {
    let up = forward(color);
    PawnAttacks {
        east: (pawns & !FILE_H).rotate_left(up + 1),
        west: (pawns & !FILE_A).rotate_left(up - 1),
    }
}

/// The targets of some pawns' steps forward.
pub(super) struct PawnPushes {
    pub single: u64,
    pub double: u64,
}

/// What the safety of the mover's king asks of the other pieces.
struct Limits {
    king: usize,
    /// The targets that capture or block any checking piece. Out of check, all but the mover's own.
    open: u64,
    pinned: u64,
    /// The targets on which the mover would change colour.
    flipping: u64,
}

/// With up to so many squares beside the king, it is quicker to look for attackers from each than
/// to find all that the opponent attacks.
const FEW_KING_STEPS: u32 = 3;

impl Board {
    /// What the waiting side attacks, through the mover's king.
    #[inline(always)]
    pub(super) fn threats(&self) -> Coverage {
        let them = !self.clock.turn();
        let enemy = self.colors[them];
        let roles = &self.roles;
        let occupied = self.all_pieces() ^ (roles[KING] & !enemy);
        let PawnAttacks { east, west } = pawn_attacks(them, roles[PAWN] & enemy);
        let mut coverage = Coverage { once: east | west, twice: east & west };
        coverage.add(lines(self.king_at(them)).king);
        for from in squares(roles[KNIGHT] & enemy) {
            coverage.add(lines(from).knight);
        }
        for from in squares((roles[BISHOP] | roles[QUEEN]) & enemy) {
            coverage.add(attacks::bishop(from, occupied));
        }
        for from in squares((roles[ROOK] | roles[QUEEN]) & enemy) {
            coverage.add(attacks::rook(from, occupied));
        }
        coverage
    }

    /// Those of these squares that are among the [`Board::threats`].
    #[inline(always)]
    fn threatened(&self, among: u64) -> u64 {
        let us = self.clock.turn();
        let roles = &self.roles;
        let occupied = self.all_pieces() ^ (roles[KING] & self.colors[us]);
        let mut threatened = 0;
        for at in squares(among) {
            let attackers = attacks::pawn(us, at) & roles[PAWN]
                | lines(at).knight & roles[KNIGHT]
                | lines(at).king & roles[KING]
                | attacks::bishop(at, occupied) & (roles[BISHOP] | roles[QUEEN])
                | attacks::rook(at, occupied) & (roles[ROOK] | roles[QUEEN]);
            threatened |= u64::from(attackers & self.colors[!us] != 0) << at;
        }
        threatened
    }

    /// The king's castling targets, if the rook keeps its colour.
    #[inline]
    pub(super) fn castles(&self, threatened: u64) -> u64 {
        let us = self.clock.turn();
        let king = self.king_at(us);
        let mut targets = 0;
        for rook in squares(self.castling & self.colors[us]) {
            let to = if rook > king { king + 2 } else { king - 2 };
            let path = 1 << king | 1 << ((king + to) / 2) | 1 << to;
            targets |=
                u64::from(between(king, rook) & self.all_pieces() | path & threatened == 0) << to;
        }
        targets
    }

    #[inline]
    pub(super) fn pawn_pushes(&self, pawns: u64) -> PawnPushes {
        let us = self.clock.turn();
        let single = pawns.rotate_left(forward(us)) & !self.all_pieces();
        let third_rank = us.pick(RANK_1 << 16, RANK_1 << 40);
        let double = (single & third_rank).rotate_left(forward(us)) & !self.all_pieces();
        PawnPushes { single, double }
    }

    /// Gives the sink every legal move. The result is [`Board::threats`] if the sink surveys, and
    /// otherwise may hold only the squares beside the king.
    #[inline(always)]
    pub(super) fn generate<S: Sink>(&self, variant: &Variant, sink: &mut S) -> Coverage {
        let us = self.clock.turn();
        let own = self.colors[us];
        let enemy = self.colors[!us];
        let rule = self.clock.phase.rule;
        let king = self.king_at(us);
        let beside = lines(king).king & !own;
        let may_castle = self.castling & own != 0
            && beside & lines(king).rank != 0
            && !(rule.flips(false) && variant.options().castling_rook_flips);
        let threats = if S::SURVEYS || may_castle || beside.count_ones() > FEW_KING_STEPS {
            self.threats()
        } else {
            Coverage { once: self.threatened(beside), twice: 0 }
        };

        let mut steps = beside & !threats.once;
        if may_castle {
            steps |= self.castles(threats.once);
        }
        sink.attacks(lines(king).king);
        sink.piece(KING, king, steps);

        let SlidersOnKing { attackers: sliders, blockers: pinned } = self.sliders_on(king, !us);
        let leapers =
            lines(king).knight & self.roles[KNIGHT] | attacks::pawn(us, king) & self.roles[PAWN];
        let checkers = sliders | leapers & enemy;
        let open = match checkers.count_ones() {
            0 => !own,
            1 => checkers | between(king, checkers.trailing_zeros() as usize),
            _ => 0,
        };
        let flipping_captures = if rule.flips(true) { enemy } else { 0 };
        let flipping_quiets = if rule.flips(false) { !self.all_pieces() } else { 0 };
        let flipping = flipping_captures | flipping_quiets;
        // Each arm is compiled apart, so that chess pays nothing for changes of colour.
        if flipping == 0 {
            let limits = Limits { king, open, pinned, flipping: 0 };
            self.pawn_moves(variant, &limits, sink);
            self.piece_moves(&limits, sink);
        } else {
            let limits = Limits { king, open, pinned, flipping };
            self.pawn_moves(variant, &limits, sink);
            self.piece_moves(&limits, sink);
        }
        threats
    }

    #[inline(always)]
    fn piece_moves(&self, limits: &Limits, sink: &mut impl Sink) {
        let &Limits { king, open, pinned, flipping } = limits;
        let own = self.colors[self.clock.turn()];
        let all = self.all_pieces();
        let roles = &self.roles;

        let allowed = open & !(flipping & lines(king).knight);
        for from in squares(roles[KNIGHT] & own) {
            let attacked = lines(from).knight;
            sink.attacks(attacked);
            sink.piece(KNIGHT, from, if pinned >> from & 1 == 0 { attacked & allowed } else { 0 });
        }

        // `sight` is where a slider like this one would attack the king from. If it stands there
        // already, it goes on doing so wherever it moves along that line.
        let allowed = |from: usize, sight: u64| {
            let line = through(king, from);
            let facing = if sight >> from & 1 != 0 { line } else { 0 };
            let pin = if pinned >> from & 1 != 0 { line } else { !0 };
            open & pin & !(flipping & (sight | facing))
        };
        let diagonal = attacks::bishop(king, all);
        let straight = attacks::rook(king, all);
        let sight = |from: usize, sight: u64| {
            if roles[QUEEN] >> from & 1 != 0 { diagonal | straight } else { sight }
        };
        let role = |from: usize, role| if roles[QUEEN] >> from & 1 != 0 { QUEEN } else { role };
        // A queen comes up in both loops, which is cheaper than a third loop to mispredict.
        for from in squares((roles[BISHOP] | roles[QUEEN]) & own) {
            let attacked = attacks::bishop(from, all);
            sink.attacks(attacked);
            sink.piece(role(from, BISHOP), from, attacked & allowed(from, sight(from, diagonal)));
        }
        for from in squares((roles[ROOK] | roles[QUEEN]) & own) {
            let attacked = attacks::rook(from, all);
            sink.attacks(attacked);
            sink.piece(role(from, ROOK), from, attacked & allowed(from, sight(from, straight)));
        }
    }

    #[inline(always)]
    fn pawn_moves(&self, variant: &Variant, limits: &Limits, sink: &mut impl Sink) {
        let us = self.clock.turn();
        let pawns = self.roles[PAWN] & self.colors[us];
        let up = forward(us);
        let PawnAttacks { east, west } = pawn_attacks(us, pawns);
        sink.attacks(east);
        sink.attacks(west);

        let lines = lines(limits.king);
        // A pinned pawn may move only along the line through its king.
        let free_along = |line: u64| pawns & (!limits.pinned | line);
        let eastward = us.pick(lines.diagonal, lines.antidiagonal);
        let westward = us.pick(lines.antidiagonal, lines.diagonal);
        let PawnPushes { single, double } = self.pawn_pushes(free_along(lines.file));
        let east = pawn_attacks(us, free_along(eastward)).east & self.colors[!us];
        let west = pawn_attacks(us, free_along(westward)).west & self.colors[!us];

        let checking = limits.flipping & attacks::pawn(us, limits.king);
        let allowed = limits.open & !checking & !BACK_RANKS;
        sink.pawns(up, single & allowed);
        sink.pawns(2 * up, double & allowed);
        sink.pawns(up + 1, east & allowed);
        sink.pawns(up - 1, west & allowed);

        let promoting = limits.open & BACK_RANKS;
        if (single | east | west) & promoting != 0 {
            for (step, targets) in [(up, single), (up + 1, east), (up - 1, west)] {
                for to in squares(targets & promoting) {
                    self.promotions(variant, limits, origin(to, step), to, sink);
                }
            }
        }
        if let Some(target) = self.en_passant {
            for from in squares(self.en_passant_capturers(target.index())) {
                sink.piece(PAWN, from, 1 << target.index());
            }
        }
    }

    /// Gives the sink each promotion after which the new piece, if it changes colour, does not
    /// attack its former king.
    fn promotions(
        &self,
        variant: &Variant,
        limits: &Limits,
        from: usize,
        to: usize,
        sink: &mut impl Sink,
    ) {
        let them = !self.clock.turn();
        for role in variant.layout().promotions.on_last_rank(!them).iter().map(Role::index) {
            let attacked = Self::attacks(role, them, to, self.all_pieces() ^ 1 << from);
            let flips = limits.flipping >> to & 1;
            let attacks_king = attacked >> limits.king & 1;
            if flips & attacks_king == 0 {
                sink.promotion(from, to, role);
            }
        }
    }
}
