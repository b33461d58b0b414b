package dev.classvault.internal;

import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** A large entry, or a whole root as a JAR, of which one piece at a time is in memory. */
final class NativeStream extends InputStream {
    private static final ReferenceQueue<NativeStream> ABANDONED = new ReferenceQueue<>();
    private static final Map<Reference<NativeStream>, Long> OPEN = new ConcurrentHashMap<>();

    private final long handle;
    private final Reference<NativeStream> watch;
    /** Null at the end. */
    private byte[] piece = new byte[0];

    private int position;
    private long remaining;
    private boolean closed;

    /** With a null path, streams the root as a JAR, whose size is not known and given as 0. */
    NativeStream(long mount, int root, String path, long size) throws IOException {
        for (Reference<?> unclosed; (unclosed = ABANDONED.poll()) != null; ) {
            release(unclosed);
        }
        try {
            handle = Native.open(mount, root, path);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        if (handle == 0) {
            throw new FileNotFoundException(path);
        }
        remaining = size;
        watch = new PhantomReference<>(this, ABANDONED);
        OPEN.put(watch, handle);
    }

    @Override
    public synchronized int read() throws IOException {
        if (!fill()) {
            return -1;
        }
        remaining--;
        return piece[position++] & 0xff;
    }

    @Override
    public synchronized int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0 || !fill()) {
            return length == 0 ? 0 : -1;
        }
        int count = Math.min(length, piece.length - position);
        System.arraycopy(piece, position, into, offset, count);
        position += count;
        remaining -= count;
        return count;
    }

    /** All that is left, as for a JAR's entry; some libraries size their buffers by it. */
    @Override
    public synchronized int available() {
        return closed ? 0 : (int) Math.max(0, Math.min(remaining, Integer.MAX_VALUE));
    }

    @Override
    public synchronized void close() {
        closed = true;
        release(watch);
    }

    private boolean fill() throws IOException {
        if (closed) {
            throw new IOException("Stream closed");
        }
        while (piece != null && position == piece.length) {
            try {
                piece = Native.next(handle);
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
            position = 0;
        }
        if (piece == null) {
            release(watch);
        }
        return piece != null;
    }

    private static void release(Reference<?> watch) {
        Long handle = OPEN.remove(watch);
        if (handle != null) {
            Native.close(handle);
        }
    }
}
