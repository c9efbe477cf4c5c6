//! What a function does with registers, once the functions that it calls are taken into account.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;
use std::rc::Rc;

use object::elf;

use super::layout::{Layout, Layouts};
use super::loader::is_toolchains;
use super::scope::{Definition, Scope};
use crate::build::{Family, Passing};
use crate::code::registers::{Reg, Regs, Roles, X87};
use crate::code::step::{Place, Target, Use, Value};
use crate::code::summary::{Summary, Uses};
use crate::known::Known;
use crate::placement::Compiler;
use crate::unit::{Role, Unit};

/// Calls that nest deeper are taken as unknown, which bounds the stack.
const MAX_DEPTH: usize = 200;

/// What a call reaches.
#[derive(Clone, Copy, Debug, Default)]
pub struct Callee<'a> {
    /// Empty if it has none.
    pub name: &'a [u8],
    /// The unit that defines it.
    pub unit: Option<usize>,
    /// Its code there, unless the loader picks that.
    pub function: Option<usize>,
    /// Whether the caller names it by a symbol, and so knew nothing of its code.
    pub is_named: bool,
}

/// What a function takes and gives.
#[derive(Clone, Debug, Default)]
pub struct Usage {
    pub inputs: Uses,
    /// The result registers that it writes for its caller alone.
    pub outputs: Regs,
    /// Those that hold a callee's outputs.
    pub relayed: Regs,
    /// All that can hold something new when it returns.
    pub perhaps_outputs: Regs,
    /// The core registers among the outputs that hold floating-point values, and those that surely hold integers.
    pub float_outputs: Regs,
    pub integer_outputs: Regs,
    pub clobbers: Regs,
    pub returns: bool,
    pub is_variadic: bool,
    /// Whether neither its code nor its prototype is known.
    pub is_unread: bool,
    /// The arguments that it calls as functions.
    pub calls_through: Regs,
}

/// What a caller does at one call.
#[derive(Clone, Debug, Default)]
pub struct Site<'a> {
    pub place: Place,
    pub callee: Callee<'a>,
    /// The argument registers that it writes for this call alone.
    pub set: Regs,
    /// All that hold a value that it made, or that an earlier callee returned.
    pub written: Regs,
    /// Those that hold the caller's own arguments, if it has them.
    pub forwarded: Regs,
    /// Those that an earlier call has left with nothing.
    pub missing: Regs,
    pub floats: Regs,
    pub integers: Regs,
    pub results: Uses,
    /// Whether the caller may return the result as its own, untouched.
    pub relays: bool,
    /// Whether the caller and the callee are in one file, but came from different objects.
    pub is_merged: bool,
}

impl Usage {
    pub fn unknown(roles: &Roles) -> Self {
        Self {
            inputs: Uses {
                perhaps: roles.arguments,
                ..Uses::default()
            },
            perhaps_outputs: roles.results,
            clobbers: roles.scratch,
            returns: true,
            is_unread: true,
            ..Self::default()
        }
    }

    fn of_layout(layout: &Layout, roles: &Roles) -> Self {
        let Layout {
            inputs,
            float_inputs,
            outputs,
            ..
        } = *layout;
        let floats = if layout.has_float_result {
            outputs
        } else {
            Regs::NONE
        };
        Self {
            inputs: Uses {
                any: inputs,
                float: float_inputs,
                integer: inputs - float_inputs,
                perhaps: inputs,
            },
            outputs,
            perhaps_outputs: outputs,
            float_outputs: floats.core(),
            integer_outputs: outputs - floats,
            is_unread: false,
            ..Self::unknown(roles)
        }
    }

    /// Whether it surely takes or gives a value in the FPU's registers.
    pub fn shows_float_registers(&self) -> bool {
        (self.inputs.any | self.outputs).float().any()
    }
}

/// A unit, and a function in it.
pub type Function = (usize, usize);

/// A function's usage, and its calls.
pub type Analysis<'a> = (Usage, Vec<Site<'a>>);

pub struct Usages<'a, 'b> {
    pub scope: &'b Scope<'a>,
    /// `None` while a function is being worked out.
    done: RefCell<HashMap<Function, Option<Rc<Analysis<'a>>>>>,
    callees: RefCell<HashMap<(usize, Target), Callee<'a>>>,
    depth: Cell<usize>,
}

impl<'a, 'b> Usages<'a, 'b> {
    pub fn new(scope: &'b Scope<'a>) -> Self {
        Self {
            scope,
            done: RefCell::default(),
            callees: RefCell::default(),
            depth: Cell::new(0),
        }
    }

    pub fn defined(&self, (unit, symbol): Definition<'a>) -> Callee<'a> {
        let code = self.scope.units[unit]
            .code()
            .filter(|_| symbol.kind != elf::STT_GNU_IFUNC);
        let function = code.and_then(|code| code.function_at(code.place_of(symbol)?));
        Callee {
            name: symbol.name,
            unit: Some(unit),
            function,
            is_named: true,
        }
    }

    /// What a call from `unit` reaches, past any PLT entry or veneer.
    pub fn callee(&self, unit: usize, target: Target) -> Callee<'a> {
        if let Some(&callee) = self.callees.borrow().get(&(unit, target)) {
            return callee;
        }
        let callee = self.find_callee(unit, target).unwrap_or_default();
        self.callees.borrow_mut().insert((unit, target), callee);
        callee
    }

    fn find_callee(&self, unit: usize, mut target: Target) -> Option<Callee<'a>> {
        let code = self.scope.units[unit].code()?;
        for _ in 0..4 {
            let place = match target {
                Target::Place(place) => place,
                Target::Symbol(index) => {
                    let symbol = code.symbol(index)?;
                    let is_own = symbol.is_defined && code.is_object() && !symbol.is_weak()
                        || !symbol.is_global();
                    let definition = if is_own {
                        Some((unit, symbol))
                    } else {
                        self.scope.resolve(symbol)
                    };
                    let undefined = Callee {
                        name: symbol.name,
                        is_named: true,
                        ..Callee::default()
                    };
                    return Some(
                        definition.map_or(undefined, |definition| self.defined(definition)),
                    );
                }
                _ => return None,
            };
            let function = code.function_at(place);
            let name = function.map_or(&[][..], |function| code.functions[function].name);
            let may_be_stub = !code.is_object()
                && (name.is_empty()
                    || name.ends_with(b"_veneer")
                    || name.ends_with(b"_from_thumb")
                    || name.ends_with(b"_from_arm"));
            match may_be_stub.then(|| code.stub_target(place)).flatten() {
                Some(next) => target = next,
                None => {
                    return Some(Callee {
                        name,
                        unit: Some(unit),
                        function: Some(function?),
                        is_named: false,
                    });
                }
            }
        }
        None
    }

    /// The usage of what `caller` calls. The names of known functions stand in for code that is not there.
    pub fn of_callee(&self, caller: &Unit, callee: Callee<'a>, roles: &Roles) -> Usage {
        let known = Known::named(callee.name);
        let is_library = callee.unit.is_none_or(|unit| {
            self.scope.units[unit].role == Role::Library || is_toolchains(self.scope.units[unit])
        }) && callee.is_named;
        if known.is_some_and(|known| is_library && !known.has_floats() && !known.is_helper) {
            let inputs = Uses {
                perhaps: roles.arguments.core(),
                ..Uses::default()
            };
            let results = roles.results.core() - Regs::one(X87);
            return Usage {
                inputs,
                perhaps_outputs: results,
                integer_outputs: results,
                is_variadic: true,
                is_unread: false,
                ..Usage::unknown(roles)
            };
        }
        let read = callee
            .unit
            .zip(callee.function)
            .and_then(|(unit, function)| self.analyse(unit, function))
            .map(|it| it.0.clone());
        let by_name = || {
            let (known, build) = (known?, &caller.build);
            let passing = match &read {
                _ if build.family == Family::X86 => {
                    return known.has_quads().then(|| Usage {
                        perhaps_outputs: roles.results.float(),
                        ..Usage::unknown(roles)
                    });
                }
                Some(usage)
                    if usage.shows_float_registers()
                        || !known.is_helper
                        || build.family == Family::PowerPc =>
                {
                    return None;
                }
                Some(_) => Passing::Core,
                None if known.is_helper && build.family == Family::Arm && !build.is_old_abi => {
                    Passing::Core
                }
                None => caller.passing()?.0,
            };
            let layouts = Layouts::of(
                &known.prototype(caller.long_double_size()),
                build,
                Compiler::Gcc,
            )?;
            Some(Usage::of_layout(layouts.under(passing), roles))
        };
        by_name().or(read).unwrap_or_else(|| Usage::unknown(roles))
    }

    /// `None` for a function that is calling itself.
    pub fn analyse(&self, unit: usize, function: usize) -> Option<Rc<Analysis<'a>>> {
        if let Some(known) = self.done.borrow().get(&(unit, function)) {
            return known.clone();
        }
        let owner = self.scope.units[unit];
        let (summary, roles) = (
            owner
                .summary(function)
                .filter(|_| self.depth.get() < MAX_DEPTH)?,
            owner.code()?.roles,
        );
        self.done.borrow_mut().insert((unit, function), None);
        self.depth.set(self.depth.get() + 1);
        let callees = Vec::from_iter(
            summary
                .calls
                .iter()
                .map(|call| self.callee(unit, call.target)),
        );
        let usages = Vec::from_iter(
            callees
                .iter()
                .map(|&callee| self.of_callee(owner, callee, roles)),
        );
        self.depth.set(self.depth.get() - 1);
        let passing = owner
            .passing()
            .filter(|_| owner.role == Role::Object)
            .map(|it| it.0);
        let mut analysis = Tracer::new(summary, &usages, roles).run(callees, passing);
        let origin = |function: usize| owner.code()?.functions[function].origin;
        for site in analysis
            .1
            .iter_mut()
            .filter(|site| site.callee.unit == Some(unit))
        {
            let origins = origin(function).zip(site.callee.function.and_then(origin));
            site.is_merged = origins.is_some_and(|(own, other)| own != other);
        }
        let analysis = Rc::new(analysis);
        self.done
            .borrow_mut()
            .insert((unit, function), Some(analysis.clone()));
        Some(analysis)
    }
}

/// Follows one function's values into and out of its callees.
struct Tracer<'c> {
    summary: &'c Summary,
    callees: &'c [Usage],
    roles: &'c Roles,
    usage: Usage,
    results: Vec<Uses>,
    relays: Vec<bool>,
}

impl<'c> Tracer<'c> {
    fn new(summary: &'c Summary, callees: &'c [Usage], roles: &'c Roles) -> Self {
        let clobbers = callees
            .iter()
            .fold(summary.written, |regs, callee| regs | callee.clobbers);
        let usage = Usage {
            inputs: summary.inputs,
            clobbers,
            is_variadic: summary.is_variadic,
            ..Usage::default()
        };
        let results = summary.calls.iter().map(|call| call.results).collect();
        Self {
            summary,
            callees,
            roles,
            usage,
            results,
            relays: vec![false; callees.len()],
        }
    }

    fn passed(&self, call: usize, reg: Reg) -> Option<Value> {
        let arguments = self.roles.arguments;
        arguments
            .has(reg)
            .then(|| self.summary.calls[call].arguments.values[arguments.rank(reg)])
    }

    /// Looks back past the calls that leave a register alone.
    fn origin(&self, mut value: Value) -> Value {
        while let Value::Result(reg, call) = value
            && !self.callees[call as usize].clobbers.has(reg)
            && let Some(earlier) = self.passed(call as usize, reg)
        {
            value = earlier;
        }
        value
    }

    fn note(&mut self, value: Value, usage: Option<Use>) {
        match value {
            Value::Entry(reg) => self.usage.inputs.add(reg, usage),
            Value::PerhapsEntry(reg) => self.usage.inputs.add(reg, None),
            Value::Result(reg, call) => self.results[call as usize].add(reg, usage),
            _ => {}
        }
    }

    fn is_float(&self, value: Value) -> bool {
        match value {
            Value::Result(reg, call) => self.callees[call as usize].float_outputs.has(reg),
            _ => value == Value::Float,
        }
    }

    fn is_integer(&self, value: Value) -> bool {
        match value {
            Value::Result(reg, call) => self.callees[call as usize].integer_outputs.has(reg),
            // The top of any float but a tiny one or a NaN is larger.
            Value::Constant(value) => (value as i32).unsigned_abs() < 1 << 23,
            _ => matches!(value, Value::Integer | Value::Symbol(_) | Value::Stack(_)),
        }
    }

    fn add_exits(&mut self) {
        let mut integers = self.roles.results.core();
        for exit in &self.summary.exits {
            let callee_of = |value| match value {
                Value::Result(_, call) => Some(call as usize),
                _ => None,
            };
            let last_call = callee_of(exit.values[0]).filter(|&call| {
                exit.values
                    .iter()
                    .all(|&value| callee_of(value) == Some(call))
            });
            if last_call.is_some_and(|call| !self.callees[call].returns) {
                continue;
            }
            last_call
                .into_iter()
                .for_each(|call| self.relays[call] = true);
            self.usage.returns = true;
            self.usage.outputs |= exit.set;
            for (reg, &value) in self.roles.results.iter().zip(&exit.values) {
                let (origin, is_set) = (self.origin(value), exit.set.has(reg));
                if is_set && Regs::FLOAT.has(reg) {
                    self.note(value, Some(Use::Float));
                }
                let (is_new, is_relayed) = match origin {
                    Value::Result(own, call) if !is_set => {
                        let callee = &self.callees[call as usize];
                        (
                            callee.perhaps_outputs.has(own),
                            (callee.outputs | callee.relayed).has(own)
                                && !self.summary.calls[call as usize].results.any.has(own),
                        )
                    }
                    _ => (origin != Value::Entry(reg), false),
                };
                let is_float =
                    (is_set || is_relayed) && self.is_float(origin) && Regs::CORE.has(reg);
                for (holds, regs) in [
                    (is_new, &mut self.usage.perhaps_outputs),
                    (is_relayed, &mut self.usage.relayed),
                    (is_float, &mut self.usage.float_outputs),
                ] {
                    *regs |= if holds { Regs::one(reg) } else { Regs::NONE };
                }
                if !self.is_integer(origin) {
                    integers -= Regs::one(reg);
                }
            }
        }
        self.usage.integer_outputs = integers;
        self.usage.perhaps_outputs |= self.usage.outputs | self.usage.relayed;
    }

    /// Whether code of this convention could mean to hand on `origin`, which it left lying in `reg`.
    /// If not, a callee that reads it says nothing of where it came from.
    fn may_hand_on(&self, passing: Option<Passing>, reg: Reg, origin: Value) -> bool {
        match (passing, origin) {
            (Some(Passing::Core), Value::Entry(own) | Value::Result(own, _)) => {
                own != reg || !Regs::FLOAT.has(reg)
            }
            (Some(Passing::Float), Value::Result(own, call))
                if own == reg && Regs::CORE.has(reg) =>
            {
                self.callees[call as usize].outputs.float().is_empty()
            }
            _ => true,
        }
    }

    fn run<'a>(mut self, callees: Vec<Callee<'a>>, passing: Option<Passing>) -> Analysis<'a> {
        self.add_exits();
        let mut sites = Vec::with_capacity(callees.len());
        for (index, callee) in callees.into_iter().enumerate().rev() {
            let (call, usage) = (&self.summary.calls[index], &self.callees[index]);
            let (place, set, results, relays) = (
                call.place,
                call.arguments.set,
                self.results[index],
                self.relays[index],
            );
            let mut site = Site {
                place,
                callee,
                set,
                results,
                relays,
                ..Site::default()
            };
            for (reg, &value) in self.roles.arguments.iter().zip(&call.arguments.values) {
                let (origin, is_fpus) = (self.origin(value), Regs::FLOAT.has(reg));
                if usage.inputs.perhaps.has(reg) && self.may_hand_on(passing, reg, origin) {
                    self.note(
                        value,
                        usage
                            .inputs
                            .of(reg)
                            .map(|usage| if is_fpus { Use::Float } else { usage }),
                    );
                }
                if results.perhaps.has(reg) && !usage.clobbers.has(reg) {
                    self.note(value, results.of(reg));
                }
                if let (true, Value::Entry(own)) = (usage.calls_through.has(reg), origin) {
                    self.usage.calls_through.add(own);
                }
                match origin {
                    Value::Entry(own) if own == reg && !set.has(reg) => site.forwarded.add(reg),
                    Value::Result(own, call) if own == reg && !set.has(reg) => {
                        let earlier = &self.callees[call as usize];
                        match (earlier.outputs | earlier.relayed).has(reg) {
                            true => site.written.add(reg),
                            false if !earlier.perhaps_outputs.has(reg) => site.missing.add(reg),
                            false => {}
                        }
                    }
                    _ => site.written.add(reg),
                }
                site.floats |= if self.is_float(origin) {
                    Regs::one(reg)
                } else {
                    Regs::NONE
                };
                site.integers |= if self.is_integer(origin) {
                    Regs::one(reg)
                } else {
                    Regs::NONE
                };
            }
            if let Some(Value::Entry(reg)) = call.pointer.map(|pointer| self.origin(pointer)) {
                self.usage.calls_through.add(reg);
            }
            sites.push(site);
        }
        sites.reverse();
        let inputs = &mut self.usage.inputs;
        inputs.any &= self.roles.arguments;
        inputs.perhaps &= self.roles.arguments;
        if self.roles.variadics_save_floats
            && self
                .roles
                .arguments
                .float()
                .highest()
                .is_some_and(|last| inputs.any.has(last))
        {
            inputs.any -= Regs::FLOAT - inputs.float;
        }
        (self.usage, sites)
    }
}
