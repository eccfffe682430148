//! The shapes that a net can have.

use andernach_rules::Variant;
use serde::{Deserialize, Serialize};

use crate::features::Features;
use crate::simd::{HEAD_LANES, SUM_LANES};

/// The length of a `resnet`'s vectors on a move's origin and target.
pub const POLICY_VECTOR: usize = 32;
const VALUE_UNITS: usize = 64;
/// Where the draw head's two matrices start among a sparse net's parts. They are the last, and the
/// nets of version 0.1 lack them.
pub const DRAW_HEAD: usize = 6;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "network", content = "architecture", rename_all = "lowercase")]
pub enum Architecture {
    /// ```text
    /// sum    = Σ input[row]                      over the position's rows
    /// hidden = clip(first half of sum) × clip(second half), clipped to [0, 1]
    /// value  = tanh(output · relu(head × hidden + bias) + bias)   with a head for each rule
    /// logit  = hidden · Σ policy[row]            over the move's rows
    /// draw   = sigmoid(weights · hidden + bias) × (1 − |value|)   with weights for each rule
    /// ```
    Sparse {
        /// The length of an input row. The hidden vector is half as long.
        width: usize,
        /// The units in each value head.
        head: usize,
    },
    Resnet {
        blocks: usize,
        channels: usize,
    },
}

/// One of a net's matrices.
#[derive(Debug)]
pub struct Part {
    pub name: String,
    pub shape: [usize; 2],
    /// It starts uniformly within this of 0.
    pub spread: f32,
}

impl Architecture {
    /// The key of the first size that the kernels cannot take, and what they can.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        let sizes = match *self {
            Architecture::Sparse { width, head } => {
                [("width", width, SUM_LANES, 2048), ("head", head, HEAD_LANES, 256)]
            }
            Architecture::Resnet { blocks, channels } => {
                [("blocks", blocks, 1, 40), ("channels", channels, 8, 384)]
            }
        };
        let is_unfit = |&(_, size, step, most): &(_, usize, usize, usize)| {
            !(step..=most).contains(&size) || !size.is_multiple_of(step)
        };
        let (key, _, step, most) = sizes.into_iter().find(is_unfit)?;
        let kind =
            if step == 1 { "a whole number".into() } else { format!("a multiple of {step}") };
        Some((key, format!("{kind} from {step} to {most}")))
    }

    pub fn is_sparse(&self) -> bool {
        matches!(self, Architecture::Sparse { .. })
    }

    /// Whether one run can have nets of both, which differ at most in a sparse net's width.
    pub fn is_like(&self, other: &Architecture) -> bool {
        match (self, other) {
            (Architecture::Sparse { head, .. }, Architecture::Sparse { head: its, .. }) => {
                head == its
            }
            _ => self == other,
        }
    }

    /// The next in a run whose nets may get this wide, if there is one.
    pub fn doubled(self, widest: usize) -> Option<Architecture> {
        let Architecture::Sparse { width, head } = self else { return None };
        (2 * width <= widest).then_some(Architecture::Sparse { width: 2 * width, head })
    }

    pub fn parameters(&self, variant: &Variant) -> usize {
        self.parts(&Features::new(variant)).iter().map(|part| part.shape[0] * part.shape[1]).sum()
    }

    pub(crate) fn parts(&self, features: &Features) -> Vec<Part> {
        let part = |name: &str, shape, spread| Part { name: name.into(), shape, spread };
        // With a gain of 1, the start that keeps a ReLU's scale (He and others, 2015).
        let layer = |name: &str, [outputs, inputs]: [usize; 2], gain: f32| {
            let spread = gain * (6.0 / inputs as f32).sqrt();
            [
                part(&format!("{name}.weight"), [outputs, inputs], spread),
                part(&format!("{name}.bias"), [1, outputs], 0.0),
            ]
        };
        match *self {
            Architecture::Sparse { width, head } => {
                let (rules, hidden) = (features.rules().len(), width / 2);
                vec![
                    part("input", [features.input_rows(), width], 0.05),
                    part("policy", [features.policy_rows(), hidden], 0.0),
                    part("head.weight", [rules * head, hidden], (6.0 / hidden as f32).sqrt()),
                    part("head.bias", [rules, head], 0.0),
                    part("output.weight", [rules, head], 0.1),
                    part("output.bias", [rules, 1], 0.0),
                    part("draw.weight", [rules, hidden], 0.0),
                    part("draw.bias", [rules, 1], 0.0),
                ]
            }
            Architecture::Resnet { blocks, channels } => {
                let mut layers = vec![layer("stem", [channels, 9 * features.plane_count()], 1.0)];
                for block in 0..blocks {
                    layers.push(layer(
                        &format!("block{block}.first"),
                        [channels, 9 * channels],
                        (blocks as f32).powf(-0.5),
                    ));
                    layers.push(layer(
                        &format!("block{block}.second"),
                        [channels, 9 * channels],
                        0.0,
                    ));
                }
                layers.push(layer("policy", [2 * POLICY_VECTOR + features.roles(), channels], 0.3));
                layers.extend([
                    layer("head", [VALUE_UNITS, channels], 1.0),
                    layer("output", [1, VALUE_UNITS], 0.1),
                ]);
                layers.into_iter().flatten().collect()
            }
        }
    }
}
