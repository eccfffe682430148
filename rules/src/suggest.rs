//! Pieces of error messages that the workspace shares. Internal: they may change.

/// The user's text in quotes, with control characters escaped, and cut short if it is long.
pub fn quoted(text: &str) -> String {
    const LONGEST: usize = 120;
    match text.char_indices().nth(LONGEST) {
        Some((end, _)) => format!("{:?}", format!("{}…", &text[..end])),
        None => format!("{text:?}"),
    }
}

/// How much of the user's word is compared with the known names.
const LONGEST_COMPARED: usize = 64;
/// The least likeness at which a name is suggested.
const MIN_LIKENESS: f64 = 0.6;
/// What a name loses in likeness if only the part after its last dot is compared.
const WRONG_SECTION_PENALTY: f64 = 0.05;

fn last_part(path: &str) -> &str {
    path.rsplit('.').next().unwrap_or_default()
}

/// How alike a word in lower case is to a name: 1 if they are the same. A key such as `a.b` may be
/// right but in the wrong section, so the last parts are also compared alone.
fn likeness(word: &str, name: &str) -> f64 {
    let name = name.to_lowercase();
    let whole = strsim::normalized_damerau_levenshtein(word, &name);
    let last = strsim::normalized_damerau_levenshtein(last_part(word), last_part(&name));
    whole.max(last - WRONG_SECTION_PENALTY)
}

/// `unknown key "simulatons"; did you mean "simulations"?`, or the list if nothing is close.
pub fn unknown<S: AsRef<str>>(kind: &str, word: &str, known: &[S]) -> String {
    let lower: String = word.to_lowercase().chars().take(LONGEST_COMPARED).collect();
    let known: Vec<&str> = known.iter().map(AsRef::as_ref).collect();
    let closest = known.iter().max_by(|a, b| likeness(&lower, a).total_cmp(&likeness(&lower, b)));
    match closest.filter(|name| likeness(&lower, name) >= MIN_LIKENESS) {
        Some(name) => format!("unknown {kind} {}; did you mean \"{name}\"?", quoted(word)),
        None => format!("unknown {kind} {}; use one of {}", quoted(word), known.join(", ")),
    }
}
