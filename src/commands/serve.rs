use std::io::IsTerminal;
use std::net::{IpAddr, Ipv4Addr, SocketAddr, TcpListener};
use std::path::{Path, PathBuf};

use andernach_analysis::sources::Source;
use andernach_rules::Variant;
use andernach_store::{Run, refuse};
use andernach_web::{Collection, Library};
use anyhow::Result;
use serde_json::json;

use super::openings::Counting;
use crate::common::Common;
use crate::nets::{self, Named, SearchFlag};
use crate::output;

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
    /// 0 takes any free one
    #[arg(long, default_value_t = 8642)]
    port: u16,
    /// The address to listen on. Whoever can reach it can use the page
    #[arg(long, value_name = "ADDRESS", default_value_t = Ipv4Addr::LOCALHOST.into())]
    host: IpAddr,
    /// Only prints the page's address
    #[arg(long)]
    no_open: bool,
    #[command(flatten, next_help_heading = "The explorer")]
    counting: Counting,
}

fn library(args: &Args, common: &Common) -> Result<Library> {
    let runs =
        args.runs.iter().map(|name| Run::open(Path::new(name))).collect::<Result<Vec<_>, _>>()?;
    let named = args
        .runs
        .iter()
        .chain(&args.nets)
        .map(|name| nets::load(name))
        .collect::<Result<Vec<_>>>()?;
    let first = nets::variant(common, &named)?;
    let mut library = Library::new(first.clone(), common.threads(), args.search.algorithm);
    for (index, Named { name, net }) in named.into_iter().enumerate() {
        net.into_iter().for_each(|net| library.add_net(&name, net, runs.get(index).cloned()));
    }
    for variant in Variant::builtin_names().map(Variant::builtin) {
        let variant = variant?;
        library.add_variant(&variant);
        nets::builtin(&variant)
            .into_iter()
            .for_each(|net| library.add_net("builtin net", net, None));
    }
    let files = args.games.iter().map(|path| Ok((path.display().to_string(), Source::open(path)?)));
    for source in
        runs.into_iter().map(|run| anyhow::Ok((run.location(), Source::Run(run)))).chain(files)
    {
        let (name, source) = source?;
        let variant = source.variant(&first)?.unwrap_or(first.clone());
        library.add_collection(Collection::new(name, args.counting.census(vec![source], variant)));
    }
    Ok(library)
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let (library, address) = (library(&args, common)?, SocketAddr::new(args.host, args.port));
    let listener = match TcpListener::bind(address) {
        Ok(listener) => listener,
        Err(error) => {
            refuse!("cannot listen on {address}: {error}; choose another --port, or 0 for any")
        }
    };
    let url = format!("http://{}/", listener.local_addr()?);
    if !args.host.is_loopback() {
        output::warn("the page has no password, so anyone who can reach this address can use it");
    }
    common.print(&json!({ "url": url }), || {
        format!("The board is at {url} until you press Ctrl-C.")
    })?;
    if !args.no_open && std::io::stdout().is_terminal() {
        // The address is on the screen, so a machine with no browser loses nothing.
        let _ = open::that_detached(&url);
    }
    andernach_web::serve(listener, library)
}
