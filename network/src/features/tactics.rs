//! The `tactics` group: one more policy row for each move, which says what danger the piece leaves,
//! what danger it goes into, and what it threatens from there.
//!
//! Each of those is a small number for every square. It is worked out for all squares at once, as
//! one set of squares for each of its bits, so that a move only has to test some bits. A piece that
//! changes colour as it lands threatens its former side, and the row says that instead.

use andernach_rules::{Move, Role, Square, Variant};

use super::rows::{Axis, RowAllocator, RowGroup};
use super::scene::{Bits, ROLE_SLOTS, Scene};
use super::worth::{PAWN, Ranked};

/// A piece on a square is safe, attacked but defended, attacked and loose, or attacked by a lesser
/// piece. One that has been handed over is in no danger. Its four cases say who could take it back:
/// nobody, a piece, the king, or the king and another.
const DANGERS: usize = 4;
/// A quiet move or a capture from each kind of danger, or else a drop.
const ORIGINS: usize = 2 * DANGERS + 1;
/// The piece threatens nothing, a pawn, another piece, one of the greatest pieces, or two at once.
/// A threat is an attack on a piece that is loose, or greater than the attacker.
const THREATS: usize = 5;
const CASES: usize = ORIGINS * THREATS * DANGERS;

/// The bits of a target's case, from the lowest: two for the danger, and three for the threat.
type Planes<B> = [B; 5];

/// For each role, the planes of its moves, and those of its drops.
pub type Outlooks = [[Planes<u128>; 2]; ROLE_SLOTS];

#[derive(Debug)]
pub struct TacticsRows {
    /// Rule × role × origin × threat × the target's danger.
    first: usize,
    has_hands: bool,
    flips: bool,
}

/// The pieces of both sides that are worth threatening.
#[derive(Clone, Copy)]
struct Prizes<B> {
    /// Those that are greater than the attacker.
    greater: B,
    /// Those whose case of [`THREATS`] has its first bit, and its second. A king has neither, since
    /// a check is told elsewhere.
    bits: [B; 2],
}

/// The two bits of each square's danger.
#[inline(always)]
fn danger<B: Bits>(by_lesser: B, attacked: B, defended: B) -> [B; 2] {
    [by_lesser | attacked & defended, by_lesser | attacked & !defended]
}

/// The three bits of what a piece of this side and role would threaten from each square.
#[inline(always)]
fn threats<B: Bits, const ORTHODOX: bool>(
    scene: &Scene<B, ORTHODOX>,
    side: usize,
    role: Role,
    prizes: Prizes<B>,
) -> [B; 3] {
    let mut victims = scene.owned[1 - side] & (prizes.greater | !scene.attacked[1 - side]);
    let [mut low, mut high, mut once, mut fork] = [B::EMPTY; 4];
    while let Some(victim) = victims.pop() {
        let posts = scene.posts(side, role, victim);
        low |= posts & prizes.bits[0].all_if(victim);
        high |= posts & prizes.bits[1].all_if(victim);
        fork |= once & posts;
        once |= posts;
    }
    [low & !fork, high & !fork, fork]
}

/// The planes of `chosen` on these squares, and those of `other` elsewhere.
#[inline(always)]
fn blend<B: Bits>(squares: B, chosen: Planes<B>, other: Planes<B>) -> Planes<B> {
    std::array::from_fn(|plane| chosen[plane] & squares | other[plane] & !squares)
}

/// See [`Prizes::bits`].
#[inline(always)]
fn prize_bits<B: Bits, const ORTHODOX: bool>(scene: &Scene<B, ORTHODOX>) -> [B; 2] {
    let order = scene.order();
    let mut officers = B::EMPTY;
    let mut greatest = B::EMPTY;
    for &Ranked { role, starts_tier } in &order[..order.len() - 1] {
        greatest = scene.pieces(role) | if starts_tier { B::EMPTY } else { greatest };
        officers |= scene.pieces(role);
    }
    [scene.pieces(PAWN) | greatest, officers & !scene.pieces(PAWN)]
}

impl TacticsRows {
    pub fn count(variant: &Variant) -> usize {
        variant.color_rules().len() * variant.pieces().len() * CASES
    }

    pub fn new(variant: &Variant, rows: &mut RowAllocator) -> TacticsRows {
        TacticsRows {
            first: rows.take(TacticsRows::count(variant)),
            has_hands: variant.has_hands(),
            flips: variant.color_rules().iter().any(|rule| rule.flips(true) || rule.flips(false)),
        }
    }

    pub fn group(&self) -> RowGroup {
        RowGroup::new("tactics", self.first, &[Axis::Rule, Axis::Role, Axis::Fixed(CASES)])
    }

    /// Fills in the outlook of one of the mover's roles.
    #[inline(always)]
    fn look_out<B: Bits, const ORTHODOX: bool>(
        &self,
        scene: &Scene<B, ORTHODOX>,
        role: Role,
        [by_lesser, beside_king]: [B; 2],
        prizes: Prizes<B>,
        [moves, drops]: &mut [Planes<u128>; 2],
    ) {
        let game = scene.game;
        let piece = scene.piece(0, role);
        let held = || scene.piece(0, game.variant().role_in_hand(role));
        let may_drop = !ORTHODOX && self.has_hands && game.in_hand(held()) > 0;
        if !may_drop && !scene.pieces(role).meets(scene.owned[0]) {
            return;
        }
        let mut flipping = B::EMPTY;
        if self.flips && game.variant().may_flip(piece) {
            let rule = game.phase().rule;
            flipping |= if rule.flips(true) { !scene.empty } else { B::EMPTY };
            flipping |= if rule.flips(false) { scene.empty } else { B::EMPTY };
        }
        // A piece defends its own target, unless it is dropped or is a pawn that steps there.
        let [defended, attacked] = scene.attacked;
        let steps = if role == PAWN { scene.empty } else { B::EMPTY };
        let supported = scene.attacked_twice[0] | defended & steps;

        let mut planes = [B::EMPTY; 5];
        if flipping != !B::EMPTY || may_drop {
            let [low, middle, high] = threats(scene, 0, role, prizes);
            let [first, second] = danger(by_lesser, attacked, supported);
            planes = [first, second, low, middle, high];
            if may_drop {
                let [first, second] = danger(by_lesser, attacked, defended);
                *drops = [first, second, low, middle, high].map(B::widen);
            }
        }
        if flipping != B::EMPTY {
            let [low, middle, high] = threats(scene, 1, role, prizes);
            planes = blend(flipping, [supported, beside_king, low, middle, high], planes);
        }
        *moves = planes.map(B::widen);
    }

    /// Writes the last of each move's rows. `beside_king` has the squares next to the mover's king.
    #[inline(always)]
    pub fn moves<B: Bits, const ORTHODOX: bool>(
        &self,
        scene: &Scene<B, ORTHODOX>,
        beside_king: B,
        moves: &[Move],
        outlooks: &mut Outlooks,
        rows: &mut [[u16; 4]],
    ) {
        let order = scene.order();
        let mut prizes = Prizes { greater: !scene.empty, bits: prize_bits(scene) };
        let mut attacked = B::EMPTY;
        let mut by_lesser = B::EMPTY;
        let mut outranked = B::EMPTY;
        scene.for_each_place(
            #[inline(always)]
            |place| {
                let Ranked { role, starts_tier } = order[place];
                if starts_tier {
                    by_lesser = attacked;
                    let equals = order[place + 1..].iter().take_while(|next| !next.starts_tier);
                    let tier =
                        equals.fold(scene.pieces(role), |all, next| all | scene.pieces(next.role));
                    prizes.greater = prizes.greater & !tier;
                }
                let outlook = &mut outlooks[role.index() % ROLE_SLOTS];
                self.look_out(scene, role, [by_lesser, beside_king], prizes, outlook);
                outranked |= scene.pieces(role) & by_lesser;
                // The king is the last, and is lesser than nobody.
                if place + 1 < order.len() {
                    attacked |= scene.attacks_of(1, role);
                }
            },
        );

        let [defended, attacked] = scene.attacked;
        let fled = danger(outranked, attacked, defended);
        let board = scene.game.board();
        let first = self.first + scene.rule * order.len() * CASES;
        let number = |planes: &[u128], square: Square| {
            planes.iter().rev().fold(0, |number, &plane| 2 * number + B::narrow(plane).bit(square))
        };
        for (rows, &Move { from, to, promotion }) in rows.iter_mut().zip(moves) {
            let is_drop = !ORTHODOX && from == to;
            let mover =
                if is_drop { promotion } else { board[from.index()].map(|piece| piece.role()) };
            let role = mover.map_or(0, Role::index);
            let moved =
                scene.owned[1].bit(to) * DANGERS + 2 * fled[1].bit(from) + fled[0].bit(from);
            let origin = if is_drop { ORIGINS - 1 } else { moved };
            let target = number(&outlooks[role % ROLE_SLOTS][usize::from(is_drop)], to);
            // A pass and a promotion on the spot look like drops, but have no outlook.
            let target = if is_drop && board[to.index()].is_some() { 0 } else { target };
            rows[3] = (first + role * CASES + origin * THREATS * DANGERS + target) as u16;
        }
    }
}
