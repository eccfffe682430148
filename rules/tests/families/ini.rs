//! Reading Fairy-Stockfish's format.

use andernach_rules::{Game, IniFile, Source, Variant};

use crate::{ini, moves, pick, sorted_uci};

#[test]
fn each_parent_is_the_game_of_its_name() {
    for name in Variant::catalogue_names().chain(["chess"]) {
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
        ("[a:chess]\n\ngating = true", "mine.ini:3: [a]: andernach lacks the rule of gating"),
        (
            "[b:chess]\npassWhite = true\n[a:b]",
            "mine.ini:2: [a]: andernach lacks the rule of passWhite",
        ),
        (
            "[a:chess]\nmustCaptur = true",
            "mine.ini:2: [a]: unknown option \"mustCaptur\"; did you mean \"mustCapture\"?",
        ),
        ("[a:shogi]", "mine.ini:1: [a]: it needs \"shogi\", which is neither"),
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
        ("[a:chess]\n[a:atomic]", "mine.ini:2: [a]: two sections have this name"),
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
        "; notes\r [ a : Chess ]\r\tMUSTCAPTURE = True # why not\r",
        "[b:chess]\ngating = true\npocketSize = 2\n[a:b]\ngating = false\nmustCapture = true",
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
fn a_piece_that_promotes_to_a_pseudo_royal_is_refused() {
    let text = "[heirs:chess]\nking = -\ncommoner = k\ncastlingKingPiece = k\n\
                extinctionValue = loss\n\
                extinctionPieceTypes = k\nextinctionPseudoRoyal = true\npromotedPieceType = q:k";
    let refusal = ini(text).variant("heirs").unwrap_err().to_string();
    assert!(refusal.contains("promotedPieceType to a pseudo-royal"), "{refusal}");
}
