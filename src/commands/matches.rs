//! `match`: sets up a tournament, binds any `--out` folder to its terms, and prints the results.

use std::path::{self, Path, PathBuf};

use andernach_arena::Pairing;
use andernach_arena::elo::Sprt;
use andernach_files::out::{Claim, OutFolder, versioned};
use andernach_matches::report::{self, Summary};
use andernach_matches::{Contest, Journal, saved_terms};
use andernach_players::Player;
use andernach_support::refuse;
use anyhow::Result;

use crate::common::Common;
use crate::match_terms::Terms;
use crate::output::{self, Meter};
use crate::{measuring, nets};

const PLAYER_HELP: &str = "A net, \"random\", \"alphabeta\", \"uniform\" (search with no net), or \
    \"uci:COMMAND\". After an @ come its own settings: nodes, movetime or tc; for a net search, \
    threads and the constants that \"tune --list\" shows; for an engine vouch and its UCI options. \
    So runs/a@search=mcts,nodes=50 or \"uci:stockfish@Hash=64,nodes=1000\"";
const RESULTS: &str = "match.json";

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
    /// Stops as soon as the games show whether the first player's lead is LOW or HIGH Elo, as in
    /// 0,10 (an SPRT, in logistic Elo)
    #[arg(long, value_name = "LOW,HIGH", value_parser = sprt, allow_hyphen_values = true)]
    sprt: Option<Sprt>,
    /// The first player meets each of the others, who do not meet each other
    #[arg(long)]
    gauntlet: bool,
    /// Keeps the games and the result here. The same command resumes the match, and a larger
    /// --games extends it
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

fn sprt(text: &str) -> Result<Sprt, String> {
    const MAX_ELO: f64 = 1000.0;
    let bounds =
        text.split_once(',').map(|(low, high)| [low, high].map(|elo| elo.trim().parse::<f64>()));
    match bounds {
        Some([Ok(low), Ok(high)]) if -MAX_ELO <= low && low < high && high <= MAX_ELO => {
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
    saved_terms::claim(path, Claim { command: "match", results: &results, inputs: &inputs })
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let players = args.players.iter().map(|name| Player::parse(name, &output::warn));
    let mut players = players.collect::<Result<Vec<_>, _>>()?;
    if args.sprt.is_some() && players.len() > 2 {
        refuse!("--sprt compares two players; leave it out, or give only two");
    }
    Player::share_search(&mut players, args.terms.search.algorithm);
    let variant = nets::variant(common, players.iter().filter_map(Player::net))?;

    let folder = args.out.as_deref().map(|path| claim(path, &args.terms)).transpose()?;
    let saved_seed = folder.as_ref().map_or(Ok(None), saved_terms::seed)?;
    let seed = common.seed.or(saved_seed).unwrap_or_else(|| common.seed());
    let contest = Contest {
        tournament: args.terms.tournament(&variant, seed)?,
        pairing: if args.gauntlet { Pairing::Gauntlet } else { Pairing::RoundRobin },
        limit: args.terms.limit(),
        sprt: args.sprt,
        pgn: args.terms.pgn.as_deref(),
        threads: common.threads(),
    };
    // A folder that is only read has all its games.
    if !folder.as_ref().is_some_and(OutFolder::is_read_only) {
        for net in players.iter_mut().filter_map(Player::net_mut) {
            nets::settle(net, &variant, common)?;
        }
    }
    let checksums = match &folder {
        Some(folder) => saved_terms::restore_nets(folder, &contest, &mut players, &output::note)?,
        None => Vec::new(),
    };
    // A player that cannot play is refused before the folder is bound to it.
    let lineups = contest.lineups(&mut players, &output::warn)?;
    if let Some(folder) = &folder {
        saved_terms::check(folder, &contest, &players, &checksums, args.terms.search.algorithm)?;
    }
    let mut journal =
        folder.as_ref().map(|folder| Journal::new(folder, contest.pgn)).transpose()?;
    let results = contest.play(&players, lineups, journal.as_mut(), &Meter::stoppable())?;

    let Summary { json, mut text } = match players.len() {
        2 => report::duel(&results, &players, &variant, args.sprt, seed),
        _ => report::ratings(&results, &players, seed, &output::warn),
    };
    if players.len() > 2 && args.gauntlet {
        text += &format!("\n{}", report::gauntlet(&results, &players));
    }
    if let Some(folder) = folder.as_ref().filter(|folder| folder.is_read_only()) {
        output::note(&measuring::read_only_note(folder.path()));
    } else if let Some((folder, journal)) = folder.as_ref().zip(journal) {
        journal.finish()?;
        folder.write(RESULTS, versioned(json.clone()))?;
        if !contest.is_over(&results) {
            output::note("stopped; the same command resumes");
        }
    }
    common.print(&json, || text)
}
