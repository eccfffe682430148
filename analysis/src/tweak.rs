//! What one `--compare` means: changes to a rule set, and perhaps the name of another to change.
//!
//! A change is `KEY=VALUE`. Its key is an option, as `--rule` takes it, or a key of a variant file,
//! such as `start` or `pieces.Q.moves`. The latter make a new variant, which extends the old one.

use andernach_rules::{Source, Variant};
use andernach_support::{Mistake, refuse};
use anyhow::Result;
use toml::{Table, Value};
use xxhash_rust::xxh3::xxh3_64;

/// The one key of a variant file that `--compare` cannot set, since a tweak extends its base.
const EXTENDS: &str = "extends";
/// The most characters of a new variant's name before its hash. A name may have 40.
const LONGEST_STEM: usize = 35;
/// How the description of a variant that is made here begins.
const DESCRIPTION: &str = "This is a tweak of";

/// The text of one `--compare`, in its parts.
#[derive(Debug, Default, PartialEq)]
pub struct Tweak {
    /// The variant to change, if it is not the first rule set.
    pub base: Option<String>,
    /// Each as `KEY=VALUE`.
    rules: Vec<String>,
    /// Keys of a variant file, with their values.
    entries: Vec<(String, String)>,
}

/// The parts of a key, as a variant file spells them: a piece's letter in upper case, and all else in
/// lower.
fn path_of(key: &str) -> Vec<String> {
    let fold = |part: &str| match part.len() {
        1 => part.to_uppercase(),
        _ => part.to_lowercase().replace('-', "_"),
    };
    key.split('.').map(fold).collect()
}

/// No option has the name of a file's key.
fn is_file_key(key: &str) -> bool {
    let first = &*path_of(key)[0];
    key.contains('.') || first != EXTENDS && Variant::FILE_KEYS.contains(&first)
}

/// Whether it is a string, a list or a table of TOML that has not ended yet.
fn is_open(value: &str) -> bool {
    value.starts_with(['"', '\'', '[', '{']) && value.parse::<Value>().is_err()
}

/// Whether [`Tweak::apply`] made it.
pub(crate) fn is_made_here(variant: &Variant) -> bool {
    variant.description().starts_with(DESCRIPTION)
}

impl Tweak {
    /// A value of a file's key goes on to the next `KEY=`, so a FEN needs no quotes.
    pub fn parse(text: &str) -> Tweak {
        let text = text.split('=').map(str::trim).collect::<Vec<_>>().join("=");
        let mut tweak = Tweak::default();
        let mut name = Vec::new();
        let mut is_in_entry = false;
        for word in text.split_whitespace() {
            let value = tweak.entries.last_mut().filter(|_| is_in_entry).map(|(_, value)| value);
            match (value, word.split_once('=')) {
                (Some(value), assignment) if assignment.is_none() || is_open(value) => {
                    *value += &format!(" {word}");
                }
                (_, None) => name.push(word),
                (_, Some((key, value))) => {
                    is_in_entry = is_file_key(key);
                    match is_in_entry {
                        true => tweak.entries.push((key.into(), value.into())),
                        false => tweak.rules.push(word.into()),
                    }
                }
            }
        }
        Tweak { base: (!name.is_empty()).then(|| name.join(" ")), ..tweak }
    }

    pub fn apply(&self, base: &Variant) -> Result<Variant> {
        let mut variant = if self.entries.is_empty() { base.clone() } else { self.extend(base)? };
        for rule in &self.rules {
            variant = variant.with_rule(rule)?;
        }
        Ok(variant)
    }

    /// The same for the same changes, so that a resumed study knows its rule sets again.
    fn name(&self, base: &Variant, changes: &str) -> String {
        let key = self.entries[0].0.replace(|c: char| !c.is_ascii_alphanumeric(), "-");
        let stem: String = format!("{}-{key}", base.name()).chars().take(LONGEST_STEM).collect();
        format!("{stem}-{:04x}", xxh3_64(changes.as_bytes()) as u16)
    }

    /// Loads a file that extends the base, and has each of its top-level keys that changes.
    fn extend(&self, base: &Variant) -> Result<Variant> {
        let changes: Vec<String> =
            self.entries.iter().map(|(key, value)| format!("{key}={value}")).collect();
        let changes = changes.join(" ");
        let base_file = Source { place: base.to_string(), text: base.to_toml() };
        let mut whole: Table = base_file.text.parse()?;
        let mut file = Table::new();
        file.insert("extends".into(), "./base".into());
        file.insert("name".into(), self.name(base, &changes).into());
        for (key, value) in &self.entries {
            if is_open(value) {
                refuse!("{key}={value} is not a whole value; close its quotes and brackets");
            }
            let path = path_of(key);
            let value = value.parse().unwrap_or_else(|_| Value::from(value.as_str()));
            set(&mut whole, &path, value).ok_or_else(|| {
                Mistake(format!("{key} is inside a value that has no keys; give that value whole"))
            })?;
            file.insert(path[0].clone(), whole[&path[0]].clone());
        }
        // It lists every change, and so also a description that the user has given.
        file.insert("description".into(), format!("{DESCRIPTION} {base}, with {changes}").into());
        let source = Source { place: String::new(), text: file.to_string() };
        Variant::load(source, |_, _| Ok(base_file.clone())).map_err(|error| {
            // The user never saw this file, so its line number would not help.
            let fault = error.to_string();
            let fault = fault.split_once(": ").map_or(&*fault, |(_, fault)| fault);
            Mistake(format!("{changes}: {fault}")).into()
        })
    }
}

/// None if the path leads through something that is no table.
fn set(table: &mut Table, path: &[String], value: Value) -> Option<()> {
    let (key, rest) = path.split_first()?;
    if rest.is_empty() {
        table.insert(key.clone(), value);
        return Some(());
    }
    let inner = table.entry(key).or_insert_with(|| Table::new().into());
    // `A = "BN"` is short for `A = { moves = "BN" }`.
    if key.len() == 1 && inner.is_str() {
        *inner = Table::from_iter([("moves".into(), inner.clone())]).into();
    }
    set(inner.as_table_mut()?, rest, value)
}

#[cfg(test)]
mod tests {
    use andernach_rules::Game;

    use super::*;

    fn tweaked(base: &str, text: &str) -> Result<Variant> {
        Tweak::parse(text).apply(&Variant::builtin(base).unwrap())
    }

    #[test]
    fn a_value_may_have_spaces_and_a_name_may_stand_anywhere_else() {
        let text = "king of the hill start = 4k3/8/4K3 w - - pieces.G={ name = 'g', moves = 'B' } \
                    stalemate=loss";
        let entries = [("start", "4k3/8/4K3 w - -"), ("pieces.G", "{ name='g', moves='B' }")];
        let expected = Tweak {
            base: Some("king of the hill".into()),
            rules: vec!["stalemate=loss".into()],
            entries: entries.map(|(key, value)| (key.into(), value.into())).into(),
        };
        assert_eq!(Tweak::parse(text), expected);
        assert_eq!(Tweak::parse("stalemate=loss chess").base.unwrap(), "chess");
    }

    #[test]
    fn any_key_of_a_file_changes_the_game_and_leaves_the_rest() {
        let first_moves = |text| Game::new(&tweaked("chess", text).unwrap()).legal_moves().len();
        assert_eq!(first_moves("pieces.q.Moves=QN"), 22);
        assert_eq!(first_moves("start=4k3/8/8/8/8/8/P7/4K3 w - - 0 1"), 7);
        assert_eq!(first_moves("start=2k/3/3/3/R1K"), 8);
        let amazon = tweaked("chess", "pieces.Q.moves=QN stalemate=loss").unwrap();
        assert_eq!(amazon.kind(amazon.role('Q').unwrap()).name, "queen");
        assert!(is_made_here(&amazon) && amazon.changed_rules() == ["stalemate=loss"]);
        assert_eq!(amazon, tweaked("chess", "stalemate=loss pieces.Q.moves=QN").unwrap());
        assert_eq!(
            tweaked("chess", "name=hill reach.pieces=K reach.squares=d4 e4").unwrap().name(),
            "hill"
        );
    }

    #[test]
    fn every_key_of_a_file_is_told_from_the_options() {
        let options = Variant::default().options().entries();
        for key in Variant::FILE_KEYS.iter().filter(|&&key| key != EXTENDS) {
            assert_eq!(Tweak::parse(&format!("{key}=1")).entries.len(), 1, "{key}");
            assert!(options.iter().all(|(option, _)| option != key), "{key}");
        }
        assert!(tweaked("chess", "wrap=true").unwrap().grid().wraps());
        let described = tweaked("chess", "description=Mine wrap=true").unwrap();
        assert!(is_made_here(&described) && described.description().contains("Mine"));
    }

    #[test]
    fn a_fault_names_its_change() {
        let fault = |text| tweaked("chess", text).unwrap_err().to_string();
        assert!(fault("pieces.Q.movs=B").starts_with("pieces.Q.movs=B: "));
        assert!(fault("pieces.Q={ moves='B'").contains("close its quotes and brackets"));
        assert!(fault("start.x=1").contains("has no keys"));
        assert!(fault("stalemat=loss").contains("stalemate"));
    }
}
