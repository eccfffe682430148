use crate::schedule::Clock;
use crate::setup::Setup;
use crate::{Checks, Color, Move, Piece, Square, SquareSet, Survey, Variant};

/// A position without its history. "Legal" here leaves the repetition rules aside.
pub(crate) trait Engine: Clone {
    /// The setup must have passed [`Setup::validate`].
    fn new(variant: &Variant, setup: &Setup) -> Self;

    fn clock(&self) -> &Clock;
    /// The hash of placement, turn, castling rights and en passant.
    fn key(&self) -> u64;
    /// What stands on each square, by its number.
    fn board(&self) -> &[Option<Piece>];
    fn occupied(&self) -> SquareSet;
    fn owned(&self, color: Color) -> SquareSet;
    fn king(&self, color: Color) -> Square;
    /// The squares of the rooks that may still castle.
    fn castling(&self) -> SquareSet;
    /// Set only if the capture is legal.
    fn en_passant(&self) -> Option<Square>;

    /// Whether the side that has just moved has its king next to its queen, where that wins.
    fn is_married(&self, variant: &Variant) -> bool;
    /// The enemy pieces that attack this side's king.
    fn checkers(&self, variant: &Variant, color: Color) -> SquareSet;
    fn survey(&self, variant: &Variant) -> Survey;
    fn checks(&self, variant: &Variant, checks: &mut Checks);
    fn count_moves(&self, variant: &Variant) -> u32;
    /// Appends the legal moves.
    fn moves(&self, variant: &Variant, moves: &mut Vec<Move>);
    /// Appends the moves that would be legal if the mover's king could be left attacked.
    fn pseudo_moves(&self, variant: &Variant, moves: &mut Vec<Move>);
    /// Whether the mover's piece on `from` can go to the empty square `to`, castling, en passant
    /// and the king's safety aside.
    fn reaches(&self, variant: &Variant, from: Square, to: Square) -> bool;
    /// The move must be one of [`Engine::pseudo_moves`].
    fn play(&mut self, variant: &Variant, mv: Move);
}
