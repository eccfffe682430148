//! Reading Fairy-Stockfish's format.

use andernach_rules::{Game, IniFile, Record, Source, Variant};

use crate::{ini, moves, pick, sorted_uci};

#[test]
fn each_parent_is_the_game_of_its_name() {
    for name in Variant::fairy_stockfish_names().chain(["chess"]) {
        let heir = ini(&format!("[heir:{name}]")).variant("heir").unwrap();
        let variants = [Variant::builtin(name).unwrap(), heir];
        assert_eq!(variants[0].options(), variants[1].options(), "{name}");
        for seed in 0..4 {
            let mut games = variants.each_ref().map(|variant| Game::shuffled(variant, seed));
            while games[0].ply() < 250 {
                let [ours, theirs] = games.each_ref().map(|game| {
                    let ending = game.outcome().filter(|_| moves(game).is_empty());
                    (game.fen(), sorted_uci(game), ending.map(|outcome| outcome.winner))
                });
                assert_eq!(ours, theirs, "{name}");
                let Some(text) = pick(&ours.1, &games[0], seed) else { break };
                let [ours, theirs] =
                    games.each_ref().map(|game| game.san(game.parse_move(&text).unwrap()));
                assert!(ours == theirs || !variants[0].to_toml().contains("own_letters"), "{name}");
                for game in &mut games {
                    game.play_unchecked(game.parse_move(&text).unwrap());
                }
            }
        }
    }
}

#[test]
fn a_section_that_cannot_be_played_says_why() {
    for (text, expected) in [
        ("[a:chess]\n\nconnectN = 4", "mine.ini:3: [a]: andernach lacks the rule of connectN"),
        (
            "[b:chess]\nwallingRegionWhite = *4\n[a:b]",
            "mine.ini:2: [a]: andernach lacks the rule of wallingRegionWhite",
        ),
        (
            "[a:chess]\nmustCaptur = true",
            "mine.ini:2: [a]: unknown option \"mustCaptur\"; did you mean \"mustCapture\"?",
        ),
        ("[a:duck]", "mine.ini:1: [a]: it needs \"duck\", which is neither"),
        ("[a:a]", "mine.ini:1: [a]: it needs \"a\""),
        ("[a:chess]\ncastling = no", "mine.ini:2: [a]: castling is \"no\"; write true or false"),
        (
            "[a:chess]\nflagPiece = x",
            "mine.ini:2: [a]: flagPiece has 'x', which is no piece's letter",
        ),
        (
            "[a:chess]\nflagRegion = centre",
            "mine.ini:2: [a]: flagRegion is \"centre\"; write squares",
        ),
        (
            "[a:chess]\nmaxRank = 9",
            "mine.ini:1: [a]: startFen is 8×8, but maxFile and maxRank say 8×9",
        ),
        ("[a:chess]\ncastling", "mine.ini:2: [a]: \"castling\" is no setting"),
        ("[b:chess]", "mine.ini: unknown section \"a\"; use one of b"),
    ] {
        let message = ini(text).variant("a").unwrap_err().to_string();
        assert!(message.starts_with(expected), "{message}");
    }
    let stray =
        IniFile::parse(Source { place: "mine.ini".into(), text: "\ncastling = true".into() });
    let message = stray.unwrap_err().to_string();
    assert!(message.starts_with("mine.ini:2: \"castling = true\" is in no section"));
}

#[test]
fn a_file_reads_as_people_save_it() {
    let clean = ini("[a:chess]\nmustCapture = true").variant("a").unwrap();
    for text in [
        "\u{feff}[a:chess]\r\nmustCapture=true\r\n",
        "; notes\r [ a : Chess ] # mine\r\tmustCapture = true\r",
        "[a:chess]\n\nmustCapture = true\nnMoveRule = 50 # as usual\npieceDrops = False ; none\n",
        "[b:chess]\ntwoBoards = true\npocketSize = 2\n[a:b]\ntwoBoards = false\nmustCapture = true",
    ] {
        assert_eq!(ini(text).variant("a").unwrap(), clean, "{text:?}");
    }
}

#[test]
fn the_older_options_for_ranks_are_read() {
    let read = |options: &str| ini(&format!("[a:chess]\n{options}")).variant("a").unwrap();
    assert_eq!(
        read("promotionRank = 7\ndoubleStepRank = 3"),
        read(
            "promotionRegionWhite = *7 *8\npromotionRegionBlack = *1 *2\ndoubleStepRegionWhite = \
             *2 *3\ndoubleStepRegionBlack = *6 *7"
        )
    );
}

#[test]
fn a_piece_that_promotes_to_a_first_pseudo_royal_is_refused() {
    let text = "[heirs:chess]\nking = -\ncommoner = k\ncastlingKingPiece = k\n\
                extinctionValue = loss\n\
                extinctionPieceTypes = ka\nextinctionPseudoRoyal = true\n\
                amazon = a\npromotedPieceType = q:a";
    let refusal = ini(text).variant("heirs").unwrap_err().to_string();
    assert!(refusal.contains("promotedPieceType to a side's first pseudo-royal"), "{refusal}");
}

/// Each section is `[a:chess]` with these lines, the last of which is to blame.
#[test]
fn a_line_that_fairy_stockfish_misreads_is_refused() {
    for (lines, expected) in [
        ("mustcapture = true", "as case matters to it; write mustCapture"),
        ("Gating = true", "as case matters to it; write gating"),
        ("  mustCapture = true", "passes over mustCapture; put nothing before it"),
        ("mustCapture\t= true", "passes over mustCapture; put nothing before it"),
        ("mustCapture = True", "write true or false, in lower case"),
        ("mustCapture = true # forced", "takes \" # forced\" for part of the value"),
        ("mustCapture = true ", "takes \" \" for part of the value"),
        ("stalemateValue = Loss", "in lower case"),
        ("stalemateValue = loss ; harsh", "for part of the value of stalemateValue"),
        ("king = k ", "for part of the value of king"),
        ("customPiece1 = n:N # No Bishop", "for part of the value of customPiece1"),
        ("promotionPieceTypes = # none", "has a comment in place of a value"),
        ("castlingKingsideFile = G", "its small letter"),
        ("promotionRegion = *6", "write promotionRegionWhite and promotionRegionBlack"),
        ("doubleStepRegion = *3", "write doubleStepRegionWhite and doubleStepRegionBlack"),
        ("dropRegion = *3", "write dropRegionWhite and dropRegionBlack"),
        ("extinctionPieceTypesBlack = q", "write extinctionPieceTypes, which is for both"),
        ("extinctionPieceTypesWhite = q", "write extinctionPieceTypes, which is for both"),
        ("dropNoDoubledWhite = p", "write dropNoDoubled, which is for both"),
        ("dropNoDoubled = pn", "one letter, since Fairy-Stockfish keeps only the last"),
        ("flagPiece = kq", "one letter, since Fairy-Stockfish keeps only the last"),
        ("castlingKingPiece = -", "a letter, or castling = false"),
        ("nMoveRuleTypes = *", "does not read * here as all"),
        ("promotionPieceTypes = q-r", "'-', which is no piece's letter"),
        ("flagRegion = *", "write squares such as d4 e4"),
        ("flagRegion = - d4", "write squares such as d4 e4"),
        ("doubleStepRank = 2\ndoubleStepRankMin = 1", "passes over doubleStepRankMin"),
        ("flagRegion = d4 i4", "flagRegion has i4, which is off the 8×8 board"),
        ("promotionRegionWhite = *9", "has *9, which is off the 8×8 board"),
        ("maxFile = f\nmobilityRegionWhiteRook = g*", "has g*, which is off the 6×8 board"),
        ("promotionRank = 9", "write a rank from 1 to 8"),
    ] {
        let message = ini(&format!("[a:chess]\n{lines}")).variant("a").unwrap_err().to_string();
        let place = format!("mine.ini:{}: [a]: ", 1 + lines.lines().count());
        assert!(message.starts_with(&place) && message.contains(expected), "{lines}: {message}");
    }
    let merged = ini("[a:chess]\n [b:chess]\nmustCapture = true").variant("a").unwrap_err();
    assert!(merged.to_string().starts_with("mine.ini:2: [a]: Fairy-Stockfish takes an indented"));
}

#[test]
fn rules_that_the_programs_would_play_differently_are_refused() {
    let race = "flagPieceWhite = k\nflagPieceBlack = p\nflagRegion = *5\nflagMove = true";
    let checks = |fields: &str| {
        format!("startFen = rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - {fields}")
    };
    for (parent, lines, expected) in [
        ("racingkings", "checking = true", "flagMove for a king only if"),
        ("racingkings", "flagPieceSafe = true", "flagMove for a king only if"),
        ("chess", race, "flagMove for a king only if"),
        ("atomic", "extinctionValue = none", "lacks play after a pseudo-royal piece is blown up"),
        ("chess", "pawn = r", "startFen has 'p', which is no piece's letter"),
        ("spartan", "pieceDrops = true\ncapturesToHand = true", "dropping a pseudo-royal"),
        ("3check", "mobilityRegionWhiteRook = *1", "checks from beyond a mobilityRegion"),
        ("chess", "nFoldValue = none", "lacks the rule of nFoldValue = none"),
        ("janggi", "passWhite = false", "lacks pass for one side alone"),
        ("chess", "gating = true", "gating goes with one of"),
        ("xiangqi", "queen = q", "only for the pieces of xiangqi"),
        ("makruk", "materialCounting = unweighted", "leaves the draws of goals and counts out"),
        ("3check", &checks("10+10 0 1"), "misreads the checks \"10+10\""),
        ("3check", &checks("+0+0 0 1"), "misreads the checks \"+0+0\""),
        ("3check", &checks("0 1 3+3"), "misreads the checks \"3+3\""),
    ] {
        let message = ini(&format!("[a:{parent}]\n{lines}")).variant("a").unwrap_err().to_string();
        assert!(
            message.starts_with("mine.ini:1: [a]: ") && message.contains(expected),
            "{message}"
        );
    }
    let namesake = ini("[atomic:chess]\n[heir:atomic]").variant("heir").unwrap_err().to_string();
    assert!(namesake.contains("Fairy-Stockfish has another game called atomic"), "{namesake}");
    assert!(ini("[misere:chess]\ncheckmateValue = win").variant("misere").is_ok());
}

#[test]
fn only_the_betza_notation_that_fairy_stockfish_plays_is_taken() {
    let read = |moves: &str| ini(&format!("[a:chess]\ncustomPiece1 = n:{moves}")).variant("a");
    for moves in "DD A2 CC nC nW pNN gQ0 R10 NN2 fhK fsQ vrN sfF fmsN fR4fR2 NnN pRgR".split(' ') {
        let message = read(moves).unwrap_err().to_string();
        assert!(message.starts_with(&format!("mine.ini:1: [a]: {moves:?} ")), "{message}");
    }
    for moves in "NN N2 nZ gQ R4 fRR fsN rvN fhN sfW fmsW RcpRnN fR2bR".split(' ') {
        assert!(read(moves).is_ok(), "{moves}");
    }
}

/// The expected values are pyffish 0.0.90's.
#[test]
fn surprising_settings_are_played_as_fairy_stockfish_plays_them() {
    let after = |section: &str, moves: &str| {
        let mut record = Record::new(Game::new(&ini(section).variant("a").unwrap()));
        record.push_all(moves).unwrap();
        record.into_game()
    };
    let ending = |section, moves| after(section, moves).outcome().unwrap().to_string();
    assert_eq!(ending("[a:kingofthehill]\nflagPiece = -", "e4"), "White wins by goal");

    let twice = "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8";
    assert_eq!(
        ending("[a:chess]\nnFoldValue = loss\nnMoveRule = 4", twice),
        "drawn by no-progress"
    );
    assert_eq!(ending("[a:chess]\nnFoldValue = loss", twice), "Black wins by repetition");

    let lichess = "[a:chess]\ncheckCounting = true\n\
                   startFen = rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1 +0+1";
    assert!(after(lichess, "e4 d5 Bb5").fen().ends_with(" 2+2 1 2"));

    let double_steps = |section| sorted_uci(&after(section, "")).contains(&"e2e4".into());
    assert!(!double_steps("[a:shatranj]\ndoubleStep = true"));
    assert!(double_steps("[a:shatranj]\ndoubleStep = true\ndoubleStepRegionWhite = *2"));
    let none = "[b:chess]\ndoubleStepRegionWhite = -\ndoubleStepRegionBlack = -\n\
                [a:b]\ndoubleStepRegionWhite = *2";
    assert!(!double_steps(none));
    assert!(!double_steps("[a:chess]\ndoubleStep = false\ndoubleStep ="));
}

#[test]
fn the_first_of_two_sections_with_one_name_is_played_with_a_note() {
    let file = ini("[a:chess]\nmustCapture = true\n[a:atomic]\n[b:a]");
    assert_eq!(file.names().collect::<Vec<_>>(), ["a", "b"]);
    let [first, heir] = ["a", "b"].map(|name| file.variant(name).unwrap());
    assert!(first.options().must_capture && first.options() == heir.options());
    let note = "mine.ini:3: [a]: an earlier section has this name, and is the one played";
    assert_eq!([first.note(), heir.note()], [Some(note), None]);
}
