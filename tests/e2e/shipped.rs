//! The nets that come with the program: which games get them, and that they play those well.

use andernach_players::builtin;
use andernach_players::kinship::shipped_games;

use crate::support::{Desk, number};

const LICHESS_GAMES: [&str; 7] =
    ["3check", "antichess", "atomic", "crazyhouse", "horde", "kingofthehill", "racingkings"];

#[test]
fn each_net_is_of_its_games_present_rules_and_together_they_are_under_20_mb() {
    for game in shipped_games() {
        assert_eq!(builtin(&game).map(|net| net.variant), Some(game));
    }
    let files = std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/nets")).unwrap();
    let sizes: Vec<u64> = files.map(|file| file.unwrap().metadata().unwrap().len()).collect();
    assert_eq!(sizes.len(), shipped_games().count());
    assert!(sizes.iter().sum::<u64>() < 20_000_000);
}

#[test]
fn lichess_games_are_played_well_with_nothing_learned() {
    let desk = Desk::new();
    for game in LICHESS_GAMES {
        // `alphabeta` keeps its pieces, and so is no opponent in antichess.
        let opponent = if game == "antichess" { "uniform" } else { "alphabeta" };
        let players = format!("builtin@nodes=200 {opponent}@nodes=1000");
        let played = desk.json(&format!("match {players} --variant {game} --games 10 --seed 1"));
        assert!(number(&played["score"]) >= 0.8, "{game}: {played}");
    }
    assert!(desk.json("learn")["learned"].as_array().unwrap().is_empty());
}

#[test]
fn a_shuffled_game_is_played_by_the_net_of_the_game_that_it_shuffles() {
    let desk = Desk::new();
    desk.warns("analyse --variant chess960 --nodes 5", "was trained on chess");
    desk.warns("analyse --variant atomic --rule shuffle=true --nodes 5", "was trained on atomic");
}

#[test]
fn a_changed_rule_keeps_the_net_but_a_game_that_only_has_its_name_does_not() {
    let desk = Desk::new();
    let five_checks = "analyse --variant 3check --rule checks_to_win=5 --nodes 5";
    desk.warns(five_checks, "the net builtin was trained on 3check");

    desk.write("camels.toml", "name = '3check'\nextends = '3check'\npieces.N.moves = 'C'");
    let (_, notes) = desk.run("analyse --variant camels.toml --nodes 5 --threads 1");
    assert!(notes.contains("no net"), "{notes}");
}
