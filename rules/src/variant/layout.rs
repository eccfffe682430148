//! A definition in typed form, but for its options. Every format is read into it, and checked here.
//!
//! It is read in the order in which its parts depend on each other: the board from the start, then
//! the pieces, then the promotions as letters, which decide what roles there are. With those in a
//! [`Scope`], each family of rules is read by its own module.

use serde::Serialize;

use super::castling::{self, Castle};
use super::chase::Chase;
use super::drops::{Drops, Recycling};
use super::fields::{Fault, Field};
use super::goals::{Extinction, ReachGoal};
use super::pawns::Pawns;
use super::pieces::{self, Mark, PieceKind};
use super::promotion::{Promotions, WrittenPromotions};
use super::royalty::Royalty;
use super::scope::Scope;
use super::way::{self, Shape};
use crate::fen::cells::{expand, split_hands};
use crate::piece::RoleSet;
use crate::suggest::quoted;
use crate::{Color, Grid, Piece, Role, Square, SquareSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Layout {
    pub grid: Grid,
    /// P first and K last, even in a game that has none.
    pub pieces: Vec<PieceKind>,
    /// By role, the roles that have its letter.
    alike: Vec<RoleSet>,
    pub pawns: Pawns,
    pub promotions: Promotions,
    pub castles: Vec<Castle>,
    pub royalty: Royalty,
    pub reach: Option<ReachGoal>,
    pub extinction: Option<Extinction>,
    pub drops: Option<Drops>,
    /// The roles that outlive an explosion beside them.
    pub blast_proof: RoleSet,
    /// The roles that neither capture their own kind nor use it as a screen.
    pub shunning: RoleSet,
    pub gates: Gates,
    pub chase: Option<Chase>,
    /// By piece, where it stands at the start.
    pub start_squares: Vec<SquareSet>,
    /// Whether SAN writes a promoted piece, and a P that is no pawn, by its own letter.
    pub has_own_letters: bool,
}

/// What a piece of the first rank has until it moves.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Gates {
    None,
    /// As it leaves, a piece from the hand may enter on its square.
    Entry,
    /// Its first moves.
    FirstMoves,
}

impl Gates {
    /// A FEN names a gate by its file, in the field where K is a right to castle.
    pub const MAX_FILES: usize = 10;
}

/// The board of a definition's start, which is read before its pieces are known.
pub struct StartBoard {
    pub grid: Grid,
    /// By square: a piece's letter, `1` if it is empty, or `*` if it is missing.
    pub letters: Vec<char>,
}

/// Measures the board in a FEN's first field.
pub fn board(text: &str) -> Result<StartBoard, String> {
    let cells = text.rsplit('/').map(expand).collect::<Result<Vec<_>, _>>()?;
    let ranks = cells.len();
    let lengths = || cells.iter().map(Vec::len);
    // The commonest length is taken as the width, so that an error blames the odd rank.
    let files = lengths()
        .max_by_key(|&length| lengths().filter(|&other| other == length).count())
        .unwrap_or(0);
    if let Some(rank) = lengths().position(|length| length != files) {
        let text = quoted(text.rsplit('/').nth(rank).unwrap_or_default());
        return Err(format!(
            "rank {} ({text}) has {} squares, and the others have {files}; make it {files}, with \
             \"*\" for a missing square",
            rank + 1,
            cells[rank].len()
        ));
    }
    if files * ranks > Square::LIMIT || !(2..=Grid::MAX_FILES).contains(&files) || ranks < 3 {
        return Err(format!(
            "the board is {files}×{ranks}; make it at most {} squares, missing ones included, \
             with 2 to 26 files and 3 ranks or more",
            Square::LIMIT
        ));
    }
    let letters: Vec<char> = cells.iter().flatten().map(|cell| cell.letter).collect();
    let missing = (0..letters.len()).filter(|&at| letters[at] == '*').map(Square::at);
    Ok(StartBoard { grid: Grid::new(files, ranks, missing.collect()), letters })
}

/// A kind for each role, in the roles' order. `placed` has the letters of the start.
///
/// A promoted piece that must remember what it was has a role of its own. So a position needs no
/// more than its pieces, and the hash and the nets know it too.
fn roles(
    root: &Field,
    defined: &[PieceKind],
    grid: &Grid,
    placed: &str,
    written: &WrittenPromotions,
) -> Result<Vec<PieceKind>, Fault> {
    let Recycling { captures, demotes } = Recycling::read(&root.get("hands"))?;
    let is_placed_or_chosen = |letter: char| placed.contains(letter) || written.is_choice(letter);
    let pairs = || written.pairs.iter().filter(|pair| is_placed_or_chosen(pair.from));
    let appears = |letter: char| {
        is_placed_or_chosen(letter) || captures && !demotes && pairs().any(|pair| pair.to == letter)
    };

    // A piece that can never appear gets no role, as it would only make the nets larger. But a game
    // of chess pieces keeps all six, which the bitboard engine needs.
    let is_kept = |kind: &PieceKind| appears(kind.letter) || "PK".contains(kind.letter);
    let is_chess_set =
        grid.is_chessboard() && defined.iter().all(|kind| kind.is_orthodox() || !is_kept(kind));
    let mut kinds = Vec::new();
    for kind in defined {
        if is_kept(kind) || is_chess_set && kind.is_orthodox() {
            kinds.push(PieceKind { appears: appears(kind.letter), ..kind.clone() });
        }
        if (demotes || written.has_standing()) && written.is_choice(kind.letter) {
            kinds.push(PieceKind { mark: Mark::FromPawn, ..kind.clone() });
        }
        for pair in pairs().filter(|pair| pair.to == kind.letter) {
            kinds.push(PieceKind { mark: Mark::Promoted(pair.from), ..kind.clone() });
        }
    }
    if kinds.len() > Role::LIMIT {
        return Err(root.get("pieces").fault(format!(
            "there are {} kinds of piece, with the promoted ones; keep to {}",
            kinds.len(),
            Role::LIMIT
        )));
    }
    // The plain pieces come first, those of chess in their usual order, then the promoted, then K.
    kinds.sort_by_key(|kind| {
        let is_plain = kind.mark == Mark::None;
        let place = "PNBRQ".find(kind.letter).unwrap_or(usize::MAX);
        (is_plain && kind.letter == 'K', !is_plain, place, kind.letter)
    });
    Ok(kinds)
}

impl Layout {
    pub fn read(root: &Field, start_fen: &str) -> Result<Layout, Fault> {
        let start = root.get("start");
        let fields: Vec<&str> = start_fen.split_whitespace().collect();
        let (placement, hands) = split_hands(fields.first().unwrap_or(&""));
        let StartBoard { grid, letters } = board(placement).map_err(|fault| start.fault(fault))?;
        let grid = grid.with_wrapping(root.get("wrap").flag(false)?);
        let defined = pieces::read_all(&root.get("pieces"), &grid)?;
        let known: String = defined.iter().map(|kind| kind.letter).collect();

        let placed = letters.iter().copied().chain(hands.unwrap_or_default().chars());
        let placed: String = placed.filter(|letter| !matches!(letter, '1' | '*' | '-')).collect();
        if let Some(stray) = placed.chars().find(|c| !known.contains(c.to_ascii_uppercase())) {
            let letter = stray.to_ascii_uppercase();
            return Err(start.fault(format!(
                "the start has an unknown piece {stray:?}; fix the letter, or define {letter} \
                 under [pieces]"
            )));
        }
        root.get("pawn").check_keys(&Pawns::KEYS)?;
        let written = WrittenPromotions::read(root, &grid, &known)?;
        let pieces = roles(root, &defined, &grid, &placed.to_uppercase(), &written)?;

        let scope = Scope { grid: &grid, pieces: &pieces, known: &known, start: &letters };
        let promotions = Promotions::read(root, &written, &scope)?;
        let pawns = Pawns::read(root, &written, &promotions, &scope)?;
        let has_hands = hands.is_some() || root.get("hands").is_given();
        let drops = has_hands.then(|| Drops::read(&root.get("hands"), &scope, &pawns, &promotions));
        let drops = drops.transpose()?;
        let by_drops = drops.as_ref().is_some_and(|drops| drops.gives_castling);
        let castles = if by_drops || fields.get(2).is_some_and(|&rights| rights != "-") {
            castling::read(&root.get("castling"), &scope, by_drops)?
        } else {
            Vec::new()
        };
        let is_pawn = |letter: char| written.pawns.iter().any(|pawns| pawns.contains(letter));
        let layout = Layout {
            alike: pieces.iter().map(|kind| scope.lettered(&kind.letter.to_string())).collect(),
            castles,
            royalty: Royalty::read(&root.get("royal"), &scope)?,
            reach: ReachGoal::read(&root.get("reach"), &scope)?,
            extinction: Extinction::read(&root.get("extinction"), &scope)?,
            drops,
            shunning: scope.roles_where(|kind| kind.shuns_own_kind),
            gates: root.get("gates").choice(&[Gates::None, Gates::Entry, Gates::FirstMoves])?,
            chase: Chase::read(&root.get("chase"), &scope)?,
            start_squares: scope.all_pieces().map(|piece| scope.start_squares(piece)).collect(),
            has_own_letters: root.get("own_letters").flag(false)?,
            blast_proof: scope.roles_where(|kind| kind.blast_proof.unwrap_or(is_pawn(kind.letter))),
            pawns,
            promotions,
            grid,
            pieces,
        };
        layout.check_gates().map_err(|fault| root.get("gates").fault(fault))?;
        layout.check_wrapping().map_err(|fault| root.get("wrap").fault(fault))?;
        Ok(layout)
    }

    fn check_gates(&self) -> Result<(), &'static str> {
        let is_on_first_rank = |it: &Castle| self.grid.relative_rank(it.color, it.king.from) == 0;
        match self.gates {
            Gates::None => Ok(()),
            _ if self.grid.files() > Gates::MAX_FILES => {
                Err("gates need a board of at most 10 files; narrow it")
            }
            _ if !self.castles.iter().all(is_on_first_rank) => {
                Err("with gates, castling must be on the first rank; move it there")
            }
            Gates::Entry if self.drops.is_none() => {
                Err("no piece can enter at a gate; put some in the start's hands, as in [HEhe]")
            }
            Gates::Entry if self.promotions.demotes => {
                Err("pieces that turn back cannot go with entry at gates; leave one out")
            }
            Gates::Entry | Gates::FirstMoves => Ok(()),
        }
    }

    fn check_wrapping(&self) -> Result<(), &'static str> {
        if !self.grid.wraps() {
            return Ok(());
        }
        let mut ways = self.pieces.iter().flat_map(|kind| &kind.ways);
        if ways.any(|way| matches!(way.shape, Shape::Hop | Shape::Bounce)) {
            return Err("a board that wraps cannot have pieces that hop or bounce; leave one out");
        }
        let roles = (0..self.pieces.len()).map(Role::at);
        let mut pieces = roles.flat_map(|role| Color::ALL.map(|color| Piece::new(color, role)));
        let steps_aside = |piece: Piece| {
            self.grid.squares().iter().any(|from| {
                let mut targets = self.double_steps(piece, from).iter();
                targets.any(|to| self.grid.file(to) != self.grid.file(from))
            })
        };
        if self.pawns.en_passant != Default::default() && pieces.any(steps_aside) {
            return Err("on a board that wraps, only straight double steps can be taken en \
                        passant; set en_passant = false");
        }
        Ok(())
    }

    /// What stands on the board after a move that promotes to this role. A standing promotion
    /// names a role of its own, which lasts only where a captured piece must remember its past.
    pub fn landing_role(&self, role: Role) -> Role {
        let remembers = self.drops.as_ref().is_some_and(|drops| drops.demotes);
        if remembers || self.pieces[role.index()].mark != Mark::FromPawn {
            return role;
        }
        let mut alike = self.alike(role).iter();
        alike.find(|other| self.pieces[other.index()].mark == Mark::None).unwrap_or(role)
    }

    /// The roles of this role's kind, promoted or not.
    #[inline]
    pub fn alike(&self, role: Role) -> RoleSet {
        self.alike[role.index()]
    }

    /// Whether captured pieces can come back.
    #[inline]
    pub fn recycles_captures(&self) -> bool {
        self.drops.as_ref().is_some_and(|drops| drops.captures)
    }

    fn has_orthodox_pawns(&self, color: Color) -> bool {
        let grid = &self.grid;
        let pawns = &self.pawns;
        let pawn = Piece::new(color, Role::at(0));
        let zones = &self.promotions.of(pawn).zones[..];
        pawns.roles[color] == pawn.role().into()
            && pawns.en_passant_roles[color] == pawn.role().into()
            && pawns.double_step[color] == grid.whole_rank(color, 1)
            && pawns.en_passant[color] == grid.squares()
            && pawns.clock_roles.is_none()
            && !pawns.go_anywhere
            && matches!(zones, [zone] if zone.squares == grid.whole_rank(color, 7))
    }

    /// Whether the bitboard engine can play it.
    pub fn is_orthodox(&self) -> bool {
        self.grid.is_chessboard()
            && self.pieces.len() == 6
            && self.pieces.iter().all(|kind| kind.is_orthodox() && kind.mark == Mark::None)
            && self.castles.iter().all(Castle::is_usual)
            && Color::ALL.into_iter().all(|color| self.has_orthodox_pawns(color))
            && self.promotions.has_only_zones()
            && self.royalty.is_usual
            && self.drops.is_none()
            && self.chase.is_none()
    }

    /// Whether all pieces move alike to the left and to the right.
    pub fn has_even_pieces(&self) -> bool {
        self.pieces.iter().all(|kind| way::is_symmetric(&kind.ways, |(x, y)| (-x, y)))
    }
}
