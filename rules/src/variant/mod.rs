mod betza;
mod builtin;
mod describe;
mod fields;
mod inline;
mod layout;
mod name;
mod options;
mod pieces;
mod source;
mod way;

use std::fmt;
use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use thiserror::Error;

use self::fields::{Fault, Field};
pub(crate) use self::layout::{Castle, Layout, Pawns};
use self::name::fold_name;
pub use self::options::{InsufficientMaterial, Marriage, Options, SelfCheck, Verdict};
pub use self::pieces::PieceKind;
pub use self::source::Source;
pub(crate) use self::way::{Mode, Shape, Step, Way};
use crate::general::Tables;
use crate::material::DeadMaterial;
use crate::setup::Setup;
use crate::suggest::{quoted, unknown};
use crate::{Color, ColorRule, Game, Grid, Move, Piece, Role, Square};

/// A faulty definition, a variant or a rule that does not exist, or a value that a rule cannot take.
#[derive(Clone, Debug, Error)]
#[error("{0}")]
pub struct VariantError(String);

#[derive(Clone, Debug)]
struct Compiled {
    /// Its file, with all that it extends merged in.
    definition: toml::Table,
    /// [`Variant::inline_definition`], once it has been asked for.
    inline: OnceLock<Option<String>>,
    name: String,
    description: String,
    layout: Layout,
    /// As the file has them.
    defined: Options,
    options: Options,
    changes_color: bool,
    /// The piece that a king marries, if marriage wins.
    bride: Option<Role>,
    dead_material: DeadMaterial,
    /// Only if the general engine plays it.
    tables: Option<Arc<Tables>>,
    start: Option<Setup>,
}

/// A variant as other files hold it.
#[derive(Serialize, Deserialize)]
struct Stored {
    definition: toml::Table,
    rules: Vec<String>,
}

/// A rule set. It is cheap to clone, and serialises as its whole definition.
///
/// ```
/// # use andernach_rules::Variant;
/// let short = Variant::builtin("neo-andernach")?.with_rule("phase_length=6")?;
/// assert_eq!(short.to_string(), "neo-andernach (phase_length=6)");
/// # Ok::<(), andernach_rules::VariantError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Variant(Arc<Compiled>);

impl Variant {
    /// The names of the built-in variants, the default first.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        builtin::FILES.into_iter().map(|(name, _)| name)
    }

    /// A built-in variant. Its name ignores case, spaces, hyphens and a trailing "chess".
    pub fn builtin(name: &str) -> Result<Variant, VariantError> {
        let refuse =
            || VariantError(unknown("variant", name, &builtin::FILES.map(|(name, _)| name)));
        builtin::find(name).cloned().ok_or_else(refuse)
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
        source::check_name(source::load(source.clone(), &find)?, &source)
    }

    fn compile(definition: toml::Table) -> Result<Variant, Fault> {
        let value = definition.clone().into();
        let root = Field::root(&value);
        root.check_keys(&[
            "name",
            "description",
            "extends",
            "start",
            "castling",
            "pawn",
            "pieces",
            "rules",
        ])?;
        let (name, layout, mut options) =
            (root.get("name").name()?, Layout::read(&root)?, Options::default());
        for (key, field) in root.get("rules").entries()? {
            options
                .set(key, &field.value.map(options::text).unwrap_or_default())
                .map_err(|fault| field.fault(fault))?;
        }
        let description =
            root.get("description").text("a sentence")?.replace(char::is_control, " ");
        let (defined, tables, start) = (options.clone(), None, None);
        let compiled = Compiled {
            definition,
            name,
            description,
            layout,
            defined,
            options,
            changes_color: false,
            bride: None,
            dead_material: DeadMaterial::None,
            inline: OnceLock::new(),
            tables,
            start,
        };
        let mut compiled = compiled.settled(false).map_err(|(key, fault)| {
            key.iter().fold(root.clone(), |field, key| field.get(key)).fault(fault)
        })?;

        let game = Game::set_up(&Variant(Arc::new(compiled.clone())), &compiled.layout.start_fen);
        let game =
            game.map_err(|fault| root.get("start").fault(format!("in the start, {fault}")))?;
        if let Some(outcome) = game.outcome() {
            return Err(root
                .get("start")
                .fault(format!("the game is over at its start ({outcome}); move some pieces")));
        }
        (compiled.layout.start_fen, compiled.start) = (game.fen(), Some(game.setup()));
        Ok(Variant(Arc::new(compiled)))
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

    /// This variant with no rule changed.
    pub(crate) fn as_defined(&self) -> Result<Variant, VariantError> {
        self.with_options(self.0.defined.clone())
    }

    fn with_options(&self, options: Options) -> Result<Variant, VariantError> {
        if options == *self.options() {
            return Ok(self.clone());
        }
        let compiled = Compiled { options, ..Compiled::clone(&self.0) }.settled(false);
        let variant = Variant(Arc::new(compiled.map_err(|(_, fault)| VariantError(fault))?));
        match Game::new(&variant).outcome() {
            Some(outcome) => Err(VariantError(format!(
                "{variant} is over at its start ({outcome}); leave that rule out"
            ))),
            None => Ok(variant),
        }
    }

    /// The same variant, for holding the two engines against each other.
    #[doc(hidden)]
    pub fn on_general_engine(&self) -> Variant {
        Compiled::clone(&self.0)
            .settled(true)
            .map_or(self.clone(), |compiled| Variant(Arc::new(compiled)))
    }

    /// Whether the faster engine plays it, as it does where board, pieces and pawns are those of chess.
    #[inline]
    pub fn uses_bitboards(&self) -> bool {
        self.0.tables.is_none()
    }

    /// The variant's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What its file says about it, which may be nothing.
    pub fn description(&self) -> &str {
        &self.0.description
    }

    /// Whether every piece moves alike to the left and to the right.
    pub fn has_even_pieces(&self) -> bool {
        self.0.layout.has_even_pieces()
    }

    /// Whether this is its name, ignoring case, spaces, hyphens and a trailing "chess".
    pub fn is_named(&self, name: &str) -> bool {
        fold_name(self.name()) == fold_name(name)
    }

    /// The rules apart from board and pieces.
    #[inline]
    pub fn options(&self) -> &Options {
        &self.0.options
    }

    /// The `KEY=VALUE` rules that turn the variant of its file into this one.
    pub fn changed_rules(&self) -> Vec<String> {
        if self.0.options == self.0.defined {
            Vec::new()
        } else {
            self.0.options.changes_from(&self.0.defined)
        }
    }

    /// The different colour-changing rules that come into force, in [`ColorRule::ALL`]'s order.
    pub fn color_rules(&self) -> Vec<ColorRule> {
        ColorRule::ALL.into_iter().filter(|rule| self.options().phases.contains(rule)).collect()
    }

    /// The board's shape.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.0.layout.grid
    }

    /// The kinds of piece, by [`Role::index`].
    #[inline]
    pub fn pieces(&self) -> &[PieceKind] {
        &self.0.layout.pieces
    }

    /// The kind of piece that has this role.
    ///
    /// # Panics
    /// If the variant has no such role.
    #[inline]
    pub fn kind(&self, role: Role) -> &PieceKind {
        &self.0.layout.pieces[role.index()]
    }

    /// The role with this letter, in either case.
    pub fn role(&self, letter: char) -> Option<Role> {
        let letter = letter.to_ascii_uppercase();
        self.0.layout.pieces.iter().position(|kind| kind.letter == letter).map(Role::at)
    }

    /// The piece's letter in a FEN.
    pub fn letter(&self, piece: Piece) -> char {
        let letter = self.kind(piece.role()).letter;
        piece.color().pick(letter, letter.to_ascii_lowercase())
    }

    /// The king's role.
    #[inline]
    pub fn king(&self) -> Role {
        Role::at(self.0.layout.pieces.len() - 1)
    }

    /// Whether this role is the pawn's.
    #[inline]
    pub fn is_pawn(&self, role: Role) -> bool {
        role.index() == 0
    }

    /// The starting position as a FEN.
    pub fn start_fen(&self) -> &str {
        &self.0.layout.start_fen
    }

    /// A move in UCI's notation, such as `e7e8q`.
    pub fn uci(&self, mv: Move) -> String {
        let mut text = self.grid().name(mv.from) + &self.grid().name(mv.to);
        let promotion = mv.promotion.and_then(|role| self.pieces().get(role.index()));
        text.extend(promotion.map(|kind| kind.letter.to_ascii_lowercase()));
        text
    }

    pub(crate) fn start(&self) -> &Setup {
        self.0.start.as_ref().expect("compiling sets the start")
    }

    #[inline]
    pub(crate) fn changes_color(&self) -> bool {
        self.0.changes_color
    }

    pub(crate) fn castles(&self) -> &[Castle] {
        &self.0.layout.castles
    }

    /// The double step of this side's that skips this square.
    pub(crate) fn double_step_over(&self, color: Color, skipped: Square) -> Option<Move> {
        let grid = self.grid();
        let forward = color.pick(1, -1);
        let (from, to) = (grid.step(skipped, (0, -forward))?, grid.step(skipped, (0, forward))?);
        self.pawns()
            .double_step
            .contains(&grid.relative_rank(color, from))
            .then_some(Move::new(from, to))
    }

    pub(crate) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    #[inline]
    pub(crate) fn pawns(&self) -> &Pawns {
        &self.0.layout.pawns
    }

    /// What this side's pawn can be once it has moved here. None is a pawn still.
    #[inline]
    pub(crate) fn promotions(&self, color: Color, to: Square) -> &[Option<Role>] {
        &self.pawns().promotions[self.grid().relative_rank(color, to)]
    }

    #[inline]
    pub(crate) fn bride(&self) -> Option<Role> {
        self.0.bride
    }

    #[inline]
    pub(crate) fn dead_material(&self) -> DeadMaterial {
        self.0.dead_material
    }

    #[inline]
    pub(crate) fn tables(&self) -> &Tables {
        self.0.tables.as_deref().expect("only the general engine asks")
    }
}

impl Compiled {
    /// Works out what follows from the options. A fault comes with the key to blame.
    fn settled(mut self, is_general: bool) -> Result<Compiled, (&'static [&'static str], String)> {
        self.changes_color = self.options.phases.iter().any(|&rule| rule != ColorRule::None);
        let queen = self.layout.pieces.iter().position(|kind| kind.letter == 'Q').map(Role::at);
        self.bride = match (self.options.marriage, queen) {
            (Marriage::None, _) => None,
            (_, None) => {
                return Err((
                    &["rules", "marriage"],
                    "marriage needs a piece Q; add one to the start or the promotions".into(),
                ));
            }
            (_, queen) => queen,
        };
        if !is_general && self.bride.is_none() && self.layout.is_orthodox() {
            self.tables = None;
        } else if self.tables.is_none() {
            let too_large = (
                &["pieces"][..],
                "the pieces' moves need over 128 MB of tables; give them fewer or shorter rides"
                    .into(),
            );
            self.tables = Some(Tables::new(&self.layout).ok_or(too_large)?.into());
        }
        self.dead_material = DeadMaterial::of(&Variant(Arc::new(self.clone())));
        Ok(self)
    }
}

/// Neo-Andernach.
impl Default for Variant {
    fn default() -> Variant {
        Variant::builtin(builtin::FILES[0].0).expect("the built-in variants are sound")
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Variant) -> bool {
        let (a, b) = (&*self.0, &*other.0);
        std::ptr::eq(a, b)
            || a.options == b.options && a.layout == b.layout && self.is_named(&b.name)
    }
}

/// The name, and any rules that were changed.
impl fmt::Display for Variant {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.changed_rules().as_slice() {
            [] => f.pad(self.name()),
            rules => f.pad(&format!("{} ({})", self.name(), rules.join(" "))),
        }
    }
}

impl Serialize for Variant {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Stored { definition: self.0.definition.clone(), rules: self.changed_rules() }
            .serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Variant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Variant, D::Error> {
        let Stored { definition, rules } = Stored::deserialize(deserializer)?;
        let defined = Variant::compile(definition).map_err(|fault| VariantError(fault.message));
        let changed = defined.and_then(|defined| {
            rules.iter().try_fold(defined, |variant, rule| variant.with_rule(rule))
        });
        changed.map_err(serde::de::Error::custom)
    }
}
