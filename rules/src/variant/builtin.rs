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

/// The games that Fairy-Stockfish has built in too, by its names for them.
pub const CATALOGUE: [File; 102] = files! {
    "variants/catalogue":
    "3check" "5check" "ai-wok" "almost" "amazon" "antichess" "armageddon" "asean" "atomic"
    "berolina" "breakthrough" "cambodian" "capablanca" "capahouse" "caparandom" "centaur"
    "chancellor" "chaturanga" "checkshogi" "chessgi" "chigorin" "clobber" "clobber10" "codrus"
    "coregal" "courier" "crazyhouse" "dobutsu" "dragon" "embassy" "euroshogi" "extinction"
    "fischerandom" "fox-and-hounds" "gardner" "georgian" "giveaway" "gorogoro" "gothic" "grand"
    "grasshopper" "gustav3" "hoppelpoppel" "horde" "janggi" "janggicasual" "janggimodern"
    "janggitraditional" "janus" "jesonmor" "judkins" "karouk" "kinglet" "kingofthehill" "knightmate"
    "kyotoshogi" "legan" "loop" "losalamos" "losers" "makpong" "makruk" "manchu" "micro" "mini"
    "minishogi" "minixiangqi" "misere" "modern" "newzealand" "nightrider" "nocastle" "nocheckatomic"
    "okisakishogi" "omicron" "opulent" "paradigm" "pawnback" "pawnsideways" "perfect" "placement"
    "pocketknight" "raazuvaa" "racingkings" "seirawan" "shako" "shatranj" "shogi" "shoshogi"
    "shouse" "sittuyin" "sortofalmost" "spartan" "suicide" "tencubed" "threekings" "torishogi"
    "torpedo" "troitzky" "wolf" "xiangqi" "yarishogi"
};

/// The rest of the catalogue.
pub const OTHERS: [File; 6] = files! {
    "variants/catalogue":
    "anti-circe" "circe" "cylinder" "empire" "madrasi" "synochess"
};

/// Well-known games that cannot be defined, after the rule that they need.
const UNSUPPORTED: [(&str, &str); 8] = [
    ("walls that players place", "duck amazons isolation isolation7x7 joust snailtrail petrified"),
    ("stones that turn others over", "ataxx flipello flipello10 flipersi othello reversi"),
    ("a win by connecting", "tictactoe cfour connect4 connectfour gomoku"),
    ("two boards", "bughouse koedem supply alice"),
    ("several moves in a turn", "marseillais progressive"),
    ("hidden pieces", "fogofwar kriegspiel"),
    ("kings that are immune to each other", "atomar"),
    ("mates that depend on the checks before them", "shatar"),
];

/// What to tell a user who asks for one of those.
pub fn why_unsupported(name: &str) -> Option<String> {
    let name = fold_name(name);
    let (rule, _) = UNSUPPORTED.iter().find(|(_, games)| games.split(' ').any(|it| it == name))?;
    Some(format!("{name} needs {rule}, and that rule is not supported"))
}

/// The variant of a file, which is at this index of all the lists together.
fn compiled(index: usize, file: File) -> &'static Variant {
    const COUNT: usize = WITH_NETS.len() + CATALOGUE.len() + OTHERS.len();
    static COMPILED: [OnceLock<Variant>; COUNT] = [const { OnceLock::new() }; COUNT];
    COMPILED[index].get_or_init(|| {
        let source = Source { place: file.name.into(), text: file.text.into() };
        let loaded = source::load(source, find, &|_, name| Err(name.into()));
        loaded.unwrap_or_else(|error| panic!("a built-in variant is faulty: {error}"))
    })
}

/// The variant of this name among the first `count` files.
fn find_among(name: &str, count: usize) -> Option<&'static Variant> {
    // `mini` and `micro` are kinds of shogi, which nobody means by minichess.
    let says_chess = name.trim().to_lowercase().ends_with("chess");
    let name = fold_name(name);
    if says_chess && ["mini", "micro"].contains(&&*name) {
        return None;
    }
    let mut files = WITH_NETS.into_iter().chain(CATALOGUE).chain(OTHERS).take(count).enumerate();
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
