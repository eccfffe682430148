//! What must hold in every position, also where the families are combined.

use std::collections::HashSet;

use andernach_rules::{Facing, Game, IllegalMove, Move, MoveKind, Rebirth, Variant, Verdict, pgn};

use crate::{INVENTED, ini, load, moves, pick};

/// Bent and confined pieces, hoppers and a royal queen, with drops and promotions.
const MIXED_RULES: &str = "extends = 'berolina'
start = 'rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR[Gg] w KQkq - 0 1'
promotion = { pieces = { N = 'G' }, squares = [6, 7, 8], limits = { G = 2 } }
hands = { captures = true, per_file = { P = 1 }, may_check = false }
[pieces]
G = { moves = { bend = [[1, 1], [1, 0]] } }
B = { moves = 'mBcpB', squares = [1, 2, 3, 4, 5, 6] }
N = { moves = [{ path = [[1, 1], [1, 0]] }, 'nZ'], flips = false }
K = 'KimD'";

fn variants() -> Vec<Variant> {
    let file = ini(INVENTED);
    let catalogue = Variant::catalogue_names().map(|name| Variant::builtin(name).unwrap());
    let mut variants: Vec<_> =
        catalogue.chain(file.names().filter_map(|name| file.variant(name).ok())).collect();
    let bases = "chess 3check antichess crazyhouse spartan coregal horde racingkings grand dobutsu \
                 kyotoshogi janggi seirawan sittuyin cambodian cylinder";
    let bases = bases.split(' ').map(|name| Variant::builtin(name).unwrap());
    let mixes = [
        "phases=andernach:3,anti-andernach:1,super-andernach:2 repetition=loss",
        "phases=super-andernach flipping_sides=black like_captures_flip=false must_capture=true",
        "explosions=true phases=none,anti-andernach",
        "shuffle=true castling_rook_flips=false phases=andernach",
        "rebirth=circe paralysis=true facing_kings=bikjang passing=always tiebreak=pieces",
        "rebirth=anti-circe-cheylan phases=andernach king_may_flee=false passing=when-stuck",
        "paralysis=true facing_kings=illegal counting=cambodian opposite_castling=true",
        "may_check=false facing_kings=illegal",
    ];
    for base in bases.chain([load(MIXED_RULES).unwrap()]) {
        let mixed =
            |mix: &str| mix.split(' ').try_fold(base.clone(), |v, rule| v.with_rule(rule)).ok();
        variants.extend(mixes.into_iter().filter_map(mixed));
    }
    variants.push(load(MIXED_RULES).unwrap());
    variants
}

/// Whether the move leaves the mover's royal pieces safe, by reading the position after it anew.
fn is_safe(game: &Game, mv: Move) -> bool {
    let mut after = game.clone();
    after.play_unchecked(mv);
    Game::from_fen(game.variant(), &after.fen()).is_ok()
}

fn check_position(game: &Game, seen: &HashSet<u64>) {
    let variant = game.variant();
    let fen = game.fen();
    let place = format!("{variant}: {fen}");
    let fresh = Game::from_fen(variant, &fen).unwrap_or_else(|error| panic!("{variant}: {error}"));
    assert_eq!(
        (fresh.fen(), fresh.key(), fresh.phase()),
        (fen, game.key(), game.phase()),
        "{place}"
    );
    let legal = moves(game);
    let survey = game.survey();
    assert_eq!((survey.moves as usize, survey.in_check), (legal.len(), game.is_check()), "{place}");
    let pseudo_legal = game.pseudo_legal_moves();
    assert!(legal.iter().all(|mv| pseudo_legal.contains(mv)), "{place}");
    // Trying every move is slow, so only some positions get it.
    if !game.key().is_multiple_of(8) && !survey.in_check {
        return;
    }
    for mv in pseudo_legal {
        let place = format!("{} in {place}", variant.uci(mv));
        let mut after = game.clone();
        after.play_unchecked(mv);
        let repeats = variant.options().repetition == Verdict::Loss && seen.contains(&after.key());
        match game.check(mv) {
            Ok(()) => {
                assert!(is_safe(game, mv) && !repeats, "{place}");
                assert!(variant.options().may_check || !after.is_check(), "{place}");
                assert_eq!(game.parse_move(&game.san(mv)), Ok(mv), "{place}");
                assert_eq!(game.parse_move(&variant.uci(mv)), Ok(mv), "{place}");
                let flipped =
                    after.piece_at(mv.to).is_some_and(|piece| piece.color() != game.turn());
                let is_plain = game.move_kind(mv) != MoveKind::Castling
                    && variant.options().rebirth == Rebirth::None
                    && after.piece_at(mv.to).is_some();
                assert!(!is_plain || flipped == game.changes_color(mv), "{place}");
            }
            Err(IllegalMove::Repeats) => assert!(repeats, "{place}"),
            Err(IllegalMove::GivesCheck) => assert!(after.is_check(), "{place}"),
            Err(IllegalMove::DeclinesCapture) => assert!(game.victim(mv).is_none(), "{place}"),
            Err(IllegalMove::BlowsUpKing) => assert!(game.victim(mv).is_some(), "{place}"),
            Err(IllegalMove::GameOver(_)) => assert!(legal.is_empty(), "{place}"),
            Err(IllegalMove::HomeOccupied) => assert!(game.victim(mv).is_some(), "{place}"),
            Err(IllegalMove::KingFlees) => assert!(game.is_check(), "{place}"),
            Err(IllegalMove::NeedlessPass) => assert!(mv.is_pass(), "{place}"),
            Err(IllegalMove::SameColor) => {
                assert_eq!(game.move_kind(mv), MoveKind::Drop, "{place}")
            }
            Err(IllegalMove::PromotionAttacks) => assert!(mv.promotion.is_some(), "{place}"),
            // `world` has the positions that these decide.
            Err(
                IllegalMove::KingsFace
                | IllegalMove::NoFirstMove
                | IllegalMove::DeclinesDrop
                | IllegalMove::Paralysed,
            ) => {}
            Err(IllegalMove::SelfCheck) if is_safe(game, mv) => {
                // It would be unsafe without its gating or promotion, or it brings about bikjang.
                let is_bikjang = variant.options().facing_kings == Facing::Bikjang;
                assert!(mv.promotion.is_some() || is_bikjang, "{place}");
            }
            Err(_) => assert!(!is_safe(game, mv), "{place}"),
        }
    }
}

#[test]
fn random_games_keep_the_invariants_and_survive_pgn() {
    for (variant, seed) in variants().iter().flat_map(|variant| [(variant, 1), (variant, 2)]) {
        let mut game = Game::shuffled(variant, seed);
        let mut seen = HashSet::from([game.key()]);
        while let Some(mv) = pick(&game.legal_moves(), &game, seed).filter(|_| game.ply() < 160) {
            game.play(mv).unwrap();
            seen.insert(game.key());
            check_position(&game, &seen);
        }
        let text = pgn::Writer::new(&game).to_string();
        let entry = pgn::Reader::new(text.as_bytes()).next().unwrap().unwrap();
        let read = entry.variant(&Variant::default()).unwrap();
        let record = entry.replay(&read).unwrap_or_else(|error| panic!("{error}\n{text}"));
        assert!(read == *variant && record.game().history() == game.history(), "{text}");
    }
}

#[test]
fn every_variant_survives_being_stored_or_written_as_toml() {
    for variant in variants() {
        let stored: Variant =
            serde_json::from_str(&serde_json::to_string(&variant).unwrap()).unwrap();
        assert!(stored == variant, "{variant}");
        let written = load(&variant.to_toml().replace("name = \"chess\"", "")).unwrap();
        assert_eq!(
            (written.options(), written.describe()),
            (variant.options(), variant.describe())
        );
        assert_eq!(Game::new(&written).perft(2), Game::new(&variant).perft(2), "{variant}");
    }
}
