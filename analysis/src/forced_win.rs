//! Looks for a forced win from the start, since a proof outranks any number of games.
//!
//! The exact solver misses nothing, but sees only a few moves ahead. A net's alpha-beta search
//! sees further, and checks each win that it announces against every defence.

use andernach_rules::{Color, Game, Move};
use andernach_search::{Limits, Proof, Solution, Solver, Unwatched};
use serde::{Serialize, Serializer};

use crate::Bot;
use crate::report::{line, plural};

/// The solver gives up here even in a tree so narrow that its nodes would last.
const MAX_MOVES: usize = 40;
/// A node of a net's search takes about as long as so many of the solver's.
const NET_NODE_COST: u64 = 10;

#[derive(Clone, Debug, Serialize)]
pub struct ForcedWin {
    #[serde(serialize_with = "in_lower_case")]
    pub winner: Color,
    /// The winner needs at most so many moves.
    pub moves: usize,
    /// The play against the best defence that was found.
    pub line: String,
    /// The start, with the line played.
    #[serde(skip)]
    pub game: Game,
}

pub(crate) fn in_lower_case<S: Serializer>(side: &Color, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(side.pick("white", "black"))
}

impl ForcedWin {
    fn new(start: &Game, winner: Color, moves: usize, play: &[Move]) -> ForcedWin {
        let mut game = start.clone();
        for &mv in play {
            game.play_unchecked(mv);
        }
        ForcedWin { winner, moves, line: line(&game, start.history().len()), game }
    }

    /// `start` names the start, if it is not the game's usual one.
    pub fn verdict(&self, start: Option<&str>) -> String {
        let start = start.map_or(String::new(), |start| format!(" {start}"));
        let ForcedWin { winner, moves, line, .. } = self;
        format!("{winner} wins by force{start}, within {}: {line}", plural(*moves as u64, "move"))
    }
}

/// What a search for a forced win has shown.
#[derive(Clone, Debug, Default, Serialize)]
pub struct WinSearch {
    pub forced_win: Option<ForcedWin>,
    /// Neither side can force a win in so many moves of its own, or fewer.
    pub no_win_within: usize,
}

impl WinSearch {
    /// The nodes that the exact solver searches in about a second.
    pub fn nodes_in_a_second(start: &Game) -> u64 {
        if start.variant().uses_bitboards() { 7_000_000 } else { 1_500_000 }
    }

    /// Gives the solver so many nodes, and then any net about as much time. A count of nodes, unlike
    /// a time, gives the same answer on every machine.
    pub fn run(start: &Game, bot: Option<&Bot>, nodes: u64) -> WinSearch {
        // A proof for one shuffled start says nothing of the others.
        if start.outcome().is_some() || andernach_arena::openings::is_shuffled(start) {
            return WinSearch::default();
        }
        match Solver::new(start, MAX_MOVES, &mut Unwatched).with_node_limit(nodes).solve() {
            Solution::Won(winner, win) => WinSearch {
                forced_win: Some(ForcedWin::new(start, winner, win.moves, &win.line)),
                no_win_within: win.moves - 1,
            },
            Solution::NoWinWithin(moves) => {
                let bot = bot.filter(|bot| bot.has_net());
                let forced_win = bot.and_then(|bot| prove(start, bot, nodes / NET_NODE_COST));
                WinSearch { forced_win, no_win_within: moves }
            }
        }
    }

    /// In one sentence, unless nothing was shown.
    pub fn describe(&self) -> Option<String> {
        match (&self.forced_win, self.no_win_within as u64) {
            (Some(win), _) => Some(win.verdict(None)),
            (None, 0) => None,
            (None, moves) => {
                Some(format!("Neither side can force a win within {}.", plural(moves, "move")))
            }
        }
    }
}

fn prove(start: &Game, bot: &Bot, nodes: u64) -> Option<ForcedWin> {
    let report = bot.pvs().search(start, &Limits::nodes(nodes), &mut Unwatched).ok()?;
    let best = report.lines.first()?;
    let (winner, plies) = match best.proof {
        Proof::Win(plies) => (start.turn(), plies),
        Proof::Loss(plies) => (!start.turn(), plies),
        Proof::Open | Proof::Draw => return None,
    };
    let moves = best.proof.mate_in()?.unsigned_abs() as usize;
    let play = &best.moves[..best.moves.len().min(plies.into())];
    Some(ForcedWin::new(start, winner, moves, play))
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;

    use super::*;

    fn search(fen: &str, nodes: u64) -> WinSearch {
        WinSearch::run(
            &Game::from_fen(&Variant::builtin("chess").unwrap(), fen).unwrap(),
            None,
            nodes,
        )
    }

    #[test]
    fn either_side_may_be_the_winner() {
        let mover = search("k7/8/2K5/8/8/8/8/7R w - - 0 1", 100_000).forced_win.unwrap();
        assert_eq!((mover.winner, mover.moves), (Color::White, 2));
        assert_eq!(mover.game.outcome().unwrap().winner, Some(Color::White));
        let other = search("k7/8/1K6/8/8/8/8/7R b - - 0 1", 100_000);
        assert_eq!(
            other.describe().unwrap(),
            "White wins by force, within 1 move: 1... Kb8 2. Rh8#"
        );
    }

    #[test]
    fn a_search_that_runs_out_claims_only_what_it_has_finished() {
        let cut_short = search("k7/8/2K5/8/8/8/8/7R w - - 0 1", 3);
        assert!(cut_short.describe().is_none());
        let start = search(Variant::builtin("chess").unwrap().start_fen(), 100_000);
        assert!(start.forced_win.is_none() && (2..=3).contains(&start.no_win_within));
    }
}
