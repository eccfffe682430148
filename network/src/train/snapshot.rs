//! A trainer's weights and optimizer at one step, and their way to and from files.
//!
//! A snapshot has two tensors for each of the net's parts: the weights, and the optimizer's mean
//! squares. A checkpoint takes the weights, and a learner state both.

use andernach_rules::Variant;
use tch::{Device, Tensor};

use super::TrainError;
use crate::architecture::Part;
use crate::net::take_weights;
use crate::tensors::{Matrices, Matrix};
use crate::torch::{prepare, to_matrix, to_tensor};
use crate::{Architecture, Net, Origin, device};

/// The largest number that a checkpoint's half-precision floats can hold.
const LARGEST_WEIGHT: f32 = 65504.0;

// The prefixes of the matrices' names in a learner state.
const WEIGHTS: &str = "weights.";
const SQUARES: &str = "squares.";

/// Its tensors never change, so a clone shares them and costs next to nothing.
pub struct Snapshot {
    variant: Variant,
    pub architecture: Architecture,
    pub origin: Origin,
    pub(super) weights: Vec<Tensor>,
    /// For each row, its mean square gradient.
    pub(super) squares: Vec<Tensor>,
}

impl Clone for Snapshot {
    fn clone(&self) -> Snapshot {
        let share = |set: &[Tensor]| set.iter().map(Tensor::shallow_clone).collect();
        Snapshot {
            variant: self.variant.clone(),
            architecture: self.architecture,
            origin: self.origin,
            weights: share(&self.weights),
            squares: share(&self.squares),
        }
    }
}

/// Puts a matrix for each part on the device. Parts beyond the last matrix get zeros, which is how
/// a sparse net that has no draw head gains one.
fn upload(matrices: &[Matrix], parts: &[Part], device: Device) -> Vec<Tensor> {
    prepare();
    let _turn = device::exclusive(device);
    let zeros: Vec<Matrix> =
        parts[matrices.len()..].iter().map(|part| Matrix::zeros(part.shape)).collect();
    matrices.iter().chain(&zeros).map(|matrix| to_tensor(matrix).to_device(device)).collect()
}

/// The same parts with one column, as their mean squares have.
fn one_column(parts: &[Part]) -> Vec<Part> {
    parts.iter().map(|part| Part { shape: [part.shape[0], 1], ..part.clone() }).collect()
}

impl Snapshot {
    /// The start of training from this net.
    pub fn of(net: &Net) -> Snapshot {
        let device = device::of(net.architecture);
        let parts = net.architecture.parts(&net.variant);
        Snapshot {
            variant: net.variant.clone(),
            architecture: net.architecture,
            origin: net.origin,
            weights: upload(&net.weights, &parts, device),
            squares: upload(&[], &one_column(&parts), device),
        }
    }

    /// Goes on exactly from where [`Snapshot::matrices`] were taken. `like` is any net of the run,
    /// and gives the variant and the kind of net that the matrices must be of.
    pub fn restore(
        like: &Net,
        origin: Origin,
        architecture: Architecture,
        mut matrices: Matrices,
    ) -> Result<Snapshot, String> {
        if architecture.check().is_err() || !architecture.is_like(&like.architecture) {
            return Err("it is of another kind of net".into());
        }
        let parts = architecture.parts(&like.variant);
        let mut take = |prefix: &str, parts: &[Part]| -> Result<_, String> {
            let found = take_weights(&mut matrices, prefix, parts)?;
            Ok(upload(&found, parts, device::of(architecture)))
        };
        Ok(Snapshot {
            variant: like.variant.clone(),
            architecture,
            origin,
            weights: take(WEIGHTS, &parts)?,
            squares: take(SQUARES, &one_column(&parts))?,
        })
    }

    pub(super) fn device(&self) -> Device {
        self.weights[0].device()
    }

    /// An error if training has diverged.
    pub fn net(&self) -> Result<Net, TrainError> {
        prepare();
        let _turn = device::exclusive(self.device());
        let weights: Vec<Matrix> = self.weights.iter().map(to_matrix).collect();
        // A fold, unlike `all`, vectorises.
        let is_sound = |matrix: &Matrix| {
            matrix.values.iter().fold(true, |sound, value| sound & (value.abs() <= LARGEST_WEIGHT))
        };
        if !weights.iter().all(is_sound) {
            return Err(TrainError(self.origin.step));
        }
        let Snapshot { architecture, origin, .. } = *self;
        Ok(Net { variant: self.variant.clone(), architecture, origin, weights })
    }

    /// All that a learner's state must hold of the trainer.
    pub fn matrices(&self) -> Matrices {
        let _turn = device::exclusive(self.device());
        let parts = self.architecture.parts(&self.variant);
        let sets = [(WEIGHTS, &self.weights), (SQUARES, &self.squares)];
        let mut matrices = Matrices::new();
        for (prefix, set) in sets {
            for (part, tensor) in parts.iter().zip(set) {
                matrices.insert(format!("{prefix}{}", part.name), to_matrix(tensor));
            }
        }
        matrices
    }
}
