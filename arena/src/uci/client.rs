//! Another program's engine, as a player.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use andernach_rules::suggest::quoted;
use andernach_rules::{Game, Move, Variant};
use andernach_search::{Forfeit, Limit, Player};
use crossbeam_channel::{Receiver, RecvTimeoutError, Sender};

use super::lines::{self, Line};
use super::wire_name;

/// For the answers to `uci` and `isready`.
const START_TIME: Duration = Duration::from_secs(20);

/// An engine has hung if a move takes longer than this.
fn patience(limit: Limit) -> Duration {
    match limit {
        Limit::Time(time) => 2 * time + Duration::from_secs(2),
        Limit::Nodes(nodes) => Duration::from_secs(10) + Duration::from_millis(nodes.min(1 << 30)),
    }
}

struct Process {
    child: Child,
    /// Another thread writes, since an engine that stops reading would block this one for good.
    commands: Sender<String>,
    lines: Receiver<Line>,
}

impl Process {
    fn spawn(command: &[String]) -> Result<Process, String> {
        let (program, arguments) = command.split_first().ok_or("has no command")?;
        let mut command = Command::new(program);
        command.args(arguments).stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::null());
        // Ctrl-C is for the match, which then ends its engines itself.
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let mut child = command.spawn().map_err(|error| format!("cannot be started: {error}"))?;
        let (mut input, output) =
            child.stdin.take().zip(child.stdout.take()).expect("both are pipes");
        let (commands, queue) = crossbeam_channel::unbounded::<String>();
        std::thread::spawn(move || {
            queue.iter().try_for_each(|text| input.write_all(text.as_bytes()))
        });
        Ok(Process { child, commands, lines: lines::spawn(output) })
    }

    /// Sends commands, and shows `hear` each line up to the one that starts with `answer`.
    fn ask(
        &self,
        commands: String,
        answer: &str,
        patience: Duration,
        mut hear: impl FnMut(&str),
    ) -> Result<String, String> {
        let _ = self.commands.send(commands);
        let deadline = Instant::now() + patience;
        while Instant::now() < deadline {
            match self.lines.recv_deadline(deadline) {
                Ok(line) if line.text.starts_with(answer) => return Ok(line.text),
                Ok(line) => hear(&line.text),
                Err(RecvTimeoutError::Timeout) => break,
                Err(RecvTimeoutError::Disconnected) => {
                    return Err(format!("exited before it said \"{answer}\""));
                }
            }
        }
        Err(format!("did not say \"{answer}\" within {:.1} s", patience.as_secs_f64()))
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        let _ = self.ask("quit\n".into(), "\n", Duration::from_millis(200), |_| {});
        // With all that it started, as a wrapper script does.
        #[cfg(unix)]
        let _ = rustix::process::kill_process_group(
            rustix::process::Pid::from_child(&self.child),
            rustix::process::Signal::KILL,
        );
        let _ = self.child.kill();
        let _ = self.child.wait();
    }
}

/// If it crashes, hangs or plays an illegal move, it forfeits, and is started anew.
pub struct Engine {
    command: Vec<String>,
    options: Vec<(String, String)>,
    variant: Variant,
    process: Option<Process>,
    is_new_game: bool,
}

impl Engine {
    /// An error says what the engine did.
    pub fn start(
        command: Vec<String>,
        options: Vec<(String, String)>,
        variant: &Variant,
    ) -> Result<Engine, String> {
        let variant = variant.clone();
        let mut engine = Engine { command, options, variant, process: None, is_new_game: true };
        engine.process = Some(engine.launch()?);
        Ok(engine)
    }

    fn launch(&self) -> Result<Process, String> {
        let process = Process::spawn(&self.command)?;
        let mut declared: Vec<(String, String)> = Vec::new();
        process.ask("uci\n".into(), "uciok", START_TIME, |line| {
            let option =
                line.strip_prefix("option name ").and_then(|rest| rest.split_once(" type "));
            if let Some((name, kind)) = option.filter(|_| declared.len() < 1000) {
                declared.push((name.into(), kind.into()));
            }
        })?;
        let find = |name: &str| declared.iter().find(|(known, _)| known.eq_ignore_ascii_case(name));

        let mut commands = String::new();
        if let Some((_, kind)) = find("UCI_Variant") {
            let offered = kind.split(" var ").skip(1).find(|name| self.variant.is_named(name));
            let Some(name) = offered else {
                return Err(format!(
                    "does not offer the variant {}",
                    wire_name(self.variant.name())
                ));
            };
            commands += &format!("setoption name UCI_Variant value {name}\n");
        }
        for (name, value) in &self.options {
            let (name, _) = find(name).ok_or_else(|| format!("has no option {}", quoted(name)))?;
            commands +=
                &format!("setoption name {name} value {}\n", value.replace(['\n', '\r'], " "));
        }
        process.ask(commands + "isready\n", "readyok", START_TIME, |_| {})?;
        Ok(process)
    }

    fn think(&mut self, game: &Game, limit: Limit) -> Result<Move, String> {
        let process = self.process.take().map_or_else(|| self.launch(), Ok)?;
        if std::mem::take(&mut self.is_new_game) {
            process.ask("ucinewgame\nisready\n".into(), "readyok", START_TIME, |_| {})?;
        }
        let mut commands = match game.start_fen() {
            fen if fen == self.variant.start_fen() => "position startpos".into(),
            fen => format!("position fen {fen}"),
        };
        for (ply, &mv) in game.history().iter().enumerate() {
            commands += if ply == 0 { " moves " } else { " " };
            commands += &self.variant.uci(mv);
        }
        commands += &match limit {
            Limit::Nodes(nodes) => format!("\ngo nodes {nodes}\n"),
            Limit::Time(time) => format!("\ngo movetime {}\n", time.as_millis().max(1)),
        };
        let answer = process.ask(commands, "bestmove", patience(limit), |_| {})?;
        let text = answer.split_whitespace().nth(1).unwrap_or_default();
        let mv =
            game.parse_move(text).map_err(|error| format!("played an illegal move: {error}"))?;
        self.process = Some(process);
        Ok(mv)
    }
}

impl Player for Engine {
    fn new_game(&mut self, _: u64) {
        self.is_new_game = true;
    }

    fn choose(&mut self, game: &Game, limit: Limit) -> Result<Move, Forfeit> {
        self.think(game, limit).map_err(Forfeit)
    }
}
