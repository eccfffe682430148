//! The commands about one position or variant, such as `show`, `perft`, `analyse` and `play`, and the
//! program's help and messages.

use serde_json::json;

use crate::support::{Desk, STORED_NET, number};

#[test]
fn show_plays_moves_and_reads_games() {
    let desk = Desk::new();
    let shown = desk.json("show --moves 'e4 d7d5 exd5'");
    assert_eq!(shown["fen"], "rnbqkbnr/ppp1pppp/8/3p4/8/8/PPPP1PPP/RNBQKBNR b KQkq - 0 2");
    assert_eq!((&shown["result"], &shown["legal"][0]), (&json!("*"), &json!("a7a5")));
    let repeated = desk.json("show --moves '1. Nf3 Nf6 2. Ng1 Ng8'");
    assert_eq!(
        json!([repeated["result"], repeated["reason"], repeated["legal"]]),
        json!(["1-0", "repetition", []])
    );

    desk.write("proof game.pgn", include_bytes!("../../rules/tests/data/proof-game.pgn"));
    assert_eq!(
        desk.json("show --pgn 'proof game.pgn'")["fen"],
        "1n6/5p1p/2p1p1pq/3p1k1r/1p3n2/1r6/PPPPPPPP/RNBQKBNR w - - 0 27"
    );
    let (_, note) = desk.run("show --fen 'k7/8/8/8/8/8/8/K7 w - -'");
    assert!(note.contains("move 1, in the andernach phase"), "{note}");
}

#[test]
fn perft_counts_on_any_number_of_threads() {
    for threads in [1, 3] {
        assert_eq!(
            Desk::new().json(&format!("perft 4 --variant Standard --threads {threads}"))["nodes"],
            197_281
        );
    }
    assert_eq!(Desk::new().json("perft 0")["nodes"], 1);
}

#[test]
fn analyse_finds_a_mate_by_proof_and_by_search() {
    let desk = Desk::new();
    let position = "analyse --variant chess --fen 'kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1'";
    assert_eq!(desk.json(&format!("{position} --mate 1"))["bestmove"], json!(null));
    let solved = desk.json(&format!("{position} --mate 3"));
    assert_eq!(json!([solved["bestmove"], solved["mate"]]), json!(["a1a6", 2]));
    // The key is a sacrifice that the net dismisses, and other moves win too. So only the root's
    // even share of the visits finds it, after about 15,000 nodes.
    for threads in [1, 2] {
        let searched = desk.json(&format!("{position} --nodes 50000 --threads {threads}"));
        let found = json!([searched["bestmove"], searched["lines"][0]["mate"]]);
        assert_eq!(found, json!(["a1a6", 2]), "on {threads} threads");
    }
}

#[test]
fn the_first_line_is_the_best_move_even_if_that_was_never_tried() {
    // This net tries b3 first, which stalemates Black and so loses. The other move is Ka4.
    let position = "--rule stalemate=win --fen 'K1k/3/3/1P1/3 w - - 5 11'";
    let result =
        Desk::new().json(&format!("analyse --net '{STORED_NET}' {position} --nodes 1 --threads 1"));
    let first = &result["lines"][0];
    assert_eq!(
        json!([result["bestmove"], first["uci"], first["visits"]]),
        json!(["a5a4", "a5a4", 0])
    );
    // Its score is the root's, which the lost move has pulled down from about a half.
    assert!(number(&first["score"]) < 0.3, "{first}");
}

#[test]
fn every_key_of_a_problem_is_listed() {
    let solved =
        Desk::new().json("analyse --variant chess --fen '7k/8/6K1/8/8/8/8/RR6 w - -' --mate 1");
    let mut keys: Vec<_> =
        solved["keys"].as_array().unwrap().iter().map(|key| key["uci"].as_str()).collect();
    keys.sort();
    assert_eq!(keys, [Some("a1a8"), Some("b1b8")]);
}

#[test]
fn analyse_has_the_same_keys_under_either_search() {
    let [mcts, pvs] = ["mcts", "pvs"].map(|search| {
        let result = Desk::new().json(&format!("analyse --nodes 3000 --search {search}"));
        assert_eq!(result["search"], search);
        [&result, &result["lines"][0]]
            .map(|object| object.as_object().unwrap().keys().cloned().collect::<Vec<_>>())
    });
    assert_eq!(mcts, pvs);
}

#[test]
fn mistakes_get_one_clear_message() {
    let desk = Desk::new();
    desk.write("net.safetensors", "not a net");
    desk.write("game.toml", "extends = 'chess'\n\nstart = '4k3/8/8/8/8/8/8/3XK3'");
    desk.write("loop.toml", "extends = './loop.toml'");
    desk.refuses(
        "show --fen '8/8/8/8/8/8/8/K7 w - - 0 1'",
        "Black has 0 kings; give it exactly one",
    );
    desk.refuses(
        "show --variant anti-andernach --moves Nf3",
        "move 1. \"Nf3\" is illegal: the piece would change colour",
    );
    desk.refuses("show --variant andernack", "did you mean \"andernach\"?");
    desk.refuses("perft 1 --rule phase_lenght=3", "did you mean \"phase_length\"?");
    desk.refuses(
        "analyse --net net.safetensors --nodes 1",
        "net.safetensors: it is damaged, or is no checkpoint",
    );
    desk.refuses("status .", "is not a run");
    desk.refuses("variants game.toml", "game.toml:3: the start has an unknown piece 'X'");
    desk.refuses("variants loop.toml", "loop.toml extends itself");
}

#[test]
fn variants_are_listed_and_explained() {
    let desk = Desk::new();
    let list = desk.json("variants");
    let general = list["variants"]
        .as_array()
        .unwrap()
        .iter()
        .filter(|variant| variant["engine"] == "general");
    assert_eq!((list["variants"].as_array().unwrap().len(), general.count()), (8, 3));
    desk.write(
        "turncoats.toml",
        "\u{feff}extends = 'Nachtmahr'\r\n[rules]\r\nphases = ['andernach']\r\n",
    );
    let (text, _) = desk.run("variants turncoats.toml");
    assert!(
        text.contains("A piece that captures changes colour")
            && text.contains("O, the rose, leaps again"),
        "{text}"
    );
    let (_, notes) = desk.run("analyse --variant turncoats.toml --nodes 10");
    assert!(notes.contains("no net") && notes.contains("turncoats"), "{notes}");
}

#[test]
fn every_command_has_an_example_in_its_help() {
    let desk = Desk::new();
    let (help, _) = desk.run("-h");
    let commands = help
        .lines()
        .skip_while(|line| *line != "Commands:")
        .skip(1)
        .take_while(|line| !line.is_empty());
    let names: Vec<&str> = commands
        .filter(|line| !line.starts_with("   "))
        .filter_map(|line| line.split_whitespace().next())
        .collect();
    assert!(names.len() > 10);
    for name in names.into_iter().filter(|&name| name != "help") {
        assert!(
            desk.run(&format!("{name} --help")).0.contains(&format!("\n  andernach {name}")),
            "{name}"
        );
    }
}

#[test]
fn a_missing_compiler_is_named() {
    let script = concat!(env!("CARGO_MANIFEST_DIR"), "/scripts/libtorch");
    let output =
        std::process::Command::new(script).env("CXX", "no-such-compiler").output().unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(String::from_utf8_lossy(&output.stderr).contains("need a C++ compiler"));
}

#[test]
fn play_takes_moves_back_and_says_why_one_is_illegal() {
    let desk = Desk::new();
    desk.write("typed", "Nf3\r\na3\nundo\nundo\nh3\n");
    let mut command = desk.command("play --variant anti-andernach --level 2 --json");
    let output = command.stdin(std::fs::File::open(desk.path("typed")).unwrap()).output().unwrap();
    let stderr = String::from_utf8_lossy(&output.stderr);
    let result = String::from_utf8_lossy(&output.stdout);
    assert!(
        stderr.contains("would change colour and attack") && stderr.contains("no move of yours"),
        "{stderr}"
    );
    assert!(
        stderr.matches("The bot plays").count() == 2 && result.contains("1. h3(=bP) "),
        "{stderr}{result}"
    );
}

#[test]
fn every_builtin_net_beats_the_random_player() {
    let desk = Desk::new();
    for variant in desk.json("variants")["variants"].as_array().unwrap() {
        let result = desk.json(&format!(
            "match builtin random --variant {} --games 20 --nodes 50 --seed 1",
            variant["name"]
        ));
        // In Super-Andernach even random play nearly always draws.
        let is_drawn = variant["name"] == "super-andernach" && result["losses"] == 0;
        assert!(result["score"].as_f64() > Some(0.7) || is_drawn, "{variant} {result}");
        let (_, warnings) = desk.run(&format!("analyse --variant {} --nodes 1", variant["name"]));
        assert_eq!(warnings, "");
    }
}

#[test]
fn doctor_and_train_agree_on_whether_this_build_can_train() {
    let desk = Desk::new();
    let checks = desk.json("doctor")["checks"].clone();
    assert_eq!(
        (&checks[1]["name"], checks[1]["mend"].is_null()),
        (&json!("libtorch"), cfg!(feature = "torch"))
    );
    if !cfg!(feature = "torch") {
        desk.refuses("train --run r --steps 1", "built without libtorch, which training needs");
    }
    assert!(desk.run("completions bash").0.contains("--sample-plies"));
}
