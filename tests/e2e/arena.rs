use serde_json::json;

use crate::support::{Desk, PROGRAM, number};

#[test]
fn a_match_repeats_on_any_threads_and_its_pgn_agrees() {
    let (desk, command) = (Desk::new(), "match alphabeta random --games 30 --nodes 300 --seed 4");
    let played = desk.json(&format!("{command} --threads 3 --pgn games.pgn"));
    assert_eq!(played, desk.json(&format!("{command} --threads 1")));
    assert!(number(&played["elo_interval"][0]) > 200.0, "{played}");
    let read = desk.json("openings games.pgn");
    assert_eq!(
        json!([read["games"], read["draws"], read["skipped"]]),
        json!([30, played["draws"], 0])
    );
}

#[test]
fn equal_players_split_each_pair_and_the_sprt_stops_early() {
    let desk = Desk::new();
    assert_eq!(
        desk.json("match uniform uniform --games 10 --nodes 20")["pentanomial"],
        json!([0, 0, 5, 0, 0])
    );
    let tested = desk.json("match alphabeta random --games 10000 --nodes 200 --sprt 0,50 --seed 1");
    assert!(tested["sprt"]["accepted"] == 50.0 && number(&tested["games"]) < 200.0, "{tested}");
    assert_eq!(desk.json("match random random --games 4 --max-plies 6 --seed 1")["unfinished"], 4);
}

#[test]
fn a_second_thread_does_not_spoil_a_short_search() {
    let played =
        Desk::new().json("match builtin@threads=2 builtin --nodes 1200 --games 24 --seed 1");
    assert!(2.0 * number(&played["wins"]) > number(&played["losses"]), "{played}");
}

#[test]
fn a_round_robin_orders_its_players() {
    let table = Desk::new()
        .json("match random alphabeta@nodes=3000 alphabeta@nodes=30 --games 20 --seed 1");
    let order: Vec<_> =
        table["ratings"].as_array().unwrap().iter().map(|rating| &rating["player"]).collect();
    assert_eq!(order, ["alphabeta@nodes=3000", "alphabeta@nodes=30", "random"]);
}

#[test]
fn an_outside_engine_plays_and_forfeits_for_its_faults() {
    let desk = Desk::new();
    let own = shlex::try_quote(&format!("uci:{PROGRAM}@Hash=4")).unwrap().into_owned();
    let fair = desk.json(&format!(
        "match {own} random --variant andernach --games 2 --nodes 200 --pgn fair.pgn"
    ));
    assert!(fair["games"] == 2 && !desk.read("fair.pgn").contains("infraction"));

    let faults = [
        ("exit", "exited before"),
        ("echo bestmove a1a1", "played an illegal move"),
        (":", "did not say \"bestmove\""),
    ];
    for (deed, complaint) in faults {
        let script = format!(
            "while read -r w _; do case $w in uci) echo uciok;; isready) echo readyok;; go) {deed};; esac; done"
        );
        desk.write("engine.sh", script);
        let (text, notes) =
            desk.run("match 'uci:sh engine.sh' random --games 2 --movetime 1 --threads 1");
        assert!(
            text.contains("0 won, 0 drawn, 2 lost") && notes.matches(complaint).count() == 2,
            "{text}{notes}"
        );
    }
    desk.refuses("match uci:./absent random --nodes 1", "cannot be started");
}
