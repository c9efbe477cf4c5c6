//! Text and hex dumps, as people really have them.

use super::{convert, refuses};

#[test]
fn untidy_files_give_the_clean_result() {
    let utf16 = |to_bytes: fn(u16) -> [u8; 2]| {
        "\u{FEFF}1.5\r\n−250\r\n"
            .encode_utf16()
            .flat_map(to_bytes)
            .collect()
    };
    let texts = [
        "1.5\n-250",
        "\u{FEFF}1.5\r\n-250\r\n\u{1A}",
        "1.5\r-250\r",
        "\n  1.5\t\n \n\u{A0}−250\u{200B}\n\n",
        "\u{FEFF}# heading\n1.5 # one\n// two\n-250 ! three\n",
        "+0.15D+01\n-2.5q2\n",
        "0.15+001\n-2500.0–001\n",
        "\"1.5\",\n,,\n\"-250\";\n",
        "0x1.8p0\n-0xfap0\n",
    ];
    let files: [Vec<u8>; 3] = [
        utf16(u16::to_le_bytes),
        utf16(u16::to_be_bytes),
        b"# caf\xE9\n1.5\n-250\n".into(),
    ];
    for file in texts.map(Vec::from).into_iter().chain(files) {
        assert_eq!(
            convert("--to f16be --hex-out", &file),
            "3e 00 db d0",
            "{}",
            file.escape_ascii()
        );
    }
    assert_eq!(
        convert("", "-∞\n-1.#INF\nInfinity\n-nan(ind)\n"),
        "-inf -inf inf -NaN"
    );
}

#[test]
fn a_line_reads_the_same_after_an_untidy_one() {
    for line in ["1.", "+.5E-3", "-0X1.8P+1", "0x1dp0", "INF", "-sNaN(0x1f)"] {
        assert_eq!(
            convert("", format!("1D0\n{line}")),
            convert("", format!("1\n{line}"))
        );
    }
}

#[test]
fn ambiguity_names_the_line_and_the_fix() {
    refuses("", "1\r\n\r\n1,234\r\n", "line 3: '1,234': a comma may be");
    refuses("", "1\r\r1,5\r", "line 3: '1,5'");
    for line in ["1 234", "1'234", "1.5;2.5", "1.5\t-2"] {
        refuses("", line, "say which with --delimiter or --decimal-mark");
    }
    refuses("", "0x3f800000", "an integer or an encoding");
    for line in ["#N/A", "1.5#2", "--1", "1-2", "12%", "(5)", "1e", "value"] {
        refuses("", line, &format!("line 1: '{line}': not a number"));
    }
    refuses("", b"\0\0\x80\x3F", "not text");
    refuses("", "1\u{1B}[2J", r"'1\u{1b}[2J'");
}

#[test]
fn a_spreadsheet_error_is_not_a_comment() {
    for cell in ["#DIV/0!", "#NAME?", "#SPILL!", "#WERT!", "#¡VALOR!", "#NV"] {
        refuses("", format!("1\n{cell}\n2"), &format!("line 2: '{cell}'"));
        refuses("--delimiter tab", format!("1\t{cell}\t2"), "not a number");
    }
    refuses("", "#N/A\u{A0}", "not a number");
    assert_eq!(convert("", "#!/bin/sh\n#TODO\n#NVRAM\n# NO!\n####\n1"), "1");
}

#[test]
fn a_named_decimal_mark_allows_groups_of_three() {
    assert_eq!(
        convert("--decimal-mark comma", "1,5\n1.234\n-1 234 567,5e1\n,5"),
        "1.5 1234 -12345675 0.5"
    );
    assert_eq!(
        convert("--decimal-mark point", "1.5\n1,234\n1'234.5"),
        "1.5 1234 1234.5"
    );
    for line in ["1.5", "0.125", "1234.567", "1,2,3"] {
        refuses("--decimal-mark comma", line, "line 1");
    }
    refuses("--decimal-mark point", "1,5", "groups of three");
}

#[test]
fn tables() {
    assert_eq!(
        convert("--delimiter space", "  1.0D0 \t 2 # 9\n3\n"),
        "1 2 3"
    );
    assert_eq!(convert("--delimiter ,", "1,2,,\n,,,\n3, 4\n"), "1 2 3 4");
    let table = "name;value\n\"a;b\";1,5\n;\nc;\"2,5\"\n";
    assert_eq!(
        convert(
            "--delimiter ; --column 2 --skip-lines 1 --decimal-mark comma",
            table
        ),
        "1.5 2.5"
    );
    assert_eq!(
        convert(
            "--delimiter , --column 2",
            "\"no. #1, \"\"big\"\"\",1\n5\" pipe,2"
        ),
        "1 2"
    );
    refuses(
        "--delimiter , --column 1",
        "1,\"two\n3,lines\"",
        "a quote is not closed",
    );
    refuses(
        "--delimiter , --column 2",
        "#1042,3.5",
        "a comment or a row's number",
    );
    refuses("--delimiter ,", "1,,2", "line 1: the cell is empty");
    refuses(
        "--delimiter , --column 1",
        "1,a\n,b",
        "line 2: the cell is empty",
    );
    refuses(
        "--delimiter , --column 2",
        "a,1\nb",
        "line 2: there is no column 2",
    );
}

#[test]
fn a_column_needs_rows_of_one_length() {
    let comma = "--delimiter , --column 2";
    for (table, message) in [
        (
            "a,2\nb,1,5",
            "line 2: the count of cells is 3 here, but 2 on line 1",
        ),
        (
            "\na,1,5\nb,2",
            "line 3: the count of cells is 2 here, but 3 on line 2",
        ),
        (
            "a,2,x\nb,1,5,",
            "line 2: the count of cells is 4 here, but 3 on line 1",
        ),
    ] {
        refuses(comma, table, message);
    }
    assert_eq!(convert(comma, "a,1,\n,\nb,2,x # y,z\nc,3,\"x,y\""), "1 2 3");
    let space = "--delimiter space --column 2";
    refuses(space, "a 2\nb 1 234", "line 2: the count of cells is 3");
    assert_eq!(convert(space, " a  1 \nb\t2\nc 3 # x"), "1 2 3");
}

#[test]
fn very_long_lines() {
    assert_eq!(
        convert(
            "--to f32be --hex-out",
            format!("0.{}", "3".repeat(1_000_000))
        ),
        "3e aa aa ab"
    );
    assert_eq!(
        convert("", format!("1 # {}\n2", "x".repeat(9 << 20))),
        "1 2"
    );
    let row = "1234567,".repeat(700_000);
    assert_eq!(
        convert("--delimiter ,", &row),
        row.replace(',', " ").trim_end()
    );
    refuses("", format!("1\n{}", "1".repeat(5 << 20)), "line 2: '111");
    assert_eq!(
        convert("--from f64be --hex-in", "3ff0000000000000".repeat(300_000)),
        "1 ".repeat(300_000).trim_end()
    );
}

#[test]
fn hex_dumps() {
    for dump in [
        "3f800000 4023 2020\n40 49 00 00 # three\n c0,00,00,00,\r\n00000000",
        "00000000: 3f80 0000 4023 2020 4049 0000 c000 0000  ?...@#  @I......\n00000010: 0000 0000                                ....\n",
        "00000000  3f 80 00 00 40 23 20 20  40 49 00 00 c0 00 00 00  |?...@#  @I......|\n00000010  00 00 00 00                                       |....|\n00000014\n",
        "000000 3f 80 00 00 40 23 20 20 40 49 00 00 c0 00 00 00\n000010 00 00 00 00\n000014\n",
    ] {
        let bytes = "3f 80 00 00 40 23 20 20 40 49 00 00 c0 00 00 00 00 00 00 00";
        assert_eq!(
            convert("--from f32be --to f32be --hex-in --hex-out", dump),
            bytes
        );
    }
    // The characters are digits too.
    assert_eq!(
        convert(
            "--from f16be --to f16be --hex-in --hex-out",
            "00000000: 3132   12"
        ),
        "31 32"
    );
    assert_eq!(
        convert(
            "--from fpa-double --hex-in",
            "0x3ff00000, 0x00000000,\n0x4000000000000000"
        ),
        "1 2"
    );
    assert_eq!(convert("--from f32le 0x3f800000 0000803f", ""), "1 1");
    for (dump, message) in [
        ("000000 00 00\n*\n000020", "line 2: '*'"),
        (
            "0000000 00 00 00 00 00 00 00 00\n0000010",
            "expected the address 0x8",
        ),
        ("0000000 0000 3f80\n0000004", "words"),
        ("00000000: 3f800000   ...?", "hexadecimal digits"),
        (" 3f800000 40000000\n", "words"),
        ("3f80 000", "line 1: '000'"),
    ] {
        refuses("--from f32be --hex-in", dump, message);
    }
}
