//! A tournament's results, in words and in JSON.

use andernach_analysis::report::{count, joined, percent, signed, table};
use andernach_arena::elo::Sprt;
use andernach_arena::{Ratings, Results, Tally};
use andernach_players::{Player, Warn};
use andernach_rules::Variant;
use serde_json::{Value, json};

/// The results in both forms.
pub struct Summary {
    pub json: Value,
    pub text: String,
}

fn record(tally: &Tally) -> String {
    let Tally { wins, draws, losses, unfinished, .. } = tally;
    let games = tally.games();
    format!("{games} games: {wins} won, {draws} drawn, {losses} lost, {unfinished} unfinished")
}

/// The first player's, with White and with Black.
fn scores_by_colour(tally: &Tally) -> [String; 2] {
    tally.by_colour.map(|colour| percent(colour.score()))
}

/// The first player's lead, with its interval.
fn elo(tally: &Tally) -> String {
    let sample = tally.sample();
    signed(sample.elo(), sample.elo_interval())
}

/// For the progress bar.
pub fn so_far(results: &Results) -> String {
    match &results.tallies[..] {
        [(_, tally)] => format!("{}, Elo {}", record(tally), elo(tally)),
        _ => format!("{} games", count(results.games())),
    }
}

fn describe(tally: &Tally, names: [&str; 2]) -> Value {
    let sample = tally.sample();
    json!({
        "players": names,
        "games": tally.games(),
        "wins": tally.wins,
        "draws": tally.draws,
        "losses": tally.losses,
        "unfinished": tally.unfinished,
        "forfeits": tally.forfeits[0] + tally.forfeits[1],
        "forfeits_by_player": tally.forfeits,
        "adjudicated": tally.adjudicated,
        "distinct_games": tally.distinct_games(),
        "pentanomial": tally.pairs,
        "score": sample.score(),
        "score_as_white": tally.by_colour[0].score(),
        "score_as_black": tally.by_colour[1].score(),
        "white_score": tally.white_score(),
        "interval": sample.interval(),
        "elo": sample.elo(),
        "elo_interval": sample.elo_interval(),
    })
}

/// The games that each player lost by forfeit.
fn forfeits(results: &Results, players: usize) -> Vec<u64> {
    let mut totals = vec![0; players];
    for (meeting, tally) in &results.tallies {
        for (&player, lost) in meeting.iter().zip(tally.forfeits) {
            totals[player] += lost;
        }
    }
    totals
}

fn distinct_games(results: &Results) -> u64 {
    results.tallies.iter().map(|(_, tally)| tally.distinct_games()).sum()
}

/// In all the games of all the meetings.
fn white_score(results: &Results) -> f64 {
    let points =
        results.tallies.iter().map(|(_, tally)| tally.white_score() * tally.games() as f64);
    points.sum::<f64>() / results.games().max(1) as f64
}

fn adjudicated(results: &Results) -> u64 {
    results.tallies.iter().map(|(_, tally)| tally.adjudicated).sum()
}

/// Lines about the games that were forfeited, adjudicated or played before.
fn caveats(results: &Results, players: &[Player]) -> String {
    let mut text = String::new();
    for (player, lost) in players.iter().zip(forfeits(results, players.len())) {
        if lost > 0 {
            text += &format!("forfeits: {} lost {lost} of these games that way\n", player.name);
        }
    }
    if let games @ 1.. = adjudicated(results) {
        text += &format!("adjudicated: {games} of these games\n");
    }
    let distinct = distinct_games(results);
    if distinct < results.games() {
        text += &format!("only {distinct} of the {} games are distinct\n", results.games());
    }
    text
}

/// A match of two players.
pub fn duel(
    results: &Results,
    players: &[Player],
    variant: &Variant,
    sprt: Option<Sprt>,
    seed: u64,
) -> Summary {
    let tally = &results.tallies[0].1;
    let [a, b] = [0, 1].map(|player| players[player].name.as_str());
    let mut json = joined(describe(tally, [a, b]), &json!({ "seed": seed, "sprt": null }));
    let mut text = format!("{a} against {b} at {variant}, seed {seed}\n{}\n", record(tally));
    text += &caveats(results, players);
    let score = 100.0 * tally.sample().score();
    let [as_white, as_black] = scores_by_colour(tally);
    let white = percent(tally.white_score());
    text += &format!("{as_white} as White and {as_black} as Black; White scored {white} in all\n");
    text += &format!("score {score:.1}%, Elo {} at 95%\n", elo(tally));
    if let Some(sprt) = sprt {
        let ratio = sprt.log_likelihood_ratio(&tally.sample());
        let accepted = sprt.verdict(&tally.sample()).map(|is_high| sprt.elo[usize::from(is_high)]);
        json["sprt"] = json!({ "llr": ratio, "bound": Sprt::BOUND, "accepted": accepted });
        let verdict = accepted.map_or("undecided".into(), |elo| format!("{elo} Elo is accepted"));
        text += &format!(
            "SPRT: {verdict}, with a log-likelihood ratio of {ratio:.2} against ±{:.2}",
            Sprt::BOUND
        );
    }
    Summary { json, text }
}

/// These players, in Elo above the `anchor`.
fn rating_table(ratings: &Ratings, players: &[Player], listed: &[usize], anchor: usize) -> String {
    let rows = listed.iter().map(|&player| {
        let [low, high] = ratings.interval(player, anchor).map(|end| signed(end, None));
        let elo = ratings.rating(player, anchor).map_or("-".into(), |elo| signed(elo, None));
        vec![players[player].name.clone(), elo, low, high]
    });
    table(&["player", "Elo", "95% from", "to"], rows)
}

/// A table for each group of players who can be rated among themselves, but not against the first.
fn other_groups(ratings: &Ratings, players: &[Player], order: &[usize]) -> String {
    let mut text = String::new();
    for anchor in 1..players.len() {
        let mut group = order.to_vec();
        group.retain(|&player| ratings.are_linked(player, anchor));
        if group.len() > 1 && group.iter().min() == Some(&anchor) {
            let table = rating_table(ratings, players, &group, anchor);
            text += &format!("\nAmong these alone, Elo above {}\n{table}", players[anchor].name);
        }
    }
    text
}

/// One jointly fitted table, in Elo above the first player.
pub fn ratings(results: &Results, players: &[Player], seed: u64, warn: Warn) -> Summary {
    let ratings = results.ratings();
    if let Some(warning) = ratings.warning() {
        warn(&warning);
    }
    let forfeits = forfeits(results, players.len());
    let mut order: Vec<usize> = (0..players.len()).collect();
    order.sort_by(|&a, &b| ratings.difference(b, a).total_cmp(&0.0));
    let rated = order.iter().map(|&player| {
        json!({
            "player": players[player].name,
            "elo": ratings.rating(player, 0),
            "elo_interval": ratings.interval(player, 0),
            "forfeits": forfeits[player],
        })
    });
    let meetings = results.tallies.iter();
    let meetings = meetings.map(|(pair, tally)| describe(tally, pair.map(|p| &*players[p].name)));
    let json = json!({
        "games": results.games(),
        "forfeits": forfeits.iter().sum::<u64>(),
        "adjudicated": adjudicated(results),
        "distinct_games": distinct_games(results),
        "white_score": white_score(results),
        "seed": seed,
        "ratings": rated.collect::<Vec<_>>(),
        "meetings": meetings.collect::<Vec<_>>(),
    });
    let text = format!(
        "{} games, in which White scored {}, seed {seed}; Elo above {}\n{}{}{}",
        count(results.games()),
        percent(white_score(results)),
        players[0].name,
        caveats(results, players),
        rating_table(&ratings, players, &order, 0),
        other_groups(&ratings, players, &order)
    );
    Summary { json, text }
}

/// The first player's result against each of the others.
pub fn gauntlet(results: &Results, players: &[Player]) -> String {
    let rows = results.tallies.iter().map(|&([_, opponent], ref tally)| {
        let score = format!("{:.1}%", 100.0 * tally.sample().score());
        let [wins, draws, losses] = [tally.wins, tally.draws, tally.losses].map(count);
        let [as_white, as_black] = scores_by_colour(tally);
        let name = players[opponent].name.clone();
        vec![name, wins, draws, losses, score, elo(tally), as_white, as_black]
    });
    let heading = format!("{} against", players[0].name);
    table(&[&heading, "won", "drawn", "lost", "score", "Elo at 95%", "as White", "as Black"], rows)
}
