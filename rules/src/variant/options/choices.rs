//! The values of the options that take one of a few words.

use std::cmp::Ordering;

use serde::Serialize;

use crate::Color;

/// What an ending means for the player whom it befalls.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Verdict {
    /// The game is drawn.
    Draw,
    /// The player loses.
    Loss,
    /// The player wins.
    Win,
    /// Whoever has fewer pieces on the board wins.
    FewerPieces,
}

impl Verdict {
    /// Who wins if it befalls this player. `pieces` counts a side's.
    pub(crate) fn winner(self, player: Color, pieces: impl Fn(Color) -> usize) -> Option<Color> {
        match self {
            Verdict::Draw => None,
            Verdict::Loss => Some(!player),
            Verdict::Win => Some(player),
            Verdict::FewerPieces => match pieces(player).cmp(&pieces(!player)) {
                Ordering::Less => Some(player),
                Ordering::Equal => None,
                Ordering::Greater => Some(!player),
            },
        }
    }
}

/// Whose pieces a rule applies to.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Sides {
    /// Either player's.
    Both,
    /// Only White's.
    White,
    /// Only Black's.
    Black,
}

impl Sides {
    pub(crate) fn includes(self, color: Color) -> bool {
        self != color.pick(Sides::Black, Sides::White)
    }
}

/// Which material draws at once.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum InsufficientMaterial {
    /// None does.
    Never,
    /// The two kings alone.
    BareKings,
    /// Also a lone knight, or only bishops, all on one colour.
    Chess,
}

/// How a record that ends in self-check is read. No such move is ever generated.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum SelfCheck {
    /// As an error.
    Illegal,
    /// As a loss for the mover.
    Loss,
}

/// Whether a king next to its own queen wins.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Marriage {
    /// It does not.
    None,
    /// At once.
    Immediate,
    /// Unless the opponent answers with a capture that leaves no such queen.
    MustSurvive,
}

/// Who loses by a repetition that is no perpetual check or chase.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Loser {
    /// It is a draw.
    Nobody,
    /// The player who brings it about.
    Mover,
    /// White, whoever brings it about.
    White,
    /// Black, whoever brings it about.
    Black,
}

/// What it means if the kings share a file or a rank, with nothing between them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Facing {
    /// Nothing.
    Allowed,
    /// No move may leave them so, as in xiangqi.
    Illegal,
    /// The next player must end it, or else end the game by passing, as in janggi.
    Bikjang,
}

/// When a player who is not in check may pass. Two passes in a row end the game.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Passing {
    /// Never.
    Never,
    /// In place of any move.
    Always,
    /// Only with no other move.
    WhenStuck,
}

/// Who wins a game that would be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Tiebreak {
    /// Nobody.
    None,
    /// White.
    White,
    /// Black.
    Black,
    /// The side with more pieces on the board, if there is one.
    Pieces,
    /// White if it leads by [`Options::tiebreak_lead`] points on the board, and else Black.
    Points,
}

/// Whose rules limit the moves in which an endgame must be won.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Counting {
    /// There is no such limit.
    None,
    /// Those of makruk.
    Makruk,
    /// Those of Cambodian chess.
    Cambodian,
    /// Those of ASEAN chess and sittuyin.
    Asean,
}

/// Which piece goes back to its home square after a capture.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Rebirth {
    /// Neither.
    None,
    /// The captured piece, if that square is empty.
    Circe,
    /// The capturer, which may not capture unless that square is then empty.
    AntiCirce,
    /// The same, and it may not capture on that square either.
    AntiCirceCheylan,
}

impl Rebirth {
    #[inline]
    pub(crate) fn moves_capturer(self) -> bool {
        matches!(self, Rebirth::AntiCirce | Rebirth::AntiCirceCheylan)
    }
}
