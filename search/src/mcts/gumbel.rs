//! The root search of "Policy improvement by planning with Gumbel" (Danihelka, Guez, Schrittwieser
//! and Silver, 2022), which improves on the policy with very few simulations.
//!
//! It samples some of the root's moves without replacement, by adding Gumbel noise to their logits
//! and taking the highest. The simulations are then spent in rounds. Each round gives every
//! candidate the same number of visits, and keeps the better half by `logit + noise + σ(Q)`. Below
//! the root, moves are chosen by PUCT.

use andernach_rules::Move;
use rand::{Rng, SeedableRng};

use super::Search;
use super::tree::{Node, NodeId, ROOT, Tree};
use crate::{Proof, Random, Value, math};

/// The paper's `c_visit`.
const SIGMA_BASE_VISITS: u32 = 50;
/// Uniform draws are kept within these, so that their Gumbel noise is finite.
const MIN_UNIFORM: f32 = 1e-7;
const MAX_UNIFORM: f32 = 0.999_999;
/// Adding this makes any noisy logit positive.
const LOGIT_SHIFT: f32 = 128.0;

/// The settings of one Gumbel search.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gumbel {
    pub simulations: u32,
    /// The moves that are sampled, and then halved round by round.
    pub candidates: u32,
    /// σ(q) = (50 + the most visits) × this × q, for q from −1 to 1.
    pub scale: f32,
}

impl Gumbel {
    /// The factor by which σ multiplies a Q.
    fn sigma(&self, children: &[Node]) -> f32 {
        let most_visits = children.iter().map(|child| child.visits).max().unwrap_or(0);
        (SIGMA_BASE_VISITS + most_visits) as f32 * self.scale
    }
}

#[derive(Clone, Copy, Debug)]
struct Candidate {
    node: NodeId,
    noisy_logit: f32,
    /// The visits that it should have after the rounds planned so far.
    planned_visits: u32,
}

/// Sequential halving over the root's moves. A move that is proved to lose gives its place to the
/// next one in the sample.
#[derive(Debug, Default)]
pub struct SequentialHalving {
    /// The root's value before this search.
    pub root_value: f32,
    settings: Gumbel,
    /// Present while a search runs.
    random: Option<Random>,
    /// For each of the root's children, its logit plus its noise.
    noisy_logits: Vec<f32>,
    /// The moves not yet sampled, as [`sort_key`]s, the next one last.
    reserve: Vec<u64>,
    /// The moves that are still in the running.
    candidates: Vec<Candidate>,
    /// The visits that remain in this round, the next one last.
    queue: Vec<NodeId>,
    /// How many rounds the budget is divided among. It is 0 until the first is planned.
    rounds: u32,
    /// The simulations of the rounds planned so far.
    spent: u32,
}

/// Orders as the noisy logit does, and has the child's place in its low half.
fn sort_key(place: usize, noisy_logit: f32) -> u64 {
    u64::from((noisy_logit + LOGIT_SHIFT).to_bits()) << 32 | place as u64
}

impl SequentialHalving {
    pub fn turn_on(&mut self, settings: Gumbel, random: &mut Random) {
        self.random = Some(Random::from_rng(random));
        self.settings = settings;
        self.rounds = 0;
        self.spent = 0;
        self.candidates.clear();
        self.queue.clear();
    }

    pub fn turn_off(&mut self) {
        self.random = None;
    }

    #[inline]
    pub fn is_on(&self) -> bool {
        self.random.is_some()
    }

    /// The child to visit, or none if the search is over or the round waits for answers.
    #[inline]
    pub fn next(&mut self, tree: &impl Tree) -> Option<NodeId> {
        loop {
            while let Some(node) = self.queue.pop() {
                if tree[node].proof != Proof::Open {
                    continue;
                }
                // A move whose last visit is still unanswered must wait for its next.
                if tree[node].pending > 0 {
                    self.queue.push(node);
                    return None;
                }
                return Some(node);
            }
            if tree[ROOT].pending > 0 || !self.plan_round(tree) {
                return None;
            }
        }
    }

    /// Draws each move's noise, and puts all moves in the reserve.
    fn sample(&mut self, children: &[Node]) {
        let random = self.random.as_mut().expect("a search runs");
        let uniform = |_| random.random::<f32>().clamp(MIN_UNIFORM, MAX_UNIFORM);
        self.noisy_logits.clear();
        self.noisy_logits.extend(children.iter().map(uniform));
        // A pass of its own, which vectorises. Gumbel noise is −ln(−ln u) for a uniform u.
        for (value, child) in self.noisy_logits.iter_mut().zip(children) {
            *value = math::ln(child.prior / -math::ln(*value));
        }
        let logits = self.noisy_logits.iter().enumerate();
        self.reserve.clear();
        self.reserve.extend(logits.map(|(place, &logit)| sort_key(place, logit)));
        self.reserve.sort_unstable();
    }

    /// Drops the candidates that are proved to lose, and sorts the others, the best first.
    fn rank_candidates(&mut self, tree: &impl Tree) {
        let sigma = self.settings.sigma(tree.children(ROOT));
        let score = |each: &Candidate| each.noisy_logit + sigma * tree[each.node].q();
        self.candidates.retain(|candidate| !tree[candidate.node].proof.is_loss());
        self.candidates.sort_unstable_by(|a, b| score(b).total_cmp(&score(a)));
    }

    /// Chooses the next round's candidates and queues their visits. False if the search is over.
    fn plan_round(&mut self, tree: &impl Tree) -> bool {
        let children = tree.child_ids(ROOT);
        // A forced move needs only its value.
        let budget = if children.count() == 1 { 1 } else { self.settings.simulations };
        let mut width = (self.candidates.len() / 2).max(2);
        if self.rounds == 0 {
            self.sample(tree.children(ROOT));
            width = children.count().min(self.settings.candidates.min(budget).max(1) as usize);
            self.rounds = width.next_power_of_two().ilog2().max(1);
        }
        self.rank_candidates(tree);
        let left = budget.saturating_sub(self.spent) as usize;
        if left == 0 && !self.candidates.is_empty() {
            return false;
        }
        // Past the budget, moves are tried one by one until one does not lose.
        let width = width.min(left.max(1));
        self.candidates.truncate(width);
        while self.candidates.len() < width
            && let Some(key) = self.reserve.pop()
        {
            let place = key as u32 as usize;
            self.candidates.push(Candidate {
                node: children.at(place),
                noisy_logit: self.noisy_logits[place],
                planned_visits: 0,
            });
        }
        let visits = (budget as usize / (self.rounds as usize * width)).min(left / width).max(1);
        self.queue_visits(tree, visits as u32);
        !self.candidates.is_empty()
    }

    /// Queues this many more visits for each candidate in turn, less those that it already has.
    fn queue_visits(&mut self, tree: &impl Tree, visits: u32) {
        for turn in (1..=visits).rev() {
            for candidate in self.candidates.iter().rev() {
                if tree[candidate.node].visits < candidate.planned_visits + turn {
                    self.queue.push(candidate.node);
                }
            }
        }
        for candidate in &mut self.candidates {
            candidate.planned_visits += visits;
        }
        self.spent += visits * self.candidates.len() as u32;
    }
}

impl Search {
    /// The move that a finished Gumbel search plays, and its value.
    pub fn gumbel_choice(&self) -> (Move, Value) {
        let is_proved = self.tree[ROOT].proof != Proof::Open;
        let winner = self.halving.candidates.first().filter(|_| !is_proved).map(|best| best.node);
        let best = winner.or_else(|| self.best_child(ROOT)).expect("the root has a move");
        (self.tree[best].mv, Value(self.tree[best].q()))
    }

    /// The training target of a finished Gumbel search: softmax(logits + σ(completed Q)), with no
    /// noise. It writes a probability for each move that it returns.
    pub fn improved_policy(&self, policy: &mut Vec<f32>) -> impl Iterator<Item = Move> + use<'_> {
        let children = self.tree.children(ROOT);
        let mut visits = 0.0;
        let mut tried_priors = f32::MIN_POSITIVE;
        let mut weighted_q = 0.0;
        for child in children {
            let prior = if child.visits > 0 { child.prior } else { 0.0 };
            visits += child.visits as f32;
            tried_priors += prior;
            weighted_q += prior * child.q();
        }
        // The paper's mixed value stands in for the Q of each move that was not tried.
        let mixed = (self.halving.root_value + visits * weighted_q / tried_priors) / (1.0 + visits);
        let sigma = self.halving.settings.sigma(children);
        policy.clear();
        policy.extend(children.iter().map(|child| {
            let q = if child.visits > 0 { child.q() } else { mixed };
            // A proof outranks any prior, even where the net is as sure of another move.
            math::ln(child.prior) + sigma * q + child.proof.rank() as f32
        }));
        math::softmax(policy, 1.0);
        children.iter().map(|child| child.mv)
    }
}
