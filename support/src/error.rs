//! The errors that a user is told of.
//!
//! Each message names the place and, where it can, the fix. [`Error::is_mistake`] tells what the
//! user can fix from a failure of the machine, which decides the exit code. A decoder that sees
//! only bytes returns a [`Fault`], and its caller adds the file's name with [`Fault::at`].

use std::io;

use thiserror::Error;

use crate::{TooNew, check_version};

pub type Result<T> = std::result::Result<T, Error>;

/// Something that the user asked for and can fix. The program exits with 2 on one.
#[derive(Debug, Error)]
#[error("{0}")]
pub struct Mistake(pub String);

/// Returns a [`Mistake`] with this message.
#[macro_export]
macro_rules! refuse {
    ($($message:tt)*) => {
        return Err($crate::Mistake(format!($($message)*)).into())
    };
}

/// A `place` is a path or an address, as the user would write it.
#[derive(Debug, Error)]
pub enum Error {
    #[error("cannot {verb} {place}: {cause}{}", advice(cause))]
    Io { verb: &'static str, place: String, cause: io::Error },
    #[error("{place} is damaged: {fault}")]
    Damaged { place: String, fault: String },
    #[error("{place} {version}")]
    Newer { place: String, version: TooNew },
    #[error(transparent)]
    Mistake(#[from] Mistake),
}

/// What the user can do about it, as the end of a message.
fn advice(cause: &io::Error) -> &'static str {
    match cause.kind() {
        io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded | io::ErrorKind::FileTooLarge => {
            "; free some space and run the same command again"
        }
        io::ErrorKind::NotFound | io::ErrorKind::NotADirectory | io::ErrorKind::IsADirectory => {
            "; check the path"
        }
        _ => "",
    }
}

impl Error {
    /// Reads as "cannot `verb` `place`: `cause`".
    pub fn io(verb: &'static str, place: impl ToString, cause: io::Error) -> Error {
        Error::Io { verb, place: place.to_string(), cause }
    }

    /// Whether the user's choice is at fault, and not the machine.
    pub fn is_mistake(&self) -> bool {
        use io::ErrorKind::*;
        match self {
            Error::Io { cause, .. } => matches!(
                cause.kind(),
                NotFound | PermissionDenied | NotADirectory | IsADirectory | AlreadyExists
            ),
            _ => true,
        }
    }
}

/// What is wrong with a file's bytes.
#[derive(Debug)]
pub enum Fault {
    Damaged(String),
    Newer(TooNew),
}

impl Fault {
    pub fn damaged(fault: impl ToString) -> Fault {
        Fault::Damaged(fault.to_string())
    }

    /// Accepts the format versions from 1 to `known`.
    pub fn check_version(found: u32, known: u32) -> std::result::Result<(), Fault> {
        match found {
            0 => Err(Fault::damaged("it claims format version 0, which there never was")),
            _ => check_version("format", found, known).map_err(Fault::Newer),
        }
    }

    /// The error for the file at this place.
    pub fn at(self, place: String) -> Error {
        match self {
            Fault::Damaged(fault) => Error::Damaged { place, fault },
            Fault::Newer(version) => Error::Newer { place, version },
        }
    }
}
