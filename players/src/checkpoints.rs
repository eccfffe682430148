//! Reads nets from checkpoint files and from runs, on this machine or in a bucket.
//!
//! A run may be read while it trains, and may have lost files. So [`newest`] goes back through its
//! nets until it finds one that is whole.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use andernach_files::is_url;
use andernach_network::tensors::FormatError;
use andernach_network::{Checkpoint, Net};
use andernach_store::{Run, Series};
use andernach_support::{Error, Mistake, Result, refuse};

use crate::Warn;

/// Several times the largest net that a config can ask for.
const MAX_FILE_BYTES: u64 = 1 << 30;

/// A fault in a file of tensors, as an error that names the file.
pub fn error_at(error: FormatError, place: String) -> Error {
    match error {
        FormatError::Damaged { fault, .. } => Error::Damaged { place, fault },
        _ => Mistake(format!("{place}: {error}")).into(),
    }
}

/// The net in a checkpoint at this path or address.
pub fn from_file(path: &Path) -> Result<Net> {
    Ok(read(path)?.net)
}

/// The checkpoint at this path or address.
pub fn read(path: &Path) -> Result<Checkpoint> {
    if is_url(path) {
        let folder = path.parent().unwrap_or(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(file) = andernach_store::storage(folder)?.get(&name)? else {
            refuse!("there is no net {}; check the address", path.display())
        };
        return Checkpoint::decode(&file)
            .map_err(|error| error_at(error, path.display().to_string()));
    }
    let mut file = Vec::new();
    let read =
        File::open(path).and_then(|source| source.take(MAX_FILE_BYTES).read_to_end(&mut file));
    read.map_err(|cause| Error::io("read", path.display(), cause))?;
    Checkpoint::decode(&file)
        .map_err(|error| Mistake(format!("{}: {error}", path.display())).into())
}

/// None if the run has no checkpoint of this training step.
pub fn at_step(run: &Run, step: u64) -> Result<Option<Net>> {
    Ok(read_step(run, step)?.map(|checkpoint| checkpoint.net))
}

fn read_step(run: &Run, step: u64) -> Result<Option<Checkpoint>> {
    let Some(file) = run.get(Series::Nets, step)? else { return Ok(None) };
    Checkpoint::decode(&file)
        .map(Some)
        .map_err(|error| error_at(error, run.place(Series::Nets, step)))
}

/// The run's newest whole net. `warn` hears of each newer one that is damaged or missing.
pub fn newest(run: &Run, warn: Warn) -> Result<Net> {
    Ok(read_newest(run, warn)?.net)
}

/// [`newest`], with its file.
pub fn read_newest(run: &Run, warn: Warn) -> Result<Checkpoint> {
    if let Some(missing) = run.lost_net(&run.latest_progress()?)? {
        warn(&format!("{missing}; using the net before it"));
    }
    'listing: loop {
        for step in run.numbers(Series::Nets)?.into_iter().rev() {
            match read_step(run, step) {
                Ok(Some(checkpoint)) => return Ok(checkpoint),
                // The trainer has just replaced it with a newer one.
                Ok(None) if !run.numbers(Series::Nets)?.contains(&step) => continue 'listing,
                Ok(None) => {}
                Err(error @ Error::Damaged { .. }) => {
                    warn(&format!("{error}; using the net before it"))
                }
                Err(error) => return Err(error),
            }
        }
        refuse!("{} has no whole net; train it further", run.location());
    }
}
