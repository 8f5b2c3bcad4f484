//! Tables in which each row is a function of its number.

use super::{Cell, Kind};

/// 2024-01-01 00:00:00 UTC.
const START_MICROS: i64 = 1_704_067_200_000_000;
const YEAR_MICROS: i64 = 366 * 86_400_000_000;

const CITIES: [(&str, i64, f64); 5] = [
    ("Tokyo", 1824, 90_412.5),
    ("São Paulo", 1377, 61_208.75),
    ("Lagos", 951, 40_119.2),
    ("Oslo", 412, 28_730.0),
    ("Lima", 87, 3_904.1),
];
const COUNTRIES: [&str; 12] = [
    "Brazil", "Canada", "Germany", "India", "Japan", "Kenya", "México", "Norway", "Portugal",
    "Türkiye", "Vietnam", "Zambia",
];
const WORDS: [&str; 16] = [
    "amber", "birch", "cedar", "delta", "ember", "fjord", "grove", "harbor", "iris", "jade",
    "kelp", "lumen", "maple", "north", "opal", "pine",
];

#[derive(Debug, Clone, Copy)]
pub(crate) enum Generated {
    Sample,
    Numbered { first: u64 },
    Workload,
}

impl Generated {
    pub fn columns(self) -> &'static [(&'static str, Kind)] {
        use Kind::*;
        match self {
            Self::Sample => {
                &[("city", Text), ("orders", Int), ("revenue", Float), ("updated", Timestamp)]
            }
            Self::Numbered { .. } => &[("n", Int), ("label", Text)],
            Self::Workload => &[
                ("id", Int),
                ("account_id", Int),
                ("quantity", Int),
                ("price", Float),
                ("score", Float),
                ("active", Bool),
                ("country", Text),
                ("sku", Text),
                ("note", Text),
                ("created_at", Timestamp),
            ],
        }
    }

    pub fn row(self, row: u64, write: impl FnOnce(&[Cell])) {
        use Cell::*;
        let mut digits = itoa::Buffer::new();
        match self {
            Self::Sample => {
                let (city, orders, revenue) = CITIES[row as usize];
                let updated = START_MICROS + orders * 3_600_000_000;
                write(&[Text(&[city]), Int(orders), Float(revenue), Timestamp(updated)]);
            }
            Self::Numbered { first } => {
                let n = (first + row) as i64;
                write(&[Int(n), Text(&["row ", digits.format(n)])]);
            }
            Self::Workload => {
                // Neighbouring seeds would give related streams, so the row number is scrambled.
                let mut rng = fastrand::Rng::with_seed(fastrand::Rng::with_seed(row).u64(..));
                let mut word = || WORDS[usize::from(rng.u8(..)) % WORDS.len()];
                let (product, note) = (word(), [word(), " ", word()]);
                write(&[
                    Int(row as i64),
                    Int(rng.i64(0..)),
                    Int(rng.i64(1..200)),
                    Float(f64::from(rng.u32(50..100_000)) / 100.0),
                    Float(rng.f64()),
                    Bool(rng.bool()),
                    Text(&[COUNTRIES[rng.u32(..COUNTRIES.len() as u32) as usize]]),
                    Text(&[product, "-", digits.format(rng.u32(1_000_000..10_000_000))]),
                    if rng.u8(..20) == 0 { Null } else { Text(&note) },
                    Timestamp(START_MICROS + rng.i64(0..YEAR_MICROS)),
                ]);
            }
        }
    }
}
