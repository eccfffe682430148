//! The array that holds a whole tree, within a fixed amount of memory.
//!
//! Nodes are only ever appended. To move the root or to make room, the nodes that stay are copied,
//! breadth first, into a second array, and the two arrays then change places.

use std::ops::Index;

use super::{Node, NodeId, Owner, RESERVE_NODES, ROOT, Siblings, Storage, Tree};

#[derive(Debug)]
pub struct TreeArena {
    pub(super) nodes: Vec<Node>,
    /// The second array, which only [`TreeArena::keep`] uses.
    spare: Vec<Node>,
    /// The most nodes that the tree may have.
    pub(super) capacity: usize,
}

impl TreeArena {
    /// A tree of only a root, whose two arrays may together take this many bytes.
    pub fn new(bytes: usize) -> TreeArena {
        let capacity = (bytes / 2 / size_of::<Node>()).clamp(4 * RESERVE_NODES, i32::MAX as usize);
        let mut tree = TreeArena { nodes: Vec::new(), spare: Vec::new(), capacity };
        // Reserved pages cost nothing until they are touched. If the system refuses them, the
        // arrays grow as needed.
        let _ = tree.nodes.try_reserve_exact(capacity);
        let _ = tree.spare.try_reserve_exact(capacity);
        tree.clear();
        tree
    }

    pub fn clear(&mut self) {
        self.nodes.clear();
        self.nodes.push(Node::blank());
    }

    /// How full it is, from 0 to 1.
    pub fn usage(&self) -> f32 {
        self.nodes.len() as f32 / self.capacity as f32
    }

    /// Makes this node the root, and drops what is not below it. Nodes with fewer than
    /// `min_visits` keep their statistics but lose their children.
    pub fn keep(&mut self, root: NodeId, min_visits: u32) {
        let old = &self.nodes;
        let new = &mut self.spare;
        new.clear();
        new.push(old[root.index]);
        let mut next = 0;
        while let Some(&node) = new.get(next) {
            if node.is_expanded() && (node.visits >= min_visits || next == ROOT.index) {
                new[next].first_child = new.len() as u32;
                new.extend_from_slice(&old[node.child_indices()]);
            } else {
                new[next].first_child = 0;
                new[next].child_count = 0;
            }
            next += 1;
        }
        std::mem::swap(&mut self.nodes, &mut self.spare);
    }

    /// The least power of two such that the children of nodes with that many visits or more fill at
    /// most half the tree.
    fn pruning_threshold(&self) -> u32 {
        // Indexed by the number of binary digits in the parent's visits.
        let mut children_by_digits = [0; u32::BITS as usize + 1];
        for node in &self.nodes {
            let digits = u32::BITS - node.visits.leading_zeros();
            children_by_digits[digits as usize] += usize::from(node.child_count);
        }
        let mut kept = 0;
        for digits in (0..u32::BITS).rev() {
            kept += children_by_digits[digits as usize];
            if kept > self.capacity / 2 {
                return 1 << digits;
            }
        }
        1
    }
}

impl Index<NodeId> for TreeArena {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.nodes[node.index]
    }
}

impl Storage for TreeArena {
    #[inline]
    fn owner(&self) -> Owner {
        Owner::ARENA
    }

    #[inline]
    fn slice(&self, siblings: Siblings) -> &[Node] {
        &self.nodes[siblings.indices()]
    }

    #[inline]
    fn slice_mut(&mut self, siblings: Siblings) -> &mut [Node] {
        &mut self.nodes[siblings.indices()]
    }

    #[inline]
    fn node_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.nodes[node.index]
    }

    #[inline]
    fn append(&mut self, nodes: impl ExactSizeIterator<Item = Node>) -> usize {
        let first = self.nodes.len();
        self.nodes.extend(nodes);
        first
    }
}

impl Tree for TreeArena {
    #[inline]
    fn root(&self) -> NodeId {
        ROOT
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.nodes.len() + RESERVE_NODES > self.capacity
    }

    /// Frees at least half the tree, by dropping the children of the least visited nodes.
    fn make_room(&mut self) -> bool {
        self.keep(ROOT, self.pruning_threshold());
        true
    }
}
