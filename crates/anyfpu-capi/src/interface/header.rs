//! Writes `anyfpu.h`.

use core::ffi::c_void;

use super::{In, Out};

const TITLE_WIDTH: usize = 100;
const PROTOTYPE_WIDTH: usize = 120;

const OPENING: &str = "\
/* anyfpu: exact IEEE 754 arithmetic and floating-point units, for C99 and C++.
 *
 * There is no global state, and the host's floating-point modes and flags are neither obeyed nor
 * changed. Threads may call at the same time, each with its own environment or FPU.
 *
 * A null pointer or a value out of range is refused, and changes nothing. A function that gives a
 * status then gives an ANYFPU_ERROR. Any other gives false, null, or a value with all bits set, and
 * raises ANYFPU_FLAG_BAD_ARGUMENT if it has an environment.
 *
 * Generated from crates/anyfpu-capi. SPDX-License-Identifier: MIT OR Apache-2.0
 */
#ifndef ANYFPU_H
#define ANYFPU_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern \"C\" {
#endif
";

const CLOSING: &str = "\n#ifdef __cplusplus\n}\n#endif\n\n#endif\n";

/// How C writes a type.
pub trait Spelling {
    const NAME: &str = "";

    /// A declaration of `name` with this type.
    fn declare(name: &str) -> String {
        format!("{} {name}", Self::NAME)
    }
}

macro_rules! spellings {
    ($($type:ty: $name:literal),*) => {$(
        impl Spelling for $type {
            const NAME: &str = $name;
        }
    )*};
}

spellings!((): "void", c_void: "void", bool: "bool", usize: "size_t", crate::status::Char: "char");
spellings!(i8: "int8_t", i16: "int16_t", i32: "int32_t", i64: "int64_t");
spellings!(u8: "uint8_t", u16: "uint16_t", u32: "uint32_t", u64: "uint64_t");

macro_rules! pointers {
    ($($type:ty: $qualifier:literal),*) => {$(
        impl<T: Spelling> Spelling for $type {
            fn declare(name: &str) -> String {
                // A parameter shows the length of the array that it points to.
                let plain = T::declare(name);
                let pointer = if plain.ends_with(']') { plain } else { T::declare(&format!("*{name}")) };
                [$qualifier, &pointer].concat()
            }
        }
    )*};
}

pointers!(In<T>: "const ", *const T: "const ", Option<&T>: "const ");
pointers!(Out<T>: "", *mut T: "", Option<&mut T>: "");

impl<T: Spelling, const N: usize> Spelling for [T; N] {
    fn declare(name: &str) -> String {
        T::declare(&format!("{name}[{N}]"))
    }
}

/// The lines of a doc comment.
type Doc<'a> = &'a [&'a str];

#[derive(Default)]
pub struct Header(String);

impl Header {
    pub fn finish(self) -> String {
        [OPENING, &self.0, CLOSING].concat()
    }

    pub fn title(&mut self, title: &str) {
        self.0 += &format!(
            "\n/* {:=<1$} */\n",
            format!("==== {title} "),
            TITLE_WIDTH - 6
        );
    }

    /// Starts a paragraph. Items that have no comment join the one before.
    pub fn comment(&mut self, doc: Doc) {
        self.0 += &format!("\n/*{} */\n", doc.join("\n *"));
    }

    pub fn constants(&mut self, constants: &[(&str, u64, Doc)]) {
        let are_bits = constants.len() > 1;
        self.annotated(constants.iter().map(|&(name, value, doc)| match are_bits {
            true => (format!("#define ANYFPU_{name} {value:#x}u"), doc.concat()),
            false => (format!("#define ANYFPU_{name} {value}"), doc.concat()),
        }));
    }

    pub fn enumeration<T: Spelling, Repr: Spelling>(&mut self, constants: &[(&str, Doc)]) {
        let numbered = constants.iter().zip(0..);
        self.numbered::<T, Repr>(
            numbered
                .map(|(&(name, doc), n)| (name.into(), n, doc.concat()))
                .collect(),
        );
    }

    /// An integer type, and each constant's name, value and comment. The size of a C `enum` is the
    /// compiler's choice, so the type is not one.
    pub fn numbered<T: Spelling, Repr: Spelling>(&mut self, constants: Vec<(String, i32, String)>) {
        self.0 += &format!("typedef {};\nenum {{\n", Repr::declare(T::NAME));
        self.annotated(
            constants
                .iter()
                .map(|(name, value, doc)| (format!("    ANYFPU_{name} = {value},"), doc.clone())),
        );
        self.0 += "};\n";
    }

    pub fn structure<T: Spelling>(&mut self, fields: &[(String, Doc)]) {
        if fields.iter().all(|(_, doc)| doc.is_empty()) && fields.len() <= 2 {
            let fields = String::from_iter(fields.iter().map(|(field, _)| format!("{field}; ")));
            self.0 += &format!("typedef struct {0} {{ {fields}}} {0};\n", T::NAME);
            return;
        }
        self.0 += &format!("typedef struct {} {{\n", T::NAME);
        self.annotated(
            fields
                .iter()
                .map(|(field, doc)| (format!("    {field};"), doc.concat())),
        );
        self.0 += &format!("}} {};\n", T::NAME);
    }

    pub fn opaque<T: Spelling>(&mut self) {
        self.0 += &format!("typedef struct {0} {0};\n", T::NAME);
    }

    pub fn callback<T: Spelling, Result: Spelling>(&mut self, parameters: &[String]) {
        let start = Result::declare(&format!("(*{})", T::NAME));
        self.prototype(&format!("typedef {start}"), parameters);
    }

    pub fn function<Result: Spelling>(&mut self, name: &str, parameters: &[String]) {
        self.prototype(&Result::declare(name), parameters);
    }

    fn prototype(&mut self, start: &str, parameters: &[String]) {
        let mut line = format!("{start}(");
        for (index, parameter) in parameters.iter().enumerate() {
            if index > 0 && line.len() + parameter.len() + 4 > PROTOTYPE_WIDTH {
                self.0 += &format!("{line},\n");
                line = " ".repeat(4);
            } else if index > 0 {
                line += ", ";
            }
            line += parameter;
        }
        self.0 += &format!(
            "{line}{});\n",
            if parameters.is_empty() { "void" } else { "" }
        );
    }

    /// Lines with their comments in a column beside them.
    fn annotated(&mut self, lines: impl Iterator<Item = (String, String)> + Clone) {
        let column = lines.clone().map(|(line, _)| line.len()).max().unwrap_or(0);
        for (line, doc) in lines {
            self.0 += &match doc.is_empty() {
                true => format!("{line}\n"),
                false => format!("{line:column$} /*{doc} */\n"),
            };
        }
    }
}
