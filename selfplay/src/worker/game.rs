//! One game of self-play, and the training targets that its searches leave.
//!
//! Each move is found by a Gumbel search (Danihelka and others, 2022). The caller runs that search
//! between [`GameInProgress::begin_move`] and [`GameInProgress::end_move`], so that it can run one
//! game at a time or many side by side.

use andernach_search::{Gumbel, Random, Search};
use andernach_store::Targets;

use crate::config::SelfPlay;

/// The weight of a position's likeliest move. The others' are relative to it, and most round to 0.
const TOP_WEIGHT: f32 = u8::MAX as f32;
/// The most moves with a weight in one position, since their count is kept in a byte.
const MAX_WEIGHTS: usize = u8::MAX as usize;

pub struct GameInProgress {
    /// Its root is the game so far.
    pub search: Search,
    pub random: Random,
    /// The moves of the random opening, which have no targets.
    pub random_plies: usize,
    pub targets: Targets,
    /// Those that have evaluated the net.
    pub simulations: u64,
}

impl GameInProgress {
    /// Starts the search for the next move. False if the game is over.
    pub fn begin_move(&mut self, settings: &SelfPlay) -> bool {
        let SelfPlay { simulations, candidates, scale, max_plies, .. } = *settings;
        let game = self.search.root();
        let goes_on = game.outcome().is_none() && game.history().len() < max_plies as usize;
        let gumbel = Gumbel { simulations, candidates, scale: scale as f32 };
        self.search.use_gumbel(gumbel, &mut self.random);
        goes_on
    }

    /// Records what the finished search found, and plays its move. `policy` is scratch space.
    pub fn end_move(&mut self, policy: &mut Vec<f32>) {
        let (chosen, value) = self.search.gumbel_choice();
        let moves = self.search.improved_policy(policy);
        let likeliest = policy.iter().fold(0.0, |top, &p| if p > top { p } else { top });
        let scale = TOP_WEIGHT / likeliest;
        let weighted = moves.zip(&*policy).map(|(mv, p)| (mv, (p * scale + 0.5) as u8));

        let targets = &mut self.targets;
        let before = targets.policy.len();
        targets.policy.extend(weighted.filter(|&(_, weight)| weight > 0).take(MAX_WEIGHTS));
        targets.counts.push((targets.policy.len() - before) as u8);
        targets.values.push((value.0 * Targets::ONE) as i16);
        self.simulations += self.search.evaluations();
        self.search.advance(&[chosen]);
    }
}
