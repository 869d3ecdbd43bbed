"""The cheap checks that every review gets: what it says once junk is taken out, and the flags that it earns."""
