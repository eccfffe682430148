//! The kinds of material that cannot win. `crate::material` works out which of them a variant has,
//! and whether a position is down to it.

use crate::Role;

/// The material that draws under the rules in force.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum DeadMaterial {
    None,
    BareKings,
    /// Also a lone knight, or only bishops on one colour, where the variant has those of chess.
    Minors {
        knight: Option<Role>,
        bishop: Option<Role>,
    },
    /// As on Lichess: a bare king against at most one of these pieces or two knights, or one bishop
    /// each, on different colours. A king cannot capture, so it is no help in a mate.
    Atomic {
        knight: Option<Role>,
        bishop: Option<Role>,
        rook: Option<Role>,
    },
    /// As in antichess: nothing but bishops, White's on one colour and Black's on the other.
    OppositeBishops(Role),
}
