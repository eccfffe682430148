//! The variants whose files are part of the program.

use std::sync::OnceLock;

use super::source::{self, Source};
use super::{Variant, fold_name};

macro_rules! files {
    ($($name:literal),*) => {
        [$(($name, include_str!(concat!("../../../configs/variants/", $name, ".toml")))),*]
    };
}

pub const FILES: [(&str, &str); 8] = files![
    "neo-andernach",
    "andernach",
    "anti-andernach",
    "super-andernach",
    "chess",
    "nachtmahr",
    "amiral",
    "bachelor-nearlydouble"
];

pub fn find(name: &str) -> Option<&'static Variant> {
    static COMPILED: [OnceLock<Variant>; FILES.len()] = [const { OnceLock::new() }; FILES.len()];
    let name = fold_name(name);
    let index = FILES.iter().position(|(known, _)| fold_name(known) == name)?;
    Some(COMPILED[index].get_or_init(|| {
        let (place, text) = FILES[index];
        let loaded = source::load(Source { place: place.into(), text: text.into() }, &|_, name| {
            Err(name.into())
        });
        loaded.unwrap_or_else(|error| panic!("a built-in variant is faulty: {error}"))
    }))
}
