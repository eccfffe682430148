//! Writes one game as PGN.
//!
//! The [`Writer`] gathers tags and comments, and adds the tags from which a reader can rebuild the
//! rules and the first position. `movetext` then writes the moves, and `lines` fits both into lines.

use std::borrow::Cow;
use std::collections::HashMap;
use std::fmt::{self, Display};

use super::{GameResult, NodeId, Tree, lines, movetext};
use crate::Game;

/// The tags that every game starts with, in this order. `Result` follows them.
const ROSTER: [&str; 6] = ["Event", "Site", "Date", "Round", "White", "Black"];

/// One game as PGN, through [`Display`]. It ends in a blank line, so games can follow each other.
#[derive(Clone, Debug)]
pub struct Writer<'a> {
    tree: Cow<'a, Tree>,
    /// The nodes of the main line, by the number of moves before them.
    main_line: Vec<NodeId>,
    tags: Vec<(String, String)>,
    /// The index in `tags` of each name, since a game may have very many.
    places: HashMap<String, usize>,
    result: GameResult,
    states_rules: bool,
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
    pub fn new(game: &Game) -> Self {
        Writer::ending_in(game, Cow::Owned(Tree::new(game)))
    }

    /// Writes this tree, with the result that the rules give its main line.
    pub fn of_tree(tree: &'a Tree) -> Self {
        Writer::ending_in(&tree.main_game(), Cow::Borrowed(tree))
    }

    fn ending_in(end: &Game, tree: Cow<'a, Tree>) -> Self {
        let unknown = |name| if name == "Date" { "????.??.??" } else { "?" };
        Writer {
            main_line: tree.main_line().collect(),
            tree,
            tags: ROSTER.map(|name| (name.into(), unknown(name).into())).into(),
            places: ROSTER.into_iter().map(String::from).zip(0..).collect(),
            result: GameResult::of(end.outcome()),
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

    /// Adds a comment after the first `plies` moves of the main line.
    pub fn comment(mut self, plies: usize, text: &str) -> Self {
        if let Some(&node) = self.main_line.get(plies) {
            self.tree.to_mut()[node].annotations.comments.push(text.into());
        }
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
        let mut tag = |name: &str, value: &str| lines::write_tag(f, name, value);
        let (roster, others) = self.tags.split_at(ROSTER.len());
        for (name, value) in roster {
            tag(name, value)?;
        }
        tag("Result", self.result.name())?;
        let variant = self.tree.start().variant();
        let fen = self.tree.start().fen();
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
}

impl Display for Writer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.write_tags(f)?;
        let mut words = movetext::words(&self.tree);
        words.push(self.result.name().into());
        write!(f, "{words}\n\n")
    }
}
