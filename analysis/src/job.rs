//! What every long measurement needs: threads, a progress display, and a folder to resume from.

use std::path::Path;

use andernach_files::NewFile;
use andernach_files::out::{OutFolder, versioned};
use andernach_support::Observer;
use anyhow::Result;
use serde::Serialize;
use serde_json::{Value, json};
use thiserror::Error;

use crate::Bot;

/// The user has stopped the job.
#[derive(Debug, Error)]
pub enum Interrupted {
    #[error("stopped; the same command resumes")]
    Resumable,
    #[error("stopped; with --out, a measurement can be resumed")]
    Unsaved,
    /// With what has been kept.
    #[error("stopped; {0}")]
    Partial(String),
}

/// With no folder, its methods write nothing and recall nothing. With a read-only one they only
/// recall. [`OutFolder`] explains how results differ from files of state.
#[derive(Clone)]
pub struct Job<'a> {
    pub threads: usize,
    pub observer: &'a dyn Observer,
    pub out: Option<&'a OutFolder>,
    /// The command line, for the report.
    pub command: String,
}

impl<'a> Job<'a> {
    pub fn check_stop(&self) -> Result<(), Interrupted> {
        if !self.observer.is_stopped() {
            return Ok(());
        }
        Err(if self.out.is_some() { Interrupted::Resumable } else { Interrupted::Unsaved })
    }

    /// The same job in another folder.
    pub fn within(&self, folder: &'a OutFolder) -> Self {
        Job { out: Some(folder), ..self.clone() }
    }

    pub fn folder(&self) -> Option<&'a Path> {
        self.out.map(OutFolder::path)
    }

    fn writable(&self) -> Option<&'a OutFolder> {
        self.out.filter(|out| !out.is_read_only())
    }

    /// Refuses if the saved work is another player's. Ask before any new game or search.
    pub fn check_can_play(&self) -> Result<()> {
        Ok(self.out.map_or(Ok(()), OutFolder::check_writable)?)
    }

    /// Writes a result.
    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        let Some(out) = self.writable() else { return Ok(()) };
        Ok(out.write(name, bytes)?)
    }

    /// Writes a result that is a JSON object, with its format version.
    pub fn write_json(&self, name: &str, content: &impl Serialize) -> Result<()> {
        self.write(name, versioned(serde_json::to_value(content)?))
    }

    /// Starts a result that is too long to hold in memory.
    pub fn create(&self, name: &'static str) -> Result<LongFile<'a>> {
        let Some(folder) = self.writable() else { return Ok(LongFile(None)) };
        Ok(LongFile(Some(OpenFile { folder, name, file: folder.create(name)? })))
    }

    /// Writes the report, which is the last result, and deletes those that it has outdated.
    pub fn conclude(&self, html: String) -> Result<()> {
        let Some(out) = self.writable() else { return Ok(()) };
        out.write("report.html", html)?;
        let edited = out.outdated_but_changed()?;
        for path in out.remove_outdated()? {
            let path = path.display();
            self.observer.warn(&format!("deleted {path}, which belonged to the previous report"));
        }
        for path in edited {
            let path = path.display();
            self.observer.warn(&format!(
                "{path} belonged to the previous report, and stays only because it was changed \
                 since"
            ));
        }
        Ok(())
    }

    /// Writes a file of state, which [`Job::read_state`] reads.
    pub fn write_state(&self, name: &str, content: &impl Serialize) -> Result<()> {
        let Some(out) = self.writable() else { return Ok(()) };
        Ok(out.write_state(name, serde_json::to_value(content)?)?)
    }

    pub fn read_state(&self, name: &str) -> Result<Option<Value>> {
        let Some(out) = self.out else { return Ok(None) };
        Ok(out.read_state(name)?)
    }

    /// Holds a resumed measurement to the terms that it began with, and returns its seed: the given
    /// one, or else the folder's, or else a new one. `work` names the subfolders of saved work.
    pub fn check_terms(
        &self,
        name: &str,
        mut terms: Value,
        work: &[&str],
        seed: Option<u64>,
    ) -> Result<u64> {
        let earlier = self.read_state(name)?.unwrap_or_default();
        let seed =
            seed.or(earlier["seed"].as_u64()).unwrap_or_else(|| rand::random::<u32>().into());
        terms["seed"] = seed.into();
        if let Some(out) = self.out {
            out.check_terms(name, &terms, work)?;
        }
        Ok(seed)
    }

    /// The same for games of these bots, whose player and nets join the terms. The folder gets a copy
    /// of each net. The list may grow at its end, since saved games are by a net's number.
    pub fn check_terms_of_bots(
        &self,
        name: &str,
        mut terms: Value,
        bots: &[Bot],
        seed: Option<u64>,
    ) -> Result<u64> {
        let checksums: Vec<_> = bots.iter().map(Bot::identity).collect();
        let earlier = self.read_state(name)?.unwrap_or_default();
        let known = earlier["nets"].as_array().map_or(bots.len(), Vec::len).min(bots.len());
        terms["player"] = Bot::player();
        terms["nets"] = json!(checksums[..known]);
        let seed = self.check_terms(name, terms.clone(), &["resume"], seed)?;

        let Some(out) = self.writable() else { return Ok(seed) };
        terms["nets"] = json!(checksums);
        terms["net_names"] = bots.iter().map(|bot| bot.name.as_str()).collect();
        terms["seed"] = seed.into();
        out.write_state(name, terms)?;
        for file in bots.iter().filter_map(|bot| bot.file.as_ref()) {
            out.keep_net(&file.checksum(), file.bytes())?;
        }
        Ok(seed)
    }
}

/// A result that is written bit by bit, and gets its name only once it is whole.
/// For a job with no folder it does nothing.
pub struct LongFile<'a>(Option<OpenFile<'a>>);

struct OpenFile<'a> {
    folder: &'a OutFolder,
    name: &'static str,
    file: NewFile,
}

impl LongFile<'_> {
    pub fn write(&mut self, text: &str) -> Result<()> {
        let Some(open) = &mut self.0 else { return Ok(()) };
        Ok(open.file.write(text)?)
    }

    pub fn finish(self) -> Result<()> {
        let Some(OpenFile { folder, name, file }) = self.0 else { return Ok(()) };
        Ok(folder.finish(name, file)?)
    }
}
