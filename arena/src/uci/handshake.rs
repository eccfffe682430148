//! Starts an engine, and makes sure that it will play the game that the match is of.
//!
//! An engine that plays another game soon makes an illegal move, and its opponent's wins would then
//! pass for strength. So one that cannot be told the game is refused, unless the user vouches for
//! it.

use andernach_rules::Variant;
use andernach_rules::suggest::quoted;

use super::process::{Process, READY_TIMEOUT};
use super::{EngineSetup, OWN_NAME, RULES_OPTION};

const VARIANT_OPTION: &str = "UCI_Variant";
/// Tells an engine that castling is from any squares, and is written as the king taking its rook.
const CHESS960_OPTION: &str = "UCI_Chess960";
/// Further options that an engine lists are ignored.
const MAX_OPTIONS: usize = 1000;
/// The rule that this option stands for.
const SHUFFLE_RULE: &str = "shuffle=true";
const VOUCH_ADVICE: &str = "or add @vouch=true to the player if it does play this game";

/// What an engine answers to `uci`.
#[derive(Default)]
struct Introduction {
    is_ours: bool,
    options: Vec<OfferedOption>,
}

/// A line of the form `option name NAME type DEFINITION`.
struct OfferedOption {
    name: String,
    definition: String,
}

impl OfferedOption {
    fn parse(line: &str) -> Option<OfferedOption> {
        let (name, definition) = line.strip_prefix("option name ")?.split_once(" type ")?;
        Some(OfferedOption { name: name.into(), definition: definition.into() })
    }
}

impl Introduction {
    /// Sends these commands and then `uci`.
    fn ask(process: &Process, commands: String) -> Result<Introduction, String> {
        let mut introduction = Introduction::default();
        process.ask(commands + "uci\n", "uciok", READY_TIMEOUT, |line| {
            introduction.is_ours |= line.split(' ').take(3).eq(["id", "name", OWN_NAME]);
            if introduction.options.len() < MAX_OPTIONS
                && let Some(option) = OfferedOption::parse(line)
            {
                introduction.options.push(option);
            }
        })?;
        Ok(introduction)
    }

    fn option(&self, name: &str) -> Option<&OfferedOption> {
        self.options.iter().rfind(|option| option.name.eq_ignore_ascii_case(name))
    }

    /// Whether the engine plays the variant if it is told this name. One that has `UCI_Chess960`
    /// plays a shuffled game under the name of the game that is shuffled.
    fn means(&self, name: &str, variant: &Variant) -> bool {
        let unshuffled = variant.unshuffled_name().filter(|_| self.has_chess960());
        let unshuffled = unshuffled.and_then(|name| Variant::builtin(name).ok());
        variant.is_named(name) || unshuffled.is_some_and(|unshuffled| unshuffled.is_named(name))
    }

    fn has_chess960(&self) -> bool {
        self.option(CHESS960_OPTION).is_some()
    }

    /// The engine's name for the variant, if it offers it. The variant's own name is preferred.
    fn name_of(&self, variant: &Variant) -> Option<&str> {
        let definition = &self.option(VARIANT_OPTION)?.definition;
        let names = || definition.split(" var ").skip(1);
        let own = names().find(|name| variant.is_named(name));
        own.or_else(|| names().find(|name| self.means(name, variant)))
    }
}

fn set_option(name: &str, value: &str) -> String {
    format!("setoption name {name} value {}\n", value.replace(['\n', '\r'], " "))
}

/// Starts the engine, sets its options and tells it the game. An error says what the engine did,
/// and what the user can do about it.
pub fn launch(setup: &EngineSetup, variant: &Variant) -> Result<Process, String> {
    let with_advice = |fault: String| format!("{fault}; check its command");
    let process = Process::spawn(&setup.command).map_err(with_advice)?;
    let mut introduction = Introduction::ask(&process, String::new()).map_err(with_advice)?;
    let mut commands = String::new();
    for (name, value) in &setup.options {
        let Some(option) = introduction.option(name) else {
            return Err(format!("has no option {}; leave it out", quoted(name)));
        };
        commands += &set_option(&option.name, value);
    }
    // An option such as `VariantPath` may have taught it the game.
    if !commands.is_empty() && introduction.name_of(variant).is_none() {
        let options = std::mem::take(&mut commands);
        introduction = Introduction::ask(&process, options).map_err(with_advice)?;
    }
    commands += &choose_game(setup, &introduction, variant)?;
    process.ask(commands + "isready\n", "readyok", READY_TIMEOUT, |_| {}).map_err(with_advice)?;
    Ok(process)
}

/// The commands that tell the engine the variant and its changed rules.
fn choose_game(
    setup: &EngineSetup,
    introduction: &Introduction,
    variant: &Variant,
) -> Result<String, String> {
    let mut commands = String::new();
    let by_user = setup.options.iter().rfind(|(name, _)| name.eq_ignore_ascii_case(VARIANT_OPTION));
    let name = variant.name();
    let variant_objection = match (by_user, introduction.name_of(variant)) {
        (Some((_, other)), _) if !introduction.means(other, variant) => {
            Some(format!("is told to play {}, not {name}; give that --variant", quoted(other)))
        }
        (_, Some(offered)) => {
            commands += &set_option(VARIANT_OPTION, offered);
            None
        }
        _ if introduction.option(VARIANT_OPTION).is_some() => {
            Some(format!("does not offer the variant {name}; give a --variant that it knows"))
        }
        _ if introduction.means("chess", variant) => None,
        _ => Some(format!("does not offer the variant {name}, only chess; give --variant chess")),
    };

    let mut rules = variant.changed_rules();
    let takes_rules = introduction.is_ours && introduction.option(RULES_OPTION).is_some();
    if variant.options().shuffle && introduction.has_chess960() {
        commands += &set_option(CHESS960_OPTION, "true");
        rules.retain(|rule| takes_rules || rule != SHUFFLE_RULE);
    }

    let rules = rules.join(" ");
    if !rules.is_empty() && takes_rules {
        commands += &set_option(RULES_OPTION, &rules);
    }
    let rules_objection = (!rules.is_empty() && !takes_rules)
        .then(|| format!("cannot be told the rule {rules}; leave out --rule"));
    match variant_objection.or(rules_objection) {
        Some(objection) if !setup.is_vouched_for => Err(format!("{objection}, {VOUCH_ADVICE}")),
        _ => Ok(commands),
    }
}
