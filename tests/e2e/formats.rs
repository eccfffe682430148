//! Files of each released format version, in `tests/fixtures`. They must open for good.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use crate::support::{Desk, number};

fn desk() -> (Desk, Value) {
    let (desk, fixtures) = (Desk::new(), concat!(env!("CARGO_MANIFEST_DIR"), "/tests/fixtures/v1"));
    for (name, bytes) in desk.files(fixtures) {
        let path = desk.path("").join(name);
        fs::create_dir_all(path.parent().unwrap()).and_then(|()| fs::write(path, bytes)).unwrap();
    }
    let expected = serde_json::from_str(&desk.read("expected.json")).unwrap();
    (desk, expected)
}

#[test]
fn a_stored_run_has_its_games_and_its_net_gives_the_same_value() {
    let (desk, expected) = desk();
    assert_eq!(desk.json("status run")["games"], expected["games"]);
    assert_eq!(desk.json("openings run")["white_wins"], expected["white_wins"]);
    let net = andernach_selfplay::nets::newest(
        &andernach_store::Run::open(&desk.path("run")).unwrap(),
        &|_| (),
    )
    .unwrap();
    let game = andernach_rules::Game::new(&net.variant);
    let value = andernach_network::Brain::new(Some(&net)).evaluator().value(&game, &game.survey());
    assert!((f64::from(value.0) - number(&expected["value"])).abs() < 0.001, "{value:?}");
    assert_eq!(desk.json("variants variant.toml"), desk.json("variants run"));
}

#[test]
fn a_stored_measurement_resumes() {
    let (desk, _) = desk();
    let before = desk.files("balance/resume");
    assert_eq!(desk.json("balance --net run --games 10 --nodes 4 --out balance")["games"], 10);
    assert!(
        desk.files("balance/resume") == before && before.contains_key(Path::new("balance.json"))
    );
}

#[cfg(feature = "torch")]
#[test]
fn a_stored_run_trains_on_and_a_stored_resnet_plays() {
    let (desk, expected) = desk();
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
    let (desk, _) = desk();
    let net = desk.json("status run")["net"].as_str().unwrap().to_owned();
    let (mut bytes, mark) = (fs::read(desk.path(&net)).unwrap(), br#"\"format\":1"#);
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
