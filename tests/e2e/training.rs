//! Training from random weights, and what can be done with the run that it leaves.

use crate::support::{Desk, STORED_NET, number, trained};

#[test]
fn training_from_random_weights_beats_the_random_player_and_its_first_net() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    for opponent in ["random".into(), format!("{run}/nets/0000000000.safetensors")] {
        let result = desk.json(&format!("match {run} {opponent} --games 200 --nodes 32 --seed 1"));
        // Equal players would get so far less than once in 10²⁰ matches.
        assert!(number(&result["score"]) > 0.9, "{result}");
    }
}

#[test]
fn the_ladder_rates_alpha_beta_by_games_against_the_nets() {
    let desk = Desk::new();
    let run = shlex::split(&trained("neo-andernach")).unwrap().remove(0);
    desk.put_files("r", &desk.files(&run));
    let status = desk.json("train --run r --steps 100 --threads 1 --set rating.share=0.5");
    let ratings = status["ratings"].as_array().unwrap();
    let anchor = &ratings[0]["player"];
    assert!(ratings.len() >= 3 && ratings.iter().all(|it| it["above"] == *anchor), "{status}");
    assert!(ratings.iter().any(|it| it["player"] == "alphabeta at 1000 nodes"), "{status}");
}

#[test]
fn status_reports_every_phase() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    let status = desk.json(&format!("status {run}"));
    assert!(status["steps"] == 700 && number(&status["positions"]) > number(&status["games"]));
    assert!(number(&status["rating_seconds"]) < 0.1 * number(&status["cpu_seconds"]), "{status}");
    let phases = status["recent"]["phases"].as_array().unwrap();
    assert!(
        phases.len() == 3
            && phases
                .iter()
                .all(|phase| number(&phase["samples"]) > 0.0 && number(&phase["value_loss"]) < 0.7)
    );
    desk.refuses(
        &format!("analyse --net {run} --variant chess --nodes 1"),
        "it plays neo-andernach, not chess",
    );
}

#[test]
fn exported_games_give_the_same_openings_as_the_run() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    let exported = desk.json(&format!("export {run} --out games.pgn"));
    assert_eq!(exported["games"], desk.json(&format!("status {run}"))["games"]);
    let [direct, read] =
        [&*run, "games.pgn"].map(|source| desk.json(&format!("openings {source} --since 100")));
    assert!(direct["moves"] == read["moves"] && direct["history"] == read["history"]);
    // Three games in four start with a random move, which does not count.
    let chosen: f64 =
        direct["moves"].as_array().unwrap().iter().map(|mv| number(&mv["games"])).sum();
    assert!(
        number(&direct["filtered"]) > 0.0
            && (0.2..0.3).contains(&(chosen / number(&direct["games"])))
    );
}

#[test]
fn a_mistake_leaves_no_run_behind() {
    let desk = Desk::new();
    desk.write("run.toml", "[selfplay]\nsimulatons = 8\n");
    desk.refuses(
        "train run.toml --run r --steps 1",
        "run.toml:2: unknown key \"selfplay.simulatons\"; did you mean",
    );
    desk.refuses(
        "train --run r --steps 1 --set budget.memory_mb=50",
        "budget.memory_mb is 50, and this run needs",
    );
    desk.refuses("train --run r --time soon", "write a time such as");
    desk.refuses("train --run . --steps 1", "holds files but no run");
    assert_eq!(desk.files("").len(), 1);
}

#[test]
fn a_new_run_can_start_from_a_net() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    desk.run(&format!("train --run short --init {run} --rule phase_length=6 --steps 4"));
    assert!(
        number(&desk.json("match short random --games 40 --nodes 32 --seed 1")["score"]) > 0.85
    );
    assert_eq!(origin(&desk, "short").inherited, 700);

    // Chess is Neo-Andernach with no colour changes, and much of the net's skill carries over.
    let (_, notes) = desk.run(&format!("train --run other --init {run} --variant chess --steps 0"));
    assert!(notes.contains("carrying the net over from neo-andernach"), "{notes}");
    let result = desk.json("match other random --games 40 --nodes 32 --seed 1");
    assert!(number(&result["score"]) > 0.75, "{result}");

    let resnet = "--set network.kind=resnet --set network.blocks=1 --set network.channels=8";
    desk.run(&format!("train --run resnet --steps 0 {resnet}"));
    desk.refuses("train --run r --init resnet --variant chess --steps 4", "net does not fit");
}

fn origin(desk: &Desk, run: &str) -> andernach_network::Origin {
    let run = andernach_store::Run::open(&desk.path(run)).unwrap();
    andernach_players::checkpoints::newest(&run, &|_| {}).unwrap().origin
}

#[test]
fn many_threads_learn_from_every_game_and_stop_at_the_step() {
    let desk = Desk::new();
    let status = desk.json("train --run r --threads 8 --steps 250 --set selfplay.simulations=8");
    assert_eq!((&status["steps"], &status["samples"]), (&250.into(), &(250 * 1024).into()));
    // Only the games of the last moments are not yet learned from.
    assert!(number(&status["samples"]) > 0.75 * number(&status["positions"]), "{status}");
    assert_eq!(status["games"], desk.json("openings r --depth 1")["games"]);
}

#[test]
fn the_last_line_rates_the_last_net_against_that_of_half_its_steps() {
    let desk = Desk::new();
    let (text, _) =
        desk.run("train --run r --threads 1 --seed 1 --steps 150 --set rating.share=0.5");
    let last = text.trim_end().lines().last().unwrap();
    assert!(last.starts_with("The net gained +") && last.contains("from step 64 to 150"), "{text}");
    let gain = desk.json("status r")["gain"].clone();
    assert!(number(&gain["interval"][0]) > 0.0 && gain["step"] == 150, "{gain}");
}

#[test]
fn a_drawish_game_gets_more_search_unless_the_config_fixes_it() {
    let desk = Desk::new();
    let train = "train --variant super-andernach --threads 1 --seed 1 --steps 20";
    let simulations = |rest| number(&desk.json(&format!("{train} {rest}"))["simulations_per_move"]);
    assert!(simulations("--run free") > 24.0);
    assert_eq!(simulations("--run fixed --set selfplay.simulations=12"), 12.0);
}

#[test]
fn a_trained_net_gives_chances_that_add_up_to_its_score() {
    let desk = Desk::new();
    let run = trained("neo-andernach");
    for limit in ["--nodes 50", "--nodes 2000 --search pvs"] {
        let line = desk.json(&format!("analyse --net {run} {limit}"))["lines"][0].clone();
        let [win, draw, loss] = [0, 1, 2].map(|place| number(&line["wdl"][place]));
        assert!((win + draw + loss - 1.0).abs() < 1e-4 && (0.005..0.4).contains(&draw), "{line}");
        assert!((win + draw / 2.0 - number(&line["score"])).abs() < 1e-4, "{line}");
    }
    let without_draw_head = desk.json(&format!("analyse --net '{STORED_NET}' --nodes 50"));
    assert!(without_draw_head["lines"][0].get("wdl").is_none());
}

/// Runs the page's first file and its first commands, with less training and fewer games.
#[test]
fn the_manual_leads_from_an_empty_file_to_a_balance_report() {
    let desk = Desk::new();
    let page = include_str!("../../docs/variant-files.md");
    let block = |language: &str| {
        page.split(&format!("```{language}\n")).nth(1).unwrap().split("```").next().unwrap()
    };
    desk.write("gryphon-hill.toml", block("toml"));
    for line in block("sh").lines() {
        let command = line.strip_prefix("scripts/run ").unwrap();
        desk.run(
            &command.replace("--time 1m", "--steps 60").replace("--games 2000", "--games 100"),
        );
    }
    assert!(
        desk.read("reports/gryphon-hill/report.html").contains("<h1>Balance of gryphon-hill</h1>")
    );
    // The net and the report carry the definition.
    std::fs::remove_file(desk.path("gryphon-hill.toml")).unwrap();
    assert!(desk.run("variants runs/gryphon-hill").0.contains("G, the gryphon"));
    assert_eq!(desk.json("openings reports/gryphon-hill")["skipped"], 0);
    desk.run("train --run runs/gryphon-hill --steps 4");
}

#[test]
fn every_variant_trains_and_is_measured() {
    let desk = Desk::new();
    for variant in desk.json("variants")["variants"].as_array().unwrap() {
        let name = variant["name"].as_str().unwrap();
        desk.run(&format!("train --run run-{name} --variant {name} --steps 8"));
        let balance =
            desk.json(&format!("balance --net run-{name} --games 6 --nodes 8 --out report-{name}"));
        let openings = desk.json(&format!("openings report-{name} --out openings-{name}"));
        assert!(
            openings["games"] == 6
                && openings["rules"] == name
                && openings["draws"] == balance["draws"]
        );
        desk.run(&format!("show --pgn openings-{name}/openings.pgn"));
    }
}

/// How much is learned in a time depends on the machine. So `experiments` has the test that a sweep
/// finds the worse setting, by steps.
#[test]
fn a_sweep_gives_each_run_its_time_once() {
    let desk = Desk::new();
    let command = "sweep --out s --cpu-time 2s --try learner.rate=0 --games 10 --nodes 16 --seed 1";
    let result = desk.json(command);
    assert_eq!(result["ratings"].as_array().unwrap().len(), 2, "{result}");
    let files = desk.files("s");
    let manifests = files.keys().filter(|path| path.ends_with("run.json"));
    let runs: Vec<_> = manifests.map(|path| path.parent().unwrap().display()).collect();
    assert_eq!(runs.len(), 2);
    for run in runs {
        let status = desk.json(&format!("status s/{run}"));
        assert!(number(&status["cpu_seconds"]) > 1.9, "{status}");
    }
    assert_eq!(result, desk.json(command), "a second time it trains no more");
    desk.refuses(&format!("{command} --try learner.rate=0.0"), "is the same as learner.rate=0");
}

#[test]
fn a_resnet_trains_resumes_and_plays() {
    let desk = Desk::new();
    let settings = "kind=resnet blocks=1 channels=8"
        .split(' ')
        .map(|setting| format!("--set network.{setting} "))
        .collect::<String>();
    desk.run(&format!("train --run r --steps 40 --device cpu --set selfplay.simulations=2 --set learner.batch=64 --set selfplay.games=16 {settings}"));
    let status = desk.json("train --run r --steps 8");
    assert!(status["steps"] == 48 && number(&status["games"]) > 0.0);
    let priors = ["r", "r/nets/0000000000.safetensors"].map(|net| {
        desk.json(&format!("analyse --net {net} --nodes 30"))["lines"][0]["prior"].clone()
    });
    assert!(priors[0] != priors[1] && number(&priors[0]) > 0.0);
    desk.refuses("train --run r --steps 1 --device cuda:99", "there is no device \"cuda:99\" here");
}
