//! The kernels for AVX2, with 256-bit registers. `portable` has the same arithmetic in plain loops.

use std::arch::x86_64::*;

use bytemuck::{cast, cast_mut, cast_ref, cast_slice};

use super::{HEAD_LANES, SUM_ONE, Sums, Units, Weights};

#[target_feature(enable = "avx2")]
pub fn hidden(table: &[Sums], rows: &[u16], hidden: &mut [Units]) {
    let zero = _mm256_setzero_si256();
    let one = _mm256_set1_epi16(SUM_ONE);
    let parts = hidden.len();
    for (part, units) in hidden.iter_mut().enumerate() {
        let mut sums = [zero; 8];
        for &row in rows {
            let terms: &[__m256i; 8] = cast_ref(&table[usize::from(row) * parts + part]);
            for (sum, &term) in sums.iter_mut().zip(terms) {
                *sum = _mm256_add_epi16(*sum, term);
            }
        }
        let clipped = |i: usize| _mm256_min_epi16(_mm256_max_epi16(sums[i], zero), one);
        let product = |i| _mm256_mulhrs_epi16(_mm256_slli_epi16::<2>(clipped(i)), clipped(i + 4));
        for (i, half) in cast_mut::<Units, [__m256i; 2]>(units).iter_mut().enumerate() {
            // Packing interleaves its arguments, and the permutation undoes that.
            let packed = _mm256_packus_epi16(product(2 * i), product(2 * i + 1));
            *half = _mm256_permute4x64_epi64::<0b11_01_10_00>(packed);
        }
    }
}

#[inline]
#[target_feature(enable = "avx2")]
fn add_products(sum: __m256i, units: __m256i, weights: __m256i) -> __m256i {
    let pairs = _mm256_maddubs_epi16(units, weights);
    _mm256_add_epi32(sum, _mm256_madd_epi16(pairs, _mm256_set1_epi16(1)))
}

#[target_feature(enable = "avx2")]
pub fn head(weights: &[Weights], hidden: &[Units]) -> [i32; HEAD_LANES] {
    let mut sums = [_mm256_setzero_si256(); 2];
    for (weights, &four) in cast_slice::<_, [__m256i; 2]>(weights).iter().zip(cast_slice(hidden)) {
        let units = _mm256_set1_epi32(four);
        sums = [add_products(sums[0], units, weights[0]), add_products(sums[1], units, weights[1])];
    }
    cast(sums)
}

#[target_feature(enable = "avx2")]
pub fn logits<const ROWS: usize>(
    table: &[Weights],
    moves: &[[u16; ROWS]],
    hidden: &[Units],
    logits: &mut [f32],
) {
    let table: &[[__m256i; 2]] = cast_slice(table);
    let hidden: &[[__m256i; 2]] = cast_slice(hidden);
    for (rows, logit) in moves.iter().zip(logits) {
        let mut sum = _mm256_setzero_si256();
        for (part, units) in hidden.iter().enumerate() {
            for &row in rows {
                let weights = &table[usize::from(row) * hidden.len() + part];
                sum = add_products(add_products(sum, units[0], weights[0]), units[1], weights[1]);
            }
        }
        *logit = cast::<_, [i32; 8]>(sum).iter().sum::<i32>() as f32;
    }
}
