//! The user's data folder, which keeps the games that the program has learned by itself.
//!
//! Each game has one run in `learned/`, and may have a study in `studies/`. A folder's name is only a
//! label: a run is found by comparing its rules, so it is still found when a comment in the variant's
//! file has changed, or a later release would name it differently.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};

use andernach_files::{Lock, write_whole};
use andernach_rules::Variant;
use andernach_support::{Error, Mistake, Result, refuse};
use etcetera::{BaseStrategy, choose_base_strategy};
use walkdir::WalkDir;

use crate::{Directory, Manifest, Run, Storage, Totals};

const FOLDER_VARIABLE: &str = "ANDERNACH_DATA";
const LESSON_VARIABLE: &str = "ANDERNACH_FIRST_LESSON";
const FIRST_LESSON: Duration = Duration::from_secs(30);
/// Training ends a little before its time is up, so this part of the first lesson counts as all.
const WHOLE_LESSON: f64 = 0.9;
/// A run that has trained for less is cheap to make again, and may be deleted to make room.
const CHEAP_SECONDS: f64 = 60.0;
/// An empty file in a run, whose time of change says when the run was last used.
const USED: &str = ".used";

#[derive(Clone, Debug)]
pub struct DataFolder {
    path: PathBuf,
    /// How long a game is learned before it is first played.
    pub first_lesson: Duration,
}

/// A run in the data folder.
#[derive(Clone, Debug)]
pub struct LearnedGame {
    pub path: PathBuf,
    pub run: Run,
    /// How long it has trained.
    pub seconds: f64,
    /// The same, less the time for which a busy machine kept it from having one core.
    pub useful_seconds: f64,
}

impl LearnedGame {
    /// None if the folder holds no run that this version can read.
    fn open(path: PathBuf) -> Option<LearnedGame> {
        let run = Run::open(&path).ok()?;
        let Totals { seconds, cpu_seconds, .. } = run.latest_progress().ok()?.totals;
        Some(LearnedGame { path, run, seconds, useful_seconds: seconds.min(cpu_seconds) })
    }

    pub fn bytes(&self) -> u64 {
        let entries = WalkDir::new(&self.path).into_iter().flatten();
        let sizes = entries.filter_map(|entry| entry.metadata().ok());
        sizes.filter(|entry| entry.is_file()).map(|file| file.len()).sum()
    }

    /// Keeps it from being the next to go. In a read-only folder nothing goes, so that is no error.
    pub fn mark_used(&self) {
        let marker = File::create(self.path.join(USED));
        let _ = marker.and_then(|file| file.set_modified(SystemTime::now()));
    }

    fn last_used(&self) -> Option<SystemTime> {
        fs::metadata(self.path.join(USED)).ok()?.modified().ok()
    }
}

/// The start of the names of all folders of games with this name.
fn label(variant: &Variant) -> String {
    let plain = |c: char| if c.is_ascii_alphanumeric() { c.to_ascii_lowercase() } else { '_' };
    variant.name().chars().map(plain).chain(['-']).collect()
}

fn first_lesson() -> Result<Duration> {
    let Some(text) = std::env::var_os(LESSON_VARIABLE).filter(|text| !text.is_empty()) else {
        return Ok(FIRST_LESSON);
    };
    let text = text.to_string_lossy();
    let refusal = |fix| Mistake(format!("{LESSON_VARIABLE} is {text:?}; {fix}")).into();
    andernach_support::duration(&text).map_err(refusal)
}

impl DataFolder {
    /// The one that the environment names, or else the system's usual place.
    pub fn of_user() -> Result<DataFolder> {
        let path = match std::env::var_os(FOLDER_VARIABLE).filter(|path| !path.is_empty()) {
            Some(path) => path.into(),
            None => match choose_base_strategy() {
                Ok(folders) => folders.data_dir().join("andernach"),
                Err(_) => refuse!("there is no home folder; set {FOLDER_VARIABLE} to a folder"),
            },
        };
        Ok(DataFolder { path, first_lesson: first_lesson()? })
    }

    pub fn at(path: &Path) -> DataFolder {
        DataFolder { path: path.into(), first_lesson: FIRST_LESSON }
    }

    pub fn runs_folder(&self) -> PathBuf {
        self.path.join("learned")
    }

    pub fn studies_folder(&self) -> PathBuf {
        self.path.join("studies")
    }

    /// The runs whose folders' names start so.
    fn games_labelled(&self, label: &str) -> impl Iterator<Item = LearnedGame> {
        let folder = self.runs_folder();
        let entries = Directory(folder.clone()).list("", "").unwrap_or_default();
        let labelled = entries.into_iter().filter(move |entry| entry.name.starts_with(label));
        labelled.filter_map(move |entry| LearnedGame::open(folder.join(entry.name)))
    }

    pub fn games(&self) -> Vec<LearnedGame> {
        self.games_labelled("").collect()
    }

    /// The run of these rules, however little it has trained.
    pub fn find(&self, variant: &Variant) -> Option<LearnedGame> {
        self.games_labelled(&label(variant)).find(|game| game.run.variant() == variant)
    }

    /// Whether the run has had its first lesson.
    pub fn is_ready(&self, game: &LearnedGame) -> bool {
        game.useful_seconds >= WHOLE_LESSON * self.first_lesson.as_secs_f64()
    }

    /// Where the run of these rules is, or will be.
    pub fn run_path(&self, variant: &Variant) -> PathBuf {
        let new = || {
            let rules = Manifest::new(variant.clone(), 0).rules;
            self.runs_folder().join(label(variant) + &rules[..8])
        };
        self.find(variant).map_or_else(new, |game| game.path)
    }

    /// Where the page keeps its study of these rules.
    pub fn study_path(&self, variant: &Variant) -> PathBuf {
        self.studies_folder().join(self.run_path(variant).file_name().unwrap_or_default())
    }

    /// The flags that name this variant to another process of this program. Unless the variant is
    /// built in, that takes a file, which is written beside `folder`.
    pub fn variant_flags(variant: &Variant, folder: &Path) -> Result<Vec<String>> {
        let mut name = variant.name().to_string();
        if variant.inline_definition().is_some() {
            let file = folder.with_extension("toml");
            let defined = variant.as_defined().map_err(|error| Mistake(error.to_string()))?;
            write_whole(&file, defined.to_toml().as_bytes())?;
            name = file.display().to_string();
        }
        let rules = variant.changed_rules().into_iter().map(|rule| format!("--rule={rule}"));
        Ok([format!("--variant={name}")].into_iter().chain(rules).collect())
    }

    /// The right to train or to delete the run at this path. None while another process has it.
    pub fn lock(run: &Path) -> Result<Option<Lock>> {
        Lock::take(&run.with_extension("lock"))
    }

    /// Deletes the run at this path. False if a process is training it.
    pub fn remove(run: &Path) -> Result<bool> {
        let Some(_lock) = DataFolder::lock(run)? else { return Ok(false) };
        // `train --run` knows only the run's own lock.
        let Some(_trainer) = Lock::take(&run.join(Run::TRAINER_LOCK))? else { return Ok(false) };
        fs::remove_dir_all(run).map_err(|cause| Error::io("delete", run.display(), cause))?;
        // A built-in variant has no such file.
        let _ = fs::remove_file(run.with_extension("toml"));
        Ok(true)
    }

    /// Deletes cheap runs, the longest unused first, until they take at most so many bytes. Returns
    /// those that went.
    pub fn make_room(&self, max_bytes: u64) -> Result<Vec<LearnedGame>> {
        let mut cheap = self.games();
        cheap.retain(|game| game.useful_seconds < CHEAP_SECONDS);
        cheap.sort_by_cached_key(LearnedGame::last_used);
        let mut bytes: u64 = cheap.iter().map(LearnedGame::bytes).sum();
        let mut removed = Vec::new();
        for game in cheap {
            let size = game.bytes();
            if bytes > max_bytes && DataFolder::remove(&game.path)? {
                bytes = bytes.saturating_sub(size);
                removed.push(game);
            }
        }
        Ok(removed)
    }
}
