//! Adding to the vectors that every function reuses.

/// [`Vec::push`], where the vector seldom grows. Saying so keeps the caller's values in registers.
#[inline(always)]
pub(crate) fn push<T>(list: &mut Vec<T>, item: T) {
    if list.len() == list.capacity() {
        grow(list);
    }
    list.push(item);
}

#[cold]
#[inline(never)]
fn grow<T>(list: &mut Vec<T>) {
    list.reserve(1);
}
