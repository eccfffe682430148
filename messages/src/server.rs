//! What only a server has: runs to watch, and long jobs.

use serde::Serialize;

use crate::{Loaded, Ruleset};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum JobKind {
    /// The page starts this by itself, and any other job may take its place.
    FirstLesson,
    Learning,
    Study,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum JobState {
    Running,
    Finished,
    Stopped,
    Failed,
}

/// The server's last job, which may have ended.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct WorkshopJob {
    pub kind: JobKind,
    pub game: String,
    /// Whether that is the game that was asked about.
    pub is_on_view: bool,
    pub state: JobState,
    /// What it is doing, or why it failed.
    pub message: String,
    /// The seconds since it began.
    pub spent: f64,
    /// The seconds that it was given.
    pub seconds: f64,
}

/// How much training a game has had.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Learned {
    pub seconds: f64,
    pub games: u64,
    pub run: String,
}

/// Where learning and studying stand for one game.
#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Workshop {
    pub can_learn: bool,
    pub job: Option<WorkshopJob>,
    pub learned: Option<Learned>,
    /// The address of its study's report.
    pub report: Option<String>,
}

#[derive(Clone, Copy, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub enum RunState {
    Live,
    Finished,
    Stalled,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct RunChart {
    pub svg: String,
    pub caption: String,
    /// Whether it has anything to show yet.
    pub has_line: bool,
}

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
#[serde(rename_all = "camelCase")]
pub struct Run {
    /// The number of its last save.
    pub save: Option<u64>,
    pub ruleset: Ruleset,
    pub state: RunState,
    pub standing: String,
    pub summary: String,
    /// The ratings behind the standing.
    pub figures: String,
    pub warnings: Vec<String>,
    pub charts: Vec<RunChart>,
    pub game: Option<Loaded>,
}
