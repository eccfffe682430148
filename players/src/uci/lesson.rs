//! A game's first lesson, which goes on while the engine plays that game.
//!
//! A thread watches the run and prepares each new net, so that taking it up costs a move no time.

use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use andernach_network::LoadedNet;
use andernach_rules::Variant;
use andernach_store::{DataFolder, Series};
use andernach_support::Result;

use crate::{ProcessState, Subprocess, Task, checkpoints};

/// How long the engine lets a GUI wait for the lesson, in all. python-chess and Cute Chess give up
/// on `readyok` after 10 seconds.
const PATIENCE: Duration = Duration::from_secs(5);
const LOOK_EVERY: Duration = Duration::from_millis(200);

pub enum News {
    Net { net: LoadedNet, message: String },
    Ended { message: String },
}

pub struct Lesson {
    news: Receiver<News>,
    started: Instant,
    /// Dropping the sender ends the thread.
    watcher: Option<(Sender<()>, JoinHandle<()>)>,
}

struct Watcher {
    job: Subprocess,
    data: DataFolder,
    variant: Variant,
    /// That of the last net that was sent.
    step: Option<u64>,
}

impl Watcher {
    fn newer_net(&mut self) -> Option<News> {
        let game = self.data.find(&self.variant)?;
        if game.run.numbers(Series::Nets).ok()?.pop() <= self.step {
            return None;
        }
        let net = checkpoints::newest(&game.run, &|_| {}).ok()?;
        self.step = Some(net.origin.step);
        let whole = self.data.first_lesson.as_secs_f64();
        let done = game.useful_seconds.min(whole);
        let message = format!("learning {}: {done:.0} of {whole:.0} seconds", self.variant);
        Some(News::Net { net: LoadedNet::new(Some(&net)), message })
    }

    fn run(mut self, news: &Sender<News>, stop: &Receiver<()>) {
        while stop.recv_timeout(LOOK_EVERY) == Err(RecvTimeoutError::Timeout) {
            // The state is read first, so that an ended job's last net is not missed.
            let state = self.job.state();
            if let Some(net) = self.newer_net() {
                let _ = news.send(net);
            }
            let message = match state {
                ProcessState::Running => continue,
                ProcessState::Failed(why) => format!("error: cannot learn {}: {why}", self.variant),
                _ => format!("learned {}; \"andernach learn\" trains it further", self.variant),
            };
            let _ = news.send(News::Ended { message });
            return;
        }
    }
}

impl Lesson {
    pub fn start(variant: &Variant, threads: usize) -> Result<Lesson> {
        let data = DataFolder::of_user()?;
        let job = Task::learn(&data, variant, None, threads)?.start()?;
        let watcher = Watcher { job, data, variant: variant.clone(), step: None };
        let (news_sender, news) = mpsc::channel();
        let (stop_sender, stop) = mpsc::channel();
        let thread = std::thread::spawn(move || watcher.run(&news_sender, &stop));
        Ok(Lesson { news, started: Instant::now(), watcher: Some((stop_sender, thread)) })
    }

    /// The next news, if there is any. If it `may_wait`, a lesson that has just begun is waited for.
    pub fn news(&self, may_wait: bool) -> Option<News> {
        let patience = if may_wait { PATIENCE } else { Duration::ZERO };
        self.news.recv_timeout(patience.saturating_sub(self.started.elapsed())).ok()
    }
}

impl Drop for Lesson {
    fn drop(&mut self) {
        if let Some((stop, thread)) = self.watcher.take() {
            drop(stop);
            let _ = thread.join();
        }
    }
}
