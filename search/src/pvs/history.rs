//! What one thread has learned while searching, in two tables that correct the net.
//!
//! [`MoveHistory`] corrects the policy: it counts how often a move has caused a cutoff in a
//! context, such as after a certain other move. [`Corrections`] corrects the value: it averages how
//! far search has come out from the net, in positions that have something in common. Both are
//! hashed into a fixed size, so they cost the same in every variant.

use andernach_rules::{Color, Game, Move, Piece, Role};

use super::score::Score;
use super::table::mix;

const HISTORY_SIZE: usize = 1 << 16;
const CORRECTION_SIZE: usize = 1 << 15;
/// The stored number that stands for a history of 1.
const HISTORY_SCALE: f32 = 16_384.0;
/// The stored number that stands for a correction of 1.
const CORRECTION_SCALE: f32 = 16.0;
/// A larger error teaches the corrections no more than this one.
const MAX_ERROR: Score = 1000;
/// An odd number whose multiples differ in all their bits.
const SALT_MULTIPLIER: u64 = 0xd6e8_feb8_6659_fd93;

/// A position's moves as the histories know them: by piece and target. No move has the number 0.
pub struct MoveNumbers<'a> {
    board: &'a [Option<Piece>],
    turn: Color,
}

impl MoveNumbers<'_> {
    #[inline(always)]
    pub fn of(game: &Game) -> MoveNumbers<'_> {
        MoveNumbers { board: game.board(), turn: game.turn() }
    }

    #[inline(always)]
    pub fn get(&self, mv: Move) -> usize {
        let piece = match self.board[mv.from.index()] {
            Some(piece) => piece.index(),
            // Drops are numbered after all the pieces on the board.
            None => 2 * (Role::LIMIT + mv.dropped().map_or(0, Role::index)) + self.turn as usize,
        };
        1 + (piece + 1) * self.board.len() + mv.to.index()
    }
}

/// Where a position's moves are in the [`MoveHistory`]: once for the rule in force, once for the
/// ply of the game, as killer moves are, and once after each of the last two moves.
#[derive(Clone, Copy, Debug, Default)]
pub struct MoveContexts([usize; 4]);

impl MoveContexts {
    /// `earlier` has the numbers of the last move and of the one before it.
    #[inline]
    pub fn of(game: &Game, earlier: [usize; 2]) -> MoveContexts {
        let contexts = [game.phase().rule as usize, game.ply() as usize, earlier[0], earlier[1]];
        MoveContexts(std::array::from_fn(|kind| mix((4 * contexts[kind] + kind) as u64) as usize))
    }
}

#[derive(Debug)]
pub struct MoveHistory(Box<[i16; HISTORY_SIZE]>);

fn zeroed<const SIZE: usize>() -> Box<[i16; SIZE]> {
    vec![0; SIZE].try_into().expect("it has that size")
}

impl Default for MoveHistory {
    fn default() -> MoveHistory {
        MoveHistory(zeroed())
    }
}

impl MoveHistory {
    /// The weighted sum of the move's histories, each of which lies between −1 and 1.
    #[inline]
    pub fn get(&self, contexts: &MoveContexts, weights: &[f32; 4], number: usize) -> f32 {
        let counts = contexts.0.map(|start| self.0[start.wrapping_add(number) % HISTORY_SIZE]);
        let terms: [f32; 4] = std::array::from_fn(|i| f32::from(counts[i]) * weights[i]);
        ((terms[0] + terms[1]) + (terms[2] + terms[3])) * (1.0 / HISTORY_SCALE)
    }

    /// Moves each of the move's histories the part `bonus` of the way to 1, or to −1 if `bonus` <
    /// 0.
    #[inline]
    pub fn update(&mut self, contexts: &MoveContexts, number: usize, bonus: f32) {
        for start in contexts.0 {
            let count = &mut self.0[start.wrapping_add(number) % HISTORY_SIZE];
            *count += (bonus * HISTORY_SCALE - bonus.abs() * f32::from(*count)) as i16;
        }
    }
}

/// Where a position is in the [`Corrections`]: by the mover's squares, by the other side's, by the
/// last move, and by the point of the phase and the number of pieces.
#[derive(Clone, Copy, Debug)]
pub struct PositionContexts([usize; 4]);

impl PositionContexts {
    #[inline]
    pub fn of(game: &Game, last_move: usize) -> PositionContexts {
        let own = game.owned(game.turn());
        let other = game.owned(!game.turn());
        let fold = |[low, high]: [u64; 2]| low ^ high.rotate_left(29);
        let phase = game.phase();
        let has_phases = game.variant().options().phases.len() > 1;
        let plies_left = if has_phases { phase.plies_left.into() } else { 0 };
        let stage = (plies_left << 16 | (own.len() as u64) << 8 | other.len() as u64) << 8;
        let contexts = [fold(own.words()), fold(other.words()), last_move as u64, stage];
        // Each rule, side to move and kind of context gets a different hash.
        let salt = 8 * phase.rule as u64 + 4 * game.turn() as u64;
        PositionContexts(std::array::from_fn(|kind| {
            let salt = (salt + kind as u64).wrapping_mul(SALT_MULTIPLIER);
            mix(contexts[kind] ^ salt) as usize % CORRECTION_SIZE
        }))
    }
}

#[derive(Debug)]
pub struct Corrections(Box<[i16; CORRECTION_SIZE]>);

impl Default for Corrections {
    fn default() -> Corrections {
        Corrections(zeroed())
    }
}

impl Corrections {
    /// What to add to the net's value.
    #[inline]
    pub fn get(&self, contexts: &PositionContexts, weights: &[f32; 4]) -> Score {
        let terms: [f32; 4] = std::array::from_fn(|i| {
            f32::from(self.0[contexts.0[i] % CORRECTION_SIZE]) * weights[i]
        });
        (((terms[0] + terms[1]) + (terms[2] + terms[3])) * (1.0 / CORRECTION_SCALE)) as Score
    }

    /// Learns at this rate from the error that is left after the correction.
    #[inline]
    pub fn update(&mut self, contexts: &PositionContexts, error: Score, rate: f32) {
        let error = error.clamp(-MAX_ERROR, MAX_ERROR) as f32 * CORRECTION_SCALE;
        for index in contexts.0 {
            let correction = &mut self.0[index % CORRECTION_SIZE];
            let old = f32::from(*correction);
            *correction = (old + rate * (error - old)) as i16;
        }
    }
}
