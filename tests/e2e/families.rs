//! Games with other goals, kings and moves, from their definition to a report.

use crate::support::Desk;

const INI: &str = "[coffee:crazyhouse]\nmustCapture = true\n\n[ducks:chess]\nwallingRule = duck\n";

#[test]
fn an_ini_file_is_listed_played_and_written_as_toml() {
    let desk = Desk::new();
    desk.write("games.ini", INI);
    let sections = &desk.json("variants games.ini")["sections"];
    assert_eq!(sections[0]["playable"], true);
    assert_eq!(sections[1]["why"], "games.ini:5: [ducks]: andernach lacks the rule of wallingRule");
    desk.refuses("show --variant games.ini", "choose one, as in games.ini:coffee");
    desk.refuses("show --variant games.ini:ducks", "lacks the rule of wallingRule");

    desk.write("coffee.toml", desk.run("variants games.ini:coffee --toml").0);
    for variant in ["games.ini:coffee", "coffee.toml"] {
        let shown = desk.json(&format!("show --variant {variant} --moves 'e4 d5 exd5'"));
        assert_eq!(shown["fen"], "rnbqkbnr/ppp1pppp/8/3P4/8/8/PPPP1PPP/RNBQKBNR[P] b KQkq - 0 2");
        assert_eq!(shown["san"], serde_json::json!(["Qxd5"]));
    }
}

#[test]
fn a_game_is_written_as_a_section_or_the_missing_rule_is_named() {
    let desk = Desk::new();
    let written = desk.json("variants atomic --rule must_capture=true --ini");
    let section = written["ini"].as_str().unwrap();
    assert!(section.starts_with("[my-atomic:chess]\n") && section.contains("mustCapture = true"));
    desk.refuses("variants circe --ini", "it lacks rebirth");
    desk.refuses("show --variant duck", "that rule is not supported");
}

#[test]
fn a_section_that_is_there_twice_is_played_with_a_warning() {
    let desk = Desk::new();
    desk.write("twice.ini", "[tall:gardner]\n\n[tall:chess]\n");
    let note = "twice.ini:3: [tall]: an earlier section has this name, and is the one played";
    assert_eq!(desk.json("variants twice.ini")["sections"][0]["note"], note);
    let shown = desk.warns("show --variant twice.ini", note);
    assert_eq!(shown["fen"], "rnbqk/ppppp/5/PPPPP/RNBQK w - - 0 1");
}

#[test]
fn the_catalogue_follows_our_games_and_says_how_to_get_a_net() {
    let desk = Desk::new();
    let list = desk.run("variants").0;
    let places = ["bachelor-nearlydouble", "racingkings", "without nets", "5check"];
    assert!(places.map(|text| list.find(text).unwrap()).is_sorted(), "{list}");
    assert!(
        desk.run("variants kingofthehill").0.contains("White wins with a king on d4, e4, d5, e5.")
    );
    assert!(desk.run("analyse --variant 5check --nodes 10").1.contains("\"andernach learn\""));
}

#[test]
fn the_solver_finds_wins_of_every_kind() {
    let desk = Desk::new();
    for (variant, fen, moves, key) in [
        ("crazyhouse", "6rk/6pp/8/8/8/8/8/K7[N] w - -", 1, "N@f7"),
        ("kingofthehill", "k7/8/8/8/8/1K6/8/8 w - -", 2, ""),
        ("atomic", "kn6/p1p5/8/8/8/8/8/1R2K3 w - -", 1, "b1b8"),
        ("3check", "k7/8/8/8/8/8/8/1R2K3 w - - 2+3", 2, ""),
    ] {
        let solved = desk.json(&format!("analyse --variant {variant} --fen '{fen}' --mate 2"));
        assert_eq!(solved["mate"], moves, "{variant}");
        assert!(solved["bestmove"].as_str().unwrap().contains(key), "{solved}");
    }
}

#[cfg(feature = "torch")]
#[test]
fn each_family_trains_and_is_reported_on() {
    let desk = Desk::new();
    let everything = "extends = 'berolina'\nhands.captures = true\nroyal.last = 'K'\n\
                      reach = { squares = 'd4', pieces = 'N' }\npromotion.pieces = { N = 'Q' }\n\
                      rules = { shuffle = true, checks_to_win = 2, phases = 'none:2,andernach' }";
    desk.write("everything.toml", everything);
    for (run, variant) in [("a", "everything.toml"), ("b", "atomic"), ("c", "antichess")] {
        let (_, warnings) = desk
            .run(&format!("train --run {run} --variant {variant} --steps 20 --threads 1 --seed 1"));
        assert!(!warnings.contains("warning"), "{warnings}");
        let games = &desk.json(&format!("status {run}"))["games"];
        let exported = desk.json(&format!("export {run} --out {run}.pgn"));
        assert_eq!((&exported["games"], &exported["skipped"]), (games, &0.into()));
        assert_eq!(desk.json(&format!("openings {run}.pgn"))["skipped"], 0);
        desk.run(&format!("balance --net {run} --games 8 --nodes 8 --seed 1 --out {run}-report"));
        desk.run(&format!("match {run} alphabeta --games 2 --nodes 20 --seed 1"));
    }
    let pgn = desk.read("a-report/games.pgn");
    let starts: std::collections::HashSet<_> =
        pgn.lines().filter(|line| line.starts_with("[FEN")).collect();
    assert!(starts.len() > 4, "{starts:?}");
}

#[cfg(feature = "torch")]
#[test]
fn every_game_of_the_catalogue_trains_and_is_played_by_each_kind_of_player() {
    let desk = Desk::new();
    let small = "--set learner.batch=16 --set selfplay.simulations=2 --set selfplay.candidates=2 \
                 --set selfplay.max_plies=101 --steps 1 --threads 1 --seed 1";
    for name in andernach_rules::Variant::catalogue_names() {
        let status = desk.json(&format!("train --run {name} --variant {name} {small}"));
        assert!(status["steps"].as_u64() >= Some(1), "{status}");
        let players = format!("{name} {name}@search=pvs uniform alphabeta random --gauntlet");
        let terms = "--games 2 --nodes 20 --max-plies 16 --threads 1 --seed 1";
        let played = desk.json(&format!("match {players} {terms}"));
        assert_eq!(played["games"], 8, "{name}");
        let meetings = played["meetings"].as_array().unwrap();
        assert!(meetings.iter().all(|meeting| meeting["forfeits"] == 0), "{played}");
        desk.delete(name);
    }
}
