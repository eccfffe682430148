//! Which pieces a move chases, by the Asian rules of xiangqi as Fairy-Stockfish reads them.
//!
//! A move chases a piece if it newly threatens to win it. The threat may come from the piece that
//! moved, from one that it uncovered or gave a screen, from the pin of a defender, or from a
//! discovered check that it prepares. "Quarry" is the side to move, and "hunter" the other.

use super::Board;
use super::facing::between;
use crate::engine::Engine;
use crate::variant::Chase;
use crate::{Color, Facing, Square, SquareSet, Variant};

/// The position after a move, with what is known of the side that must answer it.
struct Hunt<'a> {
    board: &'a Board,
    variant: &'a Variant,
    rules: &'a Chase,
    quarry: Color,
    /// The quarry's pieces that cannot leave their lines, and so defend nothing.
    pinned: SquareSet,
    /// The quarry's pieces that it is an offence to chase.
    protected: SquareSet,
}

impl Board {
    /// The pieces of either side that alone keep an enemy's route to this side's king shut.
    fn shields(&self, variant: &Variant, color: Color) -> SquareSet {
        let tables = variant.tables();
        let occupied = self.occupied();
        let mut shields = SquareSet::EMPTY;
        for from in self.colors[!color].iter() {
            let reach = tables.reach(self.piece(from), from);
            tables.for_each_route(reach, self.king(color), |passed, screen| {
                if (passed & occupied).len() == 1 && screen & occupied == screen {
                    shields |= passed & occupied;
                }
            });
        }
        shields
    }

    fn attacked_from(&self, variant: &Variant, from: Square, occupied: SquareSet) -> SquareSet {
        self.targets_from(variant, from, occupied).captures
    }

    /// This side's piece on the file of both kings, if it has just one there.
    fn sole_piece_on_kings_file(&self, variant: &Variant, color: Color) -> SquareSet {
        let file = variant.tables().files[self.king(!color).index()];
        let others = file & self.colors[color] & !self.royal_candidates;
        let applies = variant.options().facing_kings == Facing::Illegal
            && file.contains(self.king(color))
            && others.len() == 1;
        if applies { others } else { SquareSet::EMPTY }
    }

    /// The pieces that the move from `before` to this position chases.
    pub(super) fn chased_since(&self, variant: &Variant, before: &Board) -> SquareSet {
        let Some(rules) = &variant.layout().chase else { return SquareSet::EMPTY };
        let quarry = self.clock.turn();
        let shields = self.shields(variant, quarry);
        let is_protected = |&at: &Square| !rules.spared[self.piece(at).index()].contains(at);
        let hunt = Hunt {
            board: self,
            variant,
            rules,
            quarry,
            pinned: shields | self.sole_piece_on_kings_file(variant, quarry),
            protected: (self.colors[quarry] & !self.royal_candidates)
                .iter()
                .filter(is_protected)
                .collect(),
        };
        let mut chased = SquareSet::EMPTY;
        for from in self.colors[!quarry].iter() {
            let victims = hunt.newly_attacked(from, before) & hunt.protected;
            chased |= victims.iter().filter(|&victim| hunt.would_win(from, victim)).collect();
        }
        for shield in (shields & !before.shields(variant, quarry)).iter() {
            chased |= if self.colors[quarry].contains(shield) {
                hunt.abandoned_by(shield)
            } else {
                hunt.taken_with_check_by(shield)
            };
        }
        chased
    }
}

impl Hunt<'_> {
    fn rank(&self, square: Square) -> u8 {
        self.rules.ranks[self.board.piece(square).role().index()]
    }

    fn attacks(&self, from: Square) -> SquareSet {
        self.board.attacked_from(self.variant, from, self.board.occupied())
    }

    /// The pieces of this side that attack or defend a square once these others have left.
    fn bearing_on(&self, target: Square, color: Color, gone: SquareSet) -> SquareSet {
        let board = self.board;
        let among = board.colors[color] & !gone;
        board.attackers(self.variant.tables(), target, among, board.occupied() & !gone)
    }

    /// What the hunter's piece attacks because of the move. A piece that backs away along a line
    /// renews its attack on that line.
    fn newly_attacked(&self, from: Square, before: &Board) -> SquareSet {
        if self.rank(from) == 0 {
            return SquareSet::EMPTY;
        }
        let anyway = self.board.attacked_from(self.variant, from, before.occupied());
        let old = match self.board.move_since(before) {
            Some(mv) if mv.to == from => {
                anyway & before.attacked_from(self.variant, mv.from, before.occupied())
            }
            _ if before.colors[!self.quarry].contains(from) => anyway,
            _ => SquareSet::EMPTY,
        };
        self.attacks(from) & !old
    }

    /// Whether the attacker would gain by this capture. An attack on its own kind that the victim
    /// can answer in the same way is only an offer to trade.
    fn would_win(&self, attacker: Square, victim: Square) -> bool {
        let board = self.board;
        if self.rank(victim) > self.rank(attacker) {
            return true;
        }
        let is_alike =
            self.variant.is_alike(board.piece(attacker).role(), board.piece(victim).role());
        if is_alike && !self.pinned.contains(victim) && self.attacks(victim).contains(attacker) {
            return false;
        }
        let defenders = self.bearing_on(victim, self.quarry, attacker.into()) & !self.pinned;
        let others = board.occupied() & !SquareSet::from(attacker);
        let king_may_not_take = self.variant.options().facing_kings == Facing::Illegal
            && between(self.variant, board.king(!self.quarry), victim)
                .is_some_and(|line| (line & others).is_empty());
        defenders.is_empty() || defenders == board.king(self.quarry).into() && king_may_not_take
    }

    /// The attacked pieces that a newly pinned piece only seems to defend.
    fn abandoned_by(&self, pinned: Square) -> SquareSet {
        let free = !self.board.shields(self.variant, !self.quarry);
        let is_attacked =
            |&at: &Square| !(self.bearing_on(at, !self.quarry, SquareSet::EMPTY) & free).is_empty();
        (self.attacks(pinned) & self.protected).iter().filter(is_attacked).collect()
    }

    /// What a piece can take as it uncovers a check, without being taken by the king.
    fn taken_with_check_by(&self, from: Square) -> SquareSet {
        let king = self.board.king(self.quarry);
        let gone = SquareSet::from(from) | king.into();
        let is_safe = |&at: &Square| {
            !self.attacks(king).contains(at) || !self.bearing_on(at, !self.quarry, gone).is_empty()
        };
        (self.attacks(from) & self.board.colors[self.quarry]).iter().filter(is_safe).collect()
    }
}
