//! Following a run: where it stands, its curves, and one of its latest games.

mod charts;
mod standing;

use andernach_analysis::report::count;
use andernach_answers::ruleset_of;
use andernach_messages::{self as messages, Loaded, Tag};
use andernach_store::{Progress, Run, Series, ShardId};
use anyhow::{Context, Result, ensure};
use axum::extract::{Path, State};
use rand::seq::IndexedRandom;

use self::standing::Standing;
use crate::{Answer, Library, Shared, answer};

/// The most saves that a curve shows. A longer run's are thinned out.
const MAX_POINTS: usize = 80;

/// A game of the newest shard, from among those that start with the fewest random moves.
fn recent_game(library: &Library, run: &Run, latest: &Progress) -> Result<Option<Loaded>> {
    let workers = latest.workers.iter().filter(|worker| worker.shards > 0);
    let Some(worker) = workers.max_by(|a, b| a.last_seen.total_cmp(&b.last_seen)) else {
        return Ok(None);
    };
    let id = ShardId { worker: worker.name.clone(), sequence: worker.shards - 1 };
    let Some(shard) = run.games(&id)? else { return Ok(None) };
    let fewest = shard.games.iter().map(|game| game.random_plies).min();
    let games: Vec<_> =
        shard.games.iter().filter(|game| Some(game.random_plies) == fewest).collect();
    let Some(played) = games.choose(&mut rand::rng()) else { return Ok(None) };
    let game = played.replay(run.variant()).map_err(anyhow::Error::msg)?;
    let mut loaded = andernach_answers::loaded(&library.contents, &game, &[])?;
    let player = format!("step {}", shard.header.net);
    loaded.tags = Some(["White", "Black"].map(|side| Tag(side.into(), player.clone())).into());
    Ok(Some(loaded))
}

/// A run that has been deleted reads like one that has saved nothing yet, but for its manifest.
pub fn check_exists(run: &Run) -> Result<()> {
    let location = run.location();
    let found = Run::find(andernach_store::storage(location.as_ref())?)?;
    ensure!(found.is_some(), "the run {location} is gone: it has been deleted or moved");
    Ok(())
}

fn describe(library: &Library, index: usize) -> Result<messages::Run> {
    let run = &library.run(index).context("there is no such run; reload the page")?;
    let files = run.files_after(Series::Progress, None)?;
    if files.is_empty() {
        check_exists(run)?;
    }
    let stride = files.len().div_ceil(MAX_POINTS).max(1);
    let thinned = files.iter().rev().step_by(stride).rev().map(|&(number, _)| number);
    let saves = run.progress(thinned).collect::<Result<Vec<_>, _>>()?;
    let latest = saves.last().cloned().unwrap_or_default();
    let standing = Standing::of(run, &files, &latest)?;
    let totals = &latest.totals;
    let summary = format!(
        "{}: {} games and {} steps in {:.1} minutes of training.",
        run.variant(),
        count(totals.games),
        count(totals.steps),
        totals.seconds / 60.0
    );
    let lately = latest.gain.map(|gain| format!(" Lately: {gain}.")).unwrap_or_default();
    Ok(messages::Run {
        save: files.last().map(|&(number, _)| number),
        ruleset: ruleset_of(run.variant())?,
        state: standing.state(),
        standing: format!("{standing}. {}", standing::progress(&latest)),
        figures: format!("{}{lately}", standing::ratings(&latest)),
        summary,
        warnings: latest.warnings.clone(),
        charts: charts::all(&saves, &latest).into(),
        game: recent_game(library, run, &latest).ok().flatten(),
    })
}

pub async fn run(State(app): Shared, Path(index): Path<usize>) -> Answer {
    answer(move || describe(&app.library, index)).await
}
