//! A rule set's [`Anatomy`] in words, tables, plots and games to step through.

use std::cmp::Reverse;

use andernach_rules::Game;

use super::drama::{DECIDED, LEAD, Leads};
use super::{Anatomy, Fraction, PieceValue, RuleSet};
use crate::report::{
    Axis, Block, Chart, Diagram, Mark, Point, Report, Viewer, count, list, percent, percent_within,
    plural, signed,
};

/// Pieces with longer names than this are plotted by their letters.
const LONGEST_LABEL: usize = 10;
/// The plot of lengths has about so many bars at most.
const MAX_BARS: usize = 48;

fn moves(plies: usize) -> u64 {
    plies.div_ceil(2) as u64
}

fn lengths_chart(anatomy: &Anatomy) -> Chart {
    let width = (anatomy.length_quantile(0.99) / MAX_BARS + 1).next_power_of_two().max(2);
    let last = anatomy.length_quantile(0.999) / width;
    let mut bars = vec![0; last + 1];
    for (plies, games) in &anatomy.lengths {
        bars[(plies / width).min(last)] += games;
    }
    let middle = |bar: usize| (bar as f64 + 0.5) * width as f64;
    let points = bars.iter().enumerate().map(|(bar, &games)| Point::at(middle(bar), games as f64));
    let x = Axis::Number("plies".into());
    let y = Axis::Number("games".into());
    Chart::new("How long the games are.", Mark::Bars, x, y).series("", points)
}

fn choices_chart(choices_by_move: &[f64]) -> Chart {
    let points = (1..).zip(choices_by_move).map(|(n, &choices)| Point::at(n.into(), choices));
    let caption = "The number of legal moves that a player has, up to the move that a tenth of the \
        games reach.";
    let x = Axis::Number("move".into());
    let y = Axis::Number("choices".into());
    Chart::new(caption, Mark::Curve, x, y).guide(0.0, 0.0).series("", points)
}

fn leads_chart(leads: &Leads) -> Chart {
    let most = leads.changes.keys().max().copied().unwrap_or(0);
    let share =
        |changes| leads.changes.get(&changes).map_or(0.0, |&n| n as f64 / leads.games as f64);
    let points = (0..=most).map(|changes| Point::at(changes.into(), share(changes)));
    let x = Axis::Names("changes of lead".into(), (0..=most).map(|n| n.to_string()).collect());
    let y = Axis::Percent("games".into());
    Chart::new("How often the lead changes in a game.", Mark::Bars, x, y).series("", points)
}

fn describe_leads(leads: &Leads) -> String {
    let whole_percent = |fraction: f64| format!("{:.0}%", 100.0 * fraction);
    let mut text = format!("The lead changes {:.1} times in the average game.", leads.mean_changes);
    if let Some((comebacks, decided_after)) = leads.comebacks.zip(leads.decided_after) {
        text += &format!(
            " {} of the winners had been behind, and a typical win is decided after {} of its moves.",
            whole_percent(comebacks),
            whole_percent(decided_after)
        );
    }
    text + &format!(
        " Here a side leads when the net expects it to score over {}, and a game is decided once \
         the winner stays over {}.",
        whole_percent(LEAD.into()),
        whole_percent(DECIDED.into())
    )
}

impl RuleSet {
    pub fn draws_and_length(&self) -> String {
        let Fraction { value: draws, interval } = self.top().figures.draws();
        let [short, median, long] = [0.1, 0.5, 0.9].map(|part| self.anatomy.length_quantile(part));
        let mut length = format!("A typical game lasts {}", plural(moves(median), "move"));
        if moves(short) < moves(long) {
            length += &format!(", and eight in ten last from {} to {}", moves(short), moves(long));
        }
        length.push('.');
        match draws {
            Some(_) => {
                format!("Draws are {} of the games. {length}", percent_within(draws, interval))
            }
            None => length,
        }
    }

    /// In one sentence: in pawns if a pawn is clearly worth something, and else in Elo.
    pub fn worth_of_pieces(&self) -> Option<String> {
        let pieces = &self.anatomy.piece_values.iter().find(|stage| stage.stage == "all")?.pieces;
        let unit = &self.start.variant().pieces()[0].name;
        let in_units =
            |value: &PieceValue| Some(format!("the {} {:.1}", value.piece, value.pawns?));
        let others = pieces.iter().filter(|value| value.piece != *unit);
        let ratios: Vec<String> = others.filter_map(in_units).collect();
        if !ratios.is_empty() {
            return Some(format!(
                "With the {unit} as 1, the pieces are worth about: {}.",
                list(ratios)
            ));
        }
        let in_elo = |value: &PieceValue| format!("{} {}", value.piece, signed(value.elo, None));
        Some(format!("In Elo, one more piece is worth about: {}.", list(pieces.iter().map(in_elo))))
    }

    /// Choices, captures, changes of lead and lengths.
    pub fn course_of_games(&self, report: &mut Report) {
        let Anatomy { drama, games_without_capture, .. } = &self.anatomy;
        report.text(format!(
            "A player has {:.0} legal moves in the average position. A game has {:.1} captures on \
             average, and {} have none.",
            drama.mean_choices,
            self.captures(),
            percent(*games_without_capture as f64 / self.top().figures.games as f64)
        ));
        let mut charts = vec![lengths_chart(&self.anatomy), choices_chart(&drama.choices_by_move)];
        if let Some(leads) = &drama.leads {
            report.text(describe_leads(leads));
            charts.push(leads_chart(leads));
        }
        report.add(Block::Charts(charts));
    }

    pub fn endings(&self, report: &mut Report) {
        let games = self.top().figures.games as f64;
        // With one phase, the first column says nothing.
        let skip = usize::from(self.start.variant().options().phases.len() == 1);
        let rows = self.anatomy.endings.iter().map(|ending| {
            let counts = ending.counts;
            let share = percent(counts.games() as f64 / games);
            let mut cells = vec![ending.phase.to_string(), ending.reason.into(), share];
            cells.push(count(counts.games()));
            cells.extend([counts.white_wins, counts.draws, counts.black_wins].map(count));
            cells.split_off(skip)
        });
        let heading =
            ["last move's phase", "ending", "share", "games", "White wins", "draws", "Black wins"];
        report.table(&heading[skip..], rows);
        self.short_wins(report);
    }

    fn short_wins(&self, report: &mut Report) {
        let wins = &self.anatomy.short_wins;
        let limit = plural(moves(wins.most_plies), "move");
        if wins.games == 0 {
            return report.text(format!("No game was won within {limit}."));
        }
        let share = percent(wins.games as f64 / self.top().figures.games as f64);
        report.text(format!(
            "Wins within {limit} make up {} ({share}). The commonest:",
            plural(wins.games, "game")
        ));
        let rows = wins.lines.iter().map(|win| {
            vec![win.winner.to_string(), win.reason.into(), count(win.games), win.line.clone()]
        });
        report.table_of_lines(&["winner", "by", "games", "line"], rows);
    }

    /// The last position of the quickest game with each of the commonest endings.
    pub fn example_endings(&self, report: &mut Report) {
        let has_phases = self.start.variant().options().phases.len() > 1;
        let mut endings: Vec<_> = self.anatomy.endings.iter().collect();
        endings.sort_by_key(|ending| Reverse(ending.counts.games()));
        let diagrams = endings.iter().take(4).map(|ending| {
            let phase =
                if has_phases { format!(" in the {} phase", ending.phase) } else { "".into() };
            let number = moves(ending.example.ply() as usize);
            let caption =
                format!("The quickest ending by {}{phase}, at move {number}.", ending.reason);
            Diagram::of(&ending.example, caption)
        });
        report.add(Block::Diagrams(diagrams.collect()));
    }

    /// A proof, a typical game, the shortest win and the largest comeback, each game only once.
    pub fn example_games(&self, report: &mut Report) {
        let anatomy = &self.anatomy;
        let mut examples: Vec<(String, &Game)> = Vec::new();
        examples
            .extend(self.proof.forced_win.iter().map(|win| ("The forced win".into(), &win.game)));
        examples
            .extend(anatomy.typical.iter().map(|game| ("A game of typical length".into(), game)));
        examples.extend(anatomy.shortest_win().map(|game| ("The shortest win".into(), game)));
        if let Some(comeback) = &anatomy.drama.comeback {
            let score = percent(f64::from(comeback.lowest_score));
            examples
                .push((format!("The largest comeback, from an expected {score}"), &comeback.game));
        }
        let first_ply = self.start.history().len();
        for (index, (title, game)) in examples.iter().enumerate() {
            if examples[..index].iter().all(|(_, shown)| shown.history() != game.history()) {
                let end = game.outcome().map_or("unfinished".into(), |outcome| outcome.to_string());
                report.viewer(Viewer::game(format!("{title}: {end}."), game, first_ply));
            }
        }
    }

    pub fn piece_values(&self, report: &mut Report) {
        let stages = &self.anatomy.piece_values;
        if stages.is_empty() {
            return report
                .text("These games are too few, or too one-sided, to fit piece values to.");
        }
        report.text(format!(
            "The lead in Elo that goes with one more piece of each kind, with 95% intervals \
             clustered by {}. This is not what a trade would gain, since a side may be a piece up \
             because it was winning. An endgame has a third or fewer of the pieces.",
            if stages.iter().any(|stage| stage.runs > 1) { "training run" } else { "game" }
        ));
        let is_valued = |name: &str| stages.iter().any(|stage| stage.value_of(name).is_some());
        let mut kinds: Vec<_> = self.start.variant().pieces().iter().collect();
        kinds.retain(|kind| kind.is_distinct() && is_valued(&kind.name));

        // The whole game and the endgame come last among the stages, and first in the table.
        let mut columns: Vec<_> = stages.iter().collect();
        columns.sort_by_key(|stage| !["all", "endgame"].contains(&&*stage.stage));
        let rows = kinds.iter().map(|kind| {
            let values = columns.iter().map(|stage| stage.value_of(&kind.name));
            let cell = |value: &PieceValue| signed(value.elo, value.elo_interval);
            let mut cells = vec![kind.name.clone()];
            cells.extend(values.map(|value| value.map_or("-".into(), cell)));
            cells
        });
        let mut heading = vec!["piece"];
        heading.extend(columns.iter().map(|stage| &*stage.stage));
        report.table(&heading, rows);

        let is_long = kinds.iter().any(|kind| kind.name.len() > LONGEST_LABEL);
        let labels =
            kinds.iter().map(|kind| if is_long { kind.letter.into() } else { kind.name.clone() });
        let x = Axis::Names(String::new(), labels.collect());
        let y = Axis::Number("Elo".into());
        let mut chart = Chart::new("The lead that goes with one more piece.", Mark::Dots, x, y);
        for stage in columns {
            let points = (0..).zip(&kinds).filter_map(|(x, kind)| {
                let value = stage.value_of(&kind.name)?;
                Some(Point { x: x.into(), y: value.elo, interval: Some(value.elo_interval) })
            });
            chart = chart.series(&stage.stage, points);
        }
        report.add(Block::Charts(vec![chart.guide(0.0, 0.0)]));
    }

    pub fn calibration(&self, report: &mut Report) {
        let phases = &self.anatomy.calibration;
        let rows = phases.iter().map(|phase| {
            vec![phase.phase.to_string(), count(phase.positions), percent(phase.error)]
        });
        report.table(&["phase", "positions", "mean gap between expected and actual score"], rows);
        let mut chart = Chart::new(
            "The net's evaluation, before any search, against the mover's results.",
            Mark::Lines,
            Axis::Percent("score that the net expects".into()),
            Axis::Percent("actual score".into()),
        );
        for phase in phases {
            let points = phase.bins.iter().map(|bin| Point::at(bin.predicted, bin.actual));
            chart = chart.series(phase.phase.name(), points);
        }
        report.add(Block::Charts(vec![chart.guide(0.0, 1.0)]));
    }
}
