//! A session in which something panics.

use andernach_network::{Net, Snapshot};
use andernach_rules::Variant;
use andernach_store::ShardId;

use super::*;
use crate::config::Changes;
use crate::training::bookmark::Bookmark;
use crate::training::{setup, train};

struct TestObserver {
    /// At its first update.
    panics: bool,
}

impl Observer for TestObserver {
    fn note(&self, _: &str) {}

    fn update(&self, _: f64, _: &dyn Fn() -> String) {
        assert!(!self.panics, "as this test intends");
    }
}

#[test]
fn a_panic_stops_the_run_and_leaves_it_resumable() {
    let folder = tempfile::tempdir().unwrap();
    let stop = AtomicBool::new(false);
    let plan = |steps| TrainingPlan {
        run: folder.path().into(),
        events: None,
        changes: Changes::default().for_run(&Variant::builtin("nachtmahr").unwrap(), 1),
        init: None,
        budget: Budget::Steps(steps),
        workers: 2,
        threads: 3,
    };
    let quiet = TestObserver { panics: false };
    let panicking = TestObserver { panics: true };

    // A net with fewer kinds of piece makes the workers look beyond its tables.
    let setup = setup::open(&plan(u64::MAX), &quiet).unwrap();
    let small = Variant::builtin("chess").unwrap();
    {
        let manifest = &setup.run.manifest;
        let config = &setup.config;
        let shared = Shared {
            run: &setup.run,
            selfplay: config.selfplay,
            learner: Learner::new(
                &manifest.variant,
                1,
                config.learner,
                Snapshot::of(&setup.first),
                0,
            ),
            ladder: Mutex::default(),
            net: Mutex::new(PublishedNet::new(&Net::random(&small, setup.first.architecture, 0))),
            intake: Mutex::new(Intake::new(&setup, Bookmark::default())),
            learners: 1,
            threads: 1,
            cpu: ProcessTime::now(),
            is_over: false.into(),
        };
        let first = ShardId { worker: "local-0".into(), sequence: 0 };
        let mut thread = TrainingThread::new(&shared, 0);
        thread.worker = Some(Worker::new(manifest, config.selfplay, first));
        assert!(thread.work().unwrap_err().to_string().contains("a worker panicked"));
        assert!(shared.is_over.load(Relaxed) && thread.worker.is_none());
    }

    let error = run(&plan(u64::MAX), &setup, &panicking, &stop).unwrap_err();
    assert!(error.to_string().contains("the learner panicked"));
    drop(setup);
    assert!(train(&plan(2), &quiet, &stop).unwrap().latest_progress().unwrap().totals.steps >= 2);
}
