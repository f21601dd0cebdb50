//! Work that must answer by a deadline, though some steps of a proof cannot be interrupted.

use std::sync::mpsc;
use std::time::{Duration, Instant};

/// The instant that is `time` from now, or a year if that is less.
pub fn after(time: Duration) -> Instant {
    Instant::now() + time.min(Duration::from_secs(365 * 24 * 3600))
}

/// All that `work` has sent when it ends, or else at the deadline. It is then left to notice that it is late.
///
/// It has threads of its own, or one for each core if `threads` is 0, since the caller's may all be waiting here.
pub fn until<T: Send + 'static>(
    deadline: Instant,
    threads: usize,
    work: impl FnOnce(&dyn Fn(T)) + Send + 'static,
) -> Vec<T> {
    let (sender, receiver) = mpsc::channel();
    // Z3 recurses on deep terms.
    let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).stack_size(256 << 20).build();
    let Ok(pool) = pool else { return Vec::new() };
    pool.spawn(move || work(&|message| drop(sender.send(message))));
    let next = || receiver.recv_timeout(deadline.saturating_duration_since(Instant::now())).ok();
    std::iter::from_fn(next).collect()
}
