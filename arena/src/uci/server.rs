//! Our engine, as a GUI sees it.

use std::collections::VecDeque;
use std::io::{self, Read, Write};
use std::time::{Duration, Instant};

use andernach_rules::suggest::{quoted, unknown};
use andernach_rules::{Game, Record, Variant};
use andernach_search::{Limit, MctsPlayer, Player, Search, Settings, Team};
use crossbeam_channel::{Receiver, TryRecvError};

use super::go::Go;
use super::lines::{self, Line};
use super::wire_name;
use crate::elo;

/// Makes a team of so many threads for a variant, with anything that the user should know about its net.
pub type Nets<'a> = &'a dyn Fn(&Variant, usize) -> (Team, Option<String>);

/// A whole-number option: its name, its default, and its least and greatest values.
type Spin = (&'static str, u64, u64, u64);
const HASH: Spin = ("Hash", 256, 1, 65_536);
const THREADS: Spin = ("Threads", 1, 1, 1024);
const MULTI_PV: Spin = ("MultiPV", 1, 1, 500);
const OVERHEAD: Spin = ("Move Overhead", 10, 0, 10_000);

/// The longest that threads search without a look at the input.
const HEED_EVERY: Duration = Duration::from_millis(50);
const REPORT_EVERY: Duration = Duration::from_millis(500);
/// The most commands that wait for a search to end. One more ends it.
const MOST_WAITING: usize = 1024;

/// The commands that have come and are not yet done.
struct Inbox {
    lines: Receiver<Line>,
    waiting: VecDeque<Line>,
    is_closed: bool,
}

struct Server<'a, W> {
    inbox: Inbox,
    output: W,
    nets: Nets<'a>,
    /// A player that takes the search's place.
    baseline: Option<Box<dyn Player>>,
    /// As the command line gave it, with any changed rules.
    first_variant: Variant,
    variant: Variant,
    /// None after a `position` that could not be read, since any move might then be illegal.
    game: Option<Game>,
    player: Option<MctsPlayer>,
    settings: Settings,
    threads: usize,
    lines: usize,
    overhead: u64,
}

/// Speaks UCI until `quit` or the end of the input.
pub fn serve(
    (variant, threads): (&Variant, usize),
    (nets, baseline): (Nets, Option<Box<dyn Player>>),
    input: impl Read + Send + 'static,
    output: impl Write,
) -> io::Result<()> {
    let mut server = Server {
        inbox: Inbox { lines: lines::spawn(input), waiting: VecDeque::new(), is_closed: false },
        output,
        nets,
        baseline,
        first_variant: variant.clone(),
        variant: variant.clone(),
        game: Some(Game::new(variant)),
        player: None,
        settings: Settings { memory: (HASH.1 as usize) << 20, ..Settings::default() },
        threads,
        lines: MULTI_PV.1 as usize,
        overhead: OVERHEAD.1,
    };
    while let Some(line) =
        server.inbox.waiting.pop_front().or_else(|| server.inbox.lines.recv().ok())
    {
        let words: Vec<&str> = line.text.split_whitespace().collect();
        let Some((command, words)) = words.split_first() else { continue };
        match &*command.to_lowercase() {
            "uci" => server.introduce()?,
            "isready" => {
                server.prepare()?;
                writeln!(server.output, "readyok")?;
            }
            "ucinewgame" => {
                server.player.iter_mut().for_each(|player| player.new_game(0));
                server.baseline.iter_mut().for_each(|player| player.new_game(rand::random()));
            }
            "setoption" => server.set_option(words).or_else(|fault| server.complain(&fault))?,
            "position" => server.position(words)?,
            "go" => server.go(words, line.arrived)?,
            "stop" | "ponderhit" | "debug" | "register" => {}
            "quit" => break,
            _ => server.complain(&format!("unknown command {}", quoted(command)))?,
        }
        server.output.flush()?;
    }
    Ok(())
}

fn spin((name, _, least, most): Spin, value: &str) -> Result<u64, String> {
    value.parse().ok().filter(|number| (least..=most).contains(number)).ok_or_else(|| {
        format!("{name} is {}; write a whole number from {least} to {most}", quoted(value))
    })
}

impl<W: Write> Server<'_, W> {
    fn complain(&mut self, fault: &str) -> io::Result<()> {
        writeln!(self.output, "info string error: {fault}")
    }

    fn introduce(&mut self) -> io::Result<()> {
        let out = &mut self.output;
        writeln!(out, "id name andernach {}", env!("CARGO_PKG_VERSION"))?;
        writeln!(out, "id author the andernach developers")?;
        let threads = (THREADS.0, self.threads as u64, THREADS.2, THREADS.3);
        for (name, default, least, most) in [HASH, threads, MULTI_PV, OVERHEAD] {
            writeln!(out, "option name {name} type spin default {default} min {least} max {most}")?;
        }
        let first = &self.first_variant;
        write!(out, "option name UCI_Variant type combo default {}", first.name())?;
        let mut names = vec![first.name().into(), wire_name(first.name())];
        for name in Variant::builtin_names().filter(|name| !first.is_named(name)) {
            names.extend([name.into(), wire_name(name)]);
        }
        names.dedup();
        names.iter().try_for_each(|name| write!(out, " var {name}"))?;
        writeln!(out, "\nuciok")
    }

    fn set_option(&mut self, words: &[&str]) -> Result<(), String> {
        let is = |word: &&str, keyword: &str| word.eq_ignore_ascii_case(keyword);
        let words = &words[usize::from(words.first().is_some_and(|word| is(word, "name")))..];
        let mut parts = words.splitn(2, |word| is(word, "value")).map(|words| words.join(" "));
        let (name, value) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        match &*name.to_lowercase() {
            "hash" => {
                self.settings.memory = (spin(HASH, &value)? as usize) << 20;
                self.player = None;
            }
            "threads" => (self.threads, self.player) = (spin(THREADS, &value)? as usize, None),
            "multipv" => self.lines = spin(MULTI_PV, &value)? as usize,
            "move overhead" => self.overhead = spin(OVERHEAD, &value)?,
            "uci_variant" => {
                self.variant = match self.first_variant.is_named(&value) {
                    true => self.first_variant.clone(),
                    false => Variant::builtin(&value).map_err(|error| error.to_string())?,
                };
                (self.game, self.player) = (Some(Game::new(&self.variant)), None);
            }
            _ => {
                let known = [HASH.0, THREADS.0, MULTI_PV.0, OVERHEAD.0, "UCI_Variant"];
                return Err(unknown("option", &name, &known));
            }
        }
        Ok(())
    }

    fn position(&mut self, words: &[&str]) -> io::Result<()> {
        let mut parts = words.splitn(2, |&word| word == "moves");
        let (start, moves) = (parts.next().unwrap_or_default(), parts.next().unwrap_or_default());
        let read = || -> Result<Record, Box<dyn std::error::Error>> {
            let start = match start {
                ["startpos"] => Game::new(&self.variant),
                ["fen", fields @ ..] => Game::from_fen(&self.variant, &fields.join(" "))?,
                _ => return Err("write \"position startpos\" or \"position fen FEN\"".into()),
            };
            let mut record = Record::new(start).playing_past_draws();
            moves.iter().try_for_each(|text| record.push(text))?;
            match (record.fatal_move(), record.outcome()) {
                (Some(_), Some(outcome)) => Err(format!("the game is over: {outcome}").into()),
                _ => Ok(record),
            }
        };
        let record = match read() {
            Ok(record) => record,
            Err(fault) => {
                self.game = None;
                return self.complain(&fault.to_string());
            }
        };
        for note in record.notes() {
            writeln!(self.output, "info string {note}")?;
        }
        self.game = Some(record.into_game());
        Ok(())
    }

    fn prepare(&mut self) -> io::Result<()> {
        if self.player.is_none() {
            let (team, note) = (self.nets)(&self.variant, self.threads);
            note.iter().try_for_each(|note| writeln!(self.output, "info string {note}"))?;
            self.player = Some(MctsPlayer::new(team, self.settings));
        }
        Ok(())
    }

    fn go(&mut self, words: &[&str], arrived: Instant) -> io::Result<()> {
        self.prepare()?;
        let (Some(game), Some(player)) = (&self.game, &mut self.player) else {
            self.complain("the last position was refused; send another")?;
            return writeln!(self.output, "bestmove 0000");
        };
        let (mut go, out) = (Go::parse(words, game, self.overhead), &mut self.output);
        go.complaints.iter().try_for_each(|fault| writeln!(out, "info string error: {fault}"))?;
        if let Some(baseline) = &mut self.baseline {
            // It cannot be interrupted, so a search with no end gets a second.
            let time = Limit::Time(go.time.unwrap_or(Duration::from_secs(1)));
            let chosen = baseline
                .choose(game, go.nodes.filter(|_| go.time.is_none()).map_or(time, Limit::Nodes));
            return writeln!(
                out,
                "bestmove {}",
                chosen.map_or("0000".into(), |mv| game.variant().uci(mv))
            );
        }
        // A command that waited for another search has had none of its time yet.
        let mut start = if arrived.elapsed().as_millis() < 2 { arrived } else { Instant::now() };
        let (search, team) = player.prepare(game);
        if !go.moves.is_empty() {
            search.restrict(&go.moves);
        }
        let is_forced = go.saves_time && game.survey().moves == 1;
        let (mut reported, mut is_open) = (start, true);
        loop {
            let left =
                go.nodes.map_or(u64::MAX, |nodes| nodes.saturating_sub(search.simulations()));
            let heed = Instant::now() + HEED_EVERY;
            let deadline = go
                .time
                .filter(|_| !go.infinite && !go.ponder)
                .map_or(heed, |time| heed.min(start + time));
            is_open = is_open && team.run(search, left, Some(deadline));
            let is_reached = !is_open
                || is_forced
                || go.nodes.is_some_and(|nodes| search.simulations() >= nodes)
                || go.depth.is_some_and(|depth| search.depth().0 >= depth)
                || go.time.is_some_and(|time| start.elapsed() >= time);
            let is_held = go.infinite || go.ponder;
            if is_reached && !is_held {
                break;
            }
            if reported.elapsed() >= REPORT_EVERY {
                report(out, search, game, self.lines, start)?;
                out.flush()?;
                reported = Instant::now();
            }
            match self.inbox.poll(is_held, !is_open) {
                Some(Interruption::Stop) => break,
                Some(Interruption::IsReady) => writeln!(out, "readyok").and(out.flush())?,
                Some(Interruption::PonderHit) => (go.ponder, start) = (false, Instant::now()),
                None => {}
            }
        }
        report(out, search, game, self.lines, start)?;
        let best = search.best_move().map_or("0000".into(), |mv| game.variant().uci(mv));
        writeln!(out, "bestmove {best}")
    }
}

enum Interruption {
    Stop,
    IsReady,
    PonderHit,
}

impl Inbox {
    /// Looks for a command that concerns a running search. Any other waits for its end, and ends a
    /// search that `is_held`, which nothing else would.
    fn poll(&mut self, is_held: bool, is_idle: bool) -> Option<Interruption> {
        let is = |line: &Line, command: &str| {
            line.text
                .split_whitespace()
                .next()
                .is_some_and(|word| word.eq_ignore_ascii_case(command))
        };
        let must_end = is_held && (!self.waiting.is_empty() || self.is_closed)
            || self.waiting.len() >= MOST_WAITING;
        if must_end || self.waiting.iter().any(|line| is(line, "stop") || is(line, "quit")) {
            return Some(Interruption::Stop);
        }
        if is_idle {
            std::thread::sleep(Duration::from_millis(1));
        }
        let line = self
            .lines
            .try_recv()
            .inspect_err(|&error| self.is_closed = error == TryRecvError::Disconnected)
            .ok()?;
        let is_for_this_search = !self.waiting.iter().any(|line| is(line, "go"));
        if is(&line, "isready") && is_for_this_search {
            return Some(Interruption::IsReady);
        }
        if is(&line, "ponderhit") && is_for_this_search {
            return Some(Interruption::PonderHit);
        }
        let matters = [
            "uci",
            "isready",
            "ucinewgame",
            "setoption",
            "position",
            "go",
            "stop",
            "ponderhit",
            "quit",
        ];
        self.waiting.extend(matters.iter().any(|command| is(&line, command)).then_some(line));
        None
    }
}

fn report(
    out: &mut impl Write,
    search: &Search,
    game: &Game,
    count: usize,
    start: Instant,
) -> io::Result<()> {
    let ((depth, deepest), nodes, time) = (search.depth(), search.simulations(), start.elapsed());
    let (rate, full) = (nodes as f64 / time.as_secs_f64().max(1e-6), search.usage() * 1000.0);
    for (rank, line) in (1..).zip(search.lines(count)) {
        let Some(value) = line.value else { continue };
        let score = match line.proof.mate_in() {
            Some(moves) => format!("mate {moves}"),
            None => format!("cp {}", elo::from_score(value.score().into()).round() as i32),
        };
        let moves: Vec<String> = line.moves.iter().map(|&mv| game.variant().uci(mv)).collect();
        writeln!(
            out,
            "info depth {depth} seldepth {deepest} multipv {rank} score {score} nodes {nodes} \
             nps {rate:.0} hashfull {full:.0} time {} pv {}",
            time.as_millis(),
            moves.join(" ")
        )?;
    }
    Ok(())
}
