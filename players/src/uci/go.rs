//! What a `go` command asks for.

use std::time::Duration;

use andernach_rules::suggest::{quoted, unknown};
use andernach_rules::{Color, Game, Move};
use andernach_search::{Clock, Limits, Time};

use super::options::Options;

const FLAGS: [&str; 3] = ["infinite", "ponder", "searchmoves"];
const NUMBERS: [&str; 10] =
    ["wtime", "btime", "winc", "binc", "movestogo", "movetime", "nodes", "depth", "mate", "perft"];
/// No proof counts further.
const LONGEST_MATE: u64 = 128;
const DEEPEST_PERFT: u64 = 30;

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
}

impl Go {
    pub fn parse(words: &[&str], game: &Game, options: &Options) -> Result<Go, String> {
        let mut go = Go::default();
        let mut clock = Clock { overhead: options.clock_overhead(), ..Clock::default() };
        let mut clocks_given = Vec::new();
        let mut takes_moves = false;
        let mut words = words.iter().copied();
        while let Some(word) = words.next() {
            let key = word.to_lowercase();
            let number = if NUMBERS.contains(&&*key) { number(&key, words.next())? } else { 0 };
            let time = Duration::from_millis(number);
            let side = if key.starts_with('w') { Color::White } else { Color::Black };
            let within = |most: u64| match (1..=most).contains(&number) {
                true => Ok(number),
                false => Err(format!("{key} is {number}; write a number from 1 to {most}")),
            };
            match &*key {
                "infinite" => go.infinite = true,
                "ponder" => go.ponder = true,
                "searchmoves" => takes_moves = true,
                "wtime" | "btime" => {
                    clock.left[side] = time;
                    clocks_given.push(side);
                }
                "winc" | "binc" => clock.increment[side] = time,
                "movestogo" => clock.moves_to_go = number.try_into().ok().filter(|&n| n > 0),
                "movetime" => {
                    let time = time.saturating_sub(options.movetime_overhead());
                    go.limits.time = Some(Time::Fixed(time));
                }
                "nodes" => go.limits.nodes = Some(number),
                "depth" => go.limits.depth = Some(number.try_into().unwrap_or(u32::MAX)),
                "mate" => go.mate = Some(within(LONGEST_MATE)? as u32),
                "perft" => go.perft = Some(within(DEEPEST_PERFT)? as u8),
                _ if takes_moves => {
                    let mv = game.parse_move(&options.notation.to_standard(game, word));
                    go.limits.moves.push(mv.map_err(|error| format!("searchmoves: {error}"))?);
                }
                _ => return Err(unknown("limit of go", word, &[&FLAGS[..], &NUMBERS].concat())),
            }
        }
        if go.limits.time.is_none() && clocks_given.contains(&game.turn()) {
            go.limits.time = Some(Time::Clock(clock));
        }
        if !go.has_limit() && go.mate.is_none() && go.perft.is_none() {
            if !go.infinite && !clocks_given.is_empty() {
                let key = game.turn().pick("wtime", "btime");
                return Err(format!("{} is to move, and has no clock; give {key}", game.turn()));
            }
            go.infinite |= !go.ponder;
        }
        if let Some(mv) = disputed(game).filter(|_| go.limits.moves.is_empty() && !go.infinite) {
            go.limits.moves = game.legal_moves();
            go.limits.moves.retain(|&other| other != mv);
        }
        go.limits.lines = options.lines;
        Ok(go)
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

/// A GUI sends a negative time when the flag has fallen, which is read as 0.
fn number(key: &str, text: Option<&str>) -> Result<u64, String> {
    let may_be_negative = ["wtime", "btime"].contains(&key);
    let number = text.and_then(|text| text.parse::<f64>().ok());
    match number.filter(|&number| number >= 0.0 || number < 0.0 && may_be_negative) {
        Some(number) => Ok(number.min(1e12) as u64),
        None => {
            let found = text.map_or(String::new(), |text| format!(", not {}", quoted(text)));
            Err(format!("\"{key}\" needs a number from 0 up after it{found}"))
        }
    }
}

/// The move that Cute Chess 1.5 would play wrongly here. In Anti-Andernach, a pawn that has changed
/// sides on its double step can go straight back. If it has another pawn beside it, Cute Chess takes
/// that for a capture en passant, leaves its colour, and soon forfeits whoever knows better.
fn disputed(game: &Game) -> Option<Move> {
    let variant = Some(game.variant()).filter(|variant| variant.is_named("anti-andernach"))?;
    let &Move { from, to, .. } = game.history().last()?;
    let grid = variant.grid();
    let pawn = game.piece_at(to)?;
    let has_stepped = variant.is_pawn(pawn.role()) && grid.rank(from).abs_diff(grid.rank(to)) == 2;
    let beside = grid.neighbours(to).iter().filter(|&at| grid.rank(at) == grid.rank(to));
    let is_flanked = beside.map(|at| game.piece_at(at)).any(|piece| piece == Some(pawn));
    let back = grid.square(grid.file(to), grid.rank(from).midpoint(grid.rank(to)))?;
    (has_stepped && is_flanked).then_some(Move::new(to, back))
}
