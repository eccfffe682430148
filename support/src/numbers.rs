//! Formats numbers for people to read.

/// The number with commas between its thousands, as in `1,234,567`.
pub fn count(number: impl Into<u64>) -> String {
    match number.into() {
        small @ ..1000 => small.to_string(),
        large => format!("{},{:03}", count(large / 1000), large % 1000),
    }
}

/// `1 move` or `12 moves`.
pub fn plural(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `+35 (+12 to +58)`. An infinite value, such as the Elo of a whitewash, is given by the finite end
/// of its interval, as in `+330 or more`.
pub fn signed(value: f64, interval: impl Into<Option<[f64; 2]>>) -> String {
    let whole = |value: f64| match value {
        f64::INFINITY => "+∞".into(),
        f64::NEG_INFINITY => "-∞".into(),
        // Adding 0 turns a negative zero into a plain one.
        _ => format!("{:+}", value.round() + 0.0),
    };
    match (value, interval.into()) {
        (_, None) => whole(value),
        (f64::INFINITY, Some([low, _])) => format!("{} or more", whole(low)),
        (f64::NEG_INFINITY, Some([_, high])) => format!("{} or less", whole(high)),
        (_, Some([low, high])) => format!("{} ({} to {})", whole(value), whole(low), whole(high)),
    }
}
