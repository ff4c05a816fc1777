//! Numbers as a spreadsheet writes them, in any country.

/// What is written before a fraction. The other of the two may group thousands.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum DecimalMark {
    Point,
    Comma,
}

/// What a cell holds, if its table's decimal mark is not known.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Reading {
    NoNumber,
    /// With the mark that its spelling proves, if any.
    Number(f64, Option<DecimalMark>),
    /// Such as `1.000` or `1,024`.
    Either {
        with_point: f64,
        with_comma: f64,
    },
}

/// These group thousands beside either mark.
const GROUP_MARKS: [char; 6] = [' ', '\u{A0}', '\u{2009}', '\u{202F}', '\'', '\u{2019}'];

pub(super) fn read(cell: &str) -> Reading {
    match [DecimalMark::Point, DecimalMark::Comma].map(|mark| number(cell, mark)) {
        [None, None] => Reading::NoNumber,
        [Some(number), None] => Reading::Number(number, Some(DecimalMark::Point)),
        [None, Some(number)] => Reading::Number(number, Some(DecimalMark::Comma)),
        [Some(one), Some(other)] if one == other => Reading::Number(one, None),
        [Some(with_point), Some(with_comma)] => Reading::Either { with_point, with_comma },
    }
}

fn number(cell: &str, mark: DecimalMark) -> Option<f64> {
    let (decimal, thousands) = match mark {
        DecimalMark::Point => ('.', ','),
        DecimalMark::Comma => (',', '.'),
    };
    let (cell, exponent) = cell.strip_suffix('%').map_or((cell, ""), |it| (it.trim_end(), "e-2"));
    let negative = cell.strip_prefix(['-', '\u{2212}']);
    let (sign, unsigned) = negative.map_or(("", cell.trim_start_matches('+')), |it| ("-", it));
    let (whole, fraction) = match unsigned.split_once(decimal) {
        Some((whole, fraction)) => (whole, format!(".{fraction}")),
        None => (unsigned, String::new()),
    };

    let groups: Vec<&str> =
        whole.split(|it| it == thousands || GROUP_MARKS.contains(&it)).collect();
    let are_digits = |group: &&str| group.bytes().all(|byte| byte.is_ascii_digit());
    let are_thousands = groups.iter().all(are_digits)
        && (1..=3).contains(&groups[0].len())
        && !groups[0].starts_with('0')
        && groups[1..].iter().all(|group| group.len() == 3);
    if groups.len() > 1 && !are_thousands {
        return None;
    }
    let number = format!("{sign}{}{fraction}{exponent}", groups.concat()).parse::<f64>().ok();
    number.filter(|number| number.is_finite())
}
