//! Repetitions against pyffish, which says who has checked or chased perpetually.
//!
//! Random games seldom repeat, and next to never by a perpetual attack. So here every cycle of four
//! plies is tried in their positions, and pyffish judges a sample of each ending that we find.

use std::collections::BTreeMap;

use andernach_rules::{Game, Move, Variant};
use serde_json::{Value, json};

use crate::oracles::{ask, oracle_games};
use crate::{moves, pick};

const GAMES: [&str; 9] = [
    "xiangqi",
    "minixiangqi",
    "manchu",
    "janggi",
    "janggimodern",
    "shogi",
    "minishogi",
    "torishogi",
    "yarishogi",
];
/// Enough plies for any of those games to end by going round a cycle.
const MAX_PLIES: usize = 16;

/// The game after these two moves have been played to and fro until it ends, if they can be.
fn repeated(start: &Game, [first, reply]: [Move; 2]) -> Option<Game> {
    let cycle = [first, reply, Move::new(first.to, first.from), Move::new(reply.to, reply.from)];
    let mut game = start.clone();
    for &mv in cycle.iter().cycle().take(MAX_PLIES) {
        if game.draw().is_some() {
            return Some(game);
        }
        if !moves(&game).contains(&mv) || game.victim(mv).is_some() || mv.promotion.is_some() {
            return None;
        }
        game.play_unchecked(mv);
    }
    None
}

/// One cycle from this position for each way in which they end.
fn cycles(start: &Game) -> Vec<Game> {
    let mut by_ending: BTreeMap<String, Vec<Game>> = BTreeMap::new();
    let is_quiet = |mv: &Move| mv.promotion.is_none() && start.piece_at(mv.to).is_none();
    for first in moves(start).into_iter().filter(is_quiet) {
        let mut next = start.clone();
        next.play_unchecked(first);
        // A reply is of interest if it answers an attack.
        let attacked = next.survey().attacked[start.turn()];
        let replies = moves(&next).into_iter().filter(|mv| attacked.contains(mv.from));
        for game in replies.filter(is_quiet).filter_map(|reply| repeated(start, [first, reply])) {
            by_ending.entry(format!("{:?}", game.outcome())).or_default().push(game);
        }
    }
    by_ending.values().filter_map(|games| pick(games, start, 0)).collect()
}

/// Each cycle starts one move after its game's first position, since that move may chase too.
fn sample(variant: &Variant, seed: u64) -> Vec<Game> {
    let mut game = Game::new(variant);
    let mut sample = Vec::new();
    while let Some(mv) = pick(&game.legal_moves(), &game, seed).filter(|_| game.ply() < 150) {
        if game.ply() % 5 == 4 {
            let mut start = Game::from_fen(variant, &game.fen()).unwrap();
            start.play_unchecked(mv);
            sample.extend(cycles(&start));
        }
        game.play_unchecked(mv);
    }
    sample
}

#[test]
#[ignore = "needs pyffish"]
fn repetitions_are_judged_as_pyffish_judges_them() {
    let variants = GAMES.map(|name| Variant::builtin(name).unwrap());
    let seeds = 0..oracle_games() as u64;
    let games: Vec<Game> =
        variants.iter().flat_map(|it| seeds.clone().flat_map(|seed| sample(it, seed))).collect();
    let question = |game: &Game| {
        let moves: Vec<String> = game.history().iter().map(|&mv| game.variant().uci(mv)).collect();
        json!({ "variant": game.variant().name(), "start": game.start_fen(), "moves": moves })
    };
    let questions: Vec<Value> = games.iter().map(question).collect();
    let answers = ask(&["judge"], &serde_json::to_string(&questions).unwrap());
    assert_eq!(answers.len(), games.len());
    let mut tally = BTreeMap::new();
    let mut faults = Vec::new();
    for ((game, question), answer) in games.iter().zip(&questions).zip(answers) {
        let outcome = game.outcome().unwrap();
        *tally.entry((game.variant().name(), outcome.reason)).or_insert(0) += 1;
        if answer != json!(["*", outcome.result()]) {
            faults.push(format!("{question}: {outcome}, and not {answer}"));
        }
    }
    println!("{} cycles were compared: {tally:?}", games.len());
    assert!(faults.is_empty(), "{} differ:\n{}", faults.len(), faults.join("\n"));
}
