//! What the commands that measure a game have in common.

use std::path::Path;

use andernach_analysis::report::Report;
use andernach_analysis::sources::{Filter, Generation};
use andernach_analysis::{Bot, Job, Variety};
use andernach_rules::Variant;
use andernach_store::out::OutFolder;
use andernach_store::{Gain, Run};
use anyhow::{Context, Result};
use clap::{Args, value_parser};
use serde::Serialize;

use crate::common::{self, Common};
use crate::nets::{self, FormerBuiltin, NamedNet};
use crate::output::{self, Meter};

/// What makes one game differ from the next.
#[derive(Clone, Debug, Args)]
pub struct SamplingFlags {
    /// For so many plies, moves are drawn by their visits in the search
    #[arg(long, value_name = "N", default_value_t = Variety::default().sample_plies as u16)]
    sample_plies: u16,
    /// A move's chance goes as its visits to the power of 1 / T; 0 always takes the most visited
    #[arg(
        long,
        value_name = "T",
        default_value_t = Variety::default().temperature,
        value_parser = temperature
    )]
    temperature: f64,
    /// A game that gets this long is stopped, and is unfinished
    #[arg(
        long,
        value_name = "N",
        default_value_t = Variety::default().max_plies as u16,
        value_parser = value_parser!(u16).range(1..=20_000)
    )]
    max_plies: u16,
}

fn temperature(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|t| (0.0..=100.0).contains(t))
        .ok_or_else(|| "write a number from 0 to 100".into())
}

impl SamplingFlags {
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
pub struct GenerationFlags {
    /// Only games by nets of at least so many steps, or of this part of the run's, as in 50%
    #[arg(long, value_name = "STEPS|N%")]
    since: Option<Generation>,
    /// Only games by nets of at most so many steps
    #[arg(long, value_name = "STEPS|N%")]
    until: Option<Generation>,
}

impl GenerationFlags {
    pub fn filter(&self) -> Filter {
        Filter { since: self.since, until: self.until }
    }
}

/// What one `--compare` names: changes to the first rule set, or a variant and changes to that.
fn compared_set(first: &Variant, words: &str) -> Result<Variant> {
    let (changes, name): (Vec<&str>, Vec<&str>) =
        words.split_whitespace().partition(|word| word.contains('='));
    let mut set = first.clone();
    if !name.is_empty() {
        set = andernach_store::variant(&name.join(" "), Path::new(""))?;
    }
    for rule in changes {
        set = set.with_rule(rule)?;
    }
    Ok(set)
}

/// The first rule set, and then each different one that `--compare` names.
pub fn rule_sets(first: Variant, compare: &[String]) -> Result<Vec<Variant>> {
    let mut sets = vec![first];
    for words in compare {
        let set = compared_set(&sets[0], words).context("--compare")?;
        if !sets.contains(&set) {
            sets.push(set);
        }
    }
    Ok(sets)
}

pub fn job<'a>(meter: &'a Meter, out: Option<&'a OutFolder>, common: &Common) -> Job<'a> {
    // From here on Ctrl-C stops the job, and not the process.
    common::interruption();
    let words: Vec<String> =
        std::env::args_os().skip(1).map(|word| word.to_string_lossy().into()).collect();
    let words = shlex::try_join(words.iter().map(String::as_str)).unwrap_or_default();
    Job { threads: common.threads(), observer: meter, out, command: format!("andernach {words}") }
}

/// How fast the net was still gaining, if it is the newest of a run that has measured that.
fn gain(named: &NamedNet) -> Option<Gain> {
    let folder = Path::new(&named.name);
    if named.net.is_none() || !folder.is_dir() {
        return None;
    }
    Run::open(folder).ok()?.latest_progress().ok()?.gain
}

/// The net, with those of the rule sets that it can play. `builtin` may stand for several nets.
fn bots_of(named: &NamedNet, sets: &[Variant]) -> Vec<Bot> {
    let mut bots: Vec<Bot> = Vec::new();
    for set in sets {
        let bot = match named.checkpoint(set) {
            Ok(Some(net)) => {
                Bot { gain: gain(named), ..Bot::of_checkpoint(&named.name, &net, set) }
            }
            Ok(None) => Bot::new(&named.name, None, set),
            Err(_) => continue,
        };
        match bots.iter_mut().find(|known| known.checksum == bot.checksum) {
            Some(known) => known.plays.push(set.clone()),
            None => bots.push(bot),
        }
    }
    bots
}

/// Each net must be able to play some rule set, and each rule set must have a net. Where that is not
/// so, the error of `fit` says why.
pub fn bots(nets: &[NamedNet], sets: &[Variant]) -> Result<Vec<Bot>> {
    let mut bots = Vec::new();
    for named in nets {
        let own = bots_of(named, sets);
        if own.is_empty() {
            named.fit(&sets[0])?;
        }
        bots.extend(own);
    }
    for set in sets {
        let is_played = bots.iter().any(|bot| bot.plays.contains(set));
        if !is_played && let Some(named) = nets.first() {
            named.fit(set)?;
        }
    }
    Ok(bots)
}

/// Gives each `builtin` among the bots the net that it had when the folder's measurement began.
pub fn restore_builtin(bots: &mut [Bot], folder: Option<&OutFolder>, terms: &str) -> Result<()> {
    let Some(folder) = folder else { return Ok(()) };
    let stored = folder.read_state(terms)?.unwrap_or_default();
    for (place, bot) in bots.iter_mut().enumerate() {
        let former =
            nets::former_builtin(folder, &stored, place, &bot.name, bot.checksum.as_deref());
        let restored = match former? {
            Some(FormerBuiltin::Kept(net)) => Bot::of_checkpoint(&bot.name, &net, &bot.plays[0]),
            Some(FormerBuiltin::Gone { checksum }) => Bot::without_its_net(checksum, &bot.plays[0]),
            None => continue,
        };
        *bot = Bot { plays: bot.plays.clone(), ..restored };
    }
    Ok(())
}

pub fn read_only_note(folder: &Path) -> String {
    format!(
        "note: another version of andernach measured {}, so it was only read, and nothing in it \
         has changed",
        folder.display()
    )
}

pub fn print(
    json: &impl Serialize,
    report: &Report,
    out: Option<&OutFolder>,
    common: &Common,
) -> Result<()> {
    common.print(json, || report.plain())?;
    match out {
        Some(out) if out.is_read_only() => output::note(&read_only_note(out.path())),
        Some(out) => {
            output::note(&format!("the report is {}", out.path().join("report.html").display()));
        }
        None => {}
    }
    Ok(())
}
