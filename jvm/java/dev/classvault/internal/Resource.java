package dev.classvault.internal;

import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** An entry of one of a mount's roots. Rust makes these. */
final class Resource {
    final int root;
    final String path;
    /** The path as a URL writes it; null unless the loader found it. */
    final String escaped;

    final long size;
    private final long millis;
    private final boolean isLocalTime;

    Resource(int root, String path, String escaped, long size, long millis, boolean isLocalTime) {
        this.root = root;
        this.path = path;
        this.escaped = escaped;
        this.size = size;
        this.millis = millis;
        this.isLocalTime = isLocalTime;
    }

    boolean isDirectory() {
        return path.isEmpty() || path.endsWith("/");
    }

    /** When it last changed. A ZIP entry's MS-DOS time is read in this JVM's zone, as usual. */
    long time() {
        if (!isLocalTime) {
            return millis;
        }
        LocalDateTime local = LocalDateTime.ofEpochSecond(millis / 1000, 0, ZoneOffset.UTC);
        return local.atZone(ZoneId.systemDefault()).toInstant().toEpochMilli();
    }
}
