//! Evaluates a `resnet` for any number of threads and games.
//!
//! On the CPU the caller's own thread computes. For a GPU the process has one serving thread,
//! which joins the waiting requests for a net into one batch. It outlives the nets, since cuDNN
//! keeps a cache for each thread that has called it and never frees one.

use std::collections::VecDeque;
use std::sync::{Arc, LazyLock, Mutex, PoisonError};

use andernach_rules::{Game, Move, Survey};
use andernach_search::{Answer, Evaluator, Request, Search, Step, Value};
use crossbeam_channel::{Receiver, Sender};
use tch::{Device, Kind, Tensor};

use super::{Inputs, forward};
use crate::features::Features;
use crate::train::{floats, prepare, tensor};
use crate::{Net, device};

/// No more requests join a batch of this size.
const FULL_BATCH: usize = 2048;

/// The most positions that one search asks about at once.
const SEARCH_BATCH: u64 = 64;

#[derive(Debug)]
pub struct Outputs {
    pub values: Vec<f32>,
    /// Position after position.
    pub logits: Vec<f32>,
}

impl Outputs {
    /// Pairs each position's request, which comes with its number of moves, with its answer.
    pub fn answers(
        &self,
        requests: Vec<(Request, usize)>,
    ) -> impl Iterator<Item = (Request, Answer<'_>)> {
        let mut logits = &self.logits[..];
        requests.into_iter().zip(&self.values).map(move |((request, moves), &value)| {
            (request, Answer::Both(Value(value), logits.split_off(..moves).unwrap_or_default()))
        })
    }
}

/// Positions that wait for the serving thread.
struct Order {
    net: Arc<Resnet>,
    inputs: Inputs,
    reply: Sender<Outputs>,
}

static SERVER: LazyLock<Sender<Order>> = LazyLock::new(|| {
    let (orders, queue) = crossbeam_channel::unbounded();
    std::thread::spawn(move || serve(&queue));
    orders
});

fn serve(queue: &Receiver<Order>) {
    let mut waiting = VecDeque::new();
    while let Some(first) = waiting.pop_front().or_else(|| queue.recv().ok()) {
        waiting.extend(queue.try_iter());
        let mut positions = first.inputs.counts.len();
        let mut batch = vec![first];
        while positions < FULL_BATCH
            && let Some(place) = waiting.iter().position(|it| Arc::ptr_eq(&it.net, &batch[0].net))
        {
            positions += waiting[place].inputs.counts.len();
            batch.extend(waiting.remove(place));
        }
        answer(&batch);
    }
}

/// Evaluates orders for one net together.
fn answer(orders: &[Order]) {
    let net = &orders[0].net;
    let mut all = Inputs::default();
    orders.iter().for_each(|order| all.append(&order.inputs, net.features.area()));
    let outputs = net.compute(&all);
    let mut values = outputs.values.into_iter();
    let mut logits = outputs.logits.into_iter();
    for Order { inputs, reply, .. } in orders {
        let _ = reply.send(Outputs {
            values: values.by_ref().take(inputs.counts.len()).collect(),
            logits: logits.by_ref().take(inputs.moves.len()).collect(),
        });
    }
}

#[derive(Debug)]
pub struct Resnet {
    features: Features,
    /// The ranks and the files.
    board: [i64; 2],
    device: Device,
    /// They never change. Each evaluation takes handles of its own to them.
    weights: Mutex<Vec<Tensor>>,
}

impl Resnet {
    pub fn new(net: &Net) -> Arc<Resnet> {
        Resnet::with_precision(net, device::precision(device::of(net.architecture)))
    }

    fn with_precision(net: &Net, kind: Kind) -> Arc<Resnet> {
        prepare();
        let device = device::of(net.architecture);
        let _turn = device::exclusive(device);
        let weights =
            net.weights.iter().map(|matrix| tensor(matrix).to_device(device).to_kind(kind));
        let grid = net.variant.grid();
        Arc::new(Resnet {
            features: Features::new(&net.variant),
            board: [grid.ranks(), grid.files()].map(|size| size as i64),
            device,
            weights: Mutex::new(weights.collect()),
        })
    }

    pub fn push(&self, inputs: &mut Inputs, position: (&Game, &Survey), moves: &[Move]) {
        inputs.push(&self.features, position, moves);
    }

    /// Adds the position that a search has just asked about, and lists its moves.
    pub fn push_leaf(&self, inputs: &mut Inputs, search: &Search, moves: &mut Vec<Move>) {
        let game = search.leaf();
        game.moves_into(moves);
        self.push(inputs, (game, &game.survey()), moves);
    }

    /// On a GPU the answer may be computed in one batch with other threads'.
    pub fn evaluate(self: &Arc<Resnet>, inputs: Inputs) -> Outputs {
        if self.device == Device::Cpu { self.compute(&inputs) } else { self.order(inputs) }
    }

    fn order(self: &Arc<Resnet>, inputs: Inputs) -> Outputs {
        let (reply, answer) = crossbeam_channel::bounded(1);
        let _ = SERVER.send(Order { net: self.clone(), inputs, reply });
        answer.recv().expect("libtorch failed, as shown above")
    }

    fn compute(&self, inputs: &Inputs) -> Outputs {
        prepare();
        let _turn = device::exclusive(self.device);
        let _no_gradients = tch::no_grad_guard();
        let shared = self.weights.lock().unwrap_or_else(PoisonError::into_inner);
        let weights: Vec<Tensor> = shared.iter().map(Tensor::shallow_clone).collect();
        drop(shared);
        let (values, logits) = forward(&weights, self.board, inputs);
        Outputs { values: floats(&values.tanh()), logits: floats(&logits) }
    }

    /// An evaluator for one search.
    pub fn single(self: &Arc<Resnet>) -> impl Evaluator + use<> {
        Single(self.clone())
    }
}

struct Single(Arc<Resnet>);

impl Single {
    fn evaluate(&self, position: (&Game, &Survey), moves: &[Move]) -> Outputs {
        let mut inputs = Inputs::default();
        self.0.push(&mut inputs, position, moves);
        self.0.evaluate(inputs)
    }
}

impl Evaluator for Single {
    fn value(&mut self, game: &Game, survey: &Survey) -> Value {
        Value(self.evaluate((game, survey), &[]).values[0])
    }

    fn policy(&mut self, game: &Game, moves: &[Move], logits: &mut [f32]) {
        logits.copy_from_slice(&self.evaluate((game, &game.survey()), moves).logits);
    }

    /// One batch. It is small beside the tree, since its positions are chosen blind.
    fn run(&mut self, search: &mut Search, most: u64) -> bool {
        let goal = search.simulations() + (1 + search.visits() / 8).min(most).min(SEARCH_BATCH);
        let (mut inputs, mut requests, mut moves) = (Inputs::default(), Vec::new(), Vec::new());
        while search.simulations() + (requests.len() as u64) < goal {
            match search.step() {
                Step::Evaluate(request) => {
                    self.0.push_leaf(&mut inputs, search, &mut moves);
                    requests.push((request, moves.len()));
                }
                Step::Resolved => {}
                Step::Done if requests.is_empty() => return false,
                Step::Wait | Step::Done => break,
            }
        }
        if !requests.is_empty() {
            let outputs = self.0.evaluate(inputs);
            outputs.answers(requests).for_each(|(request, answer)| search.answer(request, answer));
        }
        true
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;
    use andernach_search::{Limits, Mcts, Searcher, Settings, Unwatched};
    use rand::Rng;
    use rand::seq::IndexedRandom;

    use super::*;
    use crate::{Architecture, LoadedNet};

    #[test]
    fn a_search_in_batches_keeps_its_budget_and_proves_a_mate() {
        let variant = Variant::builtin("chess").unwrap();
        let net = Net::random(&variant, Architecture::Resnet { blocks: 1, channels: 8 }, 1);
        let mut player =
            Mcts::new(LoadedNet::new(Some(&net)).parallel_mcts(2), Settings::default());
        let mut lines = |game: &Game, nodes| {
            player.search(game, &Limits::nodes(nodes).with_lines(99), &mut Unwatched).unwrap().lines
        };
        assert_eq!(
            lines(&Game::new(&variant), 777).iter().map(|line| line.visits).sum::<u64>(),
            777
        );
        let game = Game::from_fen(&variant, "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1").unwrap();
        assert_eq!(lines(&game, 50_000)[0].proof.mate_in(), Some(2));
    }

    #[test]
    fn batches_and_16_bits_agree_with_single_positions_in_32_bits() {
        let (variant, mut random) =
            (Variant::builtin("amiral").unwrap(), andernach_search::seeded(&[1]));
        let mut net = Net::random(&variant, Architecture::Resnet { blocks: 2, channels: 16 }, 1);
        net.weights
            .iter_mut()
            .flat_map(|matrix| &mut matrix.values)
            .for_each(|weight| *weight += random.random_range(-0.1..0.1));
        let [exact, half, rough] = [Kind::Float, Kind::Half, Kind::BFloat16]
            .map(|kind| Resnet::with_precision(&net, kind));

        let (mut game, mut halves, mut expected) =
            (Game::new(&variant), [Inputs::default(), Inputs::default()], [Vec::new(), Vec::new()]);
        for ply in 0..40 {
            let (moves, survey) = (game.legal_moves(), game.survey());
            exact.push(&mut halves[ply / 20], (&game, &survey), &moves);
            let mut logits = vec![0.0; moves.len()];
            exact.single().policy(&game, &moves, &mut logits);
            expected[0].push(exact.single().value(&game, &survey).0);
            expected[1].extend(logits);
            game.play_unchecked(*moves.choose(&mut random).unwrap());
        }
        for (resnet, tolerance) in [(exact, 1e-4), (half, 0.01), (rough, 0.05)] {
            // The first half goes through the serving thread, and then both are joined by hand.
            let served = resnet.order(halves[0].clone());
            let (reply, answers) = crossbeam_channel::unbounded();
            let order = |inputs| Order { net: resnet.clone(), inputs, reply: reply.clone() };
            answer(&halves.clone().map(order));
            let second = answers.try_iter().nth(1).unwrap();
            let values = [served.values, second.values].concat();
            let logits = [served.logits, second.logits].concat();
            for (found, expected) in [values, logits].iter().zip(&expected) {
                assert!(
                    found.len() == expected.len()
                        && expected.iter().any(|x| (x - expected[0]).abs() > 0.002)
                );
                assert!(
                    found
                        .iter()
                        .zip(expected)
                        .all(|(a, b)| (a - b).abs() < tolerance * (1.0 + b.abs()))
                );
            }
        }
    }
}
