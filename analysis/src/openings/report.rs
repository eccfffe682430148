//! Opening statistics in words, tables, plots and a tree to click through.

use std::collections::HashMap;

use andernach_rules::position_id;

use super::{BookPosition, Diversity, Era, Forced, MoveFigures, Openings};
use crate::Job;
use crate::report::{
    Axis, Block, Chart, Diagram, Mark, Point, Report, Viewer, count, line, list, percent,
    percent_within, percents, plural, unusual_start,
};

const RESULTS: [&str; 6] =
    ["White's score", "95% interval", "games", "White wins", "draws", "Black wins"];
const MAX_PLOTTED_MOVES: usize = 40;
const MAX_DIAGRAMS: usize = 4;
const MAX_BOOK_LINES: usize = 8;
const MAX_FAVOURITES: usize = 6;
/// The tree in the page has so many of the most played positions, to keep the page small.
const TREE_POSITIONS: usize = 300;
/// A played line goes on while it has so many games.
pub(super) const MIN_LINE_GAMES: u64 = 5;

/// A cell for each of [`RESULTS`].
fn results(figures: &MoveFigures) -> Vec<String> {
    let counts = figures.counts;
    let mut cells = vec![percent(figures.white_score), percents(figures.interval)];
    cells.push(count(figures.games));
    cells.extend([counts.white_wins, counts.draws, counts.black_wins].map(count));
    cells
}

fn scores_chart<'a>(caption: &str, moves: impl Iterator<Item = &'a MoveFigures>) -> Chart {
    let moves: Vec<&MoveFigures> = moves.take(MAX_PLOTTED_MOVES).collect();
    let x = Axis::Names(String::new(), moves.iter().map(|mv| mv.san.clone()).collect());
    let y = Axis::Percent("White's score".into());
    let points = (0..).zip(moves).filter_map(|(x, mv)| {
        Some(Point { x: x.into(), y: mv.white_score?, interval: mv.interval })
    });
    Chart::new(caption, Mark::Dots, x, y).guide(0.5, 0.0).series("", points)
}

impl Forced {
    pub fn describe(&self, report: &mut Report) {
        let nodes = count(self.nodes);
        let sizes = || self.moves.iter().map(|mv| mv.figures.games);
        let [fewest, most] = [sizes().min(), sizes().max()].map(|games| count(games.unwrap_or(0)));
        let games = match self.is_raced {
            false => format!("Each move was tried in {most} games at {nodes} nodes a move."),
            true => format!(
                "Each move was tried in at least {fewest} games at {nodes} nodes a move, and the \
                 leaders in {most}. Clearly worse moves were dropped early, and the intervals are \
                 widened to allow for that."
            ),
        };
        let nets = match self.runs {
            1 => "The intervals are for this one player.".into(),
            runs => format!(
                "The intervals come from how much {runs} players differ (Student's t). A move \
                 drops a tier only if they agree that it is worse."
            ),
        };
        report.text(format!(
            "{games} A new tier starts at the first move that is clearly worse than the best of \
             the tier before, allowing for how many moves are compared. {nets}"
        ));
        let rows = self.moves.iter().map(|mv| {
            let reply = |reply: &MoveFigures| format!("{} ({})", reply.san, percent(reply.share));
            let mut cells = vec![mv.tier.to_string(), mv.figures.san.clone()];
            cells.extend(results(&mv.figures));
            cells.push(mv.reply.as_ref().map_or("-".into(), reply));
            cells
        });
        report.table(&[&["tier", "move"][..], &RESULTS, &["favourite reply"]].concat(), rows);
        let again = self
            .confirmation
            .iter()
            .map(|mv| format!("{} after {}", percent_within(mv.white_score, mv.interval), mv.san));
        report.text(format!(
            "The leaders were then played again, on fresh games. White scored {}.",
            list(again)
        ));
        let moves = self.moves.iter().map(|mv| &mv.figures);
        report
            .add(Block::Charts(vec![scores_chart("Each move tried, with 95% intervals.", moves)]));
    }
}

impl Openings {
    fn played_moves(&self, report: &mut Report) {
        let chosen: u64 = self.moves.iter().map(MoveFigures::chosen).sum();
        let forced: u64 = self.moves.iter().map(|figures| figures.forced).sum();
        if forced > 0 {
            report.text(format!(
                "In {} the move here was forced, in order to try it. Forced moves count towards \
                 the scores, but not towards the shares.",
                plural(forced, "game")
            ));
        }
        if chosen + forced < self.games {
            report.text(format!(
                "{} of the {} games chose a move in this position. The others did not reach it \
                 within that depth, or played a random move there.",
                count(chosen),
                count(self.games)
            ));
        }
        report.text(
            "Moves are ranked by a cautious score for the mover, so that a few lucky games do not \
             lead. The intervals take the games as independent.",
        );
        let share =
            |mv: &MoveFigures| if mv.chosen() > 0 { percent(mv.share) } else { "forced".into() };
        let row = |mv: &MoveFigures| [vec![mv.san.clone()], results(mv), vec![share(mv)]].concat();
        let rows = self.moves.iter().map(row);
        report.table(&[&["move"][..], &RESULTS, &["share"]].concat(), rows);
        let common = || self.moves.iter().filter(|mv| mv.games >= Diversity::MIN_GAMES);
        if common().next().is_some() {
            let caption = "The moves with twenty games or more, with 95% intervals.";
            report.add(Block::Charts(vec![scores_chart(caption, common())]));
        }
    }

    /// Where the most chosen moves lead, if each side keeps to its most chosen move.
    fn played_lines(&self, report: &mut Report) {
        let mut moves: Vec<&MoveFigures> = self.moves.iter().collect();
        moves.sort_by_key(|figures| figures.by_popularity());
        let diagrams = moves.iter().take(MAX_DIAGRAMS).filter_map(|figures| {
            let mut game = self.root().clone();
            game.play(figures.mv).ok()?;
            let end = self.tree.main_line(&game, MIN_LINE_GAMES.min(figures.games));
            Some(Diagram::of(&end, line(&end, 0)))
        });
        report.add(Block::Diagrams(diagrams.collect()));
    }

    pub fn tree_viewer(&self) -> Viewer {
        let positions = &self.positions[..self.positions.len().min(TREE_POSITIONS)];
        let places: HashMap<u64, usize> = positions
            .iter()
            .enumerate()
            .map(|(place, at)| (position_id(&at.game), place))
            .collect();
        let caption = "The opening tree, with moves in order of score. Choose one to follow it.";
        let columns = ["White's score", "95% interval", "games"];
        let mut viewer = Viewer::tree(caption.into(), self.root(), &columns);
        for position in positions {
            let mut game = position.game.clone();
            viewer.add_position(&game);
            for figures in &position.moves {
                if game.play(figures.mv).is_err() {
                    continue;
                }
                let to = places.get(&position_id(&game)).copied();
                game.undo();
                let cells = results(figures).into_iter().take(columns.len()).collect();
                viewer.add_move(&game, figures.mv, cells, to);
            }
        }
        viewer
    }

    fn diversity(&self, report: &mut Report) {
        report.text(
            "After the first ply only positions with twenty games or more are measured; coverage \
             is their share of the games.",
        );
        let row = |at: &Diversity| {
            vec![
                at.ply.to_string(),
                format!("{:.2}", at.entropy),
                format!("{:.1}", at.effective_moves),
                percent(at.coverage),
            ]
        };
        let heading = ["ply", "entropy in bits", "effective moves", "coverage"];
        report.table(&heading, self.diversity.iter().map(row));
        let last_ply = self.diversity.last().map_or(0, |at| at.ply);
        let x = Axis::Names("ply".into(), (1..=last_ply).map(|ply| ply.to_string()).collect());
        let y = Axis::Number("effective moves".into());
        let points =
            self.diversity.iter().map(|at| Point::at(at.ply as f64 - 1.0, at.effective_moves));
        let chart =
            Chart::new("How many equally likely moves would be as varied.", Mark::Lines, x, y);
        let mut charts = vec![chart.guide(0.0, 0.0).series("", points)];
        if self.history.len() > 1 {
            charts.push(favourites_in_training(&self.history, report));
        }
        report.add(Block::Charts(charts));
    }
}

/// Adds a table of how the first moves' shares changed, and returns its plot.
fn favourites_in_training(history: &[Era], report: &mut Report) -> Chart {
    let share = |era: &Era, san: &str| era.shares.get(san).copied().unwrap_or(0.0);
    let last = &history[history.len() - 1];
    // A move counts for its share at the end, and for its share at its peak.
    let weight = |san: &str| {
        share(last, san) + history.iter().map(|era| share(era, san)).fold(0.0, f64::max)
    };
    let mut favourites: Vec<&str> = last.shares.keys().map(String::as_str).collect();
    favourites.sort_by(|a, b| weight(b).total_cmp(&weight(a)));
    favourites.truncate(MAX_FAVOURITES);

    report.text("The share of the favourite first moves as training went on:");
    let rows = history.iter().map(|era| {
        let mut cells = vec![count(era.first_step), count(era.games)];
        cells.extend(favourites.iter().map(|san| percent(share(era, san))));
        cells
    });
    report.table(&[&["from step", "games"][..], &favourites].concat(), rows);

    let steps = history.iter().map(|era| era.first_step.to_string()).collect();
    let x = Axis::Names("from step".into(), steps);
    let y = Axis::Percent("share".into());
    let mut chart = Chart::new("The favourite first moves during training.", Mark::Lines, x, y);
    for san in favourites {
        let points = (0..).zip(history).map(|(x, era)| Point::at(x.into(), share(era, san)));
        chart = chart.series(san, points);
    }
    chart.guide(0.0, 0.0)
}

/// The book's best line after each of its first moves.
fn book_lines(book: &[BookPosition], report: &mut Report) {
    let parent = |index: usize| Some(book.get(index)?.origin?.parent);
    // A position's best child comes straight after it.
    let end_of_line = |mut index: usize| {
        while parent(index + 1) == Some(index) {
            index += 1;
        }
        &book[index]
    };
    let firsts = (0..book.len()).filter(|&index| parent(index) == Some(0)).take(MAX_BOOK_LINES);
    report.text(format!(
        "The book has {}. Its scores are what the search expects, not results of games.",
        plural(book.len() as u64, "position")
    ));
    let rows = firsts.clone().map(|first| {
        let BookPosition { line, white_score, .. } = &book[first];
        vec![line.clone(), percent(f64::from(*white_score)), end_of_line(first).line.clone()]
    });
    report.table_of_lines(&["move", "White's score", "line"], rows);
    let ends = firsts.take(MAX_DIAGRAMS).map(end_of_line);
    report.add(Block::Diagrams(ends.map(|end| Diagram::of(&end.game, end.line.clone())).collect()));
}

pub fn whole(openings: &Openings, job: &Job) -> Report {
    let root = openings.root();
    let mut report = Report::new(match unusual_start(root) {
        Some(start) => format!("Openings of {} {start}", openings.rules),
        None => format!("Openings of {}", openings.rules),
    });
    if let Some(advice) = openings.advice() {
        report.add(Block::Verdict(advice));
    }
    if let Some(line) = openings.main_line() {
        report.text(format!("The main line is {line}."));
    }
    if let Some(fairest) = openings.fairest_moves().filter(|_| openings.seems_unfair()) {
        report.text(fairest);
    }
    if openings.games > 0 {
        report.text(format!(
            "{}, of which {} unfinished, counted to ply {}.",
            plural(openings.games, "game"),
            count(openings.counts.unfinished),
            openings.depth
        ));
    }
    if openings.is_shipped {
        report.text("They come with the program, and are the builtin net's games against itself.");
    }
    report.warnings(&openings.warnings);
    if openings.has_sources {
        report.heading("Moves as played");
        if openings.moves.is_empty() {
            report.text(
                "No game reached this position within that depth and played a move here \
                that was not random.",
            );
        } else {
            openings.played_moves(&mut report);
        }
        openings.played_lines(&mut report);
    }
    if let Some(forced) = &openings.forced {
        report.heading("Every move, tried in turn");
        forced.describe(&mut report);
        report.text(openings.method.clone().unwrap_or_default());
    }
    if !openings.moves.is_empty() {
        report.viewer(openings.tree_viewer());
    }
    if !openings.book.is_empty() {
        report.heading("Book");
        book_lines(&openings.book, &mut report);
    }
    if !openings.diversity.is_empty() {
        report.heading("Diversity");
        openings.diversity(&mut report);
    }
    report.end_brief();
    report.heading("The rules");
    report.rules(root);
    report.provenance(job, openings.seed, &openings.nets);
    report
}
