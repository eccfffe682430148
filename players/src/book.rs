//! An opening book, read from PGN.
//!
//! Every move of every game and variation is a book move, unless it is marked as bad anywhere in the
//! file. Moves are kept by position, so transpositions share theirs, and are drawn by how often they
//! occur. The comments that `openings` writes are understood: `{12 games, …}` counts a move so often,
//! and of moves that have only a score, as in `{White 51.2%}`, just those close to the best are drawn.

use std::collections::HashMap;
use std::io::BufRead;
use std::path::Path;

use andernach_rules::pgn::{Cursor, Reader, Tree};
use andernach_rules::{Color, Game, Move, Variant, position_id};
use andernach_search::Random;
use andernach_support::{Mistake, text};
use rand::seq::IndexedRandom;

/// A `book.pgn` that `openings --book` has grown for the default variant.
/// docs/openings.md has the command that makes it.
static SHIPPED: &[u8] = include_bytes!("../../openings/neo-andernach-book.pgn.zst");
const MAX_MEBIBYTES: u64 = 64;
/// Later moves of a line are not kept.
const MAX_PLIES: usize = 60;
/// A move with a score is played only if it is within so many percentage points of the best.
const SCORE_MARGIN: f32 = 1.0;
/// `?`, `??` and `?!`, as numeric annotation glyphs.
const BAD_GLYPHS: [u8; 3] = [2, 4, 6];

#[derive(Clone, Debug)]
struct BookMove {
    mv: Move,
    /// How often it occurs, which is its weight in a draw.
    games: u64,
    is_bad: bool,
    /// White's expected score after it, in percent.
    white_score: Option<f32>,
}

impl BookMove {
    /// The higher, the better for this side. Only differences mean anything.
    fn merit(&self, side: Color) -> Option<f32> {
        Some(self.white_score? * side.pick(1.0, -1.0))
    }

    fn read_comment(&mut self, comment: &str) {
        match comment.split_whitespace().collect::<Vec<_>>()[..] {
            ["White", score] => {
                if let Ok(score) = score.trim_end_matches('%').parse() {
                    self.white_score = Some(score);
                }
            }
            [games, "games" | "games,", ..] => {
                // The move itself has been counted once.
                self.games +=
                    games.parse::<u32>().map_or(0, |games| games.saturating_sub(1).into());
            }
            _ => {}
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Book {
    /// By [`position_id`].
    moves: HashMap<u64, Vec<BookMove>>,
}

impl Book {
    /// The book that comes with the program, if this variant has one.
    pub fn shipped(variant: &Variant) -> Option<Book> {
        (*variant == Variant::default()).then(|| {
            let book = Book::read(Reader::new(text::embedded(SHIPPED)), variant);
            book.expect("the shipped book is sound")
        })
    }

    pub fn load(path: &Path, variant: &Variant) -> andernach_support::Result<Book> {
        let text = text::read(path, MAX_MEBIBYTES)?;
        let book = Book::read(Reader::new(text.as_bytes()), variant);
        Ok(book.map_err(|fault| Mistake(format!("{}: {fault}", path.display())))?)
    }

    fn read(reader: Reader<impl BufRead>, variant: &Variant) -> Result<Book, String> {
        let mut book = Book::default();
        for entry in reader.keeping_all() {
            let entry = entry.map_err(|error| error.to_string())?;
            let place = format!("line {}: game {}", entry.line(), entry.number());
            let tagged = entry.variant(variant).map_err(|error| error.to_string())?;
            if tagged != *variant {
                return Err(format!(
                    "{place}: it is of {tagged}, not {variant}; give a book of this game"
                ));
            }
            let record = entry.replay(variant).map_err(|error| error.to_string())?;
            let (tree, unplayed) = entry.tree(&record);
            // The main line has been judged already, and may end in a move that loses on the spot.
            let mut variations = unplayed.into_iter().filter(|line| line.is_variation);
            if let Some(error) = variations.find_map(|line| line.error) {
                return Err(format!("{place}: {error}"));
            }
            book.add_game(&tree);
        }
        if book.moves.is_empty() {
            return Err("it has no moves; give a PGN file of games or variations".into());
        }
        Ok(book)
    }

    fn add_game(&mut self, tree: &Tree) {
        let mut cursor = Cursor::new(tree);
        for node in tree.nodes().iter().filter(|node| node.plies() <= MAX_PLIES) {
            let Some((parent, mv)) = node.origin() else { continue };
            let book_move = self.count_move(cursor.go_to(tree, parent), mv);
            book_move.is_bad |= node.annotations.glyphs.iter().any(|it| BAD_GLYPHS.contains(it));
            for comment in &node.annotations.comments {
                book_move.read_comment(comment);
            }
        }
    }

    /// Counts one more occurrence of the move in this position.
    fn count_move(&mut self, game: &Game, mv: Move) -> &mut BookMove {
        let moves = self.moves.entry(position_id(game)).or_default();
        let index = moves.iter().position(|known| known.mv == mv).unwrap_or(moves.len());
        if index == moves.len() {
            moves.push(BookMove { mv, games: 0, is_bad: false, white_score: None });
        }
        moves[index].games += 1;
        &mut moves[index]
    }

    /// Draws one of the `allowed` moves. None if the book would play none of them here.
    pub fn choose(&self, game: &Game, allowed: &[Move], random: &mut Random) -> Option<Move> {
        let known = self.moves.get(&position_id(game))?;
        let mut candidates: Vec<&BookMove> = known.iter().filter(|known| !known.is_bad).collect();
        let merits = candidates.iter().filter_map(|candidate| candidate.merit(game.turn()));
        let least_merit = merits.fold(f32::MIN, f32::max) - SCORE_MARGIN;
        candidates.retain(|candidate| {
            let is_good = candidate.merit(game.turn()).is_none_or(|merit| merit >= least_merit);
            is_good && allowed.contains(&candidate.mv)
        });
        let chosen = candidates.choose_weighted(random, |candidate| candidate.games).ok()?;
        Some(chosen.mv)
    }
}
