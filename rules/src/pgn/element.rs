//! The parts of a game's movetext, as the reader splits it.

/// One part of a movetext. Move numbers and the game's result are not elements.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Element {
    /// A move that has not been checked against any position.
    Move(String),
    /// A word about a move or a position, such as `$14`, `!?` or `+-`.
    Mark(String),
    /// A comment, without its braces.
    Comment(String),
    /// The start of a variation, which replaces the move before it.
    Open,
    /// The end of a variation.
    Close,
}

impl Element {
    pub fn text(&self) -> &str {
        match self {
            Element::Move(text) | Element::Mark(text) | Element::Comment(text) => text,
            Element::Open => "(",
            Element::Close => ")",
        }
    }
}
