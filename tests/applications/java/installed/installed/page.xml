<!DOCTYPE page SYSTEM "page.dtd"><page>&word;</page>
