//! Random choices that are the same on every run.

pub struct Dice(blake3::OutputReader);

impl Dice {
    pub fn new(seed: usize) -> Self {
        let mut hasher = blake3::Hasher::new();
        hasher.update(seed.to_string().as_bytes());
        Self(hasher.finalize_xof())
    }

    fn below(&mut self, limit: usize) -> usize {
        let mut bytes = [0; 4];
        self.0.fill(&mut bytes);
        u32::from_le_bytes(bytes) as usize % limit
    }

    /// True this many times in a hundred.
    pub fn chance(&mut self, percent: usize) -> bool {
        self.below(100) < percent
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }
}
