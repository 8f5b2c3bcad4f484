//! A value's text: in a list, as a parameter, and under a display format.

use jobdeck_core::{
    list,
    result::{ClockStyle, ColumnFormat, DateStyle, NumberFormat, Separators, TimeFormat, Unit},
    sql::{Parameter, ParameterType},
};

pub fn read(text: &str) {
    read_as_list(text);
    read_as_parameter(text);
    display(text);
}

fn read_as_list(text: &str) {
    assert_eq!(list::split(&list::join([text])).unwrap(), [text]);
    if let Ok(items) = list::split(text) {
        assert_eq!(list::split(&list::join(&items)).unwrap(), items);
    }
    assert!(list::from_cells(text).is_none_or(|pasted| list::split(&pasted).is_ok()));
}

fn read_as_parameter(text: &str) {
    for is_list in [false, true] {
        let parameter = |kind| Parameter { is_list, ..Parameter::new("p", kind, text) };
        let fitting: Vec<_> =
            ParameterType::ALL.into_iter().filter(|it| parameter(*it).check().is_ok()).collect();
        let proposed = parameter(ParameterType::Text).proposed_type();
        assert!(proposed == ParameterType::Text || fitting.contains(&proposed));
    }
}

fn display(text: &str) {
    for decimals in [None, Some(0), Some(2), Some(u8::MAX)] {
        let plain = NumberFormat { decimals, ..NumberFormat::default() };
        let exact = ColumnFormat::Number(plain.clone()).apply(text).filter(|it| !it.is_rounded);
        if let Some(shown) = exact {
            assert_eq!(shown.text.parse::<f64>(), text.parse());
        }
        for (unit, is_compact) in [(Unit::Percent, false), (Unit::Currency("€".into()), true)] {
            let format = NumberFormat { unit, is_compact, separators: Separators::Point, decimals };
            _ = ColumnFormat::Number(format).tick(text);
        }
    }
    for date in [DateStyle::Iso, DateStyle::MonthNameDay, DateStyle::Dotted, DateStyle::Quarter] {
        for clock in [ClockStyle::Exact, ClockStyle::Minutes, ClockStyle::TwelveHour] {
            _ = ColumnFormat::Time(TimeFormat { date, clock }).apply(text);
        }
    }
}
