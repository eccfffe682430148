//! How training and the measurements tell their caller of their progress.

/// The caller's side of a long job. Its methods are called in the thread that started the job.
pub trait Observer {
    /// Something that the user should know.
    fn note(&self, text: &str);

    /// Something that is missing, or was dropped.
    fn warn(&self, text: &str) {
        self.note(&format!("warning: {text}"));
    }

    /// `done` is the part of the present stage, from 0 to 1. This is called often, so the message is
    /// made only if it is to be shown.
    fn update(&self, _done: f64, _message: &dyn Fn() -> String) {}

    /// Whether the job should save its work and end.
    fn is_stopped(&self) -> bool {
        false
    }
}
