//! What a trainer does about a damaged file, and about another trainer on the same run.

use andernach_store::{Run, Series};
use andernach_support::{Error, Mistake, Observer};
use anyhow::Result;

/// What was read from a file, or nothing if it was damaged, in which case it is moved away.
pub fn set_aside<T>(
    run: &Run,
    observer: &dyn Observer,
    series: Series,
    number: u64,
    read: andernach_support::Result<Option<T>>,
) -> Result<Option<T>> {
    let Err(damage @ Error::Damaged { .. }) = read else { return Ok(read?) };
    if let Some(place) = run.set_aside(series, number)? {
        observer.warn(&format!("{damage}; it is now {place}, and training goes on without it"));
    }
    Ok(None)
}

/// The refusal to start on a run that another trainer has.
pub fn in_use(location: impl std::fmt::Display) -> Mistake {
    Mistake(format!("another trainer is using {location}; stop it, or choose another --run"))
}

/// The refusal to go on, once another trainer has written a file that was this one's to write.
pub fn taken_over(run: &Run) -> Mistake {
    Mistake(format!("another trainer has taken over {}, so this one stops", run.location()))
}
