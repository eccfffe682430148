//! The running figures behind a progress file.
//!
//! [`RecentStats`] sums the games and the losses between two saves. [`Backlog`] notices a learner
//! that cannot keep up, and [`WorkerRates`] tells how fast each worker's shards come in.

use std::collections::BTreeMap;

use andernach_network::Loss;
use andernach_rules::{ColorRule, Game, Outcome, Phase, Variant};
use andernach_store::{PhaseProgress, Recent, ShardHeader, WorkerProgress, now};

pub struct RecentStats {
    rules: Vec<ColorRule>,
    /// Under each rule.
    losses: Vec<Loss>,
    /// Of all the games together.
    plies: u64,
    /// The counts of results and endings. [`RecentStats::summary`] fills in the rest.
    recent: Recent,
}

fn mean(sum: f64, count: u64) -> Option<f64> {
    (count > 0).then(|| sum / count as f64)
}

impl RecentStats {
    pub fn new(variant: &Variant) -> RecentStats {
        let rules = variant.color_rules();
        let phase =
            |rule: &ColorRule| PhaseProgress { rule: rule.name().into(), ..Default::default() };
        let recent = Recent { phases: rules.iter().map(phase).collect(), ..Default::default() };
        RecentStats { losses: vec![Loss::default(); rules.len()], rules, plies: 0, recent }
    }

    pub fn add_game(&mut self, start: &Game, plies: usize, outcome: Option<Outcome>) {
        let recent = &mut self.recent;
        self.plies += plies as u64;
        let results = match outcome.map(|outcome| outcome.winner) {
            Some(Some(winner)) => winner.pick(&mut recent.white_wins, &mut recent.black_wins),
            Some(None) => &mut recent.draws,
            None => &mut recent.unfinished,
        };
        *results += 1;
        // An ending counts for the phase in which the last move was made.
        let last_ply = (start.ply() + plies as u32).saturating_sub(1);
        let last = Phase::at_ply(start.variant().options(), last_ply);
        let slot = self.rules.iter().position(|&rule| rule == last.rule).unwrap_or_default();
        let reason = outcome.map_or("unfinished", |outcome| outcome.reason.name());
        *recent.phases[slot].endings.entry(reason.into()).or_default() += 1;
    }

    pub fn add_losses(&mut self, losses: &[Loss]) {
        for (sum, &loss) in self.losses.iter_mut().zip(losses) {
            *sum += loss;
        }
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
pub fn neglected_phases(recent: &Recent) -> impl Iterator<Item = String> {
    let total: u64 = recent.phases.iter().map(|phase| phase.samples).sum();
    let least = total / (4 * recent.phases.len().max(1) as u64);
    recent.phases.iter().filter(move |phase| phase.samples < least).map(move |phase| {
        let share = 100.0 * phase.samples as f64 / total as f64;
        format!(
            "only {share:.1}% of the samples are from the {} phase, so the net may play it \
             badly",
            phase.rule
        )
    })
}

/// How often the learner has lately been so far behind that workers had to wait.
#[derive(Default)]
pub struct Backlog {
    /// A moving average over about [`Backlog::MEMORY`] observations.
    behind: f64,
}

impl Backlog {
    const MEMORY: f64 = 50.0;
    /// The share of the time above which the user is warned.
    const TOO_OFTEN: f64 = 0.3;

    pub fn observe(&mut self, is_behind: bool) {
        self.behind += (f64::from(is_behind) - self.behind) / Backlog::MEMORY;
    }

    pub fn warning(&self, learners: usize) -> Option<String> {
        (self.behind > Backlog::TOO_OFTEN).then(|| {
            format!(
                "the learner is the limit: workers wait for it {:.0}% of the time; raise \
                 selfplay.simulations, or give it enough cores and budget.memory_mb to learn on \
                 more than {learners} threads",
                100.0 * self.behind
            )
        })
    }
}

struct WorkerRate {
    progress: WorkerProgress,
    /// When its first shard was read, and the simulations in those after it.
    first_seen: f64,
    simulations: u64,
}

/// The workers whose shards were read lately, by name.
#[derive(Default)]
pub struct WorkerRates(BTreeMap<String, WorkerRate>);

impl WorkerRates {
    /// The seconds after which a silent worker is forgotten.
    const MEMORY: f64 = 600.0;

    pub fn add(&mut self, header: &ShardHeader, games: usize) {
        let name = &header.id.worker;
        let time = now();
        let worker = self.0.entry(name.clone()).or_insert_with(|| WorkerRate {
            progress: WorkerProgress { name: name.clone(), ..Default::default() },
            first_seen: time,
            simulations: 0,
        });
        let progress = &mut worker.progress;
        if progress.games > 0 {
            worker.simulations += header.simulations;
        }
        let seconds = time - worker.first_seen;
        progress.simulations_per_second =
            (seconds > 1.0).then(|| worker.simulations as f64 / seconds);
        progress.shards = header.id.sequence + 1;
        progress.games += games as u64;
        progress.last_seen = time;
        self.0.retain(|_, worker| worker.progress.last_seen > time - WorkerRates::MEMORY);
    }

    pub fn progress(&self) -> Vec<WorkerProgress> {
        self.0.values().map(|worker| worker.progress.clone()).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_lasting_backlog_is_warned_of() {
        let mut backlog = Backlog::default();
        for report in 0..500 {
            backlog.observe(report % 10 == 0);
        }
        assert_eq!(backlog.warning(4), None);
        for _ in 0..500 {
            backlog.observe(true);
        }
        assert!(backlog.warning(4).unwrap().contains("wait for it 100% of the time"));
    }
}
