//! Rule sets against each other: which is fairer, and which has fewer draws.

use serde::Serialize;

use super::RuleSet;

/// A set is ahead of another if it is so with this probability, as at the end of a 95% interval.
const SURE: f64 = 0.975;

fn is_fairer(score: f64, other: f64) -> bool {
    (score - 0.5).abs() < (other - 0.5).abs()
}

/// The probabilities that one rule set is fairer and more decisive than another, with these players.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    pub rules: String,
    pub than: String,
    /// That White's true score is nearer a half.
    pub fairer: Option<f64>,
    pub more_decisive: Option<f64>,
}

impl Comparison {
    pub fn of(set: &RuleSet, other: &RuleSet) -> Comparison {
        let ours = &set.top().figures;
        let theirs = &other.top().figures;
        let decisive = ours.decisive.zip(theirs.decisive);
        Comparison {
            rules: set.rules.clone(),
            than: other.rules.clone(),
            fairer: ours.score.zip(theirs.score).map(|(a, b)| a.chance(&b, is_fairer)),
            more_decisive: decisive.map(|(a, b)| a.chance(&b, |a, b| a > b)),
        }
    }

    /// Of each rule set with each one before it.
    pub fn all(sets: &[RuleSet]) -> Vec<Comparison> {
        let mut comparisons = Vec::new();
        for (index, earlier) in sets.iter().enumerate() {
            comparisons.extend(sets[index + 1..].iter().map(|set| Comparison::of(set, earlier)));
        }
        comparisons
    }
}

/// The rule sets that are surely ahead of all the others. Only players that are fit to earn a verdict
/// can show that.
#[derive(Clone, Debug, Serialize)]
pub struct Standings {
    pub fairest: Option<String>,
    pub most_decisive: Option<String>,
    pub verdict: String,
}

/// Both now and with the drift that is to come.
fn is_surely_fairer(set: &RuleSet, other: &RuleSet) -> bool {
    let Some(ours) = set.judgement.weighed else { return false };
    if other.proof.forced_win.is_some() {
        return ours.range[0] > 0.0 && ours.range[1] < 1.0;
    }
    other.judgement.weighed.is_some_and(|theirs| {
        ours.present.chance(&theirs.present, is_fairer) >= SURE
            && ours.forecast.chance(&theirs.forecast, is_fairer) >= SURE
    })
}

fn is_surely_more_decisive(set: &RuleSet, other: &RuleSet) -> bool {
    let is_fit = |set: &RuleSet| set.judgement.weighed.is_some() || set.proof.forced_win.is_some();
    let chance = Comparison::of(set, other).more_decisive;
    is_fit(set) && is_fit(other) && chance.is_some_and(|chance| chance >= SURE)
}

impl Standings {
    /// None if there is only one set.
    pub fn of(sets: &[&RuleSet]) -> Option<Standings> {
        if sets.len() < 2 {
            return None;
        }
        let leader = |is_ahead: fn(&RuleSet, &RuleSet) -> bool| {
            let leads = |&place: &usize| {
                (0..sets.len()).all(|other| other == place || is_ahead(sets[place], sets[other]))
            };
            (0..sets.len()).find(leads).map(|place| sets[place].rules.clone())
        };
        let fairest = leader(is_surely_fairer);
        let most_decisive = leader(is_surely_more_decisive);
        let verdict = match (&fairest, &most_decisive) {
            (Some(fairest), Some(decisive)) => {
                format!("The fairest rule set is {fairest}, and the most decisive is {decisive}.")
            }
            (Some(fairest), None) => format!(
                "The fairest rule set is {fairest}. We cannot tell which is the most decisive."
            ),
            (None, Some(decisive)) => format!(
                "We cannot tell which rule set is the fairest. The most decisive is {decisive}."
            ),
            (None, None) => {
                "We cannot tell which rule set is the fairest, or which is the most decisive."
                    .into()
            }
        };
        Some(Standings { fairest, most_decisive, verdict })
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::{Game, Variant};

    use super::super::anatomy::AnatomyBuilder;
    use super::super::evidence::Evidence;
    use super::super::{Budget, Doubt, Figures, Judgement, Sequel};
    use super::*;
    use crate::playouts::Tally;
    use crate::{Counts, WinSearch};

    /// Four runs, each with about these results at every strength.
    fn set(name: &str, [white_wins, draws, black_wins]: [u32; 3], doubt: Option<Doubt>) -> RuleSet {
        let run = |luck| Counts { white_wins: white_wins + luck, draws, black_wins, unfinished: 0 };
        let runs = || [0, 5, 10, 15].map(run).to_vec();
        let evidence =
            Evidence { weakest: runs(), last_stages: [runs(), runs()], searches: [runs(), runs()] };
        let of_run = |counts| {
            let mut tally = Tally::default();
            tally.counts = counts;
            let mut figures = Figures::of_one(&tally);
            figures.distinct = counts.games();
            figures
        };
        let by_run: Vec<Figures> = runs().into_iter().map(of_run).collect();
        let figures = Figures::of_all((0..).map(Some).zip(&by_run));
        let sequel = Sequel { new_study: String::new(), sets: 1, cores: 1, enlargement: None };
        let start = Game::new(&Variant::default());
        RuleSet {
            rules: name.into(),
            fen: start.fen(),
            proof: WinSearch::default(),
            judgement: Judgement::new(doubt, Some(&evidence), &[], &sequel),
            budgets: vec![Budget { nodes: 256, figures }],
            curves: None,
            anatomy: AnatomyBuilder::new(&start).finish(),
            start,
        }
    }

    #[test]
    fn a_set_leads_only_if_fit_players_show_it_ahead_of_every_other() {
        let sharp = set("sharp", [700, 10, 290], None);
        let level = set("level", [300, 400, 300], None);
        let twin = set("twin", [302, 398, 300], None);
        let weak = set("weak", [300, 400, 300], Some(Doubt::WeakNets));
        let verdict = |sets: &[&RuleSet]| Standings::of(sets).unwrap().verdict;
        assert_eq!(
            verdict(&[&sharp, &level]),
            "The fairest rule set is level, and the most decisive is sharp."
        );
        assert_eq!(
            verdict(&[&sharp, &level, &twin]),
            "We cannot tell which rule set is the fairest. The most decisive is sharp."
        );
        assert!(verdict(&[&sharp, &weak]).ends_with("or which is the most decisive."));
    }
}
