package dev.classvault.internal;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.MappedByteBuffer;
import java.nio.channels.ClosedChannelException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.NonWritableChannelException;
import java.nio.channels.ReadableByteChannel;
import java.nio.channels.WritableByteChannel;

/** A {@link MountFile}, open for reading. Unlike the JDK's channels, it survives an interrupt. */
final class MountChannel extends FileChannel {
    private static final int STEP = 64 << 10;

    private final NativeStream stream;

    MountChannel(NativeStream stream) {
        this.stream = stream;
    }

    private NativeStream stream() throws ClosedChannelException {
        if (!isOpen()) {
            throw new ClosedChannelException();
        }
        return stream;
    }

    @Override
    public synchronized int read(ByteBuffer into) throws IOException {
        long left = size() - position();
        if (left <= 0) {
            return into.hasRemaining() ? -1 : 0;
        }
        int total = (int) Math.min(into.remaining(), left);
        byte[] step = new byte[Math.min(total, STEP)];
        for (int done = 0; done < total; ) {
            int count = stream.read(step, 0, Math.min(step.length, total - done));
            into.put(step, 0, count);
            done += count;
        }
        return total;
    }

    @Override
    public synchronized int read(ByteBuffer into, long position) throws IOException {
        long before = position();
        try {
            return position(position).read(into);
        } finally {
            stream.seek(before);
        }
    }

    @Override
    public synchronized long read(ByteBuffer[] into, int offset, int length) throws IOException {
        long total = 0;
        for (int i = offset; i < offset + length; i++) {
            int count = read(into[i]);
            if (count < 0) {
                return total == 0 ? -1 : total;
            }
            total += count;
        }
        return total;
    }

    @Override
    public long transferTo(long position, long count, WritableByteChannel target)
            throws IOException {
        byte[] step = new byte[STEP];
        long total = 0;
        for (int written = STEP; written == STEP; total += written) {
            ByteBuffer wanted = ByteBuffer.wrap(step, 0, (int) Math.min(count - total, STEP));
            int read = Math.max(0, read(wanted, position + total));
            written = target.write(ByteBuffer.wrap(step, 0, read));
        }
        return total;
    }

    @Override
    public long position() throws IOException {
        return stream().position();
    }

    @Override
    public synchronized FileChannel position(long position) throws IOException {
        if (position < 0) {
            throw new IllegalArgumentException("negative position " + position);
        }
        stream().seek(position);
        return this;
    }

    @Override
    public long size() throws IOException {
        return stream().size;
    }

    @Override
    protected void implCloseChannel() {
        stream.close();
    }

    @Override
    public void force(boolean withMetadata) {}

    @Override
    public MappedByteBuffer map(MapMode mode, long position, long size) {
        throw new UnsupportedOperationException("only a file on a disk can be mapped");
    }

    @Override
    public FileLock lock(long position, long size, boolean shared) {
        throw new UnsupportedOperationException("only a file on a disk can be locked");
    }

    @Override
    public FileLock tryLock(long position, long size, boolean shared) {
        return lock(position, size, shared);
    }

    @Override
    public int write(ByteBuffer from) {
        throw new NonWritableChannelException();
    }

    @Override
    public int write(ByteBuffer from, long position) {
        throw new NonWritableChannelException();
    }

    @Override
    public long write(ByteBuffer[] from, int offset, int length) {
        throw new NonWritableChannelException();
    }

    @Override
    public long transferFrom(ReadableByteChannel from, long position, long count) {
        throw new NonWritableChannelException();
    }

    @Override
    public FileChannel truncate(long size) {
        throw new NonWritableChannelException();
    }
}
