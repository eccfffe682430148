//! A training run: which of its files holds what, and how each is read and written.
//!
//! A folder is a run if it has `run.json`, the [`Manifest`]. All else is in a [`Series`] of numbered
//! files. A method that reads one returns None if it is not there, since a live trainer deletes old
//! files at any time. `inventory` and `signals` add further methods to [`Run`].

use std::path::Path;
use std::sync::Arc;

use andernach_rules::Variant;
use andernach_support::{Error, Fault, Result, refuse};
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::json::{from_json, to_json};
use crate::series::GAMES_FOLDER;
use crate::{Games, Object, Progress, Series, ShardId, Storage, Targets};

const MANIFEST: &str = "run.json";

/// What never changes in a run.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Manifest {
    pub variant: Variant,
    pub seed: u64,
    /// A hash of the variant, which each shard repeats.
    pub rules: String,
}

impl Manifest {
    pub fn new(variant: Variant, seed: u64) -> Manifest {
        let definition = serde_json::to_vec(&variant).expect("a variant is plain data");
        Manifest { variant, seed, rules: format!("{:016x}", xxh3_64(&definition)) }
    }
}

/// A training run in some storage.
#[derive(Clone, Debug)]
pub struct Run {
    pub(crate) storage: Arc<dyn Storage>,
    pub manifest: Manifest,
}

impl Run {
    /// The file that a trainer locks in a run's directory. Only one that is killed leaves it behind.
    pub const TRAINER_LOCK: &str = ".lock";

    /// The run in this storage, if there is one.
    pub fn find(storage: Arc<dyn Storage>) -> Result<Option<Run>> {
        let Some(file) = storage.get(MANIFEST)? else { return Ok(None) };
        let manifest = from_json(&file).map_err(|fault| fault.at(storage.place(MANIFEST)))?;
        Ok(Some(Run { storage, manifest }))
    }

    /// The run at a directory's path or a bucket's address, which must be there.
    pub fn open(path: &Path) -> Result<Run> {
        match Run::find(crate::storage(path)?)? {
            Some(run) => Ok(run),
            None => refuse!(
                "{} is not a run: it has no {MANIFEST}; give the folder that \"train --run\" made",
                path.display()
            ),
        }
    }

    /// Refuses a place that has files, and so is not fit for a new run.
    pub fn check_empty(storage: &dyn Storage) -> Result<()> {
        if !storage.list("", "")?.is_empty() {
            refuse!("{} holds files but no run; choose a new or empty folder", storage.place(""));
        }
        Ok(())
    }

    pub fn create(storage: Arc<dyn Storage>, manifest: Manifest) -> Result<Run> {
        Run::check_empty(&*storage)?;
        if !storage.put(MANIFEST, &to_json(&manifest))? {
            refuse!("another trainer has just started {}; choose another --run", storage.place(""));
        }
        Ok(Run { storage, manifest })
    }

    pub fn variant(&self) -> &Variant {
        &self.manifest.variant
    }

    /// The run's path or address, for messages.
    pub fn location(&self) -> String {
        self.storage.place("")
    }

    /// A file's path or address, for messages.
    pub fn place(&self, series: Series, number: u64) -> String {
        self.storage.place(&series.key(number))
    }

    /// Each file's number and size, in order.
    pub fn sizes(&self, series: Series) -> Result<Vec<(u64, u64)>> {
        let files = self.files_after(series, None)?;
        Ok(files.into_iter().map(|(number, file)| (number, file.bytes)).collect())
    }

    /// The files with a number above `after`, or all for None, each with its number and in order.
    pub fn files_after(&self, series: Series, after: Option<u64>) -> Result<Vec<(u64, Object)>> {
        let after = after.map(|number| series.file_name(number)).unwrap_or_default();
        let files = self.storage.list(&series.folder(), &after)?;
        let numbered = |file: Object| Some((series.number_of(&file.name)?, file));
        Ok(files.into_iter().filter_map(numbered).collect())
    }

    /// The size of TensorBoard's event files, if they are in the run.
    pub fn event_bytes(&self) -> Result<u64> {
        Ok(self.storage.list("tensorboard", "")?.iter().map(|file| file.bytes).sum())
    }

    /// The numbers of the files that are there, in order.
    pub fn numbers(&self, series: Series) -> Result<Vec<u64>> {
        Ok(self.sizes(series)?.into_iter().map(|(number, _)| number).collect())
    }

    /// The number after the last.
    pub fn next_number(&self, series: Series) -> Result<u64> {
        Ok(self.numbers(series)?.last().map_or(0, |last| last + 1))
    }

    pub fn get(&self, series: Series, number: u64) -> Result<Option<Vec<u8>>> {
        self.storage.get(&series.key(number))
    }

    pub fn has(&self, series: Series, number: u64) -> Result<bool> {
        self.storage.has(&series.key(number))
    }

    /// False if the file was there already.
    pub fn put(&self, series: Series, number: u64, file: &[u8]) -> Result<bool> {
        self.storage.put(&series.key(number), file)
    }

    pub fn delete(&self, series: Series, number: u64) -> Result<()> {
        self.storage.delete(&series.key(number))
    }

    /// Moves a file that is of no use into `damaged/`, and says where it now is.
    pub fn set_aside(&self, series: Series, number: u64) -> Result<Option<String>> {
        self.move_into("damaged", series, number)
    }

    /// Moves a file to the same key under another folder, and says where it now is. A hash of its
    /// bytes is added to its name, since a later file with the same number may follow it there.
    pub fn move_into(&self, folder: &str, series: Series, number: u64) -> Result<Option<String>> {
        let key = series.key(number);
        let Some(file) = self.storage.get(&key)? else { return Ok(None) };
        let aside = format!("{folder}/{key}.{:08x}", xxh3_64(&file) as u32);
        self.storage.put(&aside, &file)?;
        self.storage.delete(&key)?;
        Ok(Some(self.storage.place(&aside)))
    }

    /// Reads a file and decodes it, with the file's name in any error.
    fn read<T>(
        &self,
        series: Series,
        number: u64,
        decode: impl FnOnce(&[u8]) -> std::result::Result<T, Fault>,
    ) -> Result<Option<T>> {
        let Some(file) = self.get(series, number)? else { return Ok(None) };
        decode(&file).map(Some).map_err(|fault| fault.at(self.place(series, number)))
    }

    /// The workers that have games stored.
    pub fn workers(&self) -> Result<Vec<String>> {
        Ok(self.storage.list(GAMES_FOLDER, "")?.into_iter().map(|folder| folder.name).collect())
    }

    /// Every shard whose games are stored, worker after worker.
    pub fn shards(&self) -> Result<Vec<ShardId>> {
        let mut shards = Vec::new();
        for worker in self.workers()? {
            let id = |sequence| ShardId { worker: worker.clone(), sequence };
            shards.extend(self.numbers(Series::Games(&worker))?.into_iter().map(id));
        }
        Ok(shards)
    }

    /// A shard exists once its games do, so its targets are stored first.
    pub fn put_shard(&self, games: &Games, targets: &[Targets]) -> Result<()> {
        let ShardId { worker, sequence } = &games.header.id;
        let games_file = games.encode()?;
        let targets_file = Targets::encode(targets);
        if !self.put(Series::Targets(worker), *sequence, &targets_file)?
            || !self.put(Series::Games(worker), *sequence, &games_file)?
        {
            let place = self.place(Series::Games(worker), *sequence);
            refuse!("another worker has written {place}; give each worker a name of its own");
        }
        Ok(())
    }

    pub fn games(&self, id: &ShardId) -> Result<Option<Games>> {
        self.read(Series::Games(&id.worker), id.sequence, |file| {
            let games = Games::decode(file)?;
            if games.header.id != *id || games.header.rules != self.manifest.rules {
                return Err(Fault::damaged("it belongs to another run, worker or rule set"));
            }
            Ok(games)
        })
    }

    pub fn targets(&self, games: &Games) -> Result<Option<Vec<Targets>>> {
        let ShardId { worker, sequence } = &games.header.id;
        self.read(Series::Targets(worker), *sequence, |file| Targets::decode(file, &games.games))
    }

    /// Returns the file's size.
    pub fn put_progress(&self, save: u64, progress: &Progress) -> Result<u64> {
        let file = to_json(progress);
        self.put(Series::Progress, save, &file)?;
        Ok(file.len() as u64)
    }

    pub fn progress_at(&self, save: u64) -> Result<Option<Progress>> {
        self.read(Series::Progress, save, from_json)
    }

    /// The progress at each of these saves whose file is whole.
    pub fn progress(
        &self,
        saves: impl IntoIterator<Item = u64>,
    ) -> impl Iterator<Item = Result<Progress>> {
        saves.into_iter().filter_map(|save| match self.progress_at(save) {
            Err(Error::Damaged { .. }) => None,
            other => other.transpose(),
        })
    }

    /// The newest progress whose file is whole. [`Run::last_save`] also warns of newer ones.
    pub fn latest_progress(&self) -> Result<Progress> {
        let saves = self.numbers(Series::Progress)?.into_iter().rev();
        self.progress(saves).next().unwrap_or_else(|| Ok(Progress::default()))
    }
}
