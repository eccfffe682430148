//! One `go`: runs the search, answers the GUI meanwhile, and prints the lines and the move.

use std::io::{self, Write};
use std::time::{Duration, Instant};

use andernach_arena::elo;
use andernach_rules::Game;
use andernach_search::{
    Evaluator, Limits, Line, Monitor, Proof, Random, Report, Searcher, Solver, Time, Value, Win,
};

use super::go::Go;
use super::inbox::{Inbox, Interruption};
use super::options::Options;
use super::tell;
use crate::{Level, NetSearcher, wdl};

/// Lines that come sooner into a search are not printed, since nobody could read them.
const QUIET_TIME: Duration = Duration::from_millis(30);
/// A `go` that has waited longer than this was behind another command, and has had none of its time.
const LONGEST_WAIT: Duration = Duration::from_millis(2);
/// Where no other limit ends `go mate`, it gives the exact solver this long, and then the search.
const SOLVER_TIME: Duration = Duration::from_secs(3);
const MATE_SEARCH_TIME: Duration = Duration::from_secs(10);
/// And this long to choose a move, once the solver has shown that there is no such mate.
const NO_MATE_TIME: Duration = Duration::from_millis(100);
/// `go perft` looks at the input between counts of this depth.
const PERFT_STRIDE: u8 = 4;

/// Whoever chooses the move.
pub enum Thinker<'a> {
    Baseline(&'a mut dyn Searcher),
    Net { searcher: &'a mut NetSearcher, level: Option<Level>, random: &'a mut Random },
}

impl Thinker<'_> {
    fn search(&mut self, game: &Game, limits: &Limits, monitor: &mut dyn Monitor) -> Report {
        let report = match self {
            Thinker::Baseline(baseline) => baseline.search(game, limits, monitor),
            Thinker::Net { searcher, level: None, .. } => searcher.search(game, limits, monitor),
            Thinker::Net { searcher, level: Some(level), random } => {
                level.search(searcher, game, limits, random, monitor)
            }
        };
        // Only another program can forfeit.
        report.unwrap_or_default()
    }
}

pub struct Thinking<'a, W> {
    game: &'a Game,
    go: Go,
    options: &'a Options,
    inbox: &'a mut Inbox,
    output: &'a mut W,
    /// Tells how drawish each line is, if the GUI wants to know.
    evaluator: Option<Box<dyn Evaluator>>,
    /// The first error in writing, which ends the search.
    failure: Option<io::Error>,
    is_stopped: bool,
    /// Ends the present stage of the work, which another may follow.
    stage_end: Option<Instant>,
}

impl<'a, W: Write> Thinking<'a, W> {
    pub fn new(
        game: &'a Game,
        go: Go,
        options: &'a Options,
        inbox: &'a mut Inbox,
        output: &'a mut W,
    ) -> Self {
        Thinking {
            game,
            go,
            options,
            inbox,
            output,
            evaluator: None,
            failure: None,
            is_stopped: false,
            stage_end: None,
        }
    }

    pub fn run(mut self, mut thinker: Thinker, arrived: Instant) -> io::Result<()> {
        if let Some(depth) = self.go.perft {
            return self.perft(depth);
        }
        if let (Thinker::Net { searcher, .. }, true) = (&thinker, self.options.shows_wdl) {
            self.evaluator = Some(searcher.evaluator());
        }
        let names_reply = self.options.ponders || self.go.ponder;
        let mut start = if arrived.elapsed() < LONGEST_WAIT { arrived } else { Instant::now() };
        let mut report = None;
        if self.is_held() {
            let endless = Limits { time: None, ..self.go.limits.clone() };
            report = Some(self.think(&mut thinker, endless));
            while self.is_held() && !self.should_stop() {
                std::thread::sleep(Duration::from_millis(1));
            }
            start = Instant::now();
        }
        // After `ponderhit` the search starts again with its time, and with all that it has learned.
        let report = report.filter(|_| self.is_stopped || !self.go.has_limit());
        let report = report.unwrap_or_else(|| {
            self.stage_end = None;
            self.think(&mut thinker, after(start.elapsed(), self.go.limits.clone()))
        });
        self.failure.take().map_or(Ok(()), Err)?;
        self.print_lines(&report)?;

        let moves = report.lines.first().map_or(&[][..], |line| &line.moves);
        let count = moves.len().min(if names_reply { 2 } else { 1 });
        match self.options.notation.line(self.game, &moves[..count]) {
            names if names.is_empty() => writeln!(self.output, "bestmove 0000"),
            names => writeln!(self.output, "bestmove {}", names.replace(' ', " ponder ")),
        }
    }

    /// Whether the move must wait for the GUI.
    fn is_held(&self) -> bool {
        self.go.infinite || self.go.ponder
    }

    fn think(&mut self, thinker: &mut Thinker, limits: Limits) -> Report {
        match self.go.mate {
            Some(moves) => self.seek_mate(thinker, limits, moves),
            None => thinker.search(self.game, &limits, self),
        }
    }

    /// The exact solver goes first, as it misses nothing and finds the shortest. The search sees
    /// further, so it takes over if the solver is slow.
    fn seek_mate(&mut self, thinker: &mut Thinker, mut limits: Limits, moves: u32) -> Report {
        let start = Instant::now();
        let game = self.game;
        let allowance = limits.allowance(game).map(|allowance| allowance.usual / 2);
        self.stage_end = Some(start + allowance.unwrap_or(SOLVER_TIME));
        let mut solver = Solver::new(game, moves as usize, self);
        let win = solver.shortest_win(&limits.root_moves(game));
        let is_exhausted = !solver.is_stopped();
        let nodes = solver.nodes();
        if let Some(Win { moves, line }) = win {
            let plies = 2 * moves as u32 - 1;
            let proof = Proof::Win(plies as u8);
            let line =
                Line { moves: line, visits: nodes, prior: 0.0, value: Some(Value(1.0)), proof };
            let time = start.elapsed();
            return Report {
                lines: vec![line],
                nodes,
                depth: plies,
                deepest: plies,
                usage: 0.0,
                time,
            };
        }

        self.stage_end = None;
        limits = after(start.elapsed(), limits);
        if !self.go.has_limit() && !self.is_held() {
            limits.time =
                Some(Time::Fixed(if is_exhausted { NO_MATE_TIME } else { MATE_SEARCH_TIME }));
        }
        let report = thinker.search(game, &limits, self);
        if !self.has_wanted_mate(&report) {
            let finding = if is_exhausted { "there is no" } else { "the search found no" };
            let written = tell(self.output, &format!("{finding} mate in {moves}"));
            self.note(written);
        }
        report
    }

    fn has_wanted_mate(&self, report: &Report) -> bool {
        let found = report.lines.first().and_then(|line| line.proof.mate_in());
        found.zip(self.go.mate).is_some_and(|(found, most)| (1..=most as i32).contains(&found))
    }

    /// Prints the count after each move and then the total, in the form that Stockfish made usual.
    fn perft(&mut self, depth: u8) -> io::Result<()> {
        let mut game = self.game.clone();
        let mut total = 0;
        for mv in self.game.legal_moves() {
            game.play_unchecked(mv);
            let Some(count) = self.count(&mut game, depth - 1) else {
                return tell(self.output, "the count was stopped");
            };
            game.undo();
            total += count;
            writeln!(self.output, "{}: {count}", self.options.notation.line(&game, &[mv]))?;
        }
        writeln!(self.output, "\nNodes searched: {total}\n")
    }

    /// None if it was stopped.
    fn count(&mut self, game: &mut Game, depth: u8) -> Option<u64> {
        if depth <= PERFT_STRIDE {
            return Some(game.perft(depth));
        }
        let mut total = 0;
        for mv in game.legal_moves() {
            if self.should_stop() {
                return None;
            }
            game.play_unchecked(mv);
            total += self.count(game, depth - 1)?;
            game.undo();
        }
        Some(total)
    }

    fn note(&mut self, written: io::Result<()>) {
        if let Err(error) = written.and_then(|()| self.output.flush()) {
            self.failure.get_or_insert(error);
            self.is_stopped = true;
        }
    }

    fn print_lines(&mut self, report: &Report) -> io::Result<()> {
        let Report { nodes, depth, deepest, .. } = report;
        let rate = *nodes as f64 / report.time.as_secs_f64().max(1e-6);
        let full = report.usage * 1000.0;
        let time = report.time.as_millis();
        let longest_mate = self.go.mate.map_or(i32::MAX, |moves| moves as i32);
        for (rank, line) in (1..=self.options.lines).zip(&report.lines) {
            let Some(value) = line.value else { continue };
            let mut score = match line.proof.mate_in().filter(|&moves| moves <= longest_mate) {
                Some(moves) => format!("mate {moves}"),
                None => format!("cp {}", elo::centipawns(value)),
            };
            let chances = self.evaluator.as_mut().and_then(|net| wdl(self.game, line, &mut **net));
            if let Some([win, _, loss]) = chances {
                // UCI counts in thousandths, which must add up.
                let win = (1000.0 * win).round() as u32;
                let loss = ((1000.0 * loss).round() as u32).min(1000 - win);
                score += &format!(" wdl {win} {} {loss}", 1000 - win - loss);
            }
            writeln!(
                self.output,
                "info depth {depth} seldepth {deepest} multipv {rank} score {score} nodes {nodes} \
                 nps {rate:.0} hashfull {full:.0} time {time} pv {}",
                self.options.notation.line(self.game, &line.moves)
            )?;
        }
        Ok(())
    }
}

/// The limits that are left once this much of a `movetime` has gone.
fn after(spent: Duration, mut limits: Limits) -> Limits {
    if let Some(Time::Fixed(time)) = &mut limits.time {
        *time = time.saturating_sub(spent);
    }
    limits
}

impl<W: Write> Monitor for Thinking<'_, W> {
    fn should_stop(&mut self) -> bool {
        match self.inbox.poll(self.is_held()) {
            Some(Interruption::Stop) => self.is_stopped = true,
            Some(Interruption::IsReady) => {
                let written = writeln!(self.output, "readyok");
                self.note(written);
            }
            Some(Interruption::PonderHit) if self.go.ponder => {
                self.go.ponder = false;
                self.stage_end = (!self.go.infinite).then(Instant::now);
            }
            Some(Interruption::PonderHit) | None => {}
        }
        self.is_stopped || self.stage_end.is_some_and(|end| Instant::now() >= end)
    }

    fn report(&mut self, report: &Report) {
        if self.has_wanted_mate(report) {
            self.stage_end = Some(Instant::now());
        }
        if report.time >= QUIET_TIME {
            let written = self.print_lines(report);
            self.note(written);
        }
    }
}
