//! Comparing ways of training: `screen`, `sweep`, and the groups of inputs that they switch.

use andernach_network::Inputs;
use serde_json::json;

use crate::support::{Desk, number, trained};

fn inputs(desk: &Desk, run: &str) -> Inputs {
    let run = andernach_store::Run::open(&desk.path(run)).unwrap();
    andernach_players::checkpoints::newest(&run, &|_| {}).unwrap().architecture.inputs()
}

#[test]
fn a_screen_tells_settings_apart_by_their_losses_and_leaves_the_run_alone() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    let before = desk.files(&run);
    let command = format!(
        "screen --run {run} --steps 100 --positions 100000 --seed 1 --out nets \
         --try learner.rate=0 --try inputs.tactics=false --try network.blocks=2"
    );
    let result = desk.json(&command);
    let [base, frozen, blind, placebo] = [0, 1, 2, 3].map(|place| &result["settings"][place]);
    assert!(number(&frozen["value"]["change_interval"][0]) > 0.0, "{result}");
    assert!(number(&blind["policy"]["change_interval"][0]) > 0.0, "{result}");
    assert_eq!((&placebo["value"], &placebo["policy"]), (&base["value"], &base["policy"]));
    assert!(desk.files(&run) == before);
    let played =
        desk.json("match nets/0.safetensors nets/1.safetensors --games 40 --nodes 16 --seed 1");
    assert!(number(&played["score"]) > 0.7, "{played}");

    desk.write("nets/1.safetensors", "mine");
    desk.refuses_harmlessly(&command, "has changed since screen wrote it");
    desk.refuses(&format!("screen --run {run} --variant chess"), "has games of neo-andernach");
    desk.refuses(&format!("screen --run {run} --try learner.uses=2"), "try it with sweep");
    desk.refuses(&format!("screen --run {run} --try learner.rat=2"), "--try: unknown key");
    desk.run("train --run empty --steps 0");
    desk.refuses("screen --run empty", "train the run for longer");
}

#[test]
fn a_sweep_of_equal_steps_from_a_net_gives_a_verdict_only_across_repeats() {
    let desk = Desk::with_fixtures();
    let command = "sweep --out s --init run --try learner.uses=2 --games 4 --nodes 4 --seed 1";
    let alone = desk.json(&format!("{command} --steps 4"));
    let tried = &alone["settings"][1];
    assert_eq!((&tried["verdict"], &tried["elo_interval"]), (&json!("unknown"), &json!(null)));

    let result = desk.json(&format!("{command} --steps 8 --repeats 2"));
    let tried = &result["settings"][1];
    assert_eq!((number(&result["settings"][0]["steps"]), number(&tried["steps"])), (8.0, 8.0));
    let [low, high] = [0, 1].map(|end| number(&tried["elo_interval"][end]));
    assert!(low < 0.0 && 0.0 < high && tried["verdict"] == "unknown", "{result}");
    for (name, bytes) in desk.files("s").iter().filter(|(name, _)| name.iter().any(|n| n == "nets"))
    {
        let net = andernach_network::Net::decode(bytes).unwrap();
        assert!(net.origin.inherited > 0 && net.variant.is_named("tiny"), "{name:?}");
    }
    desk.refuses_harmlessly(&format!("{command} --steps 6"), "has had 8 steps");
    desk.refuses_harmlessly(
        &format!("{command} --steps 8 --set learner.batch=64"),
        "learner.batch from",
    );
    desk.refuses_harmlessly(
        &format!("{command} --steps 8").replace("--init run", "--variant variant.toml"),
        "differs in its init",
    );
}

#[test]
fn a_sweep_finds_the_setting_that_cannot_learn() {
    let result = Desk::new().json(
        "sweep --out s --steps 60 --repeats 3 --try learner.rate=0 --games 20 --nodes 16 --seed 1",
    );
    assert_eq!(result["settings"][1]["verdict"], "worse", "{result}");
}

#[test]
fn a_net_without_groups_keeps_its_run_and_gains_them_in_a_new_one_with_its_opinions_intact() {
    let desk = Desk::with_fixtures();
    desk.run("train --run run --steps 4 --threads 1");
    assert_eq!(inputs(&desk, "run"), Inputs::default());
    desk.refuses_harmlessly("train --run run --steps 4 --set inputs.pawns=true", "with --init run");

    desk.run("train --run more --init run --steps 0 --set inputs.pawns=false");
    assert_eq!(inputs(&desk, "more"), Inputs { pawns: false, ..Inputs::ALL });
    let opinion = |net| desk.json(&format!("analyse --net {net} --nodes 0"));
    assert_eq!(opinion("more"), opinion("run"));
}

#[test]
fn a_run_that_has_begun_takes_only_the_init_that_it_began_from() {
    let desk = Desk::with_fixtures();
    for _ in 0..2 {
        desk.run("train --run more --init run --steps 4 --threads 1");
    }
    assert_eq!(desk.json("status more")["steps"], 8);
    desk.refuses_harmlessly("train --run run --init more --steps 4", "has already begun");
    desk.run("train --run run --steps 4 --threads 1");
    desk.refuses_harmlessly("train --run more --init run --steps 4", "leave --init out");
}

#[test]
fn a_run_from_an_earlier_builtin_net_is_resumed_by_the_same_command() {
    let desk = Desk::with_fixtures();
    desk.run("train --run more --init run --steps 4 --threads 1");
    desk.warns("train --run more --init builtin --steps 4 --threads 1", "goes on where it was");
    assert_eq!(desk.json("status more")["steps"], 8);
    desk.refuses_harmlessly("train --run run --init builtin --steps 4", "has already begun");
}
