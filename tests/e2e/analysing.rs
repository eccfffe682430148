//! `analyse` on whole files: suites of positions, and games.

use std::io::Read;

use serde_json::{Value, json};

use crate::support::{Desk, Running, number};

const MORPHY: &str = "kbK5/pp6/1P6/8/8/8/8/R7 w - -";
const BACK_RANK: &str = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";
/// Only a proof ends such a search within a test's time.
const ENDLESS: &str = "--movetime 3600000 --lines 1 --threads 1";

#[test]
fn no_nodes_give_the_raw_value_and_the_whole_policy() {
    let raw = Desk::new().json("analyse --nodes 0");
    let priors: Vec<f64> =
        raw["lines"].as_array().unwrap().iter().map(|line| number(&line["prior"])).collect();
    assert!(priors.len() == 20 && priors.is_sorted_by(|a, b| a >= b));
    assert!((priors.iter().sum::<f64>() - 1.0).abs() < 1e-4);
    assert!((2.0 * number(&raw["score"]) - 1.0 - number(&raw["value"])).abs() < 1e-6);
}

#[test]
fn each_position_of_a_file_gets_the_answer_that_it_would_alone() {
    let desk = Desk::new();
    let fens = [MORPHY, "7k/8/6K1/8/8/8/8/RR6 w - -"];
    desk.write(
        "suite.epd",
        format!("\u{feff}{} id \"Morphy\";\r\n\r\n{} 0 1\r\n", fens[0], fens[1]),
    );
    for limit in ["--nodes 0", "--nodes 300", "--mate 2"] {
        let command = format!("analyse --variant chess {limit}");
        let mut all = desk.json(&format!("{command} suite.epd --threads 2"));
        for (index, fen) in fens.into_iter().enumerate() {
            let answer = all["positions"][index].as_object_mut().unwrap();
            assert_eq!(answer.shift_remove("fen").unwrap(), format!("{fen} 0 1"));
            assert_eq!(answer.shift_remove("id"), (index == 0).then(|| json!("Morphy")));
            let alone = desk.json(&format!("{command} --fen '{fen}' --threads 1"));
            assert_eq!(all["positions"][index], alone);
        }
    }
    desk.write("bad.fen", format!("{}\nnonsense\n", fens[0]));
    desk.refuses("analyse bad.fen --nodes 1", "bad.fen:2:");
}

#[test]
fn games_are_annotated_and_keep_their_tags_and_comments() {
    let desk = Desk::new();
    let tags = "[White \"Fool\"]\n[Variant \"Standard\"]\n";
    desk.write(
        "games.pgn",
        format!("{tags}1. f3 {{my idea}} e5 (1... d5) 2. g4 Qh4# 0-1\n{tags}1. e5 *"),
    );
    let command = "analyse games.pgn --nodes 2000";
    let result = desk.warns(&format!("{command} --out new.pgn"), "so that game is skipped");
    let marks: Vec<_> =
        result["games"][0]["moves"].as_array().unwrap().iter().map(|it| &it["mark"]).collect();
    assert_eq!(json!([marks[2], marks[3], result["skipped"]]), json!(["blunder", null, 1]));
    let annotated = desk.read("new.pgn");
    for part in [
        "[White \"Fool\"]",
        "{my idea}",
        "(1... d5)",
        "2. g4 $4",
        "White scores 0.0%; blunder",
        "0-1",
    ] {
        assert!(annotated.contains(part), "{annotated}");
    }
    assert_eq!(desk.run(command).0, annotated);

    desk.run(&format!("{command} --out new.pgn"));
    desk.refuses_harmlessly("analyse new.pgn --nodes 1 --out new.pgn", "is being read");
    desk.refuses_harmlessly("analyse new.pgn --nodes 1 --out games.pgn", "did not write");
    desk.write("other.pgn", "1. d4 *");
    desk.refuses_harmlessly("analyse other.pgn --nodes 1 --out new.pgn", "made of the file");
    desk.write("new.pgn", annotated.replace("my idea", "my second thought"));
    desk.refuses_harmlessly(&format!("{command} --out new.pgn"), "has changed since analyse wrote");
}

#[test]
fn each_position_of_a_game_gets_the_answer_that_it_would_alone() {
    let desk = Desk::new();
    let moves = ["e4", "e5", "Nf3", "Nc6", "Ng1", "Nb8", "Bc4"];
    desk.write("game.pgn", format!("1. {} *", moves.join(" ")));
    for search in ["mcts", "pvs"] {
        let command = format!("analyse --variant chess --search {search} --nodes 200 --lines 1");
        let result = desk.json(&format!("{command} game.pgn --threads 2"));
        for ply in 3..moves.len() {
            let alone = format!("{command} --moves '{}' --threads 1", moves[..ply].join(" "));
            let best = &desk.json(&alone)["lines"][0]["san"];
            assert_eq!(result["games"][0]["moves"][ply]["best"], *best, "{search}, {ply}");
        }
    }
}

#[test]
fn variations_and_marks_stay_and_a_users_mark_is_not_contradicted() {
    let desk = Desk::new();
    desk.write("game.pgn", "1. f3 (1. e4! {sound} e5 (1... Ke7)) e5 += 2. g4!! Qh4# 0-1");
    desk.warns("analyse game.pgn --nodes 2000 --out new.pgn", "game 1: the rest of a line is kept");
    let annotated = desk.read("new.pgn").replace('\n', " ");
    for part in ["(1. e4 $1 {sound} 1... e5 {Ke7}) 1... e5", "$14 {", "2. g4 $3 {", "; blunder"] {
        assert!(annotated.contains(part), "{part} in {annotated}");
    }
}

#[test]
fn a_game_with_no_variant_tag_is_chess() {
    let desk = Desk::new();
    desk.write("club.pgn", "[Event \"Club\"]\n\n1. e4 e5 2. Nf3 Nc6 3. Bb5 a6 4. Bxc6 1-0\n");
    let (chess, _) = desk.run("analyse club.pgn --nodes 1");
    assert!(chess.contains("[Variant \"Standard\"]") && !chess.contains("(=bB)"), "{chess}");
    assert!(desk.run("analyse club.pgn --nodes 1 --variant andernach").0.contains("Bxc6(=bB)"));
    assert_eq!(desk.json("show --pgn club.pgn")["variant"], "chess");
    assert_eq!(desk.json("openings club.pgn")["rules"], "chess");
}

#[test]
fn a_file_may_mix_shuffled_starts_with_the_usual_one() {
    let desk = Desk::new();
    let shuffled = "[FEN \"bqnnrkrb/pppppppp/8/8/8/8/PPPPPPPP/BQNNRKRB w GEge - 0 1\"]\n1. O-O *\n";
    desk.write("games.pgn", format!("1. e4 *\n{shuffled}[Variant \"Chess960\"]\n{shuffled}"));
    let result = desk.json("analyse games.pgn --nodes 5");
    let first_moves = [0, 1, 2].map(|game| &result["games"][game]["moves"][0]["uci"]);
    assert_eq!(first_moves, ["e2e4", "f1g1", "f1g1"]);
}

#[test]
fn a_castling_right_that_is_dropped_is_mentioned() {
    let desk = Desk::new();
    let fen = "6k1/5ppp/8/8/8/8/8/R3K3 w KQ - 0 1";
    desk.write("game.pgn", format!("[FEN \"{fen}\"]\n1. O-O-O *"));
    desk.write("suite.epd", fen);
    for file in ["game.pgn", "suite.epd"] {
        let (_, notes) = desk.run(&format!("analyse {file} --variant chess --nodes 0"));
        assert!(notes.contains(file) && notes.contains("\"K\""), "{notes}");
    }
}

#[test]
fn names_in_a_windows_code_page_are_copied() {
    let desk = Desk::new();
    let file = b"[White \"\x8aa\x9akov\xe1, \x8eofie\"]\n[Black \"O\x92Brien\"]\n1. e4 {c\x9cur \xe0 \x805} *";
    desk.write("old.pgn", file);
    let (annotated, _) = desk.run("analyse old.pgn --nodes 0");
    for part in ["Šašková, Žofie", "O’Brien", "{cœur à €5}"] {
        assert!(annotated.contains(part), "{annotated}");
    }
}

/// With a copy of the game for each position, this would take minutes.
#[test]
fn a_very_long_game_is_annotated() {
    let desk = Desk::new();
    desk.write("long.pgn", format!("1. {} *", "Nf3 Nf6 Ng1 Ng8 ".repeat(10_000)));
    let result = desk.json("analyse long.pgn --nodes 1 --threads 2");
    assert_eq!(result["games"][0]["moves"].as_array().unwrap().len(), 40_000);
}

#[test]
fn a_suites_best_and_bad_moves_are_scored() {
    let desk = Desk::new();
    let lines = [
        format!("{BACK_RANK} bm Ra8#; id \"mate; in one\";"),
        format!("{BACK_RANK} bm Ra7, Ra6; id \"other\";"),
        format!("{BACK_RANK} am Ra8;"),
        format!("{BACK_RANK} am Ra7;"),
        format!("{BACK_RANK} bm Qa8;"),
        BACK_RANK.into(),
    ];
    desk.write("suite.epd", lines.join("\n"));
    for limit in ["--nodes 3000", "--nodes 3000 --search pvs", "--mate 1"] {
        let command = format!("analyse suite.epd --variant chess {limit}");
        let result = desk.warns(&command, "suite.epd:5: in chess");
        let positions = result["positions"].as_array().unwrap();
        let solved: Vec<_> = positions.iter().map(|position| &position["solved"]).collect();
        assert_eq!(json!(solved), json!([true, false, false, true, null, null]), "{limit}");
        assert_eq!([&result["solved"], &result["scored"]], [2, 4]);
        let first = &positions[0];
        assert_eq!(json!([first["id"], first["bm"]]), json!(["mate; in one", ["a1a8"]]));
        let (text, _) = desk.run(&command);
        for part in ["bm Ra8#: solved", "Solved 2 of 4 positions", "Not solved: other, line 3."] {
            assert!(text.contains(part), "{text}");
        }
    }
}

#[test]
fn a_solution_is_found_with_the_nodes_that_it_is_said_to_take() {
    let desk = Desk::new();
    desk.write("suite.epd", "r3k3/8/8/3N4/8/8/6PP/6K1 w - - bm Nc7+;");
    for search in ["mcts", "pvs"] {
        let solve = |nodes: u64| {
            let options = format!("--variant chess --search {search} --threads 1");
            desk.json(&format!("analyse suite.epd {options} --nodes {nodes}"))["positions"][0]
                .take()
        };
        let long = solve(5000);
        let nodes = long["solved_nodes"].as_u64().unwrap();
        assert!((1..long["nodes"].as_u64().unwrap()).contains(&nodes), "{long}");
        assert_eq!(solve(nodes)["solved"], true);
    }
}

/// Waits for the first of the output, presses Ctrl-C, and gives all of it.
fn output_of_interrupted(mut running: Running) -> Value {
    let mut stdout = running.0.stdout.take().unwrap();
    let mut bytes = vec![0];
    stdout.read_exact(&mut bytes).unwrap();
    assert_eq!(running.interrupt(), Some(1));
    stdout.read_to_end(&mut bytes).unwrap();
    serde_json::from_slice(&bytes).unwrap()
}

#[test]
fn answers_are_printed_as_they_come_and_outlast_ctrl_c() {
    let desk = Desk::new();
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq -";
    desk.write("suite.epd", [BACK_RANK, start, MORPHY].join("\n"));
    let running = desk.spawn(&format!("analyse suite.epd --variant chess {ENDLESS} --json"));
    let result = output_of_interrupted(running);
    assert_eq!(result["positions"].as_array().unwrap().len(), 1);
    assert_eq!(
        json!([result["positions"][0]["bestmove"], result["stopped"]]),
        json!(["a1a8", true])
    );
}

#[test]
fn annotated_games_outlast_ctrl_c_and_replace_no_earlier_result() {
    let desk = Desk::new();
    desk.write("games.pgn", format!("[FEN \"{BACK_RANK}\"]\n1. Ra8# 1-0\n1. e4 *"));
    for kept in ["new.pgn", "new.stopped-1.pgn"] {
        let running = desk.spawn(&format!("analyse games.pgn {ENDLESS} --out new.pgn --json"));
        let result = output_of_interrupted(running);
        assert_eq!(json!([result["out"], result["stopped"]]), json!([kept, true]));
        assert!(desk.read(kept).ends_with("White scores 100.0%} 1-0\n\n"));
    }
}
