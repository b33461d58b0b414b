package jdk.internal.loader;

import java.io.InputStream;
import java.net.URL;
import java.nio.ByteBuffer;
import java.security.CodeSigner;

public abstract class Resource {
    public abstract String getName();

    public abstract URL getURL();

    public abstract URL getCodeSourceURL();

    public abstract InputStream getInputStream();

    public abstract int getContentLength();

    public native byte[] getBytes();

    public native ByteBuffer getByteBuffer();

    public native CodeSigner[] getCodeSigners();
}
