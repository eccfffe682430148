//! The answers to the page's requests. Internal to `andernach`: nothing here is stable.
//!
//! The local server and a published site both answer through this crate, the site as WebAssembly.
//! So nothing here may use files, threads or the network. A request that needs them is the
//! server's own, in `web/src`.
//!
//! No games are kept. Each request carries its variant and position, and the page knows no rules.
//! `andernach_messages` has the answers' types.

mod ending;
mod exchange;
mod explore;
mod library;
mod movetext;
mod position;
mod review;
mod rulebook;
mod ruleset;
mod searches;
pub mod site;

use anyhow::{Result, bail};
use serde::Serialize;
use serde_json::{Value, from_value, json};

pub use self::exchange::loaded;
pub use self::explore::GameSource;
pub use self::library::{Learner, Library, NewerNet};
pub use self::ruleset::ruleset_of;
pub use self::searches::{Listener, Search};

fn sent(answer: impl Serialize) -> Result<Value> {
    Ok(serde_json::to_value(answer)?)
}

/// Answers a request that has one answer. One that has many is a [`Search`].
pub fn answer(library: &Library, route: &str, request: Value) -> Result<Value> {
    match route {
        "library" => sent(library.describe()?),
        "rules" => sent(rulebook::rules(library, &from_value(request)?)?),
        "position" => sent(position::state(&library.game_at(&from_value(request)?)?)),
        "read-move" => position::read_move(library, from_value(request)?),
        "line" => sent(exchange::line(library, from_value(request)?)?),
        "games" => exchange::games(from_value(request)?),
        "import" => sent(exchange::import(library, from_value(request)?)?),
        "export" => exchange::export(library, from_value(request)?),
        "explore" => sent(explore::moves(library, from_value(request)?)?),
        "grade" => sent(review::grade(from_value(request)?)),
        _ => bail!("there is no request {route:?} here; reload the page"),
    }
}

/// The answer that says what is wrong with a request, in words for the user.
pub fn refusal(error: &anyhow::Error) -> Value {
    json!({ "error": format!("{error:#}") })
}
