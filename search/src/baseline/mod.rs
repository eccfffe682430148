//! A classical player, as a baseline that owes nothing to training. Users call it `alphabeta`.
//!
//! Iterative deepening and principal variation search, with a hash table, history ordering and
//! late move reductions, over a hand-written evaluation.

mod evaluation;

use andernach_rules::{Color, ColorRule, Game, Move, Rebirth, Square, position_id};
use rand::seq::SliceRandom;

use self::evaluation::{Positional, gain, material};
use crate::limits::{NODES_PER_CLOCK_CHECK, is_past};
use crate::{Forfeit, Instant, Limits, Line, Monitor, Random, Report, Searcher, seeded};

/// A win at the root. One that is `n` plies away scores `n` less.
const WIN: i32 = 1_000_000;
/// No line is searched further than this many plies.
const MAX_PLY: usize = 96;
/// Scores beyond this are forced results.
const FORCED: i32 = WIN - MAX_PLY as i32;
const TABLE_SIZE: usize = 1 << 16;
/// The stop flag is read after this many nodes.
const POLL_EVERY: u64 = 256;
/// The most nodes for settling the exchanges of one position at the horizon. Few positions of chess
/// come near it, but on a crowded board the captures would outlast any search.
const MAX_QUIESCENCE_NODES: u64 = 2000;
/// The value that a move's history approaches as it causes more cutoffs.
const MAX_HISTORY: i32 = 1024;
/// A cutoff at a greater depth than this raises the history no faster.
const MAX_HISTORY_DEPTH: i32 = 16;
const MAX_STORED_DEPTH: i32 = 100;
/// In ordering moves, a unit of material counts as this much history.
const GAIN_WEIGHT: i32 = 8;

/// What the hash table knows about a position.
#[derive(Clone, Copy, Debug, Default)]
struct TableEntry {
    key: u64,
    best: Option<Move>,
    depth: i8,
    /// The bounds of its score at that depth.
    lower: i32,
    upper: i32,
}

#[derive(Debug)]
pub struct Baseline {
    table: Vec<TableEntry>,
    /// By colour, origin and target: how often the move has refuted another.
    history: Vec<i32>,
    random: Random,
}

impl Default for Baseline {
    fn default() -> Self {
        Baseline {
            table: vec![TableEntry::default(); TABLE_SIZE],
            history: vec![0; 2 * Square::LIMIT * Square::LIMIT],
            random: seeded(&[0]),
        }
    }
}

/// The search for one move.
struct MoveSearch<'a> {
    player: &'a mut Baseline,
    game: Game,
    max_nodes: u64,
    deadline: Option<Instant>,
    monitor: &'a mut dyn Monitor,
    nodes: u64,
    /// Where colours change or every move captures, no position is quiet, and there is no
    /// quiescence search.
    has_quiescence: bool,
    positional: Positional,
    /// A buffer for the legal moves.
    moves: Vec<Move>,
    /// By ply, a buffer for the moves to search.
    move_lists: Vec<Vec<RatedMove>>,
}

#[derive(Clone, Copy)]
struct RatedMove {
    mv: Move,
    /// The higher it is, the earlier the move is tried.
    priority: i32,
}

/// The arguments of the search of one node.
#[derive(Clone, Copy)]
struct NodeArgs {
    depth: i32,
    ply: usize,
    alpha: i32,
    beta: i32,
    /// The mover's lead in material.
    material: i32,
    /// Past the horizon, the count of nodes after which exchanges are followed no further.
    quiescence_end: Option<u64>,
}

fn history_index(color: Color, mv: Move) -> usize {
    (color as usize * Square::LIMIT + mv.from.index()) * Square::LIMIT + mv.to.index()
}

/// The plies that a quiet move loses at its first try, if it has this place in the order.
fn late_move_reduction(depth: i32, place: usize) -> i32 {
    match (depth, place) {
        (5.., 8..) => 2,
        (3.., 3..) => 1,
        _ => 0,
    }
}

impl MoveSearch<'_> {
    fn must_stop(&mut self) -> bool {
        self.nodes >= self.max_nodes
            || self.nodes.is_multiple_of(NODES_PER_CLOCK_CHECK) && is_past(self.deadline)
            || self.nodes.is_multiple_of(POLL_EVERY) && self.monitor.should_stop()
    }

    /// The score of one move. A move other than the first must beat alpha in a null window, with
    /// its reduction and then without, before it gets the whole window. None if the search must
    /// stop.
    fn try_move(
        &mut self,
        task: NodeArgs,
        mv: Move,
        reduction: i32,
        is_first: bool,
    ) -> Option<i32> {
        let NodeArgs { alpha, beta, .. } = task;
        let mut next_material = -task.material - gain(&self.game, mv);
        self.game.play_unchecked(mv);
        let options = self.game.variant().options();
        if self.game.variant().has_hands()
            || options.explosions
            || options.rebirth == Rebirth::Circe
        {
            next_material = material(&self.game);
        }
        let full = NodeArgs {
            depth: task.depth - 1,
            ply: task.ply + 1,
            alpha: -beta,
            beta: -alpha,
            material: next_material,
            quiescence_end: task.quiescence_end,
        };
        let narrow = NodeArgs { alpha: -alpha - 1, ..full };
        let mut score = alpha + 1;
        if !is_first && reduction > 0 {
            score = -self.search(NodeArgs { depth: full.depth - reduction, ..narrow })?;
        }
        if !is_first && score > alpha {
            score = -self.search(narrow)?;
        }
        if is_first || alpha < score && score < beta {
            score = -self.search(full)?;
        }
        self.game.undo();
        Some(score)
    }

    /// The score of the present position. None if the search must stop.
    fn search(&mut self, mut task: NodeArgs) -> Option<i32> {
        self.nodes += 1;
        if self.must_stop() {
            return None;
        }
        let survey = self.game.survey();
        if let Some(outcome) = self.game.outcome_given(&survey) {
            let win = WIN - task.ply as i32;
            let for_mover = |winner| if winner == self.game.turn() { win } else { -win };
            return Some(outcome.winner.map_or(0, for_mover));
        }
        if task.depth <= 0 && self.has_quiescence {
            task.quiescence_end.get_or_insert(self.nodes + MAX_QUIESCENCE_NODES);
        }
        let is_leaf =
            task.ply + 1 >= MAX_PLY || task.quiescence_end.is_some_and(|end| self.nodes > end);
        if survey.in_check || survey.moves == 1 {
            task.depth = task.depth.max(0) + 1;
        }
        let mut best = -WIN;
        if task.depth <= 0 || is_leaf {
            best = task.material + self.positional.score(&self.game, &survey);
            if best >= task.beta || !self.has_quiescence || is_leaf {
                return Some(best);
            }
            task.alpha = task.alpha.max(best);
        }

        let key = position_id(&self.game);
        let slot = key as usize % TABLE_SIZE;
        let entry = Some(self.player.table[slot]).filter(|entry| entry.key == key);
        match entry.filter(|entry| i32::from(entry.depth) >= task.depth) {
            Some(entry) if entry.lower >= task.beta => return Some(entry.lower),
            Some(entry) if entry.upper <= task.alpha => return Some(entry.upper),
            _ => {}
        }

        let mut list = self.rated_moves(task, entry.and_then(|entry| entry.best));
        let old_alpha = task.alpha;
        let mut best_move = None;
        for index in 0..list.len() {
            let next = (index..list.len()).max_by_key(|&i| list[i].priority).unwrap_or(index);
            list.swap(index, next);
            let mv = list[index].mv;
            let mut reduction = late_move_reduction(task.depth, index);
            if reduction > 0 && gain(&self.game, mv) > 0 {
                reduction = 0;
            }
            let score = self.try_move(task, mv, reduction, index == 0)?;
            best = best.max(score);
            if score > task.alpha {
                task.alpha = score;
                best_move = Some(mv);
            }
            if score >= task.beta {
                self.raise_history(mv, task.depth);
                break;
            }
        }
        self.move_lists[task.ply] = list;

        // A forced result depends on the path, so only its move is remembered.
        let is_bound = best.abs() < FORCED;
        self.player.table[slot] = TableEntry {
            key,
            best: best_move.or(entry.and_then(|entry| entry.best)),
            depth: task.depth.clamp(0, MAX_STORED_DEPTH) as i8,
            lower: if is_bound && best > old_alpha { best } else { -WIN },
            upper: if is_bound && best < task.beta { best } else { WIN },
        };
        Some(best)
    }

    /// Notes that the move has caused a cutoff at this depth.
    fn raise_history(&mut self, mv: Move, depth: i32) {
        let history = &mut self.player.history[history_index(self.game.turn(), mv)];
        let rate = depth.clamp(0, MAX_HISTORY_DEPTH).pow(2);
        // Rounded up, so that even a shallow cutoff counts.
        *history += (rate * (MAX_HISTORY - *history) + MAX_HISTORY - 1) / MAX_HISTORY;
    }

    /// The moves to search: all of them, or past the horizon those that gain material.
    fn rated_moves(&mut self, task: NodeArgs, first: Option<Move>) -> Vec<RatedMove> {
        let mut list = std::mem::take(&mut self.move_lists[task.ply]);
        list.clear();
        self.game.moves_into(&mut self.moves);
        for &mv in &self.moves {
            let gain = gain(&self.game, mv);
            if task.depth > 0 || gain > 0 {
                let history = self.player.history[history_index(self.game.turn(), mv)];
                let mover = self.game.piece_at(mv.from).filter(|_| gain > 0);
                let risk = mover.map_or(0, |piece| self.game.variant().kind(piece.role()).value);
                let priority =
                    if Some(mv) == first { WIN } else { GAIN_WEIGHT * gain + history - risk / 2 };
                list.push(RatedMove { mv, priority });
            }
        }
        list
    }

    /// Searches every move to this depth, and brings the best to the front. If it must stop, the
    /// best of those that it has searched is there.
    fn iterate(&mut self, moves: &mut [Move], depth: i32) -> Option<i32> {
        let material = material(&self.game);
        let mut task =
            NodeArgs { depth, ply: 0, alpha: -WIN, beta: WIN, material, quiescence_end: None };
        for index in 0..moves.len() {
            let score = self.try_move(task, moves[index], 0, index == 0)?;
            if score > task.alpha {
                task.alpha = score;
                moves[..=index].rotate_right(1);
            }
        }
        Some(task.alpha)
    }
}

impl Searcher for Baseline {
    fn new_game(&mut self, seed: u64) {
        self.table.fill(TableEntry::default());
        self.history.fill(0);
        self.random = seeded(&[seed]);
    }

    /// Its line is the move alone, as its scores are not expected results.
    fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        let start = Instant::now();
        let mut moves = limits.root_moves(game);
        moves.shuffle(&mut self.random);
        for count in &mut self.history {
            *count /= 2;
        }
        let mut search = MoveSearch {
            player: self,
            game: game.clone(),
            max_nodes: limits.nodes.unwrap_or(u64::MAX),
            deadline: limits.allowance(game).map(|allowance| start + allowance.usual),
            monitor,
            nodes: 0,
            has_quiescence: game.variant().color_rules() == [ColorRule::None]
                && game.variant().has_quiet_moves(),
            positional: Positional::new(game),
            moves: Vec::new(),
            move_lists: vec![Vec::new(); MAX_PLY],
        };
        let last_depth = limits.depth.unwrap_or(u32::MAX).min(MAX_PLY as u32 / 2 - 1);
        let mut depth = 0;
        while depth < last_depth && moves.len() > 1 {
            let Some(score) = search.iterate(&mut moves, depth as i32 + 1) else { break };
            depth += 1;
            if score.abs() >= FORCED {
                break;
            }
        }
        Ok(Report {
            lines: moves.first().copied().map(Line::bare).into_iter().collect(),
            nodes: search.nodes,
            depth,
            deepest: depth,
            usage: 0.0,
            time: start.elapsed(),
        })
    }
}
