//! Which rows of the net's tables a position and its moves select.
//!
//! All is seen from the mover's side, and where board and pieces allow, mirrored so that the
//! mover's king is on the left half.

mod extras;
mod groups;
mod planes;

use andernach_rules::{
    ByColor, Checks, Color, ColorRule, Game, Move, Square, SquareSet, Survey, Variant,
};

use self::extras::Extras;
pub use self::groups::{Axis, RowGroup};

/// Changes whenever the same row would mean something else.
pub const VERSION: u32 = 1;

/// The rows that add up to one move's policy vector.
pub const ROWS_PER_MOVE: usize = 3;
pub type MoveRows = [u16; ROWS_PER_MOVE];

const ATTACKS: usize = 9;
const STAGES: usize = 4;
const SURPLUS: usize = 9;
const PLIES_LEFT: usize = 16;
const PROGRESS: usize = 21;
const MOBILITY: usize = 40;
const BARRED: usize = 3;
const FLIGHTS: usize = 9;
const MOVE_FLAGS: usize = 16;

/// Where each group of input rows starts.
#[derive(Debug)]
struct InputRows {
    /// Rule × piece × square.
    placed: usize,
    /// Rule × piece × whether each side attacks it never, once or more often. Rows that also know
    /// the square are met too seldom, and learn mostly noise.
    attacked: usize,
    /// Rule × a piece that the mover can take × the first class that can × whether it is defended.
    prey: usize,
    /// Rule × the quarter of a phase that is left × role × how many more of it the mover has.
    material: usize,
    /// Rule × next rule × plies until it.
    cycle: usize,
    /// Plies until the no-progress draw.
    progress: usize,
    /// Rule × in check × legal moves.
    mobility: usize,
    /// Rule × moves that repetition bars.
    barred: usize,
    /// Rule × side × safe squares beside its king.
    flights: usize,
    /// Side × the file of a rook that may castle.
    castling: usize,
    en_passant: usize,
    /// Black is to move, where the board or the rules look different from the two sides.
    black: Option<usize>,
    extras: Option<Box<Extras>>,
    count: usize,
}

/// Where each group of policy rows starts.
#[derive(Debug)]
struct PolicyRows {
    /// Rule × the role after any promotion × target.
    to: usize,
    /// Role × origin.
    from: usize,
    /// Rule × role × victim × (target attacked, target defended, gives check, uncovers check).
    kind: usize,
    /// Role × target, which a drop has in place of an origin.
    dropped: Option<usize>,
    count: usize,
}

#[derive(Debug)]
pub struct Features {
    files: usize,
    area: usize,
    roles: usize,
    /// The rules that the variant knows. Each has rows and a value head of its own.
    rules: Vec<ColorRule>,
    /// By [`ColorRule`], its place in `rules`.
    slots: [usize; 4],
    /// By mover and the square of the mover's king: which of `views` applies.
    view_by_king: ByColor<[u8; Square::LIMIT]>,
    /// By square, the square that the net sees.
    views: [[u8; Square::LIMIT]; 4],
    neighbours: [SquareSet; Square::LIMIT],
    input: InputRows,
    policy: PolicyRows,
}

/// Hands out consecutive ranges of rows.
struct Rows(usize);

impl Rows {
    fn take(&mut self, count: usize) -> usize {
        self.0 += count;
        self.0 - count
    }
}

impl Features {
    pub fn new(variant: &Variant) -> Features {
        let grid = variant.grid();
        let (files, area, roles) = (grid.files(), grid.area(), variant.pieces().len());
        let rules = variant.color_rules();
        let count = rules.len();

        let mut view_by_king = ByColor::new([0; Square::LIMIT], [0; Square::LIMIT]);
        let mut views = [[0; Square::LIMIT]; 4];
        let mut neighbours = [SquareSet::EMPTY; Square::LIMIT];
        let fits = |image: &dyn Fn(usize, usize) -> (usize, usize)| {
            let mut images = grid.squares().iter().map(|at| image(grid.file(at), grid.rank(at)));
            images.all(|(file, rank)| grid.square(file, rank).is_some())
        };
        // Uneven pieces move for Black as they do for White on a board that is turned round.
        let (is_even, top) = (variant.has_even_pieces(), grid.ranks() - 1);
        let outline = variant.outline();
        let mirrors =
            is_even && outline.has_even_regions && fits(&|file, rank| (files - 1 - file, rank));
        let sides_differ = outline.sides_differ
            || !fits(&|file, rank| (if is_even { file } else { files - 1 - file }, top - rank));
        for square in grid.squares().iter() {
            let (file, at) = (grid.file(square), square.index());
            for color in Color::ALL {
                // In a race to one edge, both sides look the same way.
                let rank =
                    grid.relative_rank(if outline.is_race { Color::White } else { color }, square);
                let view = 2 * color as usize;
                views[view][at] = (rank * files + file) as u8;
                views[view + 1][at] = (rank * files + files - 1 - file) as u8;
                let is_mirrored =
                    if mirrors { 2 * file >= files } else { !is_even && color == Color::Black };
                view_by_king[color][at] = view as u8 + u8::from(is_mirrored);
            }
            neighbours[at] = grid.neighbours(square);
        }

        let mut rows = Rows(0);
        let input = InputRows {
            placed: rows.take(count * 2 * roles * area),
            attacked: rows.take(count * 2 * roles * ATTACKS),
            prey: rows.take(count * roles * Survey::CLASSES * 2),
            material: rows.take(count * STAGES * roles * SURPLUS),
            cycle: rows.take(count * count * PLIES_LEFT),
            progress: rows.take(PROGRESS),
            mobility: rows.take(count * 2 * MOBILITY),
            barred: rows.take(count * BARRED),
            flights: rows.take(count * 2 * FLIGHTS),
            castling: rows.take(2 * files),
            en_passant: rows.take(1),
            black: sides_differ.then(|| rows.take(1)),
            extras: Extras::new(variant, &mut rows).map(Box::new),
            count: rows.0,
        };
        let mut rows = Rows(0);
        let policy = PolicyRows {
            to: rows.take(count * roles * area),
            from: rows.take(roles * area),
            kind: rows.take(count * roles * (roles + 1) * MOVE_FLAGS),
            dropped: outline.has_hands.then(|| rows.take(roles * area)),
            count: rows.0,
        };
        assert!(input.count.max(policy.count) <= 1 << 16, "the limits on a variant see to this");
        let slots = ColorRule::ALL.map(|rule| rules.iter().position(|&r| r == rule).unwrap_or(0));
        Features {
            files,
            area,
            roles,
            rules,
            slots,
            view_by_king,
            views,
            neighbours,
            input,
            policy,
        }
    }

    pub fn input_rows(&self) -> usize {
        self.input.count
    }

    pub fn policy_rows(&self) -> usize {
        self.policy.count
    }

    pub fn cycle_rows(&self) -> std::ops::Range<usize> {
        self.input.cycle..self.input.progress
    }

    /// A few rows for each rule in turn. A position selects exactly one, among its rule's.
    pub fn bias_rows(&self) -> std::ops::Range<usize> {
        self.input.barred..self.input.flights
    }

    pub fn rules(&self) -> &[ColorRule] {
        &self.rules
    }

    /// The place in [`Features::rules`] of the rule in force.
    #[inline]
    pub fn slot(&self, game: &Game) -> usize {
        self.slots[game.phase().rule as usize]
    }

    #[inline]
    fn view(&self, game: &Game) -> &[u8; Square::LIMIT] {
        let us = game.turn();
        &self.views[usize::from(self.view_by_king[us][game.king(us).index()]) % 4]
    }

    /// Appends the position's input rows.
    pub fn position(&self, game: &Game, survey: &Survey, rows: &mut Vec<u16>) {
        let (us, view, slot, input) = (game.turn(), self.view(game), self.slot(game), &self.input);
        let (cycle, roles) = (self.cycle(game), self.roles);
        let mut counts = [0; 64];
        self.pieces::<0>(game, survey, &mut counts, rows);
        if self.area > 64 {
            self.pieces::<1>(game, survey, &mut counts, rows);
        }
        let stage = cycle % PLIES_LEFT * STAGES / PLIES_LEFT;
        let material = input.material + (slot * STAGES + stage) * roles * SURPLUS;
        // The last role is the king.
        let sides = counts.as_chunks().0[..roles - 1].iter().enumerate();
        rows.extend(sides.map(|(role, &[ours, theirs])| {
            let surplus = (SURPLUS / 2 + usize::from(ours)).saturating_sub(theirs.into());
            (material + role * SURPLUS + surplus.min(SURPLUS - 1)) as u16
        }));

        let flights = |color: Color| {
            let beside = self.neighbours[game.king(color).index()];
            (beside & !survey.attacked[!color] & !game.owned(color)).len()
        };
        let moves = (survey.moves as usize).min(MOBILITY - 1);
        let summary = [
            input.cycle + cycle,
            input.progress + progress(game),
            input.mobility + (2 * slot + usize::from(survey.in_check)) * MOBILITY + moves,
            input.barred + slot * BARRED + (survey.barred as usize).min(BARRED - 1),
            input.flights + 2 * slot * FLIGHTS + flights(us),
            input.flights + (2 * slot + 1) * FLIGHTS + flights(!us),
        ];
        rows.extend(summary.map(|row| row as u16));
        for rook in game.castling().iter() {
            let side = usize::from(!game.owned(us).contains(rook));
            let file = usize::from(view[rook.index()]) % self.files;
            rows.push((input.castling + side * self.files + file) as u16);
        }
        if game.en_passant().is_some() {
            rows.push(input.en_passant as u16);
        }
        rows.extend(input.black.filter(|_| us == Color::Black).map(|row| row as u16));
        if let Some(extras) = &input.extras {
            extras.position(game, &counts, rows);
        }
    }

    /// Appends the rows of the pieces on the first or the second 64 squares, and counts them.
    #[inline]
    fn pieces<const WORD: usize>(
        &self,
        game: &Game,
        survey: &Survey,
        counts: &mut [u8; 64],
        rows: &mut Vec<u16>,
    ) {
        let (us, view, slot, input) = (game.turn(), self.view(game), self.slot(game), &self.input);
        let (board, area, pieces) = (game.board(), self.area, slot * 2 * self.roles);
        let word = |set: SquareSet| set.words()[WORD];
        let piece =
            |bit: usize| board[64 * WORD + bit].map_or(0, |piece| piece.index() ^ us as usize);
        let [ours, theirs] =
            [us, !us].map(|side| [word(survey.attacked[side]), word(survey.attacked_twice[side])]);
        let (placed, attacked) = (input.placed + pieces * area, input.attacked + pieces * ATTACKS);

        let (start, mut rest) = (rows.len(), word(game.owned(us) | game.owned(!us)));
        rows.resize(start + 2 * rest.count_ones() as usize, 0);
        for pair in rows[start..].as_chunks_mut().0 {
            let bit = take_first(&mut rest);
            let times = |[once, twice]: [u64; 2]| ((once >> bit & 1) + (twice >> bit & 1)) as usize;
            let piece = piece(bit);
            counts[piece % 64] += 1;
            *pair = [
                (placed + piece * area + usize::from(view[64 * WORD + bit])) as u16,
                (attacked + piece * ATTACKS + 3 * times(ours) + times(theirs)) as u16,
            ];
        }

        let prey = survey.prey.map(word);
        let mut rest = prey.iter().fold(0, |all, some| all | some);
        while rest != 0 {
            let bit = take_first(&mut rest);
            let classes = prey.iter().rev().fold(0, |classes, set| classes << 1 | set >> bit & 1);
            let kind =
                (pieces + piece(bit)) / 2 * Survey::CLASSES + classes.trailing_zeros() as usize;
            rows.push((input.prey + 2 * kind + (theirs[0] >> bit & 1) as usize) as u16);
        }
    }

    /// This rule, the next, and the plies until it, so that a net fits other schedules too.
    #[inline]
    fn cycle(&self, game: &Game) -> usize {
        let phase = game.phase();
        let left = usize::from(phase.plies_left) - 1;
        // Beyond the cap only the parity is kept, which tells who will start the next phase.
        let left = if self.rules.len() == 1 { 0 } else { left.min(PLIES_LEFT - 2 + left % 2) };
        (self.slot(game) * self.rules.len() + self.slots[phase.next as usize]) * PLIES_LEFT + left
    }

    /// Appends each move's policy rows. `checks` is room to work in.
    pub fn moves(
        &self,
        game: &Game,
        survey: &Survey,
        moves: &[Move],
        checks: &mut Checks,
        rows: &mut Vec<MoveRows>,
    ) {
        game.checks(checks);
        match (self.policy.dropped, self.area > 64) {
            (None, false) => self.move_rows::<false, false>(game, survey, moves, checks, rows),
            (None, true) => self.move_rows::<true, false>(game, survey, moves, checks, rows),
            (Some(_), _) => self.move_rows::<true, true>(game, survey, moves, checks, rows),
        }
    }

    #[inline]
    fn move_rows<const LARGE: bool, const DROPS: bool>(
        &self,
        game: &Game,
        survey: &Survey,
        moves: &[Move],
        checks: &Checks,
        rows: &mut Vec<MoveRows>,
    ) {
        let (us, view, slot, policy) =
            (game.turn(), self.view(game), self.slot(game), &self.policy);
        let (board, area, roles) = (game.board(), self.area, self.roles);
        let to_rows = policy.to + slot * roles * area;
        let kind_rows = policy.kind + slot * roles * (roles + 1) * MOVE_FLAGS;
        let has = |set: SquareSet, at: usize| {
            let [low, high] = set.words();
            ((if LARGE && at >= 64 { high } else { low }) >> (at % 64) & 1) as usize
        };
        // 0 for an empty square, and else one more than the role.
        let standing = |at: usize| board[at].map_or(0, |piece| piece.index() + 1).div_ceil(2);
        let (en_passant, attacked, uncovering) =
            (game.en_passant(), survey.attacked[!us], checks.uncovering);
        let defenders = [survey.attacked_twice[us], survey.attacked[us]];
        let start = rows.len();
        rows.resize(start + moves.len(), [0; ROWS_PER_MOVE]);
        for (rows, &mv) in rows[start..].iter_mut().zip(moves) {
            let (from, to) = (mv.from.index(), mv.to.index());
            let (role, from_rows) = match mv.dropped().zip(policy.dropped).filter(|_| DROPS) {
                Some((role, drop_rows)) => (role.index(), drop_rows),
                None => (standing(from) - 1, policy.from),
            };
            let after = mv.promotion.map_or(role, |role| role.index());
            let victim = match en_passant == Some(mv.to) {
                true => game.victim(mv).map_or(0, |role| role.index() + 1),
                false => standing(to),
            };
            // A piece attacks its own target, unless it is a pawn that steps forward, or a drop.
            let is_push = role | victim == 0 || DROPS && from == to;
            let flags = has(attacked, to)
                | has(defenders[usize::from(is_push)], to) << 1
                | has(checks.direct[after], to) << 2
                | has(uncovering, from) << 3;
            *rows = [
                (to_rows + after * area + usize::from(view[to])) as u16,
                (from_rows + role * area + usize::from(view[from])) as u16,
                (kind_rows + (role * (roles + 1) + victim) * MOVE_FLAGS + flags) as u16,
            ];
        }
    }
}

/// Clears the lowest bit, and returns its number.
#[inline]
fn take_first(bits: &mut u64) -> usize {
    let first = bits.trailing_zeros() as usize % 64;
    *bits &= bits.wrapping_sub(1);
    first
}

/// The plies until the no-progress draw: exact up to 8, and then in steps of 8.
#[inline]
fn progress(game: &Game) -> usize {
    let left = match game.variant().options().no_progress_plies {
        0 => usize::MAX,
        limit => limit.saturating_sub(game.halfmoves() + 1) as usize,
    };
    left.min(7 + left / 8).min(PROGRESS - 1)
}

#[cfg(test)]
mod tests;
