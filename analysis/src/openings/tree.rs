//! The results after each move of each position.
//!
//! Positions are known by a hash, so lines that transpose share their counts. A [`TreeBuilder`]
//! counts in a hash table for each ply, and the finished [`Tree`] is one sorted list.

use std::collections::HashMap;

use andernach_rules::pgn::GameResult;
use andernach_rules::{Game, Move, position_id};
use serde::Serialize;

use crate::Counts;
use crate::sources::StoredGame;

/// The most that an entry takes, while its table grows or the tables are merged.
const ENTRY_BYTES: usize = 100;

/// A move that a player chose, or was made to try.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Choice {
    /// Its [`position_id`].
    pub position: u64,
    pub mv: Move,
    /// A forced move shows how good it is, but not how popular.
    pub is_forced: bool,
}

/// The games in which one move of a position was played.
#[derive(Clone, Copy, Debug)]
pub struct MoveGames {
    pub mv: Move,
    pub counts: Counts,
    /// In so many of them it was forced.
    pub forced: u64,
}

impl MoveGames {
    pub fn chosen(&self) -> u64 {
        self.counts.games() - self.forced
    }
}

/// The first plies of one game, as the tree takes them.
#[derive(Debug)]
pub struct Opening {
    /// By ply. A random move is no choice, and a position counts only the first time it occurs.
    choices: Vec<Option<Choice>>,
    pub result: GameResult,
    pub generation: Option<u64>,
    pub start: Game,
}

impl Opening {
    pub fn of(stored: StoredGame, depth: usize) -> Opening {
        let StoredGame { mut game, result, random_plies, forced_plies, generation, .. } = stored;
        let moves: Vec<Move> = game.history().iter().copied().take(depth).collect();
        game.rewind(0);
        let choices = Vec::with_capacity(moves.len());
        let mut opening = Opening { choices, result, generation, start: game.clone() };
        for (ply, mv) in moves.into_iter().enumerate() {
            let position = position_id(&game);
            let is_counted = ply >= random_plies && !opening.has_choice_in(position);
            let is_forced = ply < forced_plies;
            opening.choices.push(is_counted.then_some(Choice { position, mv, is_forced }));
            game.play_unchecked(mv);
        }
        opening
    }

    pub fn has_choice_in(&self, position: u64) -> bool {
        self.choices.iter().flatten().any(|choice| choice.position == position)
    }

    /// The game's first move, unless that was random or forced.
    pub fn first_choice(&self) -> Option<Choice> {
        self.choices.first().copied().flatten().filter(|choice| !choice.is_forced)
    }
}

#[derive(Debug)]
struct CountedChoice {
    choice: Choice,
    counts: Counts,
}

/// Counts games within a memory budget. Beyond it the deepest ply goes, so all counts stay exact.
#[derive(Debug)]
pub struct TreeBuilder {
    by_ply: Vec<HashMap<Choice, Counts>>,
    entries: usize,
    max_entries: usize,
}

impl TreeBuilder {
    pub fn new(depth: usize, bytes: usize) -> TreeBuilder {
        let max_entries = bytes / ENTRY_BYTES;
        TreeBuilder { by_ply: vec![HashMap::new(); depth], entries: 0, max_entries }
    }

    pub fn add(&mut self, opening: &Opening) {
        for (table, &choice) in self.by_ply.iter_mut().zip(&opening.choices) {
            if let Some(choice) = choice {
                let counts = table.entry(choice).or_default();
                self.entries += usize::from(counts.games() == 0);
                counts.add(opening.result);
            }
        }
        while self.entries > self.max_entries && self.by_ply.len() > 1 {
            self.entries -= self.by_ply.pop().map_or(0, |table| table.len());
        }
    }

    pub fn finish(self) -> Tree {
        let depth = self.by_ply.len();
        let mut entries = Vec::with_capacity(self.entries);
        let mut diversity = Vec::new();
        for (ply, table) in (1..).zip(self.by_ply) {
            let first = entries.len();
            entries
                .extend(table.into_iter().map(|(choice, counts)| CountedChoice { choice, counts }));
            entries[first..].sort_unstable_by_key(|entry| entry.choice);
            diversity.extend(Diversity::of(ply, &entries[first..]));
        }
        // The same choice at different plies becomes one entry.
        entries.sort_unstable_by_key(|entry| entry.choice);
        entries.dedup_by(|later, kept| {
            let is_same = later.choice == kept.choice;
            if is_same {
                kept.counts += later.counts;
            }
            is_same
        });
        Tree { entries, depth, diversity }
    }
}

/// How varied the choice of move is at one ply.
#[derive(Clone, Debug, Serialize)]
pub struct Diversity {
    /// From 1.
    pub ply: usize,
    /// Of the move, given the position, in bits.
    pub entropy: f64,
    /// So many equally likely moves would have that entropy.
    pub effective_moves: f64,
    /// The part of the games whose position is common enough to measure.
    pub coverage: f64,
}

/// The games of each move that was not forced.
fn chosen_games(entries: &[CountedChoice]) -> impl Iterator<Item = u64> {
    entries.iter().filter(|entry| !entry.choice.is_forced).map(|entry| entry.counts.games())
}

impl Diversity {
    /// A position with few games cannot show much variety, and would drag the mean down.
    pub const MIN_GAMES: u64 = 20;

    /// From that ply's entries, in order.
    fn of(ply: usize, entries: &[CountedChoice]) -> Option<Diversity> {
        let mut bits = 0.0;
        let mut measured_games = 0.0;
        for moves in entries.chunk_by(|a, b| a.choice.position == b.choice.position) {
            let games: u64 = chosen_games(moves).sum();
            // The first ply is always given, however few its games.
            if ply > 1 && games < Diversity::MIN_GAMES {
                continue;
            }
            let total = games as f64;
            let by_move = chosen_games(moves).map(|games| games as f64);
            bits += by_move.map(|games| games * (total / games).log2()).sum::<f64>();
            measured_games += total;
        }
        let entropy = bits / measured_games;
        (measured_games > 0.0).then(|| Diversity {
            ply,
            entropy,
            effective_moves: entropy.exp2(),
            coverage: measured_games / chosen_games(entries).sum::<u64>() as f64,
        })
    }
}

#[derive(Debug, Default)]
pub struct Tree {
    /// In the order of their choices.
    entries: Vec<CountedChoice>,
    /// The plies of each game that are counted.
    pub depth: usize,
    pub diversity: Vec<Diversity>,
}

impl Tree {
    /// The moves that were played in this position, with their results.
    pub fn moves(&self, game: &Game) -> impl Iterator<Item = MoveGames> + use<'_> {
        let position = position_id(game);
        let first = self.entries.partition_point(|entry| entry.choice.position < position);
        let end = self.entries.partition_point(|entry| entry.choice.position <= position);
        // A move has two entries if it was both chosen and forced.
        self.entries[first..end].chunk_by(|a, b| a.choice.mv == b.choice.mv).map(|entries| {
            let counts: Counts = entries.iter().map(|entry| entry.counts).sum();
            let forced = counts.games() - chosen_games(entries).sum::<u64>();
            MoveGames { mv: entries[0].choice.mv, counts, forced }
        })
    }

    pub fn games(&self, game: &Game) -> u64 {
        self.moves(game).map(|played| played.counts.games()).sum()
    }
}
