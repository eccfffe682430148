//! One `go`: runs the search, answers the GUI meanwhile, and prints the lines and the move.
//!
//! [`Search`] is the searcher's [`Monitor`], so the input is polled each time that the searcher asks
//! whether to stop. A `go` may have several stages, each a search of its own: pondering and then the
//! timed search, or the mate solver and then the usual search.

use std::io::{self, Write};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use andernach_arena::elo;
use andernach_rules::Game;
use andernach_search::{
    Evaluator, Limits, Line, Monitor, Proof, Random, Report, Searcher, Solver, Time, Value, Win,
};

use super::go::Go;
use super::inbox::{Inbox, Interruption};
use super::options::Options;
use super::{NO_BEST_MOVE, info_string};
use crate::{Level, NetSearcher, wdl};

/// Lines that come sooner into a search are not printed, since nobody could read them.
const QUIET_TIME: Duration = Duration::from_millis(30);
/// A `go`'s time counts from its arrival. But one that has waited this long was queued behind another
/// command, and its time counts from when it is taken up.
const QUEUED_AFTER: Duration = Duration::from_millis(2);
/// How often the input is polled while a finished search waits for `stop` or `ponderhit`.
const POLL_INTERVAL: Duration = Duration::from_millis(1);
/// The exact solver's time in a `go mate` that has no limit on its time.
const SOLVER_TIME: Duration = Duration::from_secs(3);
/// The usual search's time in a `go mate` with no limit, if the solver did not finish.
const MATE_SEARCH_TIME: Duration = Duration::from_secs(10);
/// Its time just to choose a move, if the solver has shown that there is no such mate.
const NO_MATE_TIME: Duration = Duration::from_millis(100);
/// `go perft` looks at the input between counts of this depth.
const PERFT_STRIDE: u8 = 2;
/// It counts this far whatever comes, since scripts send `quit` without waiting for the count.
const SHORT_PERFT: u64 = 1 << 28;

/// Whoever chooses the move.
pub enum Mover<'a> {
    Baseline(&'a mut dyn Searcher),
    Net { searcher: &'a mut NetSearcher, level: Option<Level>, random: &'a mut Random },
}

impl Mover<'_> {
    fn search(&mut self, game: &Game, limits: &Limits, monitor: &mut dyn Monitor) -> Report {
        let report = match self {
            Mover::Baseline(baseline) => baseline.search(game, limits, monitor),
            Mover::Net { searcher, level: None, .. } => searcher.search(game, limits, monitor),
            Mover::Net { searcher, level: Some(level), random } => {
                level.search(searcher, game, limits, random, monitor)
            }
        };
        // Only another program can forfeit.
        report.unwrap_or_default()
    }
}

/// A `go` that is being answered.
pub struct Search<'a, W> {
    game: &'a Game,
    go: Go,
    options: &'a Options,
    inbox: &'a mut Inbox,
    output: &'a mut W,
    /// Tells how drawish each line is, if the GUI wants to know.
    evaluator: Option<Box<dyn Evaluator>>,
    /// The first error in writing, which ends the search.
    failure: Option<io::Error>,
    /// Whether the whole `go` must end.
    is_stopped: bool,
    /// When the present stage must end. Another may follow it.
    stage_end: Option<Instant>,
}

impl<'a, W: Write> Search<'a, W> {
    pub fn new(
        game: &'a Game,
        go: Go,
        options: &'a Options,
        inbox: &'a mut Inbox,
        output: &'a mut W,
    ) -> Self {
        Search {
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

    /// `arrived` is when the command was read from the input.
    pub fn run(mut self, mut mover: Mover, arrived: Instant) -> io::Result<()> {
        if let Some(depth) = self.go.perft {
            return self.perft(depth);
        }
        if self.options.shows_wdl
            && let Mover::Net { searcher, .. } = &mover
        {
            self.evaluator = Some(searcher.evaluator());
        }
        // Read before the search, since `ponderhit` clears `go.ponder`.
        let names_reply = self.options.ponders || self.go.ponder;
        let report = self.final_report(&mut mover, arrived);
        if let Some(error) = self.failure.take() {
            return Err(error);
        }
        self.print_lines(&report)?;

        let moves = report.lines.first().map_or(&[][..], |line| &line.moves);
        let count = moves.len().min(if names_reply { 2 } else { 1 });
        match self.options.notation.line(self.game, &moves[..count]) {
            names if names.is_empty() => writeln!(self.output, "{NO_BEST_MOVE}"),
            names => writeln!(self.output, "bestmove {}", names.replace(' ', " ponder ")),
        }
    }

    /// Searches until the move is due.
    fn final_report(&mut self, mover: &mut Mover, arrived: Instant) -> Report {
        let mut start = if arrived.elapsed() < QUEUED_AFTER { arrived } else { Instant::now() };
        if self.is_open_ended() {
            let untimed = Limits { time: None, ..self.go.limits.clone() };
            let report = self.search(mover, untimed);
            while self.is_open_ended() && !self.should_stop() {
                std::thread::sleep(POLL_INTERVAL);
            }
            if self.is_stopped || !self.go.has_limit() {
                return report;
            }
            // After `ponderhit` the search starts again with its time, and keeps what it has learned.
            start = Instant::now();
        }
        self.stage_end = None;
        self.search(mover, remaining_limits(start.elapsed(), self.go.limits.clone()))
    }

    /// Whether the move must wait for the GUI's `stop` or `ponderhit`.
    fn is_open_ended(&self) -> bool {
        self.go.infinite || self.go.ponder
    }

    fn search(&mut self, mover: &mut Mover, limits: Limits) -> Report {
        match self.go.mate {
            Some(moves) => self.seek_mate(mover, limits, moves),
            None => mover.search(self.game, &limits, self),
        }
    }

    /// The exact solver goes first, as it misses nothing and finds the shortest. The search sees
    /// further, so it takes over if the solver is slow.
    fn seek_mate(&mut self, mover: &mut Mover, mut limits: Limits, moves: u32) -> Report {
        let start = Instant::now();
        let game = self.game;
        let allowance = limits.allowance(game).map(|allowance| allowance.usual / 2);
        self.stage_end = Some(start + allowance.unwrap_or(SOLVER_TIME));
        let solver_nodes = limits.nodes.map_or(u64::MAX, |nodes| nodes / 2);
        let mut solver = Solver::new(game, moves as usize, self).with_node_limit(solver_nodes);
        let win = solver.shortest_win(&limits.root_moves(game));
        let is_disproved = !solver.is_stopped();
        let nodes = solver.nodes();
        if let Some(win) = win {
            return solver_report(win, nodes, start.elapsed());
        }

        self.stage_end = None;
        limits = remaining_limits(start.elapsed(), limits);
        limits.nodes = limits.nodes.map(|most| most - nodes);
        if !self.go.has_limit() && !self.is_open_ended() {
            limits.time =
                Some(Time::Fixed(if is_disproved { NO_MATE_TIME } else { MATE_SEARCH_TIME }));
        }
        let report = mover.search(game, &limits, self);
        if !self.has_wanted_mate(&report) {
            let finding = if is_disproved { "there is no" } else { "the search found no" };
            let written = info_string(self.output, &format!("{finding} mate in {moves}"));
            self.flush_or_stop(written);
        }
        report
    }

    /// Whether the best line proves a mate as short as `go mate` asks for.
    fn has_wanted_mate(&self, report: &Report) -> bool {
        let found = report.lines.first().and_then(|line| line.proof.mate_in());
        found.zip(self.go.mate).is_some_and(|(found, most)| (1..=most as i32).contains(&found))
    }

    /// Prints the count after each move and then the total, in the form that Stockfish made usual.
    /// A draw does not end a line, not even at the root.
    fn perft(&mut self, depth: u8) -> io::Result<()> {
        let mut game = self.game.clone();
        let mut total = 0;
        for mv in Limits::default().root_moves(&game) {
            let before = total;
            game.play_unchecked(mv);
            if self.add_leaves(&mut game, depth - 1, &mut total).is_break() {
                return info_string(self.output, "the count was stopped");
            }
            game.undo();
            let name = self.options.notation.line(&game, &[mv]);
            writeln!(self.output, "{name}: {}", total - before)?;
        }
        writeln!(self.output, "\nNodes searched: {total}\n")
    }

    /// Adds the perft count at this depth to the total, unless it is stopped.
    fn add_leaves(&mut self, game: &mut Game, depth: u8, total: &mut u64) -> ControlFlow<()> {
        if *total > SHORT_PERFT && self.should_stop() {
            return ControlFlow::Break(());
        }
        if depth <= PERFT_STRIDE {
            *total += game.perft(depth);
            return ControlFlow::Continue(());
        }
        for mv in Limits::default().root_moves(game) {
            game.play_unchecked(mv);
            self.add_leaves(game, depth - 1, total)?;
            game.undo();
        }
        ControlFlow::Continue(())
    }

    /// Takes the result of a write where no error can be returned. An error is kept for later.
    fn flush_or_stop(&mut self, written: io::Result<()>) {
        if let Err(error) = written.and_then(|()| self.output.flush()) {
            self.failure.get_or_insert(error);
            self.is_stopped = true;
        }
    }

    fn print_lines(&mut self, report: &Report) -> io::Result<()> {
        let Report { nodes, depth, deepest, .. } = report;
        let nps = *nodes as f64 / report.time.as_secs_f64().max(1e-6);
        let hashfull = report.usage * 1000.0;
        let time = report.time.as_millis();
        let longest_mate = self.go.mate.map_or(i32::MAX, |moves| moves as i32);
        for (rank, line) in (1..=self.options.lines).zip(&report.lines) {
            let Some(value) = line.value else { continue };
            let mut score = match line.proof.mate_in().filter(|&moves| moves <= longest_mate) {
                Some(moves) => format!("mate {moves}"),
                None => format!("cp {}", elo::centipawns(value)),
            };
            let chances = self.evaluator.as_mut().and_then(|net| wdl(self.game, line, &mut **net));
            if let Some(chances) = chances {
                let [win, draw, loss] = thousandths(chances);
                score += &format!(" wdl {win} {draw} {loss}");
            }
            writeln!(
                self.output,
                "info depth {depth} seldepth {deepest} multipv {rank} score {score} nodes {nodes} \
                 nps {nps:.0} hashfull {hashfull:.0} time {time} pv {}",
                self.options.notation.line(self.game, &line.moves)
            )?;
        }
        Ok(())
    }
}

/// The solver's win, in the form of a search's result.
fn solver_report(win: Win, nodes: u64, time: Duration) -> Report {
    let plies = 2 * win.moves as u32 - 1;
    let proof = Proof::Win(plies as u8);
    let line = Line { moves: win.line, visits: nodes, prior: 0.0, value: Some(Value(1.0)), proof };
    Report { lines: vec![line], nodes, depth: plies, deepest: plies, usage: 0.0, time }
}

/// The chances of a win, a draw and a loss as UCI gives them: whole numbers that add up to 1,000.
fn thousandths([win, _, loss]: [f32; 3]) -> [u32; 3] {
    let win = (1000.0 * win).round() as u32;
    let loss = ((1000.0 * loss).round() as u32).min(1000 - win);
    [win, 1000 - win - loss, loss]
}

/// The limits that are left once this much of a `movetime` has gone.
fn remaining_limits(spent: Duration, mut limits: Limits) -> Limits {
    if let Some(Time::Fixed(time)) = &mut limits.time {
        *time = time.saturating_sub(spent);
    }
    limits
}

impl<W: Write> Monitor for Search<'_, W> {
    fn should_stop(&mut self) -> bool {
        match self.inbox.poll(self.is_open_ended()) {
            Some(Interruption::Stop) => self.is_stopped = true,
            Some(Interruption::IsReady) => {
                let written = writeln!(self.output, "readyok");
                self.flush_or_stop(written);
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
            self.flush_or_stop(written);
        }
    }
}
