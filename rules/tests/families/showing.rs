//! What a board shows beside the position: diagrams of moves, and the waiting side's moves.

use andernach_rules::{Color, Game, Pattern, Variant};

use crate::{moves, pick};

fn patterns(variant: &str, letter: char) -> Vec<Pattern> {
    let variant = Variant::builtin(variant).unwrap();
    variant.kind(variant.role(letter).unwrap()).patterns()
}

#[test]
fn a_diagram_has_the_stops_and_screens_of_each_way() {
    let knight = &patterns("chess", 'N')[0];
    assert_eq!(knight.words, "leaps as shown");
    assert_eq!(knight.routes.len(), 8);
    assert!(knight.routes.iter().any(|route| route.stops == [(-1, 2)]));

    let grasshopper = patterns("grasshopper", 'G');
    let mut routes = grasshopper.iter().flat_map(|pattern| &pattern.routes);
    assert!(routes.any(|route| route.screen == Some((0, 2)) && route.stops == [(0, 3)]));

    // It turns on the last square that it passes, and its screen stands one new step behind that.
    let amiral = patterns("amiral", 'A');
    let mut turns = Vec::new();
    for bounce in amiral.iter().filter(|pattern| pattern.captures).flat_map(|it| &it.routes) {
        let turn = bounce.passes[1];
        let next = bounce.stops[0];
        assert_eq!(bounce.screen, Some((2 * turn.0 - next.0, 2 * turn.1 - next.1)));
        turns.push(turn);
    }
    // It can set out along a rank or file, or along a diagonal.
    assert_eq!(turns, [(2, 0), (2, 2)]);
}

#[test]
fn an_ending_names_what_a_side_ran_out_of_and_only_a_winning_move_has_the_mate_sign() {
    let cases = [
        ("antichess", "8/8/8/8/8/8/p7/R7 w - - 0 1", "Rxa2", "no pieces"),
        (
            "extinction",
            "rnb1kb1n/pppppppp/8/8/8/8/qPPPPPPP/RNBQKBNR w - - 0 1",
            "Rxa2#",
            "no queen",
        ),
        ("losers", "7k/8/8/8/8/8/p7/R3K3 w - - 0 1", "Rxa2", "only one piece"),
    ];
    for (name, fen, san, left) in cases {
        let mut game = Game::from_fen(&Variant::builtin(name).unwrap(), fen).unwrap();
        assert_eq!(game.shortage(), None, "{name}");
        let mv = game.parse_move("a1a2").unwrap();
        assert_eq!(game.san(mv), san, "{name}");
        game.play_unchecked(mv);
        assert_eq!(game.shortage(), Some((Color::Black, left.into())), "{name}");
    }
}

#[test]
fn the_waiting_side_has_the_moves_that_it_would_have_on_its_turn() {
    for name in Variant::builtin_names().chain(Variant::catalogue_names()) {
        let variant = Variant::builtin(name).unwrap();
        let mut words = variant.pieces().iter().flat_map(|kind| kind.patterns());
        assert!(words.all(|pattern| !pattern.words.contains('(')), "{name}");

        let mut game = Game::new(&variant);
        while let Some(mv) = pick(&moves(&game), &game, 1).filter(|_| game.ply() < 80) {
            let fen = game.fen();
            let mut fields: Vec<&str> = fen.split(' ').collect();
            fields[1] = game.turn().pick("b", "w");
            fields[3] = "-";
            let waiting = game.waiting_moves();
            // A side that is in check cannot pass, so then there is nothing to compare with.
            if let Ok(passed) = Game::from_fen(&variant, &fields.join(" ")) {
                assert_eq!(waiting, passed.pseudo_legal_moves(), "{name}: {fen}");
            }
            game.play_unchecked(mv);
        }
    }
}
