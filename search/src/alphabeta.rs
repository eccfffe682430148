//! A classical player, as a yardstick that owes nothing to training.
//!
//! Iterative deepening and principal variation search, with a hash table, history ordering and
//! late move reductions, over material, space and the kings' freedom.

use std::time::Instant;

use andernach_rules::{Color, ColorRule, Game, Move, Piece, Square, SquareSet, Survey};
use rand::seq::SliceRandom;

use crate::evaluator::STINT;
use crate::{Forfeit, Limits, Line, Monitor, Random, Report, Searcher, seeded};

const WIN: i32 = 1_000_000;
const DEEPEST: usize = 96;
/// Scores beyond this are forced results.
const FORCED: i32 = WIN - DEEPEST as i32;
const TABLE_SIZE: usize = 1 << 16;
/// The stop flag is read after so many nodes.
const POLL_EVERY: u64 = 4096;

#[derive(Clone, Copy, Debug, Default)]
struct Entry {
    key: u64,
    best: Option<Move>,
    depth: i8,
    lower: i32,
    upper: i32,
}

#[derive(Debug)]
pub struct AlphaBeta {
    table: Vec<Entry>,
    /// By colour, origin and target: how often the move has refuted another.
    history: Vec<i32>,
    random: Random,
}

impl Default for AlphaBeta {
    fn default() -> Self {
        AlphaBeta {
            table: vec![Entry::default(); TABLE_SIZE],
            history: vec![0; 2 * Square::LIMIT * Square::LIMIT],
            random: seeded(&[0]),
        }
    }
}

/// The search for one move.
struct MoveSearch<'a> {
    memory: &'a mut AlphaBeta,
    game: Game,
    most_nodes: u64,
    deadline: Option<Instant>,
    monitor: &'a mut dyn Monitor,
    nodes: u64,
    /// False during the first iteration, which must finish.
    may_stop: bool,
    /// Where colours change, a quiet position does not exist, and there is no quiescence search.
    quiesces: bool,
    /// By square, the squares beside it.
    neighbours: Vec<SquareSet>,
    moves: Vec<Move>,
    lists: Vec<Vec<(i32, Move)>>,
}

/// What a node is asked.
#[derive(Clone, Copy)]
struct Task {
    depth: i32,
    ply: usize,
    alpha: i32,
    beta: i32,
    /// The mover's lead in material.
    material: i32,
}

fn history_index(color: Color, mv: Move) -> usize {
    (color as usize * Square::LIMIT + mv.from.index()) * Square::LIMIT + mv.to.index()
}

fn material(game: &Game) -> i32 {
    let worth = |piece: &Piece| {
        let value = game.variant().kind(piece.role()).value;
        if piece.color() == game.turn() { value } else { -value }
    };
    let pieces =
        game.variant().roles().flat_map(|role| Color::ALL.map(|color| Piece::new(color, role)));
    let held: i32 = pieces.map(|piece| game.in_hand(piece) as i32 * worth(&piece)).sum();
    held + game.board().iter().flatten().map(worth).sum::<i32>()
}

/// What a move adds to the mover's lead in material, leaving aside explosions and hands.
fn gain(game: &Game, mv: Move) -> i32 {
    let worth = |role| game.variant().kind(role).value;
    let before = game.piece_at(mv.from).map(Piece::role).or(mv.dropped()).map_or(0, worth);
    let after = mv.promotion.map_or(before, worth);
    game.victim(mv).map_or(0, worth) - before + if game.changes_color(mv) { -after } else { after }
}

fn neighbours(game: &Game) -> Vec<SquareSet> {
    let grid = game.variant().grid();
    (0..grid.area()).filter_map(Square::new).map(|square| grid.neighbours(square)).collect()
}

impl MoveSearch<'_> {
    fn evaluate(&self, survey: &Survey, material: i32) -> i32 {
        let standing = |color: Color| {
            let ring = self.neighbours[self.game.king(color).index()];
            let flights = (ring & !survey.attacked[!color] & !self.game.owned(color)).len();
            let pressure = (ring & survey.attacked[!color]).len();
            2 * survey.attacked[color].len() as i32 + 8 * flights.min(4) as i32
                - 10 * pressure as i32
        };
        material + standing(self.game.turn()) - standing(!self.game.turn())
    }

    fn is_spent(&mut self) -> bool {
        let is_late = |deadline| Instant::now() >= deadline;
        self.nodes >= self.most_nodes
            || self.nodes.is_multiple_of(STINT) && self.deadline.is_some_and(is_late)
            || self.nodes.is_multiple_of(POLL_EVERY) && self.monitor.should_stop()
    }

    /// Tries one move. None if time has run out.
    fn try_move(&mut self, task: Task, mv: Move, reduction: i32, is_first: bool) -> Option<i32> {
        let Task { alpha, beta, .. } = task;
        let mut lead = -task.material - gain(&self.game, mv);
        self.game.play_unchecked(mv);
        if self.game.variant().has_hands() || self.game.variant().options().explosions {
            lead = material(&self.game);
        }
        let material = lead;
        let full =
            Task { depth: task.depth - 1, ply: task.ply + 1, alpha: -beta, beta: -alpha, material };
        let narrow = Task { alpha: -alpha - 1, ..full };
        let mut score = alpha + 1;
        if !is_first && reduction > 0 {
            score = -self.search(Task { depth: full.depth - reduction, ..narrow })?;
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

    fn search(&mut self, mut task: Task) -> Option<i32> {
        self.nodes += 1;
        if self.may_stop && self.is_spent() {
            return None;
        }
        let survey = self.game.survey();
        if let Some(outcome) = self.game.outcome_given(&survey) {
            let win = WIN - task.ply as i32;
            return Some(
                outcome.winner.map_or(0, |w| if w == self.game.turn() { win } else { -win }),
            );
        }
        if survey.in_check || survey.moves == 1 {
            task.depth = task.depth.max(0) + 1;
        }
        let mut best = -WIN;
        if task.depth <= 0 || task.ply + 1 >= DEEPEST {
            best = self.evaluate(&survey, task.material);
            if best >= task.beta || !self.quiesces || task.ply + 1 >= DEEPEST {
                return Some(best);
            }
            task.alpha = task.alpha.max(best);
        }

        // The same placement is worth something else at another point of the cycle.
        let phase = self.game.phase();
        let cycle = u64::from(phase.plies_left) << 8 | u64::from(phase.index);
        let key = self.game.key() ^ if phase.rule == phase.next { 0 } else { cycle };
        let slot = key as usize % TABLE_SIZE;
        let entry = Some(self.memory.table[slot]).filter(|entry| entry.key == key);
        match entry.filter(|entry| i32::from(entry.depth) >= task.depth) {
            Some(entry) if entry.lower >= task.beta => return Some(entry.lower),
            Some(entry) if entry.upper <= task.alpha => return Some(entry.upper),
            _ => {}
        }

        let mut list = self.ordered_moves(task, entry.and_then(|entry| entry.best));
        let (old_alpha, mut best_move) = (task.alpha, None);
        for index in 0..list.len() {
            let next = (index..list.len()).max_by_key(|&i| list[i].0).unwrap_or(index);
            list.swap(index, next);
            let mv = list[index].1;
            let is_late = task.depth >= 3 && index >= 3 && gain(&self.game, mv) <= 0;
            let reduction = if is_late { 1 + i32::from(index >= 8 && task.depth >= 5) } else { 0 };
            let score = self.try_move(task, mv, reduction, index == 0)?;
            best = best.max(score);
            if score > task.alpha {
                (task.alpha, best_move) = (score, Some(mv));
            }
            if score >= task.beta {
                let history = &mut self.memory.history[history_index(self.game.turn(), mv)];
                *history += (task.depth.clamp(0, 16).pow(2) * (1024 - *history) + 1023) / 1024;
                break;
            }
        }
        self.lists[task.ply] = list;

        // A forced result depends on the path, so only its move is remembered.
        let is_bound = best.abs() < FORCED;
        self.memory.table[slot] = Entry {
            key,
            best: best_move.or(entry.and_then(|entry| entry.best)),
            depth: task.depth.clamp(0, 100) as i8,
            lower: if is_bound && best > old_alpha { best } else { -WIN },
            upper: if is_bound && best < task.beta { best } else { WIN },
        };
        Some(best)
    }

    /// The moves to search, each with a number that is higher if it should come earlier.
    fn ordered_moves(&mut self, task: Task, first: Option<Move>) -> Vec<(i32, Move)> {
        let mut list = std::mem::take(&mut self.lists[task.ply]);
        list.clear();
        self.game.moves_into(&mut self.moves);
        for &mv in &self.moves {
            let gain = gain(&self.game, mv);
            if task.depth > 0 || gain > 0 {
                let history = self.memory.history[history_index(self.game.turn(), mv)];
                let mover = self.game.piece_at(mv.from).filter(|_| gain > 0);
                let risk = mover.map_or(0, |piece| self.game.variant().kind(piece.role()).value);
                list.push((
                    if Some(mv) == first { WIN } else { 8 * gain + history - risk / 2 },
                    mv,
                ));
            }
        }
        list
    }

    /// Searches every move to this depth, and brings the best to the front.
    fn iterate(&mut self, moves: &mut [Move], depth: i32) -> Option<i32> {
        let mut task =
            Task { depth, ply: 0, alpha: -WIN, beta: WIN, material: material(&self.game) };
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

impl Searcher for AlphaBeta {
    fn new_game(&mut self, seed: u64) {
        self.table.fill(Entry::default());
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
        self.history.iter_mut().for_each(|count| *count /= 2);
        let mut search = MoveSearch {
            memory: self,
            game: game.clone(),
            most_nodes: limits.nodes.unwrap_or(u64::MAX),
            deadline: limits.allowance(game).map(|allowance| start + allowance.usual),
            monitor,
            nodes: 0,
            may_stop: false,
            quiesces: game.variant().color_rules() == [ColorRule::None],
            neighbours: neighbours(game),
            moves: Vec::new(),
            lists: vec![Vec::new(); DEEPEST],
        };
        let last_depth = limits.depth.unwrap_or(u32::MAX).min(DEEPEST as u32 / 2 - 1);
        let mut depth = 0;
        while depth < last_depth && moves.len() > 1 {
            let Some(score) = search.iterate(&mut moves, depth as i32 + 1) else { break };
            depth += 1;
            search.may_stop = true;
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
