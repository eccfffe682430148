//! Every constant of the principal variation search.

use crate::tunable::tunable;

tunable! {
    /// Depths and reductions are in plies, and may be fractions. Margins are in thousandths of the
    /// net's value before its tanh. A move's merit is its logit plus its weighted histories.
    pub struct PvsSettings {
        /// Half the width of the first window around the last iteration's score.
        aspiration = 72.0, 5.0..=1000.0, step 20.0;
        /// An entry of the table answers a search that is up to this much deeper than its own.
        table_slack = 0.73, 0.0..=2.0, step 0.2;

        /// The weight of a move's history under the rule in force.
        rule_history = 0.35, 0.0..=10.0, step 0.5;
        /// The weight of its history at this ply of the game.
        ply_history = 1.07, 0.0..=10.0, step 0.5;
        /// The weight of its history as a reply to the last move.
        reply_history = 0.25, 0.0..=10.0, step 0.5;
        /// The weight of its history as a sequel to the mover's own last move.
        sequel_history = 1.67, 0.0..=10.0, step 0.5;
        /// For each ply of depth, how far a cutoff moves a history towards 1.
        history_bonus = 0.05, 0.0..=0.5, step 0.02;
        /// The same towards −1, for the moves that were tried in vain before it.
        history_malus = 0.06, 0.0..=0.5, step 0.02;

        /// The weight of the value's correction by the mover's squares.
        own_correction = 0.61, 0.0..=2.0, step 0.25;
        /// By the other side's squares.
        other_correction = 0.19, 0.0..=2.0, step 0.25;
        /// By the last move.
        move_correction = 1.35, 0.0..=2.0, step 0.25;
        /// By the point of the phase and the number of pieces.
        stage_correction = 0.5, 0.0..=2.0, step 0.25;
        /// For each ply of depth, how fast the corrections learn.
        correction_rate = 0.058, 0.0..=0.25, step 0.02;

        /// A position in check, or with one move, is searched on up to this far past the horizon.
        forced_plies = 4.8, 0.0..=12.0, step 1.0;
        /// Added to the depth of a position in check.
        check_extension = 0.27, 0.0..=0.9, step 0.2;
        /// Added to the depth of a position with one move.
        only_move_extension = 0.54, 0.0..=0.9, step 0.25;
        /// In check, moves are skipped as if there were this much more depth.
        check_width = 0.57, 0.0..=8.0, step 0.5;
        /// From this depth on, the table's move is extended if no other comes near its score.
        singular_depth = 6.0, 2.0..=200.0, step 1.0;
        /// How near, for each ply of depth.
        singular_margin = 15.0, 0.0..=200.0, step 6.0;
        singular_extension = 0.8, 0.0..=1.0, step 0.25;

        /// Off the main line, a node returns at once if its value is this far above beta.
        cutoff_margin = -33.0, -200.0..=2000.0, step 30.0;
        /// And this much further for each ply of depth.
        cutoff_margin_per_ply = 123.0, 0.0..=1000.0, step 18.0;
        /// And this much further in check, where the net is less sure.
        cutoff_margin_in_check = 380.0, 0.0..=2000.0, step 70.0;
        /// How far the score of such a cutoff is drawn back towards beta.
        cutoff_damping = 0.39, 0.0..=1.0, step 0.2;
        /// For each ply of depth, that margin grows by this times the net's excess error there.
        cutoff_margin_per_error = 0.4, 0.0..=5.0, step 0.15;

        /// From this depth on, a node whose value reaches beta tries a null move.
        null_depth = 2.0, 0.0..=200.0, step 0.5;
        /// From this depth on, the null move takes the place of the cutoff above.
        null_only_depth = 3.5, 0.0..=200.0, step 0.6;
        /// The plies that a null move costs.
        null_reduction = 3.5, 0.0..=10.0, step 0.5;
        /// Plus this part of the depth.
        null_reduction_share = 0.25, 0.0..=1.0, step 0.06;
        /// Plus up to this much, where the value is 1000 or more above beta.
        null_surplus_reduction = 1.0, 0.0..=10.0, step 0.5;
        /// From this depth on, a real move must confirm what a null move found.
        verification_depth = 5.0, 0.0..=200.0, step 1.0;
        /// No null move is tried under a rule where more than this part of those tests fail.
        zugzwang_limit = 0.1, 0.0..=1.0, step 0.03;

        /// A late move is skipped, with all after it, if its reduced depth is this far below 0.
        skip_depth = 2.24, -1.0..=20.0, step 0.35;
        /// Or if the value, plus this for each ply that the move has left, does not reach alpha.
        futility_per_ply = 325.0, 0.0..=5000.0, step 80.0;
        /// To which is added this times the net's excess error.
        futility_per_error = 0.8, 0.0..=5.0, step 0.3;

        /// A late move is reduced by this times the merit that it has less than the best.
        merit_reduction = 1.08, 0.0..=4.0, step 0.15;
        /// Plus this times the logarithm of its rank.
        rank_reduction = 0.87, 0.0..=4.0, step 0.2;
        /// Plus this times the logarithm of the depth.
        depth_reduction = -0.59, -1.0..=2.0, step 0.2;
        /// Plus this at a node that was expected to be cut off by its first move.
        cut_node_reduction = 0.04, -1.0..=4.0, step 0.35;
        /// Plus this for each 1000 that the value is below alpha.
        deficit_reduction = 3.1, -2.0..=10.0, step 1.0;
        /// On the main line, reductions are multiplied by this.
        main_line_reduction = 0.9, 0.0..=2.0, step 0.15;
        /// A reduced move that beats alpha is tried with half the reduction, if that was over this.
        halving_reduction = 3.0, 0.5..=50.0, step 0.8;
        /// Taken from the depth of a node for which the table has no move.
        unknown_reduction = 0.11, 0.0..=2.0, step 0.2;

        /// Beyond this depth a search widens, so that long ones see sacrifices.
        widening_depth = 0.5, 0.0..=200.0, step 0.7;
        /// At 1, games in which pieces change colour also widen, pass and use the excess error.
        /// Neo-Andernach plays worse for it.
        widens_with_flips = 0.0, 0.0..=1.0, step 0.0;
        /// The cutoff's margin grows by this times the square of the plies beyond that depth.
        cutoff_widening = 50.0, 0.0..=500.0, step 12.0;
        /// `merit_reduction` is divided by 1 plus this times those plies.
        merit_widening = 0.07, 0.0..=2.0, step 0.025;
        /// And `deficit_reduction` likewise.
        deficit_widening = 1.0, 0.0..=5.0, step 0.3;

        /// The part of the nodes that the exact solver gets, for wins in three moves or more.
        solver_share = 0.02, 0.0..=0.25, step 0.01;
        /// From this depth on, a thread puts off a move that another is searching.
        deferral_depth = 2.0, 0.0..=200.0, step 0.5;
    }
    fixed {
        /// The most bytes that the table may take.
        memory: usize = 256 << 20;
    }
}

impl PvsSettings {
    #[inline]
    pub(super) fn history_weights(&self) -> [f32; 4] {
        [self.rule_history, self.ply_history, self.reply_history, self.sequel_history]
    }

    #[inline]
    pub(super) fn correction_weights(&self) -> [f32; 4] {
        [self.own_correction, self.other_correction, self.move_correction, self.stage_correction]
    }
}
