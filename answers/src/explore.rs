//! The moves that were played in a position.

use andernach_rules::{Game, Variant};
use anyhow::{Result, ensure};
use serde::Deserialize;
use serde_json::Value;

use crate::{Library, PositionRequest};

/// Games that the explorer can walk.
pub trait GameSource: Send + Sync {
    fn name(&self) -> &str;

    fn variant(&self) -> &Variant;

    /// The page's `Explored`: the moves that it has in this position of its variant, the best first.
    fn explore(&self, game: &Game) -> Result<Value>;
}

#[derive(Deserialize)]
pub struct ExploreRequest {
    #[serde(flatten)]
    position: PositionRequest,
    source: usize,
}

pub fn moves(library: &Library, request: ExploreRequest) -> Result<Value> {
    let game = request.position.game(library)?;
    let source = library.source(request.source)?;
    ensure!(
        source.variant() == game.variant(),
        "the games of {} are of {}, not {}",
        source.name(),
        source.variant(),
        game.variant()
    );
    source.explore(&game)
}
