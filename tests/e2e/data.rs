//! Tables of games and positions. Parquet is read back in python/tests.

use serde_json::{Value, json};

use crate::support::Desk;
#[cfg(feature = "torch")]
use crate::support::number;

#[test]
fn a_table_has_a_row_for_each_game_or_position() {
    let desk = Desk::new();
    desk.write("two.pgn", "1. e4 d5 2. exd5 1-0\n\n1. Nf3 *\n");
    assert_eq!(desk.json("export two.pgn --out games.CSV")["rows"], 2);
    let start = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
    let first = format!("0,,{start},e2e4 d7d5 e4d5,3,0,1-0,1,");
    assert_eq!(desk.read("games.CSV").lines().nth(1).unwrap(), first);

    assert_eq!(desk.json("export two.pgn --positions --out positions.jsonl")["rows"], 4);
    let last: Value = desk.read("positions.jsonl").lines().last().unwrap().parse().unwrap();
    let expected = json!({
        "game": 1, "generation": null, "ply": 0, "fen": start, "phase": "none", "move": "g1f3",
        "random": false, "result": "*", "white_score": null, "value": null, "policy_moves": null,
        "policy": null,
    });
    assert_eq!(last, expected);
    desk.refuses("export two.pgn --positions --out games.pgn", "--positions needs a table");
}

#[test]
fn an_export_replaces_only_an_unchanged_export_of_the_same_run() {
    let desk = Desk::with_fixtures();
    desk.put_files("other", &desk.files("run"));
    for extension in ["pgn", "csv", "jsonl", "parquet"] {
        let ours = format!("ours.{extension}");
        desk.run(&format!("export run --out {ours}"));
        desk.run(&format!("export ./run/ --until 100% --out {ours}"));
        desk.refuses_harmlessly(&format!("export other --out {ours}"), "made of the run");
        let mut edited = std::fs::read(desk.path(&ours)).unwrap();
        edited.push(b'\n');
        desk.write(&ours, edited);
        desk.refuses_harmlessly(&format!("export run --out {ours}"), "has changed since");
        desk.write(&format!("mine.{extension}"), "game,my notes\n");
        desk.refuses_harmlessly(&format!("export run --out mine.{extension}"), "did not write");
    }
    desk.run("export run --out last.csv");
    desk.run("export run --positions --out last.csv");
    desk.write("run/run.json", desk.read("run/run.json").replace("\"seed\":1", "\"seed\":2"));
    desk.refuses_harmlessly("export run --out last.csv", "an earlier run in that place");
}

#[test]
fn a_fen_in_a_csv_is_no_formula() {
    let desk = Desk::new();
    let fen = "+C1l/3/3/L2[] w - - 0 1";
    desk.write("game.pgn", format!("[Variant \"dobutsu\"]\n[FEN \"{fen}\"]\n*"));
    desk.run("export game.pgn --out game.csv");
    assert!(desk.read("game.csv").contains(&format!(",'{fen},")));
}

#[test]
fn parquet_names_its_writer_as_its_specification_asks() {
    use parquet::file::reader::{FileReader, SerializedFileReader};
    let desk = Desk::with_fixtures();
    desk.run("export run --out games.parquet");
    let file = std::fs::File::open(desk.path("games.parquet")).unwrap();
    let reader = SerializedFileReader::new(file).unwrap();
    let writer = reader.metadata().file_metadata().created_by().unwrap();
    assert!(writer.starts_with("parquet-rs version "), "{writer}");
}

#[cfg(feature = "torch")]
#[test]
fn targets_stay_while_the_disk_budget_has_room() {
    let desk = Desk::new();
    // Each stop is a save, at which the earlier targets have left the small window.
    for _ in 0..3 {
        desk.run("train --run r --steps 40 --threads 1 --seed 1 --set learner.window=0.01");
    }
    let whole = desk.json("export r --positions --out whole.csv");
    assert!(whole["without_targets"].is_null(), "{whole}");

    let oldest = desk.files("r/targets").into_keys().next().unwrap();
    desk.delete(&format!("r/targets/{}", oldest.display()));
    let lean = desk.warns("export r --positions --out lean.csv", "a larger budget.disk_mb");
    assert!(number(&lean["without_targets"]) > 0.0 && lean["rows"] == whole["rows"], "{lean}");
}
