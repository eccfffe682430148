//! Our engine, as a GUI sees it.
//!
//! One thread reads the input into an `Inbox`, and the caller's thread does the commands in turn.
//! While it searches it polls the inbox for those that cannot wait. `options` has what `setoption`
//! changes, and `games` the part of it that chooses the game. `go` reads a search's limits, and
//! `search` runs the search and prints its lines. `lesson` learns a game that has no net.

mod games;
mod go;
mod inbox;
mod lesson;
mod notation;
mod options;
mod search;

use std::io::{self, Read, Write};
use std::time::Instant;

use andernach_arena::elo;
use andernach_network::LoadedNet;
use andernach_rules::suggest::quoted;
use andernach_rules::{Game, Record, Variant};
use andernach_search::{Random, Searcher, seeded};
use rand::Rng;

use self::go::Go;
use self::inbox::Inbox;
use self::lesson::{Lesson, News};
use self::options::{Options, Outdated};
use self::search::{Mover, Search};
use crate::{Book, Evaluation, NamedNet, NetSearcher, SearchOptions, stand_in};

const NO_POSITION: &str = "the last position was refused; send another";
/// The answer to a `go` for which there is no move.
const NO_BEST_MOVE: &str = "bestmove 0000";

/// What the command line has chosen.
pub struct Setup {
    pub variant: Variant,
    /// Whether the user has named the variant, so that a later net does not bring its own.
    pub is_variant_given: bool,
    pub net: NamedNet,
    pub search: SearchOptions,
    /// A player that takes the net's place.
    pub baseline: Option<Box<dyn Searcher>>,
    /// Whether this program can train.
    pub can_learn: bool,
    pub seed: u64,
}

struct Server<W> {
    inbox: Inbox,
    output: W,
    options: Options,
    /// None after a `position` that could not be read, since any move might then be illegal.
    game: Option<Game>,
    baseline: Option<Box<dyn Searcher>>,
    /// The net for the present variant, and its search. Each is made when it is first needed.
    loaded_net: Option<LoadedNet>,
    searcher: Option<NetSearcher>,
    can_learn: bool,
    /// While there is one, the net is the newest that it has made.
    lesson: Option<Lesson>,
    /// Read when it is first needed, since a GUI may name the variant after the book.
    book: Option<Book>,
    random: Random,
}

/// Whether a command may wait for a game's first lesson.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Wait {
    Briefly,
    /// A clock may be running.
    Never,
}

/// Why the engine has stopped.
#[derive(Debug)]
pub enum Ending {
    /// At `quit`, or the end of the input.
    Quit,
    /// It was asked to get ready or to play with a net or a game that it could not load. UCI has no
    /// reply that says so, and a bridge takes no notice of an `info string`, so it must exit.
    Refused(String),
}

/// Speaks UCI on this input and output.
pub fn serve(
    mut setup: Setup,
    input: impl Read + Send + 'static,
    output: impl Write,
) -> io::Result<Ending> {
    let mut server = Server {
        inbox: Inbox::new(input),
        output,
        game: Some(Game::new(&setup.variant)),
        baseline: setup.baseline.take(),
        loaded_net: None,
        searcher: None,
        can_learn: setup.can_learn,
        lesson: None,
        book: None,
        random: seeded(&[setup.seed]),
        options: Options::new(setup),
    };
    while let Some(line) = server.inbox.next() {
        let (command, rest) = inbox::command(&line.text);
        let words: Vec<&str> = rest.split_whitespace().collect();
        let command = command.to_lowercase();
        if ["isready", "go", "eval"].contains(&&*command)
            && let Some(fault) = server.options.vital_fault()
        {
            return Ok(Ending::Refused(fault.into()));
        }
        match &*command {
            "uci" => server.options.introduce(&mut server.output)?,
            "isready" => {
                server.searcher(Wait::Briefly)?.warm_up();
                server.load_book()?;
                writeln!(server.output, "readyok")?;
            }
            "ucinewgame" => server.new_game(),
            "setoption" => server.set_option(rest)?,
            "position" => server.position(&words)?,
            "go" => server.go(&words, line.arrived)?,
            "eval" => server.eval()?,
            "" | "stop" | "ponderhit" | "debug" | "register" => {}
            "quit" => break,
            _ => server.report_error(&format!("unknown command {}", quoted(&command)))?,
        }
        server.output.flush()?;
    }
    Ok(Ending::Quit)
}

/// The first word, and what follows it.
fn first_word(text: &str) -> (&str, &str) {
    let (word, rest) = text.split_once(char::is_whitespace).unwrap_or((text, ""));
    (word, rest.trim_start())
}

/// Prints a message for the user. It may hold the user's own text, which must not become a second line.
fn info_string(output: &mut impl Write, message: &str) -> io::Result<()> {
    writeln!(output, "info string {}", message.replace(char::is_control, " "))
}

impl<W: Write> Server<W> {
    fn report_error(&mut self, fault: &str) -> io::Result<()> {
        info_string(&mut self.output, &format!("error: {fault}"))
    }

    fn new_game(&mut self) {
        let seed = self.random.random();
        if let Some(searcher) = &mut self.searcher {
            searcher.new_game(seed);
        }
        if let Some(baseline) = &mut self.baseline {
            baseline.new_game(seed);
        }
    }

    fn set_option(&mut self, text: &str) -> io::Result<()> {
        let outdated = match self.options.set(text) {
            Ok(outdated) => outdated,
            Err(fault) => return self.report_error(&fault),
        };
        if outdated >= Outdated::Book {
            self.book = None;
        }
        if outdated >= Outdated::Searcher {
            self.searcher = None;
        }
        if outdated >= Outdated::Net {
            self.loaded_net = None;
            self.lesson = None;
        }
        if outdated >= Outdated::Game {
            self.game = Some(Game::new(&self.options.game.variant));
        }
        for note in self.options.take_notes() {
            info_string(&mut self.output, &note)?;
        }
        Ok(())
    }

    fn position(&mut self, words: &[&str]) -> io::Result<()> {
        match self.read_position(words) {
            Ok(record) => {
                for note in record.notes() {
                    info_string(&mut self.output, note)?;
                }
                // A search's memory is of one variant, and Chess960 writes castling differently.
                if self.game.as_ref().is_none_or(|old| old.variant() != record.game().variant()) {
                    self.new_game();
                }
                self.game = Some(record.into_game());
                Ok(())
            }
            Err(fault) => {
                self.game = None;
                self.report_error(&fault.to_string())
            }
        }
    }

    fn read_position(&self, words: &[&str]) -> Result<Record, Box<dyn std::error::Error>> {
        let mut parts = words.splitn(2, |&word| word == "moves");
        let start = match parts.next().unwrap_or_default() {
            ["startpos"] => Record::new(Game::new(&self.options.game.variant)),
            ["fen", fields @ ..] => self.options.game.read_fen(&fields.join(" "))?,
            _ => return Err("write \"position startpos\" or \"position fen FEN\"".into()),
        };
        let mut record = start.playing_past_draws();
        for text in parts.next().unwrap_or_default() {
            record.push(&self.options.notation.to_standard(record.game(), text))?;
        }
        match (record.fatal_move(), record.outcome()) {
            (Some(_), Some(outcome)) => Err(format!("the game is over: {outcome}").into()),
            _ => Ok(record),
        }
    }

    /// Loads the variant's net, or starts to learn one.
    fn choose_net(&mut self) -> io::Result<LoadedNet> {
        let variant = &self.options.game.variant;
        let net = self.options.game.net();
        if let Some(substitution) = self.options.game.substitution() {
            info_string(&mut self.output, &substitution)?;
        }
        if self.baseline.is_some() && net.needs_lesson(variant) {
            return Ok(stand_in(variant));
        }
        if self.can_learn && net.needs_lesson(variant) {
            let message = match Lesson::start(variant, self.options.search.threads) {
                Ok(lesson) => {
                    self.lesson = Some(lesson);
                    format!(
                        "there is no net for {variant} yet, so it is learned while it is played"
                    )
                }
                Err(error) => format!("error: cannot learn {variant}: {error}"),
            };
            info_string(&mut self.output, &message)?;
            return Ok(stand_in(variant));
        }
        let fitted = net.fit(variant).expect("it was chosen to fit");
        if let Some(warning) = &fitted.warning {
            info_string(&mut self.output, warning)?;
        }
        Ok(LoadedNet::new(Some(&fitted.checkpoint.net)))
    }

    /// Takes up the nets that the lesson has made, and passes on its progress.
    fn follow_lesson(&mut self, wait: Wait) -> io::Result<()> {
        while let Some(news) =
            self.lesson.as_ref().and_then(|lesson| lesson.news(wait == Wait::Briefly))
        {
            let message = match news {
                News::Net { net, message } => {
                    self.loaded_net = Some(net);
                    self.searcher = None;
                    message
                }
                News::Ended { message } => {
                    self.lesson = None;
                    message
                }
            };
            info_string(&mut self.output, &message)?;
            self.output.flush()?;
        }
        Ok(())
    }

    fn loaded_net(&mut self, wait: Wait) -> io::Result<LoadedNet> {
        if self.loaded_net.is_none() {
            self.loaded_net = Some(self.choose_net()?);
        }
        self.follow_lesson(wait)?;
        Ok(self.loaded_net.clone().expect("it was chosen above"))
    }

    fn searcher(&mut self, wait: Wait) -> io::Result<&mut NetSearcher> {
        let loaded_net = self.loaded_net(wait)?;
        Ok(self.searcher.get_or_insert_with(|| NetSearcher::new(loaded_net, self.options.search)))
    }

    /// A book that is not wanted, or cannot be read, is an empty one.
    fn load_book(&mut self) -> io::Result<()> {
        if self.book.is_some() {
            return Ok(());
        }
        let Options { uses_book, book_file, .. } = &self.options;
        let variant = &self.options.game.variant;
        let loaded = match book_file {
            _ if !uses_book => Ok(Book::default()),
            Some(path) => Book::load(path, variant).map_err(|error| error.to_string()),
            None => Book::shipped(variant)
                .ok_or_else(|| format!("no book comes with {variant}; set BookFile")),
        };
        if let Err(fault) = &loaded {
            self.report_error(&format!("{fault} (playing with no book)"))?;
        }
        self.book = Some(loaded.unwrap_or_default());
        Ok(())
    }

    /// A `go` that cannot be searched still gets its `bestmove`, for which the GUI waits.
    fn go(&mut self, words: &[&str], arrived: Instant) -> io::Result<()> {
        self.searcher(Wait::Never)?;
        self.load_book()?;
        let parsed = match &self.game {
            Some(game) => Go::parse(words, game, &self.options).map(|go| (game, go)),
            None => Err(NO_POSITION.into()),
        };
        let (game, go) = match parsed {
            Ok(parsed) => parsed,
            Err(fault) => {
                self.report_error(&fault)?;
                return writeln!(self.output, "{NO_BEST_MOVE}");
            }
        };
        if let Some(note) = &go.note {
            info_string(&mut self.output, note)?;
        }
        if go.wants_a_move_now()
            && *game.variant() == self.options.game.variant
            && let Some(book) = &self.book
            && let Some(mv) = book.choose(game, &go.allowed_moves(game), &mut self.random)
        {
            info_string(&mut self.output, "book move")?;
            return writeln!(self.output, "bestmove {}", self.options.notation.line(game, &[mv]));
        }
        let mover = match (&mut self.baseline, &mut self.searcher) {
            (Some(baseline), _) => Mover::Baseline(&mut **baseline),
            (None, searcher) => Mover::Net {
                searcher: searcher.as_mut().expect("it was made above"),
                level: self.options.level,
                random: &mut self.random,
            },
        };
        let search = Search::new(game, go, &self.options, &mut self.inbox, &mut self.output);
        search.run(mover, arrived)
    }

    /// Prints the net's own value of the position, and its probability for each move.
    fn eval(&mut self) -> io::Result<()> {
        let mut evaluator = self.loaded_net(Wait::Briefly)?.evaluator();
        let Some(game) = &self.game else {
            return self.report_error(NO_POSITION);
        };
        if let Some(outcome) = game.outcome() {
            return info_string(&mut self.output, &format!("the game is over: {outcome}"));
        }
        let evaluation = Evaluation::of(game, &mut *evaluator);
        let value = evaluation.value;
        let centipawns = elo::centipawns(value);
        let score = value.score();
        let mover = game.turn();
        let summary = format!("value {:.4} score {score:.4} cp {centipawns} for {mover}", value.0);
        info_string(&mut self.output, &summary)?;

        for (mv, probability) in evaluation.ranked() {
            let name = self.options.notation.line(game, &[mv]);
            info_string(&mut self.output, &format!("policy {name} {probability:.4}"))?;
        }
        Ok(())
    }
}
