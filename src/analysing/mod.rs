//! What `analyse` does with a position, a file of positions, or a file of games.

mod games;
mod position;

use std::ops::ControlFlow;
use std::sync::atomic::Ordering;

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

/// One thread's means of answering.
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

    /// Analysts for a file, who share the threads and the memory of one.
    pub fn team(loaded_net: &LoadedNet, options: SearchOptions, positions: usize) -> Vec<Analyst> {
        let count = options.threads.min(positions).max(1);
        let mut each = options.with_memory(options.pvs.memory / count);
        each.threads /= count;
        (0..count).map(|_| Analyst::new(loaded_net, each)).collect()
    }
}

/// Does numbered jobs side by side, and hands over their results in order.
fn share_out<T: Send>(
    team: &mut [Analyst],
    jobs: usize,
    work: impl Fn(&mut Analyst, usize) -> T + Sync,
    mut take: impl FnMut(T),
) -> Result<()> {
    let stop = common::interruption();
    let flow = in_order(
        0..jobs as u64,
        team,
        |analyst, job| work(analyst, job as usize),
        |result| {
            take(result);
            if stop.load(Ordering::Relaxed) {
                ControlFlow::Break(())
            } else {
                ControlFlow::Continue(())
            }
        },
    );
    if flow.is_break() {
        refuse!("stopped before the end of the file");
    }
    Ok(())
}

/// Answers the question for each position, in order.
pub fn answer_all(
    team: &mut [Analyst],
    games: &[Game],
    question: &Question,
    take: impl FnMut(Answer),
) -> Result<()> {
    share_out(team, games.len(), |analyst, index| analyst.answer(&games[index], question), take)
}
