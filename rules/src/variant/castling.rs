//! The `castling` of a definition, and the ways that follow from it where the start is shuffled.
//!
//! A definition gives each way as White's king move and rook move, and Black's mirror them. Under
//! `shuffle` only their targets count, and a way is made for every pair of squares on that rank.

use super::fields::{Fault, Field};
use super::pieces::Mark;
use super::scope::Scope;
use super::way::Way;
use crate::grid::file_letter;
use crate::{Color, Grid, Move, Piece, Role, Square, SquareSet};

/// One way to castle.
#[derive(Clone, Debug, PartialEq)]
pub struct Castle {
    pub color: Color,
    pub king: Move,
    pub rook: Move,
    pub rook_role: Role,
    /// The move that stands for it: the king's, or the king's onto its rook.
    pub written: Move,
    /// The right's letter in a FEN.
    pub letter: char,
}

impl Castle {
    pub fn is_kingside(&self) -> bool {
        self.rook.from > self.king.from
    }

    /// The right as K or Q, in the case of its side.
    pub fn side_letter(&self) -> char {
        if self.is_kingside() { self.color.pick('K', 'k') } else { self.color.pick('Q', 'q') }
    }

    /// The right as its rook's file, in the case of its side.
    pub fn file_letter(&self, grid: &Grid) -> char {
        let letter = file_letter(grid.file(self.rook.from));
        self.color.pick(letter.to_ascii_uppercase(), letter)
    }

    /// The squares that the king and the rook leave, cross and reach.
    #[inline]
    pub fn span(&self) -> SquareSet {
        let ends = [self.king.from, self.king.to, self.rook.from, self.rook.to];
        let low = ends.into_iter().fold(ends[0], Ord::min);
        SquareSet::span(low, ends.into_iter().fold(ends[0], Ord::max))
    }

    /// The squares on which the king may not be attacked before it arrives.
    #[inline]
    pub fn crossed(&self) -> SquareSet {
        let Move { from, to, .. } = self.king;
        SquareSet::span(from.min(to), from.max(to)) & !SquareSet::from(to) | from.into()
    }

    /// Whether it is castling as in chess.
    pub fn is_usual(&self) -> bool {
        const ROOK: usize = 3;
        /// On the 8×8 board, this turns a square of the last rank into one of the first.
        const OTHER_BACK_RANK: usize = 56;
        /// e1g1 with h1f1.
        const KINGSIDE: [usize; 4] = [4, 6, 7, 5];
        /// e1c1 with a1d1.
        const QUEENSIDE: [usize; 4] = [4, 2, 0, 3];

        let squares = [self.king.from, self.king.to, self.rook.from, self.rook.to];
        let squares = squares.map(|square| square.index() ^ self.color.pick(0, OTHER_BACK_RANK));
        self.rook_role.index() == ROOK && [KINGSIDE, QUEENSIDE].contains(&squares)
    }
}

/// Reads White's move along a rank, and gives this side's.
fn read_move(field: &Field, grid: &Grid, color: Color) -> Result<Move, Fault> {
    const WANTED: &str =
        "White's move along a rank of this board, such as \"e1g1\", or castling = []";
    let squares = grid.parse_pair(field.text(WANTED)?);
    let squares = squares.filter(|&(from, to)| grid.rank(from) == grid.rank(to));
    let for_side = |square| grid.square(grid.file(square), grid.relative_rank(color, square));
    let mv = squares.and_then(|(from, to)| Some(Move::new(for_side(from)?, for_side(to)?)));
    mv.ok_or_else(|| field.expected(WANTED))
}

/// None if the side lacks the pieces at the start, and so can never castle like this. With
/// `by_drops`, K and R may come to their squares later.
fn read_castle(
    item: &Field,
    scope: &Scope,
    color: Color,
    by_drops: bool,
) -> Result<Option<Castle>, Fault> {
    item.check_keys(&["king", "rook"])?;
    let grid = scope.grid;
    let king = read_move(&item.get("king"), grid, color)?;
    let rook = read_move(&item.get("rook"), grid, color)?;
    if grid.rank(king.from) != grid.rank(rook.from) || king.to == rook.to || king.from == rook.from
    {
        return Err(item.fault("castling needs king and rook on one rank, and a square for each"));
    }
    let standing = |square: Square| {
        let plain = scope.roles_where(|kind| kind.mark == Mark::None);
        plain.iter().find(|&role| scope.start_squares(Piece::new(color, role)).contains(square))
    };
    let king_role = Role::at(scope.pieces.len() - 1);
    let in_place = standing(rook.from).filter(|_| standing(king.from) == Some(king_role));
    let Some(rook_role) = in_place.or(scope.marked('R', Mark::None).filter(|_| by_drops)) else {
        return Ok(None);
    };
    let reaches = |way: &Way| way.targets(grid, king.from, color).contains(king.to);
    // If the king's move could also be an ordinary one, castling is written onto the rook.
    let is_ambiguous = king.from == king.to || scope.kind(king_role).ways.iter().any(reaches);
    let written = if is_ambiguous { Move::new(king.from, rook.from) } else { king };
    let castle = Castle { color, king, rook, rook_role, written, letter: '-' };
    Ok(Some(Castle { letter: castle.side_letter(), ..castle }))
}

pub fn read(list: &Field, scope: &Scope, by_drops: bool) -> Result<Vec<Castle>, Fault> {
    let mut castles: Vec<Castle> = Vec::new();
    for color in Color::ALL {
        for item in list.items(Grid::MAX_FILES)? {
            let Some(castle) = read_castle(&item, scope, color, by_drops)? else { continue };
            if castles.iter().any(|other| other.rook.from == castle.rook.from) {
                return Err(item.fault("two ways of castling have the same rook; keep one"));
            }
            let has_other_king =
                |other: &Castle| other.color == color && other.king.from != castle.king.from;
            if castles.iter().any(has_other_king) {
                return Err(item.fault("two kings of one side castle; keep the ways of one"));
            }
            castles.push(castle);
        }
    }
    // Where K and Q cannot tell the rights apart, a FEN names each by its rook's file.
    let shares_letter =
        |index: usize| castles[..index].iter().any(|c| c.letter == castles[index].letter);
    if (1..castles.len()).any(shares_letter) {
        for castle in &mut castles {
            castle.letter = castle.file_letter(scope.grid);
        }
    }
    Ok(castles)
}

/// The ways to castle under the options in force.
#[derive(Clone, Debug, Default)]
pub struct Castling {
    /// In a FEN's order.
    pub all: Vec<Castle>,
    /// By colour and the king's square.
    by_king: Vec<Vec<Castle>>,
}

/// The same castling from every pair of squares on its rank that has the rook on the same side.
fn from_anywhere(castle: &Castle, grid: &Grid) -> Vec<Castle> {
    let rank = grid.whole_rank(Color::White, grid.rank(castle.king.from));
    let pairs = rank.iter().flat_map(|king| rank.iter().map(move |rook| (king, rook)));
    let pairs = pairs.filter(|&(king, rook)| king != rook && (rook > king) == castle.is_kingside());
    let moved = |(king, rook): (Square, Square)| {
        let moved = Castle {
            king: Move::new(king, castle.king.to),
            rook: Move::new(rook, castle.rook.to),
            written: Move::new(king, rook),
            ..*castle
        };
        Castle { letter: moved.file_letter(grid), ..moved }
    };
    pairs.map(moved).collect()
}

impl Castling {
    pub fn new(castles: &[Castle], grid: &Grid, is_shuffled: bool) -> Result<Castling, String> {
        if is_shuffled && castles.iter().any(|castle| castle.letter != castle.side_letter()) {
            return Err("shuffle needs at most one way to castle on each side; keep one".into());
        }
        let all = if is_shuffled {
            castles.iter().flat_map(|castle| from_anywhere(castle, grid)).collect()
        } else {
            castles.to_vec()
        };
        let mut by_king = vec![Vec::new(); 2 * Square::LIMIT];
        for castle in &all {
            by_king[2 * castle.king.from.index() + castle.color as usize].push(castle.clone());
        }
        Ok(Castling { all, by_king })
    }

    #[inline]
    pub fn of_king(&self, color: Color, king: Square) -> &[Castle] {
        &self.by_king[2 * king.index() + color as usize]
    }
}
