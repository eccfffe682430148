//! Works out a game's rules from its tags.
//!
//! `Definition` or `Variant` gives the variant, and `Rules` changes it. Sites also mark a shuffled
//! start in two ways of their own: by "960" at the end of the name, or only by a `FEN` whose
//! castling rights are those of a shuffled start.

use super::{Entry, Error};
use crate::fen::Fields;
use crate::variant::fold_name;
use crate::{Game, Variant, VariantError};

/// What Lichess, Chess.com, FICS and python-chess call the built-in variants. These count only in a
/// tag, so they stay free as names for users' own variants.
const SITE_NAMES: [(&str, &[&str]); 12] = [
    ("chess", &["Classical", "From Position", "Odds", "Orthodox", "Blitz", "Lightning", "Untimed"]),
    ("fischerandom", &["960", "FRC", "DFRC", "Freestyle", "Chess9LX", "wild/fr"]),
    ("antichess", &["Anti"]),
    ("atomic", &["Atom"]),
    ("crazyhouse", &["ZH", "House"]),
    ("kingofthehill", &["KOTH"]),
    ("racingkings", &["Racing", "Race"]),
    ("caparandom", &["Capablanca Random", "CRC"]),
    ("seirawan", &["S-Chess", "SHarper"]),
    ("cambodian", &["Ouk", "Ouk Chaktrang", "Ouk Chatrang"]),
    ("micro", &["Micro Shogi"]),
    ("makruk", &["Thai"]),
];

/// What a game is taken for if its tags give no variant.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Untagged {
    /// Chess, as PGN's standard has it.
    Chess,
    /// The variant that the caller gives, as when the user has asked for one.
    Given,
}

/// None if the variant's start cannot be shuffled.
fn shuffled(variant: &Variant) -> Option<Variant> {
    variant.with_rule("shuffle=true").ok()
}

fn by_name(name: &str, given: &Variant) -> Result<Variant, VariantError> {
    if given.is_named(name) {
        return Ok(given.clone());
    }
    Variant::builtin(name).or_else(|unknown| {
        let folded = fold_name(name);
        let is_meant = |names: &[&str]| names.iter().any(|name| fold_name(name) == folded);
        let (own_name, _) = SITE_NAMES.iter().find(|(_, names)| is_meant(names)).ok_or(unknown)?;
        by_name(own_name, given)
    })
}

/// Also reads `Atomic960` and its like.
fn by_site_name(name: &str, given: &Variant) -> Result<Variant, VariantError> {
    by_name(name, given).or_else(|unknown| {
        let stem = name.strip_suffix("960").and_then(|stem| by_name(stem, given).ok());
        let unshuffled = stem.ok_or(unknown)?;
        Ok(shuffled(&unshuffled).unwrap_or(unshuffled))
    })
}

/// The variant with its start shuffled, if only then all the FEN's castling rights can be used.
fn shuffled_for(variant: &Variant, fen: &str) -> Option<Variant> {
    let usable_rights = |variant: &Variant| {
        Game::from_fen(variant, fen).map_or(0, |game| game.castling().iter().count())
    };
    let claimed_rights = Fields::split(fen)?.castling.matches(char::is_alphabetic).count();
    if claimed_rights == 0 || variant.options().shuffle || usable_rights(variant) == claimed_rights
    {
        return None;
    }
    shuffled(variant).filter(|shuffled| usable_rights(shuffled) == claimed_rights)
}

/// Whether both are one shuffled game under two names, as `fischerandom` and shuffled chess are.
fn is_same_shuffled_game(a: &Variant, b: &Variant) -> bool {
    a.options().shuffle
        && a.options() == b.options()
        && a.layout() == b.layout()
        && a.start() == b.start()
}

impl Entry {
    fn variant_name(&self) -> Option<&str> {
        self.tag("Variant").filter(|name| !["", "?", "-"].contains(name))
    }

    /// Whether the tags name or define a variant.
    pub fn has_variant(&self) -> bool {
        self.variant_name().is_some() || self.tag("Definition").is_some()
    }

    /// The variant that the tags define or name, before their changes to its rules.
    fn named_variant(&self, given: &Variant, untagged: Untagged) -> Result<Variant, String> {
        match self.tag("Definition") {
            Some(text) if given.inline_definition() == Some(text) => return Ok(given.clone()),
            Some(text) => {
                return self.last_definition.compile(text).map_err(|error| {
                    format!(
                        "in the Definition tag, {error}; or remove it and give the variant's file"
                    )
                });
            }
            None => {}
        }
        let named = match (self.variant_name(), untagged) {
            (Some(name), _) => by_site_name(name, given),
            (None, Untagged::Chess) => by_name("chess", given),
            (None, Untagged::Given) => Ok(given.clone()),
        };
        named.map_err(|error| format!("{error}; or give its file as the variant"))
    }

    /// The variant that the tags give. `given` serves if they define none, and name it or none.
    pub fn variant(&self, given: &Variant) -> Result<Variant, Error> {
        self.variant_assuming(given, Untagged::Given)
    }

    /// As [`Entry::variant`], with a choice of what a game with no `Variant` tag is.
    pub fn variant_assuming(&self, given: &Variant, untagged: Untagged) -> Result<Variant, Error> {
        let named = self.named_variant(given, untagged);
        let mut variant = named.map_err(|fault| self.error(self.first_line, fault))?;
        if let Some(rules) = self.tag("Rules")
            && rules != variant.changed_rules().join(" ")
        {
            let changed =
                variant.as_defined().and_then(|it| it.with_rules(rules.split_whitespace()));
            variant = changed.map_err(|error| self.error(self.first_line, error))?;
        }
        if let Some(shuffled) = self.tag("FEN").and_then(|fen| shuffled_for(&variant, fen)) {
            variant = shuffled;
        }
        Ok(if is_same_shuffled_game(&variant, given) { given.clone() } else { variant })
    }
}
