//! A shard of games. The input is what its zstd frame holds, so that it gets past the checksum.

#![no_main]

use andernach_fuzz::VARIANTS;
use andernach_store::Games;
use xxhash_rust::xxh3::xxh3_64;

const MAGIC_AND_VERSION: &[u8] = b"ANDG\x01\0\0\0";

libfuzzer_sys::fuzz_target!(|body: &[u8]| {
    let frame = zstd::bulk::compress(body, 1).expect("any bytes can be packed");
    let file = [MAGIC_AND_VERSION, &xxh3_64(&frame).to_le_bytes(), &frame].concat();
    let Some(shard) = Games::from_bytes(&file) else { return };
    for game in &shard.games {
        for variant in VARIANTS.iter() {
            let _ = game.replay(variant);
        }
    }
});
