//! Steps that leave a layer's mean output to its bias.
//!
//! A position selects dozens of the same rows as any other, and RMSProp moves each of them by the
//! whole rate. What they share then swings far faster than what tells positions apart, which wastes
//! steps, and more so if gradients are a few steps old. So the input table and the value heads
//! are stepped as if their inputs had a mean of 0 under each rule: the mean is taken out of their
//! gradients, and the biases undo what a step does to the mean. This is mean-normalised gradient
//! descent (Wiesler and others, 2014). It changes how the net learns, and not what it computes.

use tch::Tensor;

use super::sparse_batch::Packed;
use super::update::Update;

/// The input table's bias moves this many times as fast as one of its rows.
const BIAS_SPEED: f64 = 4.0;

/// A batch's means, with a row for each rule.
pub struct Means {
    /// How often a sample selects each input row.
    pub inputs: Tensor,
    /// The gradient of a sample's sum of rows.
    pub sum_gradients: Tensor,
    /// The hidden vector.
    pub hidden: Tensor,
    /// The input table has no bias of its own. A position selects exactly one of these rows, which
    /// are divided evenly among the rules, so together they act as one.
    bias_rows: std::ops::Range<usize>,
}

fn mean_by_rule(samples: &Tensor, counts: &[i64]) -> Tensor {
    let mut means = Vec::new();
    for (rule_samples, &count) in samples.split_with_sizes(counts, 0).into_iter().zip(counts) {
        means.push(rule_samples.sum_dim_intlist(0, false, None) / count.max(1));
    }
    Tensor::stack(&means, 0)
}

fn input_means(batch: &Packed, rows: usize) -> Tensor {
    let mut means = vec![0.0f32; batch.samples.len() * rows];
    let offsets = &batch.inputs.offsets;
    let mut first = 0;
    for (means, &count) in means.chunks_exact_mut(rows).zip(&batch.samples) {
        let end = first + count as usize;
        let share = 1.0 / count as f32;
        for &row in &batch.inputs.indices[offsets[first] as usize..offsets[end] as usize] {
            means[row as usize] += share;
        }
        first = end;
    }
    Tensor::from_slice(&means).view([-1, rows as i64])
}

impl Means {
    /// `hidden` and `sum_gradients` have a row for each sample.
    pub fn new(
        batch: &Packed,
        input_rows: usize,
        hidden: &Tensor,
        sum_gradients: &Tensor,
    ) -> Means {
        Means {
            inputs: input_means(batch, input_rows).to_device(hidden.device()),
            sum_gradients: mean_by_rule(sum_gradients, &batch.samples),
            hidden: mean_by_rule(hidden, &batch.samples),
            bias_rows: batch.bias_rows.clone(),
        }
    }

    /// Centres each sample's gradient, which centres the input table's that is summed from them.
    pub fn centre_sums(&self, sum_gradients: &Tensor, counts: &[i64]) {
        for (rule, mut part) in (0..).zip(sum_gradients.split_with_sizes(counts, 0)) {
            part -= self.sum_gradients.get(rule);
        }
    }

    /// The centred gradient of the value heads' weights.
    pub fn centre_heads(&self, weight_grad: &Tensor, bias_grad: &Tensor) -> Tensor {
        weight_grad - (bias_grad.unsqueeze(2) * self.hidden.unsqueeze(1)).flatten(0, 1)
    }

    /// Has the biases undo the mean effect of the other updates, which are in the order of the
    /// net's parts. The input table's bias also gets its own step here.
    pub fn compensate(&self, updates: &mut [Update]) {
        let [input, _, head, head_bias, ..] = updates else { return };
        let (rules, hidden) = self.hidden.size2().expect("it is a matrix");

        // How far the step as it stands would move each rule's mean sum.
        let shift = (&self.inputs * input.scales.tr()).matmul(&input.gradient);
        // The mean should move only by a step of the bias's own, normalised as RMSProp would.
        let size = (self.sum_gradients.square().mean_dim(1, true, None) + 1e-20).sqrt();
        let wanted = &self.sum_gradients / size * BIAS_SPEED - shift;
        let by_rule = |matrix: &Tensor| {
            let rows = matrix.narrow(0, self.bias_rows.start as i64, self.bias_rows.len() as i64);
            rows.unflatten(0, [rules, -1])
        };
        let mut bias = by_rule(&input.gradient);
        bias += wanted.unsqueeze(1) / by_rule(&input.scales);

        // Likewise for the heads, whose biases already have their own steps.
        let steps = (&head.gradient * &head.scales).view([rules, -1, hidden]);
        let shift = (steps * self.hidden.unsqueeze(1)).sum_dim_intlist(2, false, None);
        head_bias.gradient -= shift / &head_bias.scales;
    }
}
