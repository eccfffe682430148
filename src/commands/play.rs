use std::io::{self, BufRead, IsTerminal, Read};

use andernach_players::Level;
use andernach_rules::pgn::{GameResult, Writer};
use andernach_rules::{Color, Game};
use andernach_search::{Unwatched, seeded};
use anyhow::Result;
use clap::value_parser;
use serde_json::json;

use crate::common::Common;
use crate::nets::{self, Bot, SearchFlag};
use crate::output;
use crate::position::Position;

const HELP: &str = "Type a move, as in e4, Nf3 or e7e8q, or one of: moves, hint, undo, flip, rules, fen, pgn, new, quit.";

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
    #[arg(long, default_value_t = 3, value_parser = value_parser!(u8).range(1..=Level::HIGHEST.into()))]
    level: u8,
    #[command(flatten)]
    position: Position,
}

/// The board from this side, in colour on a terminal, with the last move marked.
fn board(game: &Game, side: Color, is_colored: bool) -> String {
    let (variant, grid) = (game.variant(), game.variant().grid());
    let order = |count: usize, is_reversed: bool| {
        (0..count).map(move |i| if is_reversed { count - 1 - i } else { i })
    };
    let cell = |file: usize, rank: usize| {
        let Some(square) = grid.square(file, rank) else { return "   ".into() };
        let piece = game.piece_at(square);
        if !is_colored {
            return format!(" {} ", piece.map_or('.', |piece| variant.letter(piece)));
        }
        let is_marked = game.history().last().is_some_and(|mv| [mv.from, mv.to].contains(&square));
        let shade = if is_marked { 106 } else { [94, 137][(file + rank) % 2] };
        let ink = piece.map_or(16, |piece| piece.color().pick(231, 16));
        format!(
            "\x1b[1;48;5;{shade};38;5;{ink}m {} \x1b[0m",
            piece.map_or(' ', |piece| variant.letter(piece))
        )
    };
    let files = || order(grid.files(), side == Color::Black);
    let ranks = order(grid.ranks(), side == Color::White).map(|rank| {
        format!("{:>2} {}\n", rank + 1, files().map(|file| cell(file, rank)).collect::<String>())
    });
    let letters: String =
        files().map(|file| format!(" {} ", char::from(b'a' + file as u8))).collect();
    format!("\n{}   {letters}", ranks.collect::<String>())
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

pub fn run(args: Args, common: &Common) -> Result<()> {
    let bot = Bot::load(&args.net, args.search, common.threads())?;
    let mut game = args.position.open_game(&nets::variant(common, [&bot.net])?)?;
    let mut bot = bot.searcher(game.variant())?;
    let [level, hinter] =
        [args.level, Level::HIGHEST - 1].map(|number| Level::new(number).expect("it is in range"));
    let user = if args.side.eq_ignore_ascii_case("white") { Color::White } else { Color::Black };
    let first = game.history().len();
    let mut random = seeded(&[common.seed()]);
    let mut view = user;
    let mut is_stale = true;
    let is_colored =
        !common.json && io::stdout().is_terminal() && std::env::var_os("NO_COLOR").is_none();
    let say = |text: &str| if common.json { output::note(text) } else { drop(output::print(text)) };
    let pgn = |game: &Game| {
        Writer::new(game)
            .tag(&user.to_string(), "you")
            .tag(&(!user).to_string(), &args.net)
            .to_string()
    };

    say(&format!("{}, at level {}. {HELP}", game.variant(), level.describe()));
    loop {
        if let Some(mv) = (game.turn() != user)
            .then(|| level.choose(&mut bot, &game, &mut random, &mut Unwatched))
            .flatten()
        {
            say(&format!("The bot plays {}.", game.san(mv)));
            game.play_unchecked(mv);
        }
        if std::mem::take(&mut is_stale) {
            say(&format!("{}\n\n{}", board(&game, view, is_colored), prompt(&game)));
        }
        let mut line = Vec::new();
        let is_closed = io::stdin().lock().take(1000).read_until(b'\n', &mut line)? == 0;
        let (text, before) = (String::from_utf8_lossy(&line), (game.history().len(), view));
        match &*text.trim().to_lowercase() {
            word if is_closed || word == "quit" || word == "exit" => break,
            "" | "help" | "?" => say(HELP),
            "moves" => say(&game
                .legal_moves()
                .into_iter()
                .map(|mv| game.san(mv))
                .collect::<Vec<_>>()
                .join(" ")),
            "hint" => say(&hinter
                .choose(&mut bot, &game, &mut random, &mut Unwatched)
                .map_or("The game is over.".into(), |mv| game.san(mv))),
            "undo" => {
                match game.history().len().checked_sub(if game.turn() == user { 2 } else { 1 }) {
                    Some(plies) if plies >= first => game.rewind(plies),
                    _ => say("There is no move of yours to take back."),
                }
            }
            "flip" => view = !view,
            "rules" => say(&textwrap::fill(&game.variant().describe().join("\n"), 100)),
            "fen" => say(&game.fen()),
            "pgn" => say(&pgn(&game)),
            "new" => game.rewind(first),
            _ => match game
                .parse_move(&text)
                .map_err(|e| e.to_string())
                .and_then(|mv| Ok((game.san(mv), game.play(mv).map_err(|e| e.to_string())?)))
            {
                Ok((san, ())) => say(&format!("You play {san}.")),
                Err(why) => say(&format!("{why}.")),
            },
        }
        is_stale = before != (game.history().len(), view);
    }
    let result = GameResult::of(game.outcome()).name();
    common.print(&json!({ "fen": game.fen(), "result": result, "pgn": pgn(&game) }), || pgn(&game))
}
