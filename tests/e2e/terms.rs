//! A resumed job keeps to what its settings resolved to, and has copies of its nets.

use serde_json::{Value, json};

use crate::support::Desk;

/// Writes a net of the default variant that is not the builtin one, and differs for each `step`.
fn write_net(desk: &Desk, name: &str, step: u64) {
    let mut net = andernach_players::builtin(&Default::default()).unwrap();
    net.origin.step = step;
    desk.write(name, net.encode());
}

fn edit_json(desk: &Desk, name: &str, edit: impl FnOnce(&mut Value)) {
    let mut content: Value = serde_json::from_str(&desk.read(name)).unwrap();
    edit(&mut content);
    desk.write(name, content.to_string());
}

/// Each command's name, and the command with `NET` for its net.
const COMMANDS: [(&str, &str); 3] = [
    ("match", "match NET random --nodes 2 --max-plies 6 --threads 1"),
    ("balance", "balance --net NET --nodes 2 --max-plies 6 --threads 1"),
    ("openings", "openings --net NET --nodes 2 --max-plies 2 --threads 1"),
];

#[test]
fn a_job_whose_net_has_changed_goes_on_only_with_its_copy() {
    let desk = Desk::new();
    for (name, command) in COMMANDS {
        let with = |net: &str| format!("{} --out {name}", command.replace("NET", net));
        write_net(&desk, "n.safetensors", 1);
        desk.run(&format!("{} --games 2", with("n.safetensors")));
        write_net(&desk, "n.safetensors", 2);
        let copies = format!("{name}/resume/nets");
        for net in ["n.safetensors", "builtin"] {
            desk.refuses_harmlessly(&with(net), &format!("there are copies in {copies}"));
        }
        let copy = desk.files(&copies).into_keys().next().unwrap();
        desk.run(&format!("{} --games 4", with(&format!("{copies}/{}", copy.display()))));
    }
}

#[test]
fn builtin_goes_on_meaning_the_net_that_a_job_began_with() {
    let desk = Desk::new();
    for (name, command) in COMMANDS {
        let with = |net: &str| format!("{} --out {name}", command.replace("NET", net));
        write_net(&desk, "former.safetensors", 1);
        desk.run(&format!("{} --games 2", with("former.safetensors")));
        desk.delete("former.safetensors");
        let terms = format!("{name}/resume/{name}.json");
        edit_json(&desk, &terms, |terms| terms["net_names"][0] = json!("builtin"));
        let (_, notes) = desk.run(&format!("{} --games 4", with("builtin")));
        assert!(notes.contains("the builtin net has changed"), "{notes}");
        assert_eq!(desk.files(&format!("{name}/resume/nets")).len(), 1);
    }
}

#[test]
fn a_job_of_another_version_of_the_player_is_read_but_not_continued() {
    let desk = Desk::new();
    for (name, command) in COMMANDS {
        let command = format!("{} --out {name}", command.replace("NET", "builtin"));
        let first = desk.json(&format!("{command} --games 2"));
        let terms = format!("{name}/resume/{name}.json");
        edit_json(&desk, &terms, |terms| terms["player"]["version"] = json!(0));
        assert_eq!(desk.json(&format!("{command} --games 2")), first);
        desk.refuses_harmlessly(&format!("{command} --games 4"), "nothing can be added to it");
    }
}

#[test]
fn a_match_resumes_under_other_words_for_the_same_players() {
    let desk = Desk::new();
    let terms = "--max-plies 6 --threads 1 --out m";
    desk.run(&format!("match builtin@search=mcts,nodes=3 alphabeta --nodes 9 --games 2 {terms}"));
    let same = format!("match builtin ab@nodes=9 --nodes 3 --search mcts --games 4 {terms}");
    assert_eq!(desk.json(&same)["games"], 4);
    desk.refuses_harmlessly(&same.replace("builtin", "builtin@growth=0.1"), "in its searches");
    desk.refuses_harmlessly(&same.replace("ab@", "uniform@"), "in its kinds_of_player");
}
