//! A sequence of positions, and the rules that need more than the last one.

use crate::engine::Engine;
use crate::{
    Color, InsufficientMaterial, Move, Outcome, Reason, Role, SquareSet, Survey, Variant, Verdict,
    zobrist,
};

#[derive(Clone, Debug)]
pub(crate) struct Line<E> {
    /// Never empty.
    positions: Vec<E>,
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
        Line { positions: vec![start] }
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
    }

    #[inline]
    pub fn rewind(&mut self, plies: usize) {
        self.positions.truncate(plies + 1);
    }

    /// The earlier positions that could occur again, latest first.
    #[inline]
    fn earlier(&self) -> impl Iterator<Item = &E> {
        let last = self.positions.len() - 1;
        self.positions[last - self.now().clock().reversible as usize..last].iter().rev()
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
        let is_third = || {
            let same = |earlier: &&E| identity(variant, *earlier) == identity(variant, now);
            self.earlier().skip(1).step_by(2).filter(same).nth(1).is_some()
        };
        if lacks_material(variant, now) {
            Some(Reason::InsufficientMaterial)
        } else if options.repetition == Verdict::Draw && is_third() {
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

#[inline]
fn lacks_material(variant: &Variant, position: &impl Engine) -> bool {
    let others = || {
        let kings: SquareSet = Color::ALL.into_iter().map(|color| position.king(color)).collect();
        position.occupied() ^ kings
    };
    match variant.options().insufficient_material {
        InsufficientMaterial::Never => false,
        InsufficientMaterial::BareKings => position.occupied().len() == 2,
        InsufficientMaterial::Chess => {
            let (others, grid) = (others(), variant.grid());
            let [knight, bishop] = variant.minors();
            let all_are = |role: Option<Role>| {
                let mut pieces = others.iter().filter_map(|at| position.board()[at.index()]);
                pieces.all(|piece| Some(piece.role()) == role)
            };
            let light = || others.iter().filter(|&at| (grid.file(at) + grid.rank(at)) % 2 == 1);
            others.len() == 1 && all_are(knight)
                || all_are(bishop) && [0, others.len()].contains(&light().count())
        }
    }
}
