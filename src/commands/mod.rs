//! The subcommands. Each file has its flags as `Args`, and a function `run`.
//!
//! The `///` comments on `Args` and its fields are the text of `--help`.

mod analyse;
mod balance;
mod bench;
mod completions;
mod doctor;
mod export;
mod learn;
mod matches;
mod openings;
mod perft;
mod play;
mod publish;
mod screen;
mod serve;
mod show;
mod status;
mod study;
mod sweep;
mod train;
mod tune;
mod uci;
mod variants;
mod worker;

use anyhow::Result;
use clap::Subcommand;

use crate::common::Common;

#[derive(Debug, Subcommand)]
pub enum Command {
    Train(train::Args),
    Status(status::Args),
    Learn(learn::Args),
    Serve(serve::Args),
    Play(play::Args),
    Balance(balance::Args),
    Openings(openings::Args),
    Study(study::Args),
    Publish(publish::Args),
    Export(export::Args),
    Match(matches::Args),
    Analyse(analyse::Args),
    Uci(uci::Args),
    Show(show::Args),
    Perft(perft::Args),
    Variants(variants::Args),
    Worker(worker::Args),
    Screen(screen::Args),
    Sweep(sweep::Args),
    Tune(tune::Args),
    Bench(bench::Args),
    Doctor(doctor::Args),
    Completions(completions::Args),
}

impl Default for Command {
    fn default() -> Command {
        Command::Uci(uci::Args::default())
    }
}

impl Command {
    pub fn run(self, common: &Common) -> Result<()> {
        match self {
            Command::Train(args) => train::run(args, common),
            Command::Status(args) => status::run(args, common),
            Command::Learn(args) => learn::run(args, common),
            Command::Balance(args) => balance::run(args, common),
            Command::Openings(args) => openings::run(args, common),
            Command::Export(args) => export::run(args, common),
            Command::Match(args) => matches::run(args, common),
            Command::Analyse(args) => analyse::run(args, common),
            Command::Uci(args) => uci::run(args, common),
            Command::Show(args) => show::run(args, common),
            Command::Perft(args) => perft::run(args, common),
            Command::Variants(args) => variants::run(args, common),
            Command::Study(args) => study::run(args, common),
            Command::Publish(args) => publish::run(args, common),
            Command::Screen(args) => screen::run(args, common),
            Command::Sweep(args) => sweep::run(args, common),
            Command::Tune(args) => tune::run(args, common),
            Command::Serve(args) => serve::run(args, common),
            Command::Play(args) => play::run(args, common),
            Command::Worker(args) => worker::run(args, common),
            Command::Doctor(args) => doctor::run(args, common),
            Command::Completions(args) => completions::run(args, common),
            Command::Bench(args) => bench::run(args, common),
        }
    }
}
