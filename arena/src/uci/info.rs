//! Reads the `info` lines that an engine prints while it searches.
//!
//! Only lines that give a score for the best move count, and each replaces the one before.

use andernach_search::Proof;

/// A longer mate is taken to be this long, so that its plies fit in a [`Proof`].
const MAX_MATE_MOVES: u64 = 127;

/// What an engine's `info` lines have said of its best line.
#[derive(Debug, Default, PartialEq)]
pub struct Info {
    pub depth: u32,
    pub nodes: u64,
    pub centipawns: Option<i32>,
    pub proof: Proof,
}

impl Info {
    pub fn update(&mut self, line: &str) {
        let words = line.split_whitespace().take_while(|word| !["string", "pv"].contains(word));
        let words: Vec<&str> = words.collect();
        let number = |key: &str| {
            let pair = words.windows(2).find(|pair| pair[0] == key)?;
            pair[1].parse::<i64>().ok()
        };
        let has_score = words.first() == Some(&"info") && words.contains(&"score");
        if !has_score || number("multipv").is_some_and(|rank| rank > 1) {
            return;
        }
        let plies = |moves: i64| moves.unsigned_abs().min(MAX_MATE_MOVES) as u8 * 2;
        *self = Info {
            depth: number("depth").and_then(|depth| depth.try_into().ok()).unwrap_or(self.depth),
            nodes: number("nodes").and_then(|nodes| nodes.try_into().ok()).unwrap_or(self.nodes),
            centipawns: number("cp").and_then(|score| score.try_into().ok()),
            proof: match number("mate") {
                Some(moves @ 1..) => Proof::Win(plies(moves) - 1),
                Some(moves) => Proof::Loss(plies(moves)),
                None => Proof::Open,
            },
        };
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::elo;

    #[test]
    fn the_last_score_of_the_best_line_counts() {
        let mut info = Info::default();
        info.update("info depth 7 seldepth 9 multipv 1 score cp -31 nodes 500 pv e2e4");
        info.update("info depth 7 multipv 2 score cp -90 nodes 600 pv d2d4");
        info.update("info depth 8 currmove e2e4");
        info.update("info string score cp 5");
        assert_eq!(info, Info { depth: 7, nodes: 500, centipawns: Some(-31), proof: Proof::Open });
        assert_eq!(elo::centipawns(elo::from_centipawns(-31)), -31);
        for moves in [3, -2] {
            info.update(&format!("info depth 9 score mate {moves}"));
            assert_eq!(info.proof.mate_in(), Some(moves));
        }
    }
}
