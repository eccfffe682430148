//! A run's newest games, divided into those to train on and those to score on.

use andernach_network::{LoadedNet, Loss, Net, Target};
use andernach_rules::{Game, Variant};
use andernach_search::Evaluator;
use andernach_store::{Games, Run, Targets};
use andernach_support::{Error, Observer, refuse};
use anyhow::Result;

use crate::PlayedShard;
use crate::config::Config;
use crate::training::{PreparedShard, checked_games};

/// One game in so many is held out. Whole games are, since a game's positions share its result.
const HELD_OUT_ONE_IN: usize = 10;
/// The held-out games are scored in this many blocks, whose spread gives an interval.
const BLOCKS: usize = 20;

pub struct Dataset {
    pub training: Vec<PlayedShard>,
    /// With the value targets of the run's own settings, so that all that are tried meet one test.
    held_out: Vec<PreparedShard>,
}

fn positions(shard: &PlayedShard) -> u64 {
    shard.targets.iter().map(|targets| targets.values.len() as u64).sum()
}

/// The newest shards that have targets, up to about so many positions.
fn newest_shards(run: &Run, wanted: u64, observer: &dyn Observer) -> Result<Vec<PlayedShard>> {
    let mut ids = run.shards()?;
    ids.sort_by_key(|id| id.sequence);
    let mut shards = Vec::new();
    let mut found = 0;
    while let Some(id) = ids.pop().filter(|_| found < wanted) {
        let with_targets = |games: Option<Games>| {
            let Some(games) = games else { return Ok(None) };
            Ok(run.targets(&games)?.map(|targets| PlayedShard { games, targets }))
        };
        match checked_games(run, &id).and_then(with_targets) {
            Ok(shard) => {
                found += shard.iter().map(positions).sum::<u64>();
                shards.extend(shard);
            }
            Err(damage @ Error::Damaged { .. }) => {
                observer.warn(&format!("{damage}; its games are left out"));
            }
            Err(error) => return Err(error.into()),
        }
    }
    Ok(shards)
}

impl Dataset {
    pub fn read(run: &Run, positions: u64, observer: &dyn Observer) -> Result<Dataset> {
        let settings = Config::stored(run)?.unwrap_or_default().learner;
        let mut dataset = Dataset { training: Vec::new(), held_out: Vec::new() };
        let mut count = 0;
        for PlayedShard { games: Games { header, games }, targets } in
            newest_shards(run, positions, observer)?
        {
            let (held_out, training): (Vec<_>, Vec<_>) =
                games.into_iter().zip(targets).partition(|_| {
                    count += 1;
                    count % HELD_OUT_ONE_IN == 0
                });
            let as_shard = |pairs: Vec<_>| {
                let (games, targets): (_, Vec<Targets>) = pairs.into_iter().unzip();
                PlayedShard { games: Games { header: header.clone(), games }, targets }
            };
            let PlayedShard { games, targets } = as_shard(held_out);
            dataset.held_out.push(PreparedShard::new(run.variant(), games, targets, &settings, 0));
            dataset.training.push(as_shard(training));
        }
        let least = HELD_OUT_ONE_IN * BLOCKS;
        if count < least {
            refuse!(
                "only {count} games with their values and policies were read from {}, and a screen \
                 needs {least}; train the run for longer, or raise --positions",
                run.location()
            );
        }
        Ok(dataset)
    }

    pub fn training_positions(&self) -> u64 {
        self.training.iter().map(positions).sum()
    }

    /// The net's losses on each block of held-out games, in the form in which it plays.
    pub fn score(&self, variant: &Variant, net: &Net) -> Vec<Loss> {
        let mut evaluator = LoadedNet::new(Some(net)).evaluator();
        let mut cursor = Game::new(variant);
        let mut losses = vec![Loss::default(); BLOCKS];
        let games = self.held_out.iter().flat_map(PreparedShard::whole_games);
        for (number, parts) in games.enumerate() {
            for part in parts {
                part.replay(&mut cursor, |game, target| {
                    losses[number % BLOCKS] += loss(&mut *evaluator, game, target);
                });
            }
        }
        losses
    }
}

/// One term of a Kullback–Leibler divergence.
fn divergence(target: f64, log_predicted: f64) -> f64 {
    if target > 0.0 { target * (target.ln() - log_predicted) } else { 0.0 }
}

/// The divergences of the net's value and policy from their targets. They are the cross-entropies
/// that training lowers, less the part that no net could remove, so a perfect fit scores 0.
fn loss(evaluator: &mut dyn Evaluator, game: &Game, target: Target) -> Loss {
    let logit = 2.0 * f64::from(evaluator.raw_value(game, &game.survey()));
    let log_sigmoid = |logit: f64| -(-logit).exp().ln_1p();
    let score = f64::from(target.value.score());
    let value =
        divergence(score, log_sigmoid(logit)) + divergence(1.0 - score, log_sigmoid(-logit));

    let mut moves = Vec::new();
    game.moves_into(&mut moves);
    let mut logits = vec![0.0; moves.len()];
    evaluator.policy(game, &moves, &mut logits);
    let log_total = logits.iter().map(|&logit| f64::from(logit).exp()).sum::<f64>().ln();
    let total_weight: f64 = target.policy.iter().map(|&(_, weight)| f64::from(weight)).sum();
    let mut policy = 0.0;
    for &(mv, weight) in target.policy {
        if let Some(place) = moves.iter().position(|&legal| legal == mv) {
            let log_prior = f64::from(logits[place]) - log_total;
            policy += divergence(f64::from(weight) / total_weight, log_prior);
        }
    }
    Loss { samples: 1, value, policy }
}

#[cfg(test)]
mod tests {
    use andernach_search::{Uniform, Value};

    use super::*;

    #[test]
    fn a_loss_is_the_distance_from_the_target() {
        let game = Game::new(&Variant::default());
        let moves = game.legal_moves();
        let even: Vec<_> = moves.iter().map(|&mv| (mv, 7)).collect();
        let of =
            |value, policy| loss(&mut Uniform, &game, Target { value, is_drawn: false, policy });
        let right = of(Value(0.0), &even);
        assert!(right.value.abs() < 1e-9 && right.policy.abs() < 1e-9);
        let wrong = of(Value(1.0), &even[..1]);
        assert!((wrong.value - 2f64.ln()).abs() < 1e-9);
        assert!((wrong.policy - 20f64.ln()).abs() < 1e-9);
    }
}
