//! Calls whose two sides may mean different things by `long double`, where no DWARF tells.

use super::loader::is_toolchains;
use super::report::{Finding, Topic, Verdict};
use super::usage::{Site, Usage};
use crate::build::Family;
use crate::code::registers::{FLOAT, Reg};
use crate::known::Known;
use crate::unit::{Role, Unit, readable};

/// PowerPC's `f2`. As a result, it can only be the low half of an IBM `long double`.
const F2: Reg = FLOAT + 2;

/// Judges a call that is right as far as the two conventions go.
pub fn check<'a>(
    caller: &Unit<'a>,
    callee: &Unit<'a>,
    site: &Site,
    usage: &Usage,
) -> Option<Finding> {
    let (name, units) = (site.callee.name, [caller, callee]);
    let is_settled =
        |unit: &&Unit| unit.build.long_double.is_some() || unit.source_of(name).is_some();
    let is_typed = units.iter().all(|unit| unit.source_of(name).is_some());
    if is_typed
        || callee.role != Role::Object
        || Known::named(name).is_some()
        || units.iter().any(|unit| is_toolchains(unit))
    {
        return None;
    }
    let (verdict, evidence) = match caller.build.family {
        Family::M68k if caller.long_double_size() != callee.long_double_size() => (
            Verdict::CannotTell,
            "it takes 12 bytes on the 68020 and 8 on ColdFire, and the prototype is not known",
        ),
        _ if units.iter().all(is_settled) || usage.is_unread => return None,
        Family::PowerPc if caller.build.is_64 => (
            Verdict::CannotTell,
            "no tag gives its format, and 64-bit PowerPC code is not read",
        ),
        Family::PowerPc if !usage.outputs.has(FLOAT + 1) && !usage.inputs.any.has(FLOAT + 1) => {
            return None;
        }
        Family::PowerPc if site.results.any.has(F2) && !usage.perhaps_outputs.has(F2) => (
            Verdict::Incompatible,
            "the caller reads f1 and f2 after the call, and the callee returns only f1",
        ),
        Family::PowerPc if site.set.has(F2) && !usage.inputs.perhaps.has(F2) => (
            Verdict::CannotTell,
            "the caller sets f1 and f2 for the call, and the callee reads only f1",
        ),
        _ => return None,
    };
    let function = readable(name);
    let summary = match verdict {
        Verdict::Incompatible => {
            format!("{caller} and {function} in {callee} disagree on long double")
        }
        _ => format!(
            "nothing shows whether {caller} and {function} in {callee} agree on long double"
        ),
    };
    let finding = Finding::new(verdict, Topic::Linking, &units, summary);
    Some(finding.symbol(name).because(evidence).fix("compile both for one CPU and with the same -mlong-double flag; with -g, their types can be compared"))
}
