//! Whether two variants are the same game, however they are written.
//!
//! Options and pieces are compared rule by rule, so that a difference can be named. Royal pieces
//! and goals have several equal forms, and are compared by playing random games.

use std::collections::BTreeSet;

use crate::piece::RoleSet;
use crate::variant::{Tables, Variant};
use crate::{Color, Game, Move, Piece, Reason, Role, SquareSet, Tiebreak, zobrist};

/// The options that a section cannot set, and that change no game or only when it is given up.
const PASSED_OVER: [&str; 8] = [
    "castling_rook_flips",
    "flipping_sides",
    "insufficient_material",
    "like_captures_flip",
    "no_progress_first",
    "phase_length",
    "repetition_includes_phase",
    "self_check",
];
/// So many crowds of pieces are put in each piece's way.
const CROWDS: u64 = 12;
const GAMES: u64 = 12;
const MAX_PLIES: u32 = 200;

/// An empty board, and then random ones of which a quarter is occupied.
fn crowds() -> impl Iterator<Item = SquareSet> {
    let word =
        |seed: u64| u128::from(zobrist::scramble(2 * seed) & zobrist::scramble(2 * seed + 1));
    let random = (0..CROWDS).map(move |seed| SquareSet(word(2 * seed) << 64 | word(2 * seed + 1)));
    [SquareSet::EMPTY].into_iter().chain(random)
}

/// One piece in one of the two variants.
struct Side<'a> {
    variant: &'a Variant,
    tables: &'a Tables,
    piece: Piece,
}

impl Side<'_> {
    fn has(&self, roles: RoleSet) -> bool {
        roles.contains(self.piece.role())
    }

    /// From each square in turn, what it reaches in each crowd.
    fn targets(&self) -> Vec<[SquareSet; 2]> {
        let reaches =
            self.variant.grid().squares().iter().map(|at| self.tables.reach(self.piece, at));
        let targets = reaches.flat_map(|reach| crowds().map(|it| self.tables.targets(reach, it)));
        targets.map(|targets| [targets.moves, targets.captures]).collect()
    }

    /// For each move, whether it may stay as it is, and the letters that it may take.
    fn promotions(&self) -> Vec<(bool, BTreeSet<char>)> {
        let variant = self.variant;
        let mut all = Vec::new();
        for from in variant.grid().squares().iter() {
            let reach = self.tables.reach(self.piece, from);
            let targets = self.tables.targets(reach, SquareSet::EMPTY);
            for to in (targets.moves | targets.captures | reach.far).iter() {
                for captures in [false, true] {
                    let mv = Move::new(from, to);
                    let it = variant.layout().promotions.choices(self.piece, mv, captures, |_| 0);
                    all.push((
                        it.may_stay,
                        it.roles.iter().map(|it| variant.kind(it).letter).collect(),
                    ));
                }
            }
        }
        all
    }

    fn drops(&self) -> Option<(SquareSet, Option<u8>, [bool; 3])> {
        let role = self.piece.role();
        let drops =
            self.variant.layout().drops.as_ref().filter(|_| self.variant.can_be_held(role))?;
        let lists = [drops.may_not_mate, drops.forced, drops.both_colors];
        let squares = drops.squares[self.piece.index()];
        Some((
            squares,
            drops.per_file[role.index()],
            lists.map(|it| self.has(it[self.piece.color()])),
        ))
    }

    fn blast_proof(&self) -> bool {
        self.variant.options().explosions && self.has(self.variant.layout().blast_proof)
    }

    fn points(&self) -> i32 {
        let counts = self.variant.options().tiebreak == Tiebreak::Points;
        if counts { self.variant.kind(self.piece.role()).points } else { 0 }
    }

    fn chase(&self) -> Option<(u8, SquareSet)> {
        let chase = self.variant.layout().chase.as_ref()?;
        Some((chase.ranks[self.piece.role().index()], chase.spared[self.piece.index()]))
    }
}

fn piece_difference(a: &Side, b: &Side) -> Option<&'static str> {
    let rules = [
        (a.targets() != b.targets(), "the moves"),
        (a.promotions() != b.promotions(), "the promotion"),
        (a.drops() != b.drops(), "the drops"),
        (a.blast_proof() != b.blast_proof(), "the fate in an explosion"),
        (a.points() != b.points(), "the points"),
        (a.chase() != b.chase(), "the place in a chase"),
    ];
    rules.into_iter().find_map(|(differs, rule)| differs.then_some(rule))
}

fn pieces_difference(ours: &Variant, theirs: &Variant) -> Option<String> {
    let tables = [ours, theirs].map(|variant| Tables::new(variant.layout()).unwrap_or_default());
    let symbol = |variant: &Variant, role: Role| variant.kind(role).symbol(Color::White);
    for role in ours.roles().filter(|&role| ours.kind(role).appears) {
        let name = &ours.kind(role).name;
        let Some(other) = theirs.roles().find(|&it| symbol(theirs, it) == symbol(ours, role))
        else {
            return Some(format!("the {name}"));
        };
        for color in Color::ALL {
            let a = Side { variant: ours, tables: &tables[0], piece: Piece::new(color, role) };
            let b = Side { variant: theirs, tables: &tables[1], piece: Piece::new(color, other) };
            if let Some(rule) = piece_difference(&a, &b).filter(|_| ours.can_belong(a.piece)) {
                return Some(format!("{rule} of {color}'s {name}"));
            }
        }
    }
    None
}

/// The moves of a random game after which the variants part ways, if they do.
fn parting(ours: &Variant, theirs: &Variant, seed: u64) -> Option<String> {
    let mut games = [ours, theirs].map(Game::new);
    let mut played = Vec::new();
    while games[0].ply() < MAX_PLIES {
        let [a, b] = games.each_ref().map(|game| {
            let mut moves = Vec::new();
            game.moves_into(&mut moves);
            let mut named: Vec<_> = moves.iter().map(|&mv| (game.variant().uci(mv), mv)).collect();
            named.sort();
            named
        });
        let endings = games.each_ref().map(Game::outcome);
        let is_given_up =
            endings.iter().flatten().any(|it| it.reason == Reason::InsufficientMaterial);
        if !a.iter().map(|it| &it.0).eq(b.iter().map(|it| &it.0))
            || !is_given_up && endings[0].map(|it| it.winner) != endings[1].map(|it| it.winner)
            || games[0].fen().split(' ').skip(1).ne(games[1].fen().split(' ').skip(1))
        {
            return Some(played.join(" "));
        }
        if is_given_up || endings[0].is_some() {
            break;
        }
        let choice = zobrist::scramble(seed << 32 | played.len() as u64) as usize % a.len();
        games[0].play_unchecked(a[choice].1);
        games[1].play_unchecked(b[choice].1);
        played.push(a[choice].0.clone());
    }
    None
}

/// A rule of the first variant's that the second does not share.
pub fn difference(ours: &Variant, theirs: &Variant) -> Option<String> {
    let changes = ours.options().changes_from(theirs.options());
    let matters = |change: &String| !PASSED_OVER.iter().any(|key| change.starts_with(key));
    let castles = |variant: &Variant| {
        variant.layout().castles.iter().map(|it| (it.king, it.rook)).collect::<BTreeSet<_>>()
    };
    let in_play = |moves: String| format!("its rules in play; they differ after \"{moves}\"");
    (changes.into_iter().find(matters).map(|change| format!("the rule {change}")))
        .or_else(|| (castles(ours) != castles(theirs)).then(|| "its ways to castle".into()))
        .or_else(|| pieces_difference(ours, theirs))
        .or_else(|| (0..GAMES).find_map(|seed| parting(ours, theirs, seed)).map(in_play))
}
