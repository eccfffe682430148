//! The tables of a definition that are about the game: `[royal]`, the goals, `[hands]` and
//! `[rules]`.

use super::{TableBuilder, Translation, sided};
use crate::variant::betza;
use crate::variant::drops::MAX_PER_FILE;
use crate::variant::fields::MAX_PIECES;
use crate::variant::ini::settings::{Piece, Types};
use crate::{ByColor, Color, SquareSet};

impl Translation<'_> {
    fn count_at_start(&self, letter: char) -> usize {
        self.board.iter().filter(|&&other| other == letter).count()
    }

    /// Whether a piece with a `mobilityRegion` could attack the enemy king, but for that region.
    fn would_check_beyond_region(&self, name: &str, piece: &Piece) -> bool {
        let ways = betza::parse(&piece.moves).unwrap_or_default();
        let whole =
            |squares: SquareSet| if squares.is_empty() { self.grid.squares() } else { squares };
        Color::ALL.into_iter().any(|color| {
            let own = whole(self.region(name)[color]);
            let forbidden = whole(self.region("king")[!color]) & !own;
            let letter = color.pick(piece.letter, piece.letter.to_ascii_lowercase());
            let starts = self.grid.select(|at| self.board[at.index()] == letter);
            let reaches = |from| {
                ways.iter()
                    .any(|way| !(way.targets(&self.grid, from, color) & forbidden).is_empty())
            };
            (own | starts).iter().any(reaches)
        })
    }

    /// Each promotion of a piece to one of these pseudo-royal ones, as the two letters.
    fn royal_promotions(&self, last: &str) -> Vec<[char; 2]> {
        let settings = self.settings;
        let pair =
            |(from, to): (&Piece, &str)| Some([from.letter, settings.pieces.get(to)?.letter]);
        let pairs = settings.table("promotedPieceType").filter_map(pair);
        pairs.filter(|&[_, to]| last.contains(to)).collect()
    }

    /// Refuses rules on checks that the two programs would apply differently. `last` has the letters
    /// of the pseudo-royal pieces.
    fn check_king(&self, last: &str) -> Result<(), &'static str> {
        let settings = self.settings;
        let about_checks = settings.flag("checkCounting")
            || !settings.flag("checking")
            || !settings.flag("dropChecks");
        let about_kings = ["perpetualCheckIllegal", "flyingGeneral", "bikjangRule", "makpongRule"];
        let about_king = about_checks || about_kings.iter().any(|key| settings.flag(key));
        let checks_from_beyond = |(name, piece): (&String, &Piece)| {
            name != "king" && self.would_check_beyond_region(name, piece)
        };
        if settings.flag("blastOnCapture") {
            Err("blastOnCapture does not go with a king; make it a commoner")
        } else if about_king && !last.is_empty() {
            Err("andernach's rules on checks cannot tell a king from a pseudo-royal piece")
        } else if about_checks && settings.pieces.iter().any(checks_from_beyond) {
            Err("Fairy-Stockfish bars and counts checks from beyond a mobilityRegion; remove that")
        } else {
            Ok(())
        }
    }

    /// Whether a side can come to hold a pseudo-royal piece of this letter.
    fn can_be_in_hand(&self, letter: char) -> bool {
        let settings = self.settings;
        let cases = [letter, letter.to_ascii_lowercase()];
        // Only a spare one, which is not royal, can be captured.
        let has_spare =
            |letter| self.count_at_start(letter) > settings.number("extinctionPieceCount") + 1;
        let is_promotion = |color| self.letters("promotionPieceTypes", color).contains(letter);
        let can_be_captured =
            cases.into_iter().any(has_spare) || Color::ALL.into_iter().any(is_promotion);
        self.hands.contains(cases) || settings.flag("capturesToHand") && can_be_captured
    }

    /// Refuses rules for the pseudo-royal pieces of these letters that we lack.
    fn check_pseudo_royals(&self, last: &str) -> Result<(), &'static str> {
        let settings = self.settings;
        // Here a side that is blown up has always lost, and there only if extinction says so.
        let always_ends = settings.text("extinctionValue") != "none"
            && settings.number("extinctionOpponentPieceCount") == 0
            && !settings.flag("extinctionClaim");
        let is_on_both_sides = |letter: char| {
            [letter, letter.to_ascii_lowercase()].iter().all(|&it| self.count_at_start(it) > 0)
        };
        let makes_first_royal =
            |&[from, to]: &[char; 2]| !last.contains(from) && !is_on_both_sides(to);
        if last.contains('*') {
            Err("extinctionPseudoRoyal needs types of piece, and not *; list them")
        } else if settings.flag("blastOnCapture") && !always_ends {
            Err(
                "andernach lacks play after a pseudo-royal piece is blown up; set extinctionValue, \
                 and no extinctionClaim or extinctionOpponentPieceCount",
            )
        } else if self.royal_promotions(last).iter().any(makes_first_royal) {
            // There such a piece may appear on an attacked square.
            Err("andernach lacks the rule of promotedPieceType to a side's first pseudo-royal")
        } else if settings.flag("pieceDrops")
            && last.chars().any(|letter| self.can_be_in_hand(letter))
        {
            // There a dropped one is royal for that move, however many its side has.
            Err("andernach lacks the rule for dropping a pseudo-royal piece")
        } else {
            Ok(())
        }
    }

    pub(super) fn royal(&self) -> Result<TableBuilder, String> {
        let settings = self.settings;
        let king = settings.letters(&Types::from(["king".into()]));
        let last = if settings.flag("extinctionPseudoRoyal") {
            self.letters("extinctionPieceTypes", Color::White)
        } else {
            String::new()
        };
        if !king.is_empty() {
            self.check_king(&last)?;
        }
        if !last.is_empty() {
            self.check_pseudo_royals(&last)?;
        }
        let mut keys = TableBuilder::default();
        if king != "K"
            || !last.is_empty()
            || ['K', 'k'].map(|letter| self.count_at_start(letter)) != [1, 1]
        {
            keys.set("pieces", king);
        }
        if !last.is_empty() {
            // There a pawn's promotion can end a check by adding a royal piece, but not a piece's.
            let has_heirs = !self.royal_promotions(&last).is_empty();
            keys.set_unless_default("promotion_ends_check", !has_heirs, true);
            keys.set("last", last);
            let last_count = settings.number("extinctionPieceCount") as i64 + 1;
            keys.set_unless_default("last_count", last_count.min(MAX_PIECES.into()), 1);
            keys.set_unless_default("duple_check", settings.flag("dupleCheck"), false);
        }
        Ok(keys)
    }

    /// When pieces on their goal have won. Under `flagMove`, that program has rules of its own for
    /// kings, which are ours only in a race like Racing Kings.
    fn arrival(&self) -> Result<&'static str, String> {
        let settings = self.settings;
        let is_safe = settings.flag("flagPieceSafe");
        if !settings.flag("flagMove") {
            return Ok(if is_safe { "unattacked" } else { "at-once" });
        }
        match Color::ALL.map(|color| settings.types("flagPiece", color).contains("king")) {
            [false, false] if is_safe => Ok("unattacked-or-survived"),
            [false, false] => Ok("survived"),
            [true, true] if !is_safe && !settings.flag("checking") => Ok("race"),
            _ => {
                Err("andernach has flagMove for a king only if both sides race their kings, with \
                      checking = false and no flagPieceSafe"
                    .into())
            }
        }
    }

    pub(super) fn reach(&self) -> Result<TableBuilder, String> {
        let settings = self.settings;
        let squares = self.region("flagRegion");
        let mut keys = TableBuilder::default();
        if squares == ByColor::default() {
            return Ok(keys);
        }
        keys.set("squares", self.squares(squares));
        keys.set_unless_default(
            "pieces",
            sided(|color| self.letters("flagPiece", color)),
            "*".into(),
        );
        keys.set_unless_default("count", settings.number("flagPieceCount").max(1) as i64, 1);
        keys.set_unless_default("or_full", settings.flag("flagPieceBlockedWin"), false);
        keys.set_unless_default("when", self.arrival()?, "at-once");
        Ok(keys)
    }

    pub(super) fn extinction(&self) -> TableBuilder {
        let settings = self.settings;
        let mut keys = TableBuilder::default();
        // A pseudo-royal piece is never captured, so only an explosion can take the last.
        let is_moot = settings.flag("extinctionPseudoRoyal") && !settings.flag("blastOnCapture");
        if settings.text("extinctionValue") != "none" && !is_moot {
            keys.set("pieces", self.letters("extinctionPieceTypes", Color::White));
            keys.set_unless_default("left", settings.number("extinctionPieceCount") as i64, 0);
            let opponent_needs = settings.number("extinctionOpponentPieceCount") as i64;
            keys.set_unless_default("opponent_needs", opponent_needs, 0);
            keys.set_unless_default("reply", settings.flag("extinctionClaim"), false);
            keys.set_unless_default("result", settings.text("extinctionValue"), "loss");
        }
        keys
    }

    pub(super) fn hands(&self) -> Result<TableBuilder, String> {
        let settings = self.settings;
        let grid = &self.grid;
        let mut keys = TableBuilder::default();
        if !settings.flag("pieceDrops") && !settings.flag("seirawanGating") {
            return if settings.flag("capturesToHand") {
                Err("capturesToHand needs pieceDrops; set that too".into())
            } else {
                Ok(keys)
            };
        }
        keys.set("captures", settings.flag("capturesToHand"));
        keys.set_unless_default("demote", !settings.flag("dropLoop"), true);
        keys.set_unless_default("squares", self.squares(self.region("dropRegion")), "*".into());
        keys.set_unless_default("may_check", settings.flag("dropChecks") || !self.has_king(), true);

        // Only the type `pawn` is kept off the first rank and its promotion zone.
        let pawn_squares = ByColor::from_fn(|color| {
            let unless = |key: &str, squares: SquareSet| {
                if settings.flag(key) { SquareSet::EMPTY } else { squares }
            };
            let first_rank = unless("firstRankPawnDrops", grid.whole_rank(color, 0));
            let zone = unless("promotionZonePawnDrops", self.region("promotionRegion")[color]);
            grid.squares() & !(first_rank | zone)
        });
        let mut piece_squares = TableBuilder::default();
        for color in Color::ALL {
            for letter in self.with_pawn("promotionPawnTypes", color).chars().map(String::from) {
                let is_pawn = letter == self.pawn();
                let squares = if is_pawn { self.squares(pawn_squares) } else { "*".into() };
                piece_squares.set(&letter, squares);
            }
        }
        for letter in
            self.letters_of(&["rook"]).chars().filter(|_| settings.flag("sittuyinRookDrop"))
        {
            piece_squares.set(&letter.to_string(), "*1");
        }
        keys.nest("piece_squares", piece_squares);
        let mut per_file = TableBuilder::default();
        for letter in self.letters("dropNoDoubled", Color::White).chars() {
            let most = settings.number("dropNoDoubledCount") as i64;
            per_file.set(&letter.to_string(), most.min(MAX_PER_FILE.into()));
        }
        keys.nest("per_file", per_file);
        self.add_drop_rules(&mut keys);
        Ok(keys)
    }

    /// That program's rules on checks concern only the type `king`.
    pub(super) fn has_king(&self) -> bool {
        self.settings.pieces.contains_key("king")
    }

    /// `checks` is the start's field of the checks that remain.
    pub(super) fn rules(&self, checks: Option<&str>) -> Result<TableBuilder, String> {
        let settings = self.settings;
        let mut keys = TableBuilder::default();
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
        keys.set_unless_default("stalemate", stalemate, "draw");
        keys.set_unless_default("checkmate", settings.text("checkmateValue"), "loss");
        // `nFoldValue` is the result for the side to move, and `repetition` for the side that
        // moved.
        match settings.text("nFoldValue") {
            "loss" if settings.flag("nFoldValueAbsolute") => keys.set("repetition_loser", "white"),
            "win" if settings.flag("nFoldValueAbsolute") => keys.set("repetition_loser", "black"),
            "win" if settings.number("nFoldRule") != 0 => keys.set("repetition_loser", "mover"),
            "loss" => {
                keys.set("repetition", "win");
                let can_tie = settings.number("nMoveRule") != 0;
                keys.set_unless_default("no_progress_first", can_tie, false);
            }
            "none" if settings.number("nFoldRule") != 0 => {
                return Err("andernach lacks the rule of nFoldValue = none".into());
            }
            _ => {}
        }
        keys.set_unless_default("repetition_count", settings.number("nFoldRule") as i64, 3);
        keys.set_unless_default("no_progress_plies", 2 * settings.number("nMoveRule") as i64, 100);
        keys.set_unless_default("must_capture", settings.flag("mustCapture"), false);
        keys.set_unless_default("may_check", settings.flag("checking") || !self.has_king(), true);
        keys.set_unless_default("explosions", settings.flag("blastOnCapture"), false);
        keys.set_unless_default("shuffle", settings.flag("chess960"), false);
        if settings.flag("checkCounting") {
            let counts =
                checks.unwrap_or_default().split('+').filter_map(|count| count.parse::<i64>().ok());
            keys.set("checks_to_win", counts.max().unwrap_or(1));
        }
        self.add_family_rules(&mut keys)?;
        Ok(keys)
    }
}
