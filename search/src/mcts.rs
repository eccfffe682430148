//! Monte Carlo tree search, as a step that asks and a call that answers.

use andernach_rules::{Game, Move, Survey};

use crate::gumbel::Halving;
use crate::tree::{ROOT, Tree, Whole};
use crate::tunable::tunable;
use crate::{Evaluator, Gumbel, Proof, Random, Value, math};

tunable! {
    /// The constants of PUCT, which picks the move with the most
    /// `Q + exploration × prior × (parent's visits)^growth / (1 + visits)`.
    pub struct Settings {
        exploration = 0.225, 0.0..=100.0, step 0.05;
        /// It is 0.5 in Silver and others (2017). With that a long search settles on a good move,
        /// and never proves a win that first looked worse.
        growth = 0.7, 0.0..=1.0, step 0.04;
        /// An untried move's Q is its parent's, less this times the root of the priors tried so far.
        first_play_reduction = 0.03, -2.0..=2.0, step 0.04;
        /// Logits are divided by this. Gumbel's targets are nearly one move each, so the policy is
        /// too sure for a long search.
        policy_temperature = 1.8, 0.1..=100.0, step 0.3;
    }
    fixed {
        /// The most bytes that the tree may take.
        memory: usize = 256 << 20;
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Need {
    /// A position's first visit.
    Value,
    /// Its second, unless logits came with the value.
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

/// What has been done since the root last moved.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Counts {
    pub simulations: u64,
    pub evaluations: u64,
    pub total_depth: u64,
    pub deepest: usize,
    /// The sum of all values that have reached the root, for the move that led to it.
    pub gain: f64,
}

#[derive(Debug)]
pub struct Search<T = Whole> {
    pub(crate) settings: Settings,
    pub(crate) tree: T,
    /// The game, played on from the root along `path`.
    cursor: Game,
    root_plies: usize,
    path: Vec<u32>,
    /// Whether the next step goes on down `path`, as it does after a policy has come.
    resumes: bool,
    /// The request that `path` leads to.
    current: Option<u32>,
    /// Older requests that are still unanswered, with their paths.
    parked: Vec<(u32, Vec<u32>)>,
    next_id: u32,
    survey: Survey,
    moves: Vec<Move>,
    priors: Vec<f32>,
    logits: Vec<f32>,
    /// If not empty, the root's only moves.
    allowed: Vec<Move>,
    pub(crate) halving: Halving,
    pub(crate) counts: Counts,
}

impl Search {
    pub fn new(settings: Settings, game: &Game) -> Search {
        Search::of(Whole::new(settings.memory), settings, game)
    }

    /// The game at the root.
    pub fn root(&mut self) -> &Game {
        self.resumes = false;
        self.cursor.rewind(self.root_plies);
        &self.cursor
    }

    /// Starts afresh from this game.
    pub fn reset(&mut self, game: &Game) {
        self.cursor.clone_from(game);
        self.tree.clear();
        self.move_root(game.history().len(), &[]);
    }

    /// Moves the root to this game, and keeps what is known if the game goes on from the old root.
    pub fn follow(&mut self, game: &Game) {
        let old = self.root();
        let same_start = old.variant() == game.variant() && old.start_fen() == game.start_fen();
        match game.history().strip_prefix(old.history()) {
            Some(moves) if same_start => self.advance(moves),
            _ => self.reset(game),
        }
    }

    /// Plays these moves at the root, and keeps the tree below them.
    pub fn advance(&mut self, moves: &[Move]) {
        let nodes = &self.tree;
        let child = |node: usize, &mv| nodes[node].children().find(|&i| nodes[i].mv == mv);
        let reusable = self.allowed.is_empty() && self.parked.is_empty();
        match moves.iter().try_fold(ROOT, child) {
            // Halving leaves the root's children in no order that selection could use.
            Some(ROOT) if reusable && !self.halving.is_on() => {}
            Some(node @ 1..) if reusable && nodes[node].is_expanded() => self.tree.keep(node, 0),
            _ => self.tree.clear(),
        }
        self.move_root(self.root_plies, moves);
    }

    /// Searches only these legal moves at the present root.
    pub fn restrict(&mut self, moves: &[Move]) {
        self.tree.clear();
        self.allowed = moves.to_vec();
    }

    /// Searches the present root by sequential halving instead of PUCT. Visits that its moves have
    /// from the search before count towards the budget.
    pub fn use_gumbel(&mut self, gumbel: Gumbel, random: &mut Random) {
        self.halving.root_value = -self.tree[ROOT].mean;
        self.halving.turn_on(gumbel, random);
    }

    /// The simulations since the root last moved. Evaluating the root is not one.
    pub fn simulations(&self) -> u64 {
        self.counts.simulations
    }

    /// The root's, which include those that it had before it became the root.
    pub fn visits(&self) -> u64 {
        self.tree[ROOT].visits.into()
    }

    /// The positions whose value was asked for since the root last moved.
    pub fn evaluations(&self) -> u64 {
        self.counts.evaluations
    }

    /// The mean and the greatest length of the simulations, in plies.
    pub fn depth(&self) -> (u64, usize) {
        (self.counts.total_depth.div_ceil(self.counts.simulations.max(1)), self.counts.deepest)
    }

    /// How full the tree is, from 0 to 1.
    pub fn usage(&self) -> f32 {
        self.tree.usage()
    }
}

impl<T: Tree> Search<T> {
    pub(crate) fn of(tree: T, settings: Settings, game: &Game) -> Search<T> {
        Search {
            settings,
            tree,
            cursor: game.clone(),
            root_plies: game.history().len(),
            path: Vec::new(),
            resumes: false,
            current: None,
            parked: Vec::new(),
            next_id: 0,
            survey: Survey::default(),
            moves: Vec::new(),
            priors: Vec::new(),
            logits: Vec::new(),
            allowed: Vec::new(),
            halving: Halving::default(),
            counts: Counts::default(),
        }
    }

    /// Puts the cursor so many plies into the game, plays these moves, and takes that as the root.
    pub(crate) fn move_root(&mut self, plies: usize, moves: &[Move]) {
        self.cursor.rewind(plies);
        moves.iter().for_each(|&mv| self.cursor.play_unchecked(mv));
        self.root_plies = self.cursor.history().len();
        (self.resumes, self.current, self.counts) = (false, None, Counts::default());
        self.parked.clear();
        self.allowed.clear();
        self.halving.turn_off();
    }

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
        if !std::mem::take(&mut self.resumes) {
            let root = &self.tree[self.tree.root()];
            if root.is_spent() {
                return Step::Done;
            }
            if root.pending == u8::MAX || self.tree.is_full() && !self.parked.is_empty() {
                return Step::Wait;
            }
            if self.tree.is_full() && !self.tree.make_room() {
                return Step::Done;
            }
            self.cursor.rewind(self.root_plies);
            self.path.clear();
            self.path.push(self.tree.root() as u32);
        }
        loop {
            let index = self.path[self.path.len() - 1] as usize;
            let node = &self.tree[index];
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
                self.expand(&[0.0]);
            }
            let child = if index == ROOT && self.halving.is_on() {
                match self.halving.next(&self.tree) {
                    Some(child) => child,
                    None if self.parked.is_empty() => return Step::Done,
                    None => return Step::Wait,
                }
            } else {
                self.select(index)
            };
            self.cursor.play_unchecked(self.tree[child].mv);
            self.path.push(child as u32);
        }
    }

    /// Takes the answer to a request of this search's since its root last moved.
    pub fn answer(&mut self, request: Request, answer: Answer) {
        let is_current = self.current == Some(request.id);
        if is_current {
            self.current = None;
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
            (Need::Policy, Answer::Policy(_) | Answer::Both(..)) => self.resumes = is_current,
            (need, _) => panic!("the answer does not meet the need for a {need:?}"),
        }
    }

    fn ask(&mut self, need: Need) -> Step {
        self.next_id = self.next_id.wrapping_add(1);
        self.current = Some(self.next_id);
        Step::Evaluate(Request { need, id: self.next_id })
    }

    /// Sets the unanswered request aside. Only now does it cost a virtual loss, so a caller that
    /// answers at once pays for none.
    #[inline]
    fn park(&mut self) {
        if let Some(id) = self.current.take() {
            self.path.iter().for_each(|&node| self.tree[node as usize].pending += 1);
            self.parked.push((id, self.path.clone()));
        }
    }

    fn unpark(&mut self, id: u32, needs_position: bool) {
        let slot = self.parked.iter().position(|&(parked, _)| parked == id);
        self.path = self.parked.swap_remove(slot.expect("the request is outstanding")).1;
        self.resumes = false;
        self.cursor.rewind(self.root_plies);
        for (depth, &node) in self.path.iter().enumerate() {
            let node = &mut self.tree[node as usize];
            node.pending -= 1;
            if needs_position && depth > 0 {
                self.cursor.play_unchecked(node.mv);
            }
        }
    }

    fn first_visit(&mut self) -> Step {
        self.survey = self.cursor.survey();
        // A GUI may play on after a draw, so only the lack of a move ends the game at the root.
        let may_end = self.path != [ROOT as u32] || self.survey.moves == 0;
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
        self.counts.gain += f64::from(if depth.is_multiple_of(2) { value } else { -value });
        self.counts.simulations += u64::from(self.path[depth] != ROOT as u32);
        self.counts.total_depth += depth as u64;
        self.counts.deepest = self.counts.deepest.max(depth);
    }

    /// Gives the last node of `path` its children, from `moves` and their logits.
    fn expand(&mut self, logits: &[f32]) {
        assert_eq!(logits.len(), self.moves.len(), "each legal move needs a logit");
        let index = self.path[self.path.len() - 1] as usize;
        self.priors.clear();
        self.priors.extend_from_slice(logits);
        if index == ROOT && !self.allowed.is_empty() {
            let pairs = self.moves.iter().copied().zip(self.priors.iter().copied());
            (self.moves, self.priors) = pairs.filter(|(mv, _)| self.allowed.contains(mv)).unzip();
        }
        math::softmax(&mut self.priors, 1.0 / self.settings.policy_temperature);
        self.tree.expand(index, &self.moves, &self.priors);
        self.tree.bring_forward(self.tree[index].children());
    }

    #[inline]
    pub(crate) fn select(&mut self, parent: usize) -> usize {
        let parent = self.tree[parent];
        let total = parent.visits as f32 + f32::from(parent.pending);
        let weight = self.settings.exploration * math::rough_power(total, self.settings.growth);
        let children = parent.children();
        let (mut best, mut best_score, mut tried) = (children.start, f32::MIN, 0.0f32);
        for (index, child) in children.clone().zip(&self.tree[children.clone()]) {
            if child.is_untried() {
                let q = -parent.mean - self.settings.first_play_reduction * tried.sqrt();
                if q + weight * child.prior > best_score {
                    self.tree.bring_forward(index + 1..children.end);
                    return index;
                }
                break;
            }
            if child.proof.is_loss() {
                continue;
            }
            let (mut q, mut visits) = (child.q(), child.visits as f32);
            if child.pending > 0 {
                // Each outstanding request counts as a loss, which sends the next one elsewhere.
                let pending = f32::from(child.pending);
                (q, visits) = ((q * visits - pending) / (visits + pending), visits + pending);
            }
            let score = q + weight * child.prior / (1.0 + visits);
            (best, best_score) =
                if score > best_score { (index, score) } else { (best, best_score) };
            tried += child.prior;
        }
        best
    }
}
