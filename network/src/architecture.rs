//! The shapes that a net can have.
//!
//! An [`Architecture`] and a variant's features give a list of named matrices, the net's parts.
//! Weights, gradients and the optimizer's state are all lists in that order.

use andernach_rules::Variant;
use serde::{Deserialize, Serialize};

use crate::features::{Features, Inputs};
use crate::simd::{HEAD_LANES, SUM_LANES};

/// The length of a `resnet`'s vectors on a move's origin and target.
pub const POLICY_VECTOR: usize = 32;
/// The units in a `resnet`'s value head.
const VALUE_UNITS: usize = 64;
/// The squares that a `resnet`'s convolutions cover.
const KERNEL_AREA: usize = 3 * 3;

// The places of some of a sparse net's parts.
pub const INPUT_TABLE: usize = 0;
pub const POLICY_TABLE: usize = 1;
/// The first of the heads' parts, each of which has equally many rows for each rule.
pub const VALUE_HEAD: usize = 2;
/// The first of the draw head's two parts. They are the last, and a net may lack them.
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
        #[serde(default)]
        inputs: Inputs,
    },
    Resnet {
        blocks: usize,
        channels: usize,
    },
}

/// One of a net's matrices.
#[derive(Clone, Debug)]
pub struct Part {
    pub name: String,
    pub shape: [usize; 2],
    /// Its initial weights are drawn uniformly from `-spread..spread`.
    pub spread: f32,
}

impl Part {
    fn new(name: &str, shape: [usize; 2], spread: f32) -> Part {
        Part { name: name.into(), shape, spread }
    }
}

/// A size that a net cannot have.
#[derive(Debug)]
pub struct BadSize {
    /// Its key in a config's `[network]`.
    pub key: &'static str,
    /// The sizes that would do, in words.
    pub allowed: String,
}

/// A size must be a multiple of `step`, from `step` to `most`.
fn check_size(key: &'static str, size: usize, step: usize, most: usize) -> Result<(), BadSize> {
    if (step..=most).contains(&size) && size.is_multiple_of(step) {
        return Ok(());
    }
    let kind = if step == 1 { "a whole number".into() } else { format!("a multiple of {step}") };
    Err(BadSize { key, allowed: format!("{kind} from {step} to {most}") })
}

impl Architecture {
    /// Finds the first size that the kernels cannot take.
    pub fn check(&self) -> Result<(), BadSize> {
        match *self {
            Architecture::Sparse { width, head, .. } => {
                check_size("width", width, SUM_LANES, 2048)?;
                check_size("head", head, HEAD_LANES, 256)
            }
            Architecture::Resnet { blocks, channels } => {
                check_size("blocks", blocks, 1, 40)?;
                check_size("channels", channels, 8, 384)
            }
        }
    }

    pub fn is_sparse(&self) -> bool {
        matches!(self, Architecture::Sparse { .. })
    }

    /// The named groups of inputs. A `resnet` has none.
    pub fn inputs(&self) -> Inputs {
        match *self {
            Architecture::Sparse { inputs, .. } => inputs,
            Architecture::Resnet { .. } => Inputs::default(),
        }
    }

    /// A sparse net of the same sizes with these inputs. A `resnet` stays as it is.
    pub fn with_inputs(self, inputs: Inputs) -> Architecture {
        let Architecture::Sparse { width, head, .. } = self else { return self };
        Architecture::Sparse { width, head, inputs }
    }

    fn with_width(self, width: usize) -> Architecture {
        let Architecture::Sparse { head, inputs, .. } = self else { return self };
        Architecture::Sparse { width, head, inputs }
    }

    /// Whether one run can have nets of both, which differ at most in a sparse net's width. Earlier
    /// releases widened a net as its run went on.
    pub fn is_like(&self, other: &Architecture) -> bool {
        self.with_width(SUM_LANES) == other.with_width(SUM_LANES)
    }

    pub fn parameters(&self, variant: &Variant) -> usize {
        self.parts(variant).iter().map(|part| part.shape[0] * part.shape[1]).sum()
    }

    pub(crate) fn parts(&self, variant: &Variant) -> Vec<Part> {
        let features = &Features::new(variant, self.inputs());
        match *self {
            Architecture::Sparse { width, head, .. } => sparse_parts(features, width, head),
            Architecture::Resnet { blocks, channels } => resnet_parts(features, blocks, channels),
        }
    }
}

/// The spread of initial weights that keeps the scale of a ReLU layer (He and others, 2015).
fn he_spread(inputs: usize) -> f32 {
    (6.0 / inputs as f32).sqrt()
}

fn sparse_parts(features: &Features, width: usize, head: usize) -> Vec<Part> {
    let rules = features.rules().len();
    let hidden = width / 2;
    vec![
        Part::new("input", [features.input_rows(), width], 0.05),
        Part::new("policy", [features.policy_rows(), hidden], 0.0),
        Part::new("head.weight", [rules * head, hidden], he_spread(hidden)),
        Part::new("head.bias", [rules, head], 0.0),
        Part::new("output.weight", [rules, head], 0.1),
        Part::new("output.bias", [rules, 1], 0.0),
        Part::new("draw.weight", [rules, hidden], 0.0),
        Part::new("draw.bias", [rules, 1], 0.0),
    ]
}

fn resnet_parts(features: &Features, blocks: usize, channels: usize) -> Vec<Part> {
    let mut parts = Vec::new();
    let mut add_layer = |name: &str, [outputs, inputs]: [usize; 2], gain: f32| {
        let spread = gain * he_spread(inputs);
        parts.push(Part::new(&format!("{name}.weight"), [outputs, inputs], spread));
        parts.push(Part::new(&format!("{name}.bias"), [1, outputs], 0.0));
    };
    add_layer("stem", [channels, KERNEL_AREA * features.plane_count()], 1.0);
    for block in 0..blocks {
        // With these gains each block starts as the identity, as in Fixup.
        let shape = [channels, KERNEL_AREA * channels];
        add_layer(&format!("block{block}.first"), shape, (blocks as f32).powf(-0.5));
        add_layer(&format!("block{block}.second"), shape, 0.0);
    }
    add_layer("policy", [2 * POLICY_VECTOR + features.roles(), channels], 0.3);
    add_layer("head", [VALUE_UNITS, channels], 1.0);
    add_layer("output", [1, VALUE_UNITS], 0.1);
    parts
}
