//! The moves that were played in a position.

use andernach_messages::{Explored, Place};
use andernach_rules::{Game, Variant};
use anyhow::{Result, ensure};
use serde::Deserialize;

use crate::Library;

/// Games that the explorer can walk.
pub trait GameSource: Send + Sync {
    fn name(&self) -> &str;

    fn variant(&self) -> &Variant;

    /// The moves that it has in this position of its variant, the best first.
    fn explore(&self, game: &Game) -> Result<Explored>;
}

#[derive(Deserialize)]
pub struct ExploreRequest {
    #[serde(flatten)]
    position: Place,
    source: usize,
}

pub fn moves(library: &Library, request: ExploreRequest) -> Result<Explored> {
    let game = library.game_at(&request.position)?;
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
