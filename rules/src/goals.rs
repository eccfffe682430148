//! Whether a goal has ended the game: extinction, an explosion, reaching squares, checks,
//! castling, or a pass.
//!
//! Goals are asked before any move is generated, and only through [`Engine`], so they work on
//! either engine. If several hold at once, the first in that order decides.

use crate::engine::{Engine, LastMove};
use crate::piece::RoleSet;
use crate::variant::{Arrival, Extinction, ReachGoal};
use crate::{Color, Facing, Outcome, Reason, SquareSet, Variant};

pub fn decide(variant: &Variant, position: &impl Engine) -> Option<Outcome> {
    let layout = variant.layout();
    let by_extinction = || extinction(layout.extinction.as_ref()?, variant, position);
    let by_reach = || reach(layout.reach.as_ref()?, variant, position);
    by_extinction()
        .or_else(|| explosion(variant, position))
        .or_else(by_reach)
        .or_else(|| checks(variant, position))
        .or_else(|| variant.has_side_effects().then(|| by_last_move(variant, position))?)
        .map(|outcome| variant.break_tie(outcome, position))
}

#[inline(never)]
fn by_last_move(variant: &Variant, position: &impl Engine) -> Option<Outcome> {
    castling(variant, position).or_else(|| passes(variant, position))
}

/// Where castling wins, a side that can no longer castle like that has lost.
fn castling(variant: &Variant, position: &impl Engine) -> Option<Outcome> {
    let letters = &variant.options().castling_wins;
    if letters.is_empty() {
        return None;
    }
    let has_lost = |&color: &Color| {
        let own = variant.castles().iter().filter(|castle| castle.color == color);
        let mut winning = own.filter(|castle| letters.contains(castle.side_letter())).peekable();
        winning.peek().is_some() && winning.all(|it| !position.castling().contains(it.rook.from))
    };
    let winner = match position.last_move() {
        LastMove::WinningCastle => !position.clock().turn(),
        _ => !last_mover_first(position).into_iter().find(has_lost)?,
    };
    Some(Outcome { winner: Some(winner), reason: Reason::Goal })
}

/// Two passes in a row draw, and so does one that accepts bikjang.
fn passes(variant: &Variant, position: &impl Engine) -> Option<Outcome> {
    let last = position.last_move();
    // A FEN does not tell of the pass, unless it has left the passer in check.
    let has_passed = || {
        last == LastMove::Pass || !position.checkers(variant, !position.clock().turn()).is_empty()
    };
    let is_bikjang = variant.options().facing_kings == Facing::Bikjang
        && position.kings_face(variant)
        && has_passed();
    let reason = match last {
        LastMove::SecondPass => Reason::Passes,
        _ if is_bikjang => Reason::Bikjang,
        _ => return None,
    };
    Some(Outcome { winner: None, reason })
}

/// Counts a check, if the move just played gave one.
#[inline(never)]
pub fn count_any_check(variant: &Variant, position: &mut impl Engine) {
    if !position.checkers(variant, position.clock().turn()).is_empty() {
        position.count_check();
    }
}

/// The order in which the sides are tested. If a move makes a goal hold for both, it is the side
/// that made the move that wins or loses by it.
fn last_mover_first(position: &impl Engine) -> [Color; 2] {
    let turn = position.clock().turn();
    [!turn, turn]
}

fn checks(variant: &Variant, position: &impl Engine) -> Option<Outcome> {
    let needed = variant.options().checks_to_win;
    let has_won = |&color: &Color| needed != 0 && position.clock().checks[color] >= needed;
    let winner = last_mover_first(position).into_iter().find(has_won)?;
    Some(Outcome { winner: Some(winner), reason: Reason::Checks })
}

fn explosion(variant: &Variant, position: &impl Engine) -> Option<Outcome> {
    let has_lost = |&color: &Color| position.is_blown_up(variant, color);
    let loser = last_mover_first(position).into_iter().find(has_lost)?;
    Some(Outcome { winner: Some(!loser), reason: Reason::Explosion })
}

fn extinction(goal: &Extinction, variant: &Variant, position: &impl Engine) -> Option<Outcome> {
    let count = |color: Color, kind: RoleSet| {
        let on_board = position.holding(color, kind).len();
        if variant.layout().drops.is_none() {
            return on_board;
        }
        let held = position.hands().of(color).filter(|(piece, _)| kind.contains(piece.role()));
        on_board + held.map(|(_, count)| usize::from(count)).sum::<usize>()
    };
    for color in last_mover_first(position) {
        // If this side still has its reply, the other needs a piece to spare for it to capture.
        let may_reply = goal.reply && color == position.clock().turn();
        let needed = goal.opponent_needs + usize::from(may_reply);
        for &kind in &goal.kinds[color] {
            if count(color, kind) <= goal.left && count(!color, kind) >= needed {
                let is_bare = kind == RoleSet::ALL && goal.left == 1;
                return Some(Outcome {
                    winner: goal.result.winner(color, |side| position.owned(side).len()),
                    reason: if is_bare { Reason::BareKing } else { Reason::Extinction },
                });
            }
        }
    }
    None
}

/// This side's pieces on its goal, if they are enough.
fn arrived(goal: &ReachGoal, position: &impl Engine, color: Color) -> Option<SquareSet> {
    let squares = goal.squares[color];
    if (squares & position.owned(color)).is_empty() {
        return None;
    }
    let there = squares & position.holding(color, goal.roles[color]);
    let is_full = goal.or_full && !there.is_empty() && (squares & !position.occupied()).is_empty();
    (there.len() >= goal.count || is_full).then_some(there)
}

fn reach(goal: &ReachGoal, variant: &Variant, position: &impl Engine) -> Option<Outcome> {
    let [waiting, turn] = last_mover_first(position);
    let has_arrived = |color: Color| arrived(goal, position, color).is_some();
    // With more pieces there than it needs, a side can afford to lose one, so attacks do not
    // matter.
    let is_secure = |color: Color| {
        arrived(goal, position, color).is_some_and(|there| {
            let is_safe = |square| !position.is_attacked(variant, square, !color);
            there.len() != goal.count || there.iter().all(is_safe)
        })
    };
    let winner = match goal.arrival {
        Arrival::AtOnce if has_arrived(waiting) => Some(waiting),
        Arrival::AtOnce | Arrival::Survived | Arrival::UnattackedOrSurvived
            if has_arrived(turn) =>
        {
            Some(turn)
        }
        Arrival::UnattackedOrSurvived if is_secure(waiting) => Some(waiting),
        Arrival::AtOnce | Arrival::Survived | Arrival::UnattackedOrSurvived => return None,
        Arrival::Unattacked => match (is_secure(turn), is_secure(waiting)) {
            (false, false) => return None,
            (true, true) => None,
            (true, false) => Some(turn),
            (false, true) => Some(waiting),
        },
        Arrival::Race => match Color::ALL.map(has_arrived) {
            [false, false] => return None,
            [true, true] => None,
            [false, true] => Some(Color::Black),
            [true, false] if turn == Color::Black && can_arrive(goal, variant, position) => {
                return None;
            }
            [true, false] => Some(Color::White),
        },
    };
    Some(Outcome { winner, reason: Reason::Goal })
}

/// Whether the mover can reach the goal with one move.
#[cold]
fn can_arrive(goal: &ReachGoal, variant: &Variant, position: &impl Engine) -> bool {
    let mut moves = Vec::new();
    position.moves(variant, &mut moves);
    moves.into_iter().any(|mv| {
        let mut after = position.clone();
        after.play(variant, mv);
        arrived(goal, &after, position.clock().turn()).is_some()
    })
}
