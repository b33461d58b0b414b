String what = "an instance";

void main() {
    IO.println(what);
}
