//! A sparse net in the form that a published site downloads.
//!
//! Inference rounds the input and policy tables to integers, and those compress to half the size of
//! a checkpoint's floats. So a packed net plays exactly as the original does, but has lost the
//! precision that training would need. Only the program that wrote it reads it.
//!
//! It is a checkpoint whose two tables are zeros, after that checkpoint's length. Then come the
//! policy's largest weight, the policy's bytes, each input row's greatest common divisor, and the low
//! and then the high bytes of the quotients. Rounding a net makes the divisors large.

use std::num::NonZeroU8;

use crate::Net;
use crate::architecture::{INPUT_TABLE, POLICY_TABLE};
use crate::quantised::{LARGEST_BYTE, byte_scale, nearest_byte, nearest_sum};
use crate::simd::SUM_ONE;

/// Maps 0, −1, 1, −2, … to 0, 1, 2, 3, …, so that the high byte of a small number is zero.
fn zigzag(number: i16) -> u16 {
    ((number << 1) ^ (number >> 15)) as u16
}

fn unzigzag(code: u16) -> i16 {
    (code >> 1) as i16 ^ -((code & 1) as i16)
}

impl Net {
    /// Rounds the weights of each input row of a sparse net to multiples of the row's step, in the
    /// integers of inference. Doubling a step saves a bit a weight in the compressed [`Net::pack`].
    pub fn round_inputs(&mut self, steps: &[NonZeroU8]) {
        let input = &mut self.weights[INPUT_TABLE];
        for (row, step) in input.values.chunks_exact_mut(input.columns).zip(steps) {
            let grid = f32::from(step.get()) / f32::from(SUM_ONE);
            for weight in row {
                *weight = (*weight / grid).round() * grid;
            }
        }
    }

    /// None if the net is not sparse.
    pub fn pack(&self) -> Option<Vec<u8>> {
        if !self.architecture.is_sparse() {
            return None;
        }
        let mut hollow = self.clone();
        hollow.weights[INPUT_TABLE].values.fill(0.0);
        hollow.weights[POLICY_TABLE].values.fill(0.0);
        let checkpoint = hollow.encode();
        let mut packed = Vec::from((checkpoint.len() as u32).to_le_bytes());
        packed.extend(checkpoint);

        let policy = &self.weights[POLICY_TABLE].values;
        let largest = policy.iter().fold(0.0, |largest, weight| weight.abs().max(largest));
        let scale = byte_scale(policy);
        packed.extend(largest.to_le_bytes());
        packed.extend(policy.iter().map(|weight| nearest_byte(weight * scale) as u8));

        let mut codes = Vec::new();
        for row in self.weights[INPUT_TABLE].rows() {
            let weights = row.iter().map(|&weight| nearest_sum(weight));
            let divisor = weights.clone().fold(0, num_integer::gcd).max(1);
            packed.extend(divisor.to_le_bytes());
            codes.extend(weights.map(|weight| zigzag(weight / divisor).to_le_bytes()));
        }
        packed.extend(codes.iter().map(|[low, _]| low));
        packed.extend(codes.iter().map(|[_, high]| high));
        Some(packed)
    }

    /// None if the bytes are not those of [`Net::pack`].
    pub fn unpack(packed: &[u8]) -> Option<Net> {
        let (&length, rest) = packed.split_first_chunk()?;
        let (checkpoint, rest) = rest.split_at_checked(u32::from_le_bytes(length) as usize)?;
        let mut net = Net::decode(checkpoint).ok()?;

        let policy = &mut net.weights[POLICY_TABLE].values;
        let (&largest, rest) = rest.split_first_chunk()?;
        let (bytes, rest) = rest.split_at_checked(policy.len())?;
        for (weight, &byte) in policy.iter_mut().zip(bytes) {
            // The largest weight comes back exactly, and so the table's scale does.
            *weight = f32::from(byte as i8) / LARGEST_BYTE * f32::from_le_bytes(largest);
        }

        let input = &mut net.weights[INPUT_TABLE];
        let [rows, columns] = input.shape();
        let (divisors, rest) = rest.split_at_checked(rows * size_of::<i16>())?;
        let (lows, highs) = rest.split_at_checked(rows * columns)?;
        let divisors = divisors.as_chunks().0.iter().map(|&bytes| i16::from_le_bytes(bytes));
        let mut codes = lows.iter().zip(highs).map(|(&low, &high)| u16::from_le_bytes([low, high]));
        for (row, divisor) in input.values.chunks_exact_mut(columns).zip(divisors) {
            for (weight, code) in row.iter_mut().zip(&mut codes) {
                *weight = f32::from(unzigzag(code)) * f32::from(divisor) / f32::from(SUM_ONE);
            }
        }
        (highs.len() == lows.len()).then_some(net)
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;

    use super::*;
    use crate::{Architecture, FastNet, Inputs};

    fn random_net() -> Net {
        let architecture = Architecture::Sparse { width: 128, head: 16, inputs: Inputs::ALL };
        Net::random(&Variant::default(), architecture, 0)
    }

    /// Every number that inference uses.
    #[derive(PartialEq)]
    struct Quantised {
        input: Vec<i16>,
        policy: Vec<i8>,
        policy_scale: f32,
        heads: String,
    }

    fn quantised(net: &Net) -> Quantised {
        let fast = FastNet::new(net);
        Quantised {
            input: bytemuck::cast_slice(&fast.input).to_vec(),
            policy: bytemuck::cast_slice(&fast.policy).to_vec(),
            policy_scale: fast.policy_scale,
            heads: format!("{:?}", (&fast.heads, &fast.draw_head)),
        }
    }

    #[test]
    fn a_packed_net_is_quantised_as_its_original_is() {
        let mut net = random_net();
        // From far beyond the table's range down to its smallest step, with both signs.
        for table in [INPUT_TABLE, POLICY_TABLE] {
            for (i, weight) in net.weights[table].values.iter_mut().take(1000).enumerate() {
                *weight = 40.0 * (-0.99f32).powi(i as i32);
            }
        }
        let net = Net::decode(&net.encode()).unwrap();
        let packed = net.pack().unwrap();
        assert!(quantised(&Net::unpack(&packed).unwrap()) == quantised(&net));
        assert!(Net::unpack(&packed[..packed.len() - 1]).is_none());
    }

    #[test]
    fn a_rounded_net_stays_near_its_original_and_packs_into_small_numbers() {
        let mut original = random_net();
        // Too large for one byte, and with no common divisor.
        for (i, weight) in original.weights[INPUT_TABLE].values.iter_mut().enumerate() {
            *weight = 0.4 * (i as f32).sin();
        }
        let original = Net::decode(&original.encode()).unwrap();
        let mut rounded = original.clone();
        let [rows, columns] = original.weights[INPUT_TABLE].shape();
        // No one divisor suits both of these.
        let step_of = |row: usize| [12, 7][row % 2];
        let steps: Vec<_> = (0..rows).map(|row| NonZeroU8::new(step_of(row)).unwrap()).collect();
        rounded.round_inputs(&steps);
        let rounded = Net::decode(&rounded.encode()).unwrap();
        let [before, after] = [&original, &rounded].map(|net| quantised(net).input);
        for (index, (old, new)) in before.iter().zip(&after).enumerate() {
            let step = i16::from(step_of(index / columns));
            assert!((old - new).abs() <= step / 2 && new % step == 0, "{old} became {new}");
        }

        let packed = rounded.pack().unwrap();
        assert!(quantised(&Net::unpack(&packed).unwrap()) == quantised(&rounded));
        let high_bytes = |packed: &[u8]| packed[packed.len() - after.len()..].to_vec();
        assert!(high_bytes(&original.pack().unwrap()).iter().any(|&byte| byte > 0));
        assert!(high_bytes(&packed).iter().all(|&byte| byte == 0));
    }
}
