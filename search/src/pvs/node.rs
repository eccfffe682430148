//! The search of one position below the root.
//!
//! A node is settled as cheaply as it can be: by the rules, by the table, by one of the `cutoffs`,
//! and only then by searching its moves, which `moves` does. The result goes into the table and the
//! corrections.
//!
//! Nothing here assumes chess, and no material is counted. Nor is there a quiescence search: the net
//! sees which pieces hang, and even in chess one gained nothing.

use andernach_rules::{Move, Survey};

use super::cutoffs::Cutoff;
use super::history::PositionContexts;
use super::score::{self, MAX_EVAL, MAX_PLY, Score};
use super::table::{Bound, Key, TableEntry};
use super::worker::{Stopped, Worker};

/// A shallower result replaces a position's entry only if it is within this many plies of it.
const REPLACE_WITHIN: f32 = 2.0;
/// An entry can show its move to be singular if it is at most this many plies too shallow.
const SINGULAR_DEPTH_SLACK: f32 = 3.0;
/// In updating the corrections, a node's depth counts as at least and at most this.
const MIN_CORRECTION_DEPTH: f32 = 0.5;
const MAX_CORRECTION_DEPTH: f32 = 4.0;
/// How far a search usually comes out from the net's value. What is beyond it is the excess error.
const USUAL_ERROR: Score = 200;
/// The excess error is the mean over a position's contexts.
const ERROR_WEIGHTS: [f32; 4] = [0.25; 4];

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

/// The arguments of the search of one node.
#[derive(Clone, Copy, Debug)]
pub struct NodeArgs {
    pub alpha: Score,
    pub beta: Score,
    pub depth: f32,
    pub ply: usize,
    pub kind: NodeKind,
}

/// What is known about a node before its moves are searched.
pub struct NodeInfo {
    pub key: Key,
    /// The net's value, with its correction.
    pub eval: Score,
    /// The value, or what the table knows better.
    pub estimate: Score,
    /// How much more than usual the net has erred in positions like this. It may be negative.
    pub excess_error: f32,
    pub in_check: bool,
    /// A legal move to try before the policy is asked.
    pub first: Option<Move>,
    /// Added to the depth of that move.
    pub extension: f32,
    /// Whether to leave that move out instead, to learn how good the others are.
    pub excludes_first: bool,
}

impl Worker<'_> {
    /// The score of the game's present position. Outside the window it is only a bound.
    pub fn search(&mut self, mut args: NodeArgs) -> Result<Score, Stopped> {
        let ply = args.ply;
        let key = Key::of(&self.game);
        self.shared.table.prefetch(key);
        self.enter_node()?;
        self.deepest = self.deepest.max(ply);
        self.state.frames[ply].line.clear();
        self.state.frames[ply].key = self.game.key();
        let survey = self.game.survey();
        if let Some(score) = self.terminal_score(&survey, ply) {
            return Ok(score);
        }
        // No result can come sooner than the next ply, so a quicker one elsewhere settles this
        // node.
        args.alpha = args.alpha.max(-score::win_at(ply + 1));
        args.beta = args.beta.min(score::win_at(ply + 1));
        if args.alpha >= args.beta {
            return Ok(args.alpha);
        }

        let is_forced = survey.in_check || survey.moves == 1;
        let horizon = if is_forced { -self.settings.forced_plies } else { 0.0 };
        let is_leaf = args.depth <= horizon || ply + 1 >= MAX_PLY;
        let key = key.surveyed(&survey);
        let entry = self.probe(key, ply);
        if let Some(entry) = entry
            && args.kind != NodeKind::Pv
            && (is_leaf || entry.depth + self.settings.table_slack >= args.depth)
            && (entry.is_at_least(args.beta) || entry.is_at_most(args.alpha))
        {
            return Ok(entry.score);
        }

        let net_eval = entry.map_or_else(|| self.evaluate(key, &survey), |entry| entry.eval);
        let contexts = PositionContexts::of(&self.game, self.earlier_moves(ply)[0]);
        let correction = self.state.corrections.get(&contexts, &self.settings.correction_weights());
        let eval = (net_eval + correction).clamp(-MAX_EVAL, MAX_EVAL);
        // An earlier search of the position, however shallow, knows better than the net.
        let knows_better = |entry: &TableEntry| entry.is_at_least(eval) || entry.is_at_most(eval);
        let estimate = entry.filter(knows_better).map_or(eval, |entry| entry.score);
        if is_leaf {
            return Ok(estimate);
        }
        let mut node = NodeInfo {
            key,
            eval,
            estimate,
            excess_error: self.excess_error(&contexts),
            in_check: survey.in_check,
            first: None,
            extension: 0.0,
            excludes_first: false,
        };
        let null_score = match self.try_cutoffs(args, &node)? {
            Cutoff::Certain(score) => return Ok(score),
            Cutoff::Unverified(score) => Some(score),
            Cutoff::None => None,
        };

        let moves = &mut self.state.frames[ply].moves;
        moves.generate(&self.game);
        node.first = entry.and_then(|entry| entry.best).filter(|&mv| moves.contains(mv));
        if let Some(score) = null_score
            && self.verify_null_move(args, &node)?
        {
            return Ok(score);
        }
        // If no other move comes near the table's at half the depth, that one is singular
        // (Anantharaman, Campbell and Hsu, 1988).
        if let Some(entry) = entry.filter(|entry| self.may_be_singular(args, &node, entry)) {
            let threshold = entry.score - (self.settings.singular_margin * args.depth) as Score;
            let shallow = NodeArgs { depth: args.depth / 2.0, kind: NodeKind::All, ..args };
            let others = NodeInfo { excludes_first: true, ..node };
            if self.test_moves(shallow, &others, threshold)? < threshold {
                node.extension = self.settings.singular_extension;
            } else if threshold >= args.beta && args.kind != NodeKind::Pv {
                // Two moves reach beta, so one is likely to do so at full depth too (multi-cut).
                return Ok(threshold);
            }
        }

        let deeper = NodeArgs { depth: args.depth + self.extension(&survey, &node), ..args };
        let best = self.search_moves(deeper, &node)?;
        let bound = match best.mv {
            None => Bound::Upper,
            Some(_) if best.score >= args.beta => Bound::Lower,
            Some(_) => Bound::Exact,
        };
        let found = TableEntry {
            best: best.mv.or(node.first),
            score: best.score,
            eval: net_eval,
            depth: args.depth,
            bound,
        };
        if !score::is_decisive(best.score) && (found.is_at_least(eval) || found.is_at_most(eval)) {
            let depth = args.depth.clamp(MIN_CORRECTION_DEPTH, MAX_CORRECTION_DEPTH);
            let rate = self.settings.correction_rate * depth;
            self.state.corrections.update(&contexts, best.score - eval, rate);
            if self.widens {
                self.state.errors.update(&contexts, (best.score - eval).abs() - USUAL_ERROR, rate);
            }
        }
        if bound == Bound::Exact || entry.is_none_or(|old| old.depth < args.depth + REPLACE_WITHIN)
        {
            let score = score::to_table(best.score, ply);
            self.shared.table.store(key, &TableEntry { score, ..found });
        }
        Ok(best.score)
    }

    /// The score of a game that is over, or that has come back to a position of this line. What
    /// could be repeated once can be repeated again, so that already counts as the draw. A
    /// repetition that somebody would lose is played out instead.
    #[inline]
    fn terminal_score(&self, survey: &Survey, ply: usize) -> Option<Score> {
        if let Some(outcome) = self.game.outcome_given(survey) {
            let win = score::win_at(ply);
            let for_mover = |winner| if winner == self.game.turn() { win } else { -win };
            return Some(outcome.winner.map_or(0, for_mover));
        }
        // Only every second position has the same side to move.
        let (_, pairs) = self.state.frames[self.after_pass..ply].as_rchunks();
        let key = self.game.key();
        let is_repeated = self.repetition_draws && pairs.iter().any(|[frame, _]| frame.key == key);
        (is_repeated && self.game.repeating_would_draw()).then_some(0)
    }

    #[inline]
    fn probe(&self, key: Key, ply: usize) -> Option<TableEntry> {
        let entry = self.shared.table.probe(key)?;
        Some(TableEntry { score: score::from_table(entry.score, ply), ..entry })
    }

    /// Asks the net, and keeps its answer in the table.
    #[inline]
    fn evaluate(&mut self, key: Key, survey: &Survey) -> Score {
        let eval = score::from_raw(self.state.evaluator.raw_value(&self.game, survey));
        self.shared.table.store(key, &TableEntry::of_eval(eval));
        eval
    }

    #[inline]
    fn excess_error(&self, contexts: &PositionContexts) -> f32 {
        if self.widens { self.state.errors.get(contexts, &ERROR_WEIGHTS) as f32 } else { 0.0 }
    }

    /// What is added to the depth of all the node's moves.
    #[inline]
    fn extension(&self, survey: &Survey, node: &NodeInfo) -> f32 {
        match survey {
            Survey { moves: 1, .. } => self.settings.only_move_extension,
            Survey { in_check: true, .. } => self.settings.check_extension,
            _ if node.first.is_none() => -self.settings.unknown_reduction,
            _ => 0.0,
        }
    }

    #[inline]
    fn may_be_singular(&self, args: NodeArgs, node: &NodeInfo, entry: &TableEntry) -> bool {
        args.depth >= self.settings.singular_depth
            && node.first.is_some()
            && entry.is_at_least(entry.score)
            && entry.depth + SINGULAR_DEPTH_SLACK >= args.depth
            && !score::is_decisive(entry.score)
            && self.state.frames[args.ply].moves.has_choice()
    }

    /// Whether any of the node's moves reaches `threshold` at this depth, as a bound on their score.
    pub fn test_moves(
        &mut self,
        args: NodeArgs,
        node: &NodeInfo,
        threshold: Score,
    ) -> Result<Score, Stopped> {
        let test = NodeArgs { alpha: threshold - 1, beta: threshold, ..args };
        let best = self.search_moves(test, node)?;
        self.state.frames[args.ply].moves.start_again();
        Ok(best.score)
    }
}
