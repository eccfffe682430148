//! The `pawns` group: a row for each notable pawn, which says how far it has come, what is in its
//! way, and what company it has. A pawn is notable unless it has a neighbour and an enemy pawn, but
//! none of its own, in its path. Such ordinary pawns are only counted, which saves most of the rows.
//!
//! Nothing here assumes that pawns step straight and capture aslant. All follows from how the
//! variant's pawn moves.

use andernach_rules::{ByColor, Color, Piece, Square, SquareSet, Variant};

use super::rows::{Axis, RowAllocator, RowGroup, SIDE};
use super::scene::{Bits, Scene};
use super::worth::PAWN;

// How many cases each feature tells apart. Larger numbers fall into the last case.

/// Ranks to the far edge, from 1.
const DISTANCES: usize = 7;
/// Passed, free of pawns in its path, opposed or doubled; and each with its next step open or not.
const PROSPECTS: usize = 8;
/// Alone, with a neighbour, or linked.
const COMPANIES: usize = 3;
const CASES: usize = DISTANCES * PROSPECTS * COMPANIES;
/// A side's linked pawns.
const LINKED: usize = 8;

// What a pawn does to pawns on other squares. Each is a set of those squares.

/// To enemy pawns: it stands in their path, or where they attack on their way.
const STOPS: usize = 0;
/// To enemy pawns: it stands in their path.
const OPPOSES: usize = 1;
/// To its own side's: it stands in their path.
const DOUBLES: usize = 2;
/// To its own side's: it could come to defend them or their path, as a neighbour.
const ACCOMPANIES: usize = 3;
/// To its own side's: it now defends them or their next step.
const LINKS: usize = 4;
/// More than are used, so that the compiler joins them all in two vector instructions.
const EFFECTS: usize = 8;

/// Each effect's first 64 squares, and then each one's others.
type Effects = [[u64; EFFECTS]; 2];

/// Where a pawn on one square can go.
#[derive(Clone, Copy, Debug, Default)]
struct Paths {
    attacks: SquareSet,
    /// Where its next step goes.
    step: SquareSet,
    /// Where any number of steps go.
    path: SquareSet,
    /// Where it attacks, now or on its way.
    span: SquareSet,
    distance: usize,
}

#[derive(Debug)]
pub struct PawnRows {
    /// Rule × side × distance × prospect × company.
    notable: usize,
    /// Rule × side × linked pawns.
    linked: usize,
    /// By square.
    paths: ByColor<Vec<Paths>>,
    effects: ByColor<Vec<Effects>>,
}

fn paths(variant: &Variant, color: Color) -> Vec<Paths> {
    let grid = variant.grid();
    // On a full board only the moves that nothing can block are left.
    let targets = |from| variant.geometry().targets(Piece::new(color, PAWN), from, grid.squares());
    let mut all = vec![Paths::default(); Square::LIMIT];
    for square in grid.squares().iter() {
        let first = targets(square);
        let mut path = SquareSet::EMPTY;
        let mut span = first.captures;
        let mut unexplored = first.moves;
        while let Some(next) = unexplored.first() {
            path |= next.into();
            span |= targets(next).captures;
            unexplored = (unexplored | targets(next).moves) & !path;
        }
        let ranks_left = grid.ranks() - 1 - grid.relative_rank(color, square);
        let distance = ranks_left.clamp(1, DISTANCES) - 1;
        all[square.index()] =
            Paths { attacks: first.captures, step: first.moves, path, span, distance };
    }
    all
}

/// By square, the effects of a pawn whose side has the paths `own`.
fn effects(squares: SquareSet, own: &[Paths], enemy: &[Paths]) -> Vec<Effects> {
    let mut all = vec![Effects::default(); Square::LIMIT];
    for square in squares.iter() {
        let Paths { attacks, span, .. } = own[square.index()];
        for other in squares.iter().filter(|&other| other != square) {
            let friend = &own[other.index()];
            let foe = &enemy[other.index()];
            let here = SquareSet::from(other);
            let holds = [
                (STOPS, (foe.path | foe.span).contains(square)),
                (OPPOSES, foe.path.contains(square)),
                (DOUBLES, friend.path.contains(square)),
                (ACCOMPANIES, !(span & (friend.path | here)).is_empty()),
                (LINKS, !(attacks & (friend.step | here)).is_empty()),
            ];
            let word = &mut all[square.index()][other.index() / 64];
            for (effect, holds) in holds {
                word[effect] |= u64::from(holds) << (other.index() % 64);
            }
        }
    }
    all
}

impl PawnRows {
    pub fn new(variant: &Variant, rows: &mut RowAllocator) -> PawnRows {
        let sides = variant.color_rules().len() * 2;
        let squares = variant.grid().squares();
        let [white, black] = Color::ALL.map(|color| paths(variant, color));
        PawnRows {
            notable: rows.take(sides * CASES),
            linked: rows.take(sides * LINKED),
            effects: ByColor::new(
                effects(squares, &white, &black),
                effects(squares, &black, &white),
            ),
            paths: ByColor::new(white, black),
        }
    }

    pub fn groups(&self) -> [RowGroup; 2] {
        use Axis::{Fixed, Rule};
        [
            RowGroup::new("notable pawns", self.notable, &[Rule, SIDE, Fixed(CASES)]),
            RowGroup::new("linked pawns", self.linked, &[Rule, SIDE, Fixed(LINKED)]),
        ]
    }

    /// The effects of all these pawns together.
    #[inline(always)]
    fn joined<B: Bits>(&self, color: Color, mut pawns: B) -> Effects {
        let by_square = &self.effects[color][..Square::LIMIT];
        let mut joined = Effects::default();
        while let Some(square) = pawns.pop() {
            for (all, own) in joined.iter_mut().zip(&by_square[square.index()]).take(B::WORDS) {
                *all = std::array::from_fn(|effect| all[effect] | own[effect]);
            }
        }
        joined
    }

    #[inline(always)]
    pub fn position<B: Bits, const ORTHODOX: bool>(
        &self,
        scene: &Scene<B, ORTHODOX>,
        rows: &mut Vec<u16>,
    ) {
        let pawns = [scene.pieces(PAWN) & scene.owned[0], scene.pieces(PAWN) & scene.owned[1]];
        let effects =
            [self.joined(scene.colors[0], pawns[0]), self.joined(scene.colors[1], pawns[1])];
        let effect = |side: usize, effect: usize| {
            B::from_words([effects[side][0][effect], effects[side][1][effect]])
        };
        for (side, own) in pawns.into_iter().enumerate() {
            let side_index = 2 * scene.rule + side;
            let stopped = effect(1 - side, STOPS);
            let opposed = effect(1 - side, OPPOSES);
            let doubled = effect(side, DOUBLES);
            let accompanied = effect(side, ACCOMPANIES);
            let linked = effect(side, LINKS);
            let linked_count = (own & linked).count().min(LINKED - 1);
            rows.push((self.linked + side_index * LINKED + linked_count) as u16);

            let mut notable = own & !(opposed & accompanied & !doubled);
            while let Some(square) = notable.pop() {
                let paths = &self.paths[scene.colors[side]][square.index()];
                let hindrance =
                    (stopped.bit(square) + opposed.bit(square)).max(3 * doubled.bit(square));
                let prospect = 2 * hindrance + usize::from(B::of(paths.step).meets(scene.empty));
                let company = accompanied.bit(square) + linked.bit(square);
                let case = (paths.distance * PROSPECTS + prospect) * COMPANIES + company;
                rows.push((self.notable + side_index * CASES + case) as u16);
            }
        }
    }
}
