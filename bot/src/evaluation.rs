//! Evaluations as users are shown them.
//!
//! An [`Evaluation`] is what a net says of a position with no search. A [`LineSummary`] is one line of
//! a search, with its moves named and its value as a score and as [`wdl`] chances.

use andernach_rules::{Game, Move};
use andernach_search::{Evaluator, Line, Proof, Value, WhiteValue, math};
use serde::Serialize;

/// A net's raw value and its whole policy.
#[derive(Clone, Debug, Default)]
pub struct Evaluation {
    /// For the side to move. A game that is over has its result, and no moves.
    pub value: Value,
    pub moves: Vec<Move>,
    /// The probability of each of the moves.
    pub priors: Vec<f32>,
}

impl Evaluation {
    pub fn of(game: &Game, evaluator: &mut dyn Evaluator) -> Evaluation {
        let survey = game.survey();
        if let Some(outcome) = game.outcome_given(&survey) {
            let value = WhiteValue::of(outcome).for_mover(game.turn());
            return Evaluation { value, ..Evaluation::default() };
        }
        let value = evaluator.value(game, &survey);
        let mut moves = Vec::with_capacity(survey.moves as usize);
        game.moves_into(&mut moves);
        let mut priors = vec![0.0; moves.len()];
        evaluator.policy(game, &moves, &mut priors);
        math::softmax(&mut priors, 1.0);
        Evaluation { value, moves, priors }
    }

    /// Each move with its probability, the likeliest first.
    pub fn ranked(&self) -> Vec<(Move, f32)> {
        let mut ranked: Vec<_> = self.moves.iter().copied().zip(self.priors.clone()).collect();
        ranked.sort_by(|a, b| b.1.total_cmp(&a.1));
        ranked
    }
}

/// The mover's chances of a win, a draw and a loss with this line, if the net tells draws apart.
///
/// The win's chance less the loss's is the search's value. The share of draws comes from the net's
/// view of the line's last position, or of the first if the line ends the game.
pub fn wdl(game: &Game, line: &Line, evaluator: &mut dyn Evaluator) -> Option<[f32; 3]> {
    let value = line.value?;
    let mut end = game.clone();
    for &mv in &line.moves {
        end.play_unchecked(mv);
    }
    let is_over = end.outcome().is_some();
    let drawishness = evaluator.drawishness(if is_over { game } else { &end })?;
    let is_certain_draw = line.proof == Proof::Draw || is_over && value == Value(0.0);
    Some(value.wdl(if is_certain_draw { 1.0 } else { drawishness }))
}

/// A line of a search, as `analyse --json` and Python give it.
#[derive(Clone, Debug, Serialize)]
pub struct LineSummary {
    pub uci: String,
    pub san: String,
    /// The mover's expected score, from 0 to 1.
    pub score: Option<f32>,
    /// The mover's chances of a win, a draw and a loss, if the net tells draws apart.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wdl: Option<[f32; 3]>,
    /// The moves to a proved win, or negative to a loss.
    pub mate: Option<i32>,
    pub visits: u64,
    pub prior: f32,
    /// The whole line, in UCI's notation.
    pub pv: Vec<String>,
}

impl LineSummary {
    pub fn of(game: &Game, line: &Line, evaluator: &mut dyn Evaluator) -> LineSummary {
        let uci = |&mv: &Move| game.variant().uci(mv);
        LineSummary {
            uci: uci(&line.moves[0]),
            san: game.san(line.moves[0]),
            score: line.value.map(Value::score),
            wdl: wdl(game, line, evaluator),
            mate: line.proof.mate_in(),
            visits: line.visits,
            prior: line.prior,
            pv: line.moves.iter().map(uci).collect(),
        }
    }
}
