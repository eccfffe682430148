use std::path::Path;

use andernach_rules::Variant;

use crate::Mistake;

/// The variant that a user names.
pub fn variant(name: &str, _folder: &Path) -> Result<Variant, Mistake> {
    Variant::builtin(name).map_err(|error| Mistake(error.to_string()))
}
