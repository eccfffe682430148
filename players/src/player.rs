//! What a PLAYER of a match means: a net, a baseline or another program.
//!
//! A [`Player`] is parsed once from text such as `runs/first@nodes=100,search=pvs`, in which its own
//! settings follow the `@`. It then makes a [`Contestant`] for each thread that plays games.

use std::path::Path;

use andernach_arena::uci::{Engine, EngineSetup};
use andernach_arena::{Contestant, Limit, milliseconds};
use andernach_files::is_url;
use andernach_network::LoadedNet;
use andernach_rules::Variant;
use andernach_rules::suggest::{quoted, unknown};
use andernach_search::{Baseline, RandomPlayer, Searcher, Tunable};
use andernach_support::{Mistake, Result, refuse};
use serde_json::{Value, json};

use crate::options::{boolean, number, split_settings};
use crate::{Algorithm, BUILTIN, NamedNet, NetSearcher, SearchOptions, Warn};

/// A match runs a copy of each player on every core, so each gets less memory than it would alone.
const MEMORY_BYTES: usize = 64 << 20;
const MAX_NODES: f64 = 1e9;
const LIMIT_KEYS: [&str; 3] = ["nodes", "movetime", "tc"];

enum Kind {
    Random,
    Baseline,
    /// A search with no net.
    Uniform,
    Net(Box<NamedNet>),
    Engine(EngineSetup),
}

impl Kind {
    fn parse(text: &str, warn: Warn) -> Result<Kind> {
        if let Some(command) = text.strip_prefix("uci:") {
            let is_file = Path::new(command).is_file();
            let words = if is_file { Some(vec![command.into()]) } else { shlex::split(command) };
            let Some(command) = words else {
                refuse!("the command {} has a quote that is not closed", quoted(command))
            };
            return Ok(Kind::Engine(EngineSetup { command, ..EngineSetup::default() }));
        }
        Ok(match text {
            "random" => Kind::Random,
            "alphabeta" | "alpha-beta" | "ab" => Kind::Baseline,
            "uniform" => Kind::Uniform,
            _ if text == BUILTIN || Path::new(text).exists() || is_url(text.as_ref()) => {
                Kind::Net(NamedNet::load(text, warn)?.into())
            }
            _ => refuse!(
                "there is no player {}; give a checkpoint file, a run directory, builtin, random, \
                 alphabeta, uniform or uci:COMMAND",
                quoted(text)
            ),
        })
    }
}

pub struct Player {
    pub name: String,
    kind: Kind,
    /// Its own limit for a move, which overrides the match's.
    limit: Option<Limit>,
    options: SearchOptions,
    /// Its net made ready for the variant, which all its copies share.
    loaded_net: Option<LoadedNet>,
}

impl Player {
    pub fn parse(text: &str, warn: Warn) -> Result<Player> {
        let (kind, settings) = split_settings(text);
        let mut player = Player::new(text, Kind::parse(kind, warn)?);
        for (key, value) in settings {
            player.set(key, value).map_err(|fault| Mistake(format!("{text}: {fault}")))?;
        }
        Ok(player)
    }

    pub fn of_net(name: &str, net: NamedNet) -> Player {
        Player::new(name, Kind::Net(net.into()))
    }

    fn new(name: &str, kind: Kind) -> Player {
        let options = SearchOptions::default().with_memory(MEMORY_BYTES);
        Player { name: name.into(), kind, limit: None, options, loaded_net: None }
    }

    fn set(&mut self, key: &str, value: &str) -> std::result::Result<(), String> {
        match (key, &mut self.kind) {
            ("nodes", _) => {
                self.limit = Some(Limit::Nodes(number(key, value, 1.0, MAX_NODES)? as u64))
            }
            ("movetime", _) => self.limit = Some(Limit::Time(milliseconds(value)?)),
            ("tc", _) => self.limit = Some(Limit::Clock(value.parse()?)),
            ("vouch", Kind::Engine(setup)) => setup.is_vouched_for = boolean(key, value)?,
            (_, Kind::Engine(setup)) => setup.options.push((key.into(), value.into())),
            (_, Kind::Random | Kind::Baseline) => {
                return Err(unknown("setting", key, &LIMIT_KEYS));
            }
            (_, Kind::Uniform | Kind::Net(_)) => self.options.set(key, value, &LIMIT_KEYS)?,
        }
        Ok(())
    }

    /// Gives this search to each of the players that has not chosen its own. If it is `Auto` and a
    /// player has set a search's constants, they get that search, so that the match tests the
    /// constants and nothing else.
    pub fn share_search(players: &mut [Player], algorithm: Algorithm) {
        let implied = players.iter().map(|player| player.options.implied());
        let mut choices = [algorithm].into_iter().chain(implied);
        let shared = choices.find(|&choice| choice != Algorithm::Auto).unwrap_or_default();
        for player in players {
            if player.options.chosen() == Algorithm::Auto {
                player.options.algorithm = shared;
            }
        }
    }

    /// Whether it cannot play unless the match gives it a limit.
    pub fn needs_limit(&self) -> bool {
        self.limit(None).is_none()
    }

    /// Its limit in a match that has this one.
    pub fn limit(&self, of_match: Option<Limit>) -> Option<Limit> {
        match self.kind {
            // The random player ignores its limit, so any will do.
            Kind::Random => Some(Limit::Nodes(1)),
            _ => self.limit.or(of_match),
        }
    }

    /// What plays, by whatever name it was given. A net's weights are no part of this.
    pub fn resolved_kind(&self) -> Value {
        match &self.kind {
            Kind::Random => json!("random"),
            Kind::Baseline => json!("alphabeta"),
            Kind::Uniform | Kind::Net(_) => json!("net"),
            Kind::Engine(setup) => json!({ "command": setup.command, "options": setup.options }),
        }
    }

    /// Every setting of its search, the defaults included. Null unless that is a net's.
    pub fn resolved_search(&self) -> Value {
        if !matches!(self.kind, Kind::Uniform | Kind::Net(_)) {
            return Value::Null;
        }
        json!({
            "search": self.options.chosen().name(),
            "threads": self.options.threads,
            "mcts": self.options.mcts.values(),
            "pvs": self.options.pvs.values(),
        })
    }

    /// The threads that it searches on.
    pub fn threads(&self) -> usize {
        let Kind::Engine(setup) = &self.kind else { return self.options.threads };
        let option = setup.options.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("threads"));
        option.and_then(|(_, value)| value.parse().ok()).unwrap_or(1)
    }

    pub fn net(&self) -> Option<&NamedNet> {
        if let Kind::Net(net) = &self.kind { Some(net) } else { None }
    }

    pub fn net_mut(&mut self) -> Option<&mut NamedNet> {
        if let Kind::Net(net) = &mut self.kind { Some(net) } else { None }
    }

    /// One more copy of this player, for a thread of its own. The variant must be the same each time.
    pub fn contestant(
        &mut self,
        variant: &Variant,
        limit: Option<Limit>,
        warn: Warn,
    ) -> Result<Contestant> {
        let name = &self.name;
        let Some(limit) = self.limit(limit) else {
            refuse!("{name} has no limit; give --nodes N, --movetime MS or --tc SECONDS+INCREMENT")
        };
        let player: Box<dyn Searcher> = match &self.kind {
            Kind::Random => Box::new(RandomPlayer::default()),
            Kind::Baseline => Box::new(Baseline::default()),
            Kind::Uniform => Box::new(NetSearcher::new(LoadedNet::Uniform, self.options)),
            Kind::Net(net) => {
                let loaded_net = match &self.loaded_net {
                    Some(loaded_net) => loaded_net,
                    None => self.loaded_net.insert(net.loaded_net(variant, warn)?),
                };
                Box::new(NetSearcher::new(loaded_net.clone(), self.options))
            }
            Kind::Engine(setup) => match Engine::start(setup.clone(), variant) {
                Ok(engine) => Box::new(engine),
                Err(fault) => refuse!("the engine {name} {fault}"),
            },
        };
        Ok(Contestant { player, limit })
    }
}
