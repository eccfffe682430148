//! The opening tree that `openings` counts from games.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use crate::support::{Desk, number};

fn counts(result: &Value) -> BTreeMap<String, [u64; 4]> {
    let entry = |mv: &Value| {
        let counts = ["white_wins", "draws", "black_wins", "unfinished"]
            .map(|key| mv[key].as_u64().unwrap());
        (mv["san"].as_str().unwrap().into(), counts)
    };
    result["moves"].as_array().unwrap().iter().map(entry).collect()
}

#[test]
fn counts_equal_those_from_splitting_the_text() {
    let desk = Desk::new();
    desk.run("match random random --games 300 --max-plies 200 --seed 1 --pgn games.pgn");
    let mut expected = BTreeMap::<String, [u64; 4]>::new();
    for moves in desk.read("games.pgn").split("\n\n").filter(|part| part.starts_with("1. ")) {
        let words: Vec<&str> = moves.split_whitespace().collect();
        let column =
            ["1-0", "1/2-1/2", "0-1", "*"].iter().position(|result| Some(result) == words.last());
        expected.entry(words[1].into()).or_default()[column.unwrap()] += 1;
    }
    assert_eq!(expected.values().flatten().sum::<u64>(), 300);
    assert_eq!(counts(&desk.json("openings games.pgn")), expected);
    let text: String = desk.read("games.pgn");
    desk.write(
        "wide.pgn",
        format!("\u{feff}{text}")
            .replace('\n', "\r\n")
            .encode_utf16()
            .flat_map(u16::to_le_bytes)
            .collect::<Vec<_>>(),
    );
    assert_eq!(counts(&desk.json("openings wide.pgn")), expected);
}

#[test]
fn transpositions_merge_only_at_the_same_point_of_the_cycle() {
    let desk = Desk::new();
    desk.write("games.pgn", "1. e4 e5 2. a3 a6 3. h3 1-0\n1. a3 a6 2. e4 e5 3. h3 0-1\n1. e3 e6 2. e4 e5 3. a3 a6 4. h3 1/2-1/2\n");
    let after = |variant| {
        counts(&desk.json(&format!("openings games.pgn --variant {variant} --moves 'e4 e5 a3 a6'")))
            ["h3"]
    };
    assert_eq!((after("neo-andernach"), after("andernach")), ([1, 0, 1, 0], [1, 1, 1, 0]));
}

#[test]
fn three_lucky_games_do_not_head_the_list() {
    let desk = Desk::new();
    desk.write(
        "games.pgn",
        "1. h4 1-0\n".repeat(3) + &"1. e4 1-0\n".repeat(110) + &"1. e4 0-1\n".repeat(90),
    );
    let result = desk.json("openings games.pgn");
    assert_eq!(
        json!([result["moves"][0]["uci"], result["moves"][0]["white_score"]]),
        json!(["e2e4", 0.55])
    );
    let entropy =
        -[3.0, 200.0].map(|games: f64| games / 203.0 * (games / 203.0).log2()).iter().sum::<f64>();
    assert!((number(&result["diversity"][0]["entropy"]) - entropy).abs() < 1e-9);
}

#[test]
fn a_bad_game_is_named_and_the_others_count() {
    let desk = Desk::new();
    desk.write("games.pgn", "1. e4 e5 1-0\n\n1. d4 d5 2. Ke3 0-1\n\n1. c4 1/2-1/2\n\n[Result \"1-0\"]\n\n1. e4 e5 2. Nf3");
    let (text, notes) = desk.run("openings games.pgn");
    assert!(text.contains("2 games, of which"), "{text}");
    assert!(
        notes.contains("game 2: move 2. \"Ke3\" is illegal")
            && notes.contains("game 4: it is cut short after move 2"),
        "{notes}"
    );
    desk.write("empty.pgn", "\n");
    desk.refuses("openings empty.pgn", "there are no games");
    desk.refuses("openings games.pgn --since 5", "widen --since");
}

#[test]
fn beyond_its_memory_the_tree_gets_shallower_and_stays_exact() {
    let desk = Desk::new();
    desk.run("match random random --games 3000 --max-plies 12 --seed 1 --pgn games.pgn");
    let [small, large] = [1, 100].map(|megabytes| {
        desk.json(&format!("openings games.pgn --moves e4 --memory-mb {megabytes}"))
    });
    assert!(
        number(&small["depth"]) < 12.0
            && large["depth"] == 12
            && small["warnings"].to_string().contains("--memory-mb")
    );
    assert!(small["moves"] == large["moves"] && counts(&small).len() > 10);
}
