//! The requests that search. Each streams lines of JSON, and ends when nobody reads them.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::{Duration, Instant};

use andernach_players::{Level, NetSearcher, SearchOptions};
use andernach_rules::{Color, Game};
use andernach_search::{Limits, Monitor, Report, Searcher, Unwatched, Value, WhiteValue, seeded};
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde::Deserialize;
use serde_json::json;
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;

use crate::position::Place;
use crate::{Outcome, Refusal, Shared};

const LONGEST_SEARCH: Duration = Duration::from_secs(30);
const MEMORY: usize = 128 << 20;
const LINES: usize = 4;
/// Lines from earlier in a search would only flicker.
const FIRST_LINES: Duration = Duration::from_millis(20);
const GRAPH_PLY: Duration = Duration::from_millis(4);

/// Lets only so many run at once. The others wait.
pub struct Searches {
    permits: Arc<Semaphore>,
    most: usize,
}

impl Searches {
    pub fn new(threads: usize) -> Searches {
        // An analysis and its game's graph go together.
        let most = threads.clamp(2, 8);
        Searches { permits: Arc::new(Semaphore::new(most)), most }
    }

    pub fn running(&self) -> usize {
        self.most - self.permits.available_permits()
    }
}

#[derive(Deserialize)]
pub struct Order {
    #[serde(flatten)]
    place: Place,
    net: Option<usize>,
    level: Option<u8>,
}

struct Reader {
    lines: mpsc::Sender<Result<String, Infallible>>,
    started: Instant,
}

impl Reader {
    fn tell(&self, message: serde_json::Value) {
        let _ = self.lines.blocking_send(Ok(format!("{message}\n")));
    }

    fn waits(&self) -> bool {
        !self.lines.is_closed() && self.started.elapsed() < LONGEST_SEARCH
    }
}

impl Monitor for &Reader {
    fn should_stop(&mut self) -> bool {
        !self.waits()
    }
}

type Work = fn(&mut NetSearcher, Game, &Order, &Reader) -> Outcome<()>;

async fn stream(State(app): Shared, order: Order, work: Work) -> Outcome<Response> {
    let permit = app.searches.permits.clone().acquire_owned().await?;
    // Room for every line of the longest search, so that a reader who stalls cannot hold it up.
    let (lines, receiver) = mpsc::channel(8192);
    tokio::task::spawn_blocking(move || {
        let _permit = permit;
        let reader = Reader { lines, started: Instant::now() };
        let search = || {
            let game = order.place.game(&app.library)?;
            let brain = app.library.brain(order.net, game.variant())?;
            let options = SearchOptions::new(app.library.algorithm, 1).with_memory(MEMORY);
            work(&mut NetSearcher::new(brain, options), game, &order, &reader)
        };
        search().unwrap_or_else(|Refusal(why)| reader.tell(json!({ "error": why })));
    });
    Ok((
        [(header::CONTENT_TYPE, "application/x-ndjson")],
        Body::from_stream(ReceiverStream::new(receiver)),
    )
        .into_response())
}

fn white_score(value: Value, mover: Color) -> f32 {
    value.for_white(mover).for_mover(Color::White).score()
}

pub async fn choose(app: Shared, Json(order): Json<Order>) -> Outcome<Response> {
    stream(app, order, |searcher, game, order, mut reader| {
        let level = order
            .level
            .and_then(Level::new)
            .ok_or_else(|| Refusal("there is no such level".into()))?;
        let chosen = level.choose(searcher, &game, &mut seeded(&[rand::random()]), &mut reader);
        reader.tell(json!({ "uci": chosen.map(|mv| game.variant().uci(mv)) }));
        Ok(())
    })
    .await
}

/// Sends a running search's lines to the page.
struct Analysis<'a> {
    game: &'a Game,
    reader: &'a Reader,
}

impl Analysis<'_> {
    fn send(&self, report: &Report) {
        let game = self.game;
        let lines = report.lines.iter().filter_map(|line| {
            let moves = &line.moves[..line.moves.len().min(12)];
            Some(json!({
                "whiteScore": white_score(line.value?, game.turn()),
                "mate": line.proof.mate_in().map(|moves| game.turn().pick(moves, -moves)),
                "visits": line.visits,
                "uci": game.variant().uci(moves[0]),
                "san": game.san_line(moves),
            }))
        });
        self.reader.tell(json!({ "nodes": report.nodes, "lines": lines.collect::<Vec<_>>() }));
    }
}

impl Monitor for Analysis<'_> {
    fn should_stop(&mut self) -> bool {
        !self.reader.waits()
    }

    fn report(&mut self, report: &Report) {
        if report.time >= FIRST_LINES {
            self.send(report);
        }
    }
}

pub async fn analyse(app: Shared, Json(order): Json<Order>) -> Outcome<Response> {
    stream(app, order, |searcher, game, _, reader| {
        let mut analysis = Analysis { game: &game, reader };
        let report = searcher.search(&game, &Limits::default().with_lines(LINES), &mut analysis);
        analysis.send(&report.unwrap_or_default());
        Ok(())
    })
    .await
}

/// White's expected score in each position of the game.
pub async fn graph(app: Shared, Json(order): Json<Order>) -> Outcome<Response> {
    stream(app, order, |searcher, mut game, _, reader| {
        let moves = game.history().to_vec();
        let limits = Limits::movetime(GRAPH_PLY.min(LONGEST_SEARCH / 2 / (moves.len() as u32 + 1)));
        game.rewind(0);
        for next in moves.into_iter().map(Some).chain([None]).take_while(|_| reader.waits()) {
            let value = match game.outcome() {
                Some(outcome) => WhiteValue::of(outcome).for_mover(game.turn()),
                None => {
                    let report =
                        searcher.search(&game, &limits, &mut Unwatched).unwrap_or_default();
                    report.lines.first().and_then(|line| line.value).unwrap_or_default()
                }
            };
            reader.tell(json!({ "whiteScore": white_score(value, game.turn()) }));
            next.into_iter().for_each(|mv| game.play_unchecked(mv));
        }
        Ok(())
    })
    .await
}
