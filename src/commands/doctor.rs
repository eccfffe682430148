//! `doctor`: a list of checks on the build and the machine, each with its fix if it fails.

use std::path::{Path, PathBuf};

use andernach_network::Simd;
use andernach_selfplay::config::Config;
use anyhow::Result;
use serde::Serialize;
use serde_json::json;

use crate::common::Common;
use crate::output::{count, table};

/// Checks this machine and this build, and says how to fix each problem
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
    #[serde(rename = "mend")]
    fix: Option<String>,
}

impl Check {
    /// One that has passed.
    fn new(name: &'static str, found: impl ToString) -> Check {
        Check { name, found: found.to_string(), fix: None }
    }

    fn failed(self, fix: &str) -> Check {
        Check { fix: Some(fix.into()), ..self }
    }

    fn failed_if(self, is_faulty: bool, fix: &str) -> Check {
        if is_faulty { self.failed(fix) } else { self }
    }
}

fn build() -> Check {
    let fix = "this is a slow debug build; build with --release";
    Check::new("andernach", env!("CARGO_PKG_VERSION")).failed_if(cfg!(debug_assertions), fix)
}

#[cfg(feature = "torch")]
fn libtorch() -> Vec<Check> {
    let training = if andernach_selfplay::bench::can_train() {
        Check::new("libtorch", "trains")
    } else {
        let fix = "delete andernach in your cache folder, and run scripts/run again";
        Check::new("libtorch", "fails to train").failed(fix)
    };
    let devices = andernach_network::device::try_each();
    let names: Vec<&str> = devices.iter().map(|(name, _)| name.as_str()).collect();
    let has_driver = Path::new("/proc/driver/nvidia/version").exists();
    let is_gpu_unused = has_driver && !names.iter().any(|name| name.starts_with("cuda"));
    let fix = "there is an NVIDIA driver; to use it, run ANDERNACH_LIBTORCH=cuda scripts/run \
        after cargo clean";
    let listing = Check::new("devices", names.join(", ")).failed_if(is_gpu_unused, fix);

    let mut checks = vec![training, listing];
    for (name, trial) in &devices {
        if let Err(error) = trial {
            let fix = "update its driver, or leave it out with --device cpu";
            checks.push(Check::new("device", format!("{name} fails: {error}")).failed(fix));
        }
    }
    checks
}

#[cfg(not(feature = "torch"))]
fn libtorch() -> Vec<Check> {
    let fix = "this build can play, analyse and be a worker, but cannot train; for that, build with \
         scripts/run";
    vec![Check::new("libtorch", "not built in").failed(fix), Check::new("devices", "cpu")]
}

fn simd() -> Check {
    let name = Simd::best().name();
    let fix = "everything works, but more slowly; in a virtual machine, let the guest use AVX2";
    Check::new("SIMD", name).failed_if(name == "portable" && cfg!(target_arch = "x86_64"), fix)
}

/// Whether a run's budget of `memory` or `disk` fits in what is free. `place` ends the finding.
fn room(name: &'static str, free_bytes: u64, budget_mb: u32, place: &str) -> Check {
    let free_mb = free_bytes >> 20;
    let fix = format!(
        "a run may take {} MB; free some, or train with --set budget.{name}_mb=N",
        count(budget_mb)
    );
    let found = format!("{} MB free{place}", count(free_mb));
    Check::new(name, found).failed_if(free_mb < budget_mb.into(), &fix)
}

fn memory(budget_mb: u32) -> Check {
    let mut system = sysinfo::System::new();
    system.refresh_memory();
    let mut free = system.available_memory();
    if let Some(limits) = system.cgroup_limits() {
        free = free.min(limits.total_memory.saturating_sub(limits.rss));
    }
    room("memory", free, budget_mb, "")
}

fn disk(folder: &Path, budget_mb: u32) -> Check {
    let existing = folder.ancestors().find(|path| path.is_dir()).unwrap_or(Path::new("."));
    let place = existing.display();
    match tempfile::tempfile_in(existing).and_then(|_| fs4::available_space(existing)) {
        Ok(free) => room("disk", free, budget_mb, &format!(" in {place}")),
        Err(error) => Check::new("disk", format!("cannot write in {place}: {error}"))
            .failed("keep runs in another folder"),
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let budget = Config::default().budget;
    // Before the trial of libtorch takes some.
    let memory = memory(budget.memory_mb);
    let mut checks = vec![build()];
    checks.extend(libtorch());
    checks.push(simd());
    checks.push(Check::new("threads", common.threads()));
    checks.push(memory);
    checks.push(disk(&args.folder, budget.disk_mb));
    let is_well = checks.iter().all(|check| check.fix.is_none());
    common.print(&json!({ "ok": is_well, "checks": checks }), || {
        let rows = checks.iter().map(|check| {
            vec![check.name.into(), check.found.clone(), check.fix.clone().unwrap_or("ok".into())]
        });
        table(&["check", "found", "fix"], rows)
    })
}
