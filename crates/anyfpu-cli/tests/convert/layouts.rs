//! Bytes, rounding and the report. The expected bytes follow from each format's definition.

use super::{Folder, convert, refuses, report};

/// -2.5 in every layout.
const LAYOUTS: [(&str, &str); 25] = [
    ("f16le", "00c1"),
    ("f16be", "c100"),
    ("bf16le", "20c0"),
    ("bf16be", "c020"),
    ("f32le", "000020c0"),
    ("f32be", "c0200000"),
    ("f64le", "00000000000004c0"),
    ("f64be", "c004000000000000"),
    ("f128le", "000000000000000000000000004000c0"),
    ("f128be", "c0004000000000000000000000000000"),
    ("fpa-double", "000004c000000000"),
    ("fpa-extended", "00400080000000a000000000"),
    ("fpa-extended-be", "80004000a000000000000000"),
    ("fpa-packed", "500200800000000000000000"),
    ("fpa-packed-be", "800002500000000000000000"),
    ("fpa-expanded", "00000080000000250000000000000000"),
    ("fpa-expanded-be", "80000000250000000000000000000000"),
    ("nwfpe-extended", "00c00000000000a000000000"),
    ("x87", "00000000000000a000c0"),
    ("x87-96", "00000000000000a000c00000"),
    ("x87-128", "00000000000000a000c0000000000000"),
    ("sane", "c000a000000000000000"),
    ("68881-extended", "c0000000a000000000000000"),
    ("68881-packed", "800000025000000000000000"),
    ("text", "-2.5"),
];

fn bytes(arguments: &str) -> String {
    convert(arguments, "").replace(' ', "")
}

#[test]
fn every_layout_converts_to_every_other() {
    for (from, value) in LAYOUTS {
        for (to, expected) in LAYOUTS {
            assert_eq!(
                bytes(&format!("--exact --from {from} --to {to} {value}")),
                expected,
                "{from} to {to}"
            );
        }
    }
}

#[test]
fn files_convert_as_single_values_do() {
    // Every byte value, so that padding, NaNs and both ends of the range all occur.
    let noise = |size| {
        (0..300 * size)
            .map(|n: usize| (n.wrapping_mul(2_654_435_761) >> 11) as u8)
            .collect::<Vec<_>>()
    };
    let binary = || {
        LAYOUTS.into_iter().filter(|(name, _)| {
            !["text", "packed", "expanded"]
                .iter()
                .any(|kind| name.contains(kind))
        })
    };
    for (from, value) in binary() {
        let mut input = noise(value.len() / 2);
        // The x87's formats need their integer bit.
        if from.starts_with("x87") || from.starts_with("nwfpe") {
            input
                .chunks_mut(value.len() / 2)
                .for_each(|number| number[7] |= 0x80);
        }
        let folder = Folder::with_input(input);
        for (to, _) in binary() {
            let arguments = format!("--from {from} --to {to} --allow-overflow");
            let ((stored, report), (hex, expected)) = (
                folder.run(&arguments),
                folder.run(&format!("{arguments} --hex-out")),
            );
            let hex = String::from_utf8(hex).unwrap();
            let bytes = hex
                .split_whitespace()
                .map(|byte| u8::from_str_radix(byte, 16).unwrap());
            assert!(bytes.eq(stored) && report == expected, "{arguments}");
        }
    }
}

#[test]
fn every_layout_holds_zeros_infinities_and_nans() {
    for (layout, _) in LAYOUTS {
        let (stored, _) =
            Folder::with_input("0\n-0\ninf\n-inf\nnan\n").run(&format!("--exact --to {layout}"));
        assert_eq!(
            convert(&format!("--from {layout}"), stored),
            "0 -0 inf -inf NaN",
            "{layout}"
        );
    }
}

#[test]
fn the_two_extended_formats_differ_at_both_ends() {
    assert_eq!(
        bytes("--from x87 --to sane 0x7fff8000000000000000"),
        "7fff0000000000000000"
    );
    assert_eq!(
        bytes("--from x87 --to sane 0x00000000000000000001"),
        "00000000000000000002"
    );
    assert_eq!(convert("--from sane 40004000000000000000", ""), "1");
    refuses("--from x87 0x40004000000000000000", "", "unnormal");
}

#[test]
fn a_change_of_byte_order_keeps_every_bit() {
    assert_eq!(
        bytes("--exact --from f32be --to f32le 7f800001"),
        "0100807f"
    );
    assert_eq!(convert("--from f32be ff800001", ""), "-sNaN(0x1)");
    assert_eq!(bytes("--to f32be -sNaN(0x1)"), "ff800001");
}

#[test]
fn rounds_once() {
    // Just above a tie of f32, by less than f64 or f128 can tell.
    let above = format!("16777217.{}1", "0".repeat(50));
    assert_eq!(bytes(&format!("--to f32be {above}")), "4b800001");
    assert_eq!(
        bytes(&format!("--to comp 2.5{}1", "0".repeat(50))),
        "0000000000000003"
    );
    assert_eq!(
        convert(&format!("--digits 1 2.5{}1", "0".repeat(50)), ""),
        "3"
    );
}

#[test]
fn decimal_to_decimal_does_not_pass_through_binary() {
    assert_eq!(
        bytes("--exact --rounding up --to 68881-packed 0.1"),
        "400100010000000000000000"
    );
    assert_eq!(
        bytes("--exact --to fpa-packed-be 1.234567890123456789e-9999"),
        "499991234567890123456789"
    );
    assert_eq!(
        convert(
            "--from fpa-expanded-be 09999999123456789012345678901234",
            ""
        ),
        "1.23456789012345678901234e9999999"
    );
    assert_eq!(
        bytes("--from fpa-packed-be --to 68881-packed 000009999999999999999999"),
        "000100010000000000000000"
    );
    assert_eq!(
        convert("1200 0.00001 1e-6 012.50 1e21", ""),
        "1200 0.00001 1e-6 12.5 1e21"
    );
}

#[test]
fn every_mode_rounds_decimal_and_binary_alike() {
    for (mode, expected) in [
        ("nearest", "2 4 -2 3"),
        ("away", "3 4 -3 3"),
        ("up", "3 4 -2 3"),
        ("down", "2 3 -3 2"),
        ("zero", "2 3 -2 2"),
        ("odd", "3 3 -3 3"),
    ] {
        let options = format!("--digits 1 --rounding {mode}");
        assert_eq!(
            convert(&format!("{options} 2.5 3.5 -2.5 2.75"), ""),
            expected
        );
        assert_eq!(
            convert(&format!("{options} --from f16be 4100 4300 c100 4180"), ""),
            expected
        );
    }
}

#[test]
fn binary_to_packed_fills_every_digit() {
    // The double nearest 0.1 is 0.1000000000000000055511151231257827...
    let tenth = "--from f64be 3fb999999999999a";
    assert_eq!(
        bytes(&format!("{tenth} --to 68881-packed")),
        "400100010000000000000001"
    );
    assert_eq!(
        bytes(&format!("{tenth} --to fpa-packed-be")),
        "400011000000000000000056"
    );
    assert_eq!(
        bytes(&format!("{tenth} --to fpa-packed-be --digits 17")),
        "400011000000000000000100"
    );
    assert_eq!(
        bytes(&format!("{tenth} --to fpa-expanded-be")),
        "40000001100000000000000005551115"
    );
}

#[test]
fn notations() {
    let tenth = "--from f32be 3dcccccd";
    assert_eq!(convert(tenth, ""), "0.1");
    assert_eq!(
        convert(&format!("{tenth} --notation exact"), ""),
        "0.100000001490116119384765625"
    );
    assert_eq!(
        convert(&format!("{tenth} --notation hex"), ""),
        "0x1.99999ap-4"
    );
    assert_eq!(
        convert(
            "--from comp 7fffffffffffffff 8000000000000000 fffffffffffffffe",
            ""
        ),
        "9223372036854775807 NaN -2"
    );
}

#[test]
fn counts_what_changed() {
    assert_eq!(report("--to f32le 1 2"), "2 values, 0 rounded");
    assert_eq!(
        report("--to f32le --allow-overflow 1 0.1 1e-50 1e50"),
        "4 values, 3 rounded (first: value 2), 1 overflowed (first: value 4), 1 underflowed (first: value 3)"
    );
    assert_eq!(
        report("--from f64be --to f32be 7ff8000020000000 7ff8000010000000 7ff4000000000000"),
        "3 values, 0 rounded, 2 NaNs changed (first: value 2)"
    );
    let (stdout, _) = Folder::with_input("1\n\n0.1\n").run("--to f32le --json -o out");
    let json: serde_json::Value = serde_json::from_slice(&stdout).unwrap();
    assert_eq!(json["values"], 2);
    assert_eq!(
        json["rounded"],
        serde_json::json!({ "count": 1, "first": { "line": 3 } })
    );
}

#[test]
fn refuses_what_the_output_cannot_hold() {
    refuses("--to f32le", "1\n1e39\n", "line 2: '1e39': too large");
    refuses("--to f32le --exact 0.5 0.1", "", "value 2: '0.1'");
    refuses("--to comp -9223372036854775808", "", "outside the range");
    refuses("--to 68881-packed 1e1000", "", "outside the range");
    refuses("--to fpa-packed 1e10000", "", "outside the range");
    refuses(
        "--to fpa-packed 1e1000000000000000000",
        "",
        "outside the range",
    );
    refuses(
        "--from 68881-packed 00000001a000000000000000",
        "",
        "above 9",
    );
    refuses(
        "--from fpa-packed-be 000001a00000000000000000",
        "",
        "above 9",
    );
    refuses("--from f64be 3ff0", "", "expected 8 bytes, found 2");
}

#[test]
fn refuses_options_that_would_do_nothing() {
    for arguments in [
        "--offset 4",
        "--count 1",
        "--hex-in",
        "--hex-out",
        "--to f32le --digits 3",
        "--from f32le --skip-lines 1",
    ] {
        refuses(arguments, "", "--");
    }
    refuses("--from f64le --stride 4", "", "less than the 8 bytes");
}
