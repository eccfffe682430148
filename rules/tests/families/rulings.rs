//! Single rules, in positions that show them.

use std::collections::HashSet;

use andernach_rules::{
    Color, ColorRule, Game, IllegalMove, MoveError, MoveKind, Phase, Record, Variant,
};

use crate::{load, sorted_uci};

pub fn at(name: &str, fen: &str) -> Game {
    Game::from_fen(&Variant::builtin(name).unwrap(), fen).unwrap()
}

pub fn after(game: &Game, moves: &str) -> Game {
    let mut record = Record::new(game.clone());
    record.push_all(moves).unwrap();
    record.into_game()
}

pub fn ending(game: &Game, moves: &str) -> String {
    after(game, moves).outcome().map_or("none".into(), |outcome| outcome.to_string())
}

pub fn refusal(game: &Game, text: &str) -> IllegalMove {
    match game.parse_move(text) {
        Err(MoveError::Illegal { why, .. }) => why,
        other => panic!("{text}: {other:?}"),
    }
}

/// Where a lone piece with these moves goes from d4, with a pawn of its own on e5.
fn targets(moves: &str) -> String {
    let text = format!("extends = 'chess'\nstart = 'k7/8/8/4P3/3Z4/8/8/7K'\npieces.Z = {moves}");
    let moves = sorted_uci(&Game::new(&load(&text).unwrap()));
    moves.iter().filter_map(|text| text.strip_prefix("d4")).collect::<Vec<_>>().join(" ")
}

#[test]
fn each_goal_names_its_ending() {
    for (name, fen, moves, expected) in [
        ("kingofthehill", "k7/8/8/8/8/4K3/8/8 w - -", "Ke4", "White wins by goal"),
        ("3check", "k7/8/8/8/8/8/8/1R2K3 w - - 1+3", "Ra1", "White wins by checks"),
        ("3check", "k7/8/8/8/8/8/8/1R2K3 w - - 0 1 +2+0", "Ra1", "White wins by checks"),
        ("3check", "k7/8/8/8/8/8/8/1B2K3 w - -", "Be4", "none"),
        ("racingkings", "8/K7/7k/8/8/8/8/8 w - -", "Ka8", "White wins by goal"),
        ("racingkings", "8/K6k/8/8/8/8/8/8 w - -", "Ka8 Kh8", "drawn by goal"),
        ("racingkings", "8/K6k/8/8/8/8/8/8 w - -", "Ka8 Kh6", "White wins by goal"),
        ("antichess", "8/8/8/8/8/8/8/Kr6 w - -", "Kxb1", "Black wins by extinction"),
        ("suicide", "8/8/8/8/p7/p7/P7/8 w - -", "", "White wins by stalemate"),
        ("shatranj", "k7/8/8/8/8/8/r7/R3K3 w - -", "Rxa2 Kb8", "White wins by bare-king"),
        ("shatranj", "k7/r7/8/8/8/8/8/R3K3 w - -", "Rxa7 Kxa7", "drawn by insufficient-material"),
        ("misere", "k7/8/1K6/8/8/8/8/7R w - -", "Rh8", "Black wins by checkmate"),
        ("atomic", "kn6/8/8/8/8/8/8/1R2K2r w - -", "Rxb8", "White wins by explosion"),
    ] {
        assert_eq!(ending(&at(name, fen), moves), expected, "{name}: {fen}");
    }
}

#[test]
fn reaching_squares_may_need_numbers_or_safety() {
    let alone = "k7/8/8/8/8/5N2/8/7K";
    let beside_a_pawn = "k7/8/8/8/4p3/3P1N2/8/7K";
    let under_fire = "k2r4/8/8/8/8/5N2/8/7K";
    let both_under_fire = "k2rr3/8/8/8/4N3/5N2/8/7K";
    for (setting, board, moves, is_won) in [
        ("count = 2", beside_a_pawn, "Nd4", false),
        ("count = 2", both_under_fire, "Nd4", true),
        ("count = 2\nor_full = true", alone, "Nd4", false),
        ("count = 2\nor_full = true", beside_a_pawn, "Nd4", true),
        ("count = 2\nor_full = true", beside_a_pawn, "d4", false),
        ("when = 'unattacked'", alone, "Nd4", true),
        ("when = 'unattacked'", under_fire, "Nd4 Kb8", false),
        ("when = 'unattacked'", both_under_fire, "Nd4", true),
        ("when = 'survived'", alone, "Nd4", false),
        ("when = 'survived'", under_fire, "Nd4 Kb8", true),
        ("when = 'unattacked-or-survived'", alone, "Nd4", true),
        ("when = 'unattacked-or-survived'", under_fire, "Nd4", false),
        ("when = 'unattacked-or-survived'", under_fire, "Nd4 Kb8", true),
    ] {
        let text =
            format!("extends = 'chess'\n[reach]\npieces = 'N'\nsquares = 'd4 e4'\n{setting}");
        let game = Game::from_fen(&load(&text).unwrap(), &format!("{board} w - -")).unwrap();
        let expected = if is_won { "White wins by goal" } else { "none" };
        assert_eq!(ending(&game, moves), expected, "{setting}: {board}, {moves}");
    }
}

#[test]
fn repetition_draws_or_wins_for_whoever_brings_it_about() {
    let chess =
        |rules: &str| Game::new(&load(&format!("extends = 'chess'\n[rules]\n{rules}")).unwrap());
    let once = "Nf3 Nf6 Ng1 Ng8 ";
    assert_eq!(ending(&chess(""), once), "none");
    assert_eq!(ending(&chess(""), &once.repeat(2)), "drawn by repetition");
    assert_eq!(ending(&chess("repetition = 'win'"), &once.repeat(2)), "Black wins by repetition");
    let short = chess("repetition = 'win'\nno_progress_plies = 4");
    assert_eq!(ending(&short, once), "drawn by no-progress");
}

#[test]
fn a_barred_move_says_which_rule_bars_it() {
    assert_eq!(
        refusal(&at("antichess", "8/8/8/8/8/8/8/Kr6 w - -"), "Ka2"),
        IllegalMove::DeclinesCapture
    );
    assert_eq!(
        refusal(&at("racingkings", "8/8/8/k7/8/8/8/1R2K3 w - -"), "Ra1"),
        IllegalMove::GivesCheck
    );
    assert_eq!(
        refusal(&at("atomic", "k7/8/8/8/8/8/3n4/3RK3 w - -"), "Rxd2"),
        IllegalMove::BlowsUpKing
    );
    assert_eq!(
        refusal(&at("coregal", "1k6/r7/8/8/8/8/8/Q3K3 w - -"), "Ke2"),
        IllegalMove::SelfCheck
    );
}

#[test]
fn a_spare_king_may_be_left_attacked_but_not_both() {
    let game = at("spartan", "k6k/8/8/8/8/8/1R6/1R2K3 w - -");
    assert!(game.royals(Color::Black).is_empty() && !after(&game, "Ra1").is_check());
    assert!(after(&game, "Ra1 Kg8 Rg2").is_check());
}

#[test]
fn a_queen_can_keep_its_colour() {
    let variant =
        load("extends = 'neo-andernach'\npieces.Q = { moves = 'Q', flips = false }").unwrap();
    let game = Game::from_fen(&variant, "k2n4/4P3/8/8/8/8/3p4/3QB2K w - - 0 1").unwrap();
    let san = |text| game.san(game.parse_move(text).unwrap());
    assert_eq!(
        ["d1d2", "e1d2", "e7d8q", "e7d8n"].map(san),
        ["Qxd2", "Bxd2(=bB)", "exd8=Q+", "exd8=N(=bN)"]
    );
}

#[test]
fn in_tibetan_chess_only_black_changes_and_only_by_taking_another_kind() {
    let tibetan = load(include_str!("../data/tibetan.toml")).unwrap();
    let flips = |turn: &str, text: &str| {
        let game =
            Game::from_fen(&tibetan, &format!("7k/8/8/8/Nr1R4/8/3p4/7K {turn} - -")).unwrap();
        game.changes_color(game.parse_move(text).unwrap())
    };
    assert_eq!([flips("b", "Rxa4"), flips("b", "Rxd4"), flips("w", "Rxd2")], [true, false, false]);
}

#[test]
fn phases_may_differ_in_length() {
    let variant =
        Variant::default().with_rule("phases=andernach:1,none,super-andernach:2").unwrap();
    assert_eq!(variant.changed_rules(), ["phases=andernach:1,none,super-andernach:2"]);
    let seen = [0, 2, 17, 18, 21, 22].map(|ply| Phase::at_ply(variant.options(), ply));
    use ColorRule::{Andernach, None, SuperAndernach};
    assert_eq!(
        seen.map(|phase| (phase.rule, phase.plies_left)),
        [
            (Andernach, 2),
            (None, 16),
            (None, 1),
            (SuperAndernach, 4),
            (SuperAndernach, 1),
            (Andernach, 2)
        ]
    );
}

#[test]
fn bent_lame_confined_and_still_pieces_go_where_they_should() {
    let gryphon = "{ moves = { bend = [[1, 1], [1, 0]] } }";
    assert_eq!(targets(gryphon), "a3 a5 b3 b5 c1 c2 c3 c5 c6 c7 c8 e1 e2 e3 f3 g3 h3");
    assert_eq!(targets("{ moves = { path = [[1, 1], [1, 0]] } }"), "b3 b5 c2 c6 e2 f3");
    assert_eq!(targets("'fhnA'"), "b6");
    assert_eq!(targets("{ moves = 'R', squares = 'd* a4' }"), "a4 d1 d2 d3 d5 d6 d7 d8");
    assert_eq!(targets("'fWifD'"), "d5 d6");
    assert_eq!(targets("''"), "");
}

#[test]
fn a_diagonal_double_step_is_taken_en_passant() {
    let game = after(&at("berolina", "k7/8/8/8/1P1p4/8/2P5/K7 w - -"), "ce4");
    assert_eq!(game.fen(), "k7/8/8/8/1P1pP3/8/8/K7 b - d3e4 0 1");
    assert_eq!(game.move_kind(game.parse_move("d4d3").unwrap()), MoveKind::EnPassant);
    assert_eq!(after(&game, "d4d3").fen(), "k7/8/8/8/1P6/3p4/8/K7 w - - 0 2");
}

#[test]
fn a_promoted_piece_goes_back_to_what_it_was() {
    let game = after(&at("crazyhouse", "r6k/1P6/8/8/8/8/8/1K6[n] b - -"), "N@a2 b8=Q");
    assert_eq!(game.fen(), "rQ~5k/8/8/8/8/8/n7/1K6[] b - - 0 2");
    assert_eq!(after(&game, "Rxb8").fen(), "1r5k/8/8/8/8/8/n7/1K6[p] w - - 0 3");
    let game = after(&at("dobutsu", "l2/1C1/3/2L[] w - -"), "b3b4+");
    assert_eq!(
        (game.fen().as_str(), after(&game, "Lxb4").fen().as_str()),
        ("l+C1/3/3/2L[] b - - 0 1", "1l1/3/3/2L[c] w - - 0 2")
    );
}

#[test]
fn chess960_has_its_960_starts_and_castles_onto_the_rook() {
    let variant = Variant::builtin("Chess960").unwrap();
    let starts: HashSet<_> = (0..15_000).map(|seed| Game::shuffled(&variant, seed).key()).collect();
    assert_eq!(starts.len(), 960);
    assert_eq!(
        Game::new(&variant).fen(),
        "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w HAha - 0 1"
    );
    let game = at("fischerandom", "1k6/8/8/8/8/8/8/4R1KR w KQ -");
    assert_eq!(
        ["O-O", "O-O-O"].map(|san| variant.uci(game.parse_move(san).unwrap())),
        ["g1h1", "g1e1"]
    );
    assert_eq!(after(&game, "O-O").fen(), "1k6/8/8/8/8/8/8/4RRK1 b - - 1 1");
}

#[test]
fn a_king_that_castles_by_one_step_is_written_onto_its_rook() {
    let text = "extends = 'chess'\nstart = 'k5/6/6/3K1R w K -'\n\
                castling = [{ king = 'd1e1', rook = 'f1d1' }]";
    let game = Game::new(&load(text).unwrap());
    assert_eq!(after(&game, "d1f1").fen(), "k5/6/6/3RK1 b - - 1 1");
    assert_eq!(after(&game, "d1e1").fen(), "k5/6/6/4KR b - - 1 1");
}

#[test]
fn what_does_not_go_together_is_refused_with_its_line() {
    for (text, expected) in [
        (
            "extends = 'antichess'\nrules.checks_to_win = 3",
            "mine.toml:2: checks_to_win needs a royal piece",
        ),
        (
            "extends = 'atomic'\nrules.marriage = 'immediate'",
            "mine.toml:2: marriage needs one king a side",
        ),
        ("extends = 'horde'\nrules.shuffle = true", "mine.toml:2: shuffle needs the same pieces"),
        (
            "extends = 'chess'\n[reach]\nsquares = 'i9'",
            "mine.toml:3: \"i9\" is no square of this board, which has 8 files and 8 ranks",
        ),
        ("extends = 'chess'\n[royal]\npieces = 'X'", "mine.toml:3: 'X' is no piece"),
        (
            "extends = 'chess'\n[promotion]\npieces = { N = 'B', B = 'R' }",
            "mine.toml:3: N becomes B, which promotes again",
        ),
    ] {
        let message = load(text).unwrap_err();
        assert!(message.starts_with(expected), "{message}");
    }
}

#[test]
fn a_file_may_have_a_name_of_the_catalogue() {
    assert_eq!(load("extends = 'amiral'\nname = 'grand'").unwrap().name(), "grand");
}
