package points;

import api.Greeter;

import org.pf4j.ExtensionPoint;

/** The host's extension point. */
public interface Voice extends Greeter, ExtensionPoint {}
