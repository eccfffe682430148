//! The learner state: the file from which a run goes on exactly where it was saved.
//!
//! It has the trainer's matrices in full precision, the bookmark and the ladder. If the newest
//! state is damaged the one before it is used, and if there is none, the newest net.

use andernach_network::tensors::Format;
use andernach_network::{Architecture, Net, Origin, Snapshot};
use andernach_players::checkpoints;
use andernach_store::{Run, Series, Totals};
use andernach_support::{Error, Observer, refuse};
use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::bookmark::Bookmark;
use super::faults::set_aside;
use super::ladder::Ladder;

const FORMAT: Format = Format { kind: "learner state", version: 1, half_precision: false };

#[derive(Serialize, Deserialize)]
struct Header {
    origin: Origin,
    #[serde(flatten)]
    architecture: Architecture,
    #[serde(flatten)]
    bookmark: Bookmark,
    ladder: Ladder,
}

pub struct LearnerState {
    pub snapshot: Snapshot,
    pub bookmark: Bookmark,
    pub ladder: Ladder,
}

impl LearnerState {
    pub fn encode(&self) -> Vec<u8> {
        let header = Header {
            origin: self.snapshot.origin,
            architecture: self.snapshot.architecture,
            bookmark: self.bookmark.clone(),
            ladder: self.ladder.clone(),
        };
        let matrices = self.snapshot.matrices();
        FORMAT.encode(&header, matrices.iter().map(|(name, matrix)| (name.as_str(), matrix)))
    }

    /// `like` is any net of the run, and `place` names the file in errors.
    fn decode(file: &[u8], like: &Net, place: String) -> andernach_support::Result<LearnerState> {
        let (header, matrices) =
            FORMAT.decode::<Header>(file).map_err(|e| checkpoints::error_at(e, place.clone()))?;
        let Header { origin, architecture, mut bookmark, ladder } = header;
        let snapshot = Snapshot::restore(like, origin, architecture, matrices)
            .map_err(|fault| Error::Damaged { place, fault })?;
        bookmark.totals.steps = origin.step;
        Ok(LearnerState { snapshot, bookmark, ladder })
    }

    /// That of the newest whole learner state. It only reads, so it needs no lock on the run.
    pub fn newest_bookmark(run: &Run) -> Result<Option<Bookmark>> {
        for save in run.numbers(Series::LearnerStates)?.into_iter().rev() {
            let file = run.get(Series::LearnerStates, save)?;
            if let Some((header, _)) = file.and_then(|file| FORMAT.decode::<Header>(&file).ok()) {
                return Ok(Some(header.bookmark));
            }
        }
        Ok(None)
    }

    /// Goes on from the newest whole learner state, or else from the newest whole net, or else from
    /// `first`, which must have the run's variant and kind of net.
    pub fn restore(run: &Run, observer: &dyn Observer, first: &Net) -> Result<LearnerState> {
        let newest = newest_whole_net(run, observer)?;
        let net = newest.as_ref().unwrap_or(first);
        if !net.architecture.is_like(&first.architecture) {
            refuse!(
                "the nets of {} are {:?}, unlike its config; start a new run from one with --init",
                run.location(),
                net.architecture
            );
        }
        for save in run.numbers(Series::LearnerStates)?.into_iter().rev() {
            let Some(file) = run.get(Series::LearnerStates, save)? else { continue };
            let place = run.place(Series::LearnerStates, save);
            let decoded = LearnerState::decode(&file, net, place).map(Some);
            if let Some(state) = set_aside(run, observer, Series::LearnerStates, save, decoded)? {
                withdraw_nets(run, observer, state.snapshot.origin.step)?;
                return Ok(state);
            }
        }
        LearnerState::from_net(run, observer, net)
    }

    /// The start of a new run, or of one that has lost its learner states.
    fn from_net(run: &Run, observer: &dyn Observer, net: &Net) -> Result<LearnerState> {
        let mut bookmark = Bookmark::default();
        let steps = net.origin.step;
        if steps > 0 {
            observer.warn(&format!(
                "{} has no learner state, so training goes on from the net of step {steps}",
                run.location()
            ));
            // The games are counted anew as they are read.
            let totals = run.latest_progress()?.totals;
            bookmark.totals = Totals { games: 0, positions: 0, simulations: 0, steps, ..totals };
        }
        Ok(LearnerState { snapshot: Snapshot::of(net), bookmark, ladder: Ladder::default() })
    }
}

/// Reads every net of the run, so that all the damaged ones are set aside.
fn newest_whole_net(run: &Run, observer: &dyn Observer) -> Result<Option<Net>> {
    let mut newest = None;
    for step in run.numbers(Series::Nets)? {
        let read = checkpoints::at_step(run, step);
        newest = set_aside(run, observer, Series::Nets, step, read)?.or(newest);
    }
    Ok(newest)
}

/// Takes out the nets of steps that are about to be trained again, which would pass for the new
/// ones. Those that a crash caught before any save are deleted. Those that were once saved are
/// kept in `undone/`, since the learner's state may have been put back by hand.
fn withdraw_nets(run: &Run, observer: &dyn Observer, steps: u64) -> Result<()> {
    let saved = run.latest_progress()?.totals.steps;
    let mut later = run.numbers(Series::Nets)?;
    later.retain(|&step| step > steps);
    let Some(last) = later.last() else { return Ok(()) };
    for &step in &later {
        if step <= saved {
            run.move_into("undone", Series::Nets, step)?;
        }
        run.delete(Series::Nets, step)?;
    }
    let fate =
        if later[0] <= saved { "those that were saved are in undone/" } else { "they are deleted" };
    observer.warn(&format!(
        "{} goes on from step {steps}, so its later nets, up to step {last}, no longer count; \
         {fate}",
        run.location()
    ));
    Ok(())
}
