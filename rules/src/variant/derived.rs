//! What follows from a layout and the options in force, and which of them do not go together.

use std::sync::Arc;

use super::castling::Castling;
use super::{Layout, Marriage, Options, Sides, Tables, Verdict};
use crate::piece::RoleSet;
use crate::{ByColor, Color, ColorRule, Piece, Role};

/// A fault, with the keys that lead to what is to blame.
pub type Conflict = (&'static [&'static str], String);

#[derive(Clone, Debug)]
pub struct Derived {
    pub changes_color: bool,
    /// The roles that the colour-changing rules apply to.
    pub flipping: ByColor<RoleSet>,
    /// The roles that a king marries, if marriage wins.
    pub brides: RoleSet,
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
    let has_royals = Color::ALL.into_iter().any(|color| layout.royalty.concerns(color));
    let marries = options.marriage != Marriage::None;
    let (keys, fault): (&[&str], &str) = if marries
        && layout.pieces.iter().all(|kind| kind.letter != 'Q')
    {
        (&["rules", "marriage"], "marriage needs a piece Q; add one to the start or the promotions")
    } else if marries && (!layout.royalty.is_usual || options.explosions) {
        (&["rules", "marriage"], "marriage needs one king a side; leave out [royal] and explosions")
    } else if options.checks_to_win != 0 && !(has_royals && options.may_check) {
        (&["rules", "checks_to_win"], "checks_to_win needs a royal piece, and may_check = true")
    } else if options.repetition == Verdict::Loss && options.repetition_count != 3 {
        let fault = "repetition loses at the second occurrence; leave out repetition_count";
        (&["rules", "repetition_count"], fault)
    } else {
        return Ok(());
    };
    Err((keys, fault.into()))
}

impl Derived {
    /// `tables` are the layout's, if they are known. With `is_general` they are always used.
    pub fn new(
        layout: &Layout,
        options: &Options,
        tables: Option<Arc<Tables>>,
        is_general: bool,
    ) -> Result<Derived, Conflict> {
        check_conflicts(layout, options)?;
        let kinds = || (0..).map(Role::at).zip(&layout.pieces);
        let is_crowned = |role| {
            Color::ALL.into_iter().any(|color| layout.royalty.crowns(Piece::new(color, role)))
        };
        let flipping = kinds().filter(|&(role, kind)| kind.flips && !is_crowned(role));
        let flipping: RoleSet = flipping.map(|(role, _)| role).collect();
        let marries = options.marriage != Marriage::None;
        let brides = kinds().filter(|(_, kind)| marries && kind.letter == 'Q');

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
            None => {
                let fault = "the pieces' moves need over 128 MB of tables; give them fewer or shorter rides";
                Some(Tables::new(layout).ok_or((&["pieces"][..], fault.into()))?.into())
            }
        };
        let castling = Castling::new(&layout.castles, &layout.grid, options.shuffle);
        Ok(Derived {
            changes_color,
            flipping: ByColor::from_fn(|color| match options.flipping_sides.includes(color) {
                true => flipping,
                false => RoleSet::EMPTY,
            }),
            brides: brides.map(|(role, _)| role).collect(),
            castling: castling.map_err(|fault| (&["rules", "shuffle"][..], fault))?,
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
