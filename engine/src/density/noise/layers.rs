//! Noise in three dimensions, as four level layers that are mixed in shares that vary with height.
//!
//! So the slow part is done once for 16 columns, and each height in them costs four multiplications,
//! however far it is from the last.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;

use crate::density::region::{Address, Points};
use crate::lattice::simd::{Bits, Sheet, Stack};

pub(super) const LAYERS: usize = 4;

pub(super) trait Layered: Copy {
    /// Each layer's value in the points' columns.
    fn layers<S: Simd>(&self, simd: S, points: &Points) -> [Sheet<S>; LAYERS];

    /// For each lane's height in voxels, the share of the layer whose number is the lane's modulo four.
    fn shares<S: Simd>(&self, simd: S, heights: Bits<S>) -> Sheet<S>;
}

/// Some heights, and each noise's shares at them.
type Shares<const N: usize> = ([i32; 4], [[f32; 16]; N]);

/// Some columns, and each noise's layers in them. Aligning these as blocks are would slow the
/// allocator more than it speeds the loads.
type Kept<const N: usize> = ([[i32; 16]; 2], [[[f32; 16]; LAYERS]; N]);

/// Some noises, and what they last worked out.
pub(super) struct Layers<T, const N: usize> {
    pub noises: [T; N],
    /// It takes a few kilobytes, and most cursors are never used.
    recent: Option<Box<Recent<N>>>,
}

/// The layers in the columns that were last asked for, and the shares at the heights that were last
/// asked for in each layer of blocks.
struct Recent<const N: usize> {
    kept: Option<Kept<N>>,
    shares: [Option<Shares<N>>; Address::HEIGHTS],
}

impl<const N: usize> Recent<N> {
    #[cold]
    fn new() -> Box<Self> {
        Box::new(Self { kept: None, shares: [None; Address::HEIGHTS] })
    }
}

impl<T: Layered, const N: usize> Layers<T, N> {
    pub fn new(noises: [T; N]) -> Self {
        Self { noises, recent: None }
    }

    /// Hands over each noise's number and its values at the points.
    #[inline(always)]
    pub fn mix<S: Simd>(
        &mut self,
        simd: S,
        points: &Points,
        mut take: impl FnMut(usize, Stack<S, 4>),
    ) {
        let recent = &mut **self.recent.get_or_insert_with(Recent::new);
        let shares = match &mut recent.shares[points.address.height] {
            Some((heights, shares)) if *heights == points.z => &*shares,
            stale => &stale.insert((points.z, shares_at(simd, &self.noises, points.z))).1,
        };
        // Read from memory, a share is spread over the lanes for free.
        let shares = std::hint::black_box(shares);

        let is_kept = matches!(&recent.kept, Some((columns, _)) if points.has_columns(columns));
        let (columns, layers) = recent.kept.get_or_insert(([[0; 16]; 2], [[[0.0; 16]; LAYERS]; N]));
        if !is_kept {
            *columns = [points.x, points.y];
            for (layers, noise) in layers.iter_mut().zip(&self.noises) {
                *layers = Stack(noise.layers(simd, points)).to_arrays();
            }
        }
        for (index, (layers, shares)) in layers.iter().zip(shares).enumerate() {
            let [a, b, c, d] = Stack::<S, LAYERS>::load(simd, layers, 0).0;
            let mut sums = Stack([a; 4]);
            for (sum, shares) in sums.0.iter_mut().zip(shares.as_chunks::<LAYERS>().0) {
                *sum = (a * shares[0] + b * shares[1]) + (c * shares[2] + d * shares[3]);
            }
            take(index, sums);
        }
    }
}

/// A noise at one height in each column, with the bits that [`Layers::mix`] gives there.
#[inline(always)]
pub(super) fn scattered<S: Simd>(
    simd: S,
    noise: impl Layered,
    points: &Points,
    heights: &[i32; 16],
) -> [f32; 16] {
    let ([a, b, c, d], mut values) = (Stack(noise.layers(simd, points)).to_arrays(), [0.0; 16]);
    for (quarter, &heights) in heights.as_chunks::<4>().0.iter().enumerate() {
        let [shares] = shares_at(simd, &[noise], heights);
        for (lane, shares) in (4 * quarter..).zip(shares.as_chunks::<LAYERS>().0) {
            values[lane] = (a[lane] * shares[0] + b[lane] * shares[1])
                + (c[lane] * shares[2] + d[lane] * shares[3]);
        }
    }
    values
}

#[inline(always)]
fn shares_at<S: Simd, const N: usize>(
    simd: S,
    noises: &[impl Layered; N],
    z: [i32; 4],
) -> [[f32; 16]; N] {
    let mut heights = [0; 16];
    for (lane, height) in heights.iter_mut().enumerate() {
        *height = z[lane / LAYERS];
    }
    let heights: Bits<S> = i32x16::load_array(simd, heights).bitcast();
    let mut shares = [[0.0; 16]; N];
    for (shares, noise) in shares.iter_mut().zip(noises) {
        *shares = noise.shares(simd, heights).to_array();
    }
    shares
}

/// One number for each layer, in the lanes that [`Layered::shares`] has for it.
#[inline(always)]
pub(super) fn by_layer<S: Simd>(simd: S, numbers: [u32; LAYERS]) -> Bits<S> {
    Bits::load_array(simd, bytemuck::cast([numbers; 4]))
}
