package dev.classvault.internal;

import java.security.CodeSigner;
import java.security.Timestamp;
import java.security.cert.CertPath;
import java.security.cert.Certificate;
import java.security.cert.CertificateEncodingException;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Date;
import java.util.Iterator;
import java.util.List;

/** A chain of {@link LazyCertificate}s. */
final class LazyCertPath extends CertPath {
    private static final long serialVersionUID = 1;

    /** Not stored, because {@link CertPath} serialises itself by its encoding. */
    private final transient List<Certificate> certificates;

    private LazyCertPath(byte[][] chain) {
        super("X.509");
        List<Certificate> list = new ArrayList<>();
        for (byte[] der : chain) {
            list.add(new LazyCertificate(der));
        }
        certificates = Collections.unmodifiableList(list);
    }

    /** A signer that Rust has verified. The authority's chain is empty if it has no timestamp. */
    static CodeSigner signer(byte[][] chain, long millis, byte[][] authority) {
        Timestamp timestamp = null;
        if (authority.length > 0) {
            timestamp = new Timestamp(new Date(millis), new LazyCertPath(authority));
        }
        return new CodeSigner(new LazyCertPath(chain), timestamp);
    }

    @Override
    public List<Certificate> getCertificates() {
        return certificates;
    }

    @Override
    public Iterator<String> getEncodings() {
        return parsed().getEncodings();
    }

    @Override
    public byte[] getEncoded() throws CertificateEncodingException {
        return parsed().getEncoded();
    }

    @Override
    public byte[] getEncoded(String encoding) throws CertificateEncodingException {
        return parsed().getEncoded(encoding);
    }

    private CertPath parsed() {
        try {
            return CertificateFactory.getInstance("X.509").generateCertPath(certificates);
        } catch (CertificateException e) {
            throw new IllegalStateException("this JDK cannot make a certificate path", e);
        }
    }
}
