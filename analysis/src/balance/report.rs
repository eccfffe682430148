//! A balance measurement in words, tables and plots.

use super::{Anatomy, Balance, Figures, Plan, Reading, RuleSet, Size};
use crate::Job;
use crate::playouts::Series;
use crate::report::{
    Axis, Block, Chart, Mark, Point, Report, chance, count, percent, percents, signed,
};

pub fn warnings(balance: &Balance, plan: &Plan, all: &[Series]) -> Vec<String> {
    let mut warnings = Vec::new();
    for (series, cell) in all.iter().zip(&balance.cells) {
        let (name, Figures { games, distinct_after_opening: distinct, .. }) =
            (&cell.net, &cell.figures);
        warnings.extend(series.bot.warning(series.start.variant()));
        if 2 * distinct < *games {
            warnings.push(format!(
                "of {games} games by {name} at {} nodes only {distinct} are distinct after the opening, so a few lines decide the \
                 score; raise --sample-plies or --temperature.",
                cell.nodes
            ));
        }
    }
    let figures = &balance.top.figures;
    if figures.runs
        < balance
            .cells
            .iter()
            .filter(|c| c.nodes == balance.top.nodes && c.rules == balance.cells[0].rules)
            .count()
    {
        warnings.push(
            "nets with the same run's seed are not independent, so they count as one.".into(),
        );
    }
    for set in &balance.rule_sets {
        let counts = set.top().figures.counts;
        let decisive = counts.white_wins + counts.black_wins;
        if counts.draws >= 100 && 20 * decisive < counts.draws {
            warnings.push(format!(
                "only {} of {} games of {} were decisive, so its score is near 50% whoever is favoured, and its nets may have \
                 had too few wins to learn from.",
                count(decisive),
                count(counts.games()),
                set.rules
            ));
        }
    }
    if let (Size::Precision(precision), Some([low, high])) = (plan.size, figures.interval)
        && high - low > 2.2 * precision
    {
        warnings.push("the interval is wider than --precision asks, which sizes only the error from sampling games; more nets narrow it.".into());
    }
    let mut seen = std::collections::HashSet::new();
    warnings.retain(|warning| seen.insert(warning.clone()));
    warnings
}

const COLUMNS: [&str; 9] = [
    "games",
    "distinct",
    "White wins",
    "draws",
    "Black wins",
    "unfinished",
    "White's score",
    "95% interval",
    "Elo",
];

fn row(names: &[&str], figures: &Figures) -> Vec<String> {
    let counts = figures.counts;
    let results =
        [counts.white_wins, counts.draws, counts.black_wins, counts.unfinished].map(count);
    let elo = figures.elo.map_or("-".into(), |elo| signed(elo, None));
    let names = names.iter().map(|&name| name.into());
    (names.chain([count(figures.games), count(figures.distinct)]).chain(results))
        .chain([percent(figures.white_score), percents(figures.interval), elo])
        .collect()
}

impl Balance {
    /// What lies behind the verdict, and what it does not cover.
    pub fn summary(&self, report: &mut Report) {
        let (nodes, figures) = (count(self.top.nodes), &self.top.figures);
        let mut text = format!(
            "White's score is from {} games at {nodes} nodes a move.",
            count(figures.games)
        );
        if let Some(elo) = figures.elo {
            text += &format!(" In Elo it is {}.", signed(elo, figures.elo_interval));
        }
        if figures.white_favoured.is_some() {
            text += &format!(
                " The probability that White is favoured is {}.",
                chance(figures.white_favoured)
            );
        }
        if let Some(share) = figures.white_share_of_decisive {
            let range = figures
                .white_share_interval
                .map_or(String::new(), |range| format!(" ({})", percents(range)));
            let decisive = percent(figures.decisive_share);
            text += &format!(
                " {decisive} of the games were decisive, and White won {}{range} of those.",
                percent(share)
            );
        }
        if figures.counts.unfinished > 0 {
            let (games, bounds) =
                (count(figures.counts.unfinished), percents(figures.score_bounds));
            text += &format!(
                " {games} unfinished games are left out; had White lost or won them all, the score would be {bounds}."
            );
        }
        report.text(text);
        let scope = match figures.runs {
            1 => "The interval covers only the luck of these games. It leaves out that another training run gives another net, \
                  which can move the score by more; give several nets to measure that."
                .into(),
            runs => format!("The interval is Student's on the means of {runs} independently trained nets, so it covers the luck of training too."),
        };
        report.text(format!(
            "{scope} The result describes these players, not perfect play. {}",
            self.variety.describe()
        ));
        self.warnings.iter().for_each(|warning| report.add(Block::Warning(warning.clone())));
    }

    /// The score and the draws by budget.
    pub fn budgets(&self, report: &mut Report) {
        let skip = usize::from(self.rule_sets.len() == 1);
        let rows = self.rule_sets.iter().flat_map(|set| {
            set.budgets.iter().map(move |budget| {
                row(&[&set.rules, &*count(budget.nodes)][skip..], &budget.figures)
            })
        });
        report.table(&[&["rules", "nodes"][skip..], &COLUMNS].concat(), rows);

        let names: Vec<String> =
            self.rule_sets[0].budgets.iter().map(|budget| count(budget.nodes)).collect();
        let chart = |caption: &str, title: &str, read: Reading| {
            let chart = Chart::new(
                caption,
                Mark::Lines,
                Axis::Names("nodes a move".into(), names.clone()),
                Axis::Percent(title.into()),
            );
            self.rule_sets.iter().fold(chart, |chart, set| {
                let points =
                    Figures::points(set.budgets.iter().map(|budget| &budget.figures), read);
                chart.series(if skip == 0 { &set.rules } else { "" }, points)
            })
        };
        report.add(Block::Charts(vec![
            chart(
                "White's score by search budget, with 95% intervals.",
                "White's score",
                Figures::score,
            )
            .guide(0.5, 0.0),
            chart("Draws by search budget, with 95% intervals.", "draws", Figures::draws)
                .guide(0.0, 0.0),
        ]));
    }

    /// Of the first rule set.
    pub fn nets_chart(&self) -> Chart {
        let set = &self.rule_sets[0];
        let cells = |nodes: u64| {
            self.cells.iter().filter(move |cell| cell.rules == set.rules && cell.nodes == nodes)
        };
        let numbers = (1..=cells(self.top.nodes).count()).map(|n| n.to_string()).collect();
        let chart = Chart::new(
            "White's score with each net. These 95% intervals cover only the luck of its games.",
            Mark::Dots,
            Axis::Names("net".into(), numbers),
            Axis::Percent("White's score".into()),
        );
        set.budgets.iter().fold(chart.guide(0.5, 0.0), |chart, budget| {
            let points =
                Figures::points(cells(budget.nodes).map(|cell| &cell.figures), Figures::score);
            chart.series(format!("{} nodes", count(budget.nodes)), points)
        })
    }

    fn by_net(&self, report: &mut Report) {
        let skip = usize::from(self.rule_sets.len() == 1);
        let rows = self
            .cells
            .iter()
            .map(|cell| row(&[&cell.rules, &cell.net, &*count(cell.nodes)][skip..], &cell.figures));
        report.table(&[&["rules", "net", "nodes"][skip..], &COLUMNS].concat(), rows);
        if self.rule_sets.len() == 1 {
            report.add(Block::Charts(vec![self.nets_chart()]));
        }
    }
}

impl RuleSet {
    pub fn endings(&self, report: &mut Report) {
        let (anatomy, games) = (&self.anatomy, self.top().figures.games as f64);
        let skip = usize::from(self.start.variant().options().phases.len() == 1);
        let rows = anatomy.endings.iter().map(|ending| {
            let counts = ending.counts;
            let names = [
                ending.phase.to_string(),
                ending.reason.into(),
                count(counts.games()),
                percent(counts.games() as f64 / games),
            ];
            [&names[skip..], &[counts.white_wins, counts.draws, counts.black_wins].map(count)]
                .concat()
        });
        report.table(
            &["last move's phase", "ending", "games", "share", "White wins", "draws", "Black wins"]
                [skip..],
            rows,
        );
        let [short, median, long] = [0.1, 0.5, 0.9].map(|part| anatomy.length_quantile(part));
        report.text(format!(
            "The median game has {median} plies, and eight in ten have from {short} to {long}. A game has {:.1} captures on \
             average, and {} have none.",
            self.captures(),
            percent(anatomy.games_without_capture as f64 / games)
        ));
        report.add(Block::Charts(vec![lengths(anatomy)]));
    }

    pub fn piece_values(&self, report: &mut Report) {
        let stages = &self.anatomy.piece_values;
        if stages.is_empty() {
            return report
                .text("These games are too few, or too one-sided, to fit piece values to.");
        }
        report.text(format!(
            "The lead in Elo that goes with one more piece of each kind, with 95% intervals clustered by {}. These are \
             associations in these games, not what a trade would gain. An endgame has a third or fewer of the pieces.",
            if stages.iter().any(|stage| stage.runs > 1) { "training run" } else { "game" }
        ));
        let kinds = self.start.variant().pieces().iter().map(|kind| kind.name.clone());
        let names: Vec<String> = kinds
            .filter(|name| stages.iter().any(|s| s.pieces.iter().any(|v| v.piece == *name)))
            .collect();
        let rows = names.iter().map(|name| {
            let cells = stages.iter().map(|stage| {
                let value = stage.pieces.iter().find(|value| value.piece == *name);
                value.map_or("-".into(), |value| signed(value.elo, value.elo_interval))
            });
            [name.clone()].into_iter().chain(cells).collect()
        });
        report.table(
            &["piece"]
                .into_iter()
                .chain(stages.iter().map(|stage| &*stage.stage))
                .collect::<Vec<_>>(),
            rows,
        );
        let letter = |name: &String| {
            self.start
                .variant()
                .pieces()
                .iter()
                .find(|kind| kind.name == *name)
                .map(|kind| kind.letter.to_string())
        };
        let is_long = names.iter().any(|name| name.len() > 10);
        let labels = names
            .iter()
            .map(|name| letter(name).filter(|_| is_long).unwrap_or(name.clone()))
            .collect();
        let axes = (Axis::Names(String::new(), labels), Axis::Number("Elo".into()));
        let chart = Chart::new("What one more piece goes with.", Mark::Dots, axes.0, axes.1)
            .guide(0.0, 0.0);
        let chart = stages.iter().fold(chart, |chart, stage| {
            let points = stage.pieces.iter().filter_map(|value| {
                let x = names.iter().position(|name| *name == value.piece)? as f64;
                Some(Point { x, y: value.elo, interval: Some(value.elo_interval) })
            });
            chart.series(&stage.stage, points)
        });
        report.add(Block::Charts(vec![chart]));
    }

    fn calibration(&self, report: &mut Report) {
        let phases = &self.anatomy.calibration;
        let rows = phases.iter().map(|phase| {
            vec![phase.phase.to_string(), count(phase.positions), percent(phase.error)]
        });
        report.table(&["phase", "positions", "mean gap between expected and actual score"], rows);
        let axes =
            ["score that the net expects", "actual score"].map(|title| Axis::Percent(title.into()));
        let [x, y] = axes;
        let chart = Chart::new(
            "The net's evaluation, before any search, against the mover's results.",
            Mark::Lines,
            x,
            y,
        );
        let chart = phases.iter().fold(chart.guide(0.0, 1.0), |chart, phase| {
            chart.series(
                phase.phase.name(),
                phase.bins.iter().map(|bin| Point::at(bin.predicted, bin.actual)),
            )
        });
        report.add(Block::Charts(vec![chart]));
    }
}

fn lengths(anatomy: &Anatomy) -> Chart {
    let width = (anatomy.length_quantile(0.99) / 48 + 1).next_power_of_two().max(2);
    let mut bars = vec![0; anatomy.length_quantile(0.999) / width + 1];
    let last = bars.len() - 1;
    anatomy.lengths.iter().for_each(|(plies, games)| bars[(plies / width).min(last)] += games);
    let points = (0..)
        .zip(bars)
        .map(|(bar, games)| Point::at((f64::from(bar) + 0.5) * width as f64, games as f64));
    Chart::new(
        "How long the games are.",
        Mark::Bars,
        Axis::Number("plies".into()),
        Axis::Number("games".into()),
    )
    .series("", points)
}

pub fn whole(balance: &Balance, job: &Job) -> Report {
    let mut report = Report::new(format!("Balance of {}", balance.rule_sets[0].rules));
    report.add(Block::Verdict(balance.verdict.clone()));
    balance.summary(&mut report);
    report.heading("By search budget");
    balance.budgets(&mut report);
    if balance.nets.len() > 1 {
        report.heading("By net");
        balance.by_net(&mut report);
    }
    if !balance.comparisons.is_empty() {
        report.heading("Rule sets side by side");
        report.text("The probability, at the largest budget, that White's true score is nearer 50%, and that fewer games are drawn.");
        let rows = balance.comparisons.iter().map(|c| {
            vec![c.rules.clone(), c.than.clone(), chance(c.fairer), chance(c.more_decisive)]
        });
        report.table(&["rules", "against", "fairer", "more decisive"], rows);
    }
    for (index, set) in balance.rule_sets.iter().enumerate() {
        let of =
            if balance.rule_sets.len() > 1 { format!(": {}", set.rules) } else { String::new() };
        report.heading(format!("How games end{of}"));
        set.endings(&mut report);
        let mut endings: Vec<_> = set.anatomy.endings.iter().collect();
        endings.sort_by_key(|ending| std::cmp::Reverse(ending.counts.games()));
        let examples = endings.iter().take(3).map(|ending| {
            let (reason, phase, plies) =
                (ending.reason, ending.phase, ending.example.history().len());
            (
                ending.example.clone(),
                format!("The quickest {reason} in the {phase} phase, after {plies} plies."),
            )
        });
        let start = (set.start.clone(), format!("The start, with {} to move.", set.start.turn()));
        report.add(Block::Boards([start].into_iter().chain(examples).collect()));
        report.heading(format!("Piece values{of}"));
        set.piece_values(&mut report);
        if !set.anatomy.calibration.is_empty() {
            report.heading(format!("Calibration{of}"));
            set.calibration(&mut report);
        }
        if index == 0 {
            report.end_brief();
        }
    }
    report.provenance(job, Some(balance.seed), &balance.nets);
    for set in &balance.rule_sets {
        let options = set
            .start
            .variant()
            .options()
            .entries()
            .into_iter()
            .map(|(key, value)| format!("{key}={value}"));
        report.text(format!(
            "{} starts from {}, with {}.",
            set.rules,
            set.fen,
            options.collect::<Vec<_>>().join(", ")
        ));
    }
    report
}
