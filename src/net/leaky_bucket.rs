//! A leaky bucket whose level may exceed its capacity.
//!
//! CPU cost is known only after an operation completes, so a charge must succeed even if it overflows the bucket.

use std::time::Duration;

use super::limits::RateLimit;

/// Charges and levels are expressed as drain times. `now` is measured from any fixed epoch.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct LeakyBucket {
    empty_at: Duration,
}

impl LeakyBucket {
    pub fn add_charge(&mut self, now: Duration, amount: Duration) {
        self.empty_at = self.empty_at.max(now).saturating_add(amount);
    }

    /// Returns the time until the bucket is empty.
    pub fn compute_level(&self, now: Duration) -> Duration {
        self.empty_at.saturating_sub(now)
    }

    pub fn clamp_level(&mut self, now: Duration, max_level: Duration) {
        self.empty_at = self.empty_at.min(now + max_level);
    }

    /// Returns the time until `rate` allows another operation.
    pub fn compute_delay(&self, now: Duration, rate: RateLimit) -> Duration {
        self.compute_level(now).saturating_sub(rate.period.saturating_mul(rate.burst.saturating_sub(1)))
    }

    /// Charges one operation if `rate` allows it, and returns whether it did.
    pub fn try_acquire(&mut self, now: Duration, rate: RateLimit) -> bool {
        let is_allowed = self.compute_delay(now, rate).is_zero();
        if is_allowed {
            self.add_charge(now, rate.period);
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn try_acquire_after_any_idle_time_allows_one_burst_then_one_per_period() {
        let mut bucket = LeakyBucket::default();
        let rate = RateLimit { burst: 3, period: Duration::from_secs(10) };
        let count_allowed = |second| (0..9).filter(|_| bucket.try_acquire(Duration::from_secs(second), rate)).count();
        assert_eq!([0, 9, 10, 35, 1000].map(count_allowed), [3, 0, 1, 2, 3]);
    }
}
