//! What is missing or dropped is said, once, and is in the JSON.

use serde_json::json;

use crate::support::Desk;

const SHARD: &str = "run/games/local-0/0000000000.games";
const PROGRESS: &str = "run/progress/0000000000.json";

/// `status` has its warnings in its result, as text or as JSON.
fn assert_status_warns(desk: &Desk, expected: &str) {
    assert_eq!(desk.run("status run").0.matches(expected).count(), 1);
    assert_eq!(desk.json("status run")["warnings"].to_string().matches(expected).count(), 1);
}

#[test]
fn a_deleted_shard_is_named_and_counted() {
    let desk = Desk::with_fixtures();
    desk.delete(SHARD);
    let missing = format!("{SHARD} is missing");
    assert_status_warns(&desk, &missing);
    assert_eq!(desk.warns("openings run export.pgn", &missing)["skipped"], 1);
    desk.refuses("export run", &missing);
}

#[test]
fn a_cut_or_deleted_progress_file_is_named() {
    let desk = Desk::with_fixtures();
    desk.write(PROGRESS, &desk.read(PROGRESS)[..100]);
    let damaged = format!("{PROGRESS} is damaged");
    assert_status_warns(&desk, &damaged);
    assert_eq!(desk.warns("openings run", &damaged)["games"], 123);
    desk.warns("export run --out all.pgn", &damaged);
    desk.delete(PROGRESS);
    assert_status_warns(&desk, &format!("{PROGRESS} is missing"));
}

#[test]
fn an_older_net_does_not_silently_stand_in_for_the_newest() {
    let desk = Desk::with_fixtures();
    let newest = "run/nets/0000000024.safetensors";
    std::fs::rename(desk.path(newest), desk.path("run/nets/0000000000.safetensors")).unwrap();
    let missing = format!("{newest} is missing");
    assert_status_warns(&desk, &missing);
    desk.warns("analyse --net run --nodes 1", &missing);
    desk.warns("match run run --games 2 --nodes 1", &missing);
    desk.write(newest, "cut");
    desk.warns("balance --net run --games 2 --nodes 1", &format!("{newest} is damaged"));
}

#[test]
fn damaged_saved_games_are_named_and_played_again() {
    let desk = Desk::with_fixtures();
    let command = "balance --net run --games 10 --nodes 4 --out b";
    desk.run(command);
    let games = desk.read("b/games.pgn");
    let saved = desk.files("b/resume").into_keys().find(|name| name.ends_with("0000000000.games"));
    desk.write(&format!("b/resume/{}", saved.unwrap().display()), "cut");
    desk.warns(command, "is damaged, so its games are played again");
    assert_eq!(desk.read("b/games.pgn"), games);
}

#[test]
fn games_that_are_given_twice_count_once() {
    let desk = Desk::with_fixtures();
    desk.put_files("backup", &desk.files("run"));
    desk.write("copy.pgn", desk.read("export.pgn"));
    let cases = [
        ("run", "./run/", "is given more than once"),
        ("run", "backup", "are also in an earlier source"),
        ("export.pgn --variant variant.toml", "copy.pgn", "is a copy of export.pgn"),
        ("balance-report", "balance-report/games.pgn", "is given more than once"),
    ];
    for (source, again, warning) in cases {
        let once = desk.json(&format!("openings {source}"));
        let twice = desk.warns(&format!("openings {source} {again}"), warning);
        assert_eq!([&once["games"], &once["moves"]], [&twice["games"], &twice["moves"]]);
    }
    // Files of one length are not copies for that.
    desk.write("a.pgn", "1. e4 1-0");
    desk.write("b.pgn", "1. d4 1-0");
    assert_eq!(desk.json("openings a.pgn b.pgn")["games"], 2);
}

#[test]
fn games_from_another_start_are_not_in_the_heading() {
    let desk = Desk::new();
    let fen = "4k3/8/8/8/8/8/4P3/4K3 w - - 0 1";
    let endings = format!("[SetUp \"1\"]\n[FEN \"{fen}\"]\n\n1. e3 0-1\n\n").repeat(3);
    desk.write("games.pgn", endings + "1. e4 1-0\n\n1. d4 1-0\n");
    let counts = |words: &str| {
        let result = desk.warns(words, "more games start from other positions");
        json!([result["games"], result["white_wins"], result["black_wins"], result["other_starts"]])
    };
    assert_eq!(counts("openings games.pgn"), json!([2, 2, 0, 3]));
    assert_eq!(counts(&format!("openings games.pgn --fen '{fen}'")), json!([3, 0, 3, 2]));
    assert!(desk.run("openings games.pgn").0.contains("\n2 games, of which"));
}

#[test]
fn a_fault_that_many_games_share_is_said_once() {
    let desk = Desk::new();
    let games = |variant: &str| format!("[Variant \"{variant}\"]\n\n1. e4 1-0\n\n").repeat(150);
    desk.write("games.pgn", games("chess") + &games("nonesuch") + &games("andernach"));
    let result = desk.warns("openings games.pgn", "nonesuch");
    assert_eq!([&result["games"], &result["skipped"]], [150, 300]);
    assert_eq!(result["errors"].as_array().unwrap().len(), 2);
}

#[test]
fn an_illegal_game_with_no_tag_says_what_it_was_read_as() {
    let desk = Desk::new();
    // In Andernach the pawn on d5 has turned black, and can go on to d4.
    let game = "1. e4 d5 2. exd5 d4 1-0\n\n";
    desk.write("games.pgn", game.repeat(3) + "1. d4 1-0\n");
    let hint = "games with no Variant tag are read as chess";
    assert_eq!(desk.warns("openings games.pgn", hint)["skipped"], 3);
    desk.refuses("show --pgn games.pgn", hint);
    assert_eq!(desk.json("openings games.pgn --variant andernach")["games"], 4);
}

#[test]
fn a_run_and_its_exports_count_once() {
    let desk = Desk::with_fixtures();
    desk.run("export run --out all.pgn");
    let once = desk.json("openings run");
    // The run has played some of its games more than once. `export.pgn` has three of them.
    for (sources, repeated) in
        [("run all.pgn", 123), ("all.pgn run", 123), ("run export.pgn all.pgn", 126)]
    {
        let result = desk.warns(&format!("openings {sources}"), "an export repeats");
        assert_eq!([&result["games"], &result["moves"]], [&once["games"], &once["moves"]]);
        assert_eq!(result["repeated"], repeated);
    }
}

#[cfg(feature = "torch")]
mod training {
    use super::*;

    const TRAIN: &str = "train --run run --threads 1";

    fn net_steps(desk: &Desk) -> Vec<u64> {
        let run = andernach_store::Run::open(&desk.path("run")).unwrap();
        run.numbers(andernach_store::Series::Nets).unwrap()
    }

    #[test]
    fn lost_settings_are_restored_and_never_guessed() {
        let desk = Desk::with_fixtures();
        desk.run(&format!("{TRAIN} --steps 1 --set learner.uses=2"));
        let last = "run/config/0000000001.toml";
        let settings = desk.read(last);
        for lost in [last, "run/config"] {
            desk.delete(lost);
            desk.warns(&format!("{TRAIN} --steps 1"), &format!("{last} was missing"));
            assert_eq!(desk.read(last), settings);
            assert_eq!(desk.json(&format!("{TRAIN} --steps 1"))["warnings"], json!([]));
        }

        // This run's learner state has no copy of them.
        let desk = Desk::with_fixtures();
        desk.delete("run/config");
        assert_status_warns(&desk, "run has lost its settings");
        let command = format!("{TRAIN} --steps 1 --set learner.batch=64");
        desk.refuses_harmlessly(&command, "the run's settings are not known");
        desk.write("mine.toml", "learner.uses = 3");
        desk.warns(&format!("{command} mine.toml"), "was missing");
        assert!(desk.read("run/config/0000000000.toml").contains("uses = 3"));
    }

    #[test]
    fn a_trainer_names_the_files_that_it_must_do_without() {
        let desk = Desk::with_fixtures();
        desk.write(PROGRESS, "{");
        desk.warns(&format!("{TRAIN} --steps 0"), &format!("{PROGRESS} is damaged"));
        desk.delete("run/targets");
        desk.warns(&format!("{TRAIN} --steps 0"), "the replay buffer has lost run/targets/local-0");
        desk.delete("run/learner");
        desk.warns(&format!("{TRAIN} --steps 0"), "run has no learner state");
    }

    #[test]
    fn nets_of_steps_that_were_taken_back_leave_the_run() {
        // A crash takes back both of a save's files. A state that is put back by hand leaves one.
        for (taken_back, kept) in [(&["run/learner", "run/progress"][..], 0), (&["run/learner"], 2)]
        {
            let desk = Desk::with_fixtures();
            let before: Vec<_> = taken_back.iter().map(|folder| desk.files(folder)).collect();
            desk.run(&format!("{TRAIN} --steps 16"));
            assert_eq!(net_steps(&desk), [32, 40]);
            for (folder, files) in taken_back.iter().zip(&before) {
                desk.delete(folder);
                desk.put_files(folder, files);
            }
            desk.warns(&format!("{TRAIN} --steps 2"), "up to step 40, no longer count");
            assert_eq!(net_steps(&desk), [26]);
            assert_eq!(desk.files("run/undone").len(), kept);
        }
    }
}
