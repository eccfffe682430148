//! A trainer's weights and optimizer at one step, and their way to and from files.

use andernach_rules::Variant;
use tch::{Device, Tensor};

use super::{TrainError, floats, prepare, tensor};
use crate::architecture::DRAW_HEAD;
use crate::features::Features;
use crate::net::take_weights;
use crate::simd::SUM_LANES;
use crate::tensors::{Matrices, Matrix};
use crate::{Architecture, Net, Origin, device};

/// The largest number of a checkpoint's 16 bits.
const LARGEST_WEIGHT: f32 = 65504.0;

/// Its tensors never change, so a clone shares them and costs next to nothing.
pub struct Snapshot {
    variant: Variant,
    pub architecture: Architecture,
    pub origin: Origin,
    pub(super) weights: Vec<Tensor>,
    pub(super) averages: Vec<Tensor>,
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
            averages: share(&self.averages),
            squares: share(&self.squares),
        }
    }
}

fn matrix(tensor: &Tensor) -> Matrix {
    Matrix { columns: tensor.size()[1] as usize, values: floats(tensor) }
}

/// Puts matrices on the device. A sparse net that has no draw head gets one of zeros.
fn upload(matrices: &[Matrix], shapes: &[[usize; 2]], device: Device) -> Vec<Tensor> {
    prepare();
    let _turn = device::exclusive(device);
    let added: Vec<Matrix> = shapes[matrices.len()..].iter().copied().map(Matrix::zeros).collect();
    matrices.iter().chain(&added).map(|matrix| tensor(matrix).to_device(device)).collect()
}

impl Snapshot {
    /// The start of training from this net.
    pub fn of(net: &Net) -> Snapshot {
        let device = device::of(net.architecture);
        let parts = net.architecture.parts(&Features::new(&net.variant));
        let shapes: Vec<_> = parts.iter().map(|part| part.shape).collect();
        let columns: Vec<_> = parts.iter().map(|part| [part.shape[0], 1]).collect();
        Snapshot {
            variant: net.variant.clone(),
            architecture: net.architecture,
            origin: net.origin,
            weights: upload(&net.weights, &shapes, device),
            averages: upload(&net.weights, &shapes, device),
            squares: upload(&[], &columns, device),
        }
    }

    /// Goes on exactly from where [`Snapshot::matrices`] were taken, in a run of nets like this.
    pub fn restore(
        like: &Net,
        origin: Origin,
        architecture: Architecture,
        mut matrices: Matrices,
    ) -> Result<Snapshot, String> {
        if architecture.fault().is_some() || !architecture.is_like(&like.architecture) {
            return Err("it is of another kind of net".into());
        }
        let parts = architecture.parts(&Features::new(&like.variant));
        let mut take = |prefix: &str, columns: Option<usize>| -> Result<_, String> {
            let shapes: Vec<_> = parts
                .iter()
                .map(|part| [part.shape[0], columns.unwrap_or(part.shape[1])])
                .collect();
            let names = parts.iter().map(|part| part.name.clone());
            let found = take_weights(&mut matrices, prefix, names.zip(shapes.iter().copied()))?;
            Ok(upload(&found, &shapes, device::of(architecture)))
        };
        Ok(Snapshot {
            variant: like.variant.clone(),
            architecture,
            origin,
            weights: take("weights.", None)?,
            averages: take("averages.", None)?,
            squares: take("squares.", Some(1))?,
        })
    }

    pub(super) fn device(&self) -> Device {
        self.weights[0].device()
    }

    /// The averaged weights, which play better than the latest.
    pub fn net(&self) -> Result<Net, TrainError> {
        prepare();
        let _turn = device::exclusive(self.device());
        let weights: Vec<Matrix> = self.averages.iter().map(matrix).collect();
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
        let parts = self.architecture.parts(&Features::new(&self.variant));
        let sets = [
            ("weights.", &self.weights),
            ("averages.", &self.averages),
            ("squares.", &self.squares),
        ];
        let mut matrices = Matrices::new();
        for (prefix, set) in sets {
            for (part, tensor) in parts.iter().zip(set) {
                matrices.insert(format!("{prefix}{}", part.name), matrix(tensor));
            }
        }
        matrices
    }

    /// Doubles a sparse net's width if `widest` allows, and leaves what it computes as it is.
    ///
    /// Each new hidden unit is the product of two factors that have been learned but were not yet
    /// paired, so it means something at once. Its weights in the heads start at 0.
    pub(super) fn widen(&mut self, widest: usize) {
        let Some(wide @ Architecture::Sparse { width, .. }) = self.architecture.doubled(widest)
        else {
            return;
        };
        self.architecture = wide;
        // Another shift at each doubling, so that no pair is made twice.
        let shift = (width / SUM_LANES) as i64 - 1;
        for set in [&mut self.weights, &mut self.averages] {
            let factors = set[0].chunk(2, 1);
            let shifted = factors[1].roll([shift], [1]);
            set[0] = Tensor::cat(&[&factors[0], &factors[0], &factors[1], &shifted], 1);
            // The policy's table, the value heads and the draw head all read the hidden vector.
            for part in [1, 2, DRAW_HEAD] {
                set[part] = Tensor::cat(&[&set[part], &set[part].zeros_like()], 1);
            }
        }
    }
}
