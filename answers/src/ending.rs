//! How a game has ended, in words for a player who does not know the rules' names.

use andernach_rules::{Color, Game, Loser, Outcome, Reason, Tiebreak, Verdict};

/// A sentence in which what has happened to one side explains the result.
fn consequence(side: Color, fact: &str, winner: Option<Color>) -> String {
    match winner {
        Some(winner) if winner == side => format!("{side} {fact}, and so wins."),
        Some(_) => format!("{side} {fact}, and so loses."),
        None => format!("{side} {fact}, so the game is drawn."),
    }
}

/// Whether the game would be drawn, if its rules did not break ties.
fn is_broken_tie(game: &Game, reason: Reason) -> bool {
    let options = game.variant().options();
    let is_plain_repetition = options.repetition == Verdict::Draw
        && options.repetition_loser == Loser::Nobody
        && !options.shuttling_loses;
    options.tiebreak != Tiebreak::None
        && match reason {
            Reason::Stalemate => options.stalemate == Verdict::Draw,
            Reason::Repetition => is_plain_repetition,
            Reason::NoProgress | Reason::InsufficientMaterial | Reason::Counting => true,
            Reason::Passes | Reason::Bikjang => true,
            _ => false,
        }
}

pub fn in_words(game: &Game, outcome: Outcome) -> String {
    match outcome.winner.filter(|_| is_broken_tie(game, outcome.reason)) {
        Some(winner) => {
            let draw = plainly(game, Outcome { winner: None, ..outcome });
            format!("{draw} But here a draw goes to {winner}.")
        }
        None => plainly(game, outcome),
    }
}

fn plainly(game: &Game, outcome: Outcome) -> String {
    let Outcome { winner, reason } = outcome;
    let options = game.variant().options();
    let turn = game.turn();
    let by = |means: &str| match winner {
        Some(winner) => format!("{winner} wins by {means}."),
        None => format!("Drawn by {means}."),
    };
    match (reason, winner) {
        (Reason::Checkmate, _) if winner == Some(!turn) => by("checkmate"),
        (Reason::Checkmate, _) => consequence(turn, "is checkmated", winner),
        (Reason::Stalemate, Some(winner)) if options.stalemate == Verdict::FewerPieces => {
            format!("{turn} has no legal move, and {winner} wins with fewer pieces.")
        }
        (Reason::Stalemate, _) => consequence(turn, "has no legal move", winner),
        (Reason::Repetition, _) if options.repetition == Verdict::Loss => {
            consequence(turn, "could only repeat a position", winner)
        }
        (Reason::Repetition, Some(winner))
            if options.shuttling_loses || options.repetition_loser != Loser::Nobody =>
        {
            consequence(!winner, "is to blame for a repetition", Some(winner))
        }
        (Reason::Repetition, _) => {
            let fact = format!("has made a position occur {} times", options.repetition_count);
            consequence(!turn, &fact, winner)
        }
        (Reason::NoProgress, _) => by("too many moves without a capture or a pawn move"),
        (Reason::InsufficientMaterial, _) => "Drawn: neither side has the pieces to win.".into(),
        (Reason::Marriage, Some(winner)) => {
            consequence(winner, "has its king next to its queen", Some(winner))
        }
        (Reason::Goal, None) => "Both sides have reached the goal, so the game is drawn.".into(),
        (Reason::Goal, _) => by("reaching the goal"),
        (Reason::Checks, _) if options.checks_to_win == 1 => by("giving check"),
        (Reason::Checks, _) => by(&format!("giving check {} times", options.checks_to_win)),
        (Reason::Explosion, _) => by("blowing up the king"),
        (Reason::Extinction | Reason::BareKing, _) => match game.shortage() {
            Some((side, left)) => consequence(side, &format!("has {left} left"), winner),
            None => by(reason.name()),
        },
        (Reason::PerpetualCheck, Some(winner)) => {
            consequence(!winner, "has given perpetual check", Some(winner))
        }
        (Reason::PerpetualChase, Some(winner)) => {
            consequence(!winner, "has chased a piece perpetually", Some(winner))
        }
        (Reason::DropMate, _) => consequence(!turn, "has mated by a forbidden drop", winner),
        (Reason::Counting, _) => "Drawn: the count has run out.".into(),
        (Reason::Passes, _) => "Drawn: both sides have passed.".into(),
        (Reason::Bikjang, _) => "Drawn: the kings are left facing each other.".into(),
        _ => by(&reason.name().replace('-', " ")),
    }
}
