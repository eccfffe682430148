use std::borrow::Cow;
use std::io::{BufRead, ErrorKind};

use super::entry::{LastDefinition, Token, is_null_move};
use super::{Element, Entry, Error, GameResult};
use crate::record::without_number;

/// The most bytes in one game, with its comments and variations.
const LARGEST_GAME: usize = 4 << 20;
/// The most variations inside one another.
const DEEPEST_NESTING: usize = 256;

const UNCLOSED_COMMENT: &str = "a comment is not closed; add its \"}\"";

/// Splits a stream of UTF-8 or Latin-1 into games, and holds one at a time. Variations are skipped.
///
/// A game may take 4 MiB, with variations nested 256 deep. A larger one ends the stream.
#[derive(Debug)]
pub struct Reader<R> {
    input: R,
    /// Bytes to read again before the input's, the next one last.
    unread: Vec<u8>,
    line: usize,
    games: usize,
    game_bytes: usize,
    /// Why nothing more can be read.
    failure: Option<String>,
    ended: bool,
    word: Vec<u8>,
    last_definition: LastDefinition,
    /// Whether entries get their elements.
    keeps_all: bool,
}

fn decode(bytes: &[u8]) -> Cow<'_, str> {
    match std::str::from_utf8(bytes) {
        Ok(text) => text.into(),
        Err(_) => bytes.iter().map(|&byte| char::from(byte)).collect(),
    }
}

/// Whether a word among the moves says something about them and is none itself, like `$1` or `+-`.
fn is_annotation(word: &str) -> bool {
    word.starts_with('$')
        || matches!(word, "e.p." | "ep" | "N")
        || !is_null_move(word) && !word.contains(char::is_alphanumeric)
}

impl<R: BufRead> Reader<R> {
    /// Reads from this input.
    pub fn new(input: R) -> Self {
        Reader {
            input,
            unread: Vec::new(),
            line: 1,
            games: 0,
            game_bytes: 0,
            failure: None,
            ended: false,
            word: Vec::new(),
            last_definition: LastDefinition::default(),
            keeps_all: false,
        }
    }

    /// Also keeps each game's variations, marks and comments, as [`Entry::elements`].
    #[doc(hidden)]
    pub fn keeping_all(self) -> Self {
        Reader { keeps_all: true, ..self }
    }

    #[inline]
    fn peek(&mut self) -> Option<u8> {
        if let Some(&byte) = self.unread.last() {
            return Some(byte);
        }
        while self.failure.is_none() {
            match self.input.fill_buf() {
                Ok(_) if self.game_bytes > LARGEST_GAME => {
                    self.failure = Some("the game is over 4 MiB long; is this a PGN file?".into());
                }
                Ok(buffer) => return buffer.first().copied(),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.failure = Some(format!("cannot read on: {error}")),
            }
        }
        None
    }

    #[inline]
    fn take(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        if self.unread.pop().is_none() {
            self.input.consume(1);
            self.game_bytes += 1;
        }
        self.line += usize::from(byte == b'\n' || byte == b'\r' && self.peek() != Some(b'\n'));
        Some(byte)
    }

    /// Takes `text` if it comes next. It must hold no line break.
    fn take_text(&mut self, text: &[u8]) -> bool {
        let matched = text.iter().take_while(|&&b| self.peek() == Some(b) && self.take().is_some());
        let matched = matched.count();
        if matched < text.len() {
            self.unread.extend(text[..matched].iter().rev());
        }
        matched == text.len()
    }

    fn comes_next(&mut self, text: &[u8]) -> bool {
        let found = self.take_text(text);
        if found {
            self.unread.extend(text.iter().rev());
        }
        found
    }

    /// Appends bytes to `word` until `stop` holds for one, and leaves that one unread.
    fn take_until(&mut self, stop: impl Fn(u8) -> bool) {
        while let Some(byte) = self.peek().filter(|&byte| !stop(byte)) {
            self.word.push(byte);
            self.take();
        }
    }

    fn take_line(&mut self) {
        self.take_until(|byte| matches!(byte, b'\n' | b'\r'));
    }

    /// Reads `[Name "value"]`, in which a quote may lack its backslash.
    fn tag(&mut self) -> Option<(String, String)> {
        self.take();
        self.take_until(|byte| matches!(byte, b'"' | b']' | b'\n' | b'\r'));
        let name = decode(&self.word).trim().to_owned();
        self.word.clear();
        if !self.take_text(b"\"") {
            self.take_line();
            return None;
        }
        loop {
            self.take_until(|byte| matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            if self.take_text(b"\"]") || self.take_text(b"\" ]") {
                return Some((name, decode(&self.word).into()));
            }
            if matches!(self.peek()?, b'\n' | b'\r') {
                self.take_stray_break()?;
                continue;
            }
            let escaped = self.take_text(b"\\");
            let byte = self.peek().filter(|byte| !matches!(byte, b'\n' | b'\r'))?;
            if escaped && !matches!(byte, b'"' | b'\\') {
                self.word.push(b'\\');
            }
            self.word.push(byte);
            self.take();
        }
    }

    /// Takes a line break inside a tag's value. None if it ends the tag, which is then not closed.
    ///
    /// A value that was read from a file with CRLF, such as a FEN, often keeps its line's end.
    fn take_stray_break(&mut self) -> Option<()> {
        let is_lone_return = self.take() == Some(b'\r') && self.peek() != Some(b'\n');
        if !is_lone_return && self.peek() == Some(b'\n') {
            self.take();
        }
        let goes_on = is_lone_return && !matches!(self.peek()?, b'[' | b'\r');
        self.word.push(b' ');
        (goes_on || self.comes_next(b"\"]")).then_some(())
    }

    /// Reads a comment in braces. One that runs into the next game's tags is not closed.
    fn comment(&mut self) -> bool {
        self.take();
        loop {
            self.take_until(|byte| matches!(byte, b'}' | b'\n' | b'\r'));
            match self.take() {
                Some(b'}') => return true,
                Some(_) if !self.comes_next(b"[Event \"") => self.word.push(b' '),
                _ => return false,
            }
        }
    }

    /// Reads up to a space or bracket. A colour mark such as `(=bN)` belongs to its move.
    fn take_word(&mut self) {
        loop {
            self.take_until(|byte| byte <= b' ' || b"{}()[];,$".contains(&byte));
            // A result with spaces in it, such as `1 - 0`.
            let is_score = ["1", "0", "1/2", "½", "0.5"].iter().any(|s| s.as_bytes() == self.word);
            if is_score && self.take_text(b" - ") {
                self.word.push(b'-');
                continue;
            }
            if !self.take_text(b"(=") && !self.take_text(b"[=") {
                return;
            }
            self.word.push(b'=');
            self.take_until(|byte| !byte.is_ascii_alphabetic());
            let _ = self.take_text(b")") || self.take_text(b"]");
        }
    }

    /// Adds the word just read to the main line.
    fn keep_word(&self, entry: &mut Entry) {
        let word = decode(&self.word);
        for word in word.split(['\u{a0}', '\u{feff}']) {
            entry.terminator = entry.terminator.or(GameResult::parse(word));
            let word = without_number(word);
            entry.has_variations_or_marks |= word.starts_with('$') || word.ends_with(['!', '?']);
            if entry.terminator.is_some() || is_annotation(word) {
                continue;
            }
            let start = entry.text.len();
            entry.text += word;
            match entry.moves.last_mut() {
                // A colour mark that a space has parted from its move.
                Some(last) if word.starts_with('=') => last.text.end = entry.text.len(),
                _ => entry.moves.push(Token { text: start..entry.text.len(), line: self.line }),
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
        self.keep_element(entry, || Element::Comment(decode(&self.word).trim().into()));
    }

    /// Adds the word just read to the elements. A result ends only the main line.
    fn keep_word_as_elements(&self, entry: &mut Entry, is_main_line: bool) {
        for word in decode(&self.word).split(['\u{a0}', '\u{feff}']) {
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
            self.take_until(|byte| byte > b' ');
            self.word.clear();
            if self.peek() != Some(b'{') {
                return true;
            }
            if !self.comment() {
                return false;
            }
            self.keep_comment(entry);
        }
    }

    /// Reads to the end of a game, even a faulty one, and returns its first fault.
    fn read_game(&mut self, entry: &mut Entry) -> Option<(usize, String)> {
        let mut fault = None;
        let mut refuse = |line: usize, text: &str| {
            fault.get_or_insert((line, text.to_owned()));
        };
        let mut variations = Vec::new();
        let mut has_event = false;
        while let (Some(byte), None) = (self.peek(), entry.terminator) {
            let line = self.line;
            if entry.tags.is_empty() && entry.moves.is_empty() {
                entry.first_line = line;
            }
            self.word.clear();
            match byte {
                ..=b' ' | b',' | b'}' | b']' => {
                    self.take();
                    continue;
                }
                b'%' => self.take_line(),
                b';' => {
                    self.take();
                    self.take_line();
                    self.keep_comment(entry);
                }
                b'{' => {
                    if !self.comment() {
                        refuse(line, UNCLOSED_COMMENT);
                        break;
                    }
                    if variations.is_empty() {
                        entry.comments.push((entry.moves.len(), decode(&self.word).trim().into()));
                    }
                    self.keep_comment(entry);
                }
                b'[' if !self.comes_next(b"[=") => {
                    let next_game = self.comes_next(b"[Event ") && has_event;
                    if next_game || !entry.moves.is_empty() {
                        break;
                    }
                    match self.tag() {
                        Some(tag) => {
                            has_event |= tag.0.eq_ignore_ascii_case("Event");
                            entry.tags.push(tag);
                        }
                        None => refuse(line, "a tag is malformed; write [Name \"value\"]"),
                    }
                }
                b'(' if !self.comes_next(b"(=") => {
                    self.take();
                    variations.push(line);
                    self.keep_element(entry, || Element::Open);
                    entry.has_variations_or_marks = true;
                    if variations.len() > DEEPEST_NESTING {
                        refuse(line, "variations nest more than 256 deep; remove some");
                    }
                }
                b')' => {
                    self.take();
                    self.keep_element(entry, || Element::Close);
                    if variations.pop().is_none() {
                        refuse(line, "\")\" closes no variation; remove it");
                    }
                }
                _ => {
                    if self.take_text(b"$") {
                        self.word.push(b'$');
                    }
                    self.take_word();
                    if self.keeps_all {
                        self.keep_word_as_elements(entry, variations.is_empty());
                    }
                    if variations.is_empty() {
                        self.keep_word(entry);
                    }
                }
            }
            entry.last_line = line;
        }
        if self.keeps_all && entry.terminator.is_some() && !self.keep_last_comments(entry) {
            refuse(entry.last_line, UNCLOSED_COMMENT);
        }
        if let Some(&line) = variations.first() {
            refuse(line, "a variation is not closed; add its \")\"");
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
        self.game_bytes = 0;
        let last_definition = self.last_definition.clone();
        let mut entry = Entry { number: self.games, last_definition, ..Entry::default() };
        let fault = self.read_game(&mut entry);
        if let Some(failure) = &self.failure {
            self.ended = true;
            return Some(Err(entry.error(self.line, failure)));
        }
        if let Some((line, fault)) = fault {
            return Some(Err(entry.error(line, fault)));
        }
        self.ended = entry.tags.is_empty() && entry.moves.is_empty() && entry.terminator.is_none();
        (!self.ended).then_some(Ok(entry))
    }
}
