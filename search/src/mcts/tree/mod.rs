//! The search tree, and the operations on it that every search shares.
//!
//! It is a tree and not a graph on purpose: where repeating a position loses, a position's value
//! depends on the path to it. All nodes are in one array, the [`TreeArena`], with each node's
//! children side by side. A [`Branch`] is one thread's part of that array, and [`Tree`] is what a
//! search can do with either.
//!
//! # Invariants
//!
//! The `unsafe` code in `branch` relies on two facts, which no code outside this module can break:
//!
//! 1. The links form a tree. A node's children are in the array, no node is the child of two
//!    others, and the root is the child of none. So no `&mut Node` may leave this module: with one,
//!    a caller could copy one node's links over another's.
//! 2. A [`NodeId`] or [`Siblings`] that bears a branch's [`Owner`] is in a subtree that was
//!    lent to that branch, or among the nodes that it has added. So their fields are private, and
//!    callers get them only by following links.

mod arena;
mod branch;
mod node;

use std::ops::{Index, Range};

use andernach_rules::Move;

pub use self::arena::TreeArena;
pub use self::branch::{Branch, Loan};
pub use self::node::Node;
use crate::Proof;

/// The nodes that a search keeps free. It is room for the children of several positions, which may
/// be expanded after the check for room.
const RESERVE_NODES: usize = 1 << 12;

/// The root of the whole tree.
pub const ROOT: NodeId = NodeId { index: 0, owner: Owner::ARENA };

/// Which tree handed out an id: the arena, or one branch. No two branches ever have the same.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
struct Owner(u64);

impl Owner {
    const ARENA: Owner = Owner(0);
}

/// The place of a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct NodeId {
    index: usize,
    owner: Owner,
}

impl NodeId {
    /// Whether it is the root of the whole tree, and not only that of a branch.
    #[inline]
    pub fn is_root(self) -> bool {
        self.index == ROOT.index
    }
}

/// The places of one node's children.
#[derive(Clone, Copy, Debug)]
pub struct Siblings {
    first: usize,
    count: usize,
    owner: Owner,
}

impl Siblings {
    #[inline]
    fn only(node: NodeId) -> Siblings {
        Siblings { first: node.index, count: 1, owner: node.owner }
    }

    #[inline]
    fn indices(self) -> Range<usize> {
        self.first..self.first + self.count
    }

    #[inline]
    pub fn count(self) -> usize {
        self.count
    }

    /// The sibling at this place among them, from 0.
    #[inline]
    pub fn at(self, place: usize) -> NodeId {
        assert!(place < self.count, "there is no such sibling");
        NodeId { index: self.first + place, owner: self.owner }
    }

    #[inline]
    pub fn ids(self) -> impl DoubleEndedIterator<Item = NodeId> {
        self.indices().map(move |index| NodeId { index, owner: self.owner })
    }
}

/// Access to the nodes themselves. It is private to keep the module's first invariant.
trait Storage {
    fn owner(&self) -> Owner;

    fn slice(&self, siblings: Siblings) -> &[Node];

    fn slice_mut(&mut self, siblings: Siblings) -> &mut [Node];

    fn node_mut(&mut self, node: NodeId) -> &mut Node;

    /// Stores childless nodes side by side, and returns the index of the first.
    fn append(&mut self, nodes: impl ExactSizeIterator<Item = Node>) -> usize;
}

/// Nodes that can be searched: the whole [`TreeArena`], or one thread's [`Branch`] of it.
#[expect(private_bounds, reason = "callers must not reach the methods of `Storage`")]
pub trait Tree: Storage + Index<NodeId, Output = Node> {
    fn root(&self) -> NodeId;

    /// Whether another simulation might not fit.
    fn is_full(&self) -> bool;

    /// Drops some nodes, which moves the others. False if it cannot.
    fn make_room(&mut self) -> bool;

    #[inline]
    fn child_ids(&self, node: NodeId) -> Siblings {
        let node = &self[node];
        let first = node.first_child as usize;
        Siblings { first, count: node.child_count.into(), owner: self.owner() }
    }

    #[inline]
    fn children(&self, node: NodeId) -> &[Node] {
        self.slice(self.child_ids(node))
    }

    /// Gives the node a child for each move.
    #[inline]
    fn expand(&mut self, node: NodeId, moves: &[Move], priors: &[f32]) {
        let children = moves.iter().zip(priors).map(|(&mv, &prior)| Node::new(mv, prior));
        let count = children.len();
        let first = self.append(children);
        assert!(first + count <= u32::MAX as usize, "the tree has too many nodes");
        let node = self.node_mut(node);
        node.first_child = first as u32;
        node.child_count = count as u16;
    }

    /// Of the parent's children from the place `first_untried` on, brings the likeliest to that
    /// place. Selection then need look at no other untried move, and most are never sorted at all.
    #[inline]
    fn bring_forward(&mut self, parent: NodeId, first_untried: usize) {
        let siblings = &mut self.slice_mut(self.child_ids(parent))[first_untried..];
        // Positive floats order as their bits do. The low half of each key holds the index.
        let keys = siblings.iter().enumerate();
        let keys = keys.map(|(i, node)| u64::from(node.prior.to_bits()) << 32 | i as u64);
        if let Some(best) = keys.max() {
            siblings.swap(0, best as u32 as usize);
        }
    }

    /// Adds visits to each node of a path. `value` is their mean for the last node's move.
    #[inline]
    fn back_up(&mut self, path: &[NodeId], visits: u32, mut value: f32) {
        for &node in path.iter().rev() {
            self.node_mut(node).add_visits(visits, value);
            value = -value;
        }
    }

    /// Overwrites what [`Tree::back_up`] has recorded of a node.
    #[inline]
    fn set_statistics(&mut self, node: NodeId, visits: u32, mean: f32) {
        let node = self.node_mut(node);
        node.visits = visits;
        node.mean = mean;
    }

    /// Notes in each node of a path that one more simulation through it waits for an answer.
    #[inline]
    fn add_pending(&mut self, path: &[NodeId]) {
        for &node in path {
            self.node_mut(node).pending += 1;
        }
    }

    /// Undoes [`Tree::add_pending`].
    #[inline]
    fn remove_pending(&mut self, path: &[NodeId]) {
        for &node in path {
            self.node_mut(node).pending -= 1;
        }
    }

    /// Proves the last node of a path, and whatever follows from that above it. A parent is proved
    /// once one of its children wins, or all of them are proved.
    fn prove(&mut self, path: &[NodeId], mut proof: Proof) {
        for pair in path.windows(2).rev() {
            let parent = pair[0];
            let child = pair[1];
            self.node_mut(child).proof = proof;
            let proofs = || self.children(parent).iter().map(|child| child.proof);
            if !matches!(proof, Proof::Win(_)) && proofs().any(|proof| proof == Proof::Open) {
                return;
            }
            proof = proofs().max_by_key(|proof| proof.rank()).unwrap_or(proof).before();
        }
        self.node_mut(path[0]).proof = proof;
    }
}
