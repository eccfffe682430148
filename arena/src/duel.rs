//! Games between two players, and their PGN.

use std::fmt;
use std::time::{Duration, Instant};

use andernach_rules::Game;
use andernach_rules::pgn::{GameResult, Writer};
use andernach_search::{Forfeit, Proof, Searcher, Unwatched, Value};

use crate::limit::Budget;
use crate::{Limit, elo};

/// The default cap on a game's length. A game that reaches it is unfinished.
pub const MAX_PLIES: usize = 2000;
const OUT_OF_TIME: &str = "ran out of time";

pub struct Contestant {
    pub player: Box<dyn Searcher>,
    pub limit: Limit,
}

/// What a player said of a move that it chose, and how long it took.
#[derive(Clone, Copy, Debug)]
struct MoveNote {
    /// The moves up to and with this one.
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
            (_, Some(value)) => write!(f, "{:+.2}/{depth} ", elo::centipawns(value) as f64 / 1e2)?,
            (_, None) => {}
        }
        let digits = if self.time < Duration::from_millis(10) { 4 } else { 3 };
        write!(f, "{:.digits$}s", self.time.as_secs_f64())
    }
}

#[derive(Clone, Debug)]
pub struct Played {
    pub game: Game,
    pub result: GameResult,
    /// What the loser did, if the game did not end by the rules.
    pub forfeit: Option<Forfeit>,
    notes: Vec<MoveNote>,
}

impl Played {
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

/// White is the first of the `sides`.
fn play(mut sides: [&mut Contestant; 2], opening: &Game, seed: u64, max_plies: usize) -> Played {
    for (side, offset) in sides.iter_mut().zip([0, 1 << 63]) {
        side.player.new_game(seed ^ offset);
    }
    let mut budgets = sides.each_ref().map(|side| Budget::new(side.limit));
    let mut game = opening.clone();
    let mut notes = Vec::new();
    while game.outcome().is_none() && game.history().len() < max_plies {
        let mover = game.turn() as usize;
        let limits = budgets[mover].limits(game.turn(), &budgets[1 - mover]);
        let start = Instant::now();
        let searched = sides[mover].player.search(&game, &limits, &mut Unwatched);
        let time = start.elapsed();
        let chosen = match budgets[mover].spend(time) {
            true => searched.and_then(|report| Ok((report.required_move()?, report))),
            false => Err(Forfeit(OUT_OF_TIME.into())),
        };
        let (mv, report) = match chosen {
            Ok(chosen) => chosen,
            Err(why) => {
                let result = GameResult::Win(!game.turn());
                return Played { result, forfeit: Some(why), game, notes };
            }
        };
        game.play_unchecked(mv);
        notes.push(MoveNote {
            plies: game.history().len(),
            value: report.lines[0].value,
            proof: report.lines[0].proof,
            depth: report.depth,
            time,
        });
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
