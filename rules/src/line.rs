//! A sequence of positions, and the rules that need more than the last one.

use crate::archive::Archive;
use crate::engine::Engine;
use crate::{Move, Outcome, Reason, Survey, Variant, Verdict, zobrist};

/// So many of the latest positions stay out of the archive, and up to twice as many.
const RECENT: usize = 512;

#[derive(Clone, Debug)]
pub(crate) struct Line<E> {
    /// Never empty.
    positions: Vec<E>,
    /// So many of the first positions are in the archive.
    archived: usize,
    archive: Archive,
}

/// Equal for positions that count as the same.
#[inline]
fn identity(variant: &Variant, position: &impl Engine) -> u64 {
    match variant.options().repetition_includes_phase {
        true => position.key() ^ zobrist::rule(position.clock().phase.rule),
        false => position.key(),
    }
}

impl<E: Engine> Line<E> {
    pub fn new(start: E) -> Self {
        Line { positions: vec![start], archived: 0, archive: Archive::default() }
    }

    /// A line with the same future, whose size does not grow with this one's past.
    pub fn tail(&self) -> Self {
        let positions = self.positions[self.first_recent()..].to_vec();
        Line { positions, archived: 0, archive: self.archive.clone() }
    }

    #[inline]
    pub fn now(&self) -> &E {
        &self.positions[self.positions.len() - 1]
    }

    pub fn start(&self) -> &E {
        &self.positions[0]
    }

    #[inline]
    pub fn play(&mut self, variant: &Variant, mv: Move) {
        let last = self.positions.len() - 1;
        self.positions.extend_from_within(last..);
        self.positions[last + 1].play(variant, mv);
        if self.positions[last + 1].clock().reversible as usize > 2 * RECENT {
            self.archive_old(variant);
        }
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

    #[inline]
    pub fn rewind(&mut self, variant: &Variant, plies: usize) {
        if plies < self.archived {
            self.unarchive(variant, plies);
        }
        self.positions.truncate(plies + 1);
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
        last.saturating_sub(self.now().clock().reversible as usize).max(self.archived)
    }

    /// Whether an archived position could occur again.
    #[inline]
    fn needs_archive(&self) -> bool {
        self.now().clock().reversible as usize >= self.positions.len() - self.archived
    }

    /// The earlier positions that could occur again and are not in the archive, latest first.
    #[inline]
    fn earlier(&self) -> impl Iterator<Item = &E> {
        self.positions[self.first_recent()..self.positions.len() - 1].iter().rev()
    }

    /// Whether the present position has occurred twice before.
    #[inline]
    fn is_third(&self, variant: &Variant) -> bool {
        let now = identity(variant, self.now());
        let archived = if self.needs_archive() { self.archive.count(now) } else { 0 };
        let same = |earlier: &&E| identity(variant, *earlier) == now;
        archived as usize + self.earlier().skip(1).step_by(2).filter(same).take(2).count() >= 2
    }

    /// The moves, legal but for that, which bring an archived position about.
    #[cold]
    fn moves_into_archive(&self, variant: &Variant) -> Vec<Move> {
        let mut moves = Vec::new();
        self.now().moves(variant, &mut moves);
        moves.retain(|&mv| {
            let mut after = self.now().clone();
            after.play(variant, mv);
            self.archive.count(identity(variant, &after)) > 0
        });
        moves
    }

    /// Finds the moves that are legal except that they repeat a position, where that loses.
    ///
    /// It works from the earlier positions, not from the moves: one that a quiet move restores
    /// differs from the present one on exactly two squares, and these name the move.
    #[inline]
    pub fn barred(&self, variant: &Variant, mut found: impl FnMut(Move)) {
        if variant.options().repetition != Verdict::Loss {
            return;
        }
        if self.needs_archive() {
            self.moves_into_archive(variant).into_iter().for_each(&mut found);
        }
        let now = self.now();
        let (occupied, own) = (now.occupied(), now.owned(now.clock().turn()));
        for earlier in self.earlier().step_by(2) {
            let changed = earlier.occupied() ^ occupied;
            if changed.len() != 2 {
                continue;
            }
            let (Some(from), Some(to)) = ((changed & own).first(), (changed & !occupied).first())
            else {
                continue;
            };
            if now.reaches(variant, from, to) {
                let mut after = now.clone();
                after.play(variant, Move::new(from, to));
                if identity(variant, &after) == identity(variant, earlier) {
                    found(Move::new(from, to));
                }
            }
        }
    }

    /// Replaces the list with the legal moves, draws aside.
    pub fn moves(&self, variant: &Variant, moves: &mut Vec<Move>) {
        moves.clear();
        self.now().moves(variant, moves);
        self.barred(variant, |barred| moves.retain(|&mv| mv != barred));
    }

    pub fn survey(&self, variant: &Variant) -> Survey {
        let mut survey = self.now().survey(variant);
        self.barred(variant, |_| survey.barred += 1);
        survey.moves -= survey.barred;
        survey
    }

    #[inline]
    pub fn outcome(&self, variant: &Variant, survey: &Survey) -> Option<Outcome> {
        if survey.moves > 0 {
            return self.draw(variant).map(|reason| Outcome { winner: None, reason });
        }
        let (reason, verdict) = match survey {
            _ if self.now().is_married(variant) => (Reason::Marriage, Verdict::Loss),
            Survey { barred: 1.., .. } => (Reason::Repetition, Verdict::Loss),
            Survey { in_check: true, .. } => (Reason::Checkmate, Verdict::Loss),
            _ => (Reason::Stalemate, variant.options().stalemate),
        };
        let winner = (verdict == Verdict::Loss).then(|| !self.now().clock().turn());
        Some(Outcome { winner, reason })
    }

    /// The draw that ends the game although the mover has a move.
    #[inline]
    pub fn draw(&self, variant: &Variant) -> Option<Reason> {
        let (options, now) = (variant.options(), self.now());
        if variant.dead_material().holds_in(variant, now) {
            Some(Reason::InsufficientMaterial)
        } else if options.repetition == Verdict::Draw && self.is_third(variant) {
            Some(Reason::Repetition)
        } else if (1..=now.clock().halfmoves).contains(&options.no_progress_plies) {
            Some(Reason::NoProgress)
        } else {
            None
        }
    }

    /// `lists` holds a move list for each ply of the depth but the last.
    pub fn perft(&mut self, variant: &Variant, lists: &mut [Vec<Move>]) -> u64 {
        let Some((moves, lists)) = lists.split_first_mut() else {
            let mut count = self.now().count_moves(variant);
            self.barred(variant, |_| count -= 1);
            return count.into();
        };
        self.moves(variant, moves);
        let mut nodes = 0;
        for &mv in moves.iter() {
            self.play(variant, mv);
            nodes += self.perft(variant, lists);
            self.positions.pop();
        }
        nodes
    }
}
