//! Instructions as text.

use core::fmt::{self, Display, Formatter};

use super::{CONDITIONS, Field, Instruction, Sizes, Suffix};

impl Instruction {
    /// The operation's name and its suffix.
    pub fn mnemonic(self) -> impl Display {
        fmt::from_fn(move |f| {
            f.write_str(self.op().name())?;
            let Sizes { d, s1, s2 } = self.sizes();
            let [d, s1, s2] = [d, s1, s2].map(|size| ['s', 'd'][size as usize]);
            let suffix = self.encoding().suffix;
            match suffix {
                Suffix::ThreeSizes | Suffix::SourceSizes => write!(f, ".{d}{s1}{s2}"),
                Suffix::ResultSize | Suffix::SourceSize => write!(f, ".{d}{s2}"),
                _ if self.word() & suffix as u32 == 0 => Ok(()),
                Suffix::User => f.write_str(".usr"),
                Suffix::Carry => f.write_str(match (self.reads_carry(), self.writes_carry()) {
                    (true, true) => ".cio",
                    (true, false) => ".ci",
                    (false, _) => ".co",
                }),
                _ => f.write_str(".n"),
            }
        })
    }

    /// Displays it as lying at `address`: a branch shows its target, not its distance.
    pub fn at(self, address: u32) -> impl Display {
        fmt::from_fn(move |f| self.write(self.target(address), f))
    }

    fn write(self, target: Option<u32>, f: &mut Formatter<'_>) -> fmt::Result {
        self.mnemonic().fmt(f)?;
        let mut separator = " ";
        for &field in self.shape().fields() {
            let value = self.get(field);
            if field != Field::Index {
                f.write_str(separator)?;
            }
            separator = if field == Field::Width { "" } else { "," };
            match field {
                Field::D | Field::S1 | Field::S2 | Field::Source => write!(f, "r{value}"),
                Field::Index => write!(f, "[r{value}]"),
                Field::Immediate if value > 9 => write!(f, "{value:#x}"),
                Field::Offset => write!(f, "<{value}>"),
                Field::Control => write!(f, "cr{value}"),
                Field::FloatControl => write!(f, "fcr{value}"),
                Field::Near | Field::Far => match target {
                    Some(target) => write!(f, "{target:#x}"),
                    None => write!(f, ".{:+}", 4 * value),
                },
                Field::Condition => match CONDITIONS.iter().find(|named| named.1 == value) {
                    Some((name, _)) => f.write_str(name),
                    None => write!(f, "{value}"),
                },
                _ => write!(f, "{value}"),
            }?;
        }
        Ok(())
    }
}

impl Display for Instruction {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        self.write(None, f)
    }
}
