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
        /** {@link Lifecycle#stop} threw or ran out of time. The generation is out of service. */
        STOP_FAILED
    }

    /** What set it off. */
    public enum Cause {
        /** The program called a method of the host or the plugin. */
        REQUEST,
        /** A watch found a release. */
        WATCH,
        /** A watch tried again a release whose start had failed. */
        RETRY,
        /** A plugin that it depends on was swapped. */
        DEPENDENCY,
        /** The host was closed. */
        CLOSE
    }

    private final Kind kind;
    private final Cause cause;
    private final String subject;
    private final Plugin plugin;
    private final PluginInfo info;
    private final PluginException failure;

    PluginEvent(
            Kind kind,
            Cause cause,
            String subject,
            Plugin plugin,
            PluginInfo info,
            PluginException failure) {
        this.kind = kind;
        this.cause = cause;
        this.subject = subject;
        this.plugin = plugin;
        this.info = info;
        this.failure = failure;
    }

    /**
     * Tells what set it off.
     *
     * @return the cause
     */
    public Cause cause() {
        return cause;
    }

    /**
     * Gives the plugin, which may not be loaded.
     *
     * @return the plugin, or null if a release was refused before it had a name
     */
    public Plugin plugin() {
        return plugin;
    }

    /**
     * Describes the generation or the refused release.
     *
     * @return the description, or null if a release was refused before it was verified
     */
    public PluginInfo info() {
        return info;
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
