//! The three integer kernels of inference. Every instruction set gives the same bits.
//!
//! `hidden` sums a position's input rows into the hidden vector, `head` is the first layer of a
//! value head, and `logits` scores the moves. A [`Simd`] exists only for an instruction set that
//! has been detected, which is what makes its methods safe.

#![allow(unsafe_code)]

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(target_arch = "x86_64")]
mod avx512;
mod portable;
#[cfg(target_feature = "simd128")]
mod simd128;

use bytemuck::{Pod, Zeroable};

/// Input rows are summed this many numbers at a time.
pub const SUM_LANES: usize = 128;
/// A value head's units are computed this many at a time.
pub const HEAD_LANES: usize = 16;
/// The sum that stands for 1. Sums may therefore lie between −32 and 32.
pub const SUM_ONE: i16 = 1023;
/// The hidden unit that stands for 1: units are `first × 4 × second / 2¹⁵`, rounded.
pub const HIDDEN_ONE: f32 = SUM_ONE as f32 * 4.0 * SUM_ONE as f32 / 32768.0;

/// Part of an input row: 64 first factors, and then their 64 second factors.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Sums(pub [i16; SUM_LANES]);

/// 64 hidden units, each from 0 to 128.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Units(pub [u8; 64]);

/// 64 weights from −127 to 127, so that two products with units fit in 16 bits.
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C, align(64))]
pub struct Weights(pub [i8; 64]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Level {
    Portable,
    #[cfg(target_arch = "x86_64")]
    Avx2,
    #[cfg(target_arch = "x86_64")]
    Avx512,
    /// WebAssembly's. A module is compiled for it or not, so there is nothing to detect.
    #[cfg(target_feature = "simd128")]
    Simd128,
}

/// An instruction set that this processor has.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Simd(Level);

macro_rules! dispatch {
    ($simd:expr, $kernel:ident($($argument:expr),*)) => {
        match $simd.0 {
            Level::Portable => portable::$kernel($($argument),*),
            #[cfg(target_arch = "x86_64")]
            // SAFETY: only `Simd::available` makes this level, once it has detected AVX2.
            Level::Avx2 => unsafe { avx2::$kernel($($argument),*) },
            #[cfg(target_arch = "x86_64")]
            // SAFETY: only `Simd::available` makes this level, once it has detected BW and VNNI.
            Level::Avx512 => unsafe { avx512::$kernel($($argument),*) },
            #[cfg(target_feature = "simd128")]
            Level::Simd128 => simd128::$kernel($($argument),*),
        }
    };
}

impl Simd {
    /// All that this processor has, the fastest last.
    pub fn available() -> Vec<Simd> {
        let levels = [
            (Level::Portable, true),
            #[cfg(target_arch = "x86_64")]
            (Level::Avx2, is_x86_feature_detected!("avx2")),
            #[cfg(target_arch = "x86_64")]
            (
                Level::Avx512,
                is_x86_feature_detected!("avx512bw") && is_x86_feature_detected!("avx512vnni"),
            ),
            #[cfg(target_feature = "simd128")]
            (Level::Simd128, true),
        ];
        levels.into_iter().filter(|&(_, present)| present).map(|(level, _)| Simd(level)).collect()
    }

    pub fn best() -> Simd {
        Simd::available().pop().unwrap_or(Simd(Level::Portable))
    }

    pub fn name(self) -> &'static str {
        match self.0 {
            Level::Portable => "portable",
            #[cfg(target_arch = "x86_64")]
            Level::Avx2 => "avx2",
            #[cfg(target_arch = "x86_64")]
            Level::Avx512 => "avx512",
            #[cfg(target_feature = "simd128")]
            Level::Simd128 => "simd128",
        }
    }

    /// Sums these rows of the table, each `hidden.len()` parts long, and multiplies the pairs.
    #[inline]
    pub(crate) fn hidden(self, table: &[Sums], rows: &[u16], hidden: &mut [Units]) {
        dispatch!(self, hidden(table, rows, hidden))
    }

    /// Sixteen dot products. Each [`Weights`] holds four weights of each, for four hidden units.
    #[inline]
    pub(crate) fn head(self, weights: &[Weights], hidden: &[Units]) -> [i32; HEAD_LANES] {
        dispatch!(self, head(weights, hidden))
    }

    /// For each move, the sum of its rows' dot products with the hidden vector.
    #[inline]
    pub(crate) fn logits<const ROWS: usize>(
        self,
        table: &[Weights],
        moves: &[[u16; ROWS]],
        hidden: &[Units],
        logits: &mut [f32],
    ) {
        dispatch!(self, logits(table, moves, hidden, logits))
    }
}

#[cfg(test)]
mod tests {
    use rand::Rng;

    use super::*;

    #[test]
    fn every_instruction_set_agrees_with_the_portable_kernels() {
        let mut random = andernach_search::seeded(&[1]);
        for (parts, spread) in [(1, 100), (2, 500), (3, i16::MAX)] {
            let mut sums =
                || Sums(std::array::from_fn(|_| random.random_range(-spread / 2..spread)));
            let table: Vec<Sums> = (0..50 * parts).map(|_| sums()).collect();
            let mut weight = || (random.random_range(-200..200i32)).clamp(-127, 127) as i8;
            let weights: Vec<Weights> =
                (0..50 * parts).map(|_| Weights(std::array::from_fn(|_| weight()))).collect();
            let rows: Vec<u16> = (0..39).map(|_| random.random_range(0..50)).collect();
            let run = |simd: Simd| {
                let mut hidden = vec![Units::zeroed(); parts];
                let mut logits = [[0.0; 9]; 2];
                simd.hidden(&table, &rows, &mut hidden);
                simd.logits::<3>(&weights, rows.as_chunks().0, &hidden, &mut logits[0]);
                simd.logits::<4>(&weights, rows.as_chunks().0, &hidden, &mut logits[1]);
                (simd.head(&weights[..16 * parts], &hidden), logits, hidden)
            };
            let expected = run(Simd(Level::Portable));
            assert!(expected.0.iter().all(|&sum| sum != 0));
            for simd in Simd::available() {
                assert_eq!(run(simd), expected, "{}", simd.name());
            }
        }
    }
}
