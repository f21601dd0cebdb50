//! The order in which instructions are visited: one sweep from the entry, interrupted by revisits.

use crate::Host;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    /// Erased, unreachable, or no instruction. Unreachable code may refer to itself, so it is never visited.
    Absent,
    Queued,
    Visited,
}

pub(crate) struct Worklist<V> {
    sweep: Vec<V>,
    swept: usize,
    revisits: Vec<V>,
    /// By [`Host::index`].
    marks: Vec<Mark>,
}

impl<V> Default for Worklist<V> {
    fn default() -> Self {
        Worklist { sweep: Vec::new(), swept: 0, revisits: Vec::new(), marks: Vec::new() }
    }
}

/// How many uses a value may have for a change to be passed on through it.
const FAN_OUT: usize = 8;

impl<V: Copy> Worklist<V> {
    /// Queues every reachable instruction.
    pub fn fill<H: Host<Value = V>>(&mut self, host: &mut H) {
        self.clear();
        host.instructions(&mut self.sweep);
        let size = self.sweep.iter().map(|&value| host.index(value) + 1).max().unwrap_or(0);
        self.marks.resize(size, Mark::Absent);
        for &value in &self.sweep {
            self.marks[host.index(value)] = Mark::Queued;
        }
    }

    pub fn clear(&mut self) {
        self.swept = 0;
        self.sweep.clear();
        self.revisits.clear();
        self.marks.clear();
    }

    /// The instructions that the function started with.
    pub fn sweep(&self) -> &[V] {
        &self.sweep
    }

    #[inline]
    pub fn pop<H: Host<Value = V>>(&mut self, host: &H) -> Option<V> {
        loop {
            let value = self.revisits.pop().or_else(|| {
                self.swept += 1;
                self.sweep.get(self.swept - 1).copied()
            })?;
            let mark = &mut self.marks[host.index(value)];
            if *mark == Mark::Queued {
                *mark = Mark::Visited;
                return Some(value);
            }
        }
    }

    #[inline]
    pub fn contains<H: Host<Value = V>>(&self, host: &H, value: V) -> bool {
        self.marks.get(host.index(value)).is_some_and(|&mark| mark != Mark::Absent)
    }

    /// Takes in a new instruction, without queuing it.
    pub fn adopt<H: Host<Value = V>>(&mut self, host: &H, value: V) {
        let index = host.index(value);
        if self.marks.len() <= index {
            self.marks.resize(index + 1, Mark::Absent);
        }
        self.marks[index] = Mark::Visited;
    }

    pub fn forget<H: Host<Value = V>>(&mut self, host: &H, value: V) {
        if let Some(mark) = self.marks.get_mut(host.index(value)) {
            *mark = Mark::Absent;
        }
    }

    /// Queues an instruction again, if it has been visited.
    #[inline]
    pub fn push<H: Host<Value = V>>(&mut self, host: &H, value: V) {
        if let Some(mark @ Mark::Visited) = self.marks.get_mut(host.index(value)) {
            *mark = Mark::Queued;
            self.revisits.push(value);
        }
    }

    /// Queues the visited users of `value`, and theirs to `depth`, since patterns look that far down.
    pub fn push_users<H: Host<Value = V>>(&mut self, host: &H, value: V, depth: u32) {
        for user in host.users(value) {
            if self.marks.get(host.index(user)) == Some(&Mark::Visited) {
                if depth > 1 && host.use_count(user) <= FAN_OUT {
                    self.push_users(host, user, depth - 1);
                }
                self.push(host, user);
            }
        }
    }
}
