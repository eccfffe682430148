//! The limits in a `go` command.

use std::time::Duration;

use andernach_rules::suggest::quoted;
use andernach_rules::{Game, Move};

/// Where only `depth` or `mate` ends a search, so do this many nodes, since neither need ever come.
const MOST_NODES: u64 = 5_000_000;

#[derive(Debug, Default, PartialEq)]
pub struct Go {
    pub nodes: Option<u64>,
    /// The mean length of a simulation.
    pub depth: Option<u64>,
    pub time: Option<Duration>,
    /// Whether the time comes from a clock, so that what is not used is kept.
    pub saves_time: bool,
    /// No move is given until `stop`.
    pub infinite: bool,
    /// No limit applies until `ponderhit`.
    pub ponder: bool,
    pub moves: Vec<Move>,
    pub complaints: Vec<String>,
}

/// Milliseconds for this move, from those on the clock.
fn allot(left: u64, increment: u64, moves_to_go: Option<u64>, overhead: u64) -> u64 {
    let moves = moves_to_go.unwrap_or(32).clamp(1, 32);
    let spare = left.saturating_sub(overhead);
    let share = spare / moves + increment * 3 / 4;
    share.saturating_sub(overhead / 2).min(spare / 2)
}

/// The move that Cute Chess 1.5 would play wrongly here. In Anti-Andernach, a pawn that has changed
/// sides on its double step can go straight back. If it has another pawn beside it, Cute Chess takes
/// that for a capture en passant, leaves its colour, and soon forfeits whoever knows better.
fn disputed(game: &Game) -> Option<Move> {
    let variant = Some(game.variant()).filter(|variant| variant.is_named("anti-andernach"))?;
    let &Move { from, to, .. } = game.history().last()?;
    let (grid, pawn) = (variant.grid(), game.piece_at(to)?);
    let has_stepped = variant.is_pawn(pawn.role()) && grid.rank(from).abs_diff(grid.rank(to)) == 2;
    let beside = grid.neighbours(to).iter().filter(|&at| grid.rank(at) == grid.rank(to));
    let is_flanked = beside.map(|at| game.piece_at(at)).any(|piece| piece == Some(pawn));
    let back = grid.square(grid.file(to), grid.rank(from).midpoint(grid.rank(to)))?;
    (has_stepped && is_flanked).then_some(Move::new(to, back))
}

impl Go {
    pub fn parse(words: &[&str], game: &Game, overhead: u64) -> Go {
        let mut go = Go::default();
        let (clock, bonus) = game.turn().pick(("wtime", "winc"), ("btime", "binc"));
        let (mut left, mut increment, mut moves_to_go, mut seeks_mate) = (None, 0, None, false);
        let (mut words, mut takes_moves) = (words.iter().copied().peekable(), false);
        while let Some(word) = words.next() {
            match word {
                "infinite" => go.infinite = true,
                "ponder" => go.ponder = true,
                "searchmoves" => takes_moves = true,
                "wtime" | "btime" | "winc" | "binc" | "movestogo" | "movetime" | "nodes"
                | "depth" | "mate" => {
                    let text = words.next_if(|next| next.parse::<f64>().is_ok());
                    let Some(number) = text.and_then(|text| text.parse::<f64>().ok()) else {
                        go.complaints.push(format!("\"{word}\" needs a number after it"));
                        continue;
                    };
                    // A GUI sends a negative time when the flag has fallen.
                    let number = number.min(1e15) as u64;
                    match word {
                        "movestogo" => moves_to_go = Some(number).filter(|&moves| moves > 0),
                        "movetime" => go.time = Some(Duration::from_millis(number)),
                        "nodes" => go.nodes = Some(number),
                        "depth" => go.depth = Some(number),
                        "mate" => seeks_mate = true,
                        _ if word == clock => left = Some(number),
                        _ if word == bonus => increment = number,
                        _ => {}
                    }
                }
                _ if takes_moves => match game.parse_move(word) {
                    Ok(mv) => go.moves.push(mv),
                    Err(error) => go.complaints.push(format!("searchmoves: {error}")),
                },
                _ => go.complaints.push(format!("go has no limit {}", quoted(word))),
            }
        }
        if let (None, Some(left)) = (go.time, left) {
            go.time = Some(Duration::from_millis(allot(left, increment, moves_to_go, overhead)));
            go.saves_time = true;
        }
        if go.time.is_none() && go.nodes.is_none() {
            match seeks_mate || go.depth.is_some() || !go.complaints.is_empty() {
                true => go.nodes = Some(MOST_NODES),
                false => go.infinite |= !go.ponder,
            }
        }
        if let Some(mv) = disputed(game).filter(|_| go.moves.is_empty() && !go.infinite) {
            go.moves = game.legal_moves();
            go.moves.retain(|&other| other != mv);
        }
        go
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_move_that_cute_chess_misreads_is_analysed_but_not_played() {
        let after = |moves: &str| {
            let variant = andernach_rules::Variant::builtin("anti-andernach").unwrap();
            let mut record = andernach_rules::Record::new(Game::new(&variant));
            record.push_all(moves).unwrap();
            record.into_game()
        };
        let game = after("e4 e5 Ke2 Ke7 h4 h5 Ke3 d5");
        let (moves, back) =
            (Go::parse(&["movetime", "5"], &game, 0).moves, game.parse_move("d5d6"));
        assert!(moves.len() + 1 == game.legal_moves().len() && !moves.contains(&back.unwrap()));
        assert!(Go::parse(&["infinite"], &game, 0).moves.is_empty());
        assert!(Go::parse(&["movetime", "5"], &after("h4 d5"), 0).moves.is_empty());
    }

    #[test]
    fn a_clock_is_never_used_up() {
        for (increment, moves_to_go) in [(0, None), (100, None), (0, Some(1)), (5000, Some(40))] {
            let mut left = 1000;
            assert!(allot(left, increment, moves_to_go, 10) >= 20);
            for _ in 0..1000 {
                let spent = allot(left, increment, moves_to_go, 10);
                assert!(spent + 10 <= left);
                left = left - spent + increment;
            }
        }
    }
}
