//! The flags that say how a match's games are played.

use std::path::PathBuf;
use std::time::Duration;

use andernach_arena::{
    Adjudication, DrawRule, Limit, MAX_PLIES, ResignRule, TimeControl, Tournament, milliseconds,
};
use andernach_rules::Variant;
use anyhow::Result;
use clap::value_parser;

use crate::nets::SearchFlag;
use crate::output;
use crate::position::{PositionFlags, read_suite};

const USUAL_RANDOM_PLIES: u8 = 4;

#[derive(Debug, clap::Args)]
pub struct Terms {
    /// The games between each two players. Each opening is played with both colours
    #[arg(
        long,
        value_name = "N",
        default_value_t = 200,
        value_parser = value_parser!(u64).range(1..=1_000_000_000)
    )]
    games: u64,
    /// Nodes a move
    #[arg(
        long,
        value_name = "N",
        conflicts_with_all = ["movetime", "tc"],
        value_parser = value_parser!(u64).range(1..=1_000_000_000)
    )]
    nodes: Option<u64>,
    /// Milliseconds a move, as in 10 or 0.5
    #[arg(long, value_name = "MS", conflicts_with = "tc", value_parser = milliseconds)]
    movetime: Option<Duration>,
    /// A clock, in seconds for the game and for each move: 10+0.1, or 40/60 for 40 moves in a
    /// minute
    #[arg(long, value_name = "TIME+INCREMENT")]
    tc: Option<TimeControl>,
    #[command(flatten)]
    pub search: SearchFlag,
    /// A file of FEN or EPD lines, or a PGN book, to start from in turn
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fen", "moves"])]
    pub openings: Option<PathBuf>,
    #[command(flatten)]
    position: PositionFlags,
    /// Random moves at the start of each opening [default: 4, or 0 with --openings]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(..=100))]
    random_plies: Option<u8>,
    /// A game that gets this long is stopped, and is unfinished
    #[arg(
        long,
        value_name = "N",
        default_value_t = MAX_PLIES as u16,
        value_parser = value_parser!(u16).range(1..)
    )]
    max_plies: u16,
    /// With movecount=3,score=400, a player resigns once its own score has been 400 centipawns
    /// behind for 3 moves. With twosided=true its opponent must agree
    #[arg(long, value_name = "RULE")]
    resign: Option<ResignRule>,
    /// With movenumber=40,movecount=8,score=10, a game is drawn after move 40 once both scores have
    /// been within 10 centipawns of level for 8 moves
    #[arg(long, value_name = "RULE")]
    draw: Option<DrawRule>,
    /// Adds the games to this file, with each move's score, depth and time
    #[arg(long, value_name = "FILE")]
    pub pgn: Option<PathBuf>,
}

impl Terms {
    pub fn limit(&self) -> Option<Limit> {
        let time = self.movetime.map(Limit::Time);
        self.nodes.map(Limit::Nodes).or(time).or(self.tc.map(Limit::Clock))
    }

    pub fn tournament(&self, variant: &Variant, seed: u64) -> Result<Tournament> {
        let starts = match &self.openings {
            Some(path) => read_suite(path, variant)?.into_iter().map(|it| it.game).collect(),
            None => vec![self.position.open_game(variant)?],
        };
        let usual_plies = if self.openings.is_some() { 0 } else { USUAL_RANDOM_PLIES };
        let random_plies = self.random_plies.unwrap_or(usual_plies).into();
        let rounds = self.games.div_ceil(2);
        if !self.games.is_multiple_of(2) {
            output::note(&format!("note: games come in pairs, so there will be {}", 2 * rounds));
        }
        if random_plies == 0 && rounds > starts.len() as u64 {
            output::warn(
                "the openings repeat, so games may too, and those add nothing to the precision",
            );
        }
        let adjudication =
            Adjudication { max_plies: self.max_plies.into(), resign: self.resign, draw: self.draw };
        Ok(Tournament { starts, random_plies, rounds, adjudication, seed })
    }
}
