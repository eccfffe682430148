//! The principal variation search.

use andernach_rules::{Game, Move, Survey, Variant};
use andernach_search::{
    Evaluator, Limits, Monitor, Proof, Pvs, PvsSettings, Report, Searcher, Solver, Unwatched,
    Value, find_win,
};

use crate::{PieceCounter, game, random_game, think};

fn pvs(threads: usize) -> Pvs {
    Pvs::new(threads, || Box::new(PieceCounter), PvsSettings::default())
}

/// Whether the exact solver confirms all that the best line's proof claims.
fn is_real(game: &Game, report: &Report) -> bool {
    let wins_within = |game: &Game, keys: &[_], moves: i32| {
        Solver::new(game, moves.unsigned_abs() as usize, &mut Unwatched)
            .shortest_win(keys)
            .is_some()
    };
    let best = &report.lines[0];
    match best.proof.mate_in() {
        Some(moves @ 1..) => wins_within(game, &best.moves[..1], moves),
        Some(moves) => game.legal_moves().into_iter().all(|mv| {
            let mut after = game.clone();
            after.play_unchecked(mv);
            match after.outcome() {
                Some(outcome) => outcome.winner == Some(after.turn()),
                None => wins_within(&after, &after.legal_moves(), moves),
            }
        }),
        None => true,
    }
}

/// Each game is searched from its end backwards with one table, so that the table is full of
/// results that were found after other histories. Few pieces make for many repetitions.
#[test]
fn an_announced_result_is_real_whatever_the_table_holds() {
    let mut losses = 0;
    let mut wins = 0;
    for (name, threads) in
        [("neo-andernach", 1), ("neo-andernach", 2), ("andernach", 1), ("chess", 1)]
    {
        let variant = Variant::builtin(name).unwrap();
        let games = (0..).map(|seed| random_game(&variant, seed));
        let is_won = |game: &Game| game.outcome().unwrap().winner.is_some();
        for mut game in games.filter(is_won).take(12) {
            let mut searcher = pvs(threads);
            for _ in 0..12 {
                game.undo();
                let report = think(&mut searcher, &game, Limits::nodes(4000));
                if let Some(moves @ -3..=3) = report.lines[0].proof.mate_in() {
                    assert!(is_real(&game, &report), "{name}: {} {report:?}", game.fen());
                    if moves > 0 {
                        wins += 1;
                    } else {
                        losses += 1;
                    }
                }
            }
        }
    }
    assert!(losses >= 10 && wins >= 50, "{losses} losses and {wins} wins");
}

/// Black's king is shut in on two squares, and loses if its one move would repeat a position. One
/// table serves every short history of the two kings, so it holds wins that this history lacks.
#[test]
fn a_win_by_repetition_is_not_claimed_after_another_history() {
    let variant = Variant::builtin("chess").unwrap().with_rule("repetition=loss").unwrap();
    let start = Game::from_fen(&variant, "7k/5K2/7p/7P/8/8/8/8 b - - 0 1").unwrap();
    let mut searcher = pvs(1);
    let mut wins = 0;
    let mut games = 0;
    let mut stack = vec![start];
    while let Some(game) = stack.pop() {
        let report = think(&mut searcher, &game, Limits::nodes(1500));
        if matches!(report.lines[0].proof, Proof::Win(..=7) | Proof::Loss(..=6)) {
            assert!(is_real(&game, &report), "{:?} {report:?}", game.history());
            wins += 1;
        }
        games += 1;
        for mv in game.legal_moves().into_iter().filter(|_| game.history().len() < 9) {
            let mut next = game.clone();
            next.play_unchecked(mv);
            let stays_near =
                |square| variant.grid().file(square) >= 4 && variant.grid().rank(square) >= 5;
            if stays_near(mv.to) && next.outcome().is_none() {
                stack.push(next);
            }
        }
    }
    assert!(wins >= 5 && wins < games, "{wins} of {games}");
}

#[test]
fn several_lines_are_distinct_legal_and_in_order_wherever_the_search_is_cut() {
    let game = game("chess", "r3k3/pp5p/8/3q4/4P3/8/PP6/KR4N1 w - - 0 1");
    for nodes in (1000..20_000).step_by(1300) {
        let report = think(&mut pvs(1), &game, Limits::nodes(nodes).with_lines(4));
        assert_eq!((report.nodes, report.lines.len()), (nodes, 4));
        assert_eq!(report.best_move(), game.parse_move("exd5").ok());
        assert!(report.lines.is_sorted_by(|a, b| a.value >= b.value && a.moves[0] != b.moves[0]));
        for line in &report.lines {
            let mut after = game.clone();
            assert!(line.value.is_some() && line.moves.iter().all(|&mv| after.play(mv).is_ok()));
        }
    }
}

#[test]
fn one_thread_repeats_itself_in_a_new_game_and_reports_each_depth() {
    struct Depths(Vec<u32>);

    impl Monitor for Depths {
        fn should_stop(&mut self) -> bool {
            false
        }

        fn report(&mut self, report: &Report) {
            self.0.push(report.depth);
        }
    }

    let game = Game::new(&Variant::default());
    let limits = Limits { depth: Some(6), ..Limits::default() };
    let mut searcher = pvs(1);
    let mut depths = Depths(Vec::new());
    let first = searcher.search(&game, &limits, &mut depths).unwrap();
    assert_eq!((depths.0, first.depth), (vec![1, 2, 3, 4, 5], 6));
    assert!(think(&mut searcher, &game, limits.clone()).nodes < first.nodes);
    searcher.new_game(0);
    let again = think(&mut searcher, &game, limits);
    assert_eq!((again.nodes, again.lines), (first.nodes, first.lines));
}

#[test]
fn a_lost_side_takes_a_draw_by_repetition() {
    let game = game("chess", "6k1/6p1/8/7Q/8/8/qrr5/6K1 w - - 0 1");
    let best = think(&mut pvs(1), &game, Limits::nodes(100_000)).lines.remove(0);
    assert_eq!((game.san(best.moves[0]), best.value.unwrap().0), ("Qe8+".into(), 0.0));
}

/// Counts pieces, and thinks that these moves are absurd.
struct Misleading(Vec<Move>);

impl Evaluator for Misleading {
    fn value(&mut self, game: &Game, survey: &Survey) -> Value {
        PieceCounter.value(game, survey)
    }

    fn policy(&mut self, _: &Game, moves: &[Move], logits: &mut [f32]) {
        for (logit, mv) in logits.iter_mut().zip(moves) {
            *logit = if self.0.contains(mv) { -50.0 } else { 0.0 };
        }
    }
}

/// Whether there is a win in two. If so, a net that hates every move of it must still announce it.
fn check_win_in_two(game: &Game) -> bool {
    let Some(line) = find_win(game, 2) else { return false };
    let mut searcher = Pvs::new(1, || Box::new(Misleading(line.clone())), PvsSettings::default());
    let report = think(&mut searcher, game, Limits::nodes(20_000));
    let is_announced = matches!(report.lines[0].proof.mate_in(), Some(1 | 2));
    assert!(is_announced && is_real(game, &report), "{}: {}", game.variant(), game.fen());
    true
}

#[test]
fn a_win_in_two_is_found_within_20_000_nodes_in_every_game_whatever_the_net_thinks() {
    let morphy = game("chess", "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1");
    assert!(check_win_in_two(&morphy));

    let mut problems = 0;
    for name in Variant::builtin_names().chain(Variant::catalogue_names()) {
        let variant = Variant::builtin(name).unwrap();
        for seed in 0..4 {
            let mut game = random_game(&variant, seed);
            game.rewind(game.history().len().saturating_sub(3));
            let is_problem = find_win(&game, 1).is_none() && check_win_in_two(&game);
            problems += usize::from(is_problem);
        }
    }
    assert!(problems >= 20, "only {problems} of the random games ended in a win in two");
}

#[test]
fn the_solver_keeps_to_the_moves_that_the_search_may_choose() {
    let morphy = game("chess", "kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1");
    let moves = vec![morphy.parse_move("Rh1").unwrap()];
    let limits = Limits { moves: moves.clone(), ..Limits::nodes(20_000) };
    assert_eq!(think(&mut pvs(1), &morphy, limits).best_move(), Some(moves[0]));

    let lines = think(&mut pvs(1), &morphy, Limits::nodes(40_000).with_lines(3)).lines;
    let proofs: Vec<_> = lines.iter().map(|line| line.proof.mate_in() == Some(2)).collect();
    assert_eq!(proofs, [true, false, false]);
    assert_eq!((morphy.san(lines[0].moves[0]), lines[0].moves.len()), ("Ra6".into(), 3));
}

#[test]
fn a_pass_gives_up_the_turn_and_en_passant_and_can_be_taken_back() {
    for name in ["chess", "atomic"] {
        let mut passed = game(name, "4k3/8/8/3pP3/8/8/8/4K3 w - d6 0 9");
        let before = (passed.fen(), passed.key());
        passed.pass();
        let expected = game(name, "4k3/8/8/3pP3/8/8/8/4K3 b - - 1 9");
        assert_eq!((passed.fen(), passed.key()), (expected.fen(), expected.key()));
        passed.undo();
        assert_eq!((passed.fen(), passed.key()), before);
    }
}
