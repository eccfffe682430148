//! The local server and its page. Internal to `andernach`: nothing here is stable.
//!
//! The server keeps no games. Each request carries its variant and position, and the page knows no
//! rules. `page/answers.d.ts` describes the answers as the page reads them.

mod exchange;
mod explore;
mod guard;
mod library;
mod movetext;
mod page;
mod position;
mod rulebook;
mod ruleset;
mod searches;
mod token;
mod watch;

use std::net::TcpListener;
use std::sync::Arc;

use axum::extract::{DefaultBodyLimit, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use serde_json::json;

pub use self::explore::Collection;
use self::guard::Guard;
pub use self::guard::HostName;
pub use self::library::Library;
use self::searches::Searches;
pub use self::token::Token;

/// The most bytes in a request.
const LARGEST_REQUEST: usize = 1 << 20;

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

type Reply<T> = Result<T, Refusal>;
type Answer = Reply<Json<serde_json::Value>>;

/// Its status is 200, since a browser logs any failed request as an error of the page's, and a
/// mistyped FEN is none.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        Json(json!({ "error": self.0 })).into_response()
    }
}

/// Works out an answer, which may take a while, where it holds up no other request.
async fn answer(
    work: impl FnOnce() -> anyhow::Result<serde_json::Value> + Send + 'static,
) -> Answer {
    Ok(Json(tokio::task::spawn_blocking(work).await??))
}

fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(page::index))
        .route("/{name}", get(page::file))
        .route("/api/library", get(library::contents))
        .route("/api/rules", post(rulebook::rules))
        .route("/api/position", post(position::state))
        .route("/api/read-move", post(position::read_move))
        .route("/api/line", post(exchange::line))
        .route("/api/decode", post(exchange::decode))
        .route("/api/games", post(exchange::games))
        .route("/api/import", post(exchange::import))
        .route("/api/export", post(exchange::export))
        .route("/api/searches", get(searches::running))
        .route("/api/move", post(searches::choose))
        .route("/api/analyse", post(searches::analyse))
        .route("/api/graph", post(searches::graph))
        .route("/api/explore", post(explore::moves))
        .route("/api/runs/{run}", get(watch::run))
}

/// Serves until the process ends. Beside its own address, the page may be asked for by `hosts`.
/// If there is a `token`, every request must have it.
pub fn serve(
    listener: TcpListener,
    library: Library,
    hosts: Vec<HostName>,
    token: Option<Token>,
) -> anyhow::Result<()> {
    let guard = Arc::new(Guard { address: listener.local_addr()?, hosts, token });
    let app = Arc::new(App { searches: Searches::new(library.threads), library });
    let router = routes()
        .layer(DefaultBodyLimit::max(LARGEST_REQUEST))
        .layer(axum::middleware::from_fn_with_state(guard, guard::check))
        .with_state(app);
    listener.set_nonblocking(true)?;
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    runtime.block_on(async {
        let listener = tokio::net::TcpListener::from_std(listener)?.tap_io(|stream| {
            // A search's short lines should go out at once.
            let _ = stream.set_nodelay(true);
        });
        Ok(axum::serve(listener, router).await?)
    })
}
