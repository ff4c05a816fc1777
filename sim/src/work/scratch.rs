//! The memory that jobs use again.

use std::sync::{Arc, Mutex};

use speleo_engine::{MeshPool, Simplifier, TileBuilder};

use crate::handle::lock;

/// A busy thread takes a builder as it gives one back, so few need to lie spare.
const MAX_SPARE: usize = 8;

#[derive(Default)]
pub(crate) struct Scratch {
    pub meshes: Arc<MeshPool>,
    #[expect(clippy::vec_box, reason = "tasks take and return them boxed")]
    builders: Mutex<Vec<Box<TileBuilder>>>,
    #[expect(clippy::vec_box, reason = "tasks take and return them boxed")]
    simplifiers: Mutex<Vec<Box<Simplifier>>>,
}

impl Scratch {
    pub fn take_builder(&self) -> Box<TileBuilder> {
        let reused = lock(&self.builders).pop();
        reused.unwrap_or_else(|| TileBuilder::with_pool(Arc::clone(&self.meshes)).into())
    }

    pub fn give_back(&self, builder: Box<TileBuilder>) {
        keep_spare(&self.builders, builder);
    }

    pub fn take_simplifier(&self) -> Box<Simplifier> {
        lock(&self.simplifiers).pop().unwrap_or_default()
    }

    pub fn give_back_simplifier(&self, simplifier: Box<Simplifier>) {
        keep_spare(&self.simplifiers, simplifier);
    }
}

fn keep_spare<T>(spares: &Mutex<Vec<T>>, spare: T) {
    let mut spares = lock(spares);
    if spares.len() < MAX_SPARE {
        spares.push(spare);
    }
}
