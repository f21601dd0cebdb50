//! Putting off the signals that ask the process to end, while it has something to clear away.

use std::sync::atomic::Ordering::SeqCst;
use std::sync::atomic::{AtomicBool, AtomicUsize};
use std::sync::{Arc, LazyLock};
use std::{fs, io};

use signal_hook::consts::{SIGHUP, SIGINT, SIGQUIT, SIGTERM};
use signal_hook::{flag, low_level};

struct Handlers {
    /// Whether a signal ends the process at once.
    is_fatal: Arc<AtomicBool>,
    /// The signal that has been put off, or 0.
    caught: Arc<AtomicUsize>,
}

static HANDLERS: LazyLock<io::Result<Handlers>> = LazyLock::new(|| {
    let handlers = Handlers { is_fatal: Arc::new(true.into()), caught: Arc::default() };
    let hang_up = (!is_under_nohup()).then_some(SIGHUP);
    for signal in [SIGINT, SIGQUIT, SIGTERM].into_iter().chain(hang_up) {
        flag::register_conditional_default(signal, handlers.is_fatal.clone())?;
        flag::register_usize(signal, handlers.caught.clone(), signal as usize)?;
    }
    Ok(handlers)
});

fn is_under_nohup() -> bool {
    let status = fs::read_to_string("/proc/self/status").unwrap_or_default();
    let ignored = status.lines().find_map(|line| line.strip_prefix("SigIgn:"));
    let ignored = ignored.and_then(|mask| u128::from_str_radix(mask.trim(), 16).ok());
    ignored.is_some_and(|mask| mask & 1 << (SIGHUP - 1) != 0)
}

/// While this lives, a signal is only noted. It takes effect when the outermost one is dropped.
pub struct Hold {
    handlers: &'static Handlers,
    is_outermost: bool,
}

impl Hold {
    pub fn new() -> io::Result<Hold> {
        let handlers = HANDLERS.as_ref().map_err(|error| io::Error::other(error.to_string()))?;
        Ok(Hold { handlers, is_outermost: handlers.is_fatal.swap(false, SeqCst) })
    }

    pub fn is_signalled(&self) -> bool {
        self.handlers.caught.load(SeqCst) != 0
    }

    /// Ends the hold, and leaves it to the caller to act on the signal that came, if one did.
    pub fn release(self) -> Option<u8> {
        Some(self.handlers.caught.swap(0, SeqCst) as u8).filter(|&signal| signal != 0)
    }
}

impl Drop for Hold {
    fn drop(&mut self) {
        self.handlers.is_fatal.store(self.is_outermost, SeqCst);
        if self.is_outermost && self.is_signalled() {
            // This returns only for a signal that it does not know.
            let _ = low_level::emulate_default_handler(self.handlers.caught.load(SeqCst) as i32);
        }
    }
}
