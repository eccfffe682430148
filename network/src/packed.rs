//! A sparse net in the form that a published site downloads.
//!
//! Inference rounds the input and policy tables to integers, and those compress to half the size of
//! a checkpoint's floats. So a packed net plays exactly as the original does, but has lost the
//! precision that training would need. Only the program that wrote it reads it.
//!
//! It is a checkpoint whose two tables are zeros, after that checkpoint's length. Then come the
//! policy's largest weight, the policy's bytes, and the low and then the high bytes of the inputs.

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

        let input = &self.weights[INPUT_TABLE].values;
        let codes = input.iter().map(|&weight| zigzag(nearest_sum(weight)).to_le_bytes());
        packed.extend(codes.clone().map(|[low, _]| low));
        packed.extend(codes.map(|[_, high]| high));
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

        let input = &mut net.weights[INPUT_TABLE].values;
        let (lows, highs) = rest.split_at_checked(input.len())?;
        for (weight, (&low, &high)) in input.iter_mut().zip(lows.iter().zip(highs)) {
            *weight = f32::from(unzigzag(u16::from_le_bytes([low, high]))) / f32::from(SUM_ONE);
        }
        (highs.len() == lows.len()).then_some(net)
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;

    use super::*;
    use crate::{Architecture, FastNet, Inputs};

    #[test]
    fn a_packed_net_is_quantised_as_its_original_is() {
        let architecture = Architecture::Sparse { width: 128, head: 16, inputs: Inputs::ALL };
        let mut net = Net::random(&Variant::default(), architecture, 0);
        // From far beyond the table's range down to its smallest step, with both signs.
        for table in [INPUT_TABLE, POLICY_TABLE] {
            for (i, weight) in net.weights[table].values.iter_mut().take(1000).enumerate() {
                *weight = 40.0 * (-0.99f32).powi(i as i32);
            }
        }
        let net = Net::decode(&net.encode()).unwrap();
        let packed = net.pack().unwrap();
        let quantised = |net: &Net| {
            let fast = FastNet::new(net);
            let input = bytemuck::cast_slice::<_, i16>(&fast.input).to_vec();
            let policy = bytemuck::cast_slice::<_, i8>(&fast.policy).to_vec();
            (input, policy, fast.policy_scale, format!("{:?}", (&fast.heads, &fast.draw_head)))
        };
        assert!(quantised(&Net::unpack(&packed).unwrap()) == quantised(&net));
        assert!(Net::unpack(&packed[..packed.len() - 1]).is_none());
    }
}
