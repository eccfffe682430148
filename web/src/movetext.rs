//! A tree of moves as the page holds it, to and from PGN's movetext.
//!
//! The tree is a flat list, so that no depth of it can exhaust a stack. The first node is the start,
//! and each other comes after its parent. Of a node's children the first is the main line.

use andernach_rules::pgn::Element;
use andernach_rules::{Game, Move};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::position::MOST_PLIES;

const MOST_NODES: usize = 10_000;
/// The most variations inside one another, which is as many as PGN's reader takes.
const DEEPEST_NESTING: usize = 256;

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

/// A position, and the move that led to it.
#[derive(Debug, Default, Deserialize, Serialize)]
#[serde(default)]
pub struct Node {
    /// Its place in the list.
    parent: usize,
    uci: String,
    san: String,
    /// The comment before the move, which only the first of a variation has.
    #[serde(skip_serializing_if = "String::is_empty")]
    preface: String,
    #[serde(skip_serializing_if = "String::is_empty")]
    comment: String,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    glyphs: Vec<u8>,
}

fn append(text: &mut String, more: &str) {
    if !text.is_empty() && !more.is_empty() {
        text.push(' ');
    }
    text.push_str(more);
}

impl Node {
    fn after(parent: usize, game: &Game, mv: Move) -> Node {
        Node { parent, uci: game.variant().uci(mv), san: game.san(mv), ..Node::default() }
    }

    /// A mark that stands for no glyph is kept as a comment.
    fn mark(&mut self, mark: &str) {
        let typed = TYPED_GLYPHS.iter().find(|(text, _)| *text == mark).map(|&(_, glyph)| glyph);
        match typed.or_else(|| mark.strip_prefix('$')?.parse().ok()) {
            Some(glyph) => self.glyphs.push(glyph),
            None => append(&mut self.comment, mark),
        }
    }
}

/// The tree that has only this game's moves.
pub fn single_line(game: &Game) -> Vec<Node> {
    let mut replay = game.clone();
    replay.rewind(0);
    let mut nodes = vec![Node::default()];
    for (parent, &mv) in game.history().iter().enumerate() {
        nodes.push(Node::after(parent, &replay, mv));
        replay.play_unchecked(mv);
    }
    nodes
}

/// The place at which a variation left its line, for going on from there when it ends.
struct OpenVariation {
    node: usize,
    /// The plies that the variation shares with the line.
    shared: usize,
    /// The line's move that the variation replaces. There is none before a line's first move.
    replaced: Option<Move>,
}

/// Follows a movetext, and plays its moves.
struct TreeReader {
    nodes: Vec<Node>,
    notes: Vec<String>,
    /// At the position of `current`.
    game: Game,
    current: usize,
    variations: Vec<OpenVariation>,
    /// The comments for the first move of a variation, until that move is read.
    preface: Option<String>,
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

impl TreeReader {
    fn comment(&mut self, text: &str) {
        append(self.preface.as_mut().unwrap_or(&mut self.nodes[self.current].comment), text);
    }

    fn play(&mut self, mv: Move, text: &str) -> Result<()> {
        ensure!(
            self.game.history().len() < MOST_PLIES && self.nodes.len() <= MOST_NODES,
            "the game has over {MOST_NODES} moves, or a line over {MOST_PLIES} plies long; paste a \
             part of it"
        );
        let mut node = Node::after(self.current, &self.game, mv);
        node.preface = self.preface.take().unwrap_or_default();
        node.mark(&text.matches(['!', '?']).collect::<String>());
        self.current = self.nodes.len();
        self.nodes.push(node);
        self.game.play_unchecked(mv);
        Ok(())
    }

    fn open(&mut self) {
        let node = self.current;
        let replaced = if self.preface.is_none() { self.game.undo() } else { None };
        if replaced.is_some() {
            self.current = self.nodes[node].parent;
        }
        self.variations.push(OpenVariation { node, shared: self.game.history().len(), replaced });
        self.preface.get_or_insert_default();
    }

    fn close(&mut self) {
        let Some(variation) = self.variations.pop() else { return };
        self.game.rewind(variation.shared);
        if let Some(mv) = variation.replaced {
            self.game.play_unchecked(mv);
        }
        self.current = variation.node;
        // The variation had no move, so what it said is said of the move that it would replace.
        if let Some(text) = self.preface.take() {
            self.comment(&text);
        }
    }

    /// Keeps the text of moves that cannot be played.
    fn quote(&mut self, elements: &[Element]) {
        for element in elements {
            self.comment(match element {
                Element::Move(text) | Element::Mark(text) | Element::Comment(text) => text,
                Element::Open => "(",
                Element::Close => ")",
            });
        }
    }

    /// Reads the first element, or more if it must. Returns how many it has read.
    fn read(&mut self, elements: &[Element]) -> Result<usize> {
        match &elements[0] {
            Element::Open => self.open(),
            Element::Close => self.close(),
            Element::Comment(text) => self.comment(text),
            Element::Mark(text) if self.preface.is_some() || self.current == 0 => {
                self.comment(text);
            }
            Element::Mark(text) => self.nodes[self.current].mark(text),
            Element::Move(text) => match self.game.parse_move(text) {
                Ok(mv) => self.play(mv, text)?,
                Err(error) => {
                    let number = self.game.fullmove();
                    self.notes.push(format!(
                        "the rest of a line is kept as a comment, since at move {number} {error}"
                    ));
                    let rest = rest_of_line(elements);
                    self.quote(&elements[..rest]);
                    return Ok(rest);
                }
            },
        }
        Ok(1)
    }
}

/// The tree of a movetext that starts from this position, and what the user should know of it.
pub fn read(start: Game, mut elements: &[Element]) -> Result<(Vec<Node>, Vec<String>)> {
    let mut reader = TreeReader {
        nodes: vec![Node::default()],
        notes: Vec::new(),
        game: start,
        current: 0,
        variations: Vec::new(),
        preface: None,
    };
    while !elements.is_empty() {
        elements = &elements[reader.read(elements)?..];
    }
    Ok((reader.nodes, reader.notes))
}

/// Walks a tree, and checks its moves by playing them.
struct TreeWriter<'a> {
    nodes: &'a [Node],
    /// By node.
    children: Vec<Vec<usize>>,
    game: Game,
    elements: Vec<Element>,
}

impl TreeWriter<'_> {
    fn comment(&mut self, text: &str) {
        if !text.is_empty() {
            self.elements.push(Element::Comment(text.into()));
        }
    }

    /// Writes a node's move with what is said of it, and does not play it.
    fn write_move(&mut self, node: &Node) -> Result<Move> {
        let mv = self.game.parse_move(&node.uci)?;
        self.comment(&node.preface);
        let follows_move =
            matches!(self.elements.last(), Some(Element::Move(_) | Element::Mark(_)));
        let number = self.game.fullmove();
        let black_prefix = if follows_move { String::new() } else { format!("{number}... ") };
        let prefix = self.game.turn().pick(format!("{number}. "), black_prefix);
        self.elements.push(Element::Move(prefix + &self.game.san(mv)));
        self.elements.extend(node.glyphs.iter().map(|glyph| Element::Mark(format!("${glyph}"))));
        self.comment(&node.comment);
        Ok(mv)
    }

    /// Writes and plays the line that goes on from this node, within so many variations.
    fn write_line(&mut self, mut parent: usize, depth: usize) -> Result<()> {
        ensure!(depth <= DEEPEST_NESTING, "variations nest over {DEEPEST_NESTING} deep");
        let nodes = self.nodes;
        while let Some((&main, others)) = std::mem::take(&mut self.children[parent]).split_first() {
            let plies = self.game.history().len();
            let mv = self.write_move(&nodes[main])?;
            for &other in others {
                self.elements.push(Element::Open);
                let alternative = self.write_move(&nodes[other])?;
                self.game.play_unchecked(alternative);
                self.write_line(other, depth + 1)?;
                self.game.rewind(plies);
                self.elements.push(Element::Close);
            }
            self.game.play_unchecked(mv);
            parent = main;
        }
        Ok(())
    }
}

/// The game of the tree's main line, and the movetext of the whole tree.
pub fn write(start: Game, nodes: &[Node]) -> Result<(Game, Vec<Element>)> {
    let root = nodes.first().context("the tree has no start")?;
    let mut children = vec![Vec::new(); nodes.len()];
    for (index, node) in nodes.iter().enumerate().skip(1) {
        ensure!(node.parent < index, "node {index} of the tree comes before its parent");
        children[node.parent].push(index);
    }
    let mut writer = TreeWriter { nodes, children, game: start, elements: Vec::new() };
    writer.comment(&root.comment);
    writer.write_line(0, 0)?;
    Ok((writer.game, writer.elements))
}
