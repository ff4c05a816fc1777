//! The ways to write a colour.

/// Whether the key at a path is a colour.
pub(crate) fn is_color(path: &str) -> bool {
    path.ends_with("color")
}

/// The linear parts of `#rrggbb` or `#rrggbbaa`, which are sRGB as a colour picker gives them.
pub(super) fn from_hex(text: &str) -> Option<Vec<f64>> {
    let digits = text.strip_prefix('#')?.chars().map(|digit| digit.to_digit(16));
    let digits = digits.collect::<Option<Vec<_>>>().filter(|all| [6, 8].contains(&all.len()))?;
    let parts = digits.chunks(2).enumerate().map(|(index, pair)| {
        let share = f64::from(16 * pair[0] + pair[1]) / 255.0;
        let linear = match share {
            _ if index == 3 => share,
            ..=0.04045 => share / 12.92,
            _ => libm::pow((share + 0.055) / 1.055, 2.4),
        };
        (linear * 1e6).round() / 1e6
    });
    Some(parts.collect())
}
