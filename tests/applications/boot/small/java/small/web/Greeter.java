package small.web;

import org.springframework.beans.factory.annotation.Value;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

@RestController
class Greeter {
    @Value("${greeting}")
    private String greeting;

    @GetMapping("/greeting")
    String greet() {
        return greeting;
    }
}
