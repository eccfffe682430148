//! An opening book grown by search, best first. The idea is from KataGo's book.
//!
//! Each position keeps a *candidate*: its best move that is not yet in the book. A line costs the
//! value that its moves give away, and a little for its length and for each better move that it
//! passes over. The cheapest candidates to reach are added next, and values are then backed up by
//! minimax. Where many moves are about as good, that makes a broad book of short lines, so a last
//! stage can continue each by its best moves. `file` saves the book for a later job to go on with.

mod file;

use std::collections::HashSet;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use andernach_rules::{Color, Game, Move};
use andernach_search::{Limits, Searcher, Unwatched, Value, WhiteValue};
use andernach_support::in_order;
use anyhow::Result;
use serde::Serialize;

use super::listing::Origin;
use crate::report::line;
use crate::{Bot, Job};

/// What a line costs for each ply, and for each better move that it passes over, beside the value
/// (from −1 to 1) that its moves give away.
const PLY_COST: f32 = 0.002;
const RANK_COST: f32 = 0.012;
const MAX_PLIES: usize = 200;
/// The moves that are added at once, whatever the number of threads.
const BATCH: usize = 8;
const SAVE_EVERY: Duration = Duration::from_secs(10);

#[derive(Clone, Copy, Debug)]
pub struct BookSize {
    pub positions: usize,
    /// Of each search.
    pub nodes: u64,
    /// Once it has its positions, each shorter line is continued to this length.
    pub plies: usize,
}

/// A position's best move that has no node yet.
#[derive(Clone, Copy, Debug)]
struct Candidate {
    mv: Move,
    /// For the mover.
    value: f32,
}

#[derive(Clone, Debug)]
struct BookNode {
    /// The root has none.
    origin: Option<Origin>,
    /// None once every move has a node.
    candidate: Option<Candidate>,
    /// For the mover, by minimax over the book.
    value: f32,
}

/// A candidate that has been searched, and is ready to join the book.
struct Expansion {
    parent: usize,
    /// The parent's.
    next_candidate: Option<Candidate>,
    child: BookNode,
}

#[derive(Clone, Debug)]
pub struct Book {
    root: Game,
    nodes_per_search: u64,
    /// A parent comes before its children.
    tree: Vec<BookNode>,
}

#[derive(Clone, Debug, Serialize)]
pub struct BookPosition {
    pub fen: String,
    pub line: String,
    /// What the search expects.
    pub white_score: f32,
    #[serde(skip)]
    pub game: Game,
    #[serde(skip)]
    pub origin: Option<Origin>,
}

impl Book {
    /// Grows the job's book until it has at least the size, or no move is left to add.
    pub fn grow(root: &Game, bot: &Bot, size: BookSize, job: &Job) -> Result<Book> {
        let mut book = Book { root: root.clone(), nodes_per_search: size.nodes, tree: Vec::new() };
        book.load(job)?;
        let mut searchers: Vec<_> = (0..job.threads).map(|_| bot.mcts()).collect();
        let mut last_save = Instant::now();
        if book.tree.is_empty() {
            job.check_can_play()?;
            let first = book.new_node(&mut *searchers[0], root, None);
            book.tree.push(first);
        }
        let at_start = book.tree.len();
        while !job.observer.is_stopped() {
            let positions = book.tree.len();
            let (frontier, missing) = match size.positions.saturating_sub(positions) {
                0 => book.short_lines(size.plies),
                missing => (book.frontier(), missing),
            };
            if frontier.is_empty() {
                break;
            }
            job.check_can_play()?;
            let added = positions - at_start;
            let done = added as f64 / (added + missing) as f64;
            job.observer.update(done, &|| format!("{positions} positions in the book"));
            book.expand_all(&frontier, &mut searchers);
            if last_save.elapsed() >= SAVE_EVERY {
                book.save(job)?;
                last_save = Instant::now();
            }
        }
        book.save(job)?;
        job.check_stop()?;
        Ok(book)
    }

    /// The position of a node.
    fn game(&self, mut node: usize) -> Game {
        let mut moves = Vec::new();
        while let Some(Origin { parent, mv }) = self.tree[node].origin {
            moves.push(mv);
            node = parent;
        }
        let mut game = self.root.clone();
        for &mv in moves.iter().rev() {
            game.play_unchecked(mv);
        }
        game
    }

    /// The best move apart from those that are `taken`.
    fn search(
        &self,
        searcher: &mut dyn Searcher,
        game: &Game,
        taken: &[Move],
    ) -> Option<Candidate> {
        let mut moves = game.legal_moves();
        moves.retain(|mv| !taken.contains(mv));
        if moves.is_empty() {
            return None;
        }
        searcher.new_game(0);
        let limits = Limits { moves, ..Limits::nodes(self.nodes_per_search) };
        let report = searcher.search(game, &limits, &mut Unwatched).ok()?;
        let best = report.lines.first()?;
        Some(Candidate { mv: best.moves[0], value: best.value.unwrap_or_default().0 })
    }

    fn new_node(
        &self,
        searcher: &mut dyn Searcher,
        game: &Game,
        origin: Option<Origin>,
    ) -> BookNode {
        let candidate = self.search(searcher, game, &[]);
        let value = match candidate {
            Some(best) => best.value,
            None => game.outcome().map(WhiteValue::of).unwrap_or_default().for_mover(game.turn()).0,
        };
        BookNode { origin, candidate, value }
    }

    /// By node: its plies from the root.
    fn depths(&self) -> Vec<usize> {
        let mut depths: Vec<usize> = Vec::new();
        for node in &self.tree {
            depths.push(node.origin.map_or(0, |origin| depths[origin.parent] + 1));
        }
        depths
    }

    /// The ends of the first few lines that could go on and have under so many plies, and the
    /// plies that all such lines lack.
    fn short_lines(&self, plies: usize) -> (Vec<usize>, usize) {
        let depths = self.depths();
        let origins = self.tree.iter().filter_map(|node| node.origin);
        let parents: HashSet<usize> = origins.map(|origin| origin.parent).collect();
        let is_short_end = |&index: &usize| {
            depths[index] < plies
                && self.tree[index].candidate.is_some()
                && !parents.contains(&index)
        };
        let mut ends: Vec<usize> = (0..self.tree.len()).filter(is_short_end).collect();
        let missing = ends.iter().map(|&end| plies - depths[end]).sum();
        ends.truncate(BATCH);
        (ends, missing)
    }

    /// The nodes whose candidates are cheapest to reach.
    fn frontier(&self) -> Vec<usize> {
        // By node: the cost of the line to it, with RANK_COST for each of its children so far.
        let mut costs = vec![0.0; self.tree.len()];
        for (index, node) in self.tree.iter().enumerate() {
            if let Some(Origin { parent, .. }) = node.origin {
                // The two values are for opposite sides, so their sum is what the move gives away.
                costs[index] = costs[parent] + PLY_COST + self.tree[parent].value + node.value;
                costs[parent] += RANK_COST;
            }
        }
        let depths = self.depths();
        let mut open = Vec::new();
        for (index, node) in self.tree.iter().enumerate() {
            if let Some(candidate) = node.candidate.filter(|_| depths[index] < MAX_PLIES) {
                costs[index] = costs[index] + node.value - candidate.value;
                open.push(index);
            }
        }
        open.sort_by(|&a, &b| costs[a].total_cmp(&costs[b]));
        open.truncate(BATCH);
        open
    }

    fn expand(&self, searcher: &mut dyn Searcher, parent: usize) -> Expansion {
        let mv = self.tree[parent].candidate.expect("it is on the frontier").mv;
        let origins = self.tree.iter().filter_map(|node| node.origin);
        let mut taken: Vec<Move> =
            origins.filter(|origin| origin.parent == parent).map(|origin| origin.mv).collect();
        taken.push(mv);
        let mut game = self.game(parent);
        let next_candidate = self.search(searcher, &game, &taken);
        game.play_unchecked(mv);
        let child = self.new_node(searcher, &game, Some(Origin { parent, mv }));
        Expansion { parent, next_candidate, child }
    }

    /// Adds the candidates of these nodes to the book.
    fn expand_all(&mut self, parents: &[usize], searchers: &mut [Box<dyn Searcher>]) {
        let expand = |searcher: &mut Box<dyn Searcher>, index: u64| {
            self.expand(&mut **searcher, parents[index as usize])
        };
        let mut expansions = Vec::new();
        let _ = in_order(0..parents.len() as u64, searchers, expand, |expansion| {
            expansions.push(expansion);
            ControlFlow::<()>::Continue(())
        });
        for Expansion { parent, next_candidate, child } in expansions {
            self.tree[parent].candidate = next_candidate;
            self.tree.push(child);
        }
        self.back_up();
    }

    /// Gives each node the value of its best child or its candidate.
    fn back_up(&mut self) {
        let mut best: Vec<Option<f32>> =
            self.tree.iter().map(|node| node.candidate.map(|candidate| candidate.value)).collect();
        for (index, node) in self.tree.iter_mut().enumerate().rev() {
            node.value = best[index].unwrap_or(node.value);
            if let Some(Origin { parent, .. }) = node.origin {
                best[parent] = Some(best[parent].unwrap_or(f32::MIN).max(-node.value));
            }
        }
    }

    /// Every position, depth first: each comes after its parent and its better siblings.
    pub fn positions(&self) -> Vec<BookPosition> {
        let mut children = vec![Vec::new(); self.tree.len()];
        for (index, node) in self.tree.iter().enumerate() {
            if let Some(origin) = node.origin {
                children[origin.parent].push(index);
            }
        }
        let mut listed = Vec::new();
        let mut place_in_list = vec![0; self.tree.len()];
        let mut stack = vec![0];
        while let Some(index) = stack.pop() {
            place_in_list[index] = listed.len();
            // The best move, whose value is lowest for the opponent, ends on top of the stack.
            children[index].sort_by(|&a, &b| self.tree[b].value.total_cmp(&self.tree[a].value));
            stack.extend(&children[index]);
            let node = &self.tree[index];
            let game = self.game(index);
            let in_list =
                |origin: Origin| Origin { parent: place_in_list[origin.parent], ..origin };
            listed.push(BookPosition {
                fen: game.fen(),
                line: line(&game, 0),
                white_score: Value(node.value)
                    .for_white(game.turn())
                    .for_mover(Color::White)
                    .score(),
                game,
                origin: node.origin.map(in_list),
            });
        }
        listed
    }
}
