//! Bridges in C. Integers are passed alike under every convention, so a wrapper that has integers
//! on its soft side is right whichever convention it is compiled for.

use super::plan::{Planner, Reason};
use super::prototypes::Prototypes;
use super::symbols::uses;
use super::target::Library;
use super::{Action, Bridge, Error, Refusal, Request};
use crate::header::{Declarations, Item, Signature, Spelling};
use crate::placement::{Compiler, Convention, Placement};
use crate::types::{DataModel, Declared, Kind, Packing, Prototype, Type};

pub fn write(request: &Request, library: &Library, includes: &[String]) -> Result<Bridge, Error> {
    if library.target.swaps_words {
        return Err(Error::Request(
            "C wrappers cannot change the word order of doubles; make an archive".into(),
        ));
    }
    if let Some(name) = includes
        .iter()
        .find(|name| name.contains(|c: char| c.is_control() || "\"\\".contains(c)))
    {
        return Err(Error::Request(format!(
            "{name}: an #include line cannot hold this name"
        )));
    }
    let Prototypes {
        own: declared,
        files,
        ..
    } = Prototypes::read(request, library)?;
    let planner = Planner::new(request, &library.target);
    let soft = planner.integer_side();
    let writer = Writer {
        request,
        planner,
        soft,
        declared: &declared,
    };

    let mut text = String::from(match request.caller == soft {
        true => {
            "/* Written by anyfpu bridge. Compile it as the library is compiled. Code that passes floats\n   in core registers can call NAME_bits as if it were NAME. */\n\n"
        }
        false => {
            "/* Written by anyfpu bridge. Compile it as the caller is compiled, and call NAME_floats\n   in place of NAME, which takes floats in core registers. */\n\n"
        }
    });
    text.push_str("#include <stdint.h>\n#include <string.h>\n\n");
    text.extend(includes.iter().map(|name| format!("#include \"{name}\"\n")));

    let (uses, mut symbols, mut refusals) = (uses(library), Vec::new(), Vec::new());
    for item in &declared.items {
        let (Some(symbol), Some(signature)) = (&item.symbol, &item.signature) else {
            continue;
        };
        let is_wanted = match library.members.is_empty() {
            true => item.is_own,
            false => uses.get(symbol.as_bytes()).is_some_and(|it| it.is_defined),
        };
        let action = match &item.ty {
            _ if !is_wanted => continue,
            _ if request.hide.contains(symbol) => Ok(Action::Hidden),
            _ if request.leave.contains(symbol) || symbol.starts_with("__aeabi_") => {
                Ok(Action::Left)
            }
            Ok(Type {
                kind: Kind::Function(prototype),
                ..
            }) => writer.function(item, symbol, signature, prototype, &mut text),
            Ok(_) => continue,
            Err(unknown) => Err(unknown.clone()),
        };
        match action {
            Ok(action) => symbols.push((symbol.clone(), action)),
            Err(reason) => refusals.push(Refusal {
                symbol: symbol.clone(),
                reason,
            }),
        }
    }
    symbols.sort_by(|a, b| a.0.cmp(&b.0));
    match (refusals.is_empty(), symbols.is_empty()) {
        (false, _) => Err(Error::Refused(refusals)),
        (_, true) => Err(Error::Request(
            "the headers declare no function to wrap".into(),
        )),
        _ => Ok(Bridge {
            output: text.into(),
            inputs: files,
            symbols,
            callbacks: None,
        }),
    }
}

struct Writer<'a> {
    request: &'a Request,
    planner: Planner<'a>,
    /// The convention that has floats in core registers.
    soft: Convention,
    declared: &'a Declarations,
}

/// A parameter or a result, as the wrapper's two sides write it.
struct Value {
    floats: Spelling,
    /// `None` if both conventions pass it alike.
    bits: Option<Spelling>,
}

impl Value {
    fn declare(&self, as_bits: bool, name: &str) -> String {
        self.bits
            .as_ref()
            .filter(|_| as_bits)
            .unwrap_or(&self.floats)
            .declare(name)
    }
}

impl Writer<'_> {
    fn function(
        &self,
        item: &Item,
        symbol: &str,
        signature: &Signature,
        prototype: &Prototype,
        text: &mut String,
    ) -> Result<Action, Reason> {
        let call = self.declared.complete_call(prototype)?;
        let mut types = call.parameters.iter().chain([&call.result]);
        if let Some(hazard) = types.find_map(|ty| self.planner.hazard(ty, self.declared)) {
            return Err(format!(
                "it passes a pointer that leads to {hazard}; only an archive can bridge callbacks"
            ));
        }
        if self.planner.placements(&call)?.is_none() {
            return Ok(if call.is_variadic {
                Action::Left
            } else {
                Action::Unchanged
            });
        }
        if call.is_variadic {
            return Err("it is variadic, so no wrapper can pass its arguments on".into());
        }
        if !symbol
            .chars()
            .all(|c| c.is_alphanumeric() || "_.$".contains(c))
        {
            return Err("its assembler name is not plain".into());
        }
        let name = &item.name;
        text.push('\n');
        let result = self.value(
            &call.result,
            &signature.result,
            true,
            &format!("{name}_result"),
            text,
        )?;
        let mut parameters = Vec::new();
        for (index, (ty, (_, spelling))) in call
            .parameters
            .iter()
            .zip(&signature.parameters)
            .enumerate()
        {
            parameters.push(self.value(
                ty,
                spelling,
                false,
                &format!("{name}_arg{index}"),
                text,
            )?);
        }
        let declare = |as_bits, name: &str| {
            let list = parameters
                .iter()
                .enumerate()
                .map(|(index, it)| it.declare(as_bits, &format!("arg{index}")));
            let list = Vec::from_iter(list).join(", ");
            result.declare(
                as_bits,
                &format!("{name}({})", if list.is_empty() { "void" } else { &list }),
            )
        };
        let takes_bits = self.request.caller == self.soft;
        let (wrapper, called) = match takes_bits {
            // The brackets keep a macro of that name away.
            true => (declare(true, &format!("{name}_bits")), format!("({name})")),
            false => {
                *text += &format!(
                    "extern {} __asm__(\"{symbol}\");\n",
                    declare(true, &format!("{name}_bits"))
                );
                (
                    declare(false, &format!("{name}_floats")),
                    format!("{name}_bits"),
                )
            }
        };

        let (mut locals, mut steps, mut arguments) = (Vec::new(), Vec::new(), Vec::new());
        for (index, parameter) in parameters.iter().enumerate() {
            if parameter.bits.is_some() {
                locals.push(parameter.declare(!takes_bits, &format!("copy{index}")));
                steps.push(format!(
                    "memcpy(&copy{index}, &arg{index}, sizeof copy{index})"
                ));
            }
            arguments.push(format!(
                "{}{index}",
                if parameter.bits.is_some() {
                    "copy"
                } else {
                    "arg"
                }
            ));
        }
        let called = format!("{called}({})", arguments.join(", "));
        if result.bits.is_some() {
            locals.push(result.declare(takes_bits, "copy"));
            steps.push(format!(
                "{} = {called}",
                result.declare(!takes_bits, "result")
            ));
            steps.extend(["memcpy(&copy, &result, sizeof copy)", "return copy"].map(String::from));
        } else {
            steps.push(if call.result.kind == Kind::Void {
                called
            } else {
                format!("return {called}")
            });
        }
        let body = String::from_iter(
            locals
                .iter()
                .chain(&steps)
                .map(|line| format!("    {line};\n")),
        );
        *text += &format!("{wrapper};\n{wrapper}\n{{\n{body}}}\n");
        Ok(Action::Inward)
    }

    /// Finds integers that go where the soft side puts `ty`. A structure of them is defined in `text`.
    fn value(
        &self,
        ty: &Type,
        spelling: &Spelling,
        is_result: bool,
        tag: &str,
        text: &mut String,
    ) -> Result<Value, Reason> {
        let compiler = self.request.compiler.unwrap_or(Compiler::Gcc);
        let place = |ty: &Type, convention| {
            // The first parameter makes the second one's alignment show.
            let call = match is_result {
                true => Prototype::new(ty.clone(), Vec::new()),
                false => Prototype::new(Type::VOID, vec![Type::integer(4), ty.clone()]),
            };
            Placement::of(&call, convention, compiler)
        };
        if place(ty, self.request.caller) == place(ty, self.request.callee) {
            return Ok(Value {
                floats: spelling.clone(),
                bits: None,
            });
        }
        let model = DataModel::of(self.soft, compiler);
        let fits = |stand_in: &Type| {
            stand_in.size == ty.size && place(stand_in, self.soft) == place(ty, self.soft)
        };
        let words = |size| {
            let array = Type::array(
                model.scalar(Kind::Integer { signed: false }, size),
                Some(ty.size / size),
            );
            let member = Declared {
                name: "word".into(),
                ty: array,
                bits: None,
                packing: Packing::default(),
            };
            model.record(false, vec![member], Packing::default(), None)
        };
        let bits = if matches!(ty.size, 2 | 4 | 8) && fits(&Type::integer(ty.size)) {
            format!("uint{}_t", 8 * ty.size)
        } else {
            let size = [4, 8, 2].into_iter().find(|&size| fits(&words(size)));
            let size = size.ok_or("no integer type is passed as one of its vectors is")?;
            *text += &format!(
                "struct {tag} {{ uint{}_t word[{}]; }};\n",
                8 * size,
                ty.size / size
            );
            format!("struct {tag}")
        };
        Ok(Value {
            floats: spelling.unqualified(),
            bits: Some(Spelling::plain(bits)),
        })
    }
}
