//! Whole PGN games: their trees, the length of their lines, and the rules that their tags give.

use andernach_rules::pgn::{Cursor, Entry, Reader, Tree, Untagged, Writer};
use andernach_rules::{Game, Source, Variant};

const SHUFFLED: &str = "bqnnrkrb/pppppppp/8/8/8/8/PPPPPPPP/BQNNRKRB w GEge - 0 1";

fn entry(text: &str) -> Entry {
    Reader::new(text.as_bytes()).keeping_all().next().unwrap().unwrap()
}

fn tagged_variant(entry: &Entry) -> Variant {
    entry.variant_assuming(&Variant::default(), Untagged::Chess).unwrap()
}

/// The tree, and a note on each line that could not be played.
fn read_tree(text: &str) -> (Tree, Vec<String>) {
    let entry = entry(text);
    let (tree, unplayed) = entry.tree(&entry.replay(&tagged_variant(&entry)).unwrap());
    (tree, unplayed.iter().map(ToString::to_string).collect())
}

/// On one line.
fn movetext(tree: &Tree) -> String {
    Writer::of_tree(tree).to_string().split("\n\n").nth(1).unwrap().replace('\n', " ")
}

#[test]
fn a_movetext_is_written_as_it_was_read() {
    let text = "{Intro} 1. e4 $1 {best} {by test} ({Or} 1. d4 $5 d5 (1... Nf6 $14 2. c4) 2. c4) \
                (1. c4) 1... d5 2. exd5 $2 $19 Qxd5 *";
    assert_eq!(movetext(&read_tree(text).0), text);
}

#[test]
fn other_ways_to_write_a_movetext_lose_nothing() {
    for (text, expected) in [
        (
            "1. e4!? += ; best\r\n(1. c4 1-0) e5?? N * {after}",
            "1. e4 $5 $14 {best} (1. c4 {1-0}) 1... e5 $4 $146 {after} *",
        ),
        ("1. e4 {two \r\n  lines} e5 <=> *", "1. e4 {two lines} 1... e5 {<=>} *"),
        ("1. e4 ({only words}) e5 *", "1. e4 {only words} 1... e5 *"),
        ("(1. d4) 1. e4 *", "1. e4 (1. d4) *"),
        ("1. e4 e5 ((1... c5) (1... c6) 1... e6) *", "1. e4 e5 (1... c5) (1... c6) (1... e6) *"),
    ] {
        let (tree, notes) = read_tree(text);
        assert_eq!((movetext(&tree).as_str(), notes.len()), (expected, 0));
    }
    let (tree, notes) = read_tree("1. e4 (1. d4 Qh4 2. c4 (2. a3)) e5 2. -- d5 *");
    assert_eq!(movetext(&tree), "1. e4 (1. d4 {Qh4 c4 ( a3 )}) 1... e5 {-- d5} *");
    assert!(notes[0].contains("at move 1 \"Qh4\" is illegal"), "{notes:?}");
    assert!(notes[1].ends_with("at move 2 a player passes"), "{notes:?}");
}

#[test]
fn a_cursor_goes_from_any_node_to_any_other() {
    let (tree, _) = read_tree("1. e4 (1. d4 d5 (1... Nf6 2. c4) 2. c4) e5 2. Nf3 (2. f4 exf4) *");
    let nodes = 0..tree.nodes().len();
    let mut cursor = Cursor::new(&tree);
    for (from, to) in nodes.clone().flat_map(|from| nodes.clone().map(move |to| (from, to))) {
        cursor.go_to(&tree, from);
        assert_eq!(cursor.go_to(&tree, to).fen(), Cursor::new(&tree).go_to(&tree, to).fen());
    }
    let last = cursor.go_to(&tree, nodes.end - 1).fen();
    assert_eq!(last, "rnbqkbnr/pppp1ppp/8/8/4Pp2/8/PPPP2PP/RNBQKBNR w KQkq - 0 3");
}

#[test]
fn no_line_is_longer_than_the_standard_allows() {
    let pieces = ('S'..='Z').map(|letter| format!("pieces.{letter} = 'fRRNbWsDfC'\n"));
    let text = format!("extends = 'chess'\n{}", pieces.collect::<String>());
    let source = Source { place: "many.toml".into(), text };
    let variant = Variant::load(source, |_, name| Err(name.into())).unwrap();
    let name = "\"é\\ ".repeat(200) + "end";
    let prose = "[Event \"x\"] % so   [%clk 0:01] ".repeat(60);
    let game = Game::new(&variant);
    let writer = Writer::new(&game).tag("White", &name).comment(0, &prose);
    let pgn = writer.comment(0, &"象".repeat(200)).to_string();

    assert!(pgn.lines().all(|line| line.len() < 255), "{pgn}");
    let moves = pgn.split("\n\n").nth(1).unwrap();
    assert!(moves.lines().all(|line| !line.starts_with(['%', '['])), "{pgn}");
    assert!(pgn.contains("[Definition_part2 "), "{pgn}");
    let read = entry(&pgn);
    assert_eq!((tagged_variant(&read), read.tag("White")), (variant, Some(name.as_str())));
    assert!(read.comments()[0].1.split(' ').eq(prose.split_whitespace()));
    assert_eq!(read.comments()[1].1.replace(' ', ""), "象".repeat(200));
}

#[test]
fn the_deepest_variations_close_within_the_lines() {
    let line = ["Nf3", "Nf6", "Ng1", "Ng8"].iter().cycle().take(257).collect::<Vec<_>>();
    let nested: String = line.windows(2).map(|pair| format!("({} {} ", pair[0], pair[1])).collect();
    let (tree, notes) = read_tree(&format!("Nf3 {nested}{} *", ")".repeat(256)));
    let pgn = Writer::of_tree(&tree).to_string();
    assert!(notes.is_empty() && pgn.lines().all(|line| line.len() < 80), "{pgn}");
    assert_eq!(read_tree(&pgn).0.nodes().len(), 2 + 2 * 256);
}

#[test]
fn a_game_with_no_tag_is_chess_unless_a_variant_is_given() {
    for tags in ["", "[Event \"Club\"]", "[Variant \"\"]", "[Variant \"?\"]"] {
        let entry = entry(&format!("{tags}\n1. e4 *"));
        assert_eq!(tagged_variant(&entry).name(), "chess");
        assert_eq!(entry.variant(&Variant::default()).unwrap(), Variant::default());
    }
}

#[test]
fn the_names_that_sites_use_are_known() {
    for (name, variant) in [
        ("Odds Chess", "chess"),
        ("Classical", "chess"),
        ("from position", "chess"),
        ("KOTH", "kingofthehill"),
        ("zh", "crazyhouse"),
        ("Three-check", "3check"),
        ("Chess 960", "fischerandom"),
        ("Freestyle Chess", "fischerandom"),
        ("wild/fr", "fischerandom"),
        ("Atomic960", "atomic (shuffle=true)"),
        ("King of the Hill 960", "kingofthehill (shuffle=true)"),
        ("Capahouse960", "capahouse (shuffle=true)"),
    ] {
        let entry = entry(&format!("[Variant \"{name}\"]\n*"));
        assert_eq!(tagged_variant(&entry).to_string(), variant, "{name}");
    }
    let error = entry("[Variant \"Nonesuch960\"]\n*").variant(&Variant::default()).unwrap_err();
    assert!(error.fault.contains("\"Nonesuch960\""), "{error}");
}

/// python-chess gives the same position.
#[test]
fn a_shuffled_start_is_known_by_its_castling_rights() {
    let tags =
        ["", "[Variant \"Atomic\"]", "[Variant \"From Position\"]", "[Variant \"Chess960\"]"];
    for tag in tags {
        for fen in [SHUFFLED.into(), SHUFFLED.replace("GEge", "KQkq")] {
            let entry = entry(&format!("{tag}[FEN \"{fen}\"]\n1. O-O O-O 2. e4 e6 *"));
            let record = entry.replay(&tagged_variant(&entry)).unwrap();
            let end = "bqnnrrkb/pppp1ppp/4p3/8/4P3/8/PPPP1PPP/BQNNRRKB w - - 0 3";
            assert_eq!(record.game().fen(), end, "{tag}");
        }
    }
    let chess960 = Variant::builtin("chess960").unwrap();
    let standard = entry(&format!("[Variant \"Standard\"][FEN \"{SHUFFLED}\"]\n*"));
    assert_eq!(standard.variant(&chess960).unwrap(), chess960);

    for rights in ["KQkq", "HAha", "Kq", "-"] {
        let usual = entry(&format!("[FEN \"r3k2r/8/8/8/8/8/8/R3K2R w {rights} - 0 1\"]\n*"));
        assert_eq!(tagged_variant(&usual).to_string(), "chess");
    }
}
