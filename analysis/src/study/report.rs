//! A study's report: the findings in plain sentences, then the rules, the evidence and the method.

use andernach_arena::openings::is_shuffled;

use super::schedule::in_round;
use super::{Finding, Study};
use crate::Job;
use crate::balance::{Conclusion, Figures, Statistic};
use crate::report::{
    Axis, Block, Chart, Link, Mark, Report, chance, count, percent, percents, plural,
};

impl Finding {
    /// All that a reader in a hurry needs.
    fn summary(&self, is_named: bool, report: &mut Report) {
        let Finding { rules, balance, openings, .. } = self;
        let set = &balance.rule_sets[0];
        let verdict = &balance.verdict;
        report.add(Block::Verdict(match is_named {
            true => format!("{rules}: {verdict}"),
            false => verdict.clone(),
        }));
        if let Some(next) = &balance.judgement.next {
            report.add(Block::Code(next.command.clone()));
        }
        // Advice for one shuffled start is no advice for the game.
        let needs_advice = balance.forced_win.is_none() && !is_shuffled(&set.start);
        let sentences = [
            Some(set.draws_and_length()),
            openings.advice().filter(|_| needs_advice),
            self.fairest_moves().filter(|_| needs_advice),
            set.worth_of_pieces(),
        ];
        for sentence in sentences.into_iter().flatten() {
            report.text(sentence);
        }
        report.warnings(&balance.warnings);
    }

    /// Only for a game that is not known to be fair.
    fn fairest_moves(&self) -> Option<String> {
        let conclusion = self.balance.judgement.conclusion;
        let is_unfair = conclusion.names_a_side()
            || conclusion == Conclusion::Unknown && self.openings.seems_unfair();
        self.openings.fairest_moves().filter(|_| is_unfair)
    }

    /// The advice and the main line, before the figures that they rest on.
    fn how_to_open(&self, report: &mut Report) {
        let Finding { balance, openings, main_lines, .. } = self;
        let start = &balance.rule_sets[0].start;
        if let Some(win) = &balance.forced_win {
            report.text(win.verdict(None));
        } else {
            let main_line = main_lines.after_one_of(&openings.leading_moves(), start);
            let main_line = main_line.map(|line| format!("The main line is {line}."));
            let sentences: Vec<String> = openings.advice().into_iter().chain(main_line).collect();
            report.text(sentences.join(" "));
        }
        if let Some(fairest) = self.fairest_moves() {
            report.text(fairest);
        }
        report.warnings(&openings.warnings);
        if let Some(forced) = &openings.forced {
            forced.describe(report);
        }
        report.viewer(openings.tree_viewer());
    }

    fn details(&self, is_named: bool, report: &mut Report) {
        let Finding { rules, balance, .. } = self;
        let set = &balance.rule_sets[0];
        let titled =
            |title: &str| if is_named { format!("{title}: {rules}") } else { title.into() };
        report.heading(titled("The rules"));
        report.rules(&set.start);
        report.heading(titled("Games to step through"));
        set.example_games(report);

        report.heading(titled("Who is favoured"));
        balance.evidence(report);
        match &self.curves {
            Some(curves) => {
                balance.judgement.explain(report);
                curves.describe(report);
                report.add(Block::Charts(vec![balance.nets_chart(), balance.draws_chart()]));
            }
            None => {
                balance.budgets_table(report);
                let charts =
                    vec![balance.score_chart(), balance.draws_chart(), balance.nets_chart()];
                report.add(Block::Charts(charts));
            }
        }

        report.heading(titled("How to open"));
        self.how_to_open(report);
        report.heading(titled("Main lines"));
        self.main_lines.describe(&set.start, report);
        report.heading(titled("How games go"));
        set.course_of_games(report);
        report.heading(titled("How games end"));
        set.endings(report);
        report.heading(titled("What the pieces are worth"));
        set.piece_values(report);
    }

    /// To the fuller reports of this round, and of each earlier one that got so far.
    fn links(&self, last_round: usize, job: &Job) -> Vec<Link> {
        let mut links = Vec::new();
        for round in (1..=last_round).rev() {
            for kind in ["balance", "openings"] {
                let path = format!("{}/{}/report.html", self.folder, in_round(kind, round));
                let earlier = format!(", with the weaker nets of round {round}");
                let nets = if round < last_round { &earlier } else { "" };
                if job.folder().is_some_and(|study| study.join(&path).is_file()) {
                    links.push(Link { text: format!("The {kind} of {}{nets}", self.rules), path });
                }
            }
        }
        links
    }
}

fn side_by_side(study: &Study, report: &mut Report) {
    let row = |(number, finding): (u32, &Finding)| {
        let set = &finding.balance.rule_sets[0];
        let figures = &set.top().figures;
        let draws = figures.draws();
        vec![
            format!("{number}. {}", finding.rules),
            percent(figures.white_score),
            percents(figures.interval),
            match set.judgement.conclusion {
                Conclusion::White => "White".into(),
                Conclusion::Black => "Black".into(),
                Conclusion::Fair => "neither".into(),
                Conclusion::Unknown => "not known".into(),
            },
            percent(draws.value),
            percents(draws.interval),
            format!("{:.1}", set.captures()),
            count(figures.games),
        ]
    };
    let heading = [
        "rules",
        "White's score",
        "95% interval",
        "favoured",
        "draws",
        "95% interval",
        "captures a game",
        "games",
    ];
    report.table(&heading, (1..).zip(&study.findings).map(row));
    report.tweaks(study.findings.iter().map(|found| found.balance.rule_sets[0].start.variant()));
    report.text(format!(
        "With these nets, the probability that a rule set is fairer (nearer 50%), and more decisive, than {}:",
        study.findings[0].rules
    ));
    let rows = study
        .comparisons
        .iter()
        .map(|c| vec![c.rules.clone(), chance(c.fairer), chance(c.more_decisive)]);
    report.table(&["rules", "fairer", "more decisive"], rows);

    let chart = |title: &str, statistic: Statistic| {
        let numbers = (1..=study.findings.len()).map(|number| number.to_string()).collect();
        let figures = study.findings.iter().map(|finding| &finding.balance.top.figures);
        let caption = format!("{title} by rule set, with 95% intervals.");
        let x = Axis::Names("rule set".into(), numbers);
        let y = Axis::Percent(title.into());
        Chart::new(caption, Mark::Dots, x, y).series("", Figures::points(figures, statistic))
    };
    report.add(Block::Charts(vec![
        chart("White's score", Figures::score).guide(0.5, 0.0),
        chart("Draws", Figures::draws).guide(0.0, 0.0),
    ]));
}

fn training(study: &Study) -> String {
    let balance = &study.findings[0].balance;
    let start = match &study.init {
        None => "from random weights".into(),
        Some(net) => format!("from the net {net}"),
    };
    let tweak = study.findings.iter().find(|finding| finding.is_tweak);
    let tweaks = tweak.map_or(String::new(), |tweak| {
        format!(
            " But in a set that only changes the first, each net began as the first set's net of \
             the same number, and trained for {:.0} seconds.",
            tweak.training_seconds
        )
    });
    format!(
        "Each rule set has {} nets, each trained {start} for {:.0} seconds on {}.{tweaks} Each net \
         then played itself, and the main figures are at {} nodes a move.",
        balance.nets.len(),
        study.training_seconds,
        plural(study.threads as u64, "thread"),
        count(balance.top.nodes)
    )
}

pub fn whole(study: &Study, job: &Job) -> Report {
    let first = &study.findings[0];
    let has_others = study.findings.len() > 1;
    let others = if has_others { " and others" } else { "" };
    let mut report = Report::new(format!("A study of {}{others}", first.rules));
    if let Some(standings) = &study.standings {
        report.add(Block::Verdict(standings.verdict.clone()));
    }
    for finding in &study.findings {
        finding.summary(has_others, &mut report);
    }
    if let Some(net) = &study.init {
        report.add(Block::Warning(format!(
            "all nets started from {net}, so they are not independent. The intervals cover what \
             their own training changed, but no bias that they inherit from that net."
        )));
    }
    if has_others {
        report.heading("Rule sets side by side");
        side_by_side(study, &mut report);
    }
    report.end_brief();
    for finding in &study.findings {
        finding.details(has_others, &mut report);
    }

    report.heading("Method");
    report.text(training(study));
    first.balance.method(&mut report);
    report
        .text("Fuller reports are in each rule set's folder, with its runs, games, data and book:");
    let links = study.findings.iter().flat_map(|finding| finding.links(study.round, job));
    report.add(Block::Links(links.collect()));
    report.heading("To repeat it");
    report.add(Block::Code(job.command.clone()));
    report.text(format!(
        "Made by andernach {}, with the seed {}. Training goes by the clock, so the same command \
         gives other nets, and somewhat other figures.",
        env!("CARGO_PKG_VERSION"),
        study.seed
    ));
    report
}
