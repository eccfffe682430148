//! Settings of the whole process that training needs.

#![allow(unsafe_code)]

use std::cell::Cell;

/// Must run in each thread that uses libtorch, and first in the one that starts the others. Later
/// calls cost nothing.
pub fn prepare() {
    thread_local!(static IS_PREPARED: Cell<bool> = const { Cell::new(false) });
    if IS_PREPARED.replace(true) {
        return;
    }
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
