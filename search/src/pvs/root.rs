//! One iteration at the root: an aspiration window and a pass over the moves for each line wanted.
//!
//! The first pass finds the best move, the second the best of the rest, and so on. Each starts with
//! a narrow window around that line's last score, and is repeated with a wider one if the score
//! falls outside.

use std::collections::VecDeque;

use andernach_rules::{Game, Move};

use super::history::MoveNumbers;
use super::node::{NodeArgs, NodeKind};
use super::ordering::Candidate;
use super::score::{self, INFINITE, Score};
use super::table::Key;
use super::worker::{Stopped, Worker};
use crate::{Evaluator, Line, Proof, math};

/// Scores of shallower iterations jump about too much for a narrow window.
const MIN_ASPIRATION_DEPTH: u32 = 3;

#[derive(Clone, Debug)]
pub struct RootMove {
    /// The move, and the play that is expected after it.
    pub line: Vec<Move>,
    logit: f32,
    prior: f32,
    /// From the last time that it was the best of the moves searched.
    pub score: Option<Score>,
    /// What a check by the exact rules has confirmed of that score.
    pub proof: Proof,
    /// Whether the score and the line are the exact solver's, so that no search is needed.
    pub is_solved: bool,
    pub nodes: u64,
}

/// One thread's progress: the root's moves, and what its iterations have found of them.
#[derive(Clone, Debug)]
pub struct Root {
    /// The best first, as far as lines are wanted.
    pub moves: Vec<RootMove>,
    /// The last iteration that was finished.
    pub depth: u32,
    /// The net's own value.
    eval: Score,
}

impl Root {
    /// The moves in the policy's order. `allowed` must not be empty.
    pub fn new(game: &Game, allowed: &[Move], evaluator: &mut dyn Evaluator) -> Root {
        let eval = score::from_raw(evaluator.raw_value(game, &game.survey()));
        let mut legal = Vec::new();
        game.moves_into(&mut legal);
        let mut logits = vec![0.0; legal.len()];
        evaluator.policy(game, &legal, &mut logits);
        let mut priors = logits.clone();
        math::softmax(&mut priors, 1.0);
        let root_move = |index: usize| RootMove {
            line: vec![legal[index]],
            logit: logits[index],
            prior: priors[index],
            score: None,
            proof: Proof::Open,
            is_solved: false,
            nodes: 0,
        };
        let indices = (0..legal.len()).filter(|&index| allowed.contains(&legal[index]));
        let mut moves: Vec<RootMove> = indices.map(root_move).collect();
        moves.sort_by(|a, b| b.logit.total_cmp(&a.logit));
        Root { moves, depth: 0, eval }
    }

    /// Puts this move first, if it is one of the root's.
    pub fn prefer(&mut self, mv: Move) {
        if let Some(index) = self.moves.iter().position(|root_move| root_move.line[0] == mv) {
            self.moves[..=index].rotate_right(1);
        }
    }

    /// If no move has been searched, the first gets the net's value of the position.
    pub fn lines(&self, count: usize) -> Vec<Line> {
        let line = |root_move: &RootMove| Line {
            moves: root_move.line.clone(),
            visits: root_move.nodes,
            prior: root_move.prior,
            value: root_move.score.map(score::to_value),
            proof: root_move.proof,
        };
        let mut lines: Vec<Line> = self.moves.iter().take(count).map(line).collect();
        if let Some(best) = lines.first_mut() {
            best.value.get_or_insert(score::to_value(self.eval));
        }
        lines
    }
}

impl Worker<'_> {
    /// Searches one ply deeper than the last iteration, for this many lines. If it is stopped, the
    /// moves are still in the best order known.
    pub fn iterate(&mut self, root: &mut Root, lines: usize) -> Result<(), Stopped> {
        let plies = self.game.history().len();
        self.state.frames[0].key = self.game.key();
        self.after_pass = 0;
        let lines = lines.min(root.moves.len());
        for line in 0..lines {
            let searched = self.aspiration_search(root, line);
            self.game.rewind(plies);
            searched?;
            root.moves[..=line].sort_by_key(|root_move| std::cmp::Reverse(root_move.score));
        }
        root.depth += 1;
        Ok(())
    }

    /// Finds the best of the moves from `first` on, in a window that widens until it holds the
    /// score.
    fn aspiration_search(&mut self, root: &mut Root, first: usize) -> Result<(), Stopped> {
        let depth = root.depth + 1;
        let mut args = NodeArgs {
            alpha: -INFINITE,
            beta: INFINITE,
            depth: depth as f32,
            ply: 0,
            kind: NodeKind::Pv,
        };
        let mut width = self.settings.aspiration as Score;
        if let Some(last) = root.moves[first].score.filter(|_| depth >= MIN_ASPIRATION_DEPTH) {
            args.alpha = (last - width).max(-INFINITE);
            args.beta = (last + width).min(INFINITE);
        }
        loop {
            let score = self.search_root(&mut root.moves[first..], root.eval, args)?;
            width *= 2;
            if score <= args.alpha {
                args.alpha = (score - width).max(-INFINITE);
            } else if score >= args.beta {
                args.beta = (score + width).min(INFINITE);
            } else {
                return Ok(());
            }
        }
    }

    /// Searches these moves in the window, and brings the best to the front.
    fn search_root(
        &mut self,
        moves: &mut [RootMove],
        eval: Score,
        mut args: NodeArgs,
    ) -> Result<Score, Stopped> {
        let mut queue = self.root_order(moves);
        let mut best = -INFINITE;
        let mut turn = 0;
        while let Some(candidate) = queue.pop_front() {
            // A move that another thread has goes to the back of the queue, but only once.
            let may_defer = (1..moves.len()).contains(&turn);
            turn += 1;
            let claims = self.shared.claims.filter(|_| may_defer);
            let claim = claims.map(|all| all.claim(Key(self.game.key()), candidate.mv));
            let is_claimed_by_another = matches!(claim, Some(None));
            if is_claimed_by_another {
                queue.push_back(candidate);
                continue;
            }

            let reduction = (candidate.rank > 0).then(|| self.reduction(args, eval, candidate));
            let nodes_before = self.nodes;
            let index = moves.iter().position(|root_move| root_move.line[0] == candidate.mv);
            let index = index.expect("the queue holds these moves");
            let score = match moves[index] {
                RootMove { is_solved: true, score: Some(score), .. } => Ok(score),
                _ => self.search_move(args, candidate.mv, reduction),
            };
            moves[index].nodes += self.nodes - nodes_before;
            let score = score?;
            best = best.max(score);
            if score > args.alpha {
                args.alpha = score;
                let root_move = &mut moves[index];
                if !root_move.is_solved {
                    self.extend_line(0, candidate.mv);
                    root_move.line.clone_from(&self.state.frames[0].line);
                }
                if root_move.score.replace(score) != Some(score) {
                    root_move.proof = Proof::Open;
                }
                moves[..=index].rotate_right(1);
            }
            if score >= args.beta {
                break;
            }
        }
        Ok(best)
    }

    /// The first move, and then the others by merit. One that has been best before has no gap.
    fn root_order(&self, moves: &[RootMove]) -> VecDeque<Candidate> {
        let contexts = self.move_contexts(0);
        let weights = self.settings.history_weights();
        let merit = |root_move: &RootMove| {
            let number = MoveNumbers::of(&self.game).get(root_move.line[0]);
            root_move.logit + self.state.history.get(&contexts, &weights, number)
        };
        let best_merit = moves.iter().map(merit).fold(f32::MIN, f32::max);
        let candidate = |root_move: &RootMove| Candidate {
            mv: root_move.line[0],
            rank: 0,
            gap: if root_move.score.is_some() { 0.0 } else { best_merit - merit(root_move) },
        };
        let mut order: Vec<Candidate> = moves.iter().map(candidate).collect();
        order[1..].sort_by(|a, b| a.gap.total_cmp(&b.gap));
        for (rank, candidate) in order.iter_mut().enumerate() {
            candidate.rank = rank;
        }
        order.into()
    }
}
