//! Workers in processes of their own, which meet the learner only in the run's files.

use crate::support::{Desk, number, wait_until};

fn shards(desk: &Desk) -> usize {
    desk.files("r/games").len()
}

#[test]
fn remote_workers_alone_train_a_net_through_kills() {
    let desk = Desk::new();
    let worker = "worker --run r --threads 1";
    let learner = "train --run r --workers 0 --set budget.save_seconds=0.5";
    let killed_worker = desk.spawn(worker);
    let mut surviving_worker = desk.spawn(worker);
    let first = desk.spawn(&format!("{learner} --time 10m"));
    wait_until("both workers have uploaded", || {
        shards(&desk) > 8
            && desk
                .files("r/games")
                .keys()
                .filter(|name| name.ends_with("0000000001.games"))
                .count()
                == 2
    });
    drop((killed_worker, first));

    // With the learner away, a worker uploads only what there was room for.
    let before = shards(&desk);
    let run = andernach_store::Run::open(&desk.path("r")).unwrap();
    let heartbeats = || run.heartbeats().unwrap().values().sum::<u64>();
    let heard = heartbeats();
    wait_until("the worker has had time to upload more", || heartbeats() >= heard + 2);
    assert!(shards(&desk) <= before + 4);
    desk.run(&format!("{learner} --steps 600"));
    assert!(surviving_worker.0.wait().unwrap().success(), "a worker exits when the run ends");

    let status = desk.json(&format!("{learner} --steps 0"));
    assert_eq!(status["games"], desk.json("openings r --depth 1")["games"]);
    let workers = status["workers"].as_array().unwrap();
    assert!(
        workers.len() == 2
            && workers.iter().all(|worker| worker["name"].as_str().unwrap().starts_with("worker-"))
    );
    // The learner has trained on nearly all that was played, so the workers were held back.
    assert!(number(&status["samples"]) > 0.7 * number(&status["positions"]), "{status}");
    for opponent in ["random", "r/nets/0000000000.safetensors"] {
        assert!(
            number(
                &desk.json(&format!("match r {opponent} --games 100 --nodes 32 --seed 1"))["score"]
            ) > 0.85
        );
    }
}

#[test]
fn shards_of_old_nets_and_other_rules_are_counted_and_not_learned_from() {
    let desk = Desk::new();
    desk.run("train --run other --variant chess --steps 1 --threads 1");
    desk.run("train --run r --steps 1300 --threads 1 --set learner.batch=16");
    let store = |run: &str| andernach_store::Run::open(&desk.path(run)).unwrap();
    for (sequence, source) in (0..).zip(["r", "other"]) {
        let mut games = store(source)
            .games(&andernach_store::ShardId { worker: "local-0".into(), sequence: 0 })
            .unwrap()
            .unwrap();
        let targets = games.games.iter().map(|game| game.moves.len() - game.random_plies);
        let targets: Vec<_> = targets
            .map(|n| andernach_store::Targets {
                values: vec![0; n],
                counts: vec![0; n],
                policy: Vec::new(),
            })
            .collect();
        games.header.id = andernach_store::ShardId { worker: "late".into(), sequence };
        store("r").put_shard(&games, &targets).unwrap();
    }
    let window = desk.json("status r")["window"].clone();
    let status = desk.json("train --run r --workers 0 --steps 0");
    assert!(
        status["stale_shards"] == 1 && status["rejected_shards"] == 1 && status["window"] == window,
        "{status}"
    );
}

#[test]
fn a_worker_with_no_learner_says_so() {
    let desk = Desk::new();
    desk.run("train --run r --steps 1");
    desk.refuses("worker --run r --wait 1s", "no learner is training r");
}
