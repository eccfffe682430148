//! The results after each move of each position.

use std::collections::HashMap;

use andernach_arena::openings::position_id;
use andernach_rules::pgn::GameResult;
use andernach_rules::{Game, Move};

use crate::Counts;
use crate::sources::Sourced;

/// The most that an entry takes, while its table grows or the tables are merged.
const ENTRY_BYTES: usize = 100;

/// The start of a game, as the tree takes it.
#[derive(Debug)]
pub struct Trace {
    /// By ply, a position and its move. A random move has none, and nor has a position's return.
    steps: Vec<Option<(u64, Move)>>,
    pub result: GameResult,
    pub generation: Option<u64>,
    pub start: Game,
}

impl Trace {
    pub fn of(
        Sourced { mut game, result, random_plies, generation, .. }: Sourced,
        depth: usize,
    ) -> Trace {
        let moves: Vec<Move> = game.history().iter().copied().take(depth).collect();
        let mut steps: Vec<Option<(u64, Move)>> = Vec::with_capacity(moves.len());
        game.rewind(0);
        let start = game.clone();
        for (ply, mv) in moves.into_iter().enumerate() {
            let position = position_id(&game);
            let counts =
                ply >= random_plies && steps.iter().flatten().all(|&(seen, _)| seen != position);
            steps.push(counts.then_some((position, mv)));
            game.play_unchecked(mv);
        }
        Trace { steps, result, generation, start }
    }

    /// Whether it chose a move in the position of this identity.
    pub fn has_move_in(&self, position: u64) -> bool {
        self.steps.iter().flatten().any(|&(seen, _)| seen == position)
    }

    /// The move that was chosen in this position, if the game starts there.
    pub fn first_step(&self) -> Option<(u64, Move)> {
        self.steps.first().copied().flatten()
    }
}

/// Counts games within a memory budget. Beyond it the deepest ply goes, so all counts stay exact.
#[derive(Debug)]
pub struct Grower {
    plies: Vec<HashMap<(u64, Move), Counts>>,
    room: usize,
    entries: usize,
}

impl Grower {
    pub fn new(depth: usize, bytes: usize) -> Grower {
        Grower { plies: vec![HashMap::new(); depth], room: bytes / ENTRY_BYTES, entries: 0 }
    }

    pub fn add(&mut self, trace: &Trace) {
        for (table, step) in self.plies.iter_mut().zip(&trace.steps) {
            if let Some(step) = *step {
                let counts = table.entry(step).or_default();
                self.entries += usize::from(counts.games() == 0);
                counts.add(trace.result);
            }
        }
        while self.entries > self.room && self.plies.len() > 1 {
            self.entries -= self.plies.pop().map_or(0, |table| table.len());
        }
    }

    pub fn finish(self) -> Tree {
        let (depth, mut entries, mut diversity) =
            (self.plies.len(), Vec::with_capacity(self.entries), Vec::new());
        for (ply, table) in (1..).zip(self.plies) {
            let first = entries.len();
            entries.extend(table);
            entries[first..].sort_unstable_by_key(|&(step, _)| step);
            diversity.extend(Diversity::of(ply, &entries[first..]));
        }
        entries.sort_unstable_by_key(|&(step, _)| step);
        entries.dedup_by(|later, kept| {
            let is_same = later.0 == kept.0;
            kept.1 += if is_same { later.1 } else { Counts::default() };
            is_same
        });
        Tree { entries, depth, diversity }
    }
}

type Entry = ((u64, Move), Counts);

/// How varied the choice of move is at one ply.
#[derive(Clone, Debug, serde::Serialize)]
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

impl Diversity {
    /// A position with few games cannot show much variety, and would drag the mean down.
    pub const LEAST_GAMES: u64 = 20;

    fn of(ply: usize, entries: &[Entry]) -> Option<Diversity> {
        let games = |moves: &[Entry]| moves.iter().map(|(_, counts)| counts.games()).sum::<u64>();
        let (mut bits, mut covered) = (0.0, 0.0);
        // The first ply is always given, however few its games.
        for moves in entries
            .chunk_by(|a, b| a.0.0 == b.0.0)
            .filter(|moves| ply == 1 || games(moves) >= Self::LEAST_GAMES)
        {
            let total = games(moves) as f64;
            bits += moves
                .iter()
                .map(|(_, counts)| counts.games() as f64)
                .map(|n| n * (total / n).log2())
                .sum::<f64>();
            covered += total;
        }
        let entropy = bits / covered;
        (covered > 0.0).then(|| Diversity {
            ply,
            entropy,
            effective_moves: entropy.exp2(),
            coverage: covered / games(entries) as f64,
        })
    }
}

#[derive(Debug, Default)]
pub struct Tree {
    /// In order.
    entries: Vec<Entry>,
    /// The plies of each game that are counted.
    pub depth: usize,
    pub diversity: Vec<Diversity>,
}

impl Tree {
    pub fn moves(&self, game: &Game) -> impl Iterator<Item = (Move, Counts)> + use<'_> {
        let position = position_id(game);
        let first = self.entries.partition_point(|((other, _), _)| *other < position);
        let own =
            self.entries[first..].iter().take_while(move |((other, _), _)| *other == position);
        own.map(|&((_, mv), counts)| (mv, counts))
    }

    pub fn games(&self, game: &Game) -> u64 {
        self.moves(game).map(|(_, counts)| counts.games()).sum()
    }
}
