//! Selects each move's three rows of the policy table: for its target, its origin and its kind.
//!
//! The loop is compiled separately for boards of more than 64 squares and for games with drops, so
//! that other games do not pay for those.

use andernach_rules::{Checks, Game, Move, SquareSet, Survey};

use super::layout::MOVE_FLAGS;
use super::{Features, MoveRows, ROWS_PER_MOVE};

impl Features {
    /// Appends each move's policy rows. `checks` is scratch space, and is overwritten.
    pub fn moves(
        &self,
        game: &Game,
        survey: &Survey,
        moves: &[Move],
        checks: &mut Checks,
        rows: &mut Vec<MoveRows>,
    ) {
        game.checks(checks);
        match (self.policy.dropped, self.area > 64) {
            (None, false) => self.move_rows::<false, false>(game, survey, moves, checks, rows),
            (None, true) => self.move_rows::<true, false>(game, survey, moves, checks, rows),
            (Some(_), _) => self.move_rows::<true, true>(game, survey, moves, checks, rows),
        }
    }

    #[inline]
    fn move_rows<const LARGE: bool, const DROPS: bool>(
        &self,
        game: &Game,
        survey: &Survey,
        moves: &[Move],
        checks: &Checks,
        rows: &mut Vec<MoveRows>,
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

        let start = rows.len();
        rows.resize(start + moves.len(), [0; ROWS_PER_MOVE]);
        for (rows, &mv) in rows[start..].iter_mut().zip(moves) {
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
            *rows = [
                (to_rows + role_after * area + usize::from(view[to])) as u16,
                (from_rows + role * area + usize::from(view[from])) as u16,
                (kind_rows + (role * (roles + 1) + victim) * MOVE_FLAGS + flags) as u16,
            ];
        }
    }
}
