//! The features that a world file places, and its lakes.

use std::mem::MaybeUninit;

use super::{SpeleoView, snapshot};
use crate::boundary::answer;
use crate::memory::SpeleoMemory;
use crate::spec::SpeleoWarnings;
use crate::status::{SpeleoError, SpeleoStatus};
use crate::values::{SpeleoString, SpeleoVec3, color, first};

/// A feature that has an `at`.
#[repr(C)]
pub struct SpeleoFeature {
    pub name: SpeleoString,
    /// What it does, such as "carve".
    pub action: SpeleoString,
    /// Its origin, after its anchor has moved it.
    pub at: SpeleoVec3,
    /// Its stratum's slot.
    pub slot: usize,
    pub reserved: [u64; 4],
}

/// The array is the caller's, and its strings live as long as the view.
#[repr(C)]
pub struct SpeleoFeatures {
    pub features: *const SpeleoFeature,
    pub count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

/// A level rectangle, in world metres.
#[repr(C)]
pub struct SpeleoRectangle {
    pub min_x: f64,
    pub min_y: f64,
    pub max_x: f64,
    pub max_y: f64,
}

/// The surface of one copy of a `flood` feature.
#[repr(C)]
pub struct SpeleoLake {
    pub name: SpeleoString,
    /// What the game draws it with.
    pub material: SpeleoString,
    /// They cover it, and reach a little into the rock around it.
    pub rectangles: *const SpeleoRectangle,
    pub rectangle_count: usize,
    /// The Z of its surface.
    pub height: f64,
    /// Its stratum's slot.
    pub slot: usize,
    pub color: [f32; 4],
    pub reserved: [u64; 4],
}

/// The arrays are the caller's, and their strings live as long as the view.
#[repr(C)]
pub struct SpeleoLakes {
    pub lakes: *const SpeleoLake,
    pub count: usize,
    /// Destroy it to free them.
    pub memory: *mut SpeleoMemory,
}

/// The features that have an `at` and were not dropped, from the top and in the order written.
/// Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_features(
    view: Option<&SpeleoView>,
    out: Option<&mut MaybeUninit<SpeleoFeatures>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let features = snapshot(view)?.features().into_iter().map(|feature| SpeleoFeature {
            name: SpeleoString::of(&feature.def.name),
            action: SpeleoString::of(feature.def.action.name()),
            at: feature.at.into(),
            slot: feature.slot,
            reserved: [0; 4],
        });
        let all: Vec<_> = features.collect();
        Ok(SpeleoFeatures {
            features: first(&all),
            count: all.len(),
            memory: SpeleoMemory::keeping(all),
        })
    })
}

/// A text for each of those that is dropped, buried or cut by the main route, or would spill. It
/// plans every stratum, so keep it off a frame thread. Destroy `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_feature_warnings(
    view: Option<&SpeleoView>,
    out: Option<&mut MaybeUninit<SpeleoWarnings>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || Ok(SpeleoWarnings::new(snapshot(view)?.feature_warnings())))
}

/// The parts of lakes' surfaces that are in a box, which is at most 2,048 m wide. Destroy
/// `out->memory`. Any thread.
#[unsafe(no_mangle)]
pub extern "C" fn speleo_view_lakes(
    view: Option<&SpeleoView>,
    min: SpeleoVec3,
    max: SpeleoVec3,
    out: Option<&mut MaybeUninit<SpeleoLakes>>,
    error: Option<&mut MaybeUninit<SpeleoError>>,
) -> SpeleoStatus {
    answer(error, out, || {
        let rectangle = |&[[min_x, min_y], [max_x, max_y]]: &[[f64; 2]; 2]| SpeleoRectangle {
            min_x,
            min_y,
            max_x,
            max_y,
        };
        let (mut lakes, mut outlines) = (Vec::new(), Vec::new());
        for lake in snapshot(view)?.lakes(min.into(), max.into())? {
            let outline: Vec<_> = lake.rectangles.iter().map(rectangle).collect();
            lakes.push(SpeleoLake {
                name: SpeleoString::of(&lake.def.name),
                material: SpeleoString::or_empty(lake.def.material.as_deref()),
                rectangles: first(&outline),
                rectangle_count: outline.len(),
                height: lake.height,
                slot: lake.slot,
                color: color(lake.def.color),
                reserved: [0; 4],
            });
            outlines.push(outline);
        }
        let (pointer, count) = (first(&lakes), lakes.len());
        Ok(SpeleoLakes { lakes: pointer, count, memory: SpeleoMemory::keeping((lakes, outlines)) })
    })
}
