//! The options that choose the game and the net, and the positions that are read under them.
//!
//! The variant can come from the command line, `UCI_Variant`, a file or the net. The `Rules` option
//! changes it, and `UCI_Chess960` lets its kings and rooks castle from any squares.

use std::cell::{OnceCell, RefCell};
use std::path::Path;

use andernach_arena::uci::RULES_OPTION;
use andernach_rules::{FenError, Record, Variant};

use super::options::Outdated;
use crate::{BUILTIN, NamedNet};

/// The NETs of an `EvalFile`. Fairy-Stockfish parts them by `:`, or on Windows by `;`. Either may also
/// be in a file's name, and `:` is in every address.
fn split_list(list: &str) -> Vec<&str> {
    let is_one = |text: &str| Path::new(text).exists();
    let mut names = Vec::new();
    for part in list.split(|c| c == ';' && !is_one(list)).map(str::trim) {
        let is_whole = is_one(part) || andernach_files::is_url(part.as_ref());
        names.extend(part.split(|c| c == ':' && !is_whole).map(str::trim));
    }
    names.retain(|name| !name.is_empty());
    if names.is_empty() { vec![BUILTIN] } else { names }
}

pub struct GameChoice {
    /// The one being played: `base_variant`, with the `rules` changed.
    pub variant: Variant,
    /// The same with Chess960's castling, once a position has needed it. None if it cannot have that.
    shuffled: OnceCell<Option<Variant>>,
    /// `EvalFile`: at least one net, of which the variant chooses.
    pub nets: Vec<NamedNet>,
    is_chess960: bool,
    base_variant: Variant,
    /// Whether the user has named a variant, so that a net does not bring its own.
    is_variant_given: bool,
    /// The `Rules` option: `KEY=VALUE` changes, with spaces between them.
    rules: String,
    /// Offered before the builtin variants: the command line's, and then those of files and nets.
    extra_variants: Vec<Variant>,
    /// Messages that the user has not been told yet.
    pub notes: Vec<String>,
}

impl GameChoice {
    pub fn new(variant: Variant, is_variant_given: bool, net: NamedNet) -> GameChoice {
        GameChoice {
            variant: variant.clone(),
            shuffled: OnceCell::new(),
            nets: vec![net],
            is_chess960: false,
            base_variant: variant.clone(),
            is_variant_given,
            rules: String::new(),
            extra_variants: vec![variant],
            notes: Vec::new(),
        }
    }

    /// Under `UCI_Chess960`, a position whose castling rights need it is played as a shuffled game.
    /// Any other keeps to the variant itself, and so to its book and its faster engine.
    pub fn read_fen(&self, fen: &str) -> Result<Record, FenError> {
        let plain = Record::from_fen(&self.variant, fen);
        if !self.is_chess960 {
            return plain;
        }
        let shuffled = self.shuffled.get_or_init(|| self.variant.with_rule("shuffle=true").ok());
        let Some(shuffled) = shuffled else { return plain };
        let record = Record::from_fen(shuffled, fen)?;
        let has_same_rights = |plain: &Record| plain.game().castling() == record.game().castling();
        Ok(plain.ok().filter(has_same_rights).unwrap_or(record))
    }

    /// The first of the nets that was trained on the present variant, or else that can play it.
    fn own_net(&self) -> Option<&NamedNet> {
        let variant = &self.variant;
        let fits = |named: &&NamedNet| {
            named.net.as_ref().is_some_and(|net| net.mismatch(variant).is_none())
        };
        let exact = self.nets.iter().find(|named| named.variant() == Some(variant));
        exact.or_else(|| self.nets.iter().find(fits))
    }

    /// The net for the present variant, which is `builtin` if none of the list can play it.
    pub fn net(&self) -> NamedNet {
        self.own_net().cloned().unwrap_or_else(NamedNet::builtin)
    }

    /// What the user should be told if `builtin` takes the place of nets that were asked for.
    pub fn substitution(&self) -> Option<String> {
        let [named] = &self.nets[..] else { return None };
        let is_replaced = named.net.is_some() && self.own_net().is_none();
        let (name, variant) = (&named.name, &self.variant);
        is_replaced.then(|| {
            format!("the net {name} cannot play {variant}, so search uses the builtin net")
        })
    }

    pub fn default_name(&self) -> &str {
        self.extra_variants[0].name()
    }

    /// Each name is offered as we write it, and as Cute Chess and Fairy-Stockfish do.
    pub fn variant_names(&self) -> Vec<String> {
        let extra = self.extra_variants.iter().map(Variant::name);
        let mut names: Vec<String> = Vec::new();
        let builtin = Variant::builtin_names().chain(Variant::catalogue_names());
        for name in extra.chain(builtin.map(|name| name as &str)) {
            let joined = if name == "chess" { "standard" } else { &name.replace(['-', ' '], "") };
            for spelling in [name, joined] {
                if !names.iter().any(|known| known == spelling) {
                    names.push(spelling.into());
                }
            }
        }
        names
    }

    pub fn set_chess960(&mut self, is_chess960: bool) -> Result<Outdated, String> {
        self.is_chess960 = is_chess960;
        self.follow_net()
    }

    pub fn set_rules(&mut self, rules: &str) -> Result<Outdated, String> {
        self.switch_variant(self.base_variant.clone(), rules.into())
    }

    pub fn set_variant(&mut self, name: &str) -> Result<Outdated, String> {
        let extra = self.extra_variants.iter().rfind(|variant| variant.is_named(name));
        let base_variant = match extra {
            Some(extra) => extra.clone(),
            None => Variant::builtin(name).map_err(|error| error.to_string())?,
        };
        self.notes.extend(base_variant.note().map(String::from));
        self.switch_variant(base_variant, self.rules.clone())?;
        self.is_variant_given = true;
        Ok(Outdated::Game)
    }

    pub fn set_variant_file(&mut self, path: &str) -> Result<Outdated, String> {
        if path.is_empty() {
            return Ok(Outdated::Nothing);
        }
        if andernach_files::is_ini(path) {
            return self.offer_sections(Path::new(path));
        }
        let variant = andernach_files::variant(path, Path::new("")).map_err(|error| error.0)?;
        self.notes.extend(variant.note().map(String::from));
        self.switch_variant(variant.clone(), self.rules.clone())?;
        self.is_variant_given = true;
        self.offer(variant);
        Ok(Outdated::Game)
    }

    /// As in Fairy-Stockfish, a variants.ini only adds to what `UCI_Variant` can choose.
    fn offer_sections(&mut self, path: &Path) -> Result<Outdated, String> {
        let file = andernach_files::ini_file(path).map_err(|error| error.0)?;
        for name in file.names() {
            match file.variant(name) {
                Ok(variant) => self.offer(variant),
                Err(why) => self.notes.push(why.to_string()),
            }
        }
        Ok(Outdated::Nothing)
    }

    /// The first net of the list brings its variant along, unless the user has chosen one.
    pub fn set_nets(&mut self, list: &str) -> Result<Outdated, String> {
        let warnings = RefCell::new(Vec::new());
        let warn = |warning: &str| warnings.borrow_mut().push(warning.to_string());
        let nets = split_list(list).into_iter().map(|name| NamedNet::load(name, &warn));
        let nets: Vec<NamedNet> =
            nets.collect::<Result<_, _>>().map_err(|error| error.to_string())?;
        let mut outdated = Outdated::Net;
        for (place, variant) in nets.iter().filter_map(NamedNet::variant).enumerate() {
            if *variant == self.base_variant {
                continue;
            }
            let is_brought = place == 0 && !self.is_variant_given;
            if is_brought {
                outdated = self.switch_variant(variant.clone(), self.rules.clone())?;
            }
            if is_brought || Variant::builtin(variant.name()).is_err() {
                self.offer(variant.clone());
            }
        }
        self.notes.extend(warnings.into_inner());
        self.nets = nets;
        Ok(outdated.max(self.follow_net()?))
    }

    /// Lets `UCI_Variant` choose this variant, in place of an earlier one of the same name. The
    /// command line's stays first, as the default.
    fn offer(&mut self, variant: Variant) {
        let later = self.extra_variants.split_off(1);
        self.extra_variants.extend(later.into_iter().filter(|old| !old.is_named(variant.name())));
        self.extra_variants.push(variant);
    }

    /// The variant with these changes. A bridge asks for `fischerandom` as `chess` with
    /// `UCI_Chess960`, so a net of that game then plays it as its own.
    fn resolve(&self, base_variant: &Variant, rules: &str) -> Result<Variant, String> {
        let is_meant = |own: &&Variant| {
            self.is_chess960
                && own.unshuffled_name().is_some_and(|name| base_variant.is_named(name))
        };
        let own = self.nets.iter().filter_map(NamedNet::variant).find(is_meant);
        let variant = own.unwrap_or(base_variant).clone();
        let changed = rules.split_whitespace().try_fold(variant, |old, rule| old.with_rule(rule));
        changed.map_err(|error| format!("in {RULES_OPTION}, {error}"))
    }

    /// Changes the variant if the net and `UCI_Chess960` now call for another.
    fn follow_net(&mut self) -> Result<Outdated, String> {
        if self.resolve(&self.base_variant, &self.rules)? == self.variant {
            return Ok(Outdated::Nothing);
        }
        self.switch_variant(self.base_variant.clone(), self.rules.clone())
    }

    /// Plays this variant with these changes from now on, if they can be made to it.
    fn switch_variant(&mut self, base_variant: Variant, rules: String) -> Result<Outdated, String> {
        self.variant = self.resolve(&base_variant, &rules)?;
        self.shuffled = OnceCell::new();
        self.base_variant = base_variant;
        self.rules = rules;
        Ok(Outdated::Game)
    }
}
