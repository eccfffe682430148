//! What a piece can be when it arrives: a pawn's promotion, that of any piece under `[promotion]`,
//! and the squares on which a piece may not stay as it is.
//!
//! `written` reads the promotions as letters. Here they become roles, in one table for each piece
//! and colour. That table also has the squares on which any of this matters, so that move
//! generation asks for [`Choices`] only there.

mod written;

use toml::Value;

pub use self::written::WrittenPromotions;
use super::fields::{Fault, Field, MAX_PIECES};
use super::pieces::Mark;
use super::region;
use super::scope::{self, Scope};
use crate::piece::RoleSet;
use crate::{ByColor, Color, Move, Piece, Role, Square, SquareSet};

/// Where a pawn promotes, with its choices as letters or as roles.
#[derive(Clone, Debug, PartialEq)]
pub struct Zone<T> {
    pub squares: SquareSet,
    pub choices: T,
    pub is_optional: bool,
    /// Whether the pawn promotes not as it arrives, but later, by a move of its own.
    pub is_standing: bool,
}

/// The promotion that `[promotion]` gives a piece, or the demotion that it gives a promoted one, on
/// a move from or to these squares.
#[derive(Clone, Debug, PartialEq)]
pub struct Upgrade {
    pub role: Role,
    pub squares: SquareSet,
    pub is_forced: bool,
}

/// The promotions and dead ends of one piece of one colour.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct PiecePromotions {
    /// The targets on which it can promote, or may not stay as it is.
    special: SquareSet,
    /// The squares from which it can promote whatever its target.
    special_origins: SquareSet,
    pub zones: Vec<Zone<RoleSet>>,
    /// The zones from which it promotes by a move of its own.
    pub standing: Vec<Zone<RoleSet>>,
    pub upgrade: Option<Upgrade>,
    /// Squares on which it may not stay, since it could never move again.
    dead_ends: SquareSet,
}

/// What a piece can be after one move.
pub struct Choices {
    /// Whether it may make the move without promoting.
    pub may_stay: bool,
    /// What it may promote to.
    pub roles: RoleSet,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Promotions {
    /// By [`Piece::index`].
    by_piece: Vec<PiecePromotions>,
    /// By role, the most of its kind that a promotion may leave on the board.
    pub limits: Vec<Option<usize>>,
    pub allows_dead_ends: bool,
    /// Whether a promoted piece turns back in the way that it promoted.
    pub demotes: bool,
    /// Whether only a capture promotes or demotes a piece.
    pub needs_capture: bool,
    pub has_standing: bool,
}

/// The zones with their choices as roles, less those that change nothing.
fn zones_by_role(written: &[Zone<String>], scope: &Scope) -> Vec<Zone<RoleSet>> {
    let role = |letter| scope.marked(letter, Mark::FromPawn).or(scope.marked(letter, Mark::None));
    let mut zones = Vec::new();
    for zone in written {
        let choices: RoleSet = zone.choices.chars().filter_map(role).collect();
        if !zone.is_optional || !choices.is_empty() {
            let &Zone { squares, is_optional, is_standing, .. } = zone;
            zones.push(Zone { squares, choices, is_optional, is_standing });
        }
    }
    zones
}

impl Promotions {
    pub fn read(
        root: &Field,
        written: &WrittenPromotions,
        scope: &Scope,
    ) -> Result<Promotions, Fault> {
        let field = root.get("promotion");
        let grid = scope.grid;
        field.check_keys(&["pieces", "squares", "forced", "limits", "demote", "on_capture"])?;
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
        let demotes = field.get("demote").flag(false)?;
        if demotes && written.pairs.iter().any(|pair| written.is_choice(pair.from)) {
            let fault = "a pawn cannot become a piece that promotes and turns back; choose another";
            return Err(field.get("demote").fault(fault));
        }

        let of_piece = |piece: Piece| {
            let color = piece.color();
            let kind = scope.kind(piece.role());
            let mut rules = PiecePromotions::default();
            if written.pawns[color].contains(kind.letter) {
                let zones = zones_by_role(&written.zones[color], scope).into_iter();
                (rules.standing, rules.zones) = zones.partition(|zone| zone.is_standing);
            }
            let promoted = scope.roles_where(|other| other.mark == Mark::Promoted(kind.letter));
            let demoted = match kind.mark {
                Mark::Promoted(origin) if demotes => scope.marked(origin, Mark::None),
                _ => None,
            };
            if let Some(role) = demoted.or(promoted.iter().next()) {
                let is_forced = forced[color].contains(demoted.unwrap_or(piece.role()));
                rules.upgrade = Some(Upgrade { role, squares: squares[color], is_forced });
                rules.special_origins = squares[color];
            }
            if !allows_dead_ends {
                rules.dead_ends = grid.select(|at| kind.quiet_targets(grid, color, at).is_empty());
            }
            let others = rules.dead_ends | rules.special_origins;
            rules.special = rules.zones.iter().fold(others, |all, zone| all | zone.squares);
            rules
        };

        let limits = scope::by_letter(&field.get("limits"), scope.known, |field| {
            field.count(0..=MAX_PIECES, 0)
        })?;
        Ok(Promotions {
            by_piece: scope.all_pieces().map(of_piece).collect(),
            limits: scope.pieces.iter().map(|kind| limits.get(&kind.letter).copied()).collect(),
            allows_dead_ends,
            demotes,
            needs_capture: field.get("on_capture").flag(false)?,
            has_standing: written.has_standing(),
        })
    }

    #[inline]
    pub fn of(&self, piece: Piece) -> &PiecePromotions {
        &self.by_piece[piece.index()]
    }

    /// The targets for which [`Promotions::choices`] must be asked.
    #[inline]
    pub fn special(&self, piece: Piece, from: Square) -> SquareSet {
        let rules = self.of(piece);
        if rules.special_origins.contains(from) { SquareSet::ALL } else { rules.special }
    }

    /// Whether a side may have one more of this kind. `count` tells how many it has on the board.
    #[inline]
    pub fn has_room(&self, role: Role, count: impl Fn(Role) -> usize) -> bool {
        self.limits[role.index()].is_none_or(|most| count(role) < most)
    }

    /// What the piece can be after this move. `count` is as for [`Promotions::has_room`].
    #[inline]
    pub fn choices(
        &self,
        piece: Piece,
        mv: Move,
        captures: bool,
        count: impl Fn(Role) -> usize,
    ) -> Choices {
        let rules = self.of(piece);
        let is_under_limit = |&role: &Role| self.has_room(role, &count);
        let mut may_stay = !rules.dead_ends.contains(mv.to);
        let mut roles = RoleSet::EMPTY;
        if let Some(zone) = rules.zones.iter().find(|zone| zone.squares.contains(mv.to)) {
            may_stay &= zone.is_optional;
            roles = zone.choices.iter().filter(is_under_limit).collect();
        }
        if let Some(Upgrade { role, squares, is_forced }) = rules.upgrade
            && (squares.contains(mv.from) || squares.contains(mv.to))
            && (captures || !self.needs_capture)
            && is_under_limit(&role)
        {
            may_stay &= !is_forced;
            roles = roles.union(role.into());
        }
        Choices { may_stay, roles }
    }

    /// The squares on which this pawn may or must promote.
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
            let rules = self.of(Piece::new(color, role));
            !rules.zones.is_empty() || !rules.standing.is_empty() || rules.upgrade.is_some()
        })
    }

    /// Whether nothing can bar a move, or force a promotion, but a pawn's zones.
    pub fn has_only_zones(&self) -> bool {
        self.allows_dead_ends
            && !self.has_standing
            && self.limits.iter().all(Option::is_none)
            && self.by_piece.iter().all(|rules| rules.upgrade.is_none())
    }

    /// What a pawn of chess can become.
    #[inline]
    pub fn on_last_rank(&self, color: Color) -> RoleSet {
        self.by_piece[color as usize].zones.last().map_or(RoleSet::EMPTY, |zone| zone.choices)
    }
}
