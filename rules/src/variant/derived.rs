//! What follows from a layout and the options in force, and which of them do not go together.
//!
//! It is worked out again whenever an option changes. This is also where the engine is chosen: the
//! general one gets its move tables, and a variant without tables is played on bitboards.

use std::sync::Arc;

use super::castling::Castling;
use super::fields::Fault;
use super::{Layout, Marriage, Options, PieceKind, Sides, Tables, Verdict};
use crate::piece::RoleSet;
use crate::{ByColor, Color, ColorRule, Piece, Role};

/// Rules that do not go together.
pub struct Conflict {
    /// The keys that lead to the setting to blame.
    keys: &'static [&'static str],
    pub message: String,
}

impl Conflict {
    pub fn new(keys: &'static [&'static str], message: impl Into<String>) -> Conflict {
        Conflict { keys, message: message.into() }
    }

    pub fn into_fault(self) -> Fault {
        Fault { path: self.keys.iter().map(|&key| key.into()).collect(), message: self.message }
    }
}

#[derive(Clone, Debug)]
pub struct Derived {
    pub changes_color: bool,
    /// The roles that the colour-changing rules apply to.
    pub flipping: ByColor<RoleSet>,
    /// The queens, if a king wins by standing next to its own. Otherwise none.
    pub marriage_queens: RoleSet,
    pub castling: Castling,
    pub has_goals: bool,
    /// Whether each side has one king throughout every game.
    pub has_one_king: bool,
    /// Whether only an ordinary quiet move can restore a position, and such a move is always legal.
    pub repeats_simply: bool,
    /// Only if the general engine plays it.
    pub tables: Option<Arc<Tables>>,
}

fn check_conflicts(layout: &Layout, options: &Options) -> Result<(), Conflict> {
    let marries = options.marriage != Marriage::None;
    if marries && layout.pieces.iter().all(|kind| kind.letter != 'Q') {
        let fault = "marriage needs a piece Q; add one to the start or the promotions";
        return Err(Conflict::new(&["rules", "marriage"], fault));
    }
    if marries && (!layout.royalty.is_usual || options.explosions) {
        let fault = "marriage needs one king a side; leave out [royal] and explosions";
        return Err(Conflict::new(&["rules", "marriage"], fault));
    }
    if options.checks_to_win != 0 && !(layout.royalty.has_any() && options.may_check) {
        let fault = "checks_to_win needs a royal piece, and may_check = true";
        return Err(Conflict::new(&["rules", "checks_to_win"], fault));
    }
    let has_count = options.repetition_count != Options::default().repetition_count;
    if options.repetition == Verdict::Loss && has_count {
        let fault = "repetition loses at the second occurrence; leave out repetition_count";
        return Err(Conflict::new(&["rules", "repetition_count"], fault));
    }
    Ok(())
}

fn roles_where(layout: &Layout, test: impl Fn(Role, &PieceKind) -> bool) -> RoleSet {
    let roles = (0..layout.pieces.len()).map(Role::at);
    roles.filter(|&role| test(role, &layout.pieces[role.index()])).collect()
}

/// The roles that change colour on each side. One that can be royal for either side never does.
fn flipping_roles(layout: &Layout, options: &Options) -> ByColor<RoleSet> {
    let is_royal = |role: Role| {
        Color::ALL.into_iter().any(|color| layout.royalty.may_be_royal(Piece::new(color, role)))
    };
    let roles = roles_where(layout, |role, kind| kind.flips && !is_royal(role));
    ByColor::from_fn(
        |color| if options.flipping_sides.includes(color) { roles } else { RoleSet::EMPTY },
    )
}

fn build_tables(layout: &Layout) -> Result<Arc<Tables>, Conflict> {
    let fault = "the pieces' moves need over 128 MB of tables; give them fewer or shorter rides";
    Tables::new(layout).map(Arc::new).ok_or_else(|| Conflict::new(&["pieces"], fault))
}

impl Derived {
    /// `tables` are the layout's, if they have been built already. With `is_general`, the general
    /// engine is chosen even where the other would do.
    pub fn new(
        layout: &Layout,
        options: &Options,
        tables: Option<Arc<Tables>>,
        is_general: bool,
    ) -> Result<Derived, Conflict> {
        check_conflicts(layout, options)?;
        let marries = options.marriage != Marriage::None;
        let changes_color = options.phases.iter().any(|&rule| rule != ColorRule::None);
        let flips_plainly = options.flipping_sides == Sides::Both
            && options.like_captures_flip
            && layout.pieces.iter().all(|kind| kind.flips);
        let moves_plainly = !options.must_capture && options.may_check && !options.explosions;
        let fits_bitboards = layout.is_orthodox()
            && moves_plainly
            && (flips_plainly || !changes_color)
            && !marries
            && !options.shuffle;
        let tables = match tables {
            _ if fits_bitboards && !is_general => None,
            Some(tables) => Some(tables),
            None => Some(build_tables(layout)?),
        };
        let castling = Castling::new(&layout.castles, &layout.grid, options.shuffle)
            .map_err(|fault| Conflict::new(&["rules", "shuffle"], fault))?;
        Ok(Derived {
            changes_color,
            flipping: flipping_roles(layout, options),
            marriage_queens: roles_where(layout, |_, kind| marries && kind.letter == 'Q'),
            castling,
            has_goals: layout.reach.is_some()
                || layout.extinction.is_some()
                || options.checks_to_win != 0
                || options.explosions,
            has_one_king: layout.royalty.is_usual && !options.explosions,
            repeats_simply: moves_plainly
                && options.checks_to_win == 0
                && layout.drops.is_none()
                && layout.promotions.has_only_zones(),
            tables,
        })
    }
}
