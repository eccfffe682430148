//! Matches, tournaments, outside engines and tuning: the `match` and `tune` commands.

use std::process::Command;

use serde_json::json;

use crate::support::{Desk, PROGRAM, number, wait_until};

#[test]
fn a_match_repeats_on_any_threads_and_its_pgn_agrees() {
    let desk = Desk::new();
    let command = "match alphabeta random --games 30 --nodes 300 --seed 4";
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

/// A search by nodes repeats exactly, so players that search alike play the same game with either
/// colour. Two threads distribute their simulations differently from one, so they soon play
/// another.
#[test]
fn a_second_thread_changes_a_long_search_and_repeats_it() {
    let desk = Desk::new();
    let distinct_games = |players: &str, nodes: u32| {
        let terms = "--games 4 --max-plies 14 --threads 1 --seed 1";
        let played = desk.json(&format!("match {players} --nodes {nodes} {terms}"));
        assert_eq!(played["forfeits"], 0);
        number(&played["distinct_games"])
    };
    assert!(distinct_games("builtin@threads=2 builtin", 20_000) > 2.0);
    assert_eq!(distinct_games("builtin@threads=2 builtin@threads=2", 20_000), 2.0);
    // A small tree is searched by one thread, however many there are.
    assert_eq!(distinct_games("builtin@threads=2 builtin", 1200), 2.0);
}

#[test]
fn two_threads_count_every_visit_and_agree_with_one_on_the_value() {
    let desk = Desk::new();
    let [one, two] = [1, 2].map(|threads| {
        let command = format!("analyse --nodes 50000 --lines 99 --threads {threads}");
        desk.json(&command)["lines"].as_array().unwrap().clone()
    });
    assert_ne!(one, two);
    assert_eq!(two.iter().map(|line| number(&line["visits"])).sum::<f64>(), 50_000.0);
    let difference = number(&two[0]["score"]) - number(&one[0]["score"]);
    assert!(difference.abs() < 0.02, "{} and {}", one[0], two[0]);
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
    for (answer_to_go, complaint) in faults {
        let script = format!(
            "while read -r w _; do case $w in \
             uci) echo uciok;; isready) echo readyok;; go) {answer_to_go};; esac; done"
        );
        desk.write("engine.sh", script);
        let (text, notes) = desk.run(
            "match 'uci:sh engine.sh' random --variant chess --games 2 --movetime 1 --threads 1",
        );
        assert!(text.contains("forfeits: uci:sh engine.sh lost 2"), "{text}");
        assert!(
            text.contains("0 won, 0 drawn, 2 lost") && notes.matches(complaint).count() == 2,
            "{text}{notes}"
        );
    }
    desk.refuses("match uci:./absent random --nodes 1", "cannot be started");
}

/// An engine that logs what it hears, offers a variant once it has a `VariantPath`, and never has a
/// move.
const LOGGING_ENGINE: &str = r#"while read -r line; do
    echo "$line" >> heard.txt
    case $line in
        uci) echo "option name VariantPath type string"
             [ "$1" ] && echo "option name UCI_Variant type combo default chess var chess$more"
             echo uciok;;
        *VariantPath*) more=" var pawns";;
        isready) echo readyok;;
        go*) sleep "${2:-0}"; echo "bestmove 0000";;
    esac
done"#;

#[test]
fn an_engine_that_cannot_be_told_the_game_is_refused_unless_vouched_for() {
    let desk = Desk::new();
    desk.write("e.sh", LOGGING_ENGINE);
    let terms = "random --games 2 --nodes 1 --threads 1";
    desk.refuses(&format!("match 'uci:sh e.sh' {terms}"), "give --variant chess");
    desk.refuses(&format!("match 'uci:sh e.sh v' {terms}"), "does not offer the variant neo");
    desk.refuses(&format!("match 'uci:sh e.sh v@UCI_Variant=chess' {terms}"), "is told to play");
    let changed = "--variant chess --rule stalemate=loss";
    desk.refuses(&format!("match 'uci:sh e.sh' {terms} {changed}"), "cannot be told the rule");
    let vouched = desk.json(&format!("match 'uci:sh e.sh@vouch=true' {terms} {changed}"));
    assert_eq!(json!([vouched["forfeits"], vouched["forfeits_by_player"]]), json!([2, [2, 0]]));

    // Our own engine is told the rule. It would soon play an illegal move if it were not.
    let own = shlex::try_quote(&format!("uci:{PROGRAM}")).unwrap().into_owned();
    let told = desk.json(&format!("match {own} {terms} --rule phase_length=2"));
    assert_eq!(told["forfeits"], 0);
}

#[test]
fn an_engine_gets_its_options_first_and_a_fen_for_a_start_that_is_not_its_own() {
    let desk = Desk::new();
    desk.write("e.sh", LOGGING_ENGINE);
    desk.write("pawns.toml", "extends = 'chess'\nstart = '4k3/pppp4/8/8/8/8/PPPP4/4K3 w - - 0 1'");
    desk.run(
        "match 'uci:sh e.sh v@VariantPath=x' random --variant pawns.toml \
         --games 2 --nodes 1 --threads 1",
    );
    let heard = desk.read("heard.txt");
    assert!(heard.contains("value x\nuci\nsetoption name UCI_Variant value pawns\n"), "{heard}");
    assert!(heard.contains("position fen 4k3/pppp4/") && !heard.contains("startpos"), "{heard}");
}

#[test]
fn an_engine_plays_a_shuffled_game_by_its_chess960_option() {
    let desk = Desk::new();
    let terms = "random --games 2 --nodes 1 --threads 1";
    desk.write("plain.sh", LOGGING_ENGINE);
    desk.refuses(&format!("match 'uci:sh plain.sh' {terms} --variant chess960"), "does not offer");
    let option = "echo option name UCI_Chess960 type check default false; echo uciok";
    desk.write("e.sh", LOGGING_ENGINE.replace("echo uciok", option));
    for (engine, game, variant_option) in [
        ("e.sh", "chess960", ""),
        ("e.sh", "chess --rule shuffle=true", ""),
        ("e.sh v", "chess960", "setoption name UCI_Variant value chess\n"),
    ] {
        desk.delete("heard.txt");
        desk.run(&format!("match 'uci:sh {engine}' {terms} --variant {game}"));
        let heard = desk.read("heard.txt");
        let expected = format!("uci\n{variant_option}setoption name UCI_Chess960 value true\n");
        assert!(heard.starts_with(&expected) && heard.contains("position fen "), "{heard}");
    }
}

#[test]
fn clocks_are_sent_and_kept_and_each_move_is_noted() {
    let desk = Desk::new();
    desk.write("e.sh", LOGGING_ENGINE);
    desk.run(
        "match 'uci:sh e.sh v 0.1' random --variant chess --games 2 \
         --tc 40/0.05+0.002 --threads 1 --pgn slow.pgn",
    );
    let heard = desk.read("heard.txt");
    assert!(heard.contains("go wtime 50 winc 2 btime 50 binc 2 movestogo 40"), "{heard}");
    assert_eq!(desk.read("slow.pgn").matches("[Termination \"time forfeit\"]").count(), 2);

    let played = desk.json("match builtin@tc=2+0.01 random --games 2 --max-plies 12 --pgn g.pgn");
    assert_eq!(played["forfeits"], 0);
    let pgn = desk.read("g.pgn");
    let comments = pgn.split('{').skip(1).map(|rest| rest.split('}').next().unwrap());
    let is_scored =
        |note: &&str| note.starts_with(['+', '-']) && note.contains('/') && note.ends_with('s');
    assert!(comments.filter(is_scored).count() >= 4, "{pgn}");
    desk.refuses("match builtin random --tc fast", "10+0.1");
}

/// An engine that plays chess by moving one knight to and fro, and always gives the score `$1`.
const SHUFFLING_ENGINE: &str = r#"while read -r line; do
    case $line in
        uci) echo uciok;;
        isready) echo readyok;;
        position*) last=${line##* };;
        go*) echo "info depth 1 score $1"
             case $last in
                 g1f3) move=g8f6;; g8f6) move=f3g1;; f3g1) move=f6g8;; *) move=g1f3;;
             esac
             echo "bestmove $move";;
    esac
done"#;

#[test]
fn outside_engines_are_adjudicated_by_their_scores() {
    let desk = Desk::new();
    desk.write("e.sh", SHUFFLING_ENGINE);
    let play = |first: &str, second: &str, rule: &str| {
        let played = desk.json(&format!(
            "match \"uci:sh e.sh '{first}'\" \"uci:sh e.sh '{second}'\" --variant chess --nodes 1 \
             --games 2 --random-plies 0 --threads 1 --pgn g.pgn {rule}"
        ));
        ["wins", "draws", "losses", "adjudicated"].map(|key| played[key].as_u64().unwrap())
    };
    let resign = "--resign movecount=2,score=400";
    let two_sided = "--resign movecount=2,score=400,twosided=true";
    let draw = "--draw movenumber=2,movecount=1,score=10";
    assert_eq!(play("cp -400", "cp 0", resign), [0, 0, 2, 2]);
    assert_eq!(play("cp 0", "mate -3", resign), [2, 0, 0, 2]);
    assert_eq!(play("cp 30000", "cp -400", two_sided), [2, 0, 0, 2]);
    assert_eq!(play("cp 10", "cp -10", draw), [0, 2, 0, 2]);
    // These games go on until they are drawn by repetition.
    assert_eq!(play("cp -399", "cp 0", resign), [0, 2, 0, 0]);
    assert_eq!(play("cp -400", "cp 0", two_sided), [0, 2, 0, 0]);
    assert_eq!(play("cp 11", "cp 0", draw), [0, 2, 0, 0]);
    assert_eq!(desk.read("g.pgn").matches("[Termination \"adjudication\"]").count(), 8);
}

#[test]
fn resigning_shortens_a_nets_games_and_is_one_of_a_matchs_terms() {
    let desk = Desk::new();
    let command = "match builtin builtin@nodes=2 --nodes 60 --games 6 --seed 1 --threads 1";
    let resign = "--resign movecount=3,score=600,twosided=true";
    assert_eq!(desk.json(&format!("{command} --out whole"))["adjudicated"], 0);
    assert!(number(&desk.json(&format!("{command} {resign} --out short"))["adjudicated"]) > 0.0);
    assert!(desk.read("short/games.pgn").len() < desk.read("whole/games.pgn").len());
    desk.refuses(&format!("{command} --out short"), "resign");
    assert_eq!(desk.json(&format!("tune --nodes 8 --games 4 {resign}"))["games"], 4);
}

#[test]
fn time_cannot_lose_to_a_side_that_cannot_win() {
    let desk = Desk::new();
    desk.write("e.sh", LOGGING_ENGINE);
    // The engine overruns its clock in both games, once with the rook and once against it.
    let played = desk.json(
        "match 'uci:sh e.sh v 0.1@tc=0.05' random --variant chess --games 2 --random-plies 0 \
         --fen '4k3/8/8/8/8/8/8/R3K3 w - - 0 1' --threads 1 --pgn g.pgn",
    );
    assert_eq!(json!([played["draws"], played["losses"], played["forfeits"]]), json!([1, 1, 1]));
    let pgn = desk.read("g.pgn").replace('\n', " ");
    assert!(pgn.contains("{White ran out of time, but Black cannot win} 1/2-1/2"), "{pgn}");
}

#[test]
fn repeated_games_do_not_narrow_the_interval_or_end_an_sprt() {
    let desk = Desk::new();
    let command = "match builtin builtin@nodes=2 --nodes 20 --random-plies 0 --sprt 0,50";
    let [once, often] = [2, 60].map(|games| desk.json(&format!("{command} --games {games}")));
    assert!(often["games"] == 60 && often["sprt"]["accepted"].is_null(), "{often}");
    for end in 0..2 {
        assert!((number(&once["interval"][end]) - number(&often["interval"][end])).abs() < 1e-6);
    }
}

#[test]
fn a_whitewash_gives_a_bound_and_no_elo() {
    let desk = Desk::new();
    let command = "match random builtin --nodes 20 --games 20 --seed 1";
    let played = desk.json(command);
    assert_eq!(json!([played["losses"], played["elo"]]), json!([20, null]));
    assert!(played["elo_interval"][0].is_null(), "{played}");
    let (text, _) = desk.run(command);
    assert!(text.contains("score 0.0%, Elo -270 or less at 95%"), "{text}");

    let three = "match random builtin builtin@nodes=20 --nodes 20 --games 8 --seed 1";
    assert_eq!(desk.run(three).0.matches("Among these alone, Elo above builtin\n").count(), 1);
    let table = desk.json(three);
    let best = &table["ratings"][0];
    assert!(best["elo"].is_null() && best["elo_interval"][1].is_null(), "{table}");
}

#[test]
fn a_match_resumes_grows_and_keeps_to_its_terms() {
    let desk = Desk::new();
    let command = "match builtin alphabeta --nodes 20 --max-plies 80";
    let first = desk.json(&format!("{command} --games 6 --out m"));
    let saved = desk.read("m/games.pgn");
    let grown = desk.json(&format!("{command} --games 12 --out m"));
    assert_eq!(grown, desk.json(&format!("{command} --games 12 --seed {}", first["seed"])));
    // The moves' times show that the first games were not played again.
    let all = desk.read("m/games.pgn");
    assert!(all.starts_with(&saved) && all.matches("[Round ").count() == 12);
    assert_eq!(desk.json(&format!("{command} --games 6 --out m")), first);

    let files = desk.files("m");
    desk.refuses("match builtin alphabeta --nodes 21 --max-plies 80 --out m", "its limit");
    desk.refuses(&format!("{command} --search pvs --out m"), "its search");
    assert_eq!(desk.files("m"), files);
    std::fs::remove_file(desk.path("m/resume/games/0000000000.json")).unwrap();
    desk.refuses(&format!("{command} --out m"), "0000000000.json is missing");

    let test = "match alphabeta random --nodes 200 --sprt 0,50 --seed 1";
    assert!(desk.json(&format!("{test} --games 4 --out s"))["sprt"]["accepted"].is_null());
    assert_eq!(desk.json(&format!("{test} --out s")), desk.json(test));
}

#[test]
fn a_killed_match_gives_its_pgn_each_game_once() {
    let desk = Desk::new();
    let command = "match builtin alphabeta --nodes 300 --threads 1 --out m --pgn m.pgn";
    let first = desk.spawn(&format!("{command} --games 100000"));
    wait_until("it has games", || desk.path("m.pgn").metadata().is_ok_and(|pgn| pgn.len() > 0));
    drop(first);
    let games = desk.read("m.pgn").matches("[Round ").count();
    let chunks = desk.files("m/resume/games").into_values().flatten().collect::<Vec<_>>();
    let saved = String::from_utf8(chunks).unwrap().matches("[Round ").count();
    assert!(games <= saved, "{games} {saved}");
    desk.run(&format!("{command} --games {}", saved + 4));
    assert_eq!(desk.read("m.pgn"), desk.read("m/games.pgn"));
}

#[test]
fn a_match_that_died_while_adding_to_its_pgn_finishes_that() {
    let desk = Desk::new();
    let command = "match random random --games 4 --max-plies 30 --out m --pgn m.pgn";
    let earlier = "1. e4 *\n\n";
    desk.write("m.pgn", earlier);
    desk.run(command);
    let whole = desk.read("m.pgn");
    assert_eq!(whole, earlier.to_owned() + &desk.read("m/games.pgn"));
    let last_chunk = desk.files("m/resume/games").into_keys().next_back().unwrap();
    let number: u64 = last_chunk.file_stem().unwrap().to_str().unwrap().parse().unwrap();
    let start = whole.match_indices("[Event ").nth(2 * number as usize).unwrap().0;
    for length in [start, start + 1, whole.len() - 40, whole.len()] {
        desk.write("m.pgn", &whole[..length]);
        desk.write("m/resume/pgn.json", json!({ "pending": number, "format": 1 }).to_string());
        desk.run(command);
        assert_eq!(desk.read("m.pgn"), whole, "cut at {length}");
    }
}

#[test]
fn a_full_disk_leaves_no_half_game() {
    let desk = Desk::new();
    // A limit on the size of files fails a write halfway, as a full disk does.
    let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" match random random --max-plies 40 \
                  --games 2000 --pgn g.pgn";
    let mut shell = Command::new("sh");
    let ended = shell.args(["-c", script, PROGRAM]).current_dir(desk.path("")).output().unwrap();
    assert!(!ended.status.success());
    assert!(String::from_utf8_lossy(&ended.stderr).contains("cannot write g.pgn"), "{ended:?}");
    let pgn = desk.read("g.pgn");
    let read = desk.json("openings g.pgn");
    assert!(pgn.ends_with("\n\n") && number(&read["games"]) > 0.0);
    assert!(read["skipped"] == 0 && read["games"] == pgn.matches("[Event ").count());
}

#[test]
fn a_gauntlet_plays_from_a_book_and_counts_distinct_games() {
    let desk = Desk::new();
    desk.write("book.pgn", "[Variant \"Standard\"]\n\n1. e4 c5 *\n\n1. f3 e5 2. g4 Qh4# 0-1\n");
    let command = "match uniform uniform@nodes=5 uniform@nodes=9 --gauntlet --nodes 5 --games 4 \
                   --variant chess --openings book.pgn --max-plies 20 --pgn g.pgn --json";
    let (text, notes) = desk.run(command);
    let played: serde_json::Value = serde_json::from_str(&text).unwrap();
    assert!(notes.contains("book.pgn:5: the game is over there"), "{notes}");
    let distinct = |meeting: usize| played["meetings"][meeting]["distinct_games"].clone();
    assert_eq!(json!([played["games"], distinct(0), distinct(1)]), json!([8, 1, 2]));
    assert_eq!(desk.read("g.pgn").matches("1. e4 c5").count(), 8);
}

#[test]
fn the_search_follows_the_limit_unless_it_is_named() {
    let desk = Desk::new();
    let analyse = |flags: &str| desk.json(&format!("analyse --threads 1 --lines 2 {flags}"));
    let keys = |found: &serde_json::Value| found["lines"][1].as_object().unwrap().len();
    for (flags, search) in [
        ("--nodes 2000", "mcts"),
        ("--movetime 200", "pvs"),
        ("--movetime 200 --search mcts", "mcts"),
        ("--nodes 2000 --search PVS", "pvs"),
        ("--nodes 2000 --net builtin@search=pvs", "pvs"),
        ("--movetime 200 --net builtin@exploration=0.3", "mcts"),
    ] {
        let found = analyse(flags);
        assert_eq!((found["search"].as_str(), keys(&found)), (Some(search), 8), "{flags}");
    }
    desk.refuses("match builtin@search=pvs,growth=0.5 random --nodes 1", "a constant of mcts");
    desk.refuses("match builtin@aspirations=5 random --nodes 1", "did you mean \"aspiration\"");
}

#[test]
fn alpha_beta_over_the_net_beats_mcts_at_equal_cost() {
    // A node of PVS costs about half of a simulation.
    let command = "match builtin@search=pvs,nodes=8000 builtin@nodes=4000 --games 12 --seed 1";
    let played = Desk::new().json(command);
    assert!(number(&played["score"]) > 0.6, "{played}");
}

#[test]
fn tuning_repeats_and_gives_a_player_for_a_match() {
    let desk = Desk::new();
    let command = "tune --nodes 8 --games 60 --only growth,exploration --threads 1 --seed 1";
    let tuned = desk.json(command);
    assert_eq!(tuned, desk.json(command));
    let changed: Vec<_> = tuned["constants"].as_object().unwrap().keys().collect();
    assert_eq!(changed, ["exploration", "growth"]);
    let player = tuned["player"].as_str().unwrap();
    assert_eq!(desk.json(&format!("match {player} builtin --nodes 8 --games 2"))["games"], 2);
    desk.refuses("tune --movetime 5 --only growth", "constant of pvs");
}
