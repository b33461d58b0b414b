package pages;

import java.io.File;
import java.io.InputStream;
import java.net.URI;
import org.apache.catalina.startup.Tomcat;

/** Serves the class path's JSPs on loopback, and prints one of them. */
public final class Main {
    public static void main(String[] arguments) throws Exception {
        File web = new File("web").getAbsoluteFile();
        web.mkdirs();
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.addWebapp("", web.getPath());
        tomcat.start();
        URI page = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/a.jsp");
        try (InputStream reply = page.toURL().openStream()) {
            reply.transferTo(System.out);
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }

    public static String shout(String text) {
        return text + "!";
    }
}
