//! The `sparse` net's forward and backward passes in libtorch.
//!
//! Autograd differentiates the value heads. The rest is differentiated by hand, because
//! the gradient of a sum of rows is again a sum of rows: one `embedding_bag` over the transposed
//! indices, which is several times faster than the backward pass that autograd would pick.

use tch::kind::Element;
use tch::{Kind, Tensor};

use super::bags::Bags;
use super::centring::Means;
use super::loss::value_losses;
use super::sparse_batch::Packed;
use super::{Gradients, Loss};
use crate::torch::to_floats;

/// A logit counts as at most this far below its sample's best, which keeps probabilities clear of
/// denormal numbers. Those are slow.
const LOGIT_FLOOR: f64 = -40.0;

/// A tensor for each of the net's parts.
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

/// The step from the sums of input rows to the hidden vectors, with a row for each sample.
struct Activation {
    sums: Tensor,
    /// The two halves of the sums, clipped.
    factors: Vec<Tensor>,
    /// Their product.
    hidden: Tensor,
}

impl Activation {
    fn new(sums: Tensor) -> Activation {
        let factors = sums.clamp(0.0, 1.0).chunk(2, 1);
        let hidden = &factors[0] * &factors[1];
        Activation { sums, factors, hidden }
    }

    /// Takes a gradient from the hidden vectors back to the sums.
    fn backward(&self, hidden_grad: &Tensor) -> Tensor {
        let factors_grad = self.sums.empty_like();
        for (factor_grad, other) in factors_grad.chunk(2, 1).iter().zip(self.factors.iter().rev()) {
            let _ = hidden_grad.mul_out(factor_grad, other);
        }
        // This zeroes the gradient wherever the sum was clipped, in place.
        self.sums.hardtanh_backward_grad_input(&factors_grad, &factors_grad, 0.0, 1.0)
    }
}

/// The values before their `tanh`, with each rule's samples going through that rule's head.
/// `heads` starts with the four parts of the value heads.
fn values(heads: &[Tensor], hidden: &Tensor, samples: &[i64]) -> Tensor {
    let [head_weight, head_bias, output_weight, output_bias, ..] = heads else {
        panic!("the value heads have four parts")
    };
    let weights = head_weight.chunk(samples.len() as i64, 0);
    let slices = hidden.split_with_sizes(samples, 0);
    let mut values = Vec::new();
    for ((rule, weight), hidden) in (0..).zip(weights).zip(slices) {
        let units = hidden.linear(&weight, Some(head_bias.get(rule))).relu();
        values.push(units.mv(&output_weight.get(rule)) + output_bias.get(rule));
    }
    Tensor::cat(&values, 0)
}

/// The gradients of the cross-entropy between each game's being drawn and the net's chance of that,
/// sigmoid(logit) × (1 − |tanh value|). They stop at the draw head, so it cannot weaken play.
fn draw_gradients(
    weight: &Tensor,
    bias: &Tensor,
    hidden: &Tensor,
    values: &Tensor,
    batch: &Packed,
) -> [Tensor; 2] {
    let slices = hidden.split_with_sizes(&batch.samples, 0);
    let mut logits = Vec::new();
    for (rule, hidden) in (0..).zip(&slices) {
        logits.push(hidden.mv(&weight.get(rule)) + bias.get(rule));
    }
    let drawishness = Tensor::cat(&logits, 0).sigmoid();
    let chance: Tensor = &drawishness * (1.0 - values.tanh().abs());
    let error = &chance - on_device_of(hidden, &batch.draw_targets);
    let no_draw: Tensor = 1.0 - chance;
    let logits_grad: Tensor = error * (1.0 - drawishness) / no_draw.clamp_min(1e-6);

    let mut weight_grad = Vec::new();
    let mut bias_grad = Vec::new();
    for (hidden, logits_grad) in slices.iter().zip(logits_grad.split_with_sizes(&batch.samples, 0))
    {
        weight_grad.push(hidden.tr().mv(&logits_grad));
        bias_grad.push(logits_grad.sum(None).view([1]));
    }
    [Tensor::stack(&weight_grad, 0), Tensor::stack(&bias_grad, 0)]
}

/// What a forward and a backward pass have found.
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
    let terms = dot_rows(table, &batch.policy_rows, hidden).view([-1, batch.rows_per_move as i64]);
    let logits = terms.unbind(1).into_iter().reduce(|sum, term| sum + term).unwrap_or_default();
    let counts = on_device_of(table, &batch.move_counts);
    let owners = Tensor::repeat_interleave(&counts, batch.policy_targets.len() as i64);
    let reduce = |values: &Tensor, how: &str, initial: f64| {
        Tensor::segment_reduce(values, how, Some(&counts), None, None, 0, true, initial)
    };
    let best = reduce(&logits, "max", -1e30).index_select(0, &owners);
    let shifted = (&logits - best).clamp_min(LOGIT_FLOOR);
    &shifted - reduce(&shifted.exp(), "sum", 0.0).log().index_select(0, &owners)
}

/// The policy table's gradient. `terms_grad` has that of each entry of the batch's policy rows.
fn policy_gradient(table: &Tensor, hidden: &Tensor, batch: &Packed, terms_grad: &[f32]) -> Tensor {
    let rows = table.size()[0] as usize;
    let mut transposed = vec![0.0; terms_grad.len()];
    let samples_by_row =
        batch.policy_rows.transpose(rows, |old, new| transposed[new] = terms_grad[old]);
    sum_rows(hidden, &samples_by_row, Some(&transposed))
}

/// Each number so many times in a row.
fn repeated<const TIMES: usize>(numbers: &[f32]) -> Vec<f32> {
    numbers.iter().map(|&number| [number; TIMES]).collect::<Vec<_>>().into_flattened()
}

pub fn forward_and_back(weights: &Weights, batch: &Packed, policy_weight: f64) -> Pass {
    let [input, policy, heads @ .., draw_weight, draw_bias] = weights;
    let activation = Activation::new(sum_rows(input, &batch.inputs, None));
    let hidden = &activation.hidden;

    // Autograd follows the value from these leaves on.
    let heads = heads.each_ref().map(|tensor| tensor.detach().set_requires_grad(true));
    let hidden_leaf = hidden.detach().set_requires_grad(true);
    let values = values(&heads, &hidden_leaf, &batch.samples);
    let value_losses = value_losses(&values, &on_device_of(input, &batch.value_targets));
    let [draw_grad, draw_bias_grad] =
        draw_gradients(draw_weight, draw_bias, hidden, &values.detach(), batch);

    let log_policy = log_policy(policy, hidden, batch);
    let targets = on_device_of(input, &batch.policy_targets);
    let logits_grad = to_floats(&((log_policy.exp() - &targets) * policy_weight));
    // A logit is the sum of one term for each of its move's rows.
    let terms_grad = &match batch.rows_per_move {
        3 => repeated::<3>(&logits_grad),
        _ => repeated::<4>(&logits_grad),
    };
    let policy_table_grad = policy_gradient(policy, hidden, batch, terms_grad);

    let leaves = [&hidden_leaf, &heads[0], &heads[1], &heads[2], &heads[3]];
    let gradients = Tensor::run_backward(&[value_losses.sum(Kind::Float)], &leaves, false, false);
    let [mut hidden_grad, head_grad, head_bias_grad, output_grad, output_bias_grad] =
        gradients.try_into().expect("each leaf has a gradient");
    hidden_grad += sum_rows(policy, &batch.policy_rows, Some(terms_grad));
    let sums_grad = activation.backward(&hidden_grad);

    let input_rows = input.size()[0] as usize;
    let means = Means::new(batch, input_rows, hidden, &sums_grad);
    means.centre_sums(&sums_grad, &batch.samples);
    let samples_by_row = batch.inputs.transpose(input_rows, |_, _| {});
    Pass {
        value_losses: value_losses.detach(),
        policy_losses: -(log_policy * targets),
        gradients: [
            sum_rows(&sums_grad, &samples_by_row, None),
            policy_table_grad,
            means.centre_heads(&head_grad, &head_bias_grad),
            head_bias_grad,
            output_grad,
            output_bias_grad,
            draw_grad,
            draw_bias_grad,
        ],
        means,
    }
}

pub(super) fn gradients(weights: &[Tensor], batch: &Packed, policy_weight: f64) -> Gradients {
    let weights = weights.try_into().expect("a sparse net has eight parts");
    let pass = forward_and_back(weights, batch, policy_weight);
    let value_losses = pass.value_losses.split_with_sizes(&batch.samples, 0);
    let policy_losses = pass.policy_losses.split_with_sizes(&batch.moves, 0);
    let mut losses = Vec::new();
    for (rule, &samples) in batch.samples.iter().enumerate() {
        losses.push(Loss {
            samples: samples as u64,
            value: value_losses[rule].sum(None).double_value(&[]),
            policy: policy_losses[rule].sum(None).double_value(&[]),
        });
    }
    Gradients { losses, parts: pass.gradients.into(), means: Some(pass.means) }
}

#[cfg(test)]
mod tests;
