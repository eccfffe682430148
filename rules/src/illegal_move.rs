//! The reasons for which a move can be illegal. `legality` finds the one that applies.

use thiserror::Error;

use crate::{Color, Outcome};

/// Why a move may not be played.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum IllegalMove {
    /// The game has ended.
    #[error("the game is over ({0})")]
    GameOver(Outcome),
    /// The side to move, given here, has no piece that moves like this.
    #[error("{0} has no piece that can make it")]
    Impossible(Color),
    /// It leaves the mover's king attacked.
    #[error("it leaves the mover's king attacked")]
    SelfCheck,
    /// The piece would change colour and attack its former king.
    #[error("the piece would change colour and attack the mover's king")]
    TurnsOnKing,
    /// The castling rook would change colour and attack the king beside it.
    #[error("the rook would change colour and attack the king beside it")]
    RookTurnsOnKing,
    /// It repeats a position, where that loses.
    #[error("it repeats an earlier position")]
    Repeats,
    /// The opponent is married, and only a capture that ends it may be played.
    #[error("it does not end the opponent's marriage")]
    LeavesMarriage,
    /// It captures nothing, where a capture is forced.
    #[error("a capture is possible, and captures are forced")]
    DeclinesCapture,
    /// It gives check, where that is forbidden.
    #[error("it gives check, which is forbidden")]
    GivesCheck,
    /// Its explosion would take the mover's king.
    #[error("it blows up the mover's king")]
    BlowsUpKing,
    /// It leaves the kings facing each other.
    #[error("it leaves the kings facing each other")]
    KingsFace,
    /// The king leaves a check other than by taking the checker, where it may not.
    #[error("a king in check may move only to take the checking piece")]
    KingFlees,
    /// It is a first move that the piece has lost, or may not make in check.
    #[error("the piece has lost that first move, or is in check")]
    NoFirstMove,
    /// It is a standing promotion that attacks a piece or gives check.
    #[error("a promotion may neither attack a piece nor give check")]
    PromotionAttacks,
    /// It leaves no way to put a pair of pieces on squares of both colours.
    #[error("the pieces that need squares of both colours would not get them")]
    SameColor,
    /// It is not the drop that must be made.
    #[error("a piece in hand must be placed first")]
    DeclinesDrop,
    /// It is a pass by a player who has a move, where only one without may pass.
    #[error("a player who can move may not pass")]
    NeedlessPass,
    /// The piece is attacked by one of its own kind, where that paralyses.
    #[error("the piece is paralysed by an enemy of its own kind")]
    Paralysed,
    /// The capturer cannot be reborn, where it must be.
    #[error("the capturer cannot be reborn on its home square")]
    HomeOccupied,
}
