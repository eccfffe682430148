use std::path::{Path, PathBuf};

use andernach_network::Simd;
use andernach_selfplay::config::Config;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::common::Common;
use crate::output::{count, table};

/// Checks this machine and this build, and says how to mend each fault
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach doctor runs")]
pub struct Args {
    /// Where runs will be kept
    #[arg(value_name = "DIR", default_value = ".")]
    folder: PathBuf,
}

#[derive(Serialize)]
struct Check {
    name: &'static str,
    found: String,
    /// Only if something is wrong.
    mend: Option<String>,
}

fn check(name: &'static str, found: impl ToString, is_faulty: bool, mend: &str) -> Check {
    Check { name, found: found.to_string(), mend: is_faulty.then(|| mend.into()) }
}

#[cfg(feature = "torch")]
fn libtorch() -> Vec<Check> {
    let works = andernach_selfplay::bench::can_train();
    let (devices, verdicts): (Vec<String>, Vec<_>) =
        andernach_network::device::try_each().into_iter().unzip();
    let failure = |(name, verdict): (&String, Result<(), String>)| {
        let mend = "update its driver, or leave it out with --device cpu";
        Some(check("device", format!("{name} fails: {}", verdict.err()?), true, mend))
    };
    let has_driver = Path::new("/proc/driver/nvidia/version").exists();
    let is_unused = has_driver && !devices.iter().any(|name| name.starts_with("cuda"));
    let mut checks = vec![
        check(
            "libtorch",
            if works { "trains" } else { "fails to train" },
            !works,
            "delete andernach in your cache folder, and run scripts/run again",
        ),
        check(
            "devices",
            devices.join(", "),
            is_unused,
            "there is an NVIDIA driver; to use it, run ANDERNACH_LIBTORCH=cuda scripts/run after cargo clean",
        ),
    ];
    checks.extend(devices.iter().zip(verdicts).filter_map(failure));
    checks
}

#[cfg(not(feature = "torch"))]
fn libtorch() -> Vec<Check> {
    let mend =
        "this build plays, analyses and works, but cannot train; for that, build with scripts/run";
    vec![check("libtorch", "not built in", true, mend), check("devices", "cpu", false, "")]
}

fn megabytes(name: &'static str, free: u64, (key, budget): (&str, u32), place: &str) -> Check {
    let mend = format!(
        "a run may take {} MB; free some, or train with --set budget.{key}=N",
        count(budget)
    );
    check(name, format!("{} MB free{place}", count(free >> 20)), free >> 20 < budget.into(), &mend)
}

fn disk(folder: &Path, budget: u32) -> Check {
    let existing = folder.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("."));
    match tempfile::tempfile_in(existing).and_then(|_| fs4::available_space(existing)) {
        Ok(free) => {
            megabytes("disk", free, ("disk_mb", budget), &format!(" in {}", existing.display()))
        }
        Err(error) => check(
            "disk",
            format!("cannot write in {}: {error}", existing.display()),
            true,
            "keep runs in another folder",
        ),
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let (budget, simd, mut system) =
        (Config::default().budget, Simd::best().name(), sysinfo::System::new());
    system.refresh_memory();
    let memory = system
        .cgroup_limits()
        .map_or(u64::MAX, |limits| limits.total_memory.saturating_sub(limits.rss))
        .min(system.available_memory());
    let mut checks = vec![check(
        "andernach",
        env!("CARGO_PKG_VERSION"),
        cfg!(debug_assertions),
        "this is a slow debug build; build with --release",
    )];
    checks.extend(libtorch());
    checks.extend([
        check(
            "SIMD",
            simd,
            simd == "portable" && cfg!(target_arch = "x86_64"),
            "all works, but slower; in a virtual machine, let the guest use AVX2",
        ),
        check("threads", common.threads(), false, ""),
        megabytes("memory", memory, ("memory_mb", budget.memory_mb), ""),
        disk(&args.folder, budget.disk_mb),
    ]);
    let is_well = checks.iter().all(|check| check.mend.is_none());
    common.print(&json!({ "ok": is_well, "checks": checks }), || {
        let rows = checks.iter().map(|check| {
            vec![check.name.into(), check.found.clone(), check.mend.clone().unwrap_or("ok".into())]
        });
        table(&["check", "found", "mend"], rows)
    })
}
