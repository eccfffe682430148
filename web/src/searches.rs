//! The requests that search. Each streams lines of JSON, and ends when nobody reads them.
//!
//! Moves, analyses and graphs each have a queue of their own, so that none waits for another kind.
//! An analysis also pauses while a move is searched, and so leaves it the processor.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use andernach_players::{Level, NetSearcher, SearchOptions, wdl};
use andernach_rules::{Color, Game};
use andernach_search::{
    Evaluator, Limits, Line, Monitor, Report, Searcher, Unwatched, Value, WhiteValue, seeded,
};
use anyhow::{Context, Result};
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;

use crate::position::PositionRequest;
use crate::{App, Reply, Shared};

const LONGEST_SEARCH: Duration = Duration::from_secs(30);
const MEMORY: usize = 128 << 20;
const LINES: usize = 4;
/// The plies of each line that are sent.
const LINE_PLIES: usize = 12;
/// Lines from earlier in a search would only flicker.
const FIRST_LINES: Duration = Duration::from_millis(20);
/// The time for each position of a graph, unless the request asks for another.
const GRAPH_PLY: Duration = Duration::from_millis(4);
/// How often a paused analysis looks whether it may go on.
const PAUSE: Duration = Duration::from_millis(5);

/// Room for every line of the longest search, so that a reader who stalls cannot hold it up.
const MOST_UNREAD_LINES: usize = 8192;

/// Lets only so many searches run at once. The others wait.
struct Queue {
    permits: Arc<Semaphore>,
    most: usize,
}

impl Queue {
    fn new(most: usize) -> Queue {
        Queue { permits: Arc::new(Semaphore::new(most)), most }
    }

    fn running(&self) -> usize {
        self.most - self.permits.available_permits()
    }
}

pub struct Searches {
    moves: Queue,
    analyses: Queue,
    graphs: Queue,
}

impl Searches {
    pub fn new(threads: usize) -> Searches {
        let most = threads.clamp(2, 8);
        Searches { moves: Queue::new(most), analyses: Queue::new(most), graphs: Queue::new(2) }
    }
}

pub async fn running(State(app): Shared) -> Json<serde_json::Value> {
    let Searches { moves, analyses, graphs } = &app.searches;
    Json(json!({ "running": moves.running() + analyses.running() + graphs.running() }))
}

#[derive(Deserialize)]
pub struct SearchRequest {
    #[serde(flatten)]
    position: PositionRequest,
    net: Option<usize>,
    /// Of a move.
    level: Option<u8>,
    /// For each position of a graph.
    milliseconds: Option<u16>,
    /// The first positions of the game that a graph leaves out.
    #[serde(default)]
    skip: usize,
}

/// The stream of lines to the page.
struct Connection {
    lines: mpsc::Sender<Result<String, Infallible>>,
    started: Instant,
}

impl Connection {
    fn send(&self, message: serde_json::Value) {
        let _ = self.lines.blocking_send(Ok(format!("{message}\n")));
    }

    /// Whether the page still reads, and the search has time left.
    fn is_waiting(&self) -> bool {
        !self.lines.is_closed() && self.started.elapsed() < LONGEST_SEARCH
    }
}

impl Monitor for &Connection {
    fn should_stop(&mut self) -> bool {
        !self.is_waiting()
    }
}

/// A request that is ready to be searched.
struct Task<'a> {
    app: &'a App,
    request: &'a SearchRequest,
    connection: &'a Connection,
    game: Game,
    searcher: NetSearcher,
}

impl<'a> Task<'a> {
    fn new(
        app: &'a App,
        request: &'a SearchRequest,
        connection: &'a Connection,
    ) -> Result<Task<'a>> {
        let game = request.position.game(&app.library)?;
        let loaded_net = app.library.loaded_net(request.net, game.variant())?;
        let options = SearchOptions::new(app.library.algorithm, 1).with_memory(MEMORY);
        Ok(Task { app, request, connection, game, searcher: NetSearcher::new(loaded_net, options) })
    }
}

async fn stream(
    app: &Arc<App>,
    queue: &Queue,
    request: SearchRequest,
    work: fn(Task) -> Result<()>,
) -> Reply<Response> {
    let permit = queue.permits.clone().acquire_owned().await?;
    let (lines, receiver) = mpsc::channel(MOST_UNREAD_LINES);
    let app = app.clone();
    tokio::task::spawn_blocking(move || {
        let _permit = permit;
        let connection = Connection { lines, started: Instant::now() };
        if let Err(error) = Task::new(&app, &request, &connection).and_then(work) {
            connection.send(json!({ "error": format!("{error:#}") }));
        }
    });
    let body = Body::from_stream(ReceiverStream::new(receiver));
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], body).into_response())
}

fn white_score(value: Value, mover: Color) -> f32 {
    value.for_white(mover).for_mover(Color::White).score()
}

fn choose_move(mut task: Task) -> Result<()> {
    let level = task.request.level.and_then(Level::new).context("there is no such level")?;
    let mut random = seeded(&[rand::random()]);
    let chosen = level.choose(&mut task.searcher, &task.game, &mut random, &mut task.connection);
    task.connection.send(json!({
        "uci": chosen.map(|mv| task.game.variant().uci(mv)),
        "san": chosen.map(|mv| task.game.san(mv)),
    }));
    Ok(())
}

/// The bot's move at a level.
pub async fn choose(State(app): Shared, Json(request): Json<SearchRequest>) -> Reply<Response> {
    stream(&app, &app.searches.moves, request, choose_move).await
}

/// Sends a running search's lines to the page.
struct Analysis<'a> {
    game: &'a Game,
    connection: &'a Connection,
    /// The searches for moves, which it pauses for.
    moves: &'a Queue,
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
        while self.moves.running() > 0 && self.connection.is_waiting() {
            std::thread::sleep(PAUSE);
        }
        !self.connection.is_waiting()
    }

    fn report(&mut self, report: &Report) {
        if report.time >= FIRST_LINES {
            self.send(report);
        }
    }
}

fn find_lines(mut task: Task) -> Result<()> {
    let moves = &task.app.searches.moves;
    let evaluator = task.searcher.evaluator();
    let mut analysis = Analysis { game: &task.game, connection: task.connection, moves, evaluator };
    let limits = Limits::default().with_lines(LINES);
    let report = task.searcher.search(&task.game, &limits, &mut analysis);
    analysis.send(&report.unwrap_or_default());
    Ok(())
}

/// The best lines, again and again as they change.
pub async fn analyse(State(app): Shared, Json(request): Json<SearchRequest>) -> Reply<Response> {
    stream(&app, &app.searches.analyses, request, find_lines).await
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

/// A line for each position of the game, in order.
pub async fn graph(State(app): Shared, Json(request): Json<SearchRequest>) -> Reply<Response> {
    stream(&app, &app.searches.graphs, request, judge_each_position).await
}
