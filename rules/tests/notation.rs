//! Notation as people write it, and the messages for what cannot be read.

use andernach_rules::pgn::{self, GameResult};
use andernach_rules::{Color, Epd, Game, Reason, Record, Variant};

fn game(variant: &str, fen: &str) -> Game {
    Game::from_fen(&Variant::builtin(variant).unwrap(), fen).unwrap()
}

fn record(variant: &str, moves: &str) -> Result<Record, String> {
    let mut record = Record::new(Game::new(&Variant::builtin(variant).unwrap()));
    record.push_all(moves).map_err(|error| error.to_string())?;
    Ok(record)
}

fn read_pgn(text: &[u8]) -> Vec<Result<(String, GameResult), String>> {
    let read = |entry: Result<pgn::Entry, pgn::Error>| {
        let entry = entry?;
        let record = entry.replay(&entry.variant(&Variant::default())?)?;
        Ok((record.game().fen(), entry.result(&record)))
    };
    pgn::Reader::new(text).map(|e| read(e).map_err(|e: pgn::Error| e.to_string())).collect()
}

#[test]
fn a_change_of_colour_is_read_in_every_style() {
    let game = game("andernach", "7k/8/8/8/4B3/3p4/8/K7 w - - 0 1");
    for text in ["Bxd3(=bB)", "Bxd3", "Bd3[=bL]", "Be4*d3=b", "Bxd3=bB", "bxd3", "♗xd3!", "E4D3"]
    {
        assert_eq!(game.san(game.parse_move(text).unwrap()), "Bxd3(=bB)", "{text}");
    }
    assert!(game.parse_move("Bxd3=w").unwrap_err().to_string().contains("wrong colour"));
}

#[test]
fn promotions_are_told_from_colour_marks() {
    let game = game("andernach", "3n4/4P3/8/8/8/8/8/3K3k w - - 0 1");
    let cases = [
        ("e8=b", "e8=B"),
        ("e8Q", "e8=Q"),
        ("exd8=S=b", "exd8=N(=bN)"),
        ("ed8=bN", "exd8=N(=bN)"),
        ("e7d8b", "exd8=B(=bB)"),
    ];
    for (text, san) in cases {
        assert_eq!(game.san(game.parse_move(text).unwrap()), san);
    }
    assert!(game.parse_move("e8").unwrap_err().to_string().contains("e8=N or e8=B"));
    assert!(game.parse_move("exd8=Q").unwrap_err().to_string().contains("would change colour"));
}

#[test]
fn the_check_mark_comes_first_and_every_win_is_a_hash() {
    let discovered = game("andernach", "4k3/8/8/3p4/4B3/8/8/K3R3 w - - 0 1");
    assert_eq!(discovered.san(discovered.parse_move("e4d5").unwrap()), "Bxd5+(=bB)");
    let puzzle = game("neo-andernach", "7k/5Kb1/6P1/4B3/3P4/8/8/8 w - - 0 17");
    assert_eq!(puzzle.san(puzzle.parse_move("d5").unwrap()), "d5#(=bP)");
}

#[test]
fn a_record_may_end_in_a_losing_move_only_where_that_loses() {
    let ending =
        |moves| record("neo-andernach", moves).unwrap().outcome().map(|o| (o.winner, o.reason));
    assert_eq!(ending("Nf3 Nf6 Ng1 Ng8"), Some((Some(Color::White), Reason::Repetition)));
    assert_eq!(ending("e4 e5 Qh5 f6"), Some((Some(Color::White), Reason::SelfCheck)));
    let error = record("neo-andernach", "Nf3 Nf6 Ng1 Ng8 e4").unwrap_err();
    assert!(error.starts_with("move 3. \"e4\" comes after the end"), "{error}");
    let error = record("chess", "e4 e5 Qh5 f6").unwrap_err();
    assert!(error.starts_with("move 2... \"f6\" is illegal: it leaves"), "{error}");
}

#[test]
fn castling_under_a_flipping_rule_is_read_by_the_other_convention() {
    for text in ["0-0", "O-O", "e1g1"] {
        let mut record = Record::new(game("neo-andernach", "r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 9"));
        record.push(text).unwrap();
        assert_eq!(record.game().fen(), "r3k2r/8/8/8/8/8/8/R4RK1 b kq - 1 9");
        assert!(record.notes()[0].contains("castling_rook_flips=false"));
    }
}

#[test]
fn variant_names_ignore_spelling() {
    for (text, name) in [
        ("Anti-Andernach Chess", "anti-andernach"),
        ("antiandernach", "anti-andernach"),
        ("Standard", "chess"),
        ("CHESS", "chess"),
    ] {
        assert_eq!(Variant::builtin(text).unwrap().name(), name);
    }
    let error = Variant::builtin("neo-andernch").unwrap_err().to_string();
    assert!(error.contains("did you mean \"neo-andernach\""), "{error}");
}

#[test]
fn rules_are_checked() {
    let neo = Variant::default();
    let listed = neo.with_rule("phases=[\"Super-Andernach\", \"none\"]").unwrap();
    assert_eq!(listed.changed_rules(), ["phases=super-andernach,none"]);
    for (rule, hint) in [
        ("phase_lenght=6", "did you mean \"phase_length\""),
        ("phase_length=0", "from 1 to 1000"),
        ("phases=", "list from 1 to 64"),
        ("stalemate", "KEY=VALUE"),
    ] {
        assert!(neo.with_rule(rule).unwrap_err().to_string().contains(hint), "{rule}");
    }
}

#[test]
fn a_bad_fen_names_its_fault() {
    for (fen, fault) in [
        ("8/8/8/8/8/8/8/K6k", "1 field;"),
        ("8/8/8/8/8/8/8/K6k w -", "3 fields;"),
        ("8/8/8/8/8/8/8/K6k w - - 3+3 0 1", "7 fields;"),
        ("8/8/8/8/8/8/K6k w - - 0 1", "7 ranks"),
        ("8/8/8/8/8/8/7/K6k w - - 0 1", "rank 2 (\"7\") has 7 squares"),
        ("8/8/8/8/8/8/8/KX5k w - - 0 1", "'X' on rank 1"),
        ("8/8/8/8/8/8/8/K7 w - - 0 1", "Black has 0 kings"),
        ("8/8/8/8/8/8/8/KP5k w - - 0 1", "pawn stands on b1"),
        ("8/8/8/8/8/8/8/KR5k w - - 0 1", "attacked from b1"),
        ("8/8/8/8/8/8/8/K6k w Z - 0 1", "'Z' is no castling right"),
        ("8/8/8/8/8/8/8/K6k w - e6 0 1", "en passant square e6"),
        ("8/8/8/8/8/8/8/K6k w - - 0 99999999999", "move number"),
    ] {
        let error = Game::from_fen(&Variant::default(), fen).unwrap_err().to_string();
        assert!(error.contains(fault), "{error}");
    }
}

#[test]
fn an_en_passant_square_is_written_only_if_the_capture_is_legal() {
    let game = game("chess", "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq e3");
    assert_eq!(game.fen(), "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq - 0 1");
}

#[test]
fn a_fen_may_lack_castling_and_en_passant() {
    let dobutsu = Variant::builtin("dobutsu").unwrap();
    for (short, counters) in [("[] b 3 2", "3 2"), ("[-] b - 1", "0 1"), ("[-] b - 7", "0 7")] {
        let fen = format!("gle/1c1/1C1/ELG{short}");
        let expected = format!("gle/1c1/1C1/ELG[] b - - {counters}");
        assert_eq!(game("dobutsu", &fen).fen(), expected);
        let epd = Epd::parse(&dobutsu, &format!("{fen} bm Gb3;")).unwrap();
        assert_eq!((epd.game.fen(), epd.has_move_number), (expected, true));
        assert_eq!(epd.operands("bm"), ["Gb3"]);
    }
}

#[test]
fn epd_sets_counters_only_by_its_own_operations() {
    let board = "6k1/5ppp/8/8/8/8/8/R3K3 w - -";
    for (variant, rest, expected) in [
        ("chess", r#"c0 "win; hmvc 99 is a note";"#, "0 1"),
        ("chess", r#"c0 "a \" b; fmvn 9"; fmvn 4;"#, "0 4"),
        ("chess", "c0 “win; hmvc 99”; HMVC 3 fmvn 9", "3 9"),
        ("chess", "3 9 ;D1 17 ;D2 120", "3 9"),
        ("chess", "3 9 25 1-0", "3 9"),
        ("3check", "2+1 3 9 id 1+1;", "2+1 3 9"),
        ("3check", "3 9 +1+2", "2+1 3 9"),
    ] {
        let epd = Epd::parse(&Variant::builtin(variant).unwrap(), &format!("{board} {rest}"));
        assert_eq!(epd.unwrap().game.fen(), format!("{board} {expected}"), "{rest}");
    }
}

#[test]
fn pgn_reads_as_people_save_it() {
    let clean = read_pgn(b"[White \"A\"]\n\n1. e4 d5 2. exd5(=bP) Nf6 1-0\n");
    assert!(matches!(clean[..], [Ok((_, GameResult::Win(Color::White)))]));
    let messy: [&[u8]; 5] = [
        b"\xef\xbb\xbf[White \"A\"]\r\n\r\n1.e4 d5\r\n2.exd5 (=bP) Nf6 1-0\r\n\r\n",
        b"[White \"M\xfcller \"the\" Great\"]\r1. e4 {gr\xfcn (\n} 1... d5 2. ed5[=bB] Sf6 1-0",
        b"1. e4! $1 (1. d4 (1. c4 {)}) d5) d5 ; a remark\n2. exd5 +- Nf6$2 1-0",
        b"% escaped\ne4 d5 exd5 nf6 1-0 {a last word}",
        "1. e4 1… d5 2.\u{a0}exd5 ♞f6 1–0".as_bytes(),
    ];
    for text in messy {
        assert_eq!(read_pgn(text), clean, "{}", String::from_utf8_lossy(text));
    }
}

#[test]
fn one_bad_game_costs_no_other() {
    for (bad, fault) in [
        ("1. e4 e5 2. Ke3 Nf6 *", "line 5: game 2: move 2. \"Ke3\" is illegal"),
        ("1. e4 e5 2. Nf3", "line 5: game 2: it is cut short after move 2"),
        ("1. e4 {oops e5 1-0", "line 5: game 2: a comment is not closed"),
        ("1. e4 (1. d4 e5 1-0", "line 5: game 2: a variation is not closed"),
        ("1. f3 e5 2. g4 Qh4 1-0", "but Black wins by checkmate"),
    ] {
        let text = format!(
            "[Event \"a\"]\n1. d4 *\n[Event \"b\"]\n[Result \"1-0\"]\n{bad}\n[Event \"c\"]\n1. d4 *"
        );
        let games = read_pgn(text.as_bytes());
        assert!(games.len() == 3 && games[0].is_ok() && games[0] == games[2], "{games:?}");
        assert!(games[1].as_ref().unwrap_err().contains(fault), "{games:?}");
    }
}

#[test]
fn pgn_beyond_the_limits_is_refused() {
    let deep = format!("1. e4 {}{} *", "(".repeat(300), ")".repeat(300));
    assert!(read_pgn(deep.as_bytes())[0].as_ref().unwrap_err().contains("256 deep"));
    let endless = std::io::BufReader::new(std::io::repeat(b'a'));
    let results: Vec<_> = pgn::Reader::new(endless).collect();
    assert!(matches!(&results[..], [Err(error)] if error.fault.contains("4 MiB")));
    assert!(results[0].as_ref().unwrap_err().fault.contains("the rest is not read"));
}

#[test]
fn a_game_beyond_the_limit_hides_no_later_one() {
    let long_comment = format!("1. e4 {{{}}} e5", "word ".repeat(1 << 20));
    let many_variations = format!("1. e4 {} e5", "(1. d4) ".repeat(600_000));
    for (large, ending) in [(&long_comment, " *\n"), (&many_variations, "\n[White \"B\"]\n")] {
        let games = read_pgn(format!("1. d4 *\n{large}{ending}1. d4 *").as_bytes());
        assert!(games.len() == 3 && games[0].is_ok() && games[0] == games[2], "{games:?}");
        assert!(games[1].as_ref().unwrap_err().contains("game 2: the game is over 4 MiB"));
    }
}

#[test]
fn a_game_is_read_up_to_its_null_move() {
    let clean = read_pgn(b"1. e4 e5 2. Nf3 1-0");
    for null in ["--", "Z0", "0000", "2...--", "@@@@"] {
        let text = format!("1. e4 e5 2. Nf3 {null} 3. Nxe5 1-0");
        assert_eq!(read_pgn(text.as_bytes()), clean, "{null}");
        let entry = pgn::Reader::new(text.as_bytes()).next().unwrap().unwrap();
        assert!(entry.has_null_move());
        let record = entry.replay(&Variant::default()).unwrap();
        assert_eq!(record.notes(), ["the game has a null move, and is read only up to it"]);
    }
    let cut = read_pgn(b"[Result \"1-0\"]\n1. -- e5 2. d4");
    assert!(cut[0].as_ref().unwrap_err().contains("cut short after move 2"), "{cut:?}");
}

#[test]
fn a_stray_line_break_in_a_tag_is_a_space() {
    let pgn = |fen: &str| read_pgn(format!("[FEN \"{fen}\"]\n\n1. Kb1 *\n1. e4 *").as_bytes());
    let clean = pgn("k7/8/8/8/8/8/8/K7 w - - 0 1");
    assert!(matches!(clean[..], [Ok(_), Ok(_)]));
    for tail in [" w - - 0 1\r", " w - - 0 1\r\n", " w - - 0 1\n", "\rw - - 0 1"] {
        assert_eq!(pgn(&format!("k7/8/8/8/8/8/8/K7{tail}")), clean, "{tail:?}");
    }
    for end in ["\r", "\n", "\r\n"] {
        let unclosed = read_pgn(format!("[White \"A{end}[Black \"B\"]{end}1. e4 *").as_bytes());
        assert!(matches!(&unclosed[..], [Err(error)] if error.contains("malformed")));
    }
}

#[test]
fn a_result_may_have_spaces() {
    for spaced in ["1 - 0", "0 - 1", "1/2 - 1/2", "½ - ½"] {
        for form in ["[Result \"@\"]\n1. e4 *", "[Result \"@\"]\n1. e4", "1. e4 @\n1. d4 @"] {
            let read = |result: &str| read_pgn(form.replace('@', result).as_bytes());
            assert_eq!(read(spaced), read(&spaced.replace(' ', "")), "{spaced} in {form}");
        }
    }
}

/// With a search through the tags for each tag, this would take hours.
#[test]
fn a_game_may_have_very_many_tags() {
    let game = Game::new(&Variant::default());
    let writer = (0..200_000)
        .fold(pgn::Writer::new(&game), |writer, number| writer.tag(&format!("T{number}"), ""));
    let text = writer.to_string().replace("[Event", "[Other");
    let entry = pgn::Reader::new(text.as_bytes()).next().unwrap().unwrap();
    assert_eq!(entry.tags().len(), 200_008);
}

#[test]
fn the_variant_tag_is_the_one_that_cute_chess_reads() {
    for (name, tag) in [("super-andernach", "superandernach"), ("anti-andernach", "antiandernach")]
    {
        let variant = Variant::builtin(name).unwrap();
        let pgn = andernach_rules::pgn::Writer::new(&Game::new(&variant)).to_string();
        assert!(pgn.contains(&format!("[Variant \"{tag}\"]")), "{pgn}");
        assert_eq!(Variant::builtin(tag).unwrap(), variant);
    }
}
