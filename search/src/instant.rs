//! What the searches use of `std::time::Instant`, for WebAssembly, where that has no clock.

use std::ops::Add;
use std::time::Duration;

#[allow(unsafe_code)]
#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// The browser's `performance.now()`, which never goes back.
    safe fn milliseconds() -> f64;
}

/// In the host's milliseconds.
#[derive(Clone, Copy, Debug, PartialEq, PartialOrd)]
pub struct Instant(f64);

impl Instant {
    pub fn now() -> Instant {
        Instant(milliseconds())
    }

    pub fn elapsed(&self) -> Duration {
        Duration::from_nanos(((milliseconds() - self.0) * 1e6) as u64)
    }
}

impl Add<Duration> for Instant {
    type Output = Instant;

    fn add(self, time: Duration) -> Instant {
        Instant(self.0 + time.as_secs_f64() * 1e3)
    }
}
