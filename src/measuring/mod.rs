//! What the commands that measure a game have in common.

mod bots;
mod sampling;
mod sequel;

use std::path::Path;

use andernach_analysis::Job;
use andernach_analysis::report::Report;
use andernach_analysis::sources::{Filter, Generation};
use andernach_analysis::tweak::Tweak;
use andernach_files::out::OutFolder;
use andernach_rules::Variant;
use andernach_support::refuse;
use anyhow::{Context, Result};
use clap::Args;
use serde::Serialize;

pub use self::bots::{Entrants, nearest_net, restore_builtin};
pub use self::sampling::SamplingFlags;
pub use self::sequel::{command_without, sequel};
use crate::common::{self, Common};
use crate::output::{self, Meter};

pub const COMPARE_HELP: &str = "Another rule set: changes to the first, or a variant and any \
    changes to it. A change is an option, as in phase_length=6, or a key of a variant file, as in \
    start=FEN or pieces.Q.moves=QN. Separate several changes with spaces";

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

/// The first rule set, and then each different one that `--compare` names.
pub struct RuleSets {
    pub all: Vec<Variant>,
    /// Those that only change the first.
    pub tweaks: Vec<Variant>,
}

impl RuleSets {
    pub fn new(first: Variant, compare: &[String]) -> Result<RuleSets> {
        let mut sets = RuleSets { all: vec![first], tweaks: Vec::new() };
        for words in compare {
            sets.add(&Tweak::parse(words)).context("--compare")?;
        }
        Ok(sets)
    }

    fn add(&mut self, tweak: &Tweak) -> Result<()> {
        let base = match &tweak.base {
            Some(name) => andernach_files::variant(name, Path::new(""))?,
            None => self.all[0].clone(),
        };
        let set = tweak.apply(&base)?;
        if self.all.contains(&set) {
            return Ok(());
        }
        if self.all.iter().any(|known| known.to_string() == set.to_string()) {
            refuse!("two different rule sets are called {set}; give one another name=");
        }
        if base == self.all[0] {
            self.tweaks.push(set.clone());
        }
        self.all.push(set);
        Ok(())
    }
}

pub fn job<'a>(meter: &'a Meter, out: Option<&'a OutFolder>, common: &Common) -> Job<'a> {
    // From here on Ctrl-C stops the job, and not the process.
    common::interruption();
    Job { threads: common.threads(), observer: meter, out, command: command_without(&[]) }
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
