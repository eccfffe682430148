//! The search tree, in one array of fixed size.
//!
//! It is a tree and not a graph on purpose: where repeating a position loses, a position's value
//! depends on the path to it.

use std::ops::Range;

use andernach_rules::{Move, Square};

use crate::Proof;

pub const ROOT: usize = 0;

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

    /// The exact value if there is one, and else the mean.
    #[inline]
    pub fn q(&self) -> f32 {
        self.proof.value().map_or(self.mean, |value| value.0)
    }
}

#[derive(Debug)]
pub struct Tree {
    pub nodes: Vec<Node>,
    /// What is kept gets copied here, and the two then change places.
    spare: Vec<Node>,
    capacity: usize,
}

impl Tree {
    /// Room for the children of several positions, which may be expanded after the check for room.
    const MARGIN: usize = 1 << 12;

    pub fn new(bytes: usize) -> Tree {
        let capacity = (bytes / 2 / size_of::<Node>()).clamp(4 * Self::MARGIN, i32::MAX as usize);
        let mut tree = Tree { nodes: Vec::new(), spare: Vec::new(), capacity };
        // Pages cost nothing until they are touched. If even that is refused, grow as need be.
        let _ = tree.nodes.try_reserve_exact(capacity);
        let _ = tree.spare.try_reserve_exact(capacity);
        tree.clear();
        tree
    }

    pub fn clear(&mut self) {
        let nowhere = const { Square::new(0).unwrap() };
        self.nodes.clear();
        self.nodes.push(Node::new(Move::new(nowhere, nowhere), 1.0));
    }

    #[inline]
    pub fn is_full(&self) -> bool {
        self.nodes.len() + Self::MARGIN > self.capacity
    }

    pub fn usage(&self) -> f32 {
        self.nodes.len() as f32 / self.capacity as f32
    }

    #[inline]
    pub fn children(&self, node: usize) -> &[Node] {
        &self.nodes[self.nodes[node].children()]
    }

    #[inline]
    pub fn expand(&mut self, node: usize, moves: &[Move], priors: &[f32]) {
        self.nodes[node].first_child = self.nodes.len() as u32;
        self.nodes[node].child_count = moves.len() as u16;
        self.nodes.extend(moves.iter().zip(priors).map(|(&mv, &prior)| Node::new(mv, prior)));
    }

    /// Brings the likeliest of these untried siblings to their front. Selection then need look
    /// at no other untried move, and most are never sorted at all.
    #[inline]
    pub fn bring_forward(&mut self, untried: Range<usize>) {
        let siblings = &mut self.nodes[untried];
        // Positive floats order as their bits do, and the index rides along in the low half.
        let keys = siblings.iter().enumerate();
        let keys = keys.map(|(i, node)| u64::from(node.prior.to_bits()) << 32 | i as u64);
        if let Some(best) = keys.max() {
            siblings.swap(0, best as u32 as usize);
        }
    }

    /// Adds a visit to each node of a path, with this value for the last one's move.
    #[inline]
    pub fn back_up(&mut self, path: &[u32], mut value: f32) {
        for &node in path.iter().rev() {
            let node = &mut self.nodes[node as usize];
            node.visits += 1;
            node.mean += (value - node.mean) / node.visits as f32;
            value = -value;
        }
    }

    /// Proves the last node of a path, and whatever follows from that above it.
    pub fn prove(&mut self, path: &[u32], mut proof: Proof) {
        for pair in path.windows(2).rev() {
            let (parent, child) = (pair[0] as usize, pair[1] as usize);
            self.nodes[child].proof = proof;
            let proofs = || self.children(parent).iter().map(|child| child.proof);
            if !matches!(proof, Proof::Win(_)) && proofs().any(|proof| proof == Proof::Open) {
                return;
            }
            proof = proofs().max_by_key(|proof| proof.merit()).unwrap_or(proof).before();
        }
        self.nodes[ROOT].proof = proof;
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

    /// Frees at least half the tree, by dropping the children of the least visited nodes.
    pub fn prune(&mut self) {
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
    }
}
