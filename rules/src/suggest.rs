//! Pieces of error messages that the workspace shares. Internal: they may change.

/// The user's text in quotes, with control characters escaped, and cut short if it is long.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 120;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}", format!("{}…", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// `unknown key "simulatons"; did you mean "simulations"?`, or the list if nothing is close.
pub fn unknown<S: AsRef<str>>(kind: &str, word: &str, known: &[S]) -> String {
    let lower: String = word.to_lowercase().chars().take(64).collect();
    let likeness = |name: &str| {
        // A key may be right but in the wrong section.
        let last = |path: &'_ str| path.rsplit('.').next().unwrap_or_default().to_owned();
        let name = name.to_lowercase();
        let whole = strsim::normalized_damerau_levenshtein(&lower, &name);
        whole.max(strsim::normalized_damerau_levenshtein(&last(&lower), &last(&name)) - 0.05)
    };
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let closest = known.iter().max_by(|a, b| likeness(a).total_cmp(&likeness(b)));
    match closest.filter(|name| likeness(name) >= 0.6) {
        Some(name) => format!("unknown {kind} {}; did you mean \"{name}\"?", quoted(word)),
        None => format!("unknown {kind} {}; use one of {}", quoted(word), known.join(", ")),
    }
}
