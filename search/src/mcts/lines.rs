//! The best moves and lines of an MCTS tree.
//!
//! A line starts at one of the root's children, and follows the best visited child from there.

use std::cmp::Ordering;

use andernach_rules::Move;

use super::Search;
use super::tree::{Node, NodeId, ROOT, Tree};
use crate::{Line, Value};

/// The better move is the greater: proved wins above and proved losses below all others, and
/// between them the more visited.
fn compare(a: &Node, b: &Node) -> Ordering {
    let rank = |node: &Node| (node.proof.rank(), node.visits);
    rank(a).cmp(&rank(b)).then(a.q().total_cmp(&b.q())).then(a.prior.total_cmp(&b.prior))
}

impl Search {
    pub(super) fn best_child(&self, node: NodeId) -> Option<NodeId> {
        self.tree.child_ids(node).ids().max_by(|&a, &b| compare(&self.tree[a], &self.tree[b]))
    }

    /// None before the first simulation, or if the game is over.
    pub fn best_move(&self) -> Option<Move> {
        self.best_child(ROOT).map(|child| self.tree[child].mv)
    }

    /// The best `count` lines, the best first.
    pub fn lines(&self, count: usize) -> Vec<Line> {
        // Reversed, so that ties are broken as in `best_child`, which takes the last of equals.
        let mut children: Vec<NodeId> = self.tree.child_ids(ROOT).ids().rev().collect();
        children.sort_by(|&a, &b| compare(&self.tree[b], &self.tree[a]));
        let best = children.into_iter().take(count);
        let mut lines: Vec<Line> = best.map(|child| self.line_from(child)).collect();
        // An untried move is the best if all that were tried lose. The root's value stands in for
        // its own, since a line with none is not shown.
        if let Some(first) = lines.first_mut() {
            first.value.get_or_insert(Value(-self.tree[ROOT].q()));
        }
        lines
    }

    fn line_from(&self, first: NodeId) -> Line {
        let node = &self.tree[first];
        let mut moves = vec![node.mv];
        let mut last = first;
        while let Some(child) = self.best_child(last)
            && self.tree[child].visits > 0
        {
            moves.push(self.tree[child].mv);
            last = child;
        }
        Line {
            moves,
            visits: node.visits.into(),
            prior: node.prior,
            value: (node.visits > 0).then(|| Value(node.q())),
            proof: node.proof,
        }
    }
}
