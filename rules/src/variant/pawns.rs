//! The `[pawn]` of a definition, apart from promotion, and the squares that first moves start from.

use toml::Value;

use super::fields::{Fault, Field};
use super::promotion::{Promotions, WrittenPromotions};
use super::region;
use super::scope::Scope;
use crate::piece::RoleSet;
use crate::{ByColor, Color, Piece, Role, SquareSet};

#[derive(Clone, Debug, PartialEq)]
pub struct Pawns {
    /// The roles that count as pawns.
    pub roles: ByColor<RoleSet>,
    /// From where a pawn with no first move of its own may take a forward step twice.
    pub double_step: ByColor<SquareSet>,
    /// By piece, the squares from which its first moves are open.
    pub first_squares: Vec<SquareSet>,
    /// The squares on which each side can capture en passant.
    pub en_passant: ByColor<SquareSet>,
    /// The roles that can capture en passant.
    pub en_passant_roles: ByColor<RoleSet>,
    /// If given, the no-progress count is reset not by every pawn's move, but by those moves of
    /// these roles that cannot be taken back.
    pub clock_roles: Option<ByColor<RoleSet>>,
    /// Whether every move of theirs gains a rank, so that none can be undone.
    pub only_advance: bool,
    /// Whether P can come to stand on a first or last rank, so that a FEN may have it there.
    pub go_anywhere: bool,
}

impl Pawns {
    pub const KEYS: [&str; 6] =
        ["pieces", "double_step", "en_passant", "en_passant_by", "promotion", "resets_clock"];

    pub fn read(
        root: &Field,
        written: &WrittenPromotions,
        promotions: &Promotions,
        scope: &Scope,
    ) -> Result<Pawns, Fault> {
        let field = root.get("pawn");
        let grid = scope.grid;
        let roles = ByColor::from_fn(|color| scope.lettered(&written.pawns[color]));
        let en_passant = match field.get("en_passant") {
            Field { value: Some(Value::Boolean(false)), .. } => ByColor::default(),
            Field { value: Some(Value::Boolean(true)), .. } => ByColor::from_fn(|_| grid.squares()),
            squares => region::read(&squares, grid, grid.squares())?,
        };
        let marked = scope.roles_where(|kind| kind.takes_en_passant);
        let en_passant_roles = match field.get("en_passant_by") {
            listed if listed.is_given() => scope.roles(&listed, RoleSet::EMPTY)?,
            _ => ByColor::from_fn(|color| roles[color].union(marked)),
        };
        let first =
            ByColor::try_from_fn(|color| region::of_side(&root.get("first_squares"), grid, color))?;
        let first_squares = |piece: Piece| {
            if scope.kind(piece.role()).has_first_move() {
                first[piece.color()].unwrap_or_else(|| scope.start_squares(piece))
            } else {
                SquareSet::EMPTY
            }
        };

        let ways =
            roles.iter().flat_map(|roles| roles.iter()).flat_map(|role| &scope.kind(role).ways);
        let steps = ways.flat_map(|way| way.courses.iter().flatten());
        let min_rise = steps.map(|step| step.1).min().unwrap_or(1);
        let reaches_edge = |color: Color| {
            let pawn = Piece::new(color, Role::at(0));
            let last_rank = grid.whole_rank(color, grid.ranks() - 1);
            !(last_rank & !promotions.forced_zone(pawn)).is_empty()
                || !(scope.start_squares(pawn) & grid.whole_rank(color, 0)).is_empty()
        };
        let may_be_dropped = root.get("hands").get("piece_squares").is_given();
        let double_step = region::read(&field.get("double_step"), grid, SquareSet::EMPTY)?;
        let read_roles = |field: &Field| scope.roles(field, RoleSet::EMPTY);
        let clock_roles = field.get("resets_clock").optional(read_roles)?;
        Ok(Pawns {
            double_step,
            first_squares: scope.all_pieces().map(first_squares).collect(),
            en_passant,
            en_passant_roles,
            clock_roles,
            only_advance: min_rise > 0,
            go_anywhere: min_rise < 0 || Color::ALL.into_iter().any(reaches_edge) || may_be_dropped,
            roles,
        })
    }
}
