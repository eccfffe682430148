//! Whole studies, which really train.

use serde_json::{Value, json};

use crate::reports::BROKEN_GAME;
use crate::support::{Desk, number};

fn length(list: &Value) -> usize {
    list.as_array().unwrap().len()
}

#[test]
fn a_study_says_what_it_buys_and_resumes() {
    let desk = Desk::new();
    let command =
        "study --time 8s --out s --nets 2 --nodes 4,8 --compare 'andernach stalemate=loss'";
    assert!(desk.run(&format!("{command} --dry-run")).0.contains("2 nets of 1 s each"));
    assert!(desk.files("").is_empty());

    let study = desk.json(command);
    let [first, second] = [&study["findings"][0], &study["findings"][1]];
    assert!(second["rules"] == "andernach (stalemate=loss)" && second["balance"]["runs"] == 2);
    assert_eq!(length(&second["openings"]["forced"]["moves"]), 20);
    let lines = first["main_lines"]["lines"].as_array().unwrap();
    let leader = &first["openings"]["forced"]["moves"][0]["san"];
    assert!(lines.len() == 20 && lines[0]["first_move"] == *leader);
    assert!(lines.iter().any(|line| line["line"].as_str().unwrap().contains(" 10. ")));
    assert!(first["balance"]["warnings"].to_string().contains("steps of training are weak"));

    let curves = &first["curves"];
    let training = curves["training"].as_array().unwrap();
    let steps: Vec<f64> = training.iter().map(|point| number(&point["steps"])).collect();
    assert!(steps.len() > 1 && steps.is_sorted_by(|a, b| a < b), "{steps:?}");
    assert_eq!(curves["mcts"][2]["white_score"], first["balance"]["white_score"]);
    assert!(curves["pvs"][0]["search"] == "pvs" && curves["pvs"][0]["nodes"] == 16);
    let points = |finding: &Value| length(&finding["curves"]["training"]) + 3;
    assert_eq!(desk.read("s/curves.csv").lines().count(), 1 + points(first) + points(second));

    assert!(first["balance"]["conclusion"] == "unknown" && second["is_tweak"] == false);
    let markdown = desk.read("s/report.md");
    assert!(markdown.contains("**We cannot tell which rule set is the fairest"), "{markdown}");
    assert!(markdown.contains("- [How to open: neo-andernach](#how-to-open-neo-andernach)"));
    let advice = markdown.split("## How to open: neo-andernach\n\n").nth(1).unwrap();
    assert!(advice.lines().next().unwrap().contains(". The main line is 1. "), "{advice}");

    assert!(desk.read("s/report.md").contains("](plots/1.svg)"));
    assert!(desk.read("s/plots/1.svg").starts_with("<svg"));
    assert!(desk.read("s/report.html").contains("href=\"2-andernach/openings/report.html\""));
    assert_eq!(study, desk.json(command));
    desk.refuses_harmlessly(&command.replace("4,8", "4,9"), "differs in its nodes");
    desk.refuses(&format!("{command} --temperature 2 --dry-run"), "differs in its sampling");
    desk.refuses_harmlessly(&format!("{command} --init builtin"), "differs in its init");
    desk.refuses_harmlessly(&format!("{command} --variant chess"), "differs in its rules");
}

#[test]
fn a_study_trains_on_with_the_settings_and_the_net_that_it_began_with() {
    let desk = Desk::with_fixtures();
    let command = "study --variant variant.toml --init run --time 0.5s --nodes 400 --out s";
    let first = desk.json(&format!("{command} --nets 2 --set learner.uses=2"));
    let init = std::fs::read(desk.path("s/1-tiny/resume/init.safetensors")).unwrap();
    assert!(desk.files("run/nets").into_values().any(|net| net == init));
    desk.refuses_harmlessly(&format!("{command} --set learner.uses=3"), "differs in its settings");

    // A measured run is trained no more, even if it no longer knows how long it has trained.
    desk.delete("s/1-tiny/run-1/progress");
    let run = desk.files("s/1-tiny/run-1");
    // Main lines are not credited to other nets than those that found them.
    let name = "s/1-tiny/resume/lines.json";
    let mut lines: Value = serde_json::from_str(&desk.read(name)).unwrap();
    lines["checksums"] = json!(["0000000000000001", "0000000000000002"]);
    lines["lines"] = json!([]);
    desk.write(name, lines.to_string());
    let again = desk.json(&format!("{command} --nets 2"));
    assert_eq!(again["findings"][0]["main_lines"], first["findings"][0]["main_lines"]);
    assert!(desk.files("s/1-tiny/run-1") == run);

    desk.run(&format!("{command} --nets 3"));
    assert!(desk.read("s/1-tiny/run-3/config/0000000000.toml").contains("\nuses = 2.0\n"));
}

#[test]
fn a_study_takes_more_time_more_nets_and_other_rules() {
    let desk = Desk::with_fixtures();
    let study =
        |more: &str| desk.json(&format!("study --variant variant.toml --nodes 400 --out s {more}"));
    let nets = |study: &Value| study["findings"][0]["balance"]["nets"].as_array().unwrap().clone();
    let first = study("--time 0.5s --nets 2");
    let games = desk.read("s/1-tiny/balance/games.pgn");

    let longer = study("--time 0.9s --nets 2");
    assert_eq!(nets(&longer), nets(&first));
    let [before, after] =
        [&first, &longer].map(|it| number(&it["findings"][0]["balance"]["games"]));
    assert!(after >= 2.0 * before, "{before} {after}");
    let first_game = games.split("[Event").nth(1).unwrap();
    assert!(desk.read("s/1-tiny/balance/games.pgn").contains(first_game));

    let wider = study("--time 0.5s --nets 3 --compare stalemate=draw");
    assert!(nets(&wider).len() == 3 && nets(&wider).starts_with(&nets(&first)));
    assert!(length(&wider["findings"]) == 2 && wider["findings"][0]["main_lines"]["nets"] == 3);
    assert_eq!(wider, study("--time 0.5s --nets 2"), "a smaller command takes nothing away");
}

#[test]
fn twice_the_time_trains_the_same_runs_on_and_keeps_the_earlier_reports() {
    let desk = Desk::with_fixtures();
    let command = "study --variant variant.toml --init run --nets 2 --nodes 4 --out s";
    let first = desk.json(&format!("{command} --time 1s"));
    let earlier = desk.files("s/1-tiny/balance");
    let second = desk.json(&format!("{} --time 5s", command.replace("init run", "init ./run/")));
    desk.refuses(
        &format!("{} --time 5s", command.replace("init run", "init s/1-tiny/run-1")),
        "its init",
    );
    let steps = |study: &Value| number(&study["findings"][0]["balance"]["nets"][0]["step"]);
    assert!(second["round"] == 2 && steps(&second) > steps(&first));
    assert!(desk.files("s/1-tiny/balance") == earlier);
    assert_eq!(second["findings"][0]["balance"]["runs"], 2);
    let page = desk.read("s/report.html");
    for part in ["1-tiny/balance/report.html", "1-tiny/balance-2/report.html", "not independent"] {
        assert!(page.contains(part), "{part}");
    }
}

#[test]
fn a_forced_win_is_announced_before_any_training_and_does_not_mislead_the_plan() {
    let desk = Desk::new();
    desk.write("broken.toml", BROKEN_GAME);
    let forecast = desk.json("study --variant broken.toml --time 60s --nodes 60 --out s --dry-run");
    assert!(forecast["notes"][0].as_str().unwrap().ends_with("1. Zd5#"));
    // Free games take one ply, and forced ones a hundred times as many.
    let words: Vec<&str> = forecast["forecasts"][0].as_str().unwrap().split(' ').collect();
    let games = |place: usize| words[place].replace(',', "").parse::<f64>().unwrap();
    assert!(games(8) > 100.0 * games(18), "{words:?}");
}

#[test]
fn a_study_says_in_advance_when_it_cannot_buy_a_verdict() {
    let desk = Desk::new();
    let forecast = |flags: &str| desk.json(&format!("study --out s --dry-run {flags}"));
    let short = forecast("--time 1s --threads 1");
    assert!(short["doubt"] == "weak_nets" && short["nets"] == 3, "{short}");
    assert!(short["notes"][0].as_str().unwrap().contains("so give --time "));
    assert_eq!(forecast("--time 1s --init builtin")["doubt"], "shared_start");
    assert_eq!(forecast("--time 1s --sample-plies 8")["doubt"], "sampled");
}

#[test]
fn each_net_of_a_tweak_starts_from_its_own_net_of_the_first_set() {
    let desk = Desk::with_fixtures();
    let command = "study --variant variant.toml --nets 2 --nodes 4 --out s \
                   --compare 'start=1k1/1p1/3/1P1/1K1'";
    let study = desk.json(&format!("{command} --time 1s"));
    let [first, tweak] = [0, 1].map(|set| &study["findings"][set]);
    let ratio = number(&first["training_seconds"]) / number(&tweak["training_seconds"]);
    assert!(tweak["is_tweak"] == true && (ratio - 3.0).abs() < 1e-9);
    let folder = tweak["folder"].as_str().unwrap();
    for number in 1..=2 {
        let parent = desk.files(&format!("s/1-tiny/run-{number}/nets")).pop_last().unwrap().1;
        let init = desk.path(&format!("s/{folder}/resume/init-{number}.safetensors"));
        assert!(std::fs::read(init).unwrap() == parent);
    }
    assert_eq!(tweak["balance"]["doubt"], "shallow_search", "and not a shared start");
    // The parents have trained on by then, which must not stop their heirs.
    assert_eq!(desk.json(&format!("{command} --time 2s"))["round"], 2);
}
