//! `exp` and `ln` that vectorise, and give the same bits on every platform. Five digits are right.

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

#[inline]
pub fn tanh(x: f32) -> f32 {
    1.0 - 2.0 / (exp(2.0 * x) + 1.0)
}

/// Turns logits into probabilities, none of which is 0.
#[inline]
pub fn softmax(logits: &mut [f32]) {
    let top = logits.iter().fold(f32::MIN, |top, &logit| if logit > top { logit } else { top });
    logits.iter_mut().for_each(|logit| *logit = exp(*logit - top));
    let scale = 1.0 / logits.iter().sum::<f32>();
    logits.iter_mut().for_each(|weight| *weight *= scale);
}

#[cfg(test)]
mod tests {
    #[test]
    fn they_agree_with_the_standard_library() {
        for x in (-5000..5000).map(|i| i as f32 / 100.0) {
            assert!((super::exp(x) / x.exp() - 1.0).abs() < 2e-5, "exp({x})");
            assert!((super::ln(x.exp()) - x).abs() < 2e-5, "ln(exp({x}))");
            assert!((super::tanh(x) - x.tanh()).abs() < 2e-5, "tanh({x})");
        }
    }
}
