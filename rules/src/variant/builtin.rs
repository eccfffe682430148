//! The variants whose files are part of the program, and the loading of files that extend them.
//!
//! Their text is included at compile time, and each is read like any other file when it is first
//! asked for. One may extend another.

use std::sync::OnceLock;

use super::source::{self, Source};
use super::{Variant, VariantError, fold_name};
use crate::suggest::unknown;

#[derive(Clone, Copy)]
struct File {
    name: &'static str,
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

/// The project's own variants, whose names no other variant may have.
const OWN: [File; 8] = files! {
    "variants":
    "neo-andernach" "andernach" "anti-andernach" "super-andernach" "chess" "nachtmahr" "amiral"
    "bachelor-nearlydouble"
};

/// The games that Fairy-Stockfish has built in too, by its names for them.
const CATALOGUE: [File; 102] = files! {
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
const OTHERS: [File; 6] = files! {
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
    const COUNT: usize = OWN.len() + CATALOGUE.len() + OTHERS.len();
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
    let mut files = OWN.into_iter().chain(CATALOGUE).chain(OTHERS).take(count).enumerate();
    let (index, file) = files.find(|(_, file)| fold_name(file.name) == name)?;
    Some(compiled(index, file))
}

pub fn find(name: &str) -> Option<&'static Variant> {
    find_among(name, usize::MAX)
}

fn find_own(name: &str) -> Option<&'static Variant> {
    find_among(name, OWN.len())
}

/// Why this variant may not have its name. The catalogue's names are free for all.
pub fn name_conflict(variant: &Variant) -> Option<String> {
    let builtin = find_own(variant.name()).filter(|&builtin| builtin != variant)?;
    Some(format!(
        "the built-in {} has this name and other rules; set name to one of your own",
        builtin.name()
    ))
}

impl Variant {
    /// The names of the built-in variants that are not in the catalogue, the default first.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        OWN.into_iter().map(|file| file.name)
    }

    /// The names of the other built-in variants, which are Fairy-Stockfish's where it has them.
    pub fn catalogue_names() -> impl Iterator<Item = &'static str> {
        let mut names: Vec<&str> = Variant::fairy_stockfish_names().collect();
        names.extend(OTHERS.map(|file| file.name));
        names.sort_unstable();
        names.into_iter()
    }

    /// Those of the catalogue that are built into Fairy-Stockfish too.
    #[doc(hidden)]
    pub fn fairy_stockfish_names() -> impl Iterator<Item = &'static str> {
        CATALOGUE.into_iter().map(|file| file.name)
    }

    /// A built-in variant. Its name ignores case, spaces, hyphens and a trailing "chess".
    pub fn builtin(name: &str) -> Result<Variant, VariantError> {
        find(name).cloned().ok_or_else(|| {
            let names: Vec<&str> =
                Variant::builtin_names().chain(Variant::catalogue_names()).collect();
            VariantError(why_unsupported(name).unwrap_or(unknown("variant", name, &names)))
        })
    }

    /// Whether this names a well-known game that needs a rule which no file can give.
    #[doc(hidden)]
    pub fn is_unsupported(name: &str) -> bool {
        why_unsupported(name).is_some()
    }

    /// Reads a variant file. If it extends one that is not built in, `find` gets the file that says
    /// so and the name that it gives.
    ///
    /// ```
    /// # use andernach_rules::{Game, Source, Variant};
    /// let text = "extends = 'nachtmahr'\n[rules]\nphases = ['andernach']".into();
    /// let source = Source { place: "turncoats.toml".into(), text };
    /// let variant = Variant::load(source, |_, name| Err(format!("there is no {name}")))?;
    /// assert_eq!((variant.name(), variant.pieces().len()), ("turncoats", 9));
    /// # Ok::<(), andernach_rules::VariantError>(())
    /// ```
    pub fn load(
        source: Source,
        find: impl Fn(&Source, &str) -> Result<Source, String>,
    ) -> Result<Variant, VariantError> {
        let variant = source::load(source.clone(), self::find, &find)?;
        match name_conflict(&variant) {
            Some(fault) => Err(source.refuse_key("name", fault)),
            None => Ok(variant),
        }
    }
}

/// Neo-Andernach.
impl Default for Variant {
    fn default() -> Variant {
        Variant::builtin(OWN[0].name).expect("the built-in variants are sound")
    }
}
