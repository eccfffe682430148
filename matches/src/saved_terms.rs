//! The terms of a match in its `--out` folder, which a resumed match must keep to.
//!
//! Players are compared by what their words resolve to, so `runs/a` and `./runs/a/` are the same.

use std::path::Path;

use andernach_analysis::report::joined;
use andernach_arena::Pairing;
use andernach_files::out::{Claim, OutFolder};
use andernach_players::{Algorithm, FormerBuiltin, Player};
use andernach_search::PLAYER_VERSION;
use anyhow::Result;
use serde_json::{Value, json};
use xxhash_rust::xxh3::Xxh3;

use crate::{Contest, Journal};

const FILE: &str = "resume/match.json";

fn player() -> Value {
    json!({ "version": PLAYER_VERSION })
}

pub fn claim(path: &Path, claim: Claim) -> Result<OutFolder> {
    Ok(OutFolder::claim_for_player(path, claim, FILE, &player())?)
}

/// The seed of the match that the folder holds, if it holds one.
pub fn seed(folder: &OutFolder) -> Result<Option<u64>> {
    Ok(folder.read_state(FILE)?.and_then(|terms| terms["seed"].as_u64()))
}

/// Gives each `builtin` player the net that it began with. Returns the checksum of each player's net.
pub fn restore_nets(
    folder: &OutFolder,
    contest: &Contest,
    players: &mut [Player],
    note: &dyn Fn(&str),
) -> Result<Vec<Option<String>>> {
    let stored = folder.read_state(FILE)?.unwrap_or_default();
    let variant = contest.tournament.starts[0].variant();
    let mut checksums = Vec::new();
    for (place, player) in players.iter_mut().enumerate() {
        // In 0.1.0, `builtin` played with no net where none was shipped.
        let had_net = !folder.is_read_only() || !stored["nets"][place].is_null();
        let Some(net) = player.net_mut().filter(|_| had_net) else {
            checksums.push(None);
            continue;
        };
        let present = Some(net.checkpoint(variant)?.file.checksum());
        let former =
            FormerBuiltin::find(folder, &stored, place, &net.name, present.as_deref(), note)?;
        checksums.push(match former {
            None => present,
            Some(FormerBuiltin::Gone { checksum }) => Some(checksum),
            Some(FormerBuiltin::Kept(checkpoint)) => {
                let checksum = checkpoint.file.checksum();
                net.replace(*checkpoint);
                Some(checksum)
            }
        });
    }
    Ok(checksums)
}

/// The terms other than the players.
fn game_terms(contest: &Contest) -> Value {
    let tournament = &contest.tournament;
    let variant = tournament.starts[0].variant();
    let mut openings = Xxh3::new();
    for start in &tournament.starts {
        let moves = start.history().iter().map(|&mv| variant.uci(mv));
        openings.update((start.start_fen() + &moves.collect::<String>()).as_bytes());
    }
    json!({
        "rules": variant,
        "gauntlet": contest.pairing == Pairing::Gauntlet,
        "openings": format!("{:016x}", openings.digest()),
        "random_plies": tournament.random_plies,
        "max_plies": tournament.adjudication.max_plies,
        "resign": tournament.adjudication.resign.map(|rule| rule.to_string()),
        "draw": tournament.adjudication.draw.map(|rule| rule.to_string()),
        "seed": tournament.seed,
    })
}

/// Refuses a match that differs from the folder's. A new one is stored, with a copy of its nets.
pub fn check(
    folder: &OutFolder,
    contest: &Contest,
    players: &[Player],
    checksums: &[Option<String>],
    search: Algorithm,
) -> Result<()> {
    let each =
        |describe: &dyn Fn(&Player) -> Value| players.iter().map(describe).collect::<Value>();
    let shared = joined(game_terms(contest), &json!({ "nets": checksums }));
    let as_written = json!({
        "players": each(&|player| json!(player.name)),
        "limit": contest.limit.map(|limit| limit.to_string()),
        "search": search.name(),
    });
    if folder.is_read_only() {
        // What the words meant to another version is not what they resolve to here.
        return Ok(folder.check_terms(FILE, &joined(as_written, &shared), &[])?);
    }
    let resolved = json!({
        "player": player(),
        "kinds_of_player": each(&Player::resolved_kind),
        "limits": each(&|player| json!(player.limit(contest.limit).map(|it| it.to_string()))),
        "searches": each(&Player::resolved_search),
    });
    let terms = joined(resolved, &shared);
    folder.check_terms(FILE, &terms, &[Journal::CHUNKS])?;

    let names = json!({ "net_names": each(&|player| json!(player.net().map(|net| &net.name))) });
    folder.write_state(FILE, joined(joined(terms, &as_written), &names))?;
    let variant = contest.tournament.starts[0].variant();
    for net in players.iter().filter_map(Player::net) {
        let file = net.checkpoint(variant)?.file;
        folder.keep_net(&file.checksum(), file.bytes())?;
    }
    Ok(())
}
