//! The search of a node's moves, with their reductions and their pruning.
//!
//! The policy shapes the tree. The likeliest move costs one ply of depth. The less merit a later
//! one has, the more its first try is reduced, and if it is reduced far enough it is skipped. A
//! reduced move that beats alpha is searched again, more deeply. No reduction grows with the depth,
//! so a deep enough search tries every move.

use andernach_rules::Move;

use super::history::MoveNumbers;
use super::node::{Node, NodeKind, Task};
use super::ordering::Candidate;
use super::score::{self, DECISIVE, INFINITE, Score};
use super::worker::{Stopped, Worker};
use crate::math;

/// In updating the histories, a node's depth counts as at least and at most this.
const LEAST_HISTORY_DEPTH: f32 = 0.5;
const MOST_HISTORY_DEPTH: f32 = 8.0;
/// In reducing a move, the value counts as at least and at most this far below alpha.
const LEAST_DEFICIT: Score = -500;
const MOST_DEFICIT: Score = 1000;

/// The result of searching a node's moves.
pub struct Best {
    pub score: Score,
    /// None if no move beat alpha.
    pub mv: Option<Move>,
}

impl Worker<'_> {
    /// Searches the node's moves in order, until one reaches beta or the rest are futile.
    pub fn search_moves(&mut self, mut task: Task, node: &Node) -> Result<Best, Stopped> {
        let ply = task.ply;
        let mut best = Best { score: -INFINITE, mv: None };
        if let Some(mv) = node.first.filter(|_| !node.excludes_first) {
            let extended = Task { depth: task.depth + node.extension, ..task };
            let score = self.search_move(extended, mv, None)?;
            if self.record(&mut task, &mut best, mv, score) {
                return Ok(best);
            }
        }

        self.rate_moves(ply, node.first);
        let claims = self.shared.claims.filter(|_| task.depth >= self.settings.deferral_depth);
        while let Some(candidate) = self.state.frames[ply].moves.pick() {
            let is_first = best.score == -INFINITE;
            let reduction = (!is_first).then(|| self.reduction(task, node.eval, candidate));
            // While every move has lost by force, all must be tried, or the loss would not be real.
            if best.score > -DECISIVE && reduction.is_some_and(|r| self.is_futile(task, node, r)) {
                break;
            }
            let claim = claims.filter(|_| !is_first).map(|all| all.claim(node.key, candidate.mv));
            let is_claimed_by_another = matches!(claim, Some(None));
            if is_claimed_by_another {
                self.state.frames[ply].moves.deferred.push(candidate);
                continue;
            }
            let score = self.search_move(task, candidate.mv, reduction)?;
            if self.record(&mut task, &mut best, candidate.mv, score) {
                return Ok(best);
            }
        }
        for index in 0..self.state.frames[ply].moves.deferred.len() {
            let candidate = self.state.frames[ply].moves.deferred[index];
            let reduction = self.reduction(task, node.eval, candidate);
            let score = self.search_move(task, candidate.mv, Some(reduction))?;
            if self.record(&mut task, &mut best, candidate.mv, score) {
                break;
            }
        }
        Ok(best)
    }

    /// The plies that a move other than the first loses at its first try.
    #[inline]
    pub fn reduction(&self, task: Task, eval: Score, candidate: Candidate) -> f32 {
        let settings = &self.settings;
        let deficit = (task.alpha - eval).clamp(LEAST_DEFICIT, MOST_DEFICIT) as f32 / score::UNIT;
        let widening = self.widening(task.depth);
        let gap = candidate.gap / (1.0 + settings.merit_widening * widening);
        let deficit = deficit / (1.0 + settings.deficit_widening * widening);
        let reduction = settings.merit_reduction * gap
            + settings.rank_reduction * math::ln(candidate.rank as f32 + 1.0)
            + settings.depth_reduction * math::ln(task.depth.max(1.0))
            + settings.deficit_reduction * deficit;
        let reduction = match task.kind {
            NodeKind::Pv => reduction * settings.main_line_reduction,
            NodeKind::Cut => reduction + settings.cut_node_reduction,
            NodeKind::All => reduction,
        };
        reduction.max(0.0)
    }

    /// Whether a move with this reduction should be skipped, and with it all later moves.
    #[inline]
    fn is_futile(&self, task: Task, node: &Node, reduction: f32) -> bool {
        let settings = &self.settings;
        let depth =
            if node.in_check { task.depth.max(0.0) + settings.check_width } else { task.depth };
        let depth_left = depth - 1.0 - reduction + settings.skip_depth;
        let gain_per_ply =
            settings.futility_per_ply + settings.futility_per_error * node.excess_error;
        depth_left < 0.0
            || node.eval + (gain_per_ply * depth_left) as Score <= task.alpha
                && !score::is_decisive(task.alpha)
    }

    /// Plays a move, searches it and takes it back. The first move has no `reduction`, and gets the
    /// whole window. A later one must first beat alpha with its reduction, and then without.
    pub fn search_move(
        &mut self,
        task: Task,
        mv: Move,
        reduction: Option<f32>,
    ) -> Result<Score, Stopped> {
        let kind = match task.kind {
            NodeKind::Pv => NodeKind::Pv,
            NodeKind::Cut => NodeKind::All,
            NodeKind::All => NodeKind::Cut,
        };
        let depth = task.depth - 1.0;
        let full = Task { alpha: -task.beta, beta: -task.alpha, depth, ply: task.ply + 1, kind };
        self.state.frames[task.ply].move_number = MoveNumbers::of(&self.game).get(mv);
        self.game.play_unchecked(mv);
        let score = match reduction {
            None => -self.search(full)?,
            Some(reduction) => -self.search_late_move(full, reduction)?,
        };
        self.game.undo();
        Ok(score)
    }

    /// Searches the position after a late move, at ever greater depth for as long as the move looks
    /// better than the best so far.
    #[inline]
    fn search_late_move(&mut self, full: Task, reduction: f32) -> Result<Score, Stopped> {
        let narrow = Task { alpha: full.beta - 1, kind: NodeKind::Cut, ..full };
        let mut score = self.search(Task { depth: full.depth - reduction, ..narrow })?;
        if score < full.beta && reduction > self.settings.halving_reduction {
            score = self.search(Task { depth: full.depth - reduction / 2.0, ..narrow })?;
        }
        if score < full.beta && reduction > 0.0 {
            let kind = if full.kind == NodeKind::All { NodeKind::All } else { NodeKind::Cut };
            score = self.search(Task { kind, ..narrow })?;
        }
        if score < full.beta && full.kind == NodeKind::Pv {
            score = self.search(full)?;
        }
        Ok(score)
    }

    /// Takes note of a move's score. True if it cuts the node off.
    #[inline]
    fn record(&mut self, task: &mut Task, best: &mut Best, mv: Move, score: Score) -> bool {
        best.score = best.score.max(score);
        if score > task.alpha {
            task.alpha = score;
            best.mv = Some(mv);
            if task.kind == NodeKind::Pv {
                self.extend_line(task.ply, mv);
            }
        }
        let is_cut = score >= task.beta;
        if is_cut {
            self.update_histories(*task);
        } else {
            let frame = &mut self.state.frames[task.ply];
            frame.moves.failed.push(frame.move_number);
        }
        is_cut
    }

    /// Makes this ply's best line the move, followed by the next ply's.
    pub fn extend_line(&mut self, ply: usize, mv: Move) {
        let (above, below) = self.state.frames.split_at_mut(ply + 1);
        let line = &mut above[ply].line;
        line.clear();
        line.push(mv);
        line.extend_from_slice(&below[0].line);
    }

    /// Raises the history of the move just searched, and lowers that of those before it.
    fn update_histories(&mut self, task: Task) {
        let contexts = self.move_contexts(task.ply);
        let depth = task.depth.clamp(LEAST_HISTORY_DEPTH, MOST_HISTORY_DEPTH);
        let bonus = (self.settings.history_bonus * depth).min(1.0);
        let malus = (self.settings.history_malus * depth).min(1.0);
        let frame = &self.state.frames[task.ply];
        self.state.history.update(&contexts, frame.move_number, bonus);
        for &number in &frame.moves.failed {
            self.state.history.update(&contexts, number, -malus);
        }
    }
}
