use std::io;

use thiserror::Error;

use crate::{TooNew, check_version};

pub type Result<T> = std::result::Result<T, Error>;

/// Something that the user asked for and can mend. The program exits with 2 on one.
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

#[derive(Debug, Error)]
pub enum Error {
    #[error("cannot {verb} {place}: {cause}{}", mend(cause))]
    Io { verb: &'static str, place: String, cause: io::Error },
    #[error("{place} is damaged: {fault}")]
    Damaged { place: String, fault: String },
    #[error("{place} {version}")]
    Newer { place: String, version: TooNew },
    #[error(transparent)]
    Mistake(#[from] Mistake),
}

fn mend(cause: &io::Error) -> &'static str {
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

    pub fn check_version(found: u32, known: u32) -> std::result::Result<(), Fault> {
        match found {
            0 => Err(Fault::damaged("it claims format version 0, which there never was")),
            _ => check_version("format", found, known).map_err(Fault::Newer),
        }
    }

    pub fn at(self, place: String) -> Error {
        match self {
            Fault::Damaged(fault) => Error::Damaged { place, fault },
            Fault::Newer(version) => Error::Newer { place, version },
        }
    }
}
