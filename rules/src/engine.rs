//! What the rest of the crate asks of a position.
//!
//! There are two engines: `bitboard` plays orthodox pieces on the 8×8 board, and `general` plays
//! anything that a variant file can define. Both know only one position. Repetition, goals and
//! draws are built on this trait, in `history` and `goals`, and so are written once.

use crate::count::Count;
use crate::hand::Hands;
use crate::piece::RoleSet;
use crate::schedule::Clock;
use crate::setup::Setup;
use crate::{Checks, Color, IllegalMove, Move, Piece, Role, Square, SquareSet, Survey, Variant};

/// What the rules need to know of the move that led to a position. No FEN has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum LastMove {
    Other,
    Drop,
    Pass,
    /// A pass in answer to a pass.
    SecondPass,
    /// Castling of a kind that wins the game.
    WinningCastle,
}

/// A position without its history. "Legal" here leaves repetition and goals aside.
pub(crate) trait Engine: Clone {
    /// The setup must have passed [`Setup::validate`].
    fn new(variant: &Variant, setup: &Setup) -> Self;

    fn clock(&self) -> &Clock;
    /// The hash of placement, turn, castling rights, en passant, hands and counts of checks.
    fn key(&self) -> u64;
    /// What stands on each square, by its number.
    fn board(&self) -> &[Option<Piece>];
    fn occupied(&self) -> SquareSet;
    fn owned(&self, color: Color) -> SquareSet;
    /// The squares of this side's pieces of these roles.
    fn holding(&self, color: Color, roles: RoleSet) -> SquareSet;
    /// See [`Game::for_each_role`](crate::Game::for_each_role).
    fn for_each_role(&self, visit: impl FnMut(Role, SquareSet));
    fn hands(&self) -> &Hands;
    /// See [`Game::king`](crate::Game::king).
    fn king(&self, color: Color) -> Square;
    /// This side's pieces that may not be left attacked.
    fn royals(&self, variant: &Variant, color: Color) -> SquareSet;
    /// The squares of the rooks that may still castle.
    fn castling(&self) -> SquareSet;
    /// Set only if the capture is legal.
    fn en_passant(&self) -> Option<Square>;
    /// Where the piece that can be taken en passant stands.
    fn double_stepper(&self) -> Option<Square>;
    /// Whether this move is a capture en passant.
    fn takes_en_passant(&self, variant: &Variant, mv: Move) -> bool;

    /// Whether the side that has just moved has its king next to its queen, where that wins.
    fn is_married(&self, variant: &Variant) -> bool;
    /// Whether this side began with royal pieces, and explosions have left it none.
    fn is_blown_up(&self, variant: &Variant, color: Color) -> bool;
    fn is_attacked(&self, variant: &Variant, square: Square, by: Color) -> bool;
    /// The enemy pieces that have this side in check.
    fn checkers(&self, variant: &Variant, color: Color) -> SquareSet;
    /// The attacks, possible captures and number of legal moves, found in one pass.
    fn survey(&self, variant: &Variant) -> Survey;
    /// Fills in the squares from which the mover would give check.
    fn checks(&self, variant: &Variant, checks: &mut Checks);
    /// The number of legal moves.
    fn count_moves(&self, variant: &Variant) -> u32;
    /// Appends the legal moves.
    fn moves(&self, variant: &Variant, moves: &mut Vec<Move>);
    /// Appends the moves that would be legal if the mover's king could be left attacked.
    fn pseudo_moves(&self, variant: &Variant, moves: &mut Vec<Move>);
    /// Whether the mover's piece on `from` can go to the empty square `to`, castling, en passant
    /// and the king's safety aside.
    fn reaches(&self, variant: &Variant, from: Square, to: Square) -> bool;
    /// The rule, other than check and repetition, that forbids one of the pseudo-legal moves.
    fn forbids(&self, variant: &Variant, mv: Move) -> Option<IllegalMove>;
    /// Counts a check by the side that has just moved.
    fn count_check(&mut self);
    /// The move must be one of [`Engine::pseudo_moves`].
    fn play(&mut self, variant: &Variant, mv: Move);
    /// See [`Game::pass`](crate::Game::pass).
    fn pass(&mut self, variant: &Variant);

    // The defaults are right for the rules that the bitboard engine plays.

    /// The pieces of the first and last ranks that have not moved, where that is remembered.
    fn gates(&self) -> SquareSet {
        SquareSet::EMPTY
    }

    fn count(&self) -> Count {
        Count::default()
    }

    fn last_move(&self) -> LastMove {
        LastMove::Other
    }

    /// Whether two enemy kings share a file or a rank with nothing between them. Only a variant
    /// with a rule on that may ask.
    fn kings_face(&self, _: &Variant) -> bool {
        false
    }

    /// The mover's pieces that the move from the position before this one chases.
    fn chased(&self, _: &Variant, _before: &Self) -> SquareSet {
        SquareSet::EMPTY
    }

    /// The move without its gating, if it has one.
    fn ungated(&self, _: &Variant, _: Move) -> Option<Move> {
        None
    }

    /// The squares of the move that led here from this position, if one piece went to another.
    fn move_since(&self, before: &Self) -> Option<Move> {
        let mover = before.clock().turn();
        let [old, new] = [before.owned(mover), self.owned(mover)];
        Some(Move::new((old & !new).single()?, (new & !old).single()?))
    }

    /// The position in the form that [`Engine::new`] takes.
    fn to_setup(&self) -> Setup {
        let clock = self.clock();
        Setup {
            board: self.board().to_vec(),
            turn: clock.turn(),
            castling: self.castling(),
            gates: self.gates(),
            count: self.count(),
            en_passant: self.en_passant(),
            double_stepper: self.double_stepper(),
            hands: *self.hands(),
            checks: clock.checks,
            halfmoves: clock.halfmoves,
            fullmove: clock.ply / 2 + 1,
        }
    }
}
