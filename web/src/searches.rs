//! Runs the requests that search. Each streams lines of JSON, and ends when nobody reads them.
//!
//! Moves, analyses and graphs each have a queue of their own, so that none waits for another kind.
//! An analysis also pauses while a move is searched, and so leaves it the processor.

use std::convert::Infallible;
use std::sync::Arc;
use std::time::Duration;

use andernach_answers::{Listener, Search};
use axum::Json;
use axum::body::Body;
use axum::extract::State;
use axum::http::header;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};
use tokio::sync::{Semaphore, mpsc};
use tokio_stream::wrappers::ReceiverStream;

use crate::{App, Reply, Shared};

/// How long an analysis pauses before it looks again whether it may go on.
const PAUSE: Duration = Duration::from_millis(5);
/// Room for every line of the longest search, so that a reader who stalls cannot hold it up.
const MAX_UNREAD_LINES: usize = 8192;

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

    fn queue(&self, search: Search) -> &Queue {
        match search {
            Search::Move => &self.moves,
            Search::Analysis => &self.analyses,
            Search::Graph => &self.graphs,
        }
    }
}

pub async fn running(State(app): Shared) -> Json<Value> {
    let Searches { moves, analyses, graphs } = &app.searches;
    Json(json!({ "running": moves.running() + analyses.running() + graphs.running() }))
}

/// The stream of lines to the page.
struct Connection<'a> {
    lines: mpsc::Sender<Result<String, Infallible>>,
    moves: &'a Queue,
}

impl Listener for Connection<'_> {
    fn send(&self, line: Value) {
        let _ = self.lines.blocking_send(Ok(format!("{line}\n")));
    }

    fn has_left(&self) -> bool {
        self.lines.is_closed()
    }

    fn give_way(&self) -> bool {
        let is_busy = self.moves.running() > 0;
        if is_busy {
            std::thread::sleep(PAUSE);
        }
        is_busy
    }
}

pub async fn stream(app: Arc<App>, search: Search, request: Value) -> Reply<Response> {
    let permit = app.searches.queue(search).permits.clone().acquire_owned().await?;
    let (lines, receiver) = mpsc::channel(MAX_UNREAD_LINES);
    tokio::task::spawn_blocking(move || {
        let _permit = permit;
        let connection = Connection { lines, moves: &app.searches.moves };
        search.run(&app.library.contents, request, &connection);
    });
    let body = Body::from_stream(ReceiverStream::new(receiver));
    Ok(([(header::CONTENT_TYPE, "application/x-ndjson")], body).into_response())
}
