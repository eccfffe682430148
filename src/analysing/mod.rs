//! What `analyse` does with a position, a file of positions, or a file of games.
//!
//! An [`Analyst`] answers a [`Question`] about one position. For a file, several analysts take a
//! position each, which is faster than several threads in one search.

mod games;
mod position;

use andernach_network::LoadedNet;
use andernach_players::{NetSearcher, SearchOptions};
use andernach_rules::Game;
use andernach_search::{Evaluator, Limits};
use andernach_support::{in_order, refuse};
use anyhow::Result;

pub use self::games::annotate;
pub use self::position::Answer;
use crate::common;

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

/// Does numbered jobs side by side, and hands over their results in order.
fn share_out<T: Send>(
    analysts: &mut [Analyst],
    jobs: usize,
    work: impl Fn(&mut Analyst, usize) -> T + Sync,
    mut take: impl FnMut(T),
) -> Result<()> {
    let stop = common::interruption();
    let work = |analyst: &mut Analyst, job: u64| work(analyst, job as usize);
    let flow = in_order(0..jobs as u64, analysts, work, |result| {
        take(result);
        common::break_if_stopped(stop)
    });
    if flow.is_break() {
        refuse!("stopped before the end of the file");
    }
    Ok(())
}

/// Answers the question for each position, in order.
pub fn answer_all(
    analysts: &mut [Analyst],
    games: &[Game],
    question: &Question,
    take: impl FnMut(Answer),
) -> Result<()> {
    share_out(analysts, games.len(), |analyst, index| analyst.answer(&games[index], question), take)
}
