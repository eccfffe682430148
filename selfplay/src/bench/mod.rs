//! The measurements behind `andernach bench`.

use std::hint::black_box;
use std::time::{Duration, Instant};

use andernach_network::{FastNet, Net, Simd, SparseEvaluator};
use andernach_rules::{Game, Variant};
use andernach_store::{Games, Manifest, ShardId, Targets};

use crate::Worker;
use crate::config::Config;

/// The start, and positions from each phase of Neo-Andernach that are legal in chess too.
const PERFT_POSITIONS: [&str; 4] = [
    "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1",
    "r3k2r/p1ppqpb1/bn2pnp1/3PN3/1p2P3/2N2Q1p/PPPBBPPP/R3K2R w KQkq - 0 9",
    "r4rk1/1pp1qppp/p1np1n2/2b1p1B1/2B1P1b1/P1NP1N2/1PP1QPPP/R4RK1 w - - 0 17",
    "8/2p5/3p4/KP5r/1R3p1k/8/4P1P1/8 w - - 0 40",
];
const PERFT_DEPTH: u8 = 4;

/// How much `work` gets done in a second, when repeated for this long.
pub(crate) fn rate(time: Duration, mut work: impl FnMut() -> u64) -> f64 {
    let (started, mut done) = (Instant::now(), work());
    while started.elapsed() < time {
        done += work();
    }
    done as f64 / started.elapsed().as_secs_f64()
}

/// Plays so many whole games at each call, with the default settings and a fixed seed.
pub(crate) fn player(
    net: &Net,
    simd: Simd,
    number: usize,
) -> impl FnMut(usize) -> (Games, Vec<Targets>) + use<> {
    let first = ShardId { worker: number.to_string(), sequence: 0 };
    let mut worker =
        Worker::new(&Manifest::new(net.variant.clone(), 0), Config::default().selfplay, first);
    let mut evaluator = SparseEvaluator::with_simd(FastNet::new(net), simd);
    move |games| {
        (0..games).for_each(|_| worker.play_with(&mut evaluator));
        worker.take_shard().expect("a game was played")
    }
}

/// Simulations that evaluate the net, each second, on all these threads together.
pub fn self_play(net: &Net, simd: Simd, threads: usize, time: Duration) -> f64 {
    let measure = |number| {
        let mut play = player(net, simd, number);
        rate(time, || play(1).0.header.simulations)
    };
    std::thread::scope(|scope| {
        let threads: Vec<_> =
            (0..threads).map(|number| scope.spawn(move || measure(number))).collect();
        threads.into_iter().map(|thread| thread.join().expect("self-play does not panic")).sum()
    })
}

/// The simulations in ten seeded games. It changes if the search or the net does, and only then.
pub fn signature(net: &Net) -> u64 {
    player(net, Simd::best(), 0)(10).0.header.simulations
}

/// Training samples a second, in a build that can train.
pub fn learning(net: &Net, time: Duration) -> anyhow::Result<Option<f64>> {
    #[cfg(feature = "torch")]
    return crate::training::samples_per_second(net, time).map(Some);
    #[cfg(not(feature = "torch"))]
    {
        let _ = (net, time);
        Ok(None)
    }
}

/// Whether a training step works.
#[cfg(feature = "torch")]
pub fn can_train() -> bool {
    let net = || Net::random(&Variant::default(), Config::default().network.architecture(), 0);
    std::panic::catch_unwind(|| learning(&net(), Duration::ZERO))
        .is_ok_and(|trained| trained.is_ok())
}

/// The positions that libtorch evaluates each second on the chosen device, with a ResNet of 4
/// blocks and 64 channels, in batches of 256 and in bfloat16 where the hardware has it.
pub fn resnet(variant: &Variant, time: Duration) -> Option<f64> {
    #[cfg(feature = "torch")]
    {
        use andernach_network::{Architecture, resnet};
        let net = resnet::Resnet::new(&Net::random(
            variant,
            Architecture::Resnet { blocks: 4, channels: 64 },
            0,
        ));
        let (game, mut inputs) = (Game::new(variant), resnet::Inputs::default());
        (0..256).for_each(|_| net.push(&mut inputs, (&game, &game.survey()), &game.legal_moves()));
        let mut evaluate = || net.evaluate(inputs.clone()).values.len() as u64;
        // Libtorch prepares its kernels at the first calls.
        rate(time / 4, &mut evaluate);
        Some(rate(time, evaluate))
    }
    #[cfg(not(feature = "torch"))]
    {
        let _ = (variant, time);
        None
    }
}

/// Nodes a second, for a variant with the pieces and the board of chess.
pub fn perft(variant: &Variant, time: Duration) -> f64 {
    let mut games = PERFT_POSITIONS.map(|fen| Game::from_fen(variant, fen).expect("it is legal"));
    rate(time, || games.iter_mut().map(|game| black_box(game).perft(PERFT_DEPTH)).sum())
}

/// The same for the cozy-chess crate, which also counts the last ply's moves without playing them.
pub fn cozy_perft(time: Duration) -> f64 {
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
