use std::path::Path;

use andernach_rules::{IniFile, Source, Variant};
use andernach_support::{Mistake, refuse, text};

fn source(name: &str, folder: &Path) -> Result<Source, String> {
    if name.split(':').any(is_ini) {
        return Err(format!(
            "{name} cannot be extended; write it as TOML with `variants {name} --toml`"
        ));
    }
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

/// Whether this is the path of a file in Fairy-Stockfish's format.
pub fn is_ini(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ini"))
}

pub fn ini_file(path: &Path) -> Result<IniFile, Mistake> {
    let text = text::read(path, 1).map_err(|error| Mistake(error.to_string()))?;
    IniFile::parse(Source { place: path.display().to_string(), text })
        .map_err(|error| Mistake(error.to_string()))
}

/// The section of this name, or the only one.
fn section(path: &Path, name: Option<&str>) -> Result<Variant, Mistake> {
    let file = ini_file(path)?;
    let names: Vec<&str> = file.names().collect();
    let Some(name) = name.or((names.len() == 1).then(|| names[0])) else {
        let path = path.display();
        refuse!("{path} has {} sections; choose one, as in {path}:{}", names.len(), names[0]);
    };
    file.variant(name).map_err(|error| Mistake(error.to_string()))
}

/// The variant that a user names: a built-in one, a file, or `FILE.ini:SECTION`. A path starts from
/// this folder.
pub fn variant(name: &str, folder: &Path) -> Result<Variant, Mistake> {
    match name.rsplit_once(':') {
        Some((path, name)) if is_ini(path) => return section(&folder.join(path), Some(name)),
        _ if is_ini(name) => return section(&folder.join(name), None),
        _ => {}
    }
    Variant::builtin(name).or_else(|_| {
        let beside = |file: &Source, name: &str| {
            source(name, Path::new(&file.place).parent().unwrap_or(Path::new("")))
        };
        Variant::load(source(name, folder).map_err(Mistake)?, beside)
            .map_err(|error| Mistake(error.to_string()))
    })
}
