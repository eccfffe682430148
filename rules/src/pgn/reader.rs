//! Splits a PGN stream into games.
//!
//! The [`Scanner`] gives words, tags and comments, and the reader sorts them into an [`Entry`]. No
//! move is checked here. A faulty game is still read to its end, so that the next one starts in the
//! right place.

use std::io::BufRead;

use super::entry::Token;
use super::last_definition::LastDefinition;
use super::lines::continues_tag;
use super::scanner::Scanner;
use super::{Element, Entry, Error, GameResult};
use crate::record::without_number;
use crate::san::is_null_move;

/// The most bytes in one game, with its comments and variations.
const LARGEST_GAME: usize = 4 << 20;
/// The most variations inside one another.
const DEEPEST_NESTING: usize = 256;

/// A no-break space and a byte order mark, which part words although they are not ASCII.
const WIDE_SPACES: [char; 2] = ['\u{a0}', '\u{feff}'];

const UNCLOSED_COMMENT: &str = "a comment is not closed; add its \"}\"";

/// Splits a stream of UTF-8 into games, and holds one at a time.
///
/// A game may take 4 MiB, with variations nested 256 deep. A larger one is an error, and the games
/// after it are still read.
#[derive(Debug)]
pub struct Reader<R> {
    scanner: Scanner<R>,
    /// How many games have been begun.
    games: usize,
    ended: bool,
    last_definition: LastDefinition,
    /// Whether entries get their elements.
    keeps_all: bool,
}

/// What is wrong with a game's text, and where.
struct Fault {
    line: usize,
    message: &'static str,
}

/// Whether a word among the moves says something about them and is none itself, like `$1` or `+-`.
fn is_annotation(word: &str) -> bool {
    word.starts_with('$')
        || matches!(word, "e.p." | "ep" | "N")
        || !is_null_move(word) && !word.contains(char::is_alphanumeric)
}

/// Joins the parts of a value that was too long for one line.
fn add_tag(entry: &mut Entry, name: String, value: String) {
    match entry.tags.last_mut() {
        Some((last, start)) if continues_tag(&name, last) => start.push_str(&value),
        _ => entry.tags.push((name, value)),
    }
}

impl<R: BufRead> Reader<R> {
    /// Reads from this input.
    pub fn new(input: R) -> Self {
        Reader {
            scanner: Scanner::new(input),
            games: 0,
            ended: false,
            last_definition: LastDefinition::default(),
            keeps_all: false,
        }
    }

    /// Also keeps each game's variations, marks and comments, for [`Entry::tree`].
    pub fn keeping_all(self) -> Self {
        Reader { keeps_all: true, ..self }
    }

    /// Adds the word just read to the main line.
    fn keep_word(&self, entry: &mut Entry) {
        let word = self.scanner.text();
        for word in word.split(WIDE_SPACES) {
            entry.terminator = entry.terminator.or(GameResult::parse(word));
            let word = without_number(word);
            if entry.terminator.is_some() || is_annotation(word) {
                continue;
            }
            let start = entry.text.len();
            entry.text += word;
            match entry.moves.last_mut() {
                // A colour mark that a space has parted from its move.
                Some(last) if word.starts_with('=') => last.text.end = entry.text.len(),
                _ => entry
                    .moves
                    .push(Token { text: start..entry.text.len(), line: self.scanner.line }),
            }
        }
    }

    fn keep_element(&self, entry: &mut Entry, element: impl FnOnce() -> Element) {
        if self.keeps_all {
            entry.elements.push(element());
        }
    }

    /// Adds the comment just read to the elements.
    fn keep_comment(&self, entry: &mut Entry) {
        self.keep_element(entry, || Element::Comment(self.scanner.text().trim().into()));
    }

    /// Adds the word just read to the elements. A result ends only the main line.
    fn keep_word_as_elements(&self, entry: &mut Entry, is_main_line: bool) {
        for word in self.scanner.text().split(WIDE_SPACES) {
            let is_result = GameResult::parse(word).is_some();
            let word = if is_result { word } else { without_number(word) };
            match entry.elements.last_mut() {
                _ if is_result && is_main_line => return,
                _ if word.is_empty() => {}
                _ if is_result || is_annotation(word) => {
                    entry.elements.push(Element::Mark(word.into()));
                }
                Some(Element::Move(last)) if word.starts_with('=') => last.push_str(word),
                _ if word.starts_with('=') => entry.elements.push(Element::Mark(word.into())),
                _ => entry.elements.push(Element::Move(word.into())),
            }
        }
    }

    /// Adds the comments after the result to the elements. False if one is not closed.
    fn keep_last_comments(&mut self, entry: &mut Entry) -> bool {
        loop {
            self.scanner.take_until(|byte| byte > b' ');
            self.scanner.word.clear();
            if self.scanner.peek() != Some(b'{') {
                return true;
            }
            if !self.scanner.take_comment() {
                return false;
            }
            self.keep_comment(entry);
        }
    }

    /// Reads to the end of a game, even a faulty one, and returns its first fault.
    fn read_game(&mut self, entry: &mut Entry) -> Option<Fault> {
        let mut fault = None;
        let mut refuse = |line: usize, message: &'static str| {
            fault.get_or_insert(Fault { line, message });
        };
        let mut open_variations = 0;
        // The line on which the outermost of them began.
        let mut variation_line = 0;
        let mut has_event = false;
        while let Some(byte) = self.scanner.peek()
            && entry.terminator.is_none()
        {
            let line = self.scanner.line;
            if entry.tags.is_empty() && entry.moves.is_empty() {
                entry.first_line = line;
            }
            self.scanner.word.clear();
            match byte {
                ..=b' ' | b',' | b'}' | b']' => {
                    self.scanner.take();
                    continue;
                }
                b'%' => self.scanner.take_line(),
                b';' => {
                    self.scanner.take();
                    self.scanner.take_line();
                    self.keep_comment(entry);
                }
                b'{' => {
                    if !self.scanner.take_comment() {
                        refuse(line, UNCLOSED_COMMENT);
                        break;
                    }
                    if open_variations == 0 {
                        entry.comments.push((entry.moves.len(), self.scanner.text().trim().into()));
                    }
                    self.keep_comment(entry);
                }
                // `[=` and `(=` begin a colour mark, which is read as a word.
                b'[' if !self.scanner.comes_next(b"[=") => {
                    let next_game = self.scanner.comes_next(b"[Event ") && has_event;
                    if next_game || !entry.moves.is_empty() {
                        break;
                    }
                    match self.scanner.take_tag() {
                        Some((name, value)) => {
                            has_event |= name.eq_ignore_ascii_case("Event");
                            add_tag(entry, name, value);
                        }
                        None => refuse(line, "a tag is malformed; write [Name \"value\"]"),
                    }
                }
                b'(' if !self.scanner.comes_next(b"(=") => {
                    self.scanner.take();
                    if open_variations == 0 {
                        variation_line = line;
                    }
                    open_variations += 1;
                    self.keep_element(entry, || Element::Open);
                    if open_variations > DEEPEST_NESTING {
                        refuse(line, "variations nest more than 256 deep; remove some");
                    }
                }
                b')' => {
                    self.scanner.take();
                    self.keep_element(entry, || Element::Close);
                    match open_variations {
                        0 => refuse(line, "\")\" closes no variation; remove it"),
                        _ => open_variations -= 1,
                    }
                }
                _ => {
                    if self.scanner.take_text(b"$") {
                        self.scanner.word.push(b'$');
                    }
                    self.scanner.take_word();
                    if self.keeps_all {
                        self.keep_word_as_elements(entry, open_variations == 0);
                    }
                    if open_variations == 0 {
                        self.keep_word(entry);
                    }
                }
            }
            entry.last_line = line;
            if self.scanner.game_bytes > LARGEST_GAME {
                refuse(line, "the game is over 4 MiB long; remove comments or variations");
                entry.shed();
            }
        }
        if self.keeps_all && entry.terminator.is_some() && !self.keep_last_comments(entry) {
            refuse(entry.last_line, UNCLOSED_COMMENT);
        }
        if open_variations > 0 {
            refuse(variation_line, "a variation is not closed; add its \")\"");
        }
        fault
    }
}

impl<R: BufRead> Iterator for Reader<R> {
    type Item = Result<Entry, Error>;

    fn next(&mut self) -> Option<Self::Item> {
        if self.ended {
            return None;
        }
        self.games += 1;
        self.scanner.start_game();
        let last_definition = self.last_definition.clone();
        let mut entry = Entry { number: self.games, last_definition, ..Entry::default() };
        let fault = self.read_game(&mut entry);
        if let Some(failure) = &self.scanner.failure {
            self.ended = true;
            let fault = format!("{failure}, so the rest is not read; is this a whole PGN file?");
            return Some(Err(entry.error(self.scanner.line, fault)));
        }
        if let Some(Fault { line, message }) = fault {
            return Some(Err(entry.error(line, message)));
        }
        self.ended = entry.tags.is_empty() && entry.moves.is_empty() && entry.terminator.is_none();
        (!self.ended).then_some(Ok(entry))
    }
}
