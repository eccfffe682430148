//! Games that come without a net: learning them on first use, and playing them in a build that cannot.

use crate::support::Desk;

#[cfg(feature = "torch")]
mod with_libtorch {
    use std::io::{BufRead, BufReader};
    use std::process::Stdio;

    use serde_json::Value;

    use super::*;
    use crate::support::number;

    fn learned(desk: &Desk) -> Vec<Value> {
        desk.json("learn")["learned"].as_array().unwrap().clone()
    }

    #[test]
    fn a_game_is_learned_once_for_two_processes_and_can_be_trained_on_and_removed() {
        let desk = Desk::new();
        desk.write("hill.toml", "extends = 'kingofthehill'");
        let analyse = "analyse --variant hill.toml --nodes 0 --threads 1";
        let both = [(); 2].map(|()| {
            desk.command(analyse).stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap()
        });
        let [first, second] = both.map(|process| process.wait_with_output().unwrap());
        let notes = String::from_utf8([first.stderr, second.stderr].concat()).unwrap();
        assert!(first.status.success() && second.status.success(), "{notes}");
        assert_eq!(notes.matches("carrying the net over from kingofthehill").count(), 1, "{notes}");
        let [before] = &learned(&desk)[..] else { panic!("there is not one run") };

        desk.write("hill.toml", "# Mine.\nextends = 'kingofthehill'\ndescription = 'A hill.'");
        assert_eq!(desk.run(analyse).1, "");
        let after = &desk.json("learn --variant hill.toml --time 0.3s --threads 1")["learned"][0];
        assert_eq!(after["run"], before["run"]);
        assert!(number(&after["seconds"]) > number(&before["seconds"]));

        desk.run("learn --variant hill.toml --remove");
        assert!(learned(&desk).is_empty());
        desk.refuses("learn --variant hill.toml --remove", "has not been learned");
        desk.refuses("learn --variant chess", "comes with a net");
    }

    #[test]
    fn a_game_that_is_partly_learned_is_not_said_to_have_no_net() {
        let desk = Desk::new();
        desk.run("learn --variant losalamos --threads 1");
        let mut command = desk.command("analyse --variant losalamos --nodes 0 --threads 1");
        command.env("ANDERNACH_FIRST_LESSON", "10m").stderr(Stdio::piped());
        let mut process = command.spawn().unwrap();
        let first_note = BufReader::new(process.stderr.take().unwrap()).lines().next();
        process.kill().unwrap();
        process.wait().unwrap();
        let expected = "losalamos has been learned for under 10:00. Finishing that now.";
        assert_eq!(first_note.unwrap().unwrap(), expected);
    }

    #[test]
    fn a_net_that_is_worse_than_none_is_not_started_from() {
        // The chess net fits these rules, but plays for the opposite.
        let game =
            "--variant chess --rule must_capture=true --rule checkmate=win --rule stalemate=win";
        let (_, notes) = Desk::new().run(&format!("analyse {game} --nodes 0 --threads 1"));
        assert!(notes.contains("has no net yet"), "{notes}");
        let (_, notes) = Desk::new().run("learn --variant misere --threads 1");
        assert!(notes.contains("starting from nothing"), "{notes}");
    }

    #[test]
    fn a_data_folder_that_cannot_be_written_is_named_with_its_fix() {
        let desk = Desk::new();
        desk.write("file", "");
        let mut command = desk.command("analyse --variant losalamos --nodes 0");
        let output = command.env("ANDERNACH_DATA", desk.path("file")).output().unwrap();
        let notes = String::from_utf8(output.stderr).unwrap();
        assert!(output.status.code() == Some(2) && notes.contains("set ANDERNACH_DATA"), "{notes}");
    }
}

#[cfg(not(feature = "torch"))]
#[test]
fn without_libtorch_another_games_net_plays_but_gives_no_judgement() {
    let desk = Desk::new();
    desk.warns("analyse --variant loop --nodes 5", "the net of crazyhouse stands in");
    desk.write("game.pgn", "[Variant \"loop\"]\n\n1. e4 e5 *\n");
    desk.refuses("analyse game.pgn --nodes 5", "a review needs a net of loop");
    desk.refuses("balance --variant loop", "a measurement needs a net of loop");
}
