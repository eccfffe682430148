use std::io::{BufRead, BufReader, Lines, Write};
use std::process::ChildStdout;

use crate::support::{Desk, Running};

struct Gui(Running, Lines<BufReader<ChildStdout>>, #[expect(dead_code)] Desk);

impl Gui {
    fn start(words: &str) -> Gui {
        let desk = Desk::new();
        let mut engine = desk.spawn(words);
        let lines = BufReader::new(engine.0.stdout.take().unwrap()).lines();
        Gui(engine, lines, desk)
    }

    /// The lines up to and with the one that starts with `last`.
    fn ask(&mut self, commands: &str, last: &str) -> Vec<String> {
        writeln!(self.0.0.stdin.as_ref().unwrap(), "{commands}").unwrap();
        let mut lines: Vec<String> = Vec::new();
        while !lines.last().is_some_and(|line| line.starts_with(last)) {
            lines.push(self.1.next().expect("the engine is alive").unwrap());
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
    drop(gui.0.0.stdin.take());
    assert!(
        gui.1.last().unwrap().unwrap().starts_with("bestmove") && gui.0.0.wait().unwrap().success()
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
