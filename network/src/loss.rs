//! How far a net is from its targets.

/// Sums over some samples, such as those of a batch under one rule.
#[derive(Clone, Copy, Debug, Default)]
pub struct Loss {
    pub samples: u64,
    pub value: f64,
    pub policy: f64,
}

impl std::ops::AddAssign for Loss {
    fn add_assign(&mut self, other: Loss) {
        self.samples += other.samples;
        self.value += other.value;
        self.policy += other.policy;
    }
}
