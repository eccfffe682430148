//! The opening tree of a PGN file that the user has opened on the page.
//!
//! Each request brings the whole text, so nothing is lost when the server starts anew. The tree of
//! the last text is kept, since every move that is explored brings the same one.

use std::sync::{Arc, Mutex};

use andernach_analysis::openings::CountingPlan;
use andernach_analysis::sources::{Filter, PgnFile, Source};
use andernach_answers::{GameSource, ruleset_of};
use andernach_messages::{Explored, Place};
use andernach_rules::pgn::{Reader, Untagged};
use anyhow::Result;
use axum::Json;
use axum::extract::State;
use serde::Deserialize;
use serde_json::json;

use crate::{Answer, App, Collection, Shared, answer};

/// The plies of each game that are counted, and the most bytes that they may take. A request holds
/// too few games to need that many.
const DEPTH: usize = 40;
const MEMORY: usize = 64 << 20;

#[derive(Clone, Deserialize, PartialEq)]
#[serde(rename_all = "camelCase")]
struct File {
    name: String,
    text: String,
    /// Whether games with no `Variant` tag are of the position's variant, and not chess.
    #[serde(default)]
    assumes_variant: bool,
}

impl File {
    fn source(&self) -> Source {
        let untagged = if self.assumes_variant { Untagged::Given } else { Untagged::Chess };
        let file = PgnFile { path: self.name.as_str().into(), untagged, measured: None };
        Source::Text { file, text: self.text.as_bytes().into() }
    }

    fn is_untagged(&self) -> bool {
        let first = Reader::new(self.text.as_bytes()).find_map(Result::ok);
        first.is_some_and(|entry| !entry.has_variant())
    }
}

#[derive(Deserialize)]
pub struct Request {
    #[serde(flatten)]
    position: Place,
    file: File,
}

/// The file that was explored last, with its games.
#[derive(Default)]
pub struct LastFile(Mutex<Option<(File, Arc<Collection>)>>);

fn explore(app: &App, Request { position, file }: Request) -> Result<Explored> {
    let game = app.library.contents.game_at(&position)?;
    let collection = {
        let mut last = andernach_support::lock(&app.last_file.0);
        last.take_if(|(known, games)| *known != file || games.variant() != game.variant());
        let (_, collection) = last.get_or_insert_with(|| {
            let plan = CountingPlan {
                sources: vec![file.source()],
                variant: game.variant().clone(),
                filter: Filter::default(),
                depth: DEPTH,
                memory: MEMORY,
            };
            (file.clone(), Arc::new(Collection::new(file.name.clone(), plan)))
        });
        collection.clone()
    };
    collection.explore(&game)
}

/// The moves that the file's games have in a position.
pub async fn moves(State(app): Shared, Json(request): Json<Request>) -> Answer {
    answer(move || explore(&app, request)).await
}

/// The variant of the file's games, unless it is the position's.
pub async fn variant(State(app): Shared, Json(request): Json<Request>) -> Answer {
    answer(move || {
        let game = app.library.contents.game_at(&request.position)?;
        let variant = request.file.source().variant(game.variant())?;
        let other = variant.filter(|variant| variant != game.variant());
        Ok(json!({
            "ruleset": other.as_ref().map(ruleset_of).transpose()?,
            "isUntagged": request.file.is_untagged(),
        }))
    })
    .await
}
