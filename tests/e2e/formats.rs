//! Files of each released format version, in `tests/fixtures`. They must open for good.
//!
//! Each was made by that release. A report has the command that made it. To keep them small, the
//! runs of the study and the sweep have lost all but their config, last progress and newest net,
//! and only `resume/` is left of the study's inner folders and of the `builtin-*` measurements.

use std::fs;

use serde_json::{Value, json};

use crate::support::{Desk, number};

fn fixtures_and_expected() -> (Desk, Value) {
    let desk = Desk::with_fixtures();
    let expected = serde_json::from_str(&desk.read("expected.json")).unwrap();
    (desk, expected)
}

#[test]
fn a_stored_run_has_its_games_and_its_net_gives_the_same_value() {
    let (desk, expected) = fixtures_and_expected();
    assert_eq!(desk.json("status run")["games"], expected["games"]);
    assert_eq!(desk.json("openings run")["white_wins"], expected["white_wins"]);
    let net = andernach_players::checkpoints::newest(
        &andernach_store::Run::open(&desk.path("run")).unwrap(),
        &|_| (),
    )
    .unwrap();
    let game = andernach_rules::Game::new(&net.variant);
    let value =
        andernach_network::LoadedNet::new(Some(&net)).evaluator().value(&game, &game.survey());
    assert!((f64::from(value.0) - number(&expected["value"])).abs() < 0.001, "{value:?}");
    assert_eq!(desk.json("variants variant.toml"), desk.json("variants run"));
}

#[test]
fn a_stored_net_with_named_inputs_gives_the_same_value_and_policy() {
    let desk = Desk::new();
    desk.put_files("", &desk.files(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v2")));
    let found = desk.json("analyse --net net.safetensors --nodes 0");
    let expected = stored_json(&desk, "expected.json");
    for figure in ["/value", "/lines/0/prior", "/lines/1/prior"] {
        let [found, expected] = [&found, &expected].map(|all| number(all.pointer(figure).unwrap()));
        assert!((found - expected).abs() < 0.001, "{figure}: {found} and {expected}");
    }
}

fn stored_json(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(&desk.read(name)).unwrap()
}

/// Asserts that every stored figure is there, unchanged. Keys may have been added since.
fn assert_has_all(found: &Value, stored: &Value) {
    match (found, stored) {
        (Value::Object(found), Value::Object(stored)) => {
            stored.iter().for_each(|(key, value)| assert_has_all(&found[key], value));
        }
        (Value::Array(found), Value::Array(stored)) => {
            assert_eq!(found.len(), stored.len());
            found.iter().zip(stored).for_each(|(found, stored)| assert_has_all(found, stored));
        }
        _ => assert_eq!(found, stored),
    }
}

/// What the refusal to continue another player's measurement says.
const PLAYER_IS_GONE: &str = "whose search played differently";

/// The result of a command that must change no file, and say so.
fn read_back(desk: &Desk, command: &str) -> Value {
    let before = desk.files("");
    let (text, notes) = desk.run(&format!("{command} --json"));
    assert!(desk.files("") == before && notes.contains("it was only read"), "{command}\n{notes}");
    serde_json::from_str(&text).unwrap()
}

#[test]
fn a_stored_balance_report_gives_its_figures_again_and_does_not_grow() {
    let desk = Desk::with_fixtures();
    let command = "balance --net run --nodes 4 --out balance-report";
    let stored = stored_json(&desk, "balance-report/balance.json");
    let read = desk.json("openings balance-report");
    let again = read_back(&desk, &format!("{command} --games 10"));
    for key in ["games", "white_wins", "draws", "black_wins"] {
        assert_eq!([&read[key], &again[key]], [&stored[key]; 2], "{key}");
    }
    assert_eq!(again["mean_plies"], number(&stored["mean_plies"]));
    desk.refuses_harmlessly(&format!("{command} --games 12"), PLAYER_IS_GONE);
    desk.refuses_harmlessly(&format!("{command} --games 10 --search pvs"), "in its sampling");

    // This one has no results yet, but only its saved games.
    let unfinished = "balance --net run --games 10 --nodes 4 --out balance";
    assert_eq!(read_back(&desk, unfinished)["games"], 10);
    desk.write("balance/resume/rules0-net0-nodes4/0000000000.games", "damaged");
    desk.refuses_harmlessly(unfinished, "0000000000.games is damaged");
}

#[test]
fn stored_measurements_by_a_former_builtin_net_are_read_without_it() {
    let desk = Desk::with_fixtures();
    let commands = [
        ("balance", "balance --nodes 4 --games", 2),
        ("openings", "openings --net builtin --games 0 --book-nodes 20 --book", 8),
    ];
    for (name, command, size) in commands {
        let stored = stored_json(&desk, &format!("builtin-{name}/resume/{name}.json"));
        let read = read_back(&desk, &format!("{command} {size} --out builtin-{name}"));
        assert_eq!(read["nets"][0]["checksum"], stored["nets"][0]);
        assert!(read["warnings"].to_string().contains("not the builtin net of this version"));
        desk.refuses_harmlessly(&format!("{command} 100 --out builtin-{name}"), PLAYER_IS_GONE);
    }
}

#[test]
fn stored_measurements_in_which_builtin_had_no_net_are_read_without_learning_one() {
    let desk = Desk::with_fixtures();
    let terms = "--variant variant.toml --nodes 4 --games 2";
    let balance = format!("balance {terms} --compare stalemate=win --out builtin-no-net");
    assert_eq!(read_back(&desk, &balance)["cells"][1]["games"], 2);
    let played =
        read_back(&desk, &format!("match builtin random {terms} --out builtin-no-net-match"));
    assert_eq!(played["games"], 2);
    assert_eq!(desk.json("learn")["learned"], json!([]));
}

#[test]
fn a_stored_measurement_with_no_net_is_read_as_such_though_its_game_now_has_one() {
    let desk = Desk::with_fixtures();
    let command = "balance --variant atomic --nodes 4 --games 2 --out atomic";
    desk.run(&format!("{command} --sample-plies 20 --seed 1"));
    // Give the folder the terms that 0.1.0 stored, with atomic in place of their game.
    let mut terms = stored_json(&desk, "builtin-no-net/resume/balance.json");
    for key in ["rules", "position"] {
        terms[key] = stored_json(&desk, "atomic/resume/balance.json")[key].take();
    }
    desk.write("atomic/resume/balance.json", terms.to_string());
    let read = read_back(&desk, command);
    assert!(read["warnings"].to_string().contains("played with no net"), "{read}");
}

#[test]
fn a_stored_match_gives_its_figures_again_and_does_not_grow() {
    let desk = Desk::with_fixtures();
    let command = "match builtin alphabeta --nodes 4 --max-plies 12 --out match";
    let again = read_back(&desk, &format!("{command} --games 4"));
    let mut stored = stored_json(&desk, "match/match.json");
    stored.as_object_mut().unwrap().remove("format");
    for (key, value) in stored.as_object().unwrap() {
        assert_eq!(again[key], *value, "{key}");
    }
    desk.refuses_harmlessly(&format!("{command} --games 6 --pgn more.pgn"), PLAYER_IS_GONE);
    desk.refuses_harmlessly(&command.replace("alphabeta", "random"), "differs in its players");
}

#[test]
fn stored_books_and_forced_moves_are_read_back_and_do_not_grow() {
    let desk = Desk::with_fixtures();
    for folder in ["openings", "forced"] {
        let command = format!("openings --net run --nodes 4 --book-nodes 20 --out {folder}");
        let stored = stored_json(&desk, &format!("{folder}/openings.json"));
        for name in ["book", "openings", "games"] {
            desk.run(&format!("show --variant variant.toml --pgn {folder}/{name}.pgn"));
        }
        let suite = format!("--variant variant.toml --openings {folder}/balanced.epd");
        desk.run(&format!("match random random --games 2 {suite}"));

        let again = read_back(&desk, &format!("{command} --games 2 --book 8"));
        for key in ["games", "moves", "confirmation"] {
            assert_has_all(&again["forced"][key], &stored["forced"][key]);
        }
        desk.refuses_harmlessly(&format!("{command} --games 2 --book 30"), PLAYER_IS_GONE);
        desk.refuses_harmlessly(&format!("{command} --games 3 --book 8"), PLAYER_IS_GONE);
        desk.refuses_harmlessly(&format!("openings run --out {folder}"), PLAYER_IS_GONE);
    }
}

#[test]
fn stored_pgn_files_are_read_and_written_again() {
    let (desk, expected) = fixtures_and_expected();
    for (name, games) in [("export.pgn", 3), ("match.pgn", 2)] {
        let read = desk.json(&format!("openings {name} --variant variant.toml"));
        assert_eq!([&read["games"], &read["skipped"]], [games, 0]);
    }
    desk.run("match random random --games 2 --variant variant.toml --pgn match.pgn");
    assert_eq!(desk.json("openings match.pgn --variant variant.toml")["games"], 4);
    assert_eq!(desk.json("export run --out again.pgn")["games"], expected["games"]);
}

#[test]
fn a_stored_beacon_and_heartbeat_are_read() {
    let desk = Desk::with_fixtures();
    desk.put_files("run", &desk.files("signals"));
    let run = andernach_store::Run::open(&desk.path("run")).unwrap();
    let (_, beacon) = run.beacon().unwrap().unwrap();
    let workers = run.remote_workers().unwrap();
    assert!(workers.len() == 1 && beacon.cursors.contains_key(&workers[0].name));
}

#[cfg(feature = "torch")]
#[test]
fn a_stored_study_gives_its_findings_again_and_does_not_grow() {
    let desk = Desk::with_fixtures();
    let study = "study --variant variant.toml --nodes 400 --out study";
    let same = format!("{study} --time 0.5s --nets 2");
    assert_eq!(read_back(&desk, &same), stored_json(&desk, "study/study.json"));
    assert_eq!(desk.run(&same).0.trim_end(), desk.read("study/report.md").trim_end());
    for more in
        ["--time 1s --nets 2", "--time 0.5s --nets 3", "--time 0.5s --nets 2 --compare chess"]
    {
        desk.refuses_harmlessly(&format!("{study} {more}"), PLAYER_IS_GONE);
    }
    desk.refuses_harmlessly(&format!("{same} --set learner.uses=2"), "learner.uses from 1");
}

#[cfg(feature = "torch")]
#[test]
fn a_stored_sweep_is_rated_again_with_no_more_training() {
    let desk = Desk::with_fixtures();
    let before = desk.files("sweep");
    let result = desk.json(
        "sweep --variant variant.toml --set network.kind=resnet --set network.blocks=1 \
         --set network.channels=8 --try learner.uses=2 --cpu-time 0.3s --games 2 --nodes 2 --out sweep",
    );
    assert_eq!(result["ratings"].as_array().unwrap().len(), 2);
    desk.delete("sweep/sweep-times.json");
    assert!(desk.files("sweep") == before);
}

#[cfg(feature = "torch")]
#[test]
fn a_stored_run_trains_on_and_a_stored_resnet_plays() {
    let (desk, expected) = fixtures_and_expected();
    let (_, notes) = desk.run("train --run run --steps 2 --threads 1");
    let status = desk.json("status run");
    assert!(
        notes.is_empty()
            && number(&status["steps"]) == number(&expected["steps"]) + 2.0
            && number(&status["window"]) > 0.0,
        "{notes}"
    );
    desk.run("analyse --net resnet.safetensors --nodes 10");
}

#[test]
fn a_newer_format_says_so() {
    let (desk, _) = fixtures_and_expected();
    let net = desk.json("status run")["net"].as_str().unwrap().to_owned();
    let mut bytes = fs::read(desk.path(&net)).unwrap();
    let mark = br#"\"format\":1"#;
    let at = bytes.windows(mark.len()).position(|window| window == mark).unwrap();
    bytes[at + mark.len() - 1] = b'7';
    desk.write(&net, bytes);
    desk.refuses(
        "analyse --net run --nodes 1",
        "format version 7, and this andernach reads up to 1; upgrade",
    );
    desk.write("run/run.json", json!({ "format": 7 }).to_string());
    desk.refuses("status run", "run.json has format version 7");
}
