//! Selects a position's rows of the input table. `layout` says what each group of rows means.
//!
//! This runs for every evaluation, so it works on 64-bit words of squares and does not allocate.

use andernach_rules::{Color, Game, SquareSet, Survey, with_bit_instructions};

use super::Features;
use super::extras::PieceCounts;
use super::rows::{ATTACKS, BARRED, FLIGHTS, MOBILITY, PLIES_LEFT, PROGRESS, STAGES, SURPLUS};
use super::scene::{Bits, Scene};

impl Features {
    /// Appends the position's input rows.
    pub fn position(&self, game: &Game, survey: &Survey, rows: &mut Vec<u16>) {
        with_bit_instructions(
            #[inline(always)]
            || self.basic_rows(game, survey, rows),
        );
        if let Some(big_counts) = &self.input.big_counts {
            big_counts.position(game, survey, rows);
        }
        if self.input.pawns.is_none() && self.input.activity.is_none() {
            return;
        }
        match (self.order.is_orthodox, self.area > 64) {
            (true, _) => self.named_rows::<u64, true>(game, survey, rows),
            (false, false) => self.named_rows::<u64, false>(game, survey, rows),
            (false, true) => self.named_rows::<u128, false>(game, survey, rows),
        }
    }

    /// Appends the rows of the named groups.
    fn named_rows<B: Bits, const ORTHODOX: bool>(
        &self,
        game: &Game,
        survey: &Survey,
        rows: &mut Vec<u16>,
    ) {
        with_bit_instructions(
            #[inline(always)]
            || {
                let scene = Scene::<B, ORTHODOX>::new(game, survey, self.slot(game), &self.order);
                if let Some(pawns) = &self.input.pawns {
                    pawns.position(&scene, rows);
                }
                if let Some(activity) = &self.input.activity {
                    activity.position(&scene, &self.neighbours, rows);
                }
            },
        );
    }

    /// Appends the rows that every net has.
    #[inline(always)]
    fn basic_rows(&self, game: &Game, survey: &Survey, rows: &mut Vec<u16>) {
        let us = game.turn();
        let view = self.views.of(game);
        let slot = self.slot(game);
        let input = &self.input;
        let cycle = self.cycle(game);

        let mut counts = [0; 64];
        self.pieces::<0>(game, survey, &mut counts, rows);
        if self.area > 64 {
            self.pieces::<1>(game, survey, &mut counts, rows);
        }

        let stage = cycle % PLIES_LEFT * STAGES / PLIES_LEFT;
        let material = input.material + (slot * STAGES + stage) * self.roles * SURPLUS;
        // The last role is the king, which is not material.
        let by_role = counts.as_chunks().0[..self.roles - 1].iter().enumerate();
        rows.extend(by_role.map(|(role, &[ours, theirs])| {
            let surplus = (SURPLUS / 2 + usize::from(ours)).saturating_sub(theirs.into());
            (material + role * SURPLUS + surplus.min(SURPLUS - 1)) as u16
        }));

        let flights = |color: Color| {
            let beside = self.neighbours[game.king(color).index()];
            (beside & !survey.attacked[!color] & !game.owned(color)).len()
        };
        let moves = (survey.moves as usize).min(MOBILITY - 1);
        let summary = [
            input.cycle + cycle,
            input.progress + progress(game),
            input.mobility + (2 * slot + usize::from(survey.in_check)) * MOBILITY + moves,
            input.barred + slot * BARRED + (survey.barred as usize).min(BARRED - 1),
            input.flights + 2 * slot * FLIGHTS + flights(us),
            input.flights + (2 * slot + 1) * FLIGHTS + flights(!us),
        ];
        rows.extend(summary.map(|row| row as u16));

        for rook in game.castling().iter() {
            let side = usize::from(!game.owned(us).contains(rook));
            let file = usize::from(view[rook.index()]) % self.files;
            rows.push((input.castling + side * self.files + file) as u16);
        }
        if game.en_passant().is_some() {
            rows.push(input.en_passant as u16);
        }
        if let Some(row) = input.black
            && us == Color::Black
        {
            rows.push(row as u16);
        }
        if let Some(extras) = &input.extras {
            extras.position(game, view, &counts, rows);
        }
    }

    /// Appends the rows of the pieces on the first or the second 64 squares, and counts them.
    #[inline(always)]
    fn pieces<const WORD: usize>(
        &self,
        game: &Game,
        survey: &Survey,
        counts: &mut PieceCounts,
        rows: &mut Vec<u16>,
    ) {
        let us = game.turn();
        let view = self.views.of(game);
        let input = &self.input;
        let board = game.board();
        let area = self.area;
        // The pieces under the earlier rules, whose rows come first.
        let earlier = self.slot(game) * 2 * self.roles;
        let placed = input.placed + earlier * area;
        let attacked = input.attacked + earlier * ATTACKS;

        let word = |set: SquareSet| set.words()[WORD];
        // The index's lowest bit is the colour, which the xor makes 0 for the mover.
        let piece_at =
            |bit: usize| board[64 * WORD + bit].map_or(0, |piece| piece.index() ^ us as usize);
        let attacks =
            |side: Color| [word(survey.attacked[side]), word(survey.attacked_twice[side])];
        let our_attacks = attacks(us);
        let their_attacks = attacks(!us);

        let start = rows.len();
        let mut occupied = word(game.owned(us) | game.owned(!us));
        rows.resize(start + 2 * occupied.count_ones() as usize, 0);
        for pair in rows[start..].as_chunks_mut().0 {
            let bit = take_first(&mut occupied);
            let times = |[once, twice]: [u64; 2]| ((once >> bit & 1) + (twice >> bit & 1)) as usize;
            let piece = piece_at(bit);
            counts[piece % 64] += 1;
            *pair = [
                (placed + piece * area + usize::from(view[64 * WORD + bit])) as u16,
                (attacked + piece * ATTACKS + 3 * times(our_attacks) + times(their_attacks)) as u16,
            ];
        }

        let by_class = survey.capturable.map(word);
        let mut capturable = by_class.iter().fold(0, |all, some| all | some);
        while capturable != 0 {
            let bit = take_first(&mut capturable);
            // A bit for each class of the mover's pieces that can take this one.
            let classes =
                by_class.iter().rev().fold(0, |classes, set| classes << 1 | set >> bit & 1);
            let rule_and_role = (earlier + piece_at(bit)) / 2;
            let kind = rule_and_role * Survey::CLASSES + classes.trailing_zeros() as usize;
            let is_defended = (their_attacks[0] >> bit & 1) as usize;
            rows.push((input.capturable + 2 * kind + is_defended) as u16);
        }
    }

    /// The row within the `cycle` group. It names this rule, the next, and the plies until it,
    /// and not a place in the schedule, so that a net fits other schedules too.
    #[inline]
    pub(super) fn cycle(&self, game: &Game) -> usize {
        let phase = game.phase();
        let left = usize::from(phase.plies_left) - 1;
        // Beyond the cap only the parity is kept, which tells who will start the next phase.
        let left = if self.rules.len() == 1 { 0 } else { left.min(PLIES_LEFT - 2 + left % 2) };
        (self.slot(game) * self.rules.len() + self.slots[phase.next as usize]) * PLIES_LEFT + left
    }
}

/// Clears the lowest bit, and returns its number.
#[inline]
fn take_first(bits: &mut u64) -> usize {
    let first = bits.trailing_zeros() as usize % 64;
    *bits &= bits.wrapping_sub(1);
    first
}

/// The plies until the no-progress draw: exact up to 8, and then in steps of 8.
#[inline]
pub fn progress(game: &Game) -> usize {
    let left = match game.variant().options().no_progress_plies {
        0 => usize::MAX,
        limit => limit.saturating_sub(game.halfmoves() + 1) as usize,
    };
    left.min(7 + left / 8).min(PROGRESS - 1)
}
