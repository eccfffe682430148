//! The opening trees that a site carries. They are counted and ranked here, and the site only looks
//! positions up.

use std::collections::BTreeMap;

use andernach_analysis::openings::{CountedTree, CountingPlan};
use andernach_analysis::sources::{Filter, Source};
use andernach_analysis::{Bot, Job};
use andernach_answers::site::{Openings, PlayedPosition};
use andernach_rules::{Game, Variant, position_id};
use anyhow::Result;

use super::Site;
use crate::explore;

/// The most positions that are kept of one tree.
const MAX_POSITIONS: usize = 3000;
const DEPTH: usize = 20;
const MEMORY: usize = 600 << 20;
/// The games that the bot plays where there are none, and its nodes for a move in them.
const FRESH_GAMES: u64 = 1000;
const FRESH_NODES: u64 = 50;

/// The most played positions of a tree. Each of its starts gets a share by its games.
pub fn abridged(name: &str, counted: &CountedTree, variant: &Variant) -> Result<Openings> {
    let CountedTree { tree, starts, .. } = counted;
    let games: u64 = starts.iter().map(|start| start.games).sum();
    let mut positions = BTreeMap::new();
    let mut is_abridged = games < counted.games;
    for start in starts {
        let share = (MAX_POSITIONS as u64 * start.games).div_ceil(games) as usize;
        let listed = tree.positions(&Game::from_fen(variant, &start.fen)?, share);
        is_abridged |= listed.len() == share;
        for position in listed {
            let moves = explore::played_moves(&position.moves);
            let played = PlayedPosition { games: position.games, moves };
            positions.insert(position_id(&position.game), played);
        }
    }
    Ok(Openings {
        name: name.into(),
        depth: tree.depth,
        total: counted.games,
        starts: explore::starts(counted),
        positions,
        is_abridged,
    })
}

/// The openings of a site that is given no games: the shipped ones, or else those of fresh games.
pub fn usual_openings(Site { variant, net, .. }: &Site, seed: u64, job: &Job) -> Result<Openings> {
    let mut plan = CountingPlan {
        sources: Vec::new(),
        variant: variant.clone(),
        filter: Filter::default(),
        depth: DEPTH,
        memory: MEMORY,
    };
    if *variant == Variant::default() {
        plan.sources.push(Source::Shipped);
        return abridged("the builtin net's games", &plan.tree(job)?, variant);
    }
    job.observer.note(&format!("The bot plays {FRESH_GAMES} quick games, for the openings."));
    let bot = Bot::new("the bot", Some(net), variant);
    let counted = plan.tree_of_fresh_games(&bot, FRESH_GAMES, FRESH_NODES, seed, job)?;
    abridged("the bot's quick games against itself", &counted, variant)
}
