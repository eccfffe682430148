//! A shard: a batch of one worker's games, which is how games are stored and sent to the learner.
//!
//! It is two files. [`Games`] has the moves and results, and is small enough to keep. [`Targets`] has
//! what search found at those moves, which only training needs. Each is a run of records, one for
//! each game, inside the wrapper of [`frame`]. docs/formats.md gives the bytes.

use std::fmt;

use andernach_rules::{Color, Game, Move, Outcome, Reason, Role, Square, Variant};
use andernach_support::{Fault, Mistake, refuse};
use serde::{Deserialize, Serialize};

use crate::frame::{self, Reader};

const GAMES_MAGIC: &[u8; 4] = b"ANDG";
const TARGETS_MAGIC: &[u8; 4] = b"ANDT";
/// A file with more games is taken for damaged, so that it cannot fill the memory.
const MAX_GAMES: usize = 1 << 17;

/// The code in place of a reason, for a game that was stopped before its end.
const UNFINISHED: u8 = 0;
/// A reason's code is its place here, from 1, so new ones go at the end.
const REASONS: [Reason; 17] = [
    Reason::Checkmate,
    Reason::Stalemate,
    Reason::Repetition,
    Reason::NoProgress,
    Reason::InsufficientMaterial,
    Reason::Marriage,
    Reason::Goal,
    Reason::Checks,
    Reason::Extinction,
    Reason::BareKing,
    Reason::Explosion,
    Reason::PerpetualCheck,
    Reason::PerpetualChase,
    Reason::DropMate,
    Reason::Counting,
    Reason::Passes,
    Reason::Bikjang,
];
/// A winner's code is its place here, from 0.
const WINNERS: [Option<Color>; 3] = [None, Some(Color::White), Some(Color::Black)];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ShardId {
    pub worker: String,
    /// Each worker numbers its shards from 0.
    pub sequence: u64,
}

impl fmt::Display for ShardId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{:010}", self.worker, self.sequence)
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct ShardHeader {
    #[serde(flatten)]
    pub id: ShardId,
    /// [`Manifest::rules`](crate::Manifest::rules) of the run.
    pub rules: String,
    /// The training step of the net that played the first game.
    pub net: u64,
    /// How many of the simulations in these games asked the net for a value.
    pub simulations: u64,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct PlayedGame {
    /// The FEN of the first position, if it is not the variant's.
    pub start: Option<String>,
    /// At most 65,535.
    pub moves: Vec<Move>,
    /// So many of the first moves were not chosen by search.
    pub random_plies: usize,
    /// None if the game was stopped at a cap on its length.
    pub outcome: Option<Outcome>,
}

/// The contents of a `.games` file.
#[derive(Clone, Debug, PartialEq)]
pub struct Games {
    pub header: ShardHeader,
    pub games: Vec<PlayedGame>,
}

/// What search found at each of one game's searched moves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    /// For each position, the played move's value for the mover, times [`Targets::ONE`].
    pub values: Vec<i16>,
    /// For each position, how many entries of `policy` belong to it.
    pub counts: Vec<u8>,
    /// Moves and their relative weights, position after position.
    pub policy: Vec<(Move, u8)>,
}

/// The origin, the target, and the promotion's role from 1, or 0 for none.
fn move_bytes(mv: Move) -> [u8; 3] {
    let promotion = mv.promotion.map_or(0, |role| role.index() + 1);
    [mv.from.index() as u8, mv.to.index() as u8, promotion as u8]
}

fn read_move([from, to, promotion]: [u8; 3]) -> Result<Move, Fault> {
    let out_of_range = || Fault::damaged("a move is out of range");
    let from = Square::new(from.into()).ok_or_else(out_of_range)?;
    let to = Square::new(to.into()).ok_or_else(out_of_range)?;
    let promotion = match promotion.checked_sub(1) {
        Some(index) => Some(Role::new(index.into()).ok_or_else(out_of_range)?),
        None => None,
    };
    Ok(Move { from, to, promotion })
}

/// The codes of the reason and of the winner.
fn outcome_bytes(outcome: Option<Outcome>) -> Result<[u8; 2], Mistake> {
    let Some(Outcome { winner, reason }) = outcome else { return Ok([UNFINISHED, 0]) };
    let Some(index) = REASONS.iter().position(|&known| known == reason) else {
        refuse!("a game that ends by {reason} cannot be stored; play under other rules");
    };
    Ok([index as u8 + 1, winner.map_or(0, |winner| winner.pick(1, 2))])
}

fn read_outcome([reason, winner]: [u8; 2]) -> Result<Option<Outcome>, Fault> {
    if reason == UNFINISHED {
        return Ok(None);
    }
    match (REASONS.get(usize::from(reason) - 1), WINNERS.get(usize::from(winner))) {
        (Some(&reason), Some(&winner)) => Ok(Some(Outcome { winner, reason })),
        _ => Err(Fault::damaged("a game's ending is unknown")),
    }
}

/// What [`Reader::length`] reads.
fn length_bytes(length: usize) -> [u8; 2] {
    u16::try_from(length).expect("the limit on a game's length sees to this").to_le_bytes()
}

/// Reads one record for each game, up to the end of the body.
fn read_records<T>(
    mut reader: Reader,
    read_record: impl Fn(&mut Reader) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let mut records = Vec::new();
    while !reader.is_empty() {
        if records.len() == MAX_GAMES {
            return Err(Fault::damaged(format!("it holds over {MAX_GAMES} games")));
        }
        records.push(read_record(&mut reader)?);
    }
    Ok(records)
}

/// Whether a game's recorded ending is the one that the rules give it. Which material is dead has
/// been judged differently from version to version, so that draw may stand for any ending without a
/// winner, or for none.
fn endings_agree(recorded: Option<Outcome>, by_rules: Option<Outcome>) -> bool {
    const DEAD: Option<Outcome> =
        Some(Outcome { winner: None, reason: Reason::InsufficientMaterial });
    match (recorded, by_rules) {
        (DEAD, None) | (None | Some(Outcome { winner: None, .. }), DEAD) => true,
        _ => recorded == by_rules,
    }
}

impl PlayedGame {
    /// Whether it was drawn, or was stopped unfinished.
    pub fn has_no_winner(&self) -> bool {
        self.outcome.is_none_or(|outcome| outcome.winner.is_none())
    }

    /// The game before its first move.
    pub fn start(&self, variant: &Variant) -> Result<Game, String> {
        match &self.start {
            Some(fen) => Game::from_fen(variant, fen).map_err(|error| error.to_string()),
            None => Ok(Game::new(variant)),
        }
    }

    /// The game after its last move, if each move is legal and it ends as recorded.
    pub fn replay(&self, variant: &Variant) -> Result<Game, String> {
        let mut game = self.start(variant)?;
        let mut legal = Vec::new();
        for &mv in &self.moves {
            game.moves_into(&mut legal);
            if !legal.contains(&mv) {
                return Err(format!("move {} of a game is illegal", game.fullmove()));
            }
            game.play_unchecked(mv);
        }
        if !endings_agree(self.outcome, game.outcome()) {
            return Err("a game does not end as recorded".into());
        }
        Ok(game)
    }

    fn write(&self, body: &mut Vec<u8>) -> Result<(), Mistake> {
        let start = self.start.as_deref().unwrap_or_default();
        if self.moves.len() > u16::MAX.into() {
            refuse!("a game of over 65,535 plies cannot be stored; lower the limit on its length");
        }
        body.extend(length_bytes(start.len()));
        body.extend(length_bytes(self.moves.len()));
        body.extend(length_bytes(self.random_plies));
        body.extend(outcome_bytes(self.outcome)?);
        body.extend(start.bytes());
        body.extend(self.moves.iter().flat_map(|&mv| move_bytes(mv)));
        Ok(())
    }

    fn read(reader: &mut Reader) -> Result<PlayedGame, Fault> {
        let fen_length = reader.length()?;
        let plies = reader.length()?;
        let random_plies = reader.length()?;
        let outcome = read_outcome(reader.array()?)?;
        if random_plies > plies {
            return Err(Fault::damaged("a game has more random moves than moves"));
        }
        let fen = str::from_utf8(reader.take(fen_length)?).map_err(Fault::damaged)?;
        let mut moves = Vec::with_capacity(plies);
        for &bytes in reader.arrays(plies)? {
            moves.push(read_move(bytes)?);
        }
        let start = (!fen.is_empty()).then(|| fen.into());
        Ok(PlayedGame { start, moves, random_plies, outcome })
    }
}

impl Games {
    /// Reads a file that is outside any run. None if it is damaged or of a newer format.
    pub fn from_bytes(file: &[u8]) -> Option<Games> {
        Games::decode(file).ok()
    }

    /// The bytes of the file. A game that the format cannot hold is refused.
    pub fn encode(&self) -> Result<Vec<u8>, Mistake> {
        let header = serde_json::to_vec(&self.header).expect("a header is plain data");
        let mut body = [&length_bytes(header.len())[..], &header].concat();
        for game in &self.games {
            game.write(&mut body)?;
        }
        Ok(frame::pack(GAMES_MAGIC, &body))
    }

    pub(crate) fn decode(file: &[u8]) -> Result<Games, Fault> {
        let body = frame::unpack(GAMES_MAGIC, file)?;
        let mut reader = Reader::new(&body);
        let header_length = reader.length()?;
        let header = serde_json::from_slice(reader.take(header_length)?).map_err(Fault::damaged)?;
        Ok(Games { header, games: read_records(reader, PlayedGame::read)? })
    }
}

impl Targets {
    /// The stored number for a value of 1.
    pub const ONE: f32 = i16::MAX as f32;

    pub(crate) fn encode(games: &[Targets]) -> Vec<u8> {
        let mut body = Vec::new();
        for game in games {
            body.extend(length_bytes(game.values.len()));
            body.extend(game.values.iter().flat_map(|value| value.to_le_bytes()));
            body.extend(&game.counts);
            for &(mv, weight) in &game.policy {
                body.extend(move_bytes(mv));
                body.push(weight);
            }
        }
        frame::pack(TARGETS_MAGIC, &body)
    }

    fn read(reader: &mut Reader) -> Result<Targets, Fault> {
        let positions = reader.length()?;
        let values = reader.arrays(positions)?.iter().copied().map(i16::from_le_bytes).collect();
        let counts = reader.take(positions)?.to_vec();
        let entry_count = counts.iter().map(|&count| usize::from(count)).sum();
        let entries = reader.arrays(entry_count)?;
        let mut policy = Vec::with_capacity(entries.len());
        for &[from, to, promotion, weight] in entries {
            policy.push((read_move([from, to, promotion])?, weight));
        }
        Ok(Targets { values, counts, policy })
    }

    /// Reads the targets of these games. Each game must have one for every searched move.
    pub(crate) fn decode(file: &[u8], games: &[PlayedGame]) -> Result<Vec<Targets>, Fault> {
        let body = frame::unpack(TARGETS_MAGIC, file)?;
        let targets = read_records(Reader::new(&body), Targets::read)?;
        let searched_plies = games.iter().map(|game| game.moves.len() - game.random_plies);
        if !searched_plies.eq(targets.iter().map(|game| game.values.len())) {
            return Err(Fault::damaged("it does not fit its games"));
        }
        Ok(targets)
    }
}

#[cfg(test)]
mod tests;
