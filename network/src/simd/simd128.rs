//! The kernels for WebAssembly's 128-bit vectors. `portable` has the same arithmetic in plain loops.
//!
//! There is no instruction that multiplies bytes and sums them, so bytes are widened to 16 bits.

use std::arch::wasm32::*;
use std::array::from_fn;

use bytemuck::{cast, cast_mut, cast_ref, cast_slice};

use super::{HEAD_LANES, SUM_ONE, Sums, Units, Weights};

/// Input rows are added so many at a time. Their cache misses then overlap, and the sums, which do
/// not fit in the registers, are stored less often.
const ROWS_AT_ONCE: usize = 8;

/// Eight signed bytes as 16-bit lanes. This compiles to one widening load.
#[inline]
fn widen(bytes: u64) -> v128 {
    i16x8_extend_low_i8x16(u64x2(bytes, 0))
}

pub fn hidden(table: &[Sums], rows: &[u16], hidden: &mut [Units]) {
    let zero = i16x8_splat(0);
    let one = i16x8_splat(SUM_ONE);
    let parts = hidden.len();
    for (part, units) in hidden.iter_mut().enumerate() {
        let terms = |row: u16| -> &[v128; 16] { cast_ref(&table[usize::from(row) * parts + part]) };
        let mut sums = [zero; 16];
        let (groups, rest) = rows.as_chunks::<ROWS_AT_ONCE>();
        for group in groups {
            let group = group.map(terms);
            sums = from_fn(|i| group.iter().fold(sums[i], |sum, row| i16x8_add(sum, row[i])));
        }
        for &row in rest {
            let row = terms(row);
            sums = from_fn(|i| i16x8_add(sums[i], row[i]));
        }
        let clipped = |i: usize| i16x8_min(i16x8_max(sums[i], zero), one);
        let product = |i| i16x8_q15mulr_sat(i16x8_shl(clipped(i), 2), clipped(i + 8));
        *cast_mut::<Units, [v128; 4]>(units) =
            from_fn(|i| u8x16_narrow_i16x8(product(2 * i), product(2 * i + 1)));
    }
}

pub fn head(weights: &[Weights], hidden: &[Units]) -> [i32; HEAD_LANES] {
    // Each of the sixteen dot products has two lanes here, each for two of the four units.
    let mut sums = [i32x4_splat(0); 8];
    for (weights, &four) in cast_slice::<_, [u64; 8]>(weights).iter().zip(cast_slice(hidden)) {
        let units = u16x8_extend_low_u8x16(u32x4_splat(four));
        for (sum, &weights) in sums.iter_mut().zip(weights) {
            *sum = i32x4_add(*sum, i32x4_dot_i16x8(units, widen(weights)));
        }
    }
    cast::<_, [[i32; 2]; HEAD_LANES]>(sums).map(|[first, second]| first + second)
}

pub fn logits<const ROWS: usize>(
    table: &[Weights],
    moves: &[[u16; ROWS]],
    hidden: &[Units],
    logits: &mut [f32],
) {
    let table: &[[u64; 8]] = cast_slice(table);
    logits.fill(0.0);
    for (part, units) in cast_slice::<_, [u64; 8]>(hidden).iter().enumerate() {
        let units = units.map(|eight| u16x8_extend_low_u8x16(u64x2(eight, 0)));
        for (rows, logit) in moves.iter().zip(&mut *logits) {
            let rows = rows.map(|row| &table[usize::from(row) * hidden.len() + part]);
            let mut sum = i32x4_splat(0);
            for (i, &units) in units.iter().enumerate() {
                let weights =
                    rows.iter().fold(i16x8_splat(0), |sum, row| i16x8_add(sum, widen(row[i])));
                sum = i32x4_add(sum, i32x4_dot_i16x8(units, weights));
            }
            // Until the last part, a logit's bits hold its integer sum, since floats would round.
            let total = logit.to_bits() as i32 + cast::<_, [i32; 4]>(sum).iter().sum::<i32>();
            *logit = f32::from_bits(total as u32);
        }
    }
    for logit in logits {
        *logit = logit.to_bits() as i32 as f32;
    }
}
