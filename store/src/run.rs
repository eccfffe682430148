//! Which file of a run holds what.

use std::path::Path;
use std::sync::Arc;

use andernach_rules::Variant;
use andernach_support::{Error, Fault, Result, refuse};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64;

use crate::{Games, Object, Progress, ShardId, Storage, Targets};

const MANIFEST: &str = "run.json";
pub(crate) const EXPIRED: &str = "expired";
/// Of the manifest and the progress files.
const VERSION: u32 = 1;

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

/// A folder of numbered files.
#[derive(Clone, Copy, Debug)]
pub enum Series<'a> {
    /// One for each change of the settings.
    Configs,
    /// By training steps.
    Nets,
    /// By save.
    LearnerStates,
    /// By save.
    Progress,
    /// The learner's last few signs of life.
    Beacons,
    /// This worker's, by sequence number.
    Games(&'a str),
    /// This worker's, by sequence number.
    Targets(&'a str),
    /// One mark, numbered after the last of this worker's shards that the disk budget took.
    Expired(&'a str),
}

impl Series<'_> {
    fn parts(self) -> (String, &'static str) {
        match self {
            Series::Configs => ("config".into(), ".toml"),
            Series::Nets => ("nets".into(), ".safetensors"),
            Series::LearnerStates => ("learner".into(), ".safetensors"),
            Series::Progress => ("progress".into(), ".json"),
            Series::Beacons => ("beacon".into(), ".json"),
            Series::Games(worker) => (format!("games/{worker}"), ".games"),
            Series::Targets(worker) => (format!("targets/{worker}"), ".targets"),
            Series::Expired(worker) => (format!("{EXPIRED}/{worker}"), ".json"),
        }
    }

    fn key(self, number: u64) -> String {
        let (folder, suffix) = self.parts();
        format!("{folder}/{number:010}{suffix}")
    }
}

#[derive(Serialize, Deserialize)]
struct Versioned<T> {
    format: u32,
    #[serde(flatten)]
    content: T,
}

pub(crate) fn to_json(content: &impl Serialize) -> Vec<u8> {
    serde_json::to_vec(&Versioned { format: VERSION, content }).expect("it is plain data")
}

pub(crate) fn from_json<T: DeserializeOwned>(file: &[u8]) -> std::result::Result<T, Fault> {
    let file: Versioned<serde_json::Value> =
        serde_json::from_slice(file).map_err(Fault::damaged)?;
    Fault::check_version(file.format, VERSION)?;
    serde_json::from_value(file.content).map_err(Fault::damaged)
}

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

    pub fn open(path: &Path) -> Result<Run> {
        match Run::find(crate::storage(path)?)? {
            Some(run) => Ok(run),
            None => refuse!(
                "{} is not a run: it has no {MANIFEST}; give the folder that \"train --run\" made",
                path.display()
            ),
        }
    }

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

    pub fn location(&self) -> String {
        self.storage.place("")
    }

    pub fn place(&self, series: Series, number: u64) -> String {
        self.storage.place(&series.key(number))
    }

    /// Each file's number and size, in order.
    pub fn sizes(&self, series: Series) -> Result<Vec<(u64, u64)>> {
        Ok(self
            .files_after(series, None)?
            .into_iter()
            .map(|(number, file)| (number, file.bytes))
            .collect())
    }

    pub fn files_after(&self, series: Series, after: Option<u64>) -> Result<Vec<(u64, Object)>> {
        let (folder, suffix) = series.parts();
        let after = after.map(|number| format!("{number:010}{suffix}")).unwrap_or_default();
        let objects = self.storage.list(&folder, &after)?.into_iter();
        let numbered = objects
            .filter_map(|object| Some((object.name.strip_suffix(suffix)?.parse().ok()?, object)));
        Ok(numbered.collect())
    }

    /// What TensorBoard's events take, if they are in the run.
    pub fn event_bytes(&self) -> Result<u64> {
        Ok(self.storage.list("tensorboard", "")?.iter().map(|file| file.bytes).sum())
    }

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

    /// Moves a file to the same place under another folder, and says where it now is.
    pub fn move_into(&self, folder: &str, series: Series, number: u64) -> Result<Option<String>> {
        let key = series.key(number);
        let Some(file) = self.storage.get(&key)? else { return Ok(None) };
        let aside = format!("{folder}/{key}.{:08x}", xxh3_64(&file) as u32);
        self.storage.put(&aside, &file)?;
        self.storage.delete(&key)?;
        Ok(Some(self.storage.place(&aside)))
    }

    fn decoded<T>(
        &self,
        series: Series,
        number: u64,
        decode: impl FnOnce(&[u8]) -> std::result::Result<T, Fault>,
    ) -> Result<Option<T>> {
        let decode = |file: Vec<u8>| decode(&file).map_err(|e| e.at(self.place(series, number)));
        self.get(series, number)?.map(decode).transpose()
    }

    /// The workers that have games stored.
    pub fn workers(&self) -> Result<Vec<String>> {
        Ok(self.storage.list("games", "")?.into_iter().map(|folder| folder.name).collect())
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
        let file = games.encode()?;
        let targets = Targets::encode(targets);
        if !self.put(Series::Targets(worker), *sequence, &targets)?
            || !self.put(Series::Games(worker), *sequence, &file)?
        {
            let place = self.place(Series::Games(worker), *sequence);
            refuse!("another worker has written {place}; give each worker a name of its own");
        }
        Ok(())
    }

    pub fn games(&self, id: &ShardId) -> Result<Option<Games>> {
        self.decoded(Series::Games(&id.worker), id.sequence, |file| {
            let games = Games::decode(file)?;
            match games.header.id == *id && games.header.rules == self.manifest.rules {
                true => Ok(games),
                false => Err(Fault::damaged("it belongs to another run, worker or rule set")),
            }
        })
    }

    pub fn targets(&self, games: &Games) -> Result<Option<Vec<Targets>>> {
        let ShardId { worker, sequence } = &games.header.id;
        self.decoded(Series::Targets(worker), *sequence, |file| Targets::decode(file, &games.games))
    }

    /// Returns the file's size.
    pub fn put_progress(&self, save: u64, progress: &Progress) -> Result<u64> {
        let file = to_json(progress);
        self.put(Series::Progress, save, &file).map(|_| file.len() as u64)
    }

    pub fn progress_at(&self, save: u64) -> Result<Option<Progress>> {
        self.decoded(Series::Progress, save, from_json)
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

    /// [`Run::last_save`] also tells what was passed over.
    pub fn latest_progress(&self) -> Result<Progress> {
        let saves = self.numbers(Series::Progress)?.into_iter().rev();
        self.progress(saves).next().unwrap_or_else(|| Ok(Progress::default()))
    }
}
