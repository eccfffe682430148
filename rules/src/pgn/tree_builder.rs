//! Turns a movetext's elements into a [`Tree`], by playing their moves.
//!
//! Nothing that the text says is lost. A mark that stands for no glyph becomes a comment, and so
//! does the rest of a line from a move that cannot be played.

use std::fmt;

use super::{Cursor, Element, NodeId, Tree};
use crate::san::is_null_move;
use crate::{Game, Move, MoveError};

/// The marks that people type in place of a numeric annotation glyph.
const TYPED_GLYPHS: [(&str, u8); 21] = [
    ("!", 1),
    ("?", 2),
    ("!!", 3),
    ("??", 4),
    ("!?", 5),
    ("?!", 6),
    ("□", 7),
    ("=", 10),
    ("∞", 13),
    ("+=", 14),
    ("⩲", 14),
    ("=+", 15),
    ("⩱", 15),
    ("+/-", 16),
    ("±", 16),
    ("-/+", 17),
    ("∓", 17),
    ("+-", 18),
    ("+−", 18),
    ("-+", 19),
    ("N", 146),
];

fn glyph(mark: &str) -> Option<u8> {
    let typed = TYPED_GLYPHS.iter().find(|(text, _)| *text == mark).map(|&(_, glyph)| glyph);
    typed.or_else(|| mark.strip_prefix('$')?.parse().ok())
}

/// A line that is in the tree only as a comment, from a move that cannot be played.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Unplayed {
    /// The number of that move.
    pub fullmove: u32,
    /// What is wrong with it. None for a null move.
    pub error: Option<MoveError>,
    /// Whether the line is a variation, and not the main line.
    pub is_variation: bool,
}

impl fmt::Display for Unplayed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "the rest of a line is kept as a comment, since at move {} ", self.fullmove)?;
        match &self.error {
            Some(error) => write!(f, "{error}"),
            None => f.write_str("a player passes"),
        }
    }
}

/// How many of the elements belong to the line that the first is in.
fn rest_of_line(elements: &[Element]) -> usize {
    let mut depth = 0;
    let is_inside = |element: &&Element| {
        depth += i32::from(**element == Element::Open) - i32::from(**element == Element::Close);
        depth >= 0
    };
    elements.iter().take_while(is_inside).count()
}

/// A line that goes on once a variation has ended.
struct InterruptedLine {
    node: NodeId,
    preface: Option<Vec<String>>,
}

struct TreeBuilder {
    tree: Tree,
    cursor: Cursor,
    unplayed: Vec<Unplayed>,
    /// The node that the next move follows.
    current: NodeId,
    /// One for each open variation.
    interrupted: Vec<InterruptedLine>,
    /// From the start of a variation until its first move, the comments for that move.
    preface: Option<Vec<String>>,
}

impl TreeBuilder {
    fn comment(&mut self, text: &str) {
        let after_move = &mut self.tree[self.current].annotations.comments;
        self.preface.as_mut().unwrap_or(after_move).push(text.into());
    }

    fn mark(&mut self, mark: &str) {
        let follows_move = self.preface.is_none() && self.current != Tree::ROOT;
        match glyph(mark).filter(|_| follows_move) {
            Some(glyph) => self.tree[self.current].annotations.glyphs.push(glyph),
            None => self.comment(mark),
        }
    }

    fn add_move(&mut self, mv: Move, text: &str) {
        let preface = self.preface.take();
        self.current = match preface {
            Some(_) => self.tree.add(self.current, mv),
            // A variation may stand before the game's first move, and must not take its place.
            None => self.tree.add_first(self.current, mv),
        };
        self.tree[self.current].annotations.preface = preface.unwrap_or_default();
        // No glyph is stronger than `!!` or `??`.
        let suffix: String = text.matches(['!', '?']).take(2).collect();
        if !suffix.is_empty() {
            self.mark(&suffix);
        }
    }

    fn open_variation(&mut self) {
        let line =
            InterruptedLine { node: self.current, preface: self.preface.replace(Vec::new()) };
        // A variation that opens with another has no move yet for that one to replace.
        if line.preface.is_none()
            && let Some((parent, _)) = self.tree[self.current].origin()
        {
            self.current = parent;
        }
        self.interrupted.push(line);
    }

    fn close_variation(&mut self) {
        let Some(line) = self.interrupted.pop() else { return };
        self.current = line.node;
        // If the variation had no move, what it said is said of the move that it would replace.
        for text in std::mem::replace(&mut self.preface, line.preface).into_iter().flatten() {
            self.comment(&text);
        }
    }

    /// Reads the move that the elements start with. Returns how many of them that has used up.
    fn read_move(&mut self, text: &str, elements: &[Element]) -> usize {
        let game = self.cursor.go_to(&self.tree, self.current);
        let fullmove = game.fullmove();
        let error = match game.parse_move(text) {
            Ok(mv) => {
                self.add_move(mv, text);
                return 1;
            }
            Err(error) => (!is_null_move(text)).then_some(error),
        };
        let is_variation = !self.interrupted.is_empty();
        self.unplayed.push(Unplayed { fullmove, error, is_variation });
        let rest = &elements[..rest_of_line(elements)];
        self.comment(&rest.iter().map(Element::text).collect::<Vec<_>>().join(" "));
        rest.len()
    }
}

/// The tree of a movetext that starts from this game's first position.
pub fn build(game: &Game, mut elements: &[Element]) -> (Tree, Vec<Unplayed>) {
    let mut start = game.clone();
    start.rewind(0);
    let tree = Tree::new(&start);
    let mut builder = TreeBuilder {
        cursor: Cursor::new(&tree),
        tree,
        unplayed: Vec::new(),
        current: Tree::ROOT,
        interrupted: Vec::new(),
        preface: None,
    };
    while let Some(element) = elements.first() {
        let mut used = 1;
        match element {
            Element::Open => builder.open_variation(),
            Element::Close => builder.close_variation(),
            Element::Comment(text) => builder.comment(text),
            Element::Mark(text) => builder.mark(text),
            Element::Move(text) => used = builder.read_move(text, elements),
        }
        elements = &elements[used..];
    }
    (builder.tree, builder.unplayed)
}
