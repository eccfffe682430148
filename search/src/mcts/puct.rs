//! PUCT, the rule by which a simulation chooses among a node's children, and its constants.
//!
//! The children that have been tried come first, and the likeliest of the others comes next. All
//! untried moves have the same Q, so none after that one can score higher, and the scan stops
//! there.

use super::Search;
use super::tree::{NodeId, Tree};
use crate::tunable::tunable;
use crate::{Proof, math};

/// The root's moves are each owed visits only after this many, so short searches lose nothing.
const SHARING_START: f32 = 3000.0;

tunable! {
    /// The constants of PUCT, which picks the move with the most
    /// `Q + exploration × prior × (parent's visits)^growth / (1 + visits)`.
    pub struct MctsSettings {
        exploration = 0.18, 0.0..=100.0, step 0.05;
        /// It is 0.5 in Silver and others (2017). With that a long search settles on a good move,
        /// and never proves a win that first looked worse.
        growth = 0.71, 0.0..=1.0, step 0.04;
        /// An untried move's Q is its parent's, less this times the square root of the sum of the
        /// priors tried so far.
        first_play_reduction = 0.09, -2.0..=2.0, step 0.04;
        /// Logits are divided by this. Gumbel's targets are nearly one move each, so the policy is
        /// too sure for a long search.
        policy_temperature = 1.84, 0.1..=100.0, step 0.3;
        /// Each of the root's moves gets at least an equal part of this share of a long search. By
        /// PUCT alone, a sacrifice that the net thinks absurd gets a few visits in a million.
        even_share = 0.02, 0.0..=0.5, step 0.01;
    }
    fixed {
        /// The most bytes that the tree may take.
        memory: usize = 256 << 20;
    }
}

impl<T: Tree> Search<T> {
    /// The child of an expanded node that the next simulation should visit.
    #[inline]
    pub(super) fn select(&mut self, parent_id: NodeId) -> NodeId {
        let parent = self.tree[parent_id];
        let total = parent.visits as f32 + f32::from(parent.pending);
        if parent_id.is_root()
            && total > SHARING_START
            && let Some(child) = self.neglected_child(parent_id, total)
        {
            return child;
        }
        let weight = self.settings.exploration * math::rough_power(total, self.settings.growth);
        let child_ids = self.tree.child_ids(parent_id);
        let mut best_place = 0;
        let mut best_score = f32::MIN;
        let mut tried_priors = 0.0f32;
        for (place, child) in self.tree.children(parent_id).iter().enumerate() {
            if child.is_untried() {
                let q = -parent.mean - self.settings.first_play_reduction * tried_priors.sqrt();
                if q + weight * child.prior > best_score {
                    self.tree.bring_forward(parent_id, place + 1);
                    return child_ids.at(place);
                }
                break;
            }
            if child.proof.is_loss() {
                continue;
            }
            let mut q = child.q();
            let mut visits = child.visits as f32;
            if child.pending > 0 {
                // Each outstanding request counts as a loss, which sends the next one elsewhere.
                let pending = f32::from(child.pending);
                q = (q * visits - pending) / (visits + pending);
                visits += pending;
            }
            let score = q + weight * child.prior / (1.0 + visits);
            if score > best_score {
                best_place = place;
                best_score = score;
            }
            tried_priors += child.prior;
        }
        child_ids.at(best_place)
    }

    /// An unproved child that has had less than its part of [`MctsSettings::even_share`].
    fn neglected_child(&mut self, parent_id: NodeId, total: f32) -> Option<NodeId> {
        let children = self.tree.children(parent_id);
        let owed = self.settings.even_share * (total - SHARING_START) / children.len() as f32;
        let place = children.iter().position(|child| {
            child.proof == Proof::Open && child.visits as f32 + f32::from(child.pending) < owed
        })?;
        if children[place].is_untried() {
            self.tree.bring_forward(parent_id, place + 1);
        }
        Some(self.tree.child_ids(parent_id).at(place))
    }
}
