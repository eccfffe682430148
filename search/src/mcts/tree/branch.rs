//! Several threads' access to one tree, without locks.
//!
//! [`TreeArena::lend`] takes a list of nodes, checks that none is at or below another, and makes a
//! [`Loan`] of them. Each thread has a [`Branch`], which takes those nodes one at a time, so that
//! each goes to one branch only. A branch marks the ids that it hands out as its own, and panics at
//! any other. By the invariants of the parent module, it can therefore reach only the subtrees that
//! it has taken. New nodes go in the array's unused capacity, of which branches claim chunks.

#![allow(unsafe_code)]

use std::ops::{Index, Range};
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU64, AtomicUsize};

use super::{Node, NodeId, Owner, RESERVE_NODES, ROOT, Siblings, Storage, Tree, TreeArena};

/// A branch claims room for at least this many nodes at a time.
const CHUNK_NODES: usize = 256;

impl TreeArena {
    /// The most nodes that the tree can have while it is lent, as the array cannot grow then.
    fn lendable_capacity(&self) -> usize {
        self.capacity.min(self.nodes.capacity())
    }

    /// The most threads that can search this tree, since each reserves spare nodes.
    pub fn max_threads(&self) -> usize {
        (self.lendable_capacity() / (8 * RESERVE_NODES)).max(1)
    }

    /// Whether this many threads can each run some simulations without the tree being pruned.
    pub fn has_room_for(&self, threads: usize) -> bool {
        self.nodes.len() + 2 * threads * RESERVE_NODES < self.lendable_capacity()
    }

    /// Lends the subtrees at the ends of these paths to `work`, which uses this many threads.
    ///
    /// # Panics
    /// If a path does not lead down from the root, or ends on another.
    pub fn lend(&mut self, paths: &[&[NodeId]], threads: usize, work: impl FnOnce(&Loan)) {
        let roots = self.disjoint_roots(paths);
        let capacity = self.lendable_capacity();
        work(&Loan {
            start: self.nodes.as_mut_ptr(),
            roots,
            taken_roots: AtomicUsize::new(0),
            claimed: AtomicUsize::new(self.nodes.len()),
            full_at: capacity.saturating_sub(threads * RESERVE_NODES),
            capacity,
            nodes: &mut self.nodes,
        });
    }

    /// The index of each path's last node, having checked that their subtrees do not overlap.
    fn disjoint_roots(&self, paths: &[&[NodeId]]) -> Vec<usize> {
        let roots: Vec<usize> = paths.iter().map(|path| path[path.len() - 1].index).collect();
        let mut sorted = roots.clone();
        sorted.sort_unstable();
        assert!(sorted.is_sorted_by(|a, b| a < b), "two subtrees overlap");
        for path in paths {
            assert!(path[0].is_root(), "a path does not start at the root");
            for pair in path.windows(2) {
                let parent = pair[0];
                let child = pair[1];
                assert!(self[parent].child_indices().contains(&child.index), "a path has a gap");
                assert!(sorted.binary_search(&parent.index).is_err(), "two subtrees overlap");
            }
        }
        roots
    }
}

/// The tree, while it is lent to the threads.
pub struct Loan<'a> {
    /// Unused until the loan ends. Meanwhile the nodes are reached through `start`.
    nodes: &'a mut Vec<Node>,
    start: *mut Node,
    /// The roots of the lent subtrees.
    roots: Vec<usize>,
    /// How many of them branches have taken.
    taken_roots: AtomicUsize,
    /// The nodes that were there before, and those that branches have claimed since.
    claimed: AtomicUsize,
    /// No simulation starts once more than this many are claimed.
    full_at: usize,
    /// No claim goes beyond this, which is within the array's allocation.
    capacity: usize,
}

// SAFETY: `start` is used only by branches, and no two of them can reach the same node.
unsafe impl Sync for Loan<'_> {}

impl Loan<'_> {
    /// Fills some unused capacity with blank nodes, and returns their indices to this caller alone.
    fn claim(&self, count: usize) -> Range<usize> {
        let extended = |first: usize| first.checked_add(count).filter(|&end| end <= self.capacity);
        let first = self.claimed.fetch_update(Relaxed, Relaxed, extended);
        let first = first.expect("a search stops before the tree is full");
        for index in first..first + count {
            // SAFETY: the index is below `capacity`, and no node or other claim has it.
            unsafe { self.start.add(index).write(Node::blank()) };
        }
        first..first + count
    }
}

/// Adds the new nodes to the array. It must happen after a panic too, as old nodes link to them.
impl Drop for Loan<'_> {
    fn drop(&mut self) {
        // SAFETY: `claim` keeps within the allocation and has written all that it claimed, and no
        // branch outlives the loan that it borrows.
        unsafe { self.nodes.set_len(*self.claimed.get_mut()) };
    }
}

/// One thread's part of a lent tree: the subtrees that it has taken.
pub struct Branch<'a> {
    loan: &'a Loan<'a>,
    owner: Owner,
    /// The root of the subtree that it took last.
    root: NodeId,
    /// Blank nodes that it has claimed and not yet used.
    free: Range<usize>,
}

impl<'a> Branch<'a> {
    /// It can reach no node until [`Branch::take_subtree`] has given it one.
    pub fn new(loan: &'a Loan<'a>) -> Branch<'a> {
        static NEXT_OWNER: AtomicU64 = AtomicU64::new(Owner::ARENA.0 + 1);
        Branch { loan, owner: Owner(NEXT_OWNER.fetch_add(1, Relaxed)), root: ROOT, free: 0..0 }
    }

    /// Moves its root to the next subtree that no branch has taken, and returns that one's place
    /// among the lent paths. None if all are taken.
    pub fn take_subtree(&mut self) -> Option<usize> {
        let Loan { roots, taken_roots, .. } = self.loan;
        let one_more = |taken: usize| (taken < roots.len()).then_some(taken + 1);
        let place = taken_roots.fetch_update(Relaxed, Relaxed, one_more).ok()?;
        self.root = NodeId { index: roots[place], owner: self.owner };
        Some(place)
    }

    /// A pointer to initialised nodes that no other branch can reach.
    #[inline]
    fn pointer_to(&self, siblings: Siblings) -> *mut [Node] {
        assert!(siblings.owner == self.owner, "the node is not this branch's");
        let first = self.loan.start.wrapping_add(siblings.first);
        std::ptr::slice_from_raw_parts_mut(first, siblings.count)
    }
}

impl Index<NodeId> for Branch<'_> {
    type Output = Node;

    #[inline]
    fn index(&self, node: NodeId) -> &Node {
        &self.slice(Siblings::only(node))[0]
    }
}

impl Storage for Branch<'_> {
    #[inline]
    fn owner(&self) -> Owner {
        self.owner
    }

    #[inline]
    fn slice(&self, siblings: Siblings) -> &[Node] {
        // SAFETY: only this branch can reach the nodes, and it is borrowed for as long as they are.
        unsafe { &*self.pointer_to(siblings) }
    }

    #[inline]
    fn slice_mut(&mut self, siblings: Siblings) -> &mut [Node] {
        // SAFETY: as in `slice`, and this borrow of the branch is exclusive.
        unsafe { &mut *self.pointer_to(siblings) }
    }

    #[inline]
    fn node_mut(&mut self, node: NodeId) -> &mut Node {
        &mut self.slice_mut(Siblings::only(node))[0]
    }

    fn append(&mut self, nodes: impl ExactSizeIterator<Item = Node>) -> usize {
        let count = nodes.len();
        if self.free.len() < count {
            self.free = self.loan.claim(count.max(CHUNK_NODES));
        }
        let first = self.free.start;
        self.free.start += count;
        let slots = self.slice_mut(Siblings { first, count, owner: self.owner });
        for (slot, node) in slots.iter_mut().zip(nodes) {
            *slot = node;
        }
        first
    }
}

impl Tree for Branch<'_> {
    #[inline]
    fn root(&self) -> NodeId {
        self.root
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.loan.claimed.load(Relaxed) > self.loan.full_at
    }

    fn make_room(&mut self) -> bool {
        false
    }
}

#[cfg(test)]
mod tests {
    use std::panic::{AssertUnwindSafe, catch_unwind};

    use super::*;

    fn expand(tree: &mut impl Tree, node: NodeId) {
        tree.expand(node, &[Node::blank().mv; 2], &[0.5; 2]);
    }

    /// A root with two children, which are returned too.
    fn small_tree() -> (TreeArena, [NodeId; 2]) {
        let mut tree = TreeArena::new(0);
        expand(&mut tree, ROOT);
        let children = tree.child_ids(ROOT);
        (tree, [children.at(0), children.at(1)])
    }

    fn panics<T>(action: impl FnOnce() -> T) -> bool {
        catch_unwind(AssertUnwindSafe(action)).is_err()
    }

    #[test]
    fn a_branch_reaches_only_the_subtrees_that_it_has_taken() {
        let (mut tree, [left, right]) = small_tree();
        let mut from_last_loan = ROOT;
        for _ in 0..2 {
            tree.lend(&[&[ROOT, left], &[ROOT, right]], 2, |loan| {
                let mut first = Branch::new(loan);
                let mut second = Branch::new(loan);
                assert!(panics(|| first[first.root()]));
                assert_eq!(first.take_subtree(), Some(0));
                assert_eq!(second.take_subtree(), Some(1));
                assert_eq!(first.take_subtree(), None);
                assert!(!panics(|| first[first.root()]));
                for foreign in [ROOT, left, second.root(), from_last_loan] {
                    assert!(panics(|| first[foreign]));
                    assert!(panics(|| first.back_up(&[foreign], 1, 0.0)));
                }
                assert!(panics(|| first.child_ids(first.root()).at(0)));
                from_last_loan = first.root();
            });
        }
    }

    #[test]
    fn subtrees_that_may_overlap_are_not_lent() {
        let (mut tree, [left, right]) = small_tree();
        expand(&mut tree, left);
        let below_left = tree.child_ids(left).at(0);
        let mut refuses = |paths: &[&[NodeId]]| panics(|| tree.lend(paths, 2, |_| {}));
        assert!(!refuses(&[&[ROOT, right], &[ROOT, left, below_left]]));
        assert!(refuses(&[&[ROOT, left], &[ROOT, left]]));
        assert!(refuses(&[&[ROOT, left], &[ROOT, left, below_left]]));
        assert!(refuses(&[&[ROOT, left], &[ROOT, right, below_left]]));
        assert!(refuses(&[&[ROOT, left], &[below_left]]));
    }

    #[test]
    fn a_branch_that_overfills_the_tree_panics_and_leaves_it_whole() {
        let (mut tree, [left, _]) = small_tree();
        let expand_forever = |loan: &Loan| {
            let mut branch = Branch::new(loan);
            branch.take_subtree();
            let root = branch.root();
            loop {
                expand(&mut branch, root);
            }
        };
        assert!(panics(|| tree.lend(&[&[ROOT, left]], 1, expand_forever)));
        assert!(tree.usage() <= 1.0);
        assert_eq!(tree.children(left)[1].prior, 0.5);
    }
}
