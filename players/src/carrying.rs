//! Chooses the net to carry over to a game that has none.
//!
//! The rules only suggest which nets might suit. Quick games decide, since a net can be worse than
//! none: a chess net keeps its pieces, which loses antichess.

use std::ops::ControlFlow;

use andernach_arena::{Adjudication, Contestant, Limit, Pairing, Results, Tournament};
use andernach_network::{LoadedNet, Net};
use andernach_rules::{Game, Variant};
use andernach_search::{Mcts, MctsSettings};
use andernach_store::DataFolder;

use crate::kinship::{distance, has_same_aim, shipped_games};
use crate::{builtin, checkpoints};

/// So many shipped nets are tried, and as many learned ones.
const CANDIDATES: usize = 2;
/// The pairs of games in a trial, and the nodes for each move.
const PAIRS: u64 = 20;
const NODES: u64 = 12;
const MAX_PLIES: usize = 240;
const TREE_BYTES: usize = 1 << 20;
/// A net must score more than this to take the place of one whose rules are nearer, or of none.
const WINNING_SCORE: f64 = 0.6;

/// The games that come with a net, the most like this one first.
fn nearest_shipped(variant: &Variant) -> Vec<Variant> {
    let mut games: Vec<Variant> = shipped_games().collect();
    games.sort_by_cached_key(|game| distance(game, variant));
    games
}

/// The nets whose games are most like this one, the nearest first.
fn candidates(variant: &Variant, data: Option<&DataFolder>) -> Vec<Net> {
    let shipped = nearest_shipped(variant);
    let mut nets: Vec<Net> = shipped.iter().filter_map(builtin).take(CANDIDATES).collect();
    if let Some(data) = data {
        let mut learned = data.games();
        learned.retain(|game| data.is_ready(game));
        learned.sort_by_cached_key(|game| distance(game.run.variant(), variant));
        let newest = learned.iter().filter_map(|game| checkpoints::newest(&game.run, &|_| {}).ok());
        nets.extend(newest.take(CANDIDATES));
    }
    nets.sort_by_cached_key(|net| distance(&net.variant, variant));
    nets
}

/// What this net has learned, as a net of the variant. None for a ResNet of another game.
pub fn carried(net: &Net, variant: &Variant) -> Option<Net> {
    net.continued(variant, net.architecture.inputs()).ok()
}

/// The first net's score against the second, which is the same each time.
fn trial(nets: [&LoadedNet; 2], variant: &Variant, threads: usize) -> f64 {
    let contestant = |net: &LoadedNet| {
        let settings = MctsSettings { memory: TREE_BYTES, ..MctsSettings::default() };
        let player = Box::new(Mcts::new(net.evaluator(), settings));
        Contestant { player, limit: Limit::Nodes(NODES) }
    };
    let mut lineups: Vec<Vec<_>> = (0..threads).map(|_| nets.map(contestant).into()).collect();
    let tournament = Tournament {
        starts: vec![Game::new(variant)],
        random_plies: 4,
        rounds: PAIRS,
        adjudication: Adjudication { max_plies: MAX_PLIES, ..Adjudication::default() },
        seed: 0,
    };
    let mut results = Results::new(2, Pairing::Gauntlet);
    let _ = tournament.play(&mut lineups, &mut results, |_, _, _| ControlFlow::<()>::Continue(()));
    results.tallies[0].1.sample().score()
}

/// The shipped or learned net of another game that plays this one best. None if search does as well
/// with no net at all.
pub fn best_source(variant: &Variant, data: Option<&DataFolder>, threads: usize) -> Option<Net> {
    let mut best = None;
    let mut holder = LoadedNet::Uniform;
    for net in candidates(variant, data) {
        let Some(challenger) = carried(&net, variant) else { continue };
        let challenger = LoadedNet::new(Some(&challenger));
        if trial([&challenger, &holder], variant, threads) > WINNING_SCORE {
            best = Some(net);
            holder = challenger;
        }
    }
    best
}

/// A net for a move that is due before there is time for [`best_source`].
pub fn stand_in(variant: &Variant) -> LoadedNet {
    let nearest = nearest_shipped(variant).into_iter().find(|game| has_same_aim(game, variant));
    let net = nearest.and_then(|game| carried(&builtin(&game)?, variant));
    LoadedNet::new(net.as_ref())
}
