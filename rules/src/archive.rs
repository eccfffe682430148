//! The old positions of a very long game, by hash.
//!
//! A repetition is found fastest by walking back through the last positions. But where the
//! no-progress draw is lifted or passed over, that walk has no bound, and a game would take time
//! quadratic in its length. So all but the latest positions are counted here instead.

use std::collections::HashMap;
use std::sync::Arc;

#[derive(Clone, Debug, Default)]
pub(crate) struct Archive {
    /// How often each position occurred. Copies of a game share it until one of them changes it.
    counts: Option<Arc<HashMap<u64, u32>>>,
}

impl Archive {
    pub fn count(&self, identity: u64) -> u32 {
        self.counts.as_ref().and_then(|counts| counts.get(&identity)).copied().unwrap_or(0)
    }

    pub fn add(&mut self, identity: u64) {
        *self.entry(identity) += 1;
    }

    /// The position must have been added.
    pub fn remove(&mut self, identity: u64) {
        *self.entry(identity) -= 1;
    }

    fn entry(&mut self, identity: u64) -> &mut u32 {
        Arc::make_mut(self.counts.get_or_insert_default()).entry(identity).or_default()
    }
}
