package dev.classvault;

/** Something that happened to a plugin. */
public final class PluginEvent {
    /** What happened. */
    public enum Kind {
        /** A plugin's first generation is serving. */
        LOADED,
        /** A new generation is serving, for an update of the plugin or of one that it imports. */
        SWAPPED,
        /** The plugin is gone from the host. */
        UNLOADED,
        /** A load or update was refused or failed, and nothing has changed. */
        REFUSED,
        /** {@link Lifecycle#stop} threw. The generation is out of service all the same. */
        STOP_FAILED
    }

    private final Kind kind;
    private final String subject;
    private final PluginException failure;

    PluginEvent(Kind kind, String subject, PluginException failure) {
        this.kind = kind;
        this.subject = subject;
        this.failure = failure;
    }

    /**
     * Tells what happened.
     *
     * @return the kind of event
     */
    public Kind kind() {
        return kind;
    }

    /**
     * Tells to what it happened.
     *
     * @return the plugin's name, or the location of one that was refused before it had a name
     */
    public String subject() {
        return subject;
    }

    /**
     * Tells why it went wrong.
     *
     * @return the failure for {@link Kind#REFUSED} and {@link Kind#STOP_FAILED}, and otherwise null
     */
    public PluginException failure() {
        return failure;
    }

    @Override
    public String toString() {
        return kind + " " + (failure == null ? subject : failure.getMessage());
    }
}
