//! Random keys whose exclusive or identifies a position (Zobrist, 1970).
//!
//! Each key is a scrambled index, so the table is built at compile time. It has a row of squares
//! for each piece, and then rows for castling, en passant and the colour-changing rule. The keys of
//! counters are too many for a table, and are computed when they are needed.

use crate::{Color, ColorRule, Piece, Role, Square};

/// SplitMix64's output function (Steele, Lea and Flood, 2014).
pub const fn scramble(number: u64) -> u64 {
    let mut x = number.wrapping_add(1).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    x = (x ^ x >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
    x = (x ^ x >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
    x ^ x >> 31
}

const fn mix(index: usize) -> u64 {
    scramble(index as u64)
}

// The rows of `KEYS` that follow those of the pieces.
const CASTLING: usize = 2 * Role::LIMIT;
const EN_PASSANT: usize = CASTLING + 1;
const RULE: usize = EN_PASSANT + 1;
const ROWS: usize = RULE + 1;

static KEYS: [[u64; Square::LIMIT]; ROWS] = {
    let mut keys = [[0; Square::LIMIT]; ROWS];
    let mut i = 0;
    while i < ROWS * Square::LIMIT {
        keys[i / Square::LIMIT][i % Square::LIMIT] = mix(i);
        i += 1;
    }
    keys
};

/// WebAssembly computes it instead, since a visitor would have to download the table.
#[inline(always)]
fn key(row: usize, column: usize) -> u64 {
    if cfg!(target_family = "wasm") { mix(row * Square::LIMIT + column) } else { KEYS[row][column] }
}

pub const BLACK_TO_MOVE: u64 = mix(ROWS * Square::LIMIT);

#[inline]
pub fn piece(piece: Piece, square: Square) -> u64 {
    key(piece.index(), square.index())
}

#[inline]
pub fn castling(rook: Square) -> u64 {
    key(CASTLING, rook.index())
}

#[inline]
pub fn gate(square: Square) -> u64 {
    castling(square).rotate_left(1)
}

#[inline]
pub fn en_passant(square: Square) -> u64 {
    key(EN_PASSANT, square.index())
}

#[inline]
pub fn rule(rule: ColorRule) -> u64 {
    key(RULE, rule as usize)
}

/// A counter's key. It is 0 for a count of 0, so that games without the counter need not know it.
#[inline]
fn counter(index: usize, count: u8) -> u64 {
    const FIRST: usize = (ROWS + 1) * Square::LIMIT;
    const COUNTS: usize = 1 << u8::BITS;
    if count == 0 { 0 } else { mix(FIRST + COUNTS * index + usize::from(count)) }
}

#[inline]
pub fn hand(piece: Piece, count: u8) -> u64 {
    // The first counters are those of the checks.
    counter(Color::ALL.len() + piece.index(), count)
}

#[inline]
pub fn checks(color: Color, given: u8) -> u64 {
    counter(color as usize, given)
}
