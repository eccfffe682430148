//! Writes the moves of a [`Tree`], with each variation after the move that it replaces.

use super::lines::Words;
use super::{Cursor, NodeId, Tree};
use crate::Color;

/// What is still to be written. These are kept on a stack of our own, since variations may nest
/// deeper than calls can.
enum Pending {
    /// All that follows this node, whose own move is written.
    Continuation(NodeId),
    /// The variation that starts with this node's move.
    Variation(NodeId),
    EndOfVariation,
}

struct MovetextWriter<'a> {
    tree: &'a Tree,
    cursor: Cursor,
    words: Words,
    /// Black's move needs no number straight after White's.
    follows_move: bool,
}

impl MovetextWriter<'_> {
    fn write_comments(&mut self, comments: &[String]) {
        for comment in comments {
            self.words.comment(comment);
            self.follows_move = false;
        }
    }

    fn write_move(&mut self, node: NodeId) {
        let tree = self.tree;
        let annotations = &tree[node].annotations;
        self.write_comments(&annotations.preface);
        let san = self.cursor.san(tree, node);
        let ply = tree.start().ply() as usize + tree[node].plies() - 1;
        let number = ply / 2 + 1;
        self.words.push(match Color::ALL[ply % 2] {
            Color::White => format!("{number}. {san}"),
            Color::Black if self.follows_move => san,
            Color::Black => format!("{number}... {san}"),
        });
        self.follows_move = true;
        for glyph in &annotations.glyphs {
            self.words.push(format!("${glyph}"));
        }
        self.write_comments(&annotations.comments);
    }
}

pub fn words(tree: &Tree) -> Words {
    let cursor = Cursor::new(tree);
    let mut writer = MovetextWriter { tree, cursor, words: Words::default(), follows_move: false };
    writer.write_comments(&tree[Tree::ROOT].annotations.comments);
    let mut pending = vec![Pending::Continuation(Tree::ROOT)];
    while let Some(next) = pending.pop() {
        match next {
            Pending::Continuation(node) => {
                let Some((&main, others)) = tree[node].children().split_first() else { continue };
                writer.write_move(main);
                pending.push(Pending::Continuation(main));
                pending.extend(others.iter().rev().map(|&other| Pending::Variation(other)));
            }
            Pending::Variation(node) => {
                writer.words.open_variation();
                writer.follows_move = false;
                writer.write_move(node);
                pending.extend([Pending::EndOfVariation, Pending::Continuation(node)]);
            }
            Pending::EndOfVariation => {
                writer.words.close_variation();
                writer.follows_move = false;
            }
        }
    }
    writer.words
}
