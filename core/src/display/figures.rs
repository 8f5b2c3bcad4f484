//! Counts, sizes, durations and prices.

use crate::Millis;

/// `1,234,567`.
pub fn count(number: u64) -> String {
    match number {
        0..1000 => number.to_string(),
        _ => format!("{},{:03}", count(number / 1000), number % 1000),
    }
}

/// `1 row`, `1,200 rows`.
pub fn counted(number: u64, noun: &str) -> String {
    format!("{} {noun}{}", count(number), if number == 1 { "" } else { "s" })
}

/// `512 B`, `4.2 TiB`, `100 GiB`.
pub fn bytes(bytes: u64) -> String {
    let mut size = bytes as f64;
    let mut unit = "B";
    for larger in ["KiB", "MiB", "GiB", "TiB", "PiB", "EiB"] {
        if size < 1023.95 {
            break;
        }
        size /= 1024.0;
        unit = larger;
    }
    format!("{} {unit}", format!("{size:.1}").trim_end_matches(".0"))
}

/// `87 ms`, `4.2 s`, `3 min 05 s`, `2 h 07 min`.
pub fn duration(millis: Millis) -> String {
    let seconds = millis / 1000;
    match millis {
        ..1000 => format!("{} ms", millis.max(0)),
        1000..60_000 => format!("{seconds}.{} s", millis % 1000 / 100),
        60_000..3_600_000 => format!("{} min {:02} s", seconds / 60, seconds % 60),
        _ => format!("{} h {:02} min", seconds / 3600, seconds % 3600 / 60),
    }
}

/// Like [`duration`], with `0.4 ms` for what is shorter than 10 ms.
pub fn micros(micros: u64) -> String {
    match micros {
        1..50 => "< 0.1 ms".into(),
        50..9950 => format!("{:.1} ms", micros as f64 / 1000.0),
        _ => duration((micros.saturating_add(500) / 1000) as Millis),
    }
}

/// `$26.25`. What is not free never reads `$0.00`.
pub fn price(usd: f64) -> String {
    match (usd * 100.0).round() as u64 {
        0 if usd > 0.0 => "< $0.01".into(),
        cents => format!("${}.{:02}", count(cents / 100), cents % 100),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn figures_read_well_at_their_boundaries() {
        assert_eq!([0, 999, 1000, 1_002_003].map(count), ["0", "999", "1,000", "1,002,003"]);
        assert_eq!([1, 1200].map(|n| counted(n, "row")), ["1 row", "1,200 rows"]);
        assert_eq!(
            [0, 1023, 1536, (1 << 20) - 1, 100 << 30, u64::MAX].map(bytes),
            ["0 B", "1023 B", "1.5 KiB", "1 MiB", "100 GiB", "16 EiB"]
        );
        assert_eq!(
            [-5, 999, 59_999, 60_000, 7_620_000].map(duration),
            ["0 ms", "999 ms", "59.9 s", "1 min 00 s", "2 h 07 min"]
        );
        assert_eq!([0, 3, 440, 9950].map(micros), ["0 ms", "< 0.1 ms", "0.4 ms", "10 ms"]);
        assert_eq!([0.0, 0.004, 1234.5].map(price), ["$0.00", "< $0.01", "$1,234.50"]);
    }
}
