//! Finds the move that a text means.
//!
//! The legal moves are narrowed to those that fit the text's [`Pattern`]. If none is left, the
//! pseudo-legal moves are narrowed in the same way, to say which rule forbids the move.

use thiserror::Error;

use super::pattern::{Origin, Pattern, Suffix};
use crate::suggest::quoted;
use crate::variant::Mark;
use crate::{Color, Game, IllegalMove, Move, Role, Variant};

/// Why a text names no legal move.
#[derive(Clone, Debug, PartialEq, Eq, Error)]
#[non_exhaustive]
pub enum MoveError {
    /// The text is in no notation that is known.
    #[error("{} is not a move; write one like e4, Nf3, O-O or e7e8q", quoted(.0))]
    Unreadable(String),
    /// It names a move that may not be played.
    #[error("{} is illegal: {why}", quoted(text))]
    Illegal {
        /// The text as given.
        text: String,
        /// The move, if a piece can make it but for check and repetition.
        mv: Option<Move>,
        /// What forbids it.
        why: IllegalMove,
    },
    /// It fits several moves.
    #[error("{} is ambiguous; write {}", quoted(text), choices.join(" or "))]
    Ambiguous {
        /// The text as given.
        text: String,
        /// The moves that fit, in SAN.
        choices: Vec<String>,
    },
    /// It marks the piece with the wrong colour.
    #[error(
        "{} marks the wrong colour: the piece is {color}'s after it; fix or drop the mark",
        quoted(text)
    )]
    WrongColor {
        /// The text as given.
        text: String,
        /// The piece's real colour after the move.
        color: Color,
    },
}

impl Game {
    /// Reads a move in UCI's notation or SAN, as players, problemists and programs write it.
    /// It takes no notice of a draw that has ended the game.
    ///
    /// ```
    /// # use andernach_rules::{Game, Variant};
    /// let game = Game::new(&Variant::default());
    /// for text in ["Nf3", "nf3", "Sg1-f3", "♘f3!?"] {
    ///     assert_eq!(game.parse_move(text), game.parse_move("g1f3"));
    /// }
    /// ```
    pub fn parse_move(&self, text: &str) -> Result<Move, MoveError> {
        let text = text.trim();
        let pattern = Pattern::parse(&self.variant, text);
        let pattern = pattern.ok_or_else(|| MoveError::Unreadable(text.into()))?;
        let mut moves = Vec::with_capacity(Move::LIST_CAPACITY);
        self.moves_into(&mut moves);
        self.keep_fitting(&pattern, &mut moves);
        match moves[..] {
            [mv] => self.check_color(text, &pattern, mv),
            [] => Err(self.refuse(text, &pattern)),
            _ => Err(MoveError::Ambiguous {
                text: text.into(),
                choices: moves.iter().map(|&mv| self.san(mv)).collect(),
            }),
        }
    }

    /// Why a text that fits no legal move is refused.
    fn refuse(&self, text: &str, pattern: &Pattern) -> MoveError {
        let mut moves = self.pseudo_legal_moves();
        self.keep_fitting(pattern, &mut moves);
        let refusals = moves.iter().filter_map(|&mv| Some((Some(mv), self.check(mv).err()?)));
        // Of a repeating move and a pinned rival, the repeating one is meant: a writer of SAN does
        // not count pinned pieces as rivals.
        let (mv, why) = refusals
            .min_by_key(|&(_, why)| why != IllegalMove::Repeats)
            .unwrap_or((None, IllegalMove::Impossible(self.turn())));
        MoveError::Illegal { text: text.into(), mv, why }
    }

    fn keep_fitting(&self, pattern: &Pattern, moves: &mut Vec<Move>) {
        match *pattern {
            Pattern::Castle { kingside, entering, gate } => moves.retain(|&mv| {
                let bare = self.ungated(mv).unwrap_or(mv);
                self.is_castling(mv)
                    && (bare.to > bare.from) == kingside
                    && mv.promotion == entering
                    && gate.is_none_or(|gate| gate == mv.from)
            }),
            Pattern::Pass => moves.retain(|mv| mv.is_pass()),
            Pattern::Drop { role, is_exact, to } => {
                let is_plain = self.variant.kind(role).mark == Mark::None;
                let is_exact = is_exact || is_plain && moves.contains(&Move::drop(role, to));
                let fits = |other| other == role || !is_exact && self.variant.is_alike(role, other);
                moves.retain(|mv| {
                    mv.to == to && self.piece_at(to).is_none() && mv.dropped().is_some_and(fits)
                });
            }
            Pattern::Move { origins, to, suffix } => {
                moves.retain(|mv| mv.to == to);
                let mut origins = origins.into_iter().flatten();
                let origin =
                    origins.find(|origin| moves.iter().any(|&mv| self.fits_origin(mv, origin)));
                moves.retain(|&mv| origin.is_some_and(|origin| self.fits_origin(mv, &origin)));
                keep_promotion(&self.variant, &suffix, moves);
            }
        }
    }

    fn fits_origin(&self, mv: Move, origin: &Origin) -> bool {
        let grid = self.variant.grid();
        let file = grid.file(mv.from);
        let rank = grid.rank(mv.from);
        let is_square = origin.file.is_some() && origin.rank.is_some();
        let fits = self.piece_at(mv.from).is_some_and(|piece| match origin.role {
            Some(role) => {
                self.variant.is_alike(piece.role(), role) && (is_square || !self.is_castling(mv))
            }
            None if is_square => true,
            // A pawn's move names the file that it leaves.
            None => {
                self.variant.is_pawn(piece.role())
                    && (origin.file.is_some() || file == grid.file(mv.to))
            }
        });
        fits && !(origin.is_quiet && self.victim(mv).is_some())
            && origin.file.is_none_or(|f| f == file)
            && origin.rank.is_none_or(|r| r == rank)
    }

    /// Refuses a move whose colour mark is not the colour that the piece will have.
    fn check_color(&self, text: &str, pattern: &Pattern, mv: Move) -> Result<Move, MoveError> {
        let Pattern::Move { suffix, .. } = pattern else { return Ok(mv) };
        let promoted_by_it = mv.promotion.is_some() && suffix.promotion.is_none();
        let marked = suffix.color.filter(|_| !(suffix.color_is_promotion && promoted_by_it));
        let color = if self.changes_color(mv) { !self.turn() } else { self.turn() };
        match marked {
            Some(marked) if marked != color => {
                Err(MoveError::WrongColor { text: text.into(), color })
            }
            _ => Ok(mv),
        }
    }
}

/// Narrows moves between the same squares to the promotion that is meant. If one is needed and
/// none is given, they all stay.
fn keep_promotion(variant: &Variant, suffix: &Suffix, moves: &mut Vec<Move>) {
    let is_marked = |role: Role| matches!(variant.kind(role).mark, Mark::Promoted(_));
    let by_plus = moves.iter().filter_map(|mv| mv.promotion).find(|&role| is_marked(role));
    let may_stay = moves.iter().any(|mv| mv.promotion.is_none());
    if suffix.has_uci_minus {
        return moves.retain(|mv| mv.promotion.is_some_and(|role| variant.is_demotion(role)));
    }
    let promotion = (suffix.promotion)
        .or(by_plus.filter(|_| suffix.has_uci_plus))
        .or(suffix.implied_promotion.filter(|_| !may_stay));
    let letter = |role: Option<Role>| role.map(|role| variant.kind(role).letter);
    if promotion.is_some() || may_stay {
        moves.retain(|mv| letter(mv.promotion) == letter(promotion));
    }
}
