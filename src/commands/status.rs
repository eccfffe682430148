//! `status`: a run's last saved progress, and what is missing from its files. `train` ends with it.

use std::path::PathBuf;

use andernach_store::{Progress, Recent, Run, Series};
use anyhow::Result;
use serde_json::json;

use crate::common::Common;
use crate::output::{self, clock, count, table};

/// Shows where a run stands, also while it trains
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach status runs/first")]
pub struct Args {
    /// The run's directory, or s3://BUCKET/NAME
    #[arg(value_name = "DIR|URL")]
    run: PathBuf,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    print(&Run::open(&args.run)?, common)
}

/// The run's last whole progress, whose warnings also name what is missing or damaged.
fn examine(run: &Run) -> Result<Progress> {
    let (mut progress, faults) = run.last_save()?;
    progress.warnings.extend(faults);
    let gaps = run.inventory(&progress)?.gaps;
    progress.warnings.extend(gaps.into_iter().map(|gap| gap.message));
    progress.warnings.extend(run.lost_net(&progress)?);
    if progress.totals.steps > 0 && run.numbers(Series::Configs)?.is_empty() {
        let place = run.location();
        progress
            .warnings
            .push(format!("{place} has lost its settings; train restores them, or asks for them"));
    }
    Ok(progress)
}

pub fn print(run: &Run, common: &Common) -> Result<()> {
    let mut progress = examine(run)?;
    let remote = run.remote_workers()?;
    progress.workers.retain(|worker| remote.iter().all(|other| other.name != worker.name));
    let has_remote = !remote.is_empty();
    progress.workers.extend(remote);
    let net = run.numbers(Series::Nets)?.last().map(|&step| run.place(Series::Nets, step));
    let json = output::joined(
        json!({
            "run": run.location(),
            "variant": run.variant().name(),
            "rules": run.variant().changed_rules(),
            "seed": run.manifest.seed,
            "net": net,
            "simulations_per_second": progress.totals.simulations_per_second(),
            "rating": progress.rating(),
        }),
        &progress,
    );
    common.print(&json, || {
        let mut parts = vec![summary(run, &progress, net.as_deref())];
        parts.extend(progress.recent.mean_plies.map(|plies| recent_games(&progress.recent, plies)));
        parts.extend((!progress.ratings.is_empty()).then(|| ladder(&progress)));
        parts.extend(has_remote.then(|| workers(&progress)));
        parts.extend(progress.warnings.iter().map(|warning| format!("Warning: {warning}.\n")));
        parts.extend(progress.gain.map(|gain| {
            format!("The net gained {gain}, by {} games between the two.\n", count(gain.games))
        }));
        parts.join("\n")
    })
}

fn summary(run: &Run, progress: &Progress, net: Option<&str>) -> String {
    let totals = &progress.totals;
    let share = |seconds: f64| 100.0 * seconds / totals.cpu_seconds.max(1e-9);
    let rest = totals.cpu_seconds - totals.learner_seconds - totals.rating_seconds;
    let each_move = progress.simulations_per_move.map(|count| format!(", now {count} a move"));
    let lines = [
        format!("run      {}: {}, seed {}", run.location(), run.variant(), run.manifest.seed),
        format!("net      {}", net.unwrap_or("none yet")),
        format!(
            "time     {}, with {} of CPU time: {:.0}% playing, {:.0}% learning, {:.0}% rating",
            clock(totals.seconds),
            clock(totals.cpu_seconds),
            share(rest.max(0.0)),
            share(totals.learner_seconds),
            share(totals.rating_seconds)
        ),
        format!(
            "played   {} games, {} positions, {} simulations/s{}",
            count(totals.games),
            count(totals.positions),
            count(totals.simulations_per_second() as u64),
            each_move.unwrap_or_default()
        ),
        format!(
            "learned  {} steps, now from the newest {} positions",
            count(totals.steps),
            count(progress.window)
        ),
    ];
    lines.join("\n") + "\n"
}

fn recent_games(recent: &Recent, plies: f64) -> String {
    let Recent { white_wins, draws, black_wins, unfinished, .. } = recent;
    let loss = |loss: Option<f64>| loss.map_or("-".into(), |loss| format!("{loss:.3}"));
    let rows = recent.phases.iter().map(|phase| {
        let endings: Vec<String> =
            phase.endings.iter().map(|(why, games)| format!("{why} {games}")).collect();
        vec![
            phase.rule.clone(),
            count(phase.samples),
            loss(phase.value_loss),
            loss(phase.policy_loss),
            endings.join(", "),
        ]
    });
    format!(
        "Latest games: White won {white_wins}, Black {black_wins}, {draws} drawn, {unfinished} \
         unfinished; {plies:.0} plies on average\n{}",
        table(&["phase", "samples", "value loss", "policy loss", "games ended by"], rows)
    )
}

/// The baselines, which have no step, and the newest nets.
fn ladder(progress: &Progress) -> String {
    const NEWEST: usize = 6;
    let first_new = progress.ratings.len().saturating_sub(NEWEST);
    let ratings = progress.ratings.iter().enumerate();
    let shown = ratings.filter(|&(place, rating)| rating.step.is_none() || place >= first_new);
    let rows = shown.map(|(_, rating)| {
        let [elo, low, high] =
            [rating.elo, rating.interval[0], rating.interval[1]].map(|elo| format!("{elo:.0}"));
        vec![rating.player.clone(), elo, low, high, count(rating.games)]
    });
    let elo = format!("Elo above {}", progress.ratings[0].anchor());
    let table = table(&["ladder", &elo, "95% from", "to", "games"], rows);
    format!("Some of the run's nets, rated by games against each other:\n{table}")
}

fn workers(progress: &Progress) -> String {
    let rows = progress.workers.iter().map(|worker| {
        let rate = worker.simulations_per_second.unwrap_or(0.0);
        let silence = andernach_store::now() - worker.last_seen;
        vec![worker.name.clone(), count(worker.games), count(rate as u64), clock(silence.max(0.0))]
    });
    let stale = progress.totals.stale_shards;
    let rejected = progress.totals.rejected_shards;
    let skipped = format!(
        "Skipped: {stale} shards of stale nets, and {rejected} that were damaged or of other rules."
    );
    format!("{}{skipped}\n", table(&["worker", "games", "simulations/s", "silent for"], rows))
}
