//! What a position is worth: an estimate, or a proof.
//!
//! An estimate is for the side to move ([`Value`]) or for White ([`WhiteValue`]). They are two
//! types so that a wrong sign does not compile.

use std::ops::Neg;

use andernach_rules::{Color, Outcome};

/// The expected result for the side to move, from −1 (a loss) to 1 (a win).
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct Value(pub f32);

/// The expected result for White, whoever is to move.
#[derive(Clone, Copy, Debug, Default, PartialEq, PartialOrd)]
pub struct WhiteValue(pub f32);

impl Value {
    pub fn for_white(self, mover: Color) -> WhiteValue {
        WhiteValue(mover.pick(self.0, -self.0))
    }

    /// The expected score, from 0 to 1.
    pub fn score(self) -> f32 {
        (self.0 + 1.0) / 2.0
    }

    /// The chances of a win, a draw and a loss that give this value, at a position of this
    /// [`drawishness`](crate::Evaluator::drawishness).
    pub fn wdl(self, drawishness: f32) -> [f32; 3] {
        let draw = drawishness * (1.0 - self.0.abs());
        [self.score() - draw / 2.0, draw, (-self).score() - draw / 2.0]
            .map(|chance| chance.max(0.0))
    }
}

impl WhiteValue {
    pub fn of(outcome: Outcome) -> WhiteValue {
        WhiteValue(outcome.winner.map_or(0.0, |winner| winner.pick(1.0, -1.0)))
    }

    pub fn for_mover(self, mover: Color) -> Value {
        Value(mover.pick(self.0, -self.0))
    }
}

/// The value one ply earlier or later.
impl Neg for Value {
    type Output = Value;

    fn neg(self) -> Value {
        Value(-self.0)
    }
}

/// What is certain about a move, for the player who makes it.
///
/// The numbers count plies to the end, the move included, along the line that was proved, which
/// need not be the shortest. They stop at 255.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Proof {
    #[default]
    Open,
    Win(u8),
    Draw,
    Loss(u8),
}

impl Proof {
    /// The proof of a move that ends the game.
    pub(crate) fn of(outcome: Outcome, mover: Color) -> Proof {
        match outcome.winner {
            Some(winner) if winner == mover => Proof::Win(1),
            Some(_) => Proof::Loss(1),
            None => Proof::Draw,
        }
    }

    /// The proof of a move to which this is the best reply.
    pub(crate) fn before(self) -> Proof {
        match self {
            Proof::Win(plies) => Proof::Loss(plies.saturating_add(1)),
            Proof::Loss(plies) => Proof::Win(plies.saturating_add(1)),
            other => other,
        }
    }

    #[inline]
    pub fn value(self) -> Option<Value> {
        match self {
            Proof::Open => None,
            Proof::Win(_) => Some(Value(1.0)),
            Proof::Draw => Some(Value(0.0)),
            Proof::Loss(_) => Some(Value(-1.0)),
        }
    }

    #[inline]
    pub fn is_loss(self) -> bool {
        matches!(self, Proof::Loss(_))
    }

    /// Orders proofs from the worst to the best: quick losses, slow losses, draws and open moves
    /// (both 0), slow wins, quick wins.
    pub(crate) fn rank(self) -> i32 {
        const BEYOND_PLIES: i32 = u8::MAX as i32 + 1;
        match self {
            Proof::Win(plies) => BEYOND_PLIES - i32::from(plies),
            Proof::Loss(plies) => i32::from(plies) - BEYOND_PLIES,
            Proof::Open | Proof::Draw => 0,
        }
    }

    /// As UCI's `mate` gives it: the winner's moves, negative if the mover loses. A move that loses
    /// on the spot counts as −1, since 0 has no sign and means that the game is over.
    pub fn mate_in(self) -> Option<i32> {
        match self {
            Proof::Win(plies) => Some((i32::from(plies) + 1) / 2),
            Proof::Loss(plies) => Some(-(i32::from(plies) / 2).max(1)),
            Proof::Open | Proof::Draw => None,
        }
    }
}
