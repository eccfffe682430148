//! Games so long that their old positions are looked up by hash.

use std::collections::HashMap;

use andernach_rules::{Game, Move, Reason, Variant, pgn};

fn endless(rule: &str) -> Game {
    let chess = Variant::builtin("chess").unwrap();
    let variant = chess.with_rule("no_progress_plies=0").unwrap().with_rule(rule).unwrap();
    Game::from_fen(&variant, "kn6/8/8/8/8/8/8/6NK w - - 0 1").unwrap()
}

/// One of the moves that capture nothing, chosen by a hash of the position and the ply.
fn quiet_move(game: &Game) -> Move {
    let mut moves = Vec::new();
    game.moves_into(&mut moves);
    moves.retain(|&mv| game.victim(mv).is_none());
    moves[(game.key() ^ u64::from(game.ply()).wrapping_mul(0x9e37_79b9)) as usize % moves.len()]
}

/// Goes 3,000 plies on and 2,000 back, over and over, and shows each position to `visit` with how
/// often each has occurred.
fn play_and_undo(mut game: Game, mut visit: impl FnMut(&mut Game, &HashMap<u64, u32>)) {
    let mut counts = HashMap::from([(game.key(), 1)]);
    for step in 0..100_000 {
        if step % 5000 < 3000 {
            game.play_unchecked(quiet_move(&game));
            *counts.entry(game.key()).or_default() += 1;
        } else {
            *counts.entry(game.key()).or_default() -= 1;
            game.undo();
        }
        visit(&mut game, &counts);
    }
}

#[test]
fn every_third_occurrence_is_seen() {
    let mut thirds = 0;
    play_and_undo(endless("repetition=draw"), |game, counts| {
        let is_third = counts[&game.key()] >= 3;
        assert_eq!(game.draw() == Some(Reason::Repetition), is_third);
        thirds += u32::from(is_third);
    });
    assert!(thirds > 0);
}

#[test]
fn exactly_the_repeating_moves_are_barred() {
    play_and_undo(endless("repetition=loss"), |game, counts| {
        let mut repeating = 0;
        for mv in game.pseudo_legal_moves() {
            game.play_unchecked(mv);
            repeating += u32::from(counts.get(&game.key()).is_some_and(|&count| count > 0));
            game.undo();
        }
        assert_eq!(game.survey().barred, repeating);
    });
}

#[test]
fn a_tail_goes_on_and_back_as_its_game_does() {
    let mut game = endless("repetition=loss");
    for _ in 0..1500 {
        game.play_unchecked(quiet_move(&game));
        let mut tail = game.tail();
        for _ in 0..3 {
            tail.play_unchecked(quiet_move(&tail));
        }
        assert_eq!(tail.start_fen(), game.fen());
        tail.rewind(0);
        assert_eq!((tail.fen(), tail.legal_moves()), (game.fen(), game.legal_moves()));
    }
}

/// In quadratic time this would take many minutes.
#[test]
fn a_very_long_game_is_written_and_read_back() {
    let mut game = endless("repetition=draw");
    for _ in 0..150_000 {
        let mv = quiet_move(&game);
        assert_eq!(game.parse_move(&game.san(mv)), Ok(mv));
        game.play_unchecked(mv);
    }
    let writer = (0..150_000).fold(pgn::Writer::new(&game), |writer, ply| writer.comment(ply, ""));
    let text = writer.to_string();
    let entry = pgn::Reader::new(text.as_bytes()).next().unwrap().unwrap();
    assert_eq!(entry.replay(game.variant()).unwrap().game().history(), game.history());
}
