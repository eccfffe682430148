//! A run's curves, and one of its latest games.

use andernach_analysis::report::{Axis, Chart, Mark, Point, count};
use andernach_store::{PhaseProgress, Progress, Run, Series, ShardId};
use anyhow::{Context, Result};
use axum::Json;
use axum::extract::{Path, State};
use rand::seq::IndexedRandom;
use serde_json::{Value, json};

use crate::{Library, Outcome, Shared, blocking, position};

const MOST_POINTS: usize = 80;

fn steps() -> Axis {
    Axis::Number("training steps".into())
}

fn rating(latest: &Progress) -> Chart {
    let caption = "Rating by games against the baselines and earlier nets, with 95% intervals.";
    let rated = latest.ratings.iter().filter(|rating| rating.games >= 20);
    let nets: Vec<Point> = rated
        .clone()
        .filter_map(|r| Some(Point { x: r.step? as f64, y: r.elo, interval: Some(r.interval) }))
        .collect();
    let span = [0.0, nets.last().map_or(1.0, |point| point.x)];
    let chart = Chart::new(caption, Mark::Lines, steps(), Axis::Number("Elo above random".into()))
        .guide(0.0, 0.0)
        .series("the net", nets);
    let baselines = rated.filter(|rating| rating.step.is_none() && rating.elo != 0.0);
    baselines.fold(chart, |chart, baseline| {
        chart.series(&baseline.player, span.map(|x| Point::at(x, baseline.elo)))
    })
}

fn by_phase(
    saves: &[Progress],
    (caption, title): (&str, &str),
    read: fn(&PhaseProgress) -> Option<f64>,
) -> Chart {
    let phases = saves.last().map_or(&[][..], |latest| &latest.recent.phases).iter().enumerate();
    phases.fold(
        Chart::new(caption, Mark::Lines, steps(), Axis::Number(title.into())),
        |chart, (slot, phase)| {
            let points = saves.iter().filter_map(|save| {
                Some(Point::at(save.totals.steps as f64, read(save.recent.phases.get(slot)?)?))
            });
            chart.series(&phase.rule, points)
        },
    )
}

fn throughput(saves: &[Progress]) -> Chart {
    let points = saves.windows(2).filter_map(|pair| {
        let (before, now) = (&pair[0].totals, &pair[1].totals);
        let (simulations, seconds) =
            (now.simulations.saturating_sub(before.simulations), now.seconds - before.seconds);
        (seconds > 1.0).then(|| Point::at(now.steps as f64, simulations as f64 / seconds / 1000.0))
    });
    let axis = Axis::Number("thousand simulations/s".into());
    Chart::new("Throughput of all workers together.", Mark::Lines, steps(), axis)
        .guide(0.0, 0.0)
        .series("", points)
}

fn endings(saves: &[Progress]) -> Chart {
    let games = |save: &Progress, reason: Option<&String>| -> u64 {
        let all = save.recent.phases.iter().flat_map(|phase| &phase.endings);
        all.filter(|(why, _)| reason.is_none_or(|reason| reason == *why))
            .map(|(_, games)| games)
            .sum()
    };
    let reasons =
        saves.iter().flat_map(|save| &save.recent.phases).flat_map(|phase| phase.endings.keys());
    let chart =
        Chart::new("How the games end.", Mark::Lines, steps(), Axis::Percent("games".into()))
            .guide(0.0, 0.0);
    reasons.collect::<std::collections::BTreeSet<_>>().into_iter().fold(chart, |chart, reason| {
        let share = |save: &Progress| {
            Point::at(
                save.totals.steps as f64,
                games(save, Some(reason)) as f64 / games(save, None) as f64,
            )
        };
        chart.series(reason, saves.iter().filter(|save| games(save, None) > 0).map(share))
    })
}

fn recent_game(library: &Library, run: &Run, latest: &Progress) -> Result<Option<Value>> {
    let newest = latest
        .workers
        .iter()
        .filter(|worker| worker.shards > 0)
        .max_by(|a, b| a.last_seen.total_cmp(&b.last_seen));
    let id =
        newest.map(|worker| ShardId { worker: worker.name.clone(), sequence: worker.shards - 1 });
    let Some(shard) = id.map(|id| run.games(&id)).transpose()?.flatten() else { return Ok(None) };
    let fewest = shard.games.iter().map(|game| game.random_plies).min();
    let games: Vec<_> =
        shard.games.iter().filter(|game| Some(game.random_plies) == fewest).collect();
    let Some(played) = games.choose(&mut rand::rng()) else { return Ok(None) };
    let mut game =
        position::loaded(library, &played.replay(run.variant()).map_err(anyhow::Error::msg)?, &[])?;
    game["tags"] =
        json!(["White", "Black"].map(|side| (side, format!("step {}", shard.header.net))));
    Ok(Some(game))
}

fn describe(library: &Library, index: usize) -> Result<Value> {
    let run = library.runs.get(index).context("there is no such run; reload the page")?;
    let numbers = run.numbers(Series::Progress)?;
    let thinned = numbers.iter().rev().step_by(numbers.len().div_ceil(MOST_POINTS).max(1)).rev();
    let saves = run.progress(thinned.copied()).collect::<Result<Vec<_>, _>>()?;
    let latest = saves.last().cloned().unwrap_or_default();
    let charts = [
        rating(&latest),
        by_phase(&saves, ("The value's cross-entropy, by phase.", "value loss"), |phase| {
            phase.value_loss
        }),
        by_phase(&saves, ("The policy's cross-entropy, by phase.", "policy loss"), |phase| {
            phase.policy_loss
        }),
        throughput(&saves),
        endings(&saves),
    ];
    let totals = &latest.totals;
    Ok(json!({
        "save": numbers.last(),
        "summary": format!(
            "{}: {} games and {} steps in {:.1} minutes of training.",
            run.variant(), count(totals.games), count(totals.steps), totals.seconds / 60.0
        ),
        "warnings": latest.warnings,
        "charts": charts.map(|chart| json!({ "svg": chart.svg(), "caption": chart.caption })),
        "game": recent_game(library, run, &latest).ok().flatten(),
    }))
}

pub async fn run(State(app): Shared, Path(index): Path<usize>) -> Outcome<Json<Value>> {
    blocking(move || Ok(Json(describe(&app.library, index)?))).await
}
