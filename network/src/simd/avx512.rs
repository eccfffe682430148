//! The kernels for AVX-512 with VNNI, whose one instruction multiplies bytes and sums them in
//! fours. `portable` has the same arithmetic in plain loops.

use std::arch::x86_64::*;

use bytemuck::{cast, cast_mut, cast_ref, cast_slice};

use super::{HEAD_LANES, SUM_ONE, Sums, Units, Weights};

#[target_feature(enable = "avx512bw")]
pub fn hidden(table: &[Sums], rows: &[u16], hidden: &mut [Units]) {
    let zero = _mm512_setzero_si512();
    let one = _mm512_set1_epi16(SUM_ONE);
    let parts = hidden.len();
    for (part, units) in hidden.iter_mut().enumerate() {
        let mut sums = [zero; 4];
        for &row in rows {
            let terms: &[__m512i; 4] = cast_ref(&table[usize::from(row) * parts + part]);
            for (sum, &term) in sums.iter_mut().zip(terms) {
                *sum = _mm512_add_epi16(*sum, term);
            }
        }
        let clipped = |i: usize| _mm512_min_epi16(_mm512_max_epi16(sums[i], zero), one);
        for (i, half) in cast_mut::<Units, [__m256i; 2]>(units).iter_mut().enumerate() {
            let product = _mm512_mulhrs_epi16(_mm512_slli_epi16::<2>(clipped(i)), clipped(i + 2));
            *half = _mm512_cvtepi16_epi8(product);
        }
    }
}

#[target_feature(enable = "avx512vnni")]
pub fn head(weights: &[Weights], hidden: &[Units]) -> [i32; HEAD_LANES] {
    // Four independent sums, so that a multiplication need not wait for the one before.
    let mut sums = [_mm512_setzero_si512(); 4];
    let fours: &[[i32; 4]] = cast_slice(hidden);
    for (weights, fours) in cast_slice::<_, [__m512i; 4]>(weights).iter().zip(fours) {
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum = _mm512_dpbusd_epi32(*sum, _mm512_set1_epi32(fours[i]), weights[i]);
        }
    }
    cast(_mm512_add_epi32(_mm512_add_epi32(sums[0], sums[1]), _mm512_add_epi32(sums[2], sums[3])))
}

#[target_feature(enable = "avx512vnni")]
pub fn logits<const ROWS: usize>(
    table: &[Weights],
    moves: &[[u16; ROWS]],
    hidden: &[Units],
    logits: &mut [f32],
) {
    let table: &[__m512i] = cast_slice(table);
    let hidden: &[__m512i] = cast_slice(hidden);
    for (rows, logit) in moves.iter().zip(logits) {
        let mut sum = _mm512_setzero_si512();
        for (part, &units) in hidden.iter().enumerate() {
            for &row in rows {
                sum =
                    _mm512_dpbusd_epi32(sum, units, table[usize::from(row) * hidden.len() + part]);
            }
        }
        *logit = _mm512_reduce_add_epi32(sum) as f32;
    }
}
