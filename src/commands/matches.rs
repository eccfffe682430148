//! `match`: sets up a tournament, binds any `--out` folder to its terms, and prints the results.

use std::path::{self, Path, PathBuf};

use andernach_arena::Pairing;
use andernach_arena::elo::Sprt;
use andernach_players::Player;
use andernach_store::out::{Claim, OutFolder, versioned};
use andernach_support::refuse;
use anyhow::Result;
use serde_json::json;
use xxhash_rust::xxh3::Xxh3;

use crate::common::Common;
use crate::matches::report::{self, Summary};
use crate::matches::{Contest, Journal, Terms};
use crate::{nets, output};

const PLAYER_HELP: &str = "A net, \"random\", \"alphabeta\", \"uniform\" (search with no net), or \
    \"uci:COMMAND\". After an @ come its own settings: nodes, movetime or tc; for a net search, \
    threads and the constants that \"tune --list\" shows; for an engine vouch and its UCI options. \
    So runs/a@search=mcts,nodes=50 or \"uci:stockfish@Hash=64,nodes=1000\"";
const RESULTS: &str = "match.json";
const SAVED_TERMS: &str = "resume/match.json";

/// Plays paired games between two players, or a round robin or gauntlet among more
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  andernach match runs/first alphabeta --games 200 --movetime 10"
)]
pub struct Args {
    #[arg(num_args = 2..=64, required = true, value_name = "PLAYER", help = PLAYER_HELP)]
    players: Vec<String>,
    #[command(flatten)]
    terms: Terms,
    /// Stops once a sequential test can tell whether the first player is LOW or HIGH better, in
    /// logistic Elo
    #[arg(long, value_name = "LOW,HIGH", value_parser = sprt, allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// The first player meets each of the others, who do not meet each other
    #[arg(long)]
    gauntlet: bool,
    /// Keeps the games and the result here. The same command resumes, and more --games go on
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn sprt(text: &str) -> Result<Sprt, String> {
    const MOST_ELO: f64 = 1000.0;
    let bounds =
        text.split_once(',').map(|(low, high)| [low, high].map(|elo| elo.trim().parse::<f64>()));
    match bounds {
        Some([Ok(low), Ok(high)]) if -MOST_ELO <= low && low < high && high <= MOST_ELO => {
            Ok(Sprt { elo: [low, high] })
        }
        _ => Err("write two Elo differences, the lower first, as in 0,10".into()),
    }
}

fn claim(path: &Path, terms: &Terms) -> Result<OutFolder> {
    let results = [RESULTS, Journal::GAMES];
    if let Some(pgn) = &terms.pgn
        && path::absolute(pgn)? == path::absolute(path.join(Journal::GAMES))?
    {
        refuse!("--out writes {} itself; leave out --pgn", pgn.display());
    }
    let inputs: Vec<PathBuf> = terms.openings.iter().chain(&terms.pgn).cloned().collect();
    Ok(OutFolder::claim(path, Claim { command: "match", results: &results, inputs: &inputs })?)
}

/// Holds a resumed match to all that gives its saved games their meaning.
fn check_terms(
    folder: &OutFolder,
    contest: &Contest,
    players: &[Player],
    terms: &Terms,
) -> Result<()> {
    let tournament = &contest.tournament;
    let variant = tournament.starts[0].variant();
    let mut openings = Xxh3::new();
    for start in &tournament.starts {
        let moves = start.history().iter().map(|&mv| variant.uci(mv));
        openings.update((start.start_fen() + &moves.collect::<String>()).as_bytes());
    }
    let checksum = |player: &Player| Some(player.net()?.fit(variant).ok()?.net?.checksum());
    let terms = json!({
        "players": players.iter().map(|player| &player.name).collect::<Vec<_>>(),
        "rules": variant,
        "nets": players.iter().map(checksum).collect::<Vec<_>>(),
        "limit": contest.limit.map(|limit| limit.to_string()),
        "search": terms.search.algorithm.name(),
        "gauntlet": contest.pairing == Pairing::Gauntlet,
        "openings": format!("{:016x}", openings.digest()),
        "random_plies": tournament.random_plies,
        "max_plies": tournament.adjudication.max_plies,
        "resign": tournament.adjudication.resign.map(|rule| rule.to_string()),
        "draw": tournament.adjudication.draw.map(|rule| rule.to_string()),
        "seed": tournament.seed,
    });
    Ok(folder.check_terms(SAVED_TERMS, &terms, &[Journal::CHUNKS])?)
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let players = args.players.iter().map(|name| Player::parse(name, &output::warn));
    let mut players = players.collect::<Result<Vec<_>, _>>()?;
    if args.sprt.is_some() && players.len() > 2 {
        refuse!("--sprt compares two players; leave it out, or give only two");
    }
    nets::resume(players.iter_mut().filter_map(Player::net_mut), args.out.as_deref(), SAVED_TERMS);
    Player::share_search(&mut players, args.terms.search.algorithm);
    let variant = nets::variant(common, players.iter().filter_map(Player::net))?;

    let folder = args.out.as_deref().map(|path| claim(path, &args.terms)).transpose()?;
    let saved_terms = folder.as_ref().map_or(Ok(None), |folder| folder.read_state(SAVED_TERMS))?;
    let saved_seed = saved_terms.and_then(|terms| terms["seed"].as_u64());
    let seed = common.seed.or(saved_seed).unwrap_or_else(|| common.seed());
    let contest = Contest {
        tournament: args.terms.tournament(&variant, seed)?,
        pairing: if args.gauntlet { Pairing::Gauntlet } else { Pairing::RoundRobin },
        limit: args.terms.limit(),
        sprt: args.sprt,
        pgn: args.terms.pgn.as_deref(),
        threads: common.threads(),
    };
    // A player that cannot play is refused before the folder is bound to it.
    let lineups = contest.lineups(&mut players)?;
    if let Some(folder) = &folder {
        check_terms(folder, &contest, &players, &args.terms)?;
    }
    let mut journal =
        folder.as_ref().map(|folder| Journal::new(folder, contest.pgn)).transpose()?;
    let results = contest.play(&players, lineups, journal.as_mut())?;

    let Summary { json, mut text } = match players.len() {
        2 => report::duel(&results, &players, &variant, args.sprt, seed),
        _ => report::ratings(&results, &players, seed),
    };
    if players.len() > 2 && args.gauntlet {
        text += &format!("\n{}", report::gauntlet(&results, &players));
    }
    if let Some((folder, journal)) = folder.as_ref().zip(journal) {
        journal.finish()?;
        folder.write(RESULTS, versioned(json.clone()))?;
        if !contest.is_over(&results) {
            output::note("stopped; the same command resumes");
        }
    }
    common.print(&json, || text)
}
