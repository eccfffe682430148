//! The rules by which a piece changes colour.

use std::fmt;

use serde::{Deserialize, Serialize};

/// When a piece other than a king changes colour.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum ColorRule {
    /// Never.
    None,
    /// When it captures.
    Andernach,
    /// When it moves without capturing.
    AntiAndernach,
    /// Whenever it moves.
    SuperAndernach,
}

impl ColorRule {
    /// Every rule.
    pub const ALL: [ColorRule; 4] =
        [Self::None, Self::Andernach, Self::AntiAndernach, Self::SuperAndernach];

    /// Whether a capture, or else a quiet move, changes the mover's colour.
    #[inline]
    pub fn flips(self, capture: bool) -> bool {
        // In the order of the variants, bit 0 stands for captures and bit 1 for quiet moves.
        self as u8 & if capture { 1 } else { 2 } != 0
    }

    /// The name that options and output use, such as `anti-andernach`.
    pub fn name(self) -> &'static str {
        match self {
            Self::None => "none",
            Self::Andernach => "andernach",
            Self::AntiAndernach => "anti-andernach",
            Self::SuperAndernach => "super-andernach",
        }
    }

    /// The rule in words.
    pub fn describe(self) -> &'static str {
        match self {
            Self::None => "no piece changes colour",
            Self::Andernach => "a piece that captures changes colour",
            Self::AntiAndernach => "a piece that moves without capturing changes colour",
            Self::SuperAndernach => "a piece that moves changes colour",
        }
    }
}

impl fmt::Display for ColorRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}
