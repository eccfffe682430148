//! The ways to settle a node that is likely to reach beta, without a search of its full depth.
//!
//! Near the leaves, a value far above beta is enough. Further up that would hide sacrifices, since a
//! side that has just been given a piece has such a value. So a search that widens has the mover
//! pass instead, which shows whether anything is threatened. Passing proves nothing in zugzwang, so
//! real moves verify it, and it is given up under a rule where they often fail to.

use andernach_rules::ColorRule;

use super::node::{NodeArgs, NodeInfo, NodeKind};
use super::score::{self, Score};
use super::worker::{Stopped, Worker};

/// Every null move under a rule is verified until there have been this many trials.
const MIN_TRIALS: f32 = 16.0;
/// After a pass the opponent gets at least this depth, and so one move to carry out a threat.
const MIN_DEPTH_AFTER_PASS: f32 = 0.1;

/// Whether a node can return without a search of its moves.
pub enum Cutoff {
    Certain(Score),
    /// It can if [`Worker::verify_null_move`] agrees.
    Unverified(Score),
    None,
}

/// Under each rule, how often a null move was verified, and how often that failed.
#[derive(Debug, Default)]
pub struct Zugzwangs([Trials; ColorRule::ALL.len()]);

#[derive(Clone, Copy, Debug, Default)]
struct Trials {
    all: f32,
    failed: f32,
}

impl Zugzwangs {
    /// Halves the evidence, so that it follows the game into its ending.
    pub fn fade(&mut self) {
        for trials in &mut self.0 {
            trials.all /= 2.0;
            trials.failed /= 2.0;
        }
    }

    fn record(&mut self, rule: ColorRule, has_failed: bool) {
        let trials = &mut self.0[rule as usize];
        trials.all += 1.0;
        trials.failed += f32::from(has_failed);
    }

    fn are_counted(&self, rule: ColorRule) -> bool {
        self.0[rule as usize].all >= MIN_TRIALS
    }

    /// The trials are padded, so that one early failure does not end them.
    #[inline]
    fn are_rarer_than(&self, rule: ColorRule, limit: f32) -> bool {
        let Trials { all, failed } = self.0[rule as usize];
        failed < limit * (all + MIN_TRIALS)
    }
}

impl Worker<'_> {
    #[inline]
    pub fn try_cutoffs(&mut self, args: NodeArgs, node: &NodeInfo) -> Result<Cutoff, Stopped> {
        let is_decisive = score::is_decisive(node.estimate) || score::is_decisive(args.beta);
        if args.kind == NodeKind::Pv || node.estimate < args.beta || is_decisive {
            return Ok(Cutoff::None);
        }
        let may_pass = self.may_pass(args, node);
        let must_pass = may_pass && args.depth >= self.settings.null_only_depth;
        if !must_pass && let Some(score) = self.static_cutoff(args, node) {
            return Ok(Cutoff::Certain(score));
        }
        if may_pass { self.null_move(args, node) } else { Ok(Cutoff::None) }
    }

    /// The score of a node that stands so far above beta that no search is needed (reverse
    /// futility).
    #[inline]
    fn static_cutoff(&self, args: NodeArgs, node: &NodeInfo) -> Option<Score> {
        let settings = &self.settings;
        let per_ply =
            settings.cutoff_margin_per_ply + settings.cutoff_margin_per_error * node.excess_error;
        let margin = settings.cutoff_margin
            + per_ply * args.depth.max(0.0)
            + settings.cutoff_widening * self.widening(args.depth).powi(2)
            + if node.in_check { settings.cutoff_margin_in_check } else { 0.0 };
        let surplus = (node.estimate - args.beta) as f32;
        (surplus >= margin).then(|| node.estimate - (surplus * settings.cutoff_damping) as Score)
    }

    /// Where captures are forced, the game is all about zugzwang, and no trial is needed. After
    /// a real pass, another would end the game, which the trial would not see.
    #[inline]
    fn may_pass(&self, args: NodeArgs, node: &NodeInfo) -> bool {
        let rule = self.game.phase().rule;
        args.depth >= self.settings.null_depth
            && self.widens
            && !node.in_check
            && args.ply != self.after_pass
            && !self.game.variant().options().must_capture
            && !self.game.follows_pass()
            && self.state.zugzwangs.are_rarer_than(rule, self.settings.zugzwang_limit)
    }

    fn depth_after_pass(&self, args: NodeArgs, node: &NodeInfo) -> f32 {
        let settings = &self.settings;
        let surplus = ((node.estimate - args.beta) as f32 / score::UNIT).min(1.0);
        let reduction = settings.null_reduction
            + settings.null_reduction_share * args.depth
            + settings.null_surplus_reduction * surplus;
        (args.depth - reduction).max(MIN_DEPTH_AFTER_PASS)
    }

    /// Cuts the node off if the mover could pass and still reach beta (Donninger, 1993).
    fn null_move(&mut self, args: NodeArgs, node: &NodeInfo) -> Result<Cutoff, Stopped> {
        let reply = NodeArgs {
            alpha: -args.beta,
            beta: 1 - args.beta,
            depth: self.depth_after_pass(args, node),
            ply: args.ply + 1,
            kind: NodeKind::All,
        };
        let earlier_pass = std::mem::replace(&mut self.after_pass, reply.ply);
        self.state.frames[args.ply].move_number = 0;
        self.game.pass();
        let score = -self.search(reply)?;
        self.game.undo();
        self.after_pass = earlier_pass;
        if score < args.beta {
            return Ok(Cutoff::None);
        }

        // A win that starts with a pass is no win.
        let score = if score::is_decisive(score) { args.beta } else { score };
        let is_trusted = args.depth < self.settings.verification_depth
            && self.state.zugzwangs.are_counted(self.game.phase().rule);
        Ok(if is_trusted { Cutoff::Certain(score) } else { Cutoff::Unverified(score) })
    }

    /// Whether a real move does as well as passing did (Tabibi and Netanyahu, 2002).
    pub fn verify_null_move(&mut self, args: NodeArgs, node: &NodeInfo) -> Result<bool, Stopped> {
        let depth = self.depth_after_pass(args, node) + 1.0;
        let holds = self.test_moves(NodeArgs { depth, ..args }, node, args.beta)? >= args.beta;
        self.state.zugzwangs.record(self.game.phase().rule, !holds);
        Ok(holds)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_rule_with_zugzwangs_loses_its_null_move_until_the_evidence_fades() {
        let mut zugzwangs = Zugzwangs::default();
        for trial in 0..100 {
            zugzwangs.record(ColorRule::Andernach, trial % 50 == 0);
            zugzwangs.record(ColorRule::AntiAndernach, trial % 3 == 0);
        }
        assert!(zugzwangs.are_rarer_than(ColorRule::Andernach, 0.1));
        assert!(!zugzwangs.are_rarer_than(ColorRule::AntiAndernach, 0.1));
        assert!(!zugzwangs.are_counted(ColorRule::None));
        for _ in 0..5 {
            zugzwangs.fade();
        }
        assert!(zugzwangs.are_rarer_than(ColorRule::AntiAndernach, 0.1));
        assert!(!zugzwangs.are_counted(ColorRule::AntiAndernach));
    }
}
