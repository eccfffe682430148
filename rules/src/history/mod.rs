//! The positions of a game, and the rules that need more than the last one.
//!
//! A move is played on a copy of the last position, so taking it back only shortens the list. A
//! repetition is found by walking back as far as the last irreversible move; positions too old for
//! that walk are counted in an [`Archive`]. Goals and draws are also applied here, on top of either
//! engine's moves. `rulings` has the endings of games that judge a repetition or count moves.

mod rulings;

use crate::archive::Archive;
use crate::engine::{Engine, LastMove};
use crate::{Color, Move, Outcome, Reason, Survey, Variant, Verdict, goals, zobrist};

/// The number of latest positions that are never archived. Older ones are archived in bulk, once
/// twice as many have gathered.
const RECENT: usize = 512;

#[derive(Clone, Debug)]
pub(crate) struct History<E> {
    /// Never empty.
    positions: Vec<E>,
    /// How many positions, counted from the first, are in the archive.
    archived: usize,
    archive: Archive,
}

/// A hash that is equal for positions which count as the same for repetition.
#[inline]
fn identity(variant: &Variant, position: &impl Engine) -> u64 {
    if variant.options().repetition_includes_phase {
        position.key() ^ zobrist::rule(position.clock().phase.rule)
    } else {
        position.key()
    }
}

/// Plays a move, and counts the check that it gives, in variants that count checks.
#[inline]
fn advance(position: &mut impl Engine, variant: &Variant, mv: Move) {
    position.play(variant, mv);
    if variant.options().checks_to_win != 0 {
        goals::count_any_check(variant, position);
    }
}

impl<E: Engine> History<E> {
    pub fn new(start: E) -> Self {
        History { positions: vec![start], archived: 0, archive: Archive::default() }
    }

    /// A copy from which play goes on in the same way, but without the positions that cannot recur
    /// or are archived. So its size does not grow with the length of the game.
    pub fn tail(&self) -> Self {
        // Whether a position is a chase depends on the one before it.
        let first = self.first_recent().saturating_sub(1).max(self.archived);
        let positions = self.positions[first..].to_vec();
        History { positions, archived: 0, archive: self.archive.clone() }
    }

    #[inline]
    pub fn current(&self) -> &E {
        &self.positions[self.positions.len() - 1]
    }

    /// The position so many plies ago.
    pub fn before(&self, plies: usize) -> &E {
        &self.positions[self.positions.len() - 1 - plies]
    }

    #[inline]
    pub fn play(&mut self, variant: &Variant, mv: Move) {
        let next = self.push_copy();
        advance(next, variant, mv);
        if next.clock().reversible as usize > 2 * RECENT {
            self.archive_old(variant);
        }
    }

    pub fn pass(&mut self, variant: &Variant) {
        self.push_copy().pass(variant);
    }

    /// Adds a copy of the current position, for a move to be made on.
    #[inline(always)]
    fn push_copy(&mut self) -> &mut E {
        let next = self.positions.len();
        self.positions.extend_from_within(next - 1..next);
        &mut self.positions[next]
    }

    #[cold]
    fn archive_old(&mut self, variant: &Variant) {
        if self.positions.len() - self.archived > 2 * RECENT {
            let end = self.positions.len() - RECENT;
            for position in &self.positions[self.archived..end] {
                self.archive.add(identity(variant, position));
            }
            self.archived = end;
        }
    }

    /// It counts from the end, since a [tail](History::tail) has positions before its game's first.
    #[inline]
    pub fn take_back(&mut self, variant: &Variant, plies: usize) {
        let last = self.positions.len() - 1 - plies;
        if last < self.archived {
            self.unarchive(variant, last);
        }
        self.positions.truncate(last + 1);
    }

    #[cold]
    fn unarchive(&mut self, variant: &Variant, first: usize) {
        for position in &self.positions[first..self.archived] {
            self.archive.remove(identity(variant, position));
        }
        self.archived = first;
    }

    /// The first position that could occur again and is not in the archive.
    #[inline]
    fn first_recent(&self) -> usize {
        let last = self.positions.len() - 1;
        last.saturating_sub(self.current().clock().reversible as usize).max(self.archived)
    }

    /// Whether an archived position could occur again.
    #[inline]
    fn needs_archive(&self) -> bool {
        self.current().clock().reversible as usize >= self.positions.len() - self.archived
    }

    /// The earlier positions that could occur again and are not in the archive, latest first.
    #[inline]
    fn earlier(&self) -> impl Iterator<Item = &E> {
        self.positions[self.first_recent()..self.positions.len() - 1].iter().rev()
    }

    /// Whether the present position has occurred as often as ends the game.
    #[inline]
    fn is_repeated(&self, variant: &Variant) -> bool {
        let Some(before) = usize::from(variant.options().repetition_count).checked_sub(1) else {
            return false;
        };
        let current = identity(variant, self.current());
        let archived = if self.needs_archive() { self.archive.count(current) } else { 0 };
        let same = |earlier: &&E| identity(variant, *earlier) == current;
        // Only every second position has the same side to move.
        let recent = self.earlier().skip(1).step_by(2).filter(same).take(before).count();
        archived as usize + recent >= before
    }

    /// The otherwise legal moves that repeat a position, found the slow way: by playing each one.
    #[cold]
    fn repeating_moves(&self, variant: &Variant) -> Vec<Move> {
        let mut moves = Vec::new();
        self.current().moves(variant, &mut moves);
        moves.retain(|&mv| {
            let mut after = self.current().clone();
            advance(&mut after, variant, mv);
            let after = identity(variant, &after);
            self.archive.count(after) > 0
                || self.earlier().step_by(2).any(|earlier| identity(variant, earlier) == after)
        });
        moves
    }

    /// Finds the moves that are legal except that they repeat a position, where that loses.
    ///
    /// It works from the earlier positions, not from the moves: one that a quiet move restores
    /// differs from the present one on exactly two squares, and these name the move.
    #[inline]
    pub fn for_each_barred_move(&self, variant: &Variant, mut found: impl FnMut(Move)) {
        if variant.options().repetition != Verdict::Loss {
            return;
        }
        if self.needs_archive() || !variant.repeats_simply() {
            for mv in self.repeating_moves(variant) {
                found(mv);
            }
            return;
        }
        let current = self.current();
        let occupied = current.occupied();
        let own = current.owned(current.clock().turn());
        for earlier in self.earlier().step_by(2) {
            let changed = earlier.occupied() ^ occupied;
            if changed.len() != 2 {
                continue;
            }
            let Some(from) = (changed & own).first() else { continue };
            let Some(to) = (changed & !occupied).first() else { continue };
            if current.reaches(variant, from, to) {
                let mut after = current.clone();
                after.play(variant, Move::new(from, to));
                if identity(variant, &after) == identity(variant, earlier) {
                    found(Move::new(from, to));
                }
            }
        }
    }

    /// How a goal has ended the game, if one has. There are then no moves.
    #[inline]
    pub fn goal(&self, variant: &Variant) -> Option<Outcome> {
        if variant.has_goals() { goals::decide(variant, self.current()) } else { None }
    }

    /// Replaces the list with the legal moves, draws aside.
    pub fn moves(&self, variant: &Variant, moves: &mut Vec<Move>) {
        moves.clear();
        if self.goal(variant).is_none() {
            self.current().moves(variant, moves);
            self.for_each_barred_move(variant, |barred| moves.retain(|&mv| mv != barred));
        }
    }

    pub fn survey(&self, variant: &Variant) -> Survey {
        let mut survey = self.current().survey(variant);
        if self.goal(variant).is_some() {
            survey.moves = 0;
        } else {
            self.for_each_barred_move(variant, |_| survey.barred += 1);
            survey.moves -= survey.barred;
        }
        survey
    }

    #[inline]
    pub fn outcome(&self, variant: &Variant, survey: &Survey) -> Option<Outcome> {
        if survey.moves == 0 {
            return Some(self.outcome_without_moves(variant, survey));
        }
        if variant.has_rulings() {
            return self.ruling(variant);
        }
        let reason = self.plain_draw(variant)?;
        let is_won = reason == Reason::Repetition && variant.options().repetition == Verdict::Win;
        Some(Outcome { winner: is_won.then(|| !self.current().clock().turn()), reason })
    }

    fn outcome_without_moves(&self, variant: &Variant, survey: &Survey) -> Outcome {
        if let Some(outcome) = self.goal(variant) {
            return outcome;
        }
        let current = self.current();
        let (reason, verdict) = match survey {
            _ if current.is_married(variant) => (Reason::Marriage, Verdict::Loss),
            Survey { barred: 1.., .. } => (Reason::Repetition, Verdict::Loss),
            Survey { in_check: true, .. } if self.is_barred_drop_check(variant) => {
                (Reason::DropMate, Verdict::Win)
            }
            Survey { in_check: true, .. } => (Reason::Checkmate, variant.options().checkmate),
            _ => (Reason::Stalemate, variant.options().stalemate),
        };
        let pieces = |color: Color| current.owned(color).len();
        let outcome = Outcome { winner: verdict.winner(current.clock().turn(), pieces), reason };
        variant.break_tie(outcome, current)
    }

    /// Whether the check comes from a piece that has just been dropped, and may not mate like that.
    fn is_barred_drop_check(&self, variant: &Variant) -> bool {
        let current = self.current();
        let turn = current.clock().turn();
        let drops = variant.layout().drops.as_ref();
        drops.filter(|_| current.last_move() == LastMove::Drop).is_some_and(|drops| {
            let barred = current.holding(!turn, drops.may_not_mate[!turn]);
            (current.checkers(variant, turn) & !barred).is_empty()
        })
    }

    /// What ends the game although the mover has a move. In most games that is a draw.
    #[inline]
    pub fn draw(&self, variant: &Variant) -> Option<Reason> {
        if variant.has_rulings() {
            self.ruling(variant).map(|outcome| outcome.reason)
        } else {
            self.plain_draw(variant)
        }
    }

    #[inline]
    fn plain_draw(&self, variant: &Variant) -> Option<Reason> {
        let options = variant.options();
        let current = self.current();
        let lacks_progress = (1..=current.clock().halfmoves).contains(&options.no_progress_plies);
        if variant.dead_material().holds_in(variant, current) {
            Some(Reason::InsufficientMaterial)
        } else if lacks_progress && options.no_progress_first {
            Some(Reason::NoProgress)
        } else if options.repetition != Verdict::Loss && self.is_repeated(variant) {
            Some(Reason::Repetition)
        } else if lacks_progress {
            Some(Reason::NoProgress)
        } else {
            None
        }
    }

    /// Counts the sequences of legal moves. `lists` holds a move list for each ply but the last,
    /// whose moves are only counted.
    pub fn perft(&mut self, variant: &Variant, lists: &mut [Vec<Move>]) -> u64 {
        let Some((moves, lists)) = lists.split_first_mut() else {
            if self.goal(variant).is_some() {
                return 0;
            }
            let mut count = self.current().count_moves(variant);
            self.for_each_barred_move(variant, |_| count -= 1);
            return count.into();
        };
        self.moves(variant, moves);
        let mut nodes = 0;
        // Where history has no say in which moves are legal, the last positions need not be kept.
        if lists.is_empty() && !variant.has_goals() && variant.options().repetition != Verdict::Loss
        {
            for &mv in moves.iter() {
                let mut after = self.current().clone();
                after.play(variant, mv);
                nodes += u64::from(after.count_moves(variant));
            }
            return nodes;
        }
        for &mv in moves.iter() {
            self.play(variant, mv);
            nodes += self.perft(variant, lists);
            self.positions.pop();
        }
        nodes
    }
}
