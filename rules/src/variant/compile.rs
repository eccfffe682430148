//! Turns a definition into a [`Variant`], and a variant into one with other options.
//!
//! The start can be read and checked only by a game, and a game needs a variant. So a variant is
//! first made without its start, then used to set the start up, and then completed. Changing an
//! option repeats the later steps, and keeps the layout and the move tables.

use std::sync::{Arc, OnceLock};

use super::derived::{Conflict, Derived};
use super::fields::{Fault, Field};
use super::{Compiled, DeadMaterial, Layout, Options, Variant, VariantError};
use crate::setup::Setup;
use crate::suggest::quoted;
use crate::{Game, fen, shuffle};

/// A definition's keys, in the order in which they are written.
pub const KEYS: [&str; 19] = [
    "name",
    "description",
    "extends",
    "start",
    "wrap",
    "castling",
    "gates",
    "first_squares",
    "dead_ends",
    "own_letters",
    "pawn",
    "pieces",
    "promotion",
    "royal",
    "reach",
    "extinction",
    "hands",
    "chase",
    "rules",
];

/// Reads the start, which may be a FEN's first field alone.
fn read_start(field: &Field) -> Result<String, Fault> {
    let text = field.text("the starting position as a FEN (or extends = \"chess\")")?;
    let is_whole = text.contains(char::is_whitespace);
    Ok(if is_whole { text.into() } else { format!("{text} w - - 0 1") })
}

/// The game at a definition's start. A castling right that cannot be used is an error here, unlike in
/// other FENs, since its author expects a way to castle that the game would not have.
fn set_up_start(variant: &Variant) -> Result<Game, String> {
    let fen::Parsed { setup, dropped_rights } = fen::parse(variant, variant.start_fen())?;
    let Some(letter) = dropped_rights.chars().next() else {
        return Game::from_setup(variant, &setup);
    };
    let usable: String = setup.castles(variant).map(|castle| castle.letter).collect();
    let usable = if usable.is_empty() { "-" } else { &usable };
    Err(format!(
        "{letter:?} is no castling right of {}; write \"{usable}\" for the FEN's castling rights, \
         or add a castling key",
        variant.name()
    ))
}

impl Variant {
    /// The keys at the top of a variant file.
    #[doc(hidden)]
    pub const FILE_KEYS: &[&str] = &KEYS;

    /// Checks a whole definition, in which `extends` has been resolved.
    pub(super) fn compile(definition: toml::Table) -> Result<Variant, Fault> {
        let value = definition.clone().into();
        let root = Field::root(&value);
        root.check_keys(&KEYS)?;
        let name = root.get("name").name()?;
        let start = root.get("start");
        let start_fen = read_start(&start)?;
        let layout = Layout::read(&root, &start_fen)?;
        let options = Options::read(&root.get("rules"))?;
        let description =
            root.get("description").text("a sentence")?.replace(char::is_control, " ");
        let derived = Derived::new(&layout, &options, None, false).map_err(Conflict::into_fault)?;
        let unstarted = Variant(Arc::new(Compiled {
            definition,
            inline: OnceLock::new(),
            name,
            description,
            note: None,
            layout,
            defined: options.clone(),
            options,
            derived,
            dead_material: DeadMaterial::None,
            start: None,
            start_fen,
        }));
        let game = set_up_start(&unstarted);
        let game = game.map_err(|fault| start.fault(format!("in the start, {fault}")))?;
        let variant = unstarted.starting_from(game.setup()).map_err(Conflict::into_fault)?;
        if let Some(outcome) = Game::new(&variant).outcome() {
            let fault = format!("the game is over at its start ({outcome}); move some pieces");
            return Err(start.fault(fault));
        }
        Ok(variant)
    }

    /// Completes a variant with its start, and with what can only be found by playing it.
    fn starting_from(&self, start: Setup) -> Result<Variant, Conflict> {
        if self.options().shuffle {
            shuffle::validate(self, &start)
                .map_err(|fault| Conflict::new(&["rules", "shuffle"], fault))?;
        }
        Ok(Variant(Arc::new(Compiled {
            dead_material: DeadMaterial::of(self),
            start_fen: fen::write(self, &start),
            start: Some(start),
            ..Compiled::clone(&self.0)
        })))
    }

    /// This variant under other options. With `is_general`, the general engine always plays it.
    fn recompiled(&self, options: Options, is_general: bool) -> Result<Variant, Conflict> {
        let tables = self.0.derived.tables.clone();
        let derived = Derived::new(self.layout(), &options, tables, is_general)?;
        let unstarted =
            Variant(Arc::new(Compiled { options, derived, ..Compiled::clone(&self.0) }));
        unstarted.starting_from(self.start().clone())
    }

    /// This variant with one of its [`Options`] changed by `KEY=VALUE`.
    pub fn with_rule(&self, rule: &str) -> Result<Variant, VariantError> {
        let (key, value) = rule.split_once('=').ok_or_else(|| {
            VariantError(format!("the rule {} has no value; write KEY=VALUE", quoted(rule)))
        })?;
        let mut options = self.options().clone();
        options.set(key, value).map_err(VariantError)?;
        self.with_options(options)
    }

    /// This variant with each `KEY=VALUE` applied in turn.
    pub(crate) fn with_rules<'a>(
        mut self,
        rules: impl IntoIterator<Item = &'a str>,
    ) -> Result<Variant, VariantError> {
        for rule in rules {
            self = self.with_rule(rule)?;
        }
        Ok(self)
    }

    /// This variant with no rule changed.
    #[doc(hidden)]
    pub fn as_defined(&self) -> Result<Variant, VariantError> {
        self.with_options(self.0.defined.clone())
    }

    fn with_options(&self, options: Options) -> Result<Variant, VariantError> {
        if options == *self.options() {
            return Ok(self.clone());
        }
        let variant =
            self.recompiled(options, false).map_err(|conflict| VariantError(conflict.message))?;
        let start = Game::from_setup(&variant, variant.start()).map_err(|fault| {
            VariantError(format!("at the start of {variant}, {fault}; or leave that rule out"))
        })?;
        match start.outcome() {
            Some(outcome) => Err(VariantError(format!(
                "{variant} is over at its start ({outcome}); leave that rule out"
            ))),
            None => Ok(variant),
        }
    }

    /// The same variant, for holding the two engines against each other.
    #[doc(hidden)]
    pub fn on_general_engine(&self) -> Variant {
        self.recompiled(self.options().clone(), true).unwrap_or(self.clone())
    }
}
