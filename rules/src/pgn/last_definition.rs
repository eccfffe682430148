//! Keeps the variant of a `Definition` tag compiled from one game to the next.

use std::sync::{Arc, Mutex, PoisonError};

use crate::{Variant, VariantError};

/// The last `Definition` tag of a file that was compiled. Its games mostly share one.
#[derive(Clone, Debug, Default)]
pub(super) struct LastDefinition(Arc<Mutex<Option<CompiledDefinition>>>);

#[derive(Debug)]
struct CompiledDefinition {
    text: String,
    variant: Variant,
}

impl LastDefinition {
    pub fn compile(&self, text: &str) -> Result<Variant, VariantError> {
        let mut last = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = last.as_ref().filter(|known| known.text == text) {
            return Ok(known.variant.clone());
        }
        let variant = Variant::from_inline_definition(text)?;
        *last = Some(CompiledDefinition { text: text.into(), variant: variant.clone() });
        Ok(variant)
    }
}
