//! Another program's engine, as a [`Searcher`].

use std::time::{Duration, Instant};

use andernach_rules::{Color, Game, Variant};
use andernach_search::{Forfeit, Limits, Line, Monitor, Proof, Report, Searcher, Time};

use super::handshake::launch;
use super::process::{Process, START_TIME};
use crate::elo;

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

/// If it crashes, hangs or plays an illegal move, it forfeits, and is started anew for the next game.
pub struct Engine {
    setup: EngineSetup,
    variant: Variant,
    /// The position that `startpos` means to it. Of a user's variant we cannot know that.
    own_start: Option<String>,
    /// Or else why there is none.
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

    fn think(
        &self,
        game: &Game,
        limits: &Limits,
        monitor: &mut dyn Monitor,
    ) -> Result<Report, String> {
        let process = self.process.as_ref().map_err(String::clone)?;
        let start = Instant::now();
        let commands = self.position_command(game) + &go_command(game, limits);
        let mut info = Info::default();
        let answer = process.ask(commands, "bestmove", patience(game, limits), |line| {
            info.update(line);
            if monitor.should_stop() {
                process.send("stop\n".into());
            }
        })?;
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
                process.ask("ucinewgame\nisready\n".into(), "readyok", START_TIME, |_| {})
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
        self.think(game, limits, monitor).map_err(|fault| {
            self.process = Err(fault.clone());
            Forfeit(fault)
        })
    }
}

fn go_command(game: &Game, limits: &Limits) -> String {
    let mut words = vec![String::from("go")];
    words.extend(limits.nodes.map(|nodes| format!("nodes {nodes}")));
    words.extend(limits.depth.map(|depth| format!("depth {depth}")));
    match limits.time {
        Some(Time::Fixed(time)) => words.push(format!("movetime {}", time.as_millis().max(1))),
        Some(Time::Clock(clock)) => {
            for (side, color) in ['w', 'b'].into_iter().zip(Color::ALL) {
                words.push(format!("{side}time {}", clock.left[color].as_millis().max(1)));
                words.push(format!("{side}inc {}", clock.increment[color].as_millis()));
            }
            words.extend(clock.moves_to_go.map(|moves| format!("movestogo {moves}")));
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
fn patience(game: &Game, limits: &Limits) -> Duration {
    const MOST_NODES: u64 = 1 << 30;
    match limits.time {
        Some(Time::Fixed(time)) => 2 * time + Duration::from_secs(2),
        Some(Time::Clock(clock)) => clock.left[game.turn()] + Duration::from_secs(2),
        None => {
            let nodes = limits.nodes.unwrap_or(MOST_NODES).min(MOST_NODES);
            Duration::from_secs(10) + Duration::from_millis(nodes)
        }
    }
}

/// What an engine's `info` lines have said of its best line.
#[derive(Debug, Default, PartialEq)]
struct Info {
    depth: u32,
    nodes: u64,
    centipawns: Option<i32>,
    proof: Proof,
}

impl Info {
    fn update(&mut self, line: &str) {
        let words = line.split_whitespace().take_while(|word| !["string", "pv"].contains(word));
        let words: Vec<&str> = words.collect();
        let number = |key: &str| {
            let pair = words.windows(2).find(|pair| pair[0] == key)?;
            pair[1].parse::<i64>().ok()
        };
        let has_score = words.first() == Some(&"info") && words.contains(&"score");
        if !has_score || number("multipv").is_some_and(|rank| rank > 1) {
            return;
        }
        let plies = |moves: i64| moves.unsigned_abs().min(127) as u8 * 2;
        *self = Info {
            depth: number("depth").and_then(|depth| depth.try_into().ok()).unwrap_or(self.depth),
            nodes: number("nodes").and_then(|nodes| nodes.try_into().ok()).unwrap_or(self.nodes),
            centipawns: number("cp").and_then(|score| score.try_into().ok()),
            proof: match number("mate") {
                Some(moves @ 1..) => Proof::Win(plies(moves) - 1),
                Some(moves) => Proof::Loss(plies(moves)),
                None => Proof::Open,
            },
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_last_score_of_the_best_line_counts() {
        let mut info = Info::default();
        info.update("info depth 7 seldepth 9 multipv 1 score cp -31 nodes 500 pv e2e4");
        info.update("info depth 7 multipv 2 score cp -90 nodes 600 pv d2d4");
        info.update("info depth 8 currmove e2e4");
        info.update("info string score cp 5");
        assert_eq!(info, Info { depth: 7, nodes: 500, centipawns: Some(-31), proof: Proof::Open });
        assert_eq!(elo::centipawns(elo::from_centipawns(-31)), -31);
        for moves in [3, -2] {
            info.update(&format!("info depth 9 score mate {moves}"));
            assert_eq!(info.proof.mate_in(), Some(moves));
        }
    }
}
