//! What a piece can be when it arrives: a pawn's promotion, that of any piece under `[promotion]`,
//! and the squares on which a piece may not stay as it is.

use toml::Value;

use super::fields::{Fault, Field};
use super::pieces::Mark;
use super::region;
use super::scope::{self, Scope};
use crate::piece::RoleSet;
use crate::{ByColor, Color, Grid, Move, Piece, Role, Square, SquareSet};

/// Where a pawn promotes, with its choices as letters or as roles.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone<T> {
    pub squares: SquareSet,
    pub choices: T,
    pub is_optional: bool,
}

/// The promotions as written. They decide which roles there are, so they are read before those.
pub struct Written {
    /// The letters of each side's pawns.
    pub pawns: ByColor<String>,
    pub zones: ByColor<Vec<Zone<String>>>,
    /// Each other promotion, from one letter to another.
    pub pairs: Vec<(char, char)>,
}

fn read_zone(
    item: &Field,
    grid: &Grid,
    color: Color,
    allowed: &str,
) -> Result<(usize, Zone<String>), Fault> {
    let is_short = item.value.is_some_and(Value::is_str);
    if !is_short {
        item.check_keys(&["rank", "squares", "to", "optional", "barred"])?;
    }
    let to = if is_short { item.clone() } else { item.get("to") };
    let is_barred = item.get("barred").flag(false)?;
    let choices = match is_barred && !to.is_given() {
        true => String::new(),
        false => to.text("the letters of the pieces that a pawn can become")?.to_uppercase(),
    };
    let choices = choices.replace([' ', ','], "");
    if let Some(stray) = choices.chars().find(|&letter| !allowed.contains(letter)) {
        return Err(to.fault(format!(
            "a pawn cannot become {stray:?}; list pieces of [pieces] other than pawns, and K only with a [royal] table"
        )));
    }
    let rank = item.get("rank").count(2..=grid.ranks() as i32, grid.ranks())? - 1;
    let squares = region::of_side(&item.get("squares"), grid, color)?;
    let zone = Zone {
        squares: squares.unwrap_or_else(|| grid.select(|at| grid.relative_rank(color, at) >= rank)),
        is_optional: (item.get("optional").flag(false)? || choices.is_empty()) && !is_barred,
        choices,
    };
    Ok((rank, zone))
}

/// One side's zones, which do not overlap: a higher rank's, or else a later one, wins.
fn read_zones(
    field: &Field,
    grid: &Grid,
    color: Color,
    allowed: &str,
) -> Result<Vec<Zone<String>>, Fault> {
    let items = field.side(color)?.items(grid.ranks())?;
    let zones = items.iter().map(|item| read_zone(item, grid, color, allowed));
    let mut zones = zones.collect::<Result<Vec<_>, _>>()?;
    zones.sort_by_key(|&(rank, _)| rank);
    let mut taken = SquareSet::EMPTY;
    for (_, zone) in zones.iter_mut().rev() {
        zone.squares = zone.squares & !taken;
        taken |= zone.squares;
    }
    Ok(zones.into_iter().map(|(_, zone)| zone).filter(|zone| !zone.squares.is_empty()).collect())
}

impl Written {
    pub fn read(root: &Field, grid: &Grid, known: &str) -> Result<Written, Fault> {
        let pawn = root.get("pawn");
        let pawns = ByColor::try_from_fn(|color| {
            let letters =
                pawn.get("pieces").side(color)?.optional(|field| scope::letters(field, known))?;
            Ok(letters.unwrap_or("P".into()))
        })?;
        // Where each side must have one king, none may come or go.
        let fixed = if root.get("royal").entries()?.is_empty() { "K" } else { "" };
        let zones = ByColor::try_from_fn(|color| {
            if pawns[color].contains('K') && !fixed.is_empty() {
                return Err(pawn
                    .get("pieces")
                    .fault("the one king cannot be a pawn; add a [royal] table"));
            }
            let allowed = known.replace(|c| pawns[color].contains(c) || fixed.contains(c), "");
            read_zones(&pawn.get("promotion"), grid, color, &allowed)
        })?;

        let table = root.get("promotion").get("pieces");
        let movable = known.replace(|c| fixed.contains(c), "");
        let pairs = scope::by_letter(&table, &movable, |field| {
            let letter = scope::letters(field, &movable)?.parse();
            letter.map_err(|_| field.expected("the one letter of what the piece becomes"))
        })?;
        for &(from, to) in &pairs {
            let is_pawn = |color: Color, letter: char| pawns[color].contains(letter);
            let is_choice =
                |color: Color| zones[color].iter().any(|zone| zone.choices.contains(to));
            let clashes =
                |color: Color| is_pawn(color, to) || is_pawn(color, from) && is_choice(color);
            if pairs.iter().any(|pair| pair.0 == to) || Color::ALL.into_iter().any(clashes) {
                return Err(table.get(&from.to_string()).fault(format!(
                    "{from} becomes {to}, which promotes again or is its choice as a pawn; choose another piece"
                )));
            }
        }
        Ok(Written { pawns, zones, pairs })
    }

    /// Whether some pawn can become this.
    pub fn is_choice(&self, letter: char) -> bool {
        self.zones.iter().flatten().any(|zone| zone.choices.contains(letter))
    }
}

/// The promotion that `[promotion]` gives a piece, on a move from or to these squares.
#[derive(Clone, Debug, PartialEq)]
pub struct Upgrade {
    pub role: Role,
    pub squares: SquareSet,
    pub is_forced: bool,
}

/// For one piece of one colour.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Arrivals {
    /// The targets on which any of the rest matters.
    special: SquareSet,
    /// The origins from which every target does.
    special_origins: SquareSet,
    pub zones: Vec<Zone<RoleSet>>,
    pub upgrade: Option<Upgrade>,
    /// Squares on which it may not stay, since it could never move again.
    dead_ends: SquareSet,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Promotions {
    /// By piece.
    arrivals: Vec<Arrivals>,
    /// By role, the most of its kind that a promotion may leave on the board.
    pub limits: Vec<Option<usize>>,
    pub allows_dead_ends: bool,
}

impl Promotions {
    pub fn read(root: &Field, written: &Written, scope: &Scope) -> Result<Promotions, Fault> {
        let (field, grid) = (root.get("promotion"), scope.grid);
        field.check_keys(&["pieces", "squares", "forced", "limits"])?;
        let squares = ByColor::try_from_fn(|color| {
            let squares = region::of_side(&field.get("squares"), grid, color)?;
            Ok(squares.unwrap_or(grid.whole_rank(color, grid.ranks() - 1)))
        })?;
        let forced = match field.get("forced").value {
            Some(Value::Boolean(true)) => ByColor::new(RoleSet::ALL, RoleSet::ALL),
            Some(Value::Boolean(false)) => ByColor::default(),
            _ => scope.roles(&field.get("forced"), RoleSet::EMPTY)?,
        };
        let allows_dead_ends = root.get("dead_ends").flag(true)?;

        let arrivals = |piece: Piece| {
            let (color, kind) = (piece.color(), scope.kind(piece.role()));
            let mut arrivals = Arrivals::default();
            if written.pawns[color].contains(kind.letter) {
                let role = |letter| {
                    scope.marked(letter, Mark::FromPawn).or(scope.marked(letter, Mark::None))
                };
                let zones = written.zones[color].iter().map(|zone| Zone {
                    squares: zone.squares,
                    choices: zone.choices.chars().filter_map(role).collect::<RoleSet>(),
                    is_optional: zone.is_optional,
                });
                arrivals.zones =
                    zones.filter(|zone| !zone.is_optional || !zone.choices.is_empty()).collect();
            }
            let promoted = scope.roles_where(|other| other.mark == Mark::Promoted(kind.letter));
            if let Some(role) = promoted.iter().next() {
                let is_forced = forced[color].contains(piece.role());
                arrivals.upgrade = Some(Upgrade { role, squares: squares[color], is_forced });
                arrivals.special_origins = squares[color];
            }
            if !allows_dead_ends {
                arrivals.dead_ends =
                    grid.select(|at| kind.quiet_targets(grid, color, at).is_empty());
            }
            let others = arrivals.dead_ends | arrivals.special_origins;
            arrivals.special = arrivals.zones.iter().fold(others, |all, zone| all | zone.squares);
            arrivals
        };

        let limits =
            scope::by_letter(&field.get("limits"), scope.known, |field| field.count(0..=128, 0))?;
        let limit =
            |letter: char| limits.iter().find(|limit| limit.0 == letter).map(|limit| limit.1);
        Ok(Promotions {
            arrivals: scope.all_pieces().map(arrivals).collect(),
            limits: scope.pieces.iter().map(|kind| limit(kind.letter)).collect(),
            allows_dead_ends,
        })
    }

    #[inline]
    pub fn of(&self, piece: Piece) -> &Arrivals {
        &self.arrivals[piece.index()]
    }

    /// The targets for which [`Promotions::choices`] must be asked.
    #[inline]
    pub fn special(&self, piece: Piece, from: Square) -> SquareSet {
        let arrivals = self.of(piece);
        if arrivals.special_origins.contains(from) { SquareSet::ALL } else { arrivals.special }
    }

    /// Whether the piece may make this move and stay as it is, and what it may become. `count`
    /// tells how many of a kind its side has on the board.
    #[inline]
    pub fn choices(
        &self,
        piece: Piece,
        mv: Move,
        count: impl Fn(Role) -> usize,
    ) -> (bool, RoleSet) {
        let arrivals = self.of(piece);
        let is_free =
            |&role: &Role| self.limits[role.index()].is_none_or(|most| count(role) < most);
        let mut may_stay = !arrivals.dead_ends.contains(mv.to);
        let mut roles = RoleSet::EMPTY;
        if let Some(zone) = arrivals.zones.iter().find(|zone| zone.squares.contains(mv.to)) {
            may_stay &= zone.is_optional;
            roles = zone.choices.iter().filter(is_free).collect();
        }
        if let Some(Upgrade { role, squares, is_forced }) = arrivals.upgrade
            && (squares.contains(mv.from) || squares.contains(mv.to))
            && is_free(&role)
        {
            may_stay &= !is_forced;
            roles = roles.union(role.into());
        }
        (may_stay, roles)
    }

    pub fn pawn_zone(&self, piece: Piece) -> SquareSet {
        self.of(piece).zones.iter().fold(SquareSet::EMPTY, |all, zone| all | zone.squares)
    }

    pub fn dead_ends(&self, piece: Piece) -> SquareSet {
        self.of(piece).dead_ends
    }

    /// The squares on which this pawn must promote.
    pub fn forced_zone(&self, piece: Piece) -> SquareSet {
        let forced = self.of(piece).zones.iter().filter(|zone| !zone.is_optional);
        forced.fold(SquareSet::EMPTY, |all, zone| all | zone.squares)
    }

    /// Whether a piece of this role can become another.
    pub fn changes(&self, role: Role) -> bool {
        Color::ALL.into_iter().any(|color| {
            let arrivals = self.of(Piece::new(color, role));
            !arrivals.zones.is_empty() || arrivals.upgrade.is_some()
        })
    }

    /// Whether nothing can bar a move, or force a promotion, but a pawn's zones.
    pub fn has_only_zones(&self) -> bool {
        self.allows_dead_ends
            && self.limits.iter().all(Option::is_none)
            && self.arrivals.iter().all(|arrivals| arrivals.upgrade.is_none())
    }

    /// What a pawn of chess can become.
    #[inline]
    pub fn on_last_rank(&self, color: Color) -> RoleSet {
        self.arrivals[color as usize].zones.last().map_or(RoleSet::EMPTY, |zone| zone.choices)
    }
}
