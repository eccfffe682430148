//! The lowest layer of reading PGN: bytes, words, tags and comments.
//!
//! The scanner reads a stream byte by byte, and can put back the few bytes of a failed match. What
//! it takes goes into one reused buffer, `word`. After an error of the input, or a game that does not
//! end, it acts as if the input had ended, and `failure` says why.

use std::borrow::Cow;
use std::io::{BufRead, ErrorKind};

/// An input that goes on for so many bytes without ending a game is no PGN, and may never end.
const MAX_BYTES_TO_END_OF_GAME: usize = 64 << 20;

#[derive(Debug)]
pub struct Scanner<R> {
    input: R,
    /// Bytes to read again before the input's, the next one last.
    unread: Vec<u8>,
    /// The line of the next byte, from 1.
    pub line: usize,
    /// The bytes read of the current game.
    pub game_bytes: usize,
    /// Why nothing more can be read.
    pub failure: Option<String>,
    /// The text taken since this was last cleared.
    pub word: Vec<u8>,
}

impl<R: BufRead> Scanner<R> {
    pub fn new(input: R) -> Self {
        Scanner {
            input,
            unread: Vec::new(),
            line: 1,
            game_bytes: 0,
            failure: None,
            word: Vec::new(),
        }
    }

    /// Starts counting towards the limit on a game's size anew.
    pub fn start_game(&mut self) {
        self.game_bytes = 0;
    }

    /// The word or comment just read.
    pub fn text(&self) -> Cow<'_, str> {
        String::from_utf8_lossy(&self.word)
    }

    #[inline]
    pub fn peek(&mut self) -> Option<u8> {
        if let Some(&byte) = self.unread.last() {
            return Some(byte);
        }
        while self.failure.is_none() {
            match self.input.fill_buf() {
                Ok(_) if self.game_bytes > MAX_BYTES_TO_END_OF_GAME => {
                    let fault = "the game is over 4 MiB long, and has no end within 64 MiB";
                    self.failure = Some(fault.into());
                }
                Ok(buffer) => return buffer.first().copied(),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => self.failure = Some(format!("cannot read on: {error}")),
            }
        }
        None
    }

    #[inline]
    pub fn take(&mut self) -> Option<u8> {
        let byte = self.peek()?;
        if self.unread.pop().is_none() {
            self.input.consume(1);
            self.game_bytes += 1;
        }
        let ends_line = byte == b'\n' || byte == b'\r' && self.peek() != Some(b'\n');
        self.line += usize::from(ends_line);
        Some(byte)
    }

    /// Takes `text` if it comes next. It must hold no line break.
    pub fn take_text(&mut self, text: &[u8]) -> bool {
        for (matched, &byte) in text.iter().enumerate() {
            if self.peek() != Some(byte) {
                self.unread.extend(text[..matched].iter().rev());
                return false;
            }
            self.take();
        }
        true
    }

    /// Whether `text` comes next. It is left unread.
    pub fn comes_next(&mut self, text: &[u8]) -> bool {
        let found = self.take_text(text);
        if found {
            self.unread.extend(text.iter().rev());
        }
        found
    }

    /// Appends bytes to `word` until `stop` holds for one, and leaves that one unread.
    pub fn take_until(&mut self, stop: impl Fn(u8) -> bool) {
        while let Some(byte) = self.peek().filter(|&byte| !stop(byte)) {
            self.word.push(byte);
            self.take();
        }
    }

    pub fn take_line(&mut self) {
        self.take_until(|byte| matches!(byte, b'\n' | b'\r'));
    }

    /// Reads `[Name "value"]`, in which a quote may lack its backslash.
    pub fn take_tag(&mut self) -> Option<(String, String)> {
        self.take();
        self.take_until(|byte| matches!(byte, b'"' | b']' | b'\n' | b'\r'));
        let name = self.text().trim().to_owned();
        self.word.clear();
        if !self.take_text(b"\"") {
            self.take_line();
            return None;
        }
        loop {
            self.take_until(|byte| matches!(byte, b'"' | b'\\' | b'\n' | b'\r'));
            if self.take_text(b"\"]") || self.take_text(b"\" ]") {
                return Some((name, self.text().into()));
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

    /// Reads a comment in braces, and tells whether it was closed. One that runs into the next
    /// game's tags was not.
    pub fn take_comment(&mut self) -> bool {
        self.take();
        loop {
            self.take_until(|byte| matches!(byte, b'}' | b'\n' | b'\r'));
            match self.take() {
                Some(b'}') => return true,
                Some(_) if !self.comes_next(b"[Event \"") => self.join_lines(),
                _ => return false,
            }
        }
    }

    /// Puts one space in the place of the line break just taken, and of the spaces around it.
    fn join_lines(&mut self) {
        self.word.truncate(self.word.trim_ascii_end().len());
        self.word.push(b' ');
        while matches!(self.peek(), Some(b' ' | b'\t')) {
            self.take();
        }
    }

    /// Reads up to a space or bracket. A colour mark such as `(=bN)` belongs to its move.
    pub fn take_word(&mut self) {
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
            if !self.take_text(b")") {
                self.take_text(b"]");
            }
        }
    }
}
