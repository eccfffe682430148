//! Where the games of a match start.

use andernach_rules::{Game, Record, Variant, pgn};
use andernach_search::Random;
use rand::Rng;
use rand::seq::IndexedRandom;

/// Equal for transpositions, but only at the same point of the cycle of rules.
pub fn position_id(game: &Game) -> u64 {
    let options = game.variant().options();
    let cycle = match options.phases.len() {
        1 => 1,
        _ => options.cycle_plies(),
    };
    game.key() ^ u64::from(game.ply() % cycle).wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

/// Whether it stands for all the shuffled starts of its variant.
pub fn is_shuffled(start: &Game) -> bool {
    let variant = start.variant();
    variant.options().shuffle && start.history().is_empty() && start.fen() == variant.start_fen()
}

/// A shuffled start in place of the variant's own, where it has them. Any other game stays as it is.
pub fn shuffled(start: &Game, random: &mut Random) -> Game {
    if is_shuffled(start) {
        Game::shuffled(start.variant(), random.random())
    } else {
        start.clone()
    }
}

/// The game after any shuffle and up to this many random moves, none of which ends it.
pub fn random(start: &Game, plies: usize, random: &mut Random) -> Game {
    let mut game = shuffled(start, random);
    let mut moves = Vec::new();
    for _ in 0..plies {
        game.moves_into(&mut moves);
        let Some(&mv) = moves.choose(random) else { break };
        game.play_unchecked(mv);
        if game.outcome().is_some() {
            game.undo();
        }
    }
    game
}

/// A FEN from a line of EPD, whose operations `hmvc` and `fmvn` give the counters. The second
/// value tells whether the line has a move number.
fn fen_of(line: &str) -> (String, bool) {
    let words: Vec<&str> = line
        .split(|c: char| c.is_whitespace() || c == ';')
        .filter(|word| !word.is_empty())
        .collect();
    // A count of checks, such as `3+3`, belongs to the position.
    let has_checks = words.get(4).is_some_and(|word| word.contains('+'));
    let (position, rest) = words.split_at(words.len().min(4 + usize::from(has_checks)));
    let counter = |place: usize, operation: &str| {
        let named = rest.iter().position(|word| word.eq_ignore_ascii_case(operation));
        let is_number = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
        let bare = rest.get(..=place).filter(|words| words.iter().all(is_number));
        named.and_then(|at| rest.get(at + 1)).or(bare.and_then(|words| words.last())).copied()
    };
    match (position.len(), counter(0, "hmvc").unwrap_or("0"), counter(1, "fmvn")) {
        (4.., clock, number) => {
            (format!("{} {clock} {}", position.join(" "), number.unwrap_or("1")), number.is_some())
        }
        _ => (line.into(), true),
    }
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
        match is_pgn(text) {
            true => suite.add_book(variant, text)?,
            false => suite.add_positions(variant, text)?,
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
            let (fen, is_numbered) = fen_of(text);
            let record = Game::from_fen(variant, &fen).map(Record::new);
            let record = record.map_err(|error| Fault { line, text: error.to_string() })?;
            self.unnumbered += usize::from(!is_numbered && record.outcome().is_none());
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
                let [own, ours] = [&own, variant].map(Variant::name);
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
                    k7/8/8/8/8/8/8/K7 w - - id \"7\"; hmvc 3; fmvn 9;\nk7/8/8/8/8/8/8/K7 b - - ce 5;";
        let suite = Suite::parse(&Variant::default(), text).unwrap();
        let counters: Vec<_> = suite.games.iter().map(|g| (g.halfmoves(), g.fullmove())).collect();
        assert_eq!((counters, suite.unnumbered), (vec![(3, 9), (3, 9), (0, 1)], 1));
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
