//! `publish`: gathers a game's net, openings and study, and writes them as a static site.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Component, Path, PathBuf};

use andernach_analysis::sources::Source;
use andernach_files::out::{Claim, OutFolder, read_state};
use andernach_network::Net;
use andernach_rules::Variant;
use andernach_support::{Error, plural, refuse};
use andernach_web::site::{self, Files, Module, Site};
use anyhow::Result;
use serde_json::json;

use super::openings::CountingFlags;
use crate::common::Common;
use crate::measuring;
use crate::nets::{self, NamedNet};
use crate::output::{self, Meter};

const REPORT: &str = "report.html";

/// Writes a game as a folder that anyone can play in a browser, from any file host
#[derive(Debug, clap::Args)]
#[command(
    after_help = "Example:\n  andernach publish --variant my.toml --out site",
    mut_args(counting_needs_games)
)]
pub struct Args {
    /// The site's folder. A site that is there already is replaced, and other files are left alone
    #[arg(long, value_name = "DIR")]
    out: PathBuf,
    /// The bot's net: a checkpoint file, a run directory for its newest net, or "builtin"
    /// [default: the study's first, or else builtin]
    #[arg(long)]
    net: Option<String>,
    /// The --out folder of study, whose report goes into the site
    #[arg(long, value_name = "DIR")]
    study: Option<PathBuf>,
    /// Games for the openings: a run, a PGN file, or the --out folder of balance. Give it several
    /// times for several [default: games that the bot plays against itself]
    #[arg(long, value_name = "SOURCE")]
    games: Vec<PathBuf>,
    #[command(flatten, next_help_heading = "With --games")]
    counting: CountingFlags,
}

/// The flags that say how games are counted would otherwise be ignored without a word.
fn counting_needs_games(flag: clap::Arg) -> clap::Arg {
    let counts = ["depth", "since", "until", "memory_mb"].contains(&flag.get_id().as_str());
    if counts { flag.requires("games") } else { flag }
}

/// A finished study.
struct Study<'a> {
    folder: &'a Path,
    sets: Vec<StudiedSet>,
}

struct StudiedSet {
    /// The variant's name, with any changed rules.
    name: String,
    first_run: PathBuf,
}

impl<'a> Study<'a> {
    fn open(folder: &'a Path) -> Result<Study<'a>> {
        let has_report = folder.join(REPORT).is_file();
        let results = if has_report { read_state(folder, "study.json")? } else { None };
        let findings = results.as_ref().and_then(|results| results["findings"].as_array());
        let set = |finding: &serde_json::Value| {
            let first_run = folder.join(finding["folder"].as_str()?).join("run-1");
            Some(StudiedSet { name: finding["rules"].as_str()?.into(), first_run })
        };
        let sets: Vec<_> = findings.into_iter().flatten().filter_map(set).collect();
        if sets.is_empty() {
            refuse!(
                "{} holds no finished study; give --study the --out folder of \"andernach study\"",
                folder.display()
            );
        }
        Ok(Study { folder, sets })
    }

    /// Refuses a variant that the report is not about.
    fn set_of(&self, variant: &Variant) -> Result<&StudiedSet> {
        let Some(set) = self.sets.iter().find(|set| set.name == variant.to_string()) else {
            refuse!(
                "the study in {} is of {}, not {variant}; give its --variant and --rule, or leave \
                 out --study",
                self.folder.display(),
                self.sets[0].name
            );
        };
        Ok(set)
    }

    /// Its report, and the reports in its folder that this links to.
    fn reports(&self) -> Result<Files> {
        let read = |name: &str| {
            let path = self.folder.join(name);
            fs::read(&path).map_err(|cause| Error::io("read", path.display(), cause))
        };
        let main = read(REPORT)?;
        let text = String::from_utf8_lossy(&main);
        let links = text.split("<a href=\"").skip(1).filter_map(|rest| rest.split('"').next());
        let is_own_report = |link: &&str| {
            let is_name = |part| matches!(part, Component::Normal(_));
            link.ends_with(REPORT) && Path::new(link).components().all(is_name)
        };
        let mut reports = Files::new();
        for link in links.filter(is_own_report).collect::<BTreeSet<_>>() {
            reports.insert(link.into(), read(link)?);
        }
        reports.insert(REPORT.into(), main);
        Ok(reports)
    }
}

/// The variant and its net. A study stands in for whichever of the two is not given.
fn game(args: &Args, study: Option<&Study>, common: &Common) -> Result<(Variant, Net)> {
    let studied = |set: &StudiedSet| -> Result<Option<NamedNet>> {
        let run = &set.first_run;
        run.is_dir().then(|| nets::load(&run.to_string_lossy())).transpose()
    };
    let given = args.net.as_deref().map(nets::load).transpose()?;
    let first_studied = study.map(|study| studied(&study.sets[0])).transpose()?.flatten();
    let variant = nets::variant(common, given.iter().chain(&first_studied))?;
    let set = study.map(|study| study.set_of(&variant)).transpose()?;
    let named = match given {
        Some(given) => Some(given),
        None => set.map(studied).transpose()?.flatten(),
    };
    let named = named.unwrap_or_else(NamedNet::builtin);
    nets::require_learned(&named, &variant, "publish", common)?;
    let fitted = named.fit(&variant)?;
    if let Some(warning) = &fitted.warning {
        output::warn(warning);
    }
    Ok((variant, fitted.checkpoint.net))
}

fn add_openings(site: &mut Site, variant: &Variant, args: &Args, common: &Common) -> Result<()> {
    let meter = Meter::start();
    let job = measuring::job(&meter, None, common);
    if args.games.is_empty() {
        // With a fixed seed, the same game gives the same site.
        let openings = site::usual_openings(site, common.seed.unwrap_or(0), &job)?;
        site.openings.push(openings);
    }
    for path in &args.games {
        let source = Source::open(path, common.untagged())?;
        let counted = args.counting.plan(vec![source], variant.clone()).tree(&job)?;
        meter.above_the_bar(|| output::warn_all(&counted.omissions.warnings()));
        // Visitors see this name, and have no use for the folders above it.
        let stem = path.file_name().unwrap_or_default().to_string_lossy();
        let is_taken = site.openings.iter().any(|earlier| earlier.name == stem);
        let number = site.openings.len() + 1;
        let name = if is_taken { format!("{stem} ({number})") } else { stem.into() };
        site.openings.push(site::abridged(&name, &counted, variant)?);
    }
    Ok(())
}

fn write(files: &Files, args: &Args) -> Result<()> {
    let names: Vec<&str> = files.keys().map(String::as_str).collect();
    let claim = Claim { command: "publish", results: &names, inputs: &args.games };
    let folder = OutFolder::claim(&args.out, claim)?;
    for (name, content) in files {
        folder.write(name, content)?;
    }
    for path in folder.outdated_but_changed()? {
        let path = path.display();
        output::warn(&format!(
            "{path} is no longer part of the site, and stays since it was changed"
        ));
    }
    for path in folder.remove_outdated()? {
        output::note(&format!("Deleted {}, which is no longer part of the site.", path.display()));
    }
    Ok(())
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    // What can be refused at once comes before a net is learned, which takes minutes.
    let module = Module::find()?;
    let claim = Claim { command: "publish", results: &["index.html"], inputs: &[] };
    drop(OutFolder::claim(&args.out, claim)?);
    let study = args.study.as_deref().map(Study::open).transpose()?;
    let reports = study.as_ref().map(Study::reports).transpose()?;

    let (variant, net) = game(&args, study.as_ref(), common)?;
    let mut site = Site::new(variant.clone(), net)?;
    site.study = reports.unwrap_or_default();
    add_openings(&mut site, &variant, &args, common)?;
    let files = site.files(&module)?;
    write(&files, &args)?;

    let bytes: usize = files.values().map(Vec::len).sum();
    let out = args.out.to_string_lossy();
    let names: Vec<_> = files.keys().collect();
    let result =
        json!({ "variant": variant.to_string(), "out": out, "files": names, "bytes": bytes });
    common.print(&result, || {
        format!(
            "{variant} is in {out}: {}, {:.1} MB. Upload that folder to any file host. To try it \
             first:\n\n    python3 -m http.server --bind 127.0.0.1 --directory {}",
            plural(files.len() as u64, "file"),
            bytes as f64 / 1e6,
            shlex::try_quote(&out).unwrap_or_default()
        )
    })
}
