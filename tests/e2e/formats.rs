//! Files of each released format version, in `tests/fixtures`. They must open for good.
//!
//! Each was made by that release. A report has the command that made it. To keep them small, the
//! runs of the study and the sweep have lost all but their config, last progress and newest net,
//! and only `resume/` is left of the study's inner folders and of the `builtin-*` measurements.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Desk, number, released_net};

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
fn a_stored_measurement_resumes() {
    let (desk, _) = fixtures_and_expected();
    let before = desk.files("balance/resume");
    assert_eq!(desk.json("balance --net run --games 10 --nodes 4 --out balance")["games"], 10);
    assert!(
        desk.files("balance/resume") == before && before.contains_key(Path::new("balance.json"))
    );
}

fn stored_json(desk: &Desk, name: &str) -> Value {
    serde_json::from_str(&desk.read(name)).unwrap()
}

#[test]
fn a_stored_balance_report_gives_its_figures_again_and_grows() {
    let desk = Desk::with_fixtures();
    let command = "balance --net run --nodes 4 --out balance-report";
    let stored = stored_json(&desk, "balance-report/balance.json");
    let read = desk.json("openings balance-report");
    let again = desk.json(&format!("{command} --games 10"));
    for key in ["games", "white_wins", "draws", "black_wins"] {
        assert_eq!([&read[key], &again[key]], [&stored[key]; 2], "{key}");
    }
    assert_eq!(again["mean_plies"], number(&stored["mean_plies"]));
    let games = desk.read("balance-report/games.pgn");
    assert_eq!(desk.json(&format!("{command} --games 12"))["games"], 12);
    assert!(desk.read("balance-report/games.pgn").starts_with(&games));
}

#[test]
fn stored_measurements_by_a_builtin_net_go_on_with_the_net_that_began_them() {
    let desk = Desk::with_fixtures();
    let commands = [
        ("balance", "balance --games 3 --nodes 4"),
        ("openings", "openings --net builtin --games 0 --book 16 --book-nodes 20"),
    ];
    for (name, command) in commands {
        let terms = |folder| stored_json(&desk, &format!("{folder}/resume/{name}.json"));
        let stored = terms(format!("builtin-{name}"));
        let resumed = desk.json(&format!("{command} --out builtin-{name}"));
        let fresh = desk.json(&format!("{command} --out fresh-{name}"));
        assert_eq!(resumed["nets"][0]["checksum"], stored["nets"][0]);
        assert_ne!(fresh["nets"][0]["checksum"], stored["nets"][0]);
    }
}

#[test]
fn measurements_are_played_as_the_release_played_them() {
    let desk = Desk::with_fixtures();
    let net = released_net("neo-andernach");
    let command = "balance --games 2 --nodes 4 --seed 1";
    let stored = desk.json(&format!("{command} --out builtin-balance"));
    let fresh = desk.json(&format!("{command} --net '{net}'"));
    assert_eq!(fresh["mean_plies"], stored["mean_plies"]);
}

#[test]
fn a_stored_games_file_that_its_owner_has_annotated_is_kept() {
    let desk = Desk::with_fixtures();
    let games = desk.read("balance-report/games.pgn");
    desk.write("balance-report/games.pgn", games.replacen(" 2. ", " {dubious} 2. ", 1));
    desk.refuses_harmlessly("balance --net run --nodes 4 --out balance-report", "games.pgn");
}

#[test]
fn a_stored_book_and_its_forced_moves_are_read_back_and_the_book_grows() {
    let desk = Desk::with_fixtures();
    let command = "openings --net run --games 2 --nodes 4 --book-nodes 20 --out openings";
    let stored = stored_json(&desk, "openings/openings.json");
    for name in ["book", "openings", "games"] {
        desk.run(&format!("show --variant variant.toml --pgn openings/{name}.pgn"));
    }
    desk.run(
        "match random random --games 2 --variant variant.toml --openings openings/balanced.epd",
    );
    desk.run(&format!("{command} --book 8"));
    let again = stored_json(&desk, "openings/openings.json");
    assert_eq!([&again["book"], &again["forced"]], [&stored["book"], &stored["forced"]]);
    assert!(again["warnings"].to_string().contains("drew one move more"));

    desk.run(&format!("{command} --book 30"));
    let lines = |result: &Value| -> Vec<Value> {
        result["book"].as_array().unwrap().iter().map(|position| position["line"].clone()).collect()
    };
    let grown = lines(&stored_json(&desk, "openings/openings.json"));
    assert!(grown.len() >= 30 && lines(&stored).iter().all(|line| grown.contains(line)));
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
    assert_eq!(desk.json("export run --out export.pgn")["games"], expected["games"]);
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
const STUDY: &str = "study --variant variant.toml --time 0.5s --nets 2 --nodes 400 --out study";

#[cfg(feature = "torch")]
#[test]
fn a_stored_study_gives_its_findings_again_with_no_more_training() {
    let desk = Desk::with_fixtures();
    // Even a run that no longer knows how long it has trained.
    desk.delete("study/1-tiny/run-1/progress");
    let stored = stored_json(&desk, "study/study.json");
    let runs = ["study/1-tiny/run-1", "study/1-tiny/run-2"];
    let before = runs.map(|run| desk.files(run));
    let again = desk.json(STUDY);
    for part in ["sizes", "balance/nets", "balance/cells", "openings/forced", "main_lines"] {
        let part = format!("/findings/0/{part}");
        assert_eq!(again.pointer(&part).unwrap(), stored.pointer(&part).unwrap(), "{part}");
    }
    assert!(runs.map(|run| desk.files(run)) == before);
}

#[cfg(feature = "torch")]
#[test]
fn a_studys_main_lines_are_not_credited_to_other_nets() {
    let desk = Desk::with_fixtures();
    let name = "study/1-tiny/resume/lines.json";
    let mut lines = stored_json(&desk, name);
    lines["checksums"] = json!(["0000000000000001", "0000000000000002"]);
    lines["lines"] = json!([]);
    desk.write(name, lines.to_string());
    let finding = desk.json(STUDY)["findings"][0].clone();
    assert_ne!(finding["main_lines"]["lines"], json!([]));
    assert_eq!(stored_json(&desk, name)["checksums"][0], finding["balance"]["nets"][0]["checksum"]);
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
