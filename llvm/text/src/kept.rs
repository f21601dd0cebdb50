//! What has been worked out of a module, handed on from one function to the next.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Mutex};

/// Where a [`Kept`] value waits between its owners.
pub(crate) type Shelf<T> = Arc<Mutex<Option<T>>>;

/// A value that goes back to its shelf, if it has one, when it is dropped.
#[derive(Default)]
pub(crate) struct Kept<T: Default> {
    value: T,
    shelf: Option<Shelf<T>>,
}

impl<T: Default> Kept<T> {
    /// What is on the shelf, or else a new value.
    pub fn from(shelf: &Shelf<T>) -> Kept<T> {
        let value = shelf.lock().ok().and_then(|mut place| place.take());
        Kept { value: value.unwrap_or_default(), shelf: Some(shelf.clone()) }
    }
}

impl<T: Default> Drop for Kept<T> {
    fn drop(&mut self) {
        if let Some(Ok(mut place)) = self.shelf.as_ref().map(|shelf| shelf.lock()) {
            *place = Some(std::mem::take(&mut self.value));
        }
    }
}

impl<T: Default + Clone> Clone for Kept<T> {
    fn clone(&self) -> Kept<T> {
        Kept { value: self.value.clone(), shelf: None }
    }
}

impl<T: Default> Deref for Kept<T> {
    type Target = T;
    #[inline(always)]
    fn deref(&self) -> &T {
        &self.value
    }
}

impl<T: Default> DerefMut for Kept<T> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut T {
        &mut self.value
    }
}
