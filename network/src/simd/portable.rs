//! Plain loops, shaped so that the compiler vectorises them for SSE or NEON.

use super::{HEAD_LANES, SUM_LANES, SUM_ONE, Sums, Units, Weights};

pub fn hidden(table: &[Sums], rows: &[u16], hidden: &mut [Units]) {
    let parts = hidden.len();
    for (part, units) in hidden.iter_mut().enumerate() {
        let mut sums = [0i16; SUM_LANES];
        // Half at a time, which fits in the registers.
        for (half, sums) in sums.as_chunks_mut::<64>().0.iter_mut().enumerate() {
            let mut total = [0i16; 64];
            for &row in rows {
                let terms = &table[usize::from(row) * parts + part].0.as_chunks::<64>().0[half];
                total = std::array::from_fn(|i| total[i].wrapping_add(terms[i]));
            }
            *sums = total;
        }
        let clipped = |i: usize| i32::from(sums[i].clamp(0, SUM_ONE));
        // The rounded product of [`super::HIDDEN_ONE`], as x86's `mulhrs` computes it.
        units.0 = std::array::from_fn(|i| ((clipped(i) * clipped(i + 64) + (1 << 12)) >> 13) as u8);
    }
}

pub fn head(weights: &[Weights], hidden: &[Units]) -> [i32; HEAD_LANES] {
    let mut sums = [0i32; 64];
    for (weights, &four) in weights.iter().zip(bytemuck::cast_slice::<Units, u32>(hidden)) {
        let units: [u8; 64] = bytemuck::cast([four; HEAD_LANES]);
        for (i, sum) in sums.iter_mut().enumerate() {
            *sum += i32::from(i16::from(units[i]) * i16::from(weights.0[i]));
        }
    }
    std::array::from_fn(|lane| sums[4 * lane..][..4].iter().sum())
}

pub fn logits<const ROWS: usize>(
    table: &[Weights],
    moves: &[[u16; ROWS]],
    hidden: &[Units],
    logits: &mut [f32],
) {
    for (rows, logit) in moves.iter().zip(logits) {
        let mut sum = 0;
        for (part, units) in hidden.iter().enumerate() {
            let rows = rows.map(|row| &table[usize::from(row) * hidden.len() + part].0);
            let weight = |i: usize| rows.iter().map(|row| i16::from(row[i])).sum::<i16>();
            sum += (0..64).map(|i| i32::from(weight(i)) * i32::from(units.0[i])).sum::<i32>();
        }
        *logit = sum as f32;
    }
}
