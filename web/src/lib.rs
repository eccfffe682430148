//! The local server and its page. Internal to `andernach`: nothing here is stable.
//!
//! The server keeps no games. Each request carries its position, and the page knows no rules.

mod guard;
mod library;
mod position;
mod searches;
mod watch;

use std::net::TcpListener;
use std::sync::Arc;

use andernach_analysis::report::PIECE_ART;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::http::{StatusCode, header};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::{Json, Router};
use serde::Deserialize;
use serde_json::{Value, json};

pub use self::library::{Collection, Library};
use self::position::Place;
use self::searches::Searches;

/// The most bytes in a request.
const LARGEST_REQUEST: usize = 1 << 20;

macro_rules! page_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../page/", $name)))),*] };
}

const FILES: [(&str, &str); 12] = page_files![
    "style.css",
    "analyse.js",
    "api.js",
    "board.js",
    "dom.js",
    "explore.js",
    "game.js",
    "main.js",
    "moves.js",
    "play.js",
    "rules.js",
    "watch.js"
];

struct App {
    library: Library,
    searches: Searches,
}

type Shared = State<Arc<App>>;

/// What is wrong with a request, in words for the user.
struct Refusal(String);

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Refusal {
        Refusal(format!("{:#}", error.into()))
    }
}

type Outcome<T> = Result<T, Refusal>;

/// A browser logs every failed request as an error, and a mistyped FEN is no fault of the page's.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        Json(json!({ "error": self.0 })).into_response()
    }
}

/// Runs work that may take a while where it holds up no other request.
async fn blocking<T: Send + 'static>(
    work: impl FnOnce() -> Outcome<T> + Send + 'static,
) -> Outcome<T> {
    tokio::task::spawn_blocking(work).await?
}

async fn page() -> impl IntoResponse {
    axum::response::Html(include_str!("../page/index.html").replace("<!-- pieces -->", PIECE_ART))
}

async fn file(Path(name): Path<String>) -> Response {
    let kind = if name.ends_with(".css") {
        "text/css; charset=utf-8"
    } else {
        "text/javascript; charset=utf-8"
    };
    let found = FILES.iter().find(|(known, _)| *known == name);
    found.map_or(StatusCode::NOT_FOUND.into_response(), |&(_, text)| {
        ([(header::CONTENT_TYPE, kind)], text).into_response()
    })
}

#[derive(Deserialize)]
struct Exploring {
    #[serde(flatten)]
    place: Place,
    source: usize,
}

async fn explore(
    State(app): Shared,
    Json(Exploring { place, source }): Json<Exploring>,
) -> Outcome<Json<Value>> {
    blocking(move || {
        let game = place.game(&app.library)?;
        let tree = app.library.tree(source, game.variant())?;
        Ok(Json(
            json!({ "depth": tree.depth, "games": tree.games(&game), "moves": tree.ranked(&game) }),
        ))
    })
    .await
}

/// Serves until the process ends.
pub fn serve(listener: TcpListener, library: Library) -> anyhow::Result<()> {
    let (address, app) = (
        listener.local_addr()?,
        Arc::new(App { searches: Searches::new(library.threads), library }),
    );
    let router =
        Router::new()
            .route("/", get(page))
            .route("/{name}", get(file))
            .route(
                "/api/library",
                get(|State(app): Shared| blocking(move || Ok(Json(app.library.describe())))),
            )
            .route(
                "/api/searches",
                get(|State(app): Shared| async move {
                    Json(json!({ "running": app.searches.running() }))
                }),
            )
            .route("/api/position", post(position::state))
            .route("/api/rules", post(position::rules))
            .route("/api/read-move", post(position::read_move))
            .route("/api/import", post(position::import))
            .route("/api/export", post(position::export))
            .route("/api/move", post(searches::choose))
            .route("/api/analyse", post(searches::analyse))
            .route("/api/graph", post(searches::graph))
            .route("/api/explore", post(explore))
            .route("/api/runs/{run}", get(watch::run))
            .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
            .layer(axum::middleware::from_fn_with_state(address, guard::check))
            .with_state(app);
    listener.set_nonblocking(true)?;
    tokio::runtime::Builder::new_current_thread().enable_all().build()?.block_on(async {
        use axum::serve::ListenerExt;
        let listener = tokio::net::TcpListener::from_std(listener)?
            .tap_io(|stream| drop(stream.set_nodelay(true)));
        Ok(axum::serve(listener, router).await?)
    })
}
