//! Confirms a forced result before it is announced.
//!
//! The table gives a position the score that it had after some other history. Where a repetition
//! loses or draws, the win behind that score may not be there after this one. So a decisive score
//! is only a claim. Here it is played out by the exact rules, against every defence, with the table
//! used for nothing but the order in which the winner's moves are tried.

use std::collections::HashMap;

use andernach_rules::{Color, ColorRule, Move};

use super::root::{Root, RootMove};
use super::score::{self, DECISIVE, Score};
use super::table::Key;
use super::worker::{Stopped, Worker};
use crate::Proof;

/// Where the table has no winning move, all are tried if the end is at most this many plies away.
const MAX_FULL_WIDTH_PLIES: usize = 3;

struct Prover<'w, 'a> {
    worker: &'w mut Worker<'a>,
    winner: Color,
    /// The worker's count of nodes at which the attempt is given up.
    last_node: u64,
    /// By position, the plies in which it is known to be won. It is kept only in games where
    /// history can do no more than draw a line that repeats, which the quickest win never does.
    won: Option<HashMap<PositionKey, usize>>,
}

#[derive(PartialEq, Eq, Hash)]
struct PositionKey {
    key: u64,
    /// The count towards a draw for lack of progress.
    halfmoves: u32,
}

impl Worker<'_> {
    /// Tries to confirm each decisive score among the first `lines`, in about this many nodes each.
    pub fn confirm_lines(
        &mut self,
        root: &mut Root,
        lines: usize,
        nodes: u64,
    ) -> Result<(), Stopped> {
        for index in 0..lines.min(root.moves.len()) {
            let RootMove { score: Some(score), proof: Proof::Open, .. } = root.moves[index] else {
                continue;
            };
            let Ok(plies) = u8::try_from(score::plies_to_end(score)) else { continue };
            // To say that the best move loses is to say that they all do.
            let is_lost = index == 0 && score < 0;
            let claimed = if is_lost { &root.moves[..] } else { &root.moves[index..=index] };
            if self.confirm(claimed, score, nodes)? {
                root.moves[index].proof =
                    if score > 0 { Proof::Win(plies) } else { Proof::Loss(plies) };
            }
        }
        Ok(())
    }

    /// Whether each of these moves is shown to end the game as this decisive score says, or sooner.
    fn confirm(&mut self, moves: &[RootMove], score: Score, nodes: u64) -> Result<bool, Stopped> {
        let mover = self.game.turn();
        let variant = self.game.variant();
        let may_remember = self.repetition_draws
            && !variant.has_rulings()
            && variant.color_rules() == [ColorRule::None];
        let mut prover = Prover {
            winner: if score > 0 { mover } else { !mover },
            last_node: self.nodes + nodes,
            won: may_remember.then(HashMap::new),
            worker: self,
        };
        for root_move in moves {
            if !prover.wins_after(root_move.line[0], score::plies_to_end(score))? {
                return Ok(false);
            }
        }
        Ok(true)
    }
}

impl Prover<'_, '_> {
    /// Whether the winner is shown to win within this many plies, of which this move is the first.
    fn wins_after(&mut self, mv: Move, plies: usize) -> Result<bool, Stopped> {
        self.worker.game.play_unchecked(mv);
        let wins = self.wins(plies - 1)?;
        self.worker.game.undo();
        Ok(wins)
    }

    /// Whether the winner is shown to win from the present position within this many plies.
    fn wins(&mut self, plies: usize) -> Result<bool, Stopped> {
        self.worker.enter_node()?;
        let game = &self.worker.game;
        let survey = game.survey();
        if let Some(outcome) = game.outcome_given(&survey) {
            return Ok(outcome.winner == Some(self.winner));
        }
        if plies == 0 || self.worker.nodes >= self.last_node {
            return Ok(false);
        }
        let position = PositionKey { key: game.key(), halfmoves: game.halfmoves() };
        if self.won.as_ref().and_then(|won| won.get(&position)).is_some_and(|&n| n <= plies) {
            return Ok(true);
        }

        let mut moves = Vec::new();
        game.moves_into(&mut moves);
        let is_attacking = game.turn() == self.winner;
        if is_attacking {
            let entry = self.worker.shared.table.probe(Key::of(game).surveyed(&survey));
            let hint = entry.filter(|entry| entry.score >= DECISIVE).and_then(|entry| entry.best);
            moves.sort_by_key(|&mv| Some(mv) != hint);
            moves.retain(|&mv| Some(mv) == hint || plies <= MAX_FULL_WIDTH_PLIES);
        }
        // The attacker needs one move that wins, and the defender one that does not lose.
        let mut wins = !is_attacking;
        for mv in moves {
            if self.wins_after(mv, plies)? == is_attacking {
                wins = is_attacking;
                break;
            }
        }
        if wins && let Some(won) = &mut self.won {
            won.insert(position, plies);
        }
        Ok(wins)
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::{Game, Variant};

    use super::*;
    use crate::pvs::table::{Bound, TableEntry};
    use crate::{Limits, Pvs, PvsSettings, Searcher, Uniform, Unwatched};

    /// Of Black's three moves only Kf8 is mated at once. The table is made to say that the others
    /// are too, as it would if they had been after another history.
    #[test]
    fn a_loss_that_only_the_table_holds_is_not_announced() {
        let chess = Variant::builtin("chess").unwrap();
        let game = Game::from_fen(&chess, "6k1/8/5K2/8/8/8/8/R7 b - - 0 1").unwrap();
        let key = |game: &Game| Key::of(game).surveyed(&game.survey());
        let mut pvs = Pvs::new(1, || Box::new(Uniform), PvsSettings::default());
        let best = game.parse_move("Kf8").ok();
        pvs.table.store(key(&game), &TableEntry { best, ..TableEntry::of_eval(0) });
        for escape in ["Kh7", "Kh8"] {
            let mut after = game.clone();
            after.play(game.parse_move(escape).unwrap()).unwrap();
            let win = score::win_at(1);
            let entry =
                TableEntry { best: None, score: win, eval: 0, depth: 99.0, bound: Bound::Exact };
            pvs.table.store(key(&after), &entry);
        }
        let limits = Limits { depth: Some(4), ..Limits::default() };
        let line = pvs.search(&game, &limits, &mut Unwatched).unwrap().lines.remove(0);
        assert!(line.value.unwrap().0 < -0.999, "the search believes the table: {line:?}");
        assert_eq!(line.proof, Proof::Open);
    }
}
