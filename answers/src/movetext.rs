//! A tree of moves as the page holds it, to and from PGN's [`Tree`].
//!
//! The page's is a flat list, so that no depth of it can exhaust a stack. The first node is the
//! start, and each other comes after its parent. Of a node's children the first is the main line.

use andernach_rules::Game;
use andernach_rules::pgn::{Annotations, Cursor, Tree};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::position::MOST_PLIES;

const MOST_MOVES: usize = 10_000;
/// The most variations inside one another, which is as many as PGN's reader takes.
const DEEPEST_NESTING: usize = 256;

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

impl Node {
    fn annotations(&self) -> Annotations {
        let comments = |text: &str| if text.is_empty() { Vec::new() } else { vec![text.into()] };
        Annotations {
            preface: comments(&self.preface),
            glyphs: self.glyphs.clone(),
            comments: comments(&self.comment),
        }
    }
}

/// The page has one text where PGN may have several comments.
fn joined(comments: &[String]) -> String {
    let texts = comments.iter().map(String::as_str).filter(|text| !text.is_empty());
    texts.collect::<Vec<_>>().join(" ")
}

pub fn from_tree(tree: &Tree) -> Result<Vec<Node>> {
    let is_too_deep = tree.nodes().iter().any(|node| node.plies() > MOST_PLIES);
    ensure!(
        tree.nodes().len() - 1 <= MOST_MOVES && !is_too_deep,
        "the game has over {MOST_MOVES} moves, or a line over {MOST_PLIES} plies long; paste a \
         part of it"
    );
    let variant = tree.start().variant();
    let mut cursor = Cursor::new(tree);
    let mut nodes = Vec::new();
    // Each node that is still to be listed, with its parent's place in the list.
    let mut pending = vec![(Tree::ROOT, 0)];
    while let Some((id, parent)) = pending.pop() {
        let node = &tree[id];
        pending.extend(node.children().iter().rev().map(|&child| (child, nodes.len())));
        nodes.push(Node {
            parent,
            uci: node.origin().map(|(_, mv)| variant.uci(mv)).unwrap_or_default(),
            san: cursor.san(tree, id),
            preface: joined(&node.annotations.preface),
            comment: joined(&node.annotations.comments),
            glyphs: node.annotations.glyphs.clone(),
        });
    }
    Ok(nodes)
}

/// Checks each move by playing it. `start` has no moves.
pub fn to_tree(start: &Game, nodes: &[Node]) -> Result<Tree> {
    let root = nodes.first().context("the tree has no start")?;
    let mut children = vec![Vec::new(); nodes.len()];
    for (place, node) in nodes.iter().enumerate().skip(1) {
        ensure!(node.parent < place, "node {place} of the tree comes before its parent");
        children[node.parent].push(place);
    }
    let mut tree = Tree::new(start);
    tree[Tree::ROOT].annotations = root.annotations();
    let mut cursor = Cursor::new(&tree);
    // Each node whose children are still to be added: its place, its id, and its variations' depth.
    let mut pending = vec![(0, Tree::ROOT, 0)];
    while let Some((place, id, nesting)) = pending.pop() {
        ensure!(nesting <= DEEPEST_NESTING, "variations nest over {DEEPEST_NESTING} deep");
        for (order, &child) in children[place].iter().enumerate() {
            let mv = cursor.go_to(&tree, id).parse_move(&nodes[child].uci)?;
            let added = tree.add(id, mv);
            tree[added].annotations = nodes[child].annotations();
            pending.push((child, added, nesting + usize::from(order > 0)));
        }
    }
    Ok(tree)
}
