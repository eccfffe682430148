//! A tree of moves as the page holds it, to and from PGN's [`Tree`].
//!
//! The page's is a flat list, so that no depth of it can exhaust a stack. The first node is the
//! start, and each other comes after its parent. Of a node's children the first is the main line.

use andernach_messages::FlatNode;
use andernach_rules::Game;
use andernach_rules::pgn::{Annotations, Cursor, Tree};
use anyhow::{Context, Result, ensure};

use crate::position::MAX_PLIES;

const MAX_MOVES: usize = 10_000;
/// The most variations inside one another, which is as many as PGN's reader takes.
const DEEPEST_NESTING: usize = 256;

fn annotations(node: &FlatNode) -> Annotations {
    let comments = |text: &str| if text.is_empty() { Vec::new() } else { vec![text.into()] };
    Annotations {
        preface: comments(&node.preface),
        glyphs: node.glyphs.clone(),
        comments: comments(&node.comment),
    }
}

/// The page has one text where PGN may have several comments.
fn joined(comments: &[String]) -> String {
    let texts = comments.iter().map(String::as_str).filter(|text| !text.is_empty());
    texts.collect::<Vec<_>>().join(" ")
}

pub fn from_tree(tree: &Tree) -> Result<Vec<FlatNode>> {
    let is_too_deep = tree.nodes().iter().any(|node| node.plies() > MAX_PLIES);
    ensure!(
        tree.nodes().len() - 1 <= MAX_MOVES && !is_too_deep,
        "the game has over {MAX_MOVES} moves, or a line over {MAX_PLIES} plies long; paste a \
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
        nodes.push(FlatNode {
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
pub fn to_tree(start: &Game, nodes: &[FlatNode]) -> Result<Tree> {
    let root = nodes.first().context("the tree has no start")?;
    let mut children = vec![Vec::new(); nodes.len()];
    for (place, node) in nodes.iter().enumerate().skip(1) {
        ensure!(node.parent < place, "node {place} of the tree comes before its parent");
        children[node.parent].push(place);
    }
    let mut tree = Tree::new(start);
    tree[Tree::ROOT].annotations = annotations(root);
    let mut cursor = Cursor::new(&tree);
    // Each node whose children are still to be added: its place, its id, and its variations' depth.
    let mut pending = vec![(0, Tree::ROOT, 0)];
    while let Some((place, id, nesting)) = pending.pop() {
        ensure!(nesting <= DEEPEST_NESTING, "variations nest over {DEEPEST_NESTING} deep");
        for (order, &child) in children[place].iter().enumerate() {
            let mv = cursor.go_to(&tree, id).parse_move(&nodes[child].uci)?;
            let added = tree.add(id, mv);
            tree[added].annotations = annotations(&nodes[child]);
            pending.push((child, added, nesting + usize::from(order > 0)));
        }
    }
    Ok(tree)
}
