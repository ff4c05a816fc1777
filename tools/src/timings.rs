//! Times as the reports give them.

use std::time::Duration;

pub fn ms(duration: Duration) -> f64 {
    duration.as_nanos() as f64 / 1e6
}

/// In milliseconds, by nearest rank. They are zeros if there are no times.
pub fn percentiles<const N: usize>(times: &[Duration], percents: [usize; N]) -> [f64; N] {
    let mut sorted = times.to_vec();
    sorted.sort_unstable();
    percents.map(|percent| {
        let rank = (sorted.len() * percent).div_ceil(100);
        rank.checked_sub(1).map_or(0.0, |index| ms(sorted[index]))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_are_by_nearest_rank() {
        let times: Vec<_> = (1..=200).rev().map(Duration::from_millis).collect();
        assert_eq!(percentiles(&times, [50, 99, 100]), [100.0, 198.0, 200.0]);
        assert_eq!(percentiles(&[], [50]), [0.0]);
    }
}
