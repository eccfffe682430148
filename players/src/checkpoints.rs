//! Checkpoints in files and in runs.

use std::fs::File;
use std::io::Read;
use std::path::Path;

use andernach_network::Net;
use andernach_network::tensors::FormatError;
use andernach_store::{Run, Series, is_url};
use andernach_support::{Error, Mistake, Result, refuse};

use crate::Warn;

/// Several times the largest net that a config can ask for.
const LARGEST: u64 = 1 << 30;

/// A fault in a file of tensors, as an error that names the file.
pub fn located(error: FormatError, place: String) -> Error {
    match error {
        FormatError::Damaged { fault, .. } => Error::Damaged { place, fault },
        _ => Mistake(format!("{place}: {error}")).into(),
    }
}

pub fn from_file(path: &Path) -> Result<Net> {
    let mut file = Vec::new();
    if is_url(path) {
        let folder = path.parent().unwrap_or(path);
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        let Some(file) = andernach_store::storage(folder)?.get(&name)? else {
            refuse!("there is no net {}; check the address", path.display())
        };
        return Net::decode(&file).map_err(|error| located(error, path.display().to_string()));
    }
    let read = File::open(path).and_then(|source| source.take(LARGEST).read_to_end(&mut file));
    read.map_err(|cause| Error::io("read", path.display(), cause))?;
    Net::decode(&file).map_err(|error| Mistake(format!("{}: {error}", path.display())).into())
}

pub fn at_step(run: &Run, step: u64) -> Result<Option<Net>> {
    let decode =
        |file: Vec<u8>| Net::decode(&file).map_err(|e| located(e, run.place(Series::Nets, step)));
    run.get(Series::Nets, step)?.map(decode).transpose()
}

/// The run's newest whole net. `warn` hears of each newer one that is damaged or missing.
pub fn newest(run: &Run, warn: Warn) -> Result<Net> {
    if let Some(loss) = run.lost_net(&run.latest_progress()?)? {
        warn(&format!("{loss}; using the net before it"));
    }
    'listing: loop {
        for step in run.numbers(Series::Nets)?.into_iter().rev() {
            match at_step(run, step) {
                Ok(Some(net)) => return Ok(net),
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
