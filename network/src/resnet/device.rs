//! Where libtorch runs a `resnet`.

use std::sync::OnceLock;

use andernach_rules::suggest::quoted;
use tch::{Cuda, Device, Kind};

static CHOSEN: OnceLock<Device> = OnceLock::new();

/// The best first.
fn present() -> Vec<(String, Device)> {
    let cuda = (0..Cuda::device_count() as usize)
        .map(|index| (format!("cuda:{index}"), Device::Cuda(index)));
    cuda.chain(tch::utils::has_mps().then(|| ("mps".into(), Device::Mps)))
        .chain([("cpu".into(), Device::Cpu)])
        .collect()
}

/// The names of the devices that libtorch can use here, the best first.
pub fn devices() -> Vec<String> {
    present().into_iter().map(|(name, _)| name).collect()
}

/// Chooses the device for the whole process. One that is absent is an error.
pub fn select_device(name: &str) -> Result<(), String> {
    let name = name.trim().to_lowercase();
    let found = present()
        .into_iter()
        .find(|(known, _)| name == "auto" || *known == name || *known == format!("{name}:0"));
    let mend = match name.split(':').next() {
        Some("cuda") => {
            "; for CUDA, install NVIDIA's driver and build with ANDERNACH_LIBTORCH=cuda"
        }
        _ => "",
    };
    let (_, device) = found.ok_or_else(|| {
        format!(
            "there is no device {} here; use auto or {}{mend}",
            quoted(&name),
            devices().join(" or ")
        )
    })?;
    CHOSEN.get_or_init(|| device);
    Ok(())
}

pub fn device() -> Device {
    *CHOSEN.get_or_init(|| present()[0].1)
}

/// For evaluating: bfloat16 where the hardware has it. Training is always in 32 bits.
pub fn precision(device: Device) -> Kind {
    #[cfg(target_arch = "x86_64")]
    if device == Device::Cpu && is_x86_feature_detected!("avx512bf16") {
        return Kind::BFloat16;
    }
    if device.is_cuda() { Kind::BFloat16 } else { Kind::Float }
}
