//! The observer behind `--trace` and `--stats`.

use std::io::{self, BufWriter, Stderr, Write};

use anyfpu_run::{FloatEvent, Observer};

use super::stats::Firsts;

pub struct Watch {
    pub firsts: Firsts,
    trace: Option<BufWriter<Stderr>>,
}

impl Watch {
    pub fn new(traces: bool) -> Self {
        Self {
            firsts: Firsts::default(),
            trace: traces.then(|| BufWriter::with_capacity(1 << 16, io::stderr())),
        }
    }
}

impl Observer for Watch {
    fn wants_every_instruction(&self) -> bool {
        self.trace.is_some()
    }

    fn float(&mut self, event: FloatEvent<'_>) -> io::Result<()> {
        self.firsts.add(event);
        let Some(trace) = &mut self.trace else {
            return Ok(());
        };
        let location = event
            .location
            .map(|location| location.to_string())
            .unwrap_or_default();
        writeln!(
            trace,
            "{:08x}  {location:<20}  {:<24}  {}",
            event.address,
            event.instruction.to_string(),
            event.effect
        )
    }

    fn flush(&mut self) -> io::Result<()> {
        self.trace.as_mut().map_or(Ok(()), Write::flush)
    }
}
