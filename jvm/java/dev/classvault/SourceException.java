package dev.classvault;

import java.io.IOException;
import java.io.UncheckedIOException;

/**
 * Why a loader gave no class or resource. It is the cause of the {@link SecurityException} for a
 * refusal, of the {@link UncheckedIOException} for an outage, and of the {@link
 * IllegalArgumentException} for an unusable setting. A method that may throw an {@link IOException}
 * throws an outage as it is.
 */
public final class SourceException extends IOException {
    private static final long serialVersionUID = 1;

    /** A name, since initialising the enum at the end of a stack could fail for good. */
    private final String reason;

    /** Rust makes these. */
    private SourceException(String reason, String message) {
        super(message);
        this.reason = reason;
    }

    /**
     * Tells what went wrong.
     *
     * @return the reason, in the same terms as for a plugin
     */
    public PluginException.Reason reason() {
        return PluginException.Reason.valueOf(reason);
    }

    /** Rust throws this. */
    private RuntimeException unchecked() {
        if (reason.equals("UNAVAILABLE")) {
            return new UncheckedIOException(getMessage(), this);
        }
        if (reason.equals("USAGE")) {
            return new IllegalArgumentException(getMessage(), this);
        }
        return new SecurityException(getMessage(), this);
    }
}
