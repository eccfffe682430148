mod options;

use std::fmt;
use std::sync::Arc;

use serde::{Deserialize, Deserializer, Serialize, Serializer};
use thiserror::Error;

pub use self::options::{InsufficientMaterial, Options, SelfCheck, Verdict};
use crate::setup::Setup;
use crate::square::file_letter;
use crate::suggest::{quoted, unknown};
use crate::{Color, ColorRule, Grid, Move, Piece, Role, Square, SquareSet, fen};

const BUILTIN: [&str; 5] =
    ["neo-andernach", "andernach", "anti-andernach", "super-andernach", "chess"];
const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";

/// A variant or a rule that does not exist, or a value that a rule cannot take.
#[derive(Clone, Debug, Error)]
#[error("{0}")]
pub struct VariantError(String);

/// A kind of piece.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct PieceKind {
    /// Its capital letter in FEN and SAN.
    pub letter: char,
    /// Its name, in lower case.
    pub name: String,
    /// A rough worth in hundredths of a pawn, for players that have no net.
    pub value: i32,
}

/// One way to castle.
#[derive(Clone, Debug)]
pub(crate) struct Castle {
    pub color: Color,
    pub king: Move,
    pub rook: Move,
    pub rook_role: Role,
    /// The right's letter in a FEN.
    pub letter: char,
}

impl Castle {
    pub fn file_letter(&self, grid: &Grid) -> char {
        let letter = file_letter(grid.file(self.rook.from));
        self.color.pick(letter.to_ascii_uppercase(), letter)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
struct Definition {
    name: String,
    options: Options,
}

#[derive(Clone, Debug)]
struct Compiled {
    definition: Definition,
    changes_color: bool,
    grid: Grid,
    pieces: Vec<PieceKind>,
    castles: Vec<Castle>,
    start: Option<Setup>,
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

/// A name without what does not tell names apart: case, spaces, hyphens and a trailing "chess".
pub(crate) fn fold_name(name: &str) -> String {
    let letters = name.chars().filter(|&c| !c.is_whitespace() && c != '-' && c != '_');
    let folded: String = letters.flat_map(char::to_lowercase).collect();
    match folded.strip_suffix("chess").filter(|stem| !stem.is_empty()).unwrap_or(&folded) {
        "standard" | "normal" => "chess".into(),
        stem => stem.into(),
    }
}

impl Variant {
    /// The names of the built-in variants, the default first.
    pub fn builtin_names() -> impl Iterator<Item = &'static str> {
        BUILTIN.into_iter()
    }

    /// A built-in variant. Its name ignores case, spaces, hyphens and a trailing "chess".
    pub fn builtin(name: &str) -> Result<Variant, VariantError> {
        let found = BUILTIN.iter().find(|builtin| fold_name(builtin) == fold_name(name));
        let &name = found.ok_or_else(|| VariantError(unknown("variant", name, &BUILTIN)))?;
        let rules: &[(&str, &str)] = match name {
            "chess" => &[],
            "neo-andernach" => &[
                ("phases", "andernach,anti-andernach,super-andernach"),
                ("stalemate", "loss"),
                ("repetition", "loss"),
                ("self_check", "loss"),
                ("insufficient_material", "never"),
            ],
            _ => &[("phases", name), ("insufficient_material", "bare-kings")],
        };
        let mut options = Options::default();
        rules.iter().try_for_each(|(key, value)| options.set(key, value)).map_err(VariantError)?;
        Variant::compile(Definition { name: name.into(), options })
    }

    fn compile(definition: Definition) -> Result<Variant, VariantError> {
        definition.options.validate().map_err(VariantError)?;
        let kinds = [
            ('P', "pawn", 100),
            ('N', "knight", 300),
            ('B', "bishop", 300),
            ('R', "rook", 500),
            ('Q', "queen", 900),
            ('K', "king", 0),
        ];
        let step = |from, to| Move::new(Square::at(from), Square::at(to));
        let castle = |color: Color, letter, king_to, rook_from, rook_to| {
            let home = color.pick(0, 56);
            let (king, rook) =
                (step(home + 4, home + king_to), step(home + rook_from, home + rook_to));
            Castle { color, king, rook, rook_role: Role::at(3), letter }
        };
        let mut compiled = Compiled {
            changes_color: definition.options.phases.iter().any(|&rule| rule != ColorRule::None),
            definition,
            grid: Grid::new(8, 8, SquareSet::EMPTY),
            pieces: kinds
                .map(|(letter, name, value)| PieceKind { letter, name: name.into(), value })
                .into(),
            castles: vec![
                castle(Color::White, 'K', 6, 7, 5),
                castle(Color::White, 'Q', 2, 0, 3),
                castle(Color::Black, 'k', 6, 7, 5),
                castle(Color::Black, 'q', 2, 0, 3),
            ],
            start: None,
        };
        let start =
            fen::parse(&Variant(Arc::new(compiled.clone())), START).map_err(VariantError)?;
        compiled.start = Some(start);
        Ok(Variant(Arc::new(compiled)))
    }

    /// This variant with one of its [`Options`] changed by `KEY=VALUE`.
    pub fn with_rule(&self, rule: &str) -> Result<Variant, VariantError> {
        let (key, value) = rule.split_once('=').ok_or_else(|| {
            VariantError(format!("the rule {} has no value; write KEY=VALUE", quoted(rule)))
        })?;
        let mut definition = self.0.definition.clone();
        definition.options.set(key, value).map_err(VariantError)?;
        Variant::compile(definition)
    }

    /// The variant's name.
    pub fn name(&self) -> &str {
        &self.0.definition.name
    }

    /// Whether this is its name, ignoring case, spaces, hyphens and a trailing "chess".
    pub fn is_named(&self, name: &str) -> bool {
        fold_name(self.name()) == fold_name(name)
    }

    /// The rules apart from board and pieces.
    #[inline]
    pub fn options(&self) -> &Options {
        &self.0.definition.options
    }

    /// The `KEY=VALUE` rules that turn the built-in variant of this name into this one.
    pub fn changed_rules(&self) -> Vec<String> {
        let base = Variant::builtin(self.name());
        base.map_or(Vec::new(), |base| self.options().changes_from(base.options()))
    }

    /// The different colour-changing rules that come into force, in [`ColorRule::ALL`]'s order.
    pub fn color_rules(&self) -> Vec<ColorRule> {
        ColorRule::ALL.into_iter().filter(|rule| self.options().phases.contains(rule)).collect()
    }

    /// The board's shape.
    #[inline]
    pub fn grid(&self) -> &Grid {
        &self.0.grid
    }

    /// The kinds of piece, by [`Role::index`].
    #[inline]
    pub fn pieces(&self) -> &[PieceKind] {
        &self.0.pieces
    }

    /// The kind of piece that has this role.
    ///
    /// # Panics
    /// If the variant has no such role.
    #[inline]
    pub fn kind(&self, role: Role) -> &PieceKind {
        &self.0.pieces[role.index()]
    }

    /// The role with this letter, in either case.
    pub fn role(&self, letter: char) -> Option<Role> {
        let letter = letter.to_ascii_uppercase();
        self.0.pieces.iter().position(|kind| kind.letter == letter).map(Role::at)
    }

    /// The piece's letter in a FEN.
    pub fn letter(&self, piece: Piece) -> char {
        let letter = self.kind(piece.role()).letter;
        piece.color().pick(letter, letter.to_ascii_lowercase())
    }

    /// The king's role.
    #[inline]
    pub fn king(&self) -> Role {
        Role::at(self.0.pieces.len() - 1)
    }

    /// Whether this role is the pawn's.
    #[inline]
    pub fn is_pawn(&self, role: Role) -> bool {
        role.index() == 0
    }

    /// The starting position as a FEN.
    pub fn start_fen(&self) -> &str {
        START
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
        &self.0.castles
    }

    /// The double step of this side's that skips this square.
    pub(crate) fn double_step_over(&self, color: Color, skipped: Square) -> Option<Move> {
        let grid = self.grid();
        let (file, rank) = (grid.file(skipped), grid.rank(skipped));
        if rank != color.pick(2, grid.ranks() - 3) {
            return None;
        }
        let (below, above) = (grid.square(file, rank - 1)?, grid.square(file, rank + 1)?);
        Some(color.pick(Move::new(below, above), Move::new(above, below)))
    }
}

/// Neo-Andernach.
impl Default for Variant {
    fn default() -> Variant {
        Variant::builtin(BUILTIN[0]).expect("the built-in variants are sound")
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Variant) -> bool {
        Arc::ptr_eq(&self.0, &other.0) || self.0.definition == other.0.definition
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
        self.0.definition.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Variant {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Variant, D::Error> {
        Variant::compile(Definition::deserialize(deserializer)?).map_err(serde::de::Error::custom)
    }
}
