//! The requests that search. Each sends lines of JSON, and ends when nobody reads them.

use std::time::Duration;

use andernach_bot::{Level, NetSearcher, SearchOptions, wdl};
use andernach_rules::{Color, Game};
use andernach_search::{
    Evaluator, Instant, Limits, Line, Monitor, Report, Searcher, Unwatched, Value, WhiteValue,
    seeded,
};
use anyhow::{Context, Error, Result};
use serde::Deserialize;
use serde_json::json;

use crate::library::NetChoice;
use crate::{Library, PositionRequest, refusal};

const LONGEST_SEARCH: Duration = Duration::from_secs(30);
const MEMORY: usize = 128 << 20;
const LINES: usize = 4;
/// The plies of each line that are sent.
const LINE_PLIES: usize = 12;
/// Lines from earlier in a search would only flicker.
const FIRST_LINES: Duration = Duration::from_millis(20);
/// The time for each position of a graph, unless the request asks for another.
const GRAPH_PLY: Duration = Duration::from_millis(4);

/// The page's end of a search.
pub trait Listener {
    fn send(&self, line: serde_json::Value);

    /// Whether the page has stopped reading.
    fn has_left(&self) -> bool;

    /// Waits a moment if a search for a move needs the processor, and returns whether it did.
    fn give_way(&self) -> bool {
        false
    }
}

#[derive(Clone, Copy, Debug)]
pub enum Search {
    /// The bot's move at a level.
    Move,
    /// The best lines, again and again as they change.
    Analysis,
    /// A line for each position of the game, in order.
    Graph,
}

impl Search {
    pub fn at_route(route: &str) -> Option<Search> {
        match route {
            "move" => Some(Search::Move),
            "analyse" => Some(Search::Analysis),
            "graph" => Some(Search::Graph),
            _ => None,
        }
    }

    /// Returns when the search has ended. Whatever is wrong with the request is its last line.
    pub fn run(self, library: &Library, request: serde_json::Value, listener: &dyn Listener) {
        let work = match self {
            Search::Move => choose_move,
            Search::Analysis => find_lines,
            Search::Graph => judge_each_position,
        };
        let connection = Connection { listener, started: Instant::now() };
        if let Err(error) = Task::new(library, request, connection).and_then(work) {
            listener.send(refusal(&error));
        }
    }
}

#[derive(Deserialize)]
struct SearchRequest {
    #[serde(flatten)]
    position: PositionRequest,
    net: Option<NetChoice>,
    /// Of a move.
    level: Option<u8>,
    /// For each position of a review. A plain graph has none.
    milliseconds: Option<u16>,
    /// The first positions of the game that a graph leaves out.
    #[serde(default)]
    skip: usize,
    // The page sends none of the rest. With them a search repeats, and so can be compared between
    // a server and a published site.
    /// Of a move's random choices.
    seed: Option<u64>,
    /// At which an analysis ends.
    nodes: Option<u64>,
    /// `mcts` or `pvs`, in place of the library's choice.
    search: Option<String>,
}

#[derive(Clone, Copy)]
struct Connection<'a> {
    listener: &'a dyn Listener,
    started: Instant,
}

impl Connection<'_> {
    fn send(&self, line: serde_json::Value) {
        self.listener.send(line);
    }

    /// Whether the page still reads, and the search has time left.
    fn is_waiting(&self) -> bool {
        !self.listener.has_left() && self.started.elapsed() < LONGEST_SEARCH
    }
}

impl Monitor for Connection<'_> {
    fn should_stop(&mut self) -> bool {
        !self.is_waiting()
    }
}

/// A request that is ready to be searched.
struct Task<'a> {
    request: SearchRequest,
    connection: Connection<'a>,
    game: Game,
    searcher: NetSearcher,
}

impl<'a> Task<'a> {
    fn new(
        library: &Library,
        request: serde_json::Value,
        connection: Connection<'a>,
    ) -> Result<Task<'a>> {
        let request: SearchRequest = serde_json::from_value(request)?;
        let game = request.position.game(library)?;
        let is_review = request.milliseconds.is_some();
        if is_review && request.net == Some(NetChoice::Learned) {
            // Its marks are kept, so a net that is still learning must not give them.
            library.net(NetChoice::Learned, game.variant())?;
        }
        let loaded_net = library.loaded_net(request.net, game.variant())?;
        let asked = request.search.as_deref().map(str::parse).transpose().map_err(Error::msg)?;
        let options = SearchOptions::new(asked.unwrap_or(library.algorithm), 1).with_memory(MEMORY);
        Ok(Task { request, connection, game, searcher: NetSearcher::new(loaded_net, options) })
    }
}

fn white_score(value: Value, mover: Color) -> f32 {
    value.for_white(mover).for_mover(Color::White).score()
}

fn choose_move(mut task: Task) -> Result<()> {
    let level = task.request.level.and_then(Level::new).context("there is no such level")?;
    let mut random = seeded(&[task.request.seed.unwrap_or_else(rand::random)]);
    let chosen = level.choose(&mut task.searcher, &task.game, &mut random, &mut task.connection);
    task.connection.send(json!({
        "uci": chosen.map(|mv| task.game.variant().uci(mv)),
        "san": chosen.map(|mv| task.game.san(mv)),
    }));
    Ok(())
}

/// Sends a running search's lines to the page.
struct Analysis<'a> {
    game: &'a Game,
    connection: Connection<'a>,
    evaluator: Box<dyn Evaluator>,
}

impl Analysis<'_> {
    fn describe(&self, line: &Line) -> Option<serde_json::Value> {
        let game = self.game;
        let moves = &line.moves[..line.moves.len().min(LINE_PLIES)];
        Some(json!({
            "whiteScore": white_score(line.value?, game.turn()),
            "mate": line.proof.mate_in().map(|moves| game.turn().pick(moves, -moves)),
            "visits": line.visits,
            "uci": game.variant().uci(moves[0]),
            "san": game.san_line(moves),
        }))
    }

    /// The chances that White wins, that neither does and that Black does, if the net can tell.
    fn chances(&mut self, best: &Line) -> Option<[f32; 3]> {
        let [win, draw, loss] = wdl(self.game, best, &mut *self.evaluator)?;
        Some(self.game.turn().pick([win, draw, loss], [loss, draw, win]))
    }

    fn send(&mut self, report: &Report) {
        let chances = report.lines.first().and_then(|best| self.chances(best));
        let lines: Vec<_> = report.lines.iter().filter_map(|line| self.describe(line)).collect();
        self.connection.send(json!({ "nodes": report.nodes, "lines": lines, "chances": chances }));
    }
}

impl Monitor for Analysis<'_> {
    fn should_stop(&mut self) -> bool {
        while self.connection.is_waiting() && self.connection.listener.give_way() {}
        !self.connection.is_waiting()
    }

    fn report(&mut self, report: &Report) {
        if report.time >= FIRST_LINES {
            self.send(report);
        }
    }
}

fn find_lines(mut task: Task) -> Result<()> {
    let evaluator = task.searcher.evaluator();
    let mut analysis = Analysis { game: &task.game, connection: task.connection, evaluator };
    let limits = Limits { nodes: task.request.nodes, ..Limits::default() }.with_lines(LINES);
    let report = task.searcher.search(&task.game, &limits, &mut analysis);
    analysis.send(&report.unwrap_or_default());
    Ok(())
}

/// White's expected score in one position, and the best move there.
fn judge(searcher: &mut NetSearcher, game: &Game, limits: &Limits) -> serde_json::Value {
    if let Some(outcome) = game.outcome() {
        return json!({ "whiteScore": WhiteValue::of(outcome).for_mover(Color::White).score() });
    }
    let report = searcher.search(game, limits, &mut Unwatched).unwrap_or_default();
    let value = report.lines.first().and_then(|line| line.proof.value().or(line.value));
    let best = |mv| json!({ "uci": game.variant().uci(mv), "san": game.san(mv) });
    json!({
        "whiteScore": white_score(value.unwrap_or_default(), game.turn()),
        "best": report.best_move().map(best),
    })
}

fn judge_each_position(mut task: Task) -> Result<()> {
    let moves: Vec<_> = task.game.history().iter().skip(task.request.skip).copied().collect();
    let wanted = task.request.milliseconds.map_or(GRAPH_PLY, |ms| Duration::from_millis(ms.into()));
    let limits = Limits::movetime(wanted.min(LONGEST_SEARCH / 2 / (moves.len() as u32 + 1)));
    task.game.rewind(task.request.skip);
    let mut moves = moves.into_iter();
    while task.connection.is_waiting() {
        task.connection.send(judge(&mut task.searcher, &task.game, &limits));
        let Some(next) = moves.next() else { break };
        task.game.play_unchecked(next);
    }
    Ok(())
}
