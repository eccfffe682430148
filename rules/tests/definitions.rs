//! Variant files: what they can define, how their faults are reported, and how they are stored.

use andernach_rules::{Game, Source, Variant, pgn};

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
fn a_fault_is_refused_with_its_line_and_its_fix() {
    let cases = [
        (
            "start = '4k3/8/8/8/8/8/8/3XK3'",
            "mine.toml:2: the start has an unknown piece 'X'; fix the letter, or define X",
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
            "mine.toml:2: in the start, 'K' is no castling right of mine; write \"-\" for the \
             FEN's castling rights, or add a castling key",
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
fn a_quote_or_a_bracket_that_is_not_closed_is_blamed_on_its_own_line() {
    let before = "extends = 'chess' # It's [fine\ndescription = \"A \\\" and a {\"\n[pieces]";
    let cases = [
        ("A = \"BN", "quote", "\""),
        ("A = { name = \"archbishop\", moves = \"BN }", "quote", "\""),
        ("A = { name = 'archbishop, moves = 'BN' }", "quote", "'"),
        ("A = ['B', 'N]", "quote", "'"),
        ("A = \"\"\"BN", "quote", "\"\"\""),
        ("A = { moves = 'BN'", "bracket", "}"),
        ("A = ['B',\n'N'", "bracket", "]"),
        ("A = { moves = ['B', 'N' }", "bracket", "]"),
    ];
    for (line, what, closer) in cases {
        let text = format!("{before}\n{line}\nC = \"RN\"\n\n[pawn]\npromotion = 'Q'\n");
        let expected =
            format!("mine.toml:4: a {what} on this line is not closed; add the missing {closer}");
        assert_eq!(load(&text).unwrap_err(), expected, "{line}");
        assert_eq!(load(&text.replace('\n', "\r\n")).unwrap_err(), expected, "{line}");
    }
    // An apostrophe in a word that lacks its quotes opens nothing.
    assert!(load("name = Bob's").unwrap_err().contains("with text in quotes"));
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

fn sorted_moves(game: &Game) -> Vec<String> {
    let mut moves: Vec<_> = game.legal_moves().iter().map(|&mv| game.san(mv)).collect();
    moves.sort();
    moves
}

fn lone_piece(moves: &str) -> String {
    format!("extends = 'chess'\nstart = 'k7/8/8/8/3Z4/8/8/K7'\npieces.Z = '{moves}'")
}

#[test]
fn a_doubled_slide_is_one_slide() {
    for (doubled, single) in
        [("fRR", "fR"), ("mRR", "mR"), ("cRRN", "cRN"), ("bBB", "bB"), ("fQQ", "fQ")]
    {
        assert_eq!(load(&lone_piece(doubled)), load(&lone_piece(single)), "{doubled}");
    }
    let forward = Game::new(&load(&lone_piece("fRR")).unwrap());
    assert_eq!(sorted_moves(&forward), ["Ka2", "Kb1", "Kb2", "Zd5", "Zd6", "Zd7", "Zd8"]);
}

#[test]
fn a_doubled_slide_reads_the_same_from_a_stored_file_and_a_pgn() {
    let variant = load(&lone_piece("fRR")).unwrap();
    let stored = serde_json::to_string(&variant).unwrap();
    let text = pgn::Writer::new(&Game::new(&variant)).to_string();
    assert!(stored.contains("fRR") && text.contains("fRR"));
    let entry = pgn::Reader::new(text.as_bytes()).next().unwrap().unwrap();
    let single = load(&lone_piece("fR")).unwrap();
    assert_eq!(serde_json::from_str::<Variant>(&stored).unwrap(), single);
    assert_eq!(entry.variant(&Variant::default()).unwrap(), single);
}

#[test]
fn a_space_parts_two_atoms() {
    assert_eq!(load(&lone_piece("pR R")), load(&lone_piece("pRWW")));
}

#[test]
fn either_side_may_start_with_a_pawn_on_its_first_rank() {
    for (start, step) in
        [("p3k3/8/8/8/8/8/8/4K3 b - -", "a7"), ("4k3/8/8/8/8/8/8/P3K3 w - -", "a2")]
    {
        let variant = load(&format!("extends = 'chess'\nstart = '{start}'")).unwrap();
        assert!(sorted_moves(&Game::new(&variant)).contains(&step.into()));
    }
}

#[test]
fn a_name_may_be_in_any_script() {
    for name in
        ["चतुरङ्ग", "Capablanca's", "Capablanca’s", "Re\u{301}ti", "หมากรุกเล่น", "شطرنج\u{200c}ها"]
    {
        let variant =
            load(&format!("extends = 'chess'\nname = \"{name}\"\nrules.stalemate = 'loss'"))
                .unwrap();
        assert_eq!(variant.name(), name);
        let text = pgn::Writer::new(&Game::new(&variant)).to_string();
        let entry = pgn::Reader::new(text.as_bytes()).next().unwrap().unwrap();
        assert_eq!(entry.variant(&Variant::default()).unwrap().name(), name);
    }
    let source =
        Source { place: "games/Re\u{301}ti's.toml".into(), text: "extends = 'chess'".into() };
    let variant = Variant::load(source, |_, _| unreachable!()).unwrap();
    assert_eq!(variant.name(), "Réti's");
    assert!(variant.is_named("re\u{301}ti’s") && !variant.is_named("Reti's"));
}

#[test]
fn the_file_x_is_told_from_a_capture() {
    let wide =
        load("extends = 'chess'\nstart = 'k23/24/24/24/K20R1R'\npawn.double_step = []").unwrap();
    let cases = [
        ("k23/24/24/24/K20R1R", "Rxw1", "x1w1"),
        ("k23/24/24/24/K20RnR", "Rxxw1", "x1w1"),
        ("k23/24/24/24/K20Rn1", "Rxw1", "v1w1"),
        ("k23/24/22n1/23P/K23", "xxw3", "x2w3"),
        ("k23/24/23n/22P1/K23", "wxx3", "w2x3"),
    ];
    for (board, san, uci) in cases {
        let game = Game::from_fen(&wide, &format!("{board} w - -")).unwrap();
        let mv = game.parse_move(uci).unwrap();
        assert_eq!((game.san(mv).as_str(), game.parse_move(san)), (san, Ok(mv)));
    }
}

#[test]
fn material_draws_only_where_it_cannot_win() {
    let is_drawn = |variant: &Variant, rules: &[&str], board: &str| {
        let variant = rules.iter().fold(variant.clone(), |v, rule| v.with_rule(rule).unwrap());
        Game::from_fen(&variant, &format!("{board} w - -")).unwrap().outcome().is_some()
    };
    let chess = Variant::builtin("chess").unwrap();
    let [kings, knight, bishop] =
        ["8", "4N3", "4B3"].map(|rank| format!("7k/5K2/8/8/{rank}/8/8/8"));
    for minor in [&knight, &bishop] {
        assert!(is_drawn(&chess, &[], minor) && !is_drawn(&chess, &["stalemate=loss"], minor));
    }
    assert!(is_drawn(&chess, &["stalemate=loss"], &kings));
    assert!(!is_drawn(&chess, &["repetition=loss"], &kings));
    assert!(is_drawn(&Variant::default(), &["insufficient_material=bare-kings"], &kings));

    // A bare king stalemates one in a corner of this board.
    let amiral = Variant::builtin("amiral").unwrap();
    let corner = "k9/*8*/*2K5*/*8*/*8*/*8*/*8*/10";
    assert!(is_drawn(&amiral, &[], corner) && !is_drawn(&amiral, &["stalemate=loss"], corner));

    // A knight mates a king that has fewer squares or fewer moves.
    let holed = load("extends = 'chess'\nstart = 'k*6/8/8/8/8/8/8/KR6'").unwrap();
    assert!(!is_drawn(&holed, &[], "k*6/8/K7/8/8/8/8/7N"));
    assert!(!is_drawn(&load("extends = 'chess'\npieces.K = 'W'").unwrap(), &[], &knight));
}

#[test]
fn a_pgn_carries_a_variant_that_is_not_built_in() {
    let own = load(&lone_piece("fR")).unwrap().with_rule("stalemate=loss").unwrap();
    let namesake = load(&lone_piece("B")).unwrap();
    let text = pgn::Writer::new(&Game::new(&own)).to_string();
    let read = |text: &str, given: &Variant| {
        pgn::Reader::new(text.as_bytes()).next().unwrap().unwrap().variant(given)
    };
    for given in [&Variant::default(), &own, &namesake] {
        assert_eq!(read(&text, given).unwrap(), own);
    }
    let error = read(&text.replace("'fR'", "'fX'"), &own).unwrap_err().to_string();
    assert!(error.contains("in the Definition tag, the moves \"fX\""), "{error}");
    assert!(!pgn::Writer::new(&Game::new(&Variant::default())).to_string().contains("Definition"));
}

#[test]
fn two_ways_to_castle_on_one_side_are_told_apart() {
    let text = "extends = 'chess'\nstart = '1k8/10/10/10/10/R3K4R w KQ -'\n\
                castling = [{ king = 'e1g1', rook = 'a1f1' }, { king = 'e1h1', rook = 'j1g1' }]";
    let game = Game::new(&load(text).unwrap());
    for (uci, san) in [("e1g1", "Ke1g1"), ("e1h1", "Ke1h1")] {
        let mv = game.parse_move(uci).unwrap();
        assert_eq!((game.san(mv).as_str(), game.parse_move(san)), (san, Ok(mv)));
    }
}
