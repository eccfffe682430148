//! The flags that every subcommand takes, and values that several do.

use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use andernach_rules::Variant;
use andernach_rules::pgn::Untagged;
pub use andernach_support::duration;
use andernach_support::refuse;
use anyhow::Result;
use clap::{Args, value_parser};
use serde::Serialize;

use crate::output;

#[derive(Clone, Debug, Args)]
#[command(next_help_heading = "Options of every command")]
pub struct Common {
    /// The game to play: a name, a variant file or FILE.ini:NAME [default: a PGN file's, which
    /// is chess if it names none; or else the net's; or else neo-andernach]
    #[arg(long, global = true, value_name = "NAME|FILE")]
    pub variant: Option<String>,
    /// Changes one of the variant's rules, as in phase_length=6
    #[arg(long = "rule", global = true, value_name = "KEY=VALUE")]
    pub rules: Vec<String>,
    /// How many threads to use [default: one for each core, and 1 for uci]
    #[arg(long, global = true, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Fixes every random choice. A result then repeats, unless it depends on a limit of time, or
    /// on
    /// several threads in one search or one training run [default: a new one each time]
    #[arg(
        long,
        global = true,
        value_name = "N",
        value_parser = value_parser!(u64).range(..1 << 53)
    )]
    pub seed: Option<u64>,
    /// Where libtorch trains, and a resnet plays: auto, cpu, cuda, cuda:N or mps
    #[arg(long, global = true, value_name = "DEVICE", default_value = "auto")]
    pub device: String,
    /// Prints one JSON object instead of text
    #[arg(long, global = true)]
    pub json: bool,
    /// Saves and stops when standard input closes, as it does if the process that started this dies
    #[arg(long, global = true, hide = true)]
    pub supervised: bool,
}

impl Common {
    /// The variant that is asked for, or else the usual one, with any changed rules.
    pub fn variant_or(&self, usual: Option<&Variant>) -> Result<Variant> {
        let named = match (&self.variant, usual) {
            (Some(name), Some(usual)) if usual.is_named(name) => usual.clone(),
            (Some(name), _) => andernach_files::variant(name, Path::new(""))?,
            (None, usual) => usual.cloned().unwrap_or_default(),
        };
        if let Some(note) = named.note() {
            output::warn(note);
        }
        Ok(self.rules.iter().try_fold(named, |variant, rule| variant.with_rule(rule))?)
    }

    /// What a PGN game with no `Variant` tag is taken for.
    pub fn untagged(&self) -> Untagged {
        if self.variant.is_some() { Untagged::Given } else { Untagged::Chess }
    }

    fn wants_accelerator(&self) -> bool {
        !["auto", "cpu"].iter().any(|name| self.device.eq_ignore_ascii_case(name))
    }

    /// A device that is absent is an error, whether or not the command would have used it.
    pub fn select_device(&self) -> Result<()> {
        #[cfg(feature = "torch")]
        andernach_network::device::select(&self.device).map_err(andernach_support::Mistake)?;
        if !cfg!(feature = "torch") && self.wants_accelerator() {
            refuse!(
                "this andernach was built without libtorch, so it has only the CPU; \
                 leave out --device"
            );
        }
        Ok(())
    }

    pub fn threads(&self) -> usize {
        let cores = || std::thread::available_parallelism().map_or(1, usize::from);
        self.threads.map_or_else(cores, usize::from)
    }

    pub fn seed(&self) -> u64 {
        self.seed.unwrap_or_else(|| rand::random::<u32>().into())
    }

    /// Prints a command's result in the form that was asked for.
    pub fn print(&self, json: &impl Serialize, text: impl FnOnce() -> String) -> Result<()> {
        output::print(&if self.json { output::json(json)? } else { text() })
    }
}

/// A flag that Ctrl-C sets. A second Ctrl-C ends the process at once.
pub fn interruption() -> &'static AtomicBool {
    const KILLED_BY_SIGINT: i32 = 130;
    const PATIENCE: Duration = Duration::from_secs(3);
    static STOP: AtomicBool = AtomicBool::new(false);
    // This fails only if the handler is there already.
    let _ = ctrlc::set_handler(|| {
        if STOP.swap(true, Ordering::Relaxed) {
            std::process::exit(KILLED_BY_SIGINT);
        }
        // A match finishes its games first, which can take minutes and would look like a hang.
        std::thread::spawn(|| {
            std::thread::sleep(PATIENCE);
            output::note("finishing the work that has begun; press Ctrl-C again to quit at once");
        });
    });
    &STOP
}

/// Has the end of standard input act as Ctrl-C does.
pub fn stop_when_input_closes() {
    let stop = interruption();
    std::thread::spawn(|| {
        let _ = std::io::copy(&mut std::io::stdin(), &mut std::io::sink());
        stop.store(true, Ordering::Relaxed);
    });
}

/// Ends a loop once the flag of [`interruption`] is set.
pub fn break_if_stopped(stop: &AtomicBool) -> ControlFlow<()> {
    if stop.load(Ordering::Relaxed) { ControlFlow::Break(()) } else { ControlFlow::Continue(()) }
}
