//! A search's constants, declared once with their ranges, so that a match can set them by name and
//! SPSA can tune them.
//!
//! The `tunable!` macro declares the struct, its defaults, and a [`Parameter`] for each constant.

use std::collections::BTreeMap;

/// One constant of the struct `T`.
#[derive(Debug)]
pub struct Parameter<T> {
    pub name: &'static str,
    pub least: f32,
    pub most: f32,
    /// A change that should move the strength by a few Elo. SPSA probes this far to either side.
    /// A switch has a step of 0, so that SPSA leaves it as it is.
    pub step: f32,
    pub field: fn(&mut T) -> &mut f32,
}

/// A struct that the `tunable!` macro has declared.
pub trait Tunable: Copy + Default + 'static {
    const PARAMETERS: &[Parameter<Self>];

    fn parameter(name: &str) -> Option<&'static Parameter<Self>> {
        Self::PARAMETERS.iter().find(|parameter| parameter.name == name)
    }

    /// Each constant's value, by its name.
    fn values(mut self) -> BTreeMap<&'static str, f32> {
        let value = |parameter: &Parameter<Self>| (parameter.name, *(parameter.field)(&mut self));
        Self::PARAMETERS.iter().map(value).collect()
    }
}

/// Declares a struct of `f32` constants, each as `name = default, least..=most, step size;`. Fields
/// that are not for tuning follow in a block of their own.
macro_rules! tunable {
    (
        $(#[$about:meta])*
        pub struct $name:ident {
            $(
                $(#[$doc:meta])*
                $field:ident = $default:literal, $least:literal..=$most:literal, step $step:literal;
            )*
        }
        $(fixed { $($(#[$fixed_doc:meta])* $fixed:ident: $kind:ty = $value:expr;)* })?
    ) => {
        $(#[$about])*
        #[derive(Clone, Copy, Debug, PartialEq)]
        pub struct $name {
            $($(#[$doc])* pub $field: f32,)*
            $($($(#[$fixed_doc])* pub $fixed: $kind,)*)?
        }

        impl Default for $name {
            fn default() -> Self {
                $name { $($field: $default,)* $($($fixed: $value,)*)? }
            }
        }

        impl $crate::Tunable for $name {
            const PARAMETERS: &[$crate::Parameter<Self>] = &[$($crate::Parameter {
                name: stringify!($field),
                least: $least,
                most: $most,
                step: $step,
                field: |settings| &mut settings.$field,
            },)*];
        }
    };
}
pub(crate) use tunable;
