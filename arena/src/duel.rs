//! Games between two players, and their PGN.
//!
//! The players are asked for moves in turn, each within its own [`Limit`]. One that fails or runs
//! out of time forfeits. Each move's score and time are kept, and become comments in the PGN.

use std::fmt;
use std::time::{Duration, Instant};

use andernach_rules::pgn::{GameResult, Writer};
use andernach_rules::{Game, Move};
use andernach_search::{Forfeit, Limits, Proof, Searcher, Unwatched, Value};

use crate::limit::Budget;
use crate::{Limit, elo};

/// The default cap on a game's length. A game that reaches it is unfinished.
pub const MAX_PLIES: usize = 2000;
const OUT_OF_TIME: &str = "ran out of time";
/// The bit in which Black's seed differs from White's.
const BLACK_SEED_BIT: u64 = 1 << 63;

/// A player, and what it may spend on its moves.
pub struct Contestant {
    pub player: Box<dyn Searcher>,
    pub limit: Limit,
}

/// What a player said of a move that it chose, and how long it took.
#[derive(Clone, Copy, Debug)]
struct MoveNote {
    /// The length of the game once this move is played.
    plies: usize,
    value: Option<Value>,
    proof: Proof,
    depth: u32,
    time: Duration,
}

/// As Cute Chess writes it: `+0.31/12 0.010s`, or `-M4/7 0.002s` for a loss in four plies.
impl fmt::Display for MoveNote {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let depth = self.depth;
        match (self.proof, self.value) {
            (Proof::Win(plies), _) => write!(f, "+M{plies}/{depth} ")?,
            (Proof::Loss(plies), _) => write!(f, "-M{plies}/{depth} ")?,
            (_, Some(value)) => {
                let pawns = f64::from(elo::centipawns(value)) / 100.0;
                write!(f, "{pawns:+.2}/{depth} ")?;
            }
            (_, None) => {}
        }
        let digits = if self.time < Duration::from_millis(10) { 4 } else { 3 };
        write!(f, "{:.digits$}s", self.time.as_secs_f64())
    }
}

/// A game that has been played, and how it ended.
#[derive(Clone, Debug)]
pub struct Played {
    pub game: Game,
    pub result: GameResult,
    /// What the loser did, if the game did not end by the rules.
    pub forfeit: Option<Forfeit>,
    notes: Vec<MoveNote>,
}

impl Played {
    /// A game that nobody has forfeited, with no notes on its moves.
    pub fn by_the_rules(game: Game) -> Played {
        Played { result: GameResult::of(game.outcome()), forfeit: None, notes: Vec::new(), game }
    }

    pub fn pgn(&self, [white, black]: [&str; 2]) -> Writer<'_> {
        let mut writer = Writer::new(&self.game)
            .stating_rules()
            .result(self.result)
            .tag("White", white)
            .tag("Black", black);
        for note in &self.notes {
            writer = writer.comment(note.plies, &note.to_string());
        }
        let (termination, comment) = match (&self.forfeit, self.game.outcome()) {
            (Some(Forfeit(why)), _) => {
                let kind = if why == OUT_OF_TIME { "time forfeit" } else { "rules infraction" };
                (kind, format!("{} {why}", self.game.turn()))
            }
            (None, Some(outcome)) => ("normal", outcome.to_string()),
            (None, None) => ("unterminated", "stopped at the cap on a game's length".into()),
        };
        writer.tag("Termination", termination).comment(self.game.history().len(), &comment)
    }
}

/// Asks the player for its move, and takes the time that it needed off its clock.
fn timed_move(
    player: &mut dyn Searcher,
    game: &Game,
    limits: &Limits,
    budget: &mut Budget,
) -> Result<(Move, MoveNote), Forfeit> {
    let start = Instant::now();
    let searched = player.search(game, limits, &mut Unwatched);
    let time = start.elapsed();
    if !budget.spend(time) {
        return Err(Forfeit(OUT_OF_TIME.into()));
    }
    let report = searched?;
    let mv = report.required_move()?;
    let note = MoveNote {
        plies: game.history().len() + 1,
        value: report.lines[0].value,
        proof: report.lines[0].proof,
        depth: report.depth,
        time,
    };
    Ok((mv, note))
}

/// Plays one game. White is the first of the `sides`.
fn play(sides: [&mut Contestant; 2], opening: &Game, seed: u64, max_plies: usize) -> Played {
    sides[0].player.new_game(seed);
    sides[1].player.new_game(seed ^ BLACK_SEED_BIT);
    let mut budgets = sides.each_ref().map(|side| Budget::new(side.limit));
    let mut game = opening.clone();
    let mut notes = Vec::new();
    while game.outcome().is_none() && game.history().len() < max_plies {
        let mover = game.turn() as usize;
        let limits = budgets[mover].limits(game.turn(), &budgets[1 - mover]);
        match timed_move(&mut *sides[mover].player, &game, &limits, &mut budgets[mover]) {
            Ok((mv, note)) => {
                game.play_unchecked(mv);
                notes.push(note);
            }
            Err(forfeit) => {
                let result = GameResult::Win(!game.turn());
                return Played { result, forfeit: Some(forfeit), game, notes };
            }
        }
    }
    Played { notes, ..Played::by_the_rules(game) }
}

/// Two games from one opening, with `a` as White and then as Black.
pub fn play_pair(
    [a, b]: [&mut Contestant; 2],
    opening: &Game,
    seed: u64,
    max_plies: usize,
) -> [Played; 2] {
    [play([a, b], opening, seed, max_plies), play([b, a], opening, !seed, max_plies)]
}
