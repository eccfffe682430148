//! Sums what happens between two saves.

use std::collections::BTreeMap;

use andernach_network::Loss;
use andernach_rules::{ColorRule, Game, Outcome, Phase, Variant};
use andernach_store::{PhaseProgress, Recent, ShardHeader, WorkerProgress, now};

pub struct Ledger {
    rules: Vec<ColorRule>,
    losses: Vec<Loss>,
    plies: u64,
    /// Its means are not yet filled in.
    recent: Recent,
}

fn mean(sum: f64, count: u64) -> Option<f64> {
    (count > 0).then(|| sum / count as f64)
}

impl Ledger {
    pub fn new(variant: &Variant) -> Ledger {
        let rules = variant.color_rules();
        let phase =
            |rule: &ColorRule| PhaseProgress { rule: rule.name().into(), ..Default::default() };
        let recent = Recent { phases: rules.iter().map(phase).collect(), ..Default::default() };
        Ledger { losses: vec![Loss::default(); rules.len()], rules, plies: 0, recent }
    }

    pub fn add_game(&mut self, start: &Game, plies: usize, outcome: Option<Outcome>) {
        let recent = &mut self.recent;
        self.plies += plies as u64;
        *match outcome.map(|outcome| outcome.winner) {
            Some(Some(winner)) => winner.pick(&mut recent.white_wins, &mut recent.black_wins),
            Some(None) => &mut recent.draws,
            None => &mut recent.unfinished,
        } += 1;
        let last = Phase::at_ply(
            start.variant().options(),
            (start.ply() + plies as u32).saturating_sub(1),
        );
        let slot = self.rules.iter().position(|&rule| rule == last.rule).unwrap_or_default();
        let reason = outcome.map_or("unfinished", |outcome| outcome.reason.name());
        *recent.phases[slot].endings.entry(reason.into()).or_default() += 1;
    }

    pub fn add_losses(&mut self, losses: &[Loss]) {
        self.losses.iter_mut().zip(losses).for_each(|(sum, &loss)| *sum += loss);
    }

    pub fn summary(&self) -> Recent {
        let mut recent = self.recent.clone();
        for (phase, loss) in recent.phases.iter_mut().zip(&self.losses) {
            phase.samples = loss.samples;
            phase.value_loss = mean(loss.value, loss.samples);
            phase.policy_loss = mean(loss.policy, loss.samples);
        }
        let samples = self.losses.iter().map(|loss| loss.samples).sum();
        recent.value_loss = mean(self.losses.iter().map(|loss| loss.value).sum(), samples);
        recent.policy_loss = mean(self.losses.iter().map(|loss| loss.policy).sum(), samples);
        let games = recent.games();
        recent.mean_plies = mean(self.plies as f64, games);
        recent
    }
}

/// A warning for each rule that gets under a quarter of an even share of the samples.
pub fn neglected(recent: &Recent) -> impl Iterator<Item = String> {
    let total: u64 = recent.phases.iter().map(|phase| phase.samples).sum();
    let least = total / (4 * recent.phases.len().max(1) as u64);
    recent.phases.iter().filter(move |phase| phase.samples < least).map(move |phase| {
        let share = 100.0 * phase.samples as f64 / total as f64;
        format!(
            "only {share:.1}% of the samples are from the {} phase, so the net may play it badly",
            phase.rule
        )
    })
}

/// The workers whose shards were read lately, each with the time of its first and its simulations since.
#[derive(Default)]
pub struct Roll(BTreeMap<String, (WorkerProgress, f64, u64)>);

impl Roll {
    pub fn add(&mut self, header: &ShardHeader, games: usize) {
        let (name, time) = (&header.id.worker, now());
        let new = || (WorkerProgress { name: name.clone(), ..Default::default() }, time, 0);
        let (worker, first, simulations) = self.0.entry(name.clone()).or_insert_with(new);
        *simulations += if worker.games > 0 { header.simulations } else { 0 };
        worker.simulations_per_second =
            (time > *first + 1.0).then(|| *simulations as f64 / (time - *first));
        (worker.shards, worker.games, worker.last_seen) =
            (header.id.sequence + 1, worker.games + games as u64, time);
        self.0.retain(|_, (worker, ..)| worker.last_seen > time - 600.0);
    }

    pub fn workers(&self) -> Vec<WorkerProgress> {
        self.0.values().map(|(worker, ..)| worker.clone()).collect()
    }
}
