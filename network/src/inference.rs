//! Evaluates a sparse net in the caller's thread, with no lock and no allocation.
//!
//! Search asks for a position's value at its first visit, and for its policy only at its second,
//! which most positions never get. Both need the hidden vector, so a small direct-mapped cache
//! keeps it in between.

use std::sync::Arc;

use andernach_rules::{Game, Move, Survey};
use andernach_search::{Evaluator, Value, math};
use bytemuck::Zeroable;

use crate::features::Scratch;
use crate::simd::{HEAD_LANES, HIDDEN_ONE, Units};
use crate::{FastNet, Simd};

/// The positions whose hidden vectors are kept.
const CACHE_SLOTS: usize = 1 << 10;

#[derive(Clone, Debug, Default)]
struct CacheEntry {
    key: u64,
    survey: Survey,
}

#[derive(Debug)]
pub struct SparseEvaluator {
    net: Arc<FastNet>,
    simd: Simd,
    cache: Vec<CacheEntry>,
    /// The hidden vector of each slot of the cache in turn.
    hidden: Vec<Units>,
    // Scratch space.
    rows: Vec<u16>,
    scratch: Scratch,
}

/// The position's key, mixed with the counters that the features also depend on.
#[inline]
fn cache_key(game: &Game) -> u64 {
    const GOLDEN_RATIO: u64 = 0x9e37_79b9_7f4a_7c15;
    let counters =
        u64::from(game.ply()) << 32 | u64::from(game.halfmoves() ^ game.unhashed_state() << 23);
    game.key() ^ counters.wrapping_mul(GOLDEN_RATIO)
}

impl SparseEvaluator {
    pub fn new(net: Arc<FastNet>) -> SparseEvaluator {
        SparseEvaluator::with_simd(net, Simd::best())
    }

    pub fn with_simd(net: Arc<FastNet>, simd: Simd) -> SparseEvaluator {
        SparseEvaluator {
            cache: vec![CacheEntry::default(); CACHE_SLOTS],
            hidden: vec![Units::zeroed(); CACHE_SLOTS * net.parts],
            net,
            simd,
            rows: Vec::new(),
            scratch: Scratch::default(),
        }
    }

    pub fn net(&self) -> &Arc<FastNet> {
        &self.net
    }

    /// Computes the hidden vector, and returns the slot of the cache that holds it.
    #[inline]
    fn compute_hidden(&mut self, game: &Game, survey: &Survey) -> usize {
        let net = &*self.net;
        let key = cache_key(game);
        let slot = key as usize % CACHE_SLOTS;
        self.cache[slot] = CacheEntry { key, survey: *survey };
        self.rows.clear();
        net.features.position(game, survey, &mut self.rows);
        self.simd.hidden(&net.input, &self.rows, &mut self.hidden[slot * net.parts..][..net.parts]);
        slot
    }

    #[inline]
    fn cached_hidden(&self, slot: usize) -> &[Units] {
        &self.hidden[slot * self.net.parts..][..self.net.parts]
    }
}

impl Evaluator for SparseEvaluator {
    fn value(&mut self, game: &Game, survey: &Survey) -> Value {
        Value(math::tanh(self.raw_value(game, survey)))
    }

    #[inline]
    fn raw_value(&mut self, game: &Game, survey: &Survey) -> f32 {
        let slot = self.compute_hidden(game, survey);
        let net = &*self.net;
        let head = &net.heads[net.features.slot(game)];
        let mut lanes = [0.0; HEAD_LANES];
        for part in &head.parts {
            let sums = self.simd.head(&part.weights, self.cached_hidden(slot));
            for (i, lane) in lanes.iter_mut().enumerate() {
                let unit = sums[i] as f32 * part.scale[i] + part.bias[i];
                *lane += if unit > 0.0 { unit } else { 0.0 } * part.output[i];
            }
        }
        // The lanes are summed as a tree, which vectorises. Another order would round differently.
        let four: [f32; 4] =
            std::array::from_fn(|i| (lanes[i] + lanes[i + 4]) + (lanes[i + 8] + lanes[i + 12]));
        (four[0] + four[2]) + (four[1] + four[3]) + head.bias
    }

    fn drawishness(&mut self, game: &Game) -> Option<f32> {
        let slot = self.compute_hidden(game, &game.survey());
        let net = &*self.net;
        let [weights, biases] = net.draw_head.as_ref()?;
        let rule = net.features.slot(game);
        let units = self.cached_hidden(slot).iter().flat_map(|units| units.0);
        let terms = units.zip(weights.row(rule)).map(|(unit, weight)| f32::from(unit) * weight);
        let logit = terms.sum::<f32>() / HIDDEN_ONE + biases.values[rule];
        Some(1.0 / (1.0 + math::exp(-logit)))
    }

    fn policy(&mut self, game: &Game, moves: &[Move], logits: &mut [f32]) {
        let key = cache_key(game);
        let slot = key as usize % CACHE_SLOTS;
        // After another history, repetition may have barred another number of moves. The net sees
        // that, and a policy that depended on what was cached would not repeat on several threads.
        let cached = &self.cache[slot];
        if cached.key != key || cached.survey.moves as usize != moves.len() {
            self.compute_hidden(game, &game.survey());
        }
        let net = &*self.net;
        let survey = &self.cache[slot].survey;
        self.rows.clear();
        net.features.moves(game, survey, moves, &mut self.scratch, &mut self.rows);
        let hidden = self.cached_hidden(slot);
        match net.features.rows_per_move() {
            3 => self.simd.logits::<3>(&net.policy, self.rows.as_chunks().0, hidden, logits),
            _ => self.simd.logits::<4>(&net.policy, self.rows.as_chunks().0, hidden, logits),
        }
        for logit in logits {
            *logit *= net.policy_scale;
        }
    }
}
