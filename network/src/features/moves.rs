//! Selects each move's rows of the policy table: for its target, its origin and its kind, and one
//! more if the net has the `tactics` group.
//!
//! The loop is compiled separately for boards of more than 64 squares and for games with drops, so
//! that other games do not pay for those.

use andernach_rules::{Checks, Game, Move, SquareSet, Survey, with_bit_instructions};

use super::Features;
use super::rows::MOVE_FLAGS;
use super::scene::{Bits, Scene};
use super::tactics::{Outlooks, TacticsRows};

/// Memory for [`Features::moves`] to work in, which is too large to clear for each position.
#[derive(Debug, Default)]
pub struct Scratch {
    checks: Checks,
    outlooks: Outlooks,
}

impl Features {
    /// Appends [`Features::rows_per_move`] policy rows for each move.
    pub fn moves(
        &self,
        game: &Game,
        survey: &Survey,
        moves: &[Move],
        scratch: &mut Scratch,
        rows: &mut Vec<u16>,
    ) {
        let start = rows.len();
        rows.resize(start + moves.len() * self.rows_per_move(), 0);
        let rows = &mut rows[start..];
        let checks = &mut scratch.checks;
        game.checks(checks);
        with_bit_instructions(
            #[inline(always)]
            || match (self.policy.dropped, self.area > 64) {
                (None, false) => self.move_rows::<false, false>(game, survey, moves, checks, rows),
                (None, true) => self.move_rows::<true, false>(game, survey, moves, checks, rows),
                (Some(_), _) => self.move_rows::<true, true>(game, survey, moves, checks, rows),
            },
        );
        let Some(group) = &self.policy.tactics else { return };
        match (self.order.is_orthodox, self.area > 64) {
            (true, _) => self.tactics::<u64, true>(group, game, survey, moves, scratch, rows),
            (false, false) => self.tactics::<u64, false>(group, game, survey, moves, scratch, rows),
            (false, true) => self.tactics::<u128, false>(group, game, survey, moves, scratch, rows),
        }
    }

    /// Writes each move's fourth row.
    fn tactics<B: Bits, const ORTHODOX: bool>(
        &self,
        group: &TacticsRows,
        game: &Game,
        survey: &Survey,
        moves: &[Move],
        scratch: &mut Scratch,
        rows: &mut [u16],
    ) {
        with_bit_instructions(
            #[inline(always)]
            || {
                let scene = Scene::<B, ORTHODOX>::new(game, survey, self.slot(game), &self.order);
                let beside_king = B::of(self.neighbours[game.king(game.turn()).index()]);
                let rows = rows.as_chunks_mut().0;
                group.moves(&scene, beside_king, moves, &mut scratch.outlooks, rows);
            },
        );
    }

    /// Writes each move's first three rows.
    #[inline(always)]
    fn move_rows<const LARGE: bool, const DROPS: bool>(
        &self,
        game: &Game,
        survey: &Survey,
        moves: &[Move],
        checks: &Checks,
        rows: &mut [u16],
    ) {
        let us = game.turn();
        let view = self.views.of(game);
        let slot = self.slot(game);
        let policy = &self.policy;
        let board = game.board();
        let area = self.area;
        let roles = self.roles;
        let to_rows = policy.to + slot * roles * area;
        let kind_rows = policy.kind + slot * roles * (roles + 1) * MOVE_FLAGS;

        let bit = |set: SquareSet, at: usize| {
            let [low, high] = set.words();
            ((if LARGE && at >= 64 { high } else { low }) >> (at % 64) & 1) as usize
        };
        // 0 for an empty square, and else one more than the role.
        let occupant = |at: usize| board[at].map_or(0, |piece| piece.index() + 1).div_ceil(2);
        let en_passant = game.en_passant();
        let attacked = survey.attacked[!us];
        let uncovering = checks.uncovering;
        // The moving piece attacks its own target, so that is defended if it is attacked twice.
        // Once is enough after a push, which here means a pawn's step forward or a drop.
        let defended = [survey.attacked_twice[us], survey.attacked[us]];

        for (rows, &mv) in rows.chunks_exact_mut(self.rows_per_move()).zip(moves) {
            let ungated = if DROPS && policy.has_gating { game.ungated(mv) } else { None };
            let entering = mv.promotion.filter(|_| ungated.is_some()).map(|role| (role, mv.from));
            let mv = ungated.unwrap_or(mv);
            let from = mv.from.index();
            let to = mv.to.index();
            let (role, from_rows) = match mv.dropped().zip(policy.dropped).filter(|_| DROPS) {
                Some((role, drop_rows)) => (role.index(), drop_rows),
                None => (occupant(from) - 1, policy.from),
            };
            let role_after = mv.promotion.map_or(role, |role| role.index());
            let victim = if en_passant == Some(mv.to) {
                game.victim(mv).map_or(0, |role| role.index() + 1)
            } else {
                occupant(to)
            };
            // The pawn is role 0, and no victim is 0 too.
            let is_push = (role | victim) == 0 || (DROPS && from == to);
            let flags = bit(attacked, to)
                | bit(defended[usize::from(is_push)], to) << 1
                | bit(checks.direct[role_after], to) << 2
                | bit(uncovering, from) << 3;
            let origin = match entering.zip(policy.dropped) {
                Some(((role, gate), drop_rows)) => {
                    drop_rows + role.index() * area + usize::from(view[gate.index()])
                }
                None => from_rows + role * area + usize::from(view[from]),
            };
            rows[..3].copy_from_slice(&[
                (to_rows + role_after * area + usize::from(view[to])) as u16,
                origin as u16,
                (kind_rows + (role * (roles + 1) + victim) * MOVE_FLAGS + flags) as u16,
            ]);
        }
    }
}
