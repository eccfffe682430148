//! A game as somebody wrote it down.
//!
//! Each move's text is parsed and played on a [`Game`]. Where the game refuses a move, the reason
//! decides what happens: a move that loses on the spot ends the record, castling by the other
//! convention changes that rule, and anything else is an error.

use thiserror::Error;

use crate::suggest::quoted;
use crate::{
    FenError, Game, IllegalMove, Move, MoveError, Outcome, Reason, SelfCheck, Variant, fen,
};

/// A move of a record that cannot be played.
#[derive(Clone, Debug, Error)]
#[error("move {number}{dots} {fault}")]
pub struct RecordError {
    number: u32,
    dots: &'static str,
    fault: String,
}

/// A game as somebody wrote it down, which can hold two things that a [`Game`] cannot.
///
/// Where repeating a position or leaving the king attacked loses, the last move may do so. And
/// castling where the rook would change colour can only mean that the writer lets it keep its
/// colour, so the record goes on under that rule, with a note.
///
/// ```
/// # use andernach_rules::{Game, Record, Variant};
/// let mut record = Record::new(Game::new(&Variant::default()));
/// record.push_all("1. Nf3 Nf6 2. Ng1 Ng8").unwrap();
/// assert_eq!(record.outcome().unwrap().to_string(), "White wins by repetition");
/// ```
#[derive(Clone, Debug)]
pub struct Record {
    game: Game,
    fatal: Option<FatalMove>,
    plays_past_draws: bool,
    notes: Vec<String>,
}

/// A last move that is illegal, in a variant where playing it loses.
#[derive(Clone, Copy, Debug)]
struct FatalMove {
    mv: Move,
    outcome: Outcome,
}

/// A token without the move number that it may start with: `e4` from `1.e4`, nothing from `1...`.
pub(crate) fn without_number(token: &str) -> &str {
    let rest = token.trim_start_matches(|c: char| c.is_ascii_digit());
    if rest.is_empty() && !token.starts_with('0') || rest.starts_with(['.', '…']) {
        rest.trim_start_matches(['.', '…'])
    } else {
        token
    }
}

impl Record {
    /// A record that goes on from this game.
    pub fn new(game: Game) -> Record {
        Record { game, fatal: None, plays_past_draws: false, notes: Vec::new() }
    }

    /// A record that starts from this position. It has a note if a castling right is dropped.
    pub fn from_fen(variant: &Variant, text: &str) -> Result<Record, FenError> {
        let refuse = |fault| FenError::new(text, fault);
        let fen::Parsed { setup, dropped_rights } = fen::parse(variant, text).map_err(refuse)?;
        let mut record = Record::new(Game::from_setup(variant, &setup).map_err(refuse)?);
        if !dropped_rights.is_empty() {
            let rights = quoted(&dropped_rights);
            record.note(format!("the castling rights {rights} cannot be used, and are dropped"));
        }
        Ok(record)
    }

    /// Lets the record go on after any draw, as games do where draws must be claimed. Without
    /// this it goes on only after a third occurrence, which is easily overlooked.
    pub fn playing_past_draws(self) -> Record {
        Record { plays_past_draws: true, ..self }
    }

    /// The game up to its last legal move.
    pub fn game(&self) -> &Game {
        &self.game
    }

    /// The game up to its last legal move.
    pub fn into_game(self) -> Game {
        self.game
    }

    /// The last move, if it lost on the spot. It is no part of [`Record::game`].
    pub fn fatal_move(&self) -> Option<Move> {
        self.fatal.map(|fatal| fatal.mv)
    }

    /// How the game has ended by the rules, if it has.
    pub fn outcome(&self) -> Option<Outcome> {
        self.fatal.map(|fatal| fatal.outcome).or_else(|| self.game.outcome())
    }

    /// What a reader should be told about how the record was understood.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    pub(crate) fn note(&mut self, note: String) {
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Plays moves that spaces or commas separate, and skips move numbers.
    pub fn push_all(&mut self, text: &str) -> Result<(), RecordError> {
        let tokens = text.split(|c: char| c.is_whitespace() || c == ',').map(without_number);
        for token in tokens.filter(|token| !token.is_empty()) {
            self.push(token)?;
        }
        Ok(())
    }

    /// Plays one move in any notation that [`Game::parse_move`] reads.
    pub fn push(&mut self, text: &str) -> Result<(), RecordError> {
        let ply = self.game.ply() + u32::from(self.fatal.is_some());
        self.read(text).map_err(|fault| RecordError {
            number: ply / 2 + 1,
            dots: if ply.is_multiple_of(2) { "." } else { "..." },
            fault,
        })
    }

    fn read(&mut self, text: &str) -> Result<(), String> {
        let too_late = |outcome: Outcome| {
            format!("{} comes after the end of the game ({outcome}); remove it", quoted(text))
        };
        if let Some(FatalMove { outcome, .. }) = self.fatal {
            return Err(too_late(outcome));
        }
        if let Some(outcome) = self.game.draw().and_then(|_| self.game.outcome()) {
            let may_go_on = self.plays_past_draws || outcome.reason == Reason::Repetition;
            if !may_go_on || outcome.winner.is_some() {
                return Err(too_late(outcome));
            }
            self.note(format!("play goes on in a game that is {outcome}"));
        }
        let error = match self.game.parse_move(text) {
            Ok(mv) => {
                self.game.play_unchecked(mv);
                return Ok(());
            }
            Err(error) => error,
        };

        let self_check_loses = self.game.variant().options().self_check == SelfCheck::Loss;
        let over = self.game.outcome().filter(|outcome| outcome.winner.is_some());
        if let MoveError::Illegal { mv: Some(mv), why, .. } = error {
            let reason = match why {
                IllegalMove::RookTurnsOnKing => return self.castle_keeping_color(mv),
                IllegalMove::Repeats => Some(Reason::Repetition),
                IllegalMove::SelfCheck | IllegalMove::TurnsOnKing | IllegalMove::BlowsUpKing => {
                    self_check_loses.then_some(Reason::SelfCheck)
                }
                _ => None,
            };
            if let Some(reason) = reason {
                // A player with no legal move had lost already, and that names the ending.
                let lost = Outcome { winner: Some(!self.game.turn()), reason };
                self.fatal = Some(FatalMove { mv, outcome: over.unwrap_or(lost) });
                return Ok(());
            }
        }
        Err(over.map_or_else(|| error.to_string(), too_late))
    }

    fn castle_keeping_color(&mut self, mv: Move) -> Result<(), String> {
        let variant = self.game.variant.with_rule("castling_rook_flips=false");
        let mut game = self.game.clone();
        game.variant = variant.map_err(|error| error.to_string())?;
        game.check(mv).map_err(|why| format!("castling is illegal: {why}"))?;
        self.note(format!(
            "castling on move {} would change the rook's colour, so the game is read with \
             castling_rook_flips=false",
            game.fullmove()
        ));
        game.play_unchecked(mv);
        self.game = game;
        Ok(())
    }
}

impl Game {
    /// A game from this position. A FEN of four or five fields is taken to be at move 1, and a
    /// castling right that cannot be used is dropped.
    ///
    /// ```
    /// # use andernach_rules::{ColorRule, Game, Variant};
    /// let game = Game::from_fen(&Variant::default(), "7k/8/8/8/8/8/8/K7 w - - 0 9").unwrap();
    /// assert_eq!(game.phase().rule, ColorRule::AntiAndernach);
    /// ```
    pub fn from_fen(variant: &Variant, text: &str) -> Result<Game, FenError> {
        Record::from_fen(variant, text).map(Record::into_game)
    }
}
