use super::{Finding, Study};
use crate::Job;
use crate::balance::{Figures, Reading};
use crate::report::{Axis, Block, Chart, Mark, Report, chance, count, percent, percents};

fn overview(study: &Study, report: &mut Report) {
    let row = |(number, finding): (u32, &Finding)| {
        let figures = &finding.balance.top.figures;
        let (draws, interval) = figures.draws();
        vec![
            number.to_string(),
            finding.rules.clone(),
            count(figures.games),
            percent(figures.white_score),
            percents(figures.interval),
            percent(draws),
            percents(interval),
            format!("{:.1}", finding.balance.rule_sets[0].captures()),
            figures.favourite().map_or("cannot tell".into(), |side| side.to_string()),
        ]
    };
    report.table(
        &[
            "set",
            "rules",
            "games",
            "White's score",
            "95% interval",
            "draws",
            "95% interval",
            "captures a game",
            "favoured",
        ],
        (1..).zip(&study.findings).map(row),
    );
    if let Some(first) = study.comparisons.first() {
        report.text(format!(
            "The probability that a rule set is fairer (nearer 50%), and more decisive, than {}:",
            first.than
        ));
        let rows = study
            .comparisons
            .iter()
            .map(|c| vec![c.rules.clone(), chance(c.fairer), chance(c.more_decisive)]);
        report.table(&["rules", "fairer", "more decisive"], rows);
        let chart = |caption: &str, title: &str, read: Reading| {
            let numbers = (1..=study.findings.len()).map(|number| number.to_string()).collect();
            let points =
                Figures::points(study.findings.iter().map(|f| &f.balance.top.figures), read);
            let axes = (Axis::Names("rule set".into(), numbers), Axis::Percent(title.into()));
            Chart::new(caption, Mark::Dots, axes.0, axes.1).series("", points)
        };
        report.add(Block::Charts(vec![
            chart(
                "White's score by rule set, with 95% intervals.",
                "White's score",
                Figures::score,
            )
            .guide(0.5, 0.0),
            chart("Draws by rule set, with 95% intervals.", "draws", Figures::draws)
                .guide(0.0, 0.0),
        ]));
    }
}

pub fn whole(study: &Study, job: &Job) -> Report {
    let first = &study.findings[0];
    let others = if study.findings.len() > 1 { " and others" } else { "" };
    let mut report = Report::new(format!("A study of {}{others}", first.rules));
    report.add(Block::Verdict(format!("{}: {}", first.rules, first.balance.verdict)));
    report.text(format!(
        "Each rule set has {} nets, trained independently for {:.0} seconds on {}. These figures are at {} nodes a move.",
        first.balance.nets.len(),
        study.training_seconds,
        if study.threads == 1 { "one thread".into() } else { format!("{} threads", study.threads) },
        count(first.balance.top.nodes)
    ));
    overview(study, &mut report);
    report.end_brief();
    for Finding { rules, balance, openings, main_lines, folder, .. } in &study.findings {
        report.heading(format!("{rules}: balance"));
        if study.findings.len() > 1 {
            report.add(Block::Verdict(balance.verdict.clone()));
        }
        balance.summary(&mut report);
        balance.budgets(&mut report);
        report.add(Block::Charts(vec![balance.nets_chart()]));
        balance.rule_sets[0].endings(&mut report);
        report.heading(format!("{rules}: piece values"));
        balance.rule_sets[0].piece_values(&mut report);
        report.heading(format!("{rules}: openings"));
        for warning in &openings.warnings {
            report.add(Block::Warning(warning.clone()));
        }
        openings.forced.iter().for_each(|forced| forced.describe(&mut report));
        report.heading(format!("{rules}: main lines"));
        main_lines.describe(&balance.rule_sets[0].start, &mut report);
        report.text(format!(
            "The runs, the games, the data, the first net's book and two fuller reports are in the folder {folder}."
        ));
    }
    report.heading("To repeat it");
    report.add(Block::Code(job.command.clone()));
    report.text(format!(
        "Made by andernach {}, with the seed {}. Training goes by the clock, so the same command gives other nets, and somewhat other figures.",
        env!("CARGO_PKG_VERSION"),
        study.seed
    ));
    report
}
