//! `completions`: a shell's completion script, which clap makes from the flags.

use anyhow::Result;
use clap::CommandFactory;
use clap_complete::Shell;
use serde_json::json;

use crate::common::Common;

/// Prints a script that completes commands and flags in a shell
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach completions bash > \
        ~/.local/share/bash-completion/completions/andernach")]
pub struct Args {
    shell: Shell,
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut crate::Cli::command(), "andernach", &mut script);
    let script = String::from_utf8(script)?;
    common.print(&json!({ "script": script }), || script.clone())
}
