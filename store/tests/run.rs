use std::fs;
use std::sync::Arc;

use andernach_rules::{Game, Record, Variant};
use andernach_store::*;

fn run_with_a_shard() -> (tempfile::TempDir, Run, Games, Vec<Targets>) {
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
    (folder, run, games, targets)
}

#[test]
fn a_shard_reads_back_and_cannot_be_replaced() {
    let (folder, _, games, targets) = run_with_a_shard();
    let run = Run::open(folder.path()).unwrap();
    assert_eq!(run.shards().unwrap(), std::slice::from_ref(&games.header.id));
    assert_eq!(run.games(&games.header.id).unwrap().as_ref(), Some(&games));
    assert_eq!(run.targets(&games).unwrap().as_ref(), Some(&targets));
    assert!(games.games[0].replay(run.variant()).unwrap().is_check());
    assert!(run.put_shard(&games, &targets).is_err());
}

#[test]
fn any_cut_or_changed_byte_is_noticed() {
    let (_folder, run, games, _) = run_with_a_shard();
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
