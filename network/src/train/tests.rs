//! The trainer as a whole: steps from many threads, and the draw head.

use andernach_search::{Evaluator, seeded};
use rand::seq::IndexedRandom;

use super::*;
use crate::{FastNet, Inputs, Net, SparseEvaluator};

const SPARSE: Architecture = Architecture::Sparse { width: 128, head: 16, inputs: Inputs::ALL };
const OPTIMIZER: Optimizer =
    Optimizer { rate: 0.0005, policy_rate: 1.0, weight_decay: 0.01, policy_weight: 0.2 };

fn positions(variant: &Variant) -> Vec<Game> {
    let mut random = seeded(&[1]);
    let mut game = Game::new(variant);
    let next = |_| {
        game.play_unchecked(*game.legal_moves().choose(&mut random).unwrap());
        game.clone()
    };
    (0..8).map(next).collect()
}

#[test]
fn stale_steps_lower_the_policys_rate_but_never_below_the_rest_of_the_nets() {
    let rate = |policy_rate, lag| Optimizer { policy_rate, ..OPTIMIZER }.with_lag(lag).policy_rate;
    assert_eq!([0, 1, 3, 15].map(|lag| rate(4.0, lag)), [4.0, 2.0, 1.0, 1.0]);
    assert_eq!(rate(0.5, 15), 0.5);
}

#[test]
fn threads_that_step_at_once_lose_no_step_and_leave_snapshots_as_they_were() {
    let variant = Variant::default();
    let games = positions(&variant);
    let trainer = Trainer::new(Snapshot::of(&Net::random(&variant, SPARSE, 1)));
    let learn = |steps: u64| {
        let mut batch = Batch::new(&variant, SPARSE);
        let step = |_| {
            let target = Target { value: Value(0.6), is_drawn: false, policy: &[] };
            for game in &games {
                batch.push(game, target);
            }
            trainer.step(&mut batch, &OPTIMIZER).unwrap().after.origin.step
        };
        (0..steps).map(step).collect::<Vec<u64>>()
    };
    learn(4);
    let early = trainer.snapshot();
    let early_matrices = early.matrices();

    let mut steps: Vec<u64> = std::thread::scope(|scope| {
        let threads: Vec<_> = (0..4).map(|_| scope.spawn(|| learn(40))).collect();
        threads.into_iter().flat_map(|thread| thread.join().unwrap()).collect()
    });
    steps.sort_unstable();
    assert_eq!(steps, (5..=164).collect::<Vec<_>>());
    assert!(early.matrices() == early_matrices);
    let net = trainer.snapshot().net().unwrap();
    let mut evaluator = SparseEvaluator::new(FastNet::new(&net));
    let values = games.iter().map(|game| evaluator.value(game, &game.survey()).0);
    let mean = values.sum::<f32>() / games.len() as f32;
    assert!((mean - 0.6).abs() < 0.2, "{mean}");
}

#[test]
fn a_net_without_a_draw_head_gains_one_that_learns_how_often_games_are_drawn() {
    let variant = Variant::default();
    let game = Game::new(&variant);
    let mut net = Net::random(&variant, SPARSE, 1);
    net.weights.truncate(crate::architecture::DRAW_HEAD);
    let net = Net::decode(&net.encode()).unwrap();
    let drawishness = |net: &Net| SparseEvaluator::new(FastNet::new(net)).drawishness(&game);
    assert_eq!(drawishness(&net), None);

    // Of ten games, six are won, three are drawn and one is lost.
    let results = [1.0, 1.0, 1.0, 1.0, 1.0, 1.0, 0.0, 0.0, 0.0, -1.0];
    let trainer = Trainer::new(Snapshot::of(&net));
    let mut batch = Batch::new(&variant, SPARSE);
    let optimizer = Optimizer { rate: 0.002, ..OPTIMIZER };
    for _ in 0..400 {
        for result in results {
            batch
                .push(&game, Target { value: Value(result), is_drawn: result == 0.0, policy: &[] });
        }
        trainer.step(&mut batch, &optimizer).unwrap();
    }
    let net = Net::decode(&trainer.snapshot().net().unwrap().encode()).unwrap();
    let value = SparseEvaluator::new(FastNet::new(&net)).value(&game, &game.survey());
    let found = value.wdl(drawishness(&net).unwrap());
    let is_near =
        found.iter().zip([0.6, 0.3, 0.1]).all(|(found, real)| (found - real).abs() < 0.025);
    assert!(is_near, "{found:?}");
}
