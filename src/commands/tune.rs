//! `tune`: SPSA over a search's constants. Each pair of games sets two slightly different settings
//! against each other, and moves the constants towards the winner's.

use std::sync::Mutex;

use andernach_arena::{Contestant, Limit, Spsa, Tally, Tournament};
use andernach_network::LoadedNet;
use andernach_players::{Algorithm, NetSearcher, SearchOptions};
use andernach_rules::suggest::unknown;
use andernach_search::{MctsSettings, Parameter, PvsSettings, Tunable, seeded};
use andernach_support::{Mistake, Observer, in_order, refuse};
use anyhow::Result;
use serde_json::{Map, Value, json};

use crate::common::{self, Common};
use crate::match_terms::Terms;
use crate::nets::{self, NetPlayer};
use crate::output::{self, Meter, count, table};

/// Each game has its own two searches, and short ones need little.
const MEMORY: usize = 64 << 20;

/// Tunes a search's constants for a net, by games (SPSA)
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach tune --net runs/first --games 20000 --movetime 5")]
#[command(mut_arg("pgn", |arg| arg.hide(true)))]
pub struct Args {
    /// A net, and after an @ any constants to start from
    #[arg(long, default_value = nets::BUILTIN)]
    net: String,
    /// Tunes only these constants
    #[arg(long, value_name = "NAME,NAME", value_delimiter = ',')]
    only: Vec<String>,
    /// Prints the constants and their ranges instead
    #[arg(long)]
    list: bool,
    #[command(flatten)]
    terms: Terms,
}

fn list(common: &Common) -> Result<()> {
    fn describe<T: Tunable>(algorithm: Algorithm) -> impl Iterator<Item = Value> {
        T::PARAMETERS.iter().map(move |parameter| {
            json!({
                "name": parameter.name,
                "search": algorithm.name(),
                "default": rounded(*(parameter.field)(&mut T::default())),
                "range": [rounded(parameter.least), rounded(parameter.most)],
            })
        })
    }
    let mcts = describe::<MctsSettings>(Algorithm::Mcts);
    let constants: Vec<Value> = mcts.chain(describe::<PvsSettings>(Algorithm::Pvs)).collect();
    common.print(&json!({ "constants": constants }), || {
        let rows = constants.iter().map(|constant| {
            let words = ["name", "search"].map(|key| constant[key].as_str().unwrap_or_default());
            let numbers = [&constant["default"], &constant["range"][0], &constant["range"][1]];
            words.map(String::from).into_iter().chain(numbers.map(Value::to_string)).collect()
        });
        table(&["constant", "search", "default", "from", "to"], rows)
    })
}

/// To three decimals.
fn rounded(value: f32) -> f64 {
    (f64::from(value) * 1e3).round() / 1e3
}

/// Those that differ from their defaults, by name.
fn changed_constants<T: Tunable>(mut settings: T) -> Map<String, Value> {
    let mut changed = Map::new();
    for parameter in T::PARAMETERS {
        let value = rounded(*(parameter.field)(&mut settings));
        if value != rounded(*(parameter.field)(&mut T::default())) {
            changed.insert(parameter.name.into(), value.into());
        }
    }
    changed
}

/// All that the trials share.
struct Tuning<'a> {
    loaded_net: LoadedNet,
    options: SearchOptions,
    limit: Limit,
    tournament: Tournament,
    only: &'a [String],
    threads: usize,
}

/// The games that were played, and the constants by name.
struct Tuned {
    games: u64,
    constants: Map<String, Value>,
}

impl Tuning<'_> {
    fn parameters<T: Tunable>(&self) -> Result<Vec<&'static Parameter<T>>> {
        if self.only.is_empty() {
            return Ok(T::PARAMETERS.iter().collect());
        }
        let names: Vec<&str> = T::PARAMETERS.iter().map(|parameter| parameter.name).collect();
        let kind = format!("constant of {}", self.options.algorithm);
        let find = |name: &String| {
            T::parameter(name.trim()).ok_or_else(|| Mistake(unknown(&kind, name, &names)).into())
        };
        self.only.iter().map(find).collect()
    }

    /// `place` finds the search's constants in the options.
    fn run<T: Tunable + Send>(&self, place: fn(&mut SearchOptions) -> &mut T) -> Result<Tuned> {
        let settings = *place(&mut self.options.clone());
        let spsa = Mutex::new(Spsa { settings, parameters: self.parameters()? });
        let lock = || andernach_support::lock(&spsa);
        let contestant = |settings: T| {
            let mut options = self.options;
            *place(&mut options) = settings;
            let player = Box::new(NetSearcher::new(self.loaded_net.clone(), options));
            Contestant { player, limit: self.limit }
        };
        let rounds = self.tournament.rounds;
        let trial = |(): &mut (), round: u64| {
            let (direction, settings) =
                lock().trial(&mut seeded(&[self.tournament.seed, round, 1]));
            let pair = self.tournament.play_round(round, settings.map(contestant).each_mut());
            let mut tally = Tally::default();
            tally.add_played(&pair);
            lock().learn(&direction, tally.pairs.scores().mean(), round as f64 / rounds as f64);
        };

        let meter = Meter::start();
        let stop = common::interruption();
        let mut games = 0;
        let mut workers = vec![(); (self.threads / self.options.threads).max(1)];
        let _ = in_order(0..rounds, &mut workers, trial, |()| {
            games += 2;
            meter.update(games as f64 / (2 * rounds) as f64, &|| format!("{} games", count(games)));
            common::break_if_stopped(stop)
        });

        let tuned = lock().settings;
        Ok(Tuned { games, constants: changed_constants(tuned) })
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    if args.list {
        return list(common);
    }
    if args.terms.pgn.is_some() {
        refuse!("tune keeps no games; leave out --pgn");
    }
    let Some(limit) = args.terms.limit() else {
        refuse!("the games have no limit; give --nodes N, --movetime MS or --tc SECONDS+INCREMENT")
    };
    let net_player = NetPlayer::load(&args.net, args.terms.search, 1)?;
    let variant = nets::variant(common, [&net_player.net])?;
    let loaded_net = nets::loaded_net(&net_player.net, &variant, common)?;
    let mut options = net_player.options.with_memory(MEMORY);
    options.algorithm =
        NetSearcher::new(loaded_net.clone(), options).algorithm(&limit.first_move());
    let tuning = Tuning {
        loaded_net,
        options,
        limit,
        tournament: args.terms.tournament(&variant, common.seed())?,
        only: &args.only,
        threads: common.threads(),
    };
    let Tuned { games, constants } = match options.algorithm {
        Algorithm::Pvs => tuning.run(|options| &mut options.pvs)?,
        _ => tuning.run(|options| &mut options.mcts)?,
    };

    let search = options.algorithm;
    let settings = constants.iter().map(|(name, value)| format!(",{name}={value}"));
    let player = format!("{}@search={search}{}", net_player.net.name, settings.collect::<String>());
    let json = json!({
        "games": games,
        "seed": tuning.tournament.seed,
        "search": search.name(),
        "constants": constants,
        "player": player,
    });
    output::note(
        "note: tuning can be misled by luck, so test the result against the defaults in a match",
    );
    common.print(&json, || player.clone())
}
