//! What the handles of all FPU models share.

use core::cell::{RefCell, RefMut};
use std::alloc::{self, Layout};

use anyfpu_core::save::RestoreError;

use crate::status::Error;

/// What C holds. The cell refuses a call from one of the FPU's own callbacks.
pub struct Guarded<T>(RefCell<T>);

/// A pointer that is not `const`. To Rust it is shared, since a callback may hold it too.
#[repr(transparent)]
pub struct Handle<'a, T>(Option<&'a Guarded<T>>);

#[cfg(test)]
impl<T> crate::interface::header::Spelling for Handle<'_, T>
where
    Guarded<T>: crate::interface::header::Spelling,
{
    fn declare(name: &str) -> String {
        <*mut Guarded<T>>::declare(name)
    }
}

impl<'a, T> Handle<'a, T> {
    #[inline(always)]
    pub fn unit(self) -> Result<RefMut<'a, T>, Error> {
        let cell = &self.0.ok_or(Error::NullPointer)?.0;
        cell.try_borrow_mut().map_err(|_| Error::Busy)
    }
}

/// Asks something of a `const` pointer's unit. The query must not call C.
#[inline(always)]
pub fn inspect<T, R>(reader: Option<&Guarded<T>>, query: impl FnOnce(&T) -> R) -> Result<R, Error> {
    let cell = &reader.ok_or(Error::NullPointer)?.0;
    // SAFETY: no callback runs during a query, so nothing can borrow the cell meanwhile.
    let unit = unsafe { cell.try_borrow_unguarded() }.map_err(|_| Error::Busy)?;
    Ok(query(unit))
}

/// As `Box::new`, but null if memory has run out.
pub fn allocate<T>(unit: T) -> *mut Guarded<T> {
    // SAFETY: the layout is not empty, and only a successful allocation is written.
    unsafe {
        let place = alloc::alloc(Layout::new::<Guarded<T>>()).cast::<Guarded<T>>();
        if !place.is_null() {
            place.write(Guarded(RefCell::new(unit)));
        }
        place
    }
}

/// Frees a unit, unless it is null or a call is using it.
///
/// # Safety
/// The pointer is null, or came from [`allocate`] and has not been freed.
pub unsafe fn free<T>(unit: *mut Guarded<T>) -> Result<(), Error> {
    // SAFETY: the caller vouches for the pointer, and no call is using it.
    unsafe {
        inspect(unit.as_ref(), |_| ())?;
        drop(Box::from_raw(unit));
    }
    Ok(())
}

impl From<RestoreError> for Error {
    fn from(error: RestoreError) -> Self {
        match error {
            RestoreError::NotASaveState => Self::NotAState,
            RestoreError::UnknownVersion(_) => Self::StateVersion,
            RestoreError::WrongLength(_) => Self::StateLength,
            RestoreError::Damaged(_) => Self::StateDamaged,
        }
    }
}

const CACHE_BITS: u32 = 9;

/// What recent words decoded to. A decoded instruction cannot be left with C, which could change it.
pub struct Recent<T>([(u32, T); 1 << CACHE_BITS]);

impl<T: Copy> Recent<T> {
    pub fn new(decode: impl FnOnce(u32) -> T) -> Self {
        Self([(0, decode(0)); _])
    }

    /// `decode` must be the function that this was made with.
    #[inline(always)]
    pub fn get(&mut self, word: u32, decode: impl FnOnce(u32) -> T) -> T {
        // Fibonacci hashing: the multiplier is 2^32 over the golden ratio.
        let entry = &mut self.0[(word.wrapping_mul(0x9E37_79B9) >> (32 - CACHE_BITS)) as usize];
        if entry.0 != word {
            core::hint::cold_path();
            *entry = (word, decode(word));
        }
        entry.1
    }
}
