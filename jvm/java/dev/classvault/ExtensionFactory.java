package dev.classvault;

/**
 * Makes the plugins' providers in place of their constructors, as a framework that injects them
 * does. Both methods run with the plugin's loader as the context class loader.
 */
@FunctionalInterface
public interface ExtensionFactory {
    /**
     * Makes a provider. It is called at most once for each class of a generation.
     *
     * @param type the provider's class
     * @param context the generation's context, which is the same object in every call
     * @return an instance of that class
     * @throws Exception to refuse the load or update
     */
    Object create(Class<?> type, PluginContext context) throws Exception;

    /**
     * Lets go of a generation that has stopped or failed to start, so that it can be collected.
     *
     * @param context the generation's context
     * @throws Exception which is reported to the host's listeners
     */
    default void release(PluginContext context) throws Exception {}
}
