//! Output never destroys what it did not write.

use crate::support::{Desk, wait_until};

const BALANCE: &str = "balance --net run --games 10 --nodes 4";
const FORCING: &str = "openings --net run --games 2 --nodes 4 --book 8 --book-nodes 20";

#[test]
fn a_source_is_not_replaced_by_its_own_report() {
    let desk = Desk::with_fixtures();
    desk.run("export run --out k/openings.pgn");
    desk.refuses_harmlessly("openings k/openings.pgn --out k", "k/openings.pgn is an input");

    desk.run(&format!("{FORCING} --out o"));
    desk.refuses_harmlessly(&format!("{FORCING} o --out ./o/"), "games.pgn is an input");
    let games = desk.read("o/games.pgn");
    desk.run("openings o --out o");
    assert_eq!(desk.read("o/games.pgn"), games);
}

#[test]
fn a_users_file_is_not_replaced_and_others_are_left_alone() {
    let desk = Desk::with_fixtures();
    let study = "study --variant variant.toml --time 1s";
    let cases = [(BALANCE, "games.pgn"), (FORCING, "book.pgn"), (study, "plots/2.svg")];
    for (command, name) in cases {
        desk.put_files("mine", &[(name.into(), "1. e4 *".into())].into());
        desk.refuses_harmlessly(&format!("{command} --out mine"), "was not written here");
        desk.delete("mine");
    }
    desk.refuses_harmlessly(&format!("{BALANCE} --out variant.toml"), "is not a folder");

    desk.put_files("b", &[("notes.txt".into(), "mine".into())].into());
    desk.run(&format!("{BALANCE} --out b"));
    desk.run(&format!("{BALANCE} --out b"));
    assert_eq!(desk.read("b/notes.txt"), "mine");
    desk.write("b/balance.csv", desk.read("b/balance.csv") + "my own total\n");
    desk.refuses_harmlessly(&format!("{BALANCE} --out b"), "balance.csv has changed since");
}

#[test]
fn one_commands_report_is_not_replaced_by_anothers() {
    let desk = Desk::with_fixtures();
    desk.run(&format!("{BALANCE} --out b"));
    desk.refuses_harmlessly("openings run --out b", "b holds the files of balance");
    // This folder has no ledger.
    desk.refuses_harmlessly(&format!("{BALANCE} --out study"), "was not written here by balance");
}

#[test]
fn a_second_job_in_one_folder_is_refused_until_the_first_is_gone() {
    let desk = Desk::with_fixtures();
    let first = desk.spawn("balance --net run --games 10000000 --nodes 4 --threads 1 --out b");
    wait_until("it has played", || {
        desk.path("b/.games.pgn.unfinished").metadata().is_ok_and(|draft| draft.len() > 0)
    });
    desk.refuses(&format!("{BALANCE} --out b"), "another command is writing to b");
    drop(first);
    assert!(!desk.path("b/games.pgn").exists());

    let seed = desk.json(&format!("{BALANCE} --out b"))["seed"].clone();
    desk.run(&format!("{BALANCE} --seed {seed} --out alone"));
    assert_eq!(desk.read("b/games.pgn"), desk.read("alone/games.pgn"));
}

#[test]
fn saved_games_whose_terms_are_gone_are_credited_to_no_net() {
    let desk = Desk::with_fixtures();
    let other = "--net builtin --variant variant.toml --nodes 4";
    desk.refuses_harmlessly(&format!("balance {other} --out balance"), "differs in its nets");
    desk.run(&format!("{FORCING} --out o"));
    for (command, folder) in [("balance", "balance"), ("openings", "o")] {
        let terms = format!("{folder}/resume/{command}.json");
        desk.delete(&terms);
        let again = format!("{command} --net run --nodes 4 --out {folder}");
        desk.refuses_harmlessly(&again, &format!("{terms} is missing"));
    }
}

#[test]
fn a_book_of_other_searches_is_refused_before_any_game_is_played() {
    Desk::with_fixtures().refuses_harmlessly(
        "openings --net run --games 3 --nodes 4 --book 8 --book-nodes 30 --out openings",
        "was searched at 20 nodes",
    );
}

#[test]
fn results_of_the_last_report_do_not_pass_for_the_new_ones() {
    let desk = Desk::with_fixtures();
    desk.run(&format!("{FORCING} --out o"));
    let book = desk.read("o/book.pgn");
    desk.warns("openings run --out o", "deleted o/book.pgn");
    for name in ["forced.csv", "book.pgn", "games.pgn"] {
        assert!(!desk.path("o").join(name).exists(), "{name}");
    }
    // The saved work is still there, so nothing is lost.
    desk.run(&format!("{FORCING} --out o"));
    assert_eq!(desk.read("o/book.pgn"), book);
    desk.write("o/forced.csv", "my own figures");
    desk.warns("openings run --out o", "o/forced.csv belonged to the previous report, and");
    assert_eq!(desk.read("o/forced.csv"), "my own figures");
}

#[test]
fn games_go_only_into_files_of_games() {
    let desk = Desk::with_fixtures();
    for command in ["export run --out", "match random random --games 2 --pgn"] {
        desk.refuses_harmlessly(&format!("{command} g.xlsx"), "is named as a .xlsx file");
        desk.refuses_harmlessly(&format!("{command} g.pgn.gz"), "is named as a .gz file");
    }
    desk.refuses_harmlessly("match random random --games 2 --pgn g.csv", "is named as a .csv file");
    desk.write("notes.txt", "a thesis");
    desk.refuses_harmlessly("match random random --games 2 --pgn notes.txt", "is not plain PGN");
    desk.refuses_harmlessly("export run --out notes.txt", "export did not write");
    desk.refuses_harmlessly("export run --out match.pgn", "export did not write");
    // An export that finds no games leaves the last one.
    desk.run("export run --out all.pgn");
    desk.refuses_harmlessly("export run --since 999 --out all.pgn", "widen --since");
}

#[cfg(feature = "torch")]
const SWEEP: &str = "sweep --variant variant.toml --try learner.uses=2 --games 2 --nodes 2 --out s";

#[cfg(feature = "torch")]
#[test]
fn a_sweep_does_not_rate_new_runs_against_longer_ones() {
    let desk = Desk::with_fixtures();
    desk.run(&format!("{SWEEP} --cpu-time 0.6s"));
    desk.refuses_harmlessly(
        &format!("{SWEEP} --try learner.uses=3 --cpu-time 0.2s"),
        "which is more CPU time than that",
    );
}

#[cfg(feature = "torch")]
#[test]
fn a_killed_sweeps_trainer_saves_and_ends() {
    let desk = Desk::with_fixtures();
    let sweep = desk.spawn(&format!("{SWEEP} --cpu-time 5m --threads 1"));
    let first_net = || desk.files("s").into_keys().find(|name| name.iter().any(|n| n == "nets"));
    wait_until("it trains", || first_net().is_some());
    let run = desk.path("s").join(first_net().unwrap().iter().next().unwrap());
    assert!(run.join(".lock").exists());
    desk.refuses(&format!("{SWEEP} --cpu-time 5m"), "another command is writing to s");
    drop(sweep);
    wait_until("the trainer has ended", || !run.join(".lock").exists());
    assert!(run.join("progress/0000000000.json").exists());
}
