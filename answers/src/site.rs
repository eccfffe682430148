//! The two files of data in a published site: the program writes them, and the module reads them.
//!
//! The game's file has the variant and its net, and is needed before the first move. The openings'
//! file comes later. Neither format needs to last, since a site carries the module that reads it.

use std::collections::BTreeMap;
use std::sync::{Arc, OnceLock};

use andernach_bot::Algorithm;
use andernach_messages::{Explored, PlayedMove, Start};
use andernach_network::Net;
use andernach_rules::{Game, Variant, position_id};
use anyhow::{Context, Result, ensure};
use serde::{Deserialize, Serialize};

use crate::{GameSource, Library};

/// The same in a module and a program only if they were built from the same sources.
pub const SOURCES: &str = concat!("andernach sources ", env!("SOURCES_HASH"));
/// A browser that loads a site while it is being replaced can get files of both versions.
const MIXED: &str = "the files of this site do not belong together; reload the page";

/// The first line of the game's file. The packed net follows it.
#[derive(Deserialize, Serialize)]
struct Header {
    sources: String,
    variant: Variant,
    /// The names of the sources of games.
    openings: Vec<String>,
}

/// The most played positions of one source of games.
#[derive(Deserialize, Serialize)]
pub struct Openings {
    pub name: String,
    /// The plies of each game that were counted.
    pub depth: usize,
    pub total: u64,
    /// The commonest first positions.
    pub starts: Vec<Start>,
    /// By [`position_id`].
    pub positions: BTreeMap<u64, PlayedPosition>,
    /// Whether rarer positions were left out.
    pub is_abridged: bool,
}

#[derive(Deserialize, Serialize)]
pub struct PlayedPosition {
    pub games: u64,
    /// The best first.
    pub moves: Vec<PlayedMove>,
}

pub fn game_file(variant: &Variant, net: &Net, openings: &[Openings]) -> Result<Vec<u8>> {
    let openings = openings.iter().map(|source| source.name.clone()).collect();
    let header = Header { sources: SOURCES.into(), variant: variant.clone(), openings };
    let net = net.pack().context("only a sparse net can play in a browser")?;
    Ok([serde_json::to_vec(&header)?, b"\n".into(), net].concat())
}

pub fn openings_file(openings: &[Openings]) -> Result<Vec<u8>> {
    Ok(serde_json::to_vec(openings)?)
}

/// A source of games whose positions arrive after the page has started.
struct PublishedGames {
    name: String,
    variant: Variant,
    openings: OnceLock<Openings>,
}

impl GameSource for PublishedGames {
    fn name(&self) -> &str {
        &self.name
    }

    fn variant(&self) -> &Variant {
        &self.variant
    }

    fn explore(&self, game: &Game) -> Result<Explored> {
        let openings = self.openings.get().context(MIXED)?;
        let position = openings.positions.get(&position_id(game));
        let is_left_out = position.is_none() && openings.is_abridged;
        let warning = is_left_out.then_some("This site keeps only the most played positions.");
        Ok(Explored {
            depth: openings.depth,
            games: position.map_or(0, |position| position.games),
            moves: position.map(|position| position.moves.clone()).unwrap_or_default(),
            total: openings.total,
            starts: openings.starts.clone(),
            age_seconds: None,
            is_current: true,
            warnings: warning.map(String::from).into_iter().collect(),
        })
    }
}

/// A site as its module holds it.
pub struct Site {
    pub library: Library,
    games: Vec<Arc<PublishedGames>>,
}

impl Site {
    /// Reads a [`game_file`].
    pub fn open(file: &[u8]) -> Result<Site> {
        let end = file.iter().position(|&byte| byte == b'\n').context(MIXED)?;
        let header = serde_json::from_slice(&file[..end]).ok();
        let Header { sources, variant, openings } = header.context(MIXED)?;
        ensure!(sources == SOURCES, MIXED);
        let mut library = Library::new(variant.clone(), Algorithm::Auto);
        library.add_net("the bot's net", Net::unpack(&file[end + 1..]).context(MIXED)?, None);
        let mut games = Vec::new();
        for name in openings {
            let openings = OnceLock::new();
            let source = Arc::new(PublishedGames { name, variant: variant.clone(), openings });
            library.add_source(source.clone());
            games.push(source);
        }
        Ok(Site { library, games })
    }

    /// Reads an [`openings_file`].
    pub fn add_openings(&self, file: &[u8]) -> Result<()> {
        let all: Vec<Openings> = serde_json::from_slice(file).ok().context(MIXED)?;
        for (source, openings) in self.games.iter().zip(all) {
            source.openings.get_or_init(|| openings);
        }
        Ok(())
    }
}
