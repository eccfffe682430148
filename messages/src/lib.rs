//! What the page and the program say to each other, as JSON. Internal to `andernach`: nothing here
//! is stable.
//!
//! The page's own types, in `web/page/answers.d.ts`, are generated from these. After a change, run
//! `UPDATE_TYPES=1 scripts/test the_pages_types`.

mod games;
mod position;
mod rules;
mod search;
mod server;
#[cfg(test)]
mod typescript;

pub use games::{Explored, FlatNode, Loaded, MainLineMove, PlainGame, PlayedMove, Start, Tag};
pub use position::{
    BarredStep, BySide, Color, Ending, HeldPieces, LastStep, LegalStep, Move, Phase, Piece, Place,
    Ruleset, State, Step, VariantChoice, WaitingStep,
};
pub use rules::{
    Choice, CyclePhase, Kind, Library, ListedVariant, Look, NetChoice, NetId, Offset, Pattern,
    Route, Rules, Shape, Square,
};
pub use search::{Analysis, Chances, Grade, Judgement, Line, ReviewedMove};
pub use server::{JobKind, JobState, Learned, Run, RunChart, RunState, Workshop, WorkshopJob};
