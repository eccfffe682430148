//! The solver counts a win's moves as the searches and UCI do.

use andernach_rules::Variant;
use andernach_search::{Limits, Pvs, PvsSettings, Solver, Uniform, Unwatched};

use crate::{game, random_game, think, wins_by};

#[test]
fn a_win_that_comes_with_the_losers_reply_takes_no_further_move() {
    let game = game("antichess", "8/8/1B6/8/8/8/8/q7 w - - 0 1");
    let wins = Solver::new(&game, 1, &mut Unwatched).all_wins();
    let mut lines: Vec<Vec<String>> = wins
        .iter()
        .map(|win| win.line.iter().map(|&mv| game.variant().uci(mv)).collect())
        .collect();
    lines.sort();
    assert_eq!(lines, [["b6a5", "a1a5"], ["b6a7", "a1a7"], ["b6d4", "a1d4"], ["b6g1", "a1g1"]]);

    let mut pvs = Pvs::new(1, || Box::new(Uniform), PvsSettings::default());
    let mut mate_in = |game| think(&mut pvs, game, Limits::nodes(5000)).lines[0].proof.mate_in();
    assert_eq!(mate_in(&game), Some(1));
    let mut lost = game.clone();
    lost.play(wins[0].line[0]).unwrap();
    assert_eq!(mate_in(&lost), Some(-1));
}

#[test]
fn the_solver_has_the_keys_of_a_plain_search_near_the_end_of_every_game() {
    for name in Variant::builtin_names().chain(Variant::catalogue_names()) {
        let mut game = random_game(&Variant::builtin(name).unwrap(), 1);
        for _ in 0..3 {
            game.undo();
            let mut keys = game.legal_moves();
            keys.retain(|&mv| wins_by(&mut game, mv, 1));
            let wins = Solver::new(&game, 1, &mut Unwatched).all_wins();
            let found: Vec<_> = wins.iter().map(|win| win.line[0]).collect();
            assert_eq!(found, keys, "{name}: {}", game.fen());
        }
    }
}
