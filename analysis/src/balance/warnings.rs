//! Reasons not to trust a balance measurement, in words.

use std::collections::HashSet;

use super::{Balance, BalancePlan, Cell, RuleSet, Size};
use crate::report::{count, list};
use crate::{Bot, MoveSampling};

/// A net that has been trained for long gains about 70 Elo each time that its steps double.
const MAX_GAIN: f64 = 150.0;
/// A game is all but a dead draw with so many draws for each win, in at least `MIN_DRAWS`.
const DRAWS_PER_WIN: u32 = 20;
const MIN_DRAWS: u32 = 100;

fn few_distinct(cell: &Cell, sampling: MoveSampling) -> Option<String> {
    let Cell { net, nodes, figures, .. } = cell;
    let games = figures.games;
    let distinct = figures.distinct_after_opening;
    (2 * distinct < games).then(|| {
        format!(
            "of {games} games by {net} at {nodes} nodes only {distinct} are distinct after the \
             opening, so a few lines decide the score{}",
            sampling.advice_for_more()
        )
    })
}

fn dead_draw(set: &RuleSet) -> Option<String> {
    let counts = set.top().figures.counts;
    let wins = counts.white_wins + counts.black_wins;
    (counts.draws >= MIN_DRAWS && DRAWS_PER_WIN * wins < counts.draws).then(|| {
        format!(
            "only {} of {} games of {} were decisive, so it is all but a dead draw. Its score is \
             near 50% whoever is favoured, and its nets may have had too few wins to learn from.",
            count(wins),
            count(counts.games()),
            set.rules
        )
    })
}

fn too_young(bots: &[Bot]) -> Option<String> {
    let steps = |bot: &Bot| {
        let [had, needed] = [bot.all_steps.unwrap_or(0), bot.min_steps].map(count);
        format!("{} has {had} of the {needed}", bot.name)
    };
    let young: Vec<String> = bots.iter().filter(|bot| bot.is_weak()).map(steps).collect();
    (!young.is_empty()).then(|| {
        format!(
            "nets with few steps of training are weak, and can agree on a score that stronger \
             ones do not confirm; {} that a verdict needs. Train for longer.",
            list(young)
        )
    })
}

fn still_gaining(bots: &[Bot]) -> Option<String> {
    let gains: Vec<f64> = bots.iter().filter_map(|bot| Some(bot.gain?.finite_elo())).collect();
    let mean = gains.iter().sum::<f64>() / gains.len().max(1) as f64;
    (mean > MAX_GAIN).then(|| {
        format!(
            "the second half of training still gained {mean:.0} Elo, so more of it may change the \
             figures. Train for longer."
        )
    })
}

pub fn all(balance: &Balance, plan: &BalancePlan) -> Vec<String> {
    let mut warnings = Vec::new();
    for start in &plan.starts {
        let players = plan.players(start);
        warnings.extend(players.iter().filter_map(|(_, bot)| bot.warning(start.variant())));
    }
    // No figure can add to a proof, or detract from it.
    let is_open = |rules: &str| {
        balance.rule_sets.iter().any(|set| set.rules == rules && set.proof.forced_win.is_none())
    };
    let open_cells = balance.cells.iter().filter(|cell| is_open(&cell.rules));
    warnings.extend(open_cells.filter_map(|cell| few_distinct(cell, plan.sampling)));
    if balance.rule_sets.iter().any(|set| is_open(&set.rules)) {
        warnings.extend(too_young(&plan.bots));
    }
    // Curves measure what the gain did to the score, which says more.
    if balance.rule_sets.iter().any(|set| is_open(&set.rules) && set.curves.is_none()) {
        warnings.extend(still_gaining(&plan.bots));
    }
    warnings.extend(plan.bots.iter().filter_map(|bot| bot.other_limit(&plan.budgets)));
    let figures = &balance.top.figures;
    if figures.runs < plan.players(&plan.starts[0]).len() {
        let text = "nets with the same run's seed are not independent, so they count as one.";
        warnings.push(text.into());
    }
    warnings.extend(balance.rule_sets.iter().filter_map(dead_draw));
    if let (Size::Precision(precision), Some([low, high])) = (plan.size, figures.interval)
        && high - low > 2.2 * precision
    {
        let text = "the interval is wider than --precision asks, since that limits only the luck \
            of the games, not of training; more nets narrow it.";
        warnings.push(text.into());
    }
    let mut seen = HashSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    warnings
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;
    use andernach_store::Gain;

    use super::*;

    #[test]
    fn young_nets_and_fast_gains_are_named() {
        let bot = |steps: u64, elo: f64| Bot {
            name: format!("net-{steps}"),
            all_steps: Some(steps),
            gain: Some(Gain { from_step: 0, step: steps, elo, interval: [elo; 2], games: 100 }),
            ..Bot::new("", None, &Variant::default())
        };
        let mixed = [bot(1_999, 260.0), bot(2_000, 60.0)];
        assert!(too_young(&mixed).unwrap().contains("net-1999 has 1,999 of the 2,000"));
        assert!(still_gaining(&mixed).unwrap().contains("160 Elo"));
        assert!(too_young(&mixed[1..]).is_none() && still_gaining(&mixed[1..]).is_none());
    }
}
