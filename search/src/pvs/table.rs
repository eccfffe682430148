//! The transposition table, which all threads share without a lock.
//!
//! An entry is two words, and the first is stored XORed with a hash of the second. So one that two
//! threads wrote at once matches no key (Hyatt and Mann, "A lockless transposition table", 2002).
//!
//! The table starts small and doubles as searches need it to. A short search therefore stays in the
//! processor's cache, and never waits for hundreds of megabytes to be cleared.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use andernach_rules::{Game, Move, Role, Square, Survey};

use super::score::Score;

const FIRST_BUCKETS: usize = 1 << 12;
const SLOTS: usize = 4;
/// The table grows until it has this many slots for each node of the present search.
const SLOTS_PER_NODE: u64 = 4;
/// A depth is stored as a whole number of these units above [`MIN_DEPTH`].
const DEPTH_UNITS_PER_PLY: f32 = 64.0;
const MIN_DEPTH: f32 = -16.0;
/// The low bits of an entry's first word hold its depth, and the others its key.
const DEPTH_MASK: u64 = 0xffff;
/// Generations are counted modulo this.
const GENERATIONS: u8 = 64;
/// When a slot must be given up, one search of age counts as this many plies less depth.
const PLIES_PER_GENERATION: i32 = 4;

/// Halfmove counts within this of each other may share a key.
const HALFMOVES_PER_KEY: u32 = 4;

/// A quick hash of one word.
#[inline]
pub fn mix(word: u64) -> u64 {
    let product = u128::from(word) * 0x9e37_79b9_7f4a_7c15;
    (product >> 64) as u64 ^ product as u64
}

/// A hash of the position, and of as much of its history as usually changes its value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Key(pub u64);

impl Key {
    /// All that is known before the position is surveyed, which is enough to find its bucket.
    #[inline]
    pub fn of(game: &Game) -> Key {
        let phase = game.phase();
        let options = game.variant().options();
        let cycle = match options.phases.len() {
            1 => 0,
            _ => u64::from(phase.index) << 16 | u64::from(phase.plies_left),
        };
        // Only the last half of the way to a no-progress draw tells positions apart.
        let progress = match options.no_progress_plies {
            0 => 0,
            limit => game.halfmoves().saturating_sub(limit / 2) / HALFMOVES_PER_KEY,
        };
        let counts = u64::from(game.unhashed_state()) << 55 | u64::from(progress) << 32;
        Key(game.key() ^ mix(counts | cycle))
    }

    /// Adds the number of moves that repetition bars, and stays in the same bucket.
    #[inline]
    pub fn surveyed(self, survey: &Survey) -> Key {
        Key(self.0 ^ u64::from(survey.barred) << 56)
    }
}

/// What a score says about the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// Nothing: the entry only saves evaluating the position again.
    None,
    Lower,
    Upper,
    Exact,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TableEntry {
    /// It may be illegal after another history, so it must be checked before it is played.
    pub best: Option<Move>,
    pub score: Score,
    /// The net's value, uncorrected.
    pub eval: Score,
    pub depth: f32,
    pub bound: Bound,
}

impl TableEntry {
    /// For a position that was evaluated and not searched.
    pub fn of_eval(eval: Score) -> TableEntry {
        TableEntry { best: None, score: 0, eval, depth: MIN_DEPTH, bound: Bound::None }
    }

    /// Whether the true score is known to be at least this.
    #[inline]
    pub fn is_at_least(&self, score: Score) -> bool {
        matches!(self.bound, Bound::Lower | Bound::Exact) && self.score >= score
    }

    /// Whether the true score is known to be at most this.
    #[inline]
    pub fn is_at_most(&self, score: Score) -> bool {
        matches!(self.bound, Bound::Upper | Bound::Exact) && self.score <= score
    }
}

/// An entry's second word. From the low end: a byte each for the move's origin plus 1 (0 for no
/// move), its target, its promotion plus 1, and the generation with the bound; then 16 bits each
/// for the score and the eval.
#[derive(Clone, Copy)]
struct Data(u64);

impl Data {
    #[inline]
    fn new(entry: &TableEntry, generation: u8) -> Data {
        let [from, to, promotion] = entry.best.map_or([0; 3], |mv| {
            let promotion = mv.promotion.map_or(0, |role| role.index() + 1);
            [mv.from.index() as u8 + 1, mv.to.index() as u8, promotion as u8]
        });
        let flags = generation << 2 | entry.bound as u8;
        let moves = u64::from(u32::from_le_bytes([from, to, promotion, flags]));
        Data(moves | u64::from(entry.score as u16) << 32 | u64::from(entry.eval as u16) << 48)
    }

    #[inline]
    fn generation(self) -> u8 {
        (self.0 >> 24) as u8 >> 2
    }

    #[inline]
    fn entry(self, stored_depth: u64) -> TableEntry {
        let [from, to, promotion, flags] = (self.0 as u32).to_le_bytes().map(usize::from);
        let squares = from.checked_sub(1).and_then(Square::new).zip(Square::new(to));
        let promotion = promotion.checked_sub(1).and_then(Role::new);
        TableEntry {
            best: squares.map(|(from, to)| Move { from, to, promotion }),
            score: ((self.0 >> 32) as i16).into(),
            eval: ((self.0 >> 48) as i16).into(),
            depth: stored_depth as f32 / DEPTH_UNITS_PER_PLY + MIN_DEPTH,
            bound: [Bound::None, Bound::Lower, Bound::Upper, Bound::Exact][flags % 4],
        }
    }
}

/// An entry's two words. Both are 0 in an empty slot.
#[derive(Clone, Copy)]
struct PackedEntry {
    /// The key, with the depth in place of its low bits.
    head: u64,
    data: Data,
}

impl PackedEntry {
    #[inline]
    fn has_key(self, key: Key) -> bool {
        self.head ^ key.0 <= DEPTH_MASK
    }

    #[inline]
    fn stored_depth(self) -> u64 {
        self.head & DEPTH_MASK
    }
}

#[derive(Debug, Default)]
struct Slot([AtomicU64; 2]);

impl Slot {
    #[inline]
    fn load(&self) -> PackedEntry {
        let data = self.0[1].load(Relaxed);
        PackedEntry { head: self.0[0].load(Relaxed) ^ mix(data), data: Data(data) }
    }

    #[inline]
    fn store(&self, PackedEntry { head, data }: PackedEntry) {
        self.0[0].store(head ^ mix(data.0), Relaxed);
        self.0[1].store(data.0, Relaxed);
    }
}

/// One cache line.
#[derive(Debug, Default)]
#[repr(align(64))]
struct Bucket([Slot; SLOTS]);

impl Clone for Bucket {
    fn clone(&self) -> Bucket {
        let copy = |slot: &Slot| Slot(slot.0.each_ref().map(|word| word.load(Relaxed).into()));
        Bucket(self.0.each_ref().map(copy))
    }
}

#[derive(Debug)]
pub struct TranspositionTable {
    /// Their number is a power of two.
    buckets: Vec<Bucket>,
    max_buckets: usize,
    /// Counts the searches, so that the age of an entry is known.
    generation: u8,
}

impl TranspositionTable {
    pub fn new(bytes: usize) -> TranspositionTable {
        let max_buckets = 1 << (bytes / size_of::<Bucket>()).max(FIRST_BUCKETS).ilog2();
        let mut table = TranspositionTable { buckets: Vec::new(), max_buckets, generation: 0 };
        // Reserved pages cost nothing until they are touched. If the system refuses them, `grow`
        // asks for less.
        let _ = table.buckets.try_reserve_exact(max_buckets);
        table.clear();
        table
    }

    pub fn clear(&mut self) {
        self.buckets.clear();
        self.buckets.resize(FIRST_BUCKETS, Bucket::default());
        self.generation = 0;
    }

    /// Makes the entries so far one search older.
    pub fn start_search(&mut self) {
        self.generation = (self.generation + 1) % GENERATIONS;
    }

    /// Whether a search of this many nodes deserves a larger table, and may have one.
    pub fn should_grow(&self, nodes: u64) -> bool {
        let slots = (self.buckets.len() * SLOTS) as u64;
        self.buckets.len() < self.max_buckets && slots < nodes * SLOTS_PER_NODE
    }

    /// Doubles the table. A bucket's entries now belong to one of two, so both get a copy.
    pub fn grow(&mut self) {
        match self.buckets.try_reserve_exact(self.buckets.len()) {
            Ok(()) => self.buckets.extend_from_within(..),
            Err(_) => self.max_buckets = self.buckets.len(),
        }
    }

    /// The part of the most memory that the present search's entries fill, from a sample.
    pub fn usage(&self) -> f32 {
        const SAMPLE: usize = 64;
        let slots = self.buckets[..SAMPLE].iter().flat_map(|bucket| &bucket.0).map(Slot::load);
        let used = slots.filter(|old| old.head != 0 && old.data.generation() == self.generation);
        let part = used.count() as f32 / (SAMPLE * SLOTS) as f32;
        part * self.buckets.len() as f32 / self.max_buckets as f32
    }

    #[inline]
    fn bucket(&self, key: Key) -> &Bucket {
        &self.buckets[key.0 as usize & (self.buckets.len() - 1)]
    }

    /// Starts fetching the key's bucket, so that it is in the cache when it is probed.
    #[inline]
    #[allow(unsafe_code, unused_unsafe, unused_variables)]
    pub fn prefetch(&self, key: Key) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 processor has SSE, and a prefetch reads and writes nothing.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T0>(std::ptr::from_ref(self.bucket(key)).cast());
        }
    }

    #[inline]
    pub fn probe(&self, key: Key) -> Option<TableEntry> {
        let mut slots = self.bucket(key).0.iter().map(Slot::load);
        let packed = slots.find(|packed| packed.has_key(key))?;
        Some(packed.data.entry(packed.stored_depth()))
    }

    /// Takes the position's own slot, or else the one whose entry is shallowest for its age.
    #[inline]
    pub fn store(&self, key: Key, entry: &TableEntry) {
        let worth = |slot: &&Slot| {
            let old = slot.load();
            if old.has_key(key) {
                return i32::MIN;
            }
            let age = self.generation.wrapping_sub(old.data.generation()) % GENERATIONS;
            old.stored_depth() as i32
                - i32::from(age) * PLIES_PER_GENERATION * DEPTH_UNITS_PER_PLY as i32
        };
        // Rounded up, so that the entry is deep enough for a repeat of the search that made it.
        let depth = ((entry.depth - MIN_DEPTH) * DEPTH_UNITS_PER_PLY) as u16;
        let head = key.0 & !DEPTH_MASK | u64::from(depth.saturating_add(1));
        if let Some(slot) = self.bucket(key).0.iter().min_by_key(worth) {
            slot.store(PackedEntry { head, data: Data::new(entry, self.generation) });
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn entries_come_back_as_stored_also_after_the_table_grows() {
        let square = |index| Square::new(index).unwrap();
        let entry = |number: u64| TableEntry {
            best: number.is_multiple_of(3).then(|| Move {
                from: square(number as usize % 128),
                to: square(127),
                promotion: Role::new(number as usize % 30),
            }),
            score: 30_000 - 60 * number as i32,
            eval: -(number as i32),
            depth: number as f32 / 8.0 - 3.0,
            bound: [Bound::Lower, Bound::Upper, Bound::Exact, Bound::None][number as usize % 4],
        };
        // Their low bits differ, so that no bucket overflows.
        let key = |number: u64| Key(mix(number) << 11 | number);
        let mut table = TranspositionTable::new(1 << 20);
        for number in 1..1000 {
            table.store(key(number), &entry(number));
        }
        while table.should_grow(1 << 30) {
            table.grow();
        }
        assert_eq!(size_of_val(&table.buckets[..]), 1 << 20);
        for number in 1..1000 {
            let expected = entry(number);
            let depth = expected.depth + 1.0 / DEPTH_UNITS_PER_PLY;
            assert_eq!(table.probe(key(number)), Some(TableEntry { depth, ..expected }));
            assert_eq!(table.probe(key(number + 1000)), None);
        }
    }
}
