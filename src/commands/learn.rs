//! `learn`: trains on, lists or removes the games that the program has learned by itself.

use std::sync::atomic::Ordering;
use std::time::Duration;

use andernach_players::kinship::comes_with_net;
use andernach_rules::Variant;
use andernach_selfplay::Lesson;
use andernach_store::{DataFolder, LearnedGame};
use andernach_support::{duration, refuse};
use anyhow::Result;
use serde_json::{Value, json};

use crate::common::{self, Common};
use crate::output::{self, Meter, clock, count, table};

/// Learns a game that comes without a net, for every other command to play. With no --variant,
/// lists what has been learned
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach learn --variant capablanca --time 10m")]
pub struct Args {
    /// Learn for this much longer, as in 90s, 10m or 2h [default: until it has had 30s]
    #[arg(long, value_name = "T", value_parser = duration)]
    time: Option<Duration>,
    /// Deletes what has been learned of the game
    #[arg(long, conflicts_with = "time")]
    remove: bool,
}

fn print(games: &[LearnedGame], if_none: &str, common: &Common) -> Result<()> {
    let mut listed: Vec<Value> = Vec::new();
    let mut rows = Vec::new();
    for game in games {
        let variant = game.run.variant();
        let totals = game.run.latest_progress()?.totals;
        let bytes = game.bytes();
        listed.push(json!({
            "variant": variant.name(),
            "rules": variant.changed_rules(),
            "run": game.run.location(),
            "seconds": totals.seconds,
            "games": totals.games,
            "steps": totals.steps,
            "bytes": bytes,
        }));
        rows.push(vec![
            variant.to_string(),
            clock(totals.seconds),
            count(totals.games),
            count(bytes.div_ceil(1 << 20)),
            game.run.location(),
        ]);
    }
    let heading = ["game", "learned for", "games", "MB", "run"];
    let text = || if games.is_empty() { if_none.into() } else { table(&heading, rows) };
    common.print(&json!({ "learned": listed }), text)
}

fn remove(data: &DataFolder, variant: &Variant, common: &Common) -> Result<()> {
    let run = data.run_path(variant);
    if !run.exists() {
        refuse!("{variant} has not been learned; \"andernach learn\" lists the games that have");
    }
    if !DataFolder::remove(&run)? {
        refuse!("another process is learning {variant}; stop it first");
    }
    let place = run.display().to_string();
    common.print(&json!({ "removed": place }), || format!("Removed {place}."))
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let data = DataFolder::of_user()?;
    if common.variant.is_none() && common.rules.is_empty() {
        if args.remove || args.time.is_some() {
            refuse!("say which game, with --variant");
        }
        let if_none = format!("No game has been learned yet, in {}.", data.runs_folder().display());
        return print(&data.games(), &if_none, common);
    }
    let variant = &common.variant_or(None)?;
    if args.remove {
        return remove(&data, variant, common);
    }
    if comes_with_net(variant) {
        refuse!(
            "{variant} comes with a net; to train that further, give train --init builtin and a \
             --run of your own"
        );
    }

    let stop = common::interruption();
    let meter = Meter::start();
    let threads = common.threads();
    let lesson = Lesson { data: &data, variant, time: args.time, threads, observer: &meter, stop };
    let game = lesson.give()?;
    drop(meter);
    if stop.load(Ordering::Relaxed) {
        output::note("stopped; what it has learned so far is saved");
    }
    print(game.as_slice(), "Nothing has been learned.", common)
}
