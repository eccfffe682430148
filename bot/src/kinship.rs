//! Which games come with a net, and how near one game is to another for a net that knows only the
//! first.

use andernach_rules::{PieceKind, Variant};

/// The games of the catalogue that come with a net, which are those that Lichess offers.
const LICHESS_GAMES: [&str; 7] =
    ["3check", "antichess", "atomic", "crazyhouse", "horde", "kingofthehill", "racingkings"];

/// The names of the games that come with a net.
fn shipped_names() -> impl Iterator<Item = &'static str> {
    Variant::builtin_names().chain(LICHESS_GAMES)
}

/// The games that come with a net.
pub fn shipped_games() -> impl Iterator<Item = Variant> {
    shipped_names().filter_map(|name| Variant::builtin(name).ok())
}

/// The game with a net that this variant is, apart from any `--rule`. A user's own game is none of
/// them, even if it has the name of one in the catalogue.
pub fn shipped_origin(variant: &Variant) -> Option<Variant> {
    let name = shipped_names().find(|name| variant.is_named(name))?;
    let game = Variant::builtin(name).ok()?;
    (variant.as_defined().ok()? == game).then_some(game)
}

/// Whether a net of these very rules is shipped.
pub fn comes_with_net(variant: &Variant) -> bool {
    shipped_origin(variant).is_some_and(|game| game == *variant)
}

/// Whether the players of two games strive for the same thing, as far as their options tell.
pub fn has_same_aim(one: &Variant, other: &Variant) -> bool {
    let aim = |variant: &Variant| {
        let rules = variant.options();
        (rules.checkmate, rules.must_capture, rules.explosions, rules.may_check)
    };
    aim(one) == aim(other)
}

/// A rough count of what a net of `old` would have to learn anew for `new`.
pub fn distance(old: &Variant, new: &Variant) -> usize {
    let is_new = |kind: &&PieceKind| old.pieces().iter().all(|known| known.name != kind.name);
    100 * usize::from(!has_same_aim(old, new))
        + 20 * usize::from(old.color_rules() != new.color_rules())
        + 4 * usize::from(old.outline() != new.outline())
        + 2 * usize::from(old.grid() != new.grid())
        + 2 * new.pieces().iter().filter(is_new).count()
        + new.options().changes_from(old.options()).len()
}
