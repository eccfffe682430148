//! `serve`: gathers the nets, runs and games that the page may use, and starts the server.

use std::io::IsTerminal;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use andernach_analysis::sources::Source;
use andernach_players::kinship::shipped_games;
use andernach_store::{Run, Series};
use andernach_support::refuse;
use andernach_web::{Collection, HostName, Library, Token};
use anyhow::Result;
use serde_json::json;

use super::openings::CountingFlags;
use crate::common::Common;
use crate::nets::{self, NamedNet, SearchFlag};
use crate::output;

/// How long a run may take to appear, and how often it is looked for.
const LONGEST_WAIT: Duration = Duration::from_secs(30);
const LOOK_EVERY: Duration = Duration::from_millis(250);
/// The environment variable that gives the server a token of the user's own.
const TOKEN_VARIABLE: &str = "ANDERNACH_TOKEN";

/// Opens a board in the browser, to play, analyse, explore openings and watch training
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach serve --run runs/first")]
pub struct Args {
    /// A run to watch, to explore and to play against. Give it several times for several
    #[arg(long = "run", value_name = "DIR")]
    runs: Vec<String>,
    /// Another net to play against
    #[arg(long = "net", value_name = "NET")]
    nets: Vec<String>,
    #[command(flatten)]
    search: SearchFlag,
    /// More games to explore: a PGN file, or the --out folder of balance
    #[arg(long, value_name = "SOURCE")]
    games: Vec<PathBuf>,
    /// The port to listen on; 0 takes any free one
    #[arg(long, default_value_t = 8642)]
    port: u16,
    /// The address to listen on. If other machines can reach it, the page needs a token, which is
    /// in the printed link
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// Also answers to this name, as your own proxy passes it on. Give it several times for several
    #[arg(long = "allow-host", value_name = "NAME")]
    allowed_hosts: Vec<HostName>,
    /// Only prints the page's address
    #[arg(long)]
    no_open: bool,
    #[command(flatten, next_help_heading = "The explorer")]
    counting: CountingFlags,
}

/// Whether a trainer that has just been started could still make this a run with a net.
fn is_yet_to_start(path: &Path) -> Result<bool> {
    let storage = andernach_store::storage(path)?;
    if Run::check_empty(&*storage).is_ok() {
        return Ok(true);
    }
    let Some(run) = Run::find(storage)? else { return Ok(false) };
    Ok(run.numbers(Series::Nets)?.is_empty())
}

/// Opens a run, and gives a `train` that was started at the same time a while to make it.
fn await_run(name: &str) -> Result<Run> {
    let path = Path::new(name);
    let started = Instant::now();
    if is_yet_to_start(path)? {
        let seconds = LONGEST_WAIT.as_secs();
        output::note(&format!("Waiting up to {seconds} seconds for a trainer to start {name}."));
        while started.elapsed() < LONGEST_WAIT && is_yet_to_start(path)? {
            std::thread::sleep(LOOK_EVERY);
        }
    }
    Ok(Run::open(path)?)
}

fn library(args: &Args, common: &Common) -> Result<Library> {
    let runs = args.runs.iter().map(|name| await_run(name)).collect::<Result<Vec<_>>>()?;
    let names = args.runs.iter().chain(&args.nets);
    let named = names.map(|name| nets::load(name)).collect::<Result<Vec<_>>>()?;
    let first = nets::variant(common, &named)?;
    let mut library = Library::new(first.clone(), common.threads(), args.search.algorithm);
    for (index, NamedNet { name, net, .. }) in named.into_iter().enumerate() {
        if let Some(net) = net {
            library.add_net(&name, net, runs.get(index).cloned());
        }
    }
    for net in shipped_games().filter_map(|game| nets::builtin(&game)) {
        library.add_net("builtin net", net, None);
    }

    let mut sources: Vec<_> =
        runs.into_iter().map(|run| (run.location(), Source::Run(run))).collect();
    for path in &args.games {
        sources.push((path.display().to_string(), Source::open(path, common.untagged())?));
    }
    for (name, source) in sources {
        let variant = source.variant(&first)?.unwrap_or(first.clone());
        library.add_collection(Collection::new(name, args.counting.plan(vec![source], variant)));
    }
    let shipped = args.counting.shipped_plan();
    library.add_collection(Collection::new("the builtin net's games".into(), shipped));
    Ok(library)
}

/// The user's own token, or else a new one if the address needs it.
fn token(address: IpAddr) -> Result<Option<Token>> {
    let Some(own) = std::env::var_os(TOKEN_VARIABLE).filter(|own| !own.is_empty()) else {
        return Ok(Token::required_on(address));
    };
    match own.to_string_lossy().parse() {
        Ok(token) => Ok(Some(token)),
        Err(fix) => refuse!("{TOKEN_VARIABLE} is no token; {fix}"),
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let token = token(args.host)?;
    let library = library(&args, common)?;
    let address = SocketAddr::new(args.host, args.port);
    let listener = match TcpListener::bind(address) {
        Ok(listener) => listener,
        Err(error) => {
            refuse!("cannot listen on {address}: {error}; choose another --port, or 0 for any")
        }
    };
    let token_text = token.as_ref().map(Token::to_string);
    let query = token.as_ref().map(|token| format!("?token={token}")).unwrap_or_default();
    let url = format!("http://{}/{query}", listener.local_addr()?);
    common.print(&json!({ "url": url, "token": token_text }), || {
        format!("The board is at {url} until you press Ctrl-C.")
    })?;
    if !args.no_open && std::io::stdout().is_terminal() {
        // The address is on the screen, so a machine with no browser loses nothing.
        let _ = open::that_detached(&url);
    }
    andernach_web::serve(listener, library, args.allowed_hosts, token)
}
