//! Several threads' access to one tree. Each works below nodes of its own, so none needs a lock.

#![allow(unsafe_code)]

use std::marker::PhantomData;
use std::ops::{Index, IndexMut, Range};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;

use crate::tree::{MARGIN, Node, Tree, Whole};

/// A thread claims room for at least so many nodes at a time.
const CLAIM: usize = 256;

/// The whole tree, while it is lent to the threads.
pub struct Loan<'a> {
    nodes: *mut Node,
    /// The nodes that are written, or claimed by a branch that will write them.
    claimed: AtomicUsize,
    /// No simulation starts once this many are claimed.
    limit: usize,
    capacity: usize,
    tree: PhantomData<&'a mut Whole>,
}

// SAFETY: the nodes are reached only through branches, whose makers keep them apart.
unsafe impl Sync for Loan<'_> {}

impl Whole {
    /// So many threads have room once the tree is pruned.
    pub fn most_threads(&self) -> usize {
        (self.capacity.min(self.nodes.capacity()) / (8 * MARGIN)).max(1)
    }

    /// Whether so many threads can each run some simulations.
    pub fn has_room_for(&self, threads: usize) -> bool {
        self.nodes.len() + 2 * threads * MARGIN < self.capacity.min(self.nodes.capacity())
    }

    pub fn lend<R>(&mut self, threads: usize, work: impl FnOnce(&Loan) -> R) -> R {
        let capacity = self.capacity.min(self.nodes.capacity());
        let loan = Loan {
            nodes: self.nodes.as_mut_ptr(),
            claimed: self.nodes.len().into(),
            limit: capacity.saturating_sub(threads * MARGIN),
            capacity,
            tree: PhantomData,
        };
        let result = work(&loan);
        // SAFETY: no branch outlives `work`, and each has written all that it claimed.
        unsafe { self.nodes.set_len(loan.claimed.into_inner()) };
        result
    }
}

/// One node and all that is below it.
pub struct Branch<'a> {
    loan: &'a Loan<'a>,
    root: usize,
    /// Blank nodes that it has claimed.
    free: Range<usize>,
}

impl<'a> Branch<'a> {
    /// It has no root yet, and so no node that may be indexed.
    pub fn new(loan: &'a Loan<'a>) -> Branch<'a> {
        Branch { loan, root: usize::MAX, free: 0..0 }
    }

    /// # Safety
    /// `root` must be a node of the tree, and no other branch may have a root at, above or below
    /// it. Only it and the nodes below it may then be indexed.
    pub unsafe fn move_to(&mut self, root: usize) {
        self.root = root;
    }

    #[inline]
    fn place(&self, nodes: Range<usize>) -> *mut [Node] {
        assert!(nodes.start <= nodes.end && nodes.end <= self.loan.capacity);
        std::ptr::slice_from_raw_parts_mut(self.loan.nodes.wrapping_add(nodes.start), nodes.len())
    }
}

impl Index<Range<usize>> for Branch<'_> {
    type Output = [Node];

    #[inline]
    fn index(&self, nodes: Range<usize>) -> &[Node] {
        // SAFETY: they are written and are this branch's alone, by the terms of `move_to`.
        unsafe { &*self.place(nodes) }
    }
}

impl IndexMut<Range<usize>> for Branch<'_> {
    #[inline]
    fn index_mut(&mut self, nodes: Range<usize>) -> &mut [Node] {
        // SAFETY: as for `index`.
        unsafe { &mut *self.place(nodes) }
    }
}

impl Index<usize> for Branch<'_> {
    type Output = Node;

    #[inline]
    fn index(&self, node: usize) -> &Node {
        &self[node..node + 1][0]
    }
}

impl IndexMut<usize> for Branch<'_> {
    #[inline]
    fn index_mut(&mut self, node: usize) -> &mut Node {
        &mut self[node..node + 1][0]
    }
}

impl Tree for Branch<'_> {
    #[inline]
    fn root(&self) -> usize {
        self.root
    }

    fn append(&mut self, nodes: impl ExactSizeIterator<Item = Node>) -> usize {
        if self.free.len() < nodes.len() {
            let count = nodes.len().max(CLAIM);
            let first = self.loan.claimed.fetch_add(count, Relaxed);
            self.free = first..first + count;
            let claimed = self.place(self.free.clone()).cast::<Node>();
            // SAFETY: `place` has checked the bounds, and no other branch has this claim.
            (0..count).for_each(|i| unsafe { claimed.add(i).write(Node::blank()) });
        }
        let taken = self.free.start..self.free.start + nodes.len();
        self.free.start = taken.end;
        self[taken.clone()].iter_mut().zip(nodes).for_each(|(place, node)| *place = node);
        taken.start
    }

    #[inline]
    fn is_full(&self) -> bool {
        self.loan.claimed.load(Relaxed) > self.loan.limit
    }

    fn make_room(&mut self) -> bool {
        false
    }
}
