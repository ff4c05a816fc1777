//! One side of a brick's limits as small numbers, without loss.
//!
//! A brush's field is smooth, but ends abruptly. So a mask tells which points are held at all, and each
//! of those is stored as its difference from a guess that reads only held points before it.

use std::array::from_fn;
use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::envelope::{FormatError, damaged};

pub(super) const POINTS: usize = 512;
/// From one point of a brick to the next along X, Y and Z.
pub(super) const STRIDES: [usize; 3] = [1, 8, 64];

type Values = [i16; POINTS];
/// A bit for each point: a word for each Z.
type Points = [u64; 8];

/// The guesses, the best first. Each takes the difference along these axes in turn to be zero.
const GUESSES: [&[usize]; 17] = [
    &[0, 0, 1, 2],
    &[0, 1, 2],
    &[0, 0, 1],
    &[0, 0, 2],
    &[1, 1, 2],
    &[0, 0, 0],
    &[1, 1, 1],
    &[2, 2, 2],
    &[0, 1],
    &[0, 2],
    &[1, 2],
    &[0, 0],
    &[1, 1],
    &[2, 2],
    &[0],
    &[1],
    &[2],
];

/// For each guess, how far back the points that it reads are, and their weights. The last has none.
static TERMS: LazyLock<Vec<Vec<(usize, i16)>>> =
    LazyLock::new(|| GUESSES.into_iter().chain([&[][..]]).map(terms_of).collect());

#[derive(Serialize, Deserialize)]
pub(super) enum Limits {
    /// No point is held.
    Open,
    /// Those of the last brick in its place.
    Same,
    Changed {
        held: StoredPoints,
        /// Those that differ from the last brick's, unless all do.
        changed: Option<StoredPoints>,
        misses: Vec<i16>,
    },
}

/// Each layer is XOR the one before.
#[derive(Serialize, Deserialize)]
pub(super) struct StoredPoints([[u8; 8]; 8]);

impl Limits {
    /// `open` is the limit of a point that is not held.
    pub fn new(own: &Values, last: &Values, open: i16) -> Self {
        let held = points_where(|at| own[at] != open);
        if held == [0; 8] {
            return Self::Open;
        }
        if own == last {
            return Self::Same;
        }
        let (changed, guesses) =
            (points_where(|at| own[at] != open && own[at] != last[at]), best_guesses(held));
        Self::Changed {
            held: StoredPoints::new(held),
            changed: (changed != held).then(|| StoredPoints::new(changed)),
            misses: each(changed)
                .map(|at| own[at].wrapping_sub(guess(own, at, &guesses)))
                .collect(),
        }
    }

    /// Turns the last brick's limits into its own.
    pub fn apply(self, values: &mut Values, open: i16) -> Result<(), FormatError> {
        match self {
            Self::Open => values.fill(open),
            Self::Same => {}
            Self::Changed { held, changed, misses } => {
                let (held, changed) = (held.points(), changed.map(|own| own.points()));
                let changed = changed.unwrap_or(held);
                if changed.iter().map(|layer| layer.count_ones() as usize).sum::<usize>()
                    != misses.len()
                {
                    return Err(damaged("a brick has the wrong number of points"));
                }
                each(held.map(|layer| !layer)).for_each(|at| values[at] = open);
                let guesses = best_guesses(held);
                for (at, miss) in each(changed).zip(misses) {
                    values[at] = guess(values, at, &guesses).wrapping_add(miss);
                }
            }
        }
        Ok(())
    }
}

impl StoredPoints {
    fn new(points: Points) -> Self {
        Self(from_fn(|z| (points[z] ^ below(points, z)).to_le_bytes()))
    }

    fn points(&self) -> Points {
        let mut layer = 0;
        self.0.map(|change| {
            layer ^= u64::from_le_bytes(change);
            layer
        })
    }
}

fn terms_of(axes: &[usize]) -> Vec<(usize, i16)> {
    let mut weights = [0; POINTS];
    weights[0] = -1;
    for stride in axes.iter().map(|&axis| STRIDES[axis]) {
        (stride..POINTS).rev().for_each(|back| weights[back] -= weights[back - stride]);
    }
    (1..POINTS).map(|back| (back, weights[back])).filter(|&(_, weight)| weight != 0).collect()
}

fn guess(values: &Values, at: usize, guesses: &[u8; POINTS]) -> i16 {
    let terms = TERMS[usize::from(guesses[at])].iter();
    terms.fold(0, |sum, &(back, weight)| values[at - back].wrapping_mul(weight).wrapping_add(sum))
}

/// For each point, the number of the first guess that reads only held points of the brick.
fn best_guesses(held: Points) -> [u8; POINTS] {
    /// The points of a layer that have another before them along X.
    const AFTER_FIRST_COLUMN: u64 = 0xFEFE_FEFE_FEFE_FEFE;
    let with_held_before = |points: Points, &axis: &usize| {
        from_fn(|z| {
            points[z]
                & [points[z] << 1 & AFTER_FIRST_COLUMN, points[z] << 8, below(points, z)][axis]
        })
    };
    let (mut guesses, mut left) = ([GUESSES.len() as u8; POINTS], held);
    for (number, axes) in (0..).zip(GUESSES) {
        let served = axes.iter().fold(held, with_held_before);
        each(from_fn(|z| served[z] & left[z])).for_each(|at| guesses[at] = number);
        left = from_fn(|z| left[z] & !served[z]);
    }
    guesses
}

fn below(points: Points, z: usize) -> u64 {
    z.checked_sub(1).map_or(0, |z| points[z])
}

fn points_where(holds: impl Fn(usize) -> bool) -> Points {
    from_fn(|z| (0..64).fold(0, |layer, bit| layer | u64::from(holds(64 * z + bit)) << bit))
}

fn each(points: Points) -> impl Iterator<Item = usize> {
    (0..).step_by(64).zip(points).flat_map(|(first, mut layer)| {
        std::iter::from_fn(move || {
            let bit = (layer != 0).then(|| layer.trailing_zeros() as usize)?;
            layer &= layer - 1;
            Some(first + bit)
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn place(at: usize) -> [i16; 3] {
        STRIDES.map(|stride| (at / stride % 8) as i16)
    }

    #[test]
    fn any_limits_come_back_after_any_others() {
        let noise = |seed: u32, at: usize| {
            crc32fast::hash(&[seed, at as u32].map(u32::to_le_bytes).concat())
        };
        // From none of the points held to all of them, and with some values shared.
        let brick = |seed: u32| -> Values {
            from_fn(|at| match noise(seed, at) {
                roll if roll % 8 >= seed % 9 => i16::MIN,
                roll if roll & 8 == 0 => noise(0, at) as i16,
                roll => (roll >> 16) as i16,
            })
        };
        for (own, last) in
            (0..18).flat_map(|own| (0..18).map(move |last| (brick(own), brick(last))))
        {
            let mut values = last;
            Limits::new(&own, &last, i16::MIN).apply(&mut values, i16::MIN).unwrap();
            assert_eq!(values, own);
        }
    }

    #[test]
    fn a_flat_wall_is_guessed_exactly_however_it_is_cut_off() {
        let wall: Values = from_fn(|at| match place(at) {
            [x, y, z] if x + y + z < 14 => 700 * x - 300 * y + 650 * z + 5,
            _ => i16::MIN,
        });
        let Limits::Changed { misses, .. } = Limits::new(&wall, &[i16::MIN; POINTS], i16::MIN)
        else {
            panic!("it has changed");
        };
        // A plane has four numbers.
        assert_eq!(
            Vec::from_iter(misses.into_iter().filter(|&miss| miss != 0)),
            [5, 700, -300, 650]
        );
    }
}
