use std::path::Path;

use andernach_rules::{Source, Variant};

use crate::{Mistake, text};

fn source(name: &str, folder: &Path) -> Result<Source, String> {
    let path = folder.join(name);
    let is_path = path.is_file() || name.contains(['.', '/', '\\']);
    match Variant::builtin(name) {
        Err(unknown) if !is_path => Err(format!("{unknown} (or give the path of a variant file)")),
        _ => Ok(Source {
            text: text::read(&path, 1).map_err(|e| e.to_string())?,
            place: path.display().to_string(),
        }),
    }
}

/// The variant that a user names: a built-in one, or a file, whose path starts from this folder.
pub fn variant(name: &str, folder: &Path) -> Result<Variant, Mistake> {
    Variant::builtin(name).or_else(|_| {
        let beside = |file: &Source, name: &str| {
            source(name, Path::new(&file.place).parent().unwrap_or(Path::new("")))
        };
        Variant::load(source(name, folder).map_err(Mistake)?, beside)
            .map_err(|error| Mistake(error.to_string()))
    })
}
