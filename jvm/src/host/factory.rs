use jni::Env;
use jni::errors::Result;
use jni::objects::{JClass, JObject};

/// Makes the plugins' providers in place of their constructors. Both methods run with the plugin's
/// loader as the context class loader, and get the generation's `dev.classvault.PluginContext`.
pub trait ExtensionFactory: Send + Sync {
    /// Makes an instance of a provider's class, at most once in a generation. An error refuses the
    /// load or update.
    fn create<'local>(
        &self,
        env: &mut Env<'local>,
        class: &JClass<'local>,
        context: &JObject<'local>,
    ) -> Result<JObject<'local>>;

    /// Lets go of a generation that has stopped or failed to start, so that it can be collected.
    fn release(&self, _env: &mut Env<'_>, _context: &JObject<'_>) -> Result<()> {
        Ok(())
    }
}
