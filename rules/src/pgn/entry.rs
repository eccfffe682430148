//! One game of a PGN file, and how it becomes a [`Record`].
//!
//! The reader only splits the text, so a game can be skipped or filtered by its tags at little
//! cost. [`Entry::variant`] then works out the rules from the tags, and [`Entry::replay`] plays the
//! moves and holds the stated result against them.

use std::fmt::Display;
use std::ops::Range;

use super::last_definition::LastDefinition;
use super::{Element, Error, GameResult, Tree, Unplayed, tree_builder};
use crate::san::is_null_move;
use crate::suggest::quoted;
use crate::{Game, Outcome, Passing, Record, Variant};

/// A move of the main line.
#[derive(Clone, Debug)]
pub(super) struct Token {
    /// Its place in [`Entry::text`].
    pub text: Range<usize>,
    pub line: usize,
}

/// One game of a PGN file, split into tags and main-line moves but not yet played.
#[derive(Clone, Debug, Default)]
pub struct Entry {
    pub(super) number: usize,
    pub(super) first_line: usize,
    pub(super) last_line: usize,
    pub(super) tags: Vec<(String, String)>,
    /// The moves' texts, end to end.
    pub(super) text: String,
    pub(super) moves: Vec<Token>,
    pub(super) comments: Vec<(usize, String)>,
    /// The whole movetext, if the reader keeps it.
    pub(super) elements: Vec<Element>,
    /// The result that ends the movetext, if one does.
    pub(super) terminator: Option<GameResult>,
    pub(super) last_definition: LastDefinition,
}

impl Entry {
    /// The game's number in the file, from 1.
    pub fn number(&self) -> usize {
        self.number
    }

    /// The line of the file on which it starts, from 1.
    #[doc(hidden)]
    pub fn line(&self) -> usize {
        self.first_line
    }

    /// The tags' names and values, in the file's order.
    pub fn tags(&self) -> &[(String, String)] {
        &self.tags
    }

    /// The value of a tag, whose name ignores case.
    pub fn tag(&self, name: &str) -> Option<&str> {
        let found = self.tags.iter().find(|(tag, _)| tag.eq_ignore_ascii_case(name));
        found.map(|(_, value)| value.trim())
    }

    /// The main line's comments, each with the number of moves before it.
    pub fn comments(&self) -> &[(usize, String)] {
        &self.comments
    }

    /// About how much memory it takes.
    #[doc(hidden)]
    pub fn bytes(&self) -> usize {
        /// What a tag or a comment takes beside its text.
        const OVERHEAD: usize = 64;
        let tags = self.tags.iter().map(|(_, text)| text);
        let comments = self.comments.iter().map(|(_, text)| text);
        let texts: usize = tags.chain(comments).map(|text| OVERHEAD + text.len()).sum();
        self.text.len() + size_of_val(&self.moves[..]) + texts
    }

    /// Frees nearly all that it holds. One move stays, to show that the movetext has begun.
    pub(super) fn shed(&mut self) {
        self.tags.clear();
        self.text.clear();
        self.moves.truncate(1);
        self.comments.clear();
        self.elements.clear();
    }

    fn text_of(&self, token: &Token) -> &str {
        &self.text[token.text.clone()]
    }

    pub(super) fn error(&self, line: usize, fault: impl Display) -> Error {
        Error { game: self.number, line, fault: fault.to_string() }
    }

    /// Plays the moves. A game that is cut short, or whose result contradicts its last position,
    /// is an error. One with a null move is played up to it, with a note.
    pub fn replay(&self, variant: &Variant) -> Result<Record, Error> {
        let start = match self.tag("FEN") {
            Some(fen) => Record::from_fen(variant, fen)
                .map_err(|error| self.error(self.first_line, error))?,
            None => Record::new(Game::new(variant)),
        };
        let first_ply = start.game().ply() as usize;
        let mut record = start.playing_past_draws();
        for token in &self.moves {
            let text = self.text_of(token);
            if is_null_move(text) && variant.options().passing == Passing::Never {
                record.note("the game has a null move, and is read only up to it".into());
                break;
            }
            record.push(text).map_err(|error| self.error(token.line, error))?;
        }

        let result_tag = self.tag("Result").filter(|text| !["", "?"].contains(text));
        if let Some(text) = result_tag
            && self.tagged_result().is_none()
        {
            let text = quoted(text);
            record.note(format!("the Result tag {text} is no result, and is ignored"));
        }
        self.check_result(record.outcome(), first_ply)
            .map_err(|fault| self.error(self.last_line, fault))?;
        Ok(record)
    }

    /// The game with its variations, marks and comments, and the lines that could not be played.
    /// `record` is from [`Entry::replay`]. Without [`Reader::keeping_all`](super::Reader::keeping_all)
    /// the tree has only the main line's moves.
    pub fn tree(&self, record: &Record) -> (Tree, Vec<Unplayed>) {
        if self.elements.is_empty() {
            return (Tree::new(record.game()), Vec::new());
        }
        tree_builder::build(record.game(), &self.elements)
    }

    /// Holds the stated result against the outcome by the rules, the tag and the end of the text.
    fn check_result(&self, outcome: Option<Outcome>, first_ply: usize) -> Result<(), String> {
        let Some(stated) = self.stated_result() else { return Ok(()) };
        let result = stated.name();
        if let Some(outcome @ Outcome { winner: Some(winner), .. }) = outcome
            && stated != GameResult::Win(winner)
        {
            return Err(format!("the result is {result}, but {outcome}; fix the result"));
        }
        let tagged = self.tagged_result();
        if tagged.is_some_and(|tagged| tagged != stated && tagged != GameResult::Unfinished) {
            return Err(format!(
                "the moves end in {result}, unlike the Result tag; fix one of \
                them"
            ));
        }
        if outcome.is_none() && self.terminator.is_none() {
            let last = self.moves.last().map_or("its tags".into(), |token| {
                let ply = first_ply + self.moves.len() - 1;
                format!("move {} ({})", ply / 2 + 1, quoted(self.text_of(token)))
            });
            return Err(format!(
                "it is cut short after {last}; if it is whole, end it with {result}"
            ));
        }
        Ok(())
    }

    /// Whether the main line has a null move, at which [`Entry::replay`] stops.
    pub fn has_null_move(&self) -> bool {
        self.moves.iter().any(|token| is_null_move(self.text_of(token)))
    }

    fn tagged_result(&self) -> Option<GameResult> {
        GameResult::parse(&self.tag("Result")?.replace(char::is_whitespace, ""))
    }

    /// The result after the moves, or else in the `Result` tag, unless that is `*`.
    fn stated_result(&self) -> Option<GameResult> {
        let stated = [self.terminator, self.tagged_result()];
        stated.into_iter().flatten().find(|&result| result != GameResult::Unfinished)
    }

    /// The result that the file states, which may be by resignation, or else that of the rules.
    pub fn result(&self, record: &Record) -> GameResult {
        self.stated_result().unwrap_or_else(|| GameResult::of(record.outcome()))
    }
}
