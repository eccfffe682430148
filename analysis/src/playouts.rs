//! Fresh games of a player against itself, which an interrupted job need not play twice.
//!
//! A game's seed comes from its series and its number there, so it is the same on any number of
//! threads. A journal saves the games as they finish. A later job reads those back, and plays only
//! the ones that are missing.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use andernach_arena::Played;
use andernach_rules::Game;
use andernach_rules::pgn::GameResult;
use andernach_search::{Evaluator, Random, seeded};
use andernach_store::{Directory, Games, PlayedGame, ShardHeader, ShardId, Storage};
use andernach_support::in_order;
use anyhow::{Context, Result};
use xxhash_rust::xxh3::xxh3_64;

use crate::report::count;
use crate::sampling::SelfPlayer;
use crate::sources::StoredGame;
use crate::{Bot, Counts, Job, MoveLimit, MoveSampling};

const SAVE_EVERY: Duration = Duration::from_secs(5);
const MAX_UNSAVED: usize = 5000;

/// Games that differ only in their seeds.
pub(crate) struct Series<'a> {
    /// Unique in its job. It names the folder of saved games, and seeds them.
    pub key: String,
    pub start: Game,
    pub bot: &'a Bot,
    pub sampling: MoveSampling,
    pub nodes: u64,
    pub games: u64,
}

impl Series<'_> {
    /// One of its games.
    pub fn pgn(&self, game: &Game, event: &str) -> String {
        let played = Played::by_the_rules(game.clone());
        let mut pgn = played.pgn([&self.bot.name; 2]).tag("Event", event);
        let forced_plies = self.start.history().len();
        if forced_plies > 0 {
            pgn = pgn.tag(StoredGame::FORCED_PLIES, forced_plies);
        }
        match self.bot.own_search.as_ref().and_then(|own| own.limit) {
            None => pgn.tag("Nodes", self.nodes).to_string(),
            Some(MoveLimit::Nodes(nodes)) => pgn.tag("Nodes", nodes).to_string(),
            Some(MoveLimit::Time(_)) => pgn.to_string(),
        }
    }
}

/// All that a [`Tally`] needs of a game.
struct Summary {
    result: GameResult,
    plies: u64,
    /// Of all its moves.
    hash: u64,
    /// Of the position after the sampled plies, and the moves from there.
    hash_after_opening: u64,
}

/// Equal for games that have the same position at this ply, and the same moves after it.
fn hash_from(game: &Game, ply: usize) -> u64 {
    let mut then = game.clone();
    then.rewind(ply);
    let later_moves = &game.history()[then.history().len()..];
    BuildHasherDefault::<DefaultHasher>::default().hash_one((then.key(), later_moves))
}

impl Summary {
    fn of(game: &Game, series: &Series) -> Summary {
        let first_ply = series.start.history().len();
        Summary {
            result: GameResult::of(game.outcome()),
            plies: (game.history().len() - first_ply) as u64,
            hash: hash_from(game, first_ply),
            hash_after_opening: hash_from(game, first_ply + series.sampling.sampled_plies()),
        }
    }
}

/// The results of a series, and how varied its games were.
#[derive(Default)]
pub(crate) struct Tally {
    pub counts: Counts,
    pub plies: u64,
    hashes: HashSet<u64>,
    hashes_after_opening: HashSet<u64>,
}

impl Tally {
    fn add(&mut self, game: Summary) {
        self.counts.add(game.result);
        self.plies += game.plies;
        self.hashes.insert(game.hash);
        self.hashes_after_opening.insert(game.hash_after_opening);
    }

    pub fn distinct(&self) -> u64 {
        self.hashes.len() as u64
    }

    /// Games that transpose into each other during the sampled plies count as one here.
    pub fn distinct_after_opening(&self) -> u64 {
        self.hashes_after_opening.len() as u64
    }
}

/// What one thread plays and examines games with.
struct Worker {
    /// It may be another program, so it is started only when a game is to be played.
    player: Option<SelfPlayer>,
    evaluator: Box<dyn Evaluator>,
}

impl Worker {
    fn play(&mut self, series: &Series, random: &mut Random) -> Result<Game> {
        let Series { start, bot, sampling, nodes, .. } = series;
        let player = match &mut self.player {
            Some(player) => player,
            None => self.player.insert(sampling.player(bot, start, *nodes)?),
        };
        sampling.play(player, bot, start, *nodes, random)
    }
}

/// Plays series one after another, and shows the progress of them all.
pub(crate) struct Playouts<'a> {
    job: &'a Job<'a>,
    seed: u64,
    /// The nodes a move, summed over all the games that have to be played.
    work: f64,
    /// The part of that sum which has been played.
    done: f64,
    games: u64,
}

fn until_error(result: Result<()>) -> ControlFlow<anyhow::Error> {
    result.map_or_else(ControlFlow::Break, ControlFlow::Continue)
}

impl<'a> Playouts<'a> {
    pub fn new<'s>(
        job: &'a Job<'a>,
        seed: u64,
        all: impl Iterator<Item = &'s Series<'s>>,
    ) -> Playouts<'a> {
        let work = all.map(|series| series.games as f64 * series.nodes as f64).sum();
        Playouts { job, seed, work, done: 0.0, games: 0 }
    }

    fn show_one_more(&mut self) {
        self.games += 1;
        let part = self.done / self.work.max(1.0);
        self.job.observer.update(part, &|| format!("{} games", count(self.games)));
    }

    /// Plays the series or reads it back, for its results alone.
    pub fn tally(&mut self, series: &Series) -> Result<Tally> {
        self.play(series, |_, _| (), |()| Ok(()))
    }

    /// Plays the series, or reads it back. `digest` sees each game on a worker's thread, and
    /// `take` gets what it makes, in order.
    pub fn play<T: Send>(
        &mut self,
        series: &Series,
        digest: impl Fn(&Game, &mut dyn Evaluator) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<Tally> {
        let Playouts { job, seed, .. } = *self;
        let new_worker = |_| Worker { player: None, evaluator: series.bot.loaded_net.evaluator() };
        let mut workers: Vec<Worker> = (0..job.threads).map(new_worker).collect();
        let mut journal = Journal::new(job, &series.key);
        let mut tally = Tally::default();

        while let Some(games) = journal.next_saved(series)? {
            let read = |worker: &mut Worker, index: u64| {
                let game = &games[index as usize];
                (Summary::of(game, series), digest(game, &mut *worker.evaluator))
            };
            let flow =
                in_order(0..games.len() as u64, &mut workers, read, |(summary, digested)| {
                    self.work -= series.nodes as f64;
                    self.show_one_more();
                    tally.add(summary);
                    until_error(take(digested))
                });
            flow.break_value().map_or(Ok(()), Err)?;
            job.check_stop()?;
        }

        let play = |worker: &mut Worker, index: u64| {
            let mut random = seeded(&[seed, xxh3_64(series.key.as_bytes()), index]);
            let game = worker.play(series, &mut random)?;
            Ok((Summary::of(&game, series), digest(&game, &mut *worker.evaluator), game))
        };
        let unplayed = journal.next..series.games;
        if !unplayed.is_empty() {
            job.check_can_play()?;
        }
        let mut accept = |played: Result<(Summary, T, Game)>| {
            if played.is_err() {
                // Ctrl-C ends an outside engine too, which is then no fault of its own.
                job.check_stop()?;
            }
            let (summary, digested, game) = played?;
            journal.add(&game)?;
            self.done += series.nodes as f64;
            self.show_one_more();
            tally.add(summary);
            take(digested)?;
            Ok(job.check_stop()?)
        };
        let flow = in_order(unplayed, &mut workers, play, |played| until_error(accept(played)));
        journal.save()?;
        flow.break_value().map_or(Ok(tally), Err)
    }
}

/// A series' games on disk, in files named by their first game's number.
struct Journal<'a> {
    job: &'a Job<'a>,
    folder: Option<Directory>,
    key: String,
    /// The number of the first game that is not on disk.
    next: u64,
    unsaved: Vec<PlayedGame>,
    saved: Instant,
}

impl<'a> Journal<'a> {
    fn new(job: &'a Job<'a>, key: &str) -> Journal<'a> {
        let folder = job.folder().map(|out| Directory(out.join("resume").join(key)));
        Journal {
            job,
            folder,
            key: key.into(),
            next: 0,
            unsaved: Vec::new(),
            saved: Instant::now(),
        }
    }

    fn name(&self) -> String {
        format!("{:010}.games", self.next)
    }

    /// The games of the next file, as far as the series wants them.
    fn next_saved(&mut self, series: &Series) -> Result<Option<Vec<Game>>> {
        let Some(folder) = self.folder.as_ref().filter(|_| self.next < series.games) else {
            return Ok(None);
        };
        let Some(file) = folder.get(&self.name())? else { return Ok(None) };
        let replay = |games: Games| -> Option<Vec<Game>> {
            let wanted = games.games.iter().take((series.games - self.next) as usize);
            wanted.map(|game| game.replay(series.start.variant()).ok()).collect()
        };
        let games = Games::from_bytes(&file).and_then(replay).filter(|games| !games.is_empty());
        match &games {
            Some(games) => self.next += games.len() as u64,
            // The seed gives the same games again, so no figure changes.
            None => {
                let place = folder.place(&self.name());
                self.job.check_can_play().with_context(|| format!("{place} is damaged"))?;
                let warning = format!("{place} is damaged, so its games are played again");
                self.job.observer.warn(&warning);
                folder.delete(&self.name())?;
            }
        }
        Ok(games)
    }

    fn add(&mut self, game: &Game) -> Result<()> {
        self.unsaved.push(PlayedGame {
            start: Some(game.start_fen()),
            moves: game.history().to_vec(),
            random_plies: 0,
            outcome: game.outcome(),
        });
        if self.saved.elapsed() >= SAVE_EVERY || self.unsaved.len() >= MAX_UNSAVED {
            self.save()?;
        }
        Ok(())
    }

    fn save(&mut self) -> Result<()> {
        let games = std::mem::take(&mut self.unsaved);
        let count = games.len() as u64;
        if let Some(folder) = self.folder.as_ref().filter(|_| count > 0) {
            let id = ShardId { worker: self.key.clone(), sequence: self.next };
            let header = ShardHeader { id, rules: String::new(), net: 0, simulations: 0 };
            folder.put(&self.name(), &Games { header, games }.encode()?)?;
        }
        self.next += count;
        self.saved = Instant::now();
        Ok(())
    }
}
