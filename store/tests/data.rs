//! The data folder: how it finds a game's run, and which runs it deletes.

use std::fs::{self, File};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use andernach_rules::{Source, Variant};
use andernach_store::{DataFolder, Directory, Manifest, Progress, Run};

fn own_game(text: &str) -> Variant {
    let source = Source { place: "Mój gra.toml".into(), text: text.into() };
    Variant::load(source, |_, _| unreachable!()).unwrap()
}

/// A run of 1 MB that has trained for so long, and was last used so many days ago.
fn add_run(data: &DataFolder, variant: &Variant, seconds: f64, days: u64) {
    let path = data.run_path(variant);
    let manifest = Manifest::new(variant.clone(), 1);
    let run = Run::create(Arc::new(Directory(path.clone())), manifest).unwrap();
    let mut progress = Progress::default();
    progress.totals.seconds = seconds;
    progress.totals.cpu_seconds = seconds;
    run.put_progress(0, &progress).unwrap();
    fs::write(path.join("ballast"), vec![0; 1 << 20]).unwrap();
    let used = SystemTime::now() - Duration::from_secs(days * 86_400);
    File::create(path.join(".used")).unwrap().set_modified(used).unwrap();
}

#[test]
fn a_run_is_found_by_its_rules_and_not_by_the_words_of_their_file() {
    let folder = tempfile::tempdir().unwrap();
    let data = DataFolder::at(folder.path());
    let game = own_game("extends = 'atomic'");
    add_run(&data, &game, 30.0, 0);

    let described = own_game("extends = 'atomic'\ndescription = 'Mine.'");
    assert_eq!(data.run_path(&described), data.run_path(&game));
    assert!(data.find(&game.with_rule("stalemate=loss").unwrap()).is_none());
    assert!(data.find(&own_game("extends = 'horde'")).is_none());
}

#[test]
fn a_lesson_that_a_busy_machine_has_starved_is_not_over() {
    let folder = tempfile::tempdir().unwrap();
    let data = DataFolder::at(folder.path());
    let game = own_game("extends = 'atomic'");
    add_run(&data, &game, 30.0, 0);
    let learned = data.find(&game).unwrap();
    assert!(data.is_ready(&learned));

    let mut progress = learned.run.latest_progress().unwrap();
    progress.totals.cpu_seconds = 3.0;
    learned.run.put_progress(1, &progress).unwrap();
    assert!(!data.is_ready(&data.find(&game).unwrap()));
}

#[test]
fn the_flags_for_another_process_give_the_same_rules() {
    let folder = tempfile::tempdir().unwrap();
    let game = own_game("extends = 'atomic'").with_rule("stalemate=loss").unwrap();
    let flags = DataFolder::variant_flags(&game, &folder.path().join("run")).unwrap();
    let [file, rule] = [0, 1].map(|place| flags[place].split_once('=').unwrap().1);
    let read = andernach_files::variant(file, folder.path()).unwrap();
    assert!(read.with_rule(rule).unwrap() == game);
}

#[test]
fn room_is_made_from_cheap_runs_that_nobody_trains_the_longest_unused_first() {
    let folder = tempfile::tempdir().unwrap();
    let data = DataFolder::at(folder.path());
    let runs = [
        ("atomic", 3600.0, 9),
        ("horde", 30.0, 8),
        ("antichess", 30.0, 7),
        ("3check", 30.0, 6),
        ("5check", 30.0, 5),
        ("amazon", 30.0, 4),
    ];
    let variant = |name| Variant::builtin(name).unwrap();
    for (name, seconds, days) in runs {
        add_run(&data, &variant(name), seconds, days);
    }
    let _training = DataFolder::lock(&data.run_path(&variant("horde"))).unwrap();
    data.find(&variant("antichess")).unwrap().mark_used();

    let removed = data.make_room(7 << 19).unwrap();
    let names: Vec<_> = removed.iter().map(|game| game.run.variant().name()).collect();
    assert_eq!(names, ["3check", "5check"]);
    assert_eq!(data.games().len(), 4);
}
