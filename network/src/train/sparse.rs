//! The `sparse` net's forward and backward passes in libtorch.
//!
//! Autograd differentiates the value heads. The rest is differentiated by hand, because
//! the gradient of a sum of rows is again a sum of rows: one `embedding_bag` over the transposed
//! indices, which is several times faster than the backward pass that autograd would pick.

use tch::kind::Element;
use tch::{Kind, Reduction, Tensor};

use super::batch::{Bags, Packed};
use super::centring::Means;
use super::{Gradients, Loss};
use crate::features::ROWS_PER_MOVE;

pub type Weights = [Tensor; 8];

/// A list as a tensor, on the device of another.
fn on_device_of<T: Element>(other: &Tensor, list: &[T]) -> Tensor {
    Tensor::from_slice(list).to_device(other.device())
}

/// For each bag, the sum of its rows of the table, each times its weight if there are weights.
fn sum_rows(table: &Tensor, bags: &Bags, weights: Option<&[f32]>) -> Tensor {
    let indices = on_device_of(table, &bags.indices);
    let offsets = on_device_of(table, &bags.offsets);
    let weights = weights.map(|weights| on_device_of(table, weights));
    Tensor::embedding_bag(table, &indices, &offsets, false, 0, false, weights, true).0
}

/// For each entry of a bag, the dot product of its row of the table with the bag's vector. The
/// operation is named for its use in `embedding_bag`, and gathers no rows into memory.
fn dot_rows(table: &Tensor, bags: &Bags, vectors: &Tensor) -> Tensor {
    let [indices, offsets, owners] =
        [&bags.indices, &bags.offsets, &bags.owners()].map(|list| on_device_of(table, list));
    Tensor::internal_embedding_bag_per_sample_weights_backward(
        vectors, table, &indices, &offsets, &owners, 0, -1,
    )
}

/// The hidden vectors, and the two factors of each unit.
fn activate(sums: &Tensor) -> (Tensor, Vec<Tensor>) {
    let factors = sums.clamp(0.0, 1.0).chunk(2, 1);
    (&factors[0] * &factors[1], factors)
}

/// Takes a gradient from the hidden vectors back to the sums.
fn deactivate(gradient: &Tensor, sums: &Tensor, factors: &[Tensor]) -> Tensor {
    let of_factors = sums.empty_like();
    for (half, other) in of_factors.chunk(2, 1).iter().zip(factors.iter().rev()) {
        let _ = gradient.mul_out(half, other);
    }
    sums.hardtanh_backward_grad_input(&of_factors, &of_factors, 0.0, 1.0)
}

/// The value before its `tanh`, with each rule's samples going through that rule's head.
pub fn value(dense: &[Tensor], hidden: &Tensor, samples: &[i64]) -> Tensor {
    let heads = dense[0].chunk(samples.len() as i64, 0);
    let slices = hidden.split_with_sizes(samples, 0);
    let values = (0..).zip(heads).zip(slices).map(|((rule, head), hidden)| {
        let units = hidden.linear(&head, Some(dense[1].get(rule))).relu();
        units.mv(&dense[2].get(rule)) + dense[3].get(rule)
    });
    Tensor::cat(&values.collect::<Vec<_>>(), 0)
}

/// Each sample's cross-entropy between its expected score and the net's, (1 + tanh value) / 2.
pub fn value_losses(value: &Tensor, targets: &Tensor) -> Tensor {
    (value * 2.0).binary_cross_entropy_with_logits::<Tensor>(targets, None, None, Reduction::None)
}

/// The gradients of the cross-entropy between each game's being drawn and the net's chance of that,
/// sigmoid(logit) × (1 − |tanh value|). They stop at the draw head, so it cannot weaken play.
fn draw_gradients(
    [weight, bias]: [&Tensor; 2],
    hidden: &Tensor,
    values: &Tensor,
    batch: &Packed,
) -> [Tensor; 2] {
    let slices = hidden.split_with_sizes(&batch.samples, 0);
    let logits = (0..).zip(&slices).map(|(rule, it)| it.mv(&weight.get(rule)) + bias.get(rule));
    let share = Tensor::cat(&logits.collect::<Vec<_>>(), 0).sigmoid();
    let chance: Tensor = &share * (1.0 - values.tanh().abs());
    let error = &chance - on_device_of(hidden, &batch.draw_targets);
    let no_draw: Tensor = 1.0 - chance;
    let slopes: Tensor = error * (1.0 - share) / no_draw.clamp_min(1e-6);

    let slopes = slopes.split_with_sizes(&batch.samples, 0);
    let of_weight = slices.iter().zip(&slopes).map(|(hidden, slopes)| hidden.tr().mv(slopes));
    let of_bias = slopes.iter().map(|slopes| slopes.sum(None).view([1]));
    [
        Tensor::stack(&of_weight.collect::<Vec<_>>(), 0),
        Tensor::stack(&of_bias.collect::<Vec<_>>(), 0),
    ]
}

pub struct Pass {
    /// For each sample.
    pub value_losses: Tensor,
    /// For each move, its part of its sample's cross-entropy.
    pub policy_losses: Tensor,
    /// Of the sum over the samples of the value loss plus `policy_weight` times the policy loss,
    /// and for the draw head, of its own loss. Those of the input table and the heads are centred.
    pub gradients: Weights,
    pub means: Means,
}

/// The logarithm of each move's probability among its sample's moves.
fn log_policy(table: &Tensor, hidden: &Tensor, batch: &Packed) -> Tensor {
    let terms = dot_rows(table, &batch.policy_rows, hidden).view([-1, ROWS_PER_MOVE as i64]);
    let logits = terms.unbind(1).into_iter().reduce(|sum, term| sum + term).unwrap_or_default();
    let counts = on_device_of(table, &batch.move_counts);
    let owners = Tensor::repeat_interleave(&counts, batch.policy_targets.len() as i64);
    let reduce = |values: &Tensor, how: &str, initial: f64| {
        Tensor::segment_reduce(values, how, Some(&counts), None, None, 0, true, initial)
    };
    // The floor keeps probabilities clear of denormal numbers, which are slow.
    let shifted =
        (&logits - reduce(&logits, "max", -1e30).index_select(0, &owners)).clamp_min(-40.0);
    &shifted - reduce(&shifted.exp(), "sum", 0.0).log().index_select(0, &owners)
}

pub fn forward_and_back(weights: &Weights, batch: &Packed, policy_weight: f64) -> Pass {
    let [input, policy, dense @ .., draw_weight, draw_bias] = weights;
    let dense = dense.each_ref().map(|tensor| tensor.detach().set_requires_grad(true));
    let sums = sum_rows(input, &batch.inputs, None);
    let (fixed, factors) = activate(&sums);
    let hidden = fixed.detach().set_requires_grad(true);
    let values = value(&dense, &hidden, &batch.samples);
    let value_losses = value_losses(&values, &on_device_of(input, &batch.value_targets));
    let [of_draw, of_draw_bias] =
        draw_gradients([draw_weight, draw_bias], &fixed, &values.detach(), batch);

    let log_policy = log_policy(policy, &fixed, batch);
    let targets = on_device_of(input, &batch.policy_targets);
    let by_move = super::floats(&((log_policy.exp() - &targets) * policy_weight));
    let by_row: Vec<[f32; ROWS_PER_MOVE]> =
        by_move.iter().map(|&slope| [slope; ROWS_PER_MOVE]).collect();
    let by_row = by_row.as_flattened();
    let mut transposed = vec![0.0; by_row.len()];
    let policy_users = batch
        .policy_rows
        .transpose(policy.size()[0] as usize, |old, new| transposed[new] = by_row[old]);
    let policy_gradient = sum_rows(&fixed, &policy_users, Some(&transposed));

    let leaves = [&hidden, &dense[0], &dense[1], &dense[2], &dense[3]];
    let gradients = Tensor::run_backward(&[value_losses.sum(Kind::Float)], &leaves, false, false);
    let [mut of_hidden, of_head, of_head_bias, of_output, of_output_bias] =
        gradients.try_into().expect("each leaf has a gradient");
    of_hidden += sum_rows(policy, &batch.policy_rows, Some(by_row));
    let of_sums = deactivate(&of_hidden, &sums, &factors);
    let input_rows = input.size()[0] as usize;
    let means = Means::new(batch, input_rows, &fixed, &of_sums);
    means.centre_sums(&of_sums, &batch.samples);
    let input_users = batch.inputs.transpose(input_rows, |_, _| {});
    Pass {
        value_losses: value_losses.detach(),
        policy_losses: -(log_policy * targets),
        gradients: [
            sum_rows(&of_sums, &input_users, None),
            policy_gradient,
            means.centre_heads(&of_head, &of_head_bias),
            of_head_bias,
            of_output,
            of_output_bias,
            of_draw,
            of_draw_bias,
        ],
        means,
    }
}

pub(super) fn pass(weights: &[Tensor], batch: &Packed, policy_weight: f64) -> Gradients {
    let pass = forward_and_back(
        weights.try_into().expect("a sparse net has eight parts"),
        batch,
        policy_weight,
    );
    let sums = |losses: &Tensor, sizes: &[i64]| {
        losses.split_with_sizes(sizes, 0).into_iter().map(|part| part.sum(None).double_value(&[]))
    };
    let sums =
        sums(&pass.value_losses, &batch.samples).zip(sums(&pass.policy_losses, &batch.moves));
    let losses = batch.samples.iter().zip(sums).map(|(&samples, (value, policy))| Loss {
        samples: samples as u64,
        value,
        policy,
    });
    Gradients { losses: losses.collect(), parts: pass.gradients.into(), means: Some(pass.means) }
}

#[cfg(test)]
mod tests;
