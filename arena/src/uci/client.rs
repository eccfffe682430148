//! Another program's engine, as a [`Searcher`].
//!
//! Each search sends the whole game with `position` and the limits with `go`, and waits for
//! `bestmove`.

use std::time::{Duration, Instant};

use andernach_rules::{Color, Game, Variant};
use andernach_search::{Forfeit, Limits, Line, Monitor, Report, Searcher, Time};

use super::handshake::launch;
use super::info::Info;
use super::process::{Process, READY_TIMEOUT};
use crate::elo;

/// How far an engine may overrun its time before it counts as hung.
const TIME_GRACE: Duration = Duration::from_secs(2);
/// With no limit of time, it gets this long and a millisecond for each node.
const NODES_GRACE: Duration = Duration::from_secs(10);
/// No more nodes than this are counted there.
const MAX_NODES: u64 = 1 << 30;

/// How the user has described an engine.
#[derive(Clone, Debug, Default)]
pub struct EngineSetup {
    /// The program and its arguments.
    pub command: Vec<String>,
    /// Names and values, in the order in which they are sent.
    pub options: Vec<(String, String)>,
    /// Whether to take the user's word that it plays the match's game.
    pub is_vouched_for: bool,
}

/// An outside engine. If it crashes, hangs or plays an illegal move, it forfeits, and is started
/// anew for the next game.
pub struct Engine {
    setup: EngineSetup,
    variant: Variant,
    /// The position that `startpos` means to it. Of a user's variant we cannot know that.
    own_start: Option<String>,
    /// The running engine, or the fault for which it was ended.
    process: Result<Process, String>,
}

impl Engine {
    /// An error says what the engine did, and what the user can do about it.
    pub fn start(setup: EngineSetup, variant: &Variant) -> Result<Engine, String> {
        let builtin = Variant::builtin(variant.name()).ok().filter(|_| !setup.is_vouched_for);
        Ok(Engine {
            process: Ok(launch(&setup, variant)?),
            own_start: builtin.map(|builtin| builtin.start_fen().into()),
            variant: variant.clone(),
            setup,
        })
    }

    fn position_command(&self, game: &Game) -> String {
        let mut command = match game.start_fen() {
            fen if Some(&fen) == self.own_start.as_ref() => "position startpos".into(),
            fen => format!("position fen {fen}"),
        };
        for (ply, &mv) in game.history().iter().enumerate() {
            command += if ply == 0 { " moves " } else { " " };
            command += &self.variant.uci(mv);
        }
        command + "\n"
    }

    fn ask_for_move(
        &self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, String> {
        let process = self.process.as_ref().map_err(String::clone)?;
        let start = Instant::now();
        let commands = self.position_command(game) + &go_command(game, limits);
        let mut info = Info::default();
        let answer = process.ask_stoppably(
            commands,
            "bestmove",
            move_timeout(game, limits),
            |line| info.update(line),
            || monitor.should_stop(),
        )?;
        let text = answer.split_whitespace().nth(1).unwrap_or_default();
        let mv =
            game.parse_move(text).map_err(|error| format!("played an illegal move: {error}"))?;
        let value = info.proof.value().or(info.centipawns.map(elo::from_centipawns));
        Ok(Report {
            lines: vec![Line { value, proof: info.proof, ..Line::bare(mv) }],
            nodes: info.nodes,
            depth: info.depth,
            time: start.elapsed(),
            ..Report::default()
        })
    }
}

impl Searcher for Engine {
    /// Starting the engine anew happens here, so that it is not on the engine's clock.
    fn new_game(&mut self, _: u64) {
        if self.process.is_err() {
            self.process = launch(&self.setup, &self.variant);
        }
        if let Ok(process) = &self.process
            && let Err(fault) =
                process.ask("ucinewgame\nisready\n".into(), "readyok", READY_TIMEOUT, |_| {})
        {
            self.process = Err(fault);
        }
    }

    /// Its line is the move alone, with the score that it gave last.
    fn search(
        &mut self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, Forfeit> {
        self.ask_for_move(game, limits, monitor).map_err(|fault| {
            self.process = Err(fault.clone());
            Forfeit(fault)
        })
    }
}

fn go_command(game: &Game, limits: &Limits) -> String {
    let mut words = vec![String::from("go")];
    if let Some(nodes) = limits.nodes {
        words.push(format!("nodes {nodes}"));
    }
    if let Some(depth) = limits.depth {
        words.push(format!("depth {depth}"));
    }
    match limits.time {
        Some(Time::Fixed(time)) => words.push(format!("movetime {}", time.as_millis().max(1))),
        Some(Time::Clock(clock)) => {
            for (side, color) in ['w', 'b'].into_iter().zip(Color::ALL) {
                words.push(format!("{side}time {}", clock.left[color].as_millis().max(1)));
                words.push(format!("{side}inc {}", clock.increment[color].as_millis()));
            }
            if let Some(moves) = clock.moves_to_go {
                words.push(format!("movestogo {moves}"));
            }
        }
        None => {}
    }
    if !limits.moves.is_empty() {
        words.push("searchmoves".into());
        words.extend(limits.moves.iter().map(|&mv| game.variant().uci(mv)));
    }
    words.join(" ") + "\n"
}

/// An engine has hung if a move takes longer than this.
fn move_timeout(game: &Game, limits: &Limits) -> Duration {
    match limits.time {
        Some(Time::Fixed(time)) => 2 * time + TIME_GRACE,
        Some(Time::Clock(clock)) => clock.left[game.turn()] + TIME_GRACE,
        None => {
            let nodes = limits.nodes.unwrap_or(MAX_NODES).min(MAX_NODES);
            NODES_GRACE + Duration::from_millis(nodes)
        }
    }
}
