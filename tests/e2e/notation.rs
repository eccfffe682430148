//! Records that travel: to a machine without the variant's file, or from other programs.

use andernach_rules::{Color, Game, Outcome, Reason, Variant};
use andernach_store::PlayedGame;

use crate::support::Desk;

#[test]
fn a_pgn_of_a_users_variant_needs_no_file() {
    let home = Desk::new();
    let file = "extends = 'chess'\nstart = 'rzqkr/ppppp/5/5/PPPPP/RZQKR'\n\
                pieces.Z = 'fRRN'\npawn = { double_step = [], promotion = 'Z' }";
    home.write("Réti's.toml", file);
    home.run(
        "match random random --variant \"Réti's.toml\" --rule stalemate=loss --games 4 --seed 1 --pgn games.pgn",
    );
    let away = Desk::new();
    away.write("games.pgn", home.read("games.pgn"));
    let shown = away.json("show --pgn games.pgn --game 2");
    assert_eq!(shown["variant"], "Réti's");
    assert_ne!(shown["result"], "*");
    let openings = away.json("openings games.pgn");
    assert_eq!(openings["rules"], "Réti's (stalemate=loss)");
    assert_eq!((&openings["games"], &openings["skipped"]), (&4.into(), &0.into()));

    away.write("Réti's.toml", file.replace("fRRN", "N"));
    away.refuses(
        "openings games.pgn --variant \"Réti's.toml\" --rule stalemate=loss",
        "it is of another game called Réti's",
    );
}

#[test]
fn a_game_counts_up_to_its_null_move() {
    let desk = Desk::new();
    desk.write("games.pgn", "1. d4 d5 2. c4 Z0 3. cxd5 0-1\n1. e4 -- 2. d4 1-0\n1. c4 e5 1 - 0\n");
    let openings = desk.json("openings games.pgn --variant chess");
    let counts = ["games", "skipped", "shortened"].map(|key| openings[key].as_u64().unwrap());
    assert_eq!(counts, [3, 0, 2]);
    let (report, _) = desk.run("openings games.pgn --variant chess");
    assert!(report.contains("2 games have a null move"), "{report}");
    let (board, notes) = desk.run("show --pgn games.pgn --variant chess");
    assert!(board.contains("to move  Black") && notes.contains("has a null move"));
}

/// An earlier release ended such games as draws, and runs hold them.
#[test]
fn a_stored_draw_by_material_that_could_stalemate_still_reads() {
    let variant = Variant::builtin("chess").unwrap().with_rule("stalemate=loss").unwrap();
    let fen = "7k/5K2/8/8/4N3/8/8/8 w - - 0 1";
    assert_eq!(Game::from_fen(&variant, fen).unwrap().outcome(), None);
    let ending_in = |reason| PlayedGame {
        start: Some(fen.into()),
        outcome: Some(Outcome { winner: None, reason }),
        ..PlayedGame::default()
    };
    assert!(ending_in(Reason::InsufficientMaterial).replay(&variant).is_ok());
    assert!(ending_in(Reason::NoProgress).replay(&variant).is_err());
}

/// Runs hold games that were played on until the count of moves ran out.
#[test]
fn a_stored_game_that_went_on_with_dead_material_still_reads() {
    for (name, fen, text) in [
        ("atomic", "8/8/2k5/8/8/5K2/1R6/8 w - - 99 80", "Rb3"),
        ("antichess", "8/8/2b5/8/8/8/1B6/8 w - - 99 80", "Ba1"),
    ] {
        let variant = Variant::builtin(name).unwrap();
        let mv = Game::from_fen(&variant, fen).unwrap().parse_move(text).unwrap();
        let replay = |outcome| {
            let played =
                PlayedGame { start: Some(fen.into()), moves: vec![mv], random_plies: 0, outcome };
            played.replay(&variant).map(|game| game.history().len())
        };
        assert_eq!(replay(Some(Outcome { winner: None, reason: Reason::NoProgress })), Ok(1));
        assert_eq!(replay(None), Ok(1));
        let won = Outcome { winner: Some(Color::White), reason: Reason::Checkmate };
        assert!(replay(Some(won)).is_err());
    }
}
