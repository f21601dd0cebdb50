//! Doing the same work on several threads.

use std::thread;

/// As much stack as a main thread usually has.
const STACK: usize = 8 << 20;

/// What `work` gives on this thread, and on up to `count - 1` more.
pub(crate) fn run<T: Send>(count: usize, work: impl Fn() -> T + Sync) -> Vec<T> {
    thread::scope(|scope| {
        // A thread that cannot be had only makes the others' shares larger.
        let spawn = |_| thread::Builder::new().stack_size(STACK).spawn_scoped(scope, &work).ok();
        let others: Vec<_> = (1..count).map_while(spawn).collect();
        let mut results = vec![work()];
        for other in others {
            results.push(other.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)));
        }
        results
    })
}
