//! The variants whose files are part of the program.
//!
//! Their text is included at compile time, and each is read like any other file when it is first
//! asked for. One may extend another.

use std::sync::OnceLock;

use super::source::{self, Source};
use super::{Variant, fold_name};

#[derive(Clone, Copy)]
pub struct File {
    pub name: &'static str,
    text: &'static str,
}

/// The files of these names in one of the crate's folders.
macro_rules! files {
    ($folder:literal: $($name:literal)*) => {
        [$(File {
            name: $name,
            text: include_str!(concat!("../../", $folder, "/", $name, ".toml")),
        }),*]
    };
}

/// The variants that have nets.
pub const WITH_NETS: [File; 8] = files! {
    "variants":
    "neo-andernach" "andernach" "anti-andernach" "super-andernach" "chess" "nachtmahr" "amiral"
    "bachelor-nearlydouble"
};

/// The others, by the names that Fairy-Stockfish gives them.
pub const CATALOGUE: [File; 71] = files! {
    "variants/catalogue":
    "3check" "5check" "almost" "amazon" "antichess" "atomic" "berolina" "breakthrough"
    "capablanca" "capahouse" "caparandom" "centaur" "chancellor" "chaturanga" "chessgi" "chigorin"
    "clobber" "clobber10" "codrus" "coregal" "courier" "crazyhouse" "dobutsu" "dragon" "embassy"
    "extinction" "fischerandom" "fox-and-hounds" "gardner" "georgian" "giveaway" "gothic" "grand"
    "grasshopper" "gustav3" "hoppelpoppel" "horde" "janus" "jesonmor" "kinglet" "kingofthehill"
    "knightmate" "legan" "loop" "losalamos" "losers" "misere" "modern" "newzealand" "nightrider"
    "nocastle" "nocheckatomic" "omicron" "opulent" "paradigm" "pawnback" "pawnsideways" "perfect"
    "pocketknight" "raazuvaa" "racingkings" "shako" "shatranj" "sortofalmost" "spartan" "suicide"
    "tencubed" "threekings" "torpedo" "troitzky" "wolf"
};

/// The variant of a file, which is at this index of both lists together.
fn compiled(index: usize, file: File) -> &'static Variant {
    const COUNT: usize = WITH_NETS.len() + CATALOGUE.len();
    static COMPILED: [OnceLock<Variant>; COUNT] = [const { OnceLock::new() }; COUNT];
    COMPILED[index].get_or_init(|| {
        let source = Source { place: file.name.into(), text: file.text.into() };
        let loaded = source::load(source, find, &|_, name| Err(name.into()));
        loaded.unwrap_or_else(|error| panic!("a built-in variant is faulty: {error}"))
    })
}

/// The variant of this name among the first `count` files.
fn find_among(name: &str, count: usize) -> Option<&'static Variant> {
    let name = fold_name(name);
    let mut files = WITH_NETS.into_iter().chain(CATALOGUE).take(count).enumerate();
    let (index, file) = files.find(|(_, file)| fold_name(file.name) == name)?;
    Some(compiled(index, file))
}

pub fn find(name: &str) -> Option<&'static Variant> {
    find_among(name, usize::MAX)
}

fn find_with_net(name: &str) -> Option<&'static Variant> {
    find_among(name, WITH_NETS.len())
}

/// Why this variant may not have its name. The catalogue's names are free for all.
pub fn name_conflict(variant: &Variant) -> Option<String> {
    let builtin = find_with_net(variant.name()).filter(|&builtin| builtin != variant)?;
    Some(format!(
        "the built-in {} has this name and other rules; set name to one of your own",
        builtin.name()
    ))
}
