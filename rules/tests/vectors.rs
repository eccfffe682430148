//! Known answers from independent implementations, in `data/`.

use andernach_rules::{Game, Record, Variant, pgn};
use serde_json::Value;

fn rows(text: &str) -> Vec<(Variant, Value)> {
    let mut rows = Vec::new();
    for line in text.lines() {
        let row: Value = serde_json::from_str(line).unwrap();
        let mut variant = Variant::builtin(row["variant"].as_str().unwrap()).unwrap();
        for (key, value) in row["options"].as_object().into_iter().flatten() {
            variant = variant.with_rule(&format!("{key}={value}")).unwrap();
        }
        if variant.uses_bitboards() {
            rows.push((variant.on_general_engine(), row.clone()));
        }
        rows.push((variant, row));
    }
    assert!(Variant::builtin_names().all(|name| rows.iter().any(|(v, _)| v.name() == name)));
    rows
}

#[test]
fn perft_counts() {
    for (variant, row) in rows(include_str!("data/perft.jsonl")) {
        let mut game = Game::from_fen(&variant, row["fen"].as_str().unwrap()).unwrap();
        for (depth, count) in (1..).zip(row["counts"].as_array().unwrap()) {
            assert_eq!(game.perft(depth), count.as_u64().unwrap(), "depth {depth} of {row}");
        }
    }
}

#[test]
fn games() {
    for (variant, row) in rows(include_str!("data/games.jsonl")) {
        let start = row["start"].as_str().unwrap_or(variant.start_fen());
        let mut record = Record::new(Game::from_fen(&variant, start).unwrap());
        record.push_all(row["moves"].as_str().unwrap()).unwrap_or_else(|e| panic!("{e} in {row}"));
        let game = record.game();
        let outcome = record.outcome();
        let mut legal: Vec<_> = game.legal_moves().iter().map(|&mv| variant.uci(mv)).collect();
        legal.sort();
        assert_eq!(game.fen(), row["fen"], "{row}");
        assert_eq!(legal.join(" "), row["legal"], "{row}");
        assert_eq!(outcome.map_or("*", |o| o.result()), row["result"], "{row}");
        assert_eq!(outcome.map_or("", |o| o.reason.name()), row["reason"], "{row}");
        assert!(*game.variant() == variant && record.fatal_move().is_none(), "{row}");
    }
}

/// A composition by Markus Ott and Dirk Borst, in the notation in which it was published.
#[test]
fn proof_game() {
    let entry =
        pgn::Reader::new(&include_bytes!("data/proof-game.pgn")[..]).next().unwrap().unwrap();
    let record = entry.replay(&entry.variant(&Variant::default()).unwrap()).unwrap();
    assert_eq!(
        record.game().fen(),
        "1n6/5p1p/2p1p1pq/3p1k1r/1p3n2/1r6/PPPPPPPP/RNBQKBNR w - - 0 27"
    );
}
