//! What every user of libtorch here needs: its set-up, and copies to and from its tensors.

use std::cell::Cell;

use tch::Tensor;

use crate::tensors::Matrix;

/// Loads the library that the program was linked without (see the workspace's `build.rs`).
#[cfg(libtorch_on_demand)]
#[allow(unsafe_code)]
fn load() {
    use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_LAZY};

    static LIBRARY: std::sync::OnceLock<Library> = std::sync::OnceLock::new();
    LIBRARY.get_or_init(|| {
        // SAFETY: this is the library that the bindings were compiled against. Its initialisers are
        // made to run when it is loaded late, as Python loads it, and it is never unloaded.
        let library = unsafe { Library::open(Some("libtorch_cpu.so"), RTLD_LAZY | RTLD_GLOBAL) };
        // The program has started, so the folder is there, with libtorch's small library in it.
        library.expect("libtorch's folder is damaged; delete it, and run scripts/run again")
    });
}

/// Must run in each thread that uses libtorch, and first in the one that starts the others. Later
/// calls cost nothing.
#[allow(unsafe_code)]
pub fn prepare() {
    thread_local!(static IS_PREPARED: Cell<bool> = const { Cell::new(false) });
    if IS_PREPARED.replace(true) {
        return;
    }
    #[cfg(libtorch_on_demand)]
    load();
    // Our own threads already fill the cores, so libtorch gets none of its own.
    tch::set_num_threads(1);

    // Each step frees tensors of megabytes and asks for them again. By default glibc hands those
    // back to the kernel, and every page of them faults anew.
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: `mallopt` takes two integers, and locks the allocator while it applies them.
    unsafe {
        libc::mallopt(libc::M_MMAP_THRESHOLD, 32 << 20);
        libc::mallopt(libc::M_TRIM_THRESHOLD, 128 << 20);
    }
}

pub fn to_tensor(matrix: &Matrix) -> Tensor {
    Tensor::from_slice(&matrix.values).view(matrix.shape().map(|size| size as i64))
}

pub fn to_matrix(tensor: &Tensor) -> Matrix {
    Matrix { columns: tensor.size()[1] as usize, values: to_floats(tensor) }
}

pub fn to_floats(tensor: &Tensor) -> Vec<f32> {
    let mut values = vec![0.0; tensor.numel()];
    tensor.copy_data(&mut values, tensor.numel());
    values
}
