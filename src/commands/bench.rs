use std::time::Duration;

use andernach_network::Simd;
use andernach_rules::Variant;
use andernach_selfplay::bench;
use andernach_support::refuse;
use anyhow::Result;
use serde_json::json;

use crate::common::{self, Common};
use crate::nets;
use crate::output::{count, table};

/// Measures the speed of self-play, learning and move generation on this machine
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach bench --net runs/first")]
pub struct Args {
    #[arg(long, default_value = nets::BUILTIN, help = nets::HELP)]
    net: String,
    /// How long each measurement takes
    #[arg(long, value_name = "T", default_value = "2s", value_parser = common::duration)]
    time: Duration,
    /// Instead, measures how fast a learner reads this run's shards
    #[cfg(feature = "torch")]
    #[arg(long, value_name = "DIR|URL", conflicts_with = "net")]
    run: Option<std::path::PathBuf>,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    #[cfg(feature = "torch")]
    if let Some(run) = &args.run {
        let [positions, bytes] =
            andernach_selfplay::ingest_rates(&andernach_store::Run::open(run)?, args.time)?;
        let json = json!({ "positions_per_second": positions, "bytes_per_second": bytes });
        return common.print(&json, || {
            format!(
                "{} positions and {} bytes a second",
                count(positions as u64),
                count(bytes as u64)
            )
        });
    }
    let named = nets::load(&args.net)?;
    let time = args.time;
    let threads = common.threads();
    let variant = nets::variant(common, [&named])?;
    let Some(net) = named.fit(&variant)?.net else {
        refuse!("there is no builtin net for {variant}; train one, and give it as --net");
    };
    if !net.architecture.is_sparse() {
        refuse!("bench measures sparse nets; for a resnet, see simulations_per_second in status");
    }
    let mut rows = Vec::new();
    let mut row = |what: String, rate: f64, base: Option<f64>| {
        let ratio = base.map_or(String::new(), |base| format!("{:.2}", rate / base));
        rows.push(vec![what, count(rate as u64), ratio]);
        rate
    };

    let best = Simd::best();
    let one = bench::self_play(&net, best, 1, time);
    row(format!("simulations of {variant}, one core, {}", best.name()), one, Some(one));
    let mut by_simd = serde_json::Map::from_iter([(best.name().into(), one.into())]);
    for simd in Simd::available().into_iter().rev().skip(1) {
        let rate = row(
            format!("  with {}", simd.name()),
            bench::self_play(&net, simd, 1, time),
            Some(one),
        );
        by_simd.insert(simd.name().into(), rate.into());
    }
    let all = row(
        format!("  on {threads} threads"),
        bench::self_play(&net, best, threads, time),
        Some(one),
    );
    let mut by_variant = serde_json::Map::from_iter([(variant.name().into(), one.into())]);
    for name in
        Variant::builtin_names().filter(|name| !variant.is_named(name) && common.variant.is_none())
    {
        if let Some(net) = nets::builtin(&Variant::builtin(name)?) {
            let rate =
                row(format!("  of {name}"), bench::self_play(&net, best, 1, time), Some(one));
            by_variant.insert(name.into(), rate.into());
        }
    }
    let samples = bench::learning(&net, time)?
        .map(|rate| row("training samples, one core".into(), rate, None));

    let resnet = bench::resnet(&variant, time)
        .map(|rate| row("evaluations of a 4×64 resnet".into(), rate, Some(rate)));
    resnet.map(|rate| row("  against the simulations above".into(), one, Some(rate)));

    let cozy = bench::cozy_perft(time);
    row("perft nodes of cozy-chess".into(), cozy, Some(cozy));
    let mut perft = serde_json::Map::from_iter([("cozy-chess".into(), cozy.into())]);
    for name in ["chess", "neo-andernach"] {
        let rate = row(
            format!("  ours, of {name}"),
            bench::perft(&Variant::builtin(name)?, time),
            Some(cozy),
        );
        perft.insert(name.into(), rate.into());
    }

    let signature = bench::signature(&net);
    let json = json!({
        "simulations_per_second": one,
        "simd": best.name(),
        "by_simd": by_simd,
        "by_variant": by_variant,
        "threads": threads,
        "simulations_per_second_on_all_threads": all,
        "samples_per_second": samples,
        "resnet_evaluations_per_second": resnet,
        "perft_nodes_per_second": perft,
        "signature": signature,
    });
    common.print(&json, || {
        format!("{}\nsignature {signature}", table(&["measure", "a second", "ratio"], rows))
    })
}
