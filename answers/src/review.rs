//! The mark that a move of a reviewed game deserves.

use andernach_bot::review::{self, Mark};
use andernach_messages::{Color, Grade, Judgement, ReviewedMove};

pub fn grade(ReviewedMove { mover, uci, glyphs, before, after }: ReviewedMove) -> Grade {
    let mover_score = |judgement: &Judgement| match mover {
        Color::White => judgement.white_score,
        Color::Black => 1.0 - judgement.white_score,
    };
    let is_best = before.best.as_ref().is_some_and(|best| best.uci == uci);
    let mark = Mark::for_loss(review::loss(mover_score(&before), mover_score(&after), is_best));
    let is_worse =
        |mark: &&Mark| Mark::among(&glyphs).is_none_or(|old| mark.min_loss > old.min_loss);
    Grade { glyph: mark.filter(is_worse).map(|mark| mark.glyph) }
}
