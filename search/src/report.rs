//! The best moves and lines of an MCTS tree.

use std::cmp::Ordering;

use andernach_rules::Move;

use crate::tree::{Node, ROOT};
use crate::{Line, Search, Value};

/// Proved wins first and proved losses last, and between them the most visited.
fn compare(a: &Node, b: &Node) -> Ordering {
    let rank = |node: &Node| (node.proof.merit(), node.visits);
    rank(a).cmp(&rank(b)).then(a.q().total_cmp(&b.q())).then(a.prior.total_cmp(&b.prior))
}

impl Search {
    pub(crate) fn best_child(&self, node: usize) -> Option<usize> {
        let nodes = &self.tree;
        nodes[node].children().max_by(|&a, &b| compare(&nodes[a], &nodes[b]))
    }

    /// None before the first simulation, or if the game is over.
    pub fn best_move(&self) -> Option<Move> {
        self.best_child(ROOT).map(|child| self.tree[child].mv)
    }

    /// The best `count` lines, the best first.
    pub fn lines(&self, count: usize) -> Vec<Line> {
        let nodes = &self.tree;
        let mut firsts: Vec<usize> = nodes[ROOT].children().rev().collect();
        firsts.sort_by(|&a, &b| compare(&nodes[b], &nodes[a]));
        let line = |first: usize| {
            let next = |&node: &usize| self.best_child(node).filter(|&i| nodes[i].visits > 0);
            let Node { visits, prior, proof, .. } = nodes[first];
            let moves = std::iter::successors(Some(first), next).map(|i| nodes[i].mv).collect();
            let value = (visits > 0).then(|| Value(nodes[first].q()));
            Line { moves, visits: visits.into(), prior, value, proof }
        };
        firsts.into_iter().take(count).map(line).collect()
    }
}
