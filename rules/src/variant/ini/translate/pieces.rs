//! The tables of a definition that are about pieces: `[pieces]`, `[pawn]` and `[promotion]`.

use toml::Value;

use super::families::JANGGI_POINTS;
use super::{TableBuilder, Translation, moves, sided};
use crate::variant::fields::MAX_PIECES;
use crate::variant::ini::settings::Piece;
use crate::variant::pieces::MAX_VALUE;
use crate::{ByColor, Color, SquareSet};

/// The options that give pieces their worth, each with that of a pawn on its scale. If a piece has
/// both, the later one counts.
const PAWN_VALUES: [(&str, i64); 2] = [("pieceValueEg", 208), ("pieceValueMg", 126)];

/// `dragon horse` from `dragonHorse`.
fn spaced(name: &str) -> String {
    let spell = |c: char| c.is_uppercase().then_some(' ').into_iter().chain(c.to_lowercase());
    name.chars().flat_map(spell).collect()
}

impl Translation<'_> {
    /// A piece's moves. A pawn has its double step among them if our `double_step` does not fit.
    pub(super) fn moves(&self, name: &str, piece: &Piece) -> String {
        let first_move = match name {
            "pawn" if !self.has_plain_pawns() => "ifmnD",
            "king" if self.settings.flag("cambodianMoves") => "imfsN",
            "fers" if self.settings.flag("cambodianMoves") => "imfD",
            _ => "",
        };
        format!("{}{first_move}", piece.moves)
    }

    pub(super) fn pieces(&self) -> Result<TableBuilder, String> {
        let mut pieces = TableBuilder::default();
        for (name, piece) in &self.settings.pieces {
            moves::check(&piece.moves, self.board.contains(&'*'))?;
            let mut keys = TableBuilder::default();
            if !name.starts_with("custom") {
                keys.set("name", spaced(name));
            } else if "PK".contains(piece.letter) {
                keys.set("name", format!("piece {}", piece.letter));
            }
            keys.set("moves", self.moves_by_square(name, self.moves(name, piece)));
            keys.set_unless_default("shuns_own_kind", name == "janggiCannon", false);
            if let Some(letter) = piece.synonym {
                keys.set("san", letter.to_string());
            }
            if let Some((_, points)) = JANGGI_POINTS.iter().find(|(counted, _)| counted == name)
                && self.settings.text("materialCounting") == "janggi"
            {
                keys.set("points", *points);
            }
            let regions = self.region(name);
            if regions != ByColor::default() {
                let whole = |squares: SquareSet| {
                    if squares.is_empty() { self.grid.squares() } else { squares }
                };
                keys.set("squares", self.squares(ByColor::from_fn(|color| whole(regions[color]))));
            }
            if self.settings.flag("blastOnCapture") {
                keys.set("blast_proof", name == "pawn");
            }
            for (key, pawn) in PAWN_VALUES {
                for (other, value) in self.settings.table(key) {
                    if other.letter == piece.letter {
                        let centipawns: i64 = 100 * value.parse::<i64>().unwrap_or(0) / pawn;
                        keys.set("value", centipawns.min(MAX_VALUE.into()));
                    }
                }
            }
            pieces.nest(&piece.letter.to_string(), keys);
        }
        // A definition always has a P and a K, by default called "pawn" and "king". Unused ones get
        // other names, since pieces with other letters may have those.
        for letter in ["P", "K"] {
            if pieces.0.contains_key(letter) {
                continue;
            }
            let mut keys = TableBuilder::default();
            keys.set("name", format!("piece {letter}"));
            keys.set("moves", "");
            pieces.nest(letter, keys);
        }
        Ok(pieces)
    }

    /// This side's `promotion` of `[pawn]`.
    fn zones(&self, color: Color) -> Value {
        let squares = self.region("promotionRegion")[color];
        let choices = self.letters("promotionPieceTypes", color);
        let is_forced = self.settings.flag("mandatoryPawnPromotion");
        if self.settings.flag("sittuyinPromotion") && !choices.is_empty() {
            let mut zone = TableBuilder::default();
            zone.set("squares", self.squares(self.region("promotionRegion")));
            zone.set("to", choices);
            zone.set("standing", true);
            return vec![zone.0].into();
        }
        if squares.is_empty() || choices.is_empty() && !is_forced {
            return Value::Array(Vec::new());
        }
        if squares == self.grid.whole_rank(color, self.grid.ranks() - 1)
            && is_forced
            && !choices.is_empty()
        {
            return choices.into();
        }
        let mut zone = TableBuilder::default();
        zone.set("squares", self.squares(self.region("promotionRegion")));
        zone.set_unless_default("optional", !is_forced, false);
        zone.set_unless_default("barred", choices.is_empty(), false);
        zone.set_unless_default("to", choices, String::new());
        vec![zone.0].into()
    }

    pub(super) fn pawns(&self) -> Result<TableBuilder, String> {
        if self.settings.flag("sittuyinPromotion") && !self.has_plain_pawns() {
            return Err(
                "andernach has sittuyinPromotion only where the type pawn alone promotes".into()
            );
        }
        let mut keys = TableBuilder::default();
        let pawns = sided(|color| self.with_pawn("promotionPawnTypes", color));
        keys.set_unless_default("pieces", pawns.clone(), "P".into());
        if self.has_plain_pawns() {
            keys.set_unless_default("double_step", self.squares(self.double_step()), "".into());
        }
        // The leap of Cambodian chess is no double step.
        let has_leaps = self.settings.flag("cambodianMoves");
        let en_passant =
            if has_leaps { ByColor::default() } else { self.region("enPassantRegion") };
        keys.set_unless_default("en_passant", self.squares(en_passant), "*".into());
        let en_passant_roles = sided(|color| self.with_pawn("enPassantTypes", color));
        if en_passant_roles != pawns
            || self.settings.pieces.values().any(|piece| piece.moves.contains('e'))
        {
            keys.set("en_passant_by", en_passant_roles);
        }
        let resets = sided(|color| self.letters("nMoveRuleTypes", color));
        if resets != pawns || !self.has_plain_pawns() {
            keys.set("resets_clock", resets);
        }
        keys.set("promotion", sided(|color| self.zones(color)));
        Ok(keys)
    }

    pub(super) fn promotion(&self) -> TableBuilder {
        let settings = self.settings;
        let mut pairs = TableBuilder::default();
        for (piece, promoted) in settings.table("promotedPieceType") {
            if let Some(promoted) = settings.pieces.get(promoted) {
                pairs.set(&piece.letter.to_string(), promoted.letter.to_string());
            }
        }
        let mut keys = TableBuilder::default();
        if !pairs.0.is_empty() {
            keys.set("squares", self.squares(self.region("promotionRegion")));
            keys.set_unless_default("demote", settings.flag("pieceDemotion"), false);
            keys.set_unless_default("on_capture", settings.flag("piecePromotionOnCapture"), false);
            if settings.flag("mandatoryPiecePromotion") {
                // For the type `pawn`, mandatoryPawnPromotion decides.
                let forced = pairs.0.keys().filter(|&from| *from != self.pawn());
                keys.set("forced", forced.cloned().collect::<String>());
            }
        }
        keys.nest("pieces", pairs);
        let mut limits = TableBuilder::default();
        for (piece, limit) in settings.table("promotionLimit") {
            limits.set_unless_default(
                &piece.letter.to_string(),
                limit.parse::<i64>().unwrap_or(0).min(MAX_PIECES.into()),
                0,
            );
        }
        keys.nest("limits", limits);
        keys
    }
}
