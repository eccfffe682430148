//! Trains each setting's net with a run's own learner, on games that never change.

use std::ops::ControlFlow;
use std::sync::atomic::Ordering::Relaxed;

use andernach_network::{Net, Snapshot, device};
use andernach_store::Manifest;
use andernach_support::{Observer, in_order, lock, refuse};
use anyhow::Result;
use cpu_time::ThreadTime;

use super::dataset::Dataset;
use super::{Fitted, Screen, Screened};
use crate::PlayedShard;
use crate::config::Config;
use crate::training::Learner;

impl Screen<'_> {
    pub fn run(&self, observer: &dyn Observer) -> Result<Screened> {
        let manifest = Manifest::new(self.run.variant().clone(), self.seed);
        let mut starts = Vec::new();
        for config in self.configs {
            let net = config.first_net(&manifest, self.init)?;
            if let Some(fault) = device::fault(net.architecture) {
                refuse!("{fault}");
            }
            starts.push(net);
        }
        let dataset = Dataset::read(self.run, self.positions, observer)?;

        let count = self.configs.len();
        let fit = |_: &mut (), index: u64| {
            self.fit(&dataset, &self.configs[index as usize], &starts[index as usize])
        };
        let mut fitted = Vec::new();
        let flow = in_order(0..count as u64, &mut vec![(); self.threads], fit, |result| {
            match result {
                Ok(Some(one)) => fitted.push(one),
                Ok(None) => return ControlFlow::Break(Ok(())),
                Err(error) => return ControlFlow::Break(Err(error)),
            }
            observer
                .update(fitted.len() as f64 / count as f64, &|| format!("training {count} nets"));
            ControlFlow::Continue(())
        });
        flow.break_value().transpose()?;
        Ok(Screened { training_positions: dataset.training_positions(), fitted })
    }

    /// None if it was stopped.
    fn fit(&self, dataset: &Dataset, config: &Config, start: &Net) -> Result<Option<Fitted>> {
        let variant = self.run.variant();
        let learner =
            Learner::new(variant, self.seed, config.learner, Snapshot::of(start), self.steps);
        let mut account = lock(&learner.account);
        for PlayedShard { games, targets } in &dataset.training {
            account.replay.add(learner.prepare(games.clone(), targets.clone()));
        }
        account.credit = self.steps as f64 * f64::from(config.learner.batch);
        drop(account);

        let clock = ThreadTime::try_now()?;
        let mut loader = learner.loader();
        while learner.step(&mut loader)?.is_some() {
            if self.stop.load(Relaxed) {
                return Ok(None);
            }
        }
        let cpu_seconds = clock.elapsed().as_secs_f64();
        let net = learner.trainer.snapshot().net()?;
        Ok(Some(Fitted { losses: dataset.score(variant, &net), net, cpu_seconds }))
    }
}
