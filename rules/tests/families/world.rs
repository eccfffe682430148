//! The rules of shogi, xiangqi, makruk and their relatives, and the fairy conditions, in positions
//! that show them.

use andernach_rules::{Game, IllegalMove, MoveKind, Variant, pgn};

use crate::rulings::{after, at, ending, refusal};
use crate::{load, pick, sorted_uci};

fn start(name: &str) -> Game {
    Game::new(&Variant::builtin(name).unwrap())
}

fn targets(game: &Game, from: &str) -> String {
    let moves = sorted_uci(game);
    moves.iter().filter_map(|text| text.strip_prefix(from)).collect::<Vec<_>>().join(" ")
}

/// The counts are those that programs for these games agree on.
#[test]
fn shogi_and_xiangqi_have_their_known_perft() {
    assert_eq!([start("shogi").perft(4), start("xiangqi").perft(4)], [719_731, 3_290_240]);
}

#[test]
fn a_mate_by_a_dropped_pawn_loses() {
    let game = at("minishogi", "k4/2G2/1G3/5/4K[PS] w - - 0 1");
    assert_eq!(ending(&game, "P@a4"), "Black wins by drop-mate");
    assert_eq!(ending(&game, "S@a4"), "White wins by checkmate");
    let pushed = at("minishogi", "k4/2G2/PG3/5/4K[] w - - 0 1");
    assert_eq!(ending(&pushed, "a3a4"), "White wins by checkmate");
}

#[test]
fn a_repetition_is_lost_by_whoever_the_rules_blame() {
    let chase = "4k4/9/9/c8/9/9/9/9/1R7/3K5 w - - 0 1";
    let defended = "4k4/9/9/c7r/9/9/9/9/1R7/3K5 w - - 0 1";
    let soldier = "4k4/9/9/9/9/p8/9/9/1R7/3K5 w - - 0 1";
    let hunt = "b2a2 a7b7 a2b2 b7a7 ";
    for (name, fen, cycle, times, expected) in [
        (
            "minishogi",
            "k4/5/5/5/1R2K[] w",
            "b1a1 a5b5 a1b1 b5a5 ",
            3,
            "Black wins by perpetual-check",
        ),
        ("minishogi", "k4/5/5/5/2R1K[] b", "a5a4 e1e2 a4a5 e2e1 ", 3, "Black wins by repetition"),
        (
            "minishogi",
            "1r2k/5/5/5/K4[] b",
            "b5a5 a1b1 a5b5 b1a1 ",
            3,
            "White wins by perpetual-check",
        ),
        ("torishogi", "k6/7/7/7/7/7/6K[] w", "g1g2 a7a6 g2g1 a6a7 ", 3, "White wins by repetition"),
        ("xiangqi", chase, hunt, 2, "Black wins by perpetual-chase"),
        ("manchu", chase, hunt, 2, "drawn by repetition"),
        ("xiangqi", defended, hunt, 2, "drawn by repetition"),
        ("xiangqi", soldier, "b2a2 a5b5 a2b2 b5a5 ", 2, "Black wins by perpetual-chase"),
        ("janggi", chase, "b2c2 e10e9 c2b2 e9e10 ", 2, "White wins by repetition"),
        ("armageddon", "k7/8/8/8/8/8/8/KQ6 w", "Qc1 Kb8 Qb1 Ka8 ", 2, "Black wins by repetition"),
    ] {
        let game = at(name, &format!("{} - - 0 1", fen.trim_end_matches(" - - 0 1")));
        assert_eq!(ending(&game, &cycle.repeat(times - 1)), "none", "{name}: {fen}");
        assert_eq!(ending(&game, &cycle.repeat(times)), expected, "{name}: {fen}");
        // A search plays on a tail, which must judge as the whole game does.
        let tail = after(&game, &cycle.repeat(times - 1)).tail();
        assert_eq!(ending(&tail, cycle), expected, "{name}: {fen}");
        assert_eq!(after(&game, cycle).repeating_would_draw(), expected.starts_with("drawn"));
    }
    let shuttle = "a1a2 a7a6 a2a3 a6b6 a3a2 b6c6 a2a3 i7i6 a3a2";
    assert_eq!(ending(&start("janggimodern"), shuttle), "Black wins by repetition");
    assert_eq!(ending(&start("janggi"), shuttle), "none");
}

#[test]
fn pieces_turn_over_and_are_dropped_either_way_up() {
    let game = at("kyotoshogi", "4k/5/5/5/+L3K[P] w - - 0 1");
    assert_eq!(targets(&game, "a1"), "a2- b1- b2-");
    assert_eq!(after(&game, "a1a2- e5d5 +P@c3").fen(), "3k1/5/2+P2/L4/4K[] b - - 0 2");
    assert_eq!(game.parse_move("R@c3"), game.parse_move("+P@c3"));
    let micro = at("micro", "3k/4/p3/4/R2K[] w - - 0 1");
    assert_eq!(targets(&micro, "a1"), "a2 a3+ b1 c1");
}

#[test]
fn kings_may_not_face_each_other() {
    let game = at("xiangqi", "4k4/9/9/9/9/4C4/9/9/9/4K4 w - - 0 1");
    assert_eq!(refusal(&game, "e5a5"), IllegalMove::KingsFace);
    let error = Game::from_fen(game.variant(), "4k4/9/9/9/9/9/9/9/9/4K4 w - - 0 1").unwrap_err();
    assert!(error.to_string().contains("the kings face each other"), "{error}");
}

#[test]
fn janggi_has_palace_lines_passes_and_points() {
    let game = at("janggi", "3k5/9/9/9/4c4/4p4/4C4/9/4A4/3C1K3 w - - 0 1");
    assert_eq!(targets(&game, "d1"), "f3 g1 h1 i1");
    assert_eq!(targets(&game, "e4"), "e1");
    assert_eq!(ending(&start("janggi"), "pass e9e9"), "Black wins by passes");
    assert_eq!(ending(&start("janggicasual"), "Ke2 --"), "drawn by passes");

    let facing = at("janggi", "4k4/9/9/9/9/9/9/9/4K4/R8 b - - 0 1");
    assert_eq!(refusal(&facing, "e10e9"), IllegalMove::KingsFace);
    assert_eq!(facing.move_kind(facing.parse_move("pass").unwrap()), MoveKind::Pass);
    assert_eq!(ending(&facing, "pass"), "White wins by bikjang");
}

#[test]
fn a_count_starts_by_itself_and_draws() {
    let game = at("makruk", "k7/1m6/8/8/8/8/8/1R2K2R w - - 0 1");
    let bared = after(&game, "Rxb7");
    assert_eq!(bared.fen(), "k7/1R6/8/8/8/8/8/4K2R b - 16 8 1");
    assert_eq!(at("makruk", &bared.fen()).count_left(), Some(9));
    assert_eq!(after(&game, "Ke2").fen(), "k7/1m6/8/8/8/8/4K3/1R5R b - 128 0 1");
    let late = at("makruk", "k7/7R/8/8/8/8/8/4K1R1 w - 16 16 9");
    assert_eq!(ending(&late, "Ke2"), "drawn by counting");
    assert_eq!(ending(&late, "Rg8"), "White wins by checkmate");
    let error = Game::from_fen(late.variant(), "k7/7R/8/8/8/8/8/4K1R1 w - 999 16 9").unwrap_err();
    assert!(error.to_string().contains("the count's limit is \"999\""), "{error}");
}

#[test]
fn a_barred_move_of_these_games_says_why() {
    let leap = "4k3/8/8/8/8/8/8/3K4";
    for (name, fen, text, why) in [
        ("makpong", "4k3/8/8/8/8/8/1R6/r3K3 w - -", "Ke2", IllegalMove::KingFlees),
        ("cambodian", &format!("{leap} w - -"), "Kf2", IllegalMove::NoFirstMove),
        ("cambodian", "3rk3/8/8/8/8/8/8/3K4 w D -", "Kf2", IllegalMove::NoFirstMove),
        ("sittuyin", "4k3/8/2r5/3P4/8/8/8/K7[] w - -", "d5d5f", IllegalMove::PromotionAttacks),
        ("placement", "8/p7/8/8/8/8/P7/B7[BKk] w - -", "B@c1", IllegalMove::SameColor),
        ("placement", "8/p7/8/8/8/8/P7/B7[BKk] w - -", "a3", IllegalMove::DeclinesDrop),
        ("seirawan", "4k3/8/8/8/8/8/8/rN2K3[H] w B -", "Nc3/H", IllegalMove::SelfCheck),
        ("madrasi", "r3k3/8/8/8/8/8/8/R3K3 w - -", "Rb1", IllegalMove::Paralysed),
        ("anti-circe", "4k3/8/8/8/8/8/r6Q/3NK3 w - -", "Qxa2", IllegalMove::HomeOccupied),
    ] {
        assert_eq!(refusal(&at(name, fen), text), why, "{name}: {fen}");
    }
    assert!(at("cambodian", &format!("{leap} w D -")).parse_move("Kf2").is_ok());
}

#[test]
fn a_pawn_of_sittuyin_promotes_by_a_move_of_its_own() {
    let game = at("sittuyin", "4k3/8/8/3P4/8/8/P7/K7[] w - - 0 1");
    assert_eq!(targets(&game, "d5"), "c4f c6f d5f d6 e4f e6f");
    assert_eq!(targets(&game, "a2"), "a3");
    let on_the_spot = game.parse_move("d5=F").unwrap();
    assert_eq!(game.move_kind(on_the_spot), MoveKind::Quiet);
    assert_eq!(after(&game, "d5d5f").fen(), "4k3/8/8/3F4/8/8/P7/K7[] b - - 0 1");
}

#[test]
fn pieces_enter_at_gates_and_castle_where_they_are_placed() {
    let game = at("seirawan", "4k3/8/8/8/8/8/8/1N2K2R[EH] w KB - 0 1");
    assert_eq!(after(&game, "b1c3h").fen(), "4k3/8/8/8/8/2N5/8/1H2K2R[E] b K - 1 1");
    for (uci, san, rank) in [("e1g1e", "O-O/Ee1+", "1N2ERK1"), ("h1e1e", "O-O/Eh1", "1N3RKE")] {
        assert_eq!(game.san(game.parse_move(uci).unwrap()), san);
        assert!(after(&game, san).fen().contains(&format!("/{rank}[H] b B ")), "{san}");
    }
    assert!(after(&start("placement"), "R@h1 K@d8 K@e1").fen().contains(" b K "));
}

#[test]
fn castling_may_win_or_close_its_side() {
    let under = |rule: &str| {
        let variant = Variant::builtin("chess").unwrap().with_rule(rule).unwrap();
        Game::from_fen(&variant, "r3k2r/p6p/8/8/8/8/P6P/R3K2R w KQkq - 0 1").unwrap()
    };
    assert_eq!(ending(&under("castling_wins=Qq"), "O-O-O"), "White wins by goal");
    assert_eq!(ending(&under("castling_wins=Qq"), "O-O"), "Black wins by goal");
    assert_eq!(ending(&under("castling_wins=Qq"), "Rg1"), "none");
    assert!(after(&under("opposite_castling=true"), "O-O").fen().contains(" b q "));
}

#[test]
fn a_reborn_piece_goes_home_and_may_castle() {
    let game = at("circe", "4k3/8/8/8/8/1p6/R7/4K3 b E - 0 1");
    assert_eq!(after(&game, "bxa2").fen(), "4k3/8/8/8/8/8/p7/4K2R w K - 0 2");
    let game = at("anti-circe", "4k3/8/8/8/8/3n4/3K4/7R w H - 0 1");
    assert_eq!(after(&game, "Kxd3").fen(), "4k3/8/8/8/8/8/8/4K2R b K - 0 1");
    assert!(!at("anti-circe", "3nk3/8/8/8/8/8/8/q3K3 w - -").is_check());
    assert!(!at("madrasi", "R3k3/8/8/8/8/8/8/r3K3 w - -").is_check());
}

/// A cylinder has no edge, so a position that is turned about its axis has the same moves, turned.
#[test]
fn a_cylinder_is_the_same_all_round() {
    let lone = at("cylinder", "7k/8/8/8/8/8/8/KN6 w - - 0 1");
    assert_eq!(targets(&lone, "b1"), "a3 c3 d2 h2");
    assert_eq!(targets(&lone, "a1"), "a2 b2 h1 h2");
    let variant = load("extends = 'cylinder'\ncastling = []\nstart = 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR'").unwrap();
    let turn = |text: &String| -> String {
        let next = |(at, c): (usize, char)| {
            if at == 0 || at == 2 { (b'a' + (c as u8 - b'a' + 3) % 8).into() } else { c }
        };
        text.chars().enumerate().map(next).collect()
    };
    for seed in 0..10 {
        let mut game = Game::new(&variant);
        let mut turned =
            Game::from_fen(&variant, "bnrrnbqk/pppppppp/8/8/8/8/PPPPPPPP/BNRRNBQK w - -").unwrap();
        while let Some(text) = pick(&sorted_uci(&game), &game, seed).filter(|_| game.ply() < 200) {
            let mut expected: Vec<String> = sorted_uci(&game).iter().map(turn).collect();
            expected.sort();
            assert_eq!(sorted_uci(&turned), expected, "{}", game.fen());
            game.play_unchecked(game.parse_move(&text).unwrap());
            turned.play_unchecked(turned.parse_move(&turn(&text)).unwrap());
        }
    }
}

#[test]
fn a_record_of_pychess_is_read_and_written_back() {
    for (name, movetext) in [
        ("Shogi", "1. Pc4 Pg6 2. Bxh8=H Sxh8 3. B@e5"),
        ("Xiangqi", "1. Hc3 Hg8 2. Ege3"),
        ("Janggi", "1. Hc3 Ke9 2. Cd3"),
        ("Seirawan", "1. Nf3/H Nf6/E 2. e4"),
    ] {
        let text = format!("[Variant \"{name}\"]\n\n{movetext} *");
        let entry = pgn::Reader::new(text.as_bytes()).next().unwrap().unwrap();
        let record = entry.replay(&entry.variant(&Variant::default()).unwrap()).unwrap();
        let written = pgn::Writer::new(record.game()).to_string();
        assert!(written.contains(movetext), "{written}");
    }
}

#[test]
fn a_game_that_cannot_be_defined_says_what_it_needs() {
    let message = Variant::builtin("Duck Chess").unwrap_err().to_string();
    assert_eq!(message, "duck needs walls that players place, and that rule is not supported");
    assert!(Variant::builtin("minichess").is_err() && Variant::builtin("mini").is_ok());
}

#[test]
fn rules_that_do_not_go_together_are_refused() {
    for (text, expected) in [
        ("extends = 'crazyhouse'\nrules.rebirth = 'circe'", "rebirth does not go with"),
        ("extends = 'chess'\nrules.tiebreak = 'points'", "no piece has points"),
        ("extends = 'chess'\ngates = 'entry'", "no piece can enter at a gate"),
        ("extends = 'grasshopper'\nwrap = true", "cannot have pieces that hop"),
        ("extends = 'berolina'\nwrap = true", "only straight double steps"),
        ("extends = 'xiangqi'\nrules.phases = 'andernach'", "[chase] needs one king a side"),
        ("extends = 'minishogi'\nrules.repetition = 'win'", "set repetition = draw"),
    ] {
        let message = load(text).unwrap_err();
        assert!(message.starts_with("mine.toml:") && message.contains(expected), "{message}");
    }
}
