//! The lakes in a picture's reach.

use glam::{DVec2, DVec3};
use speleo::{InputError, Lake, Snapshot};

pub struct Lakes<'a>(Vec<Lake<'a>>);

impl<'a> Lakes<'a> {
    pub fn within(snapshot: &'a Snapshot, [min, max]: [DVec3; 2]) -> Result<Self, InputError> {
        snapshot.lakes(min.into(), max.into()).map(Self)
    }

    /// The highest whose surface is over a point.
    pub fn over(&self, point: DVec3) -> Option<&Lake<'a>> {
        let lakes =
            self.0.iter().filter(|lake| point.z < lake.height && covers(lake, point.truncate()));
        lakes.max_by(|a, b| a.height.total_cmp(&b.height))
    }

    /// One whose surface a line of sight goes down through.
    pub fn between(&self, eye: DVec3, point: DVec3) -> Option<&Lake<'a>> {
        self.0.iter().find(|lake| {
            let share = (eye.z - lake.height) / (eye.z - point.z);
            (point.z..eye.z).contains(&lake.height)
                && covers(lake, eye.lerp(point, share).truncate())
        })
    }
}

/// Its rectangles come in rows, from the least Y.
fn covers(lake: &Lake<'_>, place: DVec2) -> bool {
    let rows = &lake.rectangles[lake.rectangles.partition_point(|[_, max]| max[1] < place.y)..];
    let mut row = rows.iter().take_while(|[min, _]| min[1] <= place.y);
    row.any(|[min, max]| (min[0]..=max[0]).contains(&place.x))
}
