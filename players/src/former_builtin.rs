//! Finds the net that `builtin` stood for when a measurement began, after an upgrade has changed it.

use andernach_files::out::OutFolder;
use andernach_network::Checkpoint;
use andernach_support::Result;
use serde_json::Value;

use crate::{BUILTIN, checkpoints};

pub enum FormerBuiltin {
    /// From the folder's copy.
    Kept(Box<Checkpoint>),
    /// The folder is read-only, so its games can do without it.
    Gone { checksum: String },
}

impl FormerBuiltin {
    /// For the net at this place of the folder's `stored` terms, which the command calls `name` and
    /// which now has the checksum `present`. None unless it is `builtin`, and has changed.
    pub fn find(
        folder: &OutFolder,
        stored: &Value,
        place: usize,
        name: &str,
        present: Option<&str>,
        note: &dyn Fn(&str),
    ) -> Result<Option<FormerBuiltin>> {
        let Some((checksum, present)) = stored["nets"][place].as_str().zip(present) else {
            return Ok(None);
        };
        let was_builtin = stored["net_names"][place].as_str().is_none_or(|then| then == BUILTIN);
        if name != BUILTIN || !was_builtin || checksum == present {
            return Ok(None);
        }
        let copy = folder.net_copy(checksum);
        if copy.is_file() {
            note(&format!("the builtin net has changed, so this uses {}", copy.display()));
            return Ok(Some(FormerBuiltin::Kept(checkpoints::read(&copy)?.into())));
        }
        Ok(folder.is_read_only().then(|| FormerBuiltin::Gone { checksum: checksum.into() }))
    }
}
