//! Games between two players, and their PGN.
//!
//! The players are asked for moves in turn, each within its own [`Limit`]. One that fails or runs
//! out of time forfeits, but time cannot lose to a side that has too little left to win. Each move's
//! score and time are kept. The scores may end the game early, and both become comments in the PGN.

use std::fmt;
use std::time::{Duration, Instant};

use andernach_rules::pgn::{GameResult, Writer};
use andernach_rules::{Game, Move};
use andernach_search::{Forfeit, Limits, Proof, Searcher, Unwatched, Value};

use crate::adjudication::Adjudicator;
use crate::limit::Budget;
use crate::{Adjudication, Limit, elo};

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

impl MoveNote {
    fn centipawns(&self) -> Option<i32> {
        self.proof.value().or(self.value).map(elo::centipawns)
    }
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

/// Why a game stopped.
#[derive(Clone, Debug, PartialEq)]
pub enum Termination {
    /// The rules ended it, or it reached the cap on a game's length.
    Normal,
    /// The players' scores decided it.
    Adjudication,
    /// The side to move ran out of time.
    Time,
    /// The side to move crashed, hung or played an illegal move.
    Infraction(Forfeit),
}

/// A game that has been played, and how it ended.
#[derive(Clone, Debug)]
pub struct Played {
    pub game: Game,
    pub result: GameResult,
    pub termination: Termination,
    notes: Vec<MoveNote>,
}

impl Played {
    /// A game that nobody has forfeited, with no notes on its moves.
    pub fn by_the_rules(game: Game) -> Played {
        let result = GameResult::of(game.outcome());
        Played { game, result, termination: Termination::Normal, notes: Vec::new() }
    }

    /// The game before the players' first move.
    pub(crate) fn opening(&self) -> Game {
        let mut opening = self.game.clone();
        opening.rewind(self.game.history().len() - self.notes.len());
        opening
    }

    /// What the side to move did, if it lost by forfeit.
    pub fn forfeit(&self) -> Option<&str> {
        match &self.termination {
            Termination::Time if self.result == GameResult::Draw => None,
            Termination::Time => Some("ran out of time"),
            Termination::Infraction(Forfeit(why)) => Some(why),
            Termination::Normal | Termination::Adjudication => None,
        }
    }

    /// PGN's `Termination` tag, and the comment after the last move.
    fn ending(&self) -> (&'static str, String) {
        let mover = self.game.turn();
        match (&self.termination, self.result) {
            (Termination::Normal, _) => match self.game.outcome() {
                Some(outcome) => ("normal", outcome.to_string()),
                None => ("unterminated", "stopped at the cap on a game's length".into()),
            },
            (Termination::Adjudication, GameResult::Win(winner)) => {
                ("adjudication", format!("{winner} wins by adjudication"))
            }
            (Termination::Adjudication, _) => ("adjudication", "Draw by adjudication".into()),
            (Termination::Time, GameResult::Draw) => {
                ("time forfeit", format!("{mover} ran out of time, but {} cannot win", !mover))
            }
            (Termination::Time, _) => ("time forfeit", format!("{mover} ran out of time")),
            (Termination::Infraction(Forfeit(why)), _) => {
                ("rules infraction", format!("{mover} {why}"))
            }
        }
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
        let (termination, comment) = self.ending();
        writer.tag("Termination", termination).comment(self.game.history().len(), &comment)
    }
}

/// Asks the player for its move, and takes the time that it needed off its clock.
fn timed_move(
    player: &mut dyn Searcher,
    game: &Game,
    limits: &Limits,
    budget: &mut Budget,
) -> Result<(Move, MoveNote), Termination> {
    let start = Instant::now();
    let searched = player.search(game, limits, &mut Unwatched);
    let time = start.elapsed();
    if !budget.spend(time) {
        return Err(Termination::Time);
    }
    let report = searched.map_err(Termination::Infraction)?;
    let mv = report.required_move().map_err(Termination::Infraction)?;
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
fn play(sides: [&mut Contestant; 2], opening: &Game, seed: u64, rules: Adjudication) -> Played {
    sides[0].player.new_game(seed);
    sides[1].player.new_game(seed ^ BLACK_SEED_BIT);
    let mut budgets = sides.each_ref().map(|side| Budget::new(side.limit));
    let mut adjudicator = Adjudicator::new(rules);
    let mut game = opening.clone();
    let mut notes = Vec::new();
    while game.outcome().is_none() && game.history().len() < rules.max_plies {
        let mover = game.turn() as usize;
        let limits = budgets[mover].limits(game.turn(), &budgets[1 - mover]);
        let answer = timed_move(&mut *sides[mover].player, &game, &limits, &mut budgets[mover]);
        let (mv, note) = match answer {
            Ok(answer) => answer,
            Err(termination) => {
                let opponent = !game.turn();
                let is_drawn = termination == Termination::Time && !game.could_win(opponent);
                let result = if is_drawn { GameResult::Draw } else { GameResult::Win(opponent) };
                return Played { game, result, termination, notes };
            }
        };
        game.play_unchecked(mv);
        notes.push(note);
        if let Some(result) = adjudicator.after_move(&game, note.centipawns())
            && game.outcome().is_none()
        {
            return Played { game, result, termination: Termination::Adjudication, notes };
        }
    }
    Played { notes, ..Played::by_the_rules(game) }
}

/// Two games from one opening, with `a` as White and then as Black.
pub fn play_pair(
    [a, b]: [&mut Contestant; 2],
    opening: &Game,
    seed: u64,
    rules: Adjudication,
) -> [Played; 2] {
    [play([a, b], opening, seed, rules), play([b, a], opening, !seed, rules)]
}
