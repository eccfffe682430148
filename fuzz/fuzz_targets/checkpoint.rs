//! A checkpoint's header, which the input replaces in a small net. The checksum is then fixed.

#![no_main]

use andernach_network::{LoadedNet, Net};
use andernach_rules::Game;
use xxhash_rust::xxh3::xxh3_64;

const NET: &[u8] = include_bytes!("../../tests/fixtures/v1/run/nets/0000000024.safetensors");
const CHECKSUM_MARK: &[u8] = br#"\"checksum\":\""#;

libfuzzer_sys::fuzz_target!(|header: &[u8]| {
    let (length, rest) = NET.split_first_chunk().expect("the file starts with its header's length");
    let weights = &rest[u64::from_le_bytes(*length) as usize..];
    let mut file = [&(header.len() as u64).to_le_bytes(), header, weights].concat();
    let Some(mark) = file.windows(CHECKSUM_MARK.len()).position(|at| at == CHECKSUM_MARK) else {
        return;
    };
    let digits = mark + CHECKSUM_MARK.len()..mark + CHECKSUM_MARK.len() + 16;
    file[digits.clone()].fill(b'0');
    let checksum = format!("{:016x}", xxh3_64(&file));
    file[digits].copy_from_slice(checksum.as_bytes());

    let Ok(net) = Net::decode(&file) else { return };
    let game = Game::new(&net.variant);
    let value = LoadedNet::new(Some(&net)).evaluator().value(&game, &game.survey());
    assert!(value.0.abs() <= 1.0);
});
