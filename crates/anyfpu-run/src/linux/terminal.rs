//! `ioctl`. Only requests whose argument we understand reach the host.

use rustix::io::{self, Errno};
use rustix::termios::{
    self, ControlModes, InputModes, LocalModes, OptionalActions, OutputModes,
    SpecialCodeIndex as Code,
};

use super::{Result, Syscall};

const TCGETS: u32 = 0x5401;
const TCSETS: u32 = 0x5402;
const TCSETSF: u32 = 0x5404;
const TIOCGWINSZ: u32 = 0x5413;
const FIONREAD: u32 = 0x541b;

/// The size of the kernel's `struct termios`: four words, the line discipline, then 19 codes.
const TERMIOS_SIZE: u32 = 36;
#[rustfmt::skip]
const CODES: [Code; 17] = [
    Code::VINTR, Code::VQUIT, Code::VERASE, Code::VKILL, Code::VEOF, Code::VTIME, Code::VMIN, Code::VSWTC, Code::VSTART,
    Code::VSTOP, Code::VSUSP, Code::VEOL, Code::VREPRINT, Code::VDISCARD, Code::VWERASE, Code::VLNEXT, Code::VEOL2,
];

impl Syscall<'_> {
    pub(super) fn ioctl(&mut self, descriptor: u32, request: u32, address: u32) -> Result {
        let file = self.file(descriptor)?;
        let record = match request {
            TCGETS => {
                let t = termios::tcgetattr(file)?;
                let modes = [
                    t.input_modes.bits(),
                    t.output_modes.bits(),
                    t.control_modes.bits(),
                    t.local_modes.bits(),
                ];
                let record = modes
                    .into_iter()
                    .fold(self.record(), |record, mode| record.u32(mode));
                record
                    .bytes(&[t.line_discipline])
                    .bytes(&CODES.map(|code| t.special_codes[code]))
                    .pad_to(TERMIOS_SIZE as usize)
            }
            TCSETS..=TCSETSF => {
                let mut t = termios::tcgetattr(&file)?;
                let [input, output, control, local] = self.memory.read_words(address)?;
                t.input_modes = InputModes::from_bits_retain(input);
                t.output_modes = OutputModes::from_bits_retain(output);
                t.control_modes = ControlModes::from_bits_retain(control);
                t.local_modes = LocalModes::from_bits_retain(local);
                for (code, &value) in CODES
                    .into_iter()
                    .zip(&self.memory.bytes(address, TERMIOS_SIZE)?[17..])
                {
                    t.special_codes[code] = value;
                }
                let when = [
                    OptionalActions::Now,
                    OptionalActions::Drain,
                    OptionalActions::Flush,
                ];
                return termios::tcsetattr(file, when[(request - TCSETS) as usize], &t).map(|()| 0);
            }
            TIOCGWINSZ => {
                let size = termios::tcgetwinsize(file)?;
                self.record()
                    .u16(size.ws_row)
                    .u16(size.ws_col)
                    .u16(size.ws_xpixel)
                    .u16(size.ws_ypixel)
            }
            FIONREAD => self.record().u32(io::ioctl_fionread(file)? as u32),
            _ => return Err(Errno::NOTTY),
        };
        self.put(address, record)
    }
}
