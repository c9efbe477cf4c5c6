//! The frames of FSAVE and FRESTORE. They hold none of the registers that a program can name.

use core::ops::Deref;

use crate::{Cause, Exception, Extended, Fpu, Model, Outcome, Trap};

/// What FSAVE writes, as bytes from the lowest address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Frame {
    bytes: [u8; M68040.length],
    length: usize,
}

impl Frame {
    /// The longest frame that FRESTORE takes: the 68882's busy one.
    pub const MAX_LEN: usize = 216;
}

impl Deref for Frame {
    type Target = [u8];

    fn deref(&self) -> &[u8] {
        &self.bytes[..self.length]
    }
}

/// A model's frame that can hold an exception: the idle one of a coprocessor, or the 68040's busy
/// one.
struct Layout {
    version: u8,
    length: usize,
    /// The lengths of its other frames. FRESTORE takes these as idle.
    others: &'static [usize],
    command: usize,
    operand: usize,
    /// A long word, with its value when no exception is pending and when one is.
    flags: (usize, u32, u32),
    /// The bits of it that say which.
    pending: u32,
}

const HEADER_LEN: usize = 4;

const M68881: Layout = Layout {
    version: 0x1F,
    length: 28,
    others: &[184],
    command: 4,
    operand: 8,
    flags: (24, 0x5C0E_FFFF, 0x740E_FFFF),
    pending: 1 << 27,
};

const M68882: Layout = Layout {
    length: 60,
    others: &[Frame::MAX_LEN],
    operand: 40,
    flags: (56, M68881.flags.1, M68881.flags.2),
    ..M68881
};

/// The fields are CMDREG1B, ETEMP, and the E1 and E3 bits.
const M68040: Layout = Layout {
    version: 0x41,
    length: 100,
    others: &[HEADER_LEN, 52],
    command: 64,
    operand: 88,
    flags: (72, 0, 1 << 26),
    pending: 3 << 25,
};

impl Model {
    const fn layout(self) -> &'static Layout {
        match self {
            Self::M68881 => &M68881,
            Self::M68882 => &M68882,
            Self::M68040 => &M68040,
        }
    }

    /// The length in bytes of the frame that starts with this long word. `None` if FRESTORE would
    /// refuse it.
    pub fn frame_length(self, header: u32) -> Option<usize> {
        let ([version, size, ..], layout) = (header.to_be_bytes(), self.layout());
        let length = HEADER_LEN + usize::from(size);
        match version {
            0 => Some(HEADER_LEN),
            _ if version != layout.version => None,
            _ => (length == layout.length || layout.others.contains(&length)).then_some(length),
        }
    }
}

impl Fpu {
    /// The frame that FSAVE writes. Once it is in memory, finish the instruction with
    /// [`take_pending`](Self::take_pending).
    pub fn frame(&self) -> Frame {
        let (layout, is_pending) = (self.model().layout(), self.pending().is_some());
        let mut frame = Frame {
            bytes: [0; _],
            length: HEADER_LEN,
        };
        let mut put = |offset: usize, field: &[u8]| {
            frame.bytes[offset..][..field.len()].copy_from_slice(field)
        };
        let size = (layout.length - HEADER_LEN) as u8;
        match (self.is_null(), self.model().is_coprocessor()) {
            (true, true) => put(0, &[0, size]),
            (true, false) => {}
            (false, false) if !is_pending => put(0, &[layout.version]),
            (false, _) => {
                let (offset, quiet, pending) = layout.flags;
                put(0, &[layout.version, size]);
                put(layout.command, &self.culprit.0.to_be_bytes());
                put(layout.operand, &Extended::from(self.culprit.1).0);
                put(
                    offset,
                    &if is_pending { pending } else { quiet }.to_be_bytes(),
                );
                frame.length = layout.length;
            }
        }
        frame
    }

    /// FRESTORE, from the frame that starts these bytes. A null frame resets the FPU.
    ///
    /// If the frame says that an exception is pending, the FPSR and the FPCR say which, so restore
    /// them first. A frame that is cut short, or not this model's, is a format error.
    pub fn restore_frame(&mut self, bytes: &[u8]) -> Outcome {
        let layout = self.model().layout();
        let length = bytes
            .first_chunk()
            .and_then(|&header| self.model().frame_length(u32::from_be_bytes(header)));
        let Some(frame) = length.and_then(|length| bytes.get(..length)) else {
            return Outcome::Trap(Trap::before(Cause::FormatError));
        };
        if frame[0] == 0 {
            self.reset();
            return Outcome::Done;
        }
        let mut is_pending = false;
        if frame.len() == layout.length {
            let (offset, quiet, _) = layout.flags;
            is_pending = (u32::from_be_bytes(field(frame, offset)) ^ quiet) & layout.pending != 0;
            let command = u16::from_be_bytes(field(frame, layout.command));
            self.culprit = (command, Extended(field(frame, layout.operand)).into());
        }
        self.wake();
        let raised = self.raised.without(Exception::Unordered);
        self.set_pending(raised.trapped(self.enabled()).filter(|_| is_pending));
        Outcome::Done
    }
}

fn field<const N: usize>(frame: &[u8], offset: usize) -> [u8; N] {
    core::array::from_fn(|index| frame[offset + index])
}
