use std::fmt::Display;
use std::ops::Range;
use std::sync::{Arc, Mutex, PoisonError};

use super::{Element, Error};
use crate::suggest::quoted;
use crate::{Color, Game, Outcome, Record, Variant, VariantError};

/// The ways in which programs write that a player passed.
const NULL_MOVES: [&str; 4] = ["--", "Z0", "0000", "@@@@"];

pub(super) fn is_null_move(word: &str) -> bool {
    NULL_MOVES.contains(&word.trim_end_matches(['+', '!', '?']))
}

/// A game's result as PGN gives it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum GameResult {
    /// `1-0` or `0-1`.
    Win(Color),
    /// `1/2-1/2`.
    Draw,
    /// `*`.
    Unfinished,
}

impl GameResult {
    /// The result of a game that has this outcome, or none yet.
    pub fn of(outcome: Option<Outcome>) -> GameResult {
        outcome.map_or(Self::Unfinished, |outcome| outcome.winner.map_or(Self::Draw, Self::Win))
    }

    /// The result as PGN writes it.
    pub fn name(self) -> &'static str {
        match self {
            Self::Win(winner) => winner.pick("1-0", "0-1"),
            Self::Draw => "1/2-1/2",
            Self::Unfinished => "*",
        }
    }

    pub(super) fn parse(text: &str) -> Option<GameResult> {
        match text {
            "1-0" | "1–0" | "1:0" => Some(Self::Win(Color::White)),
            "0-1" | "0–1" | "0:1" => Some(Self::Win(Color::Black)),
            "1/2-1/2" | "1/2–1/2" | "½-½" | "½–½" | "1/2" | "0.5-0.5" => Some(Self::Draw),
            "*" => Some(Self::Unfinished),
            _ => None,
        }
    }
}

/// The last `Definition` tag of a file that was compiled. Its games mostly share one.
#[derive(Clone, Debug, Default)]
pub(super) struct LastDefinition(Arc<Mutex<Option<(String, Variant)>>>);

impl LastDefinition {
    fn compile(&self, text: &str) -> Result<Variant, VariantError> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some((_, variant)) = last.as_ref().filter(|(known, _)| known == text) {
            return Ok(variant.clone());
        }
        let variant = Variant::from_inline_definition(text)?;
        *last = Some((text.into(), variant.clone()));
        Ok(variant)
    }
}

#[derive(Clone, Debug)]
pub(super) struct Token {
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
    pub(super) has_variations_or_marks: bool,
    /// The whole movetext, if the reader keeps it.
    pub(super) elements: Vec<Element>,
    pub(super) terminator: Option<GameResult>,
    pub(super) last_definition: LastDefinition,
}

impl Entry {
    /// Whether the game's text has variations, or marks such as `!?` and `$14`, which are not kept.
    #[doc(hidden)]
    pub fn has_variations_or_marks(&self) -> bool {
        self.has_variations_or_marks
    }

    /// The whole movetext, if it was read with [`Reader::keeping_all`](super::Reader::keeping_all).
    #[doc(hidden)]
    pub fn elements(&self) -> &[Element] {
        &self.elements
    }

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
        let texts = self
            .tags
            .iter()
            .map(|(_, text)| text)
            .chain(self.comments.iter().map(|(_, text)| text));
        self.text.len()
            + size_of_val(&self.moves[..])
            + texts.map(|text| 64 + text.len()).sum::<usize>()
    }

    pub(super) fn error(&self, line: usize, fault: impl Display) -> Error {
        Error { game: self.number, line, fault: fault.to_string() }
    }

    /// The variant that the tags define or name, before their changes to its rules.
    fn named_variant(&self, given: &Variant) -> Result<Variant, String> {
        match self.tag("Definition") {
            Some(text) if given.inline_definition() == Some(text) => return Ok(given.clone()),
            Some(text) => {
                return self.last_definition.compile(text).map_err(|error| {
                    format!(
                        "in the Definition tag, {error}; or remove it and give the variant's file"
                    )
                });
            }
            None => {}
        }
        let name = self.tag("Variant").filter(|name| !name.is_empty() && !given.is_named(name));
        let named = match name {
            // Lichess's name for chess from a FEN.
            Some("From Position") => Variant::builtin("chess"),
            Some(name) => Variant::builtin(name),
            None => Ok(given.clone()),
        };
        named.map_err(|error| format!("{error}; or give its file as the variant"))
    }

    /// The variant that the tags give. `given` serves if they define none, and name it or none.
    pub fn variant(&self, given: &Variant) -> Result<Variant, Error> {
        let refuse = |error| self.error(self.first_line, error);
        let named =
            self.named_variant(given).map_err(|fault| self.error(self.first_line, fault))?;
        let Some(rules) =
            self.tag("Rules").filter(|&rules| rules != named.changed_rules().join(" "))
        else {
            return Ok(named);
        };
        named
            .as_defined()
            .and_then(|defined| {
                rules.split_whitespace().try_fold(defined, |v, rule| v.with_rule(rule))
            })
            .map_err(refuse)
    }

    /// Plays the moves. A game that is cut short, or whose result contradicts its last position,
    /// is an error. One with a null move is played up to it, with a note.
    pub fn replay(&self, variant: &Variant) -> Result<Record, Error> {
        let start = match self.tag("FEN") {
            Some(fen) => {
                Game::from_fen(variant, fen).map_err(|e| self.error(self.first_line, e))?
            }
            None => Game::new(variant),
        };
        let first_ply = start.ply() as usize;
        let mut record = Record::new(start).playing_past_draws();
        for token in &self.moves {
            let text = &self.text[token.text.clone()];
            if is_null_move(text) {
                record.note("the game has a null move, and is read only up to it".into());
                break;
            }
            record.push(text).map_err(|error| self.error(token.line, error))?;
        }

        let refuse = |fault: String| Err(self.error(self.last_line, fault));
        let tagged = self.tagged_result();
        if let (None, Some(text)) = (tagged, self.tag("Result").filter(|t| !["", "?"].contains(t)))
        {
            record
                .note(format!("the Result tag {} is no result, and is passed over", quoted(text)));
        }
        match (record.outcome(), self.stated_result()) {
            (Some(outcome @ Outcome { winner: Some(winner), .. }), Some(stated))
                if stated != GameResult::Win(winner) =>
            {
                refuse(format!("the result is {}, but {outcome}; mend the result", stated.name()))
            }
            (_, Some(stated))
                if tagged.is_some_and(|t| t != stated && t != GameResult::Unfinished) =>
            {
                refuse(format!(
                    "the moves end in {}, unlike the Result tag; mend one",
                    stated.name()
                ))
            }
            (None, Some(stated)) if self.terminator.is_none() => {
                let last = self.moves.last().map_or("its tags".into(), |token| {
                    let ply = first_ply + self.moves.len() - 1;
                    format!("move {} ({})", ply / 2 + 1, quoted(&self.text[token.text.clone()]))
                });
                let result = stated.name();
                refuse(format!(
                    "it is cut short after {last}; if it is whole, end it with {result}"
                ))
            }
            _ => Ok(record),
        }
    }

    /// Whether the main line has a null move, at which [`Entry::replay`] stops.
    pub fn has_null_move(&self) -> bool {
        self.moves.iter().any(|token| is_null_move(&self.text[token.text.clone()]))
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
