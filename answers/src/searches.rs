//! The requests that search. Each sends lines of JSON, and ends when nobody reads them.

use std::time::Duration;

use andernach_bot::review::Judgement;
use andernach_bot::{Level, NetSearcher, SearchOptions, wdl};
use andernach_messages::{self as messages, Analysis, Chances, NetId, Place};
use andernach_rules::{Color, Game};
use andernach_search::{
    Evaluator, Instant, Limits, Line, Monitor, Report, Searcher, Unwatched, Value, seeded,
};
use anyhow::{Context, Error, Result};
use serde::{Deserialize, Serialize};
use serde_json::json;

use crate::{Library, refusal};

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
        if let Err(error) = ReadySearch::new(library, request, connection).and_then(work) {
            listener.send(refusal(&error));
        }
    }
}

#[derive(Deserialize)]
struct SearchRequest {
    #[serde(flatten)]
    position: Place,
    net: Option<NetId>,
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
    fn send(&self, line: impl Serialize) {
        self.listener.send(json!(line));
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
struct ReadySearch<'a> {
    request: SearchRequest,
    connection: Connection<'a>,
    game: Game,
    searcher: NetSearcher,
}

impl<'a> ReadySearch<'a> {
    fn new(
        library: &Library,
        request: serde_json::Value,
        connection: Connection<'a>,
    ) -> Result<ReadySearch<'a>> {
        let request: SearchRequest = serde_json::from_value(request)?;
        let game = library.game_at(&request.position)?;
        let is_review = request.milliseconds.is_some();
        if is_review && request.net == Some(NetId::Learned) {
            // Its marks are kept, so a net that is still learning must not give them.
            library.net(NetId::Learned, game.variant())?;
        }
        let loaded_net = library.loaded_net(request.net, game.variant())?;
        let asked = request.search.as_deref().map(str::parse).transpose().map_err(Error::msg)?;
        let options = SearchOptions::new(asked.unwrap_or(library.algorithm), 1).with_memory(MEMORY);
        Ok(ReadySearch {
            request,
            connection,
            game,
            searcher: NetSearcher::new(loaded_net, options),
        })
    }
}

fn white_score(value: Value, mover: Color) -> f32 {
    value.for_white(mover).for_mover(Color::White).score()
}

fn choose_move(mut ready: ReadySearch) -> Result<()> {
    let level = ready.request.level.and_then(Level::new).context("there is no such level")?;
    let mut random = seeded(&[ready.request.seed.unwrap_or_else(rand::random)]);
    let chosen = level.choose(&mut ready.searcher, &ready.game, &mut random, &mut ready.connection);
    ready.connection.send(json!({
        "uci": chosen.map(|mv| ready.game.variant().uci(mv)),
        "san": chosen.map(|mv| ready.game.san(mv)),
    }));
    Ok(())
}

/// Sends a running search's lines to the page.
struct LineSender<'a> {
    game: &'a Game,
    connection: Connection<'a>,
    evaluator: Box<dyn Evaluator>,
}

impl LineSender<'_> {
    fn describe(&self, line: &Line) -> Option<messages::Line> {
        let game = self.game;
        let moves = &line.moves[..line.moves.len().min(LINE_PLIES)];
        Some(messages::Line {
            white_score: white_score(line.value?, game.turn()),
            mate: line.proof.mate_in().map(|moves| game.turn().pick(moves, -moves)),
            visits: line.visits,
            uci: game.variant().uci(moves[0]),
            san: game.san_line(moves),
        })
    }

    /// None if the net cannot tell draws apart.
    fn chances(&mut self, best: &Line) -> Option<Chances> {
        let [win, draw, loss] = wdl(self.game, best, &mut *self.evaluator)?;
        Some(self.game.turn().pick(Chances(win, draw, loss), Chances(loss, draw, win)))
    }

    fn send(&mut self, report: &Report) {
        let chances = report.lines.first().and_then(|best| self.chances(best));
        let lines: Vec<_> = report.lines.iter().filter_map(|line| self.describe(line)).collect();
        self.connection.send(Analysis { nodes: report.nodes, lines, chances });
    }
}

impl Monitor for LineSender<'_> {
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

fn find_lines(mut ready: ReadySearch) -> Result<()> {
    let evaluator = ready.searcher.evaluator();
    let mut sender = LineSender { game: &ready.game, connection: ready.connection, evaluator };
    let limits = Limits { nodes: ready.request.nodes, ..Limits::default() }.with_lines(LINES);
    let report = ready.searcher.search(&ready.game, &limits, &mut sender);
    sender.send(&report.unwrap_or_default());
    Ok(())
}

/// White's expected score in one position, and the best move there.
fn judge(searcher: &mut NetSearcher, game: &Game, limits: &Limits) -> messages::Judgement {
    let Judgement { value, best } = Judgement::by_search(game, searcher, limits, &mut Unwatched);
    let named = |mv| messages::Move { uci: game.variant().uci(mv), san: game.san(mv) };
    messages::Judgement { white_score: white_score(value, game.turn()), best: best.map(named) }
}

fn judge_each_position(mut ready: ReadySearch) -> Result<()> {
    let moves: Vec<_> = ready.game.history().iter().skip(ready.request.skip).copied().collect();
    let wanted =
        ready.request.milliseconds.map_or(GRAPH_PLY, |ms| Duration::from_millis(ms.into()));
    let limits = Limits::movetime(wanted.min(LONGEST_SEARCH / 2 / (moves.len() as u32 + 1)));
    ready.game.rewind(ready.request.skip);
    let mut moves = moves.into_iter();
    while ready.connection.is_waiting() {
        ready.connection.send(judge(&mut ready.searcher, &ready.game, &limits));
        let Some(next) = moves.next() else { break };
        ready.game.play_unchecked(next);
    }
    Ok(())
}
