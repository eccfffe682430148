//! A book in its job's folder. Moves are stored in UCI's notation, and checked when they are read.

use andernach_support::refuse;
use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::{Book, BookNode, Candidate, Origin};
use crate::Job;

const FILE: &str = "resume/book.json";

#[derive(Serialize, Deserialize)]
struct StoredBook {
    /// Of each search.
    nodes: u64,
    positions: Vec<StoredNode>,
}

/// A [`BookNode`]'s fields in order. These have no names, so that JSON has them as short arrays.
#[derive(Serialize, Deserialize)]
struct StoredNode(Option<StoredOrigin>, Option<StoredCandidate>, f32);

#[derive(Serialize, Deserialize)]
struct StoredOrigin(usize, String);

#[derive(Serialize, Deserialize)]
struct StoredCandidate(String, f32);

impl Book {
    pub(super) fn save(&self, job: &Job) -> Result<()> {
        let uci = |mv| self.root.variant().uci(mv);
        let store = |node: &BookNode| {
            let origin = node.origin.map(|Origin { parent, mv }| StoredOrigin(parent, uci(mv)));
            let candidate = node.candidate.map(|best| StoredCandidate(uci(best.mv), best.value));
            StoredNode(origin, candidate, node.value)
        };
        let positions = self.tree.iter().map(store).collect();
        job.write_state(FILE, &StoredBook { nodes: self.nodes_per_search, positions })
    }

    /// Fills an empty book with the job's, if it has one.
    pub(super) fn load(&mut self, job: &Job) -> Result<()> {
        let Some(file) = job.read_state(FILE)? else { return Ok(()) };
        let damaged = || refuse!("{FILE} in --out is damaged; delete it to grow the book anew");
        let Ok(StoredBook { nodes, positions }) = serde_json::from_value(file) else {
            return damaged();
        };
        if nodes != self.nodes_per_search {
            refuse!("the book in --out was searched at {nodes} nodes; give that as --book-nodes");
        }
        for stored in positions {
            let Some(node) = self.next_node(stored) else { return damaged() };
            self.tree.push(node);
        }
        Ok(())
    }

    /// None if it cannot follow the nodes so far.
    fn next_node(&self, StoredNode(origin, candidate, value): StoredNode) -> Option<BookNode> {
        let mut game = self.root.clone();
        let origin = match origin {
            None if self.tree.is_empty() => None,
            Some(StoredOrigin(parent, text)) if parent < self.tree.len() => {
                game = self.game(parent);
                let mv = game.parse_move(&text).ok()?;
                game.play(mv).ok()?;
                Some(Origin { parent, mv })
            }
            _ => return None,
        };
        let candidate = match candidate {
            Some(StoredCandidate(text, value)) => {
                Some(Candidate { mv: game.parse_move(&text).ok()?, value })
            }
            None => None,
        };
        Some(BookNode { origin, candidate, value })
    }
}
