//! The search tree, in one array of fixed size.
//!
//! It is a tree and not a graph on purpose: where repeating a position loses, a position's value
//! depends on the path to it.

use std::ops::{Index, IndexMut, Range};
use std::slice::SliceIndex;

use andernach_rules::{Move, Square};

use crate::Proof;

pub const ROOT: usize = 0;
/// Room for the children of several positions, which may be expanded after the check for room.
pub const MARGIN: usize = 1 << 12;
/// From so many visits on, rounding would bias a node's mean.
const DITHER_FROM: u32 = 1 << 16;

/// A move and the position after it. Values are for the player who makes the move.
#[derive(Clone, Copy, Debug)]
pub struct Node {
    pub mv: Move,
    /// Simulations through here that wait for an answer.
    pub pending: u8,
    pub proof: Proof,
    child_count: u16,
    first_child: u32,
    pub visits: u32,
    pub prior: f32,
    pub mean: f32,
}

const _: () = assert!(size_of::<Node>() == 24);

impl Node {
    fn new(mv: Move, prior: f32) -> Node {
        let proof = Proof::Open;
        Node { mv, pending: 0, proof, child_count: 0, first_child: 0, visits: 0, prior, mean: 0.0 }
    }

    /// Whether a search from here is over: it is proved, or can count no more visits.
    #[inline]
    pub fn is_spent(&self) -> bool {
        self.proof != Proof::Open || self.visits >= i32::MAX as u32
    }

    /// A node with no move, as a new root is.
    pub fn blank() -> Node {
        let nowhere = const { Square::new(0).unwrap() };
        Node::new(Move::new(nowhere, nowhere), 1.0)
    }

    #[inline]
    pub fn children(&self) -> Range<usize> {
        self.first_child as usize..self.first_child as usize + usize::from(self.child_count)
    }

    #[inline]
    pub fn is_expanded(&self) -> bool {
        self.child_count > 0
    }

    #[inline]
    pub fn is_untried(&self) -> bool {
        self.visits == 0 && self.pending == 0
    }

    /// A change to the mean, with noise as wide as the mean's last digit.
    ///
    /// After millions of visits most changes are smaller than that digit. Plain rounding would drop
    /// them and keep the rare large ones, so the mean would drift. With the noise, each is rounded
    /// up or down in proportion (stochastic rounding). The noise is the visits times the golden
    /// ratio, modulo 1, so a search still repeats.
    fn dithered(&self, change: f32) -> f32 {
        let last_digit = self.mean.abs().next_up() - self.mean.abs();
        let noise = self.visits.wrapping_mul(0x9e37_79b9) as i32 as f32 / (1u64 << 32) as f32;
        change + noise * last_digit
    }

    /// The exact value if there is one, and else the mean.
    #[inline]
    pub fn q(&self) -> f32 {
        self.proof.value().map_or(self.mean, |value| value.0)
    }
}

/// Nodes that can be searched: the [`Whole`] tree, or one thread's branch of it.
pub trait Tree: IndexMut<usize, Output = Node> + IndexMut<Range<usize>, Output = [Node]> {
    fn root(&self) -> usize;

    /// Stores siblings side by side, and returns the place of the first.
    fn append(&mut self, nodes: impl ExactSizeIterator<Item = Node>) -> usize;

    /// Whether another simulation might not fit.
    fn is_full(&self) -> bool;

    /// Drops some nodes, which moves the others. False if it cannot.
    fn make_room(&mut self) -> bool;

    #[inline]
    fn children(&self, node: usize) -> &[Node] {
        &self[self[node].children()]
    }

    #[inline]
    fn expand(&mut self, node: usize, moves: &[Move], priors: &[f32]) {
        let first = self.append(moves.iter().zip(priors).map(|(&mv, &prior)| Node::new(mv, prior)));
        (self[node].first_child, self[node].child_count) = (first as u32, moves.len() as u16);
    }

    /// Brings the likeliest of these untried siblings to their front. Selection then need look
    /// at no other untried move, and most are never sorted at all.
    #[inline]
    fn bring_forward(&mut self, untried: Range<usize>) {
        let siblings = &mut self[untried];
        // Positive floats order as their bits do, and the index rides along in the low half.
        let keys = siblings.iter().enumerate();
        let keys = keys.map(|(i, node)| u64::from(node.prior.to_bits()) << 32 | i as u64);
        if let Some(best) = keys.max() {
            siblings.swap(0, best as u32 as usize);
        }
    }

    /// Adds so many visits to each node of a path, with this mean value for the last one's move.
    #[inline]
    fn back_up(&mut self, path: &[u32], visits: u32, mut value: f32) {
        for &node in path.iter().rev() {
            let node = &mut self[node as usize];
            node.visits += visits;
            let change = (value - node.mean) * visits as f32 / node.visits as f32;
            node.mean += if node.visits < DITHER_FROM { change } else { node.dithered(change) };
            value = -value;
        }
    }

    /// Proves the last node of a path, and whatever follows from that above it.
    fn prove(&mut self, path: &[u32], mut proof: Proof) {
        for pair in path.windows(2).rev() {
            let (parent, child) = (pair[0] as usize, pair[1] as usize);
            self[child].proof = proof;
            let proofs = || self.children(parent).iter().map(|child| child.proof);
            if !matches!(proof, Proof::Win(_)) && proofs().any(|proof| proof == Proof::Open) {
                return;
            }
            proof = proofs().max_by_key(|proof| proof.merit()).unwrap_or(proof).before();
        }
        self[path[0] as usize].proof = proof;
    }
}

#[derive(Debug)]
pub struct Whole {
    pub(crate) nodes: Vec<Node>,
    /// What is kept gets copied here, and the two then change places.
    spare: Vec<Node>,
    pub(crate) capacity: usize,
}

impl<I: SliceIndex<[Node]>> Index<I> for Whole {
    type Output = I::Output;

    #[inline]
    fn index(&self, index: I) -> &I::Output {
        &self.nodes[index]
    }
}

impl<I: SliceIndex<[Node]>> IndexMut<I> for Whole {
    #[inline]
    fn index_mut(&mut self, index: I) -> &mut I::Output {
        &mut self.nodes[index]
    }
}

impl Tree for Whole {
    #[inline]
    fn root(&self) -> usize {
        ROOT
    }

    #[inline]
    fn append(&mut self, nodes: impl ExactSizeIterator<Item = Node>) -> usize {
        let first = self.nodes.len();
        self.nodes.extend(nodes);
        first
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.nodes.len() + MARGIN > self.capacity
    }

    /// Frees at least half the tree, by dropping the children of the least visited nodes.
    fn make_room(&mut self) -> bool {
        let mut held_by_bits = [0; 33];
        for node in &self.nodes {
            held_by_bits[(32 - node.visits.leading_zeros()) as usize] += node.children().len();
        }
        let mut kept = 0;
        let too_many = |&bits: &usize| {
            kept += held_by_bits[bits];
            kept > self.capacity / 2
        };
        let dropped_bits = (0..32).rev().find(too_many).unwrap_or(0);
        self.keep(ROOT, 1 << dropped_bits);
        true
    }
}

impl Whole {
    pub fn new(bytes: usize) -> Whole {
        let capacity = (bytes / 2 / size_of::<Node>()).clamp(4 * MARGIN, i32::MAX as usize);
        let mut tree = Whole { nodes: Vec::new(), spare: Vec::new(), capacity };
        // Pages cost nothing until they are touched. If even that is refused, grow as need be.
        let _ = tree.nodes.try_reserve_exact(capacity);
        let _ = tree.spare.try_reserve_exact(capacity);
        tree.clear();
        tree
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.push(Node::blank());
    }

    pub fn usage(&self) -> f32 {
        self.nodes.len() as f32 / self.capacity as f32
    }

    /// Makes this node the root, and drops what is not below it. Nodes with fewer than `least`
    /// visits keep their statistics but lose their children.
    pub fn keep(&mut self, root: usize, least: u32) {
        let (old, new) = (&self.nodes, &mut self.spare);
        new.clear();
        new.push(old[root]);
        let mut next = 0;
        while let Some(&node) = new.get(next) {
            if node.is_expanded() && (node.visits >= least || next == ROOT) {
                new[next].first_child = new.len() as u32;
                new.extend_from_slice(&old[node.children()]);
            } else {
                (new[next].first_child, new[next].child_count) = (0, 0);
            }
            next += 1;
        }
        std::mem::swap(&mut self.nodes, &mut self.spare);
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn a_mean_of_millions_of_visits_does_not_drift() {
        let mut tree = Whole::new(0);
        let mut random = crate::seeded(&[1]);
        let mut sum = 0.0;
        let visits = 20_000_000;
        for _ in 0..visits {
            // As in a won position: mostly a little above the mean, and now and then far below.
            let value = if random.random_ratio(1, 25) { -0.5 } else { 0.92 };
            tree.back_up(&[ROOT as u32], 1, value);
            sum += f64::from(value);
        }
        let error = f64::from(tree[ROOT].mean) - sum / f64::from(visits);
        assert!(error.abs() < 1e-4, "{error}");
    }
}
