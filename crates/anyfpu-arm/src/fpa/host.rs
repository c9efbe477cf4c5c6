//! What the FPU needs of the ARM around it, and what it answers.

use super::Exception;

/// The ARM's registers and memory, as a coprocessor sees them.
///
/// Words are in the CPU's byte order; the FPU puts the words of a value in order. Addresses are
/// word aligned under [`Model::Fpa11`](super::Model::Fpa11). NWFPE passes them on as they are.
pub trait Host {
    /// Why a memory access failed. A fault leaves the FPU and the ARM's registers unchanged, so
    /// the instruction can be run again. Earlier words of a store may have been written.
    type Fault;

    /// Reads R0 to R15. R15 is the instruction's address plus 8.
    fn register(&self, number: usize) -> u32;

    /// Writes R0 to R14.
    fn set_register(&mut self, number: usize, value: u32);

    /// Sets N, Z, C and V from bits 31 to 28. The other bits are zero.
    fn set_flags(&mut self, nzcv: u32);

    /// Reads one word.
    fn read_word(&mut self, address: u32) -> Result<u32, Self::Fault>;

    /// Writes one word.
    fn write_word(&mut self, address: u32, word: u32) -> Result<(), Self::Fault>;

    /// Reads the one to four words of a value. Override it to check the address only once.
    #[inline(always)]
    fn read_words<const N: usize>(&mut self, address: u32) -> Result<[u32; N], Self::Fault> {
        let mut words = [0; N];
        for (word, index) in words.iter_mut().zip(0..) {
            *word = self.read_word(address.wrapping_add(4 * index))?;
        }
        Ok(words)
    }

    /// Writes the one to four words of a value. Override it to check the address only once.
    #[inline(always)]
    fn write_words<const N: usize>(
        &mut self,
        address: u32,
        words: [u32; N],
    ) -> Result<(), Self::Fault> {
        for (word, index) in words.into_iter().zip(0..) {
            self.write_word(address.wrapping_add(4 * index), word)?;
        }
        Ok(())
    }

    /// Whether the ARM is in a privileged mode, which WFC and RFC need.
    fn is_privileged(&self) -> bool {
        false
    }
}

/// How an instruction ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub enum Outcome {
    /// It completed.
    Done,
    /// The ARM must take its undefined-instruction exception.
    Undefined,
    /// It raised an exception whose trap is enabled. Whether it wrote its result depends on the
    /// model: see [`Model::completes_trapped_instructions`](super::Model::completes_trapped_instructions).
    Trap(Exception),
}
