//! One simulation: down the tree to a position that needs the net, and back up with its value.
//!
//! A position's first visit asks only for its value. Most positions are never visited again, so
//! the policy is asked for, and the children are made, at the second visit. If the caller takes
//! another step before it answers, the open request is parked, and its path counts as a loss until
//! the answer comes (a virtual loss), which sends the next simulations elsewhere.

use andernach_rules::Game;

use super::Search;
use super::tree::{NodeId, Tree};
use crate::{Evaluator, Proof, Value, math};

/// What a [`Request`] asks for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// At a position's first visit.
    Value,
    /// At its second, unless logits came with the value.
    Policy,
}

/// A question about the position that [`Search::leaf`] shows until the next step.
#[derive(Debug)]
#[must_use]
pub struct Request {
    pub need: Need,
    id: u32,
}

/// Logits are in the order of [`Game::moves_into`].
#[derive(Clone, Copy, Debug)]
pub enum Answer<'a> {
    Value(Value),
    Policy(&'a [f32]),
    /// For a net that computes both at once. It answers either need.
    Both(Value, &'a [f32]),
}

/// What came of a [`Search::step`].
#[derive(Debug)]
pub enum Step {
    Evaluate(Request),
    /// A simulation ended in a known result, with nothing to ask.
    Resolved,
    /// Nothing can be done until a request is answered.
    Wait,
    /// The root is proved, or a Gumbel search has spent its budget.
    Done,
}

/// An unanswered request that later steps have overtaken.
#[derive(Debug)]
pub(super) struct ParkedRequest {
    id: u32,
    path: Vec<NodeId>,
}

impl<T: Tree> Search<T> {
    /// The position of the latest request.
    pub fn leaf(&self) -> &Game {
        &self.cursor
    }

    /// Runs one simulation to its end. False if the search is [`Step::Done`].
    pub fn simulate(&mut self, evaluator: &mut (impl Evaluator + ?Sized)) -> bool {
        let before = self.counts.simulations;
        while self.counts.simulations == before {
            match self.step() {
                Step::Evaluate(request) if request.need == Need::Value => {
                    let value = evaluator.value(&self.cursor, &self.survey);
                    self.answer(request, Answer::Value(value));
                }
                Step::Evaluate(request) => {
                    let mut logits = std::mem::take(&mut self.logits);
                    logits.resize(self.moves.len(), 0.0);
                    evaluator.policy(&self.cursor, &self.moves, &mut logits);
                    self.answer(request, Answer::Policy(&logits));
                    self.logits = logits;
                }
                Step::Resolved => {}
                Step::Wait | Step::Done => return false,
            }
        }
        true
    }

    /// Descends to a position that needs evaluating. Earlier requests may still be unanswered.
    pub fn step(&mut self) -> Step {
        self.park();
        if !std::mem::take(&mut self.resumes_descent) {
            let root = &self.tree[self.tree.root()];
            if root.is_finished() {
                return Step::Done;
            }
            // Making room moves the nodes, which would spoil the paths of parked requests.
            if root.pending == u8::MAX || self.tree.is_full() && !self.parked.is_empty() {
                return Step::Wait;
            }
            if self.tree.is_full() && !self.tree.make_room() {
                return Step::Done;
            }
            self.cursor.rewind(self.root_plies);
            self.path.clear();
            self.path.push(self.tree.root());
        }
        loop {
            let id = self.last_node();
            let node = &self.tree[id];
            if let Some(value) = node.proof.value() {
                self.finish(value.0);
                return Step::Resolved;
            }
            if !node.is_expanded() {
                if node.pending > 0 {
                    return Step::Wait;
                }
                if node.visits == 0 {
                    return self.first_visit();
                }
                self.cursor.moves_into(&mut self.moves);
                if self.moves.len() > 1 {
                    return self.ask(Need::Policy);
                }
                // An only move needs no policy.
                self.expand(&[0.0]);
            }
            let child = if id.is_root() && self.halving.is_on() {
                match self.halving.next(&self.tree) {
                    Some(child) => child,
                    None if self.parked.is_empty() => return Step::Done,
                    None => return Step::Wait,
                }
            } else {
                self.select(id)
            };
            self.cursor.play_unchecked(self.tree[child].mv);
            self.path.push(child);
        }
    }

    /// Takes the answer to a request that this search has made since its root last moved.
    pub fn answer(&mut self, request: Request, answer: Answer) {
        let is_current = self.current_request == Some(request.id);
        if is_current {
            self.current_request = None;
        } else {
            self.park();
            self.unpark(request.id, !matches!(answer, Answer::Value(_)));
        }
        if let Answer::Policy(logits) | Answer::Both(_, logits) = answer {
            if request.need == Need::Value || !is_current {
                self.cursor.moves_into(&mut self.moves);
            }
            self.expand(logits);
        }
        match (request.need, answer) {
            (Need::Value, Answer::Value(value) | Answer::Both(value, _)) => {
                self.counts.evaluations += 1;
                if self.path.len() == 1 {
                    self.halving.root_value = value.0;
                }
                self.finish(-value.0);
            }
            (Need::Policy, Answer::Policy(_) | Answer::Both(..)) => {
                self.resumes_descent = is_current;
            }
            (need, _) => panic!("the answer does not meet the need for a {need:?}"),
        }
    }

    #[inline]
    fn last_node(&self) -> NodeId {
        self.path[self.path.len() - 1]
    }

    fn ask(&mut self, need: Need) -> Step {
        self.last_request_id = self.last_request_id.wrapping_add(1);
        self.current_request = Some(self.last_request_id);
        Step::Evaluate(Request { need, id: self.last_request_id })
    }

    /// Sets any unanswered request aside. Only here does it get its virtual loss, so a caller that
    /// answers at once pays for none.
    #[inline]
    fn park(&mut self) {
        if let Some(id) = self.current_request.take() {
            self.tree.add_pending(&self.path);
            self.parked.push(ParkedRequest { id, path: self.path.clone() });
        }
    }

    /// Makes a parked request's path the present one. The cursor follows only if `needs_position`.
    fn unpark(&mut self, id: u32, needs_position: bool) {
        let place = self.parked.iter().position(|parked| parked.id == id);
        self.path = self.parked.swap_remove(place.expect("the request is outstanding")).path;
        self.tree.remove_pending(&self.path);
        self.resumes_descent = false;
        self.cursor.rewind(self.root_plies);
        if needs_position {
            for &node in &self.path[1..] {
                self.cursor.play_unchecked(self.tree[node].mv);
            }
        }
    }

    /// Proves the last node of `path` if the game is over there, and else asks for its value.
    fn first_visit(&mut self) -> Step {
        self.survey = self.cursor.survey();
        // A GUI may play on after a draw, so only the lack of a move ends the game at the root.
        let may_end = !self.last_node().is_root() || self.survey.moves == 0;
        match self.cursor.outcome_given(&self.survey).filter(|_| may_end) {
            None => self.ask(Need::Value),
            Some(outcome) => {
                let proof = Proof::of(outcome, !self.cursor.turn());
                self.tree.prove(&self.path, proof);
                self.finish(proof.value().unwrap_or_default().0);
                Step::Resolved
            }
        }
    }

    /// Ends the simulation along `path`, with this value for its last move.
    #[inline]
    fn finish(&mut self, value: f32) {
        self.tree.back_up(&self.path, 1, value);
        let depth = self.path.len() - 1;
        self.counts.value_sum += f64::from(if depth.is_multiple_of(2) { value } else { -value });
        self.counts.simulations += u64::from(!self.path[depth].is_root());
        self.counts.total_depth += depth as u64;
        self.counts.deepest = self.counts.deepest.max(depth);
    }

    /// Gives the last node of `path` its children, from `moves` and their logits.
    fn expand(&mut self, logits: &[f32]) {
        assert_eq!(logits.len(), self.moves.len(), "each legal move needs a logit");
        let node = self.last_node();
        self.priors.clear();
        self.priors.extend_from_slice(logits);
        if node.is_root() && !self.allowed_moves.is_empty() {
            let pairs = self.moves.iter().copied().zip(self.priors.iter().copied());
            let allowed = pairs.filter(|(mv, _)| self.allowed_moves.contains(mv));
            (self.moves, self.priors) = allowed.unzip();
        }
        math::softmax(&mut self.priors, 1.0 / self.settings.policy_temperature);
        self.tree.expand(node, &self.moves, &self.priors);
        self.tree.bring_forward(node, 0);
    }
}
