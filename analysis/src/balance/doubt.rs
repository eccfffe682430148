//! The reasons for which a measurement gives no verdict.

use std::collections::HashSet;

use andernach_rules::Variant;
use serde::Serialize;

use crate::{Bot, Method, MoveSampling};

/// With two runs, Student's interval reaches six times as far as their scores are apart.
pub const MIN_RUNS: usize = 3;
/// A smaller search misses threats of a move or two.
pub const MIN_NODES: u64 = 100;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Doubt {
    OtherPlayer,
    NoNet,
    OtherRules,
    Sampled,
    ShallowSearch,
    FewRuns,
    SharedStart,
    WeakNets,
    NoEarlierNets,
    Unfinished,
    SearchesDisagree,
    TrainingDisagrees,
    TooWide,
}

impl Doubt {
    /// Why no games of these players, at this largest budget, could earn a verdict.
    pub fn beforehand(
        bots: &[&Bot],
        rules: &Variant,
        sampling: MoveSampling,
        nodes: u64,
    ) -> Option<Doubt> {
        let any = |test: &dyn Fn(&Bot) -> bool| bots.iter().any(|bot| test(bot));
        let runs = bots.iter().map(|bot| bot.run).collect::<HashSet<_>>().len();
        let lineages = bots.iter().map(|bot| bot.lineage).collect::<HashSet<_>>().len();
        let checks = [
            (any(&|bot| bot.own_search.is_some()), Doubt::OtherPlayer),
            (any(&|bot| !bot.has_net()), Doubt::NoNet),
            (any(&|bot| bot.trained_on.as_ref() != Some(rules)), Doubt::OtherRules),
            (sampling.method != Method::NearBest, Doubt::Sampled),
            (lineages < runs, Doubt::SharedStart),
            (nodes < MIN_NODES, Doubt::ShallowSearch),
            (runs < MIN_RUNS, Doubt::FewRuns),
            (any(&Bot::is_weak), Doubt::WeakNets),
            (runs < bots.len() || any(&|bot| bot.earlier.is_empty()), Doubt::NoEarlierNets),
        ];
        checks.into_iter().find_map(|(holds, doubt)| holds.then_some(doubt))
    }

    /// As a clause.
    pub fn reason(self) -> String {
        let text = match self {
            Doubt::OtherPlayer => {
                "a player with a search of its own gives a second opinion, but its bias is not known"
            }
            Doubt::NoNet => "a search with no net plays badly",
            Doubt::OtherRules => "the nets were trained on other rules",
            Doubt::Sampled => "sampled moves are often mistakes, which bias the score",
            Doubt::ShallowSearch => {
                return format!("a search of under {MIN_NODES} nodes is too weak");
            }
            Doubt::FewRuns => {
                return format!(
                    "it takes {MIN_RUNS} separate runs, since each run has a bias of \
                    its own"
                );
            }
            Doubt::SharedStart => "the runs began from one net, and share its bias",
            Doubt::WeakNets => "the nets are weak",
            Doubt::NoEarlierNets => {
                "only a run's earlier nets show how the score changes with training, so each net \
                 must be given as the directory of a run of its own"
            }
            Doubt::Unfinished => "too many games were unfinished",
            Doubt::SearchesDisagree => "MCTS and alpha-beta disagree",
            Doubt::TrainingDisagrees => "the last two stages of training disagree",
            Doubt::TooWide => "the evidence allows both an even game and an unfair one",
        };
        text.into()
    }
}
