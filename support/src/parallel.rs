use std::collections::BTreeMap;
use std::ops::{ControlFlow, Range};
use std::sync::atomic::{AtomicU64, Ordering};

/// Does numbered jobs on a thread for each of the `tools`, and hands their results to `take` in
/// the jobs' order until it breaks. So the first results do not favour quick jobs, such as short
/// games, and nothing depends on the number of threads.
pub fn in_order<Tool: Send, T: Send, B>(
    jobs: Range<u64>,
    tools: &mut [Tool],
    work: impl Fn(&mut Tool, u64) -> T + Sync,
    mut take: impl FnMut(T) -> ControlFlow<B>,
) -> ControlFlow<B> {
    let next = AtomicU64::new(jobs.start);
    let (sender, receiver) = crossbeam_channel::bounded(4 * tools.len());
    std::thread::scope(|scope| {
        for tool in tools {
            let (sender, next, work) = (sender.clone(), &next, &work);
            scope.spawn(move || {
                let numbers = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
                let mut numbers = numbers.take_while(|&job| job < jobs.end);
                // Sending fails once the taker has had enough.
                numbers.try_for_each(|job| sender.send((job, work(tool, job))).ok())
            });
        }
        drop(sender);
        let (mut due, mut early) = (jobs.start, BTreeMap::new());
        for (job, result) in receiver {
            early.insert(job, result);
            while let Some(result) = early.remove(&due) {
                due += 1;
                take(result)?;
            }
        }
        ControlFlow::Continue(())
    })
}
