//! The search of one position below the root.
//!
//! The policy shapes the tree. The likeliest move costs one ply of depth, and a later one is first
//! tried with as many plies less as it has less merit, or not at all. Nothing here assumes chess:
//! there is no null move, since many variants are full of zugzwang, and no material is counted. Nor is
//! there a quiescence search: the net sees which pieces hang, and even in chess one gained nothing.

use andernach_rules::{Move, Survey};

use super::history::{PositionContexts, move_number};
use super::ordering::Candidate;
use super::score::{self, DECISIVE, INFINITE, MAX_PLY, MOST_EVAL, Score};
use super::table::{Bound, Entry, Key};
use super::worker::{Stopped, Worker};
use crate::math;

/// A shallower result replaces a position's entry only if it is within so many plies of it.
const REPLACE_WITHIN: f32 = 2.0;
/// An entry can show its move to be singular if it is at most so many plies too shallow.
const SINGULAR_TRUST: f32 = 3.0;
/// Depths beyond this teach the histories no more.
const MOST_LEARNING_DEPTH: f32 = 8.0;

/// What a node is expected to be (Knuth and Moore, 1975).
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NodeKind {
    /// On the main line, with an open window.
    Pv,
    /// Its first move should reach beta.
    Cut,
    /// None of its moves should beat alpha.
    All,
}

/// What a node is asked.
#[derive(Clone, Copy, Debug)]
pub struct Task {
    pub alpha: Score,
    pub beta: Score,
    pub depth: f32,
    pub ply: usize,
    pub kind: NodeKind,
}

/// What is known about a node before its moves are searched.
struct Node {
    key: Key,
    /// The net's value, with its correction.
    eval: Score,
    in_check: bool,
    /// A legal move to try before the policy is asked.
    first: Option<Move>,
    /// Added to the depth of that move.
    extension: f32,
    /// Whether to leave that move out instead, to learn how good the others are.
    excludes_first: bool,
}

/// The result of searching a node's moves.
struct Best {
    score: Score,
    /// None if no move beat alpha.
    mv: Option<Move>,
}

impl Worker<'_> {
    /// The score of the game's present position. Outside the window it is only a bound.
    pub fn search(&mut self, mut task: Task) -> Result<Score, Stopped> {
        let ply = task.ply;
        let key = Key::of(&self.game);
        self.shared.table.prefetch(key);
        self.enter_node()?;
        self.deepest = self.deepest.max(ply);
        self.state.frames[ply].line.clear();
        self.state.frames[ply].position = self.game.key();
        let survey = self.game.survey();
        if let Some(score) = self.result(&survey, ply) {
            return Ok(score);
        }
        // No result can come sooner than the next ply, so a quicker one elsewhere settles this node.
        task.alpha = task.alpha.max(-score::win_at(ply + 1));
        task.beta = task.beta.min(score::win_at(ply + 1));
        if task.alpha >= task.beta {
            return Ok(task.alpha);
        }

        let settings = &self.settings;
        let is_forced = survey.in_check || survey.moves == 1;
        let horizon = if is_forced { -settings.forced_plies } else { 0.0 };
        let is_leaf = task.depth <= horizon || ply + 1 >= MAX_PLY;
        let key = key.surveyed(&survey);
        let entry = self.probe(key, ply);
        if let Some(entry) = entry
            && task.kind != NodeKind::Pv
            && (is_leaf || entry.depth + self.settings.table_slack >= task.depth)
            && (entry.is_at_least(task.beta) || entry.is_at_most(task.alpha))
        {
            return Ok(entry.score);
        }

        let net_eval = entry.map_or_else(|| self.evaluate(key, &survey), |entry| entry.eval);
        let contexts = PositionContexts::of(&self.game, self.earlier_moves(ply)[0]);
        let correction = self.state.corrections.get(&contexts, &self.settings.correction_weights());
        let eval = (net_eval + correction).clamp(-MOST_EVAL, MOST_EVAL);
        // An earlier search of the position, however shallow, knows better than the net.
        let knows_better = |entry: &Entry| entry.is_at_least(eval) || entry.is_at_most(eval);
        let estimate = entry.filter(knows_better).map_or(eval, |entry| entry.score);
        if is_leaf {
            return Ok(estimate);
        }
        if let Some(score) = self.static_cutoff(task, &survey, estimate) {
            return Ok(score);
        }

        let moves = &mut self.state.frames[ply].moves;
        moves.generate(&self.game);
        let first = entry.and_then(|entry| entry.best).filter(|&mv| moves.contains(mv));
        let in_check = survey.in_check;
        let mut node = Node { key, eval, in_check, first, extension: 0.0, excludes_first: false };
        if let Some(entry) = entry.filter(|entry| self.may_be_singular(task, &node, entry)) {
            let bar = entry.score - (self.settings.singular_margin * task.depth) as Score;
            let others = self.search_others(task, &node, bar)?;
            if others < bar {
                node.extension = self.settings.singular_extension;
            } else if bar >= task.beta && task.kind != NodeKind::Pv {
                // Two moves reach beta, so one is likely to do so at full depth too (multi-cut).
                return Ok(bar);
            }
        }

        let deeper = Task { depth: task.depth + self.extension(&survey, &node), ..task };
        let best = self.search_moves(deeper, &node)?;
        let bound = match best.mv {
            None => Bound::Upper,
            Some(_) if best.score >= task.beta => Bound::Lower,
            Some(_) => Bound::Exact,
        };
        let found = Entry {
            best: best.mv.or(first),
            score: best.score,
            eval: net_eval,
            depth: task.depth,
            bound,
        };
        if !score::is_decisive(best.score) && (found.is_at_least(eval) || found.is_at_most(eval)) {
            let rate = self.settings.correction_rate * task.depth.clamp(0.5, 4.0);
            self.state.corrections.update(&contexts, best.score - eval, rate);
        }
        if bound == Bound::Exact || entry.is_none_or(|old| old.depth < task.depth + REPLACE_WITHIN)
        {
            let score = score::to_table(best.score, ply);
            self.shared.table.store(key, &Entry { score, ..found });
        }
        Ok(best.score)
    }

    /// The score of a game that is over, or that has come back to a position of this line. What
    /// could be repeated once can be repeated again, so that already counts as the draw.
    #[inline]
    fn result(&self, survey: &Survey, ply: usize) -> Option<Score> {
        if let Some(outcome) = self.game.outcome_given(survey) {
            let win = score::win_at(ply);
            let for_mover = |winner| if winner == self.game.turn() { win } else { -win };
            return Some(outcome.winner.map_or(0, for_mover));
        }
        let mut earlier = self.state.frames[..ply].iter().rev().skip(1).step_by(2);
        let key = self.game.key();
        (self.repetition_draws && earlier.any(|frame| frame.position == key)).then_some(0)
    }

    #[inline]
    fn probe(&self, key: Key, ply: usize) -> Option<Entry> {
        let entry = self.shared.table.probe(key)?;
        Some(Entry { score: score::from_table(entry.score, ply), ..entry })
    }

    /// Asks the net, and keeps its answer in the table.
    #[inline]
    fn evaluate(&mut self, key: Key, survey: &Survey) -> Score {
        let eval = score::from_raw(self.state.evaluator.raw_value(&self.game, survey));
        self.shared.table.store(key, &Entry::of_eval(eval));
        eval
    }

    /// The score of a node that stands so far above beta that no search is needed (reverse futility).
    #[inline]
    fn static_cutoff(&self, task: Task, survey: &Survey, estimate: Score) -> Option<Score> {
        let settings = &self.settings;
        let margin = settings.cutoff_margin
            + settings.cutoff_margin_per_ply * task.depth.max(0.0)
            + if survey.in_check { settings.cutoff_margin_in_check } else { 0.0 };
        let surplus = (estimate - task.beta) as f32;
        let is_cut = task.kind != NodeKind::Pv
            && surplus >= margin.max(0.0)
            && !score::is_decisive(estimate)
            && !score::is_decisive(task.beta);
        is_cut.then(|| estimate - (surplus * settings.cutoff_damping) as Score)
    }

    /// What is added to the depth of all the node's moves.
    #[inline]
    fn extension(&self, survey: &Survey, node: &Node) -> f32 {
        match survey {
            Survey { moves: 1, .. } => self.settings.only_move_extension,
            Survey { in_check: true, .. } => self.settings.check_extension,
            _ if node.first.is_none() => -self.settings.unknown_reduction,
            _ => 0.0,
        }
    }

    #[inline]
    fn may_be_singular(&self, task: Task, node: &Node, entry: &Entry) -> bool {
        task.depth >= self.settings.singular_depth
            && node.first.is_some()
            && entry.is_at_least(entry.score)
            && entry.depth + SINGULAR_TRUST >= task.depth
            && !score::is_decisive(entry.score)
            && self.state.frames[task.ply].moves.has_choice()
    }

    /// Whether any move but the table's reaches `bar` at half the depth, as a bound on their score.
    /// If none does, the table's move is singular (Anantharaman, Campbell and Hsu, 1988).
    fn search_others(&mut self, task: Task, node: &Node, bar: Score) -> Result<Score, Stopped> {
        let depth = task.depth / 2.0;
        let test = Task { alpha: bar - 1, beta: bar, depth, kind: NodeKind::All, ..task };
        let others = self.search_moves(test, &Node { excludes_first: true, ..*node })?;
        self.state.frames[task.ply].moves.generate(&self.game);
        Ok(others.score)
    }

    fn search_moves(&mut self, mut task: Task, node: &Node) -> Result<Best, Stopped> {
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
            if let Some(None) = claim {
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
        let deficit = (task.alpha - eval).clamp(-500, 1000) as f32 / 1000.0;
        let reduction = settings.merit_reduction * candidate.gap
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

    /// Whether a move with this reduction is not worth even a look, and so none after it is.
    #[inline]
    fn is_futile(&self, task: Task, node: &Node, reduction: f32) -> bool {
        let settings = &self.settings;
        let depth =
            if node.in_check { task.depth.max(0.0) + settings.check_width } else { task.depth };
        let left = depth - 1.0 - reduction + settings.skip_depth;
        left < 0.0
            || node.eval + (settings.futility_per_ply * left) as Score <= task.alpha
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
        self.state.frames[task.ply].move_number = move_number(&self.game, mv);
        self.game.play_unchecked(mv);
        let score = match reduction {
            None => -self.search(full)?,
            Some(reduction) => -self.search_late_move(full, reduction)?,
        };
        self.game.undo();
        Ok(score)
    }

    /// Searches the position after a late move, in ever dearer ways for as long as the move looks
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
            self.reward(*task);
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
    fn reward(&mut self, task: Task) {
        let contexts = self.move_contexts(task.ply);
        let depth = task.depth.clamp(0.5, MOST_LEARNING_DEPTH);
        let bonus = (self.settings.history_bonus * depth).min(1.0);
        let malus = (self.settings.history_malus * depth).min(1.0);
        let frame = &self.state.frames[task.ply];
        self.state.history.update(&contexts, frame.move_number, bonus);
        for &number in &frame.moves.failed {
            self.state.history.update(&contexts, number, -malus);
        }
    }
}
