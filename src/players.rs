//! What a PLAYER on the command line means.

use std::path::Path;

use andernach_arena::Contestant;
use andernach_arena::uci::Engine;
use andernach_network::Brain;
use andernach_rules::Variant;
use andernach_rules::suggest::{quoted, unknown};
use andernach_search::{AlphaBeta, Limit, MctsPlayer, Player, RandomPlayer, Settings};
use andernach_store::{Mistake, refuse};
use anyhow::Result;

use crate::nets::{BUILTIN, Named};

pub const HELP: &str = "A net, \"random\", \"alphabeta\", \"uniform\" (search with no net), or \
    \"uci:COMMAND\". After an @ come its own settings: nodes or movetime; for a net threads, \
    exploration, growth, first_play_reduction and policy_temperature; for an engine its UCI \
    options. So runs/a@nodes=50 or \"uci:stockfish@Hash=64,nodes=1000\"";

enum Kind {
    Random,
    AlphaBeta,
    Net(Box<Named>),
    Search(Brain),
    Engine(Vec<String>),
}

pub struct Entrant {
    pub name: String,
    kind: Kind,
    limit: Option<Limit>,
    settings: Settings,
    threads: usize,
    options: Vec<(String, String)>,
}

impl Entrant {
    pub fn parse(name: &str) -> Result<Entrant> {
        let split = name
            .rsplit_once('@')
            .filter(|(_, rest)| rest.contains('=') && !Path::new(name).exists());
        let (player, settings) = split.unwrap_or((name, ""));
        let kind = match (player, player.strip_prefix("uci:")) {
            (_, Some(path)) if Path::new(path).is_file() => Kind::Engine(vec![path.into()]),
            (_, Some(command)) => match shlex::split(command) {
                Some(words) => Kind::Engine(words),
                None => refuse!("the command {} has a quote that is not closed", quoted(command)),
            },
            ("random", _) => Kind::Random,
            ("alphabeta" | "alpha-beta" | "ab", _) => Kind::AlphaBeta,
            ("uniform", _) => Kind::Search(Brain::new(None)),
            _ if player == BUILTIN
                || Path::new(player).exists()
                || andernach_store::is_url(player.as_ref()) =>
            {
                Kind::Net(Named::load(player)?.into())
            }
            _ => refuse!(
                "there is no player {}; give a checkpoint file, a run directory, builtin, random, \
                 alphabeta, uniform or uci:COMMAND",
                quoted(player)
            ),
        };
        let mut entrant = Entrant::new(name, kind);
        for setting in settings.split(',').filter(|setting| !setting.is_empty()) {
            let (key, value) = setting.split_once('=').unwrap_or((setting, ""));
            entrant
                .set(key.trim(), value.trim())
                .map_err(|fault| Mistake(format!("{name}: {fault}")))?;
        }
        Ok(entrant)
    }

    pub fn of_net(name: &str, net: Named) -> Entrant {
        Entrant::new(name, Kind::Net(net.into()))
    }

    fn new(name: &str, kind: Kind) -> Entrant {
        let settings = Settings { memory: 64 << 20, ..Settings::default() };
        Entrant { name: name.into(), kind, limit: None, settings, threads: 1, options: Vec::new() }
    }

    fn set(&mut self, key: &str, value: &str) -> Result<(), String> {
        let number = |least: f64, most: f64| {
            let number = value.parse().ok().filter(|number| (least..=most).contains(number));
            number.ok_or_else(|| {
                format!("{key} is {}; write a number from {least} to {most}", quoted(value))
            })
        };
        const KEYS: [&str; 7] = [
            "nodes",
            "movetime",
            "threads",
            "exploration",
            "growth",
            "first_play_reduction",
            "policy_temperature",
        ];
        match (key, &self.kind) {
            ("nodes", _) => self.limit = Some(Limit::Nodes(number(1.0, 1e9)? as u64)),
            ("movetime", _) => self.limit = Some(Limit::Time(crate::common::milliseconds(value)?)),
            (_, Kind::Engine(_)) => self.options.push((key.into(), value.into())),
            (_, Kind::Random | Kind::AlphaBeta) => return Err(unknown("setting", key, &KEYS[..2])),
            ("threads", _) => self.threads = number(1.0, 1024.0)? as usize,
            ("exploration", _) => self.settings.exploration = number(0.0, 100.0)? as f32,
            ("growth", _) => self.settings.growth = number(0.0, 1.0)? as f32,
            ("first_play_reduction", _) => {
                self.settings.first_play_reduction = number(-2.0, 2.0)? as f32
            }
            ("policy_temperature", _) => {
                self.settings.policy_temperature = number(0.1, 100.0)? as f32
            }
            _ => return Err(unknown("setting", key, &KEYS)),
        }
        Ok(())
    }

    /// The threads that it searches on.
    pub fn threads(&self) -> usize {
        let option = self.options.iter().rfind(|(name, _)| name.eq_ignore_ascii_case("threads"));
        option.and_then(|(_, value)| value.parse().ok()).unwrap_or(self.threads)
    }

    pub fn net(&self) -> Option<&Named> {
        if let Kind::Net(net) = &self.kind { Some(net) } else { None }
    }

    /// One more copy of this player, for a thread of its own.
    pub fn contestant(&mut self, variant: &Variant, limit: Option<Limit>) -> Result<Contestant> {
        let name = &self.name;
        let player: Box<dyn Player> = match &self.kind {
            Kind::Net(net) => {
                self.kind = Kind::Search(net.brain(variant)?);
                return self.contestant(variant, limit);
            }
            Kind::Random => Box::new(RandomPlayer::default()),
            Kind::AlphaBeta => Box::new(AlphaBeta::default()),
            Kind::Search(brain) => {
                Box::new(MctsPlayer::new(brain.team(self.threads), self.settings))
            }
            Kind::Engine(command) => {
                match Engine::start(command.clone(), self.options.clone(), variant) {
                    Ok(engine) => Box::new(engine),
                    Err(fault) => refuse!("the engine {name} {fault}; check its command"),
                }
            }
        };
        match self.limit.or(limit).or(matches!(self.kind, Kind::Random).then_some(Limit::Nodes(1)))
        {
            Some(limit) => Ok(Contestant { player, limit }),
            None => refuse!("{name} has no limit; give --nodes N or --movetime MS"),
        }
    }
}
