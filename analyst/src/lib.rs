//! What `analyse` does with a position, a file of positions, or a file of games. Internal to
//! `andernach`: nothing here is stable.
//!
//! An [`Analyst`] answers a [`Question`] about one position. For a file, several analysts take a
//! position each, which is faster than several threads in one search.
//! Once a stop flag is set, all that was finished is kept.

mod annotation;
mod games;
mod position;
mod problem;
mod suite;

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering};

use andernach_bot::{NetSearcher, SearchOptions};
use andernach_network::LoadedNet;
use andernach_search::{Evaluator, Limits};
use andernach_support::in_order;
use anyhow::Result;

pub use self::annotation::AnnotatedMove;
pub use self::games::{AnnotatedGame, GamesTask, Shortfall};
pub use self::position::Answer;
pub use self::problem::Scoreboard;
pub use self::suite::SuiteTask;

/// What is asked of each position.
#[derive(Clone, Debug)]
pub enum Question {
    /// The net's value and policy, with no search.
    Raw,
    Search(Limits),
    /// Every first move that wins in so many moves.
    Mate(u8),
}

/// A search and a net, for one position at a time.
pub struct Analyst {
    searcher: NetSearcher,
    evaluator: Box<dyn Evaluator>,
}

impl Analyst {
    pub fn new(loaded_net: &LoadedNet, options: SearchOptions) -> Analyst {
        Analyst {
            searcher: NetSearcher::new(loaded_net.clone(), options),
            evaluator: loaded_net.evaluator(),
        }
    }

    /// Analysts for a file, who share the threads and the memory that the options give.
    pub fn several(
        loaded_net: &LoadedNet,
        options: SearchOptions,
        positions: usize,
    ) -> Vec<Analyst> {
        let count = options.threads.min(positions).max(1);
        let mut each = options.with_memory(options.pvs.memory / count);
        each.threads /= count;
        (0..count).map(|_| Analyst::new(loaded_net, each)).collect()
    }
}

/// Does numbered jobs side by side, and hands over their results in order. Once `stop` is set it
/// returns early, and drops the results that may have been cut short.
fn share_out<State: Send, T: Send>(
    states: &mut [State],
    jobs: usize,
    stop: &AtomicBool,
    work: impl Fn(&mut State, usize) -> T + Sync,
    mut take: impl FnMut(T) -> Result<()>,
) -> Result<()> {
    let work = |state: &mut State, job: u64| {
        let result = work(state, job as usize);
        (!stop.load(Ordering::Relaxed)).then_some(result)
    };
    let flow = in_order(0..jobs as u64, states, work, |result| match result.map(&mut take) {
        Some(Ok(())) => ControlFlow::Continue(()),
        Some(failure) => ControlFlow::Break(failure),
        None => ControlFlow::Break(Ok(())),
    });
    flow.break_value().unwrap_or(Ok(()))
}
