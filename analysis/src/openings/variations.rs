//! The tree or the book as one PGN game, with a variation for each move but a position's first.

use std::cmp::Reverse;
use std::collections::HashMap;

use andernach_rules::Game;
use andernach_rules::pgn::{GameResult, Writer};
use textwrap::WordSplitter;

use super::listing::Origin;
use super::{BookPosition, TreePosition};
use crate::report::{line, numbered, percent};

/// The longest line that PGN's standard allows.
const WIDTH: usize = 79;

#[derive(Clone)]
struct Edge {
    /// The move with its number and its comment.
    text: String,
    /// The position that it leads to, if that is listed.
    to: Option<usize>,
}

/// Writes all that follows the position `from`. `edges` has each position's moves.
fn write_moves(edges: &[Vec<Edge>], mut from: usize, words: &mut Vec<String>) {
    while let Some((main, others)) = edges[from].split_first() {
        words.push(main.text.clone());
        for other in others {
            words.push(format!("({}", other.text));
            if let Some(next) = other.to {
                write_moves(edges, next, words);
            }
            words.last_mut().expect("a word was just added").push(')');
        }
        let Some(next) = main.to else { break };
        from = next;
    }
}

/// The first position of `edges` is `root`.
fn pgn(root: &Game, event: &str, edges: &[Vec<Edge>]) -> String {
    let mut start = root.clone();
    start.rewind(0);
    let empty_game =
        Writer::new(&start).tag("Event", event).result(GameResult::Unfinished).to_string();
    let tags = empty_game.split("\n\n").next().unwrap_or_default();
    let mut words = vec![line(root, 0)];
    write_moves(edges, 0, &mut words);
    let movetext = words.join(" ") + " *";
    let options =
        textwrap::Options::new(WIDTH).break_words(false).word_splitter(WordSplitter::NoHyphenation);
    format!("{tags}\n\n{}\n", textwrap::fill(movetext.trim(), options))
}

/// With the most played moves first.
pub fn tree_pgn(positions: &[TreePosition]) -> String {
    let listed = positions.iter().enumerate();
    let children: HashMap<Origin, usize> =
        listed.filter_map(|(index, position)| Some((position.origin?, index))).collect();
    let mut edges = vec![Vec::new(); positions.len()];
    for (parent, TreePosition { game, moves, .. }) in positions.iter().enumerate() {
        let mut legal: Vec<_> =
            moves.iter().filter(|figures| game.check(figures.mv).is_ok()).collect();
        legal.sort_by_key(|figures| Reverse(figures.games));
        for figures in legal {
            let mv = figures.mv;
            let score = percent(figures.white_score);
            let text = format!("{} {{{} games, White {score}}}", numbered(game, mv), figures.games);
            edges[parent].push(Edge { text, to: children.get(&Origin { parent, mv }).copied() });
        }
    }
    pgn(&positions[0].game, "andernach opening tree", &edges)
}

/// With the best moves first.
pub fn book_pgn(book: &[BookPosition]) -> String {
    let mut edges = vec![Vec::new(); book.len()];
    for (index, position) in book.iter().enumerate() {
        if let Some(Origin { parent, mv }) = position.origin {
            let score = percent(f64::from(position.white_score));
            let text = format!("{} {{White {score}}}", numbered(&book[parent].game, mv));
            edges[parent].push(Edge { text, to: Some(index) });
        }
    }
    pgn(&book[0].game, "andernach opening book", &edges)
}
