//! The count of makruk and its relatives, which gives the stronger side only so long to mate.
//!
//! At the board the weaker player chooses when to count. Here, as in Fairy-Stockfish, the count
//! starts as soon as the rules allow it. `general::counting` decides when that is.

/// A count that is running, or none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Count {
    /// The last ply on which a mate still wins, or 0 if nobody counts.
    pub limit: u8,
    pub plies: u16,
}

impl Count {
    #[inline]
    pub fn is_running(self) -> bool {
        self.limit != 0
    }

    #[inline]
    pub fn has_run_out(self) -> bool {
        self.plies_left() == Some(0)
    }

    /// The plies until the draw.
    #[inline]
    pub fn plies_left(self) -> Option<u16> {
        self.is_running().then(|| (u16::from(self.limit) + 1).saturating_sub(self.plies))
    }
}
