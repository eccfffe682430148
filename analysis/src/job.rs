//! What every long measurement needs: threads, a progress display, and a folder to resume from.

use std::path::{Path, PathBuf};

use andernach_store::{Directory, Storage, refuse, write_whole};
use anyhow::Result;
use serde::Serialize;
use serde_json::Value;
use thiserror::Error;

/// Of the files that a measurement resumes from.
const VERSION: u64 = 1;

pub trait Watcher {
    fn note(&self, text: &str);
    /// `done` is the part of the present stage, from 0 to 1.
    fn update(&self, done: f64, message: &dyn Fn() -> String);
    fn is_stopped(&self) -> bool;
}

#[derive(Debug, Error)]
#[error("{}", if *.resumable { "stopped; the same command resumes" } else { "stopped; with --out, a measurement can be resumed" })]
pub struct Interrupted {
    pub resumable: bool,
}

#[derive(Clone)]
pub struct Job<'a> {
    pub threads: usize,
    pub watcher: &'a dyn Watcher,
    pub out: Option<PathBuf>,
    /// The command line, for the report.
    pub command: String,
}

impl Job<'_> {
    pub fn check_stop(&self) -> Result<(), Interrupted> {
        if self.watcher.is_stopped() {
            Err(Interrupted { resumable: self.out.is_some() })
        } else {
            Ok(())
        }
    }

    /// The same job in a folder inside this one's.
    pub fn within(&self, folder: &str) -> Self {
        Job { out: self.out.as_ref().map(|out| out.join(folder)), ..self.clone() }
    }

    pub fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> Result<()> {
        self.out.iter().try_for_each(|out| Ok(write_whole(&out.join(name), bytes.as_ref())?))
    }

    /// Writes a file that [`Job::recall`] reads.
    pub fn remember(&self, name: &str, content: &impl Serialize) -> Result<()> {
        let mut content = serde_json::to_value(content)?;
        content["format"] = VERSION.into();
        self.write(name, content.to_string())
    }

    pub fn recall(&self, name: &str) -> Result<Option<Value>> {
        let Some(folder) = self.out.clone().map(Directory) else { return Ok(None) };
        let (Some(file), place) = (folder.get(name)?, folder.place(name)) else { return Ok(None) };
        match serde_json::from_slice::<Value>(&file)
            .map(|content| (content["format"].as_u64(), content))
        {
            Ok((Some(..=VERSION), content)) => Ok(Some(content)),
            Ok((Some(found), _)) => refuse!(
                "{place} has format version {found}, and this andernach reads up to {VERSION}; upgrade andernach"
            ),
            _ => refuse!("{place} is damaged, or another program's; choose another --out"),
        }
    }

    /// Refuses a folder that holds this other command's files, some of which have the same names.
    pub fn keep_clear_of(&self, command: &str) -> Result<()> {
        let is_taken = |out: &&PathBuf| {
            ["", "resume"]
                .iter()
                .any(|folder| out.join(folder).join(command).with_extension("json").exists())
        };
        match self.out.as_ref().filter(is_taken) {
            Some(out) => {
                refuse!("{} holds the files of {command}; choose another --out", out.display())
            }
            None => Ok(()),
        }
    }

    /// Holds a resumed measurement to the terms that it began with, and returns its seed.
    pub fn settle(&self, name: &str, mut terms: Value, seed: Option<u64>) -> Result<u64> {
        let earlier = self.recall(name)?;
        let seed = seed.or(earlier.as_ref().and_then(|terms| terms["seed"].as_u64()));
        let seed = seed.unwrap_or_else(|| rand::random::<u32>().into());
        terms["seed"] = seed.into();
        let Some(earlier) = earlier else { return self.remember(name, &terms).map(|()| seed) };
        if let Some((key, _)) =
            terms.as_object().into_iter().flatten().find(|&(key, now)| earlier[key] != *now)
        {
            let out = self.out.as_deref().unwrap_or(Path::new("")).display();
            refuse!(
                "{out} holds a measurement that differs in its {key}; choose another --out, or repeat its command"
            );
        }
        Ok(seed)
    }
}
