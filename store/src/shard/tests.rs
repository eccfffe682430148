//! Pins the format. The expected bytes are written out from docs/formats.md.

use andernach_rules::Record;

use super::*;
use crate::frame::tests::assert_fault;

const HEADER: &[u8] = br#"{"worker":"w","sequence":3,"rules":"r","net":4,"simulations":5}"#;

fn mv(from: usize, to: usize, promotion: Option<usize>) -> Move {
    Move {
        from: Square::new(from).unwrap(),
        to: Square::new(to).unwrap(),
        promotion: promotion.map(|role| Role::new(role).unwrap()),
    }
}

fn shard(games: Vec<PlayedGame>) -> Games {
    let id = ShardId { worker: "w".into(), sequence: 3 };
    Games { header: ShardHeader { id, rules: "r".into(), net: 4, simulations: 5 }, games }
}

fn ended(winner: Option<Color>, reason: Reason) -> PlayedGame {
    PlayedGame { outcome: Some(Outcome { winner, reason }), ..PlayedGame::default() }
}

/// A won game with one searched move, and an unfinished one with two.
fn two_games() -> Vec<PlayedGame> {
    let won = PlayedGame {
        start: Some("FEN".into()),
        moves: vec![mv(12, 28, None), mv(9, 1, Some(4))],
        random_plies: 1,
        ..ended(Some(Color::Black), Reason::Checkmate)
    };
    let moves = vec![mv(127, 126, Some(25)), mv(7, 7, Some(0))];
    vec![won, PlayedGame { moves, ..PlayedGame::default() }]
}

fn games_body(records: &[u8]) -> Vec<u8> {
    [&[HEADER.len() as u8, 0], HEADER, records].concat()
}

fn decode_records(records: &[u8]) -> Result<Games, Fault> {
    Games::decode(&frame::pack(b"ANDG", &games_body(records)))
}

#[track_caller]
fn assert_stored_as(games: Vec<PlayedGame>, records: &[u8]) {
    let shard = shard(games);
    let file = shard.encode().unwrap();
    assert_eq!(frame::unpack(b"ANDG", &file).unwrap(), games_body(records));
    assert_eq!(Games::from_bytes(&file), Some(shard));
}

#[test]
fn games_have_the_documented_bytes() {
    let records: &[&[u8]] = &[
        &[3, 0, 2, 0, 1, 0], // the FEN's length, plies, random plies
        &[1, 2],             // checkmate, by Black
        b"FEN",
        &[12, 28, 0, 9, 1, 5],
        &[0, 0, 2, 0, 0, 0],
        &[0, 0], // unfinished
        &[127, 126, 26, 7, 7, 1],
    ];
    assert_stored_as(two_games(), &records.concat());
    assert_stored_as(Vec::new(), &[]);
}

#[test]
fn endings_have_the_documented_codes() {
    use Reason::*;
    let reasons = [
        (1, Checkmate),
        (2, Stalemate),
        (3, Repetition),
        (4, NoProgress),
        (5, InsufficientMaterial),
        (6, Marriage),
        (7, Goal),
        (8, Checks),
        (9, Extinction),
        (10, BareKing),
        (11, Explosion),
        (12, PerpetualCheck),
        (13, PerpetualChase),
        (14, DropMate),
        (15, Counting),
        (16, Passes),
        (17, Bikjang),
    ];
    for (reason_code, reason) in reasons {
        for (winner_code, winner) in [(0, None), (1, Some(Color::White)), (2, Some(Color::Black))] {
            let record = [0, 0, 0, 0, 0, 0, reason_code, winner_code];
            assert_stored_as(vec![ended(winner, reason)], &record);
        }
    }
    let refusal = shard(vec![ended(None, SelfCheck)]).encode().unwrap_err();
    assert!(refusal.0.contains("ends by self-check cannot be stored"), "{refusal}");
}

#[test]
fn a_game_has_at_most_65535_plies_and_all_may_be_random() {
    let moves = vec![mv(1, 2, None); 65_535];
    let mut game = PlayedGame { moves, random_plies: 65_535, ..PlayedGame::default() };
    let record = [vec![0, 0, 255, 255, 255, 255, 0, 0], [1, 2, 0].repeat(65_535)].concat();
    assert_stored_as(vec![game.clone()], &record);

    game.moves.push(mv(1, 2, None));
    assert!(shard(vec![game]).encode().unwrap_err().0.contains("over 65,535 plies"));
}

#[test]
fn a_shard_has_at_most_131072_games() {
    let empty_games = |count| decode_records(&[0; 8].repeat(count));
    assert_eq!(empty_games(131_072).unwrap().games.len(), 131_072);
    assert_fault(empty_games(131_073), "over 131072 games");
}

#[test]
fn a_bad_game_is_refused() {
    let cases: [(&[u8], &str); 7] = [
        (&[0, 0, 0, 0, 0, 0, 18, 0], "ending is unknown"),
        (&[0, 0, 0, 0, 0, 0, 1, 3], "ending is unknown"),
        (&[0, 0, 1, 0, 2, 0, 0, 0, 1, 2, 0], "more random moves than moves"),
        (&[1, 0, 0, 0, 0, 0, 0, 0, 0xff], "invalid utf-8"),
        (&[0, 0, 1, 0, 0, 0, 0, 0, 128, 2, 0], "a move is out of range"),
        (&[0, 0, 1, 0, 0, 0, 0, 0, 1, 128, 0], "a move is out of range"),
        (&[0, 0, 1, 0, 0, 0, 0, 0, 1, 2, 27], "a move is out of range"),
    ];
    for (record, expected) in cases {
        assert_fault(decode_records(record), expected);
    }
    let whole = [1, 0, 1, 0, 0, 0, 0, 0, b'F', 1, 2, 0];
    for length in 1..whole.len() {
        assert_fault(decode_records(&whole[..length]), "cut short");
    }
}

#[test]
fn a_bad_header_or_the_other_file_is_refused() {
    assert_fault(Games::decode(&frame::pack(b"ANDG", b"\x02\0{}")), "missing field");
    assert_fault(Games::decode(&frame::pack(b"ANDG", b"\x03\0{}")), "cut short");
    assert_fault(Games::decode(&Targets::encode(&[])), "does not start as a shard does");
    assert_eq!(Games::from_bytes(b""), None);
}

#[test]
fn targets_have_the_documented_bytes_and_must_fit_their_games() {
    let first = Targets { values: vec![-2], counts: vec![1], policy: vec![(mv(9, 1, Some(4)), 8)] };
    let second = Targets {
        values: vec![Targets::ONE as i16, 0x102],
        counts: vec![0, 2],
        policy: vec![(mv(7, 7, Some(0)), 255), (mv(1, 2, None), 3)],
    };
    let targets = [first, second];
    let body: &[&[u8]] = &[
        &[1, 0],       // searched moves
        &[0xfe, 0xff], // values
        &[1],          // counts
        &[9, 1, 5, 8], // moves with their weights
        &[2, 0],
        &[0xff, 0x7f, 2, 1],
        &[0, 2],
        &[7, 7, 1, 255, 1, 2, 0, 3],
    ];
    let file = Targets::encode(&targets);
    assert_eq!(frame::unpack(b"ANDT", &file).unwrap(), body.concat());

    let mut games = two_games();
    assert_eq!(Targets::decode(&file, &games).unwrap(), targets);
    assert_fault(Targets::decode(&file, &games[..1]), "does not fit its games");
    assert_fault(Targets::decode(&Targets::encode(&targets[..1]), &games), "does not fit");
    games[0].random_plies = 0;
    assert_fault(Targets::decode(&file, &games), "does not fit its games");
}

#[test]
fn bad_targets_are_refused() {
    let decode = |body: &[u8]| Targets::decode(&frame::pack(b"ANDT", body), &two_games()[..1]);
    let whole = [1, 0, 0, 0, 1, 1, 2, 0, 9];
    assert!(decode(&whole).is_ok());
    for length in 1..whole.len() {
        assert_fault(decode(&whole[..length]), "cut short");
    }
    assert_fault(decode(&[1, 0, 0, 0, 1, 128, 2, 0, 9]), "a move is out of range");
}

#[test]
fn a_game_replays_only_if_it_is_legal_and_ends_as_recorded() {
    let chess = Variant::builtin("chess").unwrap();
    let mut record = Record::new(Game::new(&chess));
    record.push_all("f3 e5 g4 Qh4").unwrap();
    let mate = record.game().history();
    let replay = |moves: &[Move], ending: PlayedGame| {
        let game = PlayedGame { moves: moves.into(), ..ending }.replay(&chess)?;
        assert_eq!(game.history(), moves);
        Ok::<(), String>(())
    };
    let checkmate = || ended(Some(Color::Black), Reason::Checkmate);
    let wrong_end = Err("a game does not end as recorded".to_string());
    assert_eq!(replay(mate, checkmate()), Ok(()));
    assert_eq!(replay(mate, PlayedGame::default()), wrong_end);
    assert_eq!(replay(&mate[..3], PlayedGame::default()), Ok(()));
    assert_eq!(replay(&mate[..3], checkmate()), wrong_end);
    assert_eq!(replay(&mate[1..], checkmate()).unwrap_err(), "move 1 of a game is illegal");

    // Stored draws by material are believed, unless the game has ended otherwise.
    assert_eq!(replay(&mate[..3], ended(None, Reason::InsufficientMaterial)), Ok(()));
    assert_eq!(replay(mate, ended(None, Reason::InsufficientMaterial)), wrong_end);
}

#[test]
fn every_kind_of_move_is_stored_and_replayed() {
    for (name, start, moves) in [
        ("kyotoshogi", "4k/5/5/5/+L3K[P] w - -", "a1a2- e5d5 +P@c3"),
        ("janggi", "3k5/9/9/9/9/9/9/9/4K4/R8 w - -", "e2e2 d10d10"),
        ("seirawan", "4k3/8/8/8/8/8/8/1N2K2R[EH] w KB -", "h1e1e e8d8 b1c3h"),
        ("sittuyin", "4k3/8/8/3P4/8/8/P7/K7[] w - -", "d5d5f"),
        ("minishogi", "k4/2G2/1G3/5/4K[P] w - -", "P@a4"),
    ] {
        let variant = Variant::builtin(name).unwrap();
        let mut game = Game::from_fen(&variant, start).unwrap();
        for text in moves.split(' ') {
            game.play(game.parse_move(text).unwrap()).unwrap();
        }
        let played = PlayedGame {
            start: Some(start.into()),
            moves: game.history().to_vec(),
            random_plies: 0,
            outcome: game.outcome(),
        };
        let read = Games::decode(&shard(vec![played]).encode().unwrap()).unwrap();
        assert_eq!(read.games[0].replay(&variant).unwrap().fen(), game.fen(), "{name}");
    }
}

#[test]
fn a_game_starts_from_its_fen() {
    let chess = Variant::builtin("chess").unwrap();
    let start = |fen: &str| PlayedGame { start: Some(fen.into()), ..PlayedGame::default() };
    let fen = "k7/8/8/8/8/8/7R/K7 b - - 0 1";
    assert_eq!(start(fen).start(&chess).unwrap().fen(), fen);
    assert!(start("no FEN").replay(&chess).is_err());
}

#[test]
fn drawn_and_unfinished_games_have_no_winner() {
    assert!(PlayedGame::default().has_no_winner());
    assert!(ended(None, Reason::Stalemate).has_no_winner());
    assert!(!ended(Some(Color::White), Reason::Stalemate).has_no_winner());
}

#[test]
fn an_id_is_shown_as_in_its_files_path() {
    assert_eq!(shard(Vec::new()).header.id.to_string(), "w/0000000003");
}
