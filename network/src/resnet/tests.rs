//! Batches, the serving thread and low precision, each against single positions in 32 bits.

use andernach_search::{Evaluator, Limits, Mcts, MctsSettings, Searcher, Unwatched, seeded};
use rand::Rng;
use rand::seq::IndexedRandom;

use super::server::BatchRequest;
use super::*;
use crate::{Architecture, LoadedNet, Net};

#[test]
fn a_search_in_batches_keeps_its_budget_and_proves_a_mate() {
    let variant = Variant::builtin("chess").unwrap();
    let net = Net::random(&variant, Architecture::Resnet { blocks: 1, channels: 8 }, 1);
    let mut player =
        Mcts::new(LoadedNet::new(Some(&net)).parallel_mcts(2), MctsSettings::default());
    let mut lines = |game: &Game, nodes| {
        player.search(game, &Limits::nodes(nodes).with_lines(99), &mut Unwatched).unwrap().lines
    };
    assert_eq!(lines(&Game::new(&variant), 777).iter().map(|line| line.visits).sum::<u64>(), 777);
    let game = Game::from_fen(&variant, "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1").unwrap();
    assert_eq!(lines(&game, 50_000)[0].proof.mate_in(), Some(2));
}

fn assert_near(found: &[f32], expected: &[f32], tolerance: f32) {
    assert_eq!(found.len(), expected.len());
    assert!(expected.iter().any(|x| (x - expected[0]).abs() > 0.002), "they must not all be equal");
    for (found, expected) in found.iter().zip(expected) {
        assert!((found - expected).abs() < tolerance * (1.0 + expected.abs()));
    }
}

#[test]
fn batches_and_16_bits_agree_with_single_positions_in_32_bits() {
    let variant = Variant::builtin("amiral").unwrap();
    let mut random = seeded(&[1]);
    let mut net = Net::random(&variant, Architecture::Resnet { blocks: 2, channels: 16 }, 1);
    for weight in net.weights.iter_mut().flat_map(|matrix| &mut matrix.values) {
        *weight += random.random_range(-0.1..0.1);
    }
    let [exact, half, rough] =
        [Kind::Float, Kind::Half, Kind::BFloat16].map(|kind| Resnet::with_precision(&net, kind));

    let mut game = Game::new(&variant);
    let mut halves = [Inputs::default(), Inputs::default()];
    let mut expected = Outputs { values: Vec::new(), logits: Vec::new() };
    for ply in 0..40 {
        let moves = game.legal_moves();
        let survey = game.survey();
        exact.push(&mut halves[ply / 20], &game, &survey, &moves);
        let mut logits = vec![0.0; moves.len()];
        exact.evaluator().policy(&game, &moves, &mut logits);
        expected.values.push(exact.evaluator().value(&game, &survey).0);
        expected.logits.extend(logits);
        game.play_unchecked(*moves.choose(&mut random).unwrap());
    }
    for (resnet, tolerance) in [(exact, 1e-4), (half, 0.01), (rough, 0.05)] {
        // The first half goes through the serving thread, and then both are joined by hand.
        let served = server::evaluate(&resnet, halves[0].clone());
        let (reply, answers) = crossbeam_channel::unbounded();
        let job = |inputs| BatchRequest { net: resnet.clone(), inputs, reply: reply.clone() };
        server::run_batch(&halves.clone().map(job));
        let second = answers.try_iter().nth(1).unwrap();
        assert_near(&[served.values, second.values].concat(), &expected.values, tolerance);
        assert_near(&[served.logits, second.logits].concat(), &expected.logits, tolerance);
    }
}
