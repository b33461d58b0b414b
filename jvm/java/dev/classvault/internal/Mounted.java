package dev.classvault.internal;

/** A class path that Rust has opened and that awaits its loader. Rust makes these. */
public final class Mounted {
    final long id;
    final String[] rootUrls;

    Mounted(long id, String[] rootUrls) {
        this.id = id;
        this.rootUrls = rootUrls;
    }
}
