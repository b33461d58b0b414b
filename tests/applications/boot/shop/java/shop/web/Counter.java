package shop.web;

import java.util.List;
import org.springframework.stereotype.Controller;
import org.springframework.ui.Model;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.ResponseBody;
import shop.stock.Product;
import shop.stock.Products;

@Controller
class Counter {
    private final Products products;

    Counter(Products products) {
        this.products = products;
    }

    @GetMapping("/products")
    @ResponseBody
    List<Product> list() {
        return products.findAllByOrderByName();
    }

    @GetMapping("/window")
    String window(Model model) {
        model.addAttribute("products", list());
        return "window";
    }
}
