//! FEN, EPD and moves. The input's lines are a character that picks the variant, a FEN, and the moves.

#![no_main]

use andernach_fuzz::{VARIANTS, play_on};
use andernach_rules::{Epd, Game};

libfuzzer_sys::fuzz_target!(|text: &str| {
    let mut lines = text.lines();
    let Some(choice) = lines.next().and_then(|line| line.bytes().next()) else { return };
    let variant = &VARIANTS[usize::from(choice) % VARIANTS.len()];
    let fen = lines.next().unwrap_or_default();
    let position =
        Game::from_fen(variant, fen).or_else(|_| Epd::parse(variant, fen).map(|epd| epd.game));
    let mut game = position.unwrap_or_else(|_| Game::new(variant));
    for text in lines {
        if let Ok(mv) = game.parse_move(text) {
            assert_eq!(game.parse_move(&game.san(mv)).ok(), Some(mv));
            let _ = game.play(mv);
        }
    }
    play_on(&game);
});
