//! The order in which instructions are visited: one sweep from the entry, interrupted by revisits.

use ops::Op;

use crate::Host;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Mark {
    /// Erased, unreachable, or no instruction. Unreachable code may refer to itself, so it is never visited.
    Absent,
    /// No rule or fold starts from it.
    Inert,
    /// The sweep has yet to reach it.
    Waiting,
    /// To be visited again.
    Queued,
    Visited,
}

pub(crate) struct Worklist<V> {
    sweep: Vec<V>,
    swept: usize,
    revisits: Vec<V>,
    /// By [`Host::index`].
    marks: Vec<Mark>,
    /// How many uses and links of chains the run has gone through.
    work: usize,
    max_work: usize,
}

impl<V> Default for Worklist<V> {
    fn default() -> Self {
        let (sweep, revisits, marks) = Default::default();
        Worklist { sweep, swept: 0, revisits, marks, work: 0, max_work: usize::MAX }
    }
}

/// How many uses a value may have for a change to be passed on through it.
const FAN_OUT: usize = 8;
/// How much further it is passed up a chain of values with one use, which folds read as one expression.
const CHAIN: u32 = 5;
/// How much work a run may do for each instruction before it takes shortcuts.
const WORK: usize = 256;

#[inline(always)]
fn mark_of(marks: &mut Vec<Mark>, index: usize) -> &mut Mark {
    #[cold]
    fn grow(marks: &mut Vec<Mark>, index: usize) -> &mut Mark {
        marks.resize(2 * index + 256, Mark::Absent);
        &mut marks[index]
    }
    if index < marks.len() { &mut marks[index] } else { grow(marks, index) }
}

impl<V: Copy> Worklist<V> {
    /// Queues every reachable instruction, and says how many there are. Those that nothing uses and
    /// that may be erased are added to `dead`.
    pub fn fill<H: Host<Value = V>>(&mut self, host: &mut H, dead: &mut Vec<V>) -> usize {
        self.clear();
        host.instructions(&mut self.sweep);
        let (host, count, mut kept) = (&*host, self.sweep.len(), 0);
        let sweep = &mut self.sweep[..];
        for place in 0..count {
            let value = sweep[place];
            let (index, is_inert) = (host.index(value), host.operation(value).op == Op::Other);
            // No branch on either half of these could be predicted.
            if (host.use_count(value) == 0) & host.is_removable(value) {
                std::hint::cold_path();
                dead.push(value);
            }
            *mark_of(&mut self.marks, index) = if is_inert { Mark::Inert } else { Mark::Waiting };
            sweep[kept] = value;
            kept += usize::from(!is_inert);
        }
        self.sweep.truncate(kept);
        self.max_work = WORK * (count + 256);
        count
    }

    pub fn clear(&mut self) {
        (self.swept, self.work, self.max_work) = (0, 0, usize::MAX);
        self.sweep.clear();
        self.revisits.clear();
        self.marks.clear();
    }

    /// Where the sweep starts.
    pub fn first(&self) -> Option<V> {
        self.sweep.first().copied()
    }

    /// The instruction that was last queued again.
    #[inline(always)]
    pub fn next_revisit<H: Host<Value = V>>(&mut self, host: &H) -> Option<V> {
        loop {
            let value = self.revisits.pop()?;
            if let mark @ Mark::Queued = &mut self.marks[host.index(value)] {
                *mark = Mark::Visited;
                return Some(value);
            }
        }
    }

    /// The next instruction of the sweep.
    #[inline(always)]
    pub fn advance<H: Host<Value = V>>(&mut self, host: &H) -> Option<V> {
        loop {
            self.swept += 1;
            let value = *self.sweep.get(self.swept - 1)?;
            if let mark @ Mark::Waiting = &mut self.marks[host.index(value)] {
                *mark = Mark::Visited;
                return Some(value);
            }
        }
    }

    /// Whether the sweep has been found to have no more.
    pub fn is_swept(&self) -> bool {
        self.swept > self.sweep.len()
    }

    /// How far the sweep has come. All that follows its end is one place.
    #[inline]
    pub fn place(&self) -> usize {
        self.swept.min(self.sweep.len() + 1)
    }

    /// How many revisits are queued.
    pub fn waiting(&self) -> usize {
        self.revisits.len()
    }

    /// Forgets the revisits, and says whether the sweep has more to visit.
    pub fn skip_ahead<H: Host<Value = V>>(&mut self, host: &H) -> bool {
        for value in self.revisits.drain(..) {
            if let mark @ Mark::Queued = &mut self.marks[host.index(value)] {
                *mark = Mark::Visited;
            }
        }
        self.swept < self.sweep.len()
    }

    /// Counts work that grows with the function, and so would be quadratic if each step did it.
    #[inline]
    pub fn charge(&mut self, work: usize) {
        self.work = self.work.saturating_add(work);
    }

    #[inline]
    pub fn is_overworked(&self) -> bool {
        self.work > self.max_work
    }

    /// Whether it is behind the sweep.
    #[inline]
    pub fn was_visited<H: Host<Value = V>>(&self, host: &H, value: V) -> bool {
        matches!(self.marks.get(host.index(value)), Some(Mark::Queued | Mark::Visited))
    }

    #[inline]
    pub fn contains<H: Host<Value = V>>(&self, host: &H, value: V) -> bool {
        self.marks.get(host.index(value)).is_some_and(|&mark| mark != Mark::Absent)
    }

    /// Takes in a new instruction, without queuing it.
    #[inline]
    pub fn adopt<H: Host<Value = V>>(&mut self, host: &H, value: V) {
        *mark_of(&mut self.marks, host.index(value)) = Mark::Visited;
    }

    #[inline]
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
    /// With `far`, it goes on up chains.
    #[inline]
    pub fn push_users<H: Host<Value = V>>(&mut self, host: &H, value: V, depth: u32, far: bool) {
        for user in host.users(value) {
            if self.was_visited(host, user) {
                self.push_user(host, user, depth, far);
            }
        }
    }

    #[inline(never)]
    fn push_user<H: Host<Value = V>>(&mut self, host: &H, user: V, depth: u32, far: bool) {
        if depth > 1 {
            if host.use_count(user) <= FAN_OUT {
                self.push_users(host, user, depth - 1, far);
            }
        } else if far {
            self.push_chain(host, user, CHAIN);
        }
        self.push(host, user);
    }

    fn push_chain<H: Host<Value = V>>(&mut self, host: &H, value: V, length: u32) {
        let op = host.operation(value).op;
        if length > 0
            && (op.is_computed() && op != Op::Gep || op == Op::Phi)
            && host.use_count(value) == 1
            && let Some(user) = host.users(value).find(|&user| self.was_visited(host, user))
        {
            self.push_chain(host, user, length - 1);
            self.push(host, user);
        }
    }
}
