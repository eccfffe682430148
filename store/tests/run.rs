//! A run in a directory: its shards read back, and damage and loss are noticed.

use std::fs;
use std::sync::Arc;

use andernach_rules::{Game, Record, Variant};
use andernach_store::*;

struct Fixture {
    /// Dropping it deletes the run.
    folder: tempfile::TempDir,
    run: Run,
    games: Games,
    targets: Vec<Targets>,
}

fn run_with_a_shard() -> Fixture {
    let folder = tempfile::tempdir().unwrap();
    let variant = Variant::builtin("chess").unwrap();
    let storage = Arc::new(Directory(folder.path().into()));
    let run = Run::create(storage, Manifest::new(variant.clone(), 7)).unwrap();
    let mut record = Record::new(Game::new(&variant));
    record.push_all("f3 e5 g4 Qh4").unwrap();
    let moves = record.game().history().to_vec();
    let policy = vec![(moves[2], 255), (moves[0], 3), (moves[3], 255)];
    let targets = vec![Targets { values: vec![-5, i16::MAX], counts: vec![2, 1], policy }];
    let game = PlayedGame { start: None, moves, random_plies: 2, outcome: record.outcome() };
    let id = ShardId { worker: "w".into(), sequence: 3 };
    let header = ShardHeader { id, rules: run.manifest.rules.clone(), net: 1, simulations: 9 };
    let games = Games { header, games: vec![game] };
    run.put_shard(&games, &targets).unwrap();
    Fixture { folder, run, games, targets }
}

#[test]
fn a_shard_reads_back_and_cannot_be_replaced() {
    let Fixture { folder, games, targets, .. } = run_with_a_shard();
    let run = Run::open(folder.path()).unwrap();
    assert_eq!(run.shards().unwrap(), std::slice::from_ref(&games.header.id));
    assert_eq!(run.games(&games.header.id).unwrap().as_ref(), Some(&games));
    assert_eq!(run.targets(&games).unwrap().as_ref(), Some(&targets));
    assert!(games.games[0].replay(run.variant()).unwrap().is_check());
    assert!(run.put_shard(&games, &targets).is_err());
}

#[test]
fn any_cut_or_changed_byte_is_noticed() {
    let Fixture { folder: _folder, run, games, .. } = run_with_a_shard();
    let place = run.place(Series::Games("w"), 3);
    let whole = fs::read(&place).unwrap();
    for at in 0..whole.len() {
        let mut changed = whole.clone();
        changed[at] ^= 0x10;
        for bytes in [&whole[..at], &changed] {
            fs::write(&place, bytes).unwrap();
            let message = run.games(&games.header.id).unwrap_err().to_string();
            let is_version = (4..8).contains(&at) && bytes.len() == whole.len();
            assert!(message.starts_with(&place), "{message}");
            assert_eq!(message.contains("upgrade andernach"), is_version, "{message}");
        }
    }
    let aside = run.set_aside(Series::Games("w"), 3).unwrap().unwrap();
    assert_eq!(fs::read(aside).unwrap().len(), whole.len());
    assert!(run.shards().unwrap().is_empty());
}

#[test]
fn a_folder_of_other_files_is_not_made_a_run() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("thesis.tex"), "").unwrap();
    let storage = Arc::new(Directory(folder.path().into()));
    assert!(Run::create(storage, Manifest::new(Variant::default(), 0)).unwrap_err().is_mistake());
}

#[test]
fn a_game_that_the_format_cannot_hold_is_refused() {
    let Fixture { folder: _folder, run, mut games, targets } = run_with_a_shard();
    games.header.id.sequence += 1;
    let reason = andernach_rules::Reason::SelfCheck;
    games.games[0].outcome = Some(andernach_rules::Outcome { winner: None, reason });
    let error = run.put_shard(&games, &targets).unwrap_err();
    assert!(error.to_string().contains("ends by self-check cannot be stored"), "{error}");
    assert_eq!(run.numbers(Series::Targets("w")).unwrap(), [3]);

    games.games[0].outcome = None;
    games.games[0].moves = vec![games.games[0].moves[0]; 1 << 16];
    assert!(games.encode().unwrap_err().to_string().contains("over 65,535 plies"));
}

#[test]
fn shards_that_the_disk_budget_took_are_told_from_lost_ones() {
    let Fixture { folder: _folder, run, mut games, targets } = run_with_a_shard();
    for sequence in [0, 1, 2, 4, 5] {
        games.header.id.sequence = sequence;
        run.put_shard(&games, &targets).unwrap();
    }
    let worker = WorkerProgress { name: "w".into(), shards: 6, ..Default::default() };
    let progress = Progress { workers: vec![worker], ..Default::default() };
    let stored_lost_expired = || {
        let Inventory { shards, gaps, expired } = run.inventory(&progress).unwrap();
        (shards.len(), gaps.iter().map(|gap| gap.shards).sum::<u64>(), expired)
    };
    let id = |sequence| ShardId { worker: "w".into(), sequence };
    assert_eq!(stored_lost_expired(), (6, 0, 0));
    // A shard that the replay buffer still needs expires after later ones.
    run.expire(&[id(0), id(2)]).unwrap();
    assert_eq!(stored_lost_expired(), (4, 0, 2));
    run.expire(&[id(1)]).unwrap();
    assert_eq!(stored_lost_expired(), (3, 0, 3));
    run.delete(Series::Games("w"), 3).unwrap();
    run.delete(Series::Games("w"), 5).unwrap();
    assert_eq!(stored_lost_expired(), (1, 2, 3));
}
