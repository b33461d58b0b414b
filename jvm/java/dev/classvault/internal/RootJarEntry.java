package dev.classvault.internal;

import java.io.IOException;
import java.security.CodeSigner;
import java.security.CodeSource;
import java.security.cert.Certificate;
import java.util.jar.Attributes;
import java.util.jar.JarEntry;
import java.util.jar.Manifest;

/** An entry of a {@link RootJarFile}. */
final class RootJarEntry extends JarEntry {
    private final Address address;
    /** In a multi-release JAR, its path may be a versioned form of the name. */
    private final Resource resource;

    RootJarEntry(Address address, String name, Resource resource) {
        super(name);
        this.address = address;
        this.resource = resource;
        setSize(resource.size);
        // ZipOutputStream would refuse to copy a stored entry, whose CRC is not known.
        setMethod(DEFLATED);
        setTime(resource.time());
    }

    /** Overrides the method of JDK 10 and later. */
    public String getRealName() {
        return resource.path;
    }

    @Override
    public Attributes getAttributes() throws IOException {
        Manifest manifest = RootJarFile.of(address, false).getManifest();
        return manifest == null ? null : manifest.getAttributes(resource.path);
    }

    @Override
    public CodeSigner[] getCodeSigners() {
        return Native.signers(address.mount, address.root, resource.path);
    }

    @Override
    public Certificate[] getCertificates() {
        return new CodeSource(null, getCodeSigners()).getCertificates();
    }
}
