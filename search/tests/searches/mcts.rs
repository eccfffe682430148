//! Monte Carlo tree search, by PUCT and by Gumbel's sequential halving.

use andernach_rules::{Game, Variant};
use andernach_search::{
    Answer, Evaluator, Gumbel, Limits, Mcts, MctsSettings, ParallelMcts, Proof, Search, Step,
    Uniform, seeded,
};

use crate::{PieceCounter, game, think};

#[test]
fn the_gumbel_target_moves_to_a_free_capture() {
    let game = game("chess", "7k/7p/8/3q4/4P3/8/P7/K7 w - - 0 1");
    let mut search = Search::new(MctsSettings::default(), &game);
    search.use_gumbel(Gumbel { simulations: 16, candidates: 8, scale: 1.0 }, &mut seeded(&[1]));
    while search.simulate(&mut PieceCounter) {}
    let capture = game.parse_move("exd5").unwrap();
    let mut policy = Vec::new();
    let place = search.improved_policy(&mut policy).position(|mv| mv == capture).unwrap();
    assert!(search.gumbel_choice().0 == capture && policy[place] > 0.99);
}

#[test]
fn a_draw_is_proved() {
    let game = game("neo-andernach", "7k/8/8/8/8/8/8/K7 w - - 97 80");
    let mut search = Search::new(MctsSettings::default(), &game);
    let simulations = (0..10_000).take_while(|_| search.simulate(&mut Uniform)).count();
    assert!(simulations < 10_000 && search.lines(1)[0].proof == Proof::Draw);
}

#[test]
fn the_tree_is_reused_and_keeps_to_its_memory() {
    let mut game = Game::new(&Variant::default());
    let mut search =
        Search::new(MctsSettings { memory: 1 << 20, ..MctsSettings::default() }, &game);
    for _ in 0..100_000 {
        assert!(search.simulate(&mut PieceCounter) && search.usage() <= 1.0);
    }
    let visits = |search: &Search| search.lines(99).iter().map(|line| line.visits).sum::<u64>();
    assert_eq!(visits(&search), 100_000);
    let best = search.lines(1).remove(0);
    game.play(best.moves[0]).unwrap();
    search.follow(&game);
    assert_eq!(visits(&search), best.visits - 1);
    game.undo();
    search.follow(&game);
    assert_eq!(visits(&search), 0);
}

#[test]
fn threads_count_every_visit_and_give_the_same_result_each_time() {
    let game = game("chess", "r3k3/pp5p/8/3q4/4P3/8/PP6/KR4N1 w - - 0 1");
    let think = |threads, memory| {
        let runner = ParallelMcts::new(threads, || Box::new(PieceCounter));
        let mut player = Mcts::new(runner, MctsSettings { memory, ..MctsSettings::default() });
        let report = think(&mut player, &game, Limits::nodes(60_000).with_lines(99));
        let lines = &report.lines;
        assert_eq!(lines.iter().map(|line| line.visits).sum::<u64>(), 60_000);
        assert!(report.usage <= 1.0 && report.best_move() == game.parse_move("exd5").ok());
        (lines[0].value.unwrap().0, lines[0].moves.clone())
    };
    let alone = think(1, 64 << 20);
    let together = think(4, 64 << 20);
    assert!(together == think(4, 64 << 20) && together != alone);
    assert!((together.0 - alone.0).abs() < 0.03, "{} and {}", together.0, alone.0);
    // Trees that fill up often, and that have no room for so many threads.
    for memory in [4 << 20, 1 << 20] {
        think(4, memory);
    }
}

#[test]
fn gumbel_search_counts_the_visits_that_it_inherits() {
    let gumbel = Gumbel { simulations: 400, candidates: 32, scale: 1.0 };
    let mut search = Search::new(MctsSettings::default(), &Game::new(&Variant::default()));
    let spend = |search: &mut Search| {
        search.use_gumbel(gumbel, &mut seeded(&[1]));
        while search.simulate(&mut PieceCounter) {}
        search.simulations()
    };
    assert_eq!(spend(&mut search), 400);
    search.advance(&[search.gumbel_choice().0]);
    assert!((1..390).contains(&spend(&mut search)));
}

#[test]
fn several_requests_may_be_outstanding() {
    let game = game("chess", "7k/7p/8/3q4/4P3/8/P7/K7 w - - 0 1");
    for gumbel in [false, true] {
        let mut search = Search::new(MctsSettings::default(), &game);
        if gumbel {
            search.use_gumbel(
                Gumbel { simulations: 400, candidates: 8, scale: 1.0 },
                &mut seeded(&[1]),
            );
        }
        let mut widest = 0;
        while search.simulations() < 400 {
            let mut batch = Vec::new();
            while batch.len() < 8
                && let Step::Evaluate(request) = search.step()
            {
                let survey = search.leaf().survey();
                let value = PieceCounter.value(search.leaf(), &survey);
                batch.push((request, value, vec![0.0; survey.moves as usize]));
            }
            widest = widest.max(batch.len());
            for (request, value, logits) in batch.into_iter().rev() {
                search.answer(request, Answer::Both(value, &logits));
            }
        }
        assert!(widest >= 4);
        assert_eq!(search.best_move(), game.parse_move("exd5").ok());
    }
}
