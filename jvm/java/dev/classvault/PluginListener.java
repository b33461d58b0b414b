package dev.classvault;

/** Hears what happens to a host's plugins, on the thread where it happens. */
@FunctionalInterface
public interface PluginListener {
    /**
     * Takes an event. What this throws goes to the thread's uncaught exception handler, and changes
     * nothing for the host.
     *
     * @param event the event
     */
    void on(PluginEvent event);
}
