//! Rules and notation of Neo-Andernach chess and its relatives.
//!
//! A [`Variant`] is a rule set, chosen at run time. A [`Game`] is a position with the history that
//! led to it, which the repetition rules need.
//!
//! ```
//! use andernach_rules::{Game, Variant};
//!
//! let mut game = Game::new(&Variant::builtin("Neo-Andernach")?);
//! for text in ["e4", "d7d5"] {
//!     game.play(game.parse_move(text)?)?;
//! }
//! let capture = game.parse_move("exd5")?;
//! assert_eq!(game.san(capture), "exd5(=bP)");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

#![warn(missing_docs)]

mod archive;
mod bitboard;
mod color;
mod color_rule;
mod count;
mod cpu;
mod diagram;
mod engine;
mod epd;
mod fen;
mod game;
mod general;
mod geometry;
mod goals;
mod grid;
mod hand;
mod history;
mod illegal_move;
mod legality;
mod material;
mod outcome;
pub mod pgn;
mod piece;
mod position_id;
mod record;
mod san;
mod schedule;
mod setup;
mod shuffle;
mod square;
#[doc(hidden)]
pub mod suggest;
mod survey;
mod tiebreak;
#[doc(hidden)]
pub mod unclosed;
mod validation;
mod variant;
mod winnable;
mod zobrist;

pub use color::{ByColor, Color};
pub use color_rule::ColorRule;
#[doc(hidden)]
pub use cpu::with_bit_instructions;
#[doc(hidden)]
pub use diagram::draw_board;
pub use epd::Epd;
pub use fen::{FenError, has_move_number};
pub use game::Game;
#[doc(hidden)]
pub use geometry::Geometry;
pub use grid::Grid;
pub use illegal_move::IllegalMove;
pub use outcome::{Outcome, Reason};
pub use piece::{Move, MoveKind, Piece, Role};
#[doc(hidden)]
pub use position_id::position_id;
pub use record::{Record, RecordError};
pub use san::MoveError;
pub use schedule::Phase;
pub use square::{Square, SquareSet};
#[doc(hidden)]
pub use survey::{Checks, Outline, Survey};
pub use variant::{
    Counting, Facing, IniFile, InsufficientMaterial, Loser, Marriage, Options, Passing, PieceKind,
    Rebirth, SelfCheck, Sides, Source, Tiebreak, Variant, VariantError, Verdict,
};
#[doc(hidden)]
pub use variant::{Look, Pattern, Route, Sketch, Targets};
