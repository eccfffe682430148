//! The settings that shogi, xiangqi, janggi, makruk and Seirawan chess have brought.
//!
//! Fairy-Stockfish ties several of these to its types of piece: only a `soldier` gains moves across
//! the river, and only a `rook` and a few others follow the lines of a palace.

use toml::Value;

use super::{TableBuilder, Translation};
use crate::variant::ini::settings::{Settings, Types};
use crate::{ByColor, Color, SquareSet};

/// What the types count for under `materialCounting = janggi`.
pub const JANGGI_POINTS: [(&str, i64); 6] = [
    ("rook", 13),
    ("janggiCannon", 7),
    ("horse", 5),
    ("janggiElephant", 3),
    ("wazir", 3),
    ("soldier", 2),
];
/// Black has a point and a half for moving second.
const JANGGI_LEAD: i64 = 2;
/// The types that may not chase, from the least to the greatest.
const CHASERS: [&[&str]; 3] = [&["fers", "elephant"], &["horse", "cannon"], &["rook"]];

pub fn castles_by_drops(settings: &Settings) -> bool {
    ["castling", "castlingDroppedPiece", "pieceDrops"].iter().all(|key| settings.flag(key))
}

/// Whether it is a game of the shogi or xiangqi family, whose SAN is that of Fairy-Stockfish.
pub fn has_own_letters(settings: &Settings) -> bool {
    let marks =
        ["perpetualCheckIllegal", "shogiPawnDropMateIllegal", "pieceDemotion", "flyingGeneral"];
    marks.iter().any(|key| settings.flag(key))
}

impl Translation<'_> {
    pub(super) fn letters_of(&self, types: &[&str]) -> String {
        self.settings.letters(&types.iter().map(|&name| name.into()).collect::<Types>())
    }

    /// Where a soldier may step sideways.
    fn beyond_river(&self) -> ByColor<SquareSet> {
        let first = self.settings.number("soldierPromotionRank");
        ByColor::from_fn(|color| {
            self.grid.select(|at| self.grid.relative_rank(color, at) + 1 >= first)
        })
    }

    /// The `moves` of a piece of this type: its Betza notation, and any that depend on its square.
    pub(super) fn moves_by_square(&self, name: &str, betza: String) -> Value {
        let mut items: Vec<Value> = vec![betza.into()];
        if name == "soldier" && self.settings.number("soldierPromotionRank") > 1 {
            let mut sideways = TableBuilder::default();
            sideways.set("leap", vec![1, 0]);
            sideways.set("directions", "s");
            sideways.set("from", self.squares(self.beyond_river()));
            items = vec!["fW".into(), sideways.0.into()];
        }
        let lines = self.region("diagonalLines");
        let shape = match name {
            "king" if self.settings.flag("wazirKing") => Some("leap"),
            "wazir" | "soldier" => Some("leap"),
            "rook" => Some("slide"),
            "janggiCannon" => Some("hop"),
            _ => None,
        };
        if let Some(shape) = shape.filter(|_| lines != ByColor::default()) {
            let mut diagonal = TableBuilder::default();
            diagonal.set(shape, vec![1, 1]);
            diagonal.set_unless_default("directions", if name == "soldier" { "f" } else { "" }, "");
            diagonal.set("from", self.squares(lines));
            diagonal.set("to", self.squares(lines));
            items.push(diagonal.0.into());
        }
        if items.len() == 1 { items.remove(0) } else { items.into() }
    }

    /// The definition's `gates`, or nothing.
    pub(super) fn gates(&self) -> Result<&'static str, String> {
        let settings = self.settings;
        let has_first_moves = settings.flag("doubleStep")
            || settings.pieces.values().any(|it| it.moves.contains('i'));
        match ["gating", "seirawanGating", "cambodianMoves"].map(|key| settings.flag(key)) {
            [false, false, false] => Ok(""),
            [true, true, false] => Ok("entry"),
            [true, false, true] if !has_first_moves => Ok("first-moves"),
            [true, false, true] => {
                Err("andernach lacks cambodianMoves beside other first moves; leave one out".into())
            }
            _ => Err("gating goes with one of seirawanGating and cambodianMoves; set gating and \
                      one of those, or none"
                .into()),
        }
    }

    pub(super) fn chase(&self) -> Result<TableBuilder, String> {
        let mut keys = TableBuilder::default();
        if self.settings.text("chasingRule") != "axf" {
            return Ok(keys);
        }
        let is_known = |name: &String| {
            ["king", "soldier"].contains(&&**name) || CHASERS.concat().contains(&&**name)
        };
        if let Some(other) = self.settings.pieces.keys().find(|name| !is_known(name)) {
            return Err(format!(
                "andernach has chasingRule only for the pieces of xiangqi, and not for {other}; \
                 set chasingRule = none"
            ));
        }
        keys.set("order", CHASERS.map(|types| self.letters_of(types)).to_vec());
        let mut free = TableBuilder::default();
        for letter in self.letters_of(&["soldier"]).chars() {
            let beyond = self.beyond_river();
            let own_half = ByColor::from_fn(|color| self.grid.squares() & !beyond[color]);
            free.set(&letter.to_string(), self.squares(own_half));
        }
        keys.nest("free", free);
        Ok(keys)
    }

    /// Adds the keys of `[hands]` that are about placing pieces and dropping them in shogi.
    pub(super) fn add_drop_rules(&self, keys: &mut TableBuilder) {
        let settings = self.settings;
        keys.set_unless_default("drops", settings.flag("pieceDrops"), true);
        keys.set_unless_default("promoted", settings.flag("dropPromoted"), false);
        keys.set_unless_default("castling", castles_by_drops(settings), false);
        let mut set_letters = |key: &str, is_on: bool, letters: String| {
            keys.set_unless_default(
                key,
                if is_on { letters } else { String::new() },
                String::new(),
            );
        };
        let bars_mate = settings.flag("shogiPawnDropMateIllegal") && self.has_king();
        set_letters("may_not_mate", bars_mate, self.letters_of(&["shogiPawn"]));
        set_letters(
            "forced",
            settings.flag("mustDrop"),
            self.letters("mustDropType", Color::White),
        );
        let has_pair = settings.flag("dropOppositeColoredBishop");
        set_letters("both_colors", has_pair, self.letters_of(&["bishop"]));
    }

    fn passing(&self) -> Result<&'static str, String> {
        let is_on = |key: &str| match Color::ALL.map(|it| self.settings.flag(&format!("{key}{it}")))
        {
            [white, black] if white == black => Ok(white),
            _ => Err(format!("andernach lacks {key} for one side alone; set it for both")),
        };
        Ok(match (is_on("pass")?, is_on("passOnStalemate")?) {
            (_, true) => "when-stuck",
            (true, false) => "always",
            (false, false) => "never",
        })
    }

    fn add_tiebreak(&self, keys: &mut TableBuilder) -> Result<(), String> {
        let settings = self.settings;
        let tiebreak = match settings.text("materialCounting") {
            "janggi" => "points",
            "unweighted" => "pieces",
            "whitedrawodds" => "white",
            "blackdrawodds" => "black",
            _ => return Ok(()),
        };
        let goal_can_draw = settings.text("extinctionValue") == "draw"
            || settings.text("checkmateValue") == "draw"
            || settings.flag("flagMove")
            || settings.flag("flagPieceSafe");
        if goal_can_draw || settings.text("countingRule") != "none" {
            return Err("Fairy-Stockfish leaves the draws of goals and counts out of \
                        materialCounting, and andernach cannot; set materialCounting = none"
                .into());
        }
        keys.set("tiebreak", tiebreak);
        if tiebreak == "points" {
            keys.set("tiebreak_lead", JANGGI_LEAD);
        }
        Ok(())
    }

    /// Adds these families' keys of `[rules]`. Most concern only the type `king`.
    pub(super) fn add_family_rules(&self, keys: &mut TableBuilder) -> Result<(), String> {
        let settings = self.settings;
        let is_on = |key: &str| settings.flag(key) && self.has_king();
        let facing = match (is_on("flyingGeneral"), is_on("bikjangRule")) {
            (true, _) => "illegal",
            (false, true) => "bikjang",
            (false, false) => "allowed",
        };
        let judges_repetition = settings.number("nFoldRule") != 0;
        let shuttling_loses = settings.flag("moveRepetitionIllegal") && judges_repetition;
        keys.set_unless_default("facing_kings", facing, "allowed");
        keys.set_unless_default("perpetual_check_loses", is_on("perpetualCheckIllegal"), false);
        keys.set_unless_default("shuttling_loses", shuttling_loses, false);
        keys.set_unless_default("king_may_flee", !is_on("makpongRule"), true);
        keys.set_unless_default("passing", self.passing()?, "never");
        keys.set_unless_default("counting", settings.text("countingRule"), "none");
        keys.set_unless_default("opposite_castling", settings.flag("oppositeCastling"), false);
        keys.set_unless_default(
            "castling_wins",
            settings.text("castlingWins").trim_matches('-'),
            "",
        );
        self.add_tiebreak(keys)?;
        // There the count of moves is asked first, which matters where a repetition has a loser.
        let has_loser = is_on("perpetualCheckIllegal")
            || shuttling_loses
            || settings.text("chasingRule") != "none"
            || keys.0.contains_key("repetition_loser");
        if has_loser && settings.number("nMoveRule") != 0 {
            keys.set("no_progress_first", true);
        }
        Ok(())
    }
}
