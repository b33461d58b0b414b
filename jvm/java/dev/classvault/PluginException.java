package dev.classvault;

/**
 * Why a plugin was not loaded, updated, unloaded or instantiated. The message names the source, the
 * cause and the remedy. Whatever was serving before is still serving.
 */
public final class PluginException extends RuntimeException {
    private static final long serialVersionUID = 1;

    /** What went wrong, for programs to act on. */
    public enum Reason {
        /** A setting, a file of keys or certificates, or the request itself is unusable. */
        USAGE,
        /** A file cannot be read or a server cannot be reached. Trying again may help. */
        UNAVAILABLE,
        /** The signer is not trusted for it, or is not the one who signed the running plugin. */
        UNTRUSTED,
        /** It does not match its signature or its format, or is past a limit. */
        DAMAGED,
        /** No key or passphrase opens it. */
        WRONG_KEY,
        /** It is older than a release already seen, or has expired. */
        STALE,
        /** It has a class that may not be defined in its package. */
        PROHIBITED,
        /** Its imports cannot be wired, or its services do not link. */
        UNFIT,
        /** Its own code threw the {@linkplain PluginException#getCause cause}. */
        THREW,
        /** Its {@code start} or {@code stop} did not return within the time limit. */
        TIMED_OUT
    }

    /** What went wrong. */
    private final Reason reason;

    /** Rust makes these. */
    PluginException(String reason, String message, Throwable cause) {
        super(message, cause);
        this.reason = Reason.valueOf(reason);
    }

    /**
     * Tells what went wrong.
     *
     * @return the reason
     */
    public Reason reason() {
        return reason;
    }
}
