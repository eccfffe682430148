//! The moves that threads are searching at this moment, so that others can take their siblings
//! first.
//!
//! This is ABDADA (Weill, 1996), as Tom Kerrigan simplified it. A thread claims a move by writing
//! its hash into a small table. There is no lock, since a lost or stale claim only costs time.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use andernach_rules::Move;

use super::table::{Key, mix};

const CLAIM_SLOTS: usize = 1 << 12;

#[derive(Debug)]
pub struct Claims(Vec<AtomicU32>);

impl Default for Claims {
    fn default() -> Claims {
        Claims(std::iter::repeat_with(AtomicU32::default).take(CLAIM_SLOTS).collect())
    }
}

/// A move that this thread is searching, until it is dropped.
pub struct Claim<'a>(&'a AtomicU32);

impl Drop for Claim<'_> {
    fn drop(&mut self) {
        self.0.store(0, Relaxed);
    }
}

impl Claims {
    /// None if another thread has the move.
    #[inline]
    pub fn claim(&self, key: Key, mv: Move) -> Option<Claim<'_>> {
        let role = mv.promotion.map_or(0, |role| role.index() + 1);
        let hash = mix(key.0 ^ (role << 16 | mv.from.index() << 8 | mv.to.index()) as u64);
        let slot = &self.0[hash as usize % CLAIM_SLOTS];
        // It is never 0, which marks a free slot.
        let mark = (hash >> 32) as u32 | 1;
        if slot.load(Relaxed) == mark {
            return None;
        }
        slot.store(mark, Relaxed);
        Some(Claim(slot))
    }
}
