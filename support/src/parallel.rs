//! Does numbered jobs on several threads, with the results in the jobs' order.
//!
//! Each thread takes the next number from a shared counter, and sends its result to the calling
//! thread. There a result that comes early is kept until all those before it have been handed on.

use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU64, Ordering};

/// The results for each thread that may wait in the channel before the threads must pause.
const QUEUED_PER_THREAD: usize = 4;

/// Does the `jobs` on a thread for each of the `states`, and hands their results to `take` in the
/// jobs' order until it breaks. So the first results do not favour quick jobs, such as short
/// games, and nothing depends on the number of threads.
///
/// A state is what a thread keeps from job to job, such as a searcher.
pub fn in_order<State: Send, T: Send, B>(
    jobs: Range<u64>,
    states: &mut [State],
    work: impl Fn(&mut State, u64) -> T + Sync,
    mut take: impl FnMut(T) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let next_to_start = &AtomicU64::new(jobs.start);
    let work = &work;
    let (sender, receiver) = crossbeam_channel::bounded(QUEUED_PER_THREAD * states.len());
    std::thread::scope(|scope| {
        for state in states {
            let sender = sender.clone();
            scope.spawn(move || {
                loop {
                    let job = next_to_start.fetch_add(1, Ordering::Relaxed);
                    // Sending fails once `take` has broken off.
                    if job >= jobs.end || sender.send((job, work(state, job))).is_err() {
                        break;
                    }
                }
            });
        }
        drop(sender);

        let mut next_to_take = jobs.start;
        let mut finished = BTreeMap::new();
        for (job, result) in receiver {
            finished.insert(job, result);
            while let Some(result) = finished.remove(&next_to_take) {
                next_to_take += 1;
                take(result)?;
            }
        }
        ControlFlow::Continue(())
    })
}
