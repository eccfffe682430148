//! One search on several threads.
//!
//! A simulation takes about a microsecond, which is too short for threads to share the top of the
//! tree. So they work in rounds. One thread deals out a round's simulations by PUCT, down to
//! branches that each get a small part. Every branch is then searched by one thread alone, and
//! what was found is passed up. With a limit in nodes and room in the tree, the result does not
//! depend on the threads' timing.

use std::cmp::Reverse;
use std::sync::OnceLock;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Instant;

use andernach_rules::{Game, Move};
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::branch::{Branch, Loan};
use crate::evaluator::STINT;
use crate::mcts::Counts;
use crate::tree::{Node, ROOT, Tree};
use crate::{Evaluator, Proof, Search, Settings};

/// A round adds at most one part in so many to the root's visits. It is dealt out blind, and a
/// search needs many rounds to follow up what it finds: at equal nodes, a sixth costs about 200 Elo.
const GROWTH: u64 = 100;
/// Once a round has multiplied a move's visits by the first, each further multiple lowers its value
/// by the second, while the round is dealt out.
const TRUSTED_GROWTH: f32 = 1.3;
const DOUBT: f32 = 0.5;
/// A round's simulations for each thread. So threads join one by one, as the tree grows.
const LEAST_SHARE: u64 = 48;
/// Also, [`ParallelMcts::run`] begins no further round once it has made so many.
const MOST_SHARE: u64 = 4096;
/// A thread gets about so many branches or more, so that all end at nearly the same time.
const BRANCHES: u64 = 3;

fn is_past(deadline: Option<Instant>) -> bool {
    deadline.is_some_and(|deadline| Instant::now() >= deadline)
}

/// One branch's part of a round.
struct Job {
    /// From the root of the whole tree to that of the branch.
    path: Vec<u32>,
    moves: Vec<Move>,
    simulations: u64,
    done: OnceLock<Counts>,
}

/// The threads of a search, each with its evaluator.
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
    /// If the system refuses the threads, the caller's works alone.
    pub fn new(threads: usize, evaluator: impl FnMut() -> Box<dyn Evaluator>) -> ParallelMcts {
        let start = || ThreadPoolBuilder::new().num_threads(threads).build().ok();
        let pool = (threads > 1).then(start).flatten();
        let count = if pool.is_some() { threads } else { 1 };
        ParallelMcts { evaluators: std::iter::repeat_with(evaluator).take(count).collect(), pool }
    }

    /// Runs some milliseconds' worth of simulations, but no more than `most`, and ends soon after
    /// any `deadline`. False if the root is proved.
    pub fn run(&mut self, search: &mut Search, most: u64, deadline: Option<Instant>) -> bool {
        let ParallelMcts { evaluators, pool } = self;
        let Some(pool) = pool.as_ref().filter(|_| search.round_size(most).1 > 1) else {
            return evaluators[0].run(search, most.max(1));
        };
        // From within the pool, a thread takes back the work that no other has begun, and waits for
        // the rest without sleeping. A round is too short to wake a thread for.
        pool.install(|| {
            let (first, mut done) = (search.simulations(), 0);
            while done < MOST_SHARE && !is_past(deadline) {
                let (total, threads) = search.round_size(most - done);
                let threads = threads.min(evaluators.len());
                if threads < 2 {
                    break;
                }
                search.play_round(&mut evaluators[..threads], total, deadline);
                done = search.simulations() - first;
            }
        });
        search.tree[ROOT].proof == Proof::Open
    }
}

struct Round<'a> {
    jobs: &'a [Job],
    next: AtomicUsize,
    settings: Settings,
    game: &'a Game,
    deadline: Option<Instant>,
}

impl Round<'_> {
    #[allow(unsafe_code)]
    fn work(&self, loan: &Loan, evaluator: &mut dyn Evaluator) {
        let mut search = Search::of(Branch::new(loan), self.settings, self.game);
        while let Some(job) = self.jobs.get(self.next.fetch_add(1, Relaxed)) {
            // A first visit is never left out, as selection expects the tried moves to come first.
            if job.simulations > 1 && is_past(self.deadline) {
                continue;
            }
            // SAFETY: `deal` ends each job's path at a node that it goes no further into, each job
            // is taken once, and a search looks only at its root and below.
            unsafe { search.tree.move_to(job.path[job.path.len() - 1] as usize) };
            search.move_root(self.game.history().len(), &job.moves);
            for done in 1..=job.simulations {
                if !search.simulate(evaluator)
                    || done.is_multiple_of(STINT) && is_past(self.deadline)
                {
                    break;
                }
            }
            job.done.get_or_init(|| search.counts);
        }
    }
}

impl Search {
    /// The most simulations for the next round, and the most threads that it can keep busy.
    fn round_size(&self, most: u64) -> (u64, usize) {
        let total = if self.tree[ROOT].is_spent() { 0 } else { (self.visits() / GROWTH).min(most) };
        (total, ((total / LEAST_SHARE) as usize).min(self.tree.most_threads()))
    }

    fn play_round(
        &mut self,
        evaluators: &mut [Box<dyn Evaluator>],
        most: u64,
        deadline: Option<Instant>,
    ) {
        let threads = evaluators.len();
        if !self.tree.has_room_for(threads) {
            self.tree.make_room();
        }
        let (total, mut jobs) = (most.min(MOST_SHARE * threads as u64), Vec::new());
        self.deal(&mut vec![ROOT as u32], total, total / (BRANCHES * threads as u64), &mut jobs);
        jobs.sort_by_key(|job| Reverse(job.simulations));
        let (settings, game) = (self.settings, &self.root().clone());
        let round = Round { jobs: &jobs, next: 0.into(), settings, game, deadline };
        let (own, others) = evaluators.split_first_mut().expect("a team has a thread");
        self.tree.lend(threads, |loan| {
            rayon::in_place_scope(|scope| {
                for evaluator in others {
                    scope.spawn(|_| round.work(loan, &mut **evaluator));
                }
                round.work(loan, &mut **own);
            });
        });
        jobs.iter().for_each(|job| self.gather(job));
    }

    /// Shares simulations among the branches below `path`, as selection would if no value changed.
    fn deal(&mut self, path: &mut Vec<u32>, simulations: u64, largest: u64, jobs: &mut Vec<Job>) {
        let index = path[path.len() - 1] as usize;
        let node = self.tree[index];
        let is_known = u64::from(node.visits) > 2 * simulations;
        if simulations <= largest || !is_known || !node.is_expanded() || node.proof != Proof::Open {
            let moves = path[1..].iter().map(|&node| self.tree[node as usize].mv).collect();
            return jobs.push(Job {
                path: path.clone(),
                moves,
                simulations,
                done: OnceLock::new(),
            });
        }
        // Each chosen child, and what it was before.
        let mut chosen: Vec<(usize, Node)> = Vec::new();
        let mut left = simulations as u32;
        while left > 0 {
            let index = self.select(index);
            let child = &mut self.tree[index];
            let known =
                chosen.iter().find(|&&(known, _)| known == index).map(|&(_, before)| before);
            let before = known.unwrap_or(*child);
            chosen.extend(known.is_none().then_some((index, before)));
            let visits = (1 + child.visits / 32).min(left);
            child.visits += visits;
            left -= visits;
            // One lucky visit would otherwise earn a move the whole round.
            let excess = child.visits as f32 / before.visits.max(1) as f32 - TRUSTED_GROWTH;
            child.mean =
                if before.visits == 0 { -1.0 } else { before.mean - DOUBT * excess.max(0.0) };
        }
        for (child, before) in chosen {
            let share = self.tree[child].visits - before.visits;
            self.tree[child] = before;
            path.push(child as u32);
            self.deal(path, share.into(), largest, jobs);
            path.pop();
        }
    }

    /// Passes up what was found in a branch.
    fn gather(&mut self, job: &Job) {
        let (depth, Some(mut done)) = (job.moves.len(), job.done.get().copied()) else { return };
        let proof = self.tree[job.path[depth] as usize].proof;
        if proof != Proof::Open {
            self.tree.prove(&job.path, proof);
        }
        if proof == Proof::Draw {
            // Selection goes on choosing a draw until it has had its visits.
            self.tree.back_up(&job.path[depth..], (job.simulations - done.simulations) as u32, 0.0);
            done.simulations = job.simulations;
        }
        if done.simulations > 0 {
            let value = done.gain / done.simulations as f64;
            self.tree.back_up(&job.path[..depth], done.simulations as u32, -value as f32);
        }
        self.counts.simulations += done.simulations;
        self.counts.evaluations += done.evaluations;
        self.counts.total_depth += done.total_depth + done.simulations * depth as u64;
        self.counts.deepest = self.counts.deepest.max(done.deepest + depth);
    }
}
