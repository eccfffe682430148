//! One search on several threads.
//!
//! A simulation takes about a microsecond, which is too short for threads to share the top of the
//! tree. So they work in rounds. One thread distributes a round's simulations by PUCT, down to
//! subtrees that each get a small part. Every subtree is then searched by one thread alone, and
//! what was found is backed up to the root. With a limit in nodes and room in the tree, the result
//! does not depend on the threads' timing.

use std::cmp::Reverse;
use std::sync::OnceLock;

use andernach_rules::{Game, Move};
use rayon::{ThreadPool, ThreadPoolBuilder};

use super::tree::{Branch, Loan, Node, NodeId, ROOT, Tree};
use super::{Counts, MctsSettings, Search};
use crate::limits::{NODES_PER_CLOCK_CHECK, is_past};
use crate::{Evaluator, HAS_THREADS, Instant, Proof};

/// A round has at most one simulation for this many of the root's visits. It is distributed before
/// any of its results are known, and a search needs many rounds to follow up what it finds: at
/// equal nodes, a divisor of 6 costs about 200 Elo.
const ROUND_DIVISOR: u64 = 100;
/// A round uses a thread for each this many simulations, so threads join as the tree grows.
const MIN_SIMULATIONS_PER_THREAD: u64 = 48;
/// A round has at most this many simulations for each thread.
const MAX_SIMULATIONS_PER_THREAD: u64 = 4096;
/// [`ParallelMcts::run`] begins no further round once it has made this many simulations.
const SIMULATIONS_PER_RUN: u64 = 4096;
/// A thread gets about this many jobs or more, so that all threads end at nearly the same time.
const JOBS_PER_THREAD: u64 = 3;
/// Simulations are distributed in steps, each of which adds one part in this many to a move's
/// visits.
const STEP_DIVISOR: u32 = 32;
/// While a round is distributed, a move's value is trusted until its visits have grown by this
/// factor.
const TRUSTED_GROWTH: f32 = 1.3;
/// Beyond that, its value is lowered by this times the excess factor.
const GROWTH_PENALTY: f32 = 0.5;

/// The threads that run a [`Search`], each with an evaluator of its own.
pub struct ParallelMcts {
    evaluators: Vec<Box<dyn Evaluator>>,
    /// None if the caller's thread works alone.
    pool: Option<ThreadPool>,
}

impl From<Box<dyn Evaluator>> for ParallelMcts {
    fn from(evaluator: Box<dyn Evaluator>) -> ParallelMcts {
        ParallelMcts { evaluators: vec![evaluator], pool: None }
    }
}

impl ParallelMcts {
    /// If the system refuses to start the threads, the caller's thread works alone.
    pub fn new(threads: usize, new_evaluator: impl FnMut() -> Box<dyn Evaluator>) -> ParallelMcts {
        let start_pool = || ThreadPoolBuilder::new().num_threads(threads).build().ok();
        let pool = if HAS_THREADS && threads > 1 { start_pool() } else { None };
        let count = if pool.is_some() { threads } else { 1 };
        let evaluators = std::iter::repeat_with(new_evaluator).take(count).collect();
        ParallelMcts { evaluators, pool }
    }

    /// Runs some milliseconds' worth of simulations, but no more than `most`, and ends soon after
    /// any `deadline`. False if the root is proved.
    pub fn run(&mut self, search: &mut Search, most: u64, deadline: Option<Instant>) -> bool {
        let ParallelMcts { evaluators, pool } = self;
        let is_shared = HAS_THREADS && pool.is_some() && search.round_size(most).threads > 1;
        let Some(pool) = pool.as_ref().filter(|_| is_shared) else {
            return evaluators[0].run(search, most.max(1));
        };
        // From within the pool, a thread takes back the work that no other has begun, and waits for
        // the rest without sleeping. A round is too short to wake a thread for.
        pool.install(|| {
            let before = search.simulations();
            let mut done = 0;
            while done < SIMULATIONS_PER_RUN && !is_past(deadline) {
                let size = search.round_size(most - done);
                let threads = size.threads.min(evaluators.len());
                if threads < 2 {
                    break;
                }
                search.run_round(&mut evaluators[..threads], size.simulations, deadline);
                done = search.simulations() - before;
            }
        });
        search.tree[ROOT].proof == Proof::Open
    }
}

/// The upper limits of a round.
struct RoundSize {
    simulations: u64,
    /// The threads that it can keep busy.
    threads: usize,
}

/// One subtree's part of a round.
struct SubtreeJob {
    /// From the root of the whole tree to that of the subtree.
    path: Vec<NodeId>,
    /// The moves along that path.
    moves: Vec<Move>,
    simulations: u64,
    /// Set by the thread that has run the job.
    counts: OnceLock<Counts>,
}

/// A child that gets some of its parent's simulations.
struct Share {
    child: NodeId,
    /// The child as it was before the distribution.
    original: Node,
    simulations: u32,
}

/// What all threads of a round see.
struct Round<'a> {
    /// In the order in which their subtrees are lent.
    jobs: &'a [SubtreeJob],
    settings: MctsSettings,
    /// The game at the root of the whole tree.
    game: &'a Game,
    deadline: Option<Instant>,
}

impl Round<'_> {
    /// One thread's work: it runs jobs until none is left.
    fn run_jobs(&self, loan: &Loan, evaluator: &mut dyn Evaluator) {
        let mut search = Search::with_tree(Branch::new(loan), self.settings, self.game);
        while let Some(place) = search.tree.take_subtree() {
            let job = &self.jobs[place];
            // A first visit is never left out, as selection expects the tried moves to come first.
            if job.simulations > 1 && is_past(self.deadline) {
                continue;
            }
            search.move_root(self.game.history().len(), &job.moves);
            for done in 1..=job.simulations {
                if !search.simulate(evaluator) {
                    break;
                }
                if done.is_multiple_of(NODES_PER_CLOCK_CHECK) && is_past(self.deadline) {
                    break;
                }
            }
            job.counts.get_or_init(|| search.counts);
        }
    }
}

impl Search {
    fn round_size(&self, max_simulations: u64) -> RoundSize {
        let simulations = if self.tree[ROOT].is_finished() {
            0
        } else {
            (self.visits() / ROUND_DIVISOR).min(max_simulations)
        };
        let threads = (simulations / MIN_SIMULATIONS_PER_THREAD) as usize;
        RoundSize { simulations, threads: threads.min(self.tree.max_threads()) }
    }

    /// Runs a round with a thread for each evaluator.
    fn run_round(
        &mut self,
        evaluators: &mut [Box<dyn Evaluator>],
        max_simulations: u64,
        deadline: Option<Instant>,
    ) {
        let threads = evaluators.len();
        if !self.tree.has_room_for(threads) {
            self.tree.make_room();
        }
        let simulations = max_simulations.min(MAX_SIMULATIONS_PER_THREAD * threads as u64);
        let job_size = simulations / (JOBS_PER_THREAD * threads as u64);
        let mut jobs = Vec::new();
        self.plan_jobs(&mut vec![ROOT], simulations, job_size, &mut jobs);
        jobs.sort_by_key(|job| Reverse(job.simulations));

        let game = self.root().clone();
        let round = Round { jobs: &jobs, settings: self.settings, game: &game, deadline };
        let paths: Vec<&[NodeId]> = jobs.iter().map(|job| job.path.as_slice()).collect();
        let (own, others) = evaluators.split_first_mut().expect("a round has a thread");
        self.tree.lend(&paths, threads, |loan| {
            rayon::in_place_scope(|scope| {
                for evaluator in others {
                    scope.spawn(|_| round.run_jobs(loan, &mut **evaluator));
                }
                round.run_jobs(loan, &mut **own);
            });
        });
        for job in &jobs {
            self.back_up_job(job);
        }
    }

    /// Divides simulations among the subtrees below the end of `path`, and adds a job for each. A
    /// job is larger than `job_size` only where too little is known of a node to divide it further.
    fn plan_jobs(
        &mut self,
        path: &mut Vec<NodeId>,
        simulations: u64,
        job_size: u64,
        jobs: &mut Vec<SubtreeJob>,
    ) {
        let id = path[path.len() - 1];
        let node = &self.tree[id];
        let is_divisible = node.is_expanded()
            && node.proof == Proof::Open
            && u64::from(node.visits) > 2 * simulations;
        if simulations <= job_size || !is_divisible {
            let moves = path[1..].iter().map(|&node| self.tree[node].mv).collect();
            jobs.push(SubtreeJob {
                path: path.clone(),
                moves,
                simulations,
                counts: OnceLock::new(),
            });
            return;
        }
        for share in self.distribute(id, simulations as u32) {
            path.push(share.child);
            self.plan_jobs(path, share.simulations.into(), job_size, jobs);
            path.pop();
        }
    }

    /// Shares simulations among a node's children, as PUCT would if their values held. It does so
    /// by giving the children provisional visits, which it takes back at the end.
    fn distribute(&mut self, parent: NodeId, simulations: u32) -> Vec<Share> {
        let mut shares: Vec<Share> = Vec::new();
        let mut left = simulations;
        while left > 0 {
            let child = self.select(parent);
            let known = shares.iter().position(|share| share.child == child);
            let place = known.unwrap_or(shares.len());
            if known.is_none() {
                shares.push(Share { child, original: self.tree[child], simulations: 0 });
            }
            let share = &mut shares[place];
            let step = (1 + self.tree[child].visits / STEP_DIVISOR).min(left);
            share.simulations += step;
            left -= step;
            let visits = share.original.visits + share.simulations;
            self.tree.set_statistics(child, visits, provisional_mean(&share.original, visits));
        }
        for Share { child, original, .. } in &shares {
            self.tree.set_statistics(*child, original.visits, original.mean);
        }
        shares
    }

    /// Passes what a job has found up from its subtree to the root.
    fn back_up_job(&mut self, job: &SubtreeJob) {
        let Some(mut counts) = job.counts.get().copied() else { return };
        let depth = job.moves.len();
        let (ancestors, subtree_root) = job.path.split_at(depth);
        let proof = self.tree[subtree_root[0]].proof;
        if proof != Proof::Open {
            self.tree.prove(&job.path, proof);
        }
        if proof == Proof::Draw {
            // The job ended at the proof, but PUCT goes on choosing a draw until it has its visits.
            self.tree.back_up(subtree_root, (job.simulations - counts.simulations) as u32, 0.0);
            counts.simulations = job.simulations;
        }
        if counts.simulations > 0 {
            let value = counts.value_sum / counts.simulations as f64;
            self.tree.back_up(ancestors, counts.simulations as u32, -value as f32);
        }
        self.counts.simulations += counts.simulations;
        self.counts.evaluations += counts.evaluations;
        self.counts.total_depth += counts.total_depth + counts.simulations * depth as u64;
        self.counts.deepest = self.counts.deepest.max(counts.deepest + depth);
    }
}

/// The value that a node is taken to have once a round has raised its visits to this many. It falls
/// as they grow, since one lucky visit would otherwise earn a move the whole round.
fn provisional_mean(original: &Node, visits: u32) -> f32 {
    if original.visits == 0 {
        return -1.0;
    }
    let excess = visits as f32 / original.visits as f32 - TRUSTED_GROWTH;
    original.mean - GROWTH_PENALTY * excess.max(0.0)
}
