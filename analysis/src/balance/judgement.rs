//! A rule set's verdict, or why there is none and what would bring one, as data and in words.

use andernach_rules::Color;
use serde::Serialize;

use super::evidence::{Evidence, Weighed};
use super::{Conclusion, Doubt, FAIR_SCORES, Figures, NextStep, Sequel};
use crate::Bot;
use crate::report::{Report, count, percent, percent_within, percents};

#[derive(Clone, Debug, Serialize)]
pub struct Judgement {
    pub conclusion: Conclusion,
    /// Of White's score, with the luck of training and the drift with strength allowed for.
    pub range: Option<[f64; 2]>,
    /// Why the conclusion is unknown.
    pub doubt: Option<Doubt>,
    pub next: Option<NextStep>,
    /// None unless the players were fit to earn a verdict.
    #[serde(skip)]
    pub(super) weighed: Option<Weighed>,
}

impl Judgement {
    pub(super) fn proved(winner: Color) -> Judgement {
        let conclusion = winner.pick(Conclusion::White, Conclusion::Black);
        Judgement { conclusion, range: None, doubt: None, next: None, weighed: None }
    }

    /// `beforehand` is any doubt that the games could not have removed.
    pub(super) fn new(
        beforehand: Option<Doubt>,
        evidence: Option<&Evidence>,
        bots: &[&Bot],
        sequel: &Sequel,
    ) -> Judgement {
        let weighed = match (beforehand, evidence) {
            (Some(doubt), _) => Err(doubt),
            (None, None) => Err(Doubt::NoEarlierNets),
            (None, Some(evidence)) => evidence.weigh().ok_or(Doubt::Unfinished),
        };
        let outcome = weighed.and_then(|weighed| weighed.outcome);
        let weighed = weighed.ok();
        let range = weighed.map(|weighed| weighed.range);
        Judgement {
            conclusion: outcome.unwrap_or(Conclusion::Unknown),
            range,
            doubt: outcome.err(),
            next: outcome.err().map(|doubt| sequel.next_step(doubt, range, bots)),
            weighed,
        }
    }

    /// `start` names the start, if it is not the game's usual one.
    pub(super) fn in_words(&self, figures: &Figures, start: Option<&str>) -> String {
        let start = start.map_or(String::new(), |start| format!(" {start}"));
        let score = match (figures.white_score, self.range) {
            (None, _) => "No game was finished.".into(),
            (Some(score), Some(range)) => format!(
                "White scores {}. Allowing for the luck of training and for stronger play, it \
                 could be {}.",
                percent(score),
                percents(range)
            ),
            (score, None) => {
                format!("In these games White scored {}.", percent_within(score, figures.interval))
            }
        };
        match self.conclusion {
            Conclusion::White => format!("White is favoured{start}. {score}"),
            Conclusion::Black => format!("Black is favoured{start}. {score}"),
            Conclusion::Fair => {
                format!("The game is fair{start}: neither side leads by 50 Elo. {score}")
            }
            Conclusion::Unknown => {
                let reason = self.doubt.map(Doubt::reason).unwrap_or_default();
                let minutes = count(self.next.as_ref().map_or(0, |next| next.core_minutes));
                format!(
                    "It is not known yet who is favoured{start}: {reason}. {score} About \
                     {minutes} more core-minutes may tell."
                )
            }
        }
    }

    /// How the range came about, if there is one.
    pub fn explain(&self, report: &mut Report) {
        let Some(Weighed { present, forecast, range, .. }) = self.weighed else { return };
        let [present, forecast] = [present, forecast].map(|estimate| {
            let interval = estimate.interval.map(|end| end.clamp(0.0, 1.0));
            percent_within(Some(estimate.mean.clamp(0.0, 1.0)), Some(interval))
        });
        report.text(format!(
            "Under MCTS and alpha-beta together White scores {present}. Stronger play may move \
             that further. If it goes on by half of the change seen since the weakest players \
             below, White will score {forecast}. A verdict must hold over both intervals and any \
             unfinished games, that is from {}. A fair game is one within {}.",
            percents(range),
            percents([*FAIR_SCORES.start(), *FAIR_SCORES.end()])
        ));
    }
}
