//! Instructions for coprocessors that we know nothing of, in their generic form.

use super::operands::when;
use super::{Text, text};
use crate::operation::{Address, Indexing, Operand, Reg};

/// The text of a coprocessor instruction as ARM state encodes it.
pub fn text(word: u32) -> Option<Text> {
    let field = |lowest: u32, width: u32| word >> lowest & ((1 << width) - 1);
    let bit = |position| field(position, 1) != 0;
    let choose = |store: &str, load: &str| {
        format!(
            "{}{}",
            if bit(20) { load } else { store },
            when(field(28, 4) == 15, "2")
        )
    };
    let (number, crn, crd, crm) = (field(8, 4), field(16, 4), field(12, 4), field(0, 4));
    let (rn, rt) = (Reg::new(crn), Reg::new(crd));
    Some(if bit(25) {
        let rest = format!("cr{crn}, cr{crm}, {{{}}}", field(5, 3));
        if !bit(4) {
            text!(
                choose("cdp", "cdp"),
                "{number}, {}, cr{crd}, {rest}",
                field(20, 4)
            )
        } else if bit(20) && rt == Reg::Pc {
            text!(
                choose("mcr", "mrc"),
                "{number}, {}, APSR_nzcv, {rest}",
                field(21, 3)
            )
        } else {
            text!(
                choose("mcr", "mrc"),
                "{number}, {}, {rt}, {rest}",
                field(21, 3)
            )
        }
    } else if field(21, 4) == 0b0010 {
        text!(
            choose("mcrr", "mrrc"),
            "{number}, {}, {rt}, {rn}, cr{crm}",
            field(4, 4)
        )
    } else {
        let mnemonic = choose("stc", "ldc") + when(bit(22), "l");
        let indexing = match (bit(24), bit(21)) {
            (true, false) => Indexing::Offset,
            (true, true) => Indexing::Before,
            (false, true) => Indexing::After,
            (false, false) => {
                return bit(23)
                    .then(|| text!(mnemonic, "{number}, cr{crd}, [{rn}], {{{}}}", field(0, 8)));
            }
        };
        let address = Address {
            rn,
            offset: Operand::immediate(4 * field(0, 8)),
            subtract: !bit(23),
            indexing,
        };
        text!(mnemonic, "{number}, cr{crd}, {address}")
    })
}
