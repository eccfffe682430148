//! The tree or the book as one PGN game, with a variation for each move but a position's first.

use std::collections::HashMap;

use andernach_rules::Game;
use andernach_rules::pgn::{GameResult, NodeId, Tree, Writer};

use super::listing::Origin;
use super::{BookPosition, TreePosition};
use crate::report::percent;

/// The tree of the moves that lead to the report's first position, and that position's node.
fn trunk(root: &Game) -> (Tree, NodeId) {
    let tree = Tree::new(root);
    let end = tree.main_line().last().unwrap_or(Tree::ROOT);
    (tree, end)
}

fn pgn(tree: &Tree, event: &str) -> String {
    Writer::of_tree(tree).tag("Event", event).result(GameResult::Unfinished).to_string()
}

/// With the most chosen moves first. Each position comes after its parent.
pub fn tree_pgn(positions: &[TreePosition]) -> String {
    let (mut tree, root) = trunk(&positions[0].game);
    let mut nodes = HashMap::new();
    for (index, position) in positions.iter().enumerate() {
        let node = position.origin.map_or(Some(root), |origin| nodes.get(&origin).copied());
        let Some(node) = node else { continue };
        let mut legal: Vec<_> =
            position.moves.iter().filter(|it| position.game.check(it.mv).is_ok()).collect();
        legal.sort_by_key(|figures| figures.by_popularity());
        for figures in legal {
            let child = tree.add(node, figures.mv);
            let score = percent(figures.white_score);
            // A book draws a move by the first number, so that leaves out the forced games.
            let comment = match (figures.chosen(), figures.forced) {
                (chosen, 0) => format!("{chosen} games, White {score}"),
                (chosen, forced) => format!("{chosen} games, and {forced} forced, White {score}"),
            };
            tree[child].annotations.comments.push(comment);
            nodes.insert(Origin { parent: index, mv: figures.mv }, child);
        }
    }
    pgn(&tree, "andernach opening tree")
}

/// With the best moves first. Each position comes after its parent.
pub fn book_pgn(book: &[BookPosition]) -> String {
    let (mut tree, root) = trunk(&book[0].game);
    let mut nodes = vec![root; book.len()];
    for (index, position) in book.iter().enumerate() {
        if let Some(Origin { parent, mv }) = position.origin {
            nodes[index] = tree.add(nodes[parent], mv);
            let score = percent(f64::from(position.white_score));
            tree[nodes[index]].annotations.comments.push(format!("White {score}"));
        }
    }
    pgn(&tree, "andernach opening book")
}
