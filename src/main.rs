//! The command line. Each subcommand has a file, which parses and prints and leaves the work to
//! the other crates.

mod analysing;
mod commands;
mod common;
mod match_terms;
mod measuring;
mod nets;
mod output;
mod position;
mod trying;

use std::io::IsTerminal;
use std::process::ExitCode;

use andernach_rules::{FenError, RecordError, VariantError};
use andernach_support::Mistake;
use clap::{CommandFactory, Parser};

use crate::commands::Command;
use crate::common::Common;

/// The exit code for something that the user can fix, as clap has for a wrong flag.
const USER_ERROR: u8 = 2;

/// Trains bots for Neo-Andernach chess and other variants by self-play, and measures the games.
///
/// With no command and a pipe for its input, it speaks UCI.
#[derive(Debug, Parser)]
#[command(version, max_term_width = 100)]
#[command(after_help = "Example:\n  andernach train --run runs/first --time 10m")]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    common: Common,
}

fn is_mistake(error: &anyhow::Error) -> bool {
    error.chain().any(|cause| {
        cause.is::<Mistake>()
            || cause.is::<FenError>()
            || cause.is::<RecordError>()
            || cause.is::<VariantError>()
            || cause.downcast_ref().is_some_and(andernach_support::Error::is_mistake)
    })
}

fn main() -> ExitCode {
    let Cli { command, common } = Cli::parse();
    if command.is_none() && std::io::stdin().is_terminal() {
        output::note(&Cli::command().render_help().to_string());
        return ExitCode::from(USER_ERROR);
    }
    if common.supervised {
        common::stop_when_input_closes();
    }
    let result = common.select_device().and_then(|()| command.unwrap_or_default().run(&common));
    match result {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) if error.is::<andernach_analysis::Interrupted>() => {
            output::note(&error.to_string());
            ExitCode::FAILURE
        }
        Err(error) => {
            output::note(&format!("error: {error:#}"));
            if is_mistake(&error) { ExitCode::from(USER_ERROR) } else { ExitCode::FAILURE }
        }
    }
}
