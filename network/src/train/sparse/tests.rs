//! The hand-written gradients and the SIMD code, each against plain libtorch.

use andernach_rules::{Game, Variant};
use andernach_search::{Evaluator, Value, math, seeded};
use rand::Rng;
use rand::seq::IndexedRandom;
use tch::Reduction;

use super::*;
use crate::torch::to_tensor;
use crate::train::sparse_batch::SparseBatch;
use crate::train::{Snapshot, Target, update};
use crate::{Architecture, FastNet, Inputs, Net, Simd, SparseEvaluator};

struct Case {
    /// Its weights are as large as a trained net's.
    net: Net,
    /// In the order of the batch's samples.
    games: Vec<Game>,
    batch: Packed,
}

fn case(name: &str, architecture: Architecture, seed: u64) -> Case {
    let variant = Variant::builtin(name).unwrap();
    let mut net = Net::random(&variant, architecture, seed);
    let mut random = seeded(&[seed]);
    for (matrix, spread) in net.weights.iter_mut().zip([0.1, 0.5, 0.1, 0.2, 0.3, 0.2, 0.3, 0.2]) {
        for weight in &mut matrix.values {
            *weight += random.random_range(-spread..spread);
        }
    }
    let mut game = Game::new(&variant);
    let mut games = Vec::new();
    while let Some(&mv) = game.legal_moves().choose(&mut random).filter(|_| games.len() < 120) {
        games.push(game.clone());
        game.play_unchecked(mv);
    }
    games.sort_by_key(|game| game.phase().rule);
    let mut batch = SparseBatch::new(net.features());
    for game in &games {
        let policy: Vec<_> = game.legal_moves().into_iter().zip([200, 50, 5]).collect();
        let value = Value(random.random_range(-1.0..1.0));
        batch.push(game, Target { value, is_drawn: value.0.abs() < 0.3, policy: &policy });
    }
    Case { net, games, batch: batch.pack() }
}

fn tensors(net: &Net) -> Weights {
    std::array::from_fn(|part| to_tensor(&net.weights[part]))
}

/// The net's outputs for each sample.
struct Reference {
    /// Before the `tanh`.
    values: Tensor,
    /// The logarithms of the moves' probabilities.
    policies: Vec<Tensor>,
    draws: Tensor,
}

/// The forward pass by the most obvious operations.
fn reference(weights: &Weights, batch: &Packed) -> Reference {
    let rows = |table: &Tensor, bags: &Bags, i: usize| {
        let range = bags.offsets[i] as usize..bags.offsets[i + 1] as usize;
        table.index_select(0, &Tensor::from_slice(&bags.indices[range]))
    };
    let samples = 0..batch.value_targets.len();
    let sums = samples
        .clone()
        .map(|i| rows(&weights[0], &batch.inputs, i).sum_dim_intlist(0, false, None));
    let hidden = Activation::new(Tensor::stack(&sums.collect::<Vec<_>>(), 0)).hidden;
    let policies = samples.map(|i| {
        let terms = rows(&weights[1], &batch.policy_rows, i).mv(&hidden.get(i as i64));
        terms
            .view([-1, batch.rows_per_move as i64])
            .sum_dim_intlist(1, false, None)
            .log_softmax(0, None)
    });
    let rules = Tensor::repeat_interleave(&Tensor::from_slice(&batch.samples), None);
    let terms = hidden.detach() * weights[6].index_select(0, &rules);
    let draws = terms.sum_dim_intlist(1, true, None) + weights[7].index_select(0, &rules);
    Reference {
        values: values(&weights[2..], &hidden, &batch.samples),
        policies: policies.collect(),
        draws: draws.view([-1]).sigmoid(),
    }
}

#[test]
fn the_gradients_are_autograds() {
    let Case { net, batch, .. } = case(
        "neo-andernach",
        Architecture::Sparse { width: 128, head: 16, inputs: Inputs::ALL },
        1,
    );
    let pass = forward_and_back(&tensors(&net), &batch, 0.5);

    let weights = tensors(&net).map(|weight| weight.set_requires_grad(true));
    let Reference { values, policies, draws } = reference(&weights, &batch);
    let policy_losses = -Tensor::cat(&policies, 0) * Tensor::from_slice(&batch.policy_targets);
    assert!(pass.policy_losses.allclose(&policy_losses, 1e-4, 1e-4, false));
    let chances: Tensor = draws * (1.0 - values.detach().tanh().abs());
    let drawn = Tensor::from_slice(&batch.draw_targets);
    (value_losses(&values, &Tensor::from_slice(&batch.value_targets)).sum(None)
        + chances.binary_cross_entropy::<Tensor>(&drawn, None, Reduction::Sum)
        + policy_losses.sum(None) * 0.5)
        .backward();
    // Centring has taken these out.
    let means = &pass.means;
    let counts = Tensor::from_slice(&batch.samples).view([-1, 1]);
    let mut gradients = pass.gradients;
    gradients[0] += means.inputs.tr().matmul(&(&means.sum_gradients * counts));
    gradients[2] += (weights[3].grad().unsqueeze(2) * means.hidden.unsqueeze(1)).flatten(0, 1);
    for (weight, gradient) in weights.iter().zip(&gradients) {
        assert!(gradient.abs().max().double_value(&[]) > 0.1);
        assert!(gradient.allclose(&weight.grad(), 1e-3, 1e-3, false));
    }
}

#[test]
fn a_centred_step_moves_the_mean_sum_only_as_far_as_the_bias_does() {
    let Case { net, batch, .. } = case(
        "neo-andernach",
        Architecture::Sparse { width: 128, head: 16, inputs: Inputs::ALL },
        1,
    );
    let pass = forward_and_back(&tensors(&net), &batch, 0.5);
    let mut updates = update::from_gradients(&Snapshot::of(&net), pass.gradients.into());
    let mean_step = |input: &update::Update| {
        let steps = sum_rows(&(&input.gradient * &input.scales), &batch.inputs, None);
        let first_rule = steps.narrow(0, 0, batch.samples[0]).mean_dim(0, false, None);
        first_rule.square().mean(None).sqrt().double_value(&[])
    };
    assert!((mean_step(&updates[0]) - 4.0).abs() > 0.5);
    pass.means.compensate(&mut updates);
    assert!((mean_step(&updates[0]) - 4.0).abs() < 0.01);
}

#[test]
fn simd_inference_agrees_with_libtorch() {
    let sizes = [(128, 16), (256, 32), (384, 16)].into_iter().cycle();
    for ((seed, name), (width, head)) in (0..).zip(Variant::builtin_names()).zip(sizes) {
        let Case { net, games, batch } =
            case(name, Architecture::Sparse { width, head, inputs: Inputs::ALL }, seed);
        let Reference { values, policies, draws } = reference(&tensors(&net), &batch);
        let draws = to_floats(&draws);
        let values = to_floats(&values.tanh());
        assert!(values.iter().any(|value| (value - values[0]).abs() > 0.2));
        for simd in Simd::available() {
            let mut evaluator = SparseEvaluator::with_simd(FastNet::new(&net), simd);
            for (i, game) in games.iter().enumerate() {
                // Half the policies come from a remembered hidden vector, and half from none.
                if i % 2 == 0 {
                    let value = evaluator.value(game, &game.survey()).0;
                    assert!((value - values[i]).abs() < 0.02, "{value} and {}", values[i]);
                    assert!((evaluator.drawishness(game).unwrap() - draws[i]).abs() < 0.02);
                }
                let expected = to_floats(&policies[i].exp());
                let mut policy = vec![0.0; expected.len()];
                evaluator.policy(game, &game.legal_moves(), &mut policy);
                math::softmax(&mut policy, 1.0);
                let distance: f32 = policy.iter().zip(&expected).map(|(a, b)| (a - b).abs()).sum();
                assert!(distance < 0.05, "{distance} in {}", game.fen());
            }
        }
    }
}
