//! The root search of "Policy improvement by planning with Gumbel" (Danihelka, Guez, Schrittwieser
//! and Silver, 2022), which improves on the policy with very few simulations.

use andernach_rules::Move;
use rand::Rng;

use crate::tree::{Node, ROOT, Tree};
use crate::{Proof, Random, Search, Value, math};

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Gumbel {
    pub simulations: u32,
    /// The moves that are sampled, and then halved round by round.
    pub candidates: u32,
    /// σ(q) = (50 + the most visits) × this × q, for q from −1 to 1.
    pub scale: f32,
}

impl Gumbel {
    fn sigma(&self, children: &[Node]) -> f32 {
        (50 + children.iter().map(|child| child.visits).max().unwrap_or(0)) as f32 * self.scale
    }
}

#[derive(Clone, Copy, Debug)]
struct Candidate {
    node: usize,
    /// Its logit plus its noise.
    draw: f32,
    /// The visits that the rounds so far have given it.
    due: u32,
}

/// Sequential halving over the root's moves. A move that is proved to lose gives its place to the
/// next one in the sample.
#[derive(Debug, Default)]
pub struct Halving {
    /// The root's value before this search.
    pub root_value: f32,
    settings: Gumbel,
    /// Present while a search runs.
    random: Option<Random>,
    draws: Vec<f32>,
    /// The moves not yet sampled, as [`Halving::key`]s.
    reserve: Vec<u64>,
    alive: Vec<Candidate>,
    /// The visits that remain in this round, the next one last.
    queue: Vec<usize>,
    rounds: u32,
    spent: u32,
}

impl Halving {
    pub fn turn_on(&mut self, settings: Gumbel, random: &mut Random) {
        self.random = Some(rand::SeedableRng::from_rng(random));
        (self.settings, self.rounds, self.spent) = (settings, 0, 0);
        self.alive.clear();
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
    pub fn next(&mut self, tree: &impl Tree) -> Option<usize> {
        loop {
            while let Some(node) = self.queue.pop() {
                if tree[node].proof == Proof::Open {
                    return self.visit(tree, node);
                }
            }
            if tree[ROOT].pending > 0 || !self.plan_round(tree) {
                return None;
            }
        }
    }

    /// A move whose first visit is still unanswered cannot have its second.
    fn visit(&mut self, tree: &impl Tree, node: usize) -> Option<usize> {
        if tree[node].pending > 0 {
            self.queue.push(node);
            return None;
        }
        Some(node)
    }

    /// Orders as the draw does, which is shifted to be positive, and carries the child's place.
    fn key(place: usize, draw: f32) -> u64 {
        u64::from((draw + 128.0).to_bits()) << 32 | place as u64
    }

    fn sample(&mut self, children: &[Node]) {
        let random = self.random.as_mut().expect("a search runs");
        self.draws.clear();
        self.draws.extend(children.iter().map(|_| random.random::<f32>().clamp(1e-7, 0.999_999)));
        for (draw, child) in self.draws.iter_mut().zip(children) {
            *draw = math::ln(child.prior / -math::ln(*draw));
        }
        self.reserve.clear();
        self.reserve.extend(self.draws.iter().enumerate().map(|(i, &draw)| Self::key(i, draw)));
        self.reserve.sort_unstable();
    }

    fn rank(&mut self, tree: &impl Tree) {
        let sigma = self.settings.sigma(tree.children(ROOT));
        let score = |candidate: &Candidate| candidate.draw + sigma * tree[candidate.node].q();
        self.alive.retain(|candidate| !tree[candidate.node].proof.is_loss());
        self.alive.sort_unstable_by(|a, b| score(b).total_cmp(&score(a)));
    }

    fn plan_round(&mut self, tree: &impl Tree) -> bool {
        let children = tree[ROOT].children();
        // A forced move needs only its value.
        let budget = if children.len() == 1 { 1 } else { self.settings.simulations };
        let mut width = (self.alive.len() / 2).max(2);
        if self.rounds == 0 {
            self.sample(tree.children(ROOT));
            width = children.len().min(self.settings.candidates.min(budget).max(1) as usize);
            self.rounds = width.next_power_of_two().ilog2().max(1);
        }
        self.rank(tree);
        let left = budget.saturating_sub(self.spent) as usize;
        if left == 0 && !self.alive.is_empty() {
            return false;
        }
        // Past the budget, moves are tried one by one until one does not lose.
        let width = width.min(left.max(1));
        self.alive.truncate(width);
        while self.alive.len() < width
            && let Some(key) = self.reserve.pop()
        {
            let place = key as u32 as usize;
            self.alive.push(Candidate {
                node: children.start + place,
                draw: self.draws[place],
                due: 0,
            });
        }
        let each = (budget as usize / (self.rounds as usize * width)).min(left / width).max(1);
        for turn in (1..=each as u32).rev() {
            let is_owed = |each: &&Candidate| tree[each.node].visits < each.due + turn;
            self.queue.extend(self.alive.iter().rev().filter(is_owed).map(|each| each.node));
        }
        self.alive.iter_mut().for_each(|candidate| candidate.due += each as u32);
        self.spent += (each * self.alive.len()) as u32;
        !self.alive.is_empty()
    }
}

impl Search {
    /// The move that a finished Gumbel search plays, and its value.
    pub fn gumbel_choice(&self) -> (Move, Value) {
        let is_proved = self.tree[ROOT].proof != Proof::Open;
        let winner = self.halving.alive.first().filter(|_| !is_proved).map(|best| best.node);
        let best = winner.or_else(|| self.best_child(ROOT)).expect("the root has a move");
        (self.tree[best].mv, Value(self.tree[best].q()))
    }

    /// The training target of a finished Gumbel search: softmax(logits + σ(completed Q)), with no
    /// noise. It writes a probability for each move that it returns.
    pub fn improved_policy(&self, policy: &mut Vec<f32>) -> impl Iterator<Item = Move> + use<'_> {
        let children = self.tree.children(ROOT);
        let (mut visits, mut priors, mut weighted) = (0.0, f32::MIN_POSITIVE, 0.0);
        for child in children {
            let prior = if child.visits > 0 { child.prior } else { 0.0 };
            visits += child.visits as f32;
            priors += prior;
            weighted += prior * child.q();
        }
        // The paper's mixed value stands in for the Q of each move that was not tried.
        let mixed = (self.halving.root_value + visits * weighted / priors) / (1.0 + visits);
        let sigma = self.halving.settings.sigma(children);
        policy.clear();
        policy.extend(children.iter().map(|child| {
            let q = if child.visits > 0 { child.q() } else { mixed };
            // A proof outranks any prior, even where the net is as sure of another move.
            math::ln(child.prior) + sigma * q + child.proof.merit() as f32
        }));
        math::softmax(policy, 1.0);
        children.iter().map(|child| child.mv)
    }
}
