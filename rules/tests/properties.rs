//! What must hold in every position of seeded random games.

use andernach_rules::{Game, IllegalMove, Source, Variant, Verdict, pgn};
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

fn variants() -> Vec<Variant> {
    let mut variants: Vec<_> =
        Variant::builtin_names().map(|n| Variant::builtin(n).unwrap()).collect();
    for rule in ["phase_length=1", "castling_rook_flips=false", "repetition_includes_phase=true"] {
        variants.push(Variant::default().with_rule(rule).unwrap());
    }
    for name in ["nachtmahr", "amiral", "bachelor-nearlydouble"] {
        let rules = ["phases=andernach,anti-andernach", "repetition=loss"];
        let mut variant = Variant::builtin(name).unwrap();
        for rule in rules {
            variant = variant.with_rule(rule).unwrap();
        }
        variants.push(variant);
    }
    variants.push(variants[variants.len() - 1].with_rule("marriage=must-survive").unwrap());
    let text = "extends = 'chess'\npawn.double_step = []\n\
                pieces = { P = 'mfFcfWmsW', N = 'nNrhZ', B = 'gQ', R = 'mRcpR', K = 'WN' }\n\
                start = 'rnbqkbnr/pppppppp/8/3**3/8/8/PPPPPPPP/RNBQKBNR'";
    let odd =
        Variant::load(Source { place: "odd".into(), text: text.into() }, |_, _| unreachable!())
            .unwrap();
    variants.extend([odd.with_rule("phases=none,super-andernach").unwrap(), odd]);
    variants
}

/// Plays the chosen moves, and shows each position to `visit`.
fn play(variant: &Variant, choices: &[Index], mut visit: impl FnMut(&Game)) -> Game {
    let mut game = Game::new(variant);
    for choice in choices {
        let moves = game.legal_moves();
        if moves.is_empty() {
            break;
        }
        game.play(*choice.get(&moves)).unwrap();
        visit(&game);
    }
    game
}

fn choices() -> impl Strategy<Value = Vec<Index>> {
    prop::collection::vec(any::<Index>(), 0..400)
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 128,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 64,
        ..ProptestConfig::default()
    })]

    #[test]
    fn fen_round_trips_and_the_hash_equals_a_fresh_one(
        variant in select(variants()),
        choices in choices(),
    ) {
        play(&variant, &choices, |game| {
            let fresh = Game::from_fen(&variant, &game.fen()).unwrap();
            assert_eq!(fresh.fen(), game.fen());
            assert_eq!(fresh.key(), game.key());
            assert_eq!(fresh.phase(), game.phase());
        });
    }

    #[test]
    fn san_and_uci_round_trip(variant in select(variants()), choices in choices()) {
        play(&variant, &choices, |game| {
            for mv in game.legal_moves() {
                assert_eq!(game.parse_move(&game.san(mv)), Ok(mv), "{}", game.fen());
                assert_eq!(game.parse_move(&variant.uci(mv)), Ok(mv), "{}", game.fen());
            }
        });
    }

    #[test]
    fn pgn_round_trips(
        variant in select(variants()),
        choices in choices(),
        name in "[ -~é♞]{0,30}",
    ) {
        let game = play(&variant, &choices, |_| {});
        let writer = pgn::Writer::new(&game).tag("White", &name).comment(1, &name);
        let text = writer.to_string().repeat(2);
        let entries: Vec<_> = pgn::Reader::new(text.as_bytes()).map(Result::unwrap).collect();
        prop_assert_eq!(entries.len(), 2);
        prop_assert_eq!(entries[1].tag("White"), Some(name.trim()));
        let is_builtin = Variant::builtin(variant.name()).is_ok();
        let given = if is_builtin { Variant::default() } else { variant.clone() };
        let read = entries[1].variant(&given).unwrap();
        prop_assert_eq!(&read, &variant);
        let record = entries[1].replay(&read).unwrap();
        prop_assert_eq!(record.game().history(), game.history());
        prop_assert_eq!(entries[1].result(&record), pgn::GameResult::of(game.outcome()));
    }

    /// The generator's shortcuts against playing each move and looking at the result.
    #[test]
    fn a_move_is_left_out_only_for_check_or_repetition(
        variant in select(variants()),
        choices in choices(),
    ) {
        let options = variant.options();
        let identity = |game: &Game| {
            (game.key(), options.repetition_includes_phase.then(|| game.phase().rule))
        };
        let mut seen = vec![identity(&Game::new(&variant))];
        play(&variant, &choices, |game| {
            seen.push(identity(game));
            let mut legal = 0;
            let mut barred = 0;
            let mut after = game.clone();
            for mv in game.pseudo_legal_moves() {
                after.play_unchecked(mv);
                let safe = Game::from_fen(&variant, &after.fen()).is_ok();
                let is_seen = seen.contains(&identity(&after));
                let repeats = options.repetition == Verdict::Loss && is_seen;
                after.undo();
                if game.check(mv) == Err(IllegalMove::LeavesMarriage) {
                    continue;
                }
                assert_eq!(game.check(mv).is_ok(), safe && !repeats, "{mv:?} in {}", game.fen());
                legal += u32::from(safe && !repeats);
                barred += u32::from(game.check(mv) == Err(IllegalMove::Repeats));
            }
            let survey = game.survey();
            assert_eq!(survey.moves, legal);
            assert_eq!(survey.barred, barred);
            assert_eq!(survey.in_check, game.is_check());
        });
    }

    #[test]
    fn chess_agrees_with_cozy_chess(choices in choices()) {
        let chess = Variant::builtin("chess").unwrap();
        let mut board = cozy_chess::Board::default();
        play(&chess, &choices, |game| {
            let last = chess.uci(*game.history().last().unwrap());
            board.play(cozy_chess::util::parse_uci_move(&board, &last).unwrap());
            let mut theirs = Vec::new();
            board.generate_moves(|moves| {
                for mv in moves {
                    theirs.push(cozy_chess::util::display_uci_move(&board, mv).to_string());
                }
                false
            });
            let mut moves = Vec::new();
            game.moves_into(&mut moves);
            let mut ours: Vec<_> = moves.iter().map(|&mv| chess.uci(mv)).collect();
            ours.sort();
            theirs.sort();
            assert_eq!(ours, theirs);
            let read: cozy_chess::Board = game.fen().parse().unwrap();
            assert_eq!(read.hash_without_ep(), board.hash_without_ep());
            assert_eq!(read.halfmove_clock(), board.halfmove_clock());
        });
    }

    #[test]
    fn no_text_panics_a_parser(
        text in "([a-h1-8KQRBNSOwbx0=+#*/ .\"\\\\(){}\\[\\]$;%\n-]|é|♘){0,60}",
    ) {
        let variant = Variant::default();
        let _ = Game::from_fen(&variant, &text);
        let _ = Game::new(&variant).parse_move(&text);
        let entries: Vec<_> = pgn::Reader::new(text.as_bytes()).take(100).collect();
        for entry in entries.iter().flatten() {
            let _ = entry.replay(&variant);
        }
        prop_assert!(entries.len() < 100, "the reader does not advance");
    }
}
