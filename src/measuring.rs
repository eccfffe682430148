//! What the commands that measure a game have in common.

use std::path::{Path, PathBuf};

use andernach_analysis::report::Report;
use andernach_analysis::sources::{Filter, Generation};
use andernach_analysis::{Bot, Job, Variety};
use andernach_rules::Variant;
use andernach_store::out::OutFolder;
use andernach_store::{Gain, Run};
use anyhow::Result;
use clap::{Args, value_parser};
use serde::Serialize;

use crate::common::{self, Common};
use crate::nets::NamedNet;
use crate::output::{self, Meter};

/// What makes one game differ from the next.
#[derive(Clone, Debug, Args)]
pub struct Sampling {
    /// For so many plies, moves are drawn by their visits in the search
    #[arg(long, value_name = "N", default_value_t = Variety::default().sample_plies as u16)]
    sample_plies: u16,
    /// A move's chance goes as its visits to the power of 1 / T; 0 always takes the most visited
    #[arg(long, value_name = "T", default_value_t = Variety::default().temperature, value_parser = temperature)]
    temperature: f64,
    /// A game that gets this long is stopped, and is unfinished
    #[arg(long, value_name = "N", default_value_t = Variety::default().max_plies as u16, value_parser = value_parser!(u16).range(1..=20_000))]
    max_plies: u16,
}

fn temperature(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|t| (0.0..=100.0).contains(t))
        .ok_or_else(|| "write a number from 0 to 100".into())
}

impl Sampling {
    pub fn variety(&self) -> Variety {
        Variety {
            sample_plies: self.sample_plies.into(),
            temperature: self.temperature,
            max_plies: self.max_plies.into(),
            pvs: false,
        }
    }
}

/// Which of a run's games count.
#[derive(Clone, Debug, Args)]
pub struct Generations {
    /// Only games by nets of at least so many steps, or of this part of the run's, as in 50%
    #[arg(long, value_name = "STEPS|N%")]
    since: Option<Generation>,
    /// Only games by nets of at most so many steps
    #[arg(long, value_name = "STEPS|N%")]
    until: Option<Generation>,
}

impl Generations {
    pub fn filter(&self) -> Filter {
        Filter { since: self.since, until: self.until }
    }
}

pub fn job<'a>(meter: &'a Meter, out: Option<&'a OutFolder>, common: &Common) -> Job<'a> {
    common::interruption();
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let words = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    Job { threads: common.threads(), observer: meter, out, command: format!("andernach {words}") }
}

/// How fast the net was still gaining, if it is the newest of a run that has measured that.
fn gain(named: &NamedNet) -> Option<Gain> {
    let folder =
        Some(Path::new(&named.name)).filter(|path| named.net.is_some() && path.is_dir())?;
    Run::open(folder).ok()?.latest_progress().ok()?.gain
}

/// The nets, each with those of the rule sets that it can play. `builtin` may stand for several.
pub fn bots(nets: &[NamedNet], sets: &[&Variant]) -> Result<Vec<Bot>> {
    let mut bots: Vec<Bot> = Vec::new();
    for named in nets {
        let first = bots.len();
        for (&set, fit) in sets.iter().filter_map(|set| Some((set, named.fit(set).ok()?))) {
            let bot = Bot { gain: gain(named), ..Bot::new(&named.name, fit.net.as_ref(), set) };
            match bots[first..].iter_mut().find(|known| known.checksum == bot.checksum) {
                Some(known) => known.plays.push(set.clone()),
                None => bots.push(bot),
            }
        }
        if bots.len() == first {
            named.fit(sets[0])?;
        }
    }
    for set in sets.iter().filter(|set| bots.iter().all(|bot| !bot.plays.contains(set))) {
        nets.first().map(|named| named.fit(set)).transpose()?;
    }
    Ok(bots)
}

pub fn print(
    json: &impl Serialize,
    report: &Report,
    out: Option<&PathBuf>,
    common: &Common,
) -> Result<()> {
    common.print(json, || report.plain())?;
    out.into_iter().for_each(|out| {
        output::note(&format!("the report is {}", out.join("report.html").display()))
    });
    Ok(())
}
