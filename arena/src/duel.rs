//! Games between two players.

use andernach_rules::pgn::{GameResult, Writer};
use andernach_rules::{Color, Game};
use andernach_search::{Forfeit, Limit, Player};

use crate::elo::Pairs;

/// The default cap on a game's length. A game that reaches it is unfinished.
pub const MAX_PLIES: usize = 2000;

pub struct Contestant {
    pub player: Box<dyn Player>,
    pub limit: Limit,
}

#[derive(Clone, Debug)]
pub struct Played {
    pub game: Game,
    pub result: GameResult,
    /// What the loser did, if the game did not end by the rules.
    pub forfeit: Option<Forfeit>,
}

impl Played {
    pub fn by_the_rules(game: Game) -> Played {
        Played { result: GameResult::of(game.outcome()), forfeit: None, game }
    }

    pub fn pgn(&self, [white, black]: [&str; 2]) -> Writer<'_> {
        let writer = Writer::new(&self.game)
            .stating_rules()
            .result(self.result)
            .tag("White", white)
            .tag("Black", black);
        let (termination, comment) = match (&self.forfeit, self.game.outcome()) {
            (Some(Forfeit(why)), _) => ("rules infraction", format!("{} {why}", self.game.turn())),
            (None, Some(outcome)) => ("normal", outcome.to_string()),
            (None, None) => ("unterminated", "stopped at the cap on a game's length".into()),
        };
        writer.tag("Termination", termination).comment(self.game.history().len(), &comment)
    }
}

fn play(mut sides: [&mut Contestant; 2], opening: &Game, seed: u64, max_plies: usize) -> Played {
    for (side, offset) in sides.iter_mut().zip([0, 1 << 63]) {
        side.player.new_game(seed ^ offset);
    }
    let mut game = opening.clone();
    while game.outcome().is_none() && game.history().len() < max_plies {
        let side = &mut sides[game.turn() as usize];
        match side.player.choose(&game, side.limit) {
            Ok(mv) => game.play_unchecked(mv),
            Err(why) => {
                return Played { result: GameResult::Win(!game.turn()), forfeit: Some(why), game };
            }
        }
    }
    Played::by_the_rules(game)
}

/// Two games from one opening, with `a` as White and then as Black.
pub fn play_pair(
    [a, b]: [&mut Contestant; 2],
    opening: &Game,
    seed: u64,
    max_plies: usize,
) -> [Played; 2] {
    [play([a, b], opening, seed, max_plies), play([b, a], opening, !seed, max_plies)]
}

/// The results of paired games, for the first player.
#[derive(Clone, Copy, Debug, Default)]
pub struct Tally {
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub unfinished: u64,
    /// Here an unfinished game favours neither player, as a draw does.
    pub pairs: Pairs,
}

impl Tally {
    pub fn add(&mut self, pair: &[Played; 2]) {
        let mut halves = 0;
        for (played, color) in pair.iter().zip(Color::ALL) {
            let (count, worth) = match played.result {
                GameResult::Win(winner) if winner == color => (&mut self.wins, 2),
                GameResult::Win(_) => (&mut self.losses, 0),
                GameResult::Draw => (&mut self.draws, 1),
                GameResult::Unfinished => (&mut self.unfinished, 1),
            };
            *count += 1;
            halves += worth;
        }
        self.pairs.0[halves] += 1;
    }

    pub fn games(&self) -> u64 {
        2 * self.pairs.count()
    }
}
