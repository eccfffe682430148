//! Attack sets on the 8×8 board.
//!
//! Sliders use kindergarten bitboards (Isenberg, 2007), not magics: the tables take 10 KB instead
//! of 800, which leaves the cache to the net.
//!
//! One multiplication gathers the six inner squares of a line into an index, and a table gives the
//! squares reached for each such index.

use crate::Color;

pub const FILE_A: u64 = 0x0101_0101_0101_0101;
pub const FILE_H: u64 = FILE_A << 7;
pub const BACK_RANKS: u64 = 0xff00_0000_0000_00ff;

/// The range of a slider, which can cross the whole board.
const SLIDE: u32 = 7;

/// The squares reached from `square` by this step, repeated up to `range` times or to a blocker.
const fn ray(square: usize, (dx, dy): (i32, i32), range: u32, occupied: u64) -> u64 {
    let mut x = square as i32 % 8 + dx;
    let mut y = square as i32 / 8 + dy;
    let mut set = 0u64;
    while 0 <= x && x < 8 && 0 <= y && y < 8 && set & occupied == 0 && set.count_ones() < range {
        set |= 1 << (y * 8 + x);
        x += dx;
        y += dy;
    }
    set
}

const fn both_ways(square: usize, (dx, dy): (i32, i32), range: u32, occupied: u64) -> u64 {
    ray(square, (dx, dy), range, occupied) | ray(square, (-dx, -dy), range, occupied)
}

/// Along a rank, a file, a diagonal and an antidiagonal.
const AXES: [(i32, i32); 4] = [(1, 0), (0, 1), (1, 1), (-1, 1)];
/// Half of a knight's leaps. The others are their opposites.
const LEAPS: [(i32, i32); 4] = [(1, 2), (2, 1), (-1, 2), (-2, 1)];

/// The lines through one square, without the square itself, and what leapers attack from it.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub struct Lines {
    pub rank: u64,
    pub file: u64,
    /// Parallel to a1–h8.
    pub diagonal: u64,
    pub antidiagonal: u64,
    pub knight: u64,
    pub king: u64,
    pawn: [u64; 2],
}

const fn lines_of(square: usize) -> Lines {
    let mut knight = 0;
    let mut king = 0;
    let mut i = 0;
    while i < 4 {
        knight |= both_ways(square, LEAPS[i], 1, 0);
        king |= both_ways(square, AXES[i], 1, 0);
        i += 1;
    }
    Lines {
        rank: both_ways(square, AXES[0], SLIDE, 0),
        file: both_ways(square, AXES[1], SLIDE, 0),
        diagonal: both_ways(square, AXES[2], SLIDE, 0),
        antidiagonal: both_ways(square, AXES[3], SLIDE, 0),
        knight,
        king,
        pawn: [
            ray(square, (1, 1), 1, 0) | ray(square, (-1, 1), 1, 0),
            ray(square, (1, -1), 1, 0) | ray(square, (-1, -1), 1, 0),
        ],
    }
}

static LINES: [Lines; 64] = {
    let mut table = [lines_of(0); 64];
    let mut square = 1;
    while square < 64 {
        table[square] = lines_of(square);
        square += 1;
    }
    table
};

/// Gathers the six inner files of a line that crosses each file once.
const fn by_file(occupied: u64) -> usize {
    (occupied.wrapping_mul(FILE_A << 1) >> 58) as usize
}

/// Gathers the six inner ranks of the a-file.
const fn by_rank(occupied: u64) -> usize {
    ((occupied & FILE_A & !BACK_RANKS).wrapping_mul(0x0080_4020_1008_0400) >> 58) as usize
}

/// By a slider's file and [`by_file`]: the whole files that it reaches.
static REACHED_FILES: [[u64; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut i = 0;
    while i < 8 * 64 {
        let file = i / 64;
        let occupied = (i as u64 % 64) << 1;
        table[file][by_file(occupied)] = both_ways(file, AXES[0], SLIDE, occupied) * FILE_A;
        i += 1;
    }
    table
};

/// By a slider's rank and [`by_rank`]: the squares of the a-file that it reaches.
static REACHED_ON_A_FILE: [[u64; 64]; 8] = {
    let mut table = [[0; 64]; 8];
    let mut i = 0;
    while i < 8 * 64 {
        let mut occupied = 0;
        let mut bit = 0;
        while bit < 6 {
            occupied |= (i as u64 >> bit & 1) << (8 * bit + 8);
            bit += 1;
        }
        table[i / 64][by_rank(occupied)] = both_ways(i / 64 * 8, AXES[1], SLIDE, occupied);
        i += 1;
    }
    table
};

/// By two squares: the whole line through both, if there is one.
static THROUGH: [[u64; 64]; 64] = {
    let mut table = [[0; 64]; 64];
    let mut i = 0;
    while i < 64 * 4 {
        let square = i / 4;
        let others = both_ways(i / 4, AXES[i % 4], SLIDE, 0);
        let mut rest = others;
        while rest != 0 {
            table[square][rest.trailing_zeros() as usize] = others | 1 << square;
            rest &= rest - 1;
        }
        i += 1;
    }
    table
};

#[inline]
pub fn lines(square: usize) -> &'static Lines {
    &LINES[square % 64]
}

#[inline]
pub fn through(a: usize, b: usize) -> u64 {
    THROUGH[a % 64][b % 64]
}

/// The squares strictly between two on one line.
#[inline]
pub fn between(a: usize, b: usize) -> u64 {
    // The mask runs from the lower square to just below the higher. Then the lower is cleared.
    let span = through(a, b) & ((!0 << a) ^ (!0 << b));
    span & span.wrapping_sub(1)
}

#[inline]
pub fn pawn(color: Color, square: usize) -> u64 {
    lines(square).pawn[color as usize]
}

/// What a slider reaches along a rank or a diagonal.
#[inline]
fn across_files(square: usize, line: u64, occupied: u64) -> u64 {
    REACHED_FILES[square % 8][by_file(occupied & line)] & line
}

#[inline]
pub fn bishop(square: usize, occupied: u64) -> u64 {
    let lines = lines(square);
    across_files(square, lines.diagonal, occupied)
        | across_files(square, lines.antidiagonal, occupied)
}

#[inline]
pub fn rook(square: usize, occupied: u64) -> u64 {
    let file = square % 8;
    let rank = square / 8 % 8;
    across_files(square, lines(square).rank, occupied)
        | REACHED_ON_A_FILE[rank][by_rank(occupied >> file)] << file
}

/// The numbers of the set bits, from the lowest up.
#[inline]
pub fn squares(mut set: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        (set != 0).then(|| {
            let square = set.trailing_zeros() as usize;
            set &= set - 1;
            square
        })
    })
}
