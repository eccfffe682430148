//! Turns the PLAYERs of `balance` and `openings` into the bots that play their games.

use std::path::Path;
use std::sync::Arc;

use andernach_analysis::{Bot, Method, MoveLimit, MoveSampling, OwnSearch};
use andernach_arena::Limit;
use andernach_files::out::{self, OutFolder};
use andernach_network::{Checkpoint, Net};
use andernach_players::{FormerBuiltin, Player, carried, checkpoints, net_of_origin};
use andernach_rules::Variant;
use andernach_store::{Run, Series};
use andernach_support::refuse;
use anyhow::Result;
use serde_json::json;

use super::RuleSets;
use crate::common::Common;
use crate::nets::{self, NamedNet};
use crate::output;

/// The nodes a move, if the command has none. A node of an alpha-beta engine is worth far less than
/// one of a net's MCTS.
const NET_NODES: u64 = 100;
const ENGINE_NODES: u64 = 5000;

/// One `--net`.
struct Entrant {
    name: String,
    net: Option<NamedNet>,
    /// None for a net with no settings, which the measurement's own searches play.
    own_search: Option<OwnSearch>,
    /// Whether `builtin` means what it did in 0.1.0: a shipped net of a game that is not in the
    /// catalogue, or else none.
    is_shipped_only: bool,
}

/// The players that a command names, each of which becomes one bot or more.
pub struct Entrants(Vec<Entrant>);

/// The run's kept net that is nearest to this step.
pub fn nearest_net(run: &Run, step: u64, warn: &dyn Fn(&str)) -> Result<Net> {
    let mut steps = run.numbers(Series::Nets)?;
    steps.sort_by_key(|kept| kept.abs_diff(step));
    for kept in steps {
        match checkpoints::at_step(run, kept) {
            Ok(Some(net)) => return Ok(net),
            Ok(None) => {}
            Err(error) => warn(&format!("{error}; using the next nearest net")),
        }
    }
    refuse!("{} has no whole net; delete it, and train it again", run.location())
}

fn own_search(player: &Player, has_budget: bool) -> Result<OwnSearch> {
    let name = player.name.clone();
    let is_alpha_beta = player.resolved_search().is_null();
    let limit = match player.limit(None) {
        Some(Limit::Nodes(nodes)) => Some(MoveLimit::Nodes(nodes)),
        Some(Limit::Time(time)) => Some(MoveLimit::Time(time)),
        Some(Limit::Clock(_)) => {
            refuse!("{name}: these games have no clock; give nodes or movetime")
        }
        None => (is_alpha_beta && !has_budget).then_some(MoveLimit::Nodes(ENGINE_NODES)),
    };
    let net = player.net().cloned();
    let starter = move |variant: &Variant| {
        let mut copy = Player::parse(&name, &|_| ())?;
        // A run may have trained on since its net was read.
        if let Some((own, first)) = copy.net_mut().zip(net.as_ref()) {
            *own = first.clone();
        }
        // Each search is given its limit, so this one is never used.
        Ok(copy.contestant(variant, Some(Limit::Nodes(1)), &|_| ())?.player)
    };
    let settings = json!([player.resolved_kind(), player.resolved_search()]);
    Ok(OwnSearch { settings, limit, starter: Arc::new(starter) })
}

impl Entrant {
    fn parse(text: &str, has_budget: bool) -> Result<Entrant> {
        let player = Player::parse(text, &output::warn)?;
        let net = player.net().cloned();
        let is_plain = net.as_ref().is_some_and(|net| net.name == text);
        let own_search = (!is_plain).then(|| own_search(&player, has_budget)).transpose()?;
        Ok(Entrant { name: text.into(), net, own_search, is_shipped_only: false })
    }

    /// Its run, if it is the newest net of one on this machine.
    fn run(&self) -> Option<Run> {
        let named = self.net.as_ref().filter(|named| named.net.is_some())?;
        let folder = Path::new(&named.name);
        folder.is_dir().then(|| Run::open(folder).ok())?
    }

    /// An error says why it cannot play these rules.
    fn bot(&self, set: &Variant) -> Result<Bot> {
        let own_search = self.own_search.clone();
        let of_checkpoint = |checkpoint| Bot::of_checkpoint(&self.name, &checkpoint, set);
        let mut bot = match &self.net {
            Some(named) if named.net.is_none() && self.is_shipped_only => {
                let had_net = Variant::builtin_names().any(|name| set.is_named(name));
                let shipped = had_net.then(|| net_of_origin(set)).flatten();
                shipped.map_or_else(|| Bot::new(&self.name, None, set), of_checkpoint)
            }
            Some(named) => of_checkpoint(named.checkpoint(set)?),
            None => Bot { name: self.name.clone(), ..Bot::new("", None, set) },
        };
        // An engine that cannot play is refused before anything is written.
        if let Some(own) = &own_search {
            (own.starter)(set)?;
        }
        bot.gain = self.run().and_then(|run| run.latest_progress().ok()?.gain);
        Ok(Bot { own_search, ..bot })
    }

    /// Its net, carried over to a tweak of its game whose pieces or name it does not know.
    fn carried_to(&self, tweak: &Variant) -> Option<Bot> {
        let named = self.net.as_ref().filter(|_| self.own_search.is_none())?;
        let net = named.net.as_ref()?;
        let checkpoint = Checkpoint::of(carried(net, tweak)?);
        let original = Bot::new(&self.name, Some(net), tweak);
        let Bot { checksum, file, loaded_net, .. } = Bot::of_checkpoint("", &checkpoint, tweak);
        Some(Bot { checksum, file, loaded_net, ..original })
    }
}

impl Entrants {
    /// `has_budget` is whether the command gives the nodes a move.
    pub fn parse(names: &[String], has_budget: bool) -> Result<Entrants> {
        names
            .iter()
            .map(|name| Entrant::parse(name, has_budget))
            .collect::<Result<_>>()
            .map(Entrants)
    }

    /// The variant that is asked for, or else that of the first net that has one.
    pub fn variant(&self, common: &Common) -> Result<Variant> {
        nets::variant(common, self.0.iter().filter_map(|entrant| entrant.net.as_ref()))
    }

    /// The budget for a command that gives none: the players' own, if they all have the same.
    pub fn usual_nodes(&self) -> u64 {
        let limit = |entrant: &Entrant| entrant.own_search.as_ref()?.limit;
        match self.0.first().and_then(limit) {
            first @ Some(MoveLimit::Nodes(nodes)) if self.0.iter().all(|it| limit(it) == first) => {
                nodes
            }
            _ => NET_NODES,
        }
    }

    /// Only a net's search has visits to sample by, and values for a book.
    pub fn check_nets(&self, sampling: MoveSampling, grows_book: bool) -> Result<()> {
        for (place, Entrant { name, net, .. }) in self.0.iter().enumerate() {
            if net.is_none() && sampling.method != Method::NearBest {
                refuse!(
                    "{name} is no net, so its moves cannot be sampled; leave out --sample-plies \
                     and --temperature, and any --out that began with them"
                );
            }
            if net.is_none() && grows_book && place == 0 {
                refuse!("{name} is no net, so it cannot grow a book; give a net first");
            }
        }
        Ok(())
    }

    /// Has `builtin` learn each of the rule sets that it has no net for. `terms` is the file in which
    /// the `--out` folder keeps its measurement's terms.
    pub fn learn(
        &mut self,
        sets: &RuleSets,
        folder: Option<&Path>,
        terms: &str,
        common: &Common,
    ) -> Result<()> {
        let stored = folder.and_then(|folder| out::read_state(folder, terms).ok().flatten());
        // Only 0.1.0 recorded no player. Its folders are only read, so nothing is learned for them.
        let is_oldest = stored.is_some_and(|terms| terms["player"].is_null());
        for entrant in &mut self.0 {
            entrant.is_shipped_only = is_oldest;
            let Some(net) = entrant.net.as_ref().filter(|_| !is_oldest) else { continue };
            for set in &sets.all {
                nets::require_learned(net, set, "a measurement", common)?;
            }
        }
        Ok(())
    }

    /// Each player must be able to play some rule set, and each rule set must have a player. One net
    /// is one bot for all the sets that it fits, but `builtin` may stand for several nets.
    pub fn bots(&self, sets: &RuleSets) -> Result<Vec<Bot>> {
        let mut bots = Vec::new();
        let mut faults: Vec<Option<anyhow::Error>> = sets.all.iter().map(|_| None).collect();
        for entrant in &self.0 {
            let mut own: Vec<Bot> = Vec::new();
            for (set, fault) in sets.all.iter().zip(&mut faults) {
                let plays_first = own.iter().any(|bot| bot.plays.contains(&sets.all[0]));
                let bot = match entrant.bot(set) {
                    Ok(bot) => Some(bot),
                    Err(error) if entrant.net.is_none() => return Err(error),
                    Err(error) => {
                        *fault = Some(error);
                        let is_needed =
                            plays_first && sets.tweaks.contains(set) && !self.has_net_of(set);
                        is_needed.then(|| entrant.carried_to(set)).flatten()
                    }
                };
                let Some(bot) = bot else { continue };
                match own.iter_mut().find(|known| known.checksum == bot.checksum) {
                    Some(known) => known.plays.push(set.clone()),
                    None => own.push(bot),
                }
            }
            if own.is_empty() {
                return Err(faults.swap_remove(0).expect("it has failed at the first set"));
            }
            for bot in own {
                bots.push(self.with_earlier_nets(entrant, bot)?);
            }
        }
        for (set, fault) in sets.all.iter().zip(faults) {
            if let Some(fault) = fault.filter(|_| !bots.iter().any(|bot| bot.plays.contains(set))) {
                return Err(fault);
            }
        }
        Ok(bots)
    }

    fn has_net_of(&self, set: &Variant) -> bool {
        self.0.iter().any(|entrant| entrant.net.as_ref().and_then(NamedNet::variant) == Some(set))
    }

    /// They serve only for a verdict, which needs several runs.
    fn with_earlier_nets(&self, entrant: &Entrant, bot: Bot) -> Result<Bot> {
        match entrant.run().filter(|_| self.0.len() > 1) {
            Some(run) => bot.with_earlier_nets(|step| nearest_net(&run, step, &output::warn)),
            None => Ok(bot),
        }
    }
}

/// Gives each `builtin` among the bots the net that it had when the folder's measurement began.
pub fn restore_builtin(bots: &mut [Bot], folder: Option<&OutFolder>, terms: &str) -> Result<()> {
    let Some(folder) = folder else { return Ok(()) };
    let stored = folder.read_state(terms)?.unwrap_or_default();
    for (place, bot) in bots.iter_mut().enumerate() {
        let former = FormerBuiltin::find(
            folder,
            &stored,
            place,
            &bot.name,
            bot.checksum.as_deref(),
            &output::note,
        );
        let restored = match former? {
            Some(FormerBuiltin::Kept(net)) => Bot::of_checkpoint(&bot.name, &net, &bot.plays[0]),
            Some(FormerBuiltin::Gone { checksum }) => Bot::without_its_net(checksum, &bot.plays[0]),
            None => continue,
        };
        *bot = Bot { plays: bot.plays.clone(), ..restored };
    }
    Ok(())
}
