//! Plays a tournament, with its progress, its PGN and its saved games.

use std::ops::ControlFlow;
use std::path::Path;

use andernach_arena::elo::Sprt;
use andernach_arena::{Contestant, Limit, Pairing, Played, Results, Tournament};
use andernach_players::{Player, Warn};
use andernach_support::Observer;
use anyhow::Result;

use crate::pgn_file::PgnFile;
use crate::{Journal, report};

/// A tournament, and all else that playing it takes but the players.
pub struct Contest<'a> {
    pub tournament: Tournament,
    pub pairing: Pairing,
    /// For the players who have none of their own.
    pub limit: Option<Limit>,
    /// Ends a match of two players early.
    pub sprt: Option<Sprt>,
    /// The file that the games are added to. A journal, if there is one, does that itself.
    pub pgn: Option<&'a Path>,
    pub threads: usize,
}

impl Contest<'_> {
    /// Plays until the games are done, the SPRT has decided or the observer says to stop.
    pub fn play(
        &self,
        players: &[Player],
        mut lineups: Vec<Vec<Contestant>>,
        mut journal: Option<&mut Journal>,
        observer: &dyn Observer,
    ) -> Result<Results> {
        let mut pgn_file = self.pgn.filter(|_| journal.is_none()).map(PgnFile::open).transpose()?;
        let mut results = Results::new(players.len(), self.pairing);
        if let Some(journal) = &mut journal {
            journal.replay(&mut results, |results| self.is_over(results))?;
        }
        if self.is_over(&results) {
            return Ok(results);
        }

        let played = self.tournament.play(&mut lineups, &mut results, |results, meeting, pair| {
            let names = meeting.map(|player| players[player].name.as_str());
            let first_number = results.games() - 1;
            note_forfeits(pair, names, first_number, observer);
            let pgn = || self.pgn_of(pair, names, first_number);
            let kept = match (&mut journal, &mut pgn_file) {
                (Some(journal), _) => journal.add(pair, pgn()),
                (None, Some(file)) => file.append(&pgn()).map_err(Into::into),
                (None, None) => Ok(()),
            };
            if kept.is_err() {
                return ControlFlow::Break(kept);
            }
            observer.update(results.done(&self.tournament), &|| report::so_far(results));
            if observer.is_stopped() || self.is_over(results) {
                return ControlFlow::Break(Ok(()));
            }
            ControlFlow::Continue(())
        });
        played.break_value().unwrap_or(Ok(()))?;
        Ok(results)
    }

    pub fn is_over(&self, results: &Results) -> bool {
        let is_decided = |sprt: Sprt| sprt.verdict(&results.tallies[0].1.sample()).is_some();
        results.done(&self.tournament) >= 1.0 || self.sprt.is_some_and(is_decided)
    }

    /// A copy of all the players for each game that is played at once.
    pub fn lineups(&self, players: &mut [Player], warn: Warn) -> Result<Vec<Vec<Contestant>>> {
        let variant = self.tournament.starts[0].variant();
        let max_threads = players.iter().map(Player::threads).fold(1, usize::max);
        let mut lineups = Vec::new();
        for _ in 0..(self.threads / max_threads).max(1) {
            let copy = |player: &mut Player| player.contestant(variant, self.limit, warn);
            lineups.push(players.iter_mut().map(copy).collect::<Result<Vec<_>, _>>()?);
        }
        Ok(lineups)
    }

    fn pgn_of(&self, pair: &[Played; 2], names: [&str; 2], first_number: u64) -> String {
        let mut pgn = String::new();
        for (index, played) in pair.iter().enumerate() {
            let mut writer = played
                .pgn(white_and_black(names, index))
                .tag("Event", "andernach match")
                .tag("Round", first_number + index as u64);
            if let Some(Limit::Clock(control)) = self.limit {
                writer = writer.tag("TimeControl", control);
            }
            pgn += &writer.to_string();
        }
        pgn
    }
}

/// The first player has White in the first game of a pair, and Black in the second.
fn white_and_black([first, second]: [&str; 2], game: usize) -> [&str; 2] {
    if game == 0 { [first, second] } else { [second, first] }
}

fn note_forfeits(pair: &[Played; 2], names: [&str; 2], first_number: u64, observer: &dyn Observer) {
    for (index, played) in pair.iter().enumerate() {
        if let Some(why) = played.forfeit() {
            let loser = white_and_black(names, index)[played.game.turn() as usize];
            let number = first_number + index as u64;
            observer.note(&format!("game {number}: {loser} {why}, and loses"));
        }
    }
}
