//! Runs in a bucket, on a store that fails as S3's documents say it may.

use std::sync::Arc;
use std::time::Duration;

use andernach_store::{Bucket, Manifest, Run, Storage};

use crate::mock_s3::{Fault, MockS3};
use crate::support::Desk;

const RUN: &str = "s3://runs/a";

fn open(store: &MockS3) -> Bucket {
    Bucket::open_with(RUN, store.variables()).unwrap()
}

#[test]
fn a_bad_address_is_refused_before_any_request() {
    let store = MockS3::start();
    let cases = [
        ("s3://runs", "write s3://BUCKET/NAME"),
        ("s3://me:secret@runs/a", "error: an address must hold no credentials"),
    ];
    for (address, expected) in cases {
        let output = store.command(&Desk::new(), &format!("status {address}")).output().unwrap();
        let message = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && message.contains(expected), "{message}");
    }
    assert_eq!(store.count(""), 0);
}

#[test]
fn the_endpoint_for_s3_overrides_the_general_one() {
    let general = MockS3::start();
    let specific = MockS3::start();
    let desk = Desk::new();
    let mut status = general.command(&desk, &format!("status {RUN}"));
    status.env("AWS_ENDPOINT_URL_S3", &specific.endpoint).output().unwrap();
    assert_eq!(specific.count("GET a/run.json"), 1);
    assert_eq!(general.count(""), 0);
}

#[test]
fn a_write_is_repeated_after_each_passing_fault() {
    let store = MockS3::start();
    let bucket = open(&store);
    let faults = [
        Fault::Answer(409, "ConditionalRequestConflict"),
        Fault::Answer(400, "RequestTimeout"),
        Fault::Answer(503, "SlowDown"),
        // The write arrives, so the second try finds the key taken.
        Fault::HangUp,
    ];
    for (key, fault) in ["0", "1", "2", "3"].into_iter().zip(faults) {
        store.state().faults.push_back(("PUT a/games", fault));
        let key = format!("games/{key}");
        assert!(bucket.put(&key, b"ours").unwrap());
        assert_eq!(store.count(&format!("PUT a/{key}")), 2);
        assert!(!bucket.put(&key, b"another's").unwrap());
        assert_eq!(bucket.get(&key).unwrap().unwrap(), b"ours");
    }
}

#[test]
fn a_lasting_refusal_is_a_mistake_at_once() {
    let cases = [
        (400, "ExpiredToken", "renew AWS_SESSION_TOKEN"),
        (501, "NotImplemented", "conditional writes"),
        (403, "AccessDenied", "refuses access"),
        (403, "RequestTimeTooSkewed", "set the clock"),
        (301, "PermanentRedirect", "set AWS_REGION"),
        (404, "NoSuchBucket", "does not exist"),
        (400, "EntityTooLarge", "write s3://runs/a/x: it answers 400 Bad Request (EntityTooLarge)"),
    ];
    let store = MockS3::start();
    let bucket = open(&store);
    for (status, code, expected) in cases {
        // A second try would succeed.
        store.state().faults.push_back(("PUT a/x", Fault::Answer(status, code)));
        let error = bucket.put("x", b"").unwrap_err();
        assert!(error.is_mistake() && error.to_string().contains(expected), "{error}");
    }

    // The answer to a HEAD has no body to name the fault in.
    store.state().faults.push_back(("HEAD", Fault::Answer(400, "ExpiredToken")));
    let error = bucket.has("x").unwrap_err();
    assert!(error.is_mistake() && error.to_string().contains("AWS_SESSION_TOKEN"), "{error}");
}

#[test]
fn an_outage_is_waited_out_only_if_the_store_has_answered() {
    let store = MockS3::start();
    let bucket = open(&store);
    let outage = [("LIST", Fault::HangUp); 5];
    store.state().faults.extend(outage);
    assert_eq!(bucket.list("nets", "").unwrap(), []);

    store.state().faults.extend(outage);
    let error = Bucket::open_with(RUN, store.variables()).unwrap_err();
    assert!(!error.is_mistake() && error.to_string().contains("the network"), "{error}");
}

#[test]
fn a_store_that_overwrites_is_refused_before_anything_is_written() {
    let store = MockS3::start();
    store.state().ignores_if_none_match = true;
    store.state().objects.insert("a/x".into(), b"old".into());
    let bucket = open(&store);
    assert!(bucket.has("x").unwrap());
    assert_eq!(store.count("PUT"), 0, "a reader needs no right to write");

    let error = bucket.put("x", b"new").unwrap_err();
    assert!(error.is_mistake() && error.to_string().contains("overwrites"), "{error}");
    assert_eq!(store.state().objects, [("a/x".into(), b"old".into())].into());
}

#[test]
fn folder_markers_and_hidden_objects_are_not_files() {
    let store = MockS3::start();
    let add = |keys: &[&str]| {
        store.state().objects.extend(keys.iter().map(|&key| (key.into(), Vec::new())));
    };
    add(&["a/", "a/.keep"]);
    let bucket = Arc::new(open(&store));
    Run::create(bucket.clone(), Manifest::new(Default::default(), 1)).unwrap();

    add(&["a/games/", "a/games/1", "a/games/2", "a/games/w/", "a/games/w/3"]);
    let names = |after| {
        let objects = bucket.list("games", after).unwrap();
        objects.into_iter().map(|object| object.name).collect::<Vec<_>>()
    };
    assert_eq!(names(""), ["1", "2", "w"]);
    assert!(names("1").contains(&"2".into()) && !names("1").contains(&"3".into()));
}

#[test]
fn the_timeout_is_for_a_silence_and_not_for_a_whole_transfer() {
    let store = MockS3::start();
    store.state().objects.insert("a/net".into(), vec![7; 30]);
    let timeout = ("AWS_TIMEOUT".into(), "2s".into());
    let bucket = Bucket::open_with(RUN, store.variables().into_iter().chain([timeout])).unwrap();
    for (pause, tries) in [(Duration::from_millis(100), 1), (Duration::from_secs(3600), 2)] {
        store.state().log.clear();
        store.state().faults.push_back(("GET", Fault::Trickle(pause)));
        assert_eq!(bucket.get("net").unwrap().unwrap(), [7; 30]);
        assert_eq!(store.count("GET"), tries);
    }
}

#[cfg(feature = "torch")]
mod training {
    use std::io::read_to_string;
    use std::process::Stdio;
    use std::time::Instant;

    use andernach_store::{Beacon, Series};

    use super::*;
    use crate::support::{Running, wait_until};

    fn spawn(store: &MockS3, desk: &Desk, words: &str) -> Running {
        let mut command = store.command(desk, &format!("{words} --run {RUN} --threads 1"));
        Running(command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn().unwrap())
    }

    #[test]
    fn a_worker_outlasts_conflicts_and_seldom_lists() {
        let store = MockS3::start();
        let desk = Desk::new();
        let conflict = Fault::Answer(409, "ConditionalRequestConflict");
        store.state().faults.extend([("PUT a/targets/", conflict), ("PUT a/games/", conflict)]);
        let started = Instant::now();
        let mut worker = spawn(&store, &desk, "worker");
        let mut learner = spawn(&store, &desk, "train --workers 0 --steps 20");
        wait_until("the worker ends", || worker.0.try_wait().unwrap().is_some());
        assert!(worker.0.wait().unwrap().success());
        assert!(learner.0.wait().unwrap().success());
        assert!(store.state().faults.is_empty());

        // The bounds hold however slow the machine is: a worker lists only after two seconds of
        // silence or after four beacons at once. Each process also lists a few times as it starts.
        let seconds = started.elapsed().as_secs() as usize;
        assert!(store.count("LIST a/beacon/") <= seconds + 5);
        assert!(store.count("LIST a/workers/") <= seconds + 5);
    }

    #[test]
    fn a_worker_finds_a_beacon_past_those_that_it_missed() {
        let store = MockS3::start();
        let desk = Desk::new();
        assert!(spawn(&store, &desk, "train --steps 1").0.wait().unwrap().success());
        let run = Run::find(Arc::new(open(&store))).unwrap().unwrap();
        let mut worker = spawn(&store, &desk, "worker");
        wait_until("the worker has come", || store.count("PUT a/workers/") > 0);
        run.put_beacon(1000, &Beacon { has_ended: true, ..Beacon::default() }).unwrap();
        wait_until("the worker ends", || worker.0.try_wait().unwrap().is_some());
        assert!(worker.0.wait().unwrap().success());
    }

    #[test]
    fn a_learner_stops_when_another_is_far_ahead() {
        let store = MockS3::start();
        let desk = Desk::new();
        let mut learner = spawn(&store, &desk, "train --workers 0 --time 2m");
        wait_until("it signals", || store.count("PUT a/beacon/") > 1);
        let run = Run::find(Arc::new(open(&store))).unwrap().unwrap();
        run.put_beacon(1000, &Beacon::default()).unwrap();
        // The other would have deleted all older beacons.
        wait_until("it stops", || {
            for number in run.numbers(Series::Beacons).unwrap().into_iter().filter(|&n| n < 1000) {
                run.delete(Series::Beacons, number).unwrap();
            }
            learner.0.try_wait().unwrap().is_some()
        });
        let message = read_to_string(learner.0.stderr.take().unwrap()).unwrap();
        assert!(message.contains("another trainer has taken over"), "{message}");
    }
}
