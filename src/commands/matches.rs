use std::io::Write;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::sync::atomic::Ordering;
use std::time::Duration;

use andernach_arena::elo::{self, Sprt};
use andernach_arena::openings::Suite;
use andernach_arena::{MAX_PLIES, Results, Tally, Tournament};
use andernach_rules::{Game, Variant};
use andernach_search::Limit;
use andernach_store::out::append_pgn;
use andernach_store::{Error, Mistake, refuse, text};
use anyhow::Result;
use clap::value_parser;
use serde_json::{Value, json};

use crate::common::{self, Common};
use crate::output::{self, Meter, count, table};
use crate::players::{self, Entrant};
use crate::{nets, position};

/// Plays paired games between two players, or a round robin among more
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  andernach match runs/first alphabeta --games 200 --movetime 10"
)]
pub struct Args {
    #[arg(num_args = 2..=64, required = true, value_name = "PLAYER", help = players::HELP)]
    players: Vec<String>,
    #[command(flatten)]
    terms: Terms,
    /// Stops once a sequential test can tell whether the first player is LOW or HIGH Elo better
    #[arg(long, value_name = "LOW,HIGH", value_parser = sprt, allow_hyphen_values = true)]
    sprt: Option<Sprt>,
}

/// How the games are played.
#[derive(Debug, clap::Args)]
pub struct Terms {
    /// The games between each two players. Each opening is played with both colours
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    games: u64,
    /// Nodes a move
    #[arg(long, value_name = "N", conflicts_with = "movetime", value_parser = value_parser!(u64).range(1..=1_000_000_000))]
    nodes: Option<u64>,
    /// Milliseconds a move, as in 10 or 0.5
    #[arg(long, value_name = "MS", value_parser = common::milliseconds)]
    movetime: Option<Duration>,
    /// A file of FEN or EPD lines to start from, in turn
    #[arg(long, value_name = "FILE", conflicts_with_all = ["fen", "moves"])]
    openings: Option<PathBuf>,
    #[command(flatten)]
    position: position::Position,
    /// Random moves at the start of each opening [default: 4, or 0 with --openings]
    #[arg(long, value_name = "N", value_parser = value_parser!(u8).range(..=100))]
    random_plies: Option<u8>,
    /// A game that gets this long is stopped, and is unfinished
    #[arg(long, value_name = "N", default_value_t = MAX_PLIES as u16, value_parser = value_parser!(u16).range(1..))]
    max_plies: u16,
    /// Adds the games to this file
    #[arg(long, value_name = "FILE")]
    pgn: Option<PathBuf>,
}

fn sprt(text: &str) -> Result<Sprt, String> {
    let bounds =
        text.split_once(',').map(|(low, high)| [low, high].map(|elo| elo.trim().parse::<f64>()));
    match bounds {
        Some([Ok(low), Ok(high)]) if -1000.0 <= low && low < high && high <= 1000.0 => {
            Ok(Sprt { elo: [low, high] })
        }
        _ => Err("write two Elo differences, the lower first, as in 0,10".into()),
    }
}

fn read_suite(path: &Path, variant: &Variant) -> Result<Vec<Game>> {
    let suite = Suite::parse(variant, &text::read(path, 64)?);
    let suite =
        suite.map_err(|(line, fault)| Mistake(format!("{}:{line}: {fault}", path.display())))?;
    if suite.unnumbered > 0 && variant.options().phases.len() > 1 {
        let (lines, rule) = (suite.unnumbered, variant.options().phases[0]);
        output::note(&format!(
            "note: {lines} positions have no move number, so they are at move 1, in the {rule} phase"
        ));
    }
    Ok(suite.games)
}

impl Terms {
    pub fn limit(&self) -> Option<Limit> {
        self.nodes.map(Limit::Nodes).or(self.movetime.map(Limit::Time))
    }

    pub fn tournament(&self, variant: &Variant, seed: u64) -> Result<Tournament> {
        let starts = match &self.openings {
            Some(path) => read_suite(path, variant)?,
            None => vec![self.position.open_game(variant)?],
        };
        let random_plies =
            self.random_plies.unwrap_or(if self.openings.is_some() { 0 } else { 4 }).into();
        let rounds = self.games.div_ceil(2);
        if !self.games.is_multiple_of(2) {
            output::note(&format!("note: games come in pairs, so there will be {}", 2 * rounds));
        }
        if random_plies == 0 && rounds > starts.len() as u64 {
            output::warn(
                "the openings repeat, so games may too, and the interval is then too narrow",
            );
        }
        Ok(Tournament { starts, random_plies, rounds, max_plies: self.max_plies.into(), seed })
    }

    /// Plays until the games are done, Ctrl-C is pressed or `is_decided`.
    pub fn play(
        &self,
        (tournament, limit): (&Tournament, Option<Limit>),
        entrants: &mut [Entrant],
        threads: usize,
        is_decided: impl Fn(&Results) -> bool,
    ) -> Result<Results> {
        let variant = tournament.starts[0].variant();
        let threads = (threads / entrants.iter().map(Entrant::threads).fold(1, usize::max)).max(1);
        let mut field =
            || entrants.iter_mut().map(|entrant| entrant.contestant(variant, limit)).collect();
        let mut fields = (0..threads).map(|_| field()).collect::<Result<Vec<_>>>()?;
        let failed = |path: &Path, cause| Error::io("write", path.display(), cause);
        let mut pgn = self
            .pgn
            .as_deref()
            .map(|path| append_pgn(path).map(|file| (path, file)))
            .transpose()?;

        let (meter, stop, mut failure) = (Meter::start(), common::interruption(), None);
        let results = tournament.play(&mut fields, |results, players, pair| {
            let [a, b] = players.map(|player| entrants[player].name.as_str());
            for ((played, names), round) in
                pair.iter().zip([[a, b], [b, a]]).zip(results.games() - 1..)
            {
                if let Some(forfeit) = &played.forfeit {
                    meter.note(&format!(
                        "game {round}: {} {}, and loses",
                        names[played.game.turn() as usize],
                        forfeit.0
                    ));
                }
                if let Some((path, file)) = &mut pgn {
                    let text = played
                        .pgn(names)
                        .tag("Event", "andernach match")
                        .tag("Round", round)
                        .to_string();
                    failure = failure
                        .take()
                        .or(file.write_all(text.as_bytes()).err().map(|e| failed(path, e)));
                }
            }
            meter.update(results.done(tournament), || match &results.tallies[..] {
                [(_, tally)] => format!("{}, Elo {}", record(tally), difference(tally)),
                _ => format!("{} games", count(results.games())),
            });
            match failure.is_some() || stop.load(Ordering::Relaxed) || is_decided(results) {
                true => ControlFlow::Break(()),
                false => ControlFlow::Continue(()),
            }
        });
        failure.map_or(Ok(results), |error| Err(error.into()))
    }
}

fn record(tally: &Tally) -> String {
    let Tally { wins, draws, losses, unfinished, .. } = tally;
    format!(
        "{} games: {wins} won, {draws} drawn, {losses} lost, {unfinished} unfinished",
        tally.games()
    )
}

fn difference(tally: &Tally) -> String {
    let scores = tally.pairs.scores();
    output::signed(elo::from_score(scores.mean()), scores.interval().map(elo::from_score))
}

fn describe(tally: &Tally, players: [&str; 2]) -> Value {
    let scores = tally.pairs.scores();
    json!({
        "players": players,
        "games": tally.games(),
        "wins": tally.wins,
        "draws": tally.draws,
        "losses": tally.losses,
        "unfinished": tally.unfinished,
        "pentanomial": tally.pairs,
        "score": scores.mean(),
        "interval": scores.interval(),
        "elo": elo::from_score(scores.mean()),
        "elo_interval": scores.interval().map(elo::from_score),
    })
}

/// One jointly fitted table, in Elo above the first player.
pub fn ratings(results: &Results, entrants: &[Entrant], seed: u64) -> (Value, String) {
    let ratings = results.ratings();
    ratings.warning().as_deref().map(output::warn);
    let mut order: Vec<usize> = (0..entrants.len()).collect();
    order.sort_by(|&a, &b| ratings.difference(b, a).total_cmp(&0.0));
    let rated = order.iter().map(|&player| {
        let (elo, interval) = (ratings.difference(player, 0), ratings.interval(player, 0));
        json!({ "player": entrants[player].name, "elo": elo, "elo_interval": interval })
    });
    let meetings = results
        .tallies
        .iter()
        .map(|(pair, tally)| describe(tally, pair.map(|p| &*entrants[p].name)));
    let json = json!({
        "games": results.games(),
        "seed": seed,
        "ratings": rated.collect::<Vec<_>>(),
        "meetings": meetings.collect::<Vec<_>>(),
    });
    let rows = order.iter().map(|&player| {
        let [low, high] = ratings.interval(player, 0);
        let figures =
            [ratings.difference(player, 0), low, high].map(|elo| output::signed(elo, None));
        [&[entrants[player].name.clone()][..], &figures].concat()
    });
    let (games, table) =
        (count(results.games()), table(&["player", "Elo", "95% from", "to"], rows));
    (json, format!("{games} games, seed {seed}; Elo above {}\n{table}", entrants[0].name))
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let mut entrants =
        args.players.iter().map(|name| Entrant::parse(name)).collect::<Result<Vec<_>>>()?;
    if args.sprt.is_some() && entrants.len() > 2 {
        refuse!("--sprt compares two players; leave it out, or give only two");
    }
    let (variant, seed) =
        (nets::variant(common, entrants.iter().filter_map(Entrant::net))?, common.seed());
    let tournament = args.terms.tournament(&variant, seed)?;
    let verdict = |results: &Results| args.sprt?.verdict(&results.tallies[0].1.pairs);
    let terms = (&tournament, args.terms.limit());
    let results =
        args.terms.play(terms, &mut entrants, common.threads(), |r| verdict(r).is_some())?;
    let ([(_, tally)], [a, b]) = (&results.tallies[..], &entrants[..]) else {
        let (json, text) = ratings(&results, &entrants, seed);
        return common.print(&json, || text);
    };

    let test = args.sprt.map(|sprt| {
        let accepted = verdict(&results).map(|high| sprt.elo[usize::from(high)]);
        (sprt.log_likelihood_ratio(&tally.pairs), accepted)
    });
    let sprt = test.map(
        |(ratio, accepted)| json!({ "llr": ratio, "bound": Sprt::BOUND, "accepted": accepted }),
    );
    let json =
        output::joined(describe(tally, [&a.name, &b.name]), &json!({ "seed": seed, "sprt": sprt }));
    common.print(&json, || {
        let score = 100.0 * tally.pairs.scores().mean();
        let mut text =
            format!("{} against {} at {variant}, seed {seed}\n{}\n", a.name, b.name, record(tally));
        text += &format!("score {score:.1}%, Elo {} at 95%\n", difference(tally));
        if let Some((ratio, accepted)) = test {
            let verdict =
                accepted.map_or("undecided".into(), |elo| format!("{elo} Elo is accepted"));
            text += &format!(
                "SPRT: {verdict}, with a log-likelihood ratio of {ratio:.2} against ±{:.2}",
                Sprt::BOUND
            );
        }
        text
    })
}
