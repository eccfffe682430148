//! A sparse net's weights as integers, laid out for the SIMD kernels.
//!
//! The input table has 16 bits and a fixed scale. The policy table and the value heads' first layer
//! have 8 bits, and a scale that takes their largest weight to 127. What follows that layer is
//! small, and stays in floats.

use std::sync::Arc;

use bytemuck::Zeroable;

use crate::Net;
use crate::features::Features;
use crate::simd::{HEAD_LANES, HIDDEN_ONE, SUM_LANES, SUM_ONE, Sums, Weights};
use crate::tensors::Matrix;

/// The largest magnitude of an 8-bit weight.
pub(crate) const LARGEST_BYTE: f32 = 127.0;

/// Sixteen units of a value head.
#[derive(Debug)]
pub(crate) struct HeadPart {
    pub weights: Vec<Weights>,
    /// Turns each unit's integer dot product back into a float.
    pub scale: [f32; HEAD_LANES],
    pub bias: [f32; HEAD_LANES],
    /// Each unit's weight in the value.
    pub output: [f32; HEAD_LANES],
}

/// The value head of one rule.
#[derive(Debug)]
pub(crate) struct Head {
    pub parts: Vec<HeadPart>,
    pub bias: f32,
}

/// A net, quantised for [`SparseEvaluator`](crate::SparseEvaluator)s to share.
#[derive(Debug)]
pub struct FastNet {
    pub(crate) features: Features,
    /// The length of the hidden vector, in parts of 64 units.
    pub(crate) parts: usize,
    pub(crate) input: Vec<Sums>,
    pub(crate) policy: Vec<Weights>,
    /// Turns an integer logit back into a float.
    pub(crate) policy_scale: f32,
    pub(crate) heads: Vec<Head>,
    /// The draw head's weights and biases, with a row for each rule. Searches never ask it, so it
    /// stays in floats.
    pub(crate) draw_head: Option<[Matrix; 2]>,
}

/// The nearest integer within `±most`. Unlike `round` and `as`, this vectorises.
#[inline]
fn nearest(value: f32, most: f32) -> i32 {
    // Near 1.5 × 2²³ floats are 1 apart, so adding it rounds, and leaves the integer in the low
    // bits.
    const ROUND: f32 = 12_582_912.0;
    ((value.clamp(-most, most) + ROUND).to_bits() as i32).wrapping_sub(ROUND.to_bits() as i32)
}

#[inline]
pub(crate) fn nearest_byte(value: f32) -> i8 {
    nearest(value, LARGEST_BYTE) as i8
}

/// An input weight as the table holds it.
#[inline]
pub(crate) fn nearest_sum(weight: f32) -> i16 {
    nearest(weight * f32::from(SUM_ONE), i16::MAX.into()) as i16
}

/// The factor that takes the largest of these weights to [`LARGEST_BYTE`].
pub(crate) fn byte_scale(weights: &[f32]) -> f32 {
    // Positive floats are ordered as their bits are, and a maximum of integers vectorises.
    let largest = weights.iter().map(|weight| weight.abs().to_bits()).max().unwrap_or(0);
    LARGEST_BYTE / f32::from_bits(largest).max(1e-6)
}

/// A row of floats has all first factors and then all second ones. Each [`Sums`] takes 64 of both.
fn quantise_input(input: &Matrix) -> Vec<Sums> {
    let parts = input.columns / SUM_LANES;
    let mut table = vec![Sums::zeroed(); input.values.len() / SUM_LANES];
    for (row, sums) in input.rows().zip(table.chunks_exact_mut(parts)) {
        for (chunk, weights) in row.chunks_exact(64).enumerate() {
            let factor = chunk / parts;
            for (sum, weight) in sums[chunk % parts].0[factor * 64..].iter_mut().zip(weights) {
                *sum = nearest_sum(*weight);
            }
        }
    }
    table
}

impl HeadPart {
    /// `rows` has the weights of each of the sixteen units in turn.
    fn new(rows: &[f32], bias: &[f32], output: &[f32]) -> HeadPart {
        let rows: Vec<&[f32]> = rows.chunks_exact(rows.len() / HEAD_LANES).collect();
        let scales: [f32; HEAD_LANES] = std::array::from_fn(|unit| byte_scale(rows[unit]));
        // The kernel takes four hidden units at a time, with their four weights in each unit.
        let interleave = |four: usize| {
            Weights(std::array::from_fn(|i| {
                let unit = i / 4;
                nearest_byte(rows[unit][4 * four + i % 4] * scales[unit])
            }))
        };
        HeadPart {
            weights: (0..rows[0].len() / 4).map(interleave).collect(),
            scale: scales.map(|scale| 1.0 / (scale * HIDDEN_ONE)),
            bias: std::array::from_fn(|unit| bias[unit]),
            output: std::array::from_fn(|unit| output[unit]),
        }
    }
}

impl FastNet {
    /// # Panics
    /// If the net is not sparse.
    pub fn new(net: &Net) -> Arc<FastNet> {
        let [input, policy, head_weight, head_bias, output_weight, output_bias, draw_head @ ..] =
            &net.weights[..]
        else {
            panic!("the net is not sparse")
        };
        let hidden = input.columns / 2;

        let scale = byte_scale(&policy.values);
        let to_bytes = |weights: &[f32; 64]| Weights(weights.map(|w| nearest_byte(w * scale)));

        let mut head_parts = (head_weight.values.chunks_exact(HEAD_LANES * hidden))
            .zip(head_bias.values.chunks_exact(HEAD_LANES))
            .zip(output_weight.values.chunks_exact(HEAD_LANES))
            .map(|((rows, bias), output)| HeadPart::new(rows, bias, output));
        let parts_per_head = head_bias.columns / HEAD_LANES;
        let mut heads = Vec::new();
        for &bias in &output_bias.values {
            heads.push(Head { parts: head_parts.by_ref().take(parts_per_head).collect(), bias });
        }

        Arc::new(FastNet {
            features: net.features(),
            parts: input.columns / SUM_LANES,
            input: quantise_input(input),
            policy: policy.values.as_chunks().0.iter().map(to_bytes).collect(),
            policy_scale: 1.0 / (scale * HIDDEN_ONE),
            heads,
            draw_head: draw_head.first_chunk().cloned(),
        })
    }
}
