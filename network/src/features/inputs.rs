//! The named groups of inputs that a sparse net can have beside the basic ones.

use serde::{Deserialize, Serialize};

/// Which groups a net has. The default is none. `configs/default.toml` says what each one tells.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Inputs {
    pub tactics: bool,
    pub mobility: bool,
    pub pawns: bool,
    pub threats: bool,
    pub king_safety: bool,
    pub handover: bool,
    pub big_counts: bool,
}

impl Inputs {
    pub const ALL: Inputs = Inputs {
        tactics: true,
        mobility: true,
        pawns: true,
        threats: true,
        king_safety: true,
        handover: true,
        big_counts: true,
    };

    /// The groups that are in either.
    pub fn union(self, other: Inputs) -> Inputs {
        Inputs {
            tactics: self.tactics || other.tactics,
            mobility: self.mobility || other.mobility,
            pawns: self.pawns || other.pawns,
            threats: self.threats || other.threats,
            king_safety: self.king_safety || other.king_safety,
            handover: self.handover || other.handover,
            big_counts: self.big_counts || other.big_counts,
        }
    }
}
