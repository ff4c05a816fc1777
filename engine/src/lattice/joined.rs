//! Finds which things are joined, directly or through others.

/// Sets of numbers. Each has its least as its root.
pub struct Joined(Vec<u32>);

impl Joined {
    /// The numbers under `count`, each in a set of its own.
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    /// The least number of its set.
    #[inline]
    pub fn root(&mut self, mut number: usize) -> usize {
        while self.0[number] as usize != number {
            self.0[number] = self.0[self.0[number] as usize];
            number = self.0[number] as usize;
        }
        number
    }

    /// Makes one set of theirs.
    #[inline]
    pub fn join(&mut self, a: usize, b: usize) {
        let (a, b) = (self.root(a), self.root(b));
        self.0[a.max(b)] = a.min(b) as u32;
    }
}
