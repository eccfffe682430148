//! Puts Fairy-Stockfish's settings as one of our definitions.

use toml::{Table, Value};

use super::castling;
use super::settings::{Piece, Settings, Types};
use crate::variant::fields::Field;
use crate::variant::{layout, region};
use crate::{ByColor, Color, Grid, SquareSet, fen};

/// A pawn's worth in the middle game and in the ending, on that program's scale.
const PAWN_VALUES: [(&str, i64); 2] = [("pieceValueEg", 208), ("pieceValueMg", 126)];

/// A table under construction.
#[derive(Default)]
struct Keys(Table);

impl Keys {
    fn set(&mut self, key: &str, value: impl Into<Value>) {
        self.0.insert(key.into(), value.into());
    }

    /// Leaves out a value that is the default.
    fn change<T: Into<Value> + PartialEq>(&mut self, key: &str, value: T, usual: T) {
        if value != usual {
            self.set(key, value);
        }
    }

    /// Leaves out a table that is empty.
    fn nest(&mut self, key: &str, keys: Keys) {
        self.change(key, keys.0, Table::new());
    }
}

fn both(white: Value, black: Value) -> Value {
    Table::from_iter([("white".into(), white), ("black".into(), black)]).into()
}

/// One value for both sides if they agree.
fn sided<T: Into<Value>>(value: impl Fn(Color) -> T) -> Value {
    match Color::ALL.map(|color| value(color).into()) {
        [white, black] if white == black => white,
        [white, black] => both(white, black),
    }
}

/// Refuses Betza notation to which the two programs would give different moves.
fn check_moves(moves: &str, has_walls: bool) -> Result<(), String> {
    for part in moves.split_inclusive(|c: char| c.is_ascii_uppercase()) {
        let is_vertical = |c: char| "fbv".contains(c);
        let is_pair = part.contains(is_vertical) && part.contains(['l', 'r', 's']);
        let fault = if part.ends_with(['K', 'Q']) && is_pair {
            "pairs directions before K or Q; write them for W and F, or R and B"
        } else if part.contains('i') && !part.ends_with(['W', 'F', 'K', 'D', 'A']) {
            "has a first move of over two squares, and andernach lacks its en passant"
        } else if has_walls && part.contains(['p', 'g']) {
            "hops on a board with walls, which andernach lacks"
        } else {
            continue;
        };
        return Err(format!("{moves:?} {fault}"));
    }
    Ok(())
}

/// `dragon horse` from `dragonHorse`.
fn spaced(name: &str) -> String {
    let spell = |c: char| c.is_uppercase().then_some(' ').into_iter().chain(c.to_lowercase());
    name.chars().flat_map(spell).collect()
}

struct Translation<'a> {
    settings: &'a Settings,
    grid: Grid,
    /// The start's letters by square.
    board: Vec<char>,
}

impl Translation<'_> {
    fn squares(&self, regions: ByColor<SquareSet>) -> Value {
        let [white, black] =
            Color::ALL.map(|color| region::write(&self.grid, regions[color]).into());
        match self.grid.flipped(regions[Color::White]) == regions[Color::Black] {
            true => white,
            false => both(white, black),
        }
    }

    fn region(&self, key: &str) -> ByColor<SquareSet> {
        self.settings.region(key, &self.grid)
    }

    fn letters(&self, key: &str, color: Color) -> String {
        self.settings.letters(&self.settings.types(key, color))
    }

    /// The type `pawn` promotes and captures en passant whether or not it is listed.
    fn with_pawn(&self, key: &str, color: Color) -> String {
        let mut types: Types = self.settings.types(key, color);
        types.insert("pawn".into());
        self.settings.letters(&types)
    }

    /// The letter of the type `pawn`, or nothing.
    fn pawn(&self) -> String {
        self.settings.letters(&Types::from(["pawn".into()]))
    }

    /// Whether no other type is a pawn, so that our `double_step` fits.
    fn has_plain_pawns(&self) -> bool {
        Color::ALL
            .into_iter()
            .all(|color| self.with_pawn("promotionPawnTypes", color) == self.pawn())
    }

    fn double_step(&self) -> ByColor<SquareSet> {
        if self.settings.flag("doubleStep") {
            self.region("doubleStepRegion")
        } else {
            ByColor::default()
        }
    }

    fn moves(&self, name: &str, piece: &Piece) -> String {
        let double_step = if name == "pawn" && !self.has_plain_pawns() { "ifmnD" } else { "" };
        format!("{}{double_step}", piece.moves)
    }

    fn pieces(&self) -> Result<Keys, String> {
        let mut pieces = Keys::default();
        for (name, piece) in &self.settings.pieces {
            check_moves(&piece.moves, self.board.contains(&'*'))?;
            let mut keys = Keys::default();
            if !name.starts_with("custom") {
                keys.set("name", spaced(name));
            } else if "PK".contains(piece.letter) {
                keys.set("name", format!("piece {}", piece.letter));
            }
            keys.set("moves", self.moves(name, piece));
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
                for (_, value) in
                    self.settings.table(key).filter(|(other, _)| other.letter == piece.letter)
                {
                    keys.set("value", (100 * value.parse().unwrap_or(0) / pawn).min(10_000));
                }
            }
            pieces.nest(&piece.letter.to_string(), keys);
        }
        // Our P and K exist in any game, so they must leave those names to the pieces that have them.
        for letter in ["P", "K"]
            .into_iter()
            .filter(|&letter| !pieces.0.contains_key(letter))
            .collect::<Vec<_>>()
        {
            let mut keys = Keys::default();
            keys.set("name", format!("piece {letter}"));
            keys.set("moves", "");
            pieces.nest(letter, keys);
        }
        Ok(pieces)
    }

    fn zones(&self, color: Color) -> Value {
        let squares = self.region("promotionRegion")[color];
        let choices = self.letters("promotionPieceTypes", color);
        let is_forced = self.settings.flag("mandatoryPawnPromotion");
        if squares.is_empty() || choices.is_empty() && !is_forced {
            return Value::Array(Vec::new());
        }
        if squares == self.grid.whole_rank(color, self.grid.ranks() - 1)
            && is_forced
            && !choices.is_empty()
        {
            return choices.into();
        }
        let mut zone = Keys::default();
        zone.set("squares", self.squares(self.region("promotionRegion")));
        zone.change("optional", !is_forced, false);
        zone.change("barred", choices.is_empty(), false);
        zone.change("to", choices, String::new());
        vec![zone.0].into()
    }

    fn pawns(&self) -> Keys {
        let mut keys = Keys::default();
        let pawns = sided(|color| self.with_pawn("promotionPawnTypes", color));
        keys.change("pieces", pawns.clone(), "P".into());
        if self.has_plain_pawns() {
            keys.change("double_step", self.squares(self.double_step()), "".into());
        }
        keys.change("en_passant", self.squares(self.region("enPassantRegion")), "*".into());
        let takers = sided(|color| self.with_pawn("enPassantTypes", color));
        if takers != pawns || self.settings.pieces.values().any(|piece| piece.moves.contains('e')) {
            keys.set("en_passant_by", takers);
        }
        let resets = sided(|color| self.letters("nMoveRuleTypes", color));
        if resets != pawns || !self.has_plain_pawns() {
            keys.set("resets_clock", resets);
        }
        keys.set("promotion", sided(|color| self.zones(color)));
        keys
    }

    fn promotion(&self) -> Keys {
        let settings = self.settings;
        let mut pairs = Keys::default();
        for (piece, promoted) in settings.table("promotedPieceType") {
            if let Some(promoted) = settings.pieces.get(promoted) {
                pairs.set(&piece.letter.to_string(), promoted.letter.to_string());
            }
        }
        let mut keys = Keys::default();
        if !pairs.0.is_empty() {
            keys.set("squares", self.squares(self.region("promotionRegion")));
            if settings.flag("mandatoryPiecePromotion") {
                // For the type `pawn`, mandatoryPawnPromotion decides.
                keys.set(
                    "forced",
                    pairs
                        .0
                        .keys()
                        .filter(|&from| *from != self.pawn())
                        .cloned()
                        .collect::<String>(),
                );
            }
        }
        keys.nest("pieces", pairs);
        let mut limits = Keys::default();
        for (piece, limit) in settings.table("promotionLimit") {
            limits.change(&piece.letter.to_string(), limit.parse::<i64>().unwrap_or(0).min(128), 0);
        }
        keys.nest("limits", limits);
        keys
    }

    fn royal(&self) -> Result<Keys, String> {
        let settings = self.settings;
        let king = settings.letters(&Types::from(["king".into()]));
        let last = match settings.flag("extinctionPseudoRoyal") {
            true => self.letters("extinctionPieceTypes", Color::White),
            false => String::new(),
        };
        let about_checks = settings.flag("checkCounting")
            || !settings.flag("checking")
            || !settings.flag("dropChecks");
        if last.contains('*') {
            return Err("extinctionPseudoRoyal needs types of piece, and not *; list them".into());
        } else if !king.is_empty() && settings.flag("blastOnCapture") {
            return Err("blastOnCapture does not go with a king; make it a commoner".into());
        } else if !king.is_empty() && !last.is_empty() && about_checks {
            return Err(
                "andernach's rules on checks cannot tell a king from a pseudo-royal piece".into()
            );
        }
        // Fairy-Stockfish lets a pawn's promotion end a check by adding a royal piece, as we do, but
        // not a piece's.
        let promoted = settings.table("promotedPieceType");
        let mut promoted = promoted.into_iter().filter_map(|(_, to)| settings.pieces.get(to));
        if promoted.any(|piece| last.contains(piece.letter)) {
            return Err("andernach lacks the rule of promotedPieceType to a pseudo-royal".into());
        }
        let count = |letter: char| self.board.iter().filter(|&&other| other == letter).count();
        let mut keys = Keys::default();
        if king != "K" || !last.is_empty() || [count('K'), count('k')] != [1, 1] {
            keys.set("pieces", king);
        }
        if !last.is_empty() {
            keys.set("last", last);
            keys.change(
                "last_count",
                (settings.number("extinctionPieceCount") as i64 + 1).min(128),
                1,
            );
            keys.change("duple_check", settings.flag("dupleCheck"), false);
        }
        Ok(keys)
    }

    fn reach(&self) -> Keys {
        let (settings, squares) = (self.settings, self.region("flagRegion"));
        let mut keys = Keys::default();
        if squares == ByColor::default() {
            return keys;
        }
        keys.set("squares", self.squares(squares));
        keys.change("pieces", sided(|color| self.letters("flagPiece", color)), "*".into());
        keys.change("count", settings.number("flagPieceCount").max(1) as i64, 1);
        keys.change("or_full", settings.flag("flagPieceBlockedWin"), false);
        let are_kings =
            Color::ALL.into_iter().all(|color| settings.types("flagPiece", color).contains("king"));
        let when = match (settings.flag("flagMove"), settings.flag("flagPieceSafe")) {
            (true, _) if are_kings => "race",
            (true, true) => "unattacked-or-survived",
            (true, false) => "survived",
            (false, true) => "unattacked",
            (false, false) => "at-once",
        };
        keys.change("when", when, "at-once");
        keys
    }

    fn extinction(&self) -> Keys {
        let settings = self.settings;
        let mut keys = Keys::default();
        // A pseudo-royal piece is never captured, so only an explosion can take the last.
        let is_moot = settings.flag("extinctionPseudoRoyal") && !settings.flag("blastOnCapture");
        if settings.text("extinctionValue") != "none" && !is_moot {
            keys.set("pieces", self.letters("extinctionPieceTypes", Color::White));
            keys.change("left", settings.number("extinctionPieceCount") as i64, 0);
            keys.change(
                "opponent_needs",
                settings.number("extinctionOpponentPieceCount") as i64,
                0,
            );
            keys.change("reply", settings.flag("extinctionClaim"), false);
            keys.change("result", settings.text("extinctionValue"), "loss");
        }
        keys
    }

    fn hands(&self) -> Result<Keys, String> {
        let (settings, grid) = (self.settings, &self.grid);
        let mut keys = Keys::default();
        if !settings.flag("pieceDrops") {
            return match settings.flag("capturesToHand") {
                true => Err("capturesToHand needs pieceDrops; set that too".into()),
                false => Ok(keys),
            };
        }
        keys.set("captures", settings.flag("capturesToHand"));
        keys.change("demote", !settings.flag("dropLoop"), true);
        keys.change("squares", self.squares(self.region("dropRegion")), "*".into());
        keys.change("may_check", settings.flag("dropChecks") || !self.has_king(), true);

        // Only the type `pawn` is kept off the first rank and its promotion zone.
        let pawn_squares = ByColor::from_fn(|color| {
            let unless = |key: &str, squares: SquareSet| {
                if settings.flag(key) { SquareSet::EMPTY } else { squares }
            };
            let first_rank = unless("firstRankPawnDrops", grid.whole_rank(color, 0));
            grid.squares()
                & !(first_rank
                    | unless("promotionZonePawnDrops", self.region("promotionRegion")[color]))
        });
        let mut piece_squares = Keys::default();
        for color in Color::ALL {
            for letter in self.with_pawn("promotionPawnTypes", color).chars().map(String::from) {
                let is_pawn = letter == self.pawn();
                piece_squares
                    .set(&letter, if is_pawn { self.squares(pawn_squares) } else { "*".into() });
            }
        }
        keys.nest("piece_squares", piece_squares);
        let mut per_file = Keys::default();
        for letter in self.letters("dropNoDoubled", Color::White).chars() {
            per_file.set(&letter.to_string(), settings.number("dropNoDoubledCount").min(64) as i64);
        }
        keys.nest("per_file", per_file);
        Ok(keys)
    }

    /// That program's rules on checks concern only the type `king`.
    fn has_king(&self) -> bool {
        self.settings.pieces.contains_key("king")
    }

    /// `checks` is the start's field of the checks that remain.
    fn rules(&self, checks: Option<&str>) -> Result<Keys, String> {
        let settings = self.settings;
        let mut keys = Keys::default();
        let stalemate =
            match (settings.text("stalemateValue"), settings.flag("stalematePieceCount")) {
                ("win", true) => "fewer-pieces",
                ("loss", true) => {
                    return Err(
                        "andernach has stalematePieceCount only with stalemateValue = win".into()
                    );
                }
                (result, _) => result,
            };
        keys.change("stalemate", stalemate, "draw");
        keys.change("checkmate", settings.text("checkmateValue"), "loss");
        // That result is the mover's, and ours is that of whoever made the last move.
        match settings.text("nFoldValue") {
            "loss" => keys.set("repetition", "win"),
            "win" if settings.number("nFoldRule") != 0 => {
                return Err("andernach lacks the rule of nFoldValue = win".into());
            }
            _ => {}
        }
        keys.change("repetition_count", settings.number("nFoldRule") as i64, 3);
        keys.change("no_progress_plies", 2 * settings.number("nMoveRule") as i64, 100);
        keys.change("must_capture", settings.flag("mustCapture"), false);
        keys.change("may_check", settings.flag("checking") || !self.has_king(), true);
        keys.change("explosions", settings.flag("blastOnCapture"), false);
        keys.change("shuffle", settings.flag("chess960"), false);
        if settings.flag("checkCounting") {
            let counts =
                checks.unwrap_or_default().split('+').filter_map(|count| count.parse::<i64>().ok());
            keys.set("checks_to_win", counts.max().unwrap_or(1));
        }
        Ok(keys)
    }
}

pub fn definition(name: &str, settings: &Settings) -> Result<Table, String> {
    let mut fields = settings.text("startFen").split_whitespace().peekable();
    let placement = fields.next().unwrap_or_default();
    let nowhere = Value::from("");
    let (grid, board) = layout::board(&Field::root(&nowhere), fen::split_hands(placement).0)
        .map_err(|fault| format!("in startFen, {}", fault.message))?;
    let (files, ranks) = (settings.number("maxFile"), settings.number("maxRank"));
    if (grid.files(), grid.ranks()) != (files, ranks) {
        return Err(format!(
            "startFen is {}×{}, but maxFile and maxRank say {files}×{ranks}; mend one",
            grid.files(),
            grid.ranks()
        ));
    }
    // Any field after the board may be left out.
    let turn = fields.next().unwrap_or("w");
    let mut unless_number =
        || fields.next_if(|field| !field.starts_with(|c: char| c.is_ascii_digit()));
    let rights = unless_number().unwrap_or("-");
    let en_passant = unless_number().unwrap_or("-");
    let checks =
        fields.next_if(|field| field.contains('+')).filter(|_| settings.flag("checkCounting"));
    let (rights, castles) = castling::translate(settings, &grid, &board, rights)?;
    let placement =
        if settings.flag("pieceDrops") { placement } else { placement.trim_end_matches("[]") };
    let start = [placement, turn, &rights, en_passant].into_iter().chain(checks).chain(fields);

    let translation = Translation { settings, grid, board };
    let mut keys = Keys::default();
    keys.set("name", name);
    keys.set("description", "");
    keys.set("start", start.collect::<Vec<_>>().join(" "));
    keys.change("castling", castles, Vec::new());
    if settings.pieces.iter().any(|(name, piece)| translation.moves(name, piece).contains('i')) {
        keys.set("first_squares", translation.squares(translation.double_step()));
    }
    keys.change("dead_ends", !settings.flag("immobilityIllegal"), true);
    keys.nest("pieces", translation.pieces()?);
    keys.nest("pawn", translation.pawns());
    keys.nest("promotion", translation.promotion());
    keys.nest("royal", translation.royal()?);
    keys.nest("reach", translation.reach());
    keys.nest("extinction", translation.extinction());
    keys.nest("hands", translation.hands()?);
    keys.nest("rules", translation.rules(checks)?);
    Ok(keys.0)
}
