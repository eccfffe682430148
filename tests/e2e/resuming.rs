//! A run that is stopped, killed or damaged goes on from where it was.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use rand::Rng;

use crate::support::{Desk, number, wait_until};

const EXACT: &str = "--threads 1 --seed 5 --set learner.batch=256";

fn newest(desk: &Desk, folder: &str) -> String {
    format!("{folder}/{}", desk.files(folder).into_keys().next_back().unwrap().display())
}

fn shards_and_nets(desk: &Desk, run: &str) -> [BTreeMap<PathBuf, Vec<u8>>; 2] {
    ["games", "nets"].map(|folder| desk.files(&format!("{run}/{folder}")))
}

/// Each game on disk is counted, and counted once.
fn assert_whole(desk: &Desk, run: &str) {
    let stored = desk.json(&format!("openings {run} --depth 1"));
    let status = desk.json(&format!("status {run}"));
    assert_eq!((&stored["games"], &stored["skipped"]), (&status["games"], &0.into()));
}

#[test]
fn a_run_in_pieces_is_the_same_byte_for_byte() {
    let desk = Desk::new();
    desk.run(&format!("train --run whole --steps 150 {EXACT}"));
    for steps in [37, 1, 62] {
        desk.run(&format!("train --run pieces --steps {steps} {EXACT}"));
    }
    // Killed with shards on disk that its last save knows nothing of.
    let shards = desk.files("pieces/games").len();
    let trainer = desk.spawn(&format!("train --run pieces --steps 50 {EXACT}"));
    wait_until("it has played on", || desk.files("pieces/games").len() > shards);
    drop(trainer);
    let left = 150.0 - number(&desk.json("status pieces")["steps"]);
    desk.run(&format!("train --run pieces --steps {left} {EXACT}"));
    assert!(shards_and_nets(&desk, "whole") == shards_and_nets(&desk, "pieces"));
}

/// Earlier releases doubled a net's width as its run went on, and left its config as it was.
#[test]
fn a_run_that_was_widened_goes_on_at_its_last_width() {
    let desk = Desk::new();
    desk.run(&format!("train --run r --steps 4 --set network.width=256 {EXACT}"));
    let config = newest(&desk, "r/config");
    let text = desk.read(&config).replace("width = 256", "width = 128");
    desk.write(&config, text.replace("[learner]", "[learner]\nwidest = 256\nwiden_steps = 2"));
    let (_, notes) = desk.run("train --run r --steps 4 --threads 1");
    assert!(!notes.contains("widest"), "{notes}");
    let net = andernach_players::checkpoints::from_file(&desk.path(&newest(&desk, "r/nets")));
    let net = net.unwrap();
    assert_eq!(net.origin.step, 8);
    assert!(matches!(net.architecture, andernach_network::Architecture::Sparse { width: 256, .. }));
    desk.warns("train --run r --steps 1 --set learner.widest=512", "learner.widest is ignored");
    desk.warns("train --run r --steps 1 --set learner.average=0", "learner.average is ignored");
}

/// `KILLS=200` makes it the long version.
#[test]
fn a_killed_run_resumes_and_loses_no_shard() {
    let desk = Desk::new();
    let mut random = andernach_search::seeded(&[1]);
    let mut kept = BTreeMap::new();
    for _ in 0..std::env::var("KILLS").map_or(8, |kills| kills.parse().unwrap()) {
        let mut trainer =
            desk.spawn("train --run r --time 10m --threads 2 --set budget.save_seconds=0.1");
        std::thread::sleep(Duration::from_millis(random.random_range(100..1800)));
        assert!(trainer.0.try_wait().unwrap().is_none(), "the run did not resume");
        drop(trainer);
        let shards = desk.files("r/games");
        assert!(kept.iter().all(|(name, bytes)| shards.get(name) == Some(bytes)));
        kept = shards;
    }
    desk.run("train --run r --time 2s --threads 2");
    assert_whole(&desk, "r");
    assert!(desk.files("r/damaged").is_empty());
}

#[test]
fn ctrl_c_saves_and_a_second_trainer_is_refused() {
    let desk = Desk::new();
    let mut trainer = desk.spawn("train --run r --time 10m --threads 2");
    wait_until("it has saved", || !desk.files("r/progress").is_empty());
    desk.refuses("train --run r --steps 1", "another trainer is using r");
    desk.run("analyse --net r --nodes 10");
    assert_eq!(trainer.interrupt(), Some(0));
    assert_whole(&desk, "r");

    let steps = number(&desk.json("status r")["steps"]);
    desk.refuses("train --run r --steps 1 --variant chess", "cannot change to chess");
    desk.refuses(
        "train --run r --steps 1 --set network.width=256",
        "cannot change network.width from 128 to 256",
    );
    let (_, notes) = desk.run("train --run r --steps 3 --set learner.window=0.9");
    assert!(
        notes.contains("changed learner.window from")
            && desk.read(&newest(&desk, "r/config")).contains("window = 0.9")
    );
    assert_eq!(number(&desk.json("status r")["steps"]), steps + 3.0);
}

#[test]
fn damaged_files_are_named_and_set_aside() {
    let desk = Desk::new();
    (0..2).for_each(|_| drop(desk.run(&format!("train --run r --steps 35 {EXACT}"))));
    // That is step 35, unless the machine was slow enough for more saves in between.
    let save_before = desk.files("r/progress").into_values().nth_back(1).unwrap();
    let fallback: serde_json::Value = serde_json::from_slice(&save_before).unwrap();
    let damaged =
        ["r/learner", "r/nets", "r/games", "r/config"].map(|folder| newest(&desk, folder));
    for name in &damaged {
        let bytes = fs::read(desk.path(name)).unwrap();
        desk.write(name, &bytes[..bytes.len() / 2]);
    }
    assert!(desk.run("analyse --net r --nodes 1").1.contains("using the net before it"));
    let (_, notes) = desk.run(&format!("train --run r --steps 60 {EXACT}"));
    assert!(damaged.iter().all(|name| notes.contains(&format!("{name} is damaged"))), "{notes}");
    assert_eq!(desk.files("r/damaged").len(), 4);
    assert_eq!(number(&desk.json("status r")["steps"]), number(&fallback["steps"]) + 60.0);
}

#[test]
fn a_run_that_blows_up_publishes_no_bad_net() {
    let desk = Desk::new();
    desk.run(&format!("train --run r --steps 10 {EXACT}"));
    let nets = desk.files("r/nets");
    desk.fails(
        1,
        "train --run r --steps 100 --set learner.rate=1000000 --set learner.weight_decay=0",
        "lower learner.rate",
    );
    assert!(desk.files("r/nets") == nets);
    desk.run("train --run r --steps 10 --set learner.rate=0.001");
}
