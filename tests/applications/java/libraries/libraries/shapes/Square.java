package libraries.shapes;

/** Something for scanners to find. */
@org.springframework.stereotype.Component
public final class Square implements libraries.Shape {}
