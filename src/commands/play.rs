//! `play`: a game against the bot in the terminal, with a line of input for each move or command.

use std::io::{self, BufRead, IsTerminal, Read};

use andernach_players::{Level, NetSearcher};
use andernach_rules::pgn::{GameResult, Writer};
use andernach_rules::{Color, Game, Move, Square, draw_board};
use andernach_search::{Random, Unwatched, seeded};
use anyhow::Result;
use clap::value_parser;
use serde_json::json;

use crate::common::Common;
use crate::nets::{self, NetPlayer, SearchFlag};
use crate::output;
use crate::position::PositionFlags;

const HELP: &str = "Type a move, as in e4, Nf3 or e7e8q, or one of: moves, hint, undo, flip, \
    rules, fen, pgn, new, quit.";
const LONGEST_INPUT: u64 = 1000;

// Colours, by their numbers in a terminal's palette of 256.
const DARK_AND_LIGHT_SQUARES: [u8; 2] = [94, 137];
const MARKED_SQUARE: u8 = 106;
const WHITE_INK: u8 = 231;
const BLACK_INK: u8 = 16;

/// Plays a game against the bot in the terminal
#[derive(Debug, clap::Args)]
#[command(after_help = "Example:\n  andernach play --net runs/first --side black --level 4")]
pub struct Args {
    #[arg(long, default_value = nets::BUILTIN, help = nets::HELP)]
    net: String,
    #[command(flatten)]
    search: SearchFlag,
    /// Your side
    #[arg(long, default_value = "white", value_parser = ["white", "black"], ignore_case = true)]
    side: String,
    /// From 1, a beginner, to 8, full strength
    #[arg(
        long,
        default_value_t = 3,
        value_parser = value_parser!(u8).range(1..=Level::HIGHEST.into())
    )]
    level: u8,
    #[command(flatten)]
    position: PositionFlags,
}

/// Three characters wide. In colour, the squares of the last move are marked.
fn square_text(game: &Game, square: Square, is_colored: bool) -> String {
    let variant = game.variant();
    let piece = game.piece_at(square);
    let letter = piece.map(|piece| variant.letter(piece));
    if !is_colored {
        return format!(" {} ", letter.unwrap_or('.'));
    }
    let is_marked = game.history().last().is_some_and(|mv| [mv.from, mv.to].contains(&square));
    let parity = (variant.grid().file(square) + variant.grid().rank(square)) % 2;
    let shade = if is_marked { MARKED_SQUARE } else { DARK_AND_LIGHT_SQUARES[parity] };
    let ink = piece.map_or(BLACK_INK, |piece| piece.color().pick(WHITE_INK, BLACK_INK));
    format!("\x1b[1;48;5;{shade};38;5;{ink}m {} \x1b[0m", letter.unwrap_or(' '))
}

/// With this side at the bottom.
fn board(game: &Game, side: Color, is_colored: bool) -> String {
    let cell = |square| square_text(game, square, is_colored);
    format!("\n{}", draw_board(game.variant().grid(), side, 3, cell))
}

fn prompt(game: &Game) -> String {
    match game.outcome() {
        Some(outcome) => format!("{}, {outcome}. Type new, undo, pgn or quit.", outcome.result()),
        None => {
            let check = if game.is_check() { ", in check" } else { "" };
            format!(
                "{}\nMove {}, {} to move{check}.",
                super::show::phase(game),
                game.fullmove(),
                game.turn()
            )
        }
    }
}

/// None once the input has ended.
fn read_line() -> Result<Option<String>> {
    let mut line = Vec::new();
    let bytes = io::stdin().lock().take(LONGEST_INPUT).read_until(b'\n', &mut line)?;
    Ok((bytes > 0).then(|| String::from_utf8_lossy(&line).into()))
}

struct Session<'a> {
    game: Game,
    /// The moves of `--moves`, which cannot be taken back.
    first_ply: usize,
    user: Color,
    /// The side at the bottom of the board.
    view: Color,
    net_name: &'a str,
    searcher: NetSearcher,
    level: Level,
    random: Random,
    /// If so, standard output is kept for the result.
    is_json: bool,
}

impl Session<'_> {
    fn say(&self, text: &str) {
        if self.is_json {
            output::note(text);
        } else {
            let _ = output::print(text);
        }
    }

    fn show_board(&self) {
        let is_colored =
            !self.is_json && io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
        self.say(&format!(
            "{}\n\n{}",
            board(&self.game, self.view, is_colored),
            prompt(&self.game)
        ));
    }

    fn pgn(&self) -> String {
        Writer::new(&self.game)
            .tag(&self.user.to_string(), "you")
            .tag(&(!self.user).to_string(), self.net_name)
            .to_string()
    }

    /// None if the game is over.
    fn choose(&mut self, level: Level) -> Option<Move> {
        level.choose(&mut self.searcher, &self.game, &mut self.random, &mut Unwatched)
    }

    fn let_bot_move(&mut self) {
        if self.game.turn() != self.user
            && let Some(mv) = self.choose(self.level)
        {
            self.say(&format!("The bot plays {}.", self.game.san(mv)));
            self.game.play_unchecked(mv);
        }
    }

    fn list_moves(&self) {
        let game = &self.game;
        let moves: Vec<String> = game.legal_moves().into_iter().map(|mv| game.san(mv)).collect();
        self.say(&moves.join(" "));
    }

    fn hint(&mut self) {
        match self.choose(Level::new(Level::HIGHEST - 1).expect("it is in range")) {
            Some(mv) => self.say(&self.game.san(mv)),
            None => self.say("The game is over."),
        }
    }

    /// Takes back the user's last move, and any answer to it.
    fn undo(&mut self) {
        let plies = if self.game.turn() == self.user { 2 } else { 1 };
        match self.game.history().len().checked_sub(plies) {
            Some(ply) if ply >= self.first_ply => self.game.rewind(ply),
            _ => self.say("There is no move of yours to take back."),
        }
    }

    /// Plays the user's move, and returns its SAN, or why it cannot be played.
    fn play(&mut self, text: &str) -> Result<String, String> {
        let mv = self.game.parse_move(text).map_err(|error| error.to_string())?;
        let san = self.game.san(mv);
        self.game.play(mv).map_err(|error| error.to_string())?;
        Ok(san)
    }

    /// Plays until the user quits or the input ends.
    fn run(&mut self) -> Result<()> {
        let mut needs_board = true;
        loop {
            self.let_bot_move();
            if needs_board {
                self.show_board();
            }
            let Some(line) = read_line()? else { return Ok(()) };
            let plies_before = self.game.history().len();
            let view_before = self.view;
            match &*line.trim().to_lowercase() {
                "quit" | "exit" => return Ok(()),
                "" | "help" | "?" => self.say(HELP),
                "moves" => self.list_moves(),
                "hint" => self.hint(),
                "undo" => self.undo(),
                "flip" => self.view = !self.view,
                "rules" => self.say(&output::wrapped(&self.game.variant().describe().join("\n"))),
                "fen" => self.say(&self.game.fen()),
                "pgn" => self.say(&self.pgn()),
                "new" => self.game.rewind(self.first_ply),
                _ => match self.play(&line) {
                    Ok(san) => self.say(&format!("You play {san}.")),
                    Err(why) => self.say(&format!("{why}.")),
                },
            }
            needs_board = self.game.history().len() != plies_before || self.view != view_before;
        }
    }
}

pub fn run(args: Args, common: &Common) -> Result<()> {
    let player = NetPlayer::load(&args.net, args.search, common.threads())?;
    let game = args.position.open_game(&nets::variant(common, [&player.net])?)?;
    let user = if args.side.eq_ignore_ascii_case("white") { Color::White } else { Color::Black };
    let mut session = Session {
        searcher: player.searcher(game.variant(), common)?,
        first_ply: game.history().len(),
        game,
        user,
        view: user,
        net_name: &args.net,
        level: Level::new(args.level).expect("clap has checked its range"),
        random: seeded(&[common.seed()]),
        is_json: common.json,
    };
    let level = session.level.describe();
    session.say(&format!("{}, at level {level}. {HELP}", session.game.variant()));
    session.run()?;

    let result = GameResult::of(session.game.outcome()).name();
    let json = json!({ "fen": session.game.fen(), "result": result, "pgn": session.pgn() });
    common.print(&json, || session.pgn())
}
