//! Finds out why a move is not legal.
//!
//! Move generation only leaves such a move out. [`Game::check`] finds the reason afterwards, by
//! asking one rule after another, so that the fast path pays nothing for it.

use crate::engine::Engine;
use crate::game::{with_history, with_position};
use crate::setup::Setup;
use crate::{Game, IllegalMove, Move};

impl Game {
    /// The moves that would be legal if a player could repeat a position or leave the king
    /// attacked. [`Game::check`] tells which of them are, and why the others are not.
    pub fn pseudo_legal_moves(&self) -> Vec<Move> {
        let mut moves = Vec::new();
        with_position!(self, position => position.pseudo_moves(&self.variant, &mut moves));
        moves
    }

    /// The pseudo-legal moves that the waiting side would have if it were to move.
    #[doc(hidden)]
    pub fn waiting_moves(&self) -> Vec<Move> {
        let passed =
            Setup { turn: !self.turn(), en_passant: None, double_stepper: None, ..self.setup() };
        Game::from_valid(&self.variant, &passed).pseudo_legal_moves()
    }

    /// Says why a move is illegal, as if no draw had ended the game.
    pub fn check(&self, mv: Move) -> Result<(), IllegalMove> {
        let mut moves = Vec::new();
        self.moves_into(&mut moves);
        if moves.contains(&mv) {
            return Ok(());
        }
        if let Some(outcome) =
            with_history!(&self.positions, history => history.goal(&self.variant))
        {
            return Err(IllegalMove::GameOver(outcome));
        }
        if !self.pseudo_legal_moves().contains(&mv) {
            return Err(IllegalMove::Impossible(self.turn()));
        }
        if let Some(why) = with_position!(self, position => position.forbids(&self.variant, mv)) {
            return Err(why);
        }
        let checkers = with_position!(self, position => {
            let mut after = position.clone();
            after.play(&self.variant, mv);
            after.checkers(&self.variant, self.turn())
        });
        let rook_flips =
            self.variant.options().castling_rook_flips && self.phase().rule.flips(false);
        let is_married = with_position!(self, position => position.is_married(&self.variant));
        Err(if checkers.is_empty() && is_married {
            IllegalMove::LeavesMarriage
        } else if checkers.is_empty() {
            IllegalMove::Repeats
        } else if checkers == mv.to.into() {
            IllegalMove::TurnsOnKing
        } else if self.is_castling(mv) && rook_flips {
            IllegalMove::RookTurnsOnKing
        } else {
            IllegalMove::SelfCheck
        })
    }
}
