//! A user's file of openings: FEN or EPD lines, or a PGN book.
//!
//! A line that cannot be read is an error. An opening in which the game is already over is only
//! left out, and noted.

use andernach_rules::{Game, Record, Variant, pgn};

/// The fields that FEN and EPD share: the board, the turn, castling and en passant.
const POSITION_FIELDS: usize = 4;

/// A line of FEN or EPD, as a full FEN.
struct PositionLine {
    fen: String,
    /// Whether it had no move number, and was given the number 1.
    is_unnumbered: bool,
}

impl PositionLine {
    /// A line that is too short is kept as it is, so that the FEN's parser says what is wrong.
    fn parse(line: &str) -> PositionLine {
        let words: Vec<&str> = line
            .split(|c: char| c.is_whitespace() || c == ';')
            .filter(|word| !word.is_empty())
            .collect();
        if words.len() < POSITION_FIELDS {
            return PositionLine { fen: line.into(), is_unnumbered: false };
        }
        // A count of checks, such as `3+3`, belongs to the position.
        let has_checks = words.get(POSITION_FIELDS).is_some_and(|word| word.contains('+'));
        let (position, rest) = words.split_at(POSITION_FIELDS + usize::from(has_checks));
        let halfmoves = counter(rest, "hmvc", 0).unwrap_or("0");
        let fullmove = counter(rest, "fmvn", 1);
        PositionLine {
            fen: format!("{} {halfmoves} {}", position.join(" "), fullmove.unwrap_or("1")),
            is_unnumbered: fullmove.is_none(),
        }
    }
}

/// A move counter, from the words after the position: the operand of this EPD operation, or else
/// the number at this place, as FEN has it.
fn counter<'a>(words: &[&'a str], operation: &str, place: usize) -> Option<&'a str> {
    if let Some(at) = words.iter().position(|word| word.eq_ignore_ascii_case(operation))
        && let Some(operand) = words.get(at + 1)
    {
        return Some(operand);
    }
    let is_number = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
    words.get(..=place)?.iter().all(is_number).then(|| words[place])
}

/// Whether a text holds games, and not FEN or EPD lines.
pub fn is_pgn(text: &str) -> bool {
    text.lines().map(str::trim).any(|line| line.starts_with('[') || line.starts_with("1."))
}

/// The openings of a file of FEN or EPD lines, or of a PGN book.
#[derive(Debug, Default)]
pub struct Suite {
    pub games: Vec<Game>,
    /// How many lines had no move number, and were taken to be at move 1.
    pub unnumbered: usize,
    /// The openings that were left out, since the game is over there.
    pub finished: Vec<Fault>,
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
    /// In a file of positions, lines that start with `#` are comments.
    pub fn parse(variant: &Variant, text: &str) -> Result<Suite, Fault> {
        let mut suite = Suite::default();
        if is_pgn(text) {
            suite.add_book(variant, text)?;
        } else {
            suite.add_positions(variant, text)?;
        }
        if !suite.games.is_empty() {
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
            if text.is_empty() || text.starts_with('#') {
                continue;
            }
            let PositionLine { fen, is_unnumbered } = PositionLine::parse(text);
            let record = Game::from_fen(variant, &fen).map(Record::new);
            let record = record.map_err(|error| Fault { line, text: error.to_string() })?;
            self.unnumbered += usize::from(is_unnumbered && record.outcome().is_none());
            self.add(record, line);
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
            self.add(entry.replay(variant)?, line);
        }
        Ok(())
    }

    fn add(&mut self, record: Record, line: usize) {
        match record.outcome() {
            Some(outcome) => {
                let text = format!("the game is over there ({outcome})");
                self.finished.push(Fault { line, text });
            }
            None => self.games.push(record.into_game()),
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
        let counters: Vec<_> = suite.games.iter().map(|g| (g.halfmoves(), g.fullmove())).collect();
        assert_eq!(counters, [(3, 9), (3, 9), (0, 1)]);
        assert_eq!(suite.unnumbered, 1);
        assert_eq!(Suite::parse(&Variant::default(), "\nk7/8 w - -").unwrap_err().line, 2);
    }

    #[test]
    fn a_finished_opening_is_left_out_and_named() {
        let chess = Variant::builtin("chess").unwrap();
        let bare_kings = "7k/8/8/8/8/8/8/K7 w - -";
        let positions = format!("{}\n{bare_kings}", chess.start_fen());
        for text in [&positions, "1. e4 c5 *\n1. f3 e5 2. g4 Qh4# 0-1"] {
            let suite = Suite::parse(&chess, text).unwrap();
            assert_eq!(suite.games.len(), 1);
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
