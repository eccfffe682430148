//! The search of a node's moves, with their reductions and their pruning.
//!
//! The policy shapes the tree. The likeliest move costs one ply of depth. The less merit a later
//! one has, the more its first try is reduced, and if it is reduced far enough it is skipped. A
//! reduced move that beats alpha is searched again, more deeply. No reduction grows with the depth,
//! so a deep enough search tries every move.

use andernach_rules::Move;

use super::history::MoveNumbers;
use super::node::{NodeArgs, NodeInfo, NodeKind};
use super::ordering::Candidate;
use super::score::{self, DECISIVE, INFINITE, Score};
use super::worker::{Stopped, Worker};
use crate::math;

/// In updating the histories, a node's depth counts as at least and at most this.
const MIN_HISTORY_DEPTH: f32 = 0.5;
const MAX_HISTORY_DEPTH: f32 = 8.0;
/// In reducing a move, the value counts as at least and at most this far below alpha.
const MIN_DEFICIT: Score = -500;
const MAX_DEFICIT: Score = 1000;

/// The result of searching a node's moves.
pub struct Best {
    pub score: Score,
    /// None if no move beat alpha.
    pub mv: Option<Move>,
}

impl Worker<'_> {
    /// Searches the node's moves in order, until one reaches beta or the rest are futile.
    pub fn search_moves(&mut self, mut args: NodeArgs, node: &NodeInfo) -> Result<Best, Stopped> {
        let ply = args.ply;
        let mut best = Best { score: -INFINITE, mv: None };
        if let Some(mv) = node.first.filter(|_| !node.excludes_first) {
            let extended = NodeArgs { depth: args.depth + node.extension, ..args };
            let score = self.search_move(extended, mv, None)?;
            if self.record(&mut args, &mut best, mv, score) {
                return Ok(best);
            }
        }

        self.rate_moves(ply, node.first);
        let claims = self.shared.claims.filter(|_| args.depth >= self.settings.deferral_depth);
        while let Some(candidate) = self.state.frames[ply].moves.pick() {
            let is_first = best.score == -INFINITE;
            let reduction = (!is_first).then(|| self.reduction(args, node.eval, candidate));
            // While every move has lost by force, all must be tried, or the loss would not be real.
            if best.score > -DECISIVE && reduction.is_some_and(|r| self.is_futile(args, node, r)) {
                break;
            }
            let claim = claims.filter(|_| !is_first).map(|all| all.claim(node.key, candidate.mv));
            let is_claimed_by_another = matches!(claim, Some(None));
            if is_claimed_by_another {
                self.state.frames[ply].moves.deferred.push(candidate);
                continue;
            }
            let score = self.search_move(args, candidate.mv, reduction)?;
            if self.record(&mut args, &mut best, candidate.mv, score) {
                return Ok(best);
            }
        }
        for index in 0..self.state.frames[ply].moves.deferred.len() {
            let candidate = self.state.frames[ply].moves.deferred[index];
            let reduction = self.reduction(args, node.eval, candidate);
            let score = self.search_move(args, candidate.mv, Some(reduction))?;
            if self.record(&mut args, &mut best, candidate.mv, score) {
                break;
            }
        }
        Ok(best)
    }

    /// The plies that a move other than the first loses at its first try.
    #[inline]
    pub fn reduction(&self, args: NodeArgs, eval: Score, candidate: Candidate) -> f32 {
        let settings = &self.settings;
        let deficit = (args.alpha - eval).clamp(MIN_DEFICIT, MAX_DEFICIT) as f32 / score::UNIT;
        let widening = self.widening(args.depth);
        let gap = candidate.gap / (1.0 + settings.merit_widening * widening);
        let deficit = deficit / (1.0 + settings.deficit_widening * widening);
        let reduction = settings.merit_reduction * gap
            + settings.rank_reduction * math::ln(candidate.rank as f32 + 1.0)
            + settings.depth_reduction * math::ln(args.depth.max(1.0))
            + settings.deficit_reduction * deficit;
        let reduction = match args.kind {
            NodeKind::Pv => reduction * settings.main_line_reduction,
            NodeKind::Cut => reduction + settings.cut_node_reduction,
            NodeKind::All => reduction,
        };
        reduction.max(0.0)
    }

    /// Whether a move with this reduction should be skipped, and with it all later moves.
    #[inline]
    fn is_futile(&self, args: NodeArgs, node: &NodeInfo, reduction: f32) -> bool {
        let settings = &self.settings;
        let depth =
            if node.in_check { args.depth.max(0.0) + settings.check_width } else { args.depth };
        let depth_left = depth - 1.0 - reduction + settings.skip_depth;
        let gain_per_ply =
            settings.futility_per_ply + settings.futility_per_error * node.excess_error;
        depth_left < 0.0
            || node.eval + (gain_per_ply * depth_left) as Score <= args.alpha
                && !score::is_decisive(args.alpha)
    }

    /// Plays a move, searches it and takes it back. The first move has no `reduction`, and gets the
    /// whole window. A later one must first beat alpha with its reduction, and then without.
    pub fn search_move(
        &mut self,
        args: NodeArgs,
        mv: Move,
        reduction: Option<f32>,
    ) -> Result<Score, Stopped> {
        let kind = match args.kind {
            NodeKind::Pv => NodeKind::Pv,
            NodeKind::Cut => NodeKind::All,
            NodeKind::All => NodeKind::Cut,
        };
        let depth = args.depth - 1.0;
        let full =
            NodeArgs { alpha: -args.beta, beta: -args.alpha, depth, ply: args.ply + 1, kind };
        self.state.frames[args.ply].move_number = MoveNumbers::of(&self.game).get(mv);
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
    fn search_late_move(&mut self, full: NodeArgs, reduction: f32) -> Result<Score, Stopped> {
        let narrow = NodeArgs { alpha: full.beta - 1, kind: NodeKind::Cut, ..full };
        let mut score = self.search(NodeArgs { depth: full.depth - reduction, ..narrow })?;
        if score < full.beta && reduction > self.settings.halving_reduction {
            score = self.search(NodeArgs { depth: full.depth - reduction / 2.0, ..narrow })?;
        }
        if score < full.beta && reduction > 0.0 {
            let kind = if full.kind == NodeKind::All { NodeKind::All } else { NodeKind::Cut };
            score = self.search(NodeArgs { kind, ..narrow })?;
        }
        if score < full.beta && full.kind == NodeKind::Pv {
            score = self.search(full)?;
        }
        Ok(score)
    }

    /// Takes note of a move's score. True if it cuts the node off.
    #[inline]
    fn record(&mut self, args: &mut NodeArgs, best: &mut Best, mv: Move, score: Score) -> bool {
        best.score = best.score.max(score);
        if score > args.alpha {
            args.alpha = score;
            best.mv = Some(mv);
            if args.kind == NodeKind::Pv {
                self.extend_line(args.ply, mv);
            }
        }
        let is_cut = score >= args.beta;
        if is_cut {
            self.update_histories(*args);
        } else {
            let frame = &mut self.state.frames[args.ply];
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
    fn update_histories(&mut self, args: NodeArgs) {
        let contexts = self.move_contexts(args.ply);
        let depth = args.depth.clamp(MIN_HISTORY_DEPTH, MAX_HISTORY_DEPTH);
        let bonus = (self.settings.history_bonus * depth).min(1.0);
        let malus = (self.settings.history_malus * depth).min(1.0);
        let frame = &self.state.frames[args.ply];
        self.state.history.update(&contexts, frame.move_number, bonus);
        for &number in &frame.moves.failed {
            self.state.history.update(&contexts, number, -malus);
        }
    }
}
