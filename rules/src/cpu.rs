//! Chooses the processor's instructions at run time, so that a plain build is a fast one.

/// Runs `work` with the instructions that count and scan bits, if this processor has them.
///
/// Only code that is inlined into `work` gains, so mark the closure and its hot callees
/// `#[inline(always)]`. None of these instructions rounds differently, so results are the same.
#[doc(hidden)]
#[multiversion::multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
pub fn with_bit_instructions<R, F: FnOnce() -> R>(work: F) -> R {
    work()
}
