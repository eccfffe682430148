//! The long jobs that the page can ask for: learning a game, and a study of whether it is fair.
//!
//! There is one job at a time. It belongs to the server and not to a page, so it goes on when the tab
//! is closed, and every tab sees it. Its results are in the user's data folder.

mod nets;
pub mod reports;

use std::sync::Mutex;
use std::time::{Duration, Instant};

use andernach_messages::{self as messages, JobKind, JobState, Learned, Ruleset, WorkshopJob};
use andernach_players::kinship::comes_with_net;
use andernach_players::{ProcessState, Subprocess, Task};
use andernach_rules::Variant;
use andernach_store::DataFolder;
use andernach_support::lock;
use anyhow::{Result, bail, ensure};
use axum::Json;
use axum::extract::State;
use serde::Deserialize;

pub use self::nets::LearnedNets;
use crate::{Answer, App, Shared, answer};

const MAX_SECONDS: u64 = 7 * 86_400;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
enum Action {
    Look,
    FirstLesson,
    Learn { seconds: u64 },
    Study { seconds: u64 },
    Stop,
}

#[derive(Deserialize)]
pub struct Request {
    ruleset: Ruleset,
    action: Action,
}

/// The last job that was started, which may have ended.
struct LastJob {
    job: Subprocess,
    kind: JobKind,
    variant: Variant,
    started: Instant,
    time: Duration,
}

impl LastJob {
    fn describe(&mut self, on_view: &Variant) -> WorkshopJob {
        let (state, message) = match self.job.state() {
            ProcessState::Running => (JobState::Running, self.job.message()),
            ProcessState::Finished => (JobState::Finished, String::new()),
            ProcessState::Stopped => (JobState::Stopped, String::new()),
            ProcessState::Failed(why) => (JobState::Failed, why),
        };
        WorkshopJob {
            kind: self.kind,
            game: self.variant.to_string(),
            is_on_view: self.variant == *on_view,
            state,
            message,
            spent: self.started.elapsed().as_secs_f64(),
            seconds: self.time.as_secs_f64(),
        }
    }
}

pub struct Workshop {
    data: DataFolder,
    /// Whether this program can train.
    can_learn: bool,
    threads: usize,
    last: Mutex<Option<LastJob>>,
}

impl Workshop {
    pub fn new(data: DataFolder, can_learn: bool, threads: usize) -> Workshop {
        Workshop { data, can_learn, threads, last: Mutex::new(None) }
    }

    fn needs_first_lesson(&self, variant: &Variant) -> bool {
        let is_learned = self.data.find(variant).is_some_and(|game| self.data.is_ready(&game));
        self.can_learn && !is_learned && !comes_with_net(variant)
    }

    fn start(&self, kind: JobKind, variant: &Variant, time: Duration) -> Result<()> {
        ensure!(self.can_learn, "this andernach was built without libtorch, which training needs");
        let mut last = lock(&self.last);
        if let Some(last) = &mut *last
            && last.job.state() == ProcessState::Running
        {
            match (last.kind, kind) {
                (JobKind::FirstLesson, JobKind::FirstLesson) if last.variant == *variant => {
                    return Ok(());
                }
                (JobKind::FirstLesson, _) => {}
                (_, JobKind::FirstLesson) => return Ok(()),
                _ => bail!("the server is still busy with {}; stop that first", last.variant),
            }
        }
        // This waits until the last job has saved and ended.
        *last = None;
        let Workshop { data, threads, .. } = self;
        let task = match kind {
            JobKind::FirstLesson => Task::learn(data, variant, None, *threads),
            JobKind::Learning => Task::learn(data, variant, Some(time), *threads),
            JobKind::Study => Task::study(data, variant, time, *threads),
        };
        let job = task?.start()?;
        *last =
            Some(LastJob { job, kind, variant: variant.clone(), started: Instant::now(), time });
        Ok(())
    }

    fn act(&self, action: Action, variant: &Variant) -> Result<()> {
        let time = |seconds| {
            ensure!((1..=MAX_SECONDS).contains(&seconds), "choose from a second to a week");
            Ok(Duration::from_secs(seconds))
        };
        match action {
            Action::FirstLesson if self.needs_first_lesson(variant) => {
                self.start(JobKind::FirstLesson, variant, self.data.first_lesson)
            }
            Action::Learn { seconds } => self.start(JobKind::Learning, variant, time(seconds)?),
            Action::Study { seconds } => self.start(JobKind::Study, variant, time(seconds)?),
            Action::Stop => {
                if let Some(last) = &mut *lock(&self.last) {
                    last.job.stop();
                }
                Ok(())
            }
            Action::Look | Action::FirstLesson => Ok(()),
        }
    }
}

fn work(app: &App, request: Request) -> Result<messages::Workshop> {
    let workshop = &app.workshop;
    let variant = app.library.contents.variant_of(&request.ruleset)?;
    workshop.act(request.action, &variant)?;
    // The job is read first, so that one that has ended is never shown without its results.
    let job = lock(&workshop.last).as_mut().map(|last| last.describe(&variant));
    let mut learned = None;
    if let Some(game) = workshop.data.find(&variant) {
        app.library.add_run(&game.run);
        learned = Some(Learned {
            seconds: game.seconds,
            games: game.run.latest_progress()?.totals.games,
            run: game.run.location(),
        });
    }
    Ok(messages::Workshop {
        can_learn: workshop.can_learn,
        job,
        learned,
        report: reports::address(&workshop.data, &variant),
    })
}

/// Does what is asked, and says where the job and the game stand.
pub async fn respond(State(app): Shared, Json(request): Json<Request>) -> Answer {
    answer(move || work(&app, request)).await
}
