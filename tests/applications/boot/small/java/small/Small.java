package small;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.core.env.Environment;

/** A web application for any release of Spring Boot, which prints its port once it is ready. */
@SpringBootApplication
public class Small {
    /** Starts it. */
    public static void main(String[] arguments) {
        Environment settings = SpringApplication.run(Small.class, arguments).getEnvironment();
        System.out.println("port " + settings.getProperty("local.server.port"));
    }
}
