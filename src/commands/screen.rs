//! `screen`: trains a net for each setting on a stored run's games, and compares their losses on
//! games that were held out.

use std::path::PathBuf;

use andernach_analysis::mean_with_interval;
use andernach_files::out::{Claim, OutFolder};
use andernach_network::Loss;
use andernach_selfplay::config::Config;
use andernach_selfplay::screen::{Fitted, Screen, Screened};
use andernach_store::Run;
use andernach_support::refuse;
use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::json;

use crate::common::{self, Common};
use crate::output::{self, Meter, count, table};
use crate::trying::{self, Setting};

/// How the keys begin that have no effect on training from fixed games.
const UNSEEN: [&str; 5] = ["selfplay.", "learner.uses", "learner.window", "rating.", "budget."];

/// Compares training settings quickly, by how well each learns from a run's stored games
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach screen --run runs/first \
        --try inputs.pawns=false --try \"network.width=256 learner.rate=0.001\"")]
pub struct Args {
    /// A TOML file with the base settings
    config: Option<PathBuf>,
    /// The run whose games are used. It is only read
    #[arg(long, value_name = "DIR|URL")]
    run: PathBuf,
    /// Changes one of the base settings, as in learner.rate=0.001
    #[arg(long, value_name = "KEY=VALUE")]
    set: Vec<String>,
    /// A setting to compare with the base. To change several at once, separate them with spaces
    #[arg(long = "try", value_name = "SETTINGS")]
    tries: Vec<String>,
    /// The training steps of each net
    #[arg(long, value_name = "N", default_value_t = 1500)]
    steps: u32,
    /// About how many of the run's newest positions are used
    #[arg(long, value_name = "N", default_value_t = 2_000_000)]
    positions: u32,
    /// Starts each net from this one
    #[arg(long, value_name = "NET")]
    init: Option<String>,
    /// Keeps the nets here, for a match: the base's as 0.safetensors, and the others' from 1 on
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

/// One of a net's two losses.
#[derive(Serialize)]
struct Compared {
    /// The mean over all held-out positions.
    loss: f64,
    /// How far that is above the base's, as a fraction of it.
    change: f64,
    change_interval: [f64; 2],
}

#[derive(Serialize)]
struct Row<'a> {
    settings: &'a str,
    value: Compared,
    policy: Compared,
    cpu_seconds: f64,
    net: Option<PathBuf>,
}

fn held_out_positions(fitted: &Fitted) -> u64 {
    fitted.losses.iter().map(|block| block.samples).sum()
}

fn compare(own: &Fitted, base: &Fitted, part: fn(&Loss) -> f64) -> Compared {
    let total = |fitted: &Fitted| fitted.losses.iter().map(part).sum::<f64>();
    let base_block = total(base) / base.losses.len() as f64;
    let blocks = own.losses.iter().zip(&base.losses);
    let changes: Vec<f64> =
        blocks.map(|(own, base)| (part(own) - part(base)) / base_block).collect();
    let (change, change_interval) = mean_with_interval(&changes);
    Compared { loss: total(own) / held_out_positions(own) as f64, change, change_interval }
}

fn cells(number: usize, row: &Row) -> Vec<String> {
    let mut cells = vec![row.settings.to_owned()];
    for Compared { loss, change, change_interval } in [&row.value, &row.policy] {
        let reach = change_interval[1] - change;
        let change = format!("{:+.1} ± {:.1}%", 100.0 * change, 100.0 * reach);
        cells.extend([format!("{loss:.4}"), if number == 0 { String::new() } else { change }]);
    }
    cells.push(format!("{:.1}", row.cpu_seconds));
    cells
}

/// Refuses a setting that stored games cannot show, since it would read as "no difference".
fn check_judgeable(settings: &[Setting]) -> Result<()> {
    for Setting { name, config } in &settings[1..] {
        let changes = config.changes_from(&settings[0].config);
        let is_unseen = |change: &&String| UNSEEN.iter().any(|key| change.starts_with(key));
        if let Some(change) = changes.iter().find(is_unseen) {
            refuse!(
                "--try {name:?} changes {change}, which a screen cannot judge, since its games \
                 are fixed; try it with sweep"
            );
        }
    }
    Ok(())
}

fn net_name(number: usize) -> String {
    format!("{number}.safetensors")
}

fn print(
    args: &Args,
    settings: &[Setting],
    screened: &Screened,
    seed: u64,
    common: &Common,
) -> Result<()> {
    let base = &screened.fitted[0];
    let mut rows = Vec::new();
    for (number, (setting, fitted)) in settings.iter().zip(&screened.fitted).enumerate() {
        rows.push(Row {
            settings: &setting.name,
            value: compare(fitted, base, |loss| loss.value),
            policy: compare(fitted, base, |loss| loss.policy),
            cpu_seconds: fitted.cpu_seconds,
            net: args.out.as_ref().map(|out| out.join(net_name(number))),
        });
    }
    let json = json!({
        "steps": args.steps,
        "seed": seed,
        "training_positions": screened.training_positions,
        "held_out_positions": held_out_positions(base),
        "settings": rows,
    });
    common.print(&json, || {
        let heading = ["settings", "value loss", "change", "policy loss", "change", "CPU seconds"];
        let lines = rows.iter().enumerate().map(|(number, row)| cells(number, row));
        format!(
            "{} steps on {} positions, scored on {} others; seed {seed}\n{}\n{}",
            count(args.steps),
            count(screened.training_positions),
            count(held_out_positions(base)),
            table(&heading, lines).trim_end(),
            output::wrapped(
                "A lower loss is better. The intervals allow only for which games were set aside \
                 as the test; try another --seed to see the luck of training. A loss says nothing \
                 about speed, so decide by a match."
            )
        )
    })
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let run = Run::open(&args.run)?;
    let base = trying::changes(args.config.as_deref(), &args.set, common)?;
    if base.variant(run.variant())? != *run.variant() {
        refuse!(
            "{} has games of {}, and of no other rules; leave the variant out",
            run.location(),
            run.variant()
        );
    }
    let init = trying::init(args.init.as_deref(), &base, run.variant())?;
    let settings =
        trying::settings(&base, &args.tries, run.variant(), &Config::starting_from(init.as_ref()))?;
    check_judgeable(&settings)?;
    let configs: Vec<_> = settings.iter().map(|setting| setting.config.clone()).collect();

    let names: Vec<String> = (0..settings.len()).map(net_name).collect();
    let results: Vec<&str> = names.iter().map(String::as_str).collect();
    let inputs: Vec<PathBuf> = args.init.iter().map(PathBuf::from).collect();
    let claim = Claim { command: "screen", results: &results, inputs: &inputs };
    let out = args.out.as_ref().map(|path| OutFolder::claim(path, claim)).transpose()?;

    let screen = Screen {
        run: &run,
        configs: &configs,
        init: init.as_ref(),
        steps: args.steps.into(),
        positions: args.positions.into(),
        seed: base.seed.unwrap_or_else(|| common.seed()),
        threads: common.threads(),
        stop: common::interruption(),
    };
    let screened = screen.run(&Meter::start())?;
    if let Some(out) = &out {
        for (name, fitted) in names.iter().zip(&screened.fitted) {
            out.write(name, fitted.net.encode())?;
        }
        if screened.fitted.len() == settings.len() {
            out.remove_outdated()?;
        }
    }
    if !screened.fitted.is_empty() {
        print(&args, &settings, &screened, screen.seed, common)?;
    }
    if screened.fitted.len() < settings.len() {
        bail!("stopped after {} of the {} settings", screened.fitted.len(), settings.len());
    }
    Ok(())
}
