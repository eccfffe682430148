//! The names of variants and pieces, which may be in any script.
//!
//! A name is limited to characters that are safe in a path, a PGN tag or a web page. Two names are
//! the same if [`fold_name`] makes them so.

#[cfg(all(target_family = "wasm", feature = "host-unicode"))]
mod host_unicode;

#[cfg(not(all(target_family = "wasm", feature = "host-unicode")))]
use unicode_normalization::{UnicodeNormalization, char::is_combining_mark};

#[cfg(all(target_family = "wasm", feature = "host-unicode"))]
use self::host_unicode::{UnicodeNormalization, is_combining_mark};

/// The most characters in a name, with accents composed.
const LONGEST: usize = 40;
const APOSTROPHES: [char; 2] = ['\'', '’'];
/// Persian and the Indic scripts spell with these.
const JOINERS: [char; 2] = ['\u{200c}', '\u{200d}'];

/// What an error says that a name must be.
pub const WANTED: &str = "up to 40 letters, digits, spaces, hyphens and apostrophes";

fn is_part_of_word(c: char) -> bool {
    c.is_alphanumeric() || is_combining_mark(c) || APOSTROPHES.contains(&c) || JOINERS.contains(&c)
}

pub fn is_name(text: &str) -> bool {
    text.chars().all(|c| is_part_of_word(c) || " -_".contains(c))
        && text.contains(char::is_alphanumeric)
        && text.nfc().count() <= LONGEST
}

/// The name of a variant that has none but its file's.
pub fn from_path(path: &str) -> String {
    let file = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let stem = file.split('.').find(|part| !part.is_empty()).unwrap_or("variant");
    stem.nfc().take(LONGEST).map(|c| if is_part_of_word(c) { c } else { '-' }).collect()
}

/// A name without what does not tell names apart: case, spaces, hyphens, apostrophes, whether
/// accents are composed, and a trailing "chess".
pub fn fold_name(name: &str) -> String {
    let is_kept = |c: &char| !c.is_whitespace() && !"-_".contains(*c) && !APOSTROPHES.contains(c);
    let folded: String = name.nfc().filter(is_kept).flat_map(char::to_lowercase).collect();
    match folded.strip_suffix("chess").filter(|stem| !stem.is_empty()).unwrap_or(&folded) {
        "standard" | "normal" => "chess".into(),
        "threecheck" => "3check".into(),
        "fivecheck" => "5check".into(),
        "chess960" | "fischerrandom" => "fischerandom".into(),
        stem => stem.into(),
    }
}
