//! Tables of games and positions, and analysis of whole files. Parquet is read back in python/tests.

use serde_json::{Value, json};

use crate::support::{Desk, number};

#[test]
fn a_table_has_a_row_for_each_game_or_position() {
    let desk = Desk::new();
    desk.write("two.pgn", "1. e4 d5 2. exd5 1-0\n\n1. Nf3 *\n");
    assert_eq!(desk.json("export two.pgn --out games.CSV")["rows"], 2);
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
    let first = format!("0,,{start},e2e4 d7d5 e4d5,3,0,1-0,1,");
    assert_eq!(desk.read("games.CSV").lines().nth(1).unwrap(), first);

    assert_eq!(desk.json("export two.pgn --positions --out positions.jsonl")["rows"], 4);
    let last: Value = desk.read("positions.jsonl").lines().last().unwrap().parse().unwrap();
    let expected = json!({
        "game": 1, "generation": null, "ply": 0, "fen": start, "phase": "andernach", "move": "g1f3",
        "random": false, "result": "*", "white_score": null, "value": null, "policy_moves": null,
        "policy": null,
    });
    assert_eq!(last, expected);
    desk.refuses("export two.pgn --positions --out games.pgn", "--positions needs a table");
}

#[test]
fn a_table_replaces_only_an_earlier_export() {
    let desk = Desk::with_fixtures();
    for extension in ["csv", "jsonl", "parquet"] {
        desk.run(&format!("export run --out ours.{extension}"));
        desk.run(&format!("export run --positions --out ours.{extension}"));
        desk.write(&format!("mine.{extension}"), "game,my notes\n");
        desk.refuses_harmlessly(&format!("export run --out mine.{extension}"), "did not write");
    }
}

#[cfg(feature = "torch")]
#[test]
fn targets_stay_while_the_disk_budget_has_room() {
    let desk = Desk::new();
    // Each stop is a save, at which the earlier targets have left the small window.
    for _ in 0..3 {
        desk.run("train --run r --steps 40 --threads 1 --seed 1 --set learner.window=0.01");
    }
    let whole = desk.json("export r --positions --out whole.csv");
    assert!(whole["without_targets"].is_null(), "{whole}");

    let oldest = desk.files("r/targets").into_keys().next().unwrap();
    desk.delete(&format!("r/targets/{}", oldest.display()));
    let lean = desk.warns("export r --positions --out lean.csv", "a larger budget.disk_mb");
    assert!(number(&lean["without_targets"]) > 0.0 && lean["rows"] == whole["rows"], "{lean}");
}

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
    let fens = ["kbK5/pp6/1P6/8/8/8/8/R7 w - -", "7k/8/6K1/8/8/8/8/RR6 w - -"];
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
    let result =
        desk.warns(&format!("{command} --out new.pgn"), "variations and marks are not copied");
    let marks: Vec<_> =
        result["games"][0]["moves"].as_array().unwrap().iter().map(|it| &it["mark"]).collect();
    assert_eq!(json!([marks[2], marks[3], result["skipped"]]), json!(["blunder", null, 1]));
    let annotated = desk.read("new.pgn");
    for part in ["[White \"Fool\"]", "{my idea}", "2. g4 $4", "White scores 0.0%; blunder", "0-1"] {
        assert!(annotated.contains(part), "{annotated}");
    }
    assert_eq!(desk.run(command).0, annotated);

    desk.run(&format!("{command} --out new.pgn"));
    desk.refuses_harmlessly("analyse new.pgn --nodes 1 --out new.pgn", "is being read");
    desk.refuses_harmlessly("analyse new.pgn --nodes 1 --out games.pgn", "did not write");
}
