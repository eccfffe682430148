//! The features are the same from either engine, and show all that a rule depends on.

use std::collections::HashSet;

use andernach_rules::Move;
use rand::seq::IndexedRandom;

use super::*;

#[derive(Debug, PartialEq)]
struct Selected {
    inputs: Vec<u16>,
    policy: Vec<u16>,
}

fn rows(features: &Features, game: &Game, moves: &[Move]) -> Selected {
    let survey = game.survey();
    let mut inputs = Vec::new();
    let mut policy = Vec::new();
    features.position(game, &survey, &mut inputs);
    features.moves(game, &survey, moves, &mut Scratch::default(), &mut policy);
    Selected { inputs, policy }
}

#[test]
fn the_two_engines_agree_move_for_move_and_feature_for_feature() {
    let variants = Variant::builtin_names().map(|name| Variant::builtin(name).unwrap());
    let variants: Vec<Variant> = variants.filter(Variant::uses_bitboards).collect();
    assert_eq!(variants.len(), 5);
    let mut random = andernach_search::seeded(&[1]);
    for (index, variant) in variants.iter().cycle().take(300).enumerate() {
        let variant =
            variant.with_rule(&format!("castling_rook_flips={}", index % 2 == 0)).unwrap();
        let mut games = [Game::new(&variant), Game::new(&variant.on_general_engine())];
        assert!(!games[1].variant().uses_bitboards());
        let features = games.each_ref().map(|game| Features::new(game.variant(), Inputs::ALL));
        loop {
            let [fast, general] = [0, 1].map(|engine| {
                let game = &games[engine];
                let mut moves = game.legal_moves();
                let mut pseudo = game.pseudo_legal_moves();
                moves.sort();
                pseudo.retain(|&mv| !game.is_castling(mv));
                pseudo.sort();
                (
                    rows(&features[engine], game, &moves),
                    moves,
                    pseudo,
                    game.survey(),
                    game.fen(),
                    game.key(),
                    game.outcome(),
                )
            });
            assert_eq!(fast, general);
            let Some(&mv) = fast.1.choose(&mut random) else { break };
            for game in &mut games {
                game.play_unchecked(mv);
            }
        }
    }
}

#[test]
fn a_position_and_its_mirror_look_alike_only_if_the_pieces_are_even() {
    for (knight, is_even) in [("N", true), ("rhN", false)] {
        let text = format!("extends = 'chess'\npieces.N = '{knight}'");
        let source = andernach_rules::Source { place: "test".into(), text };
        let variant = Variant::load(source, |_, _| unreachable!()).unwrap();
        let seen = |fen: &str| {
            let mut rows = rows(
                &Features::new(&variant, Inputs::ALL),
                &Game::from_fen(&variant, fen).unwrap(),
                &[],
            )
            .inputs;
            rows.sort();
            rows
        };
        let white = seen("k7/8/8/8/8/8/2N5/1K6 w - - 0 1");
        assert_eq!(white, seen("6k1/5n2/8/8/8/8/8/7K b - - 0 1"));
        assert_eq!(white == seen("7k/8/8/8/8/8/5N2/6K1 w - - 0 1"), is_even);
    }
}

fn sorted_rows(variant: &str, fen: &str) -> Vec<u16> {
    let game = Game::from_fen(&Variant::builtin(variant).unwrap(), fen).unwrap();
    let mut rows = rows(&Features::new(game.variant(), Inputs::ALL), &game, &[]).inputs;
    rows.sort();
    rows
}

#[test]
fn hands_checks_and_goals_are_seen() {
    let seen = |variant, tail| sorted_rows(variant, &format!("k7/8/8/8/8/8/8/KN6{tail}"));
    assert_ne!(seen("crazyhouse", "[q] w - -"), seen("crazyhouse", "[qq] w - -"));
    assert_ne!(seen("3check", " w - - 3+2"), seen("3check", " w - - 2+3"));
    assert_eq!(seen("kingofthehill", " w - -").len(), seen("chess", " w - -").len() + 3);
    let flipped = sorted_rows("3check", "kn6/8/8/8/8/8/8/K7 b - - 2+3");
    assert_eq!(seen("3check", " w - - 3+2"), flipped);
}

#[test]
fn sides_with_other_rules_are_told_apart() {
    let white = "4k3/8/8/8/8/8/8/KN6 w - -";
    let black = "kn6/8/8/8/8/8/8/4K3 b - -";
    assert_eq!(sorted_rows("atomic", white), sorted_rows("atomic", black));
    assert_ne!(sorted_rows("spartan", white), sorted_rows("spartan", black));
}

#[test]
fn every_game_of_the_catalogue_keeps_within_its_rows() {
    let mut random = andernach_search::seeded(&[2]);
    for name in Variant::catalogue_names() {
        let mut game = Game::shuffled(&Variant::builtin(name).unwrap(), 1);
        let features = Features::new(game.variant(), Inputs::ALL);
        while let moves @ [_, ..] = &game.legal_moves()[..]
            && game.ply() < 200
        {
            let Selected { inputs, policy } = rows(&features, &game, moves);
            assert!(inputs.iter().all(|&row| usize::from(row) < features.input_rows()), "{name}");
            let is_within = |&row: &u16| usize::from(row) < features.policy_rows();
            assert!(policy.iter().all(is_within), "{name}");
            let distinct: HashSet<&[u16]> = policy.chunks(features.rows_per_move()).collect();
            assert_eq!(distinct.len(), moves.len(), "two moves look alike in {}", game.fen());
            game.play_unchecked(*moves.choose(&mut random).unwrap());
        }
    }
}
