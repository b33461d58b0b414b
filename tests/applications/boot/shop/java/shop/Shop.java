package shop;

import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;

/** A web shop that prints its port once it is ready. */
@SpringBootApplication
public class Shop {
    /** Starts it. */
    public static void main(String[] arguments) {
        ConfigurableApplicationContext context = SpringApplication.run(Shop.class, arguments);
        System.out.println("port " + context.getEnvironment().getProperty("local.server.port"));
    }
}
