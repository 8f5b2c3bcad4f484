//! A format changes how a value is displayed, and rounds it in decimal.

use fastrand::Rng;
use jobdeck_core::result::*;
use wasm_bindgen_test::wasm_bindgen_test;

fn number(unit: Unit, separators: Separators, decimals: Option<u8>) -> ColumnFormat {
    ColumnFormat::Number(NumberFormat { unit, separators, decimals, is_compact: false })
}

fn compact(decimals: Option<u8>) -> ColumnFormat {
    ColumnFormat::Number(NumberFormat { decimals, is_compact: true, ..NumberFormat::default() })
}

/// Each case is a value's text and how it is shown, with `≈` if it is rounded.
#[track_caller]
fn check(format: ColumnFormat, cases: &[(&str, &str)]) {
    for (text, right) in cases {
        let shown = match format.apply(text) {
            Some(Formatted { text, is_rounded: true }) => format!("≈{text}"),
            _ => format.display(text),
        };
        assert_eq!(shown, *right, "{text} as {format:?}");
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn numbers_keep_the_digits_that_a_float_would_lose() {
    let money = |symbol: &str| Unit::Currency(symbol.into());
    check(
        number(Unit::None, Separators::Comma, Some(2)),
        &[
            ("1.005", "≈1.01"),
            ("-999.995", "≈-1,000.00"),
            ("-0.004", "≈0.00"),
            ("12", "12.00"),
            ("9007199254740993.125", "≈9,007,199,254,740,993.13"),
            ("1e+21", "1,000,000,000,000,000,000,000.00"),
            ("5e-324", "≈0.00"),
            ("1.5e+300", "1.5e+300"),
            ("NaN", "NaN"),
            ("-Infinity", "-Infinity"),
            ("Total", "Total"),
            ("", ""),
        ],
    );
    check(
        number(Unit::None, Separators::Space, None),
        &[("1234.50", "1 234,50"), ("1.5e-7", "0,00000015"), ("5e-324", "5e-324")],
    );
    check(
        number(Unit::Percent, Separators::None, Some(1)),
        &[("0.0715", "≈7.2%"), ("3", "300.0%")],
    );
    check(number(Unit::Percent, Separators::None, None), &[("0.07", "7%"), ("0.5", "50%")]);
    check(number(money("$"), Separators::Comma, Some(0)), &[("-1234.5", "≈-$1,235")]);
    check(number(money("CHF"), Separators::Comma, Some(2)), &[("5", "CHF 5.00")]);
    check(number(money("€"), Separators::Point, Some(2)), &[("1234.5", "1.234,50 €")]);
    check(
        compact(None),
        &[
            ("1234567", "≈1.2M"),
            ("1000", "1K"),
            ("999949", "≈999.9K"),
            ("999950", "≈1M"),
            ("999.96", "≈1K"),
            ("-2500000000", "-2.5B"),
            ("0.00412", "≈0.0041"),
            ("0", "0"),
            ("12345678901234567", "≈12345.7T"),
        ],
    );
    check(compact(Some(2)), &[("1200000", "1.20M")]);
}

#[wasm_bindgen_test(unsupported = test)]
fn rounding_agrees_with_integer_arithmetic() {
    let rng = &mut Rng::with_seed(3);
    let written = |units: i128, scale: u32| {
        let unit = 10_u128.pow(scale);
        let sign = if units < 0 { "-" } else { "" };
        let fraction = format!(".{:01$}", units.unsigned_abs() % unit, scale as usize);
        format!("{sign}{}{}", units.unsigned_abs() / unit, if scale > 0 { &fraction } else { "" })
    };
    for _ in 0..5000 {
        let digits: String =
            (0..rng.u8(1..30)).map(|_| rng.choice(['0', '4', '5', '9', '9']).unwrap()).collect();
        let units = digits.parse::<i128>().unwrap() * if rng.bool() { -1 } else { 1 };
        let scale = rng.u32(..20);
        let decimals = rng.u32(..=scale);
        let dropped = 10_i128.pow(scale - decimals);
        let text = written((units + units.signum() * (dropped / 2)) / dropped, decimals);
        let right = Formatted { text, is_rounded: units % dropped != 0 };
        let format = number(Unit::None, Separators::None, Some(decimals as u8));
        assert_eq!(format.apply(&written(units, scale)).as_ref(), Some(&right));
        assert_eq!(format.apply(&format!("{units}e-{scale}")), Some(right));
    }
}

#[wasm_bindgen_test(unsupported = test)]
fn times_are_cut_and_never_move_to_the_next_day() {
    let time = |date, clock| ColumnFormat::Time(TimeFormat { date, clock });
    check(
        time(DateStyle::DayMonthName, ClockStyle::Minutes),
        &[
            ("2025-12-31 23:59:59.999+05:30", "≈31 Dec 2025 23:59+05:30"),
            ("2025-03-09", "9 Mar 2025"),
            ("2025-03-09 14:05:00 Europe/Berlin", "9 Mar 2025 14:05 Europe/Berlin"),
            ("24:00:00", "24:00"),
            ("infinity", "infinity"),
            ("-infinity", "-infinity"),
            ("0044-03-15 (BC)", "0044-03-15 (BC)"),
        ],
    );
    check(
        time(DateStyle::MonthDay, ClockStyle::TwelveHour),
        &[
            ("2025-03-09 00:05:00", "03/09/2025 12:05 AM"),
            ("2025-03-09 12:00:01+00", "≈03/09/2025 12:00 PM +00"),
        ],
    );
    check(
        time(DateStyle::Iso, ClockStyle::Hidden),
        &[
            ("2025-03-09 00:00:00+09", "2025-03-09"),
            ("2025-03-09 00:00:00.1", "≈2025-03-09"),
            ("01:02:03", "01:02:03"),
        ],
    );
    check(
        time(DateStyle::Quarter, ClockStyle::Exact),
        &[("2025-10-01", "Q4 2025"), ("2025-12-01", "≈Q4 2025")],
    );
}

#[wasm_bindgen_test(unsupported = test)]
fn the_default_spares_identifiers_and_years_and_gives_integers_no_decimals() {
    let number = NumberFormat {
        separators: Separators::Comma,
        decimals: Some(2),
        ..NumberFormat::default()
    };
    let defaults = DefaultFormats { number: Some(number), time: None };
    let shown = |name, kind| defaults.of(&Column::new(name, "", kind)).display("2025");
    assert_eq!(shown("revenue", Kind::Float), "2,025.00");
    assert_eq!(shown("orders", Kind::Integer), "2,025");
    for (name, kind) in
        [("order_id", Kind::Integer), ("fiscal_year", Kind::Integer), ("zip", Kind::Text)]
    {
        assert_eq!(shown(name, kind), "2025");
    }
}

#[cfg(not(target_arch = "wasm32"))]
#[test]
fn excel_takes_the_formats_and_keeps_the_values() {
    use crate::support::{Site, tables::*};

    let rows = table(&[
        floats([0.1 + 0.2]),
        integers([1_234_567]),
        decimals(3, [-1005]),
        dates([20_000]),
        instants([0]),
    ]);
    let formats = [
        number(Unit::Percent, Separators::None, Some(1)),
        compact(None),
        number(Unit::Currency("\"$".into()), Separators::Comma, Some(2)),
        ColumnFormat::Time(TimeFormat { date: DateStyle::Quarter, ..TimeFormat::default() }),
        ColumnFormat::Time(TimeFormat { date: DateStyle::Month, ..TimeFormat::default() }),
    ];
    let file = |format| {
        let site = Site::default();
        let work = &mut Work::default();
        let write = export_with_formats(
            format,
            rows.columns(),
            &formats,
            all_rows(&rows),
            None,
            &site,
            work,
        );
        futures::executor::block_on(write).unwrap();
        site.files.take().remove(0)
    };
    assert_eq!(
        file(ExportFormat::SpreadsheetCsv),
        exported(&rows, ExportFormat::SpreadsheetCsv).unwrap().0
    );

    let mut book = zip::ZipArchive::new(std::io::Cursor::new(file(ExportFormat::Excel))).unwrap();
    let mut part = |name| {
        std::io::read_to_string(book.by_name(name).unwrap()).unwrap().replace("&quot;", "\"")
    };
    let styles = part("xl/styles.xml");
    for pattern in ["0.0%", r#"0.0,,"M""#, "\"$\"#,##0.00", r#""Q4" yyyy"#, r#"mmm yyyy" UTC""#] {
        assert!(styles.contains(&format!("formatCode=\"{pattern}\"")), "{pattern} in {styles}");
    }
    let sheet = part("xl/worksheets/sheet1.xml");
    for value in ["0.30000000000000004", "1234567", "-1.005", "45569"] {
        assert!(sheet.contains(&format!("<v>{value}</v>")), "{value} in {sheet}");
    }
}
