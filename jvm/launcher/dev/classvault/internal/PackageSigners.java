package dev.classvault.internal;

import java.security.cert.Certificate;
import java.util.concurrent.ConcurrentHashMap;

/**
 * The JDK's table of each package's certificates, which it consults for any class that it defines.
 * There the first class would decide. Here a vault's package has its signer from the start.
 */
final class PackageSigners extends ConcurrentHashMap<String, Certificate[]> {
    private static final long serialVersionUID = 1;

    private final transient GatedRoots roots;

    PackageSigners(GatedRoots roots) {
        this.roots = roots;
    }

    @Override
    public Certificate[] putIfAbsent(String packageName, Certificate[] certificates) {
        if (certificates.length == 0) {
            Certificate[] known = get(packageName);
            if (known == null || known.length > 0) {
                roots.checkGenerated(packageName);
            }
        }
        return super.putIfAbsent(packageName, certificates);
    }
}
