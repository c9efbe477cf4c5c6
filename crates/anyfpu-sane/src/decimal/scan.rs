//! From text to decimal records.

use super::{Decimal, FULL_DIGITS, HEX_DIGITS, digit_value};

// In Mac OS Roman.
const NO_BREAK_SPACE: u8 = 0xCA;
const INFINITY_SIGN: u8 = 0xB0;

/// A written exponent stops growing here, well beyond the range of an extended.
const EXPONENT_LIMIT: i64 = 8192;

/// What Str2Dec found.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Scan {
    /// The longest number at the start of the text. If there is none it is `N0011`, a signalling
    /// NaN with the code [`BAD_STRING`](crate::nan::BAD_STRING).
    pub decimal: Decimal,
    /// The bytes that the number takes, with the blanks before it.
    pub len: usize,
    /// Whether the whole text is a number, or could become one if more followed.
    pub valid_prefix: bool,
}

impl Decimal {
    /// Str2Dec: the number at the start of `text`, which is in Mac OS Roman.
    ///
    /// ```
    /// use anyfpu_sane::Decimal;
    ///
    /// let found = Decimal::scan(b" -12.50e-");
    /// assert_eq!(Some(found.decimal), Decimal::new(true, -1, b"125"));
    /// assert_eq!((found.len, found.valid_prefix), (7, true));
    /// ```
    pub fn scan(text: &[u8]) -> Scan {
        Self::scan_stream(text.iter().copied())
    }

    /// The same, taking no more of `text` than the first character that does not belong.
    pub(crate) fn scan_stream(mut text: impl Iterator<Item = u8>) -> Scan {
        let mut scanner = Scanner {
            next: text.next(),
            text,
            position: 0,
            accepted: 0,
        };
        while scanner
            .take_if(|c| matches!(c, b' ' | b'\t' | NO_BREAK_SPACE))
            .is_some()
        {}
        let negative = scanner.sign();
        let magnitude = match scanner.next {
            Some(b'0'..=b'9' | b'.') => scanner.finite(),
            Some(b'N' | b'n') => scanner.nan(),
            _ => scanner.infinity(),
        };
        Scan {
            decimal: Self {
                negative,
                ..magnitude.unwrap_or_else(|| Self::of(false, 0, b"N0011"))
            },
            len: scanner.accepted,
            valid_prefix: scanner.next.is_none(),
        }
    }
}

struct Scanner<I> {
    text: I,
    next: Option<u8>,
    /// The offset of `next`.
    position: usize,
    /// The offset at which the text was last a whole number.
    accepted: usize,
}

impl<I: Iterator<Item = u8>> Scanner<I> {
    #[inline(always)]
    fn take_if(&mut self, wanted: impl Fn(u8) -> bool) -> Option<u8> {
        let taken = self.next.filter(|&next| wanted(next))?;
        (self.next, self.position) = (self.text.next(), self.position + 1);
        Some(taken)
    }

    /// Takes as much of `word` as is there, in either case, and tells whether that was all.
    #[inline(always)]
    fn take(&mut self, word: &[u8]) -> bool {
        (word.iter()).all(|letter| self.take_if(|c| c.eq_ignore_ascii_case(letter)).is_some())
    }

    #[inline(always)]
    fn digit(&mut self) -> Option<u8> {
        self.take_if(|c| c.is_ascii_digit())
    }

    #[inline(always)]
    fn sign(&mut self) -> bool {
        self.take_if(|c| c == b'+' || c == b'-') == Some(b'-')
    }

    #[inline(always)]
    fn accept(&mut self) {
        self.accepted = self.position;
    }

    #[inline(always)]
    fn infinity(&mut self) -> Option<Decimal> {
        (self.take(&[INFINITY_SIGN]) || self.take(b"INF")).then(|| {
            self.accept();
            Decimal::of(false, 0, b"I")
        })
    }

    #[inline(always)]
    fn nan(&mut self) -> Option<Decimal> {
        self.take(b"NAN").then(|| self.accept())?;
        let mut text = *b"N4000";
        if self.take(b"(") {
            let mut code = 0_u8;
            while let Some(digit) = self.digit() {
                code = code.wrapping_mul(10).wrapping_add(digit_value(digit));
            }
            if self.take(b")") {
                self.accept();
                [text[3], text[4]] = [code >> 4, code & 0xF].map(|n| HEX_DIGITS[usize::from(n)]);
            }
        }
        Some(Decimal::of(false, 0, &text))
    }

    #[inline(always)]
    fn finite(&mut self) -> Option<Decimal> {
        let (mut sig, mut count, mut exponent) = ([0; Decimal::MAX_DIGITS], 0, 0_i64);
        let (mut any_digit, mut after_point) = (false, false);
        loop {
            if let Some(digit) = self.digit() {
                any_digit = true;
                exponent += i64::from(count >= FULL_DIGITS) - i64::from(after_point);
                if count > 0 || digit != b'0' {
                    sig[count.min(FULL_DIGITS)] |= digit;
                    count += 1;
                }
            } else if !after_point && self.take(b".") {
                after_point = true;
            } else {
                break;
            }
        }
        any_digit.then(|| self.accept())?;
        exponent += self.written_exponent();
        let digits = &sig[..count.min(Decimal::MAX_DIGITS)];
        let Some(last) = digits.iter().rposition(|&digit| digit != b'0') else {
            return Some(Decimal::of(false, 0, b"0"));
        };
        exponent += count.min(FULL_DIGITS).saturating_sub(last + 1) as i64;
        let exponent = exponent.clamp(i16::MIN.into(), i16::MAX.into()) as i16;
        Some(Decimal::of(false, exponent, &digits[..=last]))
    }

    #[inline(always)]
    fn written_exponent(&mut self) -> i64 {
        if !self.take(b"E") {
            return 0;
        }
        let (negative, mut magnitude) = (self.sign(), 0);
        while let Some(digit) = self.digit() {
            magnitude = EXPONENT_LIMIT.min(magnitude * 10 + i64::from(digit_value(digit)));
            self.accept();
        }
        if negative { -magnitude } else { magnitude }
    }
}

/// StringToNum: an optional sign and digits, modulo 2^32. As on the Macintosh, nothing is checked:
/// any other character counts as its low four bits.
pub fn string_to_num(text: &[u8]) -> i32 {
    let (sign, digits) = match text {
        [b'-', digits @ ..] => (-1, digits),
        [b'+', digits @ ..] | digits => (1, digits),
    };
    digits.iter().fold(0_i32, |sum, &digit| {
        sum.wrapping_mul(10)
            .wrapping_add(sign * i32::from(digit_value(digit)))
    })
}
