//! The memory that jobs use again.

use std::sync::{Arc, Mutex};

use speleo_engine::{MeshPool, TileBuilder};

use crate::handle::lock;

/// A busy thread takes a builder as it gives one back, so few need to lie spare.
const MAX_SPARE: usize = 8;

#[derive(Default)]
pub(crate) struct Scratch {
    pub meshes: Arc<MeshPool>,
    #[expect(clippy::vec_box, reason = "tasks take and return them boxed")]
    builders: Mutex<Vec<Box<TileBuilder>>>,
}

impl Scratch {
    pub fn take_builder(&self) -> Box<TileBuilder> {
        let reused = lock(&self.builders).pop();
        reused.unwrap_or_else(|| TileBuilder::with_pool(Arc::clone(&self.meshes)).into())
    }

    pub fn give_back(&self, builder: Box<TileBuilder>) {
        let mut builders = lock(&self.builders);
        if builders.len() < MAX_SPARE {
            builders.push(builder);
        }
    }
}
