//! `--out` folders and single files of games: nothing is destroyed that we did not write.

use std::fs;
use std::io::Write;
use std::path::Path;

use andernach_files::out::{Claim, OutFile, OutFolder, Provenance, append_pgn};
use andernach_support::Result;
use serde_json::json;

fn claim(path: &Path, command: &str) -> Result<OutFolder> {
    OutFolder::claim(path, Claim { command, results: &["a.csv", "plots/#.svg"], inputs: &[] })
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(result: Result<T>, expected: &str) {
    let error = result.unwrap_err();
    assert!(error.is_mistake() && error.to_string().contains(expected), "{error}");
}

#[test]
fn a_folder_has_one_job_at_a_time_and_an_unused_claim_leaves_nothing() {
    let temporary = tempfile::tempdir().unwrap();
    let path = temporary.path().join("deep/out");
    let first = claim(&path, "one").unwrap();
    assert_refused(claim(&path, "one"), "another command is writing");
    first.create("a.csv").unwrap().write("never finished").unwrap();
    drop(first);
    assert_eq!(fs::read_dir(&temporary).unwrap().count(), 0);

    claim(&path, "one").unwrap().write("a.csv", "1").unwrap();
    assert_refused(claim(&path, "two"), "holds the files of one");
}

#[test]
fn only_our_own_unchanged_results_are_replaced_or_deleted() {
    let temporary = tempfile::tempdir().unwrap();
    let path = temporary.path();
    let folder = claim(path, "one").unwrap();
    for name in ["a.csv", "old.csv", "edited.csv", "plots/1.svg"] {
        folder.write(name, "ours").unwrap();
    }
    drop(folder);
    fs::write(path.join("edited.csv"), "theirs").unwrap();
    fs::write(path.join("plots/mine.svg"), "theirs").unwrap();

    let folder = claim(path, "one").unwrap();
    folder.write("a.csv", "ours again").unwrap();
    assert_refused(folder.write("edited.csv", "ours again"), "has changed since one wrote it");
    assert_eq!(folder.remove_outdated().unwrap(), ["old.csv", "plots/1.svg"].map(|n| path.join(n)));
    assert_eq!(fs::read(path.join("edited.csv")).unwrap(), b"theirs");
    drop(folder);

    let inputs = &[path.join("plots/../a.csv")];
    let reading = Claim { command: "one", results: &["a.csv"], inputs };
    assert_refused(OutFolder::claim(path, reading), "a.csv is an input");
    fs::write(path.join("plots/7.svg"), "theirs").unwrap();
    assert_refused(claim(path, "one"), "7.svg was not written here by one");
}

#[test]
fn another_players_folder_is_read_and_never_written() {
    let temporary = tempfile::tempdir().unwrap();
    let open = |version: u32| {
        let claim = Claim { command: "one", results: &["a.csv"], inputs: &[] };
        let player = json!({ "version": version });
        let folder = OutFolder::claim_for_player(temporary.path(), claim, "t.json", &player)?;
        folder.check_terms("t.json", &json!({ "player": player, "nodes": 4 }), &[])?;
        Ok(folder)
    };
    let same: Result<OutFolder> = open(1);
    same.unwrap().write("a.csv", "1").unwrap();
    let other = open(2).unwrap();
    assert_eq!(other.read_state("t.json").unwrap().unwrap()["nodes"], 4);
    assert_refused(other.write("a.csv", "2"), "nothing can be added");
    assert_refused(other.write_state("t.json", json!({})), "nothing can be added");
    assert_refused(other.remove_outdated(), "nothing can be added");
    assert!(!open(1).unwrap().is_read_only());
}

#[test]
fn saved_work_is_used_only_on_its_own_terms() {
    let temporary = tempfile::tempdir().unwrap();
    let folder = claim(temporary.path(), "one").unwrap();
    let check_terms =
        |net| folder.check_terms("resume/one.json", &json!({ "net": net }), &["resume"]);
    check_terms(1).unwrap();
    folder.write_state("resume/work.json", json!({ "games": 3 })).unwrap();
    check_terms(1).unwrap();
    assert_refused(check_terms(2), "differs in its net");
    fs::remove_file(temporary.path().join("resume/one.json")).unwrap();
    assert_refused(check_terms(2), "one.json is missing");
}

/// A result of the command "one" that is ready to be finished.
fn draft(path: &Path, source: &str, text: &str) -> Result<OutFile> {
    let mut file = OutFile::claim(path, Provenance::of_file("one", Path::new(source)))?;
    file.write(text)?;
    Ok(file)
}

#[test]
fn a_single_file_is_replaced_only_by_the_same_work_and_only_if_unchanged() {
    let temporary = tempfile::tempdir().unwrap();
    let path = &temporary.path().join("out.pgn");
    for text in ["first", "second"] {
        let file = draft(path, "a", text).unwrap();
        assert_refused(draft(path, "a", ""), "another command is writing");
        file.finish().unwrap();
    }
    assert_eq!(fs::read_to_string(path).unwrap(), "second");
    assert_refused(draft(path, "b", ""), "holds what one made of the file a");
    let other_command = OutFile::claim(path, Provenance::of_file("two", Path::new("a")));
    assert_refused(other_command, "holds what one made");
    fs::write(path, "second, edited").unwrap();
    assert_refused(draft(path, "a", ""), "has changed since one wrote it");
    let theirs = &temporary.path().join("theirs.pgn");
    fs::write(theirs, "second").unwrap();
    assert_refused(draft(theirs, "a", ""), "that one did not write here");
}

#[test]
fn a_result_that_may_not_take_its_place_is_kept_beside_it() {
    let temporary = tempfile::tempdir().unwrap();
    let read = |name: &str| fs::read_to_string(temporary.path().join(name)).unwrap();
    let path = &temporary.path().join("out.pgn");
    for text in ["part 0", "part 1", "part 2"] {
        draft(path, "a", text).unwrap().finish_early().unwrap();
    }
    let names = ["out.pgn", "out.stopped-1.pgn", "out.stopped-2.pgn"];
    assert_eq!(names.map(read), ["part 0", "part 1", "part 2"]);

    let whole = draft(path, "a", "whole").unwrap();
    fs::write(path, "edited meanwhile").unwrap();
    assert_refused(whole.finish(), "out.new-1.pgn");
    assert_eq!(["out.pgn", "out.new-1.pgn"].map(read), ["edited meanwhile", "whole"]);
}

#[test]
fn games_are_added_only_to_pgn() {
    let temporary = tempfile::tempdir().unwrap();
    let path = &temporary.path().join("games.pgn");
    let ours = "[Event \"ours\"]\n\n1. e4 *\n\n";
    fs::write(path, "a thesis").unwrap();
    assert_refused(append_pgn(path), "is not plain PGN");
    assert_refused(append_pgn(&temporary.path().join("g.CSV")), "named as a .csv file");

    fs::write(path, "1. d4 *").unwrap();
    append_pgn(path).unwrap().write_all(ours.as_bytes()).unwrap();
    assert_eq!(fs::read_to_string(path).unwrap(), format!("1. d4 *\n\n{ours}"));
}
