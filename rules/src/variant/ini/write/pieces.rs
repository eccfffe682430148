//! Gives each piece one of Fairy-Stockfish's types, or moves in its Betza notation.
//!
//! A named type is preferred, since some rules concern only those, and since that program knows
//! their worth.

use std::collections::BTreeSet;

use super::Lines;
use super::options::region;
use crate::variant::ini::settings::{CUSTOM_PIECES, TYPES};
use crate::variant::way::{self, Shape, Step, UNLIMITED, Way};
use crate::variant::{Gates, PieceKind, Variant, betza};
use crate::{Color, Piece, Role, SquareSet};

const ATOMS: &str = "WFDNAHCZG";
/// Ways to name directions, those that name more first.
const DIRECTIONS: &str = "v s fh bh f b l r fs bs lv rv fl fr bl br lf rf lb rb";

/// One piece as a section defines it.
struct Typed {
    role: Role,
    name: String,
    /// In Betza's notation, if the type does not imply them.
    moves: Option<String>,
}

pub struct Types<'a> {
    variant: &'a Variant,
    pieces: Vec<Typed>,
    /// The squares that the lines of palaces join.
    lines: SquareSet,
    /// The rank from which a soldier steps sideways, counted from 1.
    river: usize,
}

/// The way's one step in each direction, and the letter for how it takes them.
fn steps(way: &Way) -> Option<(BTreeSet<Step>, &'static str)> {
    let step = |course: &Vec<Step>| {
        let whole = course.iter().fold((0, 0), |(x, y), step| (x + step.0, y + step.1));
        let is_lame = way.shape == Shape::Path && *course == way::lame_steps(whole);
        (course.len() == 1 || is_lame).then_some(whole)
    };
    let manner = match (way.shape, way.range) {
        (Shape::Ride, _) => "",
        (Shape::Lame | Shape::Path, _) => "n",
        (Shape::Hop, UNLIMITED) => "p",
        (Shape::Hop, 1) => "g",
        _ => return None,
    };
    Some((way.courses.iter().map(step).collect::<Option<_>>()?, manner))
}

/// The way as terms of Betza's notation, of which several may be needed to name its directions.
fn terms(way: &Way) -> Option<Vec<String>> {
    let (mut wanted, manner) = steps(way)?;
    let all: BTreeSet<Step> = way::images(&[*wanted.first()?]).iter().map(|it| it[0]).collect();
    let atom =
        ATOMS.chars().find(|&it| betza::atom_steps(it).is_some_and(|it| all.contains(&it[0])))?;
    let body = match (atom, if way.shape == Shape::Hop { UNLIMITED } else { way.range }) {
        (_, 1) => atom.to_string(),
        ('W', UNLIMITED) => "R".into(),
        ('F', UNLIMITED) => "B".into(),
        (_, UNLIMITED) => format!("{atom}{atom}"),
        (_, range) => format!("{atom}{range}"),
    };
    let purpose = match (way.mode.moves, way.mode.captures) {
        _ if way.is_first => "im",
        (true, true) => "",
        (true, false) => "m",
        (false, _) => "c",
    };
    let mut terms = Vec::new();
    for letters in [""].into_iter().chain(DIRECTIONS.split(' ')) {
        let is_named = |&step: &Step| betza::allows(letters, step) == Some(true);
        let named: BTreeSet<Step> = all.iter().copied().filter(is_named).collect();
        if !named.is_empty() && named.is_subset(&wanted) {
            wanted = &wanted - &named;
            terms.push(format!("{letters}{purpose}{manner}{body}"));
        }
    }
    wanted.is_empty().then_some(terms)
}

fn notation(ways: &[Way]) -> Option<String> {
    let mut terms = ways.iter().map(terms).collect::<Option<Vec<_>>>()?.concat();
    // A bare atom after the same one would double it, so the bare ones come first.
    terms.sort_by_key(|term| (term.starts_with(char::is_lowercase), term.clone()));
    terms.dedup();
    Some(terms.concat())
}

impl<'a> Types<'a> {
    pub fn of(variant: &'a Variant) -> Result<Types<'a>, String> {
        let mut types = Types { variant, pieces: Vec::new(), lines: SquareSet::EMPTY, river: 1 };
        let in_play = variant.roles().filter(|&role| variant.kind(role).appears);
        let letters: BTreeSet<char> = in_play.map(|role| variant.kind(role).letter).collect();
        for role in letters.into_iter().filter_map(|letter| variant.role(letter)) {
            types.add(role)?;
        }
        Ok(types)
    }

    /// The piece's moves apart from those that options give it, with a pawn's double step if it
    /// cannot have the type `pawn`.
    fn own_moves(&mut self, role: Role) -> PieceKind {
        let layout = self.variant.layout();
        let mut kind = self.variant.kind(role).clone();
        let is_pawn = |color: &Color| layout.pawns.roles[*color].contains(role);
        if let Some(color) = Color::ALL.into_iter().find(is_pawn)
            && let Some(from) = layout.pawns.double_step[color].first()
            && !kind.moves_as(betza::PAWN)
            && !kind.has_first_move()
        {
            kind.ways = layout.ways_from(Piece::new(color, role), from);
        }
        kind.ways.retain(|way| !(way.is_first && layout.gates == Gates::FirstMoves));
        kind.ways.retain_mut(|way| {
            let Some(bounds) = way.bounds.take() else { return true };
            let from = bounds.from[Color::White];
            let is_diagonal = way.courses.iter().flatten().all(|(x, y)| x.abs() == y.abs());
            if is_diagonal {
                self.lines |= from;
            } else {
                self.river = from.first().map_or(1, |at| layout.grid.rank(at) + 1);
            }
            !is_diagonal
        });
        kind
    }

    /// Whether the piece can have the type `king`, which allows one a side and no explosions.
    fn is_king(&self, role: Role) -> bool {
        let variant = self.variant;
        let is_royal = |color| variant.layout().royalty.always[color].contains(role);
        let is_single =
            |color| variant.layout().start_squares[Piece::new(color, role).index()].len() <= 1;
        role == variant.king()
            && Color::ALL.into_iter().any(is_royal)
            && Color::ALL.into_iter().all(is_single)
            && !variant.options().explosions
    }

    fn add(&mut self, role: Role) -> Result<(), String> {
        let kind = self.own_moves(role);
        let is_pawn = self.variant.pawns().roles.iter().any(|pawns| pawns.contains(role));
        let fits = |&&(name, moves): &&(&str, &str)| {
            kind.moves_as(moves)
                && (name != "pawn" || is_pawn)
                && (name == "janggiCannon") == kind.shuns_own_kind
                && self.pieces.iter().all(|other| other.name != name)
        };
        let written = || {
            let lack = format!("its notation cannot give the moves of the {}", kind.name);
            notation(&kind.ways).filter(|_| !kind.shuns_own_kind).ok_or(lack)
        };
        let (name, moves) = if self.is_king(role) {
            ("king".into(), if kind.moves_as("K") { None } else { Some(written()?) })
        } else if let Some((name, _)) = TYPES.iter().find(fits) {
            (name.to_string(), None)
        } else {
            let number = 1 + self.pieces.iter().filter(|it| it.name.starts_with("custom")).count();
            if number > CUSTOM_PIECES {
                return Err(format!("it has room for only {CUSTOM_PIECES} pieces of your own"));
            }
            (format!("customPiece{number}"), Some(written()?))
        };
        self.pieces.push(Typed { role, name, moves });
        Ok(())
    }

    /// The role that has this type.
    pub fn role(&self, name: &str) -> Option<Role> {
        self.pieces.iter().find(|piece| piece.name == name).map(|piece| piece.role)
    }

    /// Only an heir of janggi has a king that follows the lines of its palace.
    pub fn parent(&self) -> &'static str {
        let king = self.role("king").map(|role| self.variant.kind(role));
        if king.is_some_and(PieceKind::has_bounded_way) { "janggi" } else { "chess" }
    }

    pub fn write(&self, lines: &mut Lines) {
        let variant = self.variant;
        let grid = variant.grid();
        lines.set("maxFile", grid.files());
        lines.set("maxRank", grid.ranks());
        let names = TYPES.iter().map(|&(name, _)| name).chain(["king"]);
        for name in names.filter(|name| self.role(name).is_none()) {
            lines.set(name, "");
        }
        for Typed { role, name, moves } in &self.pieces {
            let letter = variant.kind(*role).letter.to_ascii_lowercase();
            match moves {
                _ if name == "king" && self.parent() == "janggi" => {}
                Some(moves) => lines.set(name, format!("{letter}:{moves}")),
                None => lines.set(name, letter),
            }
        }
        for Typed { role, name, .. } in &self.pieces {
            for color in Color::ALL {
                let key =
                    format!("mobilityRegion{color}{}{}", name[..1].to_uppercase(), &name[1..]);
                let squares = variant.kind(*role).regions.map(|regions| regions[color]);
                lines.set(key, region(grid, squares.unwrap_or_default()));
            }
        }
        lines.set("soldierPromotionRank", self.river);
        lines.set("diagonalLines", region(grid, self.lines));
    }
}
