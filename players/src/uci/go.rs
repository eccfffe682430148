//! What a `go` command asks for.
//!
//! Its words become the search's [`Limits`], and flags that say when the move is due. A `go` with no
//! limit at all is infinite. An unknown word is ignored, as the protocol asks, but a known one
//! with a bad value refuses the whole command.

use std::time::Duration;

use andernach_rules::suggest::{quoted, unknown};
use andernach_rules::{Color, Game, Move, MoveError};
use andernach_search::{Clock, Limits, Time};

use super::options::Options;

/// The words that stand alone, and those that a number follows.
const FLAGS: [&str; 3] = ["infinite", "ponder", "searchmoves"];
const NUMBERS: [&str; 10] =
    ["wtime", "btime", "winc", "binc", "movestogo", "movetime", "nodes", "depth", "mate", "perft"];
/// In moves. A proof cannot record a longer one.
const LONGEST_MATE: u64 = 128;
const DEEPEST_PERFT: u64 = 30;
/// A larger number is read as this, so that sums of times cannot overflow.
const LARGEST_NUMBER: f64 = 1e12;

#[derive(Debug, Default)]
pub struct Go {
    pub limits: Limits,
    /// No move is given until `stop`.
    pub infinite: bool,
    /// No move is given, and no time counts, until `ponderhit`.
    pub ponder: bool,
    /// Look for a win in at most so many moves.
    pub mate: Option<u32>,
    /// Count the positions at this depth instead of searching.
    pub perft: Option<u8>,
    /// What the user should be told: the first of the words that were ignored.
    pub note: Option<String>,
}

impl Go {
    pub fn parse(words: &[&str], game: &Game, options: &Options) -> Result<Go, String> {
        let mut go = Go::default();
        let mut clock = Clock { overhead: options.clock_overhead(), ..Clock::default() };
        let mut sides_with_clock = Vec::new();
        let mut has_searchmoves = false;
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            let key = word.to_lowercase();
            let number = if NUMBERS.contains(&&*key) { number(&key, words.next())? } else { 0 };
            let time = Duration::from_millis(number);
            let side = if key.starts_with('w') { Color::White } else { Color::Black };
            match &*key {
                "infinite" => go.infinite = true,
                "ponder" => go.ponder = true,
                "searchmoves" => has_searchmoves = true,
                "wtime" | "btime" => {
                    clock.left[side] = time;
                    sides_with_clock.push(side);
                }
                "winc" | "binc" => clock.increment[side] = time,
                "movestogo" => clock.moves_to_go = number.try_into().ok().filter(|&n| n > 0),
                "movetime" => {
                    let time = time.saturating_sub(options.movetime_overhead());
                    go.limits.time = Some(Time::Fixed(time));
                }
                "nodes" => go.limits.nodes = Some(number),
                "depth" => go.limits.depth = Some(number.try_into().unwrap_or(u32::MAX)),
                "mate" => go.mate = Some(from_one_to(LONGEST_MATE, &key, number)? as u32),
                "perft" => go.perft = Some(from_one_to(DEEPEST_PERFT, &key, number)? as u8),
                _ if has_searchmoves => {
                    match game.parse_move(&options.notation.to_standard(game, word)) {
                        Ok(mv) => go.limits.moves.push(mv),
                        Err(MoveError::Unreadable(_)) if !go.limits.moves.is_empty() => {
                            go.ignore(word)
                        }
                        Err(error) => return Err(format!("searchmoves: {error}")),
                    }
                }
                _ => go.ignore(word),
            }
        }
        if go.limits.time.is_none() && sides_with_clock.contains(&game.turn()) {
            go.limits.time = Some(Time::Clock(clock));
        }
        if !go.has_limit() && go.mate.is_none() && go.perft.is_none() {
            if !go.infinite && !sides_with_clock.is_empty() {
                let key = game.turn().pick("wtime", "btime");
                return Err(format!("{} is to move, and has no clock; give {key}", game.turn()));
            }
            go.infinite |= !go.ponder;
        }
        go.limits.lines = options.lines;
        Ok(go)
    }

    fn ignore(&mut self, word: &str) {
        let known = [&FLAGS[..], &NUMBERS].concat();
        self.note.get_or_insert_with(|| format!("ignoring the {}", unknown("word", word, &known)));
    }

    /// Whether it is the engine's turn in a game, and not analysis or the opponent's time.
    pub fn wants_a_move_now(&self) -> bool {
        !self.infinite && !self.ponder && self.mate.is_none() && self.perft.is_none()
    }

    /// The legal moves, or those of them that the GUI has chosen.
    pub fn allowed_moves(&self, game: &Game) -> Vec<Move> {
        if self.limits.moves.is_empty() { game.legal_moves() } else { self.limits.moves.clone() }
    }

    /// Whether a count of nodes, a depth or a time ends the search.
    pub fn has_limit(&self) -> bool {
        self.limits.nodes.is_some() || self.limits.depth.is_some() || self.limits.time.is_some()
    }
}

fn from_one_to(most: u64, key: &str, number: u64) -> Result<u64, String> {
    if !(1..=most).contains(&number) {
        return Err(format!("{key} is {number}; write a number from 1 to {most}"));
    }
    Ok(number)
}

/// Reads the number after a key. A GUI sends a negative time when the flag has fallen, which is
/// read as 0.
fn number(key: &str, text: Option<&str>) -> Result<u64, String> {
    let may_be_negative = ["wtime", "btime"].contains(&key);
    let number = text.and_then(|text| text.parse::<f64>().ok());
    match number.filter(|&number| number >= 0.0 || number < 0.0 && may_be_negative) {
        Some(number) => Ok(number.min(LARGEST_NUMBER) as u64),
        None => {
            let found = text.map_or(String::new(), |text| format!(", not {}", quoted(text)));
            Err(format!("\"{key}\" needs a number from 0 up after it{found}"))
        }
    }
}
