//! Positions as other programs write them, and the material that draws in Lichess's games.

use andernach_rules::{Game, Reason, Record, Variant};

use crate::{ini, load};

const START: &str = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR";

fn builtin(name: &str) -> Variant {
    Variant::builtin(name).unwrap()
}

#[test]
fn a_castling_right_that_cannot_be_used_is_dropped_with_a_note() {
    let still = ini("[still:chess]\ncastling = false").variant("still").unwrap();
    for (variant, board, given, kept, dropped) in [
        (builtin("antichess"), START, "KQkq", "-", "KQkq"),
        (builtin("suicide"), START, "HAha", "-", "HAha"),
        (still, START, "KQkq", "-", "KQkq"),
        (builtin("chess"), "r3k3/8/8/8/8/8/8/R2K3R", "KQkq", "q", "KQk"),
        (builtin("chess"), "4k3/8/8/8/8/8/8/4K2R", "HAha", "K", "Aha"),
        (builtin("chess960"), "1k6/8/8/8/8/8/8/RK6", "KQkq", "A", "Kkq"),
        (builtin("horde"), "r3k2r/8/8/8/8/8/P7/8", "KQkq", "kq", "KQ"),
    ] {
        let record = Record::from_fen(&variant, &format!("{board} w {given} - 0 1")).unwrap();
        assert_eq!(record.game().fen(), format!("{board} w {kept} - 0 1"), "{variant}");
        let note = format!("the castling rights \"{dropped}\" cannot be used, and are dropped");
        assert_eq!(record.notes(), [note], "{variant}");
    }
    let whole = Record::from_fen(&builtin("chess"), &format!("{START} w KQkq - 0 1")).unwrap();
    assert!(whole.notes().is_empty());
}

#[test]
fn a_right_of_chess960_or_of_no_game_is_refused() {
    let fault = |fen: &str| Game::from_fen(&builtin("chess"), fen).unwrap_err().to_string();
    let shuffled = fault("bqnnrkrb/pppppppp/8/8/8/8/PPPPPPPP/BQNNRKRB w GEge - 0 1");
    assert!(shuffled.contains("'G' is one of Chess960; play with the rule shuffle=true"));
    assert!(fault(&format!("{START} w KX - 0 1")).contains("'X' is no castling right"));
}

#[test]
fn a_side_that_plays_without_a_king_is_given_none() {
    let fen = "4r2k/8/8/8/8/8/P7/4K3 w - - 0 1";
    for fen in [fen, "4r3/8/8/8/8/8/P7/4K3 w - - 0 1"] {
        let fault = Game::from_fen(&builtin("horde"), fen).unwrap_err().to_string();
        assert!(fault.ends_with("White has no king in horde; remove the \"K\""), "{fault}");
    }
    let commoner = load("extends = 'chess'\nroyal.pieces = { white = '', black = 'K' }").unwrap();
    assert!(!Game::from_fen(&commoner, fen).unwrap().is_check());
}

fn is_dead(variant: &Variant, board: &str) -> bool {
    let outcome = Game::from_fen(variant, &format!("{board} w - - 0 1")).unwrap().outcome();
    outcome.is_some_and(|outcome| outcome.reason == Reason::InsufficientMaterial)
}

#[test]
fn dead_material_draws_in_atomic() {
    let atomic = builtin("atomic");
    let with = |rank: &str| format!("8/8/2k5/8/8/6K1/{rank}/8");
    for rank in ["8", "1R6", "1N6", "1B6", "1r6", "NN6", "nn6", "Bb6"] {
        assert!(is_dead(&atomic, &with(rank)), "{rank}");
    }
    for rank in ["Q7", "P7", "RN6", "BN6", "BB6", "NNN5", "Nn6", "Rr6", "B1b5", "bBb5"] {
        assert!(!is_dead(&atomic, &with(rank)), "{rank}");
    }
    for rule in ["stalemate=loss", "checks_to_win=3", "insufficient_material=bare-kings"] {
        assert!(!is_dead(&atomic.with_rule(rule).unwrap(), &with("1R6")), "{rule}");
    }
    // With two bishops, a side can wall its own king in.
    let mated = Game::from_fen(&atomic, "kb6/b7/8/8/4B3/8/8/7K b - - 0 1").unwrap();
    assert_eq!(mated.outcome().unwrap().reason, Reason::Checkmate);
}

#[test]
fn bishops_that_can_never_meet_draw_in_antichess() {
    let with = |rank: &str| format!("8/8/8/8/8/8/{rank}/8");
    for variant in ["antichess", "giveaway", "suicide"].map(builtin) {
        for rank in ["Bb6", "bB6", "BbBb4"] {
            assert!(is_dead(&variant, &with(rank)), "{variant}: {rank}");
        }
        for rank in ["B1b5", "BB1b4", "Bn6", "Nn6", "Kk6", "BbP5"] {
            assert!(!is_dead(&variant, &with(rank)), "{variant}: {rank}");
        }
    }
    for rule in ["phases=anti-andernach", "repetition=win", "insufficient_material=never"] {
        assert!(!is_dead(&builtin("antichess").with_rule(rule).unwrap(), &with("Bb6")), "{rule}");
    }
}
