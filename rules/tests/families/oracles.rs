//! Our rules against Fairy-Stockfish's, through its Python module pyffish, and python-chess's.
//!
//! The ignored tests need `pip install pyffish chess`. `ORACLE_GAMES` sets their games of each
//! variant, and `VARIANTS_INI` names another file whose playable sections are to be compared.

use std::collections::BTreeSet;
use std::process::Command;

use andernach_rules::{Game, Variant};
use serde_json::Value;

use crate::{INVENTED, ini, moves, sorted_uci};

/// The result if the mover has no move. The other programs leave draws to be claimed.
fn result(game: &Game) -> &'static str {
    game.outcome().filter(|_| moves(game).is_empty()).map_or("*", |outcome| outcome.result())
}

fn play(game: &mut Game, text: &str) -> Result<(), String> {
    let mv = game.parse_move(text).map_err(|error| format!("{error} in {}", game.fen()))?;
    assert_eq!(game.variant().uci(mv), text);
    game.play_unchecked(mv);
    Ok(())
}

/// Checks positions that pyffish 0.0.90 has judged, and returns the names of their games.
fn check_vectors(lines: &str, find: impl Fn(&str) -> Option<Variant>) -> BTreeSet<String> {
    let mut names = BTreeSet::new();
    for line in lines.lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let name = row["variant"].as_str().unwrap();
        let Some(variant) = find(name) else { continue };
        let mut game = Game::new(&variant);
        for text in row["moves"].as_str().unwrap().split_whitespace() {
            play(&mut game, text).unwrap_or_else(|fault| panic!("{name}: {fault}"));
        }
        assert_eq!(sorted_uci(&game).join(" "), row["legal"], "{name}: {}", game.fen());
        let ours = game.outcome().map_or("*", |outcome| outcome.result());
        assert_eq!(ours, row["result"], "{name}: {}", game.fen());
        names.insert(name.to_owned());
    }
    names
}

#[test]
fn the_catalogue_has_its_vectors_right() {
    let names =
        check_vectors(include_str!("../data/catalogue.jsonl"), |name| Variant::builtin(name).ok());
    assert!(Variant::catalogue_names().all(|name| names.contains(name)));
}

#[test]
fn the_invented_sections_have_their_vectors_right() {
    let file = ini(INVENTED);
    let names =
        check_vectors(include_str!("../data/invented.jsonl"), |name| file.variant(name).ok());
    assert_eq!(file.names().filter(|&name| !names.contains(name)).collect::<Vec<_>>(), ["echoes"]);
}

fn compare(variant: &Variant, row: &Value) -> Result<(), String> {
    let read = |fen: &str| Game::from_fen(variant, fen).map_err(|error| error.to_string());
    let mut game = row["start"].as_str().map_or(Ok(Game::new(variant)), read)?;
    for (ply, legal) in row["legal"].as_array().unwrap().iter().enumerate() {
        let theirs: BTreeSet<String> = serde_json::from_value(legal.clone()).unwrap();
        let ours = BTreeSet::from_iter(sorted_uci(&game));
        if ours != theirs {
            let [extra, missing] = [&ours - &theirs, &theirs - &ours];
            return Err(format!("in {} we add {extra:?} and lack {missing:?}", game.fen()));
        }
        if let Some(fen) = row["fens"][ply.to_string()].as_str()
            && read(fen)?.key() != game.key()
        {
            return Err(format!("{} is not {fen}", game.fen()));
        }
        let Some(text) = row["moves"][ply].as_str() else { break };
        if let Some(san) = row["sans"][ply].as_str()
            && game.parse_move(san) != game.parse_move(text)
        {
            return Err(format!("{san} is not {text} in {}", game.fen()));
        }
        play(&mut game, text)?;
    }
    if result(&game) == row["result"] {
        Ok(())
    } else {
        Err(format!("{} is not {}", game.fen(), row["result"]))
    }
}

fn check_random_games(program: &str, path: &str, variants: &[Variant]) {
    let games = std::env::var("ORACLE_GAMES").unwrap_or("1".into());
    let output = Command::new("python3")
        .args([concat!(env!("CARGO_MANIFEST_DIR"), "/tests/oracle.py"), program, &games, path])
        .args(variants.iter().map(Variant::name))
        .output()
        .unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    let lines = String::from_utf8(output.stdout).unwrap();
    assert_eq!(lines.lines().count(), variants.len() * games.parse::<usize>().unwrap());
    let mut faults = Vec::new();
    for line in lines.lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let variant = variants.iter().find(|variant| variant.name() == row["variant"]).unwrap();
        faults.extend(compare(variant, &row).err().map(|fault| format!("{variant}: {fault}")));
    }
    println!("{} variants were compared with {program}", variants.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs pyffish"]
fn random_games_of_the_catalogue_agree_with_pyffish() {
    let variants: Vec<_> =
        Variant::catalogue_names().map(|name| Variant::builtin(name).unwrap()).collect();
    check_random_games("pyffish", "-", &variants);
}

#[test]
#[ignore = "needs pyffish"]
fn random_games_of_sections_agree_with_pyffish() {
    let usual = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/data/invented.ini");
    let path = std::env::var("VARIANTS_INI").unwrap_or(usual.into());
    let file = ini(&std::fs::read_to_string(&path).unwrap());
    let variants: Vec<_> = file.names().filter_map(|name| file.variant(name).ok()).collect();
    check_random_games("pyffish", &path, &variants);
}

#[test]
#[ignore = "needs python-chess"]
fn random_games_of_lichess_agree_with_python_chess() {
    let names = "3check antichess atomic crazyhouse fischerandom horde kingofthehill racingkings";
    let variants: Vec<_> = names.split(' ').map(|name| Variant::builtin(name).unwrap()).collect();
    check_random_games("python-chess", "-", &variants);
}
