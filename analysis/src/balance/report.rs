//! A balance measurement's scores in words, tables and plots, and the order of its whole report.

use super::{Balance, Figures, RuleSet, Statistic};
use crate::report::{
    Axis, Block, Chart, Mark, Report, chance, count, percent, percent_within, percents, plural,
    signed,
};
use crate::{Bot, Job};

const COLUMNS: [&str; 9] = [
    "White's score",
    "95% interval",
    "games",
    "White wins",
    "draws",
    "Black wins",
    "unfinished",
    "distinct",
    "Elo",
];

/// The names, and then a cell for each of [`COLUMNS`].
fn row(names: &[&str], figures: &Figures) -> Vec<String> {
    let counts = figures.counts;
    let mut cells: Vec<String> = names.iter().map(|&name| name.into()).collect();
    cells.extend([percent(figures.white_score), percents(figures.interval), count(figures.games)]);
    cells
        .extend([counts.white_wins, counts.draws, counts.black_wins, counts.unfinished].map(count));
    cells.push(count(figures.distinct));
    cells.push(
        figures.elo.filter(|elo| elo.is_finite()).map_or("-".into(), |elo| signed(elo, None)),
    );
    cells
}

impl Balance {
    /// How many leading columns a table leaves out: that of the rules, if all rows share them.
    fn shared_columns(&self) -> usize {
        usize::from(self.rule_sets.len() == 1)
    }

    /// What lies behind the verdict.
    pub fn evidence(&self, report: &mut Report) {
        let figures = &self.top.figures;
        let mut sentences = vec![format!(
            "White scored {} in {} at {} a move.",
            percent(figures.white_score),
            plural(figures.games, "game"),
            plural(self.top.nodes, "node")
        )];
        if let Some(elo) = figures.elo
            && (elo.is_finite() || figures.elo_interval.is_some())
        {
            sentences.push(format!("In Elo that is {}.", signed(elo, figures.elo_interval)));
        }
        if figures.white_favoured.is_some() && self.forced_win.is_none() {
            let chance = chance(figures.white_favoured);
            sentences.push(format!("With these players, the probability that White's true score is over 50% is {chance}."));
        }
        if figures.white_share_of_decisive.is_some() {
            sentences.push(format!(
                "{} of the games were decisive, and White won {} of those.",
                percent(figures.decisive_share),
                percent_within(figures.white_share_of_decisive, figures.white_share_interval)
            ));
        }
        if figures.counts.unfinished > 0 {
            sentences.push(format!(
                "{} unfinished games are left out; had White lost or won them all, the score \
                 would be {}.",
                count(figures.counts.unfinished),
                percents(figures.score_bounds)
            ));
        }
        if self.forced_win.is_none() {
            sentences.extend(self.rule_sets[0].proof.describe());
        }
        report.text(sentences.join(" "));
    }

    /// How the games were played, and what the interval does not cover.
    pub fn method(&self, report: &mut Report) {
        let scope = match self.top.figures.runs {
            1 if !self.nets.iter().any(Bot::has_net) => {
                "The interval covers only the luck of these games.".into()
            }
            1 => "The interval covers only the luck of these games. It leaves out that another \
                  training run gives another net, which can move the score by more; give several \
                  nets to measure that."
                .into(),
            runs if self.nets.iter().all(Bot::has_net) => format!(
                "The interval comes from how much {runs} separately trained nets differ (Student's \
                 t), so it covers the luck of training too."
            ),
            runs => format!(
                "The interval comes from how much {runs} players differ (Student's \
                t)."
            ),
        };
        let play = self.sampling.describe();
        report.text(format!("{scope} The scores describe these players, not perfect play. {play}"));
    }

    pub fn budgets_table(&self, report: &mut Report) {
        let skip = self.shared_columns();
        let mut rows = Vec::new();
        for set in &self.rule_sets {
            for budget in &set.budgets {
                rows.push(row(&[&set.rules, &*count(budget.nodes)][skip..], &budget.figures));
            }
        }
        report.table(&[&["rules", "nodes"][skip..], &COLUMNS].concat(), rows);
    }

    fn budgets_chart(&self, title: &str, statistic: Statistic) -> Chart {
        let names = self.rule_sets[0].budgets.iter().map(|budget| count(budget.nodes)).collect();
        let mut chart = Chart::new(
            format!("{title} by search budget, with 95% intervals."),
            Mark::Lines,
            Axis::Names("nodes a move".into(), names),
            Axis::Percent(title.into()),
        );
        for set in &self.rule_sets {
            let points =
                Figures::points(set.budgets.iter().map(|budget| &budget.figures), statistic);
            chart = chart.series(if self.rule_sets.len() > 1 { &set.rules } else { "" }, points);
        }
        chart
    }

    pub fn score_chart(&self) -> Chart {
        self.budgets_chart("White's score", Figures::score).guide(0.5, 0.0)
    }

    pub fn draws_chart(&self) -> Chart {
        self.budgets_chart("Draws", Figures::draws).guide(0.0, 0.0)
    }

    /// Of the first rule set: each net's figures at this budget.
    fn by_net(&self, nodes: u64) -> impl Iterator<Item = &Figures> {
        let rules = &self.rule_sets[0].rules;
        let cells =
            self.cells.iter().filter(move |cell| cell.rules == *rules && cell.nodes == nodes);
        cells.map(|cell| &cell.figures)
    }

    /// Of the first rule set.
    pub fn nets_chart(&self) -> Chart {
        let numbers = (1..=self.by_net(self.top.nodes).count()).map(|n| n.to_string()).collect();
        let mut chart = Chart::new(
            "White's score with each net. These 95% intervals cover only the luck of its games.",
            Mark::Dots,
            Axis::Names("net".into(), numbers),
            Axis::Percent("White's score".into()),
        );
        for budget in &self.rule_sets[0].budgets {
            let points = Figures::points(self.by_net(budget.nodes), Figures::score);
            chart = chart.series(format!("{} nodes", count(budget.nodes)), points);
        }
        chart.guide(0.5, 0.0)
    }

    fn nets_table(&self, report: &mut Report) {
        let skip = self.shared_columns();
        let rows = self
            .cells
            .iter()
            .map(|cell| row(&[&cell.rules, &cell.net, &*count(cell.nodes)][skip..], &cell.figures));
        report.table(&[&["rules", "net", "nodes"][skip..], &COLUMNS].concat(), rows);
    }

    fn side_by_side(&self, report: &mut Report) {
        for set in &self.rule_sets[1..] {
            report.text(format!("{}: {}", set.rules, set.verdict()));
        }
        report.tweaks(self.rule_sets.iter().map(|set| set.start.variant()));
        report.text(
            "The probability, at the largest budget, that White's true score is nearer 50%, and \
             that fewer games are drawn.",
        );
        let rows = self.comparisons.iter().map(|c| {
            vec![c.rules.clone(), c.than.clone(), chance(c.fairer), chance(c.more_decisive)]
        });
        report.table(&["rules", "against", "fairer", "more decisive"], rows);
    }
}

/// Where it starts, and the value of every rule that can be changed.
fn exact_rules(set: &RuleSet) -> String {
    let entries = set.start.variant().options().entries();
    let options: Vec<String> =
        entries.iter().map(|(key, value)| format!("{key}={value}")).collect();
    format!("{} starts from {}, with {}.", set.rules, set.fen, options.join(", "))
}

pub fn whole(balance: &Balance, job: &Job) -> Report {
    let main = &balance.rule_sets[0];
    let has_others = balance.rule_sets.len() > 1;
    let mut report = Report::new(format!("Balance of {}", main.rules));
    if let Some(standings) = &balance.standings {
        report.add(Block::Verdict(standings.verdict.clone()));
    }
    let name = if has_others { format!("{}: ", main.rules) } else { String::new() };
    report.add(Block::Verdict(name + &balance.verdict));
    if let Some(next) = &balance.judgement.next {
        report.add(Block::Code(next.command.clone()));
    }
    report.text(main.draws_and_length());
    if let Some(worth) = main.worth_of_pieces() {
        report.text(worth);
    }
    report.warnings(&balance.warnings);

    report.heading("White's score");
    balance.evidence(&mut report);
    balance.method(&mut report);
    balance.budgets_table(&mut report);
    if main.budgets.len() > 1 || has_others {
        report.add(Block::Charts(vec![balance.score_chart(), balance.draws_chart()]));
    }
    if balance.nets.len() > 1 {
        report.heading("By net");
        balance.nets_table(&mut report);
        if !has_others {
            report.add(Block::Charts(vec![balance.nets_chart()]));
        }
    }
    if has_others {
        report.heading("Rule sets side by side");
        balance.side_by_side(&mut report);
    }
    for (index, set) in balance.rule_sets.iter().enumerate() {
        let of = if has_others { format!(": {}", set.rules) } else { String::new() };
        if let Some(curves) = &set.curves {
            report.heading(format!("Weaker and stronger play{of}"));
            set.judgement.explain(&mut report);
            curves.describe(&mut report);
        }
        report.heading(format!("How games go{of}"));
        set.course_of_games(&mut report);
        report.heading(format!("How games end{of}"));
        set.endings(&mut report);
        set.example_endings(&mut report);
        report.heading(format!("Piece values{of}"));
        set.piece_values(&mut report);
        if !set.anatomy.calibration.is_empty() {
            report.heading(format!("Calibration{of}"));
            set.calibration(&mut report);
        }
        if index == 0 {
            report.end_brief();
        }
        report.heading(format!("Games to step through{of}"));
        set.example_games(&mut report);
        report.heading(format!("The rules{of}"));
        report.rules(&set.start);
    }
    report.provenance(job, Some(balance.seed), &balance.nets);
    for set in &balance.rule_sets {
        report.text(exact_rules(set));
    }
    report
}
