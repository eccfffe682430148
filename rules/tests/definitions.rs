//! Variant files.

use andernach_rules::{Game, Source, Variant};

fn load(text: &str) -> Result<Variant, String> {
    let source = |place: &str, text: &str| Source { place: place.into(), text: text.into() };
    let find = |_: &Source, name: &str| match name {
        "mine.toml" => Ok(source(name, text)),
        "base.toml" => Ok(source(name, "extends = 'chess'\n\n[pieces]\nN = 'NN'\nB = 'Y'")),
        _ => Err(format!("there is no {name}")),
    };
    Variant::load(source("mine.toml", text), find).map_err(|error| error.to_string())
}

#[test]
fn a_fault_is_refused_with_its_line_and_its_mend() {
    let cases = [
        (
            "start = '4k3/8/8/8/8/8/8/3XK3'",
            "mine.toml:2: the start has an unknown piece 'X'; mend the letter, or define X",
        ),
        (
            "\nstart = '4k3/8/8/7/8/8/8/R3K3'",
            "mine.toml:3: rank 5 (\"7\") has 7 squares, and the others have 8; make it 8",
        ),
        (
            "start = '4k3/8/8/8/8/8/8/R7'",
            "mine.toml:2: in the start, White has 0 kings; give it exactly one",
        ),
        (
            "start = 'k12/13/13/13/13/13/13/13/13/KR11'",
            "mine.toml:2: the board is 13×10; make it at most 128 squares",
        ),
        (
            "[pieces.N]\nmoves = [\n'W',\n{ leap = [0, 0] },\n]",
            "mine.toml:5: a step of [0, 0] goes nowhere; make one",
        ),
        (
            "[pieces]\nN = { move = 'W' }",
            "mine.toml:3: unknown key \"move\"; did you mean \"moves\"?",
        ),
        ("[pieces]\n\nN = 'mX'", "mine.toml:4: the moves \"mX\" have an unknown letter 'X'; use"),
        ("[pawn]\npromotion = 'QK'", "mine.toml:3: a pawn cannot become 'K'; list"),
        (
            "[rules]\nphases = ['andernac']",
            "mine.toml:3: unknown value of phases \"andernac\"; did you mean \"andernach\"?",
        ),
        (
            "start = 'rk3r/6/6/6/6/RK3R w KQkq - 0 1'",
            "mine.toml:2: in the start, 'K' is no castling right of mine; write \"-\", or give its file a castling list",
        ),
        ("name = 'Andernach'", "mine.toml:2: the built-in andernach has this name and other rules"),
        ("name = '<b>'", "mine.toml:2: name is \"<b>\"; write up to 40 letters"),
        ("format = 2", "mine.toml:2: the format version is 2"),
        ("start = rnbq", "mine.toml:2: string values must be quoted"),
    ];
    for (text, expected) in cases {
        let message = load(&format!("extends = 'chess'\n{text}")).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
    let message = load("\nextends = 'mine.toml'").unwrap_err();
    assert!(
        message.starts_with("mine.toml:2: mine.toml extends itself; extend another"),
        "{message}"
    );
    assert!(load("extends = 'base.toml'").unwrap_err().starts_with("base.toml:5: the moves \"Y\""));
    assert!(load("").unwrap_err().starts_with("mine.toml:1: start is missing"));
}

#[test]
fn the_engine_follows_from_the_definition() {
    let uses_bitboards =
        |text: &str| load(&format!("EXTENDS = 'chess'\n{text}")).unwrap().uses_bitboards();
    assert!(uses_bitboards(
        "start = '1nb1k3/pppppppp/8/8/8/8/PPPPPPPP/4KBN1'\npawn.promotion = 'n'"
    ));
    assert!(uses_bitboards("pieces.q.moves = [{ slide = [0, 1] }, 'FF']"));
    assert!(!uses_bitboards("pieces.Q = 'QN'") && !uses_bitboards("pawn.en_passant = false"));
}

#[test]
fn a_variant_survives_being_stored() {
    let own =
        load("extends = 'amiral'\npieces.N = 'NN'").unwrap().with_rule("phases=andernach").unwrap();
    for variant in Variant::builtin_names().map(|name| Variant::builtin(name).unwrap()).chain([own])
    {
        let read: Variant =
            serde_json::from_str(&serde_json::to_string(&variant).unwrap()).unwrap();
        assert!(read == variant && read.to_string() == variant.to_string());
    }
}

/// The counts are Fairy-Stockfish's, through its Python module pyffish.
#[test]
fn other_games_have_their_known_perft_counts() {
    for line in include_str!("data/other-games.jsonl").lines() {
        let row: serde_json::Value = serde_json::from_str(line).unwrap();
        let variant = load(row["file"].as_str().unwrap()).unwrap();
        let mut game = Game::from_fen(&variant, row["fen"].as_str().unwrap()).unwrap();
        for (depth, count) in (1..).zip(row["counts"].as_array().unwrap()) {
            assert_eq!(game.perft(depth), count.as_u64().unwrap(), "depth {depth} of {row}");
        }
    }
}
