//! The board, the pieces, the pawns and castling, read from a definition.

use toml::Value;

use super::fields::{Fault, Field};
use super::pieces::{self, PieceKind};
use super::way;
use crate::square::file_letter;
use crate::suggest::quoted;
use crate::{Color, Grid, Move, Role, Square, SquareSet, fen};

/// One way to castle.
#[derive(Clone, Debug, PartialEq)]
pub struct Castle {
    pub color: Color,
    pub king: Move,
    pub rook: Move,
    pub rook_role: Role,
    /// The right's letter in a FEN.
    pub letter: char,
}

impl Castle {
    pub fn file_letter(&self, grid: &Grid) -> char {
        let letter = file_letter(grid.file(self.rook.from));
        self.color.pick(letter.to_ascii_uppercase(), letter)
    }
}

/// Ranks count from 0, from the pawn's owner's side.
#[derive(Clone, Debug, PartialEq)]
pub struct Pawns {
    pub double_step: Vec<usize>,
    pub en_passant: bool,
    /// By rank, what a pawn that arrives there can become. None is staying a pawn.
    pub promotions: Vec<Vec<Option<Role>>>,
    /// Whether every move of theirs gains a rank, so that none can be undone.
    pub only_advance: bool,
    /// Whether one can be on a first or last rank.
    pub go_anywhere: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub grid: Grid,
    /// The pawn first and the king last.
    pub pieces: Vec<PieceKind>,
    pub pawns: Pawns,
    pub castles: Vec<Castle>,
    pub start_fen: String,
}

/// The start's squares, rank by rank from White's side, as [`fen::expand`] gives them.
type Cells = Vec<Vec<char>>;

fn board(start: &Field, text: &str) -> Result<(Grid, Cells), Fault> {
    let cells: Cells = text
        .rsplit('/')
        .map(fen::expand)
        .collect::<Result<_, _>>()
        .map_err(|fault| start.fault(fault))?;
    let (ranks, lengths) = (cells.len(), || cells.iter().map(Vec::len));
    let files = lengths()
        .max_by_key(|&length| lengths().filter(|&other| other == length).count())
        .unwrap_or(0);
    if let Some(rank) = lengths().position(|length| length != files) {
        let (text, length) =
            (quoted(text.rsplit('/').nth(rank).unwrap_or_default()), cells[rank].len());
        return Err(start.fault(format!(
            "rank {} ({text}) has {length} squares, and the others have {files}; make it {files}, with \"*\" for a missing square",
            rank + 1
        )));
    }
    if files * ranks > Square::LIMIT || !(2..=26).contains(&files) || ranks < 3 {
        return Err(start.fault(format!(
            "the board is {files}×{ranks}; make it at most {} squares, missing ones included, with 2 to 26 files and 3 ranks or more",
            Square::LIMIT
        )));
    }
    let missing = cells.concat().into_iter().enumerate().filter(|&(_, cell)| cell == '*');
    Ok((
        Grid::new(files, ranks, missing.map(|(at, _)| Square::at(at)).collect::<SquareSet>()),
        cells,
    ))
}

/// A rank from which on a pawn promotes, its choices, and whether it may stay a pawn.
type Zone = (usize, String, bool);

fn zones(field: &Field, ranks: usize, known: &[PieceKind]) -> Result<Vec<Zone>, Fault> {
    let mut zones = Vec::new();
    for item in field.items(ranks)? {
        let is_short = item.value.is_some_and(Value::is_str);
        let to = if is_short {
            item.clone()
        } else {
            item.check_keys(&["rank", "to", "optional"]).map(|()| item.get("to"))?
        };
        let letters = to
            .text("the letters of the pieces that a pawn can become")?
            .to_uppercase()
            .replace([' ', ','], "");
        if let Some(stray) = letters
            .chars()
            .find(|&c| matches!(c, 'P' | 'K') || known.iter().all(|kind| kind.letter != c))
        {
            return Err(to.fault(format!(
                "a pawn cannot become {stray:?}; list pieces of [pieces] other than P and K"
            )));
        }
        let rank = if item.get("rank").is_given() {
            item.get("rank").number(2..=ranks as i32)? as usize
        } else {
            ranks
        };
        zones.push((
            rank - 1,
            letters.clone(),
            item.get("optional").flag(false)? || letters.is_empty(),
        ));
    }
    zones.sort_by_key(|zone| zone.0);
    Ok(zones)
}

fn pawns(
    field: &Field,
    zones: &[Zone],
    (cells, pieces): (&Cells, &[PieceKind]),
) -> Result<Pawns, Fault> {
    let (ranks, steps) = (cells.len(), field.get("double_step"));
    let double_step =
        steps.items(ranks)?.into_iter().map(|rank| Ok(rank.number(1..=64)? as usize - 1));
    let double_step = double_step.collect::<Result<Vec<_>, Fault>>()?;
    if !double_step.is_empty() && !pieces[0].is_orthodox() {
        return Err(steps.fault("only a pawn that moves as in chess can double-step; write double_step = [] under [pawn]"));
    }
    let promotions = (0..ranks).map(|rank| match zones.iter().rfind(|zone| zone.0 <= rank) {
        None => vec![None],
        Some((_, letters, is_optional)) => {
            let roles = (0..pieces.len()).filter(|&role| letters.contains(pieces[role].letter));
            is_optional.then_some(None).into_iter().chain(roles.map(Role::new)).collect()
        }
    });
    let promotions: Vec<Vec<_>> = promotions.collect();
    let rises =
        || pieces[0].ways.iter().flat_map(|way| way.courses.iter().flatten()).map(|step| step.1);
    let starts_at_home = cells[0].contains(&'P') || cells[ranks - 1].contains(&'p');
    Ok(Pawns {
        en_passant: field.get("en_passant").flag(true)?,
        only_advance: rises().all(|rise| rise > 0),
        go_anywhere: rises().any(|rise| rise < 0)
            || promotions[ranks - 1].contains(&None)
            || starts_at_home,
        double_step,
        promotions,
    })
}

fn castles(
    list: &Field,
    grid: &Grid,
    (cells, pieces): (&Cells, &[PieceKind]),
) -> Result<Vec<Castle>, Fault> {
    let mut castles: Vec<Castle> = Vec::new();
    for color in Color::ALL {
        for item in list.items(26)? {
            item.check_keys(&["king", "rook"])?;
            let read = |key: &str| {
                let (field, wanted) = (
                    item.get(key),
                    "White's move along a rank of this board, such as \"e1g1\", or castling = []",
                );
                let text = field.text(wanted)?;
                let squares = (2..=3).find_map(|at| {
                    text.split_at_checked(at).and_then(|(a, b)| grid.parse(a).zip(grid.parse(b)))
                });
                let squares = squares.filter(|&(from, to)| grid.rank(from) == grid.rank(to));
                let seen =
                    |square| grid.square(grid.file(square), grid.relative_rank(color, square));
                let (from, to) = squares
                    .and_then(|(from, to)| seen(from).zip(seen(to)))
                    .ok_or_else(|| field.expected(wanted))?;
                let cell = cells[grid.rank(from)][grid.file(from)];
                let is_own = cell.is_ascii_uppercase() == (color == Color::White);
                Ok((
                    Move::new(from, to),
                    pieces
                        .iter()
                        .position(|kind| is_own && kind.letter.eq_ignore_ascii_case(&cell)),
                ))
            };
            let ((king, king_role), (rook, rook_role)) = (read("king")?, read("rook")?);
            let ways = pieces[pieces.len() - 1].ways.iter();
            let mut steps = ways.flat_map(|way| {
                way.courses.iter().flat_map(|course| grid.path(king.from, course, way.range))
            });
            let is_sound = grid.rank(king.from) == grid.rank(rook.from)
                && ![king.from, rook.to].contains(&king.to)
                && king.from != rook.from;
            if !is_sound || steps.any(|to| to == king.to) {
                return Err(item.fault("castling needs king and rook on one rank, a square for each, and a move that the king cannot otherwise make"));
            }
            // A side that lacks the pieces at the start can never castle so.
            if let (true, Some(role)) = (king_role == Some(pieces.len() - 1), rook_role) {
                if castles.iter().any(|castle| castle.rook.from == rook.from) {
                    return Err(item.fault("two ways of castling have the same rook; keep one"));
                }
                let letter = if rook.from > king.from { 'K' } else { 'Q' };
                castles.push(Castle {
                    color,
                    king,
                    rook,
                    rook_role: Role::at(role),
                    letter: color.pick(letter, letter.to_ascii_lowercase()),
                });
            }
        }
    }
    if (1..castles.len())
        .any(|i| castles[..i].iter().any(|earlier| earlier.letter == castles[i].letter))
    {
        castles.iter_mut().for_each(|castle| castle.letter = castle.file_letter(grid));
    }
    Ok(castles)
}

impl Layout {
    pub fn read(root: &Field) -> Result<Layout, Fault> {
        let (start, pawn) = (root.get("start"), root.get("pawn"));
        let start_fen = start.text("the starting position as a FEN (or extends = \"chess\")")?;
        let fields: Vec<&str> = start_fen.split_whitespace().collect();
        let (grid, cells) = board(&start, fields.first().unwrap_or(&""))?;

        let defined = root
            .get("pieces")
            .entries()?
            .into_iter()
            .map(|(key, field)| pieces::read(key, &field, &grid));
        let mut pieces = defined.collect::<Result<Vec<_>, _>>()?;
        for (key, moves) in [("P", "fmWfcF"), ("K", "K")] {
            if pieces.iter().all(|kind| !key.contains(kind.letter)) {
                pieces.push(pieces::read(key, &Field::root(&moves.into()), &grid)?);
            }
        }
        if let Some(twin) = pieces.iter().find(|kind| {
            pieces.iter().any(|other| other.name == kind.name && other.letter < kind.letter)
        }) {
            let field = root.get("pieces").get(&twin.letter.to_string());
            return Err(field.fault(format!(
                "two pieces are called {:?}; give each a name of its own",
                twin.name
            )));
        }
        let placed: Vec<char> =
            cells.concat().into_iter().filter(|cell| !matches!(cell, '1' | '*')).collect();
        if let Some(stray) = placed
            .iter()
            .find(|cell| pieces.iter().all(|kind| !kind.letter.eq_ignore_ascii_case(cell)))
        {
            let letter = stray.to_ascii_uppercase();
            return Err(start.fault(format!("the start has an unknown piece {stray:?}; mend the letter, or define {letter} under [pieces]")));
        }
        pawn.check_keys(&["double_step", "en_passant", "promotion"])?;
        let zones = zones(&pawn.get("promotion"), grid.ranks(), &pieces)?;

        // Pieces that can never appear would only cost the net rows, but the bitboard engine needs its six.
        let is_used = |kind: &PieceKind| {
            let is_placed = placed.iter().any(|cell| kind.letter.eq_ignore_ascii_case(cell));
            is_placed
                || "PK".contains(kind.letter)
                || zones.iter().any(|zone| zone.1.contains(kind.letter))
        };
        let is_chess_set =
            grid.is_chessboard() && pieces.iter().all(|kind| kind.is_orthodox() || !is_used(kind));
        pieces.retain(|kind| is_used(kind) || is_chess_set && kind.is_orthodox());
        pieces.sort_by_key(|kind| {
            (kind.letter == 'K', "PNBRQ".find(kind.letter).unwrap_or(5), kind.letter)
        });

        let may_castle = fields.get(2).is_some_and(|&rights| rights != "-");
        Ok(Layout {
            pawns: pawns(&pawn, &zones, (&cells, &pieces))?,
            castles: if may_castle {
                castles(&root.get("castling"), &grid, (&cells, &pieces))?
            } else {
                Vec::new()
            },
            start_fen: if fields.len() == 1 {
                format!("{start_fen} w - - 0 1")
            } else {
                start_fen.into()
            },
            grid,
            pieces,
        })
    }

    /// Whether the bitboard engine can play it.
    pub fn is_orthodox(&self) -> bool {
        let is_usual = |castle: &Castle| {
            let squares = [castle.king.from, castle.king.to, castle.rook.from, castle.rook.to];
            let squares = squares.map(|square| square.index() ^ castle.color.pick(0, 56));
            castle.rook_role.index() == 3 && matches!(squares, [4, 6, 7, 5] | [4, 2, 0, 3])
        };
        let Pawns { double_step, en_passant, promotions, go_anywhere, .. } = &self.pawns;
        self.grid.is_chessboard()
            && self.pieces.len() == 6
            && self.pieces.iter().all(PieceKind::is_orthodox)
            && self.castles.iter().all(is_usual)
            && (*double_step == [1] && *en_passant && !go_anywhere)
            && promotions[..7].iter().all(|choices| *choices == [None])
    }

    /// Whether all pieces move alike to the left and to the right.
    pub fn has_even_pieces(&self) -> bool {
        self.pieces.iter().all(|kind| way::is_symmetric(&kind.ways, |(x, y)| (-x, y)))
    }
}
