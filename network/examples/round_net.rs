//! Rounds a sparse net's input weights, so that a published site is a smaller download.
//!
//! A row's rounding error matters in proportion to how often positions select the row. For a given
//! size, the mean squared error is therefore least if each row's step is in inverse proportion to
//! the square root of that share. Most rows are rare, so the common ones can stay nearly exact.
//!
//! It copies a checkpoint from standard input to standard output. docs/performance.md has the command
//! that made Neo-Andernach's builtin net.

use std::error::Error;
use std::io::{Read, Write, stdin, stdout};
use std::num::NonZeroU8;

use andernach_network::{FastNet, Net, SparseEvaluator};
use andernach_rules::Game;
use andernach_search::{Evaluator, seeded};
use rand::Rng;
use rand::distr::weighted::WeightedIndex;

const POSITIONS: usize = 2_000_000;
/// However rare a row is here, some real game may depend on it.
const MAX_STEP: f32 = 64.0;

/// For each input row, how often a position selects it. The moves of the games are drawn from the
/// net's policy, so they have the mix of good and bad moves that a search looks at.
fn row_shares(net: &Net) -> Result<Vec<f32>, Box<dyn Error>> {
    let features = net.features();
    let mut evaluator = SparseEvaluator::new(FastNet::new(net));
    let mut random = seeded(&[0]);
    let mut counts = vec![0u32; features.input_rows()];
    let mut game = Game::new(&net.variant);
    for _ in 0..POSITIONS {
        let mut rows = Vec::new();
        features.position(&game, &game.survey(), &mut rows);
        for row in rows {
            counts[usize::from(row)] += 1;
        }
        let moves = game.legal_moves();
        let mut logits = vec![0.0; moves.len()];
        evaluator.policy(&game, &moves, &mut logits);
        let best = logits.iter().copied().fold(f32::MIN, f32::max);
        let policy = WeightedIndex::new(logits.iter().map(|logit| (logit - best).exp()))?;
        game.play_unchecked(moves[random.sample(policy)]);
        if game.outcome().is_some() {
            game = Game::new(&net.variant);
        }
    }
    Ok(counts.iter().map(|&count| count as f32 / POSITIONS as f32).collect())
}

fn main() -> Result<(), Box<dyn Error>> {
    const USAGE: &str = "give the step of a row that is always selected: round_net 0.7 < NET > OUT";
    let base: f32 = std::env::args().nth(1).and_then(|step| step.parse().ok()).ok_or(USAGE)?;
    let mut checkpoint = Vec::new();
    stdin().read_to_end(&mut checkpoint)?;
    let mut net = Net::decode(&checkpoint)?;
    if !net.architecture.is_sparse() {
        return Err("this is a ResNet; give a sparse net".into());
    }
    let step = |share: &f32| {
        let step = (base / share.sqrt()).min(MAX_STEP).round();
        NonZeroU8::new(step as u8).unwrap_or(NonZeroU8::MIN)
    };
    let steps: Vec<NonZeroU8> = row_shares(&net)?.iter().map(step).collect();
    net.round_inputs(&steps);
    Ok(stdout().write_all(&net.encode())?)
}
