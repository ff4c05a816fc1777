//! A host that checks every event it is given.

use speleo::audit::Mirror;
use speleo::spec::Spec;
use speleo::{Applied, Brush, Budget, Config, Edit, Events, Handle, Ticket, Viewer, World};

pub struct Host {
    pub world: World,
    pub handle: Handle,
    pub mirror: Mirror,
    /// Whether to check the surface after every frame.
    pub strict: bool,
}

pub fn threads(threads: usize) -> Config {
    let mut config = Config::default();
    config.threads = threads;
    config
}

/// A viewer with three levels and a few hundred tiles.
pub fn small(at: [f64; 3]) -> Viewer {
    let mut viewer = Viewer::new(at);
    (viewer.detail_radius, viewer.distance, viewer.vertical_distance) = (4.0, 40.0, 12.0);
    viewer
}

pub fn sphere(center: [f64; 3], radius: f64) -> Brush {
    Brush::Sphere { center, radius }
}

impl Host {
    pub fn new(spec: &Spec) -> Self {
        Self::with(spec, threads(2))
    }

    pub fn with(spec: &Spec, config: Config) -> Self {
        let world = World::new(spec.clone(), config).unwrap();
        Self { handle: world.handle(), world, mirror: Mirror::default(), strict: false }
    }

    pub fn settled(spec: &Spec, viewer: Viewer) -> Self {
        let mut host = Self::new(spec);
        host.look(viewer);
        host.settle();
        host
    }

    pub fn look(&self, viewer: Viewer) {
        self.handle.set_viewer(1, viewer).unwrap();
    }

    pub fn step(&mut self, budget: Budget) -> Events {
        let events = self.world.step(budget).unwrap().clone();
        self.mirror.apply(&events).unwrap();
        if self.strict && !events.meshes.is_empty() {
            self.mirror.check_surface(&self.handle.view()).unwrap();
        }
        events
    }

    pub fn frame(&mut self) -> Events {
        self.step(Budget::Lockstep)
    }

    /// Runs frames until no work is left, and keeps the hysteresis.
    pub fn drain(&mut self) -> Vec<Events> {
        let frames: Vec<_> =
            (0..10_000).map_while(|_| (!self.world.is_idle()).then(|| self.frame())).collect();
        assert!(self.world.is_idle(), "the world never came to rest");
        frames
    }

    pub fn settle(&mut self) -> Vec<Events> {
        self.handle.drop_hysteresis().unwrap();
        self.drain()
    }

    pub fn wait_for(&mut self, ticket: Ticket) -> Result<Applied, speleo::Refusal> {
        let outcome = (0..10_000).find_map(|_| {
            self.frame().outcomes.into_iter().find(|outcome| outcome.ticket == ticket)
        });
        outcome.expect("the command never ended").result
    }

    /// Returns the cubic metres changed.
    pub fn edit(&mut self, edit: Edit) -> f64 {
        let ticket = self.handle.edit(edit).unwrap();
        let Ok(Applied::Edit { volume, .. }) = self.wait_for(ticket) else {
            panic!("the edit was refused")
        };
        volume.iter().map(|(_, volume)| volume).sum()
    }

    pub fn density(&self, point: [f64; 3]) -> f64 {
        self.handle.view().snapshot().sample(&[point]).unwrap()[0].density
    }

    /// The hashes of the world and of what is resident.
    pub fn hashes(&self) -> (u64, u64) {
        (self.handle.view().snapshot().hash(), self.world.resident_hash())
    }

    pub fn audit(&mut self) {
        self.mirror.check_surface(&self.handle.view()).unwrap();
        assert!(self.mirror.check_content(&self.world, 1, 0).unwrap() > 0);
    }
}
