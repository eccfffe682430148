//! The variants whose files are part of the program.

use std::sync::OnceLock;

use super::source::{self, Source};
use super::{Variant, fold_name};

macro_rules! files {
    ($folder:literal: $($name:literal)*) => {
        [$(($name, include_str!(concat!("../../", $folder, "/", $name, ".toml")))),*]
    };
}

/// The variants that have nets.
pub const FILES: [(&str, &str); 8] = files! {
    "variants":
    "neo-andernach" "andernach" "anti-andernach" "super-andernach" "chess" "nachtmahr" "amiral"
    "bachelor-nearlydouble"
};

pub const CATALOGUE: [(&str, &str); 71] = files! {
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

/// Each is compiled when it is first asked for.
fn compiled(index: usize, (place, text): (&str, &str)) -> &'static Variant {
    const COUNT: usize = FILES.len() + CATALOGUE.len();
    static COMPILED: [OnceLock<Variant>; COUNT] = [const { OnceLock::new() }; COUNT];
    COMPILED[index].get_or_init(|| {
        let source = Source { place: place.into(), text: text.into() };
        let loaded = source::load(source, find, &|_, name| Err(name.into()));
        loaded.unwrap_or_else(|error| panic!("a built-in variant is faulty: {error}"))
    })
}

fn find_among(name: &str, count: usize) -> Option<&'static Variant> {
    let name = fold_name(name);
    let mut files = FILES.into_iter().chain(CATALOGUE).take(count).enumerate();
    files
        .find(|(_, (known, _))| fold_name(known) == name)
        .map(|(index, file)| compiled(index, file))
}

pub fn find(name: &str) -> Option<&'static Variant> {
    find_among(name, usize::MAX)
}

fn find_with_net(name: &str) -> Option<&'static Variant> {
    find_among(name, FILES.len())
}

/// Why this variant may not have its name. The catalogue's names are free for all.
pub fn name_conflict(variant: &Variant) -> Option<String> {
    let builtin = find_with_net(variant.name()).filter(|&builtin| builtin != variant)?;
    Some(format!(
        "the built-in {} has this name and other rules; set name to one of your own",
        builtin.name()
    ))
}
