//! Saves the learner.
//!
//! A save writes the net, then the learner state, and then the progress file. Only after that does
//! it delete what the new files replace, so a crash at any point leaves a run that can go on.

use andernach_network::Net;
use andernach_store::{Progress, Run, Series};
use anyhow::Result;

use super::bookmark::Bookmark;
use super::faults::taken_over;
use super::ladder::is_milestone;
use super::retention::Retention;
use super::state::LearnerState;
use crate::config::Budgets;

/// The newest, and one to fall back to if that is damaged.
const KEPT_STATES: usize = 2;

pub fn put_net(run: &Run, net: &Net) -> Result<()> {
    run.put(Series::Nets, net.origin.step, &net.encode())?;
    Ok(())
}

pub struct Archive<'a> {
    run: &'a Run,
    next_save: u64,
    /// The bookmark of the last save.
    previous: Bookmark,
    /// The size of all the run's progress files.
    progress_bytes: u64,
    retention: Retention<'a>,
}

impl<'a> Archive<'a> {
    pub fn new(run: &'a Run, budget: Budgets, previous: Bookmark) -> Result<Archive<'a>> {
        let next_save =
            run.next_number(Series::LearnerStates)?.max(run.next_number(Series::Progress)?);
        let progress_bytes = run.sizes(Series::Progress)?.iter().map(|&(_, bytes)| bytes).sum();
        let retention = Retention::new(run, budget);
        Ok(Archive { run, next_save, previous, progress_bytes, retention })
    }

    pub fn save(&mut self, state: LearnerState, progress: &Progress) -> Result<()> {
        let run = self.run;
        let save = self.next_save;
        put_net(run, &state.snapshot.net()?)?;
        if !run.put(Series::LearnerStates, save, &state.encode())? {
            return Err(taken_over(run).into());
        }
        self.progress_bytes += run.put_progress(save, progress)?;
        self.next_save += 1;

        for &old in run.numbers(Series::LearnerStates)?.iter().rev().skip(KEPT_STATES) {
            run.delete(Series::LearnerStates, old)?;
        }
        for step in run.numbers(Series::Nets)? {
            if step < state.snapshot.origin.step && !is_milestone(step) {
                run.delete(Series::Nets, step)?;
            }
        }
        self.retention.enforce(&self.previous, &state.bookmark, self.progress_bytes)?;
        self.previous = state.bookmark;
        Ok(())
    }

    /// Present if the run was over its disk budget after the last save.
    pub fn warning(&self) -> Option<String> {
        self.retention.warning()
    }
}
