//! An opening book, read from PGN.
//!
//! Every move of every game and variation is a book move, unless it is marked as bad. Moves are
//! drawn by how often they occur. The comments that `openings` writes are understood: `{12 games}`
//! counts a move so often, and where moves have only a score, as in `{White 51.2%}`, those close to
//! the best are drawn.

use std::collections::HashMap;
use std::path::Path;

use andernach_arena::openings::position_id;
use andernach_rules::pgn::{Element, Entry, Reader};
use andernach_rules::{Game, Move, Variant};
use andernach_search::Random;
use andernach_support::{Mistake, text};
use rand::seq::IndexedRandom;

/// docs/openings.md has the command that makes it.
static SHIPPED: &[u8] = include_bytes!("../../openings/neo-andernach-book.pgn.zst");
const MOST_MEBIBYTES: u64 = 64;
/// Later moves of a line are not kept.
const MOST_PLIES: usize = 60;
/// A move with a score is played only if it is within so many percentage points of the best.
const MARGIN: f32 = 1.0;
/// `?`, `??` and `?!`, as numeric annotation glyphs.
const BAD_GLYPHS: [&str; 3] = ["$2", "$4", "$6"];

#[derive(Clone, Debug)]
struct BookMove {
    mv: Move,
    games: u64,
    is_bad: bool,
    /// In percent.
    white_score: Option<f32>,
}

impl BookMove {
    fn read_mark(&mut self, mark: &str) {
        self.is_bad |= mark.starts_with('?') || BAD_GLYPHS.contains(&mark);
    }

    fn read_comment(&mut self, comment: &str) {
        match comment.split_whitespace().collect::<Vec<_>>()[..] {
            ["White", score] => self.white_score = score.trim_end_matches('%').parse().ok(),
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
        let text = text::read(path, MOST_MEBIBYTES)?;
        let book = Book::read(Reader::new(text.as_bytes()), variant);
        Ok(book.map_err(|fault| Mistake(format!("{}: {fault}", path.display())))?)
    }

    fn read(reader: Reader<impl std::io::BufRead>, variant: &Variant) -> Result<Book, String> {
        let mut book = Book::default();
        for entry in reader.keeping_all() {
            let entry = entry.map_err(|error| error.to_string())?;
            book.add_game(&entry, variant).map_err(|fault| {
                format!("line {}: game {}: {fault}", entry.line(), entry.number())
            })?;
        }
        if book.moves.is_empty() {
            return Err("it has no moves; give a PGN file of games or variations".into());
        }
        Ok(book)
    }

    fn add_game(&mut self, entry: &Entry, variant: &Variant) -> Result<(), String> {
        let tagged = entry.variant(variant).map_err(|error| error.fault)?;
        if tagged != *variant {
            return Err(format!("it is of {tagged}, not {variant}; give a book of this game"));
        }
        let mut game = match entry.tag("FEN") {
            Some(fen) => Game::from_fen(variant, fen).map_err(|error| error.to_string())?,
            None => Game::new(variant),
        };
        // For each open variation, the ply at which it starts and the move that it replaces.
        let mut branches: Vec<(usize, Option<Move>)> = Vec::new();
        // The last move's position and its place there, while marks and comments are about it.
        let mut last: Option<(u64, usize)> = None;
        for element in entry.elements() {
            let annotated =
                last.and_then(|(position, place)| self.moves.get_mut(&position)?.get_mut(place));
            match (element, annotated) {
                (Element::Mark(mark), Some(annotated)) => annotated.read_mark(mark),
                (Element::Comment(comment), Some(annotated)) => annotated.read_comment(comment),
                (Element::Mark(_) | Element::Comment(_), None) => {}
                (Element::Move(text), _) => {
                    let mv = game.parse_move(text).map_err(|error| error.to_string())?;
                    last =
                        (game.history().len() < MOST_PLIES).then(|| self.add_move(&game, mv, text));
                    game.play_unchecked(mv);
                }
                (Element::Open, _) => {
                    let replaced = game.undo();
                    branches.push((game.history().len(), replaced));
                    last = None;
                }
                (Element::Close, _) => {
                    let Some((ply, replaced)) = branches.pop() else { continue };
                    game.rewind(ply);
                    if let Some(mv) = replaced {
                        game.play(mv)
                            .map_err(|_| "a variation comes before any move".to_string())?;
                    }
                    last = None;
                }
            }
        }
        Ok(())
    }

    /// Returns the position's key, and the move's place among its moves.
    fn add_move(&mut self, game: &Game, mv: Move, text: &str) -> (u64, usize) {
        let position = position_id(game);
        let moves = self.moves.entry(position).or_default();
        let place = moves.iter().position(|known| known.mv == mv).unwrap_or_else(|| {
            moves.push(BookMove { mv, games: 0, is_bad: false, white_score: None });
            moves.len() - 1
        });
        moves[place].games += 1;
        moves[place].read_mark(&text.matches(['!', '?']).collect::<String>());
        (position, place)
    }

    /// One of the `allowed` moves, if the book has any of them in this position.
    pub fn choose(&self, game: &Game, allowed: &[Move], random: &mut Random) -> Option<Move> {
        let known = self.moves.get(&position_id(game))?.iter();
        let own_score = |mv: &BookMove| Some(mv.white_score? * game.turn().pick(1.0, -1.0));
        let best =
            known.clone().filter(|mv| !mv.is_bad).filter_map(own_score).fold(f32::MIN, f32::max);
        let is_good = |mv: &BookMove| own_score(mv).is_none_or(|score| score >= best - MARGIN);
        let candidates: Vec<&BookMove> =
            known.filter(|mv| !mv.is_bad && is_good(mv) && allowed.contains(&mv.mv)).collect();
        Some(candidates.choose_weighted(random, |mv| mv.games).ok()?.mv)
    }
}
