//! The `castling` of a definition, and the ways that follow from it where the start is shuffled.

use super::fields::{Fault, Field};
use super::pieces::Mark;
use super::scope::Scope;
use super::way::Way;
use crate::square::file_letter;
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

    pub fn side_letter(&self) -> char {
        if self.is_kingside() { self.color.pick('K', 'k') } else { self.color.pick('Q', 'q') }
    }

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

    /// Whether it is castling as in chess.
    pub fn is_usual(&self) -> bool {
        let squares = [self.king.from, self.king.to, self.rook.from, self.rook.to];
        let squares = squares.map(|square| square.index() ^ self.color.pick(0, 56));
        self.rook_role.index() == 3 && matches!(squares, [4, 6, 7, 5] | [4, 2, 0, 3])
    }
}

/// Reads White's move along a rank, and gives this side's.
fn read_move(field: &Field, grid: &Grid, color: Color) -> Result<Move, Fault> {
    const WANTED: &str =
        "White's move along a rank of this board, such as \"e1g1\", or castling = []";
    let squares = grid.parse_pair(field.text(WANTED)?);
    let squares = squares.filter(|&(from, to)| grid.rank(from) == grid.rank(to));
    let seen = |square| grid.square(grid.file(square), grid.relative_rank(color, square));
    let seen = squares.and_then(|(from, to)| Some(Move::new(seen(from)?, seen(to)?)));
    seen.ok_or_else(|| field.expected(WANTED))
}

/// None if the side lacks the pieces at the start, and so can never castle like this.
fn read_castle(item: &Field, scope: &Scope, color: Color) -> Result<Option<Castle>, Fault> {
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
    let Some(rook_role) = standing(rook.from).filter(|_| standing(king.from) == Some(king_role))
    else {
        return Ok(None);
    };
    let reaches = |way: &Way| way.targets(grid, king.from, color.pick(1, -1)).contains(king.to);
    let is_ambiguous = king.from == king.to || scope.kind(king_role).ways.iter().any(reaches);
    let written = if is_ambiguous { Move::new(king.from, rook.from) } else { king };
    let castle = Castle { color, king, rook, rook_role, written, letter: '-' };
    Ok(Some(Castle { letter: castle.side_letter(), ..castle }))
}

pub fn read(list: &Field, scope: &Scope) -> Result<Vec<Castle>, Fault> {
    let mut castles: Vec<Castle> = Vec::new();
    for color in Color::ALL {
        for item in list.items(26)? {
            let Some(castle) = read_castle(&item, scope, color)? else { continue };
            if castles.iter().any(|other| other.rook.from == castle.rook.from) {
                return Err(item.fault("two ways of castling have the same rook; keep one"));
            }
            if castles
                .iter()
                .any(|other| other.color == color && other.king.from != castle.king.from)
            {
                return Err(item.fault("two kings of one side castle; keep the ways of one"));
            }
            castles.push(castle);
        }
    }
    let shares_letter =
        |index: usize| castles[..index].iter().any(|c| c.letter == castles[index].letter);
    if (1..castles.len()).any(shares_letter) {
        castles.iter_mut().for_each(|castle| castle.letter = castle.file_letter(scope.grid));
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
        let all = match is_shuffled {
            true => castles.iter().flat_map(|castle| from_anywhere(castle, grid)).collect(),
            false => castles.to_vec(),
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
