//! How a game ends, in words.

use super::{by_side, only_if, paragraph};
use crate::piece::RoleSet;
use crate::variant::{Arrival, Extinction, Marriage, ReachGoal, Variant, Verdict, region};
use crate::{Color, Game, Piece};

fn result_in_words(verdict: Verdict) -> &'static str {
    match verdict {
        Verdict::Draw => "draws",
        Verdict::Loss => "loses",
        Verdict::Win => "wins",
        Verdict::FewerPieces => "wins with fewer pieces, draws with as many, and loses with more",
    }
}

fn ordinal(number: u8) -> String {
    match number {
        2 => "second".into(),
        3 => "third".into(),
        4 => "fourth".into(),
        _ => format!("number {number}"),
    }
}

impl Variant {
    fn describe_reach(&self, goal: &ReachGoal) -> String {
        let wins = |color: Color| {
            let pieces = match (goal.count, self.name_roles(goal.roles[color])) {
                (1, name) => format!("a {name}"),
                (count, name) => format!("{count} of any {name} together"),
            };
            let squares = region::describe(self.grid(), goal.squares[color]);
            only_if(
                !goal.squares[color].is_empty(),
                format!("{color} wins with {pieces} on {squares}."),
            )
        };
        paragraph([
            wins(Color::White),
            wins(Color::Black),
            only_if(
                goal.or_full,
                "If all of those squares are occupied, by pieces of either side, \
                one such piece there is enough.",
            ),
            match goal.arrival {
                Arrival::AtOnce => "",
                Arrival::Unattacked => "It counts once it is not attacked.",
                Arrival::Survived => "It counts if it is still there after the reply.",
                Arrival::UnattackedOrSurvived => {
                    "It counts if it is not attacked, or is still there after the reply."
                }
                Arrival::Race => "If Black arrives on the move after White, the game is drawn.",
            }
            .into(),
        ])
    }

    fn describe_extinction(&self, goal: &Extinction) -> String {
        let too_few = |kind: RoleSet| match (goal.left, self.name_roles(kind)) {
            (0, name) => format!("no {name}"),
            (1, name) => format!("at most one {name}"),
            (left, name) => format!("at most {left} of any {name}"),
        };
        let lack = |color: Color| {
            let kinds: Vec<String> = goal.kinds[color].iter().map(|&kind| too_few(kind)).collect();
            if kinds.is_empty() { "no such rule".into() } else { kinds.join(" or ") }
        };
        let needs = format!(", while the other has {} or more", goal.opponent_needs);
        paragraph([
            format!(
                "A player {} who is left with {}{}.",
                result_in_words(goal.result),
                by_side(lack),
                only_if(goal.opponent_needs > 0, needs)
            ),
            only_if(
                goal.reply,
                "That player first gets one more move, to capture a piece and bring the opponent \
                 below that number.",
            ),
        ])
    }

    fn describe_repetition(&self) -> String {
        let options = self.options();
        let nth = ordinal(options.repetition_count);
        match options.repetition {
            Verdict::Loss => {
                "No move may repeat a position, and a player with no other move loses.".into()
            }
            _ if options.repetition_count == 0 => "Positions may repeat freely.".into(),
            Verdict::Win => {
                format!("Whoever brings about the {nth} occurrence of a position wins.")
            }
            _ => match self.describe_repetition_loser() {
                Some(loser) => format!("The {nth} occurrence of a position is a loss for {loser}."),
                None => format!("The {nth} occurrence of a position is a draw."),
            },
        }
    }

    pub(super) fn describe_endings(&self) -> String {
        let options = self.options();
        let layout = self.layout();
        let has_mate = layout.royalty.has_any();
        let reach = layout.reach.as_ref().map(|goal| self.describe_reach(goal));
        let extinction = layout.extinction.as_ref().map(|goal| self.describe_extinction(goal));
        let mut pawns = self.pawns().roles.iter().flat_map(|roles| roles.iter());
        let has_pawns = pawns.any(|role| self.kind(role).appears);
        let progress = match self.pawns().clock_roles {
            None if !has_pawns => String::new(),
            None => " or pawn move".into(),
            Some(roles) if roles == Default::default() => " or promotion".into(),
            Some(roles) => format!(
                " or promotion, or an irreversible move of a {}",
                by_side(|c| self.name_roles(roles[c]))
            ),
        };
        paragraph([
            match options.checkmate {
                _ if !has_mate || !options.may_check => String::new(),
                Verdict::Loss => "Checkmate wins.".into(),
                verdict => format!("A checkmated player {}.", result_in_words(verdict)),
            },
            match options.marriage {
                Marriage::None => "",
                Marriage::Immediate => {
                    "Marriage wins: a move that leaves one's king next to one's own queen."
                }
                Marriage::MustSurvive => {
                    "Marriage, a king next to its own queen, wins unless a capture ends it at once."
                }
            }
            .into(),
            only_if(
                options.checks_to_win != 0,
                format!("Giving check {} times wins.", options.checks_to_win),
            ),
            reach.unwrap_or_default(),
            self.describe_winning_castles(),
            extinction.unwrap_or_default(),
            match options.stalemate {
                Verdict::Draw => "Stalemate is a draw.".into(),
                verdict => format!("A stalemated player {}.", result_in_words(verdict)),
            },
            self.describe_repetition(),
            self.describe_perpetuals(),
            only_if(
                options.repetition_includes_phase,
                "The same position in two different phases is not a repetition.",
            ),
            self.dead_material().describe().into(),
            only_if(
                options.no_progress_plies != 0,
                format!(
                    "{} plies without a capture{}{progress} are a draw.",
                    options.no_progress_plies,
                    only_if(layout.drops.is_some(), ", drop")
                ),
            ),
            self.describe_long_games(),
        ])
    }
}

impl Game {
    /// In a game that has ended by extinction, the side that ran out of pieces, and what it has
    /// left, such as "no queen".
    #[doc(hidden)]
    pub fn shortage(&self) -> Option<(Color, String)> {
        let variant = self.variant();
        let goal = variant.layout().extinction.as_ref()?;
        let winner = self.outcome()?.winner;
        let count = |color: Color, kind: RoleSet| -> usize {
            let roles = variant.roles().filter(|&role| kind.contains(role));
            let on_board = |piece| self.board().iter().filter(|&&it| it == Some(piece)).count();
            roles
                .map(|role| Piece::new(color, role))
                .map(|it| on_board(it) + self.in_hand(it))
                .sum()
        };
        // Both sides may be short, and then the result tells whose shortage counted.
        let explains_result =
            |&color: &Color| goal.result.winner(color, |side| self.owned(side).len()) == winner;
        [!self.turn(), self.turn()].into_iter().filter(explains_result).find_map(|color| {
            let kind = *goal.kinds[color].iter().find(|&&kind| count(color, kind) <= goal.left)?;
            let name = variant.name_roles(kind);
            let left = match count(color, kind) {
                0 if kind == RoleSet::ALL => "no pieces".into(),
                0 => format!("no {name}"),
                1 => format!("only one {name}"),
                left => format!("only {left} {name}s"),
            };
            Some((color, left))
        })
    }
}
