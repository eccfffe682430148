//! Every searcher obeys its nodes, its clock and its monitor, in every game.

use std::sync::atomic::AtomicBool;
use std::time::Duration;

use andernach_rules::{Game, Source, Variant};
use andernach_search::{
    Baseline, Clock, Limits, Mcts, MctsSettings, ParallelMcts, Pvs, PvsSettings, RandomPlayer,
    Searcher, Solver, Time, Unwatched,
};

use crate::{PieceCounter, think};

/// Hundreds of moves a turn, and no end of captures and checks.
const CROWDED: &str = "extends = 'crazyhouse'\n\
    start = 'rnbqrnbqkbnrqbnr/pppppppppppppppp/16/16/16/16/PPPPPPPPPPPPPPPP/RNBQRNBQKBNRQBNR\
    [QQQQRRRRBBBBNNNNPPPPPPPPqqqqrrrrbbbbnnnnpppppppp] w - - 0 1'";
/// No search goes further than this before it has looked at its clock and its monitor.
const NODES_BETWEEN_CHECKS: u64 = 1024;

fn crowded() -> Variant {
    let source = Source { place: "crowded.toml".into(), text: CROWDED.into() };
    Variant::load(source, |_, name| Err(name.into())).unwrap()
}

/// The position after so many random moves, or the last one of a shorter game.
fn after_random_moves(variant: &Variant, plies: u32) -> Game {
    let mut game = Game::new(variant);
    let mut player = RandomPlayer::default();
    while game.ply() < plies && game.outcome().is_none() {
        game.play(player.choose(&game, &Limits::nodes(1)).unwrap()).unwrap();
    }
    if game.outcome().is_some() {
        game.undo();
    }
    game
}

/// The start and a middle game of each variant.
fn positions() -> impl Iterator<Item = Game> {
    let names = Variant::builtin_names().chain(Variant::catalogue_names());
    let variants = names.map(|name| Variant::builtin(name).unwrap()).chain([crowded()]);
    variants.flat_map(|variant| [0, 30].map(|plies| after_random_moves(&variant, plies)))
}

fn searchers() -> [(&'static str, Box<dyn Searcher>); 4] {
    let memory = 1 << 20;
    let runner = ParallelMcts::new(1, || Box::new(PieceCounter));
    let mcts = Mcts::new(runner, MctsSettings { memory, ..MctsSettings::default() });
    let pvs =
        Pvs::new(1, || Box::new(PieceCounter), PvsSettings { memory, ..PvsSettings::default() });
    [
        ("random", Box::<RandomPlayer>::default()),
        ("alphabeta", Box::<Baseline>::default()),
        ("mcts", Box::new(mcts)),
        ("pvs", Box::new(pvs)),
    ]
}

#[test]
fn every_searcher_obeys_its_limits_in_every_game() {
    let no_time_left = Limits { time: Some(Time::Clock(Clock::default())), ..Limits::default() };
    let cases = [
        (Limits::nodes(1), false, 1),
        (Limits::nodes(200), false, 200),
        (Limits::movetime(Duration::ZERO), false, NODES_BETWEEN_CHECKS),
        (no_time_left, false, NODES_BETWEEN_CHECKS),
        (Limits::default(), true, NODES_BETWEEN_CHECKS),
    ];
    let mut searchers = searchers();
    for game in positions() {
        for (name, searcher) in &mut searchers {
            searcher.new_game(1);
            for (limits, is_stopped, max_nodes) in &cases {
                let stop = AtomicBool::new(*is_stopped);
                let report = searcher.search(&game, limits, &mut &stop).unwrap();
                let case = format!("{name} in {}, with {limits:?}", game.variant());
                assert!(report.nodes <= *max_nodes, "{} nodes by {case}", report.nodes);
                assert!(game.check(report.best_move().unwrap()).is_ok(), "{case}");
            }
        }
    }
}

#[test]
fn the_solver_obeys_its_limits_in_every_game() {
    for game in positions() {
        let keys = game.legal_moves();
        let mut unwatched = Unwatched;
        let mut limited = Solver::new(&game, 30, &mut unwatched).with_node_limit(200);
        limited.shortest_win(&keys);
        assert!(limited.nodes() <= 200, "{}", game.variant());

        let mut stop = &AtomicBool::new(true);
        let mut stopped = Solver::new(&game, 30, &mut stop);
        stopped.shortest_win(&keys);
        assert!(stopped.nodes() <= NODES_BETWEEN_CHECKS, "{}", game.variant());
    }
}

#[test]
fn the_baseline_finishes_an_iteration_where_captures_never_run_out() {
    let clobber = Game::new(&Variant::builtin("clobber10").unwrap());
    for (game, max_nodes) in [(clobber, 200), (after_random_moves(&crowded(), 30), 1_000_000)] {
        let limits = Limits { depth: Some(1), ..Limits::nodes(max_nodes) };
        assert_eq!(think(&mut Baseline::default(), &game, limits).depth, 1, "{}", game.variant());
    }
}
