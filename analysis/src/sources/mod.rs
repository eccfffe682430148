//! Streams of games from runs, PGN files and the folders that `balance` writes.
//!
//! A [`Source`] says where games are. A [`GameReader`] replays them in batches on several threads,
//! and hands each on in order as a [`StoredGame`]. It leaves out those that a [`Filter`] rejects,
//! that cannot be read (`omissions`) and that it has had already (`repeats`).

mod filter;
mod game;
mod omissions;
mod pgn;
mod reader;
mod repeats;
mod run;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use andernach_rules::Variant;
use andernach_rules::pgn::Untagged;
use andernach_store::Run;
use andernach_support::{refuse, text};
use anyhow::Result;

pub use self::filter::{Filter, Generation};
pub use self::game::{PlayedPosition, Searched, StoredGame};
pub use self::omissions::Omissions;
pub use self::pgn::{PgnFile, untagged_hint};
pub use self::reader::GameReader;

const LARGEST_TERMS_MIB: u64 = 64;

#[derive(Debug)]
pub enum Source {
    Run(Run),
    Pgn(PgnFile),
    /// A PGN file that is in memory, as UTF-8. Its path only names it.
    Text {
        file: PgnFile,
        text: Arc<[u8]>,
    },
    /// Games of the builtin net against itself, in the default variant.
    Shipped,
}

/// The main variant of the measurement whose `--out` folder this is.
fn measured_variant(folder: &Path) -> Option<Variant> {
    ["balance", "openings"].into_iter().find_map(|command| {
        let path = folder.join(format!("resume/{command}.json"));
        let terms: serde_json::Value = text::read(&path, LARGEST_TERMS_MIB).ok()?.parse().ok()?;
        serde_json::from_value(terms["rules"][0].clone()).ok()
    })
}

impl Source {
    pub fn open(path: &Path, untagged: Untagged) -> Result<Source> {
        if path.is_dir() || andernach_files::is_url(path) {
            let games = path.join("games.pgn");
            if games.is_file() && !path.join("run.json").exists() {
                let measured = measured_variant(path);
                return Ok(Source::Pgn(PgnFile { path: games, untagged, measured }));
            }
            return Ok(Source::Run(Run::open(path)?));
        }
        if !path.is_file() {
            refuse!("{} is no file or folder; give a run directory or a PGN file", path.display());
        }
        Ok(Source::Pgn(PgnFile { path: path.into(), untagged, measured: None }))
    }

    /// The run's folder or address, or the file.
    pub fn location(&self) -> Option<PathBuf> {
        match self {
            Source::Run(run) => Some(run.location().into()),
            Source::Pgn(file) => Some(file.path.clone()),
            Source::Text { .. } | Source::Shipped => None,
        }
    }

    /// The run's variant, or the file's. `usual` is the one that the user asked for, or else a net's.
    pub fn variant(&self, usual: &Variant) -> Result<Option<Variant>> {
        Ok(match self {
            Source::Run(run) => Some(run.variant().clone()),
            Source::Shipped => Some(Variant::default()),
            Source::Pgn(file) => file.variant(usual)?,
            Source::Text { file, text } => file.variant_in(&text[..], usual),
        })
    }
}
