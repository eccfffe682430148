//! The searches alone, with stand-ins for a net.
//!
//! This file has the helpers and the tests that compare searches, and the modules test one each.

mod limits;
mod mcts;
mod pvs;
mod solver;

use std::sync::atomic::AtomicBool;

use andernach_rules::{Game, Move, Survey, Variant};
use andernach_search::{
    Baseline, Evaluator, Gumbel, Limits, Mcts, MctsSettings, ParallelMcts, Pvs, PvsSettings,
    RandomPlayer, Report, Search, Searcher, Solver, Uniform, Unwatched, Value, find_win, seeded,
};
use proptest::prelude::*;
use proptest::test_runner::RngSeed;

/// Counts pieces, and has no opinion on moves.
struct PieceCounter;

impl Evaluator for PieceCounter {
    fn value(&mut self, game: &Game, _: &Survey) -> Value {
        let count = |color| game.owned(color).len() as f32;
        Value(((count(game.turn()) - count(!game.turn())) / 4.0).tanh())
    }

    fn policy(&mut self, _: &Game, _: &[Move], logits: &mut [f32]) {
        logits.fill(0.0);
    }
}

fn game(variant: &str, fen: &str) -> Game {
    Game::from_fen(&Variant::builtin(variant).unwrap(), fen).unwrap()
}

fn think(searcher: &mut dyn Searcher, game: &Game, limits: Limits) -> Report {
    searcher.search(game, &limits, &mut Unwatched).unwrap()
}

fn random_game(variant: &Variant, seed: u64) -> Game {
    let mut game = Game::new(variant);
    let mut player = RandomPlayer::default();
    player.new_game(seed);
    while game.outcome().is_none() {
        game.play(player.choose(&game, &Limits::nodes(1)).unwrap()).unwrap();
    }
    game
}

/// Whether the mover can force a win in this many moves, found with no shortcut at all.
fn can_win(game: &mut Game, moves: usize) -> bool {
    moves > 0 && game.legal_moves().into_iter().any(|mv| wins_by(game, mv, moves))
}

fn wins_by(game: &mut Game, mv: Move, moves: usize) -> bool {
    let mover = game.turn();
    game.play_unchecked(mv);
    let wins = match game.outcome() {
        Some(outcome) => outcome.winner == Some(mover),
        None => game.legal_moves().into_iter().all(|reply| {
            game.play_unchecked(reply);
            let wins = match game.outcome() {
                Some(outcome) => outcome.winner == Some(mover),
                None => can_win(game, moves - 1),
            };
            game.undo();
            wins
        }),
    };
    game.undo();
    wins
}

/// The last position of a random game in which the winner needs exactly two moves.
fn win_in_two(seed: u64) -> Game {
    for attempt in 0.. {
        let mut game = random_game(&Variant::default(), seed ^ attempt << 32);
        for _ in 0..12 {
            game.undo();
            if !can_win(&mut game, 1) && can_win(&mut game, 2) {
                return game;
            }
        }
    }
    unreachable!("the attempts never run out")
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 40,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn every_search_finds_a_forced_win(seed: u32) {
        let mut game = win_in_two(seed.into());
        prop_assert_eq!(find_win(&game, 1), None);
        let line = find_win(&game, 3).unwrap();
        prop_assert!(line.len() == 3 && wins_by(&mut game, line[0], 2));

        let choice = Baseline::default().choose(&game, &Limits::nodes(200_000)).unwrap();
        prop_assert!(wins_by(&mut game, choice, 4));

        let threads = 1 + seed as usize % 3;
        let runner = ParallelMcts::new(threads, || Box::new(Uniform));
        let mut mcts = Mcts::new(runner, MctsSettings::default());
        let mut pvs = Pvs::new(threads, || Box::new(Uniform), PvsSettings::default());
        for searcher in [&mut mcts as &mut dyn Searcher, &mut pvs] {
            let best = think(searcher, &game, Limits::nodes(500_000)).lines.remove(0);
            let moves = best.proof.mate_in().unwrap();
            prop_assert!(moves >= 2 && wins_by(&mut game, best.moves[0], moves as usize));
        }

        let mut keys = game.legal_moves();
        keys.retain(|&mv| wins_by(&mut game, mv, 2));
        let wins = Solver::new(&game, 2, &mut Unwatched).all_wins();
        prop_assert_eq!(wins.iter().map(|win| win.line[0]).collect::<Vec<_>>(), keys);
    }

    #[test]
    fn gumbel_search_keeps_its_budget_and_never_picks_a_proved_loss(
        seed: u32,
        simulations in 1u32..70,
    ) {
        let mut game = random_game(&Variant::default(), seed.into());
        let mut search = Search::new(MctsSettings::default(), &game);
        let mut policy = Vec::new();
        while game.undo().is_some() {
            search.reset(&game);
            let gumbel = Gumbel { simulations, candidates: 8, scale: 1.0 };
            search.use_gumbel(gumbel, &mut seeded(&[seed.into()]));
            while search.simulate(&mut PieceCounter) {}
            let lines = search.lines(usize::MAX);
            let lost: Vec<_> = lines.iter().filter(|line| line.proof.is_loss()).collect();
            let choice = search.gumbel_choice().0;
            prop_assert!(game.check(choice).is_ok());
            let is_choice_lost = lost.iter().any(|line| line.moves[0] == choice);
            prop_assert!(lost.len() == lines.len() || !is_choice_lost);
            prop_assert!(!lost.is_empty() || search.simulations() <= simulations.into());
            prop_assert_eq!(search.improved_policy(&mut policy).count(), game.legal_moves().len());
            prop_assert!((policy.iter().sum::<f32>() - 1.0).abs() < 1e-4);
        }
    }
}

#[test]
fn the_inventors_puzzle_has_a_different_key_in_each_phase() {
    for (fullmove, key) in [(32, "e5f6"), (9, "e5g7"), (17, "d4d5")] {
        let game = game("neo-andernach", &format!("7k/5Kb1/6P1/4B3/3P4/8/8/8 w - - 0 {fullmove}"));
        assert_eq!(find_win(&game, 2), Some(vec![game.parse_move(key).unwrap()]));
    }
}

#[test]
fn every_searcher_keeps_to_its_moves_and_stops_when_told() {
    let searchers: [Box<dyn Searcher>; 4] = [
        Box::new(RandomPlayer::default()),
        Box::new(Baseline::default()),
        Box::new(Mcts::new(
            ParallelMcts::new(2, || Box::new(PieceCounter)),
            MctsSettings::default(),
        )),
        Box::new(Pvs::new(2, || Box::new(PieceCounter), PvsSettings::default())),
    ];
    let game = game("chess", "7k/7p/8/3q4/4P3/8/P7/K7 w - - 0 1");
    let moves = ["a3", "a4"].map(|text| game.parse_move(text).unwrap()).to_vec();
    let endless = Limits { moves, ..Limits::default() };
    for mut searcher in searchers {
        let report = searcher.search(&game, &endless, &mut &AtomicBool::new(true)).unwrap();
        assert!(endless.moves.contains(&report.best_move().unwrap()));
    }
}

#[test]
fn alpha_beta_beats_the_random_player() {
    for name in ["neo-andernach", "andernach", "chess"] {
        let mut points = 0;
        for seed in 0..20 {
            let mut players: [Box<dyn Searcher>; 2] =
                [Box::<Baseline>::default(), Box::<RandomPlayer>::default()];
            for player in &mut players {
                player.new_game(seed);
            }
            let mut game = Game::new(&Variant::builtin(name).unwrap());
            let ours = andernach_rules::Color::ALL[seed as usize % 2];
            while game.outcome().is_none() {
                let player = &mut players[usize::from(game.turn() != ours)];
                game.play(player.choose(&game, &Limits::nodes(2000)).unwrap()).unwrap();
            }
            points += match game.outcome().unwrap().winner {
                Some(winner) if winner == ours => 2,
                Some(_) => 0,
                None => 1,
            };
        }
        assert!(points >= 32, "{points} half points of 40 in {name}");
    }
}
