//! Lengths of time as users write them.

use std::time::Duration;

const YEAR: Duration = Duration::from_secs(366 * 86_400);

/// Reads `10m`, `1h 30m`, `1.5h`, or a number of seconds.
pub fn duration(text: &str) -> Result<Duration, String> {
    // In lower case, `1M` is a minute and not a month.
    let text = text.trim().to_lowercase();
    let text = if text.parse::<f64>().is_ok() { text + "s" } else { text };
    let time =
        humantime::parse_duration(&text).ok().filter(|time| !time.is_zero() && *time <= YEAR);
    time.ok_or_else(|| "write a time such as 90s, 10m or 1h30m, of up to a year".into())
}
