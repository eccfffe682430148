//! One node of the tree: a move, what the simulations through it have found, and where its
//! children are.

use std::ops::Range;

use andernach_rules::{Move, Square};

use crate::Proof;

/// From this many visits on, rounding would bias a node's mean.
const DITHER_FROM: u32 = 1 << 16;
/// 2³² divided by the golden ratio. Its multiples spread evenly over the `u32`s.
const GOLDEN_RATIO_STEP: u32 = 0x9e37_79b9;

/// A move and the position after it. Values are for the player who makes the move.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub mv: Move,
    /// Simulations through here that wait for an answer.
    pub pending: u8,
    pub proof: Proof,
    pub(super) child_count: u16,
    pub(super) first_child: u32,
    pub visits: u32,
    pub prior: f32,
    /// The mean value of its visits.
    pub mean: f32,
}

const _: () = assert!(size_of::<Node>() == 24);

impl Node {
    pub(super) fn new(mv: Move, prior: f32) -> Node {
        let proof = Proof::Open;
        Node { mv, pending: 0, proof, child_count: 0, first_child: 0, visits: 0, prior, mean: 0.0 }
    }

    /// A node with no move, as a new root is.
    pub(super) fn blank() -> Node {
        let square = const { Square::new(0).unwrap() };
        Node::new(Move::new(square, square), 1.0)
    }

    #[inline]
    pub(super) fn child_indices(&self) -> Range<usize> {
        let first = self.first_child as usize;
        first..first + usize::from(self.child_count)
    }

    /// Whether a search from here is over: it is proved, or can count no more visits.
    #[inline]
    pub fn is_finished(&self) -> bool {
        self.proof != Proof::Open || self.visits >= i32::MAX as u32
    }

    #[inline]
    pub fn is_expanded(&self) -> bool {
        self.child_count > 0
    }

    #[inline]
    pub fn is_untried(&self) -> bool {
        self.visits == 0 && self.pending == 0
    }

    /// The exact value if there is one, and else the mean.
    #[inline]
    pub fn q(&self) -> f32 {
        self.proof.value().map_or(self.mean, |value| value.0)
    }

    /// Counts more visits, whose mean value was `value`.
    #[inline]
    pub(super) fn add_visits(&mut self, visits: u32, value: f32) {
        self.visits += visits;
        let change = (value - self.mean) * visits as f32 / self.visits as f32;
        self.mean += if self.visits < DITHER_FROM { change } else { self.dithered(change) };
    }

    /// A change to the mean, with noise as wide as the mean's last digit.
    ///
    /// After millions of visits most changes are smaller than that digit. Plain rounding would drop
    /// them and keep the rare large ones, so the mean would drift. With the noise, each is rounded
    /// up or down in proportion (stochastic rounding). The noise is the visits times the golden
    /// ratio, modulo 1, so a search still repeats.
    fn dithered(&self, change: f32) -> f32 {
        let last_digit = self.mean.abs().next_up() - self.mean.abs();
        let noise = self.visits.wrapping_mul(GOLDEN_RATIO_STEP) as i32 as f32 / (1u64 << 32) as f32;
        change + noise * last_digit
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn a_mean_of_millions_of_visits_does_not_drift() {
        let mut node = Node::blank();
        let mut random = crate::seeded(&[1]);
        let mut sum = 0.0;
        let visits = 20_000_000;
        for _ in 0..visits {
            // As in a won position: mostly a little above the mean, and now and then far below.
            let value = if random.random_ratio(1, 25) { -0.5 } else { 0.92 };
            node.add_visits(1, value);
            sum += f64::from(value);
        }
        let error = f64::from(node.mean) - sum / f64::from(visits);
        assert!(error.abs() < 1e-4, "{error}");
    }
}
