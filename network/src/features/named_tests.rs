//! The named groups of inputs say what a player would, and go on meaning the same.

use rand::seq::IndexedRandom;
use xxhash_rust::xxh3::Xxh3;

use super::*;

fn game(variant: &str, fen: &str) -> Game {
    Game::from_fen(&Variant::builtin(variant).unwrap(), fen).unwrap()
}

/// The places within one group of the input rows that the position selects, sorted.
fn selected(game: &Game, name: &str) -> Vec<usize> {
    let features = Features::new(game.variant(), Inputs::ALL);
    let groups = features.input_groups();
    let first = groups.iter().find(|group| group.name == name).unwrap().first;
    let later = groups.iter().map(|group| group.first).filter(|&other| other > first);
    let range = first..later.min().unwrap_or(features.input_rows());
    let mut rows = Vec::new();
    features.position(game, &game.survey(), &mut rows);
    rows.sort();
    rows.into_iter()
        .map(usize::from)
        .filter(|row| range.contains(row))
        .map(|row| row - first)
        .collect()
}

/// A move's origin, its target's danger and its threat, as `tactics` numbers them.
fn tactics(game: &Game, text: &str) -> [usize; 3] {
    let features = Features::new(game.variant(), Inputs::ALL);
    let mut rows = Vec::new();
    let mv = game.parse_move(text).unwrap();
    features.moves(game, &game.survey(), &[mv], &mut Scratch::default(), &mut rows);
    let case = (usize::from(rows[3]) - features.policy_groups().last().unwrap().first) % 180;
    [case / 20, case % 4, case % 20 / 4]
}

#[test]
fn a_move_tells_the_danger_that_it_leaves_and_enters_and_what_it_threatens() {
    // A pawn attacks the knight, which can fork king and rook.
    let chess = game("chess", "r3k3/8/4p3/3N3p/7q/8/8/1K1R4 w - - 0 1");
    assert_eq!(tactics(&chess, "Nc7"), [3, 0, 4]);
    assert_eq!(tactics(&chess, "Nb6"), [3, 0, 2]);
    assert_eq!(tactics(&chess, "Nf6"), [3, 2, 0]);
    assert_eq!(tactics(&chess, "Rd4"), [0, 2, 3]);
    assert_eq!(tactics(&chess, "Re1"), [0, 2, 1]);
    assert_eq!(tactics(&chess, "Nc3"), [3, 0, 0]);

    let crazyhouse = game("crazyhouse", "r3k3/8/8/8/8/8/8/1K6[N] w - - 0 1");
    assert_eq!(tactics(&crazyhouse, "N@c7"), [8, 0, 4]);
    let capablanca = game("capablanca", "r3k5/10/10/3N6/10/10/10/1K8 w - - 0 1");
    assert_eq!(tactics(&capablanca, "Nc7"), [0, 0, 4]);
}

#[test]
fn a_piece_that_is_handed_over_threatens_its_former_side() {
    let fen = "7k/8/8/3p4/1Q6/2N5/8/7K w - - 0 1";
    assert_eq!(tactics(&game("chess", fen), "Nxd5"), [4, 0, 0]);
    assert_eq!(tactics(&game("andernach", fen), "Nxd5"), [4, 0, 3]);
    assert_eq!(tactics(&game("andernach", fen), "Nb5"), [0, 0, 0]);
}

#[test]
fn pawns_are_told_by_how_they_move() {
    // Side, ranks to go, what hinders it, whether it can step, and its company.
    let row = |side: usize, ranks: usize, hindrance: usize, is_open: usize, company: usize| {
        ((side * 7 + ranks - 1) * 8 + 2 * hindrance + is_open) * 3 + company
    };
    // The pawn on a6 is passed and blocked, and that on h2 doubled. Those on g3 and g7 are ordinary.
    let chess = game("chess", "4k3/n5pp/P7/8/8/6PP/7P/4K3 w - - 0 1");
    assert_eq!(selected(&chess, "notable pawns"), [row(0, 2, 0, 0, 0), row(0, 6, 3, 0, 1)]);
    // A Berolina pawn steps aslant, so the pawn before it neither blocks nor opposes it.
    let facing = "4k3/8/8/3p4/3P4/8/8/4K3 w - - 0 1";
    assert_eq!(selected(&game("chess", facing), "notable pawns")[0], row(0, 4, 2, 0, 0));
    assert_eq!(selected(&game("berolina", facing), "notable pawns")[0], row(0, 4, 1, 1, 0));
}

#[test]
fn pieces_tell_their_safe_squares_their_attackers_and_their_checks() {
    // Of the knight's two squares a pawn guards one. The rook attacks it, and has a safe check.
    let chess = game("chess", "r3k3/8/8/8/2p5/8/8/N6K w - - 0 1");
    assert_eq!(selected(&chess, "safe squares"), [16 + 1, (6 + 3) * 16 + 9]);
    assert_eq!(selected(&chess, "threats"), [(3 * 6 + 1) * 2]);
    assert_eq!(selected(&chess, "safe checks"), [(6 + 3) * 2]);

    let drops = |hand| {
        selected(&game("crazyhouse", &format!("4k3/8/8/8/8/8/8/7K[{hand}] w - -")), "safe checks")
    };
    assert_eq!(drops("N"), [2 + 1]);
    assert!(drops("P").is_empty(), "the king would take it");
}

#[test]
fn free_moves_are_counted_under_this_rule_and_the_next() {
    // Move 16 is the last under which quiet moves hand a piece over. White has three moves of the
    // king and one capture, and after that only the king's.
    let neo = game("neo-andernach", "7k/8/8/3p4/8/2N5/8/7K w - - 0 16");
    assert_eq!(selected(&neo, "free moves")[0] % 36, 4 * 6 + 3);
    assert_eq!(selected(&neo, "late captures").len(), 1);
}

/// Stored nets depend on every row. If this fails, the change needs a new group or a new `VERSION`.
#[test]
fn the_rows_are_those_of_this_version() {
    let without_big_counts = hash_of_rows(Inputs { big_counts: false, ..Inputs::ALL });
    assert_eq!((VERSION, without_big_counts), (2, 13_552_322_566_656_618_067));
    assert_eq!(hash_of_rows(Inputs::ALL), 5_404_916_320_142_530_485);
}

fn hash_of_rows(inputs: Inputs) -> u64 {
    let mut hash = Xxh3::new();
    let mut random = andernach_search::seeded(&[3]);
    for name in ["neo-andernach", "chess", "crazyhouse", "capablanca", "antichess", "amiral"] {
        let mut game = Game::new(&Variant::builtin(name).unwrap());
        let features = Features::new(game.variant(), inputs);
        let mut moves = game.legal_moves();
        while !moves.is_empty() && game.ply() < 150 {
            moves.sort();
            let mut rows = Vec::new();
            features.position(&game, &game.survey(), &mut rows);
            rows.sort();
            features.moves(&game, &game.survey(), &moves, &mut Scratch::default(), &mut rows);
            hash.update(&rows.iter().flat_map(|row| row.to_le_bytes()).collect::<Vec<_>>());
            game.play_unchecked(*moves.choose(&mut random).unwrap());
            moves = game.legal_moves();
        }
    }
    hash.digest()
}

#[test]
fn large_hands_and_many_moves_are_told_apart() {
    let holding = |hand: &str| game("shogi", &format!("4k4/9/9/9/9/9/9/9/4K4[{hand}] w - - 0 1"));
    assert!(selected(&holding("PPPP"), "big hands").is_empty());
    assert_eq!(selected(&holding("PPPPP"), "big hands"), [0]);
    assert_eq!(selected(&holding(&"P".repeat(18)), "big hands"), [13]);
    assert!(selected(&holding(""), "many moves").is_empty());
    // These hands give 84, 163 and 321 moves.
    assert_eq!(
        ["G", "GS", "GSRB"].map(|hand| selected(&holding(hand), "many moves")),
        [[4], [8], [12]]
    );
}

#[test]
fn gates_counts_passes_and_points_are_seen() {
    assert_eq!(selected(&game("cambodian", "4k3/8/8/8/8/8/8/R2K4 w De -"), "gates"), [3, 12]);
    assert_eq!(selected(&game("makruk", "k7/7R/8/8/8/8/8/4K1R1 w - 16 14 9"), "countdown"), [3]);
    let mut janggi = Game::new(&Variant::builtin("janggi").unwrap());
    assert_eq!([selected(&janggi, "passed"), selected(&janggi, "tiebreak")], [vec![], vec![1]]);
    janggi.play(janggi.parse_move("pass").unwrap()).unwrap();
    assert_eq!([selected(&janggi, "passed"), selected(&janggi, "tiebreak")], [[0], [0]]);
}
