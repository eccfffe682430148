//! What the measurements say in words: proofs, verdicts and the shipped openings.

use crate::support::{Desk, number};

/// White mates with 1. Zd5.
pub const BROKEN_GAME: &str = r#"
extends = "chess"
start = "rzbqkbzr/pppppppp/8/8/8/8/PPPPPPPP/RZBQKBZR w KQkq - 0 1"
pawn.promotion = "QRBZ"
pieces.Z = { name = "nightrider-camel", moves = "NNC" }
"#;

#[test]
fn a_mate_in_one_is_the_verdict() {
    let desk = Desk::new();
    desk.write("broken.toml", BROKEN_GAME);
    let verdict = "White wins by force, within 1 move: 1. Zd5#";
    assert!(desk.run("variants broken.toml").0.contains(verdict));
    let result = desk
        .json("balance --variant broken.toml --net uniform --games 20 --nodes 60 --seed 1 --out b");
    assert_eq!(result["verdict"], verdict);
    assert_eq!(result["forced_win"]["winner"], "white");
    assert_eq!(result["rule_sets"][0]["short_wins"]["lines"][0]["plies"], 1);
    let page = desk.read("b/report.html");
    assert!(page.contains("Z, the nightrider-camel, ") && !page.contains("NaN"));
}

#[test]
fn a_verdict_names_a_start_that_is_not_the_usual_one() {
    let desk = Desk::new();
    let verdict = |start: &str| {
        let command = format!("balance --variant chess --games 4 --nodes 4 {start}");
        desk.json(&command)["verdict"].as_str().unwrap().to_owned()
    };
    assert_eq!(
        verdict("--moves 'f3 e5 g4'"),
        "Black wins by force after 1. f3 e5 2. g4, within 1 move: 2... Qh4#"
    );
    let fen = "4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - 0 1";
    assert!(verdict(&format!("--fen '{fen}'")).contains(&format!("favoured from {fen}: ")));
    assert!(verdict("").contains("favoured: "));
}

#[test]
fn with_no_source_the_shipped_games_are_counted_past_the_first_phase() {
    let desk = Desk::new();
    let result = desk.json("openings");
    assert!(result["games"] == 12_800 && number(&result["depth"]) > 16.0);
    desk.refuses("openings --variant chess", "give a SOURCE or a --net");
}

#[test]
fn the_shipped_games_try_every_first_move_and_say_that_it_was_forced() {
    let desk = Desk::new();
    let result = desk.json("openings --depth 1");
    let moves = result["moves"].as_array().unwrap();
    assert_eq!(moves.len(), 20);
    assert!(moves.iter().all(|mv| number(&mv["forced"]) >= 400.0));
    assert!(desk.run("openings --depth 1").0.contains("In 8,800 games the move here was forced"));
}

#[test]
fn a_forced_move_counts_towards_its_score_but_not_its_share() {
    let desk = Desk::new();
    let forced = |game: &str| format!("[ForcedPlies \"1\"]\n\n{game}\n\n");
    let chosen = "1. e4 e5 1-0\n\n1. e4 d5 1-0\n\n1. d4 d5 1-0\n\n1. c4 d5 1-0\n\n";
    desk.write("games.pgn", forced("1. e4 e5 0-1") + &forced("1. a3 e5 0-1").repeat(5) + chosen);

    let result = desk.json("openings games.pgn");
    let figures = |san: &str| {
        let found = result["moves"].as_array().unwrap().iter().find(|mv| mv["san"] == san);
        ["games", "forced", "share", "white_score"].map(|key| number(&found.unwrap()[key]))
    };
    assert_eq!(figures("e4"), [3.0, 1.0, 0.5, 2.0 / 3.0]);
    assert_eq!(figures("a3"), [5.0, 5.0, 0.0, 0.0]);
    assert_eq!(number(&result["diversity"][0]["entropy"]), 1.5);
    let (text, _) = desk.run("openings games.pgn");
    assert!(text.contains("The most played move is 1. e4"), "{text}");
    assert!(text.contains("In 6 games the move here was forced"), "{text}");
    assert_eq!(desk.json("openings games.pgn --moves a3")["moves"][0]["forced"], 0);

    desk.run("openings games.pgn --out tree");
    let tree = desk.read("tree/openings.pgn").replace('\n', " ");
    assert!(tree.contains(" 1. e4 {2 games, and 1 forced, White 66.7%}"), "{tree}");
    assert!(tree.contains("(1. a3 {0 games, and 5 forced, White 0.0%}"), "{tree}");
}

#[test]
fn forced_games_are_still_known_as_such_when_they_are_read_back() {
    let desk = Desk::new();
    desk.run("openings --net builtin --moves e4 --games 2 --nodes 2 --seed 1 --out tried");
    let result = desk.json("openings tried/games.pgn --moves e4");
    let moves = result["moves"].as_array().unwrap();
    assert_eq!(moves.len(), 20);
    assert!(moves.iter().all(|mv| mv["forced"] == mv["games"]));
    // Both common positions had their move forced, and the later ones are too rare to measure.
    assert!(result["diversity"].as_array().unwrap().is_empty());
    assert!(!desk.run("openings tried/games.pgn --moves e4").0.contains("most played move is"));
}

#[test]
fn the_luckiest_of_many_rare_moves_does_not_head_the_list() {
    let desk = Desk::new();
    let games = |san: &str, wins: usize, losses: usize| {
        format!("1. {san} 1-0\n").repeat(wins) + &format!("1. {san} 0-1\n").repeat(losses)
    };
    let rare = "a3 a4 b3 b4 c3 d3 e3 f3 h3 h4 Na3 Nc3 Nf3 Nh3".split(' ');
    let others: String = rare.map(|san| games(san, 12, 16)).collect();
    let random = "[RandomPlies \"1\"]\n\n1. e4 e5 1-0\n\n";
    desk.write("games.pgn", games("g3", 17, 5) + &games("d4", 75, 75) + &others + random);
    assert_eq!(desk.json("openings games.pgn")["moves"][0]["san"], "d4");
    assert!(desk.run("openings games.pgn").0.contains("564 of the 565 games chose a move"));
}
