//! Loads the variant that a user names.
//!
//! `andernach-rules` parses variants but opens no files. This module reads them for it: a TOML file
//! with all those that it extends, or one section of a Fairy-Stockfish `variants.ini`.

use std::path::Path;

use andernach_rules::{IniFile, Source, Variant};
use andernach_support::{Mistake, refuse, text};

const MAX_MEBIBYTES: u64 = 1;

fn mistake(error: impl ToString) -> Mistake {
    Mistake(error.to_string())
}

/// Reads a TOML file. A name that looks like no path is refused as an unknown builtin variant.
fn read_toml(name: &str, folder: &Path) -> Result<Source, String> {
    if name.split(':').any(is_ini) {
        return Err(format!(
            "{name} cannot be extended; write it as TOML with `variants {name} --toml`"
        ));
    }
    let path = folder.join(name);
    let is_path = path.is_file() || name.contains(['.', '/', '\\']);
    match Variant::builtin(name) {
        Err(lack) if !is_path && Variant::is_unsupported(name) => Err(lack.to_string()),
        Err(unknown) if !is_path => Err(format!("{unknown} (or give the path of a variant file)")),
        _ => Ok(Source {
            text: text::read(&path, MAX_MEBIBYTES).map_err(|error| error.to_string())?,
            place: path.display().to_string(),
        }),
    }
}

/// Reads the file that another extends, whose path starts from that one's folder.
fn read_extended(extending: &Source, name: &str) -> Result<Source, String> {
    read_toml(name, Path::new(&extending.place).parent().unwrap_or(Path::new("")))
}

/// Whether this is the path of a file in Fairy-Stockfish's format.
pub fn is_ini(path: &str) -> bool {
    Path::new(path).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("ini"))
}

pub fn ini_file(path: &Path) -> Result<IniFile, Mistake> {
    let text = text::read(path, MAX_MEBIBYTES).map_err(mistake)?;
    IniFile::parse(Source { place: path.display().to_string(), text }).map_err(mistake)
}

/// The section of this name, or the only one.
fn section(path: &Path, name: Option<&str>) -> Result<Variant, Mistake> {
    let file = ini_file(path)?;
    let names: Vec<&str> = file.names().collect();
    let Some(name) = name.or((names.len() == 1).then(|| names[0])) else {
        let path = path.display();
        refuse!("{path} has {} sections; choose one, as in {path}:{}", names.len(), names[0]);
    };
    file.variant(name).map_err(mistake)
}

/// The variant that a user names: a built-in one, a file, or `FILE.ini:SECTION`. A path starts from
/// this folder.
pub fn variant(name: &str, folder: &Path) -> Result<Variant, Mistake> {
    if let Some((path, section_name)) = name.rsplit_once(':')
        && is_ini(path)
    {
        return section(&folder.join(path), Some(section_name));
    }
    if is_ini(name) {
        return section(&folder.join(name), None);
    }
    if let Ok(builtin) = Variant::builtin(name) {
        return Ok(builtin);
    }
    let source = read_toml(name, folder).map_err(Mistake)?;
    Variant::load(source, read_extended).map_err(mistake)
}
