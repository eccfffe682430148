//! Seeded mutations of sound input, which no parser may panic on. `FUZZ_SECONDS=180` runs each for
//! that long, in place of a fixed number of cases.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use andernach_rules::{Game, IniFile, Source, Variant, pgn};
use andernach_search::{Random, seeded};
use rand::Rng;
use rand::seq::IndexedRandom;

const WORDS: [&str; 24] = [
    "0",
    "1",
    "-1",
    "9",
    "26",
    "63",
    "127",
    "128",
    "65536",
    "4294967296",
    "99999999999999999999",
    "*",
    "/",
    "K",
    "k",
    "P",
    "é",
    "\n",
    " ",
    "[",
    "]",
    "(",
    "{",
    "\"",
];

fn mutated(samples: &[Vec<u8>], reach: usize, random: &mut Random) -> Vec<u8> {
    let mut bytes = samples.choose(random).unwrap().clone();
    for _ in 0..random.random_range(1..4) {
        let start = random.random_range(0..=bytes.len().min(reach));
        let end = (start + random.random_range(0..3usize).pow(random.random_range(1..5)))
            .min(bytes.len());
        let other = samples.choose(random).unwrap();
        let from = random.random_range(0..other.len());
        let new = match random.random_range(0..4) {
            0 => (start..end).map(|_| random.random()).collect(),
            1 => WORDS.choose(random).unwrap().as_bytes().to_vec(),
            2 => other[from..(from + end - start).min(other.len())].to_vec(),
            _ => other[from..(from + random.random_range(0..40)).min(other.len())].to_vec(),
        };
        bytes.splice(start..end, new);
    }
    bytes
}

/// `read` says whether it took the input. It must take some and refuse some, or nothing was tested.
fn fuzz<S: AsRef<[u8]>>(samples: &[S], (cases, reach): (u64, usize), read: impl Fn(&[u8]) -> bool) {
    let seconds: Option<u64> =
        std::env::var("FUZZ_SECONDS").ok().map(|seconds| seconds.parse().unwrap());
    let (samples, started, mut verdicts): (Vec<_>, _, _) =
        (samples.iter().map(|s| s.as_ref().to_vec()).collect(), Instant::now(), [0, 0]);
    for case in (0..).take_while(|&case| {
        seconds.map_or(case < cases, |seconds| started.elapsed().as_secs() < seconds)
    }) {
        let input = mutated(&samples, reach, &mut seeded(&[case]));
        let shown = || String::from_utf8_lossy(&input[..input.len().min(2000)]);
        let taken = catch_unwind(AssertUnwindSafe(|| read(&input)))
            .unwrap_or_else(|_| panic!("case {case}: {:?}", shown()));
        verdicts[usize::from(taken)] += 1;
    }
    assert!(verdicts[0] > 0 && verdicts[1] > 0, "{verdicts:?}");
}

fn variants() -> Vec<Variant> {
    let others =
        ["3check", "atomic", "berolina", "crazyhouse", "dobutsu", "fischerandom", "spartan"];
    Variant::builtin_names().chain(others).map(|name| Variant::builtin(name).unwrap()).collect()
}

fn random_game(start: &Game, plies: usize) -> Game {
    andernach_arena::openings::random(start, plies, &mut seeded(&[start.key()]))
}

/// What is accepted must also be playable, and come back the same from its FEN.
fn exercise(game: &Game) -> bool {
    let end = random_game(game, 12);
    assert_eq!(Game::from_fen(end.variant(), &end.fen()).unwrap().key(), end.key());
    !pgn::Writer::new(&end).to_string().is_empty()
}

#[test]
fn fen_and_san() {
    let variants = variants();
    let games: Vec<Game> = variants
        .iter()
        .flat_map(|v| [0, 9, 60].map(|plies| random_game(&Game::new(v), plies)))
        .collect();
    fuzz(&games.iter().map(Game::fen).collect::<Vec<_>>(), (5000, 200), |bytes| {
        let read = variants
            .iter()
            .filter_map(|variant| Game::from_fen(variant, &String::from_utf8_lossy(bytes)).ok());
        read.filter(exercise).count() > 0
    });
    fuzz(
        &[
            "Nf3",
            "e7e8q",
            "O-O-O",
            "Bxb4+(=wB)",
            "Sg1-f3",
            "♘c3",
            "exd6 e.p.",
            "N@f3",
            "+Cb3",
            "b3b4+",
        ],
        (5000, 20),
        |bytes| {
            games
                .iter()
                .filter(|game| game.parse_move(&String::from_utf8_lossy(bytes)).is_ok())
                .count()
                > 0
        },
    );
}

#[test]
fn pgn_files() {
    let mut samples: Vec<String> = variants()
        .iter()
        .map(|v| pgn::Writer::new(&random_game(&Game::new(v), 30)).comment(2, "hm").to_string())
        .collect();
    samples.push("[FEN \"k7/8/8/8/8/8/P7/K7 w - - 0 8\"]\n[Rules \"phase_length=1\"]\n1. a3 $1 (1. a4 {x} (1. Kb1)) 1... Kb8 ; y\n*".into());
    fuzz(&samples, (5000, 2000), |bytes| {
        let replay = |entry: pgn::Entry| entry.replay(&entry.variant(&Variant::default())?);
        pgn::Reader::new(bytes).filter(|entry| entry.clone().and_then(replay).is_ok()).count() > 0
    });
}

#[test]
fn variant_files() {
    let folders = ["variants", "variants/catalogue", "examples"]
        .map(|name| std::fs::read_dir(format!("configs/{name}")).unwrap());
    let mut samples: Vec<Vec<u8>> = folders
        .into_iter()
        .flatten()
        .map(|entry| entry.unwrap().path())
        .filter(|path| path.is_file())
        .map(|path| std::fs::read(path).unwrap())
        .collect();
    samples.sort();
    samples.iter_mut().for_each(|text| {
        *text = String::from_utf8_lossy(text).replacen("\nname =", "\n#", 1).into()
    });
    fuzz(&samples, (3000, 2000), |bytes| {
        let source = Source { place: "fuzzed".into(), text: String::from_utf8_lossy(bytes).into() };
        let Ok(variant) = Variant::load(source, |_, name| Err(name.into())) else { return false };
        !variant.describe().is_empty()
            && variant.sketches().len() == variant.pieces().len()
            && exercise(&Game::new(&variant))
    });
}

#[test]
fn ini_files() {
    let text = include_str!("../../rules/tests/data/invented.ini");
    let parents = include_str!("../../rules/src/variant/ini/parents.ini");
    let sections = [text, parents].into_iter().flat_map(|text| text.split("\n[").skip(1));
    let samples: Vec<String> = sections.map(|section| format!("[my-{section}")).collect();
    fuzz(&samples, (2000, 2000), |bytes| {
        let source = Source { place: "fuzzed".into(), text: String::from_utf8_lossy(bytes).into() };
        let Ok(file) = IniFile::parse(source) else { return false };
        let variants = file.names().filter_map(|name| file.variant(name).ok());
        variants
            .filter(|variant| !variant.describe().is_empty() && exercise(&Game::new(variant)))
            .count()
            > 0
    });
}

#[test]
fn uci_commands() {
    let samples = [
        "uci\nsetoption name Hash value 1\nsetoption name MultiPV value 3\nposition startpos moves e2e4 e7e5\ngo nodes 9 searchmoves g1f3\n",
        "setoption name UCI_Variant value amiral\nisready\ngo ponder wtime 10 btime -5 winc 1 movestogo 3\nponderhit\nstop\n",
        "setoption name Threads value 2\nucinewgame\nposition fen k7/8/8/8/8/8/P7/K7 w - - 99 8 moves a1b1\ngo depth 2 movetime 1\ngo infinite\n",
        "setoption name UCI_Chess960 value true\nsetoption name Rules value stalemate=loss\nsetoption name Level value 4\neval\ngo mate 2\ngo perft 2\n",
    ];
    fuzz(&samples, (500, 2000), |bytes| {
        let (input, mut output) =
            (std::io::Cursor::new([bytes, b"\nstop\nquit\n"].concat()), Vec::new());
        let setup = andernach_players::uci::Setup {
            variant: Variant::builtin("andernach").unwrap(),
            is_variant_given: false,
            net: andernach_players::NamedNet::load("builtin", &|_| ()).unwrap(),
            search: Default::default(),
            baseline: None,
            seed: 1,
        };
        andernach_players::uci::serve(setup, input, &mut output).unwrap();
        !String::from_utf8_lossy(&output).contains("error")
    });
}

/// The checksums are mended after each mutation, so that it reaches the parser behind them.
#[test]
fn shards_and_checkpoints() {
    let run = andernach_store::Run::open("tests/fixtures/v1/run".as_ref()).unwrap();
    let mut games = run.games(&run.shards().unwrap()[0]).unwrap().unwrap();
    games.games.truncate(3);
    let file = games.encode().unwrap();
    fuzz(&[zstd::decode_all(&file[16..]).unwrap()], (5000, 2000), |body| {
        let packed = zstd::encode_all(body, 1).unwrap();
        let file =
            [&file[..8], &xxhash_rust::xxh3::xxh3_64(&packed).to_le_bytes(), &packed].concat();
        andernach_store::Games::from_file(&file)
            .is_some_and(|read| read.games.iter().all(|game| game.replay(run.variant()).is_ok()))
    });

    let net = andernach_players::checkpoints::newest(&run, &|_| ()).unwrap().encode();
    let mark = br#"\"checksum\":\""#;
    let digits = net.windows(mark.len()).position(|window| window == mark).unwrap() + mark.len();
    fuzz(&[net], (2000, 3000), |bytes| {
        let mut file = bytes.to_vec();
        file[digits..digits + 16].fill(b'0');
        let sum = format!("{:016x}", xxhash_rust::xxh3::xxh3_64(&file));
        file[digits..digits + 16].copy_from_slice(sum.as_bytes());
        let Ok(net) = andernach_network::Net::decode(&file) else { return false };
        let game = Game::new(&net.variant);
        andernach_network::LoadedNet::new(Some(&net))
            .evaluator()
            .value(&game, &game.survey())
            .0
            .abs()
            <= 1.0
    });
}
