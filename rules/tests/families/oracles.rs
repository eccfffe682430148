//! Our rules against Fairy-Stockfish's, through its Python module pyffish, and python-chess's.
//!
//! The ignored tests need `pip install pyffish chess`. `ORACLE_GAMES` sets their games of each
//! variant, `ORACLE_ONLY` lists the only variants to compare, and `VARIANTS_INI` names another file
//! whose playable sections are to be compared.

use std::collections::{BTreeMap, BTreeSet};
use std::io::Write;
use std::process::{Command, Stdio};

use andernach_rules::{Game, Outcome, Reason, Variant};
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
    assert!(Variant::fairy_stockfish_names().all(|name| names.contains(name)));
}

#[test]
fn the_invented_sections_have_their_vectors_right() {
    let file = ini(INVENTED);
    let names =
        check_vectors(include_str!("../data/invented.jsonl"), |name| file.variant(name).ok());
    assert!(file.names().all(|name| names.contains(name)));
}

/// Whether our SAN is meant to be pyffish's to the letter, as it is for the games that pychess has
/// brought to PGN.
fn has_their_san(variant: &Variant) -> bool {
    let definition = variant.to_toml();
    ["own_letters", "gates", "counting"].iter().any(|key| definition.contains(key))
}

fn compare_fen(game: &Game, fen: &str) -> Result<(), String> {
    let read = Game::from_fen(game.variant(), fen).map_err(|error| error.to_string())?;
    let gates =
        |fen: &str| fen.split(' ').nth(2).filter(|_| !game.gates().is_empty()).map(String::from);
    let is_same = read.key() == game.key()
        && read.count_left() == game.count_left()
        && gates(fen) == gates(&game.fen());
    if is_same { Ok(()) } else { Err(format!("{} is not {fen}", game.fen())) }
}

/// Whether the game ends here exactly if pyffish lets a player claim that, and with the same result.
fn compare_claim(game: &Game, claim: &str) -> Result<(), String> {
    let ours = game.outcome().filter(|_| !moves(game).is_empty());
    let is_dead = ours.is_some_and(|outcome| outcome.reason == Reason::InsufficientMaterial);
    // pyffish takes positions for the same whatever their gates.
    let gates_have_changed = || {
        let mut earlier = game.clone();
        earlier.rewind(game.history().len().saturating_sub(game.halfmoves() as usize));
        earlier.gates() != game.gates()
    };
    if is_dead
        || ours.map_or("*", Outcome::result) == claim
        || ours.is_none() && gates_have_changed()
    {
        Ok(())
    } else {
        Err(format!("in {} pyffish has {claim}, and we have {ours:?}", game.fen()))
    }
}

/// Follows the other program's game, and returns how it has ended.
fn compare(variant: &Variant, row: &Value) -> Result<Option<Outcome>, String> {
    let read = |fen: &str| Game::from_fen(variant, fen).map_err(|error| error.to_string());
    let mut game = row["start"].as_str().map_or(Ok(Game::new(variant)), read)?;
    let has_their_san = has_their_san(variant);
    for (ply, legal) in row["legal"].as_array().unwrap().iter().enumerate() {
        let theirs: BTreeSet<String> = serde_json::from_value(legal.clone()).unwrap();
        let ours = BTreeSet::from_iter(sorted_uci(&game));
        if ours != theirs {
            let [extra, missing] = [&ours - &theirs, &theirs - &ours];
            return Err(format!("in {} we add {extra:?} and lack {missing:?}", game.fen()));
        }
        compare_fen(&game, row["fens"][ply].as_str().unwrap())?;
        row["claims"][ply].as_str().map_or(Ok(()), |claim| compare_claim(&game, claim))?;
        let Some(text) = row["moves"][ply].as_str() else { break };
        let san = row["sans"][ply].as_str().unwrap();
        let mv = game.parse_move(text).map_err(|error| error.to_string())?;
        let unmarked = |san: &str| san.trim_end_matches(['+', '#']).to_owned();
        let agrees = game.parse_move(san) == Ok(mv)
            && (!has_their_san || unmarked(&game.san(mv)) == unmarked(san));
        // pyffish writes the drops of two pieces that promote to the same one alike.
        let is_unclear = text.starts_with('+') && game.san(mv).starts_with('+');
        if !agrees && !is_unclear {
            return Err(format!("{san} is not {text}, or {}, in {}", game.san(mv), game.fen()));
        }
        play(&mut game, text)?;
    }
    if result(&game) == row["result"] {
        Ok(game.outcome())
    } else {
        Err(format!("{} is not {}", game.fen(), row["result"]))
    }
}

pub fn oracle_games() -> usize {
    std::env::var("ORACLE_GAMES").map_or(1, |games| games.parse().unwrap())
}

/// The lines that oracle.py prints.
pub fn ask(arguments: &[&str], input: &str) -> Vec<Value> {
    let mut command = Command::new("python3");
    command.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/oracle.py")).args(arguments);
    let mut child = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    child.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let output = child.wait_with_output().unwrap();
    assert!(output.status.success());
    let lines = String::from_utf8(output.stdout).unwrap();
    lines.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

pub fn check_random_games(program: &str, path: &str, variants: &[Variant]) {
    let only = std::env::var("ORACLE_ONLY").ok();
    let mut names: Vec<&str> = variants.iter().map(Variant::name).collect();
    names.retain(|&name| only.as_ref().is_none_or(|only| only.split(' ').any(|it| it == name)));
    let games = oracle_games().to_string();
    let rows = ask(&[&[program, &games, path], &names[..]].concat(), "");
    assert_eq!(rows.len(), names.len() * oracle_games());
    let mut faults = Vec::new();
    let mut endings = BTreeMap::new();
    for row in rows {
        let variant = variants.iter().find(|variant| variant.name() == row["variant"]).unwrap();
        match compare(variant, &row) {
            Ok(outcome) => *endings.entry(outcome.map(|it| it.reason)).or_insert(0) += 1,
            Err(fault) => faults.push(format!("{variant}: {fault}")),
        }
    }
    println!("{} variants were compared with {program}, and ended so: {endings:?}", names.len());
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
#[ignore = "needs pyffish"]
fn random_games_of_the_catalogue_agree_with_pyffish() {
    let variants: Vec<_> =
        Variant::fairy_stockfish_names().map(|name| Variant::builtin(name).unwrap()).collect();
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
