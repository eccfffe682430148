//! The measurements behind `andernach bench`.
//!
//! Each repeats a fixed piece of work for a given time, and returns its rate. Those that need
//! libtorch are in `torch`, and give nothing in a build without it.

#[cfg(feature = "torch")]
pub(crate) mod torch;

use std::hint::black_box;
use std::time::{Duration, Instant};

use andernach_network::{FastNet, Net, Simd, SparseEvaluator};
use andernach_rules::{Game, Variant};
use andernach_store::{Manifest, ShardId};

#[cfg(feature = "torch")]
pub use self::torch::{can_train, learning, resnet};
use crate::config::Config;
use crate::{PlayedShard, Worker};

/// The start, and positions from each phase of Neo-Andernach that are legal in chess too.
const PERFT_POSITIONS: [&str; 4] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 9",
    "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 17",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 40",
];
const PERFT_DEPTH: u8 = 4;
const PERFT_ROUNDS: u32 = 40;
const SIGNATURE_GAMES: usize = 10;

/// How much `work` gets done in a second, when repeated for this long.
fn rate(time: Duration, mut work: impl FnMut() -> u64) -> f64 {
    let started = Instant::now();
    let mut done = work();
    while started.elapsed() < time {
        done += work();
    }
    done as f64 / started.elapsed().as_secs_f64()
}

/// Self-play with the default settings and a fixed seed.
struct SeededPlayer {
    worker: Worker,
    evaluator: SparseEvaluator,
}

impl SeededPlayer {
    /// Players with different numbers play different games.
    fn new(net: &Net, simd: Simd, number: usize) -> SeededPlayer {
        let manifest = Manifest::new(net.variant.clone(), 0);
        let first = ShardId { worker: number.to_string(), sequence: 0 };
        SeededPlayer {
            worker: Worker::new(&manifest, Config::default().selfplay, first),
            evaluator: SparseEvaluator::with_simd(FastNet::new(net), simd),
        }
    }

    fn play(&mut self, games: usize) -> PlayedShard {
        for _ in 0..games {
            self.worker.play_with(&mut self.evaluator);
        }
        self.worker.take_shard().expect("a game was played")
    }
}

/// Simulations that evaluate the net, each second, on all these threads together.
pub fn self_play(net: &Net, simd: Simd, threads: usize, time: Duration) -> f64 {
    let measure = |number| {
        let mut player = SeededPlayer::new(net, simd, number);
        rate(time, || player.play(1).games.header.simulations)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..threads).map(|number| scope.spawn(move || measure(number))).collect();
        threads.into_iter().map(|thread| thread.join().expect("self-play does not panic")).sum()
    })
}

/// The simulations in some seeded games. It changes if the search or the net does, and only then.
pub fn signature(net: &Net) -> u64 {
    SeededPlayer::new(net, Simd::best(), 0).play(SIGNATURE_GAMES).games.header.simulations
}

/// Nothing, since this build cannot train.
#[cfg(not(feature = "torch"))]
pub fn learning(_: &Net, _: Duration) -> anyhow::Result<Option<f64>> {
    Ok(None)
}

/// Nothing, since this build has no ResNet.
#[cfg(not(feature = "torch"))]
pub fn resnet(_: &Variant, _: Duration) -> Option<f64> {
    None
}

/// Nodes a second of `perft`.
pub struct PerftRates {
    pub cozy_chess: f64,
    /// One for each variant that was measured.
    pub own: Vec<f64>,
}

/// Measures the cozy-chess crate, and ours in these variants, which have the pieces and the board of
/// chess.
///
/// A shared machine's speed drifts by more than these differ. So they take turns, in short rounds.
pub fn perft(variants: &[Variant], time: Duration) -> PerftRates {
    let round = time / PERFT_ROUNDS;
    let mut sums = PerftRates { cozy_chess: 0.0, own: vec![0.0; variants.len()] };
    let started = Instant::now();
    let mut rounds = 0.0;
    while rounds == 0.0 || started.elapsed() < time * (1 + variants.len() as u32) {
        sums.cozy_chess += cozy_perft(round);
        for (sum, variant) in sums.own.iter_mut().zip(variants) {
            *sum += own_perft(variant, round);
        }
        rounds += 1.0;
    }
    let own = sums.own.iter().map(|sum| sum / rounds).collect();
    PerftRates { cozy_chess: sums.cozy_chess / rounds, own }
}

fn own_perft(variant: &Variant, time: Duration) -> f64 {
    let mut games = PERFT_POSITIONS.map(|fen| Game::from_fen(variant, fen).expect("it is legal"));
    rate(time, || games.iter_mut().map(|game| black_box(game).perft(PERFT_DEPTH)).sum())
}

/// Like ours, it counts the last ply's moves without playing them.
fn cozy_perft(time: Duration) -> f64 {
    fn count(board: &cozy_chess::Board, depth: u8) -> u64 {
        let mut nodes = 0;
        if depth == 1 {
            board.generate_moves(|moves| {
                nodes += moves.len() as u64;
                false
            });
            return nodes;
        }
        board.generate_moves(|moves| {
            for mv in moves {
                let mut child = board.clone();
                child.play_unchecked(mv);
                nodes += count(&child, depth - 1);
            }
            false
        });
        nodes
    }
    let boards = PERFT_POSITIONS.map(|fen| fen.parse::<cozy_chess::Board>().expect("it is legal"));
    rate(time, || boards.iter().map(|board| count(black_box(board), PERFT_DEPTH)).sum())
}
