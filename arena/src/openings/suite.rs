//! A user's file of openings: FEN or EPD lines, or a PGN book.
//!
//! A line that cannot be read is an error. An opening in which the game is already over is only
//! left out, and noted.

use andernach_rules::{Epd, Game, Outcome, Variant, pgn};

/// In a file of positions, a line that starts with one of these is a comment.
const COMMENT_SIGNS: [&str; 4] = ["#", "%", ";", "//"];

/// Whether a text holds games, and not FEN or EPD lines.
pub fn is_pgn(text: &str) -> bool {
    text.lines().map(str::trim).any(|line| line.starts_with('[') || line.starts_with("1."))
}

/// One opening of a [`Suite`].
#[derive(Debug)]
pub struct Opening {
    pub game: Game,
    /// Its line in the file, from 1.
    pub line: usize,
    /// EPD's `id`.
    pub id: Option<String>,
    /// EPD's `bm` and `am`, as they are written: the best moves, and those to avoid.
    pub best_moves: Vec<String>,
    pub bad_moves: Vec<String>,
}

impl Opening {
    fn plain(game: Game, line: usize) -> Opening {
        Opening { game, line, id: None, best_moves: Vec::new(), bad_moves: Vec::new() }
    }

    fn of_epd(epd: Epd, line: usize) -> Opening {
        let id = epd.operands("id");
        Opening {
            line,
            id: (!id.is_empty()).then(|| id.join(" ")),
            best_moves: epd.operands("bm").into(),
            bad_moves: epd.operands("am").into(),
            game: epd.game,
        }
    }
}

/// The openings of a file of FEN or EPD lines, or of a PGN book.
#[derive(Debug, Default)]
pub struct Suite {
    pub openings: Vec<Opening>,
    /// How many lines had no move number, and were taken to be at move 1.
    pub unnumbered: usize,
    /// The openings that were left out, since the game is over there.
    pub finished: Vec<Fault>,
    /// How openings were understood, where that was not plain.
    pub notes: Vec<Fault>,
}

/// What is wrong at one line of the file.
#[derive(Debug, PartialEq)]
pub struct Fault {
    pub line: usize,
    pub text: String,
}

impl From<pgn::Error> for Fault {
    fn from(error: pgn::Error) -> Fault {
        Fault { line: error.line, text: format!("in game {}, {}", error.game, error.fault) }
    }
}

impl Suite {
    pub fn parse(variant: &Variant, text: &str) -> Result<Suite, Fault> {
        let mut suite = Suite::default();
        if is_pgn(text) {
            suite.add_book(variant, text)?;
        } else {
            suite.add_positions(variant, text)?;
        }
        if !suite.openings.is_empty() {
            return Ok(suite);
        }
        Err(match suite.finished.into_iter().next() {
            Some(Fault { line, text }) => {
                Fault { line, text: format!("{text}, and no opening is left; add one") }
            }
            None => Fault {
                line: 1,
                text: "there is no position; write a FEN or EPD on each line, or PGN".into(),
            },
        })
    }

    fn add_positions(&mut self, variant: &Variant, text: &str) -> Result<(), Fault> {
        for (line, text) in (1..).zip(text.lines().map(str::trim)) {
            if text.is_empty() || COMMENT_SIGNS.iter().any(|sign| text.starts_with(sign)) {
                continue;
            }
            let epd = Epd::parse(variant, text);
            let epd = epd.map_err(|error| Fault { line, text: error.to_string() })?;
            let outcome = epd.game.outcome();
            self.unnumbered += usize::from(!epd.has_move_number && outcome.is_none());
            self.note(&epd.notes, line);
            self.add(Opening::of_epd(epd, line), outcome);
        }
        Ok(())
    }

    /// Each game's main line is an opening, which is played under the match's rules.
    fn add_book(&mut self, variant: &Variant, text: &str) -> Result<(), Fault> {
        for entry in pgn::Reader::new(text.as_bytes()) {
            let entry = entry?;
            let line = entry.line();
            let own = entry.variant(variant)?;
            if !variant.is_named(own.name()) {
                let own = own.name();
                let ours = variant.name();
                let text = format!("this opening is of {own}, not {ours}; give --variant {own}");
                return Err(Fault { line, text });
            }
            if entry.tag("FEN").is_some() && own.options().shuffle && !variant.options().shuffle {
                let text = "this opening castles as in Chess960; give --rule shuffle=true".into();
                return Err(Fault { line, text });
            }
            let record = entry.replay(variant)?;
            let outcome = record.outcome();
            self.note(record.notes(), line);
            self.add(Opening::plain(record.into_game(), line), outcome);
        }
        Ok(())
    }

    fn note(&mut self, notes: &[String], line: usize) {
        self.notes.extend(notes.iter().map(|text| Fault { line, text: text.clone() }));
    }

    fn add(&mut self, opening: Opening, outcome: Option<Outcome>) {
        match outcome {
            Some(outcome) => {
                let text = format!("the game is over there ({outcome})");
                self.finished.push(Fault { line: opening.line, text });
            }
            None => self.openings.push(opening),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counters_come_from_fen_fields_or_epd_operations() {
        let text = "# kings\n\nk7/8/8/8/8/8/8/K7 w - - 3 9\n\
                    k7/8/8/8/8/8/8/K7 w - - id \"7\"; hmvc 3; fmvn 9;\n\
                    k7/8/8/8/8/8/8/K7 b - - ce 5;";
        let suite = Suite::parse(&Variant::default(), text).unwrap();
        let games = suite.openings.iter().map(|opening| &opening.game);
        let counters: Vec<_> = games.map(|g| (g.halfmoves(), g.fullmove())).collect();
        assert_eq!(counters, [(3, 9), (3, 9), (0, 1)]);
        assert_eq!(suite.unnumbered, 1);
        assert_eq!(Suite::parse(&Variant::default(), "\nk7/8 w - -").unwrap_err().line, 2);
    }

    #[test]
    fn a_line_may_be_a_comment() {
        let text = "% a test\n# of\n; four\n// kinds\nk7/8/8/8/8/8/8/K7 b - -";
        let suite = Suite::parse(&Variant::default(), text).unwrap();
        assert_eq!(suite.openings.iter().map(|opening| opening.line).collect::<Vec<_>>(), [5]);
    }

    #[test]
    fn a_shuffled_opening_needs_a_shuffled_match() {
        let book = "[FEN \"bqnnrkrb/pppppppp/8/8/8/8/PPPPPPPP/BQNNRKRB w GEge - 0 1\"]\n1. O-O *";
        let chess = Variant::builtin("chess").unwrap();
        assert!(Suite::parse(&chess, book).unwrap_err().text.ends_with("--rule shuffle=true"));
        let suite = Suite::parse(&chess.with_rule("shuffle=true").unwrap(), book).unwrap();
        assert_eq!(suite.openings[0].game.history().len(), 1);
    }

    #[test]
    fn a_finished_opening_is_left_out_and_named() {
        let chess = Variant::builtin("chess").unwrap();
        let bare_kings = "7k/8/8/8/8/8/8/K7 w - -";
        let positions = format!("{}\n{bare_kings}", chess.start_fen());
        for text in [&positions, "1. e4 c5 *\n1. f3 e5 2. g4 Qh4# 0-1"] {
            let suite = Suite::parse(&chess, text).unwrap();
            assert_eq!(suite.openings.len(), 1);
            assert_eq!(suite.finished.iter().map(|fault| fault.line).collect::<Vec<_>>(), [2]);
        }
        assert!(Suite::parse(&chess, bare_kings).unwrap_err().text.contains("no opening is left"));
    }

    #[test]
    fn a_book_of_another_game_is_refused() {
        let fault =
            Suite::parse(&Variant::default(), "[Variant \"Standard\"]\n1. e4 *").unwrap_err();
        assert!(fault.text.ends_with("give --variant chess"), "{fault:?}");
    }
}
