//! Fresh games of a net against itself, which an interrupted job need not play twice.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use andernach_arena::in_order;
use andernach_network::{Brain, Net};
use andernach_rules::{Game, Variant};
use andernach_search::{Evaluator, Mcts, Pvs, PvsSettings, Searcher, Settings, seeded};
use andernach_store::{Directory, Games, PlayedGame, ShardHeader, ShardId, Storage};
use anyhow::Result;
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use crate::variety::SelfPlayer;
use crate::{Job, Variety};

const SAVE_EVERY: Duration = Duration::from_secs(5);
const MOST_UNSAVED: usize = 5000;
/// Each thread has its own search.
const SEARCH_MEMORY: usize = 64 << 20;

/// A net that plays, or search with no net.
#[derive(Clone, Debug, Serialize)]
pub struct Bot {
    pub name: String,
    /// The seed of its run. Nets that share one are not independent.
    pub run: Option<u64>,
    pub step: Option<u64>,
    pub checksum: Option<String>,
    #[serde(skip)]
    pub trained_on: Option<Variant>,
    /// The rule sets of its measurement that it is able to play.
    #[serde(skip)]
    pub plays: Vec<Variant>,
    #[serde(skip)]
    pub brain: Brain,
}

impl Bot {
    pub fn new(name: &str, net: Option<&Net>, rules: &Variant) -> Bot {
        Bot {
            plays: vec![rules.clone()],
            name: if net.is_some() { name } else { "uniform" }.into(),
            run: net.map(|net| net.origin.seed),
            step: net.map(|net| net.origin.step),
            checksum: net.map(|net| format!("{:016x}", xxh3_64(&net.encode()))),
            trained_on: net.map(|net| net.variant.clone()),
            brain: Brain::new(net),
        }
    }

    /// What a reader should know about its play under these rules.
    pub fn warning(&self, rules: &Variant) -> Option<String> {
        match &self.trained_on {
            Some(own) if own == rules => None,
            Some(own) => {
                Some(format!("the net {} was trained on {own}, and here plays {rules}.", self.name))
            }
            None => Some(format!(
                "there is no net for {rules}, so search uses uniform priors and plays badly; `andernach train --variant NAME --run DIR` makes one, for --net DIR."
            )),
        }
    }

    /// MCTS, whose visits rank all the moves of a position.
    pub(crate) fn searcher(&self) -> Box<dyn Searcher> {
        let settings = Settings { memory: SEARCH_MEMORY, ..Settings::default() };
        Box::new(Mcts::new(self.brain.evaluator(), settings))
    }

    pub(crate) fn pvs(&self) -> Box<dyn Searcher> {
        let settings = PvsSettings { memory: SEARCH_MEMORY, ..PvsSettings::default() };
        Box::new(Pvs::new(1, || self.brain.evaluator(), settings))
    }
}

/// Equal for games that have the same position at this ply, and the same moves after it.
pub(crate) fn hash_from(game: &Game, ply: usize) -> u64 {
    let mut then = game.clone();
    then.rewind(ply);
    BuildHasherDefault::<DefaultHasher>::default()
        .hash_one((then.key(), &game.history()[then.history().len()..]))
}

/// Games that differ only in their seeds.
pub(crate) struct Series<'a> {
    /// Unique in its job. It names the folder of saved games, and seeds them.
    pub key: String,
    pub start: Game,
    pub bot: &'a Bot,
    pub nodes: u64,
    pub games: u64,
}

/// Plays series one after another, and shows the progress of them all.
pub(crate) struct Playouts<'a> {
    job: &'a Job<'a>,
    variety: Variety,
    seed: u64,
    /// In nodes a move, summed over the games.
    work: f64,
    done: f64,
    games: u64,
}

impl<'a> Playouts<'a> {
    pub fn new(job: &'a Job<'a>, variety: Variety, seed: u64, all: &[Series]) -> Playouts<'a> {
        let work = all.iter().map(|series| series.games as f64 * series.nodes as f64).sum();
        Playouts { job, variety, seed, work, done: 0.0, games: 0 }
    }

    /// Plays the series, or reads it back. `digest` sees each game on a worker's thread, and
    /// `take` gets what it makes, in order.
    pub fn play<T: Send>(
        &mut self,
        series: &Series,
        digest: impl Fn(&Game, &mut dyn Evaluator) -> T + Sync,
        mut take: impl FnMut(T) -> Result<()>,
    ) -> Result<()> {
        let Playouts { job, variety, seed, .. } = *self;
        let mut tools: Vec<_> = (0..job.threads)
            .map(|_| (variety.player(series.bot), series.bot.brain.evaluator()))
            .collect();
        let mut journal = Journal::new(job, &series.key);
        let mut accept = |digested: T, is_fresh: bool| -> Result<()> {
            match is_fresh {
                true => self.done += series.nodes as f64,
                false => self.work -= series.nodes as f64,
            }
            self.games += 1;
            job.watcher.update(self.done / self.work.max(1.0), &|| {
                format!("{} games", crate::report::count(self.games))
            });
            take(digested)
        };
        let flow =
            |result: Result<()>| result.map_or_else(ControlFlow::Break, ControlFlow::Continue);

        while let Some(games) = journal.next_saved(series)? {
            let read = |(_, evaluator): &mut (_, Box<dyn Evaluator>), i: u64| {
                digest(&games[i as usize], &mut **evaluator)
            };
            let read = in_order(0..games.len() as u64, &mut tools, read, |digested| {
                flow(accept(digested, false))
            });
            read.break_value().map_or(Ok(()), Err)?;
            job.check_stop()?;
        }

        let play = |(player, evaluator): &mut (SelfPlayer, Box<dyn Evaluator>), index: u64| {
            let mut random = seeded(&[seed, xxh3_64(series.key.as_bytes()), index]);
            let game = variety.play(player, &series.start, series.nodes, &mut random);
            (digest(&game, &mut **evaluator), game)
        };
        let played = in_order(journal.next..series.games, &mut tools, play, |(digested, game)| {
            flow(
                journal
                    .add(&game)
                    .and_then(|()| accept(digested, true))
                    .and_then(|()| Ok(job.check_stop()?)),
            )
        });
        journal.save()?;
        played.break_value().map_or(Ok(()), Err)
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

    fn next_saved(&mut self, series: &Series) -> Result<Option<Vec<Game>>> {
        let Some(folder) = self.folder.as_ref().filter(|_| self.next < series.games) else {
            return Ok(None);
        };
        let Some(file) = folder.get(&self.name())? else { return Ok(None) };
        let replay = |games: Games| {
            let wanted = games.games.iter().take((series.games - self.next) as usize);
            wanted
                .map(|game| game.replay(series.start.variant()).ok())
                .collect::<Option<Vec<Game>>>()
        };
        let games = Games::from_file(&file).and_then(replay).filter(|games| !games.is_empty());
        match &games {
            Some(games) => self.next += games.len() as u64,
            // The seed gives the same games again, so no figure changes.
            None => {
                let place = folder.place(&self.name());
                self.job
                    .watcher
                    .warn(&format!("{place} is damaged, so its games are played again"));
                folder.delete(&self.name())?;
            }
        }
        Ok(games)
    }

    fn add(&mut self, game: &Game) -> Result<()> {
        let (start, moves) = (Some(game.start_fen()), game.history().to_vec());
        self.unsaved.push(PlayedGame { start, moves, random_plies: 0, outcome: game.outcome() });
        if self.saved.elapsed() >= SAVE_EVERY || self.unsaved.len() >= MOST_UNSAVED {
            self.save()
        } else {
            Ok(())
        }
    }

    fn save(&mut self) -> Result<()> {
        let (games, id) = (
            std::mem::take(&mut self.unsaved),
            ShardId { worker: self.key.clone(), sequence: self.next },
        );
        let count = games.len() as u64;
        if let Some(folder) = self.folder.as_ref().filter(|_| count > 0) {
            let header = ShardHeader { id, rules: String::new(), net: 0, simulations: 0 };
            folder.put(&self.name(), &Games { header, games }.encode()?)?;
        }
        (self.next, self.saved) = (self.next + count, Instant::now());
        Ok(())
    }
}
