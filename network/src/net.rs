//! A net's weights, and the checkpoint file that holds them.
//!
//! A checkpoint has the weights in half precision, and all that is needed to use them: the variant,
//! the architecture, and the version of the features. Reading it checks each matrix's shape.

use andernach_rules::Variant;
use rand::Rng;
use serde::{Deserialize, Serialize};

use crate::Architecture;
use crate::architecture::{DRAW_HEAD, INPUT_TABLE, Part};
use crate::features::{self, Features, Inputs};
use crate::tensors::{Format, FormatError, Matrices, Matrix};
use crate::transfer::transfer;

const FORMAT: Format = Format { kind: "checkpoint", version: 1, half_precision: true };
/// The cap on [`Origin::inherited`] for a net that is carried to another game. It has much to learn
/// there, and needs the high learning rate of a young run.
const MAX_STEPS_FROM_ANOTHER_GAME: u64 = 2000;
/// A sparse net's sums start near this, clear of the clipping at 0.
const INITIAL_SUM: f32 = 0.3;

/// Where a net comes from.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Origin {
    /// The seed of its run. Nets that share one are not independent.
    pub seed: u64,
    /// The training steps behind it, in its own run.
    pub step: u64,
    /// If its run started from another net, the steps that are credited for that one's training.
    #[serde(default)]
    pub inherited: u64,
}

#[derive(Clone, Debug)]
pub struct Net {
    pub variant: Variant,
    pub architecture: Architecture,
    pub origin: Origin,
    /// In the order of the architecture's parts.
    pub(crate) weights: Vec<Matrix>,
}

#[derive(Serialize, Deserialize)]
struct Header {
    features: u32,
    #[serde(flatten)]
    architecture: Architecture,
    variant: Variant,
    origin: Origin,
}

impl Net {
    /// An untrained net, whose policy is uniform and whose values are near 0.
    pub fn random(variant: &Variant, architecture: Architecture, seed: u64) -> Net {
        let features = Features::new(variant, architecture.inputs());
        let mut random = andernach_search::seeded(&[seed]);
        let mut weights = Vec::new();
        for Part { shape: [rows, columns], spread, .. } in architecture.parts(variant) {
            let values = (0..rows * columns).map(|_| spread * random.random_range(-1.0..1.0));
            weights.push(Matrix { columns, values: values.collect() });
        }
        if let Architecture::Sparse { width, .. } = architecture {
            // Every position selects one of these rows, so they act as a bias.
            let rows = features.cycle_rows();
            weights[INPUT_TABLE].values[rows.start * width..rows.end * width].fill(INITIAL_SUM);
        }
        let origin = Origin { seed, step: 0, inherited: 0 };
        Net { variant: variant.clone(), architecture, origin, weights }
    }

    /// The origin of a run of this variant that starts from this net.
    pub fn origin_in(&self, variant: &Variant) -> Origin {
        let mut inherited = self.origin.inherited.saturating_add(self.origin.step);
        if *variant != self.variant {
            inherited = inherited.min(MAX_STEPS_FROM_ANOTHER_GAME);
        }
        Origin { seed: self.origin.seed, step: 0, inherited }
    }

    /// What this net has learned, as step 0 of a run of this variant. A sparse net carries over
    /// to any game and any inputs, and a `resnet` only to its own game with the same rules among
    /// its phases.
    pub fn continued(&self, variant: &Variant, inputs: Inputs) -> Result<Net, String> {
        let origin = self.origin_in(variant);
        if self.architecture.is_sparse() {
            return Ok(transfer(self, variant, inputs, origin));
        }
        if let Some(why) = self.mismatch(variant) {
            return Err(why);
        }
        if self.variant.color_rules() != variant.color_rules() {
            return Err("it was trained with other phases".into());
        }
        Ok(Net { variant: variant.clone(), origin, ..self.clone() })
    }

    /// Whether it tells draws apart from other even results.
    pub fn has_draw_head(&self) -> bool {
        self.architecture.is_sparse() && self.weights.len() > DRAW_HEAD
    }

    pub fn features(&self) -> Features {
        Features::new(&self.variant, self.architecture.inputs())
    }

    pub(crate) fn names(&self) -> Vec<String> {
        self.architecture.parts(&self.variant).into_iter().map(|part| part.name).collect()
    }

    pub fn encode(&self) -> Vec<u8> {
        let header = Header {
            features: features::VERSION,
            architecture: self.architecture,
            variant: self.variant.clone(),
            origin: self.origin,
        };
        FORMAT.encode(&header, self.names().iter().map(String::as_str).zip(&self.weights))
    }

    pub fn decode(file: &[u8]) -> Result<Net, FormatError> {
        let (header, mut matrices) = FORMAT.decode::<Header>(file)?;
        let Header { features: found, architecture, variant, origin } = header;
        andernach_support::check_version("feature", found, features::VERSION)?;
        if found == 0 {
            let fault = format!("it claims feature version {found}, which no release has had");
            return Err(FORMAT.damaged(fault));
        }
        if !architecture.is_sparse() && !cfg!(feature = "torch") {
            return Err(FormatError::NeedsTorch);
        }
        if architecture.check().is_err() {
            return Err(FORMAT.damaged("its architecture is not one that is known"));
        }
        let parts = architecture.parts(&variant);
        let weights = take_weights(&mut matrices, "", &parts).map_err(|e| FORMAT.damaged(e))?;
        Ok(Net { variant, architecture, origin, weights })
    }

    /// Why the net cannot play this variant, if it cannot. It can play its own shuffled, or under
    /// other options, as long as it was trained with each of their colour-changing rules.
    pub fn mismatch(&self, variant: &Variant) -> Option<String> {
        let own = &self.variant;
        let other = variant.name();
        let is_own_shuffled = variant.unshuffled_name().is_some_and(|name| own.is_named(name));
        if !own.is_named(other) && !is_own_shuffled {
            return Some(format!("it plays {}, not {other}", own.name()));
        }
        let shape = |variant: &Variant| {
            let letters: String = variant.pieces().iter().map(|kind| kind.letter).collect();
            (*variant.grid(), letters, variant.has_even_pieces())
        };
        if shape(own) != shape(variant) {
            return Some(format!("its {other} has another board or other pieces"));
        }
        if own.outline() != variant.outline() {
            return Some(format!("its {other} has other goals, hands or sides"));
        }
        let unknown = variant.color_rules().into_iter().find(|r| !own.color_rules().contains(r))?;
        Some(format!("it was trained with no \"{unknown}\" phase"))
    }
}

/// Removes each part's matrix, which is named `prefix` and then the part's name, and checks its
/// shape. The draw head may be absent.
pub(crate) fn take_weights(
    matrices: &mut Matrices,
    prefix: &str,
    parts: &[Part],
) -> Result<Vec<Matrix>, String> {
    let is_draw_head = |name: &str| name.starts_with("draw.");
    let has_draw_head =
        matrices.keys().filter_map(|key| key.strip_prefix(prefix)).any(is_draw_head);
    let mut weights = Vec::new();
    for Part { name, shape, .. } in parts {
        if is_draw_head(name) && !has_draw_head {
            continue;
        }
        match matrices.remove(&format!("{prefix}{name}")) {
            Some(matrix) if matrix.shape() == *shape => weights.push(matrix),
            _ => return Err(format!("it has no matrix \"{prefix}{name}\" of shape {shape:?}")),
        }
    }
    Ok(weights)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_net_of_unknown_features_is_refused() {
        let architecture = Architecture::Sparse { width: 128, head: 16, inputs: Inputs::ALL };
        let net = Net::random(&Variant::default(), architecture, 0);
        let claiming = |features| {
            let header =
                Header { features, architecture, variant: net.variant.clone(), origin: net.origin };
            let names = net.names();
            Net::decode(&FORMAT.encode(&header, names.iter().map(String::as_str).zip(&net.weights)))
        };
        assert!(claiming(features::VERSION).is_ok());
        assert!(claiming(0).unwrap_err().to_string().contains("feature version 0"));
        assert!(claiming(features::VERSION + 1).unwrap_err().to_string().contains("upgrade"));
    }
}
