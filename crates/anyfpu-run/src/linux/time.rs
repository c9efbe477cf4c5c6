//! Clocks, sleeps and interval timers. The timers are ours, not the host's.

use std::time::Duration;

use rustix::io::Errno;
use rustix::time::{self as host, ClockId, Timespec};

use super::abi::{Record, Width, join};
use super::signal::{self, Signal, Signals};
use super::{Result, Syscall};

pub const TICKS_PER_SECOND: u32 = 100;
pub const MONOTONIC: u32 = 1;
const TIMER_ABSTIME: u32 = 1;

/// `ITIMER_REAL`, `ITIMER_VIRTUAL` and `ITIMER_PROF`.
const TIMER_KINDS: [(ClockId, u8); 3] = [
    (ClockId::Monotonic, signal::SIGALRM),
    (ClockId::ProcessCPUTime, signal::SIGVTALRM),
    (ClockId::ProcessCPUTime, signal::SIGPROF),
];

/// What the second field of a time counts: `timeval` or `timespec`.
#[derive(Clone, Copy)]
pub enum Unit {
    Microseconds = 1000,
    Nanoseconds = 1,
}

fn clock(id: u32) -> Result<ClockId> {
    match id {
        0 | 5 => Ok(ClockId::Realtime),
        MONOTONIC | 4 | 6 => Ok(ClockId::Monotonic),
        2 | 3 => Ok(ClockId::ProcessCPUTime),
        7 => Ok(ClockId::Boottime),
        _ => Err(Errno::INVAL),
    }
}

pub fn now(clock: ClockId) -> Duration {
    host::clock_gettime(clock).try_into().unwrap_or_default()
}

impl Record {
    pub(super) fn time(self, width: Width, unit: Unit, time: Duration) -> Self {
        self.sized(width, time.as_secs())
            .sized(width, (time.subsec_nanos() / unit as u32).into())
    }
}

#[derive(Clone, Copy, Default)]
struct Timer {
    deadline: Option<Duration>,
    interval: Duration,
}

#[derive(Default)]
pub struct Timers([Timer; 3]);

impl Timers {
    /// How long a timer has left. One that is armed never reads as zero.
    fn remaining(&self, which: usize) -> Option<Duration> {
        Some(
            self.0[which]
                .deadline?
                .saturating_sub(now(TIMER_KINDS[which].0))
                .max(Duration::from_micros(1)),
        )
    }

    /// How long until a timer runs out, if the process sleeps.
    pub fn until_alarm(&self) -> Option<Duration> {
        self.remaining(0)
    }

    fn set(&mut self, which: usize, value: Duration, interval: Duration) {
        let deadline = (!value.is_zero()).then(|| now(TIMER_KINDS[which].0) + value);
        self.0[which] = Timer { deadline, interval };
    }

    pub fn alarm(&mut self, seconds: u32) -> u32 {
        let left = self.remaining(0).map_or(0, |left| {
            (left + Duration::from_millis(500)).as_secs().max(1)
        });
        self.set(0, Duration::from_secs(seconds.into()), Duration::ZERO);
        left as u32
    }

    pub fn expire(&mut self, signals: &mut Signals) {
        for (timer, (clock, number)) in self.0.iter_mut().zip(TIMER_KINDS) {
            if let Some(deadline) = timer.deadline
                && let Some(late) = now(clock).checked_sub(deadline)
            {
                // Ticks that were missed merge into this one.
                let next = deadline
                    + timer.interval
                    + if late < timer.interval {
                        Duration::ZERO
                    } else {
                        late
                    };
                timer.deadline = (!timer.interval.is_zero()).then_some(next);
                signals.send(Signal::new(number, signal::SI_KERNEL, "its timer ran out"));
            }
        }
    }
}

impl Syscall<'_> {
    pub(super) fn read_timespec(&self, width: Width, address: u32) -> Result<Timespec> {
        let [tv_sec, fraction] = match width {
            Width::Narrow => self
                .memory
                .read_words(address)?
                .map(|word| i64::from(word as i32)),
            Width::Wide => {
                let [a, b, c, d] = self.memory.read_words(address)?;
                [[a, b], [c, d]].map(|words| join(self.memory.endian, words) as i64)
            }
        };
        // Half of a wide `tv_nsec` is padding.
        Ok(Timespec {
            tv_sec,
            tv_nsec: (fraction as i32).into(),
        })
    }

    pub(super) fn read_duration(&self, width: Width, unit: Unit, address: u32) -> Result<Duration> {
        let mut time = self.read_timespec(width, address)?;
        time.tv_nsec *= unit as i64;
        if !(0..1_000_000_000).contains(&time.tv_nsec) {
            return Err(Errno::INVAL);
        }
        time.try_into().or(Err(Errno::INVAL))
    }

    pub(super) fn time(&mut self, address: u32) -> Result {
        let seconds = now(ClockId::Realtime).as_secs() as u32;
        self.put_optional(address, self.record().u32(seconds))?;
        Ok(seconds)
    }

    pub(super) fn gettimeofday(&mut self, time: u32, zone: u32) -> Result {
        self.put_optional(
            time,
            self.record()
                .time(Width::Narrow, Unit::Microseconds, now(ClockId::Realtime)),
        )?;
        self.put_optional(zone, self.record().pad_to(8))
    }

    pub(super) fn clock_gettime(&mut self, width: Width, id: u32, address: u32) -> Result {
        self.put(
            address,
            self.record()
                .time(width, Unit::Nanoseconds, now(clock(id)?)),
        )
    }

    pub(super) fn clock_getres(&mut self, width: Width, id: u32, address: u32) -> Result {
        let resolution = host::clock_getres(clock(id)?)
            .try_into()
            .unwrap_or_default();
        self.put_optional(
            address,
            self.record().time(width, Unit::Nanoseconds, resolution),
        )
    }

    pub(super) fn sleep(
        &mut self,
        width: Width,
        id: u32,
        flags: u32,
        request: u32,
        remain: u32,
    ) -> Result {
        let (start, is_absolute) = (now(clock(id)?), flags & TIMER_ABSTIME != 0);
        let request = self.read_duration(width, Unit::Nanoseconds, request)?;
        let mut timeout = if is_absolute {
            request.saturating_sub(start)
        } else {
            request
        };
        let result = self.wait(&mut [], Some(&mut timeout));
        if result == Err(Errno::INTR) && !is_absolute {
            self.put_optional(
                remain,
                self.record().time(width, Unit::Nanoseconds, timeout),
            )?;
        }
        result
    }

    pub(super) fn times(&mut self, address: u32) -> Result {
        let ticks = |clock| (now(clock).as_millis() / u128::from(1000 / TICKS_PER_SECOND)) as u32;
        self.put_optional(
            address,
            self.record().u32(ticks(ClockId::ProcessCPUTime)).pad_to(16),
        )?;
        Ok(ticks(ClockId::Monotonic))
    }

    /// Reports all CPU time as the user's, and no other usage.
    pub(super) fn getrusage(&mut self, who: i32, address: u32) -> Result {
        let used = match who {
            -1 => Duration::ZERO,
            0 | 1 => now(ClockId::ProcessCPUTime),
            _ => return Err(Errno::INVAL),
        };
        self.put(
            address,
            self.record()
                .time(Width::Narrow, Unit::Microseconds, used)
                .pad_to(72),
        )
    }

    /// `setitimer`, or with no `new` value, `getitimer`.
    pub(super) fn itimer(&mut self, which: u32, new: Option<u32>, old: u32) -> Result {
        let which = which as usize;
        let times = [
            self.kernel
                .timers
                .0
                .get(which)
                .ok_or(Errno::INVAL)?
                .interval,
            self.kernel.timers.remaining(which).unwrap_or_default(),
        ];
        if let Some(new) = new {
            let read = |offset| match new {
                0 => Ok(Duration::ZERO),
                _ => {
                    self.read_duration(Width::Narrow, Unit::Microseconds, new.wrapping_add(offset))
                }
            };
            let (interval, value) = (read(0)?, read(8)?);
            self.kernel.timers.set(which, value, interval);
        }
        let record = times.into_iter().fold(self.record(), |record, time| {
            record.time(Width::Narrow, Unit::Microseconds, time)
        });
        self.put_optional(old, record)
    }
}
