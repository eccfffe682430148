//! The local server and its page. Internal to `andernach`: nothing here is stable.
//!
//! Most requests go to `andernach_answers`, which a published site has too. The routes that are
//! named here need files or the server itself.

mod brought;
mod explore;
mod guard;
mod library;
mod page;
mod searches;
pub mod site;
mod token;
mod watch;
mod workshop;

use std::net::TcpListener;
use std::sync::Arc;

use andernach_answers::Search;
use andernach_store::DataFolder;
use andernach_support::text;
use axum::body::Bytes;
use axum::extract::{DefaultBodyLimit, Path, State};
use axum::response::{IntoResponse, Response};
use axum::routing::{get, post};
use axum::serve::ListenerExt;
use axum::{Json, Router};
use serde::Serialize;
use serde_json::{Value, json};

use self::brought::LastFile;
pub use self::explore::Collection;
use self::guard::Guard;
pub use self::guard::HostName;
pub use self::library::Library;
use self::searches::Searches;
pub use self::token::Token;
use self::workshop::{LearnedNets, Workshop};

/// The most bytes in a request.
const LARGEST_REQUEST: usize = 1 << 20;

struct App {
    library: Library,
    searches: Searches,
    last_file: LastFile,
    workshop: Workshop,
}

type Shared = State<Arc<App>>;

/// What is wrong with a request, in words for the user.
struct Refusal(anyhow::Error);

impl<E: Into<anyhow::Error>> From<E> for Refusal {
    fn from(error: E) -> Refusal {
        Refusal(error.into())
    }
}

type Reply<T> = Result<T, Refusal>;
type Answer = Reply<Json<Value>>;

/// Its status is 200, since a browser logs any failed request as an error of the page's, and a
/// mistyped FEN is none.
impl IntoResponse for Refusal {
    fn into_response(self) -> Response {
        Json(andernach_answers::refusal(&self.0)).into_response()
    }
}

/// Works out an answer, which may take a while, where it holds up no other request.
async fn answer<T: Serialize>(work: impl FnOnce() -> anyhow::Result<T> + Send + 'static) -> Answer {
    let as_json = || anyhow::Ok(serde_json::to_value(work()?)?);
    Ok(Json(tokio::task::spawn_blocking(as_json).await??))
}

/// Hands a request to `andernach_answers`.
async fn pass_on(
    State(app): Shared,
    Path(route): Path<String>,
    Json(request): Json<Value>,
) -> Response {
    if let Some(search) = Search::at_route(&route) {
        return searches::stream(app, search, request).await.into_response();
    }
    let work = move || andernach_answers::answer(&app.library.contents, &route, request);
    answer(work).await.into_response()
}

/// The text of a file that the user has opened, decoded as any other file is. It is unpacked to no
/// more than a request can bring back.
async fn decode(file: Bytes) -> Answer {
    let mebibytes = LARGEST_REQUEST as u64 >> 20;
    answer(move || Ok(json!({ "text": text::from_bytes(file.into(), "that file", mebibytes)? })))
        .await
}

fn routes() -> Router<Arc<App>> {
    Router::new()
        .route("/", get(page::index))
        .route("/{name}", get(page::file))
        .route("/api/library", get(library::contents))
        .route("/api/searches", get(searches::running))
        .route("/api/runs/{run}", get(watch::run))
        .route("/api/file-variant", post(brought::variant))
        .route("/api/explore-file", post(brought::moves))
        .route("/api/site", post(site::download))
        .route("/studies/{*path}", get(workshop::reports::file))
        .route("/api/workshop", post(workshop::respond))
        .route("/api/decode", post(decode))
        .route("/api/{route}", post(pass_on))
}

/// Serves until the process ends. Beside its own address, the page may be asked for by `hosts`.
/// If there is a `token`, every request must have it.
pub fn serve(
    listener: TcpListener,
    mut library: Library,
    hosts: Vec<HostName>,
    token: Option<Token>,
) -> anyhow::Result<()> {
    let guard = Arc::new(Guard { address: listener.local_addr()?, hosts, token });
    let searches = Searches::new(library.threads);
    let data = DataFolder::of_user()?;
    let can_learn = cfg!(feature = "torch");
    library.contents.learner = Some(Box::new(LearnedNets::new(data.clone(), can_learn)));
    let workshop = Workshop::new(data, can_learn, library.threads);
    let app = Arc::new(App { library, searches, last_file: LastFile::default(), workshop });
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
