//! Rule sets: reading their definitions, and answering what the rules are.
//!
//! A definition is a TOML table, merged from variant files (`source`) or translated from a
//! `variants.ini` (`ini`). `compile` reads it into a [`Layout`], which has the board, the pieces
//! and each family of rules, and into [`Options`], which `KEY=VALUE` can change later. What follows
//! from both, such as the choice of engine, is [`Derived`]. A [`Variant`] shares all of that behind
//! an `Arc`.

mod betza;
mod builtin;
mod castling;
mod chase;
mod choice;
mod compile;
mod dead_material;
mod derived;
mod describe;
mod drops;
mod fields;
mod first_moves;
mod goals;
mod homes;
mod ini;
mod layout;
mod look;
mod name;
mod options;
mod outline;
mod pattern;
mod pawns;
mod pieces;
mod promotion;
mod region;
mod royalty;
mod scope;
mod sketch;
mod source;
mod tables;
mod way;
mod write;

use std::fmt;
use std::sync::{Arc, OnceLock};

use thiserror::Error;

pub(crate) use self::castling::Castle;
pub(crate) use self::chase::Chase;
pub(crate) use self::dead_material::DeadMaterial;
use self::derived::{Derived, NamedKinds};
pub(crate) use self::drops::{Droppable, Drops};
pub(crate) use self::goals::{Arrival, Extinction, ReachGoal};
pub use self::ini::IniFile;
pub(crate) use self::layout::{Gates, Layout};
pub use self::look::Look;
pub(crate) use self::name::fold_name;
pub use self::options::{
    Counting, Facing, InsufficientMaterial, Loser, Marriage, Options, Passing, Rebirth, SelfCheck,
    Sides, Tiebreak, Verdict,
};
pub use self::pattern::{Pattern, Route};
use self::pawns::Pawns;
pub(crate) use self::pieces::Mark;
pub use self::pieces::PieceKind;
pub(crate) use self::promotion::Choices;
pub use self::sketch::Sketch;
pub use self::source::Source;
pub(crate) use self::tables::Tables;
pub use self::tables::Targets;
use crate::piece::RoleSet;
use crate::setup::Setup;
use crate::{Color, ColorRule, Grid, Move, Piece, Role, Square};

/// A faulty definition, a variant or a rule that does not exist, or a value that a rule cannot
/// take.
#[derive(Clone, Debug, Error)]
#[error("{0}")]
pub struct VariantError(String);

/// All that a variant knows.
#[derive(Clone, Debug)]
struct Compiled {
    /// Its file, with all that it extends merged in.
    definition: toml::Table,
    /// [`Variant::inline_definition`], once it has been asked for.
    inline: OnceLock<Option<String>>,
    name: String,
    description: String,
    /// What the user should be told about how its file was read.
    note: Option<String>,
    layout: Layout,
    /// The options as the file has them, before any `KEY=VALUE`.
    defined: Options,
    options: Options,
    derived: Derived,
    dead_material: DeadMaterial,
    /// None only while the definition is being compiled.
    start: Option<Setup>,
    start_fen: String,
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
    /// Whether the faster engine plays it, as it does where board, pieces and pawns are those of
    /// chess.
    #[inline]
    pub fn uses_bitboards(&self) -> bool {
        self.0.derived.tables.is_none()
    }

    /// The variant's name.
    pub fn name(&self) -> &str {
        &self.0.name
    }

    /// What its file says about it, which may be nothing.
    pub fn description(&self) -> &str {
        &self.0.description
    }

    /// What the user should be told about how its file was read, if anything.
    pub fn note(&self) -> Option<&str> {
        self.0.note.as_deref()
    }

    fn with_note(&self, note: String) -> Variant {
        Variant(Arc::new(Compiled { note: Some(note), ..Compiled::clone(&self.0) }))
    }

    /// Whether every piece moves alike to the left and to the right.
    pub fn has_even_pieces(&self) -> bool {
        self.0.layout.has_even_pieces()
    }

    /// Whether this is its name, ignoring case, spaces, hyphens and a trailing "chess".
    pub fn is_named(&self, name: &str) -> bool {
        fold_name(self.name()) == fold_name(name)
    }

    /// For a shuffled game with a name of its own, the name of the game that it shuffles. UCI asks for
    /// `fischerandom` as `chess` with `UCI_Chess960`.
    pub fn unshuffled_name(&self) -> Option<&'static str> {
        let names = [("fischerandom", "chess"), ("caparandom", "capablanca")];
        let (_, unshuffled) = names.into_iter().find(|(shuffled, _)| self.is_named(shuffled))?;
        self.options().shuffle.then_some(unshuffled)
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
        let plain = self.role_where(|kind| kind.letter == letter && kind.mark == Mark::None);
        let any = plain.or_else(|| self.role_where(|kind| kind.letter == letter));
        any.or_else(|| self.role_where(|kind| kind.san_letter == letter))
    }

    pub(crate) fn role_where(&self, test: impl Fn(&PieceKind) -> bool) -> Option<Role> {
        self.pieces().iter().position(test).map(Role::at)
    }

    /// Every role, in order.
    #[inline]
    pub fn roles(&self) -> impl Iterator<Item = Role> + use<> {
        (0..self.pieces().len()).map(Role::at)
    }

    /// Whether these roles have the same letter, as a queen and a pawn promoted to one do.
    #[inline]
    pub(crate) fn is_alike(&self, role: Role, other: Role) -> bool {
        self.layout().alike(role).contains(other)
    }

    /// The piece's letter in a FEN.
    pub fn letter(&self, piece: Piece) -> char {
        let letter = self.kind(piece.role()).letter;
        piece.color().pick(letter, letter.to_ascii_lowercase())
    }

    /// The role of K, which is the king wherever each side has one.
    #[inline]
    pub fn king(&self) -> Role {
        Role::at(self.0.layout.pieces.len() - 1)
    }

    /// Whether this is the role of P, the pawn.
    #[inline]
    pub fn is_pawn(&self, role: Role) -> bool {
        role.index() == 0
    }

    /// The starting position as a FEN.
    pub fn start_fen(&self) -> &str {
        &self.0.start_fen
    }

    /// A move in UCI's notation, such as `e7e8q`. A drop is `N@f3`, the promotion of a piece that
    /// has only one is `c1h6+`, and its demotion is `h6c1-`.
    pub fn uci(&self, mv: Move) -> String {
        let from = self.grid().name(mv.from);
        let to = self.grid().name(mv.to);
        let Some(role) = mv.promotion.filter(|role| role.index() < self.pieces().len()) else {
            return from + &to;
        };
        let kind = self.kind(role);
        match kind.mark {
            Mark::None | Mark::Promoted(_) if mv.dropped().is_some() => {
                format!("{}@{to}", kind.symbol(Color::White))
            }
            Mark::Promoted(_) => format!("{from}{to}+"),
            Mark::None if self.is_demotion(role) => format!("{from}{to}-"),
            _ => format!("{from}{to}{}", kind.letter.to_ascii_lowercase()),
        }
    }

    /// Whether a move on the board that names this role turns a promoted piece back.
    pub(crate) fn is_demotion(&self, role: Role) -> bool {
        let kind = self.kind(role);
        self.layout().promotions.demotes
            && kind.mark == Mark::None
            && self.role_where(|other| other.mark == Mark::Promoted(kind.letter)).is_some()
    }

    /// What a drop of this role takes from the hand. That is another role if it is dropped promoted.
    #[inline]
    pub fn role_in_hand(&self, role: Role) -> Role {
        self.layout().drops.as_ref().map_or(role, |drops| drops.taken_from[role.index()])
    }

    /// Whether pieces can be in hand.
    pub fn has_hands(&self) -> bool {
        self.layout().drops.is_some()
    }

    /// Whether a game from the start can have a piece of this role in a hand.
    pub(crate) fn can_be_held(&self, role: Role) -> bool {
        let Some(drops) = &self.layout().drops else { return false };
        let in_hand = |color| self.start().hands.count(Piece::new(color, role)) > 0;
        let is_captured =
            drops.captures && drops.held_as.contains(&role) && self.kind(role).appears;
        let is_the_king = self.layout().royalty.is_usual && role == self.king();
        !is_the_king && (is_captured || Color::ALL.into_iter().any(in_hand))
    }

    /// False if this side neither starts with the piece, nor can gain pieces of new kinds.
    pub(crate) fn can_belong(&self, piece: Piece) -> bool {
        let promotes_to_it = |role: Role| {
            let rules = self.layout().promotions.of(Piece::new(piece.color(), role));
            rules.upgrade.iter().any(|upgrade| upgrade.role == piece.role())
                || rules
                    .zones
                    .iter()
                    .chain(&rules.standing)
                    .any(|it| it.choices.contains(piece.role()))
        };
        self.start().board.contains(&Some(piece))
            || self.start().hands.count(piece) > 0
            || self.layout().recycles_captures()
            || self.changes_color()
            || self.roles().any(promotes_to_it)
    }

    /// Whether any piece can move without capturing.
    #[doc(hidden)]
    pub fn has_quiet_moves(&self) -> bool {
        let in_play = self.pieces().iter().filter(|kind| kind.appears);
        in_play.flat_map(|kind| &kind.ways).any(|way| way.mode.moves)
    }

    /// Whether a legal move might end the game as a loss for its own player, as in antichess.
    #[doc(hidden)]
    pub fn has_losing_moves(&self) -> bool {
        let options = self.options();
        let may_win = |verdict| matches!(verdict, Verdict::Win | Verdict::FewerPieces);
        may_win(options.checkmate)
            || may_win(options.stalemate)
            || self.layout().reach.is_some()
            || self.layout().extinction.is_some()
            || options.explosions
            || !options.castling_wins.is_empty()
            || self.has_rulings()
            || self.layout().drops.as_ref().is_some_and(|it| it.may_not_mate != Default::default())
    }

    /// Whether the result of a repetition or of a long game can depend on how it came about.
    #[doc(hidden)]
    #[inline]
    pub fn has_rulings(&self) -> bool {
        self.0.derived.has_rulings
    }

    /// Whether material that cannot win in chess might do so here, through a rule on how pieces
    /// attack, how kings escape or who wins a draw.
    pub(crate) fn has_unusual_mates(&self) -> bool {
        let options = self.options();
        self.has_conditions()
            || self.grid().wraps()
            || self.layout().chase.is_some()
            || options.facing_kings != Facing::Allowed
            || options.repetition_loser != Loser::Nobody
            || options.tiebreak != Tiebreak::None
            || options.perpetual_check_loses
            || options.shuttling_loses
            || !options.king_may_flee
            || !options.castling_wins.is_empty()
    }

    /// Whether K is the other side's royal piece, and no game from the start gives this side one.
    pub(crate) fn is_kingless(&self, color: Color) -> bool {
        let layout = self.layout();
        let king = Piece::new(color, self.king());
        let lacks_at_start = |start: &Setup| !start.board.contains(&Some(king));
        let promotes_to_king = |role| {
            let zones = &layout.promotions.of(Piece::new(color, role)).zones;
            zones.iter().any(|zone| zone.choices.contains(king.role()))
        };
        layout.royalty.may_be_royal(Piece::new(!color, king.role()))
            && !layout.royalty.may_be_royal(king)
            && self.0.start.as_ref().is_some_and(lacks_at_start)
            && !self.has_hands()
            && !self.roles().any(promotes_to_king)
    }

    pub(crate) fn start(&self) -> &Setup {
        self.0.start.as_ref().expect("compiling sets the start")
    }

    #[inline]
    pub(crate) fn changes_color(&self) -> bool {
        self.0.derived.changes_color
    }

    /// Whether the colour-changing rules apply to this piece.
    #[doc(hidden)]
    #[inline]
    pub fn may_flip(&self, piece: Piece) -> bool {
        self.0.derived.flipping[piece.color()].contains(piece.role())
    }

    /// Whether this piece changes colour under this rule, on a move with this promotion and victim.
    #[inline]
    pub(crate) fn flips(
        &self,
        rule: ColorRule,
        piece: Piece,
        promotion: Option<Role>,
        victim: Option<Role>,
    ) -> bool {
        let is_like = |victim: Role| self.is_alike(piece.role(), victim);
        rule.flips(victim.is_some())
            && self.0.derived.flipping[piece.color()].contains(promotion.unwrap_or(piece.role()))
            && (self.options().like_captures_flip || !victim.is_some_and(is_like))
    }

    pub(crate) fn castles(&self) -> &[Castle] {
        &self.0.derived.castling.all
    }

    /// This side's ways to castle with its king on this square.
    #[inline]
    pub(crate) fn castles_from(&self, color: Color, king: Square) -> &[Castle] {
        self.0.derived.castling.of_king(color, king)
    }

    #[inline]
    pub(crate) fn layout(&self) -> &Layout {
        &self.0.layout
    }

    #[inline]
    pub(crate) fn pawns(&self) -> &Pawns {
        &self.0.layout.pawns
    }

    #[inline]
    pub(crate) fn marriage_queens(&self) -> RoleSet {
        self.0.derived.marriage_queens
    }

    #[inline]
    pub(crate) fn has_goals(&self) -> bool {
        self.0.derived.has_goals
    }

    #[inline]
    pub(crate) fn has_one_king(&self) -> bool {
        self.0.derived.has_one_king
    }

    #[inline]
    pub(crate) fn has_conditions(&self) -> bool {
        self.0.derived.has_conditions
    }

    #[inline]
    pub(crate) fn lists_moves(&self) -> bool {
        self.0.derived.lists_moves
    }

    #[inline]
    pub(crate) fn has_side_effects(&self) -> bool {
        self.0.derived.has_side_effects
    }

    #[inline]
    pub(crate) fn has_gates(&self) -> bool {
        self.0.derived.has_gates
    }

    #[inline]
    pub(crate) fn pieces_return(&self) -> bool {
        self.0.derived.pieces_return
    }

    #[inline]
    pub(crate) fn named_kinds(&self) -> NamedKinds {
        self.0.derived.named_kinds
    }

    /// Where this piece is reborn after a capture on this square.
    #[inline]
    pub(crate) fn home(&self, piece: Piece, capture: Square) -> Square {
        self.0.derived.homes[piece.index() * self.grid().area() + capture.index()]
    }

    #[inline]
    pub(crate) fn repeats_simply(&self) -> bool {
        self.0.derived.repeats_simply
    }

    #[inline]
    pub(crate) fn dead_material(&self) -> DeadMaterial {
        self.0.dead_material
    }

    #[inline]
    pub(crate) fn tables(&self) -> &Tables {
        self.0.derived.tables.as_deref().expect("only the general engine asks")
    }
}

impl PartialEq for Variant {
    fn eq(&self, other: &Variant) -> bool {
        let a = &*self.0;
        let b = &*other.0;
        std::ptr::eq(a, b)
            || a.options == b.options
                && a.layout == b.layout
                && a.start == b.start
                && self.is_named(&b.name)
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
