//! Legal move generation.
//!
//! A piece blocks a line whatever its colour, so checks and pins work as in chess. A change of
//! colour adds one condition: the piece may not land where it attacks its former king.

use super::attacks::{self, BACK_RANKS, FILE_A, FILE_H, between, lines, squares, through};
use super::{BISHOP, Board, KING, KNIGHT, PAWN, QUEEN, ROOK};
use crate::{Color, Move, Role, Square, Variant};

/// Takes moves as sets, so that counting them needs no loop.
pub trait Sink {
    /// Whether its owner wants all the threats, and not only those beside the king.
    const SURVEYS: bool = false;

    fn piece(&mut self, role: usize, from: usize, targets: u64);
    /// Each pawn comes from `step` squares before its target, modulo 64.
    fn pawns(&mut self, step: u32, targets: u64);
    fn promotion(&mut self, from: usize, to: usize, role: usize);
    /// What one of the mover's pieces attacks, or all its pawns in one direction.
    fn attacks(&mut self, _attacked: u64) {}
}

pub struct Count(pub u32);

impl Sink for Count {
    #[inline]
    fn piece(&mut self, _: usize, _: usize, targets: u64) {
        self.0 += targets.count_ones();
    }

    #[inline]
    fn pawns(&mut self, _: u32, targets: u64) {
        self.0 += targets.count_ones();
    }

    #[inline]
    fn promotion(&mut self, _: usize, _: usize, _: usize) {
        self.0 += 1;
    }
}

/// The squares that one side attacks at least once, and at least twice.
#[derive(Clone, Copy, Default)]
pub struct Coverage {
    pub once: u64,
    pub twice: u64,
}

impl Coverage {
    #[inline]
    fn add(&mut self, attacked: u64) {
        self.twice |= self.once & attacked;
        self.once |= attacked;
    }
}

/// The mover's side of a survey.
#[derive(Default)]
pub struct Surveyor {
    pub moves: u32,
    pub coverage: Coverage,
    /// By role, where it can go.
    pub targets: [u64; 6],
}

impl Sink for Surveyor {
    const SURVEYS: bool = true;

    #[inline]
    fn piece(&mut self, role: usize, _: usize, targets: u64) {
        self.moves += targets.count_ones();
        self.targets[role] |= targets;
    }

    #[inline]
    fn pawns(&mut self, _: u32, targets: u64) {
        self.piece(PAWN, 0, targets);
    }

    #[inline]
    fn promotion(&mut self, from: usize, to: usize, _: usize) {
        self.piece(PAWN, from, 1 << to);
    }

    #[inline]
    fn attacks(&mut self, attacked: u64) {
        self.coverage.add(attacked);
    }
}

/// Adds a move to each target. It writes four at a time and drops the surplus, since a loop of
/// the right length would end in a mispredicted branch for nearly every piece.
#[inline(always)]
fn append(moves: &mut Vec<Move>, mut targets: u64, from: impl Fn(usize) -> usize) {
    let end = moves.len() + targets.count_ones() as usize;
    loop {
        moves.extend((0..4).map(|_| {
            let to = targets.trailing_zeros() as usize;
            targets &= targets.wrapping_sub(1);
            Move::new(Square::at(from(to)), Square::at(to))
        }));
        if targets == 0 {
            return moves.truncate(end);
        }
    }
}

impl Sink for Vec<Move> {
    #[inline]
    fn piece(&mut self, _: usize, from: usize, targets: u64) {
        append(self, targets, |_| from);
    }

    #[inline]
    fn pawns(&mut self, step: u32, targets: u64) {
        append(self, targets, |to| origin(to, step));
    }

    #[inline]
    fn promotion(&mut self, from: usize, to: usize, role: usize) {
        self.push(Move { from: Square::at(from), to: Square::at(to), promotion: Role::new(role) });
    }
}

#[inline]
fn origin(to: usize, step: u32) -> usize {
    to.wrapping_sub(step as usize) % 64
}

/// A pawn's step, modulo 64. No pawn stands on a back rank, so rotating by it never wraps.
#[inline]
fn forward(color: Color) -> u32 {
    color.pick(8, 56)
}

/// What the pawns attack towards the h-file, and towards the a-file.
#[inline]
fn pawn_attacks(color: Color, pawns: u64) -> (u64, u64) {
    let up = forward(color);
    ((pawns & !FILE_H).rotate_left(up + 1), (pawns & !FILE_A).rotate_left(up - 1))
}

/// What the safety of the mover's king asks of the other pieces.
struct Limits {
    king: usize,
    /// The targets that deal with any check.
    open: u64,
    pinned: u64,
    /// The targets on which the mover would change colour.
    flipping: u64,
}

impl Board {
    /// What the waiting side attacks, through the mover's king.
    #[inline(always)]
    pub(super) fn threats(&self) -> Coverage {
        let them = !self.clock.turn();
        let (enemy, roles) = (self.colors[them], &self.roles);
        let occupied = self.all() ^ (roles[KING] & !enemy);
        let (east, west) = pawn_attacks(them, roles[PAWN] & enemy);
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
        let (us, roles) = (self.clock.turn(), &self.roles);
        let occupied = self.all() ^ (roles[KING] & self.colors[us]);
        squares(among).fold(0, |threatened, at| {
            let attackers = attacks::pawn(us, at) & roles[PAWN]
                | lines(at).knight & roles[KNIGHT]
                | lines(at).king & roles[KING]
                | attacks::bishop(at, occupied) & (roles[BISHOP] | roles[QUEEN])
                | attacks::rook(at, occupied) & (roles[ROOK] | roles[QUEEN]);
            threatened | u64::from(attackers & self.colors[!us] != 0) << at
        })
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
            targets |= u64::from(between(king, rook) & self.all() | path & threatened == 0) << to;
        }
        targets
    }

    /// The targets of these pawns' single steps, and of their double steps.
    #[inline]
    pub(super) fn pawn_pushes(&self, pawns: u64) -> (u64, u64) {
        let us = self.clock.turn();
        let single = pawns.rotate_left(forward(us)) & !self.all();
        let third_rank = us.pick(0xff << 16, 0xff << 40);
        (single, (single & third_rank).rotate_left(forward(us)) & !self.all())
    }

    /// Gives the sink every legal move. For one that surveys, it returns [`Board::threats`].
    #[inline(always)]
    pub(super) fn generate<S: Sink>(&self, variant: &Variant, sink: &mut S) -> Coverage {
        let us = self.clock.turn();
        let (own, enemy, rule) = (self.colors[us], self.colors[!us], self.clock.phase.rule);
        let king = self.king_at(us);
        let beside = lines(king).king & !own;
        let may_castle = self.castling & own != 0
            && beside & lines(king).rank != 0
            && !(rule.flips(false) && variant.options().castling_rook_flips);
        // A few squares are quicker to look out from than all the enemy's pieces.
        let threats = match S::SURVEYS || may_castle || beside.count_ones() > 3 {
            true => self.threats(),
            false => Coverage { once: self.threatened(beside), twice: 0 },
        };

        let mut steps = beside & !threats.once;
        if may_castle {
            steps |= self.castles(threats.once);
        }
        sink.attacks(lines(king).king);
        sink.piece(KING, king, steps);

        let (sliders, pinned) = self.sliders_on(king, !us);
        let leapers =
            lines(king).knight & self.roles[KNIGHT] | attacks::pawn(us, king) & self.roles[PAWN];
        let checkers = sliders | leapers & enemy;
        let open = match checkers.count_ones() {
            0 => !own,
            1 => checkers | between(king, checkers.trailing_zeros() as usize),
            _ => 0,
        };
        let flipping = if rule.flips(true) { enemy } else { 0 }
            | if rule.flips(false) { !self.all() } else { 0 };
        let limits = Limits { king, open, pinned, flipping };
        self.pawn_moves(variant, &limits, sink);
        self.piece_moves(&limits, sink);
        threats
    }

    #[inline(always)]
    fn piece_moves(&self, limits: &Limits, sink: &mut impl Sink) {
        let &Limits { king, open, pinned, flipping } = limits;
        let (own, all, roles) = (self.colors[self.clock.turn()], self.all(), &self.roles);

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
        let (diagonal, straight) = (attacks::bishop(king, all), attacks::rook(king, all));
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
        let (pawns, up) = (self.roles[PAWN] & self.colors[us], forward(us));
        let (east, west) = pawn_attacks(us, pawns);
        sink.attacks(east);
        sink.attacks(west);

        let lines = lines(limits.king);
        let free_along = |line: u64| pawns & (!limits.pinned | line);
        let (eastward, westward) =
            us.pick((lines.diagonal, lines.antidiagonal), (lines.antidiagonal, lines.diagonal));
        let (single, double) = self.pawn_pushes(free_along(lines.file));
        let east = pawn_attacks(us, free_along(eastward)).0 & self.colors[!us];
        let west = pawn_attacks(us, free_along(westward)).1 & self.colors[!us];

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
                    self.promotions(variant, limits, (origin(to, step), to), sink);
                }
            }
        }
        if let Some(target) = self.en_passant {
            for from in squares(self.en_passant_capturers(target.index())) {
                sink.piece(PAWN, from, 1 << target.index());
            }
        }
    }

    fn promotions(
        &self,
        variant: &Variant,
        limits: &Limits,
        (from, to): (usize, usize),
        sink: &mut impl Sink,
    ) {
        let them = !self.clock.turn();
        for role in variant.layout().promotions.on_last_rank(!them).iter().map(Role::index) {
            let attacked = Self::attacks(role, them, to, self.all() ^ 1 << from);
            if limits.flipping >> to & attacked >> limits.king & 1 == 0 {
                sink.promotion(from, to, role);
            }
        }
    }
}
