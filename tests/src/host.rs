//! A host that checks every event it is given.

use speleo::audit::Mirror;
use speleo::spec::Spec;
use speleo::{
    Applied, Brush, Budget, Config, Edit, Effect, Events, Handle, Source, Ticket, Viewer, World,
};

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

pub fn capsule(from: [f64; 3], to: [f64; 3], radius: f64) -> Brush {
    Brush::Capsule { from, to, radius }
}

/// A seeded stream of numbers.
pub struct Random(pub u64);

impl Random {
    /// In [0, 1).
    pub fn unit(&mut self) -> f64 {
        self.0 = self.0.wrapping_mul(0x5851_F42D_4C95_7F2D).wrapping_add(0x1405_7B7E_F767_814F);
        (self.0 >> 11) as f64 / (1u64 << 53) as f64
    }

    pub fn below(&mut self, count: usize) -> usize {
        (self.unit() * count as f64) as usize
    }

    pub fn near(&mut self, center: [f64; 3], spread: f64) -> [f64; 3] {
        center.map(|at| at + spread * (2.0 * self.unit() - 1.0))
    }
}

impl Host {
    pub fn new(spec: &Spec) -> Self {
        Self::with(spec, threads(2))
    }

    pub fn with(spec: &Spec, config: Config) -> Self {
        Self::open(spec.clone().into(), config)
    }

    pub fn open(source: Source, config: Config) -> Self {
        let world = World::new(source, config).unwrap();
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
        self.mirror.upload(&self.world);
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
        self.effect(ticket).volume.iter().map(|(_, volume)| volume).sum()
    }

    /// The events of the one frame that makes a small edit and shows it.
    pub fn dig(&mut self, edit: Edit) -> Events {
        self.handle.edit(edit).unwrap();
        let events = self.frame();
        assert!(events.outcomes.last().unwrap().result.is_ok() && self.world.is_current());
        events
    }

    pub fn effect(&mut self, ticket: Ticket) -> Effect {
        self.wait_for(ticket).unwrap().effects()[0].clone()
    }

    pub fn apply(&mut self, edit: Edit) -> Effect {
        self.effect(self.handle.edit(edit).unwrap())
    }

    pub fn undo(&mut self) {
        self.effect(self.handle.undo().unwrap());
    }

    pub fn material(&self, point: [f64; 3]) -> String {
        self.handle.view().snapshot().sample(&[point]).unwrap()[0].material.to_string()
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
