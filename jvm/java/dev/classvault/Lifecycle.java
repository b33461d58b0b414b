package dev.classvault;

/**
 * Work that a plugin does when it starts and stops. Name the class in {@code
 * META-INF/services/dev.classvault.Lifecycle}. If it provides other services too, one instance
 * serves them all. The methods run with the plugin's loader as the context class loader.
 */
public interface Lifecycle {
    /**
     * Runs before the plugin gets any call, and in an update while the old generation still serves.
     *
     * @throws Exception to refuse the load or update
     */
    default void start() throws Exception {}

    /**
     * Starts with what the host gives. The host calls this one, which by default calls the other.
     *
     * @param context the plugin's settings, the host's services and a folder for data
     * @throws Exception to refuse the load or update
     */
    default void start(PluginContext context) throws Exception {
        start();
    }

    /**
     * Runs once the last {@link Plugin#call} on this generation has ended and its dependents
     * have stopped. End its threads and undo its registrations here, or it cannot be collected.
     *
     * @throws Exception which is reported to the host's listeners
     */
    default void stop() throws Exception {}
}
