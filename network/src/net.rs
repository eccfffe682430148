//! The net's weights, and the checkpoint file that holds them.
//!
//! ```text
//! sum    = Σ input[row]                      over the position's rows
//! hidden = clip(first half of sum) × clip(second half), clipped to [0, 1]
//! value  = tanh(output · relu(head × hidden + bias) + bias)   with a head for each rule
//! logit  = hidden · Σ policy[row]            over the move's rows
//! ```

use andernach_rules::Variant;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::features::{self, Features};
use crate::simd::{HEAD_LANES, SUM_LANES};
use crate::tensors::{Format, FormatError, Matrices, Matrix};

const FORMAT: Format = Format { kind: "checkpoint", version: 1, half_precision: true };

/// The net's matrices, in the order of [`Net::weights`].
pub(crate) const NAMES: [&str; 6] =
    ["input", "policy", "head.weight", "head.bias", "output.weight", "output.bias"];

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Architecture {
    /// The length of an input row. The hidden vector is half as long.
    pub width: usize,
    /// The units in each value head.
    pub head: usize,
}

impl Architecture {
    /// The key of the first size that the kernels cannot take, and what they can.
    pub fn fault(&self) -> Option<(&'static str, String)> {
        let sizes = [("width", self.width, SUM_LANES, 2048), ("head", self.head, HEAD_LANES, 256)];
        let (key, _, step, most) = sizes.into_iter().find(|&(_, size, step, most)| {
            !(step..=most).contains(&size) || !size.is_multiple_of(step)
        })?;
        Some((key, format!("a multiple of {step} from {step} to {most}")))
    }

    fn shapes(&self, features: &Features) -> [[usize; 2]; 6] {
        let (rules, hidden) = (features.rules().len(), self.width / 2);
        [
            [features.input_rows(), self.width],
            [features.policy_rows(), hidden],
            [rules * self.head, hidden],
            [rules, self.head],
            [rules, self.head],
            [rules, 1],
        ]
    }
}

/// Where a net comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The seed of its run. Nets that share one are not independent.
    pub seed: u64,
    /// The training steps behind it.
    pub step: u64,
}

#[derive(Clone, Debug)]
pub struct Net {
    pub variant: Variant,
    pub architecture: Architecture,
    pub origin: Origin,
    pub(crate) weights: [Matrix; 6],
}

#[derive(Serialize, Deserialize)]
struct Header {
    network: String,
    features: u32,
    architecture: Architecture,
    variant: Variant,
    origin: Origin,
}

impl Net {
    /// An untrained net, whose policy is uniform and whose values are near 0.
    pub fn random(variant: &Variant, architecture: Architecture, seed: u64) -> Net {
        let features = Features::new(variant);
        let mut random = andernach_search::seeded(&[seed]);
        let hidden = (architecture.width / 2) as f32;
        let mut spreads = [0.05, 0.0, (6.0 / hidden).sqrt(), 0.0, 0.1, 0.0].into_iter();
        let mut weights = architecture.shapes(&features).map(|[rows, columns]| {
            let spread = spreads.next().unwrap_or_default();
            let values = (0..rows * columns).map(|_| spread * random.random_range(-1.0..1.0));
            Matrix { columns, values: values.collect() }
        });
        // Every position selects one of these rows, which lifts its sums clear of the clipping at 0.
        let (rows, width) = (features.cycle_rows(), architecture.width);
        weights[0].values[rows.start * width..rows.end * width].fill(0.3);
        Net { variant: variant.clone(), architecture, origin: Origin { seed, step: 0 }, weights }
    }

    /// These weights, as step 0 of a run of this variant.
    pub fn continued(&self, variant: &Variant) -> Result<Net, String> {
        let lacking = self.variant.color_rules() != variant.color_rules();
        let lacking = lacking.then(|| "it was trained with other phases".into());
        let origin = Origin { step: 0, ..self.origin };
        let fault = self.mismatch(variant).or(lacking);
        fault.map_or_else(|| Ok(Net { variant: variant.clone(), origin, ..self.clone() }), Err)
    }

    pub fn parameters(&self) -> usize {
        self.weights.iter().map(|matrix| matrix.values.len()).sum()
    }

    pub fn encode(&self) -> Vec<u8> {
        let header = Header {
            network: "sparse".into(),
            features: features::VERSION,
            architecture: self.architecture,
            variant: self.variant.clone(),
            origin: self.origin,
        };
        FORMAT.encode(&header, NAMES.into_iter().zip(&self.weights))
    }

    pub fn decode(file: &[u8]) -> Result<Net, FormatError> {
        let (header, mut matrices) = FORMAT.decode::<Header>(file)?;
        let Header { network, features: found, architecture, variant, origin } = header;
        if found > features::VERSION {
            return Err(FormatError::Newer { what: "feature", found, known: features::VERSION });
        }
        if network != "sparse" || architecture.fault().is_some() {
            return Err(FORMAT.damaged("its architecture is not one that is known"));
        }
        let weights =
            take_weights(&mut matrices, "", architecture.shapes(&Features::new(&variant)));
        Ok(Net { variant, architecture, origin, weights: weights.map_err(|e| FORMAT.damaged(e))? })
    }

    /// Why the net cannot play this variant. It can play its own under other options, as long as
    /// it has met each colour-changing rule.
    pub fn mismatch(&self, variant: &Variant) -> Option<String> {
        let (own, other) = (&self.variant, variant.name());
        if !own.is_named(other) {
            return Some(format!("it plays {}, not {other}", own.name()));
        }
        let shape = |variant: &Variant| {
            let letters: String = variant.pieces().iter().map(|kind| kind.letter).collect();
            (*variant.grid(), letters, variant.has_even_pieces())
        };
        if shape(own) != shape(variant) {
            return Some(format!("its {other} has another board or other pieces"));
        }
        let unknown = variant.color_rules().into_iter().find(|r| !own.color_rules().contains(r))?;
        Some(format!("it was trained with no \"{unknown}\" phase"))
    }
}

/// Takes the matrix of each name, after this prefix, if it has the right shape.
pub(crate) fn take_weights(
    matrices: &mut Matrices,
    prefix: &str,
    shapes: [[usize; 2]; 6],
) -> Result<[Matrix; 6], String> {
    let take = |(name, shape): (&&str, [usize; 2])| {
        let found = matrices.remove(&format!("{prefix}{name}")).filter(|m| m.shape() == shape);
        found.ok_or_else(|| format!("it has no matrix \"{prefix}{name}\" of shape {shape:?}"))
    };
    let taken: Vec<Matrix> = NAMES.iter().zip(shapes).map(take).collect::<Result<_, _>>()?;
    Ok(taken.try_into().expect("there is a name for each shape"))
}
