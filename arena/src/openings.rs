//! Where the games of a match start.

use andernach_rules::{Game, Variant};
use andernach_search::Random;
use rand::seq::IndexedRandom;

/// The game after up to this many random moves, none of which ends it.
pub fn random(start: &Game, plies: usize, random: &mut Random) -> Game {
    let (mut game, mut moves) = (start.clone(), Vec::new());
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
    let (position, rest) = words.split_at(words.len().min(4));
    let counter = |place: usize, operation: &str| {
        let named = rest.iter().position(|word| word.eq_ignore_ascii_case(operation));
        let is_number = |word: &&str| word.bytes().all(|byte| byte.is_ascii_digit());
        let bare = rest.get(..=place).filter(|words| words.iter().all(is_number));
        named.and_then(|at| rest.get(at + 1)).or(bare.and_then(|words| words.last())).copied()
    };
    match (position.len(), counter(0, "hmvc").unwrap_or("0"), counter(1, "fmvn")) {
        (4, clock, number) => {
            (format!("{} {clock} {}", position.join(" "), number.unwrap_or("1")), number.is_some())
        }
        _ => (line.into(), true),
    }
}

/// The positions of a file of FEN or EPD lines.
#[derive(Debug)]
pub struct Suite {
    pub games: Vec<Game>,
    /// How many lines had no move number, and were taken to be at move 1.
    pub unnumbered: usize,
}

impl Suite {
    /// An error has the line's number and the fault. Lines that start with `#` are comments.
    pub fn parse(variant: &Variant, text: &str) -> Result<Suite, (usize, String)> {
        let mut suite = Suite { games: Vec::new(), unnumbered: 0 };
        for (number, line) in (1..).zip(text.lines().map(str::trim)) {
            if line.is_empty() || line.starts_with('#') {
                continue;
            }
            let (fen, is_numbered) = fen_of(line);
            let game = Game::from_fen(variant, &fen).map_err(|e| (number, e.to_string()))?;
            if let Some(outcome) = game.outcome() {
                return Err((number, format!("the game is over there ({outcome}); remove it")));
            }
            suite.games.push(game);
            suite.unnumbered += usize::from(!is_numbered);
        }
        match suite.games.is_empty() {
            true => Err((1, "there is no position; write a FEN or EPD on each line".into())),
            false => Ok(suite),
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
        assert_eq!(Suite::parse(&Variant::default(), "\nk7/8 w - -").unwrap_err().0, 2);
    }
}
