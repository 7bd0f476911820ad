//! Prints and reads numbers as SPIM does through C's library, and as MARS does through Java's.

use std::fmt::LowerExp;

/// Formats as C's `%.8f` does.
pub fn spim_float(value: f32) -> String {
    c_special(value.into(), value.is_sign_negative()).unwrap_or_else(|| format!("{value:.8}"))
}

/// Formats as C's `%.18g` does.
pub fn spim_double(value: f64) -> String {
    const DIGITS: i32 = 18;
    c_special(value, value.is_sign_negative()).unwrap_or_else(|| {
        let (mantissa, exponent) = split_exponent(format!("{value:.*e}", DIGITS as usize - 1));
        if (-4..DIGITS).contains(&exponent) {
            trim_fraction(&format!("{value:.*}", (DIGITS - 1 - exponent) as usize)).to_owned()
        } else {
            format!("{}e{exponent:+03}", trim_fraction(&mantissa))
        }
    })
}

fn c_special(value: f64, negative: bool) -> Option<String> {
    let name = if value.is_nan() { "nan" } else { value.is_infinite().then_some("inf")? };
    Some(format!("{}{name}", if negative { "-" } else { "" }))
}

/// Formats as Java's `Float.toString` and `Double.toString` do. They use the fewest digits that read back as the same
/// number, but at least two.
pub fn java_text<F: Copy + Into<f64> + LowerExp + ToString>(value: F) -> String {
    let wide: f64 = value.into();
    if wide.is_nan() {
        "NaN".into()
    } else if wide.is_infinite() {
        if wide < 0.0 { "-Infinity" } else { "Infinity" }.into()
    } else if wide == 0.0 || (1e-3..1e7).contains(&wide.abs()) {
        let plain = value.to_string();
        if plain.contains('.') { plain } else { plain + ".0" }
    } else {
        let shortest = format!("{value:e}");
        if shortest.contains('.') { shortest } else { format!("{value:.1e}") }.replace('e', "E")
    }
}

fn split_exponent(scientific: String) -> (String, i32) {
    let (mantissa, exponent) = scientific.split_once('e').expect("the `e` format has an exponent");
    (mantissa.to_owned(), exponent.parse().expect("an exponent is an integer"))
}

fn trim_fraction(number: &str) -> &str {
    if number.contains('.') { number.trim_end_matches('0').trim_end_matches('.') } else { number }
}

/// Parses as C's `atol` does on a 64-bit host, and truncates the result to a word.
pub fn atol(line: &[u8]) -> i32 {
    let (sign, digits) = match line.trim_ascii_start() {
        [b'-', rest @ ..] => (-1, rest),
        [b'+', rest @ ..] | rest => (1, rest),
    };
    let digits = digits.iter().take_while(|byte| byte.is_ascii_digit());
    digits.fold(0i64, |sum, digit| sum.saturating_mul(10).saturating_add(sign * i64::from(digit - b'0'))) as i32
}

/// Parses as C's `atof` does. It takes the longest prefix of the line that is a number, or else gives 0.
pub fn atof(line: &[u8]) -> f64 {
    let line = line.trim_ascii_start();
    (1..=line.len()).rev().find_map(|end| str::from_utf8(&line[..end]).ok()?.parse().ok()).unwrap_or(0.0)
}

/// Parses a trimmed line as Java's `parseInt`, `parseFloat` or `parseDouble` does.
pub fn parse_whole<T: std::str::FromStr>(line: &[u8]) -> Option<T> {
    str::from_utf8(line.trim_ascii()).ok()?.parse().ok()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn prints_as_c_does() {
        let cases = [(0.1, "0.100000000000000006"), (1e17, "100000000000000000"), (1e18, "1e+18"), (-0.0, "-0")];
        for (value, text) in cases {
            assert_eq!(spim_double(value), text);
        }
        assert_eq!(spim_double(1e-5), "1.00000000000000008e-05");
        assert_eq!(spim_float(f32::NEG_INFINITY), "-inf");
    }

    #[test]
    fn prints_as_java_does() {
        assert_eq!(java_text(f64::from_bits(1)), "4.9E-324");
        assert_eq!(java_text(9_999_999f32), "9999999.0");
        assert_eq!(java_text(-1e7f32), "-1.0E7");
        assert_eq!(java_text(-0.0), "-0.0");
    }

    #[test]
    fn reads_the_start_of_a_line() {
        assert_eq!([&b" -12x"[..], b"4294967297", b"- 1", b"99999999999999999999"].map(atol), [-12, 1, 0, -1]);
        assert_eq!([&b" 2.5e1kg"[..], b"3e", b"x", b"-.5\r\n"].map(atof), [25.0, 3.0, 0.0, -0.5]);
    }

    proptest! {
        #[test]
        fn printed_doubles_read_back(value in proptest::num::f64::NORMAL | proptest::num::f64::SUBNORMAL) {
            prop_assert_eq!(atof(spim_double(value).as_bytes()), value);
            prop_assert_eq!(parse_whole(java_text(value).as_bytes()), Some(value));
        }
    }
}
