//! The calls whose operands are decimal records or text.

use anyfpu_core::Float;

use super::memory::{Characters, Memory};
use super::{A0, Call, D0, Ending, Returns};
use crate::{DecStr, Decimal, Host, Op, Operand, Scan, num_to_string, string_to_num};

/// A record starts with its sign byte, a spare byte and its exponent. A Pascal string follows.
const HEAD: usize = 4;

/// The sign, exponent and digits of the record at `address`.
fn read_record<'a, H: Host>(
    host: &mut H,
    address: u32,
    room: &'a mut [u8],
) -> Result<(bool, i16, &'a [u8]), H::Fault> {
    let [sign, _, exponent @ ..] = host.bytes::<HEAD>(address)?;
    let digits = host.string(address.wrapping_add(HEAD as u32), room)?;
    Ok((sign != 0, i16::from_be_bytes(exponent), digits))
}

/// The record at `address`, without any digits that are past its end.
pub fn read_decimal<H: Host>(host: &mut H, address: u32) -> Result<Decimal, H::Fault> {
    let room = &mut [0; Decimal::MAX_DIGITS];
    let (negative, exponent, digits) = read_record(host, address, room)?;
    Ok(Decimal::of(negative, exponent, digits))
}

/// Writes a record in one access, up to its last digit.
fn write_record<H: Host>(
    host: &mut H,
    address: u32,
    decimal: &Decimal,
    spare: u8,
) -> Result<(), H::Fault> {
    let (digits, [high, low]) = (decimal.digits(), decimal.exponent.to_be_bytes());
    let mut bytes = [0; HEAD + 1 + Decimal::MAX_DIGITS];
    bytes[..=HEAD].copy_from_slice(&[
        decimal.negative.into(),
        spare,
        high,
        low,
        digits.len() as u8,
    ]);
    bytes[HEAD + 1..][..digits.len()].copy_from_slice(digits);
    host.write(address, &bytes[..HEAD + 1 + digits.len()])
}

impl<H: Host, const LOW_MEMORY: bool> Call<'_, H, LOW_MEMORY> {
    pub(super) fn read_decimal(mut self) -> Ending<H> {
        let [dst, src] = self.addresses()?;
        let decimal = read_decimal(self.host, src)?;
        let result = self.sane.from_decimal(&decimal, self.instruction.format);
        self.store_number(dst, result)
    }

    pub(super) fn write_decimal(mut self) -> Ending<H> {
        let [dst, src, form] = self.addresses()?;
        let (x, form) = (self.operand(src)?.widen(), self.host.decform(form)?);
        let [_, spare, old_exponent @ ..] = self.host.bytes::<HEAD>(dst)?;
        let mut decimal = self.sane.to_decimal(x, form);
        if x.is_zero() || !x.is_finite() {
            decimal.exponent = i16::from_be_bytes(old_exponent);
        }
        self.finish(Returns::default(), |host| {
            write_record(host, dst, &decimal, spare)
        })
    }

    pub(super) fn write_text(mut self) -> Ending<H> {
        let [dst, src, form] = self.addresses()?;
        let (form, room): (_, &mut Characters) = (self.host.decform(form)?, &mut [0; _]);
        let (negative, exponent, digits) = read_record(self.host, src, room)?;
        self.store(
            dst,
            DecStr::format(form, negative, exponent, digits).as_pascal(),
        )
    }

    pub(super) fn scan(mut self) -> Ending<H> {
        let [valid_prefix, record, index_address, string] = self.addresses()?;
        let index = self.host.word(index_address)? as i16;
        let found = match self.instruction.op {
            Op::ScanC => self.scan_c(string, index)?,
            _ => self.scan_pascal(string, index)?,
        };
        write_record(self.host, record, &found.decimal, 0)?;
        self.host
            .write(valid_prefix, &[found.valid_prefix.into()])?;
        // The index is the one result that is also an operand.
        self.store_number(index_address, index.wrapping_add(found.len as i16))
    }

    fn scan_pascal(&mut self, string: u32, index: i16) -> Result<Scan, H::Fault> {
        let [len] = self.host.bytes(string)?;
        self.scan_bytes(string, index.into()..i32::from(len) + 1, |_| true)
    }

    /// The text need not end: any character that does not belong stops the scan.
    fn scan_c(&mut self, string: u32, index: i16) -> Result<Scan, H::Fault> {
        // No index could tell where a longer number ended.
        let end = i32::from(index) + i32::from(u16::MAX);
        self.scan_bytes(string, index.into()..end, |byte| byte != 0)
    }

    fn scan_bytes(
        &mut self,
        string: u32,
        offsets: core::ops::Range<i32>,
        is_text: impl Fn(u8) -> bool,
    ) -> Result<Scan, H::Fault> {
        let mut fault = None;
        let found = Decimal::scan_stream(offsets.map_while(|offset| {
            let read = self.host.bytes(string.wrapping_add_signed(offset));
            let [byte] = read.map_err(|error| fault = Some(error)).ok()?;
            is_text(byte).then_some(byte)
        }));
        fault.map_or(Ok(found), Err)
    }

    pub(super) fn num_to_string(self) -> Ending<H> {
        let (n, string) = (self.host.register(D0), self.host.register(A0));
        self.store(string, num_to_string(n as i32).as_pascal())
    }

    pub(super) fn string_to_num(self) -> Ending<H> {
        let room: &mut Characters = &mut [0; _];
        let text = self.host.string(self.host.register(A0), room)?;
        let d0 = Some(string_to_num(text) as u32);
        self.finish(Returns { ccr: None, d0 }, |_| Ok(()))
    }
}
