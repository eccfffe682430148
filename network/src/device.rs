//! Where libtorch computes: the CPU, an NVIDIA card, or Apple's Metal (MPS).
//!
//! The whole process has one device. A `resnet` takes the best that is present unless the user
//! names one. A sparse net's training step leaves the CPU only if the user names a card.

use std::sync::{Mutex, MutexGuard, OnceLock};

use andernach_rules::suggest::quoted;
use andernach_support::lock;
use tch::{Cuda, Device, Kind, TchError, Tensor};

use crate::Architecture;
use crate::torch::prepare;

static CHOSEN: OnceLock<Device> = OnceLock::new();

struct NamedDevice {
    /// As `--device` takes it.
    name: String,
    device: Device,
}

/// The devices that this machine has, the best first.
fn present() -> Vec<NamedDevice> {
    prepare();
    let mut devices = Vec::new();
    for index in 0..Cuda::device_count() as usize {
        devices.push(NamedDevice { name: format!("cuda:{index}"), device: Device::Cuda(index) });
    }
    if tch::utils::has_mps() {
        devices.push(NamedDevice { name: "mps".into(), device: Device::Mps });
    }
    devices.push(NamedDevice { name: "cpu".into(), device: Device::Cpu });
    devices
}

/// Chooses the device for the whole process. One that is absent is an error.
pub fn select(name: &str) -> Result<(), String> {
    let name = name.trim().to_lowercase();
    if name == "auto" {
        return Ok(());
    }
    let present = present();
    let first_of_kind = format!("{name}:0");
    if let Some(found) = present.iter().find(|it| it.name == name || it.name == first_of_kind) {
        CHOSEN.get_or_init(|| found.device);
        return Ok(());
    }
    let fix = match name.split(':').next() {
        Some("cuda") => {
            "; for CUDA, install NVIDIA's driver and build with ANDERNACH_LIBTORCH=cuda"
        }
        _ => "",
    };
    let names: Vec<String> = present.into_iter().map(|device| device.name).collect();
    let others = names.join(" or ");
    Err(format!("there is no device {} here; use auto or {others}{fix}", quoted(&name)))
}

/// Where libtorch runs a net of this kind.
pub(crate) fn of(architecture: Architecture) -> Device {
    static BEST: OnceLock<Device> = OnceLock::new();
    match CHOSEN.get() {
        Some(&chosen) => chosen,
        None if architecture.is_sparse() => Device::Cpu,
        None => *BEST.get_or_init(|| present()[0].device),
    }
}

/// Whether a net of this kind is trained on the CPU, where many threads can take steps at once.
pub fn is_cpu(architecture: Architecture) -> bool {
    of(architecture) == Device::Cpu
}

/// Why the chosen device cannot train a net of this kind.
pub fn fault(architecture: Architecture) -> Option<&'static str> {
    (architecture.is_sparse() && of(architecture) == Device::Mps).then_some(
        "MPS lacks operations that a sparse net's training needs; leave out --device, or train \
         configs/resnet.toml",
    )
}

/// To be held during all work on a device. MPS must not be called by two threads at once, and the
/// others need no lock.
pub(crate) fn exclusive(device: Device) -> Option<MutexGuard<'static, ()>> {
    static METAL: Mutex<()> = Mutex::new(());
    (device == Device::Mps).then(|| lock(&METAL))
}

/// The type of float for evaluating a `resnet`. Training is always in 32 bits.
///
/// NVIDIA's cards get float16, since those before Ampere only emulate bfloat16.
pub(crate) fn precision(device: Device) -> Kind {
    #[cfg(target_arch = "x86_64")]
    if device == Device::Cpu && is_x86_feature_detected!("avx512bf16") {
        return Kind::BFloat16;
    }
    if device.is_cuda() { Kind::Half } else { Kind::Float }
}

/// The sum of a small convolution of ones.
fn convolve_ones(device: Device) -> Result<f64, TchError> {
    let _turn = exclusive(device);
    let options = (precision(device), device);
    let board = Tensor::f_ones([1, 8, 4, 4], options)?;
    let kernels = Tensor::f_ones([8, 8, 3, 3], options)?;
    let output = board.f_conv2d::<Tensor>(&kernels, None, 1, 0, 1, 1)?;
    output.f_to_kind(Kind::Float)?.f_sum(None)?.f_double_value(&[])
}

/// The name of each device that is present, the best first, and whether it computes rightly.
pub fn try_each() -> Vec<(String, Result<(), String>)> {
    // Eight channels of 2 × 2 squares, each of which sums 8 × 3 × 3 ones.
    const EXPECTED: f64 = 32.0 * 72.0;
    let verdict = |device| match convolve_ones(device) {
        Ok(EXPECTED) => Ok(()),
        Ok(sum) => Err(format!("a convolution gave {sum}, not {EXPECTED}")),
        Err(error) => Err(error.to_string().lines().next().unwrap_or_default().to_owned()),
    };
    present().into_iter().map(|NamedDevice { name, device }| (name, verdict(device))).collect()
}
