//! The names of a run's numbered files, such as `nets/0000000032.safetensors`.
//!
//! Numbers have ten digits, so that the order of the names, in which a storage lists them, is that
//! of the numbers.

/// Has a folder of [`Series::Games`] for each worker.
pub(crate) const GAMES_FOLDER: &str = "games";
/// Has a folder of [`Series::Expired`] for each worker.
pub(crate) const EXPIRED_FOLDER: &str = "expired";

/// A folder of numbered files.
#[derive(Clone, Copy, Debug)]
pub enum Series<'a> {
    /// One for each change of the settings.
    Configs,
    /// Checkpoints, numbered by their training step.
    Nets,
    /// What the learner resumes from, numbered by save.
    LearnerStates,
    /// The run's figures, numbered by save.
    Progress,
    /// The learner's last few signs of life.
    Beacons,
    /// The games of this worker's shards, by sequence number.
    Games(&'a str),
    /// The targets of this worker's shards, by sequence number.
    Targets(&'a str),
    /// One mark, numbered after the last of this worker's shards that the disk budget took.
    Expired(&'a str),
}

impl Series<'_> {
    pub(crate) fn folder(self) -> String {
        match self {
            Series::Configs => "config".into(),
            Series::Nets => "nets".into(),
            Series::LearnerStates => "learner".into(),
            Series::Progress => "progress".into(),
            Series::Beacons => "beacon".into(),
            Series::Games(worker) => format!("{GAMES_FOLDER}/{worker}"),
            Series::Targets(worker) => format!("targets/{worker}"),
            Series::Expired(worker) => format!("{EXPIRED_FOLDER}/{worker}"),
        }
    }

    fn suffix(self) -> &'static str {
        match self {
            Series::Configs => ".toml",
            Series::Nets | Series::LearnerStates => ".safetensors",
            Series::Progress | Series::Beacons | Series::Expired(_) => ".json",
            Series::Games(_) => ".games",
            Series::Targets(_) => ".targets",
        }
    }

    pub(crate) fn file_name(self, number: u64) -> String {
        format!("{number:010}{}", self.suffix())
    }

    /// None if the name is not one of this series.
    pub(crate) fn number_of(self, file_name: &str) -> Option<u64> {
        file_name.strip_suffix(self.suffix())?.parse().ok()
    }

    /// The file's key in the run's storage.
    pub(crate) fn key(self, number: u64) -> String {
        format!("{}/{}", self.folder(), self.file_name(number))
    }
}
