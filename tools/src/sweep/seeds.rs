//! A range of seeds, and a share of it.

use std::str::FromStr;

/// Seeds are kept as they are written, signed or not, so a range may cross zero.
#[derive(Clone, Copy)]
pub struct Seeds {
    start: i128,
    end: i128,
}

#[derive(Clone, Copy)]
pub struct Shard {
    index: u32,
    count: u32,
}

impl Seeds {
    pub fn contains(self, seed: i128) -> bool {
        (self.start..self.end).contains(&seed)
    }

    /// In rising order.
    pub fn of(self, shard: Shard) -> impl Iterator<Item = i128> {
        (self.first_in(shard)..self.end).step_by(shard.count as usize)
    }

    pub fn count_in(self, shard: Shard) -> u64 {
        let span = (self.end - self.first_in(shard)).max(0).cast_unsigned();
        span.div_ceil(shard.count.into()).try_into().unwrap_or(u64::MAX)
    }

    fn first_in(self, shard: Shard) -> i128 {
        self.start + (i128::from(shard.index) - self.start).rem_euclid(shard.count.into())
    }
}

impl Shard {
    pub fn contains(self, seed: i128) -> bool {
        seed.rem_euclid(self.count.into()) == self.index.into()
    }
}

impl FromStr for Seeds {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let (start, end) = pair(text, "..").ok_or("seeds are two integers, as in 0..100")?;
        if start < i64::MIN.into() || end > i128::from(u64::MAX) + 1 {
            return Err("each seed must be a 64-bit integer");
        }
        (start < end)
            .then_some(Self { start, end })
            .ok_or("B is not included, so it must be above A")
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let shard = pair(text, "/").filter(|(index, count)| index < count);
        let shard = shard.map(|(index, count)| Self { index, count });
        shard.ok_or("shards count from 0, so I must be less than N, as in 0/4 to 3/4")
    }
}

fn pair<T: FromStr>(text: &str, between: &str) -> Option<(T, T)> {
    let (first, second) = text.split_once(between)?;
    Some((first.trim().parse().ok()?, second.trim().parse().ok()?))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shards_split_a_range_by_remainder() {
        let cases: [(_, _, &[i128]); 5] = [
            ("-4..4", "0/3", &[-3, 0, 3]),
            ("-4..4", "1/3", &[-2, 1]),
            ("-4..4", "2/3", &[-4, -1, 2]),
            ("5..7", "1/8", &[]),
            ("18446744073709551615..18446744073709551616", "1/2", &[u64::MAX as i128]),
        ];
        for (seeds, shard, expected) in cases {
            let (seeds, shard): (Seeds, Shard) = (seeds.parse().unwrap(), shard.parse().unwrap());
            assert_eq!(seeds.of(shard).collect::<Vec<_>>(), expected);
            assert_eq!(seeds.count_in(shard), expected.len() as u64);
            assert!(expected.iter().all(|&seed| seeds.contains(seed) && shard.contains(seed)));
        }
    }
}
