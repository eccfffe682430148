//! Facts about a position that search and the nets' features share. Internal: they may change.

use crate::{ByColor, Role, SquareSet};

/// What one pass over the pieces finds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Survey {
    /// The squares on which each side could capture, whoever stands there. The waiting side's
    /// lines pass through the mover's king.
    pub attacked: ByColor<SquareSet>,
    /// Those of them that two pieces or more attack.
    pub attacked_twice: ByColor<SquareSet>,
    /// By [`Survey::class`] of the capturing piece, the pieces that the mover can legally take.
    pub capturable: [SquareSet; Survey::CLASSES],
    /// The number of legal moves, draws aside.
    pub moves: u32,
    /// The number of moves that only the repetition rule bars.
    pub barred: u32,
    /// Whether the mover's king is attacked.
    pub in_check: bool,
}

impl Survey {
    /// The groups of roles that [`Survey::capturable`] tells apart.
    pub const CLASSES: usize = 6;

    /// The first roles have a class each, and any more share the last.
    #[inline]
    pub fn class(role: Role) -> usize {
        role.index().min(Survey::CLASSES - 1)
    }
}

/// Where the mover's checks would come from.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Checks {
    /// For each role, the squares from which it would attack the other king.
    pub direct: [SquareSet; Role::LIMIT],
    /// The mover's pieces that alone stand between another of them and the other king.
    pub uncovering: SquareSet,
}

/// What a net's features need to know of a variant's rules.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Outline {
    /// Whether every region is the same seen in a mirror.
    pub has_even_regions: bool,
    /// Whether some rule is not for Black what it is for White from the other side.
    pub sides_differ: bool,
    /// Whether both sides make for the same edge, with pieces that have no forward.
    pub is_race: bool,
    /// Whether the number of pieces of a kind can decide the game, or what is royal.
    pub counts_pieces: bool,
    /// Whether a number of checks wins.
    pub counts_checks: bool,
    /// Whether pieces can be in hand.
    pub has_hands: bool,
    /// Whether they can be dropped from there, as a move of its own.
    pub has_drops: bool,
    /// Whether a piece of the first rank can do more until it has moved.
    pub has_gates: bool,
    /// Whether a move can bring a piece from the hand to its origin.
    pub has_gating: bool,
    /// Whether a count as in makruk can run.
    pub has_count: bool,
    /// Whether a player can ever pass.
    pub has_passes: bool,
    /// Whether the material decides a game that would be drawn.
    pub weighs_ties: bool,
    /// The squares that each side wins by reaching.
    pub goals: ByColor<SquareSet>,
    /// The roles that count there.
    pub runners: ByColor<Vec<Role>>,
}
