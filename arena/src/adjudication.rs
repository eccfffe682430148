//! Ends games early by the players' own scores, with the rules and the names of fastchess.
//!
//! Scores are in centipawns, as UCI gives them. A move that comes with no score, as a forced one
//! may, neither counts towards a rule nor interrupts it.

use std::fmt;
use std::str::FromStr;

use andernach_rules::pgn::GameResult;
use andernach_rules::suggest::{quoted, unknown};
use andernach_rules::{ByColor, Color, Game};

use crate::elo::MAX_CENTIPAWNS;

/// The default cap on a game's length.
pub const MAX_PLIES: usize = 2000;
/// The largest number of moves in a rule.
const MAX_MOVES: u32 = 10_000;

/// When a game is stopped before its rules end it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Adjudication {
    /// A game that gets this long is unfinished.
    pub max_plies: usize,
    pub resign: Option<ResignRule>,
    pub draw: Option<DrawRule>,
}

impl Default for Adjudication {
    fn default() -> Adjudication {
        Adjudication { max_plies: MAX_PLIES, resign: None, draw: None }
    }
}

/// A player loses once it has been `score` or more behind for `move_count` moves in a row.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct ResignRule {
    move_count: u32,
    score: i32,
    /// Whether its opponent must also have been as far ahead for as long.
    is_two_sided: bool,
}

/// After `move_number` moves, a game is drawn once both players have been within `score` of level
/// for `move_count` moves in a row, with no capture or pawn move in between.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DrawRule {
    move_number: u32,
    move_count: u32,
    score: i32,
}

/// The `KEY=VALUE` words of a rule, parted by commas or spaces.
struct Settings<'a> {
    pairs: Vec<(&'a str, &'a str)>,
    example: &'static str,
}

impl<'a> Settings<'a> {
    fn parse(text: &'a str, keys: &[&str], example: &'static str) -> Result<Settings<'a>, String> {
        let mut settings = Settings { pairs: Vec::new(), example };
        for word in text.split([',', ' ']).filter(|word| !word.is_empty()) {
            let Some((key, value)) = word.split_once('=') else {
                return Err(format!("{} is not KEY=VALUE; write as in {example}", quoted(word)));
            };
            if !keys.contains(&key) {
                return Err(unknown("setting", key, keys));
            }
            if settings.get(key).is_some() {
                return Err(format!("{key} is given twice; leave one out"));
            }
            settings.pairs.push((key, value));
        }
        Ok(settings)
    }

    fn get(&self, key: &str) -> Option<&'a str> {
        self.pairs.iter().find(|(found, _)| *found == key).map(|&(_, value)| value)
    }

    fn number<T>(&self, key: &str, min: T, max: T) -> Result<T, String>
    where
        T: Copy + FromStr + PartialOrd + fmt::Display,
    {
        let Some(value) = self.get(key) else {
            return Err(format!("{key} is missing; write as in {}", self.example));
        };
        let number = value.parse().ok().filter(|number| (min..=max).contains(number));
        number.ok_or_else(|| {
            format!("{key} is {}; write a whole number from {min} to {max}", quoted(value))
        })
    }
}

impl FromStr for ResignRule {
    type Err = String;

    fn from_str(text: &str) -> Result<ResignRule, String> {
        let keys = ["movecount", "score", "twosided"];
        let settings = Settings::parse(text, &keys, "movecount=3,score=400")?;
        let two_sided = settings.get("twosided").unwrap_or("false");
        Ok(ResignRule {
            move_count: settings.number("movecount", 1, MAX_MOVES)?,
            score: settings.number("score", 1, MAX_CENTIPAWNS)?,
            is_two_sided: two_sided
                .parse()
                .map_err(|_| format!("twosided is {}; write true or false", quoted(two_sided)))?,
        })
    }
}

impl fmt::Display for ResignRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let ResignRule { move_count, score, is_two_sided } = self;
        write!(f, "movecount={move_count},score={score},twosided={is_two_sided}")
    }
}

impl FromStr for DrawRule {
    type Err = String;

    fn from_str(text: &str) -> Result<DrawRule, String> {
        let keys = ["movenumber", "movecount", "score"];
        let settings = Settings::parse(text, &keys, "movenumber=40,movecount=8,score=10")?;
        Ok(DrawRule {
            move_number: match settings.get("movenumber") {
                Some(_) => settings.number("movenumber", 0, MAX_MOVES)?,
                None => 0,
            },
            move_count: settings.number("movecount", 1, MAX_MOVES)?,
            score: settings.number("score", 0, MAX_CENTIPAWNS - 1)?,
        })
    }
}

impl fmt::Display for DrawRule {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let DrawRule { move_number, move_count, score } = self;
        write!(f, "movenumber={move_number},movecount={move_count},score={score}")
    }
}

/// For how many moves in a row one player has thought itself lost, winning or level.
#[derive(Clone, Copy, Debug, Default)]
struct Streaks {
    lost: u32,
    winning: u32,
    level: u32,
}

fn extend(streak: &mut u32, holds: bool) {
    *streak = if holds { *streak + 1 } else { 0 };
}

/// Follows the scores of one game.
pub(crate) struct Adjudicator {
    rules: Adjudication,
    streaks: ByColor<Streaks>,
}

impl Adjudicator {
    pub fn new(rules: Adjudication) -> Adjudicator {
        Adjudicator { rules, streaks: ByColor::new(Streaks::default(), Streaks::default()) }
    }

    /// Takes the score that came with the game's last move, and gives the result if a rule now
    /// decides one.
    pub fn after_move(&mut self, game: &Game, centipawns: Option<i32>) -> Option<GameResult> {
        if game.halfmoves() == 0 {
            for color in Color::ALL {
                self.streaks[color].level = 0;
            }
        }
        let centipawns = centipawns?;
        let mover = !game.turn();
        let streaks = &mut self.streaks[mover];
        if let Some(rule) = self.rules.resign {
            extend(&mut streaks.lost, centipawns <= -rule.score);
            extend(&mut streaks.winning, centipawns >= rule.score);
        }
        if let Some(rule) = self.rules.draw {
            extend(&mut streaks.level, centipawns.abs() <= rule.score);
        }
        if let Some(loser) = Color::ALL.into_iter().find(|&color| self.resigns(color)) {
            return Some(GameResult::Win(!loser));
        }
        self.is_drawn(game).then_some(GameResult::Draw)
    }

    fn resigns(&self, color: Color) -> bool {
        self.rules.resign.is_some_and(|rule| {
            let opponent_agrees = self.streaks[!color].winning >= rule.move_count;
            self.streaks[color].lost >= rule.move_count && (opponent_agrees || !rule.is_two_sided)
        })
    }

    fn is_drawn(&self, game: &Game) -> bool {
        self.rules.draw.is_some_and(|rule| {
            let is_level = |color: Color| self.streaks[color].level >= rule.move_count;
            game.fullmove() > rule.move_number && Color::ALL.into_iter().all(is_level)
        })
    }
}

#[cfg(test)]
mod tests {
    use andernach_rules::Variant;

    use super::*;

    const KNIGHT_MOVES: &str = "Nf3 Nf6 Nc3 Nc6 Nd4 Nd5 Nb3 Nb6 Ne4 Ne5";
    const NO_SCORE: i32 = i32::MIN;

    /// The ply at which the rules end a game of chess with these moves and scores, and how.
    fn verdict(rules: Adjudication, moves: &str, scores: &[i32]) -> Option<(usize, GameResult)> {
        let mut game = Game::new(&Variant::builtin("chess").unwrap());
        let mut adjudicator = Adjudicator::new(rules);
        moves.split(' ').zip(scores).find_map(|(san, &score)| {
            game.play_unchecked(game.parse_move(san).unwrap());
            let result = adjudicator.after_move(&game, (score != NO_SCORE).then_some(score))?;
            Some((game.history().len(), result))
        })
    }

    fn resignation(rule: &str, scores: &[i32]) -> Option<(usize, GameResult)> {
        let rules = Adjudication { resign: Some(rule.parse().unwrap()), ..Default::default() };
        verdict(rules, KNIGHT_MOVES, scores)
    }

    fn draw(rule: &str, moves: &str, scores: &[i32]) -> Option<usize> {
        let rules = Adjudication { draw: Some(rule.parse().unwrap()), ..Default::default() };
        let (ply, result) = verdict(rules, moves, scores)?;
        assert_eq!(result, GameResult::Draw);
        Some(ply)
    }

    #[test]
    fn a_player_resigns_after_enough_bad_scores_in_a_row() {
        let rule = "movecount=2,score=400";
        let [white_wins, black_wins] = Color::ALL.map(GameResult::Win);
        assert_eq!(resignation(rule, &[-400, 0, -900]), Some((3, black_wins)));
        assert_eq!(resignation(rule, &[0, -400, 0, -399, 0, -400, 0, -400]), Some((8, white_wins)));
        assert_eq!(resignation(rule, &[-400, 0, NO_SCORE, 0, -400]), Some((5, black_wins)));
        assert_eq!(resignation(rule, &[900, 0, 900, 0, 900, 0]), None);
    }

    #[test]
    fn a_two_sided_resignation_needs_both_players_to_name_one_winner() {
        let rule = "movecount=2 score=400 twosided=true";
        let black_wins = GameResult::Win(Color::Black);
        assert_eq!(resignation(rule, &[-500, 0, -500, 500, -500, 500]), Some((6, black_wins)));
        assert_eq!(resignation(rule, &[-500; 10]), None);
        assert_eq!(resignation(rule, &[-500, NO_SCORE, -500, NO_SCORE, -500, NO_SCORE]), None);
    }

    #[test]
    fn a_draw_needs_level_scores_from_both_and_no_progress() {
        let rule = "movecount=2,score=10";
        assert_eq!(draw(rule, KNIGHT_MOVES, &[10, -10, 0, 0]), Some(4));
        assert_eq!(draw(rule, KNIGHT_MOVES, &[0, 0, 0, 11, 0, 0, 0, 0]), Some(8));
        assert_eq!(draw(rule, KNIGHT_MOVES, &[0, NO_SCORE, 0, NO_SCORE, 0, NO_SCORE]), None);
        assert_eq!(draw(rule, "Nf3 Nf6 a3 Nc6 Nc3 Nd5", &[0; 6]), Some(6));
        assert_eq!(draw("movenumber=4,movecount=2,score=10", KNIGHT_MOVES, &[0; 10]), Some(8));
    }

    #[test]
    fn a_faulty_rule_is_refused_with_its_fix() {
        let faults = [
            ("400", "is not KEY=VALUE"),
            ("score=400", "movecount is missing"),
            ("movecount=0,score=400", "from 1 to 10000"),
            ("movecount=3,score=-400", "from 1 to 2000"),
            ("movecount=3,scor=400", "did you mean \"score\""),
            ("movecount=3,score=4,score=5", "given twice"),
            ("movecount=3,score=4,twosided=1", "true or false"),
        ];
        for (text, expected) in faults {
            let fault = text.parse::<ResignRule>().unwrap_err();
            assert!(fault.contains(expected), "{text}: {fault}");
        }
    }
}
