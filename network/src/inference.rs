//! The net in integers, evaluated in the caller's thread with no lock and no allocation.

use std::sync::Arc;

use andernach_rules::{Checks, Game, Move, Survey};
use andernach_search::{Evaluator, Value, math};
use bytemuck::Zeroable;

use crate::features::{Features, MoveRows};
use crate::simd::{HEAD_LANES, HIDDEN_ONE, SUM_LANES, SUM_ONE, Sums, Units, Weights};
use crate::tensors::Matrix;
use crate::{Net, Simd};

/// Sixteen units of a value head.
#[derive(Debug)]
struct HeadPart {
    weights: Vec<Weights>,
    scale: [f32; HEAD_LANES],
    bias: [f32; HEAD_LANES],
    output: [f32; HEAD_LANES],
}

#[derive(Debug)]
struct Head {
    parts: Vec<HeadPart>,
    bias: f32,
}

/// A net, quantised for [`SparseEvaluator`]s to share.
#[derive(Debug)]
pub struct FastNet {
    features: Features,
    /// The [`Units`] in the hidden vector.
    parts: usize,
    input: Vec<Sums>,
    policy: Vec<Weights>,
    policy_scale: f32,
    heads: Vec<Head>,
    /// The draw head's weights and biases, with a row for each rule. Searches never ask it, so it
    /// stays in floats.
    draw_head: Option<[Matrix; 2]>,
}

/// The nearest integer within `±most`. Unlike `round` and `as`, this vectorises.
#[inline]
fn nearest(value: f32, most: f32) -> i32 {
    const ROUND: f32 = 12_582_912.0;
    ((value.clamp(-most, most) + ROUND).to_bits() as i32).wrapping_sub(ROUND.to_bits() as i32)
}

/// The factor that takes the largest of these weights to 127.
fn byte_scale(weights: &[f32]) -> f32 {
    let largest = weights.iter().map(|weight| weight.abs().to_bits()).max().unwrap_or(0);
    127.0 / f32::from_bits(largest).max(1e-6)
}

impl HeadPart {
    fn new(rows: &[f32], bias: &[f32], output: &[f32]) -> HeadPart {
        let rows: Vec<&[f32]> = rows.chunks_exact(rows.len() / HEAD_LANES).collect();
        let scales: [f32; HEAD_LANES] = std::array::from_fn(|unit| byte_scale(rows[unit]));
        let weight =
            |four: usize, i: usize| nearest(rows[i / 4][4 * four + i % 4] * scales[i / 4], 127.0);
        HeadPart {
            weights: (0..rows[0].len() / 4)
                .map(|four| Weights(std::array::from_fn(|i| weight(four, i) as i8)))
                .collect(),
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
        let (parts, hidden) = (input.columns / SUM_LANES, input.columns / 2);

        let mut sums = vec![Sums::zeroed(); input.values.len() / SUM_LANES];
        for (row, sums) in input.rows().zip(sums.chunks_exact_mut(parts)) {
            for (i, weights) in row.chunks_exact(64).enumerate() {
                for (sum, weight) in sums[i % parts].0[i / parts * 64..].iter_mut().zip(weights) {
                    *sum = nearest(weight * f32::from(SUM_ONE), i16::MAX.into()) as i16;
                }
            }
        }
        let scale = byte_scale(&policy.values);
        let bytes = |weights: &[f32; 64]| Weights(weights.map(|w| nearest(w * scale, 127.0) as i8));

        let mut head_parts = (head_weight.values.chunks_exact(HEAD_LANES * hidden))
            .zip(head_bias.values.chunks_exact(HEAD_LANES))
            .zip(output_weight.values.chunks_exact(HEAD_LANES))
            .map(|((rows, bias), output)| HeadPart::new(rows, bias, output));
        let per_head = head_bias.columns / HEAD_LANES;
        let head = |&bias: &f32| Head { parts: head_parts.by_ref().take(per_head).collect(), bias };

        Arc::new(FastNet {
            features: Features::new(&net.variant),
            parts,
            input: sums,
            policy: policy.values.as_chunks().0.iter().map(bytes).collect(),
            policy_scale: 1.0 / (scale * HIDDEN_ONE),
            heads: output_bias.values.iter().map(head).collect(),
            draw_head: draw_head.first_chunk().cloned(),
        })
    }
}

/// The positions whose hidden vector is kept from their first visit for their second.
const REMEMBERED: usize = 1 << 10;

#[derive(Debug)]
pub struct SparseEvaluator {
    net: Arc<FastNet>,
    simd: Simd,
    remembered: Vec<(u64, Survey)>,
    hidden: Vec<Units>,
    rows: Vec<u16>,
    move_rows: Vec<MoveRows>,
    checks: Checks,
}

#[inline]
fn tag(game: &Game) -> u64 {
    let counters = u64::from(game.ply()) << 32 | u64::from(game.halfmoves());
    game.key() ^ counters.wrapping_mul(0x9e37_79b9_7f4a_7c15)
}

impl SparseEvaluator {
    pub fn new(net: Arc<FastNet>) -> SparseEvaluator {
        SparseEvaluator::with_simd(net, Simd::best())
    }

    pub fn with_simd(net: Arc<FastNet>, simd: Simd) -> SparseEvaluator {
        SparseEvaluator {
            remembered: vec![Default::default(); REMEMBERED],
            hidden: vec![Units::zeroed(); REMEMBERED * net.parts],
            net,
            simd,
            rows: Vec::new(),
            move_rows: Vec::new(),
            checks: Checks::default(),
        }
    }

    pub fn net(&self) -> &Arc<FastNet> {
        &self.net
    }

    /// Computes the hidden vector, and returns the slot that now holds it.
    #[inline]
    fn remember(&mut self, game: &Game, survey: &Survey) -> usize {
        let (net, tag) = (&*self.net, tag(game));
        let slot = tag as usize % REMEMBERED;
        self.remembered[slot] = (tag, *survey);
        self.rows.clear();
        net.features.position(game, survey, &mut self.rows);
        self.simd.hidden(&net.input, &self.rows, &mut self.hidden[slot * net.parts..][..net.parts]);
        slot
    }
}

impl Evaluator for SparseEvaluator {
    fn value(&mut self, game: &Game, survey: &Survey) -> Value {
        Value(math::tanh(self.raw_value(game, survey)))
    }

    #[inline]
    fn raw_value(&mut self, game: &Game, survey: &Survey) -> f32 {
        let slot = self.remember(game, survey);
        let net = &*self.net;
        let head = &net.heads[net.features.slot(game)];
        let mut lanes = [0.0; HEAD_LANES];
        for part in &head.parts {
            let sums = self.simd.head(&part.weights, &self.hidden[slot * net.parts..][..net.parts]);
            for (i, lane) in lanes.iter_mut().enumerate() {
                let unit = sums[i] as f32 * part.scale[i] + part.bias[i];
                *lane += if unit > 0.0 { unit } else { 0.0 } * part.output[i];
            }
        }
        let four: [f32; 4] =
            std::array::from_fn(|i| (lanes[i] + lanes[i + 4]) + (lanes[i + 8] + lanes[i + 12]));
        (four[0] + four[2]) + (four[1] + four[3]) + head.bias
    }

    fn drawishness(&mut self, game: &Game) -> Option<f32> {
        let slot = self.remember(game, &game.survey());
        let net = &*self.net;
        let [weights, biases] = net.draw_head.as_ref()?;
        let rule = net.features.slot(game);
        let units = self.hidden[slot * net.parts..][..net.parts].iter().flat_map(|units| units.0);
        let terms = units.zip(weights.row(rule)).map(|(unit, weight)| f32::from(unit) * weight);
        let logit = terms.sum::<f32>() / HIDDEN_ONE + biases.values[rule];
        Some(1.0 / (1.0 + (-logit).exp()))
    }

    fn policy(&mut self, game: &Game, moves: &[Move], logits: &mut [f32]) {
        let slot = tag(game) as usize % REMEMBERED;
        if self.remembered[slot].0 != tag(game) {
            self.remember(game, &game.survey());
        }
        let (net, survey) = (&*self.net, &self.remembered[slot].1);
        self.move_rows.clear();
        net.features.moves(game, survey, moves, &mut self.checks, &mut self.move_rows);
        let hidden = &self.hidden[slot * net.parts..][..net.parts];
        self.simd.logits(&net.policy, &self.move_rows, hidden, logits);
        logits.iter_mut().for_each(|logit| *logit *= net.policy_scale);
    }
}
