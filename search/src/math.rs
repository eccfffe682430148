//! `exp`, `ln` and functions built on them, which vectorise and give the same bits on every
//! platform.
//!
//! Each takes the exponent from or to the float's bits, and a short series does the rest. Five
//! digits are right.

use std::f32::consts::{LN_2, LOG2_E};

#[inline]
pub fn exp(x: f32) -> f32 {
    // Adding 1.5 × 2²³ rounds to an integer, and leaves it in the low bits.
    const ROUND: f32 = 12_582_912.0;
    let power = x.clamp(-60.0, 60.0) * LOG2_E;
    let shifted = power + ROUND;
    let r = (power - (shifted - ROUND)) * LN_2;
    let taylor = 1.0 + r * (1.0 + r * (0.5 + r * (1.0 / 6.0 + r * (1.0 / 24.0 + r / 120.0))));
    f32::from_bits(taylor.to_bits().wrapping_add(shifted.to_bits() << 23))
}

/// For positive, normal `x`.
#[inline]
pub fn ln(x: f32) -> f32 {
    // x = 2ⁿ m with m between √½ and √2, and ln m = 2 artanh((m − 1) / (m + 1)).
    const SQRT_HALF: i32 = 0x3f35_04f3;
    let n = (x.to_bits() as i32 - SQRT_HALF) >> 23;
    let m = f32::from_bits((x.to_bits() as i32 - (n << 23)) as u32);
    let s = (m - 1.0) / (m + 1.0);
    n as f32 * LN_2 + s * (2.0 + s * s * (2.0 / 3.0 + s * s * 0.4))
}

/// Within 6%, for `x` of 1 or more and a `power` from 0 to 1: a float's bits are nearly its
/// logarithm.
#[inline]
pub fn rough_power(x: f32, power: f32) -> f32 {
    const ONE: i32 = 1f32.to_bits() as i32;
    f32::from_bits((((x.to_bits() as i32 - ONE) as f32 * power) as i32 + ONE) as u32)
}

#[inline]
pub fn tanh(x: f32) -> f32 {
    1.0 - 2.0 / (exp(2.0 * x) + 1.0)
}

/// Turns logits, each times `scale`, into probabilities, none of which is 0.
#[inline]
pub fn softmax(logits: &mut Vec<f32>, scale: f32) {
    // With whole vectors there is no scalar remainder, which would take longer than all the rest.
    const LANES: usize = 8;
    const PADDING: f32 = -1e30;
    let count = logits.len();
    logits.extend([PADDING; LANES]);
    let vectors = &mut logits.as_chunks_mut::<LANES>().0[..count.div_ceil(LANES)];
    let larger = |a: f32, b: f32| if a > b { a } else { b };
    let tops = vectors.iter().fold([f32::MIN; LANES], |tops, vector| {
        std::array::from_fn(|i| larger(tops[i], vector[i]))
    });
    let top = tops.into_iter().fold(f32::MIN, larger);
    let mut sums = [0.0; LANES];
    for vector in vectors.iter_mut() {
        for (logit, sum) in vector.iter_mut().zip(&mut sums) {
            *logit = exp((*logit - top) * scale);
            *sum += *logit;
        }
    }
    let normaliser = 1.0 / sums.iter().sum::<f32>();
    for vector in vectors {
        *vector = vector.map(|weight| weight * normaliser);
    }
    logits.truncate(count);
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_approximations_agree_with_the_standard_library() {
        for x in (-5000..5000).map(|i| i as f32 / 100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 2e-5, "exp({x})");
            assert!((super::ln(x.exp()) - x).abs() < 2e-5, "ln(exp({x}))");
            assert!((super::tanh(x) - x.tanh()).abs() < 2e-5, "tanh({x})");
            let base = 1.0 + x * x;
            let power = x.abs() % 1.0;
            assert!(
                (super::rough_power(base, power) / base.powf(power)).ln().abs() < 0.06,
                "{base}^{power}"
            );
        }
    }
}
