//! The exceptions of a status register, and sets of them.

/// Defines `Exception` and `Exceptions` from rows of flag number, name and description, most urgent
/// first. `$register` is the module that has the register's `FLAGS` and `TRAPS_SHIFT`.
#[macro_export]
#[doc(hidden)]
macro_rules! exceptions {
    ($(#[$doc:meta])* $register:ident; $($exception:ident = $flag:literal, $name:literal, $description:literal;)*) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum Exception {
            $(#[doc = $description] $exception = $flag,)*
        }

        impl Exception {
            /// All of them, most urgent first.
            pub const ALL: [Self; [$($flag),*].len()] = [$(Self::$exception),*];

            /// Its cumulative flag in the status register.
            pub const fn flag(self) -> u32 {
                1 << self as u32
            }

            /// Its trap enable in the status register.
            pub const fn trap_enable(self) -> u32 {
                self.flag() << $register::TRAPS_SHIFT
            }
        }

        impl core::fmt::Display for Exception {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                f.pad(match self {
                    $(Self::$exception => $name,)*
                })
            }
        }

        /// A set of exceptions. It displays as their names, separated by spaces.
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
        pub struct Exceptions(u8);

        impl Exceptions {
            /// The empty set.
            pub const NONE: Self = Self(0);

            /// The exceptions whose cumulative flags are set in `bits`.
            pub const fn from_bits(bits: u32) -> Self {
                Self((bits & $register::FLAGS) as u8)
            }

            /// The set as cumulative flags.
            pub const fn bits(self) -> u32 {
                self.0 as u32
            }

            /// Whether the set is empty.
            pub const fn is_empty(self) -> bool {
                self.0 == 0
            }

            /// Whether the set holds `exception`.
            pub const fn contains(self, exception: Exception) -> bool {
                self.bits() & exception.flag() != 0
            }

            /// The members, most urgent first.
            pub fn iter(self) -> impl Iterator<Item = Exception> {
                Exception::ALL
                    .into_iter()
                    .filter(move |&exception| self.contains(exception))
            }
        }

        impl core::fmt::Display for Exceptions {
            fn fmt(&self, f: &mut core::fmt::Formatter<'_>) -> core::fmt::Result {
                for (index, exception) in self.iter().enumerate() {
                    write!(f, "{}{exception}", if index == 0 { "" } else { " " })?;
                }
                Ok(())
            }
        }
    };
}
