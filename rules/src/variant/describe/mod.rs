//! A variant's rules in words.
//!
//! Each family of rules gives one paragraph. A sentence or a paragraph about a rule that the
//! variant lacks is the empty string, and is dropped when they are joined.

mod endings;
mod families;
mod moves;
mod way;

use super::{Variant, region};
use crate::piece::RoleSet;
use crate::{ByColor, Color, SquareSet};

/// Joins the sentences that are not empty.
fn paragraph<S: AsRef<str>>(sentences: impl IntoIterator<Item = S>) -> String {
    let sentences: Vec<S> = sentences.into_iter().collect();
    let kept = sentences.iter().map(AsRef::as_ref).filter(|sentence| !sentence.is_empty());
    kept.collect::<Vec<_>>().join(" ")
}

/// The sentence if the rule holds, and else nothing.
fn only_if(holds: bool, sentence: impl Into<String>) -> String {
    if holds { sentence.into() } else { String::new() }
}

/// The words for both sides, or for each if they differ.
fn by_side(words: impl Fn(Color) -> String) -> String {
    match Color::ALL.map(words) {
        [white, black] if white == black => white,
        [white, black] => format!("{white} for White, and {black} for Black"),
    }
}

impl Variant {
    /// The names of the pieces, joined by "or".
    fn name_roles(&self, roles: RoleSet) -> String {
        let mut names: Vec<&str> = Vec::new();
        for kind in self.roles().filter(|&role| roles.contains(role)).map(|role| self.kind(role)) {
            if kind.appears && !names.contains(&&*kind.name) {
                names.push(&kind.name);
            }
        }
        match &names[..] {
            _ if roles == RoleSet::ALL => "piece".into(),
            [] => "nothing".into(),
            [only] => only.to_string(),
            [others @ .., last] => format!("{} or {last}", others.join(", ")),
        }
    }

    fn name_regions(&self, regions: ByColor<SquareSet>) -> String {
        by_side(|color| region::describe(self.grid(), regions[color]))
    }

    /// Makes "an elephant" of "a elephant". A name that starts with u may need either.
    fn mend_articles(&self, mut text: String) -> String {
        let names = self.pieces().iter().map(|kind| &kind.name);
        for name in names.filter(|name| name.starts_with(['a', 'e', 'i', 'o'])) {
            text = text.replace(&format!(" a {name}"), &format!(" an {name}"));
            text = text.replace(&format!("A {name}"), &format!("An {name}"));
        }
        text
    }

    /// The rules apart from the pieces' moves, in a few paragraphs.
    pub fn describe(&self) -> Vec<String> {
        let paragraphs = [
            self.describe_colors(),
            self.describe_royalty(),
            self.describe_pawns(),
            self.describe_pieces(),
            self.describe_castling(),
            self.describe_captures(),
            self.describe_conditions(),
            paragraph([
                self.describe_drops(),
                self.describe_placing(),
                self.describe_gates().into(),
            ]),
            self.describe_endings(),
        ];
        paragraphs
            .into_iter()
            .filter(|it| !it.is_empty())
            .map(|it| self.mend_articles(it))
            .collect()
    }
}
