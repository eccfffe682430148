//! An opening book grown by search, best first. The idea is from KataGo's book: each position keeps
//! the best move that is not yet in the book, and the cheapest such move to reach is added next.

use std::ops::ControlFlow;
use std::time::Instant;

use andernach_rules::{Game, Move};
use andernach_search::{Limits, Searcher, Unwatched, Value, WhiteValue};
use andernach_support::{in_order, refuse};
use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::report::line;
use crate::{Bot, Job};

const FILE: &str = "resume/book.json";
/// What a line costs for each ply, and for each better move that it passes over, beside the value
/// (from −1 to 1) that its moves give away.
const PLY_COST: f32 = 0.002;
const RANK_COST: f32 = 0.012;
const DEEPEST: usize = 200;
/// The moves that are added at once, whatever the number of threads.
const BATCH: usize = 8;

#[derive(Clone, Copy, Debug)]
pub struct BookSize {
    pub positions: usize,
    /// Of each search.
    pub nodes: u64,
}

/// The best move that has no node yet, with its value for the mover.
type Rest = Option<(Move, f32)>;

#[derive(Clone, Debug)]
struct Node {
    /// The parent, and the move from it.
    origin: Option<(usize, Move)>,
    rest: Rest,
    /// For the mover, by minimax over the book.
    value: f32,
}

/// A node on disk: its parent and move, its rest, and its value.
type Stored = (Option<(usize, String)>, Option<(String, f32)>, f32);

#[derive(Serialize, Deserialize)]
struct File {
    nodes: u64,
    positions: Vec<Stored>,
}

/// A parent comes before its children.
#[derive(Clone, Debug)]
pub struct Book {
    root: Game,
    pub nodes: u64,
    tree: Vec<Node>,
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
    pub origin: Option<(usize, Move)>,
}

fn search(player: &mut dyn Searcher, game: &Game, taken: &[Move], nodes: u64) -> Rest {
    let mut moves = game.legal_moves();
    moves.retain(|mv| !taken.contains(mv));
    moves.first()?;
    player.new_game(0);
    let limits = Limits { moves, ..Limits::nodes(nodes) };
    let report = player.search(game, &limits, &mut Unwatched).ok()?;
    report.lines.first().map(|line| (line.moves[0], line.value.unwrap_or_default().0))
}

fn new_node(
    player: &mut dyn Searcher,
    game: &Game,
    origin: Option<(usize, Move)>,
    nodes: u64,
) -> Node {
    let (rest, end) = (search(player, game, &[], nodes), game.outcome().map(WhiteValue::of));
    Node {
        origin,
        rest,
        value: rest.map_or(end.unwrap_or_default().for_mover(game.turn()).0, |(_, value)| value),
    }
}

impl Book {
    fn game(&self, node: usize) -> Game {
        let origins =
            std::iter::successors(self.tree[node].origin, |&(parent, _)| self.tree[parent].origin);
        let mut game = self.root.clone();
        origins.collect::<Vec<_>>().into_iter().rev().for_each(|(_, mv)| game.play_unchecked(mv));
        game
    }

    fn children(&self, node: usize) -> impl Iterator<Item = (usize, Move)> {
        let origins =
            self.tree.iter().enumerate().filter_map(|(child, node)| Some((child, node.origin?)));
        origins.filter(move |(_, (parent, _))| *parent == node).map(|(child, (_, mv))| (child, mv))
    }

    fn back_up(&mut self) {
        let mut best: Vec<Option<f32>> =
            self.tree.iter().map(|node| node.rest.map(|(_, value)| value)).collect();
        for (index, node) in self.tree.iter_mut().enumerate().rev() {
            node.value = best[index].unwrap_or(node.value);
            if let Some((parent, _)) = node.origin {
                best[parent] = Some(best[parent].unwrap_or(f32::MIN).max(-node.value));
            }
        }
    }

    /// The nodes whose rests are cheapest to reach.
    fn frontier(&self) -> Vec<usize> {
        // For each node: what it costs to reach its next child, and its depth.
        let mut reach: Vec<(f32, usize)> = Vec::new();
        for node in &self.tree {
            let own = node.origin.map_or((0.0, 0), |(parent, _)| {
                let (cost, depth) = reach[parent];
                reach[parent].0 += RANK_COST;
                (cost + PLY_COST + self.tree[parent].value + node.value, depth + 1)
            });
            reach.push(own);
        }
        let cost = |(index, node): (usize, &Node)| {
            let ((cost, depth), (_, value)) = (reach[index], node.rest?);
            (depth < DEEPEST).then_some((cost + node.value - value, index))
        };
        let mut costs: Vec<(f32, usize)> = self.tree.iter().enumerate().filter_map(cost).collect();
        costs.sort_by(|a, b| a.0.total_cmp(&b.0));
        costs.into_iter().take(BATCH).map(|(_, node)| node).collect()
    }

    fn save(&self, job: &Job) -> Result<()> {
        let uci = |mv| self.root.variant().uci(mv);
        let store = |node: &Node| {
            (
                node.origin.map(|(parent, mv)| (parent, uci(mv))),
                node.rest.map(|(mv, q)| (uci(mv), q)),
                node.value,
            )
        };
        job.remember(
            FILE,
            &File { nodes: self.nodes, positions: self.tree.iter().map(store).collect() },
        )
    }

    fn restore(&mut self, file: File) -> Option<()> {
        for (origin, rest, value) in file.positions {
            let mut game = self.root.clone();
            let origin = match origin {
                Some((parent, text)) => {
                    game = (parent < self.tree.len()).then(|| self.game(parent))?;
                    let mv = game.parse_move(&text).ok()?;
                    game.play(mv).ok().map(|()| Some((parent, mv)))?
                }
                None => self.tree.is_empty().then_some(None)?,
            };
            let rest = rest
                .map(|(text, value)| game.parse_move(&text).map(|mv| (mv, value)))
                .transpose()
                .ok()?;
            self.tree.push(Node { origin, rest, value });
        }
        Some(())
    }

    /// Grows the job's book to at least so many positions, with searches of so many nodes.
    pub fn grow(root: &Game, bot: &Bot, size: BookSize, job: &Job) -> Result<Book> {
        let BookSize { positions: size, nodes } = size;
        let mut book = Book { root: root.clone(), nodes, tree: Vec::new() };
        if let Some(file) = job.recall(FILE)? {
            match serde_json::from_value::<File>(file) {
                Ok(file) if file.nodes != nodes => refuse!(
                    "the book in --out was searched at {} nodes; give that as --book-nodes",
                    file.nodes
                ),
                file => match file.ok().and_then(|file| book.restore(file)) {
                    Some(()) => {}
                    None => refuse!("{FILE} in --out is damaged; delete it to grow the book anew"),
                },
            }
        }
        let (mut players, mut saved): (Vec<_>, _) =
            ((0..job.threads).map(|_| bot.mcts()).collect(), Instant::now());
        if book.tree.is_empty() {
            book.tree.push(new_node(&mut *players[0], root, None, nodes));
        }
        let (before, mut frontier) = (book.tree.len(), book.frontier());
        while book.tree.len() < size && !frontier.is_empty() && !job.observer.is_stopped() {
            let expand = |player: &mut Box<dyn Searcher>, place: u64| {
                let player = &mut **player;
                let parent = frontier[place as usize];
                let (mut game, (mv, _)) =
                    (book.game(parent), book.tree[parent].rest.expect("it is on the frontier"));
                let taken: Vec<Move> =
                    book.children(parent).map(|(_, mv)| mv).chain([mv]).collect();
                let rest = search(player, &game, &taken, nodes);
                game.play_unchecked(mv);
                (parent, rest, new_node(player, &game, Some((parent, mv)), nodes))
            };
            let mut grown = Vec::new();
            let _ = in_order(0..frontier.len() as u64, &mut players, expand, |expansion| {
                grown.push(expansion);
                ControlFlow::<()>::Continue(())
            });
            for (parent, rest, child) in grown {
                book.tree[parent].rest = rest;
                book.tree.push(child);
            }
            book.back_up();
            frontier = book.frontier();
            let positions = book.tree.len();
            job.observer.update((positions - before) as f64 / (size - before) as f64, &|| {
                format!("{positions} positions in the book")
            });
            if saved.elapsed().as_secs() >= 10 {
                (_, saved) = (book.save(job)?, Instant::now());
            }
        }
        book.save(job)?;
        job.check_stop()?;
        Ok(book)
    }

    /// Every position, each after its parent and its better siblings.
    pub fn positions(&self) -> Vec<BookPosition> {
        let mut children = vec![Vec::new(); self.tree.len()];
        for (child, node) in self.tree.iter().enumerate() {
            node.origin.into_iter().for_each(|(parent, mv)| children[parent].push((child, mv)));
        }
        let (mut listed, mut stack) = (Vec::new(), vec![(0, None)]);
        while let Some((node, origin)) = stack.pop() {
            children[node].sort_by(|a, b| self.tree[b.0].value.total_cmp(&self.tree[a.0].value));
            stack.extend(
                children[node].iter().map(|&(child, mv)| (child, Some((listed.len(), mv)))),
            );
            let game = self.game(node);
            let white_score = Value(self.tree[node].value)
                .for_white(game.turn())
                .for_mover(andernach_rules::Color::White)
                .score();
            listed.push(BookPosition {
                fen: game.fen(),
                line: line(&game, 0),
                white_score,
                game,
                origin,
            });
        }
        listed
    }
}
