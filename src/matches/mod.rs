//! Plays a tournament for `match` and `sweep`, with its progress, its PGN and its saved games.
//!
//! `terms` has the flags that say how games are played, `journal` keeps the games of a match that
//! can be resumed, and `report` puts the results in words and in JSON.

mod journal;
pub mod report;
mod terms;

use std::fs::File;
use std::io::Write;
use std::ops::ControlFlow;
use std::path::Path;
use std::sync::atomic::Ordering;

use andernach_arena::elo::Sprt;
use andernach_arena::{Contestant, Limit, Pairing, Played, Results, Tournament};
use andernach_players::Player;
use andernach_store::out::append_pgn;
use andernach_support::Error;
use anyhow::Result;

pub use self::journal::Journal;
pub use self::terms::Terms;
use crate::common;
use crate::output::{self, Meter, count};

/// A tournament, and all else that playing it takes but the players.
pub struct Contest<'a> {
    pub tournament: Tournament,
    pub pairing: Pairing,
    /// For the players who have none of their own.
    pub limit: Option<Limit>,
    /// Ends a match of two players early.
    pub sprt: Option<Sprt>,
    /// The file that the games are added to.
    pub pgn: Option<&'a Path>,
    pub threads: usize,
}

impl Contest<'_> {
    /// Plays until the games are done, the SPRT has decided or Ctrl-C is pressed.
    pub fn play(
        &self,
        players: &[Player],
        mut fields: Vec<Vec<Contestant>>,
        mut journal: Option<&mut Journal>,
    ) -> Result<Results> {
        let mut pgn_file = self.pgn.map(append_pgn).transpose()?;
        let mut results = Results::new(players.len(), self.pairing);
        if let Some(journal) = &mut journal {
            journal.replay(&mut results, |results| self.is_over(results))?;
        }
        if self.is_over(&results) {
            return Ok(results);
        }

        let meter = Meter::start();
        let stop = common::interruption();
        let played = self.tournament.play(&mut fields, &mut results, |results, meeting, pair| {
            let names = meeting.map(|player| players[player].name.as_str());
            let first_number = results.games() - 1;
            note_forfeits(pair, names, first_number, &meter);
            if pgn_file.is_some() || journal.is_some() {
                let pgn = self.pgn_of(pair, names, first_number);
                let kept = self.append(pgn_file.as_mut(), &pgn).and_then(|()| {
                    journal.as_mut().map_or(Ok(()), |journal| journal.add(pair, pgn))
                });
                if kept.is_err() {
                    return ControlFlow::Break(kept);
                }
            }
            meter.update(results.done(&self.tournament), || match &results.tallies[..] {
                [(_, tally)] => format!("{}, Elo {}", report::record(tally), report::elo(tally)),
                _ => format!("{} games", count(results.games())),
            });
            match stop.load(Ordering::Relaxed) || self.is_over(results) {
                true => ControlFlow::Break(Ok(())),
                false => ControlFlow::Continue(()),
            }
        });
        played.break_value().unwrap_or(Ok(()))?;
        Ok(results)
    }

    pub fn is_over(&self, results: &Results) -> bool {
        let is_decided = |sprt: Sprt| sprt.verdict(&results.tallies[0].1.pairs).is_some();
        results.done(&self.tournament) >= 1.0 || self.sprt.is_some_and(is_decided)
    }

    /// A copy of all the players for each game that is played at once.
    pub fn fields(&self, players: &mut [Player]) -> Result<Vec<Vec<Contestant>>> {
        let variant = self.tournament.starts[0].variant();
        let widest = players.iter().map(Player::threads).fold(1, usize::max);
        let mut field = || {
            let copy = |player: &mut Player| player.contestant(variant, self.limit, &output::warn);
            players.iter_mut().map(copy).collect::<Result<Vec<_>, _>>()
        };
        (0..(self.threads / widest).max(1)).map(|_| Ok(field()?)).collect()
    }

    fn pgn_of(&self, pair: &[Played; 2], [a, b]: [&str; 2], first_number: u64) -> String {
        let games = pair.iter().zip([[a, b], [b, a]]).zip(first_number..);
        let text = |((played, names), number): ((&Played, _), u64)| {
            let writer = played.pgn(names).tag("Event", "andernach match").tag("Round", number);
            match self.limit {
                Some(Limit::Clock(control)) => writer.tag("TimeControl", control).to_string(),
                _ => writer.to_string(),
            }
        };
        games.map(text).collect()
    }

    fn append(&self, file: Option<&mut File>, pgn: &str) -> Result<()> {
        let Some((file, path)) = file.zip(self.pgn) else { return Ok(()) };
        Ok(file.write_all(pgn.as_bytes()).map_err(|e| Error::io("write", path.display(), e))?)
    }
}

fn note_forfeits(pair: &[Played; 2], [a, b]: [&str; 2], first_number: u64, meter: &Meter) {
    for ((played, names), number) in pair.iter().zip([[a, b], [b, a]]).zip(first_number..) {
        if let Some(forfeit) = &played.forfeit {
            let loser = names[played.game.turn() as usize];
            meter.note(&format!("game {number}: {loser} {}, and loses", forfeit.0));
        }
    }
}
