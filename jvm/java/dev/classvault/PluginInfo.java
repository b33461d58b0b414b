package dev.classvault;

import java.net.URI;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** One generation of a plugin, as it was at one instant. It keeps nothing alive. */
public final class PluginInfo {
    /** Where a generation is in its life. */
    public enum State {
        /** It is being checked or started. */
        STARTING,
        /** It gets the calls. */
        SERVING,
        /** It gets no new calls, and waits for its last one or for its dependents. */
        DRAINING,
        /** It is out of service. */
        STOPPED,
        /** The release was not put into service. */
        REFUSED
    }

    /** In the order in which Rust's {@code PluginInfo::fields} writes them. */
    private final String[] fields;

    PluginInfo(String[] fields) {
        this.fields = fields;
    }

    static List<PluginInfo> all(Object[] rows) {
        List<PluginInfo> all = new ArrayList<>();
        for (Object row : rows) {
            all.add(new PluginInfo((String[]) row));
        }
        return all;
    }

    /**
     * Names the plugin.
     *
     * @return its name
     */
    public String name() {
        return fields[0];
    }

    /**
     * Gives its place among the plugin's generations.
     *
     * @return a number from 1, or 0 for a release that was refused
     */
    public long generation() {
        return Long.parseLong(fields[1]);
    }

    /**
     * Tells where it was in its life.
     *
     * @return the state
     */
    public State state() {
        return State.valueOf(fields[2]);
    }

    /**
     * Tells where it came from.
     *
     * @return the location, without credentials or a query
     */
    public URI location() {
        return URI.create(fields[3]);
    }

    /**
     * Gives the version.
     *
     * @return the one in its manifest or of its Maven project, or null
     */
    public String version() {
        return fields[4];
    }

    /**
     * Gives the number of the release.
     *
     * @return a vault's serial, or null
     */
    public Long serial() {
        return fields[5] == null ? null : Long.valueOf(Long.parseUnsignedLong(fields[5]));
    }

    /**
     * Tells who signed it.
     *
     * @return the subject of the signer's certificate, or null
     */
    public String signer() {
        return fields[6];
    }

    /**
     * Identifies the signer.
     *
     * @return the SHA-256 fingerprint of its certificate, or null
     */
    public String signerFingerprint() {
        return fields[7];
    }

    /**
     * Tells when hosts stop loading it. One that is serving goes on.
     *
     * @return a vault's expiry, or null
     */
    public Instant expiry() {
        return fields[8] == null ? null : Instant.parse(fields[8]);
    }

    /** Gives a text such as {@code greeter#3}. */
    @Override
    public String toString() {
        return fields[0] + "#" + fields[1];
    }
}
