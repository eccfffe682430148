//! Writing a variant in Fairy-Stockfish's format.

use andernach_rules::Variant;

use crate::oracles::check_random_games;
use crate::{INVENTED, ini, load};

/// Every game that came from Fairy-Stockfish, which it must be able to take back.
fn their_games() -> Vec<Variant> {
    let file = ini(INVENTED);
    let names = Variant::fairy_stockfish_names().chain(["chess", "empire", "synochess"]);
    let builtin = names.map(|name| Variant::builtin(name).unwrap());
    builtin.chain(file.names().map(|name| file.variant(name).unwrap())).collect()
}

#[test]
fn every_game_of_fairy_stockfish_can_be_written_for_it() {
    let faults: Vec<_> =
        their_games().iter().filter_map(|variant| variant.to_ini().err()).collect();
    assert!(faults.is_empty(), "{faults:#?}");
}

#[test]
fn a_section_has_only_the_lines_that_it_needs() {
    let text = "name = 'Zebra Hill'\nextends = 'kingofthehill'\n\
                pieces.N = { name = 'zebra', moves = [{ leap = [3, 2] }, 'mflF'] }";
    let expected = "[zebra-hill:chess]\ncustomPiece1 = n:ZflmF\npromotionPieceTypes = bnqr\n\
                    flagPiece = k\nflagRegionWhite = d4 e4 d5 e5\nflagRegionBlack = d4 e4 d5 e5\n";
    assert_eq!(load(text).unwrap().to_ini().unwrap(), expected);
}

#[test]
fn a_rule_that_the_format_lacks_is_named() {
    for (text, expected) in [
        ("extends = 'andernach'", "it lacks pieces that change colour"),
        ("extends = 'circe'", "it lacks rebirth"),
        ("extends = 'cylinder'", "it lacks a board that wraps"),
        ("extends = 'amiral'", "its notation cannot give the moves of the"),
        ("extends = 'chess'\npieces.N = 'DD'", "has a rider that Fairy-Stockfish cannot block"),
        ("extends = 'chess'\nrules.no_progress_plies = 7", "the rule no_progress_plies=7"),
        (
            "extends = 'crazyhouse'\nhands.piece_squares = { N = [3] }",
            "the drops of White's knight",
        ),
        (
            "extends = 'chess'\npawn.promotion = [{ rank = 7, to = 'N' }, { rank = 8, to = 'Q' }]",
            "the promotion of White's pawn",
        ),
    ] {
        let message = load(text).unwrap().to_ini().unwrap_err().to_string();
        assert!(message.starts_with("Fairy-Stockfish cannot play mine: "), "{message}");
        assert!(message.contains(expected), "{message}");
    }
}

/// The games are ours as they were before they were written, under their sections' names.
#[test]
#[ignore = "needs pyffish"]
fn pyffish_plays_a_written_section_as_we_play_its_game() {
    let mut text = String::new();
    let mut variants = Vec::new();
    for variant in their_games() {
        let section = variant.to_ini().unwrap();
        let name = &section[1..section.find(':').unwrap()];
        let old_name = format!("name = {:?}\n", variant.name());
        let renamed = variant.to_toml().replacen(&old_name, &format!("name = {name:?}\n"), 1);
        // A section cannot give a piece a second letter for SAN.
        variants.push(
            load(
                &renamed
                    .replace("san = \"H\"", "flips = true")
                    .replace("san = \"E\"", "flips = true"),
            )
            .unwrap(),
        );
        text += &section;
    }
    let path = format!("{}/written.ini", env!("CARGO_TARGET_TMPDIR"));
    std::fs::write(&path, text).unwrap();
    check_random_games("pyffish", &path, &variants);
}
