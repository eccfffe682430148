//! What follows from a layout and the options in force, and which of them do not go together.
//!
//! It is worked out again whenever an option changes. This is also where the engine is chosen: the
//! general one gets its move tables, and a variant without tables is played on bitboards.

use std::sync::Arc;

use super::castling::{Castle, Castling};
use super::fields::Fault;
use super::{
    Counting, Facing, Gates, Layout, Loser, Marriage, Options, Passing, PieceKind, Rebirth, Sides,
    Tables, Tiebreak, Verdict, homes,
};
use crate::piece::RoleSet;
use crate::{ByColor, Color, ColorRule, Piece, Role, Square};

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

/// The roles that the rules of makruk and its relatives name. They are known by their moves.
#[derive(Clone, Copy, Debug)]
pub struct NamedKinds {
    pub rooks: RoleSet,
    /// Those that move as shogi's silver.
    pub khons: RoleSet,
    pub knights: RoleSet,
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
    /// Whether what a piece can do depends on which pieces stand around it.
    pub has_conditions: bool,
    /// Whether some rule, other than forced captures, works on the list of moves.
    pub lists_moves: bool,
    /// Whether a move can do more than move, capture, promote, flip and explode.
    pub has_side_effects: bool,
    /// Whether a position remembers which pieces of the first and last ranks have not moved.
    pub has_gates: bool,
    /// See [`Variant::has_rulings`](super::Variant::has_rulings).
    pub has_rulings: bool,
    /// Whether a position can occur again after a capture or a pawn's move.
    pub pieces_return: bool,
    pub named_kinds: NamedKinds,
    /// By piece and the square of a capture, where the piece is reborn. Empty if none ever is.
    pub homes: Vec<Square>,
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
    if options.repetition != Verdict::Draw && options.repetition_loser != Loser::Nobody {
        let fault = "repetition_loser decides a repetition that would draw; set repetition = draw";
        return Err(Conflict::new(&["rules", "repetition_loser"], fault));
    }
    if options.tiebreak == Tiebreak::Points && layout.pieces.iter().all(|kind| kind.points == 0) {
        let fault = "no piece has points to break a tie; give some, as in points = 5";
        return Err(Conflict::new(&["rules", "tiebreak"], fault));
    }
    let changes_color = options.phases.iter().any(|&rule| rule != ColorRule::None);
    if layout.chase.is_some() && (changes_color || !layout.royalty.is_usual) {
        let fault =
            "[chase] needs one king a side and pieces that keep their colour; set order = []";
        return Err(Conflict::new(&["chase"], fault));
    }
    let comes_back = options.rebirth != Rebirth::None || options.shuffle;
    if !options.castling_wins.is_empty() && (comes_back || layout.castles.is_empty()) {
        let fault = "castling_wins needs castling, without rebirth or a shuffle; leave one out";
        return Err(Conflict::new(&["rules", "castling_wins"], fault));
    }
    if options.rebirth != Rebirth::None {
        check_rebirth(layout, options).map_err(|it| Conflict::new(&["rules", "rebirth"], it))?;
    }
    Ok(())
}

fn check_rebirth(layout: &Layout, options: &Options) -> Result<(), &'static str> {
    let grid = &layout.grid;
    let has_gate = |it: &Castle| grid.relative_rank(it.color, it.king.from) == 0;
    let has_gates = grid.files() <= Gates::MAX_FILES && layout.castles.iter().all(has_gate);
    if options.explosions || options.shuffle || layout.recycles_captures() {
        Err("rebirth does not go with explosions, a shuffle or captures to the hand; leave one out")
    } else if layout.gates != Gates::None {
        Err("rebirth does not go with gates; leave one out")
    } else if !layout.castles.is_empty() && !has_gates {
        Err("with rebirth, castling must be on the first rank of at most 10 files; leave one out")
    } else {
        Ok(())
    }
}

/// Whether some rule that is not a condition adds moves to the list, or bars some.
fn edits_move_list(layout: &Layout, options: &Options) -> bool {
    !options.may_check
        || !options.king_may_flee
        || options.facing_kings != Facing::Allowed
        || options.passing != Passing::Never
        || layout.gates != Gates::None
        || layout.promotions.has_standing
        || layout.drops.as_ref().is_some_and(|drops| drops.bars_some())
}

fn has_side_effects(layout: &Layout, options: &Options) -> bool {
    options.rebirth != Rebirth::None
        || options.passing != Passing::Never
        || options.counting != Counting::None
        || options.opposite_castling
        || !options.castling_wins.is_empty()
        || layout.gates != Gates::None
        || layout.promotions.has_standing
        || layout.drops.as_ref().is_some_and(|drops| drops.gives_castling)
}

fn has_rulings(layout: &Layout, options: &Options) -> bool {
    options.repetition_loser != Loser::Nobody
        || options.perpetual_check_loses
        || options.shuttling_loses
        || options.tiebreak != Tiebreak::None
        || options.counting != Counting::None
        || layout.chase.is_some()
        || layout.promotions.has_standing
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
        let is_reborn = options.rebirth != Rebirth::None;
        let has_conditions = is_reborn || options.paralysis || !layout.shunning.is_empty();
        let lists_moves = has_conditions || edits_move_list(layout, options);
        let has_side_effects = has_side_effects(layout, options);
        let moves_plainly =
            !options.must_capture && !options.explosions && !lists_moves && !has_side_effects;
        let moving_as = |moves| roles_where(layout, |_, kind| kind.moves_as(moves));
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
                || options.explosions
                || options.passing != Passing::Never
                || !options.castling_wins.is_empty()
                || options.facing_kings == Facing::Bikjang,
            has_one_king: layout.royalty.is_usual && !options.explosions,
            repeats_simply: moves_plainly
                && options.checks_to_win == 0
                && layout.drops.is_none()
                && layout.promotions.has_only_zones(),
            has_conditions,
            lists_moves,
            has_side_effects,
            has_gates: is_reborn || layout.gates != Gates::None,
            has_rulings: has_rulings(layout, options),
            pieces_return: layout.recycles_captures()
                || layout.promotions.demotes
                || options.rebirth == Rebirth::Circe,
            named_kinds: NamedKinds {
                rooks: moving_as("R"),
                khons: moving_as("FfW"),
                knights: moving_as("N"),
            },
            homes: if is_reborn { homes::all(layout) } else { Vec::new() },
            tables,
        })
    }
}
