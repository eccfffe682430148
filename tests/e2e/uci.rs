//! Our UCI engine, driven through its input and output as a GUI would.

use std::io::{BufRead, BufReader, Lines, Write};
use std::process::ChildStdout;

use crate::support::{Desk, Running, STORED_NET};

struct Gui {
    engine: Running,
    output: Lines<BufReader<ChildStdout>>,
    desk: Desk,
}

impl Gui {
    fn start(words: &str) -> Gui {
        let desk = Desk::new();
        let mut engine = desk.spawn(words);
        let output = BufReader::new(engine.0.stdout.take().unwrap()).lines();
        Gui { engine, output, desk }
    }

    /// The lines up to and with the one that starts with `last`.
    fn ask(&mut self, commands: &str, last: &str) -> Vec<String> {
        writeln!(self.engine.0.stdin.as_ref().unwrap(), "{commands}").unwrap();
        let mut lines: Vec<String> = Vec::new();
        while !lines.last().is_some_and(|line| line.starts_with(last)) {
            lines.push(self.output.next().expect("the engine is alive").unwrap());
        }
        lines
    }
}

#[test]
fn with_no_arguments_it_speaks_uci_in_any_order() {
    let mut gui = Gui::start("");
    assert!(
        gui.ask("stop\r\n\ngo nodes 50", "bestmove").iter().any(|line| line.contains(" nodes 50 "))
    );
    assert!(
        gui.ask("uci", "uciok")
            .iter()
            .any(|line| line.contains("UCI_Variant") && line.contains(" var antiandernach"))
    );
    let mate = "setoption name UCI_Variant value chess\nposition startpos moves f2f3 e7e5 g2g4\ngo wtime 60000 btime 60000";
    let lines = gui.ask(mate, "bestmove");
    assert!(
        lines[lines.len() - 2].contains("score mate 1")
            && lines[lines.len() - 1] == "bestmove d8h4",
        "{lines:?}"
    );
    assert_eq!(
        gui.ask("position startpos moves f2f3 e7e5 g2g4 d8h4\ngo movetime 5", "bestmove"),
        ["bestmove 0000"]
    );
}

#[cfg(feature = "torch")]
#[test]
fn a_game_with_no_net_is_played_at_once_and_learned_meanwhile() {
    let mut gui = Gui::start("uci");
    let lines = gui.ask("setoption name UCI_Variant value 5check\ngo movetime 1", "bestmove");
    assert!(lines[0].contains("learned while it is played"), "{lines:?}");
    let mut heard = String::new();
    crate::support::wait_until("the lesson has ended", || {
        heard += &gui.ask("isready", "readyok").concat();
        heard.contains("learned 5check")
    });
    assert!(heard.contains("info string learning 5check"), "{heard}");
    let again = "setoption name UCI_Variant value chess\nsetoption name UCI_Variant value 5check";
    assert_eq!(gui.ask(&format!("{again}\nisready"), "readyok"), ["readyok"]);
}

#[test]
fn the_variant_chooses_from_a_list_of_nets() {
    let shipped = |name| format!("{}/nets/{name}.safetensors", env!("CARGO_MANIFEST_DIR"));
    let mut gui = Gui::start("uci");
    let mut value = |list: &str| {
        let lines =
            gui.ask(&format!("setoption name EvalFile value {list}\neval\nisready"), "readyok");
        lines.into_iter().find(|line| line.contains(" value ")).unwrap()
    };
    // This net brings its game along, and is the only one that can play it.
    let stored = value(STORED_NET);
    assert_eq!(value(&format!("{STORED_NET}:{}", shipped("amiral"))), stored);
    let amiral = value(&format!("{}; {STORED_NET}", shipped("amiral")));
    assert_ne!(amiral, stored);

    let choose = "setoption name UCI_Variant value tiny\neval\nisready";
    assert_eq!(gui.ask(choose, "readyok")[0], stored);
}

#[test]
fn an_infinite_search_answers_while_it_runs() {
    let mut gui = Gui::start("uci");
    let options = "setoption name Hash value 4\nsetoption name Threads value 2\nsetoption name multipv value 3";
    gui.ask(&format!("{options}\ngo infinite searchmoves a2a3 h2h3"), "info depth");
    assert!(
        gui.ask("debug on\nhello\nisready\n", "readyok")
            .iter()
            .all(|line| !line.starts_with("bestmove"))
    );
    let lines = gui.ask("stop", "bestmove");
    assert!(
        lines.iter().any(|line| line.contains("multipv 2"))
            && !lines.iter().any(|line| line.contains("multipv 3"))
    );
    assert!(["bestmove a2a3", "bestmove h2h3"].contains(&&*lines[lines.len() - 1]));
    // The end of the input ends the search too.
    gui.ask("go infinite", "info depth");
    drop(gui.engine.0.stdin.take());
    assert!(
        gui.output.last().unwrap().unwrap().starts_with("bestmove")
            && gui.engine.0.wait().unwrap().success()
    );
}

#[test]
fn faults_are_reported_and_no_move_is_guessed() {
    let mut gui = Gui::start("uci");
    let text = gui
        .ask("setoption name Hash value lots\nposition startpos moves e2e5\ngo nodes 5", "bestmove")
        .join("\n");
    assert!(
        text.contains("Hash is \"lots\"")
            && text.contains("\"e2e5\" is illegal")
            && text.ends_with("bestmove 0000"),
        "{text}"
    );
    assert!(!gui.ask("position startpos\ngo nodes 5", "bestmove").concat().ends_with("0000"));
}

#[test]
fn a_baseline_can_play_in_place_of_the_net() {
    let mut gui = Gui::start("uci --player alphabeta --variant chess");
    assert_eq!(
        gui.ask("position startpos moves f2f3 e7e5 g2g4\ngo nodes 2000", "bestmove"),
        ["bestmove d8h4"]
    );
}

#[test]
fn the_baselines_obey_stop_infinite_searchmoves_and_quit() {
    for player in ["alphabeta", "random"] {
        let mut gui = Gui::start(&format!("uci --player {player}"));
        assert_eq!(gui.ask("go infinite searchmoves h2h3\nisready", "readyok"), ["readyok"]);
        assert_eq!(gui.ask("stop", "bestmove"), ["bestmove h2h3"]);
        gui.ask("go movetime 100000000\nquit", "bestmove");
        assert!(gui.engine.0.wait().unwrap().success());
    }
}

#[test]
fn a_bad_go_is_not_searched() {
    let mut gui = Gui::start("uci");
    for bad in ["nodes", "nodes x", "depth -1", "mate 0", "btime 5", "nodes 9 searchmoves e2e5"] {
        let lines = gui.ask(&format!("go {bad}"), "bestmove");
        assert!(
            lines[0].starts_with("info string error") && lines[1] == "bestmove 0000",
            "{lines:?}"
        );
    }
}

#[test]
fn go_mate_respects_its_count_and_go_perft_and_eval_answer() {
    let mut gui = Gui::start("uci --variant chess");
    assert_eq!(gui.ask("go perft 3", "Nodes").last().unwrap(), "Nodes searched: 8902");
    let evaluated = gui.ask("eval\nisready", "readyok");
    let policy = evaluated.iter().filter(|line| line.starts_with("info string policy"));
    let policy: Vec<f64> =
        policy.map(|line| line.rsplit(' ').next().unwrap().parse().unwrap()).collect();
    assert!(policy.len() == 20 && (policy.iter().sum::<f64>() - 1.0).abs() < 0.01);
    assert!(evaluated.concat().contains("info string value "));

    let found = gui.ask("position fen kbK5/pp6/1P6/8/8/8/8/R7 w - - 0 1\ngo mate 2", "bestmove");
    assert!(found[0].contains("score mate 2") && found[1] == "bestmove a1a6", "{found:?}");
    let none = gui.ask("go mate 1", "bestmove").concat();
    assert!(none.contains("there is no mate in 1") && !none.contains("score mate"), "{none}");
}

#[test]
fn it_ponders_until_the_hit_and_names_the_reply() {
    let mut gui = Gui::start("uci");
    let words = |lines: Vec<String>| lines.last().unwrap().split(' ').count();
    assert_eq!(words(gui.ask("go depth 4", "bestmove")), 2);
    assert_eq!(words(gui.ask("setoption name Ponder value true\ngo depth 4", "bestmove")), 4);
    for ending in ["ponderhit", "stop"] {
        // Lines come only after 30 ms, when its time would be long gone.
        let pondered = gui.ask("go ponder movetime 5", "info depth");
        assert!(!pondered.concat().contains("bestmove"));
        assert!(gui.ask(ending, "bestmove").last().unwrap().contains(" ponder "));
    }
}

#[test]
fn a_bridges_options_are_taken_and_standard_is_chess() {
    let mut gui = Gui::start("uci");
    let offered = gui.ask("uci", "uciok").join("\n");
    let mut commands = String::new();
    for (name, value) in [
        ("SyzygyPath", "./syzygy/"),
        ("UCI_ShowWDL", "true"),
        ("UCI_Chess960", "true"),
        ("UCI_Variant", "standard"),
        ("Move Overhead", "100000000"),
    ] {
        assert!(
            offered.contains(&format!("option name {name} type"))
                && offered.contains("var standard")
        );
        commands += &format!("setoption name {name} value {value}\n");
    }
    let castling =
        "position fen r3k2r/8/8/8/8/8/8/R3K2R w KQkq - 0 1 moves e1a1\ngo nodes 9 searchmoves e8h8";
    let lines = gui.ask(&(commands + castling), "bestmove");
    assert_eq!(lines.concat().matches("error").count(), 1, "only the overhead is wrong: {lines:?}");
    assert_eq!(lines.last().unwrap(), "bestmove e8h8");
}

#[test]
fn lines_have_thousandths_of_win_draw_and_loss_when_asked() {
    let mut gui = Gui::start("uci");
    assert!(!gui.ask("go nodes 50", "bestmove").concat().contains(" wdl "));
    let lines = gui.ask("setoption name UCI_ShowWDL value true\ngo nodes 50", "bestmove");
    let words = lines[lines.len() - 2].split(' ').skip_while(|&word| word != "wdl");
    let wdl: Vec<u32> = words.skip(1).take(3).map(|word| word.parse().unwrap()).collect();
    assert!(wdl.iter().sum::<u32>() == 1000 && !wdl.contains(&0), "{lines:?}");
    assert!(!lines.concat().contains("info string"), "{lines:?}");
}

#[test]
fn a_net_with_no_draw_head_says_that_it_has_no_wdl() {
    let mut gui = Gui::start("uci");
    gui.ask(&format!("setoption name EvalFile value {STORED_NET}\nisready"), "readyok");
    let lines = gui.ask("setoption name UCI_ShowWDL value true\ngo nodes 50", "bestmove").concat();
    assert!(lines.contains("lines have no wdl") && !lines.contains(" wdl "), "{lines}");
}

#[test]
fn a_set_overhead_comes_off_a_movetime() {
    let mut gui = Gui::start("uci");
    let lines = gui.ask("setoption name Move Overhead value 10000\ngo movetime 10000", "bestmove");
    let nodes = lines[0].split(' ').skip_while(|&word| word != "nodes").nth(1).unwrap();
    assert!(nodes.parse::<u64>().unwrap() < 100, "{lines:?}");
}

#[test]
fn a_level_searches_by_mcts_only_where_that_is_the_stronger() {
    // Past the opening, in which a level varies its moves.
    let position = "position startpos moves d2d4 d7d5 e2e4 f7f5 c2c4 e7e6 f2f4 c7c5";
    let best_line = |option: &str, limit: &str| {
        let commands = format!("setoption name {option}\n{position}\ngo {limit}");
        let lines = Gui::start("uci --seed 1").ask(&commands, "bestmove");
        lines[lines.len() - 2].split_once(" pv ").unwrap().1.to_string()
    };
    for (level, limit, search, other, nodes) in [
        (5, "movetime 100000", "mcts", "pvs", "nodes 400"),
        (6, "movetime 100000", "pvs", "mcts", "nodes 5000"),
        // The user's own limit on nodes is still one on simulations.
        (6, "nodes 9000", "mcts", "pvs", "nodes 5000"),
    ] {
        let line = best_line(&format!("Level value {level}"), limit);
        assert_eq!(line, best_line(&format!("Search value {search}"), nodes), "{level}, {limit}");
        assert_ne!(line, best_line(&format!("Search value {other}"), nodes), "{level}, {limit}");
    }
}

#[test]
fn options_choose_the_net_the_variant_the_level_and_the_search() {
    let mut gui = Gui::start("uci");
    let file = gui.desk.path("two  spaces.toml");
    std::fs::write(
        &file,
        "extends = 'chess'\nname = 'duel'\nstart = '4k3/8/8/8/8/8/P7/4K3 w - - 0 1'",
    )
    .unwrap();
    let mut answer = |commands: &str, last: &str| gui.ask(commands, last).join("\n");
    let net = concat!(env!("CARGO_MANIFEST_DIR"), "/nets/amiral.safetensors");
    let amiral = answer("setoption name UCI_Variant value amiral\neval\nisready", "readyok");
    let mut other = Gui::start("uci");
    let loaded =
        other.ask(&format!("setoption name EvalFile value {net}\neval\nisready"), "readyok");
    assert_eq!(loaded.join("\n"), amiral);
    let fixed =
        format!("setoption name EvalFile value absent\nsetoption name EvalFile value {net}");
    assert!(answer(&format!("{fixed}\nisready"), "readyok").contains("there is no net"));

    assert!(
        answer("setoption name Level value 5\ngo movetime 100000", "bestmove")
            .contains(" nodes 400 ")
    );
    let by_depth = answer(
        "setoption name Level value 8\nsetoption name Search value pvs\ngo depth 2 nodes 99999",
        "bestmove",
    );
    assert!(by_depth.contains("info depth 2 ") && !by_depth.contains("nodes 99999"));

    let offered =
        answer(&format!("setoption name VariantPath value {}\nuci", file.display()), "uciok");
    assert!(offered.contains(" var duel"), "{offered}");
    assert!(answer("position startpos\ngo perft 1", "Nodes").ends_with("searched: 7"));
}

#[test]
fn no_legal_move_is_withheld() {
    let mut gui = Gui::start("uci --variant anti-andernach");
    let position = "position startpos moves e2e4 e7e5 e1e2 e8e7 h2h4 h7h5 e2e3 d7d5";
    let commands = format!("setoption name MultiPV value 500\n{position}\ngo depth 1");
    assert!(gui.ask(&commands, "bestmove").iter().any(|line| line.contains(" pv d5d6")));
}

#[test]
fn a_net_or_a_game_that_cannot_be_loaded_ends_the_engine_before_it_plays() {
    for (option, command) in [
        ("EvalFile value absent", "isready"),
        ("EvalFile value absent", "go nodes 1"),
        ("UCI_Variant value atomik", "isready"),
        ("VariantPath value absent.ini", "isready"),
        ("Rules value stalemate=los", "go nodes 1"),
    ] {
        let mut gui = Gui::start("uci");
        gui.ask(&format!("setoption name {option}\n{command}"), "info string error");
        drop(gui.engine.0.stdin.take());
        assert_eq!(gui.output.count(), 0, "{option}");
        assert_eq!(gui.engine.0.wait().unwrap().code(), Some(2), "{option}");
    }
}

#[test]
fn unknown_words_are_ignored() {
    let mut gui = Gui::start("uci");
    let lines = gui.ask("# go nodes 3\njoho go byoyomi 100 nodes 7", "bestmove");
    assert!(lines[0].starts_with("info string ignoring the unknown word \"byoyomi\""), "{lines:?}");
    assert!(lines[lines.len() - 2].contains(" nodes 7 "), "{lines:?}");
    let lines = gui.ask("go searchmoves h2h3 byoyomi 100 nodes 7", "bestmove");
    assert_eq!(lines.last().unwrap(), "bestmove h2h3");
}

#[test]
fn chess960_is_chess_with_an_option() {
    let mut gui = Gui::start("uci");
    gui.ask("setoption name UCI_Chess960 value true\nisready", "readyok");
    let board = "bqnnrkrb/pppppppp/8/8/8/8/PPPPPPPP/BQNNRKRB";
    for variant in ["chess", "atomic", "crazyhouse", "fischerandom"] {
        gui.ask(&format!("setoption name UCI_Variant value {variant}\nisready"), "readyok");
        for rights in ["KQkq", "GEge"] {
            let position = format!("position fen {board} w {rights} - 0 1");
            let lines = gui.ask(&format!("{position}\ngo perft 1"), "Nodes");
            assert!(lines.contains(&"f1g1: 1".into()), "{variant}: {lines:?}");
            assert_eq!(lines.last().unwrap(), "Nodes searched: 21");
            let reply =
                gui.ask(&format!("{position} moves f1g1\ngo nodes 9 searchmoves f8g8"), "best");
            assert_eq!(reply.last().unwrap(), "bestmove f8g8");
            assert!(!reply.concat().contains("info string"), "{reply:?}");
        }
    }
}

#[cfg(feature = "torch")]
#[test]
fn a_net_of_fischerandom_plays_when_a_bridge_asks_for_chess960() {
    let mut gui = Gui::start("uci");
    gui.desk.run("train --run shuffled --variant fischerandom --steps 1 --threads 1 --seed 1");
    let own = gui.ask("setoption name EvalFile value shuffled\neval\nisready", "readyok");
    let bridged = "setoption name UCI_Variant value chess\nsetoption name UCI_Chess960 value true";
    assert_eq!(gui.ask(&format!("{bridged}\neval\nisready"), "readyok"), own);
}

#[test]
fn a_position_is_taken_as_bridges_send_it() {
    let mut gui = Gui::start("uci --variant chess");
    let mut count = |commands: &str| gui.ask(&format!("{commands}\ngo perft 1"), "Nodes").pop();
    let searched = |moves: u32| Some(format!("Nodes searched: {moves}"));
    assert_eq!(count("position fen 8/1K6/3k4/8/8/8/8/8 b - - 1 14"), searched(6));
    let repeated = "g1f3 g8f6 f3g1 f6g8 g1f3 g8f6 f3g1 f6g8";
    assert_eq!(count(&format!("position startpos moves {repeated}")), searched(20));
    let late_castling = "setoption name UCI_Chess960 value true\n\
                         position fen k7/8/8/8/8/8/8/4K2R w K - 100 90 moves e1h1";
    assert_eq!(count(late_castling), searched(3));
    let suicide = "setoption name UCI_Variant value suicide\n\
                   position fen rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1";
    assert_eq!(count(suicide), searched(20));
}

#[test]
fn go_mate_counts_as_analyse_does_and_keeps_to_its_nodes() {
    let mut gui = Gui::start("uci --variant antichess");
    let fen = "8/8/1B6/8/8/8/8/q7 w - - 0 1";
    let lines = gui.ask(&format!("position fen {fen}\ngo mate 1"), "bestmove");
    assert!(lines[lines.len() - 2].contains("score mate 1 "), "{lines:?}");
    let solved = gui.desk.json(&format!("analyse --variant antichess --fen '{fen}' --mate 1"));
    assert_eq!(solved["mate"], 1);

    let lines = gui.ask("position startpos\ngo mate 40 nodes 100", "bestmove");
    assert!(lines[lines.len() - 2].contains(" nodes 50 "), "{lines:?}");
}

#[test]
fn an_ini_file_adds_variants_and_the_catalogue_is_offered() {
    let mut gui = Gui::start("uci");
    gui.desk.write("games.ini", "[coffee:crazyhouse]\nmustCapture = true\n");
    let introduction = gui.ask("setoption name VariantPath value games.ini\nuci", "uciok").concat();
    assert!(introduction.contains(" var coffee ") && introduction.contains(" var atomic "));
    let forced = "setoption name UCI_Variant value coffee\nposition startpos moves e2e4 d7d5";
    let lines = gui.ask(&format!("{forced}\ngo nodes 5"), "bestmove");
    assert_eq!(lines.last().unwrap(), "bestmove e4d5");
}

/// The different moves that the book gives after these, in 40 tries. A search counts as "search".
fn book_moves(gui: &mut Gui, moves: &str) -> Vec<String> {
    let mut answers = std::collections::BTreeSet::new();
    for _ in 0..40 {
        let lines = gui.ask(&format!("position startpos moves {moves}\ngo nodes 1"), "bestmove");
        answers.insert(match lines[0].as_str() {
            "info string book move" => lines[1].replace("bestmove ", ""),
            _ => "search".into(),
        });
    }
    answers.into_iter().collect()
}

#[test]
fn the_engine_plays_from_its_own_book_or_the_users() {
    let mut gui = Gui::start("uci --seed 1");
    assert_eq!(book_moves(&mut gui, ""), ["search"]);
    gui.ask("setoption name OwnBook value true\nisready", "readyok");
    assert!(book_moves(&mut gui, "").iter().all(|mv| mv != "search"));

    let book = "\u{feff}1. e4 (1. h4? h5) (1. a4 $4) 1... e5 {White 50.0%} (1... c5 {White 50.9%} 2. c3)\r\n\
        (1... h6 {White 55.0%}) 2. a3 {1000000 games, White 9%} (2. h3) *\r\n\r\n1. d4 d5 (1... -- 2. e4 (2. c4) e5) 2. -- c5 1-0\r\n";
    gui.desk.write("my book.pgn", book);
    let options =
        "setoption name BookFile value my book.pgn\nsetoption name UCI_Variant value chess";
    assert_eq!(gui.ask(&format!("{options}\nisready"), "readyok"), ["readyok"]);
    assert_eq!(book_moves(&mut gui, ""), ["d2d4", "e2e4"]);
    assert_eq!(book_moves(&mut gui, "e2e4"), ["c7c5", "e7e5"]);
    assert_eq!(book_moves(&mut gui, "e2e4 e7e5"), ["a2a3"]);
    assert_eq!(book_moves(&mut gui, "h2h4"), ["h7h5"]);
    assert_eq!(book_moves(&mut gui, "d2d4 d7d5"), ["search"]);
    let chosen = gui.ask("position startpos\ngo nodes 1 searchmoves b2b3", "bestmove");
    assert_eq!(chosen.last().unwrap(), "bestmove b2b3");

    gui.desk.write("bad.pgn", "1. e4 *\n\n1. e4 e5\n2. Ke3 *\n");
    let lines = gui.ask("setoption name BookFile value bad.pgn\nisready", "readyok");
    assert!(lines[0].contains("error: bad.pgn: line 4: game 2: "), "{lines:?}");
    assert_eq!(book_moves(&mut gui, ""), ["search"]);
}

#[test]
fn a_book_may_have_a_variation_after_an_unclaimed_draw() {
    let mut gui = Gui::start("uci --variant chess");
    gui.desk.write("book.pgn", "1. Nf3 Nf6 2. Ng1 Ng8 3. Nf3 Nf6 4. Ng1 Ng8 5. e4 (5. d4) e5 *\n");
    let options = "setoption name OwnBook value true\nsetoption name BookFile value book.pgn";
    assert_eq!(gui.ask(&format!("{options}\nisready"), "readyok"), ["readyok"]);
    assert_eq!(book_moves(&mut gui, "e2e4"), ["e7e5"]);
}

#[test]
fn a_comment_in_words_does_not_erase_a_book_moves_score() {
    let mut gui = Gui::start("uci --variant chess --seed 1");
    let book = "1. e4 {White 60%} (1. d4 {White 40%} {White blunders}) *\n";
    gui.desk.write("book.pgn", book);
    let options = "setoption name OwnBook value true\nsetoption name BookFile value book.pgn";
    assert_eq!(gui.ask(&format!("{options}\nisready"), "readyok"), ["readyok"]);
    assert_eq!(book_moves(&mut gui, ""), ["e2e4"]);
}
