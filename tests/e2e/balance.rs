//! The `balance` command and forced first moves, with nets that are really trained.

use serde_json::{Value, json};

use crate::support::{Desk, PROGRAM, number, trained, wait_until};

fn score(desk: &Desk, variant: &'static str, fen: &str) -> Value {
    desk.json(&format!(
        "balance --net {} --fen '{fen}' --games 600 --nodes 24 --seed 1",
        trained(variant)
    ))
}

#[test]
fn two_rooks_fewer_is_clearly_worse_either_way_round() {
    let desk = Desk::new();
    let black = score(&desk, "chess", "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/1NBQKBN1 w kq - 0 1");
    let white = score(&desk, "chess", "1nbqkbn1/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQ - 0 1");
    assert!(number(&black["interval"][1]) < 0.4 && number(&white["interval"][0]) > 0.6);
    // However clear its games are, one weak net earns no verdict.
    assert!(black["conclusion"] == "unknown" && black["doubt"] == "shallow_search");
    assert!(number(&white["white_favoured"]) > 0.999);
}

#[test]
fn swapping_board_colours_and_turn_gives_the_complementary_score() {
    let desk = Desk::new();
    let one = score(&desk, "andernach", "1nb1kbn1/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR w KQ - 0 1");
    let other =
        score(&desk, "andernach", "rnbqkbnr/pppp1ppp/8/4p3/8/8/PPPPPPPP/1NB1KBN1 b kq - 0 1");
    let half_width =
        |result: &Value| (number(&result["interval"][1]) - number(&result["interval"][0])) / 2.0;
    let tolerance = 1.5 * half_width(&one).hypot(half_width(&other));
    let first = number(&one["white_score"]);
    assert!(
        (first + number(&other["white_score"]) - 1.0).abs() < tolerance,
        "{first} {}",
        other["white_score"]
    );
    // Or else the same score twice would pass too.
    assert!((2.0 * first - 1.0).abs() > 2.0 * tolerance, "{first} {tolerance}");
}

#[test]
fn checkpoints_of_one_run_count_as_one_net() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    desk.run("train --run other --steps 40 --seed 2");
    let nets = format!("--net {run} --net {run}/nets/0000000484.safetensors --net other");
    let result =
        desk.json(&format!("balance {nets} --games 50 --nodes 16,4 --compare phase_length=6"));
    assert_eq!(json!([result["runs"], result["nodes"], result["games"]]), json!([2, 16, 150]));
    let cells = result["cells"].as_array().unwrap();
    let scores: Vec<f64> = cells[3..6].iter().map(|cell| number(&cell["white_score"])).collect();
    assert!(
        cells.len() == 12
            && (number(&result["white_score"]) - (scores[0] + scores[1] + 2.0 * scores[2]) / 4.0)
                .abs()
                < 1e-9
    );
    assert!(result["warnings"].to_string().contains("here plays neo-andernach (phase_length=6)"));
    assert!((0.0..=1.0).contains(&number(&result["comparisons"][0]["fairer"])));
}

#[test]
fn no_randomness_and_no_result_give_no_interval() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    let fixed = desk.json(&format!("balance --net {run} --games 10 --nodes 8 --temperature 0"));
    assert_eq!(json!([fixed["games"], fixed["distinct"], fixed["interval"]]), json!([10, 1, null]));
    assert!(fixed["warnings"].to_string().contains("only 1 are distinct"));
    let cut = desk.json(&format!("balance --net {run} --games 10 --nodes 8 --max-plies 3"));
    assert_eq!(
        json!([cut["unfinished"], cut["white_score"], cut["score_bounds"]]),
        json!([10, null, [0.0, 1.0]])
    );
    assert!(
        [fixed, cut]
            .iter()
            .all(|result| result["verdict"].as_str().unwrap().contains("not known yet"))
    );
}

#[test]
fn precision_fixes_the_number_of_games() {
    let result = Desk::new().json(&format!(
        "balance --net {} --precision 3% --nodes 4 --seed 1",
        trained("neo-andernach")
    ));
    let half_width = (number(&result["interval"][1]) - number(&result["interval"][0])) / 2.0;
    assert!((0.027..0.031).contains(&half_width), "{half_width}");
}

#[test]
fn an_interrupted_measurement_resumes_to_the_same_games() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    desk.run(&format!("train --run '<i>,x' --init {run} --steps 1"));
    let command = "balance --net '<i>,x' --games 600 --nodes 20";
    let mut first = desk.spawn(&format!("{command} --seed 3 --out pieces"));
    wait_until("it has played", || {
        desk.path("pieces/.games.pgn.unfinished").metadata().is_ok_and(|pgn| pgn.len() > 0)
    });
    assert_eq!(first.interrupt(), Some(1));
    assert!(desk.files("pieces/resume").len() > 1);
    let resumed = desk.json(&format!("{command} --out pieces --threads 3"));
    assert_eq!(resumed, desk.json(&format!("{command} --seed 3 --out whole --threads 1")));
    assert_eq!(desk.read("pieces/games.pgn"), desk.read("whole/games.pgn"));
    desk.refuses(&format!("{command} --out pieces --temperature 2"), "differs in its sampling");

    let page = desk.read("whole/report.html");
    assert!(
        page.contains("&lt;i&gt;,x")
            && !page.contains("<i>")
            && !page.contains("NaN")
            && !page.contains("src=")
    );
    assert!(desk.read("whole/balance.csv").contains("\"<i>,x\""));
}

#[test]
fn every_line_of_a_book_is_continued_to_the_plies_asked_for() {
    let desk = Desk::new();
    let command = "openings --net builtin --games 0 --book 20 --book-nodes 50 --out book";
    let line_lengths = |flags: &str| -> Vec<usize> {
        desk.run(&format!("{command} {flags}"));
        let result: Value = serde_json::from_str(&desk.read("book/openings.json")).unwrap();
        let book = result["book"].as_array().unwrap();
        let lines: Vec<&str> = book.iter().map(|entry| entry["line"].as_str().unwrap()).collect();
        let goes_on = |line: &str| lines.iter().any(|other| other.starts_with(&format!("{line} ")));
        let ends = lines.iter().filter(|line| !line.is_empty() && !goes_on(line));
        ends.map(|line| line.split(' ').filter(|word| !word.ends_with('.')).count()).collect()
    };
    let short = line_lengths("");
    assert!(short.len() > 3 && short.iter().all(|&plies| plies < 12), "{short:?}");
    assert_eq!(line_lengths("--book-plies 12"), vec![12; short.len()]);
}

#[test]
fn a_net_ranks_every_first_move_and_grows_a_book_that_a_match_can_use() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    let command = format!("openings --net {run} --games 6 --nodes 8 --book-nodes 300 --seed 1");
    let result = desk.json(&format!("{command} --book 30 --out pieces"));
    let forced = result["forced"]["moves"].as_array().unwrap();
    assert!(
        forced.len() == 20 && forced.iter().all(|mv| mv["games"] == 6) && forced[0]["tier"] == 1
    );
    desk.run(&format!("{command} --book 120 --out pieces"));
    desk.run(&format!("{command} --book 120 --out whole --threads 1"));
    assert_eq!(desk.read("pieces/book.pgn"), desk.read("whole/book.pgn"));
    assert!(desk.read("whole/book.pgn").matches('{').count() >= 119);
    desk.run("show --pgn whole/book.pgn");
    assert_eq!(
        desk.json("match random random --games 4 --openings whole/balanced.epd")["games"],
        4
    );
}

#[test]
fn each_compared_game_gets_the_builtin_net_that_fits_it() {
    let desk = Desk::new();
    let result = desk.json("balance --games 4 --nodes 4 --compare amiral --compare phases=none --compare phase_length=6");
    let nets = result["nets"].as_array().unwrap();
    let warnings = result["warnings"].to_string();
    assert_eq!(desk.json("learn")["learned"][0]["rules"][0], "phases=none");
    assert!(nets.len() == 3 && result["cells"].as_array().unwrap().len() == 4, "{result}");
    assert!(
        warnings.contains("here plays neo-andernach (phase_length=6)")
            && !warnings.contains("phases=none")
            && !warnings.contains("amiral"),
        "{warnings}"
    );
}

#[test]
fn forced_moves_with_no_randomness_get_no_interval_and_no_tiers() {
    let result = Desk::new().json("openings --net builtin --games 30 --nodes 2 --temperature 0");
    assert!(
        result["forced"]["moves"]
            .as_array()
            .unwrap()
            .iter()
            .all(|mv| mv["interval"].is_null() && mv["tier"] == 1)
    );
    assert!(
        result["warnings"].to_string().contains("only 20 are distinct")
            && result["diversity"][0]["ply"] == 2
    );
}

#[test]
fn a_forced_move_is_the_first_of_the_sampled_plies() {
    // Only a move whose games vary has an interval.
    let moves_that_vary = |plies: usize| {
        let result = Desk::new().json(&format!(
            "openings --net builtin --games 10 --nodes 16 --sample-plies {plies} --seed 1"
        ));
        let moves = result["forced"]["moves"].as_array().unwrap();
        moves.iter().filter(|mv| !mv["interval"].is_null()).count()
    };
    assert_eq!(moves_that_vary(1), 0);
    assert!(moves_that_vary(2) > 10);
}

#[test]
fn captures_are_those_of_the_games() {
    let desk = Desk::new();
    let result = desk.json("balance --games 60 --nodes 8 --max-plies 17 --seed 1 --out b");
    let pgn = desk.read("b/games.pgn");
    let captures = |game: &str| {
        let moves = game.lines().filter(|line| !line.contains('"'));
        moves.map(|line| line.matches('x').count()).sum::<usize>()
    };
    let games: Vec<usize> = pgn.split("[Event ").skip(1).map(captures).collect();
    let set = &result["rule_sets"][0];
    let quiet = games.iter().filter(|&&n| n == 0).count();
    assert!(games.len() == 60 && (1..60).contains(&quiet), "{games:?}");
    assert!(
        set["captures"] == games.iter().sum::<usize>() && set["games_without_capture"] == quiet
    );
}

#[test]
fn a_score_made_of_draws_gets_a_warning() {
    let result =
        Desk::new().json("balance --games 120 --nodes 4 --seed 1 --compare super-andernach");
    let warnings = result["warnings"].to_string();
    assert!(warnings.contains("of 120 games of super-andernach were decisive"), "{warnings}");
    assert!(!warnings.contains("neo-andernach"), "{warnings}");
}

#[test]
fn pvs_plays_after_the_sampled_plies_and_does_not_resume_other_games() {
    let desk = Desk::new();
    let command = "balance --games 4 --nodes 60 --sample-plies 6 --seed 1";
    desk.run(&format!("{command} --out mcts"));
    desk.run(&format!("{command} --out pvs --search pvs"));
    let [mcts, pvs] = ["mcts", "pvs"].map(|out| {
        let pgn = desk.read(&format!("{out}/games.pgn"));
        let (opening, rest) = pgn.split_once("\n1. ").unwrap().1.split_once("4. ").unwrap();
        (opening.to_string(), rest.split_once("\n\n").unwrap().0.to_string())
    });
    assert_eq!(mcts.0, pvs.0);
    assert_ne!(mcts.1, pvs.1);
    assert!(desk.read("pvs/report.html").contains("alpha-beta"));
    desk.refuses(&format!("{command} --out mcts --search pvs"), "sampling");
}

#[test]
fn one_net_gives_no_verdict_but_a_command_that_can() {
    let desk = Desk::new();
    let start = "--variant chess --rule stalemate=loss --moves 'e4 e5 Nf3'";
    let result = desk.json(&format!("balance --games 2 --max-plies 4 {start}"));
    assert_eq!(json!([result["conclusion"], result["doubt"]]), json!(["unknown", "other_rules"]));
    let command = result["next"]["command"].as_str().unwrap().strip_prefix("andernach ").unwrap();
    let forecast = desk.json(&format!("{} 1s --dry-run", command.rsplit_once(' ').unwrap().0));
    assert!(forecast["forecasts"][0].as_str().unwrap().starts_with("chess (stalemate=loss): "));
    assert!(forecast["forecasts"][1].as_str().unwrap().starts_with("chess-start-"));

    let (text, _) = desk.run("balance --games 2 --max-plies 4");
    assert!(text.contains("not known yet who is favoured: it takes 3 separate runs"), "{text}");
    assert!(text.contains("andernach study --variant neo-andernach --out "), "{text}");
}

#[test]
fn three_runs_earn_a_verdict_unless_they_sample_or_began_from_one_net() {
    let desk = Desk::new();
    let small = "extends = 'chess'\nstart = '1k3/pp3/5/5/5/PPPPP/1RKR1'";
    desk.write("small.toml", small);
    let flags = "--variant small.toml --threads 1 --set learner.batch=64 --set rating.share=0";
    desk.run(&format!("train --run weak --seed 9 --steps 40 {flags}"));
    let weak = andernach_store::Run::open(&desk.path("weak")).unwrap();
    let mut net = andernach_players::checkpoints::newest(&weak, &|_| ()).unwrap();
    for seed in 1..=3 {
        // Two more rooks need little training, so each run is only credited with enough of it.
        net.origin = andernach_network::Origin { seed, step: 2000, inherited: 0 };
        desk.write("first.safetensors", net.encode());
        desk.run(&format!(
            "train --run {seed} --init first.safetensors --steps 70 --seed {seed} {flags}"
        ));
    }
    let balance = |more: &str| desk.json(&format!("balance --net 1 --net 2 --seed 1 {more}"));
    let earned = balance("--net 3 --games 30");
    assert!(earned["conclusion"] == "white" && number(&earned["range"][0]) > 0.5, "{earned}");
    assert!(earned["next"].is_null() && earned["rule_sets"][0]["curves"]["pvs"][0]["nodes"] == 200);

    desk.run(&format!("train --run heir --init 1 --seed 4 --steps 1 {flags}"));
    let doubts = [
        ("--net 3 --sample-plies 4", "sampled"),
        ("--net heir", "few_runs"),
        ("--net 3/nets/0000000070.safetensors", "no_earlier_nets"),
        ("--net weak", "weak_nets"),
        ("--net 3 --net random", "other_player"),
    ];
    for (more, doubt) in doubts {
        assert_eq!(balance(&format!("--games 2 {more}"))["doubt"], doubt, "{more}");
    }
}

#[test]
fn both_searches_vary_their_first_moves_and_the_budget_chooses_between_them() {
    let desk = Desk::new();
    let games = |name: &str, flags: &str| {
        let result =
            desk.json(&format!("balance --games 20 --max-plies 6 --seed 1 --out {name} {flags}"));
        assert!(number(&result["distinct"]) >= 10.0, "{flags}: {}", result["distinct"]);
        desk.read(&format!("{name}/games.pgn"))
    };
    assert_eq!(games("a", "--nodes 100"), games("b", "--nodes 100 --search mcts"));
    assert_eq!(games("c", "--nodes 600"), games("d", "--nodes 600 --search pvs"));
}

#[test]
fn another_engine_gives_a_second_opinion_with_games_that_differ() {
    let desk = Desk::new();
    // An alpha-beta engine, like most. Its move depends on the budget far more than that of MCTS.
    let engine = format!("uci:{PROGRAM} uci@nodes=20,Search=pvs");
    let engine = shlex::try_quote(&engine).unwrap().into_owned();
    let command =
        format!("balance --net {engine} --games 6 --max-plies 40 --threads 1 --seed 1 --out b");
    let result = desk.json(&command);
    assert_eq!(json!([result["nodes"], result["doubt"]]), json!([20, "other_player"]));
    assert!(number(&result["distinct"]) > 3.0 && result["warnings"] == json!([]), "{result}");
    assert_eq!(result, desk.json(&command));
    desk.refuses_harmlessly(&command.replace("=20", "=21"), "differs in its nets");
    desk.refuses(&format!("balance --net {engine} --sample-plies 4"), "cannot be sampled");
    desk.refuses(&format!("openings --net {engine} --book 4"), "cannot grow a book");
    desk.refuses_harmlessly("balance --net uci:./absent --out none", "cannot be started");

    let moves = desk.json("openings --player alphabeta --games 2 --nodes 50 --max-plies 4");
    assert_eq!(moves["forced"]["games"], 40);
}

#[test]
fn a_net_is_carried_over_to_a_tweak_of_any_key() {
    let desk = Desk::with_fixtures();
    let compare = "--compare 'start=k2/1p1/3/PP1/2K w - - 0 1' --compare pieces.K.moves=KN";
    let result = desk.json(&format!("balance --net run --games 4 --nodes 4 {compare}"));
    assert!(result["cells"].as_array().unwrap().len() == 3, "{result}");
    assert_eq!(result["rule_sets"][1]["fen"], "k2/1p1/3/PP1/2K w - - 0 1");
    assert!(result["standings"]["verdict"].as_str().unwrap().contains("cannot tell"));
    desk.refuses("balance --net run --compare start=k2/3", "--compare: start=k2/3: ");
}

#[test]
fn an_unfair_game_gets_its_fairest_first_moves() {
    // White can take the queen, or let it go.
    let fen = "4k3/pp4pp/8/3q4/4P3/8/PP4PP/3QK3 w - - 0 1";
    let command = format!(
        "openings --net builtin --variant chess --fen '{fen}' --games 12 --nodes 16 --seed 1"
    );
    let desk = Desk::new();
    let forced = desk.json(&command)["forced"].take();
    let lead = |mv: &Value| (number(&mv["white_score"]) - 0.5).abs();
    let least = forced["moves"].as_array().unwrap().iter().map(lead).fold(1.0, f64::min);
    assert_eq!(lead(&forced["fairest"][0]), least);
    assert!(desk.run(&command).0.replace('\n', " ").contains("the pie rule"));
}
