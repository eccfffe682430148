//! A shard: some games in one file, and what search found at their moves in another.

use std::fmt;

use andernach_rules::{Color, Game, Move, Outcome, Reason, Role, Square, Variant};
use andernach_support::{Fault, Mistake, refuse};
use serde::{Deserialize, Serialize};

use crate::frame::{self, Reader};

const GAMES_MAGIC: &[u8; 4] = b"ANDG";
const TARGETS_MAGIC: &[u8; 4] = b"ANDT";
/// The most games in a shard.
const MOST_GAMES: usize = 1 << 17;

/// A reason's code is its place here, from 1, so new ones go at the end.
const REASONS: [Reason; 11] = [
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
];
const WINNERS: [Option<Color>; 3] = [None, Some(Color::White), Some(Color::Black)];

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct ShardId {
    pub worker: String,
    /// From 0, for each worker.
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
    /// The steps behind the net that played the first game.
    pub net: u64,
    /// The simulations that evaluated the net.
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

#[derive(Clone, Debug, PartialEq)]
pub struct Games {
    pub header: ShardHeader,
    pub games: Vec<PlayedGame>,
}

/// What search found at each of one game's searched moves.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Targets {
    /// The played move's Q for the mover, times [`Targets::ONE`].
    pub values: Vec<i16>,
    /// How many of `policy` belong to the position.
    pub counts: Vec<u8>,
    /// Moves and their relative weights.
    pub policy: Vec<(Move, u8)>,
}

fn move_bytes(mv: Move) -> [u8; 3] {
    [mv.from.index(), mv.to.index(), mv.promotion.map_or(0, |role| role.index() + 1)]
        .map(|number| number as u8)
}

fn read_move([from, to, promotion]: [u8; 3]) -> Result<Move, Fault> {
    let read = || {
        let promotion = match promotion.checked_sub(1) {
            Some(index) => Some(Role::new(index.into())?),
            None => None,
        };
        Some(Move { from: Square::new(from.into())?, to: Square::new(to.into())?, promotion })
    };
    read().ok_or_else(|| Fault::damaged("a move is out of range"))
}

fn short(number: usize) -> [u8; 2] {
    u16::try_from(number).expect("the limit on a game's length sees to this").to_le_bytes()
}

fn read_all<T>(
    mut reader: Reader,
    read: impl Fn(&mut Reader) -> Result<T, Fault>,
) -> Result<Vec<T>, Fault> {
    let mut items = Vec::new();
    while !reader.0.is_empty() {
        if items.len() == MOST_GAMES {
            return Err(Fault::damaged(format!("it holds over {MOST_GAMES} games")));
        }
        items.push(read(&mut reader)?);
    }
    Ok(items)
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

    /// The game after its last move, if each is legal and it ends as recorded.
    pub fn replay(&self, variant: &Variant) -> Result<Game, String> {
        let (mut game, mut legal) = (self.start(variant)?, Vec::new());
        for &mv in &self.moves {
            game.moves_into(&mut legal);
            if !legal.contains(&mv) {
                return Err(format!("move {} of a game is illegal", game.fullmove()));
            }
            game.play_unchecked(mv);
        }
        // Version 0.1 also called material insufficient that other rules let win.
        let was_called_drawn = game.outcome().is_none()
            && self.outcome.is_some_and(|outcome| outcome.reason == Reason::InsufficientMaterial);
        match game.outcome() == self.outcome || was_called_drawn {
            true => Ok(game),
            false => Err("a game does not end as recorded".into()),
        }
    }

    /// The codes of its reason and its winner.
    fn ending(&self) -> Result<[u8; 2], Mistake> {
        let Some(Outcome { winner, reason }) = self.outcome else { return Ok([0, 0]) };
        let Some(place) = REASONS.iter().position(|&known| known == reason) else {
            refuse!("a game that ends by {reason} cannot be stored; play under other rules");
        };
        Ok([place as u8 + 1, winner.map_or(0, |winner| winner.pick(1, 2))])
    }

    fn write(&self, body: &mut Vec<u8>) -> Result<(), Mistake> {
        let start = self.start.as_deref().unwrap_or_default();
        if self.moves.len() > u16::MAX.into() {
            refuse!("a game of over 65,535 plies cannot be stored; lower the limit on its length");
        }
        body.extend([start.len(), self.moves.len(), self.random_plies].map(short).as_flattened());
        body.extend(self.ending()?);
        body.extend(start.bytes());
        body.extend(self.moves.iter().flat_map(|&mv| move_bytes(mv)));
        Ok(())
    }

    fn read(reader: &mut Reader) -> Result<PlayedGame, Fault> {
        let (start, plies, random_plies) = (reader.u16()?, reader.u16()?, reader.u16()?);
        let [reason, winner] = reader.array()?.map(usize::from);
        let outcome = match (reason.checked_sub(1).map(|i| REASONS.get(i)), WINNERS.get(winner)) {
            (None, _) => None,
            (Some(Some(&reason)), Some(&winner)) => Some(Outcome { winner, reason }),
            _ => return Err(Fault::damaged("a game's ending is unknown")),
        };
        if random_plies > plies {
            return Err(Fault::damaged("a game has more random moves than moves"));
        }
        let start = str::from_utf8(reader.take(start)?).map_err(Fault::damaged)?;
        let mut moves = Vec::with_capacity(plies);
        for &bytes in reader.arrays(plies)? {
            moves.push(read_move(bytes)?);
        }
        let start = (!start.is_empty()).then(|| start.into());
        Ok(PlayedGame { start, moves, random_plies, outcome })
    }
}

impl Games {
    /// For a file that is not a run's. None if it is not whole.
    pub fn from_file(file: &[u8]) -> Option<Games> {
        Games::decode(file).ok()
    }

    pub fn encode(&self) -> Result<Vec<u8>, Mistake> {
        let header = serde_json::to_vec(&self.header).expect("a header is plain data");
        let mut body = [&short(header.len())[..], &header].concat();
        self.games.iter().try_for_each(|game| game.write(&mut body))?;
        Ok(frame::pack(GAMES_MAGIC, &body))
    }

    pub(crate) fn decode(file: &[u8]) -> Result<Games, Fault> {
        let body = frame::unpack(GAMES_MAGIC, file)?;
        let mut reader = Reader(&body);
        let length = reader.u16()?;
        let header = serde_json::from_slice(reader.take(length)?).map_err(Fault::damaged)?;
        Ok(Games { header, games: read_all(reader, PlayedGame::read)? })
    }
}

impl Targets {
    /// The stored number for a value of 1.
    pub const ONE: f32 = i16::MAX as f32;

    pub(crate) fn encode(games: &[Targets]) -> Vec<u8> {
        let mut body = Vec::new();
        for game in games {
            body.extend(short(game.values.len()));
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
        let positions = reader.u16()?;
        let values = reader.arrays(positions)?.iter().map(|&b| i16::from_le_bytes(b)).collect();
        let counts = reader.take(positions)?.to_vec();
        let entries = reader.arrays(counts.iter().map(|&count| usize::from(count)).sum())?;
        let mut policy = Vec::with_capacity(entries.len());
        for &[from, to, promotion, weight] in entries {
            policy.push((read_move([from, to, promotion])?, weight));
        }
        Ok(Targets { values, counts, policy })
    }

    pub(crate) fn decode(file: &[u8], games: &[PlayedGame]) -> Result<Vec<Targets>, Fault> {
        let targets = read_all(Reader(&frame::unpack(TARGETS_MAGIC, file)?), Targets::read)?;
        let searched = games.iter().map(|game| game.moves.len() - game.random_plies);
        match searched.eq(targets.iter().map(|game| game.values.len())) {
            true => Ok(targets),
            false => Err(Fault::damaged("it does not fit its games")),
        }
    }
}
