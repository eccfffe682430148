//! The WebAssembly module that stands in for the server in a published site. `scripts/wasm` builds
//! it, and `web/page/worker.js` is its host.
//!
//! To make a request, the host asks for [`room`], writes a route's name and a body there, and calls
//! [`call`]. The answer, or each line of a search, comes back as JSON through the import `send`.
//! The first request is `open`, with the site's game.

// An export needs `no_mangle`, and an import an `extern` block. No pointer is read here.
#![allow(unsafe_code)]

use std::cell::{Cell, OnceCell, RefCell};
use std::time::Duration;

use andernach_answers::site::Site;
use andernach_answers::{Listener, Search, refusal};
use andernach_search::Instant;
use anyhow::{Context, Result};
use serde_json::Value;

/// To learn whether a search is called off, the host must let its event loop run, which is slow.
const ASK_EVERY: Duration = Duration::from_millis(20);

#[link(wasm_import_module = "host")]
unsafe extern "C" {
    /// Reads an answer, as JSON.
    fn send(text: *const u8, length: usize);
    /// Reads the message of a panic, which is about to end the instance.
    fn fail(text: *const u8, length: usize);
    /// Overwrites the bytes with random ones.
    fn randomise(bytes: *mut u8, length: usize);
    /// Whether the page has called off this search.
    safe fn is_cancelled() -> bool;
}

/// `publish` looks for this text in the module's file. As an export it cannot be optimised away.
#[unsafe(no_mangle)]
pub static SOURCES: &str = andernach_answers::site::SOURCES;

thread_local! {
    static REQUEST: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
    static SITE: OnceCell<Site> = const { OnceCell::new() };
}

/// The other end of one request.
struct Page {
    last_asked: Cell<Instant>,
    has_left: Cell<bool>,
}

impl Listener for Page {
    fn send(&self, line: Value) {
        let text = line.to_string();
        // SAFETY: the host reads only these bytes, and only during the call.
        unsafe { send(text.as_ptr(), text.len()) }
    }

    fn has_left(&self) -> bool {
        if self.last_asked.get().elapsed() >= ASK_EVERY {
            self.has_left.set(is_cancelled());
            self.last_asked.set(Instant::now());
        }
        self.has_left.get()
    }
}

/// The source of `rand`'s entropy, which `getrandom` links to by this name.
#[unsafe(no_mangle)]
unsafe extern "Rust" fn __getrandom_v03_custom(
    bytes: *mut u8,
    length: usize,
) -> Result<(), getrandom::Error> {
    // SAFETY: `getrandom` gives a buffer of this length, and the host fills all of it.
    unsafe { randomise(bytes, length) };
    Ok(())
}

/// Returns where to write a request of this many bytes.
#[unsafe(no_mangle)]
pub extern "C" fn room(length: usize) -> *mut u8 {
    REQUEST.with_borrow_mut(|request| {
        *request = vec![0; length];
        request.as_mut_ptr()
    })
}

/// Answers the request that has been written, which starts with a route's name of this length.
#[unsafe(no_mangle)]
pub extern "C" fn call(route_length: usize) {
    std::panic::set_hook(Box::new(|panic| {
        let text = panic.to_string();
        // SAFETY: the host reads only these bytes, and only during the call.
        unsafe { fail(text.as_ptr(), text.len()) }
    }));
    let request = REQUEST.take();
    let (route, body) = request.split_at(route_length);
    let page = Page { last_asked: Instant::now().into(), has_left: false.into() };
    if let Err(error) = SITE.with(|site| answer(site, &String::from_utf8_lossy(route), body, &page))
    {
        page.send(refusal(&error));
    }
}

fn answer(site: &OnceCell<Site>, route: &str, body: &[u8], page: &Page) -> Result<()> {
    if route == "open" {
        let opened = Site::open(body)?;
        site.get_or_init(|| opened);
        return Ok(());
    }
    let site = site.get().context("no game has been opened")?;
    match (route, Search::at_route(route)) {
        (_, Some(search)) => search.run(&site.library, serde_json::from_slice(body)?, page),
        ("add-openings", _) => site.add_openings(body)?,
        _ => {
            let request = serde_json::from_slice(body)?;
            page.send(andernach_answers::answer(&site.library, route, request)?);
        }
    }
    Ok(())
}
