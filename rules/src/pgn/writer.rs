//! Writes one game as PGN.
//!
//! The [`Writer`] gathers tags and comments, and adds the tags from which a reader can rebuild the
//! rules and the first position. The movetext is cut into words that must stay whole, and these are
//! then filled into lines.

use std::collections::{BTreeMap, HashMap};
use std::fmt::{self, Display};

use super::{Element, GameResult};
use crate::{Color, Game};

const LINE_WIDTH: usize = 79;
/// The tags that every game starts with, in this order. `Result` follows them.
const ROSTER: [&str; 6] = ["Event", "Site", "Date", "Round", "White", "Black"];

/// One game as PGN, through [`Display`]. It ends in a blank line, so games can follow each other.
#[derive(Clone, Debug)]
pub struct Writer<'a> {
    game: &'a Game,
    tags: Vec<(String, String)>,
    /// The index in `tags` of each name, since a game may have very many.
    places: HashMap<String, usize>,
    /// By the number of moves before them.
    comments: BTreeMap<usize, Vec<String>>,
    /// By the number of moves up to the one that each marks.
    glyphs: BTreeMap<usize, u8>,
    /// What is written in place of the game's own moves, comments and glyphs.
    movetext: Option<Vec<Element>>,
    result: GameResult,
    states_rules: bool,
}

/// The text with nothing that could end the line, tag or comment that holds it.
fn on_one_line(text: &str) -> String {
    text.replace(|c: char| c.is_control() || matches!(c, '\u{2028}' | '\u{2029}'), " ")
}

/// The text with nothing that could end the comment that holds it.
fn in_comment(text: &str) -> String {
    on_one_line(text).replace('{', "(").replace('}', ")")
}

/// The elements, in pieces that must not be broken across lines.
fn words_of(elements: &[Element]) -> Vec<String> {
    let mut words = Vec::new();
    let mut next = String::new();
    for element in elements {
        match element {
            Element::Open => next.push('('),
            Element::Close => words.last_mut().unwrap_or(&mut next).push(')'),
            Element::Move(text) | Element::Mark(text) => {
                words.push(std::mem::take(&mut next) + text);
            }
            Element::Comment(text) => {
                words.push(format!("{}{{{}}}", std::mem::take(&mut next), in_comment(text)));
            }
        }
    }
    words
}

/// The variant's name as other programs read it. Cute Chess knows two of ours only without their
/// hyphens, which our own reader ignores.
fn variant_tag(name: &str) -> &str {
    match name {
        "chess" => "Standard",
        "anti-andernach" => "antiandernach",
        "super-andernach" => "superandernach",
        _ => name,
    }
}

impl<'a> Writer<'a> {
    /// Writes this game, with the result that the rules give it.
    pub fn new(game: &'a Game) -> Self {
        let unknown = |name| if name == "Date" { "????.??.??" } else { "?" };
        let tags = ROSTER.map(|name| (name.into(), unknown(name).into())).into();
        Writer {
            game,
            tags,
            places: ROSTER.into_iter().map(String::from).zip(0..).collect(),
            comments: BTreeMap::new(),
            glyphs: BTreeMap::new(),
            movetext: None,
            result: GameResult::of(game.outcome()),
            states_rules: false,
        }
    }

    /// Sets a tag. Those for the result, the rules and the first position are set already.
    pub fn tag(mut self, name: &str, value: impl Display) -> Self {
        let name = name.replace(|c: char| !c.is_ascii_alphanumeric(), "_");
        let place = *self.places.entry(name.clone()).or_insert(self.tags.len());
        match self.tags.get_mut(place) {
            Some((_, old)) => *old = value.to_string(),
            None => self.tags.push((name, value.to_string())),
        }
        self
    }

    /// Sets a tag that came with the game, unless it is one that the writer derives from the game.
    #[doc(hidden)]
    pub fn given_tag(self, name: &str, value: impl Display) -> Self {
        let derived = ["Result", "Variant", "Definition", "Rules", "SetUp", "FEN"];
        let is_derived = derived.iter().any(|derived| derived.eq_ignore_ascii_case(name));
        if is_derived { self } else { self.tag(name, value) }
    }

    /// Adds a comment after the first `plies` moves.
    pub fn comment(mut self, plies: usize, text: &str) -> Self {
        self.comments.entry(plies).or_default().push(in_comment(text));
        self
    }

    /// Writes this movetext, which may have variations. Its main line must be the game's moves.
    #[doc(hidden)]
    pub fn movetext(self, elements: Vec<Element>) -> Self {
        Writer { movetext: Some(elements), ..self }
    }

    /// Marks the last of the first `plies` moves with a numeric annotation glyph: 2 is `?`.
    #[doc(hidden)]
    pub fn glyph(mut self, plies: usize, number: u8) -> Self {
        self.glyphs.insert(plies, number);
        self
    }

    /// Sets a result that the rules do not give, as after a forfeit.
    pub fn result(self, result: GameResult) -> Self {
        Writer { result, ..self }
    }

    /// Writes the `Rules` tag even if no rule is changed, so that a reader who has
    /// changed some cannot take the game for one of theirs.
    pub fn stating_rules(self) -> Self {
        Writer { states_rules: true, ..self }
    }

    fn write_tags(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut tag = |name: &str, value: &str| {
            let value = on_one_line(value).replace('\\', "\\\\").replace('"', "\\\"");
            writeln!(f, "[{name} \"{value}\"]")
        };
        let (roster, others) = self.tags.split_at(ROSTER.len());
        for (name, value) in roster {
            tag(name, value)?;
        }
        tag("Result", self.result.name())?;
        let variant = self.game.variant();
        let fen = self.game.start_fen();
        tag("Variant", variant_tag(variant.name()))?;
        if let Some(definition) = variant.inline_definition() {
            tag("Definition", definition)?;
        }
        let rules = variant.changed_rules();
        if !rules.is_empty() || self.states_rules {
            tag("Rules", &rules.join(" "))?;
        }
        if fen != variant.start_fen() {
            tag("SetUp", "1")?;
            tag("FEN", &fen)?;
        }
        for (name, value) in others {
            tag(name, value)?;
        }
        Ok(())
    }

    /// The game's own movetext, in pieces that must not be broken across lines.
    fn words(&self) -> Vec<String> {
        let mut start = self.game.clone();
        start.rewind(0);
        let comments = |plies: usize| {
            self.comments.get(&plies).into_iter().flatten().map(|text| format!("{{{text}}}"))
        };
        let mut words: Vec<String> = comments(0).collect();
        for (index, san) in start.san_line(self.game.history()).into_iter().enumerate() {
            let ply = start.ply() as usize + index;
            let turn = Color::ALL[ply % 2];
            let numbered = turn == Color::White || index == 0 || comments(index).next().is_some();
            words.push(if numbered {
                format!("{}{} {san}", ply / 2 + 1, turn.pick(".", "..."))
            } else {
                san
            });
            words.extend(self.glyphs.get(&(index + 1)).map(|number| format!("${number}")));
            words.extend(comments(index + 1));
        }
        words
    }
}

impl Display for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_tags(f)?;
        // A full line, so that the first word starts a new one, after a blank line.
        let mut column = LINE_WIDTH;
        let mut words = self.movetext.as_deref().map_or_else(|| self.words(), words_of);
        words.push(self.result.name().into());
        for word in words {
            let fits = column + 1 + word.len() <= LINE_WIDTH;
            column = if fits { column + 1 + word.len() } else { word.len() };
            write!(f, "{}{word}", if fits { ' ' } else { '\n' })?;
        }
        f.write_str("\n\n")
    }
}
