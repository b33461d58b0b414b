package dev.classvault.internal;

import java.io.ByteArrayInputStream;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;

/** An entry, or a whole root as a JAR, of which one piece at a time is in memory. It can seek. */
final class NativeStream extends InputStream {
    /** Up to this size, one copy is cheaper than a stream. */
    private static final int READ_WHOLE = 64 << 10;
    /** Many readers want only a header. Each further piece is twice as long as the last. */
    private static final int FIRST_PIECE = 1 << 10;

    final long size;
    private final long handle;
    private final Reference<NativeStream> watch;

    /** Null once the stream is closed. */
    private byte[] piece = new byte[0];

    private long pieceStart;
    private long position;

    /** With a null path, it is the root as a JAR. */
    NativeStream(long mount, int root, String path) throws IOException {
        for (Reference<?> unclosed; (unclosed = Mount.ABANDONED_STREAMS.poll()) != null; ) {
            release(unclosed);
        }
        try {
            handle = Native.open(mount, root, path);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
        if (handle == 0) {
            throw new FileNotFoundException(path != null ? path : "the JAR's loader is closed");
        }
        size = Native.size(handle);
        watch = new PhantomReference<>(this, Mount.ABANDONED_STREAMS);
        Mount.OPEN_STREAMS.put(watch, new long[] {handle});
    }

    static InputStream open(long mount, Resource resource) throws IOException {
        if (resource.size > READ_WHOLE) {
            return new NativeStream(mount, resource.root, resource.path);
        }
        try {
            byte[] bytes = Native.read(mount, resource.root, resource.path);
            if (bytes == null) {
                throw new FileNotFoundException(resource.path);
            }
            return new ByteArrayInputStream(bytes);
        } catch (UncheckedIOException e) {
            throw e.getCause();
        }
    }

    synchronized long position() {
        return position;
    }

    synchronized void seek(long to) {
        position = to;
    }

    @Override
    public synchronized int read() throws IOException {
        return fill(1) ? piece[(int) (position++ - pieceStart)] & 0xff : -1;
    }

    @Override
    public synchronized int read(byte[] into, int offset, int length) throws IOException {
        // Much code takes one read for all that it asked for, since a stored entry gives that.
        int done = 0;
        while (done < length && fill(length - done)) {
            int start = (int) (position - pieceStart);
            int count = Math.min(length - done, piece.length - start);
            System.arraycopy(piece, start, into, offset + done, count);
            position += count;
            done += count;
        }
        return done == 0 && length > 0 ? -1 : done;
    }

    @Override
    public synchronized long skip(long count) {
        long skipped = Math.max(0, Math.min(count, size - position));
        position += skipped;
        return skipped;
    }

    /** All that is left, as for a JAR's entry; some libraries size their buffers by it. */
    @Override
    public synchronized int available() {
        return piece == null ? 0 : (int) Math.max(0, Math.min(size - position, Integer.MAX_VALUE));
    }

    @Override
    public synchronized void close() {
        piece = null;
        release(watch);
    }

    private boolean fill(int wanted) throws IOException {
        if (piece == null) {
            throw new IOException("Stream closed");
        }
        if (position < pieceStart || position >= pieceStart + piece.length) {
            try {
                int ahead = Math.max(FIRST_PIECE, 2 * piece.length);
                byte[] next = Native.readAt(handle, position, Math.max(wanted, ahead));
                if (next == null) {
                    return false;
                }
                piece = next;
                pieceStart = position;
            } catch (UncheckedIOException e) {
                throw e.getCause();
            }
        }
        return true;
    }

    private static void release(Reference<?> watch) {
        long[] handle = Mount.OPEN_STREAMS.remove(watch);
        if (handle != null) {
            Native.close(handle[0]);
        }
    }
}
