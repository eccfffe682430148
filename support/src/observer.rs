//! How training and the measurements tell their caller of their progress.
//!
//! A job prints nothing itself. It is given an [`Observer`], which each front end implements.

/// The caller's side of a long job. Its methods are called in the thread that started the job.
pub trait Observer {
    /// Something that the user should know.
    fn note(&self, text: &str);

    /// A note that the result lacks something, such as games that could not be read.
    fn warn(&self, text: &str) {
        self.note(&format!("warning: {text}"));
    }

    /// Reports progress. `done` is the finished fraction of the present stage, from 0 to 1. This is
    /// called often, so the message is made only if it is to be shown.
    fn update(&self, _done: f64, _message: &dyn Fn() -> String) {}

    /// Whether the job should save its work and end.
    fn is_stopped(&self) -> bool {
        false
    }
}
