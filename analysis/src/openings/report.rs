//! Opening statistics in words, tables and plots.

use super::{Diversity, Forced, MoveFigures, Openings};
use crate::Job;
use crate::report::{Axis, Block, Chart, Mark, Point, Report, count, line, percent, percents};

const RESULTS: [&str; 6] =
    ["games", "White wins", "draws", "Black wins", "White's score", "95% interval"];

fn results(figures: &MoveFigures) -> Vec<String> {
    let counts =
        [figures.counts.white_wins, figures.counts.draws, figures.counts.black_wins].map(count);
    [
        &[count(figures.games)][..],
        &counts,
        &[percent(figures.white_score), percents(figures.interval)],
    ]
    .concat()
}

fn scores<'a>(caption: &str, moves: impl Iterator<Item = &'a MoveFigures>) -> Chart {
    let moves: Vec<_> = moves.take(40).collect();
    let names =
        Axis::Names(String::new(), moves.iter().map(|figures| figures.san.clone()).collect());
    let points = (0..)
        .zip(moves)
        .filter_map(|(x, m)| Some(Point { x: x.into(), y: m.white_score?, interval: m.interval }));
    Chart::new(caption, Mark::Dots, names, Axis::Percent("White's score".into()))
        .guide(0.5, 0.0)
        .series("", points)
}

impl Forced {
    pub fn describe(&self, report: &mut Report) {
        let (games, nodes) =
            (count(self.moves.first().map_or(0, |mv| mv.figures.games)), count(self.nodes));
        let nets = match self.runs {
            1 => "The intervals are for this one net.".into(),
            runs => format!(
                "The intervals are Student's on {runs} independent nets, which must also agree on a tier's end."
            ),
        };
        report.text(format!(
            "Each move was forced in {games} games at {nodes} nodes a move. A new tier starts at the first move that is \
             surely worse than the best of the tier before, with all pairs of moves allowed for; the games cannot tell the \
             others from their tier's best. {nets}"
        ));
        let rows = self.moves.iter().map(|mv| {
            let reply = mv
                .reply
                .as_ref()
                .map_or("-".into(), |reply| format!("{} ({})", reply.san, percent(reply.share)));
            [vec![mv.tier.to_string(), mv.figures.san.clone()], results(&mv.figures), vec![reply]]
                .concat()
        });
        report.table(&[&["tier", "move"][..], &RESULTS, &["favourite reply"]].concat(), rows);
        let again = self.confirmation.iter().map(|m| {
            format!("{} after {} ({})", percent(m.white_score), m.san, percents(m.interval))
        });
        report.text(format!(
            "The leaders were then played again, on fresh games. White scored {}.",
            again.collect::<Vec<_>>().join(" and ")
        ));
        report.add(Block::Charts(vec![scores(
            "Forced moves, with 95% intervals.",
            self.moves.iter().map(|mv| &mv.figures),
        )]));
    }
}

impl Openings {
    fn played(&self, report: &mut Report) {
        report.text(
            "Moves are ranked by a cautious score for the mover, so that a few lucky games do not lead. Moves that were \
             played at random are left out. The intervals take the games as independent.",
        );
        let rows =
            self.moves.iter().map(|m| [vec![m.san.clone(), percent(m.share)], results(m)].concat());
        report.table(&[&["move", "share"][..], &RESULTS].concat(), rows);
        let common = self.moves.iter().filter(|figures| figures.games >= Diversity::LEAST_GAMES);
        if common.clone().next().is_some() {
            report.add(Block::Charts(vec![scores(
                "The moves with twenty games or more, with 95% intervals.",
                common,
            )]));
        }
    }

    fn main_lines(&self, report: &mut Report) {
        let mut moves: Vec<&MoveFigures> = self.moves.iter().collect();
        moves.sort_by_key(|figures| std::cmp::Reverse(figures.games));
        let boards = moves.iter().take(4).filter_map(|figures| {
            let mut game = self.root().clone();
            game.play(figures.mv).ok()?;
            let game = self.tree.main_line(&game, 5.min(figures.games));
            let caption = line(&game, 0);
            Some((game, caption))
        });
        report.add(Block::Boards(boards.collect()));
    }

    fn variety(&self, report: &mut Report) {
        report.text("After the first ply only positions with twenty games or more are measured; coverage is their share of the games.");
        let row = |d: &Diversity| {
            vec![
                d.ply.to_string(),
                format!("{:.2}", d.entropy),
                format!("{:.1}", d.effective_moves),
                percent(d.coverage),
            ]
        };
        report.table(
            &["ply", "entropy in bits", "effective moves", "coverage"],
            self.diversity.iter().map(row),
        );
        let plies = Axis::Names(
            "ply".into(),
            (1..=self.diversity.last().map_or(0, |d| d.ply)).map(|ply| ply.to_string()).collect(),
        );
        let points =
            self.diversity.iter().map(|d| Point::at(d.ply as f64 - 1.0, d.effective_moves));
        let caption = "How many equally likely moves would be as varied.";
        let mut charts = vec![
            Chart::new(caption, Mark::Lines, plies, Axis::Number("effective moves".into()))
                .guide(0.0, 0.0)
                .series("", points),
        ];

        if let [_, .., last] = &self.history[..] {
            let mut favourites: Vec<(&String, f64)> =
                last.shares.keys().map(|san| (san, 0.0)).collect();
            for (san, weight) in &mut favourites {
                *weight = last.shares[*san]
                    + self
                        .history
                        .iter()
                        .filter_map(|era| era.shares.get(*san))
                        .fold(0.0, |a: f64, &b| a.max(b));
            }
            favourites.sort_by(|a, b| b.1.total_cmp(&a.1));
            favourites.truncate(6);
            let share =
                |era: &super::Era, san: &String| era.shares.get(san).copied().unwrap_or(0.0);
            report.text("The share of the favourite first moves as training went on:");
            let rows = self.history.iter().map(|era| {
                [count(era.first_step), count(era.games)]
                    .into_iter()
                    .chain(favourites.iter().map(|(san, _)| percent(share(era, san))))
                    .collect()
            });
            report.table(
                &["from step", "games"]
                    .into_iter()
                    .chain(favourites.iter().map(|(san, _)| san.as_str()))
                    .collect::<Vec<_>>(),
                rows,
            );
            let steps = Axis::Names(
                "from step".into(),
                self.history.iter().map(|era| era.first_step.to_string()).collect(),
            );
            let chart = Chart::new(
                "The favourite first moves during training.",
                Mark::Lines,
                steps,
                Axis::Percent("share".into()),
            );
            charts.push(favourites.iter().fold(chart.guide(0.0, 0.0), |chart, (san, _)| {
                chart.series(
                    *san,
                    (0..).zip(&self.history).map(|(x, era)| Point::at(x.into(), share(era, san))),
                )
            }));
        }
        report.add(Block::Charts(charts));
    }

    /// The book's best line after each of its first moves.
    fn book_lines(&self, report: &mut Report) {
        let (book, is_next) = (&self.book, |&i: &usize| {
            self.book
                .get(i + 1)
                .is_some_and(|next| next.origin.is_some_and(|(parent, _)| parent == i))
        });
        let firsts =
            (0..book.len()).filter(|&i| book[i].origin.is_some_and(|(parent, _)| parent == 0));
        let ends: Vec<_> = firsts
            .take(8)
            .map(|first| (&book[first], &book[(first..).find(|i| !is_next(i)).unwrap_or(first)]))
            .collect();
        report.text(format!("The book has {} positions. Its scores are what the search expects, not results of games.", count(book.len() as u64)));
        report.table(
            &["White's score", "line"],
            ends.iter()
                .map(|(first, end)| vec![percent(f64::from(first.white_score)), end.line.clone()]),
        );
        report.add(Block::Boards(
            ends.iter().take(4).map(|(_, end)| (end.game.clone(), end.line.clone())).collect(),
        ));
    }
}

pub fn whole(openings: &Openings, job: &Job) -> Report {
    let (mut report, root) =
        (Report::new(format!("Openings of {}", openings.rules)), openings.root());
    if openings.games > 0 {
        let (games, depth, unfinished) =
            (count(openings.games), openings.depth, count(openings.counts.unfinished));
        report.text(format!(
            "{games} games, of which {unfinished} are unfinished, counted to ply {depth}."
        ));
    }
    if root.fen() != root.variant().start_fen() {
        report.text(format!("The position is {}.", root.fen()));
        report.add(Block::Boards(vec![(root.clone(), line(root, 0))]));
    }
    openings.warnings.iter().for_each(|warning| report.add(Block::Warning(warning.clone())));
    if openings.has_sources {
        report.heading("Moves as played");
        match openings.moves.is_empty() {
            true => report.text("No game has a chosen move in this position within that depth."),
            false => openings.played(&mut report),
        }
        openings.main_lines(&mut report);
    }
    if let Some(forced) = &openings.forced {
        report.heading("Forced moves");
        forced.describe(&mut report);
        report.text(openings.method.clone().unwrap_or_default());
    }
    if !openings.book.is_empty() {
        report.heading("Book");
        openings.book_lines(&mut report);
    }
    if !openings.diversity.is_empty() {
        report.heading("Diversity");
        openings.variety(&mut report);
    }
    report.end_brief();
    report.provenance(job, openings.seed, &openings.nets);
    report
}
