//! `bench`: times self-play, learning and move generation, each beside what it is compared with.

use std::time::Duration;

use andernach_network::{Net, Simd};
use andernach_rules::Variant;
use andernach_selfplay::bench;
use andernach_support::refuse;
use anyhow::Result;
use serde_json::{Map, Value, json};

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

/// The rows of the text, in the order of measurement.
#[derive(Default)]
struct Rates(Vec<Vec<String>>);

impl Rates {
    /// `base` is the rate that it is compared with.
    fn add(&mut self, what: &str, rate: f64, base: Option<f64>) {
        let ratio = base.map_or(String::new(), |base| format!("{:.2}", rate / base));
        self.0.push(vec![what.into(), count(rate as u64), ratio]);
    }
}

/// Self-play on one core, with each set of SIMD instructions. `best_rate` is that of the best set.
fn by_simd(net: &Net, best_rate: f64, time: Duration, rates: &mut Rates) -> Map<String, Value> {
    let mut by_simd = Map::from_iter([(Simd::best().name().into(), best_rate.into())]);
    for simd in Simd::available().into_iter().rev().skip(1) {
        let rate = bench::self_play(net, simd, 1, time);
        rates.add(&format!("  with {}", simd.name()), rate, Some(best_rate));
        by_simd.insert(simd.name().into(), rate.into());
    }
    by_simd
}

/// Self-play on one core in each other variant that has a builtin net.
fn other_variants(
    variant: &Variant,
    base: f64,
    time: Duration,
    rates: &mut Rates,
) -> Result<Map<String, Value>> {
    let mut by_variant = Map::new();
    for name in Variant::builtin_names().filter(|name| !variant.is_named(name)) {
        if let Some(net) = nets::builtin(&Variant::builtin(name)?) {
            let rate = bench::self_play(&net, Simd::best(), 1, time);
            rates.add(&format!("  of {name}"), rate, Some(base));
            by_variant.insert(name.into(), rate.into());
        }
    }
    Ok(by_variant)
}

fn perft(time: Duration, rates: &mut Rates) -> Result<Map<String, Value>> {
    let variants = [Variant::builtin("chess")?, Variant::builtin("neo-andernach")?];
    let measured = bench::perft(&variants, time);
    let cozy = measured.cozy_chess;
    rates.add("perft nodes of cozy-chess", cozy, Some(cozy));
    let mut perft = Map::from_iter([("cozy-chess".into(), cozy.into())]);
    for (variant, &rate) in variants.iter().zip(&measured.own) {
        let name = variant.name();
        rates.add(&format!("  ours, of {name}"), rate, Some(cozy));
        perft.insert(name.into(), rate.into());
    }
    Ok(perft)
}

#[cfg(feature = "torch")]
fn shard_reading(run: &std::path::Path, time: Duration, common: &Common) -> Result<()> {
    let [positions, bytes] =
        andernach_selfplay::ingest_rates(&andernach_store::Run::open(run)?, time)?;
    let json = json!({ "positions_per_second": positions, "bytes_per_second": bytes });
    common.print(&json, || {
        format!("{} positions and {} bytes a second", count(positions as u64), count(bytes as u64))
    })
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let time = args.time;
    #[cfg(feature = "torch")]
    if let Some(run) = &args.run {
        return shard_reading(run, time, common);
    }
    let named = nets::load(&args.net)?;
    let threads = common.threads();
    let variant = nets::variant(common, [&named])?;
    nets::learn_if_needed(&named, &variant, common)?;
    let net = named.fit(&variant)?.checkpoint.net;
    if !net.architecture.is_sparse() {
        refuse!("bench measures sparse nets; for a resnet, see simulations_per_second in status");
    }

    let mut rates = Rates::default();
    let simd = Simd::best();
    let one_core = bench::self_play(&net, simd, 1, time);
    let what = format!("simulations of {variant}, one core, {}", simd.name());
    rates.add(&what, one_core, Some(one_core));
    let by_simd = by_simd(&net, one_core, time, &mut rates);
    let all_threads = bench::self_play(&net, simd, threads, time);
    rates.add(&format!("  on {threads} threads"), all_threads, Some(one_core));
    let mut by_variant = Map::from_iter([(variant.name().into(), one_core.into())]);
    if common.variant.is_none() {
        by_variant.extend(other_variants(&variant, one_core, time, &mut rates)?);
    }

    let samples = bench::learning(&net, time)?;
    if let Some(rate) = samples {
        rates.add("training samples, one core", rate, None);
    }
    let resnet = bench::resnet(&variant, time);
    if let Some(rate) = resnet {
        rates.add("evaluations of a 4×64 resnet", rate, Some(rate));
        rates.add("  against the simulations above", one_core, Some(rate));
    }
    let perft = perft(time, &mut rates)?;

    let signature = bench::signature(&net);
    let json = json!({
        "simulations_per_second": one_core,
        "simd": simd.name(),
        "by_simd": by_simd,
        "by_variant": by_variant,
        "threads": threads,
        "simulations_per_second_on_all_threads": all_threads,
        "samples_per_second": samples,
        "resnet_evaluations_per_second": resnet,
        "perft_nodes_per_second": perft,
        "signature": signature,
    });
    common.print(&json, || {
        format!("{}\nsignature {signature}", table(&["measure", "a second", "ratio"], rates.0))
    })
}
